//! Rounds and elimination.

use bevy_gasworks::RoundResult;

use crate::game::*;

const ELIMINATION: &str = "teams = 2\nmin_players = 4\nscore_limit = 2\nrounds = { lives = 1, time_limit = 20, intermission = 2 }";

/// Ana and Cy are on team 1, and Bo and Di on team 2.
fn four(settings: &str) -> (Match, [ClientHandle; 4]) {
    let mut game = Match::dedicated(settings);
    let clients = ["Ana", "Bo", "Cy", "Di"].map(|name| game.join(name));
    game.wait(0.5);
    (game, clients)
}

fn kill(game: &mut Match, names: &[&str]) {
    names.iter().for_each(|name| game.server().kill(name));
}

fn round(app: &mut App) -> (u32, Option<RoundResult>) {
    let round = app.state().round().unwrap();
    (round.number(), round.result())
}

#[test]
fn the_dead_watch_their_team_until_the_last_side_standing_has_won_the_round() {
    let (mut game, [ana, ..]) = four(ELIMINATION);
    game.force_rollback(ana);
    game.server().kill("Ana");
    game.wait(3.0);
    assert!(game.client(ana).player("Ana").is_eliminated());
    assert_eq!(game.client(ana).player("Ana").respawn_at(), None);
    assert_eq!(game.server().position("Ana"), None);
    let followed = game.client(ana).all::<Controller>()[0].1.following();
    assert_eq!(followed, Some(game.server().player("Cy").id()));
    assert_eq!(round(game.client(ana)), (1, None));

    game.server().apply("Wound", "Bo");
    game.server().kill("Cy");
    game.wait(0.5);
    assert_eq!(
        round(game.client(ana)),
        (1, Some(RoundResult::Team(Team(2))))
    );
    assert_eq!(game.client(ana).state().team_score(Team(2)), 1);
    game.server().apply("Haste", "Bo");
    game.wait(1.8);
    assert_eq!(round(game.client(ana)), (2, None));
    for name in ["Ana", "Bo", "Cy", "Di"] {
        assert!(game.client(ana).position(name).is_some(), "{name}");
        assert_eq!(
            ["Health", "Speed"].map(|it| game.server().value(name, it)),
            [100.0, 6.0]
        );
    }

    kill(&mut game, &["Ana", "Cy"]);
    game.wait(0.5);
    assert_eq!(game.client(ana).match_state(), MatchState::WaitingPostMatch);
    assert_eq!(game.nondeterminism(ana), None);
    game.assert_converged();
}

#[test]
fn at_the_time_limit_the_side_with_more_left_wins_and_equals_draw() {
    let (mut game, _) = four(&ELIMINATION.replace("= 20", "= 2"));
    game.wait(2.0);
    assert_eq!(round(game.server()), (1, Some(RoundResult::Draw)));
    game.wait(2.0);
    game.server().kill("Di");
    game.wait(2.0);
    assert_eq!(round(game.server()), (2, Some(RoundResult::Team(Team(1)))));
}

#[test]
fn when_the_last_of_both_sides_die_together_it_is_a_draw() {
    let (mut game, _) = four(ELIMINATION);
    kill(&mut game, &["Ana", "Bo", "Cy", "Di"]);
    game.wait(0.2);
    assert_eq!(round(game.server()), (1, Some(RoundResult::Draw)));
}

#[test]
fn neither_joining_late_nor_a_moment_of_watching_gives_a_life() {
    let (mut game, [ana, ..]) = four(ELIMINATION);
    let late = game.join("Ed");
    for watches in [true, false] {
        game.client(ana).ask(PlayerRequest::Spectate(watches));
        game.wait(0.5);
    }
    for name in ["Ed", "Ana"] {
        assert!(game.client(late).player(name).is_eliminated(), "{name}");
        assert_eq!(game.server().position(name), None);
    }
    kill(&mut game, &["Bo", "Di"]);
    game.wait(2.5);
    assert!(
        ["Ed", "Ana"]
            .iter()
            .all(|name| game.server().position(name).is_some())
    );
}

