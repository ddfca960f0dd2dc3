use serde::{Deserialize, Serialize};

use crate::game::*;

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Note(String);

#[derive(Clone)]
struct Notes;

impl GameMode for Notes {
    fn init(&mut self, game: &mut Game) -> Result {
        let limit = game.url().option("limit").unwrap_or("1").parse()?;
        game.settings_mut().max_players = Some(limit);
        let state = game.state_entity();
        game.entity_mut(state).insert(Note("game".into()));
        Ok(())
    }

    fn init_player(&mut self, game: &mut Game, player: Entity) {
        let name = game.player(player).unwrap().name().to_owned();
        let controller = game.controller(player).unwrap();
        game.entity_mut(controller)
            .insert(Note(format!("secret of {name}")));
        game.entity_mut(player).insert(Note(name));
    }
}

fn notes(app: &mut App) -> Vec<String> {
    let mut notes: Vec<_> = app.all::<Note>().into_iter().map(|it| it.1.0).collect();
    notes.sort();
    notes
}

#[test]
fn a_modes_own_fields_replicate_and_a_controller_reaches_only_its_own_client() {
    let mut game = Match::new(1, "", dedicated("Yard?limit=2"), |app| {
        app.add_game_mode("Test", Notes).replicate::<Note>();
    });
    let (ana, bo) = (game.join("Ana"), game.join("Bo"));
    game.wait(0.5);
    assert_eq!(
        notes(game.client(ana)),
        ["Ana", "Bo", "game", "secret of Ana"]
    );
    assert_eq!(
        notes(game.client(bo)),
        ["Ana", "Bo", "game", "secret of Bo"]
    );
    assert_eq!(game.client(bo).count::<Controller>(), 1);
    assert_eq!(game.client(bo).state().max_players(), 2);
    assert!(with_game(game.client(bo).world_mut(), |_| ()).is_none());

    game.server().world_mut().server_travel("Duel?game=Haunt");
    game.await_answer(ana);
    assert!(notes(game.client(ana)).is_empty());
}

#[test]
fn a_change_to_a_player_is_sent_once_and_one_that_goes_on_still_arrives() {
    let mut game = Match::new(1, "", dedicated("Yard"), |app| {
        app.add_game_mode("Test", Notes).replicate::<Note>();
    });
    let ana = game.knock(Join::default().options("name=Ana"), lag(300));
    game.await_answer(ana);
    let bytes_after = |game: &mut Match, text: &str, seconds| {
        let sent = |game: &mut Match| {
            game.client(ana)
                .world()
                .resource::<Client>()
                .stats()
                .bytes_down
        };
        let (before, world) = (sent(game), game.server().world_mut());
        let mut notes = world.query_filtered::<&mut Note, With<PlayerState>>();
        text.clone_into(&mut notes.single_mut(world).unwrap().0);
        game.wait(seconds);
        sent(game) - before
    };
    bytes_after(&mut game, "", 3.0);
    let [short, long] = [1, 301].map(|it| bytes_after(&mut game, &"x".repeat(it), 1.0));
    assert!((200..450).contains(&(long - short)), "{short} and {long}");

    game.set_faults(ana, lag(300).loss(0.2));
    for count in 0..20 {
        bytes_after(&mut game, &count.to_string(), 0.05);
    }
    game.wait(3.0);
    assert_eq!(notes(game.client(ana))[0], "19");
}

#[test]
fn an_error_in_init_fails_the_travel() {
    let plugin = GameModePlugin::default().open("Yard?limit=many");
    let mut app = alone_with(content(""), plugin, |app| {
        app.add_game_mode("Test", Notes);
    });
    let expected = "the game mode cannot start: invalid digit found in string";
    assert_eq!(app.failure().unwrap(), expected);
    assert_eq!(app.state().map(), "Menu");
}

#[test]
fn a_late_joiner_has_the_whole_state() {
    let mut game = Match::listen("teams = 2");
    game.server().game(|game| game.add_team_score(Team(2), 7));
    game.wait(2.0);
    let ana = game.join("Ana");

    let app = game.client(ana);
    let state = app.state();
    assert_eq!((state.mode(), state.map()), ("Test", "Yard"));
    assert_eq!(
        Vec::from_iter(state.team_scores()),
        [(Team(1), 0), (Team(2), 7)]
    );
    assert!((2.0..3.0).contains(&state.elapsed(app.clock()).as_secs()));
    let later = app.player("Ana").joined_at() - app.player("Host").joined_at();
    assert!((2.0..2.5).contains(&later.as_secs()));
}

#[test]
fn a_sweep_on_request_leaves_the_match_whole() {
    let mut game = Match::listen("hud = 'Combat'");
    let ana = game.join("Ana");
    game.wait(0.5);
    assert_eq!(bevy_gasworks::sweep(game.server().world_mut()), 0);
    assert_eq!(bevy_gasworks::sweep(game.client(ana).world_mut()), 0);
}

#[test]
fn a_death_sends_no_name_and_a_new_name_still_arrives() {
    let bytes_of_a_life = |name: &str| {
        let mut game = Match::dedicated("respawn_delay = 0.5");
        let ana = game.join("Ana");
        let bot = game.server().game(|game| game.add_bot(name)).unwrap();
        game.wait(2.0);
        let received = |game: &mut Match| {
            let client = game.client(ana).world().resource::<Client>();
            client.stats().bytes_down
        };
        let before = received(&mut game);
        game.server().kill(name);
        for status in [PlayerStatus::Waiting, PlayerStatus::Playing] {
            game.until(|it| it.client(ana).player(name).status() == status);
            assert_eq!(game.client(ana).player(name), game.server().player(name));
        }
        let bytes = received(&mut game) - before;

        game.server().game(|game| game.set_name(bot, "Bob"));
        game.until(|it| it.client(ana).names() == ["Ana", "Bob"]);
        bytes
    };
    let (short, long) = (bytes_of_a_life("R"), bytes_of_a_life(&"語".repeat(24)));
    assert!(short > 0 && long == short, "{short} and {long}");
}

#[derive(Resource, Default)]
struct Asked(u32);

/// Counts how often the referee goes over its one spectator.
#[derive(Clone)]
struct Watchful;

impl GameMode for Watchful {
    fn can_follow(&mut self, game: &mut Game, _: Entity, _: Entity) -> bool {
        game.get_resource_or_init::<Asked>().0 += 1;
        true
    }
}

#[test]
fn the_referee_goes_over_the_players_once_a_tick_or_once_a_frame_in_a_pause() {
    let plugin = GameModePlugin::default().open("Yard?spectator");
    let mut app = alone_with(content(""), plugin, |app| {
        app.add_game_mode("Test", Watchful);
    });
    app.game(|game| game.add_bot("Rob"));
    for paused in [false, true] {
        app.run_ticks(10);
        app.game(|game| game.set_paused(paused));
        app.insert_resource(Asked(0)).run_ticks(10);
        assert_eq!(app.world().resource::<Asked>().0, 10);
    }
}
