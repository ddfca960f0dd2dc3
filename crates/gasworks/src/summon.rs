//! Summons: the actors that abilities make, and their bond with their master.
//!
//! A client cannot foresee the id that a new actor gets. So a master knows each summon by the cause
//! of its request, which is the same on both machines, and the summon remembers that too.

use serde::{Deserialize, Serialize};

use crate::actor::Validate;
use crate::content::Definitions;
use crate::runtime::{Action, HostOrder, MAX_SUMMONS, Operation, Work};
use crate::{
    AbilitySystem, ActorId, ArchetypeId, AttributeId, Cause, Causer, Controls, Error, Span,
    Spawned, Spec, Tag, Team, Time, Vector,
};
use crate::{Content, Flights, Projectile, Run};

/// A master lists this many summons. Past that it loses track of the oldest, which stays.
pub(crate) const MAX_LISTED: usize = 256;
/// A client shows a stand-in for this long at most. By then the summon is in sight, or never will be.
const EXPECTED_WITHIN: Span = Span::from_flicks(2 * Span::SECOND.flicks());

/// An actor that an ability asks for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Summon {
    /// Tells this request from every other.
    pub id: Cause,
    /// What to make. [`Content::body_radius`](crate::Content::body_radius) may say how large.
    pub archetype: ArchetypeId,
    /// Where. See also [`place`](Self::place).
    pub position: Vector,
    /// Who asked.
    pub summoner: ActorId,
    /// The summoner's team.
    pub team: Option<Team>,
    /// The level of the ability.
    pub level: u16,
    pub(crate) has_place: bool,
    /// What `set` gives to its own effects.
    pub(crate) caller_values: Vec<(Tag, f64)>,
    /// 1, or one more than its summoner's if that made it as it appeared.
    pub(crate) generation: u8,
    /// Which way it faces, if its archetype has a `body`.
    pub(crate) facing: Option<Vector>,
    pub(crate) terms: Terms,
}

/// What the `spawn` step has settled for a summon.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Terms {
    pub ends_at: Option<Time>,
    /// It has a lifetime, a limit or a run to end with. Such a summon also goes when it dies.
    pub is_transient: bool,
    pub credits_master: bool,
    /// Starting bases, in place of its archetype's.
    pub inherited: Vec<(AttributeId, f64)>,
}

/// What a summon keeps of its summoning.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Bond {
    pub id: Cause,
    pub master: ActorId,
    pub terms: Terms,
    /// It only waits for the host to despawn it.
    pub is_dismissed: bool,
}

/// One of an actor's summons, as that actor knows it: see [`AbilitySystem::summons`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OwnSummon {
    /// The id of its [request](Summon::id).
    pub id: Cause,
    /// What it is.
    pub archetype: ArchetypeId,
    /// Where it appeared.
    pub position: Option<Vector>,
    /// Which way it faced then, if its archetype has a `body`.
    pub facing: Option<Vector>,
    /// When it was asked for.
    pub made_at: Time,
    /// When its lifetime is over.
    pub ends_at: Option<Time>,
    /// The run that it ends with.
    pub(crate) run: Option<Cause>,
}

impl OwnSummon {
    /// Whether it is so new that a client which has not seen it yet should draw a stand-in.
    pub fn is_expected(&self, now: Time) -> bool {
        now - self.made_at < EXPECTED_WITHIN
    }
}

impl Summon {
    /// Its position, unless its summoner had none. Then put it where the summoner is by now, if anywhere.
    pub fn place(&self) -> Option<Vector> {
        self.has_place.then_some(self.position)
    }

    /// Whether the rules will despawn it: it has a `lifetime`, a `limit` or `while_active`.
    pub fn is_transient(&self) -> bool {
        self.terms.is_transient
    }

    /// The controls that it starts with, which say which way it faces.
    pub fn controls(&self) -> Controls {
        let mut controls = Controls::IDLE;
        self.facing.into_iter().for_each(|it| controls.set_aim(it));
        controls
    }

    /// Gives a blank actor all that it has from being summoned.
    pub(crate) fn endow(
        self,
        actor: &mut AbilitySystem,
        master: Option<&AbilitySystem>,
        now: Time,
    ) {
        let (controls, mut terms) = (self.controls(), self.terms);
        // It may have been replaced before the host came to make it.
        let is_unlisted =
            |master: &AbilitySystem| master.summons().iter().all(|it| it.id != self.id);
        if terms.is_transient
            && master.is_some_and(|it| it.summons().len() < MAX_LISTED && is_unlisted(it))
        {
            terms.ends_at = Some(now);
        }
        let kit = actor.kit_mut();
        (kit.controls, kit.summon_values) = (controls, Some(self.caller_values));
        kit.bond = Some(Box::new(Bond {
            id: self.id,
            master: self.summoner,
            terms,
            is_dismissed: false,
        }));
    }
}

impl Validate for Summon {
    fn validate(&self, content: &Definitions) -> Result<(), Error> {
        self.caller_values.validate(content)?;
        self.terms.inherited.validate(content)
    }
}

impl AbilitySystem {
    /// The actor whose ability summoned this one. It may be gone by now.
    pub fn master(&self) -> Option<ActorId> {
        Some(self.bond()?.master)
    }

    /// Its own summons that are still there, oldest first.
    pub fn summons(&self) -> &[OwnSummon] {
        &self.kit().summons
    }

    pub(crate) fn bond(&self) -> Option<&Bond> {
        self.kit().bond.as_deref()
    }

