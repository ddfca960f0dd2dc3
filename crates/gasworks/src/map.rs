//! Maps: walls, a level, platforms, starts, and the actors and zones that stand there at first.

use std::fmt;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use crate::content::Source;
use crate::level::{Collision, NavMeshes};
use crate::{
    ArchetypeId, Content, ContentErrors, Error, Flaw, MapId, NewActor, ObjectPath, Platform,
    Problem, SimpleSpace, Team, Time, Vector, Wall, Zone, ZoneId,
};

/// What `[maps.NAME]` says. A clone is cheap.
///
/// ```
/// let content = gasworks::Content::from_toml("maps.Yard.starts = [[-3, 0], [3, 0]]")?;
/// let yard = content.map(content.find("Yard")?).unwrap();
/// assert_eq!(yard.starts().len(), 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
pub struct Map(pub(crate) Arc<MapDef>);

#[derive(Default)]
pub(crate) struct MapDef {
    pub name: String,
    pub mode: Option<String>,
    pub scene: Option<ObjectPath>,
    pub walls: Vec<Wall>,
    /// Of its level, without what moves or is only decoration.
    pub mesh: Option<Collision>,
    /// Of all in its level that counts.
    pub level_hash: Option<blake3::Hash>,
    pub nav_meshes: Option<Arc<NavMeshes>>,
    pub platforms: Arc<[Platform]>,
    pub starts: Vec<Spot>,
    pub actors: Vec<PlacedActor>,
    pub zones: Vec<PlacedZone>,
    /// The file that holds its `game` table, if it has one.
    pub game: Option<Source>,
    pub fingerprint: u32,
}

/// A place on a map.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Spot {
    /// Where it is.
    pub position: Vector,
    /// Where whatever stands here looks, 1 long.
    pub facing: Vector,
    /// The team that it is for, or that the thing here is on.
    pub team: Option<Team>,
    /// What the game's code calls it. Several may share a name.
    pub name: Option<String>,
}

/// An actor that a map starts with.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlacedActor {
    /// What it is made from.
    pub archetype: ArchetypeId,
    /// Its level.
    pub level: u16,
    /// The radius of its body.
    pub radius: f32,
    /// Where it stands.
    pub spot: Spot,
}

/// A pickup or another zone that a map starts with.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlacedZone {
    /// What kind it is.
    pub zone: ZoneId,
    /// The level of its effects, in place of the kind's own.
    pub level: Option<f32>,
    /// Where it lies.
    pub spot: Spot,
}

impl PlacedActor {
    /// What to make it from.
    pub fn new_actor(&self) -> NewActor {
        let new = NewActor::new(self.archetype)
            .with_level(self.level)
            .with_position(self.spot.position);
        self.spot.team.into_iter().fold(new, NewActor::with_team)
    }
}

impl PlacedZone {
    /// The zone, as it opens at `now`.
    pub fn new_zone(&self, content: &Content, now: Time) -> Result<Zone, Error> {
        let zone = Zone::new(content, self.zone, self.spot.position, now)?;
        let zone = self.spot.team.into_iter().fold(zone, Zone::with_team);
        Ok(self.level.into_iter().fold(zone, Zone::with_level))
    }
}

impl Content {
    /// A map, unless the id is another content's and too high for this one.
    pub fn map(&self, map: MapId) -> Option<&Map> {
        self.0.maps.get(map)
    }
}

impl Map {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The game mode that it asks for.
    pub fn mode(&self) -> Option<&str> {
        self.0.mode.as_deref()
    }

    /// The asset that shows it.
    pub fn scene(&self) -> Option<&ObjectPath> {
        self.0.scene.as_ref()
    }

    /// What blocks movement, shots and sight.
    pub fn walls(&self) -> &[Wall] {
        &self.0.walls
    }

    /// Whether it has walls or a level.
    pub fn has_collision(&self) -> bool {
        !self.0.walls.is_empty() || self.0.mesh.is_some()
    }

    /// What finds ways through it. `None` if it has nothing to go round, or the game has registered no
    /// [physics](crate::Natives::physics).
    pub fn nav_meshes(&self) -> Option<&Arc<NavMeshes>> {
        self.0.nav_meshes.as_ref()
    }

    /// A space that has its walls and its level.
    pub fn space(&self) -> SimpleSpace {
        let mut space = SimpleSpace::default();
        self.walls().iter().for_each(|&wall| space.add_wall(wall));
        space.set_mesh(self.0.mesh.clone());
        space
    }

    /// Where players may appear.
    pub fn starts(&self) -> &[Spot] {
        &self.0.starts
    }

    /// The actors that it starts with.
    pub fn actors(&self) -> &[PlacedActor] {
        &self.0.actors
    }

    /// Its pickups, and then its other zones.
    pub fn zones(&self) -> &[PlacedZone] {
        &self.0.zones
    }

    /// A short hash of its name and all that it says. When two contents differ, as a server's and a
    /// client's may, it tells in which map.
    pub fn fingerprint(&self) -> u32 {
        self.0.fingerprint
    }

    /// Reads the game's own table `[maps.NAME.game]`. A missing table reads as an empty one.
    ///
    /// This parses the file again, so call it once for each load of the map.
    pub fn game<T: DeserializeOwned>(&self) -> Result<T, ContentErrors> {
        let name = self.name();
        let read = match &self.0.game {
            Some(source) => source.table_at(&["maps", name, "game"]),
            None => toml::from_str("").map_err(|error: toml::de::Error| {
                let why = format!("no file has `[maps.{name}.game]`: {}", error.message());
                Problem::about("content", Flaw::Invalid(why))
            }),
        };
        read.map_err(ContentErrors::from)
    }
}

impl fmt::Debug for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Map({})", self.name())
    }
}
