//! `play`: the game in a window.

use std::fmt;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, mpsc};

use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::window::WindowResolution;
use bevy_gasworks::prelude::*;
use bevy_gasworks::session::Lan;
use bevy_gasworks::transport::PeerId;
use clap::{Args, value_parser};
use serde::Serialize;

use super::commentary::{self, Commentary};
use super::console::Report;
use super::heroes::{self, StoreFile};
use super::{Console, Failure, NO_WINDOW, machine, options};
use crate::Sample;
use crate::matches::{Kill, LOBBY, Skill};
use crate::window::Preferences;
use crate::{SamplePlugin, online};
use bevy_gasworks::{CharacterStorage, LocalAccount};
use std::path::PathBuf;
use std::thread::JoinHandle;

#[derive(Debug, Args)]
pub struct Options {
    /// Skip the menu: a server's address, or a map with any options, such as 'MAP?bots=6'.
    #[arg(value_name = "URL")]
    url: Option<Url>,
    /// What others call you.
    #[arg(long, default_value = "Player")]
    name: String,
    /// Add this round trip to a game that you join. Solo play then has a server of its own, so that you feel it there too.
    #[arg(long, value_name = "MS", default_value_t = 0, value_parser = value_parser!(u64).range(..=options::LONGEST_ROUND_TRIP_MS))]
    rtt: u64,
    /// Lose this many of the packets in each direction, likewise.
    #[arg(long, value_name = "PERCENT", default_value_t = 0.0, value_parser = options::percent)]
    loss: f64,
    /// Where the menu offers to host.
    #[arg(long, value_name = "ADDR", default_value = "0.0.0.0:7777", value_parser = options::address)]
    bind: SocketAddr,
    /// Keep a game that you host out of others' browsers.
    #[arg(long)]
    unlisted: bool,
    /// Look for games on this machine alone.
    #[arg(long)]
    loopback: bool,
    /// The size of the window.
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    size: UVec2,
    /// Keep the key here by which servers know your heroes. The default is in your data folder.
    #[arg(long, value_name = "FILE")]
    account_file: Option<PathBuf>,
    #[command(flatten)]
    store: StoreFile,
    /// Let a bot play for you.
    #[arg(long)]
    autopilot: bool,
    /// Print every cast and hit too.
    #[arg(long)]
    verbose: bool,
}

fn size(text: &str) -> Result<UVec2, String> {
    let side = |text: &str| text.parse().ok().filter(|side| (180..=8192).contains(side));
    let size = text
        .split_once('x')
        .and_then(|(w, h)| Some(UVec2::new(side(w)?, side(h)?)));
    size.ok_or_else(|| "expected a width and a height from 180 to 8192, such as 1280x720".into())
}

/// The local player's doings, over all matches.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Tally {
    casts: u32,
    kills: u32,
    deaths: u32,
}

impl Report for Tally {}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            casts,
            kills,
            deaths,
        } = self;
        write!(f, "Casts: {casts}. Kills: {kills}. Deaths: {deaths}.")
    }
}

pub fn run<S: Sample>(options: &Options, rules: &S, json: bool) -> Result<Tally, Failure> {
    let window = S::WINDOW.ok_or(NO_WINDOW)?;
    if let Some(map) = options.url.as_ref().filter(|url| url.server().is_none()) {
        rules.offer().check_url(map)?;
    }
    // Without this, winit panics.
    if cfg!(target_os = "linux") && std::env::var_os("DISPLAY").is_none_or(|it| it.is_empty()) {
        return Err(Failure::Window("DISPLAY is not set"));
    }
    let (start, solo_server) = first_journey(options, rules)?;
    let preferences = Preferences {
        name: options.name.clone(),
        address: options
            .url
            .as_ref()
            .and_then(Url::server)
            .unwrap_or_default()
            .to_owned(),
        certificates: None,
        bind: options.bind.to_string(),
        password: String::new(),
        listed: !options.unlisted,
        solo_server: solo_server.as_ref().map(|it| it.address),
    };
    let mut app = windowed(options, rules);
    if rules.offer().quests().next().is_some() {
        app.insert_resource(options.store.open::<S>()?)
            .insert_resource(LocalAccount(heroes::account::<S>(
                options.account_file.as_deref(),
            )?));
    }
    if options.loopback {
        app.world_mut()
            .resource_mut::<Sessions>()
            .set_provider(Lan::loopback())?;
    }
    app.insert_resource(preferences).add_plugins(window);
    if let Some(url) = start {
        app.world_mut().travel(online::named(url, &options.name));
    }
    let tally = Arc::<Mutex<Tally>>::default();
    comment(&mut app, Console::new(json), options.verbose);
    app.add_systems(Last, count(tally.clone()));
    match app.run() {
        // Bevy gives 130 for Ctrl-C.
        AppExit::Error(code) if code.get() != 130 => {
            Err(Failure::Window("it stopped at the error above"))
        }
        _ => Ok(tally.lock().map(|it| it.clone()).unwrap_or_default()),
    }
}

/// Where to go at once, and the server that solo play needs for a bad link to matter.
fn first_journey<S: Sample>(
    options: &Options,
    rules: &S,
) -> Result<(Option<Url>, Option<SoloServer>), Failure> {
    let goes_online = |url: &Url| url.server().is_some() || url.option("listen").is_some();
    if (options.rtt == 0 && options.loss == 0.0) || options.url.as_ref().is_some_and(goes_online) {
        return Ok((options.url.clone(), None));
    }
    let server = serve_in_background(
        rules.clone(),
        options.url.clone().unwrap_or(Url::of_map(LOBBY)),
        options.store.open::<S>()?,
    )?;
    Ok((
        options
            .url
            .as_ref()
            .and_then(|_| server.address.to_string().parse().ok()),
        Some(server),
    ))
}

