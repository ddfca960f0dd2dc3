use crate::game::*;

#[test]
fn by_default_only_the_host_may_pause() {
    let mut game = Match::listen("");
    let ana = game.join("Ana");
    game.client(ana).ask(PlayerRequest::Pause(true));
    game.wait(0.5);
    assert!(!game.server().clock().is_paused());

    game.server().ask(PlayerRequest::Pause(true));
    game.wait(0.5);
    game.client(ana).ask(PlayerRequest::Pause(false));
    game.wait(0.5);
    assert!(game.client(ana).clock().is_paused());
    let host = game.client(ana).player("Host").id();
    assert_eq!(game.client(ana).state().paused_by(), Some(host));
}

#[test]
fn a_pause_freezes_effects_cooldowns_and_the_match_everywhere() {
    let mut game = Match::dedicated("pause = 'anyone'\ntime_limit = 4");
    let ana = game.join("Ana");
    game.client(ana).tap("Sprint");
    game.wait(0.5);
    game.client(ana).ask(PlayerRequest::Pause(true));
    game.wait(5.0);
    let bo = game.join("Bo");
    game.wait(0.5);
    assert_eq!(game.server().match_state(), MatchState::InProgress);
    assert_eq!(game.client(ana).value("Ana", "Speed"), 10.0);
    assert_eq!(game.client(bo).value("Ana", "Speed"), 10.0);

    game.client(bo).ask(PlayerRequest::Pause(false));
    game.wait(0.5);
    game.client(ana).tap("Sprint");
    game.wait(1.5);
    assert_eq!(game.server().value("Ana", "Mana"), 90.0);
    assert_eq!(game.client(bo).value("Ana", "Speed"), 6.0);
}

#[test]
fn a_pause_ends_with_its_player_or_its_map_and_spectators_cannot_ask() {
    let mut game = Match::dedicated("pause = 'anyone'");
    let (ana, eye) = (game.join("Ana"), game.join("Eye?spectator"));
    game.client(eye).ask(PlayerRequest::Pause(true));
    game.wait(0.5);
    assert!(!game.server().clock().is_paused());

    game.client(ana).ask(PlayerRequest::Pause(true));
    game.until(|it| it.server().clock().is_paused());
    game.leave(ana);
    game.wait(0.5);
    assert!(!game.server().clock().is_paused());

    game.server()
        .game(|game| (game.set_paused(true), game.server_travel("Duel")));
    game.await_answer(eye);
    assert!(!game.server().clock().is_paused());
}
