//! Checks values from outside, so that the rules can trust every id and number in the state.

use super::item::HeldItem;
use super::{AbilitySystem, Kit, MAX_MOTIONS, MAX_SAMPLES, Motion, Past};
use crate::ability::{Cooldown, Crossing, Granted, Run, Variables};
use crate::attribute::MAX_TALLIES;
use crate::content::Definitions;
use crate::effect::{Details, Lender, Loan, MAX_EFFECTS, MAX_INTERCEPTED};
use crate::number::is_storable;
use crate::roll::MAX_ROLL_COUNTS;
use crate::runtime::MAX_ACTORS;
use crate::summon::MAX_LISTED;
use crate::time::FineTime;
use crate::{
    ActiveEffect, Causer, Content, ContentId, Cue, Error, Hit, Payload, Span, Spec, TagSet, Time,
    Vector,
};

type Checked = Result<(), Error>;

pub(crate) trait Validate {
    fn validate(&self, content: &Definitions) -> Checked;
}

fn require(holds: bool, otherwise: &'static str) -> Checked {
    if holds {
        Ok(())
    } else {
        Err(Error::InvalidState(otherwise))
    }
}

impl AbilitySystem {
    /// Checks state that came from a file or a socket. Once it passes, using it cannot panic or hang.
    pub fn validate(&self, content: &Content) -> Checked {
        let content = &*content.0;
        require(
            self.id.index() < MAX_ACTORS,
            "the actor's id is out of range",
        )?;
        require(
            self.attributes.is_sorted_by(|a, b| a.id < b.id),
            "attributes are out of order",
        )?;
        require(
            self.tags.0.is_sorted_by(|a, b| a.tag < b.tag),
            "tags are out of order",
        )?;
        require(
            self.effects.len() <= MAX_EFFECTS,
            "there are too many effects",
        )?;
        self.attributes.iter().try_for_each(|state| {
            (state.id, [state.base, state.current, state.scale]).validate(content)
        })?;
        self.tags
            .0
            .iter()
            .try_for_each(|count| count.tag.validate(content))?;
        self.archetype.validate(content)?;
        self.effects.validate(content)?;
        self.kit().validate(content)
    }
}

impl Validate for Kit {
    fn validate(&self, content: &Definitions) -> Checked {
        let mut runs: Vec<_> = self.runs.iter().map(|run| run.id).collect();
        runs.sort_unstable();
        require(runs.is_sorted_by(|a, b| a < b), "two runs have one id")?;
        require(
            self.roll_counts.len() <= MAX_ROLL_COUNTS,
            "there are too many counts of rolls",
        )?;
        let limits = [
            (self.motions.len(), MAX_MOTIONS),
            (self.summons.len(), MAX_LISTED),
            (self.tallies.len(), MAX_TALLIES),
            (self.intercepted.len(), MAX_INTERCEPTED),
            (self.pools.len(), MAX_EFFECTS),
        ];
        require(
            limits.iter().all(|(count, most)| count <= most),
            "there are too many motions, summons, values for others, casts or pools",
        )?;
        require(
            self.tallies
                .is_sorted_by(|a, b| (a.attribute, a.other) < (b.attribute, b.other)),
            "values for others are out of order",
        )?;
        self.motions.validate(content)?;
        self.recoil
            .iter()
            .try_for_each(|it| [it.offset.tilt, it.offset.turn].validate(content))?;
        self.past
            .as_deref()
            .map_or(Ok(()), |past| past.validate(content))?;
        self.bond
            .iter()
            .try_for_each(|it| it.terms.inherited.validate(content))?;
        self.summons
            .iter()
            .try_for_each(|it| (it.archetype, [it.position, it.facing]).validate(content))?;
        self.tallies
            .iter()
            .try_for_each(|it| (it.attribute, it.value).validate(content))?;
        self.pools
            .iter()
            .try_for_each(|it| it.left.validate(content))?;
        self.intercepted
            .iter()
            .try_for_each(|it| it.cancelled_by.validate(content))?;
        self.granted.as_slice().validate(content)?;
        self.crossings.validate(content)?;
        self.summon_values
            .as_deref()
            .unwrap_or_default()
            .validate(content)?;
        self.items.validate(content)?;
        self.inventory.validate(content)?;
        self.skills.iter().try_for_each(|it| {
            require(it.rank > 0, "a skill has no rank").and((it.skill, it.paid).validate(content))
        })?;
        self.bindings
            .iter()
            .try_for_each(|it| (it.ability, it.input).validate(content))?;
        self.cooldowns.validate(content)?;
        self.loans.validate(content)?;
        self.runs.validate(content)
    }
}

