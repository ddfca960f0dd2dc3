//! Why an attribute has its value, and why it changed.

use gasworks::{EventKind, Reason, Refusal, Span, Standing};

use crate::Solo;

const CONTENT: &str = "
[tags]
Rooted = ''

[attributes]
Speed = { base = 600, max = 700, most_negative_only = true }
Stride = { formula = 'Speed / 100' }

[effects]
Boots = { duration = 'infinite', stacking = { by = 'target', limit = 2 }, modifiers = [{ attribute = 'Speed', add = 500 }] }
Mud = { duration = 5, modifiers = [{ attribute = 'Speed', multiply = 0.75 }] }
Ice = { duration = 3, modifiers = [{ attribute = 'Speed', multiply = 0.5 }] }

[abilities]
Leap = { cooldown = 2, blocked_by = ['Rooted'], steps = ['commit'] }
";

#[test]
fn an_explanation_lists_each_modifier_and_the_bound() {
    let mut game = Solo::new(CONTENT);
    ["Boots", "Boots", "Mud", "Ice"]
        .into_iter()
        .for_each(|effect| _ = game.apply(effect).unwrap());
    game.wait(1.0);

    let why = game
        .state()
        .explain(game.world.content(), game.id("Speed"), game.world.now())
        .unwrap();
    assert_eq!(
        (why.base, why.unbounded, why.max, why.current),
        (600.0, 800.0, Some(700.0), 700.0)
    );
    assert_eq!(
        (why.modifiers[1].standing, why.modifiers[1].time_left),
        (Standing::Outweighed, Some(Span::SECOND * 4))
    );
    let lines = [
        "Speed = 700",
        "  base 600",
        "  add 1000 from Boots x2 by hero, infinite",
        "  multiply 0.75 from Mud by hero, 4 s left (outweighed)",
        "  multiply 0.5 from Ice by hero, 2 s left",
        "  max 700 (holds back 800)",
    ];
    assert_eq!(
        why.describe(game.world.content(), |_| "hero".into())
            .lines()
            .collect::<Vec<_>>(),
        lines
    );
}

#[test]
fn a_change_gives_old_new_and_cause_down_the_chain() {
    let mut game = Solo::new(CONTENT);
    game.apply("Ice").unwrap();
    let (ice, hero) = (Reason::Effect(game.id("Ice")), Some(game.actor));
    let changes = game.events().into_iter().filter_map(|event| match event {
        EventKind::AttributeChanged {
            old,
            new,
            reason,
            instigator,
            ..
        } => Some((old, new, reason, instigator)),
        _ => None,
    });
    assert_eq!(
        changes.collect::<Vec<_>>(),
        [(600.0, 300.0, ice, hero), (6.0, 3.0, ice, hero)]
    );
}

#[test]
fn a_refusal_says_why() {
    let mut game = Solo::new(CONTENT);
    game.activate("Leap").unwrap();
    game.wait(0.5);
    assert_eq!(
        game.activate("Leap"),
        Err(Refusal::Cooldown(Some(Span::from_secs(1.5))).into())
    );

    game.wait(1.5);
    game.with("Rooted", |actor, tag| actor.add_tag(tag))
        .unwrap();
    let refusal = game
        .state()
        .can_activate(game.world.content(), game.id("Leap"), game.world.now())
        .unwrap_err();
    assert_eq!(refusal.describe(game.world.content()), "blocked by Rooted");
}
