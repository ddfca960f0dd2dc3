//! Turning the exits that a search has found into a few straight legs.

use gasworks::level::{Leg, Waypoint};
use glam::{Vec2, Vec3, Vec3Swizzles};

use super::patches::Portal;
use super::{Exit, NavMesh, Spot};

/// In cells. It takes up the rounding of a line that runs through a patch's corner.
const TOLERANCE: f32 = 0.01;

/// How many turns ahead a shortcut is looked for.
const LOOK_AHEAD: usize = 8;

impl NavMesh {
    /// `feet` is where the agent is, and `start` is the nearest place on the mesh.
    pub(super) fn waypoints(
        &self,
        feet: Vec3,
        mut start: Spot,
        exits: &[Exit],
        goal: Spot,
    ) -> Vec<Waypoint> {
        let (mut waypoints, mut portals) = (Vec::new(), Vec::new());
        let mut add = |point, leg| {
            waypoints.push(Waypoint {
                position: self.grid.to_world(point),
                leg,
            })
        };
        if feet.xz().distance(start.point.xz()) > self.grid.radius {
            add(start.point, Leg::Walk);
        }
        for exit in exits {
            match *exit {
                Exit::Portal(portal) => portals.push(portal),
                Exit::Link(link) => {
                    let turns = self.turns(start, &portals, link.from);
                    turns
                        .into_iter()
                        .chain(link.brink)
                        .for_each(|it| add(it, Leg::Walk));
                    add(link.to.point, link.leg);
                    start = link.to;
                    portals.clear();
                }
            }
        }
        self.turns(start, &portals, goal)
            .into_iter()
            .for_each(|it| add(it, Leg::Walk));
        waypoints
    }

    /// The ends of the legs of a walk. The shortest way through the portals may still bend round the
    /// corners of patches in open ground, so each turn that can be cut is left out.
    fn turns(&self, start: Spot, portals: &[&Portal], end: Spot) -> Vec<Vec3> {
        if self.is_straight(start, end) {
            return vec![end.point];
        }
        let corners = self.funnel(start, portals, end);
        let (mut turns, mut here, mut ahead) = (Vec::new(), start, &corners[..]);
        while !ahead.is_empty() {
            let furthest = (1..ahead.len().min(LOOK_AHEAD))
                .rfind(|&it| self.is_straight(here, ahead[it]))
                .unwrap_or(0);
            (here, ahead) = (ahead[furthest], &ahead[furthest + 1..]);
            turns.push(here.point);
        }
        turns
    }

    /// The corners of the shortest way through the portals, and then the end.
    fn funnel(&self, start: Spot, portals: &[&Portal], end: Spot) -> Vec<Spot> {
        let sides = |index: usize| {
            portals
                .get(index)
                .map_or([end.point.xz(); 2], |it| [it.left, it.right])
        };
        let (mut corners, mut apex, mut next) = (Vec::new(), start.point.xz(), 0);
        // The left and right bounds of what can be seen from the apex, and the portals that set them.
        let mut bounds = [None::<(Vec2, usize)>; 2];
        while next <= portals.len() {
            let index = next;
            next += 1;
            // A portal that the apex lies in hides nothing.
            if bounds == [None; 2] && portals.get(index).is_some_and(|it| it.contains(apex)) {
                continue;
            }
            for (side, inward) in [(0, -1.0), (1, 1.0)] {
                let point = sides(index)[side];
                let turn_from =
                    |(bound, _): (Vec2, usize)| inward * (bound - apex).perp_dot(point - apex);
                if bounds[side].is_some_and(|it| turn_from(it) < 0.0) {
                    continue;
                }
                match bounds[1 - side].filter(|&it| it.1 < index && turn_from(it) > 0.0) {
                    Some((corner, portal)) => {
                        let patch = portals[portal].to;
                        corners.push(Spot {
                            patch,
                            point: self.patches.all[patch].floor_near(corner),
                        });
                        (apex, next, bounds) = (corner, portal + 1, [None; 2]);
                        break;
                    }
                    None => bounds[side] = Some((point, index)),
                }
            }
        }
        corners.push(end);
        corners
    }

    /// Whether the line between two spots stays on the mesh.
    fn is_straight(&self, from: Spot, to: Spot) -> bool {
        let (start, end, mut patch) = (from.point.xz(), to.point.xz(), from.patch);
        let path = end - start;
        loop {
            let nearest = self.patches.all[patch].floor_near(end);
            if nearest.xz().distance(end) <= TOLERANCE {
                return (nearest.y - to.point.y).abs() <= 2.0 * self.grid.climb;
            }
            let is_crossed = |portal: &&Portal| {
                let speed = path.dot(portal.outward);
                speed > 0.0
                    && portal.contains(
                        start + path * ((portal.left - start).dot(portal.outward) / speed),
                    )
            };
            match self.patches.portals_of(patch).iter().find(is_crossed) {
                Some(portal) => patch = portal.to,
                None => return false,
            }
        }
    }
}

impl Portal {
    fn contains(&self, point: Vec2) -> bool {
        let nearest = point.clamp(self.left.min(self.right), self.left.max(self.right));
        nearest.distance_squared(point) <= TOLERANCE * TOLERANCE
    }
}
