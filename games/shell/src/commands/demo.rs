//! `demo`: a server and its bots in one process, over real UDP and a bad link.

use std::fmt;
use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use bevy_gasworks::testing::{Observation, Relay, ShotAgreement, ShotLog};
use clap::{Parser, value_parser};
use serde::Serialize;

use super::console::Report;
use super::figures::{ClientFigures, Reading, Scoreboard, rounded};
use super::machine::{self, BotClient};
use super::{Console, Failure, options};
use crate::Sample;
use crate::matches::Kill;
use bevy::ecs::message::MessageCursor;

/// Beyond some round trips, how long clients get to agree with the paused server.
const PATIENCE: Duration = Duration::from_secs(8);

/// The frames that they get in any case, so that a busy machine does not fail the check.
const LEAST_FRAMES: u32 = 300;

/// The flags of `demo`.
#[derive(Debug, Parser)]
#[command(allow_negative_numbers = true)]
pub struct Options {
    /// How many bots play.
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = value_parser!(u16).range(1..=64))]
    clients: u16,
    /// How long they play, unless the match is over before.
    #[arg(long, value_name = "S", default_value_t = 20.0, value_parser = options::seconds)]
    seconds: f64,
    /// The link's round trip, in milliseconds.
    #[arg(long, value_name = "MS", default_value_t = 150, value_parser = value_parser!(u64).range(..=options::LONGEST_ROUND_TRIP_MS))]
    rtt: u64,
    /// The datagrams that the link loses, in each direction.
    #[arg(long, value_name = "PERCENT", default_value_t = 5.0, value_parser = options::percent)]
    loss: f64,
    /// The game mode, in place of Endless.
    #[arg(long)]
    mode: Option<String>,
    /// Seeds the link, the rolls and the bots.
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self::parse_from(["demo"])
    }
}

/// How the match went.
#[derive(Debug, Serialize)]
pub struct Outcome {
    converged: bool,
    differences: Vec<String>,
    seconds: f64,
    kills: usize,
    #[serde(flatten)]
    shots: Option<ShotAgreement>,
    #[serde(flatten)]
    quest: Option<Quest>,
    scoreboard: Scoreboard,
    clients: Vec<ClientFigures>,
}

/// How a quest went, by the server.
#[derive(Clone, Copy, Debug, Serialize)]
struct Quest {
    cleared: bool,
    items_looted: u64,
}

impl Report for Outcome {
    fn passed(&self) -> bool {
        self.converged
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n\n", self.scoreboard)?;
        ClientFigures::write_table(&self.clients, f)?;
        if let Some(shots) = self.shots {
            write!(f, "\n\n{shots}")?;
        }
        if let Some(Quest {
            cleared,
            items_looted,
        }) = self.quest
        {
            let state = if cleared { "Cleared" } else { "Not cleared" };
            write!(f, "\n\n{state}, with {items_looted} items looted.")?;
        }
        write!(f, "\n\n{} kills in {:.0} s. ", self.kills, self.seconds)?;
        match self.converged {
            true => write!(
                f,
                "Converged: every client has exactly what it may see of the server's state."
            ),
            false => write!(f, "Not converged:\n{}", self.differences.join("\n")),
        }
    }
}

/// Plays a match. `extend` may change each client's app before it starts.
pub fn run<S: Sample>(
    options: &Options,
    rules: &S,
    console: &Console,
    extend: impl Fn(&mut App),
) -> Result<Outcome, Failure> {
    let Options {
        clients,
        seconds,
        rtt,
        loss,
        ..
    } = *options;
    console.say(format_args!(
        "{clients} bots play for {seconds} s over UDP, with a {rtt} ms round trip and {loss}% loss."
    ));
    let mut game = Match::start(options, rules)?;
    game.clients
        .iter_mut()
        .for_each(|client| extend(&mut client.app));
    if let Some(cue) = S::SHOT_CUE {
        let clients = game.clients.iter_mut().map(|client| &mut client.app);
        for app in clients.chain([&mut game.server]) {
            ShotLog::keep(app, cue);
        }
    }
    while !game.clients.iter_mut().all(BotClient::is_playing) && !console.is_interrupted() {
        game.frame()?;
    }

    let first: Vec<_> = game.clients.iter().map(Reading::of).collect();
    let (seconds, kills) = game.play(seconds, console)?;
    let figures = |(client, first): (&BotClient, _)| {
        ClientFigures::between(&client.name, first, Reading::of(client))
    };
    let clients = game.clients.iter().zip(first).map(figures).collect();

    let quest = options
        .mode
        .as_deref()
        .and_then(|mode| rules.offer().quest_map(mode));
    let quest = quest.map(|_| Quest {
        cleared: game.is_over(),
        items_looted: game.items_looted,
    });
    let differences = game.settle(Duration::from_millis(rtt))?;
    let scoreboard = Scoreboard::of(&mut game.server);
    let agreement =
        |client: &BotClient| ShotAgreement::between(client.app.world(), game.server.world());
    let shots = S::SHOT_CUE.map(|_| game.clients.iter().map(agreement).sum());
    Ok(Outcome {
        converged: differences.is_empty(),
        differences,
        seconds,
        kills,
        shots,
        quest,
        scoreboard,
        clients,
    })
}

