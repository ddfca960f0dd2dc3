//! The `target` step: choosing among those that its shape finds.

use super::run::At;
use super::walk::Flow;
use super::{Aiming, Offset, Shape};
use crate::actor::Validate;
use crate::formula::{Formula, Scope};
use crate::runtime::Operation;
use crate::space::TargetFilter;
use crate::{Hit, InputId, Refusal};

#[derive(Debug)]
pub(crate) struct TargetStep {
    pub shape: Shape,
    pub aiming: Aiming,
    pub muzzle: Offset,
    pub filter: TargetFilter,
    pub not_yet_hit: bool,
    /// These two read each candidate as the target.
    pub when: Option<Formula>,
    pub ranking: Option<Ranking>,
    /// Nearest first, unless they are ranked. A ray takes 1 unless told, and the others take all.
    pub limit: usize,
    pub through_walls: bool,
    /// Finding nobody cancels the ability.
    pub required: bool,
    pub confirm: Option<InputId>,
    pub cancel: Option<InputId>,
}

/// `highest = formula` or `lowest = formula`.
#[derive(Debug)]
pub(crate) struct Ranking {
    pub score: Formula,
    pub highest_first: bool,
}

impl TargetStep {
    /// How many of the nearest are worth looking at.
    pub(super) fn most_candidates(&self) -> usize {
        match self.not_yet_hit || self.when.is_some() || self.ranking.is_some() {
            true => usize::MAX,
            false => self.limit,
        }
    }
}

impl Operation<'_> {
    /// Targets follow from the owner's controls, so the server never waits for a client to name them.
    pub(super) fn acquire(&mut self, at: At, step: &TargetStep) -> Option<Flow> {
        let (mut targets, mut points) = (Vec::new(), Vec::new());
        for found in self.look(at, step)? {
            let chosen = self.choose(at, step, found.actors)?;
            if chosen.is_empty() {
                points.extend(found.points);
            }
            targets.extend(chosen);
        }
        let is_refused = step.required && targets.is_empty();
        // Actors come first, since formulas and cues read the first target.
        targets.append(&mut points);
        targets.retain(|hit| hit.validate(self.content).is_ok());
        self.actor.run_mut(at.run)?.targets = targets;
        if is_refused {
            self.refuse(at.ability, Refusal::NoTarget);
            return None;
        }
        Some(Flow::Finish)
    }

    fn choose(&mut self, at: At, step: &TargetStep, mut candidates: Vec<Hit>) -> Option<Vec<Hit>> {
        if step.not_yet_hit {
            let variables = self.actor.run(at.run)?.variables();
            candidates.retain(|hit| !hit.actor.is_some_and(|actor| variables.has_hit(actor)));
        }
        if let Some(when) = &step.when {
            candidates.retain(|hit| {
                self.reading(&self.scope_for(at, hit), |context| context.holds(when))
            });
        }
        if let Some(ranking) = &step.ranking {
            let sign = if ranking.highest_first { -1.0 } else { 1.0 };
            let score = |hit: &Hit| {
                Some((
                    sign * self.evaluate_finite(&ranking.score, &self.scope_for(at, hit))? + 0.0,
                    *hit,
                ))
            };
            let mut scored: Vec<_> = candidates.iter().map(score).collect::<Option<_>>()?;
            // The sort is stable, so of equals the nearest comes first.
            scored.sort_by(|a, b| a.0.total_cmp(&b.0));
            candidates = scored.into_iter().map(|(_, hit)| hit).collect();
        }
        candidates.truncate(step.limit);
        Some(candidates)
    }

    /// What a step's formulas see when they are asked about one candidate.
    fn scope_for<'h>(&self, at: At, hit: &'h Hit) -> Scope<'h> {
        let scope = self.actor.scope(at);
        Scope {
            target: Some(hit),
            cause: scope
                .cause
                .then(hit.actor.map_or(0, |actor| actor.to_bits())),
            ..scope
        }
    }
}
