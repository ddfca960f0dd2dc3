//! Effects made of numbers, and linear formulas, take shorter paths than other formulas do.

use gasworks::{AbilitySystem, Content, Event, NewActor, Span, World};

/// `<…>` marks what may take a shorter path.
const CONTENT: &str = "
    tags.'GameplayCue.Glow' = 'A glow'
    attributes.Vigor = { base = 10.7 }
    attributes.MaxHealth = { formula = <Vigor * 1.1 + 80.3> }
    attributes.Health = { base = 50, min = <0>, max = <MaxHealth> }
    attributes.Reach = { formula = <0.1 + 0.3 * MaxHealth>, max = <28> }
    attributes.Speed = { base = 600 }

    [effects.Blow]
    cues = [{ cue = 'GameplayCue.Glow', magnitude = <3> }]
    modifiers = [{ attribute = 'Health', add = <-7.3> }, { attribute = 'Vigor', multiply = <1.1> }]

    [effects.Mending]
    duration = <2.1>
    period = <0.3>
    stacking = { limit = 3, on_expire = 'remove_one', restart_period = false }
    modifiers = [{ attribute = 'Health', add = <4.1> }]

    [effects.Might]
    duration = <0.7>
    cues = [{ cue = 'GameplayCue.Glow', magnitude = <2> }]
    modifiers = [{ attribute = 'Vigor', add = <5.3> }, { attribute = 'Speed', divide = <1.3> }]

    [effects.Overflow]
    modifiers = [{ attribute = 'Health', add = <-1> }, { attribute = 'Speed', multiply = <3e38> }]
";

fn play(open: &str, close: &str) -> (Vec<Event>, AbilitySystem) {
    let content = Content::from_toml(&CONTENT.replace('<', open).replace('>', close)).unwrap();
    let mut world = World::new(content.clone(), 1);
    let actor = world.spawn(NewActor::default()).unwrap();
    for name in ["Mending", "Blow", "Might", "Overflow"].repeat(4) {
        let applied = world.actor_mut(actor).apply(content.find(name).unwrap());
        assert_eq!(applied.is_ok(), name != "Overflow");
        world.advance(Span::from_secs(0.2));
    }
    (
        world.drain_events().collect(),
        world.actor(actor).unwrap().clone(),
    )
}

#[test]
fn the_shorter_paths_give_the_same_events_and_state() {
    assert_eq!(play("'", "'"), play("'(", ") * level'"));
}
