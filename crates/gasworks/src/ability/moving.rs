//! The steps that move somebody: dashes, knockback, pulls, impulses and teleports.

use super::run::At;
use super::step::{Place, Recipient};
use super::walk::Flow;
use crate::Sweep;
use crate::actor::{Goal, OnBlocked};
use crate::formula::Formula;
use crate::runtime::{Action, Operation};
use crate::space::first_wall;
use crate::time::{FineTime, timer_length};
use crate::{AbilityId, ActorId, Cause, Motion, Span, Vector};

/// A chase gives up after this many seconds, unless its step gives a `duration`.
const LONGEST_CHASE: f64 = 5.0;
/// A step whose move is watched ends when the host has moved the body. It waits no longer than
/// this past the move's end, which is more than any tick.
const LONGEST_WAIT_FOR_HOST: Span = Span::per_tick(4);

/// `{ move = "aim", who, anchor, on_blocked }`, with some of `speed`, `duration`, `distance` and `stop_at`.
#[derive(Debug)]
pub(crate) struct MoveStep {
    pub heading: Heading,
    pub who: Recipient,
    /// What `"toward"` and `"away"` go by.
    pub anchor: Option<Place>,
    pub extent: Extent,
    pub speed: Option<Formula>,
    pub duration: Option<Formula>,
    pub on_blocked: Option<AbilityId>,
}

/// How far a move goes.
#[derive(Debug)]
pub(crate) enum Extent {
    /// As far as its speed takes it in its time.
    Open,
    Distance(Formula),
    /// Until it is this near to its anchor, which it follows.
    StopAt(Formula),
}

/// `{ impulse = "away", speed, duration, who, anchor }`
#[derive(Debug)]
pub(crate) struct ImpulseStep {
    pub heading: Heading,
    pub who: Recipient,
    pub anchor: Option<Place>,
    pub speed: Formula,
    pub duration: Formula,
}

/// `{ teleport = "targets", who, stop_at }`
#[derive(Debug)]
pub(crate) struct TeleportStep {
    pub to: Place,
    pub who: Recipient,
    pub stop_at: Formula,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Heading {
    Aim,
    /// Where the owner is steering, or else aiming.
    Movement,
    /// From the anchor to whoever is moved.
    Away,
    Toward,
    Up,
}

impl Operation<'_> {
    pub(super) fn begin_move(&mut self, at: At, step: &MoveStep) -> Option<Flow> {
        let mut evaluate = |formula: Option<&Formula>| {
            formula.map_or(Some(None), |it| self.number(at, it).map(Some))
        };
        let (speed, duration) = (
            evaluate(step.speed.as_ref())?,
            evaluate(step.duration.as_ref())?,
        );
        let extent = evaluate(match &step.extent {
            Extent::Open => None,
            Extent::Distance(length) | Extent::StopAt(length) => Some(length),
        })?;
        let run = self.actor.run(at.run)?;
        let on_blocked = step.on_blocked.map(|script| OnBlocked {
            script,
            owner: self.actor.id,
            cast: run.cast(),
            level: run.level,
        });
        let mut flow = Flow::Finish;
        for moved in self.distinct_recipients(at, step.who) {
            let planned = match step.extent {
                Extent::StopAt(_) => {
                    self.plan_approach(at, step, moved, extent?, (speed, duration))
                }
                _ => self.plan_dash(at, step, moved, extent, (speed, duration)),
            };
            let Some((mut motion, ends_at)) = planned else {
                continue;
            };
            // Nothing blocks an actor that has no body, and no host would look.
            motion.on_blocked = on_blocked.filter(|_| self.body_of(moved).is_some());
            // Only the owner's own dash ends with the step.
            if step.who == Recipient::Owner {
                motion.id = at.cursor;
                flow = self.sleep(
                    at,
                    match motion.is_watched() {
                        true => ends_at.shifted(LONGEST_WAIT_FOR_HOST),
                        false => ends_at,
                    },
                );
            }
            self.affect(at, moved, Action::Push(Box::new(motion)));
        }
        Some(flow)
    }

    /// A move in a straight line, with its exact end. `None` if it goes nowhere.
    fn plan_dash(
        &self,
        at: At,
        step: &MoveStep,
        moved: ActorId,
        distance: Option<f64>,
        (speed, duration): (Option<f64>, Option<f64>),
    ) -> Option<(Motion, FineTime)> {
        let duration = timer_length(
            duration
                .or_else(|| Some(distance? / speed?))
                .filter(|it| it.is_finite())?,
        )?;
        let speed = speed.or(distance.map(|distance| distance / duration))?;
        let heading = self.heading(at, step.heading, step.anchor, moved)?;
        let (id, ends_at) = (cause_for(at, moved), self.deadline_in(duration));
        let motion = Motion::steady(id, heading * speed as f32, self.now, ends_at.time());
        motion.velocity.is_finite().then_some((motion, ends_at))
    }

