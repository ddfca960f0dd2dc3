//! The code that every host shares: the clock, the order of things, and the way in.

mod actor_mut;
mod agenda;
mod deferred;
mod host;
mod operate;
mod operation;
mod rehearsal;
mod roster;
mod spawn;
mod timers;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use actor_mut::ActorMut;
pub(crate) use deferred::Action;
pub use host::{Host, Population, Spawned};
pub(crate) use host::{MAX_PROJECTILES, MAX_SUMMON_GENERATIONS, MAX_SUMMONS, MAX_ZONES};
pub(crate) use operation::{Checkpoint, HostOrder, Operation, Origin, Work};
pub(crate) use rehearsal::{Purpose, Rehearsal};
pub(crate) use roster::{MAX_ACTORS, Roster};
pub use spawn::NewActor;

use crate::prediction::Journal;
use crate::prediction::journal::Occasion;
use crate::roll::Dice;
use crate::save::dormant::Kept;
use crate::save::schema::Dormant;
use crate::{AbilitySystem, ActorId, Cause, Content, Event, EventKind, Time};
use agenda::{Agenda, BATCH};
use timers::Due;

/// Runs the rules on the actors that a [`Host`] keeps.
///
/// [`World`](crate::World) bundles one with a host. Use it directly to keep actors in an engine's
/// own storage, or to predict.
#[derive(Clone)]
pub struct Runtime {
    content: Content,
    now: Time,
    roster: Roster,
    agenda: Agenda,
    work: Work,
    /// Stands in the host for the actor being changed, so that the rules can read the others meanwhile.
    stand_in: AbilitySystem,
    /// What saves held of actors and content lacks. It lies outside them, so that no client is sent it.
    dormant: BTreeMap<ActorId, Kept<Dormant>>,
    journal: Option<Box<Journal>>,
}

/// The part of a runtime that cannot be worked out from the actors.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct RuntimeState {
    pub now: Time,
    pub roster: Roster,
    pub dice: Dice,
    pub friendly_fire: bool,
    pub pawns_block: bool,
    pub dormant: Vec<(ActorId, Kept<Dormant>)>,
}

impl Runtime {
    /// The authority: a server, or a game without a network. Keep `seed` from clients, and
    /// [guard the rolls](Self::set_rolls_guarded) before any joins.
    pub fn new(content: Content, seed: u64) -> Self {
        let mut work = Work::default();
        (work.authority, work.dice) = (true, Dice::new(seed));
        let stand_in = AbilitySystem::blank(ActorId::NOBODY, Cause::default());
        Self {
            content,
            now: Time::ZERO,
            roster: Roster::default(),
            agenda: Agenda::default(),
            work,
            stand_in,
            dormant: BTreeMap::new(),
            journal: None,
        }
    }

    /// A client. Server-only abilities do not run, and zones affect nobody.
    pub fn predicting(content: Content) -> Self {
        let mut runtime = Self::new(content, 0);
        runtime.work.authority = false;
        runtime
    }

    /// The content that it runs.
    #[inline]
    pub fn content(&self) -> &Content {
        &self.content
    }

    /// The present.
    #[inline]
    pub fn now(&self) -> Time {
        self.now
    }

    /// Whether this is the authority rather than a predicting client.
    pub fn is_authority(&self) -> bool {
        self.work.authority
    }

    /// Whether what is aimed at enemies hits allies too.
    pub fn friendly_fire(&self) -> bool {
        self.work.friendly_fire
    }

    /// Lets targeting, projectiles and zones that take `"enemies"` take allies too, or stops that.
    pub fn set_friendly_fire(&mut self, on: bool) {
        self.work.friendly_fire = on;
    }

    /// Reports each [`Transaction`](crate::Transaction) from now on. A save does not keep this.
    pub fn keep_ledger(&mut self) {
        self.work.keeps_ledger = true;
    }

    /// Whether pawns stand in one another's way.
    pub fn pawns_block(&self) -> bool {
        self.work.pawns_block
    }

    /// Makes pawns stand in one another's way, or lets them pass through.
    pub fn set_pawns_block(&mut self, on: bool) {
        self.work.pawns_block = on;
    }

    /// Who has last done something to an actor that has a mind, since this was last asked.
    pub(crate) fn take_provocation(&mut self, actor: ActorId) -> Option<ActorId> {
        self.work.provocations.remove(&actor)
    }

