//! URLs over real sockets, on loopback.

use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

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
    (server.world_mut()).travel(format!("Duel?listen=127.0.0.1?port={port}"));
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
