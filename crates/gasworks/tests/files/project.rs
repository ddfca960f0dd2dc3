//! `[project]` in TOML.

use gasworks::{Content, ProjectSettings};

use crate::load;

#[test]
fn content_without_it_has_no_settings() {
    assert_eq!(load(&[]).project(), &ProjectSettings::default());
}

#[test]
fn the_longest_prefix_chooses_the_mode() {
    let content = load(&[(
        "a.toml",
        "project.map_prefixes = { DM = 'Deathmatch', 'DM-Duel' = 'Duel' }",
    )]);
    let modes =
        ["dm-yard", "DM-Duel2", "D", "Lobby"].map(|map| content.project().mode_for_map(map));
    assert_eq!(modes, [Some("Deathmatch"), Some("Duel"), None, None]);
}

#[test]
fn a_mode_is_named_by_an_alias_a_path_or_itself() {
    let content = load(&[("a.toml", "project.mode_aliases.DM = 'Deathmatch'")]);
    let names = [
        "dm",
        "/Script/Shooter.Duel",
        "/Game/BP_Duel.BP_Duel_C",
        "Team.Control",
        "King's",
    ];
    let modes = names.map(|name| content.project().resolve_mode(name));
    assert_eq!(
        modes,
        ["Deathmatch", "Duel", "BP_Duel", "Team.Control", "King's"]
    );
}

#[test]
fn mistakes_are_placed() {
    let cases = [
        (
            "default_mpa = 'A'",
            "2:1: unknown key `default_mpa`; did you mean `default_map`?",
        ),
        ("max_players = 2.5", "2:15: expected a whole number"),
        ("max_players = 0", "2:15: expected a whole number from 1"),
        ("max_players = -1", "2:15: expected a whole number"),
        ("default_map = ''", "a name cannot be empty"),
        (
            "mode_aliases = { DM = 'A', dm = 'B' }",
            "`dm` is here twice",
        ),
    ];
    for (line, message) in cases {
        let errors = Content::from_toml(&format!("[project]\n{line}")).unwrap_err();
        assert!(errors.to_string().contains(message), "{errors}");
    }
}