impl Validate for Motion {
    fn validate(&self, content: &Definitions) -> Checked {
        let goal = self
            .goal
            .map(|goal| (goal.point, (goal.stop_at, goal.speed)));
        let script = self
            .on_blocked
            .map(|it| ([it.script, it.cast.ability], it.level));
        (self.velocity, (goal, script)).validate(content)
    }
}

impl Validate for Past {
    fn validate(&self, content: &Definitions) -> Checked {
        let count = self.samples.len();
        require(
            (1..=MAX_SAMPLES).contains(&self.capacity)
                && count <= self.capacity
                && self.oldest < count.max(1),
            "the samples of the past do not fit their ring",
        )?;
        self.attributes.validate(content)?;
        self.samples.iter().try_for_each(|sample| {
            sample
                .position
                .validate(content)
                .and(sample.values.validate(content))
        })
    }
}

impl Validate for Variables {
    fn validate(&self, content: &Definitions) -> Checked {
        self.cast.map(|cast| cast.ability).validate(content)?;
        self.numbers.validate(content)?;
        self.caller_values.validate(content)?;
        self.kept.iter().try_for_each(|hits| hits.validate(content))
    }
}

impl Validate for Crossing {
    fn validate(&self, content: &Definitions) -> Checked {
        (self.ability, self.unanswered.map(|firing| firing.magnitude)).validate(content)
    }
}

impl Validate for Loan {
    fn validate(&self, content: &Definitions) -> Checked {
        self.displaced.validate(content)?;
        match self.lender {
            Lender::Item(item) => item.validate(content),
            Lender::Run(_) | Lender::Zone(_) | Lender::Bonus(_) => Ok(()),
        }
    }
}

impl Validate for ActiveEffect {
    fn validate(&self, content: &Definitions) -> Checked {
        self.spec.validate(content)?;
        let def = &content.effects[self.effect()];
        let ticking = |deadline: FineTime, seconds: f64| {
            deadline.time() == Time::NEVER || seconds >= Span::SHORTEST_TIMER.as_secs()
        };
        require(
            ticking(self.next_tick, self.period) && ticking(self.ends_at, self.duration),
            "an effect's timer is too short",
        )?;
        require(
            self.stacks > 0 && self.magnitudes.len() >= def.held_modifiers().len(),
            "an effect lacks stacks or magnitudes",
        )?;
        [self.period, self.duration].validate(content)?;
        self.magnitudes.validate(content)
    }
}

impl Validate for Run {
    fn validate(&self, content: &Definitions) -> Checked {
        (self.ability, (self.level, self.input)).validate(content)?;
        let steps = content.abilities[self.ability].program.len();
        require(
            !self.stopping
                && self
                    .cursors
                    .iter()
                    .all(|cursor| usize::from(cursor.step.0) < steps),
            "a run is at no step",
        )?;
        self.payload
            .as_deref()
            .map_or(Ok(()), |payload| payload.validate(content))?;
        self.variables().validate(content)?;
        self.targets
            .validate(content)
            .and(self.cues.validate(content))
    }
}

