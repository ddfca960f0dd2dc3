//! One operation: it changes one actor, reads the others, and queues what it does to them.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::Purpose;
use super::deferred::Deferred;
use super::spawn::Outfit;
use crate::ability::Signal;
use crate::attribute::{AttributeState, Initialising, NotFinite};
use crate::content::Definitions;
use crate::formula::{Formula, Scope};
use crate::number::is_storable;
use crate::roll::Dice;
use crate::time::FineTime;
use crate::{
    AbilityId, AbilitySystem, ActorId, AttributeId, Cause, Context, Cue, CueKind, Error, Event,
    EventKind, Host, Reason, Spec, Time, Vector, Zone,
};

/// This many reactions may follow from one another.
const MAX_REACTIONS: usize = 16;

/// Steps and reactions that one call or timer may set off, on all actors together.
const BUDGET: u32 = 100_000;

pub(crate) struct Operation<'a> {
    pub content: &'a Definitions,
    pub actor: &'a mut AbilitySystem,
    pub host: &'a mut dyn Host,
    pub now: Time,
    pub work: &'a mut Work,
}

/// What the present change is being made for.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Origin {
    pub reason: Reason,
    pub source: Option<ActorId>,
    pub cause: Cause,
}

/// One reaction in a cascade.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Reaction {
    Change(Reason),
    Ability(AbilityId),
}

/// What operations share. The lists keep their memory, so a steady tick allocates nothing.
#[derive(Clone, Default)]
pub(crate) struct Work {
    pub authority: bool,
    pub friendly_fire: bool,
    pub pawns_block: bool,
    pub keeps_ledger: bool,
    pub dice: Dice,
    /// Clients give the game's present commands too.
    pub are_commands_predicted: bool,
    pub events: Vec<Event>,
    pub queue: VecDeque<Deferred>,
    /// Sources, each with an actor whose effects read it live.
    pub followers: BTreeSet<(ActorId, ActorId)>,
    /// Runs, each with an actor that has been lent an effect by a zone that ends with it.
    pub zone_visitors: BTreeSet<(Cause, ActorId)>,
    pub origin: Origin,
    /// How the timer that set this off was rounded: see [`FineTime`].
    pub(super) excess: i32,
    pub initialising: Initialising,
    /// Attributes to recompute, with their ranks.
    pub stale: Vec<(u32, AttributeId)>,
    pub moved_bounds: Vec<(AttributeId, Origin)>,
    /// Overdrawn attributes that have lost a held modifier, with what they showed before.
    pub overdrafts: Vec<(AttributeId, f64)>,
    /// Attributes as they were, in case the change is refused after all.
    pub overwritten: Vec<AttributeState>,
    pub signals: Vec<(Signal, Origin)>,
    /// Effects that changed tags have affected, and that have not reacted yet.
    pub under_review: Vec<crate::EffectHandle>,
    /// Passive abilities whose level has changed, with the level that they had.
    pub stale_passives: BTreeMap<AbilityId, f64>,
    /// What last changed something that the limit of a threshold may read.
    pub moved_limits: Option<Origin>,
    /// The cause of the spec that is being lent rather than given.
    pub lending: Option<Cause>,
    /// Zones that have been spawned, each with when. They open once the operation is over.
    pub new_zones: Vec<(Zone, FineTime)>,
    pub(super) is_opening_zones: bool,
    /// The actors that abilities have made.
    pub summoned: BTreeSet<ActorId>,
    /// Masters, each with the id of one of its summons and the actor that was made for it.
    pub bonds: BTreeSet<(ActorId, Cause, ActorId)>,
    /// Actors, each with one that keeps a value for it.
    pub tallies: BTreeSet<(ActorId, ActorId)>,
    /// The actors whose motion must be looked at once they have moved.
    pub steered: BTreeSet<ActorId>,
    /// Actors with minds, each with the last other actor that has applied an effect to it.
    pub provocations: BTreeMap<ActorId, ActorId>,
    pub host_orders: Vec<HostOrder>,
    pub birth: Option<Birth>,
    /// What the actor that is being made has beyond its archetype.
    pub outfit: Outfit,
    pub rehearsing: Option<Purpose>,
    pub is_on_stowed_item: bool,
    pub tags_changed: bool,
    pub captured_changed: bool,
    pub(super) chain: Vec<Reaction>,
    pub(super) stopped_by: Option<Box<Error>>,
    halted: bool,
    spent: u32,
}

