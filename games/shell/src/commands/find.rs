//! `find`: the sessions on the local network.

use std::fmt;
use std::net::SocketAddr;
use std::time::Duration;

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use bevy_gasworks::session::Lan;
use clap::Args;
use serde::Serialize;

use super::console::Report;
use super::figures::rounded;
use super::{Console, Failure, machine, options};
use crate::Sample;

#[derive(Debug, Args)]
pub struct Options {
    #[command(flatten)]
    scope: Scope,
    /// Only those on this map.
    #[arg(long)]
    map: Option<String>,
    /// Only those of this game mode.
    #[arg(long)]
    mode: Option<String>,
    /// Only those of this version that are open and have room.
    #[arg(long)]
    joinable: bool,
    /// How long to listen for them.
    #[arg(long, value_name = "S", default_value_t = 2.0, value_parser = options::seconds)]
    seconds: f64,
}

#[derive(Debug, Args)]
pub struct Scope {
    /// Look for sessions on this machine only.
    #[arg(long)]
    loopback: bool,
    /// Look only for sessions of this name.
    #[arg(long, value_name = "NAME")]
    session_name: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Listing {
    sessions: Vec<Row>,
    #[serde(skip)]
    game: &'static str,
}

#[derive(Debug, Serialize)]
struct Row {
    name: String,
    address: Option<SocketAddr>,
    map: String,
    mode: String,
    state: State,
    players: u32,
    max_players: u32,
    free_slots: u32,
    ping_ms: Option<f64>,
    needs_password: bool,
    needs_token: bool,
    version: String,
    compatible: bool,
    joinable: bool,
    #[serde(skip)]
    obstacle: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
enum State {
    Pending,
    InProgress,
    Ended,
}

impl State {
    fn words(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::InProgress => "in progress",
            Self::Ended => "ended",
        }
    }
}

impl Row {
    fn of(session: &FoundSession) -> Self {
        Self {
            name: session.name().to_owned(),
            address: session.address(),
            map: session.map().to_owned(),
            mode: session.mode().to_owned(),
            state: match session.state() {
                SessionState::Pending => State::Pending,
                SessionState::InProgress => State::InProgress,
                _ => State::Ended,
            },
            players: session.players(),
            max_players: session.max_players(),
            free_slots: session.free_slots(),
            ping_ms: session.ping().map(|it| rounded(it.as_secs_f64() * 1000.0)),
            needs_password: session.has_password(),
            needs_token: session.needs_token(),
            version: session.version().to_owned(),
            compatible: session.is_compatible(),
            joinable: session.is_joinable(),
            obstacle: obstacle(session),
        }
    }

    fn cells(&self) -> [String; 7] {
        let secrets = [
            (self.needs_password, "needs a password"),
            (self.needs_token, "needs a token"),
        ];
        let secrets = secrets.map(|(needed, note)| needed.then_some(note));
        let notes = [Some(self.state.words()), self.obstacle]
            .into_iter()
            .chain(secrets);
        [
            self.name.clone(),
            self.address.map(|it| it.to_string()).unwrap_or_default(),
            self.map.clone(),
            self.mode.clone(),
            format!("{}/{}", self.players, self.max_players),
            self.ping_ms
                .map(|it| format!("{it:.0} ms"))
                .unwrap_or_default(),
            notes.flatten().collect::<Vec<_>>().join(", "),
        ]
    }
}

impl Report for Listing {}

impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.sessions.is_empty() {
            return write!(
                f,
                "No session was found. `{} serve --advertise` hosts one.",
                self.game
            );
        }
        let heading =
            ["Name", "Address", "Map", "Mode", "Players", "Ping", "State"].map(String::from);
        let rows: Vec<_> = [heading]
            .into_iter()
            .chain(self.sessions.iter().map(Row::cells))
            .collect();
        let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
        let widths: Vec<_> = (0..rows[0].len()).filter_map(width).collect();
        let line = |row: &[String; 7]| {
            let cells = row
                .iter()
                .zip(&widths)
                .map(|(cell, width)| format!("{cell:width$}  "));
            cells.collect::<String>().trim_end().to_owned()
        };
        f.write_str(&rows.iter().map(line).collect::<Vec<_>>().join("\n"))
    }
}

pub fn run<S: Sample>(options: &Options, rules: &S, console: &Console) -> Result<Listing, Failure> {
    let mut wanted = SessionSearch::default().duration(Duration::from_secs_f64(options.seconds));
    if let Some(map) = &options.map {
        wanted = wanted.map(map);
    }
    if let Some(mode) = &options.mode {
        wanted = wanted.mode(rules.offer().content.project().resolve_mode(mode));
    }
    if options.joinable {
        wanted = wanted.joinable();
    }
    let mut app = machine::headless(rules, None, |_| {});
    let found = search(&mut app, &options.scope, wanted, console)?;
    let sessions = found.iter().map(Row::of).collect();
    Ok(Listing {
        sessions,
        game: S::NAME,
    })
}

pub fn search(
    app: &mut App,
    scope: &Scope,
    mut wanted: SessionSearch,
    console: &Console,
) -> Result<Vec<FoundSession>, Failure> {
    if scope.loopback {
        app.world_mut()
            .resource_mut::<Sessions>()
            .set_provider(Lan::loopback())?;
    }
    if let Some(name) = &scope.session_name {
        wanted = wanted.name(name);
    }
    match complete(
        app,
        |sessions| sessions.find(wanted),
        || console.is_interrupted(),
    )? {
        SessionOutcome::Found(found) => Ok(found),
        _ => Ok(Vec::new()),
    }
}

/// Runs an app until an operation on its sessions has ended.
pub fn complete(
    app: &mut App,
    ask: impl FnOnce(&mut Sessions) -> RequestId,
    is_interrupted: impl Fn() -> bool,
) -> Result<SessionOutcome, SessionError> {
    let request = ask(&mut app.world_mut().resource_mut::<Sessions>());
    loop {
        if is_interrupted() {
            app.world_mut().resource_mut::<Sessions>().cancel(request);
        }
        app.update();
        let mut events = machine::take::<SessionEvent>(app).into_iter();
        if let Some(event) = events.find(|event| event.request == request) {
            return event.result;
        }
        machine::rest();
    }
}

/// Why nobody with this build can join it now.
pub fn obstacle(session: &FoundSession) -> Option<&'static str> {
    match session {
        it if !it.is_compatible() => Some("has another version or other content"),
        it if !it.is_open() => Some("is closed"),
        it if it.free_slots() == 0 => Some("is full"),
        _ => None,
    }
}
