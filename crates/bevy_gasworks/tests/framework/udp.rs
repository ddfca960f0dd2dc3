//! URLs over real sockets, on loopback.

use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use bevy::time::TimeUpdateStrategy;
use bevy_gasworks::transport::PeerId;
use bevy_gasworks::{ConnectToken, PrivateKey, RejoinSecret, ServerIdentity, TokenRequest};

use crate::game::*;

fn launch(plugin: GameModePlugin) -> App {
    machine(|app| setup(app, content(""), plugin))
}

fn open(url: &str) -> App {
    launch(GameModePlugin::default().open(url))
}

fn host(url: &str) -> (App, SocketAddr) {
    let mut app = open(&format!("{url}?listen=127.0.0.1:0"));
    app.arrive();
    let address = app.world().resource::<Server>().local_addr().unwrap();
    (app, address)
}

/// Updates them all until the first is as wanted.
#[track_caller]
fn until(apps: &mut [&mut App], done: impl Fn(&mut App) -> bool) {
    let start = Instant::now();
    loop {
        apps.iter_mut().for_each(|app| app.update());
        if done(apps[0]) {
            return;
        }
        assert!(
            start.elapsed() < Duration::from_secs(60),
            "it never happened"
        );
        std::thread::sleep(Duration::from_millis(1));
    }
}

fn is_on(map: &'static str) -> impl Fn(&mut App) -> bool {
    move |app| app.position("Ana").is_some() && app.state().map() == map
}

#[test]
fn a_client_changes_server_at_its_own_wish_and_at_the_servers() {
    let (mut first, first_address) = host("Yard");
    let (mut second, second_address) = host("Duel");
    let mut ana = open(&format!("{first_address}?name=Ana"));
    until(&mut [&mut ana, &mut first], is_on("Yard"));

    let player = first.entity("Ana");
    first.game(|game| game.send_to(player, second_address.to_string()));
    until(&mut [&mut ana, &mut first, &mut second], is_on("Duel"));
    assert_eq!(first.calls_of("logout"), ["Ana"]);

    let by_name = format!("localhost:{}?name=Ana", first_address.port());
    ana.world_mut().travel(by_name);
    until(&mut [&mut ana, &mut first, &mut second], is_on("Yard"));
    assert!(second.find("Ana").is_none() && ana.heard::<TravelFailed>().is_empty());
}

#[test]
fn a_host_can_host_again_on_the_same_port() {
    let (mut server, address) = host("Yard");
    let mut ana = open(&format!("{address}?name=Ana"));
    until(&mut [&mut ana, &mut server], is_on("Yard"));

    let port = address.port();
    server
        .world_mut()
        .travel(format!("Duel?listen=127.0.0.1?port={port}"));
    until(&mut [&mut ana, &mut server], |app| app.failure().is_some());
    ana.world_mut().travel(format!("{address}?name=Ana"));
    until(&mut [&mut ana, &mut server], is_on("Duel"));
}

#[test]
fn a_busy_port_and_a_silent_server_end_in_the_menu() {
    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap();
    for (url, reason) in [
        (format!("Yard?listen={address}"), "cannot listen"),
        (address.to_string(), "no answer"),
    ] {
        let mut app = open(&url);
        app.arrive();
        assert!(app.failure().unwrap().contains(reason));
        assert_eq!(app.state().map(), "Menu");
    }
}

#[test]
fn a_password_in_the_url_guards_the_server_and_is_no_option() {
    let (mut server, address) = host("Yard?password=hunter2");
    let mut bo = open(&format!("{address}?name=Bo?password=guess"));
    until(&mut [&mut bo, &mut server], |app| app.failure().is_some());
    assert!(bo.failure().unwrap().contains("password"));

    let mut ana = open(&format!("{address}?name=Ana?password=hunter2"));
    until(&mut [&mut ana, &mut server], is_on("Yard"));
    assert_eq!(server.all::<Login>()[0].1.options(), "name=Ana");
}

/// The client runs no frames while `pause` passes on the server, and then one long frame.
fn pause(client: &mut App, server: &mut App, pause: Duration) {
    for app in [server, client] {
        let usual = app.world_mut().remove_resource::<TimeUpdateStrategy>();
        app.insert_resource(TimeUpdateStrategy::ManualDuration(pause));
        app.update();
        app.insert_resource(usual.unwrap());
    }
}

