//! The four ways of playing a [`Scene`].

mod floor;
mod gauge;
mod ours;
mod ours_bevy;

use crate::scene::{ATTRIBUTES, Lasting, Scene};

/// Who plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Contender {
    /// The core's own `World`.
    Ours,
    /// An `App` with `AbilityPlugin`.
    OursBevy,
    /// `bevy_gauge`.
    Gauge,
    /// A hand-written loop that knows the scene and has no events.
    Floor,
}

impl Contender {
    /// In the order of a report's columns.
    pub const ALL: [Self; 4] = [Self::Ours, Self::OursBevy, Self::Gauge, Self::Floor];

    /// Spawns the scene's actors.
    pub fn play(self, scene: Scene) -> Box<dyn Game> {
        match self {
            Self::Ours => Box::new(ours::Ours::new(scene)),
            Self::OursBevy => Box::new(ours_bevy::OursBevy::new(scene)),
            Self::Gauge => Box::new(gauge::Gauge::new(scene)),
            Self::Floor => Box::new(floor::Floor::new(scene)),
        }
    }
}

/// A scene being played. Actors are numbered from 0, and each call is one frame of a game.
pub trait Game {
    /// Puts a lasting effect on an actor.
    fn start(&mut self, actor: usize, lasting: Lasting);

    /// Lets one tick pass, renews the buffs that expired, and counts them.
    fn tick(&mut self) -> u32;

    /// Applies a buff to each actor and removes it. Sums the speeds read in between.
    fn churn(&mut self, actors: &[usize]) -> f64;

    /// Sets the root of each actor's chain to a value. Sums what its end then reads.
    fn derive(&mut self, changes: &[(usize, f32)]) -> f64;

    /// Damages each actor.
    fn hit(&mut self, actors: &[usize]);

    /// An actor's current values.
    fn values(&mut self, actor: usize) -> [f32; ATTRIBUTES.len()];
}
