//! A map as seen from above.

use bevy::prelude::*;
use bevy_gasworks::gasworks::{Map, Wall};
use bevy_gasworks::prelude::*;
use serde::Deserialize;

use super::rules::Amount;
use super::{Rules, RulesError};

/// The floor plan of the open map, in x and z. Everything on it is at height 0.
#[derive(Resource, Clone, Debug)]
pub struct Layout {
    /// Where one can walk, but for walls. Its centre is the origin.
    pub floor: Rect,
    /// The walls, and the rim that lies around the floor.
    pub walls: Vec<Rect>,
    /// What teams fight over, in the mode that has them do so.
    pub point: Option<Point>,
}

/// A circle on the floor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    /// Its centre.
    pub at: Vec3,
    /// Its radius.
    pub radius: f32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LayoutTable {
    floor: [Amount; 2],
    point: Option<PointTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PointTable {
    at: Vec2,
    radius: Amount,
}

impl Layout {
    pub(super) fn read(map: &Map) -> Result<Self, RulesError> {
        let LayoutTable { floor, point } = map.game()?;
        let layout = Self {
            floor: Rect::from_center_size(Vec2::ZERO, floor.map(|side| *side).into()),
            walls: map.walls().iter().map(footprint).collect(),
            point: point.map(|PointTable { at, radius }| Point {
                at: Vec3::new(at.x, 0.0, at.y),
                radius: *radius,
            }),
        };
        layout.check(map).map(|()| layout)
    }

    fn check(&self, map: &Map) -> Result<(), RulesError> {
        let name = map.name().to_owned();
        if map.starts().is_empty() {
            return Err(RulesError::NoStarts(name));
        }
        let actors = map.actors().iter().map(|actor| &actor.spot);
        let zones = map.zones().iter().map(|zone| &zone.spot);
        let spots = map.starts().iter().chain(actors).chain(zones);
        let mut places = spots.map(|spot| spot.position.to_vec3());
        match places.find(|&at| at.y != 0.0 || !self.is_open(at, 0.0)) {
            Some(at) => Err(RulesError::Unreachable(name, at)),
            None => Ok(()),
        }
    }

    /// Whether a place is on the floor, and `margin` away from every wall.
    pub fn is_open(&self, place: Vec3, margin: f32) -> bool {
        let covers = |wall: &Rect| wall.inflate(margin).contains(place.xz());
        self.floor.inflate(-margin).contains(place.xz()) && !self.walls.iter().any(covers)
    }
}

impl Point {
    /// Whether a place is inside.
    pub fn contains(&self, place: Vec3) -> bool {
        place.distance(self.at) <= self.radius
    }
}

/// Draws up the open map, whenever `E` happens.
pub(super) fn survey<E: Event, B: Bundle>(
    _: On<E, B>,
    (map, rules): (Option<Res<CurrentMap>>, Res<Rules>),
    mut commands: Commands,
) {
    if let Some(map) = map
        && let Some(layout) = rules.layout(map.name())
    {
        commands.insert_resource(layout.clone());
    }
}

pub(super) fn forget(_: On<Remove, CurrentMap>, mut commands: Commands) {
    commands.remove_resource::<Layout>();
}

/// A wall as seen from above, in x and z.
fn footprint(wall: &Wall) -> Rect {
    Rect::from_corners(wall.min().to_vec3().xz(), wall.max().to_vec3().xz())
}
