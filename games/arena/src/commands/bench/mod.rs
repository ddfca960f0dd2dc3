//! `arena bench`: the server's tick and each client's traffic, beside those of the bare stack.

mod baseline;
mod crowd;
mod lateness;
mod link;
mod outcome;
mod picture;
mod race;
mod samples;
mod stage;

use std::process::ExitCode;

use bevy::prelude::*;
use bevy_gasworks::gasworks::ContentBuilder;
use bevy_gasworks::prelude::*;
use clap::{Args, value_parser};
use fastrand::Rng;
use gasworks_shell::commands::machine::{self, BotClient};
use gasworks_shell::commands::{Apps, Console, Failure, Flags, options};

use crate::game::{Rules, RulesError};
pub use baseline::BareStack;
pub use crowd::Crowd;
pub use link::SteppedLink;
use outcome::Outcome;
pub use race::Rival;
pub use stage::{Stage, TICK, TICK_RATE};

/// Up to this many actors, everyone sees all. Beyond it, each player sees a tenth.
const SEEN_WHOLE: usize = 128;

/// The radius that covers a tenth of a square on average, edges allowed for, as a part of its side.
const TENTH_RADIUS: f32 = 0.1945;

#[derive(Debug, Args)]
pub struct Options {
    /// How many bots play, each a client with its own socket.
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = value_parser!(u16).range(1..=200))]
    players: u16,
    /// How many monsters the server runs.
    #[arg(long, value_name = "M", default_value_t = 0, value_parser = value_parser!(u16).range(..=10_000))]
    monsters: u16,
    /// The game time to measure.
    #[arg(long, value_name = "S", default_value_t = 20.0, value_parser = options::seconds)]
    seconds: f64,
    /// Seeds the map, the links, the rolls and the bots.
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

impl Options {
    /// Measures the arena beside a rival, and prints the outcome.
    pub fn run<R: Rival>(&self, flags: &Flags) -> ExitCode {
        flags.run(Apps::Many, |rules: Rules, console| {
            let files = Rules::files(flags.content.as_deref());
            console.conclude(&measure::<R>(self, &rules, files, console)?)
        })
    }
}

/// `rules` were loaded from `files`, to which it adds a map.
fn measure<R: Rival>(
    options: &Options,
    rules: &Rules,
    files: ContentBuilder,
    console: &Console,
) -> Result<Outcome, Failure> {
    let mut random = Rng::with_seed(options.seed);
    let (players, monsters) = (usize::from(options.players), usize::from(options.monsters));
    let crowd = Crowd::new(rules, players, monsters, &mut random)?;
    let content = files.toml("crowd.toml", crowd.to_string()).build();
    let mut rules = Rules::new(content.map_err(RulesError::from)?)?;
    rules.raise_monsters_at_once();
    let radius = (players + monsters > SEEN_WHOLE).then_some(crowd.side * TENTH_RADIUS);

    let stages = (
        arena(&rules, players, radius, &mut random)?,
        R::stage(&crowd, radius, &mut random)?,
    );
    let ticks = (options.seconds * f64::from(TICK_RATE)).ceil() as u32;
    race::race::<R>(stages, monsters, ticks, console)
}

fn arena(
    rules: &Rules,
    players: usize,
    relevancy_radius: Option<f32>,
    random: &mut Rng,
) -> Result<Stage, Failure> {
    let (mut server, address) =
        machine::loopback_server(rules, random.u64(..), machine::endless(Crowd::MAP), players)?;
    with_game(server.world_mut(), |game| {
        game.settings_mut().respawn_delay = Span::ZERO
    });
    server
        .world_mut()
        .resource_mut::<NetSettings>()
        .relevancy_radius = relevancy_radius;
    let connect = |index| {
        let link = SteppedLink::new(address, random.u64(..))?;
        let client = BotClient::connect(
            rules,
            random.u64(..),
            link.addr()?,
            &machine::bot_name(index),
        );
        Ok((client.app, link))
    };
    Ok(Stage::new(
        server,
        (0..players).map(connect).collect::<Result<_, Failure>>()?,
    ))
}
