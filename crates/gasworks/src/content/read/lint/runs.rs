//! What a running ability asks for and has no way to get: targets, an instigator, an event or a press.

use std::collections::{HashMap, HashSet};

use super::need::Need;
use super::readings::{Reading, Word};
use super::{Ability, Lint, Step, unless_the_game};
use crate::ability::Spawnable;
use crate::ability::step::{Act, StepKind};
use crate::content::Flaw;
use crate::content::node::Node;
use crate::content::read::graph::Graph;
use crate::content::read::usage::{Thing, field, thing};
use crate::formula::Dialect;

/// For each ability and need, the least horizon from which a step can have it. At 0 it is there from the start.
struct Supplies(HashMap<(Thing, Need), usize>);

impl Supplies {
    fn has(&self, ability: &Ability, need: Need, horizon: usize) -> bool {
        self.0
            .get(&(thing(ability.id), need))
            .is_some_and(|&from| from <= horizon)
    }
}

/// The readings in the ability dialect, by their definition and step.
type Readings<'a> = HashMap<(Thing, Option<usize>), Vec<&'a Reading>>;

impl Lint<'_> {
    pub(super) fn check_runs(&self) {
        let supplies = self.supplies();
        let mut readings = Readings::new();
        for reading in self
            .notes
            .readings
            .iter()
            .filter(|it| it.dialect == Dialect::Ability)
        {
            readings
                .entry((reading.by, reading.step))
                .or_default()
                .push(reading);
        }
        for ability in &self.abilities {
            self.check_start(ability, &supplies, &readings);
            for step in &ability.steps {
                let has = |need| supplies.has(ability, need, step.horizon);
                if let Some((need, key)) = Need::of_step(step.kind)
                    .into_iter()
                    .find(|&(need, _)| !has(need))
                {
                    let word = field(step.node, key)
                        .and_then(Node::as_text)
                        .unwrap_or_default();
                    self.doubt_unmet(
                        step.node,
                        key,
                        &format!("is \"{word}\", which {}", need.lack()),
                    );
                }
                self.check_homing(step, has);
                // A `target` step's own formulas may ask about each candidate.
                let has = |need: Need| {
                    has(need) || (is_choosy(step.kind) && need.comes_with_step(step.kind))
                };
                for reading in readings_of(&readings, thing(ability.id), Some(step.index)) {
                    self.check_reading(reading, has);
                }
            }
            self.check_targets_are_used(ability, &readings);
        }
        self.check_projectile_formulas(&supplies, &readings);
    }

    fn supplies(&self) -> Supplies {
        let activations: Graph = self
            .abilities
            .iter()
            .flat_map(|ability| {
                let activated = ability.steps.iter().filter_map(activated);
                activated.map(|other| (thing(ability.id), other))
            })
            .collect();
        let bound = self.bound_abilities();
        let starters = self
            .abilities
            .iter()
            .filter(|it| bound.contains(&it.id) || it.def.passive || !it.def.triggers.is_empty());
        let started = activations.reach(starters.map(|it| thing(it.id)));
        // What content cannot start is the game's to start, with any payload.
        let by_game =
            |it: &Ability| self.is_used_by_game(it.id) || !started.contains(&thing(it.id));
        let grants = self
            .content
            .effects
            .0
            .iter()
            .flat_map(|def| &def.grants_abilities);
        let granted_by_effects: HashSet<_> = grants.map(|grant| grant.ability).collect();
        let given_a_target: HashSet<_> = self
            .all_steps()
            .filter_map(|step| match *step.kind {
                StepKind::Act(Act::Activate {
                    ability,
                    on: Some(_),
                }) => Some(ability),
                _ => None,
            })
            .collect();
        let mut supplies = HashMap::new();
        for need in Need::ALL {
            let mut from_start = Vec::new();
            for ability in &self.abilities {
                let (id, steps) = (thing(ability.id), &ability.steps);
                if (by_game(ability) && need.comes_with_event())
                    || (need == Need::Instigator && granted_by_effects.contains(&ability.id))
                    || (matches!(need, Need::Target | Need::Point)
                        && given_a_target.contains(&ability.id))
                    || ability
                        .def
                        .triggers
                        .iter()
                        .any(|it| need.comes_with_trigger(it))
                {
                    from_start.push(id);
                } else if steps.iter().any(|step| need.comes_with_waking(step.kind)) {
                    from_start.extend(steps.iter().filter_map(activated));
                }
                if let Some(first) = steps.iter().find(|step| need.comes_with_step(step.kind)) {
                    supplies.insert((id, need), first.index + 1);
                }
            }
            supplies.extend(
                activations
                    .reach(from_start)
                    .into_iter()
                    .map(|id| ((id, need), 0)),
            );
        }
        Supplies(supplies)
    }

    /// Whether it launches a projectile that goes by the run's first target.
    fn homes(&self, step: &Step) -> bool {
        let StepKind::Act(Act::Spawn(spawn)) = step.kind else {
            return false;
        };
        let Spawnable::Projectile(id) = spawn.what else {
            return false;
        };
        let def = &self.content.projectiles[id];
        def.homing.is_some() || def.only_target
    }

    fn check_homing(&self, step: &Step, has: impl Fn(Need) -> bool) {
        if self.homes(step) && !has(Need::Target) {
            self.doubt_unmet(
                step.node,
                "spawn",
                &format!("launches a projectile that {}", Need::Target.lack()),
            );
        }
    }

    /// The keys outside the steps.
    fn check_start(&self, ability: &Ability, supplies: &Supplies, readings: &Readings) {
        let (def, node) = (ability.def, ability.node);
        let has = |need| supplies.has(ability, need, 0);
        let otherwise = unless_the_game("passes one", "ability");
        if !def.source.is_empty() && !has(Need::Instigator) {
            self.doubt_unmet(node, "source", &format!("tests the instigator of a trigger, and this ability starts without one; to test the owner use `requires` and `blocked_by`, or {otherwise}"));
        }
        if !def.target.is_empty() && !has(Need::Target) {
            self.doubt_unmet(node, "target", &format!("tests the target of a triggering event, and this ability starts without one; put `requires` or `forbids` in a `target` step instead, or {otherwise}"));
        }
        let check = field(node, "check").map(|check| check.at);
        for reading in readings_of(readings, thing(ability.id), None) {
            match Need::of_word(reading.word) {
                Some((need, word)) if check == Some(reading.at) => {
                    // Only a run counts its targets.
                    if !has(need) || reading.word == Word::TargetCount {
                        self.warn(reading.at, Flaw::Unreached(format!("{word} has nothing to read in `check`, which is tested before any step; test it in a `branch` step instead")));
                    }
                }
                _ => self.check_reading(reading, |need| supplies.has(ability, need, usize::MAX)),
            }
        }
    }

    fn check_reading(&self, reading: &Reading, has: impl Fn(Need) -> bool) {
        if let Some((need, word)) = Need::of_word(reading.word).filter(|&(need, _)| !has(need)) {
            self.warn(
                reading.at,
                Flaw::Unreached(format!("{word} {}", need.lack())),
            );
        }
    }

    /// A projectile's formulas read the run that launches it.
    fn check_projectile_formulas(&self, supplies: &Supplies, readings: &Readings) {
        let mut launched_with = HashMap::<Thing, HashSet<Need>>::new();
        for ability in &self.abilities {
            for step in &ability.steps {
                if let Some(projectile) = launched(step) {
                    let met = Need::ALL
                        .into_iter()
                        .filter(|&need| supplies.has(ability, need, step.horizon));
                    launched_with.entry(projectile).or_default().extend(met);
                }
            }
        }
        for (projectile, _) in self.content.projectiles.iter() {
            if let Some(met) = launched_with.get(&thing(projectile)) {
                for reading in readings_of(readings, thing(projectile), None) {
                    self.check_reading(reading, |need| met.contains(&need));
                }
            }
        }
    }

    /// Finds the `target` step whose `to = "targets"` has been forgotten.
    fn check_targets_are_used(&self, ability: &Ability, readings: &Readings) {
        let is_of_targets = |need| matches!(need, Some((Need::Target | Need::Point, _)));
        let reads_targets = |by, step| {
            readings_of(readings, by, step)
                .any(|it| it.word == Word::Calculation || is_of_targets(Need::of_word(it.word)))
        };
        if self.is_used_by_game(ability.id) || reads_targets(thing(ability.id), None) {
            return;
        }
        let uses_targets = |step: &&Step| {
            // These hand on the first target's hit.
            let hands_on = matches!(
                step.kind,
                StepKind::Act(Act::Cue { .. } | Act::Send { .. })
                    | StepKind::Montage(_)
                    | StepKind::Native { .. }
            );
            hands_on
                || Need::of_step(step.kind)
                    .into_iter()
                    .any(|it| is_of_targets(Some(it)))
                || self.homes(step)
                || reads_targets(thing(ability.id), Some(step.index))
                || launched(step).is_some_and(|projectile| reads_targets(projectile, None))
        };
        let last_use = ability
            .steps
            .iter()
            .filter(uses_targets)
            .map(|step| step.horizon)
            .max();
        for step in &ability.steps[last_use.unwrap_or(0)..] {
            if matches!(step.kind, StepKind::Target(target) if target.confirm.is_none() && !target.required)
            {
                self.doubt(step.node, "target", "finds targets that no later step uses; give one `to = \"targets\"` or `at = \"targets\"`");
            }
        }
    }
}

fn readings_of<'r>(
    readings: &'r Readings,
    by: Thing,
    step: Option<usize>,
) -> impl Iterator<Item = &'r Reading> {
    readings.get(&(by, step)).into_iter().flatten().copied()
}

fn activated(step: &Step) -> Option<Thing> {
    match *step.kind {
        StepKind::Act(Act::Activate { ability, .. }) => Some(thing(ability)),
        _ => None,
    }
}

fn launched(step: &Step) -> Option<Thing> {
    match *step.kind {
        StepKind::Act(Act::Spawn(ref spawn)) if let Spawnable::Projectile(id) = spawn.what => {
            Some(thing(id))
        }
        _ => None,
    }
}

fn is_choosy(kind: &StepKind) -> bool {
    matches!(kind, StepKind::Target(step) if step.when.is_some() || step.ranking.is_some())
}
