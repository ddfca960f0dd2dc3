//! `[maps]`.

use std::sync::Arc;

use super::levels::{Level, heading};
use super::platforms::{MAX_PLATFORMS, platforms, ride};
use super::{ContentReader, Fields, FromNode};
use crate::content::keys::maps::{
    MapKey, PlaceKey, PlacedActorKey, PlacedZoneKey, SpotKey, WallKey,
};
use crate::content::node::{Entry, Location, Node, hash_entries, hash_text};
use crate::grammar::Key;
use crate::level::NavMeshes;
use crate::map::MapDef;
use crate::{
    ArchetypeId, Map, ObjectPath, PlacedActor, PlacedZone, Spot, Team, Vector, Wall, ZoneId,
};

/// Every query looks at every wall, and so does the check of every start and actor.
const MAX_WALLS: usize = 10_000;
const MAX_PLACED: usize = 16_384;
/// A path may search twice more for each.
const MAX_RIDES: usize = 32;

const ALONG_X: Vector = Vector::new(1.0, 0.0, 0.0);
const USUAL_RADIUS: f32 = 0.5;

impl FromNode for Map {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        let (name, entries) = (reader.current.name, reader.entries(node)?);
        if name.contains(['?', ':']) {
            let why = "a map's name cannot contain `?` or `:`, which have a meaning in URLs";
            reader.report(node.at, why);
        }
        let def = reader.definition(node, |fields| {
            let walls = list(fields, MapKey::Walls, MAX_WALLS, |r, it| {
                Some([wall(r, it)?])
            });
            let mut level = fields
                .with(MapKey::Level, ContentReader::level)
                .unwrap_or_default();
            let level_hash = level.hash();
            let platforms = list(fields, MapKey::Platforms, MAX_PLATFORMS, |r, it| {
                platforms(r, it, &mut level)
            });
            let rides = list(fields, MapKey::Rides, MAX_RIDES, |r, it| {
                Some([ride(r, it)?])
            });
            if !fields.has(MapKey::Platforms) {
                fields.reject(&[MapKey::Rides], "has no meaning without `platforms`");
            }
            let mut site = Site {
                walls: &walls,
                level: &mut level,
            };
            let starts = list(fields, MapKey::Starts, MAX_PLACED, |r, it| {
                site.starts(r, it)
            });
            let actors = list(fields, MapKey::Actors, MAX_PLACED, |r, it| {
                site.actors(r, it)
            });
            let mut zones = list(fields, MapKey::Pickups, MAX_PLACED, |r, it| {
                site.pickups(r, it)
            });
            zones.extend(list(fields, MapKey::Zones, MAX_PLACED, |r, it| {
                site.zones(r, it)
            }));
            fields.with(MapKey::Decoration, |reader, node| {
                reader.list(node, |reader, name| level.take(reader, name))
            });

            let (physics, solid) = (fields.reader.natives.physics.as_ref(), level.into_solid());
            let mesh = physics
                .zip(solid.as_ref())
                .map(|(physics, solid)| physics.collision(solid));
            let nav_meshes = physics
                .filter(|_| solid.is_some() || !walls.is_empty())
                .map(|physics| {
                    let mut triangles = solid.unwrap_or_default();
                    triangles.extend(walls.iter().flat_map(Wall::triangles));
                    Arc::new(NavMeshes::new(physics.clone(), triangles).with_rides(rides))
                });
            MapDef {
                name: name.into(),
                mode: fields.get(MapKey::Mode),
                scene: fields.get(MapKey::Scene),
                game: fields.with(MapKey::Game, |reader, table| {
                    reader.entries(table)?;
                    Some(reader.document.source_for_game(table.at))
                }),
                fingerprint: fingerprint(name, entries, level_hash),
                mesh,
                level_hash,
                nav_meshes,
                platforms: platforms.into(),
                walls,
                starts,
                actors,
                zones,
            }
        });
        def.map(Arc::new).map(Self)
    }
}

impl FromNode for ObjectPath {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        match reader.text(node, "an object path")?.parse::<Self>() {
            Ok(path) => Some(path),
            Err(error) => reader.fail(node.at, error.to_string()),
        }
    }
}

fn fingerprint(name: &str, entries: &[Entry], level: Option<blake3::Hash>) -> u32 {
    let mut hasher = blake3::Hasher::new();
    hash_text(&mut hasher, name);
    hash_entries(&mut hasher, entries);
    if let Some(level) = level {
        hasher.update(level.as_bytes());
    }
    let [a, b, c, d, ..] = *hasher.finalize().as_bytes();
    u32::from_le_bytes([a, b, c, d])
}

/// One item of the list may give several things.
fn list<Things: IntoIterator>(
    fields: &mut Fields,
    key: MapKey,
    most: usize,
    mut read: impl FnMut(&mut ContentReader, &Node) -> Option<Things>,
) -> Vec<Things::Item> {
    let too_many = format!("a map may have {most} `{}` at most", key.name());
    let things = fields.with(key, |reader, node| {
        if let Some(extra) = node.items().get(most) {
            return reader.fail(extra.at, too_many);
        }
        let mut things = Vec::new();
        for item in node.items() {
            things.extend(read(reader, item).into_iter().flatten());
            if things.len() > most {
                return reader.fail(item.at, too_many);
            }
        }
        Some(things)
    });
    things.unwrap_or_default()
}

fn place(reader: &mut ContentReader, node: &Node) -> Option<Vector> {
    match node.items() {
        [x, z] => Some(Vector::new(reader.read(x)?, 0.0, reader.read(z)?)),
        [x, y, z] => Some([reader.read(x)?, reader.read(y)?, reader.read(z)?].into()),
        _ => reader.fail(node.at, "a place is `[x, y, z]`, or `[x, z]` at height 0"),
    }
}

