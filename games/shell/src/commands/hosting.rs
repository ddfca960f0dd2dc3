//! The flags of `serve` that make a server public: advertising, browsers, secrets and Agones.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use bevy_gasworks::{Agones, AgonesOptions, AgonesState, ServerIdentity};
use clap::Args;

use super::secrets::{KeySource, PasswordSource};
use super::{Console, Failure, find, machine, options};

#[derive(Debug, Args)]
#[command(next_help_heading = "Hosting")]
pub struct Hosting {
    /// Let `find` find it, on the networks that it listens on.
    #[arg(long)]
    advertise: bool,
    /// What `find` calls it. The default is the game's title.
    #[arg(long, value_name = "NAME", requires = "advertise")]
    session_name: Option<String>,
    /// Take browsers too, over WebTransport, on this second UDP port, such as 127.0.0.1:7778.
    #[arg(long, value_name = "ADDR", value_parser = options::address)]
    browsers: Option<SocketAddr>,
    #[command(flatten)]
    password: PasswordSource,
    #[command(flatten)]
    key: KeySource,
    /// Keep its identity in this file, which is made if it is missing. Clients then know it after a restart.
    #[arg(long, value_name = "FILE", conflicts_with = "key_file")]
    identity_file: Option<PathBuf>,
    /// An address that its tokens may name, if that is not the one that it binds. Can be repeated.
    #[arg(long, value_name = "ADDR", value_parser = options::address)]
    public_address: Vec<SocketAddr>,
    /// Report to the Agones SDK server on AGONES_SDK_HTTP_PORT, and drain on SIGTERM.
    #[arg(long)]
    agones: bool,
    /// The longest that a drain waits for players to finish [default: 25].
    #[arg(long, value_name = "S", requires = "agones", value_parser = options::seconds)]
    drain_seconds: Option<f64>,
}

impl Hosting {
    /// Starts a server that has the password, and the key or the identity.
    pub fn bind(
        &self,
        game: &str,
        address: SocketAddr,
        mut options: ServerOptions,
    ) -> Result<Server, Failure> {
        if let Some(password) = self.password.read(game)? {
            options = options.password(&password);
        }
        if let Some(address) = self.browsers {
            options = options.web_transport(address);
        }
        if let Some(path) = &self.identity_file {
            options = options.identity(ServerIdentity::in_file(path)?);
        }
        let mut bound = [address].into_iter().chain(self.browsers);
        let is_nameless = bound.any(|it| it.ip().is_unspecified()) && !self.agones;
        match (self.key.read(game)?, self.public_address.is_empty()) {
            (Some(_), true) if is_nameless => {
                let why = "a server with a key that binds every address needs --public-address";
                return Err(Failure::Usage(why.into()));
            }
            (Some(key), _) => options = options.private_key(key, self.public_address.clone()),
            (None, false) => return Err(Failure::Usage("--public-address needs a key".into())),
            (None, true) => {}
        }
        Ok(Server::bind(address, options)?)
    }

    /// Tells the LAN and Agones of a server whose map is open.
    pub fn announce(&self, title: &str, app: &mut App) -> Result<(), Failure> {
        if self.advertise {
            let settings = SessionSettings::new(self.session_name.as_deref().unwrap_or(title));
            find::complete(app, |sessions| sessions.create(settings), || false)?;
        }
        if self.agones {
            let mut options = AgonesOptions::from_env()?.catch_signals(false);
            if let Some(seconds) = self.drain_seconds {
                options = options.drain_limit(Duration::from_secs_f64(seconds));
            }
            app.insert_resource(Agones::start(options)?);
        }
        Ok(())
    }
}

/// Whether to run another frame. On Agones, Ctrl-C and SIGTERM start a drain, which ends by itself.
pub fn keeps_serving(app: &mut App, console: &Console) -> bool {
    for state in machine::take::<AgonesState>(app) {
        console.say_at(machine::now(app), format_args!("Agones: {state:?}"));
    }
    match app.world().get_resource::<Agones>() {
        Some(agones) if console.is_interrupted() => agones.drain(),
        None if console.is_interrupted() => return false,
        _ => {}
    }
    app.should_exit().is_none()
}
