//! `arena serve`: a dedicated server.

use std::fmt;
use std::net::SocketAddr;

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use clap::{Args, value_parser};
use serde::Serialize;

use super::console::Report;
use super::figures::{Scoreboard, rounded};
use super::{Console, Failure, machine, options};
use crate::game::{Kill, Player, Rules};

#[derive(Debug, Args)]
pub struct Options {
    /// Where to listen. Other machines can join only if this says so, as 0.0.0.0:7777 does.
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7777", value_parser = options::address)]
    bind: SocketAddr,
    /// Stop after this long, instead of at Ctrl-C or SIGTERM.
    #[arg(long, value_name = "S", value_parser = options::seconds)]
    seconds: Option<f64>,
    /// The most players at one time.
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = value_parser!(u16).range(1..=1024))]
    max_clients: u16,
    /// Seeds the rolls. It is random by default, so that players cannot foresee them.
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

#[derive(Debug, Default, Serialize)]
pub struct Outcome {
    seconds: f64,
    joins: usize,
    kills: usize,
    scoreboard: Scoreboard,
}

impl Report for Outcome {}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            seconds,
            joins,
            kills,
            scoreboard,
        } = self;
        write!(
            f,
            "{scoreboard}\n\nStopped after {seconds:.0} s, {joins} joins and {kills} kills."
        )
    }
}

pub fn run(options: &Options, rules: &Rules, console: &Console) -> Result<Outcome, Failure> {
    let seed = options.seed.unwrap_or_else(|| fastrand::u64(..));
    let (mut app, address) =
        machine::server(rules, seed, options.bind, options.max_clients.into())?;
    console.say(format_args!("Listening on {address}"));

    let (mut outcome, mut names) = (Outcome::default(), EntityHashMap::default());
    while options.seconds.is_none_or(|limit| outcome.seconds < limit) && !console.is_interrupted() {
        app.update();
        outcome.seconds = rounded(machine::now(&app));
        commentate(&mut app, &mut names, &mut outcome, console);
        machine::rest();
    }
    outcome.scoreboard = Scoreboard::of(&mut app);

    app.world_mut()
        .resource_mut::<Server>()
        .shut_down("the server has stopped");
    while app.world().contains_resource::<Server>() {
        app.update();
        machine::rest();
    }
    Ok(outcome)
}

/// `names` is by connection, since a leaver's player has gone by the time that it is reported.
fn commentate(
    app: &mut App,
    names: &mut EntityHashMap<String>,
    outcome: &mut Outcome,
    console: &Console,
) {
    for PlayerJoined { connection, .. } in machine::take(app) {
        let player = app
            .world()
            .get::<Owns>(connection)
            .and_then(|owns| app.world().get::<Player>(owns.entity()));
        if let Some(Player { name }) = player {
            console.say_at(outcome.seconds, format_args!("{name} joined"));
            names.insert(connection, name.clone());
            outcome.joins += 1;
        }
    }
    for kill in machine::take::<Kill>(app) {
        console.say_at(outcome.seconds, kill);
        outcome.kills += 1;
    }
    for PlayerLeft {
        connection, reason, ..
    } in machine::take(app)
    {
        match (names.remove(&connection), reason) {
            (Some(name), DisconnectReason::Left) => {
                console.say_at(outcome.seconds, format_args!("{name} left"))
            }
            (Some(name), reason) => console.say_at(
                outcome.seconds,
                format_args!("{name} was dropped: {reason}"),
            ),
            (None, _) => {}
        }
    }
}