pub(super) fn vector(reader: &mut ContentReader, node: &Node) -> Option<Vector> {
    match node.items() {
        [_, _, _] => place(reader, node),
        _ => reader.fail(node.at, "this is three numbers in brackets"),
    }
}

pub(super) fn wall(reader: &mut ContentReader, node: &Node) -> Option<Wall> {
    let corner = |reader: &mut ContentReader, node: &Node| match node.items() {
        [_, _, _] => place(reader, node),
        _ => reader.fail(node.at, "a wall's corner is `[x, y, z]`"),
    };
    let (from, to) = reader.table(node, |fields| {
        let from = fields.with(WallKey::From, corner);
        Some((from, fields.with(WallKey::To, corner)))
    })?;
    Some(Wall::new(from?, to?))
}

/// What the spots of a map are placed in.
struct Site<'a> {
    walls: &'a [Wall],
    level: &'a mut Level,
}

impl Site<'_> {
    /// One for `at`, or one for each node that is named.
    fn spots(&mut self, fields: &mut Fields) -> Option<Vec<Spot>> {
        let facing = fields.get::<f32>(SpotKey::Facing).map(|degrees| {
            let angle = degrees.to_radians();
            Vector::new(libm::cosf(angle), 0.0, libm::sinf(angle))
        });
        let team = fields.with(SpotKey::Team, |reader, node| {
            reader.whole(node, 0, u8::MAX.into())
        });
        let name: Option<String> = fields.get(SpotKey::Name);
        let spot = |position, own_facing, own_name| Spot {
            position,
            facing: facing.unwrap_or(own_facing),
            team: team.map(|team| Team(team as u8)),
            name: name.clone().or(own_name),
        };
        Some(match fields.need_one_of()? {
            (PlaceKey::At, node) => vec![spot(place(fields.reader, node)?, ALONG_X, None)],
            (PlaceKey::Node, name) => {
                let nodes = self.level.take(fields.reader, name)?.into_iter();
                nodes
                    .map(|node| spot(node.position, heading(&node), Some(node.name)))
                    .collect()
            }
        })
    }

    fn starts(&mut self, reader: &mut ContentReader, node: &Node) -> Option<Vec<Spot>> {
        let spots = match node.as_table() {
            Some(_) => reader.table(node, |fields| Some(self.spots(fields)))??,
            None => vec![Spot {
                position: place(reader, node)?,
                facing: ALONG_X,
                team: None,
                name: None,
            }],
        };
        spots
            .iter()
            .try_for_each(|spot| check_clear(reader, node.at, spot, self.walls))?;
        Some(spots)
    }

    fn actors(&mut self, reader: &mut ContentReader, node: &Node) -> Option<Vec<PlacedActor>> {
        let (archetype, level, radius, spots) = reader.table(node, |fields| {
            let level = fields.with(PlacedActorKey::Level, ContentReader::count);
            let radius = fields.with(PlacedActorKey::Radius, ContentReader::not_negative);
            let archetype = fields.get::<ArchetypeId>(PlacedActorKey::Archetype);
            if fields.reader.content.archetype(archetype).movement.is_some() {
                fields.reject(&[PlacedActorKey::Radius], "has no meaning for an archetype with a `movement`, which has that of its `body`");
            }
            Some((archetype, level, radius, self.spots(fields)))
        })?;
        spots
            .as_ref()?
            .iter()
            .try_for_each(|spot| check_clear(reader, node.at, spot, self.walls))?;
        let own_radius = reader
            .content
            .archetype(archetype)
            .body
            .as_ref()
            .map(|body| body.radius);
        let (archetype, radius) = (archetype?, radius.or(own_radius).unwrap_or(USUAL_RADIUS));
        let actor = |spot| PlacedActor {
            archetype,
            level: level.unwrap_or_default(),
            radius,
            spot,
        };
        Some(spots?.into_iter().map(actor).collect())
    }

    fn zones(&mut self, reader: &mut ContentReader, node: &Node) -> Option<Vec<PlacedZone>> {
        let (zone, level, spots) = reader.table(node, |fields| {
            let zone = fields.get::<ZoneId>(PlacedZoneKey::Zone);
            Some((zone, fields.get(PlacedZoneKey::Level), self.spots(fields)))
        })?;
        let zone = zone?;
        Some(
            spots?
                .into_iter()
                .map(|spot| PlacedZone { zone, level, spot })
                .collect(),
        )
    }

    fn pickups(&mut self, reader: &mut ContentReader, node: &Node) -> Option<Vec<PlacedZone>> {
        let pickups = self.zones(reader, node)?;
        for pickup in &pickups {
            if !reader.content.zones[pickup.zone].consumed {
                let name = reader.content.name(pickup.zone);
                let why = format!(
                    "`{name}` lacks `consumed = true`; give it that, or list it in `zones`"
                );
                return reader.fail(node.at, why);
            }
            check_clear(reader, node.at, &pickup.spot, self.walls)?;
        }
        Some(pickups)
    }
}

fn check_clear(
    reader: &mut ContentReader,
    at: Location,
    spot: &Spot,
    walls: &[Wall],
) -> Option<()> {
    let point = <[f32; 3]>::from(spot.position);
    let corners = |wall: &Wall| [wall.min(), wall.max()].map(<[f32; 3]>::from);
    let encloses = |[min, max]: &[[f32; 3]; 2]| {
        (0..3).all(|axis| min[axis] < point[axis] && point[axis] < max[axis])
    };
    match walls.iter().map(corners).find(encloses) {
        Some([min, max]) => reader.fail(
            at,
            format!("this is inside the wall from {min:?} to {max:?}"),
        ),
        None => Some(()),
    }
}
