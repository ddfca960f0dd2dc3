//! Levels made of triangles: what the rules need from a physics library.
//!
//! A map's `level` names a glTF file. The core reads no such file and has no geometry of its own, so
//! a game that has one registers a [`Physics`], such as that of `gasworks_physics`, with
//! [`Natives::physics`](crate::Natives::physics).

mod rides;

use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use crate::native::SetupError;
use crate::{Space, Vector, Wall};
pub(crate) use rides::RideLink;
use rides::WithRides;

/// Three corners, counter-clockwise as seen from the outside.
pub type Triangle = [Vector; 3];

/// Reads levels, and makes them solid and walkable.
pub trait Physics: Send + Sync + 'static {
    /// The nodes of a `.glb` or `.gltf` file, each after its parent. `buffer` gives the bytes of another
    /// file that it names, by the URI as it is written.
    fn read_level<'a>(
        &self,
        file: &[u8],
        buffer: &dyn Fn(&str) -> Option<&'a [u8]>,
    ) -> Result<Vec<LevelNode>, SetupError>;

    /// A space whose walls are these triangles, from both sides.
    fn collision(&self, triangles: &[Triangle]) -> Collision;

    /// Finds where on these triangles an agent can go.
    fn bake(&self, triangles: &[Triangle], agent: Agent)
    -> Result<Arc<dyn Navigation>, SetupError>;
}

/// One node of a level's file, in the coordinates of the world.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LevelNode {
    /// It is empty if the node has none.
    pub name: String,
    /// Its parent's place in the list.
    pub parent: Option<usize>,
    /// Where its origin is.
    pub position: Vector,
    /// The way that its front faces, 1 long.
    pub facing: Vector,
    /// Those of its own mesh.
    pub triangles: Vec<Triangle>,
}

/// The walls of a mesh. A clone is cheap.
#[derive(Clone)]
pub struct Collision(Arc<dyn Space + Send + Sync>);

impl Collision {
    /// Only the walls of `space` count.
    pub fn new(space: impl Space + Send + Sync + 'static) -> Self {
        Self(Arc::new(space))
    }
}

impl Deref for Collision {
    type Target = dyn Space + Send + Sync;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

/// A mesh is content, and no part of a world's state, so all are equal.
impl PartialEq for Collision {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for Collision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Collision")
    }
}

/// The size of a walker, which a navigation mesh is baked for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Agent {
    /// Of its capsule.
    pub radius: f32,
    /// From its feet to the top of its head.
    pub height: f32,
    /// The highest step that it walks up.
    pub step: f32,
    /// The steepest slope that it walks up, in degrees.
    pub slope: f32,
}

/// What a walker can do besides walking. The default is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Leaps {
    /// How high it can jump.
    pub jump_height: f32,
    /// How far it can jump on the level.
    pub jump_distance: f32,
    /// How far down it dares to drop.
    pub drop: f32,
}

/// Finds ways for agents of one size.
pub trait Navigation: Send + Sync {
    /// The turns of a short way between two places, at the height of the feet and without the start.
    ///
    /// Either place may be a little off the walkable ground. If `to` cannot be reached, the way ends
    /// as near to it as can be. `None` if there is no ground near `from`.
    fn find_path(&self, from: Vector, to: Vector, leaps: Leaps) -> Option<Vec<Waypoint>>;

    /// The ground that the agent's centre can be over, for drawing. By default there is none to show.
    fn ground(&self) -> Vec<Triangle> {
        Vec::new()
    }
}

/// The end of one straight leg of a path.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Waypoint {
    /// Where the feet are.
    pub position: Vector,
    /// How to get here from the waypoint before.
    pub leg: Leg,
}

/// A way to get from one waypoint to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Leg {
    /// Along the ground.
    Walk,
    /// Up onto a ledge, or across a gap.
    Jump,
    /// Off a ledge.
    Drop,
    /// Up by a lift or a jump pad, which the waypoint before is on.
    Ride,
}

/// A level's navigation meshes. One is baked for each size of agent, when it is first asked for.
pub struct NavMeshes {
    physics: Arc<dyn Physics>,
    triangles: Vec<Triangle>,
    baked: Mutex<Vec<(Agent, Option<f32>, Baked)>>,
    rides: Vec<RideLink>,
}

