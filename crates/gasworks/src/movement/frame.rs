//! Every body at one tick.

use std::sync::{Arc, OnceLock};

use super::Grid;
use crate::{ActorId, Body, Ride, Stance, Time, Vector};

/// Actors with a higher index are found by a search, so that one odd id cannot make a huge table.
const LARGEST_TABLE: usize = 1 << 20;

/// A body that just touches a query is still left to the exact test.
const ROUNDING_MARGIN: f32 = 1.01;

/// An actor's body, as a [`BodyHistory`](crate::BodyHistory) needs to know it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TrackedBody {
    pub(super) actor: ActorId,
    pub(super) position: Vector,
    pub(super) facing: Vector,
    pub(super) radius: f32,
    pub(super) ride: Option<Ride>,
    pawn: u64,
    teleports: u8,
    stance: Stance,
}

impl TrackedBody {
    /// The body of an actor.
    pub fn new(actor: ActorId, body: &Body) -> Self {
        Self {
            actor,
            position: body.position,
            radius: body.radius,
            pawn: 0,
            teleports: body.teleports,
            facing: body.facing,
            stance: body.stance,
            ride: body.ride,
        }
    }

    /// Names the pawn by any number, where an actor can change pawns. It cannot be hit where an
    /// earlier one was.
    #[must_use]
    pub fn of_pawn(self, pawn: u64) -> Self {
        Self { pawn, ..self }
    }

    /// The same pawn with another body.
    pub(super) fn with_body(self, body: &Body) -> Self {
        Self::new(self.actor, body).of_pawn(self.pawn)
    }

    /// Whether it has come to be `later` by moving, rather than by a teleport or a new pawn.
    pub(super) fn continues_as(&self, later: &Self) -> bool {
        (self.pawn, self.teleports) == (later.pawn, later.teleports)
    }

    pub(super) fn has_teleported_to(&self, later: &Self) -> bool {
        self.pawn == later.pawn && self.teleports != later.teleports
    }

    pub(super) fn is_solid(&self) -> bool {
        self.radius > 0.0
    }

    pub(super) fn to_body(self) -> Body {
        let mut body = Body::new(self.position, self.radius);
        body.teleports = self.teleports;
        (body.facing, body.stance, body.ride) = (self.facing, self.stance, self.ride);
        body
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Frame {
    pub at: Time,
    bodies: Vec<TrackedBody>,
    /// Where in `bodies` an actor is, by the index of its id. Frames share it until that changes.
    slots: Arc<Vec<u32>>,
    /// These two are worked out when a query first needs them.
    index: OnceLock<Index>,
    longest_step: OnceLock<f32>,
}

#[derive(Clone, Debug)]
struct Index {
    /// Holds places in `bodies`.
    grid: Grid<u32>,
    largest_radius: f32,
}

impl Frame {
    /// Takes other bodies, and keeps its index if they are the same. Tells whether they differ.
    pub fn replace(&mut self, bodies: impl Iterator<Item = TrackedBody>) -> bool {
        let (mut count, mut has_changed) = (0, false);
        bodies.for_each(|body| {
            self.set_slot(body.actor, count as u32);
            match self.bodies.get_mut(count) {
                Some(old) => has_changed |= std::mem::replace(old, body) != body,
                None => {
                    has_changed = true;
                    self.bodies.push(body);
                }
            }
            count += 1;
        });
        has_changed |= count < self.bodies.len();
        if has_changed {
            self.bodies.truncate(count);
            self.index.take();
        }
        has_changed
    }

    fn set_slot(&mut self, actor: ActorId, slot: u32) {
        let index = actor.index();
        if index < LARGEST_TABLE && self.slots.get(index) != Some(&slot) {
            let slots = Arc::make_mut(&mut self.slots);
            slots.resize(slots.len().max(index + 1), u32::MAX);
            slots[index] = slot;
        }
    }

    /// A copy, as the frame of the tick that ends `at`.
    pub fn copy_for(&self, at: Time) -> Self {
        Self {
            at,
            bodies: self.bodies.clone(),
            slots: self.slots.clone(),
            ..Self::default()
        }
    }

    fn slot(&self, actor: ActorId) -> Option<usize> {
        let slot = match actor.index() < LARGEST_TABLE {
            true => *self.slots.get(actor.index())? as usize,
            false => self.bodies.iter().position(|it| it.actor == actor)?,
        };
        (self.bodies.get(slot)?.actor == actor).then_some(slot)
    }

    pub fn find(&self, actor: ActorId) -> Option<TrackedBody> {
        Some(self.bodies[self.slot(actor)?])
    }

    pub fn teleport(&mut self, actor: ActorId, position: Vector) {
        if let Some(slot) = self.slot(actor) {
            let body = &mut self.bodies[slot];
            (body.position, body.teleports) = (position, body.teleports.wrapping_add(1));
            body.ride = None;
            self.index.take();
        }
    }

    /// Visits each solid body within `reach` of the box between two points, and some near it.
    pub fn for_each_near(&self, ends: [Vector; 2], reach: f32, mut visit: impl FnMut(TrackedBody)) {
        let index = self.index.get_or_init(|| {
            let solid = || self.bodies.iter().zip(0..).filter(|(it, _)| it.is_solid());
            Index {
                grid: Grid::new(solid().map(|(it, slot)| (it.position, slot)).collect()),
                largest_radius: solid().map(|(it, _)| it.radius).fold(0.0, f32::max),
            }
        });
        let reach = reach + index.largest_radius;
        let (low, high) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
        index.grid.for_each_near(ends, reach, |position, slot| {
            // A cell is much larger than most queries, and rewinding a body is slow.
            let outside = (low - position).max(position - high);
            if outside.x.max(outside.y).max(outside.z) <= reach * ROUNDING_MARGIN {
                visit(self.bodies[slot as usize]);
            }
        });
    }

    /// The farthest that any body has moved since the frame before this one.
    pub fn longest_step(&self, before: &Self) -> f32 {
        *self.longest_step.get_or_init(|| {
            let steps = self.bodies.iter().filter_map(|body| {
                let was = before.find(body.actor).filter(|it| it.continues_as(body))?;
                Some(was.position.distance(body.position))
            });
            steps.fold(0.0, f32::max)
        })
    }
}
