//! A server's record of what it did to players that their clients could not foresee.
//!
//! A test holds each correction against this record. One that it does not explain is a bug in
//! prediction, however well the next snapshot hides it.

use std::cell::Cell;
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Field;
use crate::{
    AbilitySystem, ActorId, Body, CapsuleSweep, Content, Event, EventKind, Hit, Host, Overlap,
    Population, Space, Spawned, Sweep, Vector,
};

/// Why a client's prediction can be wrong although nothing is broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Influence {
    /// Another actor did something to the player, or the player's own ability met one.
    OtherActor,
    /// The player took a pickup.
    Pickup,
    /// The player entered, left or stood in a zone.
    Zone,
    /// A `server_only` ability ran.
    ServerOnlyAbility,
    /// The game on the server changed the player.
    Command,
    /// The server had to guess the player's input.
    LateInput,
}

impl Influence {
    /// Every influence.
    pub const ALL: [Self; 6] = [
        Self::OtherActor,
        Self::Pickup,
        Self::Zone,
        Self::ServerOnlyAbility,
        Self::Command,
        Self::LateInput,
    ];

    /// Its name in reports and scenarios, such as `other_actor`.
    pub fn name(self) -> &'static str {
        match self {
            Self::OtherActor => "other_actor",
            Self::Pickup => "pickup",
            Self::Zone => "zone",
            Self::ServerOnlyAbility => "server_only",
            Self::Command => "command",
            Self::LateInput => "late_input",
        }
    }
}

/// One thing that happened to a watched actor, and that its client could not foresee.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct JournalEntry {
    /// Whom it happened to.
    pub actor: ActorId,
    /// Why it could not be foreseen.
    pub influence: Influence,
    /// The actor just before and just after, as its owner may know it. `None` if only a projectile or a zone
    /// was concerned.
    pub states: Option<Box<[AbilitySystem; 2]>>,
    /// The projectiles and zones of the actor's that it changed.
    pub others: Vec<Field>,
    /// Where it put the actor's pawn.
    pub teleported_to: Option<Vector>,
}

impl JournalEntry {
    /// The fields that it changed.
    pub fn changed_fields(&self) -> BTreeSet<Field> {
        let mut fields = match self.states.as_deref() {
            Some([before, after]) => before.differing_fields(after),
            None => BTreeSet::new(),
        };
        fields.extend(&self.others);
        if self.teleported_to.is_some() {
            fields.extend([Field::Body, Field::Mover]);
        }
        fields
    }
}

/// Records what clients cannot foresee. It copies a watched actor for each operation, so it is for
/// tests. See [`Runtime::journal`](crate::Runtime::journal).
#[derive(Clone, Debug, Default)]
pub struct Journal {
    watched: BTreeSet<ActorId>,
    are_commands_predicted: bool,
    entries: Vec<JournalEntry>,
    /// What the present operations are being done for.
    pub(crate) occasion: Occasion,
}

/// What sets an operation off.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Occasion {
    /// The actor's own input, timer or projectile, which its client runs too.
    #[default]
    Own,
    /// The same, where that has met another actor. The client may have seen that one otherwise.
    Meeting,
    /// A call of the game's.
    Command,
    Foreign(Influence),
}

impl Journal {
    /// Records what happens to an actor, until the tick [is finished](Self::finish_tick).
    pub fn watch(&mut self, actor: ActorId) {
        self.watched.insert(actor);
    }

    /// Says that the game's commands come from code which clients run too, and so excuse nothing.
    pub fn expect_commands_to_be_predicted(&mut self) {
        self.are_commands_predicted = true;
    }

    /// Stops watching, and takes the entries so far, oldest first.
    pub fn finish_tick(&mut self) -> Vec<JournalEntry> {
        self.watched.clear();
        std::mem::take(&mut self.entries)
    }

    /// Notes that something has happened to an actor's pawn, or to one of its projectiles or zones.
    pub(crate) fn note(&mut self, actor: ActorId, influence: Influence, field: Field) {
        if self.watched.contains(&actor) {
            self.entries.push(JournalEntry {
                actor,
                influence,
                states: None,
                others: vec![field],
                teleported_to: None,
            });
        }
    }

    /// Notes that one actor has changed something that every client predicts.
    pub(crate) fn note_for_all_but(&mut self, actor: ActorId, influence: Influence, field: Field) {
        for watched in self.watched.clone().into_iter().filter(|&it| it != actor) {
            self.note(watched, influence, field);
        }
    }

    /// Starts to follow an operation, if it is on a watched actor.
    #[cold]
    pub(crate) fn begin(&self, actor: &AbilitySystem, events: usize) -> Option<Box<Observed>> {
        self.watched.contains(&actor.id()).then(|| {
            Box::new(Observed {
                before: actor.clone(),
                first_event: events,
                has_met_another: Cell::new(false),
                others: Vec::new(),
                teleported_to: None,
            })
        })
    }

