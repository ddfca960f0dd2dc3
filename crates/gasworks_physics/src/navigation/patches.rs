//! Covering the walkable cells with rectangles, and finding where those meet.

use std::ops::Range;

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use pathfinding::prelude::bfs_reach;

use super::voxels::{Cell, DIRECTIONS, Voxels};

/// In cells. No patch crosses the border of a tile, so none is so large that a search misjudges it.
const TILE: i32 = 32;

/// Two of the [`DIRECTIONS`].
const ALONG_X: usize = 2;
const ALONG_Z: usize = 1;

/// A rectangle of cells, between any two points of which an agent can walk straight.
pub(super) struct Patch {
    pub min: Vec2,
    pub max: Vec2,
    /// Patches that can be reached from each other on foot have the same.
    pub island: usize,
    /// Its own, in [`Patches::portals`].
    pub portals: Range<usize>,
    /// Of each cell's floor, row by row.
    heights: Vec<f32>,
}

/// A stretch of a patch's side through which it leads into another.
pub(super) struct Portal {
    pub to: usize,
    /// Seen from above, on the way out.
    pub left: Vec2,
    pub right: Vec2,
    pub outward: Vec2,
    pub middle: Vec3,
}

pub(super) struct Patches {
    pub all: Vec<Patch>,
    pub portals: Vec<Portal>,
    pub island_count: usize,
    /// The patches of each tile, row by row.
    tiles: Vec<Range<usize>>,
    tiles_across: IVec2,
}

/// The patch that each cell is a part of.
pub(super) struct Owners(Vec<Option<u32>>);

impl Owners {
    pub fn of(&self, cell: Cell) -> Option<usize> {
        self.0[cell.index].map(|it| it as usize)
    }
}

impl Patch {
    /// Its floor at the place that is nearest to `point`, seen from above.
    pub fn floor_near(&self, point: Vec2) -> Vec3 {
        let (point, size) = (point.clamp(self.min, self.max), self.max - self.min);
        let cell = (point - self.min).min(size - 1.0);
        let height = self.heights[cell.y as usize * size.x as usize + cell.x as usize];
        Vec3::new(point.x, height, point.y)
    }

    /// Counter-clockwise from above.
    pub fn corners(&self) -> [Vec3; 4] {
        let (min, max) = (self.min, self.max);
        [min, Vec2::new(min.x, max.y), max, Vec2::new(max.x, min.y)].map(|it| self.floor_near(it))
    }
}

impl Patches {
    pub fn cover(voxels: &Voxels) -> (Self, Owners) {
        let tiles_across = (voxels.size() + TILE - 1) / TILE;
        let mut patches = Self {
            all: Vec::new(),
            portals: Vec::new(),
            island_count: 0,
            tiles: Vec::new(),
            tiles_across,
        };
        let (mut owners, mut first_cells) = (Owners(vec![None; voxels.cell_count()]), Vec::new());
        for tile in rectangle(IVec2::ZERO, tiles_across) {
            let (first, end) = (patches.all.len(), (tile + 1) * TILE);
            for cell in rectangle(tile * TILE, end).flat_map(|at| voxels.column(at)) {
                if voxels.is_walkable(cell) && owners.of(cell).is_none() {
                    patches.add(&grow(voxels, &owners, cell, end), voxels, &mut owners);
                    first_cells.push(cell);
                }
            }
            patches.tiles.push(first..patches.all.len());
        }
        for (index, cell) in first_cells.into_iter().enumerate() {
            patches.add_portals(index, cell, voxels, &owners);
        }
        patches.number_islands();
        (patches, owners)
    }

    /// Those that may be within `reach` of a point, seen from above.
    pub fn near(&self, point: Vec2, reach: f32) -> impl Iterator<Item = usize> {
        let tile_of = |point: Vec2| {
            (point / TILE as f32)
                .as_ivec2()
                .clamp(IVec2::ZERO, self.tiles_across - 1)
        };
        let tiles = rectangle(tile_of(point - reach), tile_of(point + reach) + 1);
        tiles.flat_map(|tile| self.tiles[(tile.y * self.tiles_across.x + tile.x) as usize].clone())
    }

