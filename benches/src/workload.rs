//! The work that is timed.

use std::time::Duration;

use cpu_time::ThreadTime;

use crate::contender::{Contender, Game};
use crate::scene::{ATTRIBUTES, Lasting, Scene};

/// Operations between two readings of the events.
const FRAME: usize = 500;
/// Operations in a round.
const OPERATIONS: usize = 50_000;
/// Ticks in a round of `steady`.
const TICKS: usize = 120;

/// A kind of work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Workload {
    /// One 60 Hz tick, with four timed buffs and a periodic effect on each actor.
    Steady,
    /// Apply and remove a buff on a random actor.
    Churn,
    /// Change the root of a chain of three derived attributes on a random actor.
    Derived,
    /// Damage a random actor.
    Instant,
}

impl Workload {
    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Steady => "steady",
            Self::Churn => "churn",
            Self::Derived => "derived",
            Self::Instant => "instant",
        }
    }

    /// How many ticks or operations a round has.
    pub fn round_length(self) -> usize {
        if self == Self::Steady {
            TICKS
        } else {
            OPERATIONS
        }
    }
}

/// One contender at one workload. Trials with the same actors get the same random choices.
pub struct Trial {
    workload: Workload,
    actors: usize,
    game: Box<dyn Game>,
    random: fastrand::Rng,
    /// The sum of what the game has reported.
    observed: f64,
}

/// All that a trial has computed.
#[derive(Debug, PartialEq)]
pub struct Results {
    observed: f64,
    values: Vec<[f32; ATTRIBUTES.len()]>,
}

impl Trial {
    /// Sets the scene up, and plays until it has settled.
    pub fn new(contender: Contender, workload: Workload, scene: Scene) -> Self {
        let game = contender.play(Scene {
            chained: workload == Workload::Derived,
            ..scene
        });
        let mut trial = Self {
            workload,
            actors: scene.actors,
            game,
            random: fastrand::Rng::with_seed(1),
            observed: 0.0,
        };
        if workload == Workload::Steady {
            trial.stagger_effects();
        }
        trial.round();
        trial
    }

    /// Starts each effect at a random point of its cycle, so that every tick has a like share of work.
    fn stagger_effects(&mut self) {
        let longest = Lasting::all().map(Lasting::ticks).max().unwrap_or(0);
        let mut starts = vec![Vec::new(); longest as usize];
        for actor in 0..self.actors {
            for lasting in Lasting::all() {
                starts[self.random.u32(..lasting.ticks()) as usize].push((actor, lasting));
            }
        }
        for due in starts {
            due.into_iter()
                .for_each(|(actor, lasting)| self.game.start(actor, lasting));
            self.game.tick();
        }
    }

    /// Plays one round, and tells how long the contender took.
    pub fn round(&mut self) -> Duration {
        match self.workload {
            Workload::Steady => self.timed(|game| (0..TICKS).map(|_| f64::from(game.tick())).sum()),
            Workload::Churn => self.in_frames(|actor, _| actor, |game, actors| game.churn(actors)),
            Workload::Derived => self.in_frames(
                |actor, random| (actor, random.u16(..).into()),
                |game, changes| game.derive(changes),
            ),
            Workload::Instant => self.in_frames(
                |actor, _| actor,
                |game, actors| {
                    game.hit(actors);
                    0.0
                },
            ),
        }
    }

    /// The choices are made beforehand, and so are not timed.
    fn in_frames<T>(
        &mut self,
        choose: fn(usize, &mut fastrand::Rng) -> T,
        frame: fn(&mut dyn Game, &[T]) -> f64,
    ) -> Duration {
        let choose = |_| choose(self.random.usize(..self.actors), &mut self.random);
        let choices: Vec<T> = (0..OPERATIONS).map(choose).collect();
        self.timed(|game| {
            choices
                .chunks(FRAME)
                .map(|choices| frame(game, choices))
                .sum()
        })
    }

    /// Every contender runs on this thread, and time that it spends waiting for a core is not counted.
    fn timed(&mut self, work: impl FnOnce(&mut dyn Game) -> f64) -> Duration {
        let start = ThreadTime::now();
        self.observed += work(&mut *self.game);
        start.elapsed()
    }

    /// What it has computed so far.
    pub fn results(&mut self) -> Results {
        let values = (0..self.actors)
            .map(|actor| self.game.values(actor))
            .collect();
        Results {
            observed: self.observed,
            values,
        }
    }
}

impl Results {
    /// Where these first differ from the `expected` ones.
    pub fn difference(&self, expected: &Self) -> Option<String> {
        let mut pairs = self.values.iter().zip(&expected.values).enumerate();
        match pairs.find(|(_, (found, expected))| found != expected) {
            Some((actor, (found, expected))) => {
                Some(format!("actor {actor} has {found:?}, not {expected:?}"))
            }
            None => (self != expected).then(|| {
                format!(
                    "its readings sum to {}, not {}",
                    self.observed, expected.observed
                )
            }),
        }
    }
}
