//! Reactions that set each other off, and loops that never wait.

use gasworks::{Error, EventKind};

use crate::Solo;

/// Effects `E0` to `En`, each of which applies the next.
fn chain(reactions: usize) -> Solo {
    let link = |n| format!("effects.E{n} = {{ additional = ['E{}'] }}\n", n + 1);
    let last = format!(
        "effects.E{reactions} = {{ modifiers = [{{ attribute = 'Gold', add = 1 }}] }}\nattributes.Gold = 0\n"
    );
    Solo::new(&((0..reactions).map(link).collect::<String>() + &last))
}

#[test]
fn sixteen_reactions_run_and_seventeen_are_named() {
    let mut game = chain(16);
    game.apply("E0").unwrap();
    assert_eq!(game.value("Gold"), 1.0);

    let mut game = chain(17);
    let message = game.apply("E0").unwrap_err().to_string();
    assert!(
        message.contains("E0 -> E1 -> ") && message.ends_with("E17"),
        "{message}"
    );
    assert_eq!(game.value("Gold"), 0.0);
}

#[test]
fn many_effects_that_answer_one_tag_are_no_cascade() {
    let effect = |n| {
        format!(
            "tags.T{n} = ''\neffects.E{n} = {{ duration = 'infinite', grants_tags = ['T{n}'], ongoing = {{ forbids = ['Mute'] }}, modifiers = [{{ attribute = 'Gold', add = 1 }}] }}\n"
        )
    };
    let mut game = Solo::new(
        &((0..40).map(effect).collect::<String>() + "tags.Mute = ''\nattributes.Gold = 0"),
    );
    (0..40).for_each(|n| _ = game.apply(&format!("E{n}")).unwrap());

    game.with("Mute", |actor, tag| actor.add_tag(tag)).unwrap();
    assert_eq!(game.value("Gold"), 0.0);
    game.with("Mute", |actor, tag| actor.remove_tag(tag))
        .unwrap();
    assert_eq!(game.value("Gold"), 40.0);
}

#[test]
fn an_effect_that_inhibits_itself_stops_and_can_be_removed() {
    let mut game = Solo::new(
        "tags.On = ''
         attributes.Gold = 0
         effects.Flicker = { duration = 1, grants_tags = ['On'], ongoing = { forbids = ['On'] }, modifiers = [{ attribute = 'Gold', add = 5 }] }",
    );
    assert!(matches!(game.apply("Flicker"), Err(Error::Cascade(_))));
    let on = !game.state().effects()[0].is_inhibited();
    assert_eq!(
        (game.state().tags().len(), game.value("Gold")),
        if on { (1, 5.0) } else { (0, 0.0) }
    );

    game.wait(1.0);
    assert_eq!((game.state().tags().len(), game.value("Gold")), (0, 0.0));
}

#[test]
fn two_actors_that_answer_each_other_are_stopped() {
    let mut game = Solo::new(
        "tags.Ping = ''
         abilities.Echo = { triggers = [{ event = 'Ping' }], steps = [{ send = 'Ping', to = 'instigator' }] }",
    );
    let other = game.world.spawn(gasworks::NewActor::default()).unwrap();
    let result = game.with("Ping", |actor, tag| {
        actor.send_event(tag, gasworks::Payload::default().with_instigator(other))
    });
    assert!(
        matches!(result, Err(Error::Cascade(chain)) if chain.iter().all(|name| name == "Echo"))
    );
}

#[test]
fn a_loop_that_never_waits_is_cancelled() {
    let mut game = Solo::new(
        "abilities.Spin.steps = [{ repeat = 'forever', steps = [{ wait = 'level - 1' }] }]",
    );
    assert_eq!(game.activate("Spin"), Err(Error::Runaway("Spin".into())));
    assert!(game.state().runs().is_empty());
    assert!(game.events().iter().any(|event| matches!(
        event,
        EventKind::AbilityEnded {
            cancelled: true,
            ..
        }
    )));
}