/// What only the host can do. It is told once the operation is over.
#[derive(Clone, Copy, Debug)]
pub(crate) enum HostOrder {
    Teleport(ActorId, Vector),
    Dismiss(ActorId),
}

/// What is known of the actor that is being made, which the host does not have yet.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Birth {
    pub position: Option<Vector>,
    /// How many summons in a row have each made the next as they appeared.
    pub generation: u8,
}

/// The state to restore if a change fails after a game's hook has run. Such a hook can change more
/// than attributes, which is all that [`Operation::atomically`] undoes.
#[derive(Debug)]
pub(crate) struct Checkpoint {
    actor: AbilitySystem,
    signals: Vec<(Signal, Origin)>,
    overwritten: usize,
}

impl Origin {
    #[inline]
    pub fn of_game(cause: Cause) -> Self {
        Self {
            reason: Reason::Set,
            source: None,
            cause,
        }
    }
}

impl Spec {
    #[inline]
    pub(crate) fn origin(&self) -> Origin {
        Origin {
            reason: Reason::Effect(self.effect),
            source: self.source,
            cause: self.cause,
        }
    }
}

impl Work {
    /// Before a call or a timer.
    #[inline]
    pub(super) fn begin(&mut self) {
        self.chain.clear();
        (self.spent, self.halted, self.stopped_by, self.origin) =
            (0, false, None, Origin::default());
        self.excess = 0;
    }

    /// Before something that was queued. Another actor's cascade does not stop it.
    pub(super) fn resume(&mut self, chain: impl IntoIterator<Item = Reaction>) {
        self.chain.clear();
        self.chain.extend(chain);
        self.halted = false;
    }

    pub(super) fn abandon(&mut self, events: usize) {
        self.events.truncate(events);
        self.queue.clear();
        self.new_zones.clear();
        self.host_orders.clear();
    }

    /// Where an actor has been teleported to, while the host has yet to hear of it.
    pub fn pending_teleport(&self, actor: ActorId) -> Option<Vector> {
        self.host_orders
            .iter()
            .rev()
            .find_map(|order| match *order {
                HostOrder::Teleport(moved, position) if moved == actor => Some(position),
                _ => None,
            })
    }

    pub fn follow(&mut self, spec: &Spec, follower: ActorId) {
        self.followers.extend(
            spec.captures_from()
                .filter(|&source| source != follower)
                .map(|source| (source, follower)),
        );
    }
}

