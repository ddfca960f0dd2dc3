//! Talents: effects that alter the abilities which they pick by tag.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{CooldownDef, ScriptStart};
use crate::attribute::Aggregate;
use crate::content::Definitions;
use crate::effect::EffectFilter;
use crate::formula::{Formula, Scope};
use crate::number::{is_storable, product};
use crate::runtime::Operation;
use crate::tag::Requirement;
use crate::{
    AbilityId, AbilitySystem, ActiveEffect, ActorId, Cause, Context, Hit, ModifierOp, Payload, Spec,
};

/// A number of an ability that a talent can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Aspect {
    Cost,
    Cooldown,
    /// Of each `wait` and montage.
    Time,
    Range,
    Radius,
    Pellets,
    /// These two are factors, which the ability's specs take with them.
    Magnitude,
    Duration,
}

/// One entry of an effect's `alters`.
#[derive(Debug, Default)]
pub(crate) struct Alteration {
    /// Of an ability's `tags`.
    pub abilities: Requirement,
    /// If there are any, `magnitude`, `duration` and `on_hit` are only for what these match.
    pub effects: Vec<EffectFilter>,
    pub changes: Vec<(Aspect, ModifierOp, Formula)>,
    pub on_commit: Option<AbilityId>,
    pub on_end: Option<AbilityId>,
    pub on_hit: Option<AbilityId>,
}

/// What its source's talents have made of a spec.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scale {
    pub magnitude: f64,
    pub duration: f64,
}

impl Scale {
    pub const ONE: Self = Self {
        magnitude: 1.0,
        duration: 1.0,
    };
}

impl AbilitySystem {
    /// Talents change a cooldown effect as a cooldown, and any other by the spec's scale.
    pub(crate) fn altered_duration(&self, content: &Definitions, spec: &Spec, seconds: f64) -> f64 {
        if !content.links.has_talents {
            return seconds;
        }
        let cools = |&ability: &_| matches!(content.abilities[ability].cooldown, Some(CooldownDef::Effect(it)) if it == spec.effect);
        match spec.ability().filter(cools) {
            Some(ability) => self.altered(content, ability, Aspect::Cooldown, seconds),
            None => product(seconds, spec.scale().duration),
        }
    }

    /// A number of an ability, under the actor's talents. They combine as held modifiers do.
    #[inline]
    pub(crate) fn altered(
        &self,
        content: &Definitions,
        ability: AbilityId,
        aspect: Aspect,
        base: f64,
    ) -> f64 {
        match content.links.has_talents {
            true => self.altered_for(content, (ability, None), aspect, base),
            false => base,
        }
    }

    /// `None` if no talent scales a spec that the ability makes.
    pub(crate) fn scale_of(
        &self,
        content: &Definitions,
        ability: AbilityId,
        spec: &Spec,
    ) -> Option<Scale> {
        content.links.has_talents.then_some(())?;
        let factor = |aspect| self.altered_for(content, (ability, Some(spec)), aspect, 1.0);
        let scale = Scale {
            magnitude: factor(Aspect::Magnitude),
            duration: factor(Aspect::Duration),
        };
        (scale != Scale::ONE).then_some(scale)
    }

    fn altered_for(
        &self,
        content: &Definitions,
        (ability, spec): (AbilityId, Option<&Spec>),
        aspect: Aspect,
        base: f64,
    ) -> f64 {
        let mut total = None;
        for (talent, alteration) in self.alterations(content, ability, spec) {
            let scope = Scope::of_held(&talent.spec, talent.stacks);
            for (_, op, formula) in alteration.changes.iter().filter(|it| it.0 == aspect) {
                let magnitude = Context::alone(content, self, &scope).evaluate(formula);
                let total = total.get_or_insert(Aggregate::NOTHING);
                total.include(*op, op.stacked(magnitude, talent.stacks));
            }
        }
        let altered = total.map(|total| total.over(base));
        altered
            .filter(|&it| is_storable(it))
            .map_or(base, |it| it.max(0.0))
    }

    fn alterations<'a>(
        &'a self,
        content: &'a Definitions,
        ability: AbilityId,
        spec: Option<&'a Spec>,
    ) -> impl Iterator<Item = (&'a ActiveEffect, &'a Alteration)> {
        let def = &content.abilities[ability];
        let picks = move |alteration: &&Alteration| {
            let filters = &alteration.effects;
            let takes =
                |spec| filters.is_empty() || filters.iter().any(|it| it.matches(content, spec));
            // A talent that took its own steps for an ability would feed on itself.
            !def.is_script
                && alteration.abilities.passes(&content.tags, &def.tags)
                && spec.is_none_or(takes)
        };
        let talents = self.effects.iter().filter(|active| !active.inhibited);
        talents.flat_map(move |talent| {
            let alterations = content.effects[talent.effect()].alters.iter();
            alterations.filter(picks).map(move |it| (talent, it))
        })
    }
}

impl Operation<'_> {
    /// Runs the steps that talents add to a run at some moment. They get its targets.
    pub(super) fn run_talents(
        &mut self,
        run: Cause,
        cause: Cause,
        moment: fn(&Alteration) -> Option<AbilityId>,
    ) {
        let Some(run) = self
            .actor
            .run(run)
            .filter(|_| self.content.links.has_talents)
        else {
            return;
        };
        let payload = Payload::default().with_instigator(self.actor.id);
        self.start_talent_scripts(
            (run.ability, None),
            moment,
            cause,
            &run.targets.clone(),
            payload,
        );
    }

    pub(crate) fn run_talents_on_hit(&mut self, spec: &Spec, victim: ActorId, amount: f64) {
        let Some(ability) = spec.ability() else {
            return;
        };
        let hit = spec
            .hit()
            .map_or_else(|| self.hit_on(victim), |hit| hit.on(victim));
        let payload = Payload::default()
            .with_instigator(self.actor.id)
            .with_target(victim)
            .with_hit(hit)
            .with_magnitude_f64(amount);
        self.start_talent_scripts(
            (ability, Some(spec)),
            |it| it.on_hit,
            spec.cause,
            &[hit],
            payload,
        );
    }

    fn start_talent_scripts(
        &mut self,
        (ability, spec): (AbilityId, Option<&Spec>),
        moment: fn(&Alteration) -> Option<AbilityId>,
        cause: Cause,
        targets: &[Hit],
        payload: Payload,
    ) {
        let alterations = self.actor.alterations(self.content, ability, spec);
        let starts: SmallVec<[ScriptStart; 1]> = alterations
            .filter_map(|(talent, alteration)| {
                Some(ScriptStart {
                    script: moment(alteration)?,
                    cause: cause.then(talent.spec.cause.to_bits()),
                    level: talent.spec.level,
                    cast: None,
                    caller_values: talent.spec.details().caller_values.clone(),
                    targets: targets.to_vec(),
                    payload: payload.clone(),
                })
            })
            .collect();
        starts.into_iter().for_each(|start| self.run_script(start));
    }
}