#[test]
fn a_client_that_ran_no_frames_until_it_timed_out_returns_to_its_seat() {
    let (mut server, address) = host("Yard?password=hunter2");
    let mut ana = open(&format!("{address}?name=Ana?password=hunter2"));
    until(&mut [&mut ana, &mut server], is_on("Yard"));
    let player = server.entity("Ana");

    for _ in 0..2 {
        let before = ana.world().resource::<Client>().id();
        pause(&mut ana, &mut server, Duration::from_secs(12));
        until(&mut [&mut ana, &mut server], |app| {
            let client = app.world().get_resource::<Client>();
            client.is_some_and(|it| it.id() != before) && is_on("Yard")(app)
        });
        assert_eq!(server.entity("Ana"), player);
    }
    assert!(ana.heard::<TravelFailed>().is_empty());

    // A server that goes silent by itself is reported as ever.
    for _ in 0..700 {
        ana.update();
        server.update();
    }
    until(&mut [&mut ana], |app| app.failure().is_some());
    assert!(ana.failure().unwrap().contains("timed out"));
}

#[test]
fn a_client_that_was_kicked_while_it_ran_no_frames_stays_out() {
    let (mut server, address) = host("Yard");
    let mut ana = open(&format!("{address}?name=Ana"));
    until(&mut [&mut ana, &mut server], is_on("Yard"));
    let player = server.entity("Ana");
    server.game(|game| game.kick(player, "Idle"));
    (0..10).for_each(|_| server.update());
    pause(&mut ana, &mut server, Duration::from_secs(12));
    until(&mut [&mut ana, &mut server], |app| app.failure().is_some());
    assert_eq!(ana.failure().unwrap(), "Idle");
}

#[test]
fn a_client_that_brought_an_attachment_does_not_bring_it_again_by_itself() {
    let (mut server, address) = host("Yard");
    let mut ana = connect(address, "Ana", Join::default().attachment(vec![1]));
    until(&mut [&mut ana, &mut server], is_on("Yard"));
    pause(&mut ana, &mut server, Duration::from_secs(12));
    until(&mut [&mut ana, &mut server], |app| app.failure().is_some());
}

#[test]
fn a_client_whose_every_frame_is_a_pause_gives_up_on_a_silent_server() {
    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let mut app = open(&silent.local_addr().unwrap().to_string());
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(6)));
    (0..30).for_each(|_| app.update());
    assert!(app.failure().unwrap().contains("no answer"));
}

#[test]
fn certificate_hashes_that_are_cut_short_are_named() {
    let mut app = open("127.0.0.1:1?certificates=abc");
    app.arrive();
    assert!(app.failure().unwrap().contains("certificate hashes"));
}

fn serve(options: ServerOptions) -> (App, SocketAddr) {
    let url = "Yard?listen=127.0.0.1:0";
    let mut app = launch(GameModePlugin::default().dedicated());
    let travel = Travel::to(url).server_options(options);
    app.world_mut().server_travel(travel);
    app.arrive();
    let address = app.world().resource::<Server>().local_addr().unwrap();
    (app, address)
}

fn connect(address: SocketAddr, name: &str, join: Join) -> App {
    let mut app = launch(GameModePlugin::default());
    let travel = Travel::to(format!("{address}?name={name}")).join(join);
    app.world_mut().travel(travel);
    app
}

/// Ana plays and has a score of 3. Gives her client and her secret.
fn seat_ana(server: &mut App, address: SocketAddr, join: Join) -> (App, RejoinSecret) {
    let mut ana = connect(address, "Ana", join);
    until(&mut [&mut ana, server], is_on("Yard"));
    let player = server.entity("Ana");
    server.game(|game| game.add_score(player, 3));
    let secret = ana.all::<RejoinSecret>()[0].1;
    (ana, secret)
}

fn is_answered(app: &mut App) -> bool {
    app.failure().is_some() || app.position("Ana").is_some()
}

#[track_caller]
fn assert_ana_gets_back(server: &mut App, ana: &mut App) {
    until(&mut [ana, server], is_answered);
    assert_eq!(ana.failure(), None);
    assert_eq!(ana.score("Ana"), 3);
    assert_eq!(server.calls_of("post_login Ana").len(), 2);
}

#[test]
fn a_server_that_freezes_for_twelve_seconds_keeps_every_seat() {
    let (mut server, address) = serve(ServerOptions::default());
    let (mut ana, _) = seat_ana(&mut server, address, Join::default());
    ana.run_ticks(12 * 60);
    assert_eq!(ana.failure().unwrap(), "the connection timed out");

    server.insert_resource(TimeUpdateStrategy::ManualDuration(secs(12.0)));
    server.update();
    server.insert_resource(TimeUpdateStrategy::ManualDuration(secs(1.0 / 60.0)));
    until(&mut [&mut server], |it| !it.calls_of("logout").is_empty());
    assert_eq!(server.player("Ana").status(), PlayerStatus::Away);

    ana.world_mut().travel(format!("{address}?name=Ana"));
    assert_ana_gets_back(&mut server, &mut ana);
}