    /// A cause for an actor at this instant, which only whoever has the seed can work out.
    pub(crate) fn secret_cause(&self, actor: ActorId) -> Cause {
        let parts = [
            self.work.dice.seed,
            actor.to_bits(),
            self.now.flicks() as u64,
        ];
        let hash = blake3::hash(parts.map(u64::to_le_bytes).as_flattened());
        let [a, b, c, d, e, f, g, h, ..] = *hash.as_bytes();
        Cause::new(u64::from_le_bytes([a, b, c, d, e, f, g, h]))
    }

    pub(crate) fn provoke(&mut self, actor: ActorId, provoker: Option<ActorId>) {
        self.work
            .provocations
            .extend(provoker.map(|it| (actor, it)));
    }

    pub(crate) fn provocation(&self, actor: ActorId) -> Option<ActorId> {
        self.work.provocations.get(&actor).copied()
    }

    /// Whether rolls are [guarded](Self::set_rolls_guarded).
    pub fn are_rolls_guarded(&self) -> bool {
        self.work.dice.is_guarded()
    }

    /// Guards the authority's rolls against modified clients, or makes them plain again. `actors`
    /// are all that the host has. Clients learn of it from their actors.
    ///
    /// A client can then foresee only the rolls that it must predict, and no press number changes
    /// those. The seed still decides every roll, but gives other results than it does unguarded.
    /// It must be one that nobody can guess.
    pub fn set_rolls_guarded<'a>(
        &mut self,
        on: bool,
        actors: impl IntoIterator<Item = &'a mut AbilitySystem>,
    ) {
        self.work.dice.set_guarded(on);
        for actor in actors {
            actor.guarded_seed = self.work.dice.guarded_seed_for(actor.id);
        }
    }

    /// Says whether the game's commands from now on come from code that clients run too. If not,
    /// which is the default, their [guarded](Self::set_rolls_guarded) rolls are secret.
    pub fn set_commands_predicted(&mut self, on: bool) {
        self.work.are_commands_predicted = on;
    }

    /// The way to change an actor. If the host does not have it, every call gives an error.
    #[inline]
    pub fn actor_mut<'a>(&'a mut self, host: &'a mut dyn Host, id: ActorId) -> ActorMut<'a> {
        ActorMut::outside(self, host, id)
    }

    /// Runs everything that is due up to and at `time`, in one order whatever the step size.
    /// Time does not go back this way: see [`rewind`](Self::rewind).
    pub fn advance_to(&mut self, host: &mut dyn Host, time: Time) {
        while self.agenda.start_batch(time) {
            self.fetch_batch(host, time);
            for _ in 0..BATCH {
                let Some((due, id)) = self.agenda.pop_until(time) else {
                    break;
                };
                self.wake(host, id, due);
            }
        }
        self.now = self.now.max(time);
    }

    /// Reads a little of each actor that is about to come up, so that their cache misses overlap.
    /// The shorter a loop is, the more of its misses the processor has under way at once.
    #[inline(never)]
    fn fetch_batch(&self, host: &dyn Host, time: Time) {
        let (mut actors, mut read) = ([None; BATCH], 0);
        for (actor, id) in actors.iter_mut().zip(self.agenda.batch(time)) {
            *actor = host.actor(id);
        }
        for actor in actors.iter().flatten() {
            read ^= actor.fetch() ^ self.agenda.fetch(actor.id);
        }
        for actor in actors.iter().flatten() {
            read = actor
                .effects
                .iter()
                .fold(read, |read, active| read ^ active.fetch());
        }
        std::hint::black_box(read);
    }

    #[inline(never)]
    fn wake(&mut self, host: &mut dyn Host, id: ActorId, due: Due) {
        let Some(actor) = host.actor(id) else { return };
        let actual = actor.next_due(&self.content.0, self.work.authority);
        if actual > due {
            return self.agenda.wake_by(id, actual);
        }
        self.now = self.now.max(due.time);
        // Whatever goes wrong has been reported as a fault.
        self.work.begin();
        self.run_on(host, id, |op| op.fire(actual));
        self.drain(host);
    }

    /// Steers pulls and dashes to a target, and notices the moves that a wall has blocked. Call it on
    /// every tick, after the bodies have moved.
    pub fn follow_moves(&mut self, host: &mut dyn Host) {
        for id in std::mem::take(&mut self.work.steered) {
            self.perform(host, id, Action::FollowMove);
        }
    }

    /// Sets the clock without running anything, as after restoring actors to an earlier state.
    pub fn rewind(&mut self, time: Time) {
        self.now = time;
    }

    /// Takes note of an actor that was restored or received, rather than changed through this runtime.
    /// It must have passed [`AbilitySystem::validate`] if it came from outside the process.
    pub fn track(&mut self, actor: &AbilitySystem) {
        let runs = actor.kit().loans.iter().filter_map(|loan| loan.term.run);
        self.work
            .zone_visitors
            .extend(runs.map(|run| (run, actor.id)));
        self.work.track_summon(actor);
        let tallies = actor.kit().tallies.iter();
        self.work
            .tallies
            .extend(tallies.map(|tally| (tally.other, actor.id)));
        if actor.kit().motions.iter().any(|motion| motion.is_watched()) {
            self.work.steered.insert(actor.id);
        }
        self.agenda.forget(actor.id);
        self.agenda.wake_by(
            actor.id,
            actor.next_due(&self.content.0, self.work.authority),
        );
        for active in actor
            .effects
            .iter()
            .filter(|active| self.content.0.effects[active.effect()].follows_source)
        {
            self.work.follow(&active.spec, actor.id);
        }
    }

    /// Takes what has happened since the last call, in order.
    #[inline]
    pub fn drain_events(&mut self) -> impl ExactSizeIterator<Item = Event> {
        self.work.events.drain(..)
    }

    /// What [`drain_events`](Self::drain_events) would give now.
    #[inline]
    pub fn pending_events(&self) -> &[Event] {
        &self.work.events
    }

    /// Lays down the results of the next rolls, each in `[0, 1)`, for a test.
    pub fn script_rolls(&mut self, rolls: impl IntoIterator<Item = f32>) {
        self.work.dice.scripted.extend(rolls);
    }

    /// The record of what happens to players that their clients cannot foresee. It is kept from the
    /// first call on, for the actors that it is told to [watch](Journal::watch).
    pub fn journal(&mut self) -> &mut Journal {
        self.journal.get_or_insert_default()
    }

    pub(crate) fn journal_if_kept(&mut self) -> Option<&mut Journal> {
        self.journal.as_deref_mut()
    }

    /// Tells the dice and the journal what the operations in `run` are done for.
    #[inline(always)]
    pub(crate) fn on_occasion<T>(
        &mut self,
        occasion: Occasion,
        run: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let journal = self.journal_if_kept();
        let outer = journal.map(|journal| std::mem::replace(&mut journal.occasion, occasion));
        let is_secret = match occasion {
            Occasion::Own | Occasion::Meeting => false,
            Occasion::Command => self.work.authority && !self.work.are_commands_predicted,
            Occasion::Foreign(_) => true,
        };
        let was_secret = std::mem::replace(&mut self.work.dice.in_secret, is_secret);
        let result = run(self);
        self.work.dice.in_secret = was_secret;
        if let Some(outer) = outer {
            self.journal().occasion = outer;
        }
        result
    }

    pub(crate) fn fix_rolls(&mut self, roll: f32) {
        self.work.dice.fixed = Some(roll);
    }

    pub(crate) fn emit(&mut self, actor: ActorId, kind: EventKind) {
        self.work.events.push(Event {
            at: self.now,
            actor,
            kind,
        });
    }

    /// Nothing is due before this.
    pub(crate) fn next_deadline(&self) -> Time {
        self.agenda.first()
    }

    pub(crate) fn state(&self) -> RuntimeState {
        let mut dice = self.work.dice.clone();
        dice.has_rolled_in_secret = false;
        RuntimeState {
            now: self.now,
            roster: self.roster.clone(),
            dice,
            friendly_fire: self.friendly_fire(),
            pawns_block: self.pawns_block(),
            dormant: self.dormant.clone().into_iter().collect(),
        }
    }

    /// Drops for good what an actor's save held and the content has no place for.
    pub fn discard_dormant(&mut self, actor: ActorId) {
        self.dormant.remove(&actor);
    }

    pub(crate) fn dormant(&self, actor: ActorId) -> Option<&Kept<Dormant>> {
        self.dormant.get(&actor)
    }

    pub(crate) fn keep_dormant(&mut self, actor: ActorId, part: Kept<Dormant>) {
        self.dormant.insert(actor, part);
    }

    pub(crate) fn set_roster(&mut self, roster: Roster) {
        self.roster = roster;
    }

    pub(crate) fn resume(content: Content, state: RuntimeState) -> Self {
        let mut runtime = Self {
            now: state.now,
            roster: state.roster,
            dormant: state.dormant.into_iter().collect(),
            ..Self::new(content, 0)
        };
        runtime.work.dice = state.dice;
        runtime.set_friendly_fire(state.friendly_fire);
        runtime.set_pawns_block(state.pawns_block);
        runtime
    }
}

impl std::fmt::Debug for Runtime {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Runtime")
            .field("now", &self.now())
            .field("is_authority", &self.is_authority())
            .finish_non_exhaustive()
    }
}
