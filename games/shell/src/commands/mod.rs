//! The commands that every sample has.

mod bot;
pub mod commentary;
mod console;
pub mod demo;
pub mod figures;
mod find;
pub mod heroes;
mod hosting;
mod joining;
pub mod machine;
pub mod netsim;
pub mod options;
mod orders;
#[cfg(feature = "window")]
mod play;
mod secrets;
mod serve;
mod soak;
mod token;

use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;

use bevy::log::{DEFAULT_FILTER, Level, LogPlugin};
use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use bevy_gasworks::{AgonesError, KeyError};
use clap::{Args, Subcommand};

pub use console::{Console, Report};

use crate::matches::SetupError;
use crate::{LoadError, Sample};
use bevy_gasworks::store::StoreError;

/// The flags of every command.
#[derive(Debug, Args)]
pub struct Flags {
    /// Print the result as JSON, and everything else to standard error.
    #[arg(long, global = true)]
    json: bool,
    /// Play the content in this folder, instead of what is built in. play, serve and bot take up edits to it.
    #[arg(long, global = true, value_name = "FOLDER")]
    pub content: Option<PathBuf>,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Play in a window.
    #[cfg(feature = "window")]
    Play(play::Options),
    /// Play in a window, which takes a build with `--features window`.
    #[cfg(not(feature = "window"))]
    Play {
        #[arg(hide = true, allow_hyphen_values = true)]
        _flags: Vec<String>,
    },
    /// Play a match between bots over a bad link, and check that they agree with the server.
    Demo(demo::Options),
    /// Run a server.
    Serve(serve::Options),
    /// Join a server with a bot.
    Bot(bot::Options),
    /// List the servers that are advertised on the local network.
    Find(find::Options),
    /// Issue a connect token for a server that has a key, or make a key.
    Token(token::Options),
    /// Play one simulated match for each seed, with random network faults.
    Netsim(netsim::Options),
    /// Check that memory stays flat while players come and go.
    Soak(soak::Options),
}

/// Why a command could not do its job.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The content cannot be played.
    #[error(transparent)]
    Rules(#[from] LoadError),
    /// A server or client could not start.
    #[error(transparent)]
    Net(#[from] NetError),
    /// A client was turned away or cut off.
    #[error("cannot play on {server}: {reason}")]
    Disconnected {
        /// Where it was to play.
        server: SocketAddr,
        /// Why it cannot.
        reason: TravelError,
    },
    /// A server could not open a map.
    #[error("cannot serve: {0}")]
    Travel(TravelError),
    /// A URL asks for a match that cannot be played.
    #[error("cannot serve: {0}")]
    Setup(#[from] SetupError),
    /// The URL of a server says where to listen, which only a flag may.
    #[error("give the address with --bind, not in the URL")]
    AddressInUrl,
    /// A session could not be advertised or searched for.
    #[error(transparent)]
    Session(#[from] SessionError),
    /// A search found nothing to join. This says what is wrong with what it did find.
    #[error("found no server to join{0}")]
    NoSession(String),
    /// A key could not be read or written.
    #[error(transparent)]
    Key(#[from] KeyError),
    /// The file of heroes could not be opened.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The file of a password or a token could not be read.
    #[error("cannot read {path}: {1}", path = .0.display())]
    Unreadable(PathBuf, io::Error),
    /// The server cannot report to Agones.
    #[error(transparent)]
    Agones(#[from] AgonesError),
    /// The flags and the environment do not fit together.
    #[error("{0}")]
    Usage(String),
    /// A socket of the simulated link failed.
    #[error("cannot set up the link on loopback: {0}")]
    Link(#[from] io::Error),
    /// The result could not be written.
    #[error("cannot print the result: {0}")]
    Output(io::Error),
    /// Signals cannot be caught.
    #[error("cannot listen for Ctrl-C: {0}")]
    Signals(#[from] ctrlc::Error),
    /// The game cannot be shown.
    #[error("cannot play in a window: {0}")]
    Window(&'static str),
    /// A measurement could not be made.
    #[error("cannot measure: {0}")]
    Unmeasured(&'static str),
}

impl Default for Command {
    fn default() -> Self {
        Self::Demo(default())
    }
}

/// How many apps a command runs.
#[derive(Clone, Copy, PartialEq)]
pub enum Apps {
    One,
    /// Each would log the content's warnings, so those are logged once instead.
    Many,
}

impl Flags {
    /// Loads the game, and does a job with it. It gives 1 if a check fails, and 2 if it cannot run.
    pub fn run<S: Sample>(
        &self,
        apps: Apps,
        job: impl FnOnce(S, &Console) -> Result<ExitCode, Failure>,
    ) -> ExitCode {
        // The commands say themselves why a travel has failed.
        let mut filter = format!("{DEFAULT_FILTER},bevy_gasworks::framework::travel=error");
        if apps == Apps::Many {
            filter += ",bevy_gasworks::base::asset::warnings=off";
        }
        // The logger is the process's, so it is set up once and not for each app.
        App::new().add_plugins(LogPlugin {
            level: Level::WARN,
            filter,
            ..default()
        });
        let outcome = S::load(self.content.as_deref())
            .map_err(Failure::from)
            .and_then(|rules| {
                if apps == Apps::Many {
                    for warning in rules.offer().content.warnings() {
                        bevy::log::warn!("{warning}");
                    }
                }
                job(rules, &Console::new(self.json))
            });
        outcome.unwrap_or_else(|failure| {
            let failure = console::printable_lines(&failure.to_string());
            let _ = writeln!(io::stderr(), "error: {failure}");
            ExitCode::from(2)
        })
    }
}

impl Command {
    /// Runs it for a game.
    pub fn run<S: Sample>(self, flags: &Flags) -> ExitCode {
        let apps = match self {
            Self::Demo(_) | Self::Netsim(_) | Self::Soak(_) => Apps::Many,
            _ => Apps::One,
        };
        flags.run(apps, |rules: S, console| {
            self.run_with(&rules, flags, console)
        })
    }

    fn run_with<S: Sample>(
        self,
        rules: &S,
        flags: &Flags,
        console: &Console,
    ) -> Result<ExitCode, Failure> {
        let live = rules.clone().following(flags.content.as_deref());
        match self {
            Self::Demo(options) => console.conclude(&demo::run(
                &options,
                rules,
                console.catch_signals()?,
                |_| {},
            )?),
            #[cfg(feature = "window")]
            Self::Play(options) => console.conclude(&play::run(&options, &live, flags.json)?),
            #[cfg(not(feature = "window"))]
            Self::Play { .. } => Err(NO_WINDOW),
            Self::Serve(options) => {
                console.conclude(&serve::run(&options, &live, console.catch_signals()?)?)
            }
            Self::Bot(options) => {
                console.conclude(&bot::run(&options, &live, console.catch_signals()?)?)
            }
            Self::Find(options) => console.conclude(&find::run(&options, rules, console)?),
            Self::Token(options) => token::run(&options, S::NAME, flags.json),
            Self::Netsim(options) => {
                console.conclude(&netsim::run(&options, rules, console, |_| {})?)
            }
            Self::Soak(options) => {
                rules.offer().check_url(&machine::endless(S::DEMO_MAP))?;
                console.conclude(&soak::run(&options, rules, console)?)
            }
        }
    }
}

const NO_WINDOW: Failure = Failure::Window("build it with `--features window`");
