//! Zones: pickups, auras and hazards, which apply effects to whoever enters.

mod aura;
mod update;

use serde::{Deserialize, Serialize};

use crate::AbilityId;
use crate::ItemInstance;
use crate::actor::Validate;
use crate::formula::Formula;
use crate::number::widen;
use crate::space::TargetFilter;
use crate::{
    ActorId, Cause, Content, EffectId, Error, Host, ItemId, Kind, Span, Spec, Team, Time, Vector,
    ZoneId,
};

#[derive(Debug, Default)]
pub(crate) struct ZoneDef {
    pub radius: f32,
    pub effects: Vec<EffectId>,
    /// Given to whoever enters.
    pub items: Vec<ItemId>,
    /// 1 unless given. A zone that an ability spawns has the ability's.
    pub level: f64,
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
    pub through_walls: bool,
    pub on_enter: Option<AbilityId>,
}

impl ZoneDef {
    fn end_of_life(&self, start: Time) -> Time {
        self.lifetime
            .map_or(Time::NEVER, |lifetime| start + lifetime)
    }
}

/// A pickup, aura or hazard at a place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Zone {
    pub(crate) id: Cause,
    pub(crate) kind: ZoneId,
    pub(crate) position: Vector,
    /// False until the owner that it was spawned at has a place.
    pub(crate) has_place: bool,
    /// Its first update is still to come, and starts its lifetime.
    pub(crate) is_unopened: bool,
    pub(crate) owner: Option<ActorId>,
    pub(crate) team: Option<Team>,
    /// The owner's run that it ends with.
    pub(crate) run: Option<Cause>,
    pub(crate) specs: Vec<Spec>,
    /// Of the ability that spawned it, as its specs have it. 0 if none did.
    pub(crate) ability_level: f64,
    pub(crate) available_at: Time,
    pub(crate) ends_at: Time,
    /// Who is inside, with the infinite effects that each is to have for as long as it stays.
    pub(crate) inside: Vec<(ActorId, Vec<Spec>)>,
    /// If it is an item on the ground. `inside` then has whoever dropped it, until they step away.
    pub(crate) dropped: Option<Box<ItemInstance>>,
    /// Nobody else is in it for as long as this actor exists.
    pub(crate) reserved_for: Option<ActorId>,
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
            .ok_or(Error::ForeignId(Kind::Zone))?;
        position.validate(&content.0)?;
        let id = <[f32; 3]>::from(position)
            .into_iter()
            .fold(Cause::new(content.0.catalogue.key(kind)), |id, part| {
                id.then(part.to_bits().into())
            });
        let specs = def
            .effects
            .iter()
            .map(|&effect| Spec::new(effect).with_level_f64(def.level))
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
        Self {
            id,
            kind,
            position,
            has_place: true,
            is_unopened: def.lifetime.is_some(),
            owner: None,
            team: None,
            run: None,
            specs,
            ability_level: 0.0,
            available_at: now,
            ends_at: def.end_of_life(now),
            inside: Vec::new(),
            dropped: None,
            reserved_for: None,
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
        self.specs
            .iter_mut()
            .for_each(|spec| spec.level = widen(level));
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
    pub fn source(&self) -> Option<ActorId> {
        self.owner
    }

    /// The actor that it stays centred on, if it is an aura.
    pub fn follows(&self, content: &Content) -> Option<ActorId> {
        let def = content.0.zones.get(self.kind)?;
        self.owner.filter(|_| def.follows)
    }

    /// Whether it is there at `time`, rather than consumed and waiting to respawn.
    pub fn is_available(&self, time: Time) -> bool {
        self.has_place && (self.available_at..self.ends_at).contains(&time)
    }

    /// Brings a consumed pickup back at once, if it is waiting to respawn.
    pub fn restock(&mut self, now: Time) {
        self.available_at = self.available_at.min(now);
    }

    /// Makes it end at its next update, which takes its effects back.
    pub fn close(&mut self) {
        self.is_unopened = false;
        self.ends_at = Time::from_flicks(i64::MIN);
    }

    /// Checks one that came from a file or a socket.
    pub fn validate(&self, content: &Content) -> Result<(), Error> {
        content.0.check(self.kind)?;
        (self.position, self.ability_level).validate(&content.0)?;
        self.instance()
            .map_or(Ok(()), |it| it.validate(&content.0))?;
        self.specs
            .iter()
            .chain(self.inside.iter().flat_map(|(_, specs)| specs))
            .try_for_each(|spec| spec.validate(&content.0))
    }

    /// Keeps up with the owner, and tells whether the zone goes on.
    fn follow(&mut self, host: &dyn Host, def: &ZoneDef) -> bool {
        let owner = self.owner.and_then(|owner| host.actor(owner));
        if let Some(owner) = owner.filter(|_| def.follows || !self.has_place) {
            let position = host.space().position(owner.id);
            if let Some(position) = position.filter(|position| position.is_finite()) {
                (self.position, self.has_place) = (position, true);
            }
            self.team = owner.team;
        }
        let orphaned = (def.follows || !self.has_place)
            && self.owner.is_some()
            && !owner.is_some_and(|owner| owner.has_avatar());
        !orphaned
            && self
                .run
                .is_none_or(|run| owner.is_some_and(|owner| owner.run(run).is_some()))
    }
}