type Baked = Result<Arc<dyn Navigation>, Arc<str>>;

impl NavMeshes {
    /// For a level of these triangles. A map has [its own](crate::Map::nav_meshes).
    pub fn new(physics: Arc<dyn Physics>, triangles: Vec<Triangle>) -> Self {
        Self {
            physics,
            triangles,
            baked: Mutex::default(),
            rides: Vec::new(),
        }
    }

    pub(crate) fn with_rides(self, rides: Vec<RideLink>) -> Self {
        Self { rides, ..self }
    }

    /// The triangles that the meshes are baked from.
    pub fn triangles(&self) -> &[Triangle] {
        &self.triangles
    }

    /// The mesh for an agent that walks on the level's floors, or why there is none.
    pub fn on_foot(&self, agent: Agent) -> Result<Arc<dyn Navigation>, Arc<str>> {
        self.bake(agent, None)
    }

    /// The same for an agent without gravity, whose centre is at height 0 and who needs no floor.
    pub fn afloat(&self, agent: Agent) -> Result<Arc<dyn Navigation>, Arc<str>> {
        self.bake(agent, Some(-agent.height / 2.0))
    }

    fn bake(&self, agent: Agent, floor: Option<f32>) -> Baked {
        let mut baked = self.baked.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((.., mesh)) = baked
            .iter()
            .find(|(known, at, _)| (*known, *at) == (agent, floor))
        {
            return mesh.clone();
        }
        let mut triangles = self.triangles.clone();
        triangles.extend(
            floor
                .into_iter()
                .flat_map(|height| self.floor(height, 16.0 * agent.radius)),
        );
        let mut mesh: Baked = self
            .physics
            .bake(&triangles, agent)
            .map_err(|why| why.to_string().into());
        if floor.is_none() && !self.rides.is_empty() {
            let rides = self.rides.clone();
            mesh = mesh.map(|mesh| Arc::new(WithRides { mesh, rides, agent }) as _);
        }
        baked.push((agent, floor, mesh.clone()));
        mesh
    }

    /// It reaches `margin` past everything else.
    fn floor(&self, height: f32, margin: f32) -> [Triangle; 2] {
        let bounds = bounds_of(&self.triangles).unwrap_or(Wall::new(Vector::ZERO, Vector::ZERO));
        let (min, max) = (bounds.min(), bounds.max());
        let corner = |x, z| Vector::new(x, height, z);
        let (west, east, north, south) = (
            min.x - margin,
            max.x + margin,
            min.z - margin,
            max.z + margin,
        );
        quad([
            corner(west, north),
            corner(west, south),
            corner(east, south),
            corner(east, north),
        ])
    }
}

/// The box around some triangles, if there are any.
pub(crate) fn bounds_of(triangles: &[Triangle]) -> Option<Wall> {
    let corners = triangles.iter().flatten().copied();
    Some(Wall::new(
        corners.clone().reduce(Vector::min)?,
        corners.reduce(Vector::max)?,
    ))
}

fn quad([a, b, c, d]: [Vector; 4]) -> [Triangle; 2] {
    [[a, b, c], [a, c, d]]
}

impl Wall {
    /// Its six sides.
    pub fn triangles(&self) -> [Triangle; 12] {
        const SIDES: [[u8; 4]; 6] = [
            [2, 6, 7, 3],
            [0, 1, 5, 4],
            [0, 4, 6, 2],
            [1, 3, 7, 5],
            [0, 2, 3, 1],
            [4, 5, 7, 6],
        ];
        let (min, max) = (self.min(), self.max());
        // The bits of a corner's number say on which axes it is at the high end.
        let corner = |number: u8| {
            let pick = |bit: u8, low, high| if number & bit == 0 { low } else { high };
            Vector::new(
                pick(1, min.x, max.x),
                pick(2, min.y, max.y),
                pick(4, min.z, max.z),
            )
        };
        std::array::from_fn(|index| quad(SIDES[index / 2].map(corner))[index % 2])
    }
}
