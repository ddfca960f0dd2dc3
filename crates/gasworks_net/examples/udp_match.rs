//! A predicted match over UDP on loopback, with no engine.
//!
//! Two mages join at a round trip of 150 ms. Each walks about and throws fireballs at the other. A
//! cast takes its mana at once, and the burn that it causes comes from the server.

use std::error::Error;
use std::time::{Duration, Instant};

use gasworks::{Content, EventKind, Mover, NewActor, Space, Vector, World};
use gasworks_net::server::ServerOptions;
use gasworks_net::transport::{ClientLink, Faults, ServerTransport, UdpClient, UdpServer};
use gasworks_net::{Join, NetSettings, Protocol, ServerEvent, WorldClient, WorldServer};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const CONTENT: &str = r#"
    [attributes]
    Health = { base = 100, min = 0 }
    Mana = { base = 100, min = 0 }
    Speed = 1

    [effects.Burn]
    modifiers = [{ attribute = "Health", add = -10 }]

    [projectiles.Fireball]
    speed = 20
    radius = 0.5
    lifetime = 1
    on_hit = ["Burn"]

    [abilities.Fireball]
    input = "Cast"
    cost = { Mana = 20 }
    cooldown = 0.7
    steps = ["commit", { spawn = "Fireball" }]
"#;

const LENGTH: Duration = Duration::from_secs(4);

/// Gives each client that joins a mage, a few steps from the last.
fn serve(server: &mut WorldServer, socket: &mut UdpServer, elapsed: Duration) -> Result {
    server.receive_from(socket, elapsed);
    while let Some(event) = server.poll_event() {
        if let ServerEvent::Joined(connection) = event {
            let world = server.world_mut();
            let start = Vector::new(4.0 * world.actor_count() as f32, 0.0, 0.0);
            let mage = world.spawn(NewActor::default())?;
            world.space_mut().place(mage, start, 0.5);
            world.set_mover(mage, Some(Mover::new(world.content().find("Speed")?)))?;
            server.set_actor(connection, Some(mage));
        }
    }
    server.update(elapsed);
    server.drain_events().for_each(drop);
    server.send_over(socket);
    Ok(())
}

/// Strafes, aims at whoever is in sight, and keeps tapping the button.
fn steer(client: &mut WorldClient) -> Result {
    let own = client.actor().map(|mage| mage.id());
    let own = own.and_then(|mage| client.world().space().position(mage));
    let mut others = client
        .seen()
        .filter(|(_, seen)| seen.thing.actor().is_some());
    let enemy = others.find_map(|(_, seen)| seen.body);
    drop(others);
    let cast = client.world().content().find("Cast")?;
    if let (Some(own), Some(enemy)) = (own, enemy) {
        let controls = client.controls_mut();
        controls.set_movement(Vector::new(0.0, 0.0, 1.0));
        controls.set_aim(enemy.position - own);
        controls.set_held(cast, !controls.is_held(cast));
    }
    Ok(())
}

fn main() -> Result {
    let content = Content::from_toml(CONTENT)?;
    let (protocol, settings) = (
        Protocol::new("udp_match 1", content.clone()),
        NetSettings::default(),
    );
    let mut socket = UdpServer::bind("127.0.0.1:0".parse()?, ServerOptions::default())?;
    let address = socket.local_addr().ok_or("the socket has no address")?;
    let mut server = WorldServer::new(
        World::new(content.clone(), gasworks_net::secret_seed()),
        protocol.clone(),
        settings.clone(),
    );

    let mut players = Vec::new();
    for name in ["Red", "Blue"] {
        let join = Join::default();
        let mut link = ClientLink::new(UdpClient::connect(address, &join)?);
        link.set_faults(Faults::default().round_trip(Duration::from_millis(150)), 0);
        players.push((
            name,
            WorldClient::new(protocol.clone(), settings.clone(), join),
            link,
        ));
    }

    let (mut played, mut last_frame) = (Duration::ZERO, Instant::now());
    while played < LENGTH {
        std::thread::sleep(Duration::from_millis(4));
        let elapsed = std::mem::replace(&mut last_frame, Instant::now()).elapsed();
        played += elapsed;
        serve(&mut server, &mut socket, elapsed)?;
        for (name, client, link) in &mut players {
            steer(client)?;
            client.run_frame(link, elapsed)?;
            let own = client.actor().map(|mage| mage.id());
            for event in client
                .drain_events()
                .filter(|event| Some(event.actor) == own)
            {
                if let EventKind::AttributeChanged { attribute, new, .. } = event.kind {
                    println!("{played:.2?}: {name} has {new} {}", content.name(attribute));
                }
            }
        }
    }

    for (name, client, _) in &players {
        let mage = client.actor().ok_or("a client never got its mage")?;
        assert!(mage.value(content.find("Health")?) < Some(100.0));
        println!("{name} was corrected {} times", client.net().corrections());
    }
    Ok(())
}
