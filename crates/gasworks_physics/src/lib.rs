//! Real levels for Gasworks: it reads glTF files, makes their triangles solid, and finds paths over them.
//! It needs no engine and no renderer, so a server loads a level just as a client does.
//!
//! Give [`natives`] to your content, and a map may name a `.glb` or `.gltf` file as its `level`:
//!
//! ```
//! use gasworks::{Content, Controls, NewActor, Space, Span, Vector, World};
//! use gasworks_physics::generate::LevelBuilder;
//!
//! // A game would export this from Blender, into its content folder.
//! let level = LevelBuilder::default()
//!     .cuboid("Floor", [-10.0, -1.0, -10.0], [10.0, 0.0, 10.0])
//!     .stairs("Stairs", [2.0, 0.0, 0.0], [8.0, 3.0, 0.0], 4.0, 15);
//! let text = r#"
//!     maps.Tower.level = "tower.glb"
//!
//!     [archetypes.Hero]
//!     body = { radius = 0.4, height = 1.8 }
//!     movement = { speed = 5 }
//! "#;
//! let content = Content::builder()
//!     .natives(gasworks_physics::natives())
//!     .toml("game.toml", text)
//!     .file("tower.glb", level.to_glb())
//!     .build()?;
//!
//! let mut world = World::new(content.clone(), 0);
//! world.load_map(content.find("Tower")?)?;
//! let hero = world.spawn(NewActor::new(content.find("Hero")?).with_position(Vector::ZERO))?;
//! let mut controls = Controls::IDLE;
//! controls.set_movement(Vector::new(1.0, 0.0, 0.0));
//! world.actor_mut(hero).control(controls)?;
//! world.advance(Span::SECOND);
//! assert!(world.space().position(hero).unwrap().y > 2.0, "it has climbed the stairs");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! | --- | --- |
//! | Add levels to natives of your own | `natives.physics(`[`Parry`]`)` |
//! | Lead a pawn somewhere | [`gasworks::ai::Navigator`], with [`Map::nav_meshes`](gasworks::Map::nav_meshes) |
//! | Make a level in a test | [`generate::LevelBuilder`] |
//! | Tell why a level is refused | [`LevelError`] and [`BakeError`] |
//!
//! `docs/levels.md` says which parts of glTF count, and gives the limits.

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
