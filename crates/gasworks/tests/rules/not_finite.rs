//! The operation that would store NaN or infinity is refused, and changes nothing.

use gasworks::{EffectRefusal, Error, EventKind};

use crate::Solo;

const CONTENT: &str = "
[attributes]
Gold = 10
Weight = 2
Pace = { formula = '100 / Weight' }

[effects]
Overflow = { modifiers = [{ attribute = 'Weight', add = 2 }, { attribute = 'Gold', compound = 3e38 }] }
Root = { modifiers = [{ attribute = 'Gold', add = 'sqrt(0 - Gold)' }] }
Float = { duration = 5, modifiers = [{ attribute = 'Gold', add = 1 }, { attribute = 'Weight', override = 0 }] }
Lighten = { duration = 5, stacking = { by = 'target', limit = 5 }, modifiers = [{ attribute = 'Weight', add = -1 }] }
";

fn values(game: &Solo) -> [f32; 3] {
    ["Gold", "Weight", "Pace"].map(|name| game.value(name))
}

#[test]
fn an_effect_is_refused_whole() {
    for effect in ["Overflow", "Root", "Float"] {
        let mut game = Solo::new(CONTENT);
        assert_eq!(
            game.apply(effect),
            Err(EffectRefusal::NotFinite.into()),
            "{effect}"
        );
        assert_eq!(
            (values(&game), game.state().effects().len()),
            ([10.0, 2.0, 50.0], 0),
            "{effect}"
        );
        assert!(
            matches!(
                game.events()[..],
                [EventKind::Fault(_), EventKind::EffectRefused { .. }]
            ),
            "{effect}"
        );
    }
}

#[test]
fn a_refused_stack_leaves_the_others() {
    let mut game = Solo::new(CONTENT);
    game.apply("Lighten").unwrap();
    assert_eq!(game.apply("Lighten"), Err(EffectRefusal::NotFinite.into()));
    assert_eq!(
        (values(&game), game.state().effects()[0].stacks()),
        ([10.0, 1.0, 100.0], 1)
    );
}

#[test]
fn a_set_names_the_attribute_that_would_break() {
    let mut game = Solo::new(CONTENT);
    assert_eq!(
        game.with("Weight", |actor, weight| actor.set_base(weight, 0.0)),
        Err(Error::NotFinite("Pace".into()))
    );
    assert_eq!(
        game.with("Gold", |actor, gold| actor.set_base(gold, f32::NAN)),
        Err(Error::NotFinite("Gold".into()))
    );
    assert_eq!((values(&game), game.events()), ([10.0, 2.0, 50.0], vec![]));
}