impl Operation<'_> {
    #[inline(always)]
    pub fn emit(&mut self, kind: EventKind) {
        self.work.events.push(Event {
            at: self.now,
            actor: self.actor.id,
            kind,
        });
    }

    /// For the commonest event: built in its place, rather than built and then copied.
    #[inline(always)]
    pub fn emit_with(&mut self, kind: impl FnOnce() -> EventKind) {
        let (at, actor) = (self.now, self.actor.id);
        self.work.events.extend(std::iter::once_with(|| Event {
            at,
            actor,
            kind: kind(),
        }));
    }

    pub fn emit_cue(&mut self, cue: Cue) {
        self.emit(EventKind::Cue(Box::new(cue)));
    }

    pub fn start_cue(&mut self, cue: Cue) {
        self.emit_cue(cue.clone().with_kind(CueKind::Added));
        self.emit_cue(cue.with_kind(CueKind::WhileActive));
    }

    #[cold]
    pub fn fault(&mut self, error: Error) {
        self.emit(EventKind::Fault(Box::new(error)));
    }

    /// The exact present, from which new timers start.
    #[inline]
    pub fn fine_now(&self) -> FineTime {
        FineTime::new(self.now, self.work.excess)
    }

    #[inline]
    pub fn deadline_in(&self, seconds: f64) -> FineTime {
        self.fine_now().after(seconds)
    }

    /// Notes that this operation runs because `deadline` has come.
    #[inline]
    pub fn reach(&mut self, deadline: FineTime) {
        self.work.excess = deadline.excess();
    }

    /// This actor or another.
    #[inline]
    pub fn find(&self, id: ActorId) -> Option<&AbilitySystem> {
        if id == self.actor.id {
            Some(self.actor)
        } else {
            self.host.actor(id)
        }
    }

    #[inline]
    pub fn reading<T>(&mut self, scope: &Scope, read: impl FnOnce(&mut Context) -> T) -> T {
        let (host, dice) = (Some(&*self.host), Some(&mut self.work.dice));
        let mut context = Context {
            content: self.content,
            actor: self.actor,
            scope,
            host,
            dice,
            now: self.now,
            missing: None,
        };
        let result = read(&mut context);
        if let Some(tag) = context.missing {
            self.fault(Error::MissingCallerValue(self.content.name(tag).into()));
        }
        if !self.work.dice.counted.is_empty() {
            self.keep_roll_counts();
        }
        result
    }

    #[inline]
    pub fn evaluate(&mut self, formula: &Formula, scope: &Scope) -> f64 {
        formula
            .as_constant()
            .unwrap_or_else(|| self.reading(scope, |context| context.evaluate(formula)))
    }

    /// Reports a result that is not finite, against whatever is running.
    pub fn evaluate_finite(&mut self, formula: &Formula, scope: &Scope) -> Option<f64> {
        let value = self.evaluate(formula, scope);
        if !is_storable(value) {
            self.fault(Error::NotFinite(self.culprit().into()));
        }
        is_storable(value).then_some(value)
    }

    #[inline(always)]
    pub fn on_behalf_of<T>(&mut self, origin: Origin, change: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.work.origin, origin);
        let result = change(self);
        self.work.origin = outer;
        result
    }

    /// Makes a change as the next link of a cascade, unless the cascade has gone too far.
    #[inline(always)]
    pub fn linked<T>(&mut self, origin: Origin, change: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.with_reaction(Reaction::Change(origin.reason), |op| {
            op.on_behalf_of(origin, change)
        })
    }

    pub fn linked_ability<T>(
        &mut self,
        ability: AbilityId,
        change: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        self.in_secret_if(self.content.abilities[ability].server_only, |op| {
            op.with_reaction(Reaction::Ability(ability), change)
        })
    }

    /// The ability that has last taken part in this cascade.
    pub fn latest_ability(&self) -> Option<AbilityId> {
        self.work
            .chain
            .iter()
            .rev()
            .find_map(|reaction| match *reaction {
                Reaction::Ability(ability) => Some(ability),
                Reaction::Change(_) => None,
            })
    }

    #[inline(always)]
    fn with_reaction<T>(
        &mut self,
        reaction: Reaction,
        change: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        self.work.chain.push(reaction);
        // The first link is what set the reactions off.
        if self.work.chain.len() > MAX_REACTIONS + 1 {
            self.halt(|op| {
                Error::Cascade(
                    op.work
                        .chain
                        .iter()
                        .map(|&reaction| op.name_of(reaction).into())
                        .collect(),
                )
            });
        }
        let result = self.spend().then(|| change(self));
        self.work.chain.pop();
        result
    }

    /// Counts one piece of work, and tells whether it may go ahead.
    #[inline(always)]
    pub fn spend(&mut self) -> bool {
        self.work.spent = self.work.spent.saturating_add(1);
        if self.work.spent > BUDGET {
            self.halt(|op| Error::Runaway(op.culprit().into()));
        }
        !self.work.halted
    }

    /// Ends an operation that has changed nothing, without letting waiting abilities start.
    pub fn leave_undisturbed(&mut self) {
        self.work.halted = true;
    }

    #[cold]
    fn halt(&mut self, why: impl FnOnce(&Self) -> Error) {
        self.work.halted = true;
        if self.work.stopped_by.is_none() {
            let error = why(self);
            self.work.stopped_by = Some(Box::new(error.clone()));
            self.fault(error);
        }
    }

    fn culprit(&self) -> &str {
        self.name_of(
            self.work
                .chain
                .last()
                .copied()
                .unwrap_or(Reaction::Change(self.work.origin.reason)),
        )
    }

    fn name_of(&self, reaction: Reaction) -> &str {
        match reaction {
            Reaction::Ability(ability) => self.content.name(ability),
            Reaction::Change(Reason::Effect(effect)) => self.content.name(effect),
            Reaction::Change(Reason::Item(item)) => self.content.name(item),
            Reaction::Change(_) => "a change",
        }
    }

    /// Makes changes to attributes, and undoes them all if one would not be finite.
    #[inline(always)]
    pub fn atomically(
        &mut self,
        change: impl FnOnce(&mut Self) -> Result<(), NotFinite>,
    ) -> Result<(), NotFinite> {
        let marks = [
            self.work.overwritten.len(),
            self.work.events.len(),
            self.work.signals.len(),
            self.work.queue.len(),
        ];
        change(self).inspect_err(|_| self.undo(marks))
    }

    pub fn checkpoint(&self) -> Box<Checkpoint> {
        Box::new(Checkpoint {
            actor: self.actor.clone(),
            signals: self.work.signals.clone(),
            overwritten: self.work.overwritten.len(),
        })
    }

    /// For a change that fails inside [`atomically`](Self::atomically), which then undoes the rest.
    #[cold]
    pub fn return_to(&mut self, checkpoint: &mut Option<Box<Checkpoint>>) {
        if let Some(checkpoint) = checkpoint.take() {
            *self.actor = checkpoint.actor;
            self.work.signals = checkpoint.signals;
            self.work.overwritten.truncate(checkpoint.overwritten);
        }
    }

    #[cold]
    fn undo(&mut self, [overwritten, events, signals, queue]: [usize; 4]) {
        let restored = self.work.overwritten.split_off(overwritten);
        for state in restored.iter().rev() {
            if let Some(slot) = self.actor.slot(state.id) {
                self.actor.attributes[slot] = *state;
            }
        }
        restored
            .iter()
            .for_each(|state| _ = self.refresh_live_modifiers(state.id));
        self.work.stale.clear();
        self.work.events.truncate(events);
        self.work.signals.truncate(signals);
        self.work.queue.truncate(queue);
    }

    /// Ends the operation: bounds apply, abilities react, and those who follow this actor are told.
    #[inline(always)]
    pub(super) fn settle(&mut self) {
        let work = &*self.work;
        let is_quiet = work.moved_bounds.is_empty()
            && work.signals.is_empty()
            && !work.captured_changed
            && work.moved_limits.is_none();
        if !is_quiet || self.actor.kit.is_some() {
            self.react();
        }
        self.work.overwritten.clear();
    }

    #[inline(never)]
    fn react(&mut self) {
        loop {
            if !self.work.stale_passives.is_empty() {
                self.refresh_passives();
            } else if !self.work.moved_bounds.is_empty() {
                self.enforce_bounds();
            } else if !self.work.signals.is_empty() {
                self.dispatch_signals();
            } else if let Some(origin) = self.work.moved_limits.take() {
                self.on_behalf_of(origin, Self::review_thresholds);
            } else if self.actor.kit.is_none() || !self.start_waiting_ability() {
                break;
            }
        }
        if std::mem::take(&mut self.work.captured_changed) {
            self.notify_followers();
        }
    }
}