/// The fields are dropped in this order, so that goodbyes still have a link to take.
struct Match {
    clients: Vec<BotClient>,
    server: App,
    _link: Relay,
    /// Kills that have not been reported yet.
    feed: Vec<Kill>,
    events: MessageCursor<ActorEvent>,
    items_looted: u64,
}

impl Match {
    fn start<S: Sample>(options: &Options, rules: &S) -> Result<Self, Failure> {
        let (mut random, count) = (
            fastrand::Rng::with_seed(options.seed),
            options.clients.into(),
        );
        let url = machine::url_of_mode(rules, options.mode.as_deref())?;
        let (server, address) = machine::loopback_server(rules, random.u64(..), url, count)?;
        let link = Relay::start(
            address,
            options::faults(options.rtt, options.loss),
            random.u64(..),
        )?;
        let connect = |index| {
            BotClient::connect(
                rules,
                random.u64(..),
                link.local_addr(),
                &machine::bot_name(index),
            )
        };
        Ok(Self {
            clients: (0..count).map(connect).collect(),
            server,
            _link: link,
            feed: Vec::new(),
            events: default(),
            items_looted: 0,
        })
    }

    fn frame(&mut self) -> Result<(), Failure> {
        machine::rest();
        self.clients.iter_mut().try_for_each(BotClient::update)?;
        self.server.update();
        self.feed.extend(machine::take::<Kill>(&mut self.server));
        for event in self.events.read(self.server.world().resource()) {
            if let EventKind::Looted { count, .. } = event.kind {
                self.items_looted += u64::from(count);
            }
        }
        Ok(())
    }

    fn is_over(&self) -> bool {
        GameState::of(self.server.world())
            .is_some_and(|it| it.match_state() == MatchState::WaitingPostMatch)
    }

    /// Gives the seconds played and the kills in them.
    fn play(&mut self, seconds: f64, console: &Console) -> Result<(f64, usize), Failure> {
        let (start, mut played, mut kills) = (machine::now(&self.server), 0.0, 0);
        while played < seconds && !self.is_over() && !console.is_interrupted() {
            self.frame()?;
            played = rounded(machine::now(&self.server) - start);
            for kill in self.feed.drain(..) {
                console.say_at(played, kill);
                kills += 1;
            }
            console.progress(played as u64, seconds.ceil() as u64, "seconds");
        }
        Ok((played, kills))
    }

    /// Pauses the server, drains the link, and gives what clients still have wrong.
    fn settle(&mut self, round_trip: Duration) -> Result<Vec<String>, Failure> {
        self.server
            .world_mut()
            .resource_mut::<Clock>()
            .set_paused(true);
        let (paused, mut frames) = (Instant::now(), 0);
        loop {
            self.frame()?;
            frames += 1;
            if paused.elapsed() > round_trip * 2 {
                let differences = self.differences();
                if differences.is_empty()
                    || (frames > LEAST_FRAMES && paused.elapsed() > PATIENCE + round_trip * 4)
                {
                    return Ok(differences);
                }
            }
        }
    }

    fn differences(&mut self) -> Vec<String> {
        let difference = |client: &mut BotClient| {
            let id = client.app.world().resource::<Client>().id();
            let expected = Observation::expected(self.server.world_mut(), id);
            let difference = expected.difference(&Observation::live(client.app.world_mut()))?;
            Some(format!("on {}, {difference}", client.name))
        };
        self.clients.iter_mut().filter_map(difference).collect()
    }
}
