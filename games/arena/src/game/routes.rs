//! Shortest ways around walls.
//!
//! Such a way is straight but for turns at the corners of walls, so the corners are the whole graph.

use std::sync::OnceLock;

use bevy::prelude::*;
use bevy_gasworks::gasworks::{Sweep, Wall};
use bevy_gasworks::prelude::*;
use pathfinding::prelude::astar;

/// How far from a wall a walker turns, in its own radii.
const BERTH: f32 = 1.5;

/// Lines are tested a little thinner than the body, so that a wall alongside is not in the way.
const WIDTH: f32 = 0.95;

/// The ways that a walker of one size can take over a flat floor.
#[derive(Resource)]
pub struct Routes {
    walls: Vec<Wall>,
    radius: f32,
    corners: Vec<Corner>,
}

struct Corner {
    at: Vec3,
    /// The corners in a straight line from it. They are found when a search first gets here.
    neighbours: OnceLock<Vec<usize>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Stop {
    Start,
    Corner(usize),
    Goal,
}

impl Routes {
    /// For a walker of `radius`, at height 0.
    pub fn new(walls: &[Wall], radius: f32) -> Self {
        let corners = walls.iter().flat_map(|wall| {
            let Rect { min, max } = footprint(wall).inflate(radius * BERTH);
            [
                (min.x, min.y),
                (min.x, max.y),
                (max.x, min.y),
                (max.x, max.y),
            ]
        });
        let corners = corners.map(|(x, z)| Corner {
            at: Vec3::new(x, 0.0, z),
            neighbours: OnceLock::new(),
        });
        Self {
            corners: corners.collect(),
            walls: walls.to_vec(),
            radius,
        }
    }

    /// Where to head for now on the shortest way, if there is any way.
    pub fn next_stop(&self, from: Vec3, to: Vec3) -> Option<Vec3> {
        let place = |stop: &Stop| match *stop {
            Stop::Start => from,
            Stop::Corner(index) => self.corners[index].at,
            Stop::Goal => to,
        };
        let onward = |stop: &Stop| {
            let here = place(stop);
            let stops = match *stop {
                _ if self.is_walkable(here, to) => vec![Stop::Goal],
                Stop::Corner(index) => self.neighbours(index).map(Stop::Corner).collect(),
                _ => self.corners_seen_from(here).map(Stop::Corner).collect(),
            };
            let with_cost = move |next: Stop| (next, centimetres(here.distance(place(&next))));
            stops.into_iter().map(with_cost)
        };
        let left = |stop: &Stop| centimetres(place(stop).distance(to));
        let (stops, _) = astar(&Stop::Start, onward, left, |stop| *stop == Stop::Goal)?;
        // A walker that stands on a corner heads for the stop after it.
        let is_ahead = |at: &Vec3| at.distance(from) > self.radius * (BERTH - 1.0);
        Some(stops.iter().map(place).find(is_ahead).unwrap_or(to))
    }

    /// Whether a walker can go straight from one place to another.
    pub fn is_walkable(&self, from: Vec3, to: Vec3) -> bool {
        self.is_clear(from, to, self.radius * WIDTH)
    }

    /// Whether a ball of `radius` can.
    pub fn is_clear(&self, from: Vec3, to: Vec3, radius: f32) -> bool {
        let sweep = Sweep::new(from.to_vector(), to.to_vector(), radius);
        !self
            .walls
            .iter()
            .any(|wall| wall.swept_by(&sweep).is_some())
    }

    fn corners_seen_from(&self, place: Vec3) -> impl Iterator<Item = usize> {
        (0..self.corners.len()).filter(move |&it| self.is_walkable(place, self.corners[it].at))
    }

    fn neighbours(&self, corner: usize) -> impl Iterator<Item = usize> {
        let Corner { at, neighbours } = &self.corners[corner];
        let neighbours = neighbours.get_or_init(|| self.corners_seen_from(*at).collect());
        neighbours.iter().copied()
    }
}

/// A wall as seen from above, in x and z.
pub(super) fn footprint(wall: &Wall) -> Rect {
    Rect::from_corners(wall.min().to_vec3().xz(), wall.max().to_vec3().xz())
}

/// The search needs costs that are whole numbers.
fn centimetres(metres: f32) -> u64 {
    u64::from((metres * 100.0) as u32)
}