#[test]
fn one_returns_to_a_server_whose_every_connection_is_taken() {
    let (mut server, address) = serve(ServerOptions::default().max_clients(1));
    // A client that is not updated is as silent as one that has been killed.
    let (_killed, secret) = seat_ana(&mut server, address, Join::default());
    let mut stranger = connect(address, "Bo", Join::default());
    until(&mut [&mut stranger, &mut server], is_answered);
    assert_eq!(stranger.failure().unwrap(), "the server is full");

    let mut ana = connect(address, "Ana", Join::default().rejoin(secret));
    assert_ana_gets_back(&mut server, &mut ana);
}

#[test]
fn one_returns_after_a_newcomer_has_taken_the_last_connection() {
    let (mut server, address) = serve(ServerOptions::default().max_clients(1));
    let (_killed, secret) = seat_ana(&mut server, address, Join::default());
    server.run_ticks(11 * 60);
    let mut bo = connect(address, "Bo", Join::default());
    until(&mut [&mut bo, &mut server], |it| {
        it.position("Bo").is_some()
    });

    let mut ana = connect(address, "Ana", Join::default().rejoin(secret));
    assert_ana_gets_back(&mut server, &mut ana);
    assert_eq!(server.player("Bo").status(), PlayerStatus::Playing);
}

#[test]
fn one_returns_with_a_new_token_before_the_server_has_noticed() {
    let key = PrivateKey::generate();
    let (mut server, address) = serve(ServerOptions::default().private_key(key.clone(), vec![]));
    let with_token = || {
        let token = ConnectToken::issue(&key, &TokenRequest::new(PeerId(7), address));
        Join::default().token(token.unwrap())
    };
    let (_killed, secret) = seat_ana(&mut server, address, with_token());

    let mut ana = connect(address, "Ana", with_token().rejoin(secret));
    assert_ana_gets_back(&mut server, &mut ana);
}

/// Ana plays on a server, which then makes way for another on the same port. Gives both.
fn after_a_restart(first: ServerOptions, second: ServerOptions) -> (App, App, String) {
    let (mut server, address) = serve(first);
    let (mut ana, _) = seat_ana(&mut server, address, Join::default());
    drop(server);
    until(&mut [&mut ana], |app| app.failure().is_some());

    let mut server = launch(GameModePlugin::default().dedicated());
    let travel = Travel::to(format!("Yard?listen={address}")).server_options(second);
    server.world_mut().server_travel(travel);
    server.arrive();
    let url = format!("{address}?name=Ana");
    travel_again(&mut ana, &mut server, &url);
    (ana, server, url)
}

fn travel_again(ana: &mut App, server: &mut App, url: &str) {
    ana.world_mut().travel(url);
    ana.update();
    until(&mut [ana, server], is_answered);
}

#[test]
fn a_lasting_identity_is_pinned_at_first_use_and_a_temporary_one_is_not() {
    let lasting =
        |key: &PrivateKey| ServerOptions::default().identity(ServerIdentity::from_key(key));
    let key = PrivateKey::generate();
    let (mut ana, ..) = after_a_restart(ServerOptions::default(), ServerOptions::default());
    assert_eq!(ana.failure(), None);
    let (mut ana, ..) = after_a_restart(lasting(&key), lasting(&key));
    assert_eq!(ana.failure(), None);

    let (mut ana, mut other, url) = after_a_restart(lasting(&key), ServerOptions::default());
    assert!(ana.failure().unwrap().contains("is not who it should be"));
    assert!(other.all::<Login>().is_empty() && other.calls_of("post_login").is_empty());

    // A visit to a third server keeps the pin.
    let (mut third, address) = serve(ServerOptions::default());
    travel_again(&mut ana, &mut third, &format!("{address}?name=Ana"));
    until(&mut [&mut ana, &mut third], |app| {
        app.world().resource::<Rejoin>().server() == Some(&address.to_string())
    });
    ana.world_mut().travel(&*url);
    until(&mut [&mut ana, &mut other], |app| app.failure().is_some());
    assert!(ana.failure().unwrap().contains("is not who it should be"));

    let (pinned, _) = url.split_once('?').unwrap();
    ana.world_mut().resource_mut::<Rejoin>().unpin(pinned);
    travel_again(&mut ana, &mut other, &url);
    assert_eq!(ana.failure(), None);
}
