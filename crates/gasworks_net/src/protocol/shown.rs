//! What a client is told of the things that it does not predict.

use gasworks::prediction::ActorView;
use gasworks::prediction::wire::{self, Reader, WireError};
use gasworks::{ActorId, Content, DropView, PlatformId, ProjectileId, Stance, ZoneId};
use serde::{Deserialize, Serialize};

/// A host's own name for one of its objects, such as an entity. This crate only passes it on.
///
/// It is for a host that also replicates objects by itself, and must match the two on a client.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct HostKey(pub u64);

/// Something that a client sees and does not predict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Thing {
    /// Another actor.
    Actor(ActorView),
    /// A projectile of another actor's.
    Projectile {
        /// What kind it is.
        kind: ProjectileId,
        /// Who fired it.
        source: ActorId,
    },
    /// A pickup, an aura or a hazard.
    Zone {
        /// What kind it is.
        kind: ZoneId,
        /// False while a pickup that was taken waits to come back.
        is_active: bool,
        /// What lies there, if it is an item on the ground.
        drop: Option<DropView>,
        /// The only actor that may take it.
        reserved_for: Option<ActorId>,
    },
}

impl Thing {
    /// Its view, if it is an actor.
    pub fn actor(&self) -> Option<&ActorView> {
        match self {
            Self::Actor(view) => Some(view),
            _ => None,
        }
    }
}

/// The state of a snapshot's item: all about it but its pose.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Shown {
    pub shape: Option<Shape>,
    pub key: Option<HostKey>,
    /// Whether this is the last state of an actor that has been despawned.
    pub has_departed: bool,
    pub thing: Thing,
}

/// The parts of a body that seldom change.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Shape {
    /// The object that has the body, if that is a pawn apart from its actor.
    pub pawn: Option<HostKey>,
    pub teleports: u8,
    pub radius: f32,
    pub stance: Stance,
    /// If it rides one, its pose is where it would be if that had not moved.
    pub platform: Option<PlatformId>,
}

impl Shape {
    /// Whether a body of this shape may be shown moving to one of the `next`.
    pub fn continues_as(&self, next: &Self) -> bool {
        (self.pawn, self.teleports) == (next.pawn, next.teleports)
    }
}

impl Shown {
    pub fn decode(bytes: &[u8], content: &Content) -> Result<Self, WireError> {
        let shown: Self = wire::decode(bytes)?;
        let fits = match &shown.thing {
            Thing::Actor(view) => view.fits(content),
            Thing::Projectile { kind, .. } => content.defines(*kind) && !shown.has_departed,
            Thing::Zone { kind, drop, .. } => {
                content.defines(*kind)
                    && drop.is_none_or(|it| content.defines(it.item))
                    && !shown.has_departed
            }
        };
        fits.then_some(shown).ok_or(WireError::Malformed)
    }

    /// The shape alone, which comes first and is quick to read.
    pub fn decode_shape(bytes: &[u8]) -> Option<Shape> {
        Reader(bytes).read().ok()?
    }
}
