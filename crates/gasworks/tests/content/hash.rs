//! The hash changes with what content says, and with nothing else.

use std::collections::HashSet;

use gasworks::Content;

use crate::load;

const ATTRIBUTES: &str = "[attributes]\nHealth = { base = 50, max = 100 }\nMana = 10\n";
const EFFECTS: &str = "[effects.Potion]\nmodifiers = [{ attribute = 'Health', add = 25 }]\n";

#[test]
fn files_order_comments_and_scenarios_do_not_count() {
    let hash = load(&format!("{ATTRIBUTES}{EFFECTS}")).hash();
    let split = Content::builder()
        .toml("z", EFFECTS)
        .toml("a", ATTRIBUTES)
        .toml("empty", "[zones]")
        .build()
        .unwrap();
    let restyled = "format = 1 # Hello\n[[effects.Potion.modifiers]]\nadd = 25.0\nattribute = \"Health\"\n\
        [attributes]\nMana = 0xA\nHealth.max = 1e2\nHealth.base = 50\n[scenario]\nactors = ['hero']";
    assert_eq!([split.hash(), load(restyled).hash()], [hash; 2]);
}

#[test]
fn every_difference_counts() {
    let texts = [
        "",
        "attributes.A = 1",
        "attributes.A = 2",
        "attributes.B = 1",
        "effects.A = {}",
        "items.A = {}",
        "game.a = [1, 2]",
        "game.a = [2, 1]",
        "game.a = [[1], 2]",
        "game.a = ['ab', 'c']",
        "game.a = ['a', 'bc']",
        "game.a = 9007199254740992",
        "game.a = 9007199254740993",
    ];
    assert_eq!(
        texts
            .iter()
            .map(|text| load(text).hash())
            .collect::<HashSet<_>>()
            .len(),
        texts.len()
    );
}

#[test]
fn the_hash_is_pinned() {
    let hash = load(&format!("{ATTRIBUTES}{EFFECTS}")).hash().to_string();
    assert_eq!(
        hash, "0c25055389eb3cc7610e376fadd8b6433ca1e43826c664488d9503f3a341dbcc",
        "builds that hash differently cannot play together; change this only on purpose"
    );
}
