//! Starting and ending an actor's motions, and watching those that have a goal or may be blocked.

use super::Motion;
use crate::ability::ScriptStart;
use crate::cause::Via;
use crate::movement::slide;
use crate::runtime::{Action, HostOrder, Operation};
use crate::space::{KnownActor, first_wall};
use crate::{ActorId, Body, CapsuleSweep, Cause, Hit, Payload, Space, Span, Sweep, Vector};

/// An actor keeps this many motions. Past that, the oldest gives way.
pub(crate) const MAX_MOTIONS: usize = 16;
/// A motion that has been over for this long has no part in any tick to come.
const LONGEST_TICK: Span = Span::per_tick(4);
/// A wall blocks a move that meets it within 60° of head-on. Others slide along it.
const HEAD_ON: f32 = 0.5;
/// A body touches a wall that is within this part of its radius.
const TOUCHING: f32 = 0.05;
/// The gap that a teleport keeps from walls, as a part of the radius.
const CLEARANCE: f32 = 0.01;

impl Operation<'_> {
    pub(crate) fn begin_motion(&mut self, mut motion: Motion) {
        // Whoever planned it may have seen this actor elsewhere.
        if let Some(position) = self.position_of(self.actor.id)
            && !motion.steer(position, self.now)
        {
            motion.ends_at = self.now;
        }
        let motions = self.actor.kit().motions.iter();
        let replaced = motions
            .filter(|it| it.is_watched() && !motion.fades)
            .map(|it| it.id)
            .next();
        if !motion.fades {
            self.end_motions(|other| !other.fades);
        }
        if motion.is_watched() {
            self.work.steered.insert(self.actor.id);
        }
        let (now, motions) = (self.now, &mut self.actor.kit_mut().motions);
        motions.retain(|other| other.is_watched() || other.ends_at + LONGEST_TICK > now);
        if motions.len() >= MAX_MOTIONS {
            motions.remove(0);
        }
        motions.push(motion);
        if let Some(id) = replaced {
            self.finish_awaiting_step(id, None);
        }
    }

    pub(crate) fn end_motions(&mut self, wanted: impl Fn(&Motion) -> bool) {
        let motions = self.actor.kit.iter_mut().flat_map(|kit| &mut kit.motions);
        for motion in motions.filter(|motion| wanted(motion)) {
            motion.ends_at = motion.ends_at.min(self.now);
            (motion.goal, motion.on_blocked) = (None, None);
        }
    }

    /// Looks at the watched motion, now that the bodies have moved.
    pub(crate) fn follow_move(&mut self) {
        let mut motions = self.actor.kit().motions.iter().copied().enumerate();
        let Some((index, mut motion)) = motions.find(|(_, motion)| motion.is_watched()) else {
            return self.leave_undisturbed();
        };
        let body = self.body_of(self.actor.id);
        // One that began at this instant has not moved yet.
        let has_moved = motion.starts_at < self.now;
        let wall = body
            .filter(|_| has_moved)
            .and_then(|body| self.wall_ahead(&body, motion.velocity));
        if let Some(goal) = &mut motion.goal
            && let Some(seen) = goal
                .actor
                .and_then(|actor| self.position_unless_hidden(actor))
        {
            goal.point = self.level_with(self.actor.id, seen, goal.actor);
        }
        let goes_on = wall.is_none()
            && self.now < motion.ends_at
            && body.is_some_and(|body| motion.steer(body.position, self.now));
        if goes_on {
            self.actor.kit_mut().motions[index] = motion;
            self.work.steered.insert(self.actor.id);
            return;
        }
        self.end_motions(|other| other.id == motion.id);
        if let Some(wall) = wall {
            self.report_block(&motion, wall);
        }
        self.finish_awaiting_step(motion.id, None);
    }

    /// The point of an anchor that a character is moved to or from. If the two stand side by side, it
    /// is at the height of the character's centre, so that a rat's shove does not launch a giant.
    pub(crate) fn level_with(
        &self,
        moved: ActorId,
        point: Vector,
        anchor: Option<ActorId>,
    ) -> Vector {
        let archetype = |id| {
            let known = self
                .find(id)
                .map(KnownActor::Whole)
                .or_else(|| KnownActor::find(self.host, id));
            Some(self.content.archetype(known?.archetype()))
        };
        let half_height = |id| Some(archetype(id)?.body.as_ref()?.standing.height / 2.0);
        if !self.content.links.has_characters
            || archetype(moved).is_none_or(|it| it.movement.is_none())
        {
            return point;
        }
        // A point on the floor counts too, although the feet are a little above that.
        let reach =
            1.1 * half_height(moved).unwrap_or(0.0) + anchor.and_then(half_height).unwrap_or(0.0);
        match self.position_of(moved) {
            Some(centre) if (centre.y - point.y).abs() <= reach => Vector {
                y: centre.y,
                ..point
            },
            _ => point,
        }
    }

    fn wall_ahead(&self, body: &Body, velocity: Vector) -> Option<Hit> {
        let (direction, mut hits) = (velocity.direction()?, Vec::new());
        // A body without a radius needs some reach too.
        let reach = (body.radius * TOUCHING).max(velocity.length() * 1e-4);
        let (space, shift) = (self.host.space(), direction * reach);
        match self.capsule_and_step(body, shift) {
            Some((capsule, step)) => {
                space.sweep_capsule(&capsule, &mut hits);
                hits.retain(|wall| !is_a_step(space, &capsule, wall, step));
            }
            None => space.sweep_walls(
                &Sweep::new(body.position, body.position + shift, body.radius),
                &mut hits,
            ),
        }
        hits.retain(|hit| {
            hit.actor.is_none() && hit.is_finite() && hit.normal.dot(direction) <= -HEAD_ON
        });
        hits.into_iter()
            .min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    /// If it is a character: its capsule, and the highest step that it walks up.
    fn capsule_and_step(&self, body: &Body, shift: Vector) -> Option<(CapsuleSweep, f32)> {
        let archetype = self.content.archetype(self.actor.archetype);
        let (movement, shape) = archetype.movement.as_ref().zip(archetype.body.as_ref())?;
        let half_axis = shape.stance(body.stance).height / 2.0 - body.radius;
        Some((
            CapsuleSweep::new(body.position, shift, body.radius, half_axis),
            movement.step,
        ))
    }

    fn report_block(&mut self, motion: &Motion, wall: Hit) {
        let Some(steps) = motion.on_blocked else {
            return;
        };
        let payload = Payload::default()
            .with_instigator(steps.owner)
            .with_target(self.actor.id)
            .with_hit(wall)
            .with_magnitude(motion.velocity.length().min(f32::MAX));
        let start = ScriptStart {
            script: steps.script,
            cause: motion.id.via(Via::Collision, 0),
            level: steps.level,
            cast: Some(steps.cast),
            caller_values: Vec::new(),
            targets: vec![self.hit_on(self.actor.id)],
            payload,
        };
        self.act_on(steps.owner, Action::RunScript(Box::new(start)));
    }

    /// A body that would not fit there goes as far toward it as the walls allow.
    pub(crate) fn teleport(&mut self, mut destination: Vector) {
        let Some(body) = self
            .body_of(self.actor.id)
            .filter(|_| destination.is_finite())
        else {
            return;
        };
        let (space, gap) = (self.host.space(), body.radius * CLEARANCE);
        let at_rest = Sweep::new(destination, destination, body.radius - gap);
        if first_wall(space, &at_rest).is_some() {
            destination = slide(space, &body, destination - body.position, gap, drop);
        }
        self.work
            .host_orders
            .push(HostOrder::Teleport(self.actor.id, destination));
        // What is left of them in this tick would carry it off the mark.
        let motions = self
            .actor
            .kit
            .as_mut()
            .map(|kit| std::mem::take(&mut kit.motions));
        let watched: Vec<Cause> = motions
            .iter()
            .flatten()
            .filter(|it| it.is_watched())
            .map(|it| it.id)
            .collect();
        watched
            .into_iter()
            .for_each(|id| self.finish_awaiting_step(id, None));
    }
}

/// Whether a capsule stands on the ground, and the way is clear at one step above that.
fn is_a_step(space: &dyn Space, capsule: &CapsuleSweep, wall: &Hit, step: f32) -> bool {
    let (touching, mut below) = (capsule.radius * TOUCHING, Vec::new());
    space.sweep_capsule(
        &CapsuleSweep {
            shift: -Vector::UP * (4.0 * touching),
            ..*capsule
        },
        &mut below,
    );
    below
        .iter()
        .min_by(|a, b| a.distance.total_cmp(&b.distance))
        .is_some_and(|ground| {
            let from = Vector {
                y: ground.point.y + step + touching,
                ..capsule.from
            };
            let to = Vector {
                y: from.y,
                ..wall.point - wall.normal * touching
            };
            first_wall(space, &Sweep::new(from, to, 0.0)).is_none()
        })
}
