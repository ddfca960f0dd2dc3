use crate::game::*;

const MODES: &str = r#"
[modes.OfProject]
[modes.OfServer]
[modes.OfPrefix]
[modes.OfMap]
[modes.OfUrl]
[maps.DM-Plain]
[maps.DM-Own]
mode = "OfMap"
"#;

const PROJECT: &str = r#"
[project]
default_map = "Yard"
server_default_map = "Duel"
default_mode = "OfProject"
server_default_mode = "OfServer"
max_players = 5
map_prefixes = { "DM-" = "OfPrefix" }
mode_aliases = { U = "OfUrl" }
"#;

fn start(plugin: GameModePlugin) -> App {
    alone_with(content_with(MODES, PROJECT), plugin, |_| {})
}

#[test]
fn the_url_beats_the_map_which_beats_the_prefix_which_beats_the_project() {
    for (url, mode, on_server) in [
        ("Yard", "OfProject", "OfServer"),
        ("DM-Plain", "OfPrefix", "OfPrefix"),
        ("DM-Own", "OfMap", "OfMap"),
        ("DM-Own?game=ofurl", "OfUrl", "OfUrl"),
        ("DM-Own?Game=u", "OfUrl", "OfUrl"),
    ] {
        assert_eq!(
            start(GameModePlugin::default().open(url)).state().mode(),
            mode
        );
        assert_eq!(start(dedicated(url)).state().mode(), on_server);
    }
}

#[test]
fn a_game_starts_in_the_projects_map_with_the_projects_limit() {
    let mut player = start(GameModePlugin::default());
    assert!(player.whereabouts().is_in_menu());
    assert_eq!(
        (player.state().map(), player.state().max_players()),
        ("Yard", 5)
    );
    let mut server = start(GameModePlugin::default().dedicated());
    assert_eq!(
        (server.state().map(), server.count::<PlayerState>()),
        ("Duel", 0)
    );
}

#[test]
fn an_unknown_mode_fails_and_names_those_that_there_are() {
    let expected = "there is no game mode `Golf`; the game has: Front, Haunt, Test";
    assert_eq!(alone("", "Yard?game=Golf").failure().unwrap(), expected);
}

#[test]
fn a_game_with_one_mode_or_none_need_not_name_it() {
    for (modes, mode) in [("[modes.Only]", "Only"), ("", "Default")] {
        let content = Content::from_toml(&format!("maps.Room.starts = [[1, 2]]\n{modes}")).unwrap();
        let plugin = GameModePlugin::default().open("Room");
        let mut app = machine(|app| {
            app.add_plugins((AbilityPlugin::new(content), plugin));
        });
        app.arrive();
        assert_eq!(app.state().mode(), mode);
        assert_eq!(app.position("Player 1"), Some(Vec3::new(1.0, 0.0, 2.0)));
    }
}

#[test]
#[should_panic = "`NetPlugin` must be added before `GameModePlugin`"]
fn plugins_in_the_wrong_order_say_so() {
    let _ = machine(|app| {
        let abilities = AbilityPlugin::new(content(""));
        app.add_plugins((abilities, GameModePlugin::default(), NetPlugin::new("")));
    });
}
