//! Maps, and what is placed in them.

use super::definition;
use super::words::{Keyword, PlatformStart};
use crate::grammar::Key;
use crate::grammar::shape::Shape::*;
use crate::grammar::shape::*;

crate::keys! {
    pub(crate) enum MapKey {
        /// The game mode for this map.
        Mode = "mode": Text;
        /// The object path of what is drawn: `package.asset`.
        Scene = "scene": Text;
        /// Boxes that block movement, sight and shots.
        Walls = "walls": list(wall());
        /// A `.glb` or `.gltf` file, from this file's folder. Its meshes block as walls do.
        Level = "level": Text;
        /// The nodes of the level that block nothing. A name may end in `*`.
        Decoration = "decoration": names();
        /// Lifts, doors and jump pads.
        Platforms = "platforms": list(table_with_one_of::<PlatformShapeKey>(&[PlatformKey::declarations()]));
        /// Ways that paths may take by standing on a lift or a jump pad.
        Rides = "rides": list(table(&[RideKey::declarations()]));
        /// Where players appear.
        Starts = "starts": list(either([Numbers(2, 3), table_with_one_of::<PlaceKey>(&[SpotKey::declarations()])]));
        /// Who is there from the start.
        Actors = "actors": list(placed::<PlacedActorKey>());
        /// Zones that are consumed.
        Pickups = "pickups": list(placed::<PlacedZoneKey>());
        /// Other zones.
        Zones = "zones": list(placed::<PlacedZoneKey>());
        /// The game's own keys for this map.
        Game = "game": named(Anything);
    }

    /// The keys of a wall.
    pub enum WallKey {
        /// One corner: `[x, y, z]`, with y up.
        From = "from": VECTOR, required;
        /// The opposite corner.
        To = "to": VECTOR, required;
    }

    /// A platform has one of these.
    pub(crate) enum PlatformShapeKey {
        /// A box between two corners.
        Box = "box": wall();
        /// A node of the level, whose mesh then moves. A name may end in `*`.
        Node = "node": Text;
    }

    pub(crate) enum PlatformKey {
        /// From its starting place to its other end: `[x, y, z]`.
        Move = "move": VECTOR;
        /// The seconds that it takes one way.
        Duration = "duration": NotNegative;
        /// In place of `move`: it stays put, and throws whoever stands on it at this velocity.
        Launch = "launch": VECTOR;
        /// The seconds that it stays at each end.
        Wait = "wait": NotNegative, default 1;
        /// What sets it going. The default is `"always"`.
        Trigger = "trigger": words(PlatformStart::WORDS);
        /// How near a pawn must be, for the trigger `"near"`.
        Range = "range": NotNegative, default 2;
        /// For the game to find it by.
        Name = "name": Text;
    }

    pub(crate) enum RideKey {
        /// Where the feet wait to be carried up: `[x, y, z]`.
        From = "from": VECTOR, required;
        /// Where they step off or land.
        To = "to": VECTOR, required;
    }

    /// A spot has one of these.
    pub(crate) enum PlaceKey {
        /// `[x, y, z]`, or `[x, z]` at height 0.
        At = "at": Numbers(2, 3);
        /// The name of a node of the level. One that ends in `*` gives a spot for each node that starts so.
        Node = "node": Text;
    }

    pub(crate) enum SpotKey {
        /// In degrees, from +X towards +Z.
        Facing = "facing": Number;
        /// Whose it is.
        Team = "team": TEAM;
        /// For the game to find it by.
        Name = "name": Text;
    }

    pub(crate) enum PlacedActorKey {
        /// What it is.
        Archetype = "archetype": Text, required;
        Level = "level": COUNT, default 1;
        /// Of its body. The default is that of its archetype's `body`, or else 0.5.
        Radius = "radius": NotNegative;
    }

    pub(crate) enum PlacedZoneKey {
        /// What it is.
        Zone = "zone": Text, required;
        /// Of its effects.
        Level = "level": Number;
    }
}

pub(super) fn map() -> Shape {
    definition(&[MapKey::declarations()])
}

/// A wall: a box between two corners.
pub fn wall() -> Shape {
    table(&[WallKey::declarations()])
}

fn placed<What: Key>() -> Shape {
    table_with_one_of::<PlaceKey>(&[What::declarations(), SpotKey::declarations()])
}
