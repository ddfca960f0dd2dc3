//! `arena bench`: the server's tick and each client's traffic, beside those of the bare stack.

mod baseline;
mod crowd;
mod link;
mod stage;

use std::fmt;

use bevy::prelude::*;
use bevy_gasworks::gasworks::ContentBuilder;
use bevy_gasworks::prelude::*;
use clap::{Args, value_parser};
use fastrand::Rng;
use serde::Serialize;

use crate::game::{Rules, RulesError};
use crowd::Crowd;
use gasworks_shell::commands::figures::rounded;
use gasworks_shell::commands::machine::{self, BotClient};
use gasworks_shell::commands::{Console, Failure, Report, options};
use gasworks_shell::matches::Kill;
use link::SteppedLink;
use stage::{Stage, TICK_RATE};

/// For everyone to join and find a fight. These are not measured.
const WARM_UP_SECONDS: u32 = 6;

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

#[derive(Debug, Serialize)]
pub struct Outcome {
    players: usize,
    monsters: usize,
    ticks: u32,
    kills: usize,
    tick_ms_mean: f64,
    tick_ms_p99: f64,
    kbit_down: f64,
    kbit_up: f64,
    relevant: f64,
    baseline_ms_mean: f64,
    baseline_ms_p99: f64,
    baseline_kbit_down: f64,
    baseline_kbit_up: f64,
    baseline_relevant: f64,
    p99_ratio: f64,
}

impl Report for Outcome {}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{} players and {} monsters: {} kills in {} ticks\n",
            self.players, self.monsters, self.kills, self.ticks
        )?;
        writeln!(f, "{:22}{:>10}{:>12}", "", "Arena", "Bare stack")?;
        for (figure, ours, bare) in [
            ("Tick, mean ms", self.tick_ms_mean, self.baseline_ms_mean),
            ("Tick, p99 ms", self.tick_ms_p99, self.baseline_ms_p99),
            (
                "kbit/s down a client",
                self.kbit_down,
                self.baseline_kbit_down,
            ),
            ("kbit/s up a client", self.kbit_up, self.baseline_kbit_up),
            (
                "Actors a client sees",
                self.relevant,
                self.baseline_relevant,
            ),
        ] {
            writeln!(f, "{figure:22}{ours:10.2}{bare:12.2}")?;
        }
        write!(
            f,
            "\nThe arena's p99 is {:.2} times the bare stack's.",
            self.p99_ratio
        )
    }
}

/// `rules` were loaded from `files`, to which it adds a map.
pub fn run(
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

    let mut race = Race {
        ours: arena(&rules, players, radius, &mut random)?,
        bare: baseline::stage(&crowd, radius, &mut random)?,
    };
    race.warm_up()?;
    let ticks = (options.seconds * f64::from(TICK_RATE)).ceil() as u32;
    let tally = race.measure(ticks, console)?;

    let (ours, bare) = (race.ours.cost(), race.bare.cost());
    let [relevant, baseline_relevant] = tally
        .relevant
        .map(|sum| rounded(sum / f64::from(ticks.div_ceil(TICK_RATE))));
    Ok(Outcome {
        players,
        monsters,
        ticks,
        kills: tally.kills,
        tick_ms_mean: ours.ms_mean,
        tick_ms_p99: ours.ms_p99,
        kbit_down: ours.kbit_down,
        kbit_up: ours.kbit_up,
        relevant,
        baseline_ms_mean: bare.ms_mean,
        baseline_ms_p99: bare.ms_p99,
        baseline_kbit_down: bare.kbit_down,
        baseline_kbit_up: bare.kbit_up,
        baseline_relevant,
        p99_ratio: rounded(ours.ms_p99 / bare.ms_p99),
    })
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

/// The two take turns tick by tick, so that whatever else the machine does slows both alike.
struct Race {
    ours: Stage,
    bare: Stage,
}

#[derive(Default)]
struct Tally {
    kills: usize,
    /// The sums of one sample a second: ours, and the bare stack's.
    relevant: [f64; 2],
}

impl Race {
    fn step(&mut self) -> Result<(), Failure> {
        self.ours.step()?;
        Ok(self.bare.step()?)
    }

    fn warm_up(&mut self) -> Result<(), Failure> {
        (0..WARM_UP_SECONDS * TICK_RATE).try_for_each(|_| self.step())?;
        machine::take::<Kill>(&mut self.ours.server);
        self.ours.reset();
        self.bare.reset();
        self.check_attendance()
    }

    fn measure(&mut self, ticks: u32, console: &Console) -> Result<Tally, Failure> {
        let mut tally = Tally::default();
        for tick in 0..ticks {
            self.step()?;
            tally.kills += machine::take::<Kill>(&mut self.ours.server).len();
            if tick.is_multiple_of(TICK_RATE) {
                tally.relevant[0] += self.ours.mean_count::<(
                    Or<(With<Seen>, With<Abilities>)>,
                    Or<(With<Body>, With<Avatar>)>,
                )>();
                tally.relevant[1] += self.bare.mean_count::<With<baseline::Position>>();
            }
            console.progress((tick + 1).into(), ticks.into(), "ticks");
        }
        self.check_attendance().map(|()| tally)
    }

    /// A server that has lost clients would look faster than it is.
    fn check_attendance(&mut self) -> Result<(), Failure> {
        let ours = machine::count::<With<Owns>>(&mut self.ours.server);
        let bare =
            machine::count::<With<bevy_replicon::prelude::AuthorizedClient>>(&mut self.bare.server);
        let all_there = [ours, bare] == [self.ours.clients.len(); 2];
        all_there
            .then_some(())
            .ok_or(Failure::Unmeasured("a client did not join, or was dropped"))
    }
}
