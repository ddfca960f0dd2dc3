//! Restores projectiles, zones and summons.

use super::Loader;
use crate::save::dormant::Kept;
use crate::save::{DormantZone, LossKind, SaveError, schema};
use crate::{Cause, EffectId, Kind, Projectile, Spec, Summon, Team, Zone, ZoneId};

impl Loader<'_> {
    pub(super) fn projectile(&mut self, saved: &schema::Projectile) -> Option<Projectile> {
        let (id, shooter) = (Cause::from(saved.id), self.ids.get(saved.shooter));
        Some(Projectile {
            // Hosts keep projectiles by id, and one save may join a game twice.
            id: if self.ids.are_new() {
                id.then(shooter.to_bits())
            } else {
                id
            },
            kind: self.find(&saved.kind)?,
            shooter,
            team: saved.team.map(Team),
            origin: saved.origin.into(),
            velocity: saved.velocity.into(),
            gravity: saved.gravity,
            radius: saved.radius.max(0.0),
            splash: saved.splash,
            launched_at: self.time(saved.launched),
            ends_at: self.deadline(saved.ends),
            swept_until: self.time(saved.swept),
            specs: self.specs(&saved.specs),
            secret_specs: self.specs(&saved.secret_specs),
            course: match &saved.course {
                Some(course) => Some(Box::new(self.course(course)?)),
                None => None,
            },
        })
    }

    pub(super) fn zone(&mut self, saved: &schema::Zone) -> Option<Zone> {
        let kind: ZoneId = self.find(&saved.kind)?;
        let mut unknown_affixes = Vec::new();
        let dropped = match &saved.dropped {
            Some(instance) => Some(Box::new(self.instance(instance, &mut unknown_affixes)?)),
            None => None,
        };
        // It lies dormant as a whole, since nobody else could keep them.
        if !unknown_affixes.is_empty() {
            return None;
        }
        let (effects, owner) = (&self.content.0.zones[kind].effects, self.link(saved.owner));
        let mut specs = self.listed(&saved.specs, effects);
        let level = saved
            .specs
            .first()
            .map_or(self.content.0.zones[kind].level, |spec| spec.level);
        let kept_or_new = |&effect| match specs.iter().position(|spec| spec.effect == effect) {
            Some(index) => specs.remove(index),
            None => Spec {
                source: owner,
                ..Spec::new(effect).with_level_f64(level)
            },
        };
        Some(Zone {
            id: saved.id.into(),
            kind,
            position: saved.position.into(),
            has_place: !saved.placeless,
            is_unopened: saved.unopened,
            ability_level: saved.ability_level,
            dropped,
            reserved_for: self.link(saved.reserved_for),
            owner,
            team: saved.team.map(Team),
            run: saved.run.map(Cause::from),
            specs: effects.iter().map(kept_or_new).collect(),
            available_at: self.deadline(saved.available),
            ends_at: self.deadline(saved.ends),
            inside: saved
                .inside
                .iter()
                .map(|it| (self.ids.get(it.actor), self.listed(&it.specs, effects)))
                .collect(),
        })
    }

    /// For a zone of an unknown kind, unless it would soon have ended.
    pub(super) fn dormant_zone(
        &mut self,
        saved: &schema::Zone,
    ) -> Result<Option<DormantZone>, SaveError> {
        if saved.ends.is_some() || saved.run.is_some() {
            return Ok(None);
        }
        let mut zone = schema::Zone {
            inside: Vec::new(),
            ..saved.clone()
        };
        let of_specs = zone.specs.iter_mut().flat_map(schema::Spec::links_mut);
        for link in of_specs
            .chain(&mut zone.owner)
            .chain(&mut zone.reserved_for)
        {
            link.0 = self.ids.get(*link);
        }
        Ok(Some(DormantZone(Kept::new(zone, usize::MAX)?)))
    }

    /// The specs whose effects a zone still has.
    fn listed(&mut self, saved: &[schema::Spec], effects: &[EffectId]) -> Vec<Spec> {
        let mut specs = self.specs(saved);
        for spec in specs.extract_if(.., |spec| !effects.contains(&spec.effect)) {
            self.lose(
                self.content.name(spec.effect),
                LossKind::NoLongerGiven(Kind::Effect),
            );
        }
        specs
    }

    pub(super) fn summon(&mut self, saved: &schema::Summon) -> Option<Summon> {
        Some(Summon {
            id: saved.id.into(),
            archetype: self.find(&saved.archetype)?,
            position: saved.position.into(),
            summoner: self.ids.get(saved.summoner),
            team: saved.team.map(Team),
            level: saved.level,
            has_place: !saved.placeless,
            caller_values: self.caller_values(&saved.caller_values),
            generation: saved.generation,
            facing: saved.facing.map(Into::into),
            terms: self.terms(&saved.terms),
        })
    }
}
