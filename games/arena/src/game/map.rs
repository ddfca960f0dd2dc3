//! The floor, its walls, and where things appear.

use bevy::prelude::*;
use bevy_gasworks::gasworks::{SimpleSpace, Vector, Wall};
use bevy_gasworks::prelude::*;
use fastrand::Rng;
use serde::Deserialize;

use super::rules::Amount;
use super::{Rules, RulesError};

/// The thickness of the wall around the floor.
const RIM: f32 = 2.0;

/// The room that a scattered start or lair has to each side.
const CLEARANCE: f32 = 1.0;

/// A square floor around the origin. Everything on it is at height 0.
#[derive(Clone, Debug)]
pub struct Map {
    /// The length of each side.
    pub side: f32,
    /// How tall walls are.
    pub wall_height: f32,
    /// The inner walls, in x and z.
    pub walls: Vec<Rect>,
    /// Where players appear.
    pub starts: Vec<Vec3>,
    /// Where potions lie.
    pub pickups: Vec<(ZoneId, Vec3)>,
    /// Where monsters appear, one at a time.
    pub lairs: Vec<(ArchetypeId, Vec3)>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MapTable {
    side: Amount,
    wall_height: Amount,
    #[serde(default)]
    walls: Vec<WallTable>,
    starts: Vec<Vec2>,
    #[serde(default)]
    pickups: Vec<PickupTable>,
    #[serde(default)]
    lairs: Vec<LairTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WallTable {
    from: Vec2,
    to: Vec2,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PickupTable {
    zone: String,
    at: Vec2,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LairTable {
    archetype: String,
    at: Vec2,
}

impl Map {
    pub(super) fn read(content: &Content) -> Result<Self, RulesError> {
        let table: MapTable = content.game("map")?;
        let pickup = |it: &PickupTable| content.find(&it.zone).map(|zone| (zone, on_floor(it.at)));
        let lair = |it: &LairTable| {
            content
                .find(&it.archetype)
                .map(|kind| (kind, on_floor(it.at)))
        };
        let map = Self {
            side: *table.side,
            wall_height: *table.wall_height,
            walls: table
                .walls
                .iter()
                .map(|wall| Rect::from_corners(wall.from, wall.to))
                .collect(),
            starts: table.starts.into_iter().map(on_floor).collect(),
            pickups: table.pickups.iter().map(pickup).collect::<Result<_, _>>()?,
            lairs: table.lairs.iter().map(lair).collect::<Result<_, _>>()?,
        };
        map.check().map(|()| map)
    }

    fn check(&self) -> Result<(), RulesError> {
        if self.starts.is_empty() {
            return Err(RulesError::NoStarts);
        }
        let things = self
            .pickups
            .iter()
            .map(|&(_, at)| at)
            .chain(self.lairs.iter().map(|&(_, at)| at));
        let mut places = things.chain(self.starts.iter().copied());
        places
            .find(|&at| !self.is_open(at, 0.0))
            .map_or(Ok(()), |at| Err(RulesError::Unreachable(at)))
    }

    /// Whether a place is on the floor, and `margin` away from every wall.
    pub fn is_open(&self, place: Vec3, margin: f32) -> bool {
        self.floor().inflate(-margin).contains(place.xz())
            && !self
                .walls
                .iter()
                .any(|wall| wall.inflate(margin).contains(place.xz()))
    }

    /// The same layout at another size, with as many starts and lairs as asked, scattered over it.
    #[must_use]
    pub fn for_crowd(&self, side: f32, starts: usize, lairs: usize, random: &mut Rng) -> Self {
        let scale = side / self.side;
        let stretch = |wall: &Rect| Rect::from_corners(wall.min * scale, wall.max * scale);
        let mut map = Self {
            side,
            walls: self.walls.iter().map(stretch).collect(),
            pickups: self
                .pickups
                .iter()
                .map(|&(zone, at)| (zone, at * scale))
                .collect(),
            ..self.clone()
        };
        let fallback = self.starts[0] * scale;
        let kinds = self.lairs.iter().cycle().take(lairs);
        map.lairs = kinds
            .map(|&(kind, _)| (kind, map.open_place(random).unwrap_or(fallback)))
            .collect();
        map.starts = (0..starts.max(1))
            .map(|_| map.open_place(random).unwrap_or(fallback))
            .collect();
        map
    }

    fn open_place(&self, random: &mut Rng) -> Option<Vec3> {
        let anywhere = |_| on_floor((Vec2::new(random.f32(), random.f32()) - 0.5) * self.side);
        (0..100)
            .map(anywhere)
            .find(|&place| self.is_open(place, CLEARANCE))
    }

    fn floor(&self) -> Rect {
        Rect::from_center_size(Vec2::ZERO, Vec2::splat(self.side))
    }

    pub(super) fn scenery(&self) -> Scenery {
        let (inner, outer) = (self.floor(), self.floor().inflate(RIM));
        let rim = [
            Rect::new(outer.min.x, outer.min.y, inner.min.x, outer.max.y),
            Rect::new(inner.max.x, outer.min.y, outer.max.x, outer.max.y),
            Rect::new(outer.min.x, outer.min.y, outer.max.x, inner.min.y),
            Rect::new(outer.min.x, inner.max.y, outer.max.x, outer.max.y),
        ];
        let (mut space, reach) = (SimpleSpace::default(), self.wall_height / 2.0);
        for Rect { min, max } in rim.iter().chain(&self.walls) {
            space.add_wall(Wall::new(
                Vector::new(min.x, -reach, min.y),
                Vector::new(max.x, reach, max.y),
            ));
        }
        Scenery::new(space)
    }
}

fn on_floor(place: Vec2) -> Vec3 {
    Vec3::new(place.x, 0.0, place.y)
}

/// On a zone that the map placed.
#[derive(Component)]
pub(super) struct Pickup;

pub(super) fn place_pickups(
    placed: Query<(), With<Pickup>>,
    rules: Res<Rules>,
    mut gameplay: Gameplay,
    mut commands: Commands,
) -> Result {
    if placed.is_empty() {
        for &(zone, at) in &rules.map.pickups {
            commands
                .entity(gameplay.place_zone(zone, at)?)
                .insert(Pickup);
        }
    }
    Ok(())
}
