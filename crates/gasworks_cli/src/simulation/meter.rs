//! Takes a scenario's measures from its events, and tells when it stops.
//!
//! The world may have gone past the stop by then, so nothing here reads it afterwards.

use gasworks::{
    AbilityId, ActorId, Content, EffectHandle, EffectId, Event, EventKind, Span, Time, Transaction,
    World,
};

use super::cast::Cast;
use crate::scenario::{Condition, Direction, Flow, Quantity, Role, State, Value};

/// One measure of one run.
#[derive(Clone, Default)]
pub(crate) struct Figure {
    pub value: Option<f64>,
    /// An attribute that it reads has changed.
    pub has_changed: bool,
    /// The parts of a sum.
    pub shares: Vec<(Contributor, f64)>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub(crate) struct Contributor {
    /// The actor, if there was one.
    pub source: Option<String>,
    /// The ability, or else the effect.
    pub ability: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Means {
    Ability(AbilityId),
    Effect(EffectId),
}

/// How a condition has gone.
#[derive(Clone, Default)]
struct Watch {
    since: Option<Time>,
    first: Option<Time>,
    held_for: Span,
    /// Those of its effect, each with whether it is in force.
    applications: Vec<(EffectHandle, bool)>,
    runs: u32,
}

#[derive(Clone, Default)]
struct Gauge {
    value: Option<f64>,
    has_changed: bool,
    shares: Vec<(Option<ActorId>, Means, f64)>,
}

pub(super) struct Meter {
    watches: Vec<Watch>,
    /// By measure.
    gauges: Vec<Gauge>,
    pub stopped_at: Option<Time>,
    pub faults: usize,
}

impl Meter {
    pub fn new(cast: &Cast) -> Self {
        Self {
            watches: vec![Watch::default(); cast.scenario.conditions.len()],
            gauges: vec![Gauge::default(); cast.scenario.measures.len()],
            stopped_at: None,
            faults: 0,
        }
    }

    /// Takes in the events that have brought `world` to where it is.
    pub fn follow(&mut self, events: &[Event], cast: &Cast, world: &World) {
        for event in events {
            // The rest of the instant counts, as when two actors kill each other.
            if self.stopped_at.is_some_and(|stop| event.at > stop) {
                return;
            }
            self.take(event, cast);
        }
        if self.stopped_at.is_none_or(|stop| stop == world.now()) {
            self.look_at(cast, world);
        }
    }

    fn take(&mut self, event: &Event, cast: &Cast) {
        self.faults += usize::from(matches!(event.kind, EventKind::Fault(_)));
        let is_about = |role: Role| cast.id(role).is_ok_and(|id| id == event.actor);
        for (watch, condition) in self.watches.iter_mut().zip(&cast.scenario.conditions) {
            if is_about(condition.role) {
                watch.take(event, &condition.state, cast.content);
            }
        }
        for (gauge, measure) in self.gauges.iter_mut().zip(&cast.scenario.measures) {
            match (&measure.quantity, &event.kind) {
                (Quantity::Flow(flow), EventKind::Transaction(transaction))
                    if is_about(flow.role) =>
                {
                    gauge.add(flow, transaction, cast);
                }
                (&Quantity::Casts(role, wanted), &EventKind::AbilityActivated { ability, .. })
                    if ability == wanted && is_about(role) =>
                {
                    *gauge.value.get_or_insert(0.0) += 1.0;
                }
                (
                    &Quantity::Final(role, wanted),
                    &EventKind::AttributeChanged {
                        attribute, new_f64, ..
                    },
                ) if attribute == wanted && is_about(role) => {
                    gauge.has_changed |= gauge.value.replace(new_f64).is_some();
                }
                _ => {}
            }
        }
        self.note_stop(cast);
    }

    /// No event tells how an actor starts, nor that it is gone.
    fn look_at(&mut self, cast: &Cast, world: &World) {
        let actor = |role| world.actor(cast.id(role).ok()?);
        for (watch, Condition { role, state }) in
            self.watches.iter_mut().zip(&cast.scenario.conditions)
        {
            let holds = match (actor(*role), state) {
                (Some(actor), State::Dead) => actor.is_dead(),
                (Some(actor), State::Attribute(attribute, test)) => {
                    let value = actor.value_f64(*attribute);
                    value.is_some_and(|it| test.passes(&Value::Number(it), 0.0))
                }
                (Some(actor), State::Tag(tag)) => actor.has_tag(cast.content, *tag),
                (Some(_), State::Effect(_) | State::Running(_)) | (None, State::Dead) => continue,
                (None, _) => false,
            };
            watch.set(holds, world.now());
        }
        for (gauge, measure) in self.gauges.iter_mut().zip(&cast.scenario.measures) {
            if let Quantity::Final(role, attribute) = measure.quantity {
                gauge.value = actor(role)
                    .and_then(|it| it.value_f64(attribute))
                    .or(gauge.value);
            }
        }
        self.note_stop(cast);
    }

    fn note_stop(&mut self, cast: &Cast) {
        let firsts = cast
            .scenario
            .stop_when
            .iter()
            .filter_map(|id| self.watches[id.0].first);
        self.stopped_at = firsts.min();
    }

    /// By measure, for a run that was over at `end`.
    pub fn figures(&self, cast: &Cast, end: Time) -> Vec<Figure> {
        let seconds = end.as_secs();
        let figure = |(gauge, measure): (&Gauge, &crate::scenario::Measure)| {
            let value = match measure.quantity {
                Quantity::TimeUntil(id) => self.watches[id.0].first.map(Time::as_secs),
                Quantity::Happens(id) => Some(self.watches[id.0].first.is_some().into()),
                Quantity::Uptime(id) => {
                    let Watch {
                        since, held_for, ..
                    } = self.watches[id.0];
                    let held_for = held_for + since.map_or(Span::ZERO, |it| end - it);
                    (seconds > 0.0).then(|| held_for.as_secs() / seconds)
                }
                Quantity::Final(..) => gauge.value,
                Quantity::Casts(..) => Some(gauge.value.unwrap_or(0.0)),
                Quantity::Flow(Flow {
                    per_second: true, ..
                }) if seconds == 0.0 => None,
                Quantity::Flow(Flow { per_second, .. }) => {
                    return gauge.sum(if per_second { seconds } else { 1.0 }, cast);
                }
            };
            Figure {
                value,
                has_changed: gauge.has_changed,
                shares: Vec::new(),
            }
        };
        self.gauges
            .iter()
            .zip(&cast.scenario.measures)
            .map(figure)
            .collect()
    }
}

impl Watch {
    fn take(&mut self, event: &Event, state: &State, content: &Content) {
        use EventKind::*;
        let holds = match (state, &event.kind) {
            (State::Dead, Died { .. }) => true,
            (State::Dead, Respawned { .. }) => false,
            (
                State::Attribute(wanted, test),
                AttributeChanged {
                    attribute, new_f64, ..
                },
            ) if attribute == wanted => test.passes(&Value::Number(*new_f64), 0.0),
            (State::Tag(wanted), TagChanged { tag, new, .. }) if tag == wanted => *new > 0,
            (State::Running(wanted), AbilityActivated { ability, .. }) if ability == wanted => {
                self.runs += 1;
                true
            }
            (State::Running(wanted), AbilityEnded { ability, .. }) if ability == wanted => {
                self.runs = self.runs.saturating_sub(1);
                self.runs > 0
            }
            (State::Effect(wanted), EffectApplied { effect, .. })
                if effect == wanted && content.is_instant(*effect) =>
            {
                self.set(true, event.at);
                false
            }
            // A further stack leaves it as inhibited as it was.
            (State::Effect(wanted), EffectApplied { effect, handle, .. }) if effect == wanted => {
                self.in_force(*handle, |before| before.unwrap_or(true))
            }
            (
                State::Effect(wanted),
                EffectInhibited {
                    effect,
                    handle,
                    inhibited,
                    ..
                },
            ) if effect == wanted => self.in_force(*handle, |_| !inhibited),
            (
                State::Effect(wanted),
                EffectRemoved {
                    effect,
                    handle,
                    stacks: 0,
                    ..
                },
            ) if effect == wanted => {
                self.applications.retain(|(it, _)| it != handle);
                self.applications
                    .iter()
                    .any(|&(_, is_in_force)| is_in_force)
            }
            _ => return,
        };
        self.set(holds, event.at);
    }

    /// Settles whether one application is in force, and tells whether any is.
    fn in_force(&mut self, handle: EffectHandle, now: impl Fn(Option<bool>) -> bool) -> bool {
        match self.applications.iter_mut().find(|(it, _)| *it == handle) {
            Some((_, is_in_force)) => *is_in_force = now(Some(*is_in_force)),
            None => self.applications.push((handle, now(None))),
        }
        self.applications
            .iter()
            .any(|&(_, is_in_force)| is_in_force)
    }

    fn set(&mut self, holds: bool, at: Time) {
        if holds {
            self.first.get_or_insert(at);
            self.since.get_or_insert(at);
        } else if let Some(since) = self.since.take() {
            self.held_for = self.held_for + (at - since);
        }
    }
}

impl Gauge {
    fn add(&mut self, flow: &Flow, transaction: &Transaction, cast: &Cast) {
        let Transaction {
            source,
            ability,
            effect,
            ..
        } = *transaction;
        let amount = match flow.direction {
            Direction::Damage => -transaction.change,
            Direction::Healing => transaction.change,
            Direction::Wasted => transaction.excess,
            Direction::Overkill => -transaction.excess,
        };
        let counts = amount > 0.0
            && transaction.attribute == flow.attribute
            && flow
                .from
                .is_none_or(|role| source.is_some() && source == cast.id(role).ok())
            && flow.ability.is_none_or(|wanted| ability == Some(wanted))
            && flow.effect.is_none_or(|wanted| effect == wanted);
        if !counts {
            return;
        }
        let means = ability.map_or(Means::Effect(effect), Means::Ability);
        match self
            .shares
            .iter_mut()
            .find(|it| (it.0, it.1) == (source, means))
        {
            Some((.., sum)) => *sum += amount,
            None => self.shares.push((source, means, amount)),
        }
    }

    fn sum(&self, divisor: f64, cast: &Cast) -> Figure {
        let share = |&(source, means, sum): &(Option<ActorId>, Means, f64)| {
            let ability = match means {
                Means::Ability(ability) => cast.content.name(ability),
                Means::Effect(effect) => cast.content.name(effect),
            };
            let contributor = Contributor {
                source: source.map(|id| cast.name_without_number(id)),
                ability: ability.into(),
            };
            (contributor, sum / divisor)
        };
        let total = self.shares.iter().fold(0.0, |total, it| total + it.2);
        Figure {
            value: Some(total / divisor),
            has_changed: total > 0.0,
            shares: self.shares.iter().map(share).collect(),
        }
    }
}