/// A server on another thread. It saves its heroes and ends when this is dropped.
struct SoloServer {
    address: SocketAddr,
    stop: mpsc::Sender<()>,
    thread: Option<JoinHandle<()>>,
}

impl Drop for SoloServer {
    fn drop(&mut self) {
        _ = self.stop.send(());
        _ = self.thread.take().map(JoinHandle::join);
    }
}

fn serve_in_background(
    rules: impl Sample,
    url: Url,
    storage: CharacterStorage,
) -> Result<SoloServer, Failure> {
    let server = Server::bind(machine::ANY_LOOPBACK_PORT, ServerOptions::default())?;
    let address = server.local_addr().unwrap_or(machine::ANY_LOOPBACK_PORT);
    let (opened, is_open) = mpsc::channel();
    let (stop, is_stopped) = mpsc::channel();
    let thread = std::thread::spawn(move || {
        let mut app = machine::headless(&rules, None, |_| {});
        app.insert_resource(server)
            .insert_resource(Dedicated)
            .insert_resource(storage);
        _ = opened.send(machine::open(&mut app, url));
        while is_stopped.try_recv() == Err(mpsc::TryRecvError::Empty) {
            app.update();
            machine::rest();
        }
        machine::exit(&mut app);
    });
    let opening = is_open
        .recv()
        .map_err(|_| Failure::Window("its server stopped"))?;
    opening.map(|()| SoloServer {
        address,
        stop,
        thread: Some(thread),
    })
}

fn windowed<S: Sample>(options: &Options, rules: &S) -> App {
    let window = Window {
        title: format!("Gasworks {}: {}", S::TITLE, options.name),
        resolution: WindowResolution::from(options.size),
        ..default()
    };
    let windows = WindowPlugin {
        primary_window: Some(window),
        ..default()
    };
    let (rules, seed) = (rules.clone(), fastrand::u64(..));
    let faults = options::faults(options.rtt, options.loss);
    let worsen = move |mut client: ResMut<Client>, mut last: Local<Option<PeerId>>| {
        if last.replace(client.id()) != Some(client.id()) {
            client.set_faults(faults.clone(), seed);
        }
    };
    let mut app = App::new();
    app.add_plugins(DefaultPlugins.set(windows).disable::<LogPlugin>())
        .add_plugins(SamplePlugin { rules, seed: None })
        .add_systems(Update, worsen.run_if(resource_exists::<Client>));
    if options.autopilot {
        S::add_bot(&mut app, seed, Skill::Hard);
    }
    app
}

fn comment(app: &mut App, console: Console, verbose: bool) {
    let say = move |mut commentary: ResMut<Commentary>, clock: Res<Clock>| {
        for line in commentary.unsaid.drain(..) {
            console.say_at(clock.now().as_secs(), line);
        }
    };
    app.add_plugins(commentary::plugin)
        .add_systems(First, say)
        .add_systems(Update, say_address);
    if verbose {
        app.add_systems(Last, say_casts_and_hits);
    }
}

fn say_address(
    server: Option<Res<Server>>,
    mut last: Local<Option<SocketAddr>>,
    mut out: ResMut<Commentary>,
) {
    let address = server.and_then(|server| server.local_addr());
    if std::mem::replace(&mut *last, address) != address {
        out.unsaid
            .extend(address.map(|it| format!("Listening on {it}")));
    }
}

fn say_casts_and_hits(
    mut events: MessageReader<ActorEvent>,
    (actors, players, content): (Actors, Query<&PlayerState>, Res<GameContent>),
    mut out: ResMut<Commentary>,
) {
    let name = |id: Option<ActorId>| {
        let actor = actors.get(actors.entity(id?)?)?;
        let player = players.get(actor.entity()).ok().map(PlayerState::name);
        player.or(actor.archetype().map(|it| content.name(it)))
    };
    for event in events.read() {
        let who = name(Some(event.actor)).unwrap_or("Somebody");
        out.unsaid.push(match &event.kind {
            EventKind::AbilityActivated { ability, .. } => {
                format!("{who} casts {}", content.name(*ability))
            }
            EventKind::Hit(hit) => {
                let source = name(hit.source).unwrap_or("Somebody");
                format!("{source} hits {who} for {}", hit.amount)
            }
            _ => continue,
        });
    }
}

type Doings<'w, 's> = (
    MessageReader<'w, 's, ActorEvent>,
    MessageReader<'w, 's, FromServer<Kill>>,
);
type Me<'w, 's> = Single<'w, 's, (Entity, &'static PlayerState), With<LocalPlayer>>;

fn count(tally: Arc<Mutex<Tally>>) -> impl FnMut(Doings, Me) {
    move |(mut events, mut kills), me| {
        let (Ok(mut tally), (entity, me)) = (tally.lock(), *me) else {
            return;
        };
        for event in events.read().filter(|event| event.entity == Some(entity)) {
            tally.casts += u32::from(matches!(event.kind, EventKind::AbilityActivated { .. }));
        }
        for FromServer { call: kill, .. } in kills.read() {
            tally.kills += u32::from(kill.killer.as_deref() == Some(me.name()));
            tally.deaths += u32::from(kill.victim == me.name());
        }
    }
}
