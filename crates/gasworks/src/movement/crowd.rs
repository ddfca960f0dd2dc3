//! Pawns that stand in one another's way.
//!
//! Each pawn moves against the others as its player saw them before any had moved. So a client
//! predicts a bump exactly, and the order of the pawns does not matter. They block only from the side.

use smallvec::SmallVec;

use crate::prediction::{Field, Influence};
use crate::space::KnownActor;
use crate::{ActorId, Body, Host, Overlap, Runtime, Span, Vector};

/// Two pawns that overlap each move apart by this part of the overlap in a tick.
const PUSH: f32 = 0.2;

/// Another pawn, as an upright cylinder.
#[derive(Clone, Copy, Debug)]
pub struct Obstacle {
    centre: Vector,
    radius: f32,
    half_height: f32,
    /// The way to go if both are in the very same place.
    away: Vector,
}

impl Runtime {
    /// The living pawns that an actor could run into in a tick of length `step`. There are none unless
    /// [pawns block](Self::set_pawns_block). Ask for every mover before any has moved.
    pub fn obstacles(&mut self, host: &dyn Host, actor: ActorId, step: Span) -> Vec<Obstacle> {
        let obstacles = self.find_obstacles(host, actor, step).unwrap_or_default();
        if let Some(journal) = self.journal_if_kept().filter(|_| !obstacles.is_empty()) {
            journal.note(actor, Influence::OtherActor, Field::Body);
            journal.note(actor, Influence::OtherActor, Field::Mover);
        }
        obstacles
    }

    fn find_obstacles(&self, host: &dyn Host, id: ActorId, step: Span) -> Option<Vec<Obstacle>> {
        let actor = host
            .actor(id)
            .filter(|it| self.pawns_block() && it.has_avatar())?;
        let (content, space, viewer) = (&self.content().0, host.space(), Some(id));
        let own = space.body_seen_by(id, viewer)?;
        let carried = actor.motion_over(self.now() - step, self.now());
        // One radius more allows for a pawn that starts to walk.
        let stride =
            (own.velocity * step.as_secs() as f32).length() + carried.length() + own.radius;
        let radius = own.radius + stride + 2.0 * content.links.overhang;
        let mut hits = Vec::new();
        space.overlap(
            &Overlap {
                seen_by: viewer,
                ..Overlap::new(own.position, radius)
            },
            &mut hits,
        );
        let mut others: SmallVec<[ActorId; 8]> = hits.iter().filter_map(|hit| hit.actor).collect();
        others.sort_unstable();
        others.dedup();
        let obstacle = |other: ActorId| {
            let known =
                KnownActor::find(host, other).filter(|it| other != id && it.has_avatar())?;
            // Bumping into it would give it away.
            if known.is_hidden_from(&content.tags, actor.team()) {
                return None;
            }
            let body = space.body_seen_by(other, viewer).filter(Body::is_finite)?;
            let def = content.archetype(known.archetype()).body.as_deref();
            if def.is_some_and(|def| def.half_size.is_some()) {
                return None;
            }
            Some(Obstacle {
                centre: body.position,
                radius: body.radius,
                half_height: def.map_or(body.radius, |def| def.stance(body.stance).height / 2.0),
                away: id.way_apart_from(other),
            })
        };
        Some(others.into_iter().filter_map(obstacle).collect())
    }
}

/// What is left of `shift` for a body that slides round the obstacles, and out of those that it overlaps.
pub(super) fn avoid(
    body: &Body,
    half_height: f32,
    shift: Vector,
    obstacles: &[Obstacle],
) -> Vector {
    if obstacles.is_empty() {
        return shift;
    }
    let is_level =
        |it: &&Obstacle| (it.centre.y - body.position.y).abs() < it.half_height + half_height;
    let level = obstacles.iter().filter(is_level);
    let (mut moved, mut left) = (Vector::ZERO, shift.flattened());
    // One turn leads round a pawn. After a second it is wedged between two.
    for _ in 0..2 {
        let touches = level
            .clone()
            .filter_map(|it| it.touched_by(body, moved, left));
        let Some((part, normal)) = touches.min_by(|a, b| a.0.total_cmp(&b.0)) else {
            moved = moved + left;
            break;
        };
        moved = moved + left * part;
        left = left * (1.0 - part);
        left = left - normal * left.dot(normal);
    }
    let pushed = level.fold(moved, |moved, it| moved + it.push(body));
    Vector::new(pushed.x, shift.y, pushed.z)
}

impl Obstacle {
    /// After which part of `shift` a body touches it that has come as far as `moved`, and from which side.
    fn touched_by(&self, body: &Body, moved: Vector, shift: Vector) -> Option<(f32, Vector)> {
        let (offset, reach) = (
            (body.position - self.centre).flattened() + moved,
            body.radius + self.radius,
        );
        let (direction, length) = (shift.direction()?, shift.length());
        let ahead = -offset.dot(direction);
        let half_chord = (reach * reach - (offset.dot(offset) - ahead * ahead)).sqrt();
        let distance = (ahead - half_chord).max(0.0);
        let is_touched = ahead > reach * 1e-3 && half_chord.is_finite() && distance <= length;
        let normal = (offset + direction * distance)
            .direction()
            .filter(|_| is_touched)?;
        Some((distance / length, normal))
    }

    fn push(&self, body: &Body) -> Vector {
        let (offset, reach) = (
            (body.position - self.centre).flattened(),
            body.radius + self.radius,
        );
        // A small overlap is only the rounding of the other's place.
        let overlap = (0.95 * reach - offset.length()).max(0.0);
        offset.direction().unwrap_or(self.away) * (overlap * PUSH)
    }
}

impl ActorId {
    /// A level direction for two that are in the very same place. The other gets the opposite one.
    pub(crate) fn way_apart_from(self, other: Self) -> Vector {
        let (sin, cos) = libm::sincosf((self.index() + other.index()) as f32);
        Vector::new(cos, 0.0, sin) * if self < other { 1.0 } else { -1.0 }
    }
}
