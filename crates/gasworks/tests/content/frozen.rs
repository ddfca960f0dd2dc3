//! Content of format 1, with every key. The command's tests see to it that none is missing.

use gasworks::{ArchetypeId, Content};

use crate::{spawn, value};

fn version_1() -> Content {
    let builder = Content::builder().toml("content.toml", include_str!("v1/content.toml"));
    builder.check().unwrap()
}

#[test]
fn version_1_still_loads_with_the_same_hash() {
    assert_eq!(
        version_1().hash().to_string(),
        "9c5305e683fffc868655f06343168524bd53aed2e4eb7ce95dd98b680b3a4a58"
    );
}

#[test]
fn keys_that_were_added_later_still_load() {
    for source in [
        include_str!("v1/through_walls.toml"),
        include_str!("v1/hidden_from.toml"),
        include_str!("v1/between_actors.toml"),
        include_str!("v1/weapons.toml"),
        include_str!("v1/items.toml"),
        include_str!("v1/item_notes.toml"),
    ] {
        assert_eq!(Content::from_toml(source).unwrap().warnings().len(), 0);
    }
}

#[test]
fn bodies_movement_and_minds_still_load() {
    let builder = Content::builder().toml("pawns", include_str!("v1/pawns.toml"));
    assert_eq!(builder.check().unwrap().warnings().len(), 0);
}

#[test]
fn its_formulas_and_curves_mean_what_they_did() {
    let content = version_1();
    let (world, actor) = spawn(
        &content,
        content.find::<ArchetypeId>("Creature").unwrap().into(),
    );
    let values = ["Health", "Operators", "Logic", "Functions", "Reads"]
        .map(|name| value(&world, actor, name).unwrap());
    assert_eq!(values, [104.0, 18.0, 3.0, 224.0, 23.25]);
}
