//! Finding the jumps and drops that lead off the rim of the walkable ground.

use std::collections::BTreeMap;

use gasworks::CapsuleSweep;
use gasworks::level::{Leaps, Leg};
use glam::{IVec2, Vec3, Vec3Swizzles};

use super::Spot;
use super::patches::{Owners, Patches, rectangle};
use super::voxels::{Cell, DIRECTIONS, Grid, Voxels};
use crate::collision::Mesh;

/// The longest, highest and deepest links, in heights of the agent.
const MAX_LENGTH: f32 = 4.0;
const MAX_RISE: f32 = 2.5;
const MAX_FALL: f32 = 10.0;

/// How far apart links are along a rim, in radii.
const SPACING: f32 = 4.0;

/// Until a stretch of rim has a link, one of every so many of its cells is tried.
const TRY_EVERY: u32 = 4;

/// How many landings are tried from one cell.
const MAX_LANDINGS: usize = 4;

pub(super) struct Link {
    pub from: Spot,
    /// Where the agent leaves the ground, if it runs on from `from` to the edge of a gap.
    pub brink: Option<Vec3>,
    pub to: Spot,
    pub leg: Leg,
}

impl Link {
    pub fn is_within(&self, leaps: Leaps, grid: &Grid) -> bool {
        let flight = (self.to.point - self.brink.unwrap_or(self.from.point)) * grid.cell;
        if -flight.y > leaps.drop.max(grid.climb * grid.cell) {
            return false;
        }
        if self.leg == Leg::Drop {
            return leaps.drop > 0.0;
        }
        if leaps.jump_height <= 0.0 || flight.y > leaps.jump_height {
            return false;
        }
        // A jump rises for half of its level length, and then falls until it meets the landing.
        let falling_part = (1.0 - flight.y / leaps.jump_height).sqrt();
        // The rim is a radius in from the landing's edge, and reaching the edge is enough.
        flight.xz().length() - grid.radius * grid.cell
            <= leaps.jump_distance * (1.0 + falling_part) / 2.0
    }
}

/// In the order of the patches that they leave.
pub(super) fn find(voxels: &Voxels, patches: &Patches, owners: &Owners, walls: &Mesh) -> Vec<Link> {
    let (grid, mut links) = (voxels.grid, Vec::new());
    let scout = Scout {
        voxels,
        owners,
        walls,
        grid,
    };
    // For each stretch of rim, how many of its cells have been seen. `None` once it has a link.
    let mut stretches = BTreeMap::new();
    for cell in rectangle(IVec2::ZERO, voxels.size()).flat_map(|at| voxels.column(at)) {
        let Some(patch) = owners.of(cell) else {
            continue;
        };
        for direction in 0..DIRECTIONS.len() {
            if voxels
                .neighbour(cell, direction)
                .is_some_and(|it| voxels.is_walkable(it))
            {
                continue;
            }
            let from = Spot {
                patch,
                point: voxels.centre(cell),
            };
            let place = (from.point / (SPACING * grid.radius).max(2.0))
                .as_ivec3()
                .to_array();
            let seen = stretches
                .entry((place, direction, patches.all[patch].island))
                .or_insert(Some(0));
            let Some(count) = *seen else { continue };
            let known = links.len();
            if count % TRY_EVERY == 0 {
                scout.add_links(cell, from, direction, &mut links);
            }
            *seen = (links.len() == known).then_some(count + 1);
        }
    }
    links.sort_by_key(|link| link.from.patch);
    links
}

struct Scout<'a> {
    voxels: &'a Voxels,
    owners: &'a Owners,
    walls: &'a Mesh,
    grid: Grid,
}

