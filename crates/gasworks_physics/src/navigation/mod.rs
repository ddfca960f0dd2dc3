//! Navigation meshes.
//!
//! rerecast cuts a level into [voxels] and finds those that an agent can stand on. They are joined into
//! rectangular [patches], which cover them exactly on any number of storeys. [`links`] adds the jumps and
//! drops between patches. A path is a [search] over the exits of patches, which is then [pulled](straighten) straight.
//!
//! rerecast's own polygons are not used, since it does not close the holes in a region, and gives up on
//! the whole level if one outline crosses itself.

mod links;
mod patches;
mod search;
mod straighten;
mod voxels;

use gasworks::Vector;
use gasworks::level::{Agent, Leaps, Navigation, Triangle, Waypoint};
use glam::Vec3;

use crate::collision::Mesh;
use links::Link;
use patches::{Patches, Portal};
pub use voxels::BakeError;
use voxels::{Grid, Voxels};

/// In cells, and outside any level. From much further away, rounding would make all places equally near.
const FURTHEST_GOAL: Vec3 = Vec3::splat(1e5);

/// All its points are measured in cells from a corner of the level, so it is as exact anywhere.
pub(crate) struct NavMesh {
    grid: Grid,
    patches: Patches,
    /// In the order of the patches that they leave.
    links: Vec<Link>,
    /// For each island, the links that lead to other islands.
    bridges: Vec<Vec<usize>>,
}

/// A point on a patch.
#[derive(Clone, Copy, Debug)]
struct Spot {
    patch: usize,
    point: Vec3,
}

/// A way out of a patch.
#[derive(Clone, Copy)]
enum Exit<'a> {
    Portal(&'a Portal),
    Link(&'a Link),
}

impl NavMesh {
    pub fn bake(triangles: &[Triangle], agent: Agent) -> Result<Self, BakeError> {
        let voxels = Voxels::new(triangles, agent)?;
        let (patches, owners) = Patches::cover(&voxels);
        if patches.all.is_empty() {
            return Err(BakeError::NoGround);
        }
        let links = links::find(&voxels, &patches, &owners, &Mesh::new(triangles));
        let mut bridges = vec![Vec::new(); patches.island_count];
        for (index, link) in links.iter().enumerate() {
            let [from, to] = [link.from, link.to].map(|it| patches.all[it.patch].island);
            if from != to {
                bridges[from].push(index);
            }
        }
        Ok(Self {
            grid: voxels.grid,
            patches,
            links,
            bridges,
        })
    }
}

impl Navigation for NavMesh {
    fn find_path(&self, from: Vector, to: Vector, leaps: Leaps) -> Option<Vec<Waypoint>> {
        if !from.is_finite() || !to.is_finite() {
            return None;
        }
        let from = self.grid.to_cells(from);
        let start = self.ground_near(from)?;
        let to = self.grid.to_cells(to).clamp(-FURTHEST_GOAL, FURTHEST_GOAL);
        let goal = self.reachable_near(to, start, leaps)?;
        let exits = self.search(start, goal, leaps)?;
        Some(self.waypoints(from, start, &exits, goal))
    }

    fn ground(&self) -> Vec<Triangle> {
        let quads = self
            .patches
            .all
            .iter()
            .map(|patch| patch.corners().map(|it| self.grid.to_world(it)));
        quads
            .flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]])
            .collect()
    }
}
