//! Paths that take a lift or a jump pad.

use std::sync::Arc;

use super::{Agent, Leaps, Leg, Navigation, Triangle, Waypoint};
use crate::Vector;

/// What waiting for a ride is worth as a detour, in heights of the agent.
const WAITING: f32 = 3.0;

/// One of a map's `rides`: whoever stands at `from` is carried up, and can then get to `to`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct RideLink {
    pub from: Vector,
    pub to: Vector,
}

/// A mesh whose paths may take one ride each. A walker that needs more plans again after the first.
pub(super) struct WithRides {
    pub mesh: Arc<dyn Navigation>,
    pub rides: Vec<RideLink>,
    pub agent: Agent,
}

impl WithRides {
    /// How far short of `goal` a path ends, if that matters, and then how long it is.
    fn rate(&self, start: Vector, path: &[Waypoint], goal: Vector) -> (f32, f32) {
        let (mut at, mut length) = (start, 0.0);
        for next in path {
            length += at.distance(next.position);
            if next.leg == Leg::Ride {
                length += WAITING * self.agent.height;
            }
            at = next.position;
        }
        ((at.distance(goal) / self.agent.height).floor(), length)
    }

    fn path_by(
        &self,
        ride: RideLink,
        [from, to]: [Vector; 2],
        leaps: Leaps,
    ) -> Option<Vec<Waypoint>> {
        let mut path = self.mesh.find_path(from, ride.from, leaps)?;
        if self.rate(from, &path, ride.from).0 > 0.0 {
            return None;
        }
        path.push(Waypoint {
            position: ride.to,
            leg: Leg::Ride,
        });
        path.extend(self.mesh.find_path(ride.to, to, leaps)?);
        Some(path)
    }
}

impl Navigation for WithRides {
    fn find_path(&self, from: Vector, to: Vector, leaps: Leaps) -> Option<Vec<Waypoint>> {
        let mut best = self.mesh.find_path(from, to, leaps)?;
        let mut best_rating = self.rate(from, &best, to);
        for &ride in &self.rides {
            let at_least =
                from.distance(ride.from) + ride.from.distance(ride.to) + ride.to.distance(to);
            if (0.0, at_least) < best_rating
                && let Some(path) = self.path_by(ride, [from, to], leaps)
                && self.rate(from, &path, to) < best_rating
            {
                (best_rating, best) = (self.rate(from, &path, to), path);
            }
        }
        Some(best)
    }

    fn ground(&self) -> Vec<Triangle> {
        self.mesh.ground()
    }
}
