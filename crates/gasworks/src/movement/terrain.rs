//! All that stops a pawn, apart from other pawns.

use crate::{ActorId, CapsuleSweep, Hit, Overlap, Platforms, Space, Sweep, Vector};

/// The walls that stand still, and those that move.
#[derive(Clone, Copy)]
pub(crate) struct Terrain<'a> {
    pub walls: &'a dyn Space,
    pub platforms: &'a Platforms,
}

impl Space for Terrain<'_> {
    fn position(&self, _: ActorId) -> Option<Vector> {
        None
    }

    fn sweep(&self, sweep: &Sweep, hits: &mut Vec<Hit>) {
        self.walls.sweep_walls(sweep, hits);
        self.platforms.sweep_walls(sweep, hits);
    }

    fn overlap(&self, _: &Overlap, _: &mut Vec<Hit>) {}

    fn sweep_capsule(&self, sweep: &CapsuleSweep, hits: &mut Vec<Hit>) {
        self.walls.sweep_capsule(sweep, hits);
        self.platforms.sweep_capsule(sweep, hits);
    }
}
