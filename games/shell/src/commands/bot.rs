//! `bot`: one client, played by a bot.

use std::fmt;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use bevy_gasworks::prelude::*;
use clap::{Args, value_parser};
use serde::Serialize;

use super::console::Report;
use super::figures::{ClientFigures, Reading, Scoreboard};
use super::joining::Joining;
use super::machine::{self, BotClient};
use super::{Console, Failure, commentary, options};
use crate::Sample;
use crate::matches::Skill;
use crate::online;
use bevy_gasworks::AccountKey;

/// How many different names a bot may pick for itself.
const NAMES: usize = 800;

#[derive(Debug, Args)]
pub struct Options {
    #[command(flatten)]
    joining: Joining,
    /// Its name on the scoreboard.
    #[arg(long)]
    name: Option<String>,
    /// How well it plays: easy, normal or hard.
    #[arg(long, default_value_t = Skill::Hard)]
    skill: Skill,
    /// Keep the secret here that gets its seat and score back, should it be killed and started again.
    #[arg(long, value_name = "FILE")]
    rejoin_file: Option<PathBuf>,
    /// Keep the key here by which servers know its hero. Without one, it has a new hero each time.
    #[arg(long, value_name = "FILE")]
    account_file: Option<PathBuf>,
    /// Leave after this long, instead of at Ctrl-C, SIGTERM or the server's end.
    #[arg(long, value_name = "S", value_parser = options::seconds)]
    seconds: Option<f64>,
    /// Add this round trip to the link, in milliseconds.
    #[arg(long, value_name = "MS", default_value_t = 0, value_parser = value_parser!(u64).range(..=options::LONGEST_ROUND_TRIP_MS))]
    rtt: u64,
    /// Lose this many of the datagrams, in each direction.
    #[arg(long, value_name = "PERCENT", default_value_t = 0.0, value_parser = options::percent)]
    loss: f64,
    /// Narrow the link to this many kbit/s in each direction, with a queue of a second.
    #[arg(long, value_name = "KBIT", value_parser = value_parser!(u32).range(1..))]
    bandwidth: Option<u32>,
    /// Seeds the bot and the link. It is random by default.
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

#[derive(Debug, Default, Serialize)]
pub struct Outcome {
    #[serde(flatten)]
    figures: ClientFigures,
    scoreboard: Scoreboard,
}

impl Report for Outcome {}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n\n", self.scoreboard)?;
        ClientFigures::write_table(std::slice::from_ref(&self.figures), f)
    }
}

pub fn run(options: &Options, rules: &impl Sample, console: &Console) -> Result<Outcome, Failure> {
    let mut client = connect(options, rules, console)?;
    while !client.is_playing() && !console.is_interrupted() {
        frame(&mut client, console)?;
    }
    commentary::greet(&mut client.app, console);
    play(&mut client, options.seconds, console)
}

fn connect<S: Sample>(
    options: &Options,
    rules: &S,
    console: &Console,
) -> Result<BotClient, Failure> {
    let mut random = options
        .seed
        .map_or_else(fastrand::Rng::new, fastrand::Rng::with_seed);
    let name = options
        .name
        .clone()
        .unwrap_or_else(|| machine::bot_name(random.usize(..NAMES)));
    let mut app = machine::headless(rules, Some(random.u64(..)), commentary::plugin);
    S::add_bot(&mut app, random.u64(..), options.skill);
    if let Some(file) = &options.rejoin_file {
        app.insert_resource(Rejoin::in_file(file));
    }
    let (mut faults, seed) = (options::faults(options.rtt, options.loss), random.u64(..));
    if let Some(kbit_per_second) = options.bandwidth {
        faults = faults.bandwidth(kbit_per_second, Duration::from_secs(1));
    }
    let worsen = move |client: &mut Client| client.set_faults(faults, seed);
    let mut join = online::join_as_stranger(&name);
    if let Some(file) = &options.account_file {
        join = join.account(AccountKey::in_file(file)?);
    }
    let (server, join) = options.joining.resolve(S::NAME, &mut app, join, console)?;
    console.say(format_args!("Connecting to {server}"));
    Ok(BotClient::send(app, server, &name, join, worsen))
}

fn frame(client: &mut BotClient, console: &Console) -> Result<(), Failure> {
    machine::rest();
    let outcome = client.update();
    commentary::say(&mut client.app, console);
    if let Err(Failure::Disconnected { reason, .. }) = &outcome {
        console.say(format_args!("Back at the menu: {reason}"));
    }
    outcome
}

fn play(
    client: &mut BotClient,
    seconds: Option<f64>,
    console: &Console,
) -> Result<Outcome, Failure> {
    let (start, first) = (Instant::now(), Reading::of(client));
    let mut outcome = Outcome::default();
    loop {
        // Read before each frame, since a disconnection takes the connection and the players with it.
        if let Some(last) = Reading::of(client) {
            outcome.figures = ClientFigures::between(&client.name, first, Some(last));
            outcome.scoreboard = Scoreboard::of(&mut client.app);
        }
        let is_late = seconds.is_some_and(|limit| start.elapsed().as_secs_f64() >= limit);
        if console.is_interrupted() || is_late {
            return Ok(outcome);
        }
        match frame(client, console) {
            Err(Failure::Disconnected {
                reason: TravelError::Disconnected(DisconnectReason::ShutDown(_)),
                ..
            }) => return Ok(outcome),
            other => other?,
        }
    }
}
