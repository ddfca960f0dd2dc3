//! Zones: pickups, auras and hazards, which apply effects to whoever enters.

use serde::{Deserialize, Serialize};

use crate::actor::Validate;
use crate::cause::Via;
use crate::effect::Duration;
use crate::formula::Formula;
use crate::runtime::Action;
use crate::space::{TargetFilter, overlapped};
use crate::{
    ActorId, Cause, Causer, Content, EffectId, Error, EventKind, Host, ItemId, Overlap, Runtime,
    Span, Spec, Team, Time, Vector, ZoneId,
};

#[derive(Debug, Default)]
pub(crate) struct ZoneDef {
    pub radius: f32,
    pub effects: Vec<EffectId>,
    /// Given to whoever enters.
    pub items: Vec<ItemId>,
    /// 1 unless given. A zone that an ability spawns has the ability's.
    pub level: f32,
    /// From the keys `team`, `include_self`, `requires`, `forbids` and `query`.
    pub filter: TargetFilter,
    /// Reads the candidate alone.
    pub when: Option<Formula>,
    /// The nearest taker uses it up, and keeps its effects.
    pub consumed: bool,
    pub respawn: Option<Span>,
    /// Takes its lasting effects back from whoever leaves. True unless given.
    pub remove_on_leave: bool,
    pub lifetime: Option<Span>,
    /// It moves with the actor that spawned it.
    pub follows: bool,
}

/// A pickup, aura or hazard at a place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Zone {
    pub(crate) id: Cause,
    pub(crate) kind: ZoneId,
    pub(crate) position: Vector,
    pub(crate) owner: Option<ActorId>,
    pub(crate) team: Option<Team>,
    /// The owner's run that it ends with.
    pub(crate) run: Option<Cause>,
    pub(crate) specs: Vec<Spec>,
    pub(crate) available_at: Time,
    pub(crate) ends_at: Time,
    /// Who is inside, with the effects that each accepted.
    pub(crate) inside: Vec<(ActorId, Vec<Spec>)>,
}

impl Zone {
    /// A zone that belongs to nobody, such as a pickup in a map, placed at `now`.
    pub fn new(
        content: &Content,
        kind: ZoneId,
        position: Vector,
        now: Time,
    ) -> Result<Self, Error> {
        let def = content
            .0
            .zones
            .get(kind)
            .ok_or(Error::ForeignHandle(crate::Kind::Zone))?;
        position.validate(&content.0)?;
        let id = <[f32; 3]>::from(position)
            .into_iter()
            .fold(Cause::new(kind.0.into()), |id, part| {
                id.then(part.to_bits().into())
            });
        let specs = def
            .effects
            .iter()
            .map(|&effect| Spec::new(effect).with_level(def.level))
            .collect();
        Ok(Self::placed(def, kind, id, position, specs, now))
    }

    pub(crate) fn placed(
        def: &ZoneDef,
        kind: ZoneId,
        id: Cause,
        position: Vector,
        specs: Vec<Spec>,
        now: Time,
    ) -> Self {
        let ends_at = def.lifetime.map_or(Time::NEVER, |lifetime| now + lifetime);
        Self {
            id,
            kind,
            position,
            owner: None,
            team: None,
            run: None,
            specs,
            available_at: now,
            ends_at,
            inside: Vec::new(),
        }
    }

    /// Puts it on a team, for its `team` filter.
    #[must_use]
    pub fn with_team(self, team: Team) -> Self {
        Self {
            team: Some(team),
            ..self
        }
    }

    /// Sets the level of its effects.
    #[must_use]
    pub fn with_level(mut self, level: f32) -> Self {
        self.specs.iter_mut().for_each(|spec| spec.level = level);
        self
    }

    /// Tells it from other zones.
    pub fn id(&self) -> Cause {
        self.id
    }

    /// What kind it is.
    pub fn kind(&self) -> ZoneId {
        self.kind
    }

    /// Its centre.
    pub fn position(&self) -> Vector {
        self.position
    }

    /// Its radius.
    pub fn radius(&self, content: &Content) -> f32 {
        content.0.zones.get(self.kind).map_or(0.0, |def| def.radius)
    }

    /// The actor whose ability spawned it.
    pub fn owner(&self) -> Option<ActorId> {
        self.owner
    }

    /// Whether it is there at `time`, rather than consumed and waiting to respawn.
    pub fn is_available(&self, time: Time) -> bool {
        (self.available_at..self.ends_at).contains(&time)
    }

    /// Makes it end at its next update, which takes its effects back.
    pub fn close(&mut self) {
        self.ends_at = Time::from_flicks(i64::MIN);
    }

    /// Checks one that came from a file or a socket.
    pub fn validate(&self, content: &Content) -> Result<(), Error> {
        content.0.check(self.kind)?;
        self.position.validate(&content.0)?;
        self.specs
            .iter()
            .chain(self.inside.iter().flat_map(|(_, specs)| specs))
            .try_for_each(|spec| spec.validate(&content.0))
    }