impl Scout<'_> {
    /// Looks straight out from a cell of the rim, for the nearest ground at each height.
    fn add_links(&self, rim: Cell, from: Spot, direction: usize, links: &mut Vec<Link>) {
        let Some(edge) = self.end_of_floor(rim, direction) else {
            return;
        };
        let (grid, brink, mut tried) = (&self.grid, self.voxels.centre(edge), Vec::<f32>::new());
        for distance in 1..=(MAX_LENGTH * grid.height).min(256.0) as i32 {
            let column = self
                .voxels
                .column(edge.at + DIRECTIONS[direction] * distance);
            for cell in column.rev() {
                let Some(patch) = self.owners.of(cell) else {
                    continue;
                };
                let to = Spot {
                    patch,
                    point: self.voxels.centre(cell),
                };
                let rise = to.point.y - brink.y;
                // To land below, its whole width must be past the edge.
                let is_under_edge = rise < 0.0 && (distance as f32) < grid.radius + 2.5;
                let is_tried = tried
                    .iter()
                    .any(|it| (it - rise).abs() <= grid.climb.max(grid.radius));
                if !is_under_edge
                    && !is_tried
                    && (-MAX_FALL..=MAX_RISE).contains(&(rise / grid.height))
                {
                    tried.push(rise);
                    links.extend(self.link(from, brink, to));
                    if tried.len() == MAX_LANDINGS {
                        return;
                    }
                }
                // A floor hides those below it.
                if rise <= grid.climb && !is_under_edge {
                    break;
                }
            }
        }
    }

    /// The last cell before a wall or a ledge. `None` if the way only runs along one.
    fn end_of_floor(&self, rim: Cell, direction: usize) -> Option<Cell> {
        let mut edge = rim;
        for _ in 0..=(2.0 * self.grid.radius) as u32 + 1 {
            match self.voxels.neighbour(edge, direction) {
                Some(next) if self.voxels.is_walkable(next) => return None,
                Some(next) => edge = next,
                None => return Some(edge),
            }
        }
        None
    }

    fn link(&self, from: Spot, brink: Vec3, to: Spot) -> Option<Link> {
        let (start, end, grid) = (from.point, to.point, &self.grid);
        let (gap, fall) = (brink.xz().distance(end.xz()), brink.y - end.y);
        let top = start.y.max(brink.y).max(end.y);
        if !self.is_clear(start, top, end) {
            return None;
        }
        // Whoever walks off a ledge drifts a little way out.
        if fall > grid.climb && gap <= 2.0 * grid.radius + 3.0 + fall / 4.0 {
            return Some(Link {
                from,
                brink: None,
                to,
                leg: Leg::Drop,
            });
        }
        let is_gap =
            gap > 2.0 * grid.radius + 3.0 && self.is_clear(start, start.y.max(brink.y), brink);
        // A long jump needs room for its arc.
        let apex = top.max(brink.y + gap / 5.0);
        let link = Link {
            from,
            brink: is_gap.then_some(brink),
            to,
            leg: Leg::Jump,
        };
        (apex == top || self.is_clear(start, apex, end)).then_some(link)
    }

    /// Whether the agent can rise from `start` to the height `top`, cross over, and come down at `end`.
    fn is_clear(&self, start: Vec3, top: f32, end: Vec3) -> bool {
        let grid = &self.grid;
        // Its feet are drawn up, since it stands higher on a slope than the floor under its centre is.
        let lift = grid.radius / 2.0;
        let half_axis = ((grid.height - lift) / 2.0 - grid.radius).max(0.0);
        let centre = Vec3::Y * (lift + grid.radius + half_axis);
        let (up, over) = (start.with_y(top), end.with_y(top));
        [(up, over), (over, end), (start, up)]
            .into_iter()
            .filter(|(from, to)| from != to)
            .all(|(from, to)| {
                let [from, to] = [from, to].map(|it| grid.to_world(it + centre));
                let sweep = CapsuleSweep::new(
                    from,
                    to - from,
                    grid.radius * grid.cell,
                    half_axis * grid.cell,
                );
                self.walls.cast(&sweep).is_none()
            })
    }
}