    pub fn portals_of(&self, patch: usize) -> &[Portal] {
        &self.portals[self.all[patch].portals.clone()]
    }

    fn add(&mut self, cells: &[Cell], voxels: &Voxels, owners: &mut Owners) {
        for cell in cells {
            owners.0[cell.index] = Some(self.all.len() as u32);
        }
        self.all.push(Patch {
            min: cells[0].at.as_vec2(),
            max: (cells[cells.len() - 1].at + 1).as_vec2(),
            island: usize::MAX,
            portals: 0..0,
            heights: cells.iter().map(|&cell| voxels.centre(cell).y).collect(),
        });
    }

    fn add_portals(&mut self, index: usize, first_cell: Cell, voxels: &Voxels, owners: &Owners) {
        let (first, patch) = (self.portals.len(), &mut self.all[index]);
        let mut corner = first_cell;
        // Once round its rim. Each side starts at the cell that the last one ended with.
        for (outward, step) in DIRECTIONS.into_iter().enumerate() {
            let along = (outward + 1) % 4;
            let next = |&cell: &Cell| {
                voxels
                    .neighbour(cell, along)
                    .filter(|&it| owners.of(it) == Some(index))
            };
            let side: Vec<_> = std::iter::successors(Some(corner), next).collect();
            let beyond = |cell: Cell| owners.of(voxels.neighbour(cell, outward)?);
            for run in side.chunk_by(|&a, &b| beyond(a) == beyond(b)) {
                let Some(to) = beyond(run[0]) else { continue };
                let (outward, along) = (step.as_vec2(), DIRECTIONS[along].as_vec2());
                let left = voxels.centre(run[0]).xz() + (outward - along) / 2.0;
                let right = left + along * run.len() as f32;
                let middle = patch.floor_near(left.midpoint(right));
                self.portals.push(Portal {
                    to,
                    left,
                    right,
                    outward,
                    middle,
                });
            }
            corner = side[side.len() - 1];
        }
        patch.portals = first..self.portals.len();
    }

    fn number_islands(&mut self) {
        for first in 0..self.all.len() {
            if self.all[first].island == usize::MAX {
                let reached = bfs_reach(first, |&patch| {
                    self.portals_of(patch).iter().map(|it| it.to)
                });
                for patch in reached.collect::<Vec<_>>() {
                    self.all[patch].island = self.island_count;
                }
                self.island_count += 1;
            }
        }
    }
}

/// Row by row, without `end`.
pub(super) fn rectangle(start: IVec2, end: IVec2) -> impl Iterator<Item = IVec2> {
    (start.y..end.y).flat_map(move |z| (start.x..end.x).map(move |x| IVec2::new(x, z)))
}

/// The cells of a rectangle that starts at `first`, row by row. It is as wide as can be, and then as long.
fn grow(voxels: &Voxels, owners: &Owners, first: Cell, end: IVec2) -> Vec<Cell> {
    let free_neighbour = |cell: Cell, direction: usize| {
        let next = voxels.neighbour(cell, direction)?;
        let is_mutual = voxels.neighbour(next, (direction + 2) % 4) == Some(cell);
        (is_mutual
            && next.at.cmplt(end).all()
            && voxels.is_walkable(next)
            && owners.of(next).is_none())
        .then_some(next)
    };
    let mut cells: Vec<_> =
        std::iter::successors(Some(first), |&it| free_neighbour(it, ALONG_X)).collect();
    let (width, mut row) = (cells.len(), Vec::new());
    loop {
        row.extend(
            cells[cells.len() - width..]
                .iter()
                .map_while(|&it| free_neighbour(it, ALONG_Z)),
        );
        if row.len() < width
            || row
                .windows(2)
                .any(|pair| free_neighbour(pair[0], ALONG_X) != Some(pair[1]))
        {
            return cells;
        }
        cells.append(&mut row);
    }
}