    /// Keeps up with the owner, and tells whether the zone goes on.
    fn follow(&mut self, host: &dyn Host, def: &ZoneDef) -> bool {
        let owner = self.owner.and_then(|owner| host.actor(owner));
        if let Some(owner) = owner.filter(|_| def.follows) {
            self.position = host
                .space()
                .position(owner.id)
                .filter(|position| position.is_finite())
                .unwrap_or(self.position);
            self.team = owner.team;
        }
        let orphaned =
            def.follows && self.owner.is_some() && !owner.is_some_and(|owner| owner.has_avatar());
        !orphaned
            && self
                .run
                .is_none_or(|run| owner.is_some_and(|owner| owner.run(run).is_some()))
    }
}

impl Runtime {
    /// Applies a zone's effects to whoever has entered, and takes them from whoever has left.
    /// Tells whether the zone still exists. Call it on every tick, after the bodies have moved.
    pub fn update_zone(&mut self, host: &mut dyn Host, zone: &mut Zone) -> bool {
        let (content, now) = (self.content().clone(), self.now());
        let Some(def) = content.0.zones.get(zone.kind) else {
            return false;
        };
        let lasts = zone.follow(host, def) && now < zone.ends_at;
        let present = if lasts && zone.is_available(now) && self.is_authority() {
            candidates(&content, host, zone, def)
        } else {
            Vec::new()
        };
        if def.consumed {
            let taken = present
                .into_iter()
                .any(|actor| self.consume(host, zone, def, actor));
            return lasts && (!taken || def.respawn.is_some());
        }
        let (stay, leave) = std::mem::take(&mut zone.inside)
            .into_iter()
            .partition(|(actor, _)| present.contains(actor));
        zone.inside = stay;
        for (actor, specs) in leave.into_iter().filter(|_| def.remove_on_leave) {
            specs
                .into_iter()
                .for_each(|spec| self.perform(host, actor, Action::Withdraw(spec)));
        }
        for actor in present {
            match zone.inside.iter().find(|&&(inside, _)| inside == actor) {
                Some((_, specs)) => self.uphold(host, actor, specs),
                None => zone
                    .inside
                    .push((actor, self.enter(host, zone, def, actor))),
            }
        }
        lasts
    }

    /// A taker that refuses every effect leaves the pickup for the next.
    fn consume(
        &mut self,
        host: &mut dyn Host,
        zone: &mut Zone,
        def: &ZoneDef,
        actor: ActorId,
    ) -> bool {
        let taken = !self.enter(host, zone, def, actor).is_empty()
            || def.effects.is_empty()
            || !def.items.is_empty();
        if taken {
            zone.available_at = def
                .respawn
                .map_or(Time::NEVER, |respawn| self.now() + respawn);
            self.emit(actor, EventKind::PickedUp(zone.kind));
        }
        taken
    }

    /// Gives the specs that the actor accepted.
    fn enter(
        &mut self,
        host: &mut dyn Host,
        zone: &Zone,
        def: &ZoneDef,
        actor: ActorId,
    ) -> Vec<Spec> {
        let cause = zone
            .id
            .via(Via::Collision, actor.to_bits())
            .then(self.now().flicks() as u64);
        let specs = zone.specs.iter().zip(0..).map(|(spec, index)| {
            spec.clone()
                .with_causer(Causer::Zone(zone.kind))
                .caused_by(cause.then(index))
        });
        let accepted = self.operate(host, actor, |op| {
            for &item in &def.items {
                op.give_item(item).unwrap_or_else(|error| op.fault(error));
            }
            Ok(specs
                .filter(|spec| spec.level.is_finite() && op.apply(spec.clone()).is_ok())
                .collect())
        });
        accepted.unwrap_or_default()
    }

    /// Puts back an infinite effect that went meanwhile, as when another zone took a shared stack.
    fn uphold(&mut self, host: &mut dyn Host, actor: ActorId, specs: &[Spec]) {
        for spec in specs {
            let infinite = matches!(
                self.content().0.effects[spec.effect].duration,
                Duration::Infinite
            );
            if infinite
                && host
                    .actor(actor)
                    .is_some_and(|actor| actor.stacks(spec.effect) == 0)
            {
                self.perform(host, actor, Action::Apply(spec.clone()));
            }
        }
    }
}

/// Who is in the zone and passes its filter, nearest first.
fn candidates(content: &Content, host: &dyn Host, zone: &Zone, def: &ZoneDef) -> Vec<ActorId> {
    let hits = overlapped(host.space(), &Overlap::new(zone.position, def.radius));
    let actors = hits.iter().filter_map(|hit| host.actor(hit.actor?));
    actors
        .filter(|actor| {
            def.filter
                .accepts(&content.0.tags, zone.owner, zone.team, actor)
        })
        .filter(|actor| {
            def.when
                .as_ref()
                .is_none_or(|when| actor.evaluate(&content.0, when) != 0.0)
        })
        .map(|actor| actor.id)
        .collect()
}