    /// A move up to the anchor, with the latest that it ends. `None` if it is there already.
    fn plan_approach(
        &self,
        at: At,
        step: &MoveStep,
        moved: ActorId,
        stop_at: f64,
        (speed, duration): (Option<f64>, Option<f64>),
    ) -> Option<(Motion, FineTime)> {
        let (point, actor) = self.live_place(at, self.anchor(step.anchor, moved))?;
        let deadline = self.deadline_in(timer_length(duration.unwrap_or(LONGEST_CHASE))?);
        let goal = Goal {
            actor,
            point: self.level_with(moved, point, actor),
            stop_at: stop_at as f32,
            speed: speed.map(|speed| speed as f32),
            deadline: deadline.time(),
        };
        let mut motion =
            Motion::steady(cause_for(at, moved), Vector::ZERO, self.now, goal.deadline);
        motion.goal = Some(goal);
        motion
            .steer(self.position_of(moved)?, self.now)
            .then_some((motion, deadline))
    }

    pub(super) fn impulse_step(&mut self, at: At, step: &ImpulseStep) -> Option<()> {
        let speed = self.measure(at, &step.speed)?;
        let Some(duration) = self.timer_of_step(at, &step.duration)? else {
            return Some(());
        };
        for moved in self.distinct_recipients(at, step.who) {
            if let Some(heading) = self.heading(at, step.heading, step.anchor, moved) {
                let ends_at = self.deadline_in(duration).time();
                let mut motion =
                    Motion::steady(cause_for(at, moved), heading * speed, self.now, ends_at);
                motion.fades = true;
                self.affect(at, moved, Action::Push(Box::new(motion)));
            }
        }
        Some(())
    }

    pub(super) fn teleport_step(&mut self, at: At, step: &TeleportStep) -> Option<()> {
        let stop_at = self.measure(at, &step.stop_at)?;
        let Some((place, actor)) = self.live_place(at, step.to) else {
            return Some(());
        };
        for moved in self.distinct_recipients(at, step.who) {
            if let Some(from) = self.position_of(moved) {
                let approach = (self.level_with(moved, place, actor) - from)
                    .direction()
                    .unwrap_or(Vector::ZERO);
                let beside = place - approach * stop_at;
                // A level's solids are hollow, so one that landed beyond a wall could be shut in.
                let wall = actor
                    .and_then(|_| first_wall(self.host.space(), &Sweep::new(place, beside, 0.0)));
                self.affect(
                    at,
                    moved,
                    Action::Teleport(wall.map_or(beside, |wall| wall.point)),
                );
            }
        }
        Some(())
    }

    /// Several pellets may have hit one actor, who is moved once.
    fn distinct_recipients(&self, at: At, whom: Recipient) -> Vec<ActorId> {
        let mut seen = std::collections::BTreeSet::new();
        let actors = self
            .recipients(at, whom)
            .into_iter()
            .map(|(actor, _)| actor);
        actors.filter(|&actor| seen.insert(actor)).collect()
    }

    /// By default the owner moves by its first target, and others by the owner.
    fn anchor(&self, anchor: Option<Place>, moved: ActorId) -> Place {
        anchor.unwrap_or(match moved == self.actor.id {
            true => Place::Target,
            false => Place::Owner,
        })
    }

    /// `None` if it leads to or from somebody who is not there.
    fn heading(
        &self,
        at: At,
        heading: Heading,
        anchor: Option<Place>,
        moved: ActorId,
    ) -> Option<Vector> {
        let controls = self.actor.controls();
        let away = || {
            let position = match moved == self.actor.id {
                true => self.acting_position(),
                false => self.position_of(moved),
            };
            let anchor = self.anchor(anchor, moved);
            let actor = self.live_place(at, anchor).and_then(|(_, actor)| actor);
            Some(position? - self.level_with(moved, self.place(at, anchor)?, actor))
        };
        let direction = match heading {
            Heading::Aim => None,
            Heading::Movement => controls.movement().direction(),
            Heading::Away => away()?.direction(),
            Heading::Toward => (-away()?).direction(),
            Heading::Up => Some(Vector::UP),
        };
        Some(direction.unwrap_or_else(|| controls.aim()))
    }

    /// Lets the step go on that was waiting for a move or a flight with this id, if there is one.
    /// With `targets`, those become the run's.
    pub(crate) fn finish_awaiting_step(&mut self, id: Cause, targets: Option<&[crate::Hit]>) {
        let runs = self.actor.live_runs(self.content, self.work.authority);
        let mut cursors = runs.flat_map(|run| run.cursors.iter().map(|cursor| run.at(cursor)));
        let Some(at) = cursors.find(|at| at.cursor == id) else {
            return;
        };
        drop(cursors);
        self.resume_step(at, |op| {
            if let Some((run, targets)) = op.actor.run_mut(at.run).zip(targets) {
                run.targets = targets.to_vec();
                targets
                    .iter()
                    .filter_map(|hit| hit.actor)
                    .for_each(|actor| op.note_hit(at, actor));
            }
            Flow::Finish
        });
    }
}

fn cause_for(at: At, moved: ActorId) -> Cause {
    at.cursor.then(moved.to_bits())
}
