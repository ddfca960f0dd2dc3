//! The scoreboard, and what is measured on a client.

use std::cmp::Reverse;
use std::fmt;

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use serde::Serialize;

use super::console::printable;
use super::machine::BotClient;
use crate::matches::{Offer, Score};

/// The record of every player who is there, best first.
#[derive(Debug, Default, Serialize)]
#[serde(transparent)]
pub struct Scoreboard {
    standings: Vec<Standing>,
    #[serde(skip)]
    has_monsters: bool,
}

#[derive(Debug, Serialize)]
struct Standing {
    name: String,
    #[serde(flatten)]
    score: Score,
}

impl Scoreboard {
    pub fn of(app: &mut App) -> Self {
        let (world, mut board) = (app.world_mut(), Self::default());
        board.has_monsters = world.resource::<Offer>().has_monsters();
        let mut players = world.query::<(&PlayerState, &Score)>();
        for (player, &score) in players
            .iter(world)
            .filter(|(it, _)| it.status() != PlayerStatus::Away)
        {
            board.standings.push(Standing {
                name: player.name().to_owned(),
                score,
            });
        }
        board.standings.sort_by_key(|Standing { score, .. }| {
            (Reverse((score.kills, score.monsters)), score.deaths)
        });
        board
    }
}

impl fmt::Display for Scoreboard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = name_width(self.standings.iter().map(|standing| &standing.name));
        let monsters = |cell: String| {
            if self.has_monsters {
                cell
            } else {
                String::new()
            }
        };
        write!(
            f,
            "{:width$}  Kills{}  Deaths",
            "Player",
            monsters("  Monsters".into())
        )?;
        for Standing { name, score } in &self.standings {
            let (name, monsters) = (printable(name), monsters(format!("  {:8}", score.monsters)));
            write!(
                f,
                "\n{name:width$}  {:5}{monsters}  {:6}",
                score.kills, score.deaths
            )?;
        }
        Ok(())
    }
}

fn name_width<'a>(names: impl Iterator<Item = &'a String>) -> usize {
    names
        .map(|name| printable(name).chars().count())
        .fold("Player".len(), usize::max)
}

/// The abilities that this machine's player has started.
#[derive(Resource, Default)]
pub struct Casts(u64);

pub fn count_casts(
    mut events: MessageReader<ActorEvent>,
    mut casts: ResMut<Casts>,
    own: Query<(), With<LocalPlayer>>,
) {
    let started = events
        .read()
        .filter(|event| matches!(event.kind, EventKind::AbilityActivated { .. }));
    casts.0 += own
        .iter_many(started.filter_map(|event| event.entity))
        .count() as u64;
}

/// A client's running totals at one moment.
#[derive(Clone, Copy)]
pub struct Reading {
    seconds: f64,
    casts: u64,
    stats: NetStats,
}

impl Reading {
    /// `None` once it is disconnected.
    pub fn of(client: &BotClient) -> Option<Self> {
        let world = client.app.world();
        Some(Self {
            seconds: world.resource::<Time<Real>>().elapsed_secs_f64(),
            casts: world.resource::<Casts>().0,
            stats: world.get_resource::<Client>()?.stats(),
        })
    }
}

/// What one client did and used between two [`Reading`]s.
#[derive(Debug, Default, Serialize)]
pub struct ClientFigures {
    pub name: String,
    pub casts: u64,
    pub corrections: u64,
    pub rtt_ms: f64,
    pub kbit_down: f64,
    pub kbit_up: f64,
}

impl ClientFigures {
    /// Without both readings, nothing was measured and every figure is 0.
    pub fn between(name: &str, first: Option<Reading>, last: Option<Reading>) -> Self {
        let Some((first, last)) = first.zip(last) else {
            return Self {
                name: name.to_owned(),
                ..default()
            };
        };
        let seconds = last.seconds - first.seconds;
        Self {
            name: name.to_owned(),
            casts: last.casts - first.casts,
            corrections: last.stats.corrections - first.stats.corrections,
            rtt_ms: rounded(last.stats.round_trip.as_secs_f64() * 1000.0),
            kbit_down: kbit_per_second(last.stats.bytes_down - first.stats.bytes_down, seconds),
            kbit_up: kbit_per_second(last.stats.bytes_up - first.stats.bytes_up, seconds),
        }
    }

    pub fn write_table(clients: &[Self], f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = name_width(clients.iter().map(|client| &client.name));
        write!(
            f,
            "{:width$}  Casts  Corrections  Round trip  kbit/s down  kbit/s up",
            "Client"
        )?;
        for Self {
            name,
            casts,
            corrections,
            rtt_ms,
            kbit_down,
            kbit_up,
        } in clients
        {
            let name = printable(name);
            write!(
                f,
                "\n{name:width$}  {casts:5}  {corrections:11}  {rtt_ms:7.0} ms  {kbit_down:11.1}  {kbit_up:9.1}"
            )?;
        }
        Ok(())
    }
}

pub fn kbit_per_second(bytes: u64, seconds: f64) -> f64 {
    if seconds > 0.0 {
        rounded(bytes as f64 * 8.0 / 1000.0 / seconds)
    } else {
        0.0
    }
}

/// To three decimals, which is more than any figure here is good for.
pub fn rounded(number: f64) -> f64 {
    // Adding 0 turns -0, which is the sum of no numbers, into 0.
    (number * 1000.0).round() / 1000.0 + 0.0
}
