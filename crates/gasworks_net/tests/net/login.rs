//! Getting into a server, and going from it.

use std::time::Duration;

use gasworks::{Content, Vector, World};
use gasworks_net::server::{Gate, ServerOptions};
use gasworks_net::transport::{ClientLink, ServerTransport, UdpClient, UdpServer};
use gasworks_net::{DisconnectReason, Join, NetSettings, Protocol, WorldClient, WorldServer};

use crate::{GAME, Game, lag};

fn log_in(options: ServerOptions, join: Join) -> Result<(), DisconnectReason> {
    log_in_at(Gate::default(), options, join)
}

/// `gate` is the server's own, and `options` are its socket's.
fn log_in_at(gate: Gate, options: ServerOptions, join: Join) -> Result<(), DisconnectReason> {
    let content = Content::from_toml(GAME).unwrap();
    let (protocol, settings) = (
        Protocol::new("test", content.clone()),
        NetSettings::default(),
    );
    let mut socket = UdpServer::bind("127.0.0.1:0".parse().unwrap(), options).unwrap();
    let mut server = WorldServer::new(World::new(content, 0), protocol.clone(), settings.clone());
    server.net_mut().gate = gate;
    let mut link =
        ClientLink::new(UdpClient::connect(socket.local_addr().unwrap(), &join).unwrap());
    let mut client = WorldClient::new(protocol, settings, join);
    // The client's own time-out ends this.
    while !client.net().is_joined() {
        let frame = Duration::from_millis(17);
        client.run_frame(&mut link, frame)?;
        std::thread::sleep(Duration::from_millis(1));
        server.receive_from(&mut socket, frame);
        server.update(frame);
        server.send_over(&mut socket);
    }
    Ok(())
}

#[test]
fn a_sockets_password_and_limit_are_checked() {
    let locked = || ServerOptions::default().password("open");
    let with = |password: &str| Join::default().password(password);
    assert_eq!(
        log_in(locked(), with("")),
        Err(DisconnectReason::PasswordNeeded)
    );
    assert_eq!(
        log_in(locked(), with("shut")),
        Err(DisconnectReason::WrongPassword)
    );
    assert_eq!(log_in(locked(), with("open")), Ok(()));
    assert_eq!(
        log_in(locked().max_clients(0), with("open")),
        Err(DisconnectReason::Full)
    );
}

#[test]
fn a_socket_does_not_lift_what_was_set_on_the_server() {
    let open = ServerOptions::default;
    let try_gate = |own: ServerOptions| log_in_at(own.gate().unwrap(), open(), Join::default());
    assert_eq!(
        try_gate(open().password("open")),
        Err(DisconnectReason::PasswordNeeded)
    );
    assert_eq!(try_gate(open().max_clients(0)), Err(DisconnectReason::Full));
    assert_eq!(try_gate(open()), Ok(()));
}

#[test]
fn the_actor_of_a_connection_that_the_game_closes_stops_walking() {
    let mut game = Game::new(0);
    let player = game.player([0.0, 0.0], lag(50));
    game.walk(player, [1.0, 0.0]);
    game.wait(300);
    let movement = |game: &mut Game| {
        game.world()
            .actor(player.actor)
            .unwrap()
            .controls()
            .movement()
    };
    assert_eq!(movement(&mut game).x, 1.0);

    let connection = game.harness.connection(player.client).unwrap();
    game.harness.server_mut().net_mut().close_now(connection);
    game.harness.step();
    assert_eq!(movement(&mut game), Vector::ZERO);
    assert_eq!(game.harness.server().owner_of(player.actor), None);
}

#[test]
fn a_player_who_is_given_an_actor_in_sight_has_it_once() {
    let mut game = Game::new(0);
    let other = game.spawn([4.0, 0.0]);
    let player = game.player([0.0, 0.0], lag(150));
    assert!(
        game.harness
            .client(player.client)
            .seen_actor(other)
            .is_some()
    );

    let connection = game.harness.connection(player.client).unwrap();
    game.harness.server_mut().set_actor(connection, Some(other));
    for _ in 0..60 {
        game.harness.step();
        let client = game.harness.client(player.client);
        let is_own = client.actor().is_some_and(|it| it.id() == other);
        assert_ne!(is_own, client.seen_actor(other).is_some());
    }
    assert!(
        game.harness
            .client(player.client)
            .seen_actor(player.actor)
            .is_some()
    );
    assert_eq!(game.finish(), [""; 0]);
}
