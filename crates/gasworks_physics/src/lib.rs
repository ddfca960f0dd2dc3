#![doc = include_str!("guide.md")]

mod collision;
pub mod generate;
mod navigation;
mod precise;
mod read;

use std::sync::Arc;

use gasworks::Natives;
use gasworks::level::{Agent, Collision, LevelNode, Navigation, Physics, Triangle};
use gasworks::native::SetupError;

pub use navigation::BakeError;
pub use read::LevelError;

/// The default natives, with [`Parry`] as their physics.
pub fn natives() -> Natives {
    Natives::default().physics(Parry)
}

/// Reads glTF, collides with its triangles through parry, and bakes navigation meshes with rerecast.
///
/// Its errors are a [`LevelError`] from reading, and a [`BakeError`] from baking.
#[derive(Clone, Copy, Debug, Default)]
pub struct Parry;

impl Physics for Parry {
    fn read_level<'a>(
        &self,
        file: &[u8],
        buffer: &dyn Fn(&str) -> Option<&'a [u8]>,
    ) -> Result<Vec<LevelNode>, SetupError> {
        Ok(read::level(file, buffer)?)
    }

    fn collision(&self, triangles: &[Triangle]) -> Collision {
        Collision::new(collision::Mesh::new(triangles))
    }

    fn bake(
        &self,
        triangles: &[Triangle],
        agent: Agent,
    ) -> Result<Arc<dyn Navigation>, SetupError> {
        Ok(Arc::new(navigation::NavMesh::bake(triangles, agent)?))
    }
}