impl Validate for Granted {
    fn validate(&self, content: &Definitions) -> Checked {
        (self.ability, (self.level, self.input)).validate(content)
    }
}

impl Validate for Cooldown {
    fn validate(&self, content: &Definitions) -> Checked {
        require(self.spent > 0, "a cooldown has no charge to return")
            .and((self.ability, self.length).validate(content))
    }
}

impl Validate for HeldItem {
    fn validate(&self, content: &Definitions) -> Checked {
        self.item
            .validate(content)
            .and(self.stowed.validate(content))
    }
}

impl Validate for Spec {
    #[inline]
    fn validate(&self, content: &Definitions) -> Checked {
        (self.effect, self.level).validate(content)?;
        self.details
            .as_deref()
            .map_or(Ok(()), |details| details.validate(content))
    }
}

impl Validate for Details {
    fn validate(&self, content: &Definitions) -> Checked {
        match self.causer {
            Some(Causer::Projectile(kind)) => kind.validate(content)?,
            Some(Causer::Zone(kind)) => kind.validate(content)?,
            Some(Causer::Actor(_)) | None => {}
        }
        self.captured
            .iter()
            .try_for_each(|(_, value)| value.validate(content))?;
        self.scale
            .map(|it| [it.magnitude, it.duration])
            .validate(content)?;
        self.source_tags
            .validate(content)
            .and(self.target_tags.validate(content))?;
        self.caller_values
            .validate(content)
            .and((self.ability, self.hit).validate(content))
    }
}

impl Validate for Cue {
    fn validate(&self, content: &Definitions) -> Checked {
        let rate = self.montage.map(|montage| montage.exact_rate);
        (
            (self.tag, self.level),
            ([self.magnitude_f64, rate], self.hit),
        )
            .validate(content)
            .and(self.tags.validate(content))
    }
}

impl Validate for Payload {
    fn validate(&self, content: &Definitions) -> Checked {
        (self.magnitude_f64(), self.hit)
            .validate(content)
            .and(self.tags.validate(content))
    }
}

impl Validate for Hit {
    fn validate(&self, content: &Definitions) -> Checked {
        ([self.point, self.normal], (self.distance, self.zone)).validate(content)
    }
}

impl Validate for TagSet {
    fn validate(&self, content: &Definitions) -> Checked {
        self.iter().try_for_each(|tag| tag.validate(content))
    }
}

impl Validate for Vector {
    fn validate(&self, content: &Definitions) -> Checked {
        <[f32; 3]>::from(*self).validate(content)
    }
}

impl Validate for f32 {
    fn validate(&self, content: &Definitions) -> Checked {
        f64::from(*self).validate(content)
    }
}

impl Validate for f64 {
    #[inline]
    fn validate(&self, _: &Definitions) -> Checked {
        if is_storable(*self) {
            Ok(())
        } else {
            Err(Error::NotFinite(format!("{self:?}").into()))
        }
    }
}

impl<Id: ContentId> Validate for Id {
    #[inline]
    fn validate(&self, content: &Definitions) -> Checked {
        content.check(*self)
    }
}

impl Validate for () {
    fn validate(&self, _: &Definitions) -> Checked {
        Ok(())
    }
}

impl<A: Validate, B: Validate> Validate for (A, B) {
    #[inline]
    fn validate(&self, content: &Definitions) -> Checked {
        self.0
            .validate(content)
            .and_then(|()| self.1.validate(content))
    }
}

impl<T: Validate> Validate for Option<T> {
    fn validate(&self, content: &Definitions) -> Checked {
        self.as_slice().validate(content)
    }
}

impl<T: Validate> Validate for [T] {
    fn validate(&self, content: &Definitions) -> Checked {
        self.iter().try_for_each(|item| item.validate(content))
    }
}

impl<T: Validate, const N: usize> Validate for [T; N] {
    fn validate(&self, content: &Definitions) -> Checked {
        self.as_slice().validate(content)
    }
}
