//! A match between processes over UDP, in which each client audits its corrections.
//!
//! `GASWORKS_CLIENTS` holds the commands that run this same test program on other platforms, with
//! `;` between them. Without it, both clients run on this one.
//!
//! The server sends each client its log of that player over TCP, and waits for a word back in each
//! frame. So a slow emulator keeps up, and a client can predict each of the server's ticks again.

use std::env;
use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use gasworks::prediction::wire;
use gasworks::{ActorId, Content, EventKind, NewActor, Space, Team, Vector, Wall, World};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{RandomPlayer, ServerLog};
use crate::server::ServerOptions;
use crate::transport::{ClientLink, Faults, ServerTransport, UdpClient, UdpServer};
use crate::{
    ConnectionId, Join, NetSettings, Protocol, SeenThing, ServerEvent, WorldClient, WorldServer,
};

const FRAME: Duration = Duration::from_micros(16_667);
const PASSWORD: &str = "across platforms";

/// Tells a client's process where its server's TCP port is.
const SERVER_VARIABLE: &str = "GASWORKS_TEST_SERVER";

/// How long either end waits for the other.
const PATIENCE: Duration = Duration::from_secs(120);

/// The shooter: rays, rockets and grenades in a level with stairs, a lift and a door.
fn world() -> World {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../games/shooter/content");
    let files = Content::builder().natives(gasworks_physics::natives());
    let content = files.path(folder).build().unwrap();
    let mut world = World::new(content.clone(), 1);
    world.load_map(content.find("Works").unwrap()).unwrap();
    world
}

fn protocol(world: &World) -> Protocol {
    Protocol::new("cross play", world.content().clone())
}

/// One value to a line, in JSON.
struct SideChannel(BufReader<TcpStream>);

impl SideChannel {
    fn new(stream: TcpStream) -> Self {
        stream.set_nonblocking(false).unwrap();
        stream.set_nodelay(true).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        Self(BufReader::new(stream))
    }

    fn send(&mut self, value: &impl Serialize) {
        let line = serde_json::to_string(value).unwrap() + "\n";
        self.0.get_mut().write_all(line.as_bytes()).unwrap();
    }

    fn receive<T: DeserializeOwned>(&mut self) -> T {
        let mut line = String::new();
        self.0.read_line(&mut line).unwrap();
        serde_json::from_str(&line).expect("the other process has stopped")
    }
}

#[derive(Serialize, Deserialize)]
struct Briefing {
    server: SocketAddr,
    seat: u8,
    frames: u32,
    /// Stands for a platform that computes differently.
    has_other_floor: bool,
}

#[derive(Debug, Serialize, Deserialize)]
struct Report {
    platform: String,
    corrections: u64,
    unexplained: Vec<String>,
}

/// A random player alone would hardly ever hit.
fn shoot_at_enemy(client: &mut WorldClient) -> Option<()> {
    let own = client.actor()?;
    let from = client.world().space().position(own.id())?;
    let is_enemy = |seen: &SeenThing| seen.thing.actor().is_some_and(|it| it.team() != own.team());
    let (_, enemy) = client.seen().find(|(_, seen)| is_enemy(seen))?;
    let aim = enemy.body?.position - from - Vector::UP * 0.5;
    let fire = client.world().content().find("Fire").unwrap();
    client.controls_mut().set_aim(aim);
    client.controls_mut().set_held(fire, true);
    Some(())
}

#[test]
#[ignore = "the other tests start it, in a process of its own"]
fn client() {
    let address = env::var(SERVER_VARIABLE).unwrap();
    let mut channel = SideChannel::new(TcpStream::connect(address).unwrap());
    let (world, briefing): (_, Briefing) = (world(), channel.receive());
    let join = Join::default().password(PASSWORD);
    let join = join.options(briefing.seat.to_string());
    let mut link = ClientLink::new(UdpClient::connect(briefing.server, &join).unwrap());
    let faults = Faults::default().round_trip(Duration::from_millis(150));
    link.set_faults(faults.loss(0.05), briefing.seat.into());
    let mut client = WorldClient::new(protocol(&world), NetSettings::default(), join);
    client.world_mut().copy_terrain(&world);
    if briefing.has_other_floor {
        let floor = Wall::new(
            Vector::new(-30.0, -1.0, -30.0),
            Vector::new(30.0, 0.001, 30.0),
        );
        client.world_mut().space_mut().add_wall(floor);
    }

    let mut player = RandomPlayer::new(world.content(), briefing.seat.into());
    let mut log = ServerLog::default();
    for frame in 0..briefing.frames {
        if let Some(tick) = channel.receive::<Option<Vec<u8>>>() {
            log.push(wire::decode(&tick).unwrap());
        }
        client.net_mut().force_rollback(frame % 600 >= 580);
        let play = |client: &mut WorldClient, _| {
            player.play_client(client);
            if frame % 240 < 120 {
                shoot_at_enemy(client);
            }
        };
        client
            .run_frame_with(&mut link, FRAME, Some(&log), play)
            .unwrap();
        client.drain_events().for_each(drop);
        channel.send(&());
    }
    assert!(client.net_mut().take_replay_mismatch().is_none());
    let audit = client.audit();
    channel.send(&Report {
        platform: format!("{} {}", env::consts::OS, env::consts::ARCH),
        corrections: audit.corrections.total(),
        unexplained: audit.unexplained.iter().map(|it| it.to_string()).collect(),
    });
}