    #[cold]
    pub(crate) fn finish(
        &mut self,
        observed: Observed,
        (after, events): (&AbilitySystem, &[Event]),
        has_rolled_in_secret: bool,
        content: &Content,
    ) {
        let events = events.get(observed.first_event..).unwrap_or_default();
        let influence = match self.occasion {
            Occasion::Foreign(influence) => influence,
            Occasion::Meeting => Influence::OtherActor,
            Occasion::Command if !self.are_commands_predicted => Influence::Command,
            Occasion::Command if events.iter().any(is_by_another) => Influence::OtherActor,
            _ if observed.has_run_server_only(after, events, content) => {
                Influence::ServerOnlyAbility
            }
            _ if observed.has_met_another.get() || has_rolled_in_secret => Influence::OtherActor,
            _ if observed.before.holds_secrets(content) => Influence::OtherActor,
            _ => return,
        };
        let states = [&observed.before, after].map(|it| it.for_owner(content).into_owned());
        self.entries.push(JournalEntry {
            actor: after.id(),
            influence,
            states: Some(Box::new(states)),
            others: observed.others,
            teleported_to: observed.teleported_to,
        });
    }
}

fn is_by_another(event: &Event) -> bool {
    match event.kind {
        EventKind::EffectApplied { source, .. }
        | EventKind::AttributeChanged {
            instigator: source, ..
        } => source.is_some_and(|source| source != event.actor),
        _ => false,
    }
}

/// What is known so far of an operation on a watched actor.
pub(crate) struct Observed {
    before: AbilitySystem,
    first_event: usize,
    has_met_another: Cell<bool>,
    pub others: Vec<Field>,
    pub teleported_to: Option<Vector>,
}

impl Observed {
    fn has_run_server_only(
        &self,
        after: &AbilitySystem,
        events: &[Event],
        content: &Content,
    ) -> bool {
        let is_server_only = |ability| content.0.abilities[ability].server_only;
        let mut granted = self.before.abilities().iter().chain(after.abilities());
        // One that starts and ends within the operation leaves no trace in the state.
        let has_started = events.iter().any(|event| match event.kind {
            EventKind::AbilityActivated { ability, .. } => is_server_only(ability),
            _ => false,
        });
        let has_changed = || {
            let mut fields = self.before.differing_fields(after).into_iter();
            fields.any(|field| matches!(field, Field::Ability(it) if is_server_only(it)))
        };
        has_started || (granted.any(|it| is_server_only(it.ability())) && has_changed())
    }
}

/// Stands between an operation and its host, and notices when it learns of another actor.
pub(crate) struct Observer<'a> {
    pub host: &'a mut dyn Host,
    pub observed: &'a mut Observed,
}

impl Observer<'_> {
    fn note_meeting<T>(&self, actor: ActorId, found: Option<T>) -> Option<T> {
        if found.is_some() && actor != self.observed.before.id() {
            self.observed.has_met_another.set(true);
        }
        found
    }
}

impl Host for Observer<'_> {
    fn actor(&self, id: ActorId) -> Option<&AbilitySystem> {
        self.note_meeting(id, self.host.actor(id))
    }

    fn actor_mut(&mut self, id: ActorId) -> Option<&mut AbilitySystem> {
        self.host.actor_mut(id)
    }

    fn space(&self) -> &dyn Space {
        self
    }

    fn spawn(&mut self, spawned: Spawned) {
        if let Spawned::Projectile(projectile) = &spawned {
            self.observed
                .others
                .push(Field::Projectile(projectile.id()));
        }
        self.host.spawn(spawned);
    }

    fn population(&self) -> Population {
        self.host.population()
    }
}

/// Whoever a sweep or an overlap finds is then looked up as an actor, and so noticed.
impl Space for Observer<'_> {
    fn position(&self, actor: ActorId) -> Option<Vector> {
        self.note_meeting(actor, self.host.space().position(actor))
    }

    fn body_seen_by(&self, actor: ActorId, viewer: Option<ActorId>) -> Option<Body> {
        self.note_meeting(actor, self.host.space().body_seen_by(actor, viewer))
    }

    fn sweep(&self, sweep: &Sweep, hits: &mut Vec<Hit>) {
        self.host.space().sweep(sweep, hits);
    }

    fn overlap(&self, overlap: &Overlap, hits: &mut Vec<Hit>) {
        self.host.space().overlap(overlap, hits);
    }

    fn sweep_walls(&self, sweep: &Sweep, hits: &mut Vec<Hit>) {
        self.host.space().sweep_walls(sweep, hits);
    }

    fn sweep_capsule(&self, sweep: &CapsuleSweep, hits: &mut Vec<Hit>) {
        self.host.space().sweep_capsule(sweep, hits);
    }
}
