//! The flags of `bot` that choose a server and get into it.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy_gasworks::Fingerprint;
use bevy_gasworks::prelude::*;
use clap::Args;

use super::find::{self, Scope};
use super::secrets::{PasswordSource, TokenSource};
use super::{Console, Failure, options};

/// Long enough for a server that was started at the same moment.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Debug, Args)]
pub struct Joining {
    /// The server, such as 127.0.0.1:7777.
    #[arg(value_name = "ADDR", value_parser = options::address)]
    #[arg(required_unless_present_any = ["find", "token", "token_file"])]
    #[arg(conflicts_with_all = ["find", "loopback", "session_name"])]
    server: Option<SocketAddr>,
    /// Join the nearest advertised server that has room.
    #[arg(long)]
    find: bool,
    #[command(flatten)]
    scope: Scope,
    /// Join only a server with this fingerprint, which `serve` prints.
    #[arg(long, value_name = "FINGERPRINT")]
    identity: Option<Fingerprint>,
    #[command(flatten)]
    password: PasswordSource,
    #[command(flatten)]
    token: TokenSource,
}

impl Joining {
    /// Where to go, and `join` with the password, the token and the identity to insist on.
    pub fn resolve(
        &self,
        game: &str,
        app: &mut App,
        mut join: Join,
        console: &Console,
    ) -> Result<(SocketAddr, Join), Failure> {
        let (password, token) = (self.password.read(game)?, self.token.read()?);
        let (server, advertised) = match (self.server, &token) {
            (Some(server), _) => (server, None),
            (None, Some(token)) if !self.find => (token.server(), None),
            _ => self.search(app, (password.is_some(), token.is_some()), console)?,
        };
        if let Some(identity) = self.identity.or(advertised) {
            join = join.identity(identity);
        }
        if let Some(password) = password {
            join = join.password(password);
        }
        if let Some(token) = token {
            join = join.token(token);
        }
        Ok((server, join))
    }

    fn search(
        &self,
        app: &mut App,
        secrets: (bool, bool),
        console: &Console,
    ) -> Result<(SocketAddr, Option<Fingerprint>), Failure> {
        let start = Instant::now();
        loop {
            let found = find::search(app, &self.scope, SessionSearch::default(), console)?;
            // A server that is full or closed may still be keeping this player's seat.
            let last_server = app.world().resource::<Rejoin>().server();
            let is_last = |it: &&FoundSession| {
                let address = it.address().map(|address| address.to_string());
                it.is_compatible() && address.is_some() && address.as_deref() == last_server
            };
            let open = found.iter().find(|it| obstacle(it, secrets).is_none());
            if let Some(session) = found.iter().find(is_last).or(open)
                && let Some(address) = session.address()
            {
                console.say(format_args!("Found {} at {address}", session.name()));
                return Ok((address, session.identity()));
            }
            if start.elapsed() >= PATIENCE {
                let explain =
                    |it: &FoundSession| Some(format!("; {} {}", it.name(), obstacle(it, secrets)?));
                return Err(Failure::NoSession(
                    found.iter().take(5).filter_map(explain).collect(),
                ));
            }
        }
    }
}

fn obstacle(
    session: &FoundSession,
    (has_password, has_token): (bool, bool),
) -> Option<&'static str> {
    find::obstacle(session).or(match (session.has_password(), session.needs_token()) {
        (true, _) if !has_password => Some("needs a password"),
        (_, true) if !has_token => Some("needs a token"),
        (_, false) if has_token => Some("takes no token"),
        _ => None,
    })
}
