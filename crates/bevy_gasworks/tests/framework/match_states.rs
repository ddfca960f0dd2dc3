use MatchState::*;

use crate::game::*;

fn states(app: &mut App) -> Vec<MatchState> {
    let changes = app.heard::<MatchStateChanged>();
    changes.iter().map(|it| it.new).collect()
}

#[test]
fn a_match_runs_to_its_time_limit_and_on_to_the_next_map() {
    let mut game = Match::dedicated(
        "min_players = 2\ntime_limit = 2\npost_match = 1\nnext_map = 'Duel?game=Haunt'",
    );
    let ana = game.join("Ana");
    game.join("Bo");
    game.until(|it| it.client(ana).match_state() == WaitingPostMatch);
    game.wait(0.5);
    let state = game.client(ana).state();
    assert_eq!(state.elapsed(game.client(ana).clock()), Span::SECOND * 2);

    game.until(|it| it.client(ana).state().map() == "Duel");
    let first = [
        EnteringMap,
        WaitingToStart,
        InProgress,
        WaitingPostMatch,
        LeavingMap,
    ];
    assert_eq!(
        states(game.server())[..7],
        [&first[..], &first[..2]].concat()
    );
    assert_eq!(states(game.client(ana))[..3], first[1..4]);
    assert_eq!(game.client(ana).state().mode(), "Haunt");
}

#[test]
fn other_transitions_are_ignored() {
    let mut app = alone("min_players = 2", "Yard");
    app.game(|game| game.end_match());
    assert_eq!(app.match_state(), WaitingToStart);
    app.game(|game| (game.start_match(), game.end_match(), game.start_match()));
    assert_eq!(app.match_state(), WaitingPostMatch);
    app.game(|game| (game.abort_match(), game.start_match(), game.abort_match()));
    app.update();
    assert_eq!(
        states(&mut app)[2..],
        [InProgress, WaitingPostMatch, Aborted]
    );
}

#[test]
fn an_aborted_match_admits_and_respawns_nobody() {
    let mut game = Match::listen("");
    game.server().game(|game| game.abort_match());
    game.server().kill("Host");
    let ana = game.join("Ana");
    assert_eq!(game.client(ana).failure().unwrap(), "the match is over");
    assert_eq!(game.server().position("Host"), None);
}

#[test]
fn the_countdown_needs_everyone_to_stay_ready() {
    let mut game = Match::listen("ready_check = true\nstart_delay = 1");
    let ana = game.join("Ana");
    game.server().ask(PlayerRequest::ReadyToStart(true));
    game.wait(1.5);
    assert_eq!(game.server().match_state(), WaitingToStart);

    game.client(ana).ask(PlayerRequest::ReadyToStart(true));
    game.wait(0.5);
    let state = game.client(ana).state();
    assert!(state.time_left(game.client(ana).clock()).unwrap() < Span::SECOND);
    game.client(ana).ask(PlayerRequest::ReadyToStart(false));
    game.wait(1.5);
    assert_eq!(game.server().match_state(), WaitingToStart);

    game.client(ana).ask(PlayerRequest::ReadyToStart(true));
    game.wait(0.9);
    assert_eq!(game.server().match_state(), WaitingToStart);
    game.wait(0.4);
    assert_eq!(game.server().match_state(), InProgress);
}

#[test]
fn the_score_limit_ends_the_match_and_then_scores_stand() {
    let mut app = alone("score_limit = 2", "Yard?name=Ana");
    let ana = app.entity("Ana");
    for expected in [InProgress, WaitingPostMatch, WaitingPostMatch] {
        app.game(|game| game.add_score(ana, 1));
        app.update();
        assert_eq!(app.match_state(), expected);
    }
    assert_eq!(app.score("Ana"), 2);
}

#[test]
fn those_who_roam_walk_but_use_nothing_and_are_never_corrected() {
    let mut game = Match::dedicated("min_players = 2\nwarm_up = 'roam'");
    let ana = game.join("Ana");
    game.wait(1.0);
    let corrections = |app: &mut App| app.world().resource::<Client>().stats().corrections;
    let before = corrections(game.client(ana));
    game.client(ana).walk(Vec3::X);
    game.client(ana).tap("Sprint");
    game.wait(1.0);
    game.client(ana).walk(Vec3::ZERO);
    assert!(game.server().position("Ana").unwrap().x > 4.0);
    assert_eq!(corrections(game.client(ana)), before);

    game.join("Bo");
    game.wait(0.5);
    assert_eq!(game.server().position("Ana"), Some(Vec3::ZERO));
    assert_eq!(game.server().value("Ana", "Mana"), 100.0);
    game.client(ana).tap("Sprint");
    game.wait(0.5);
    assert_eq!(game.server().value("Ana", "Mana"), 90.0);
    game.assert_converged();
}

#[test]
fn a_warm_up_is_played_without_score_and_wounds_end_with_it() {
    let mut app = alone("min_players = 2\nwarm_up = 'play'", "Yard?name=Ana");
    let ana = app.entity("Ana");
    app.tap("Sprint");
    app.apply("Wound", "Ana");
    app.game(|game| game.add_score(ana, 1));
    app.run_ticks(2);
    assert_eq!((app.value("Ana", "Mana"), app.score("Ana")), (90.0, 0));

    app.game(|game| game.start_match());
    assert_eq!(app.value("Ana", "Health"), 100.0);
}

#[test]
fn a_cinematic_holds_players_still_and_forgets_their_presses() {
    let mut game = Match::dedicated("cinematic = 2");
    let ana = game.join("Ana");
    game.client(ana).walk(Vec3::X);
    game.client(ana).tap("Sprint");
    game.wait(1.0);
    assert!(game.client(ana).state().is_cinematic());
    assert_eq!(game.client(ana).position("Ana"), Some(Vec3::ZERO));
    assert_eq!(game.server().position("Ana"), Some(Vec3::ZERO));

    game.wait(2.0);
    assert!(!game.client(ana).state().is_cinematic());
    assert!(game.server().position("Ana").unwrap().x > 4.0);
    assert_eq!(game.server().value("Ana", "Mana"), 100.0);
}
