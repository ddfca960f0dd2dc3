//! Saves casts, motions, summons and what else reaches between actors.

use super::Saver;
use crate::ability::Cast;
use crate::actor::Past;
use crate::attribute::Tally;
use crate::effect::Intercepted;
use crate::projectile::Course;
use crate::save::schema::{self, SavedActorId};
use crate::summon::{Bond, Terms};
use crate::{Hit, Motion, OwnSummon, Run};

impl Saver<'_> {
    fn cast(&self, cast: Cast) -> schema::Cast {
        schema::Cast {
            ability: self.name(cast.ability),
            run: cast.run.into(),
        }
    }

    pub(super) fn variables(&self, run: &Run) -> Option<schema::Variables> {
        let (variables, content) = (run.variables.as_deref()?, self.runtime.content());
        let hits = |hits: &[Hit]| hits.iter().map(|hit| self.hit(hit)).collect();
        Some(schema::Variables {
            numbers: run
                .numbers(content)
                .map(|(name, number)| (name.into(), number))
                .collect(),
            kept: run
                .kept(content)
                .map(|(name, kept)| (name.into(), hits(kept)))
                .collect(),
            hit: variables.hit.iter().copied().map(SavedActorId).collect(),
            cast: variables.cast.map(|cast| self.cast(cast)),
            caller_values: self.caller_values(&variables.caller_values),
        })
    }

    pub(super) fn motion(&self, motion: &Motion) -> schema::Motion {
        schema::Motion {
            id: motion.id.into(),
            velocity: motion.velocity.into(),
            starts: self.time(motion.starts_at),
            ends: self.deadline(motion.ends_at),
            fades: motion.fades,
            goal: motion.goal.map(|goal| schema::Goal {
                actor: goal.actor.map(SavedActorId),
                point: goal.point.into(),
                stop_at: goal.stop_at,
                speed: goal.speed,
                deadline: self.deadline(goal.deadline),
            }),
            on_blocked: motion.on_blocked.map(|steps| schema::OnBlocked {
                script: self.name(steps.script),
                owner: SavedActorId(steps.owner),
                cast: self.cast(steps.cast),
                level: steps.level,
            }),
        }
    }

    pub(super) fn course(&self, course: &Course) -> schema::Course {
        schema::Course {
            since: self.time(course.since),
            flown: course.flown,
            target: course.target.map(SavedActorId),
            turn_rate: course.turn_rate,
            pierces: course.pierces,
            bounces: course.bounces,
            bounciness: course.bounciness,
            struck: course.struck.iter().copied().map(SavedActorId).collect(),
            contacts: course.contacts,
            cast: self.cast(course.launch.cast),
            level: course.launch.level,
            caller_values: self.caller_values(&course.launch.caller_values),
        }
    }

    pub(super) fn terms(&self, terms: &Terms) -> schema::Terms {
        schema::Terms {
            ends: terms.ends_at.map(|time| self.time(time)),
            transient: terms.is_transient,
            credits_master: terms.credits_master,
            inherited: terms
                .inherited
                .iter()
                .map(|&(attribute, base)| (self.name(attribute), base))
                .collect(),
        }
    }

    pub(super) fn bond(&self, bond: &Bond) -> schema::Bond {
        schema::Bond {
            id: bond.id.into(),
            master: SavedActorId(bond.master),
            terms: self.terms(&bond.terms),
            dismissed: bond.is_dismissed,
        }
    }

    pub(super) fn own_summon(&self, summon: &OwnSummon) -> schema::OwnSummon {
        schema::OwnSummon {
            id: summon.id.into(),
            archetype: self.name(summon.archetype),
            position: summon.position.map(Into::into),
            facing: summon.facing.map(Into::into),
            made: self.time(summon.made_at),
            ends: summon.ends_at.map(|time| self.time(time)),
            run: summon.run.map(Into::into),
        }
    }

    pub(super) fn tally(&self, tally: &Tally) -> schema::Tally {
        schema::Tally {
            attribute: self.name(tally.attribute),
            other: SavedActorId(tally.other),
            value: tally.value,
        }
    }

    pub(super) fn intercepted(&self, cast: &Intercepted) -> schema::Intercepted {
        schema::Intercepted {
            cast: cast.cast.into(),
            cancelled_by: cast.cancelled_by.map(|ward| self.name(ward)),
            until: self.time(cast.until),
        }
    }

    pub(super) fn past(&self, past: &Past) -> schema::Past {
        let samples = past.samples.iter().map(|sample| schema::Sample {
            position: sample.position.map(Into::into),
            teleports: sample.teleports,
            values: sample.values.clone(),
        });
        schema::Past {
            attributes: self.names(past.attributes.iter().copied()),
            samples: samples.collect(),
            capacity: past.capacity,
            oldest: past.oldest,
            next_sample: self.time(past.next_sample_at),
        }
    }
}