    pub(crate) fn inherited_base(&self, attribute: AttributeId) -> Option<f64> {
        let mut inherited = self.bond()?.terms.inherited.iter();
        inherited.find(|it| it.0 == attribute).map(|it| it.1)
    }

    /// When its own lifetime ends, and those of its summons.
    pub(crate) fn summon_deadlines(&self) -> impl Iterator<Item = Time> {
        let own = self.bond().and_then(|bond| bond.terms.ends_at);
        self.summons().iter().filter_map(|it| it.ends_at).chain(own)
    }

    /// Whether a [dismissed](crate::Host::dismiss) summon must stay for now, since it has steps to run
    /// for projectiles that it has fired.
    pub fn has_steps_pending(&self, content: &Content, flights: &Flights) -> bool {
        let content = &content.0;
        let has_steps = |it: &Projectile| {
            it.shooter == self.id && content.projectiles[it.kind].scripts().next().is_some()
        };
        let is_script = |run: &Run| content.abilities[run.ability].is_script;
        flights.as_slice().iter().any(has_steps) || self.runs().iter().any(is_script)
    }

    /// Makes a spec for others the master's, if the credit goes there. It keeps what it has
    /// captured of the summon.
    pub(crate) fn pass_credit(&self, spec: &mut Spec) {
        if let Some(bond) = self.bond().filter(|bond| bond.terms.credits_master) {
            spec.source = Some(bond.master);
            let details = spec.details_mut();
            (details.causer, details.summon) = (Some(Causer::Actor(self.id)), Some(self.id));
        }
    }
}

impl Work {
    pub(crate) fn track_summon(&mut self, actor: &AbilitySystem) {
        if actor.kit().summon_values.is_some() {
            self.summoned.insert(actor.id);
        }
        self.bonds
            .extend(actor.bond().map(|bond| (bond.master, bond.id, actor.id)));
    }
}

impl Operation<'_> {
    /// Lists a summon, which ends with `run` if that is given. The authority also asks its host for it.
    pub(crate) fn add_summon(&mut self, mut summon: Summon, run: Option<Cause>) -> Option<()> {
        let count = self.work.summoned.len() + self.host.population().summons_to_make;
        self.require_room(count, MAX_SUMMONS, "summons: there may be 10,000 at once")?;
        let listed = &mut self.actor.kit_mut().summons;
        while listed.iter().any(|it| it.id == summon.id) {
            summon.id = summon.id.then(0);
        }
        if listed.len() >= MAX_LISTED {
            listed.remove(0);
        }
        listed.push(OwnSummon {
            id: summon.id,
            archetype: summon.archetype,
            position: summon.place(),
            facing: summon.facing,
            made_at: self.now,
            ends_at: summon.terms.ends_at,
            run,
        });
        if self.work.authority {
            self.host.spawn(Spawned::Actor(summon));
        }
        Some(())
    }

    /// The actors that have been made for its summons, oldest first. A client knows none.
    pub(crate) fn summoned_actors(&self) -> impl Iterator<Item = ActorId> {
        let listed = self.actor.summons().iter();
        listed.filter_map(|summon| self.actor_for(summon.id))
    }

    fn actor_for(&self, summon: Cause) -> Option<ActorId> {
        let key = |actor| (self.actor.id, summon, actor);
        let mut made = self
            .work
            .bonds
            .range(key(ActorId::FIRST)..=key(ActorId::NOBODY));
        made.next().map(|&(.., actor)| actor)
    }

    pub(crate) fn dismiss_summons(&mut self, mut wanted: impl FnMut(&OwnSummon) -> bool) {
        let Some(kit) = &mut self.actor.kit else {
            return;
        };
        let dismissed: Vec<_> = kit.summons.extract_if(.., |it| wanted(it)).collect();
        for summon in dismissed {
            if let Some(actor) = self.actor_for(summon.id) {
                self.act_on(actor, Action::Dismiss);
            }
        }
    }

    pub(crate) fn release_summon(&mut self, id: Cause) {
        if let Some(kit) = &mut self.actor.kit {
            kit.summons.retain(|summon| summon.id != id);
        }
    }

    /// Ends a lifetime that is over at `time`, and tells whether there was one. A master and its
    /// summon each keep that time, so that neither needs the other.
    pub(crate) fn summon_due(&mut self, time: Time) -> bool {
        let listed = self
            .actor
            .summons()
            .iter()
            .find(|it| it.ends_at == Some(time));
        match (listed, self.actor.bond()) {
            (Some(summon), _) => self.release_summon(summon.id),
            (_, Some(bond)) if bond.terms.ends_at == Some(time) => self.dismiss(),
            _ => return false,
        }
        true
    }

    /// The summon stops acting, and the host is asked to despawn it.
    pub(crate) fn dismiss(&mut self) {
        let Some(bond) = self.actor.kit.as_mut().and_then(|kit| kit.bond.as_mut()) else {
            return;
        };
        (bond.terms.ends_at, bond.is_dismissed) = (None, true);
        self.work
            .host_orders
            .push(HostOrder::Dismiss(self.actor.id));
        // One that has died goes on with the ability that it dies in.
        if !self.actor.is_dead() {
            self.set_avatar(false);
        }
    }

    pub(crate) fn summon_has_died(&mut self) {
        self.leave_master();
        if self
            .actor
            .bond()
            .is_some_and(|bond| bond.terms.is_transient)
        {
            self.dismiss();
        }
    }

    pub(crate) fn leave_master(&mut self) {
        if let Some(&Bond { id, master, .. }) = self.actor.bond()
            && self.work.bonds.remove(&(master, id, self.actor.id))
        {
            self.act_on(master, Action::Release(id));
        }
    }
}
