//! The page's web server and the game's server, each on a thread and on loopback.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{Sender, TryRecvError, channel};
use std::thread;

use arena::game::Rules;
use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use gasworks_shell::Sample;
use gasworks_shell::commands::machine::{self, ANY_LOOPBACK_PORT, BotClient};
use gasworks_shell::commands::{commentary, heroes};
use tiny_http::{Header, Response};

/// Serves what `games/arena/web/build` has built.
pub struct Site(Arc<tiny_http::Server>);

impl Site {
    pub fn start() -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("page");
        assert!(folder.is_dir(), "run games/arena/web/build first");
        let site = Self(Arc::new(
            tiny_http::Server::http(ANY_LOOPBACK_PORT).unwrap(),
        ));
        let server = site.0.clone();
        thread::spawn(move || {
            for request in server.incoming_requests() {
                let path = folder.join(&request.url()[1..]);
                let kind = match path.extension().and_then(|it| it.to_str()) {
                    Some("html") => "text/html",
                    Some("js") => "text/javascript",
                    _ => "application/octet-stream",
                };
                let kind = Header::from_bytes("Content-Type", kind).unwrap();
                _ = match File::open(path) {
                    Ok(file) => request.respond(Response::from_file(file).with_header(kind)),
                    Err(_) => request.respond(Response::empty(404)),
                };
            }
        });
        site
    }

    pub fn page(&self, link: &str) -> String {
        format!("http://{}/index.html#{link}", self.0.server_addr())
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.0.unblock();
    }
}

/// Each ability that has been activated on the server, with its player.
#[derive(Resource, Default)]
pub struct Casts(pub Vec<(String, String)>);

fn note_casts(
    mut events: MessageReader<ActorEvent>,
    (players, content): (Query<&PlayerState>, Res<GameContent>),
    mut casts: ResMut<Casts>,
) {
    for event in events.read() {
        if let EventKind::AbilityActivated { ability, .. } = event.kind
            && let Some(player) = event.entity.and_then(|it| players.get(it).ok())
        {
            casts
                .0
                .push((player.name().into(), content.name(ability).into()));
        }
    }
}

type Job = Box<dyn FnOnce(&mut World) + Send>;

/// A dedicated server that takes browsers. It stops when this is dropped.
pub struct GameServer(Sender<Job>);

impl GameServer {
    /// With `has_bot`, a native client plays there over UDP.
    pub fn start(url: Url, options: ServerOptions, has_bot: bool) -> Self {
        let (jobs, to_do) = channel::<Job>();
        thread::spawn(move || {
            let rules = Rules::load(None).unwrap();
            let server =
                Server::bind(ANY_LOOPBACK_PORT, options.web_transport(ANY_LOOPBACK_PORT)).unwrap();
            let address = server.local_addr().unwrap();
            let mut app = machine::headless(&rules, Some(1), commentary::plugin);
            app.insert_resource(server)
                .insert_resource(Dedicated)
                .insert_resource(heroes::in_memory(false).unwrap())
                .init_resource::<Casts>()
                .add_systems(Last, note_casts);
            machine::open(&mut app, url).unwrap();
            let mut bot = has_bot.then(|| BotClient::connect(&rules, 1, address, "Native"));
            loop {
                match to_do.try_recv() {
                    Ok(job) => job(app.world_mut()),
                    Err(TryRecvError::Empty) => machine::rest(),
                    Err(TryRecvError::Disconnected) => return,
                }
                app.update();
                bot.iter_mut().for_each(|bot| bot.update().unwrap());
            }
        });
        Self(jobs)
    }

    /// Runs `job` between two of its frames.
    pub fn ask<T: Send + 'static>(&self, job: impl FnOnce(&mut World) -> T + Send + 'static) -> T {
        let (answer, answered) = channel();
        self.0
            .send(Box::new(move |world| _ = answer.send(job(world))))
            .unwrap();
        answered.recv().unwrap()
    }

    /// What `serve --browsers` prints, without the `#`.
    pub fn link(&self) -> String {
        self.ask(|world| {
            let browsers = world.resource::<Server>().web_transport().unwrap();
            format!(
                "{}?certificates={}",
                browsers.address(),
                browsers.certificate_hashes()
            )
        })
    }

    pub fn player(&self, name: &'static str) -> Option<(Entity, PlayerStatus)> {
        self.ask(move |world| {
            let mut players = world.query::<(Entity, &PlayerState)>();
            let (entity, state) = players.iter(world).find(|(_, it)| it.name() == name)?;
            Some((entity, state.status()))
        })
    }

    pub fn is_playing(&self, name: &'static str) -> bool {
        self.player(name)
            .is_some_and(|(_, status)| status == PlayerStatus::Playing)
    }

    pub fn casts(&self, name: &'static str, ability: &'static str) -> usize {
        self.ask(move |world| {
            let casts = world.resource::<Casts>().0.iter();
            casts
                .filter(|(who, what)| who == name && what == ability)
                .count()
        })
    }
}
