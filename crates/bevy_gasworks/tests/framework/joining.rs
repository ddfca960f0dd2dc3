use crate::game::*;

/// Case 55.
#[test]
fn a_match_starts_with_its_second_player_and_admits_nobody_after_its_end() {
    let mut game = Match::dedicated("min_players = 2");
    game.join("X");
    let z = game.join("Z");
    assert_eq!(game.client(z).failure().unwrap(), "Z is banned");
    assert_eq!(game.server().match_state(), MatchState::WaitingToStart);
    assert_eq!(game.server().count::<AvatarOf>(), 0);

    game.join("Y");
    assert_eq!(game.server().match_state(), MatchState::InProgress);
    assert_eq!(game.server().count::<AvatarOf>(), 2);
    game.join("W");
    assert_eq!(game.server().count::<AvatarOf>(), 3);

    game.server().game(|game| game.end_match());
    assert_eq!(game.server().match_state(), MatchState::WaitingPostMatch);
    let v = game.join("V");
    assert_eq!(game.client(v).failure().unwrap(), "the match is over");
    assert_eq!(game.server().calls_of("post_login"), ["X", "Y", "W"]);
}

#[test]
fn the_local_player_and_a_client_go_through_the_same_calls() {
    let calls = |name| {
        ["pre_login", "login", "post_login", "start", "logout"].map(|it| format!("{it} {name}"))
    };
    let mut game = Match::listen("");
    let ana = game.join("Ana");
    game.leave(ana);
    game.wait(0.5);
    game.server().world_mut().return_to_menu();
    game.wait(0.5);

    let (host, ana) = (calls("Host"), calls("Ana"));
    assert_eq!(
        game.server().calls(),
        [&host[..4], &ana, &host[4..]].concat()
    );
    let mut alone = alone("", "Yard?name=Host");
    assert_eq!(alone.calls(), host[..4]);
}

#[test]
fn one_who_is_refused_in_the_login_leaves_nothing_behind() {
    let mut game = Match::dedicated("");
    let join = Join::default().options("name=Q").attachment(vec![7]);
    let q = game.knock(join, lag(50));
    game.await_answer(q);

    assert_eq!(game.client(q).failure().unwrap(), "Q brings [7]");
    let server = game.server();
    assert_eq!(server.calls(), ["pre_login Q", "login Q"]);
    assert_eq!(
        server.count::<PlayerState>() + server.count::<Controller>(),
        0
    );
}

#[test]
fn the_local_player_can_be_refused_too() {
    let mut app = alone("", "Yard");
    let travel = Travel::to("Duel?name=Q").attachment(vec![3]);
    app.world_mut().travel(travel);
    app.arrive();
    assert_eq!(app.failure().unwrap(), "Q brings [3]");
    assert_eq!(app.state().map(), "Menu");
}

#[test]
fn players_and_spectators_each_have_a_limit() {
    let mut game = Match::dedicated("max_players = 1\nmax_spectators = 1");
    let (ana, bo) = (game.join("Ana"), game.join("Bo"));
    assert_eq!(game.client(bo).failure().unwrap(), "the server is full");
    game.join("Cy?spectator");
    let di = game.join("Di?spectator");
    assert!(game.client(di).failure().unwrap().contains("spectator"));

    game.leave(ana);
    game.wait(0.5);
    game.join("Ed");
    assert_eq!(game.server().names(), ["Cy", "Ed"]);
}

#[test]
fn a_login_check_comes_before_the_mode() {
    let mut game = Match::new(1, "", dedicated("Yard"), |app| {
        app.add_login_check(|_, login| {
            login
                .option("invite")
                .map(drop)
                .ok_or("by invitation".into())
        });
    });
    let ana = game.join("Ana");
    game.join("Bo?invite");
    assert_eq!(game.client(ana).failure().unwrap(), "by invitation");
    assert_eq!(game.server().calls_of("pre_login"), ["Bo"]);
}

#[test]
fn names_are_fit_to_show_and_options_are_bounded() {
    let mut game = Match::dedicated("");
    game.join("%20A%0Ana%E2%80%AE%3F%20");
    game.join("");
    game.join(&"é".repeat(100));
    assert_eq!(game.server().names(), ["Ana?", "Player 2", &"é".repeat(24)]);

    let (long, broken) = (game.join(&"x".repeat(3000)), game.join("%FF"));
    assert!(game.client(long).failure().unwrap().contains("2048 bytes"));
    assert!(game.client(broken).failure().unwrap().contains("UTF-8"));
}

#[test]
fn a_kicked_player_sees_why_and_logs_out_once() {
    let mut game = Match::dedicated("");
    let ana = game.join("Ana");
    let player = game.server().entity("Ana");
    game.server().game(|game| game.kick(player, "too good"));
    game.wait(1.0);

    assert_eq!(game.client(ana).failure().unwrap(), "too good");
    let server = game.server();
    assert_eq!(server.calls_of("logout"), ["Ana"]);
    assert_eq!(server.count::<Body>() + server.count::<Controller>(), 0);
}

#[test]
fn despawning_a_player_takes_their_pawn_and_connection_along() {
    let mut game = Match::dedicated("");
    let ana = game.join("Ana");
    let player = game.server().entity("Ana");
    game.server().world_mut().despawn(player);
    game.wait(1.0);

    assert!(game.client(ana).failure().unwrap().contains("removed"));
    assert_eq!(game.server().count::<Body>(), 0);
    assert_eq!(game.server().game(|game| game.players()), []);
}
