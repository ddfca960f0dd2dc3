//! A world passes over the ticks on which standing minds can do nothing, and that changes no result.

use gasworks::{Content, Event, NewActor, Span, Team, Vector, World, WorldState};

const GAME: &str = r#"
[attributes]
Health = { base = 100, min = 0 }

[effects]
Wound = { modifiers = [{ attribute = "Health", add = "-random(1, 5)" }] }
Bleed = { duration = 3, period = 0.7, modifiers = [{ attribute = "Health", add = -1 }] }

[abilities]
Bite = { cooldown = 1.3, steps = ["commit", { wait = 0.31 }, { apply = "Bleed", to = "targets" }] }
Charge = { input = "Charge", cooldown = 2, steps = ["commit", "wait_release", { target = "clicked", range = 30 }, { apply = "Wound", to = "targets" }] }
Shove = { cooldown = 7, steps = ["commit", { move = "away", who = "targets", speed = 3, duration = 0.2 }] }
Die = { triggers = [{ attribute = "Health", at_most = 0 }], steps = ["die"] }

[archetypes.Wolf]
attributes = ["Health"]
abilities = ["Bite", "Charge", "Shove", "Die"]
body = { radius = 0.4, height = 1.8 }
mind = { sight = 30, think_every = 0.37, abilities = ["Shove", { ability = "Charge", hold = 0.45 }, { ability = "Bite", when = "chance(0.5)" }] }
"#;

fn fight(seed: u64, step: Span) -> (Vec<Event>, WorldState) {
    let content = Content::from_toml(GAME).unwrap();
    let mut world = World::new(content.clone(), seed);
    for place in 0..3u8 {
        let wolf = NewActor::new(content.find("Wolf").unwrap()).with_team(Team(place % 2));
        world
            .spawn(wolf.with_position(Vector::new(2.0 * f32::from(place), 1.0, 0.0)))
            .unwrap();
    }
    while world.now().as_secs() < 60.0 {
        world.advance(step);
    }
    (world.drain_events().collect(), world.state())
}

#[test]
fn one_long_step_gives_what_single_ticks_do() {
    for seed in 0..10 {
        // A step of one tick leaves none to pass over.
        let by_ticks = fight(seed, Span::per_tick(World::TICK_RATE));
        assert!(by_ticks.0.len() > 300);
        assert!(by_ticks == fight(seed, Span::SECOND * 60), "seed {seed}");
    }
}
