//! What archetypes inherit.

use gasworks::NewActor;

use crate::{load, spawn, value};

const CONTENT: &str = r#"
    [attributes]
    Vigor = 10
    MaxHealth = { formula = "10 * Vigor" }
    Health = { base = "MaxHealth", max = "MaxHealth" }
    Speed = 1
    Mana = 1
    Ammo = 0

    [attribute_sets]
    Body = { attributes = { Speed = 2 } }
    Living = { extends = "Body", attributes = ["Health", "Speed"] }

    [abilities]
    Bite = {}
    Cast = {}

    [items]
    Claw = { slot = "Hand" }
    Gun = { slot = "Hand", attributes = { Ammo = 6 } }

    [archetypes]
    Beast = { sets = "Living", abilities = ["Bite", "Cast"], items = "Claw" }
    Quick = { attributes = { Speed = 9, Vigor = 3 } }
    Ape = { extends = ["Beast", "Quick"], attributes = { Vigor = 5 }, abilities = { ability = "Cast", at_level = 2 }, items = "Gun" }
"#;

fn values(archetype: Option<&str>) -> [Option<f32>; 4] {
    let content = load(CONTENT);
    let (world, actor) = spawn(
        &content,
        archetype.map_or_else(NewActor::default, |name| {
            NewActor::new(content.find(name).unwrap())
        }),
    );
    ["Health", "Speed", "Mana", "Ammo"].map(|name| value(&world, actor, name))
}

#[test]
fn an_archetype_has_what_it_lists_and_what_that_reads() {
    assert_eq!(values(Some("Beast")), [Some(100.0), Some(2.0), None, None]);
}

#[test]
fn the_child_wins_and_then_the_later_parent() {
    assert_eq!(
        values(Some("Ape")),
        [Some(50.0), Some(9.0), None, Some(6.0)]
    );
    let content = load(CONTENT);
    let (world, ape) = spawn(&content, NewActor::new(content.find("Ape").unwrap()));
    assert_eq!(world.actor(ape).unwrap().abilities().len(), 1);
}

#[test]
fn without_an_archetype_an_actor_has_every_attribute_that_no_item_brings() {
    assert_eq!(values(None), [Some(100.0), Some(1.0), Some(1.0), None]);
}