#[test]
fn a_side_whose_last_player_leaves_has_lost() {
    let (mut game, [_, bo, _, di]) = four(ELIMINATION);
    game.leave(bo);
    game.leave(di);
    game.wait(0.5);
    assert_eq!(round(game.server()), (1, Some(RoundResult::Team(Team(1)))));
}

#[test]
fn without_teams_each_player_is_a_side_and_one_who_is_alone_waits_for_an_opponent() {
    let mut game = Match::listen("rounds = { lives = 2 }");
    game.wait(1.0);
    game.join("Bo");
    assert_eq!(round(game.server()), (1, None));
    for lives in [1, 0] {
        game.server().kill("Bo");
        game.wait(0.5);
        assert_eq!(game.server().player("Bo").lives(), Some(lives));
        assert_eq!(game.server().position("Bo").is_some(), lives > 0);
    }
    let host = game.server().player("Host").id();
    assert_eq!(round(game.server()), (1, Some(RoundResult::Player(host))));
    assert_eq!(game.server().score("Host"), 1);
}

#[derive(Clone, Default)]
struct Race(Vec<String>);

impl GameMode for Race {
    fn round_started(&mut self, _: &mut Game, number: u32) {
        self.0.push(format!("start {number}"));
    }

    fn round_result(&mut self, game: &mut Game) -> Option<RoundResult> {
        let pawn = game.pawn(game.local_player()?)?;
        (game.get::<Body>(pawn)?.position.x > 3.0).then_some(RoundResult::Team(Team(1)))
    }

    fn round_ended(&mut self, game: &mut Game, _: RoundResult) {
        self.0
            .push(format!("end at {}", game.state().team_score(Team(1))));
        let state = game.state_entity();
        game.entity_mut(state).insert(Name::new(self.0.join(", ")));
    }
}

#[test]
fn a_mode_decides_by_a_rule_of_its_own_and_a_new_round_has_its_pickups_back() {
    let settings = r#"
        [modes.Race]
        archetype = "Hero"
        pawn = { speed = "Speed" }
        teams = 1
        rounds = { intermission = 0.1 }
        [zones]
        Snare = { radius = 1, effects = ["Haste"], consumed = true, respawn = 1000 }
        [maps.Track]
        starts = [[0, 0]]
        pickups = [{ zone = "Snare", at = [2.5, 0] }]
    "#;
    let plugin = GameModePlugin::default().open("Track?game=Race");
    let mut app = alone_with(content(settings), plugin, |app| {
        _ = app.add_game_mode("Race", Race::default())
    });
    app.walk(Vec3::X);
    let mut stocked = Vec::new();
    while round(&mut app).0 < 3 {
        app.update();
        stocked.push(app.all::<Area>()[0].1.active);
    }
    stocked.dedup();
    assert_eq!(stocked[..4], [true, false, true, false]);
    let (state, _) = app.all::<GameState>()[0];
    let calls = app.world().get::<Name>(state).unwrap();
    assert_eq!(calls.as_str(), "start 1, end at 1, start 2, end at 2");
}

#[test]
fn a_survivors_passive_runs_once_for_each_round() {
    let (mut game, _) = four(&format!(
        "{ELIMINATION}\n[abilities.Toll]\npassive = true\ncost = {{ Mana = 1 }}\nsteps = ['commit', 'wait_forever']"
    ));
    let (ana, toll) = (game.server().entity("Ana"), game.server().id("Toll"));
    game.server()
        .world_mut()
        .entity_mut(ana)
        .with_actor(move |mut it| it.grant(toll));
    kill(&mut game, &["Bo", "Di"]);
    game.until(|it| round(it.server()).0 == 2);
    game.wait(0.5);
    assert_eq!(game.server().value("Ana", "Mana"), 98.0);
}
