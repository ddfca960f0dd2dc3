//! The step that makes projectiles, zones and actors.

use super::aiming::Ray;
use super::run::At;
use super::step::{Place, SpecSettings};
use super::walk::Flow;
use super::{Aiming, LaunchOptions, Offset};
use crate::formula::Formula;
use crate::number::floor;
use crate::runtime::{MAX_SUMMON_GENERATIONS, MAX_ZONES, Operation};
use crate::space::Axes;
use crate::summon::{MAX_LISTED, Terms};
use crate::time::timer_length;
use crate::{ArchetypeId, AttributeId, Error, ProjectileId, Summon, Vector, Zone, ZoneId};

/// `{ spawn = "Name", at, toward, offset, level, set, while_active }`
#[derive(Debug)]
pub(crate) struct SpawnStep {
    pub what: Spawnable,
    pub aiming: Aiming,
    /// Of a zone or a summon. A projectile has its own `muzzle`.
    pub offset: Offset,
    pub settings: SpecSettings,
    /// A zone or a summon ends with the run.
    pub while_active: bool,
    pub launch: LaunchOptions,
    pub summon: SummonOptions,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Spawnable {
    Projectile(ProjectileId),
    Zone(ZoneId),
    Actor(ArchetypeId),
}

#[derive(Debug, Default)]
pub(crate) struct SummonOptions {
    pub lifetime: Option<Formula>,
    /// Of this archetype and this master at once. The oldest make way.
    pub limit: Option<Formula>,
    pub inherit: Vec<(AttributeId, Formula)>,
    pub credit_master: bool,
}

impl Operation<'_> {
    /// `None` cancels the ability.
    pub(super) fn spawn_step(&mut self, at: At, step: &SpawnStep) -> Option<Flow> {
        if let Spawnable::Projectile(kind) = step.what {
            return self.launch_step(at, step, kind);
        }
        let aim = self.aim(at, step.aiming).map(|ray| ray.direction);
        let facing = Axes::upright(aim.unwrap_or_else(|| self.actor.controls().aim())).forward;
        let place = self.place(at, step.aiming.at);
        let position = place.map(|from| {
            self.offset(
                Ray {
                    from,
                    direction: facing,
                },
                step.offset,
            )
        });
        match step.what {
            // At an owner who has no place yet, it can still find one later.
            _ if position.is_none() && step.aiming.at != Place::Owner => {}
            // A client predicts where a zone is, and not what it does.
            Spawnable::Zone(kind) => {
                self.with_secrecy(true, |op| op.open_zone(at, step, kind, position))?
            }
            Spawnable::Actor(archetype) => self.summon(at, step, archetype, position, facing)?,
            Spawnable::Projectile(_) => {}
        }
        Some(Flow::Finish)
    }

    pub(crate) fn require_room(
        &mut self,
        count: usize,
        limit: usize,
        what: &'static str,
    ) -> Option<()> {
        if count >= limit {
            self.fault(Error::TooMany(what));
            return None;
        }
        Some(())
    }

    fn open_zone(
        &mut self,
        at: At,
        step: &SpawnStep,
        kind: ZoneId,
        position: Option<Vector>,
    ) -> Option<()> {
        let (def, scope) = (&self.content.zones[kind], self.actor.scope(at));
        let mut specs = self.make_specs(at, &def.effects, &step.settings, &scope)?;
        specs
            .iter_mut()
            .for_each(|spec| self.actor.pass_credit(spec));
        let zone = Zone {
            owner: Some(self.actor.id),
            team: self.actor.team,
            run: step.while_active.then_some(at.run),
            has_place: position.is_some(),
            is_unopened: true,
            ability_level: scope.level,
            ..Zone::placed(
                def,
                kind,
                at.cursor,
                position.unwrap_or_default(),
                specs,
                self.now,
            )
        };
        self.add_zone(zone)
    }

    pub(crate) fn add_zone(&mut self, zone: Zone) -> Option<()> {
        let count = self.host.population().zones + self.work.new_zones.len();
        self.require_room(count, MAX_ZONES, "zones: there may be 100,000 at once")?;
        self.work.new_zones.push((zone, self.fine_now()));
        Some(())
    }

    fn summon(
        &mut self,
        at: At,
        step: &SpawnStep,
        archetype: ArchetypeId,
        position: Option<Vector>,
        facing: Vector,
    ) -> Option<()> {
        let generation = self.work.birth.map_or(0, |birth| birth.generation);
        self.require_room(
            generation.into(),
            MAX_SUMMON_GENERATIONS,
            "summons that each summon another as they appear: there may be 64 in a row",
        )?;
        let options = &step.summon;
        let mut evaluate = |formula: &Option<Formula>| {
            formula
                .as_ref()
                .map_or(Some(None), |it| self.number(at, it).map(Some))
        };
        let (lifetime, limit) = (evaluate(&options.lifetime)?, evaluate(&options.limit)?);
        if lifetime.is_some_and(|it| timer_length(it).is_none())
            || limit.is_some_and(|it| floor(it) < 1.0)
        {
            return Some(());
        }
        // A client predicts that there is a summon, and not what it is like.
        let ((level, caller_values), inherited) = self.with_secrecy(true, |op| {
            let settings = op.evaluate_settings(&step.settings, &op.actor.scope(at))?;
            let inherit = options.inherit.iter();
            let inherited =
                inherit.map(|(attribute, base)| Some((*attribute, op.number(at, base)?)));
            Some((settings, inherited.collect::<Option<_>>()?))
        })?;
        if let Some(limit) = limit {
            self.make_room_for_summon(archetype, (floor(limit) as usize).min(MAX_LISTED));
        }
        let summon = Summon {
            id: at.cursor,
            archetype,
            position: position.unwrap_or_default(),
            has_place: position.is_some(),
            summoner: self.actor.id,
            team: self.actor.team,
            level: floor(level) as u16,
            caller_values,
            generation: generation + 1,
            facing: self.content.archetypes[archetype]
                .body
                .as_ref()
                .map(|_| facing),
            terms: Terms {
                ends_at: lifetime
                    .and_then(timer_length)
                    .map(|it| self.deadline_in(it).time())
                    .and_then(|it| it.deadline()),
                is_transient: lifetime.is_some() || limit.is_some() || step.while_active,
                credits_master: options.credit_master,
                inherited,
            },
        };
        self.add_summon(summon, step.while_active.then_some(at.run))
    }

    fn make_room_for_summon(&mut self, archetype: ArchetypeId, limit: usize) {
        let alike = self
            .actor
            .summons()
            .iter()
            .filter(|it| it.archetype == archetype);
        let mut extra = (alike.count() + 1).saturating_sub(limit);
        self.dismiss_summons(|summon| {
            let goes = summon.archetype == archetype && extra > 0;
            extra -= usize::from(goes);
            goes
        });
    }
}