/// A client's process, as the server knows it.
struct Seat {
    process: Child,
    channel: SideChannel,
    connection: Option<ConnectionId>,
}

impl Seat {
    fn start(command: &[String], briefing: &Briefing) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let mut process = Command::new(&command[0])
            .args(&command[1..])
            .args(["--ignored", "cross_play::client", "--nocapture"])
            .env(SERVER_VARIABLE, listener.local_addr().unwrap().to_string())
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let start = Instant::now();
        let mut channel = loop {
            if let Ok((stream, _)) = listener.accept() {
                break SideChannel::new(stream);
            }
            let is_running = process.try_wait().unwrap().is_none();
            assert!(
                is_running && start.elapsed() < PATIENCE,
                "{command:?} never called"
            );
            std::thread::sleep(Duration::from_millis(10));
        };
        channel.send(briefing);
        Self {
            process,
            channel,
            connection: None,
        }
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

/// Two teams, a few steps apart in the yard.
fn spawn(world: &mut World, seat: u8) -> ActorId {
    let place = Vector::new(3.0 * f32::from(seat), 1.0, 6.0);
    let fighter = NewActor::new(world.content().find("Stoker").unwrap());
    world
        .spawn(fighter.with_position(place).with_team(Team(1 + seat % 2)))
        .unwrap()
}

/// Gives each client's report, and the number of hits.
fn serve(commands: &[Vec<String>], frames: u32, has_other_floor: bool) -> (Vec<Report>, usize) {
    let options = ServerOptions::default().password(PASSWORD);
    let mut socket = UdpServer::bind("127.0.0.1:0".parse().unwrap(), options).unwrap();
    let world = world();
    let protocol = protocol(&world);
    let mut server = WorldServer::new(world, protocol, NetSettings::default());
    server.put_under_test();
    let start = |(seat, command): (u8, &Vec<String>)| {
        let briefing = Briefing {
            server: socket.local_addr().unwrap(),
            seat,
            frames,
            has_other_floor,
        };
        Seat::start(command, &briefing)
    };
    let mut seats: Vec<Seat> = (0..).zip(commands).map(start).collect();

    let mut hits = 0;
    for _ in 0..frames {
        server.receive_from(&mut socket, FRAME);
        while let Some(event) = server.poll_event() {
            if let ServerEvent::Joined(connection) = event {
                let seat: u8 = server
                    .net()
                    .login(connection)
                    .unwrap()
                    .options()
                    .parse()
                    .unwrap();
                let actor = spawn(server.world_mut(), seat);
                server.set_actor(connection, Some(actor));
                seats[usize::from(seat)].connection = Some(connection);
            }
        }
        server.step();
        server.send_over(&mut socket);
        for seat in &mut seats {
            let log = seat.connection.and_then(|it| server.log(it));
            let tick = log.and_then(|log| log.get(server.tick()));
            seat.channel.send(&tick.map(wire::encode));
        }
        seats.iter_mut().for_each(|seat| seat.channel.receive());
        for event in server.drain_events().collect::<Vec<_>>() {
            match event.kind {
                EventKind::Hit(_) => hits += 1,
                EventKind::Died { .. } if server.owner_of(event.actor).is_some() => {
                    server.world_mut().actor_mut(event.actor).respawn().unwrap();
                }
                _ => {}
            }
        }
    }
    let reports = seats.iter_mut().map(|seat| seat.channel.receive());
    (reports.collect(), hits)
}

fn own_program() -> Vec<String> {
    vec![env::current_exe().unwrap().display().to_string()]
}

#[test]
fn no_correction_is_unexplained() {
    let words = |command: &str| command.split_whitespace().map(String::from).collect();
    let (commands, frames) = match env::var("GASWORKS_CLIENTS") {
        Ok(commands) => (commands.split(';').map(words).collect(), 3600),
        Err(_) => (vec![own_program(); 2], 900),
    };
    let (reports, hits) = serve(&commands, frames, false);
    println!("{hits} hits in {frames} frames: {reports:#?}");
    assert!(hits > 10);
    for report in reports {
        assert!(
            report.corrections > 0 && report.unexplained.is_empty(),
            "{report:#?}"
        );
    }
}

#[test]
fn a_client_whose_floor_is_a_millimetre_higher_is_found_out() {
    let (reports, _) = serve(&[own_program()], 240, true);
    assert!(!reports[0].unexplained.is_empty());
}
