//! `arena bot`: one client, played by a bot.

use std::fmt;
use std::net::SocketAddr;
use std::time::Instant;

use bevy_gasworks::prelude::*;
use clap::{Args, value_parser};
use serde::Serialize;

use super::console::Report;
use super::figures::{ClientFigures, Reading, Scoreboard};
use super::machine::{self, BotClient};
use super::{Console, Failure, options};
use crate::game::{Kill, Rules};

/// How many different names a bot may pick for itself.
const NAMES: usize = 800;

#[derive(Debug, Args)]
pub struct Options {
    /// The server, such as 127.0.0.1:7777.
    #[arg(value_name = "ADDR", value_parser = options::address)]
    server: SocketAddr,
    /// Its name on the scoreboard.
    #[arg(long)]
    name: Option<String>,
    /// Leave after this long, instead of at Ctrl-C, SIGTERM or the server's end.
    #[arg(long, value_name = "S", value_parser = options::seconds)]
    seconds: Option<f64>,
    /// Add this round trip to the link, in milliseconds.
    #[arg(long, value_name = "MS", default_value_t = 0, value_parser = value_parser!(u64).range(..=options::LONGEST_ROUND_TRIP_MS))]
    rtt: u64,
    /// Lose this many of the datagrams, in each direction.
    #[arg(long, value_name = "PERCENT", default_value_t = 0.0, value_parser = options::percent)]
    loss: f64,
    /// Seeds the bot and the link. It is random by default.
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

#[derive(Debug, Serialize)]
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

pub fn run(options: &Options, rules: &Rules, console: &Console) -> Result<Outcome, Failure> {
    let mut client = connect(options, rules)?;
    console.say(format_args!("Connecting to {}", options.server));
    while !client.is_playing() && !console.is_interrupted() {
        client.update()?;
        machine::rest();
    }
    if client.is_playing() {
        console.say(format_args!("Joined as {}", client.name));
    }
    play(&mut client, options.seconds, console)
}

fn connect(options: &Options, rules: &Rules) -> Result<BotClient, Failure> {
    let mut random = options
        .seed
        .map_or_else(fastrand::Rng::new, fastrand::Rng::with_seed);
    let name = options
        .name
        .clone()
        .unwrap_or_else(|| machine::bot_name(random.usize(..NAMES)));
    let mut client = BotClient::connect(rules, random.u64(..), options.server, name)?;
    let faults = options::faults(options.rtt, options.loss);
    client
        .app
        .world_mut()
        .resource_mut::<Client>()
        .set_faults(faults, random.u64(..));
    Ok(client)
}

fn play(
    client: &mut BotClient,
    seconds: Option<f64>,
    console: &Console,
) -> Result<Outcome, Failure> {
    let (start, first) = (Instant::now(), Reading::of(client));
    loop {
        // Read before each frame, since a disconnection takes the connection and the players with it.
        let figures = ClientFigures::between(&client.name, first, Reading::of(client));
        let outcome = Outcome {
            figures,
            scoreboard: Scoreboard::of(&mut client.app),
        };
        if console.is_interrupted()
            || seconds.is_some_and(|limit| start.elapsed().as_secs_f64() >= limit)
        {
            return Ok(outcome);
        }
        match client.update() {
            Err(Failure::Disconnected {
                reason: DisconnectReason::ShutDown(why),
                ..
            }) => {
                console.say(format_args!("Disconnected: {why}"));
                return Ok(outcome);
            }
            other => other?,
        }
        for FromServer(kill) in machine::take::<FromServer<Kill>>(&mut client.app) {
            console.say_at(machine::now(&client.app), kill);
        }
        machine::rest();
    }
}
