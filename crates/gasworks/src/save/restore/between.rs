//! Restores casts, motions, summons and what else reaches between actors.

use std::collections::BTreeMap;

use super::Loader;
use crate::ability::step::Slot;
use crate::ability::{Cast, Variables};
use crate::actor::{Goal, OnBlocked, Past, Recoil, Sample};
use crate::attribute::Tally;
use crate::effect::Intercepted;
use crate::projectile::{Course, Launch};
use crate::save::{LossKind, schema};
use crate::summon::{Bond, Terms};
use crate::{AbilityId, AbilitySystem, AimOffset, AttributeId, Kind, Motion, OwnSummon};

impl Loader<'_> {
    /// For an actor that has its attributes and its abilities.
    pub(super) fn links_to_others(&mut self, saved: &schema::Actor, actor: &mut AbilitySystem) {
        let motions = saved.earlier_motions.iter().chain(&saved.motion);
        let kit = actor.kit_mut();
        kit.motions = motions.map(|it| self.motion(it)).collect();
        kit.bond = saved.bond.as_ref().map(|it| Box::new(self.bond(it)));
        kit.summons = saved
            .summons
            .iter()
            .filter_map(|it| self.own_summon(it))
            .collect();
        kit.intercepted = saved
            .intercepted
            .iter()
            .map(|it| self.intercepted(it))
            .collect();
        kit.past = saved
            .past
            .as_ref()
            .and_then(|it| self.past(it))
            .map(Box::new);
        kit.recoil = saved.recoil.as_ref().map(|it| {
            Box::new(Recoil {
                offset: AimOffset {
                    tilt: it.tilt,
                    turn: it.turn,
                },
                starts_at: self.time(it.starts),
                ends_at: self.deadline(it.ends),
            })
        });
        actor.fit_past(&self.content.0, self.now);
        self.tallies(saved, actor);
    }

    /// Those for actors who were not saved are dropped, as if they had been despawned.
    fn tallies(&mut self, saved: &schema::Actor, actor: &mut AbilitySystem) {
        let content = &self.content.0;
        let mut tallies = BTreeMap::new();
        for tally in &saved.tallies {
            let Some(attribute) = self.find::<AttributeId>(&tally.attribute) else {
                continue;
            };
            if !content.attributes[attribute].per_actor {
                self.lose(&tally.attribute, LossKind::NoLongerGiven(Kind::Attribute));
            } else if self.saved_actors.contains(&tally.other.0) && actor.slot(attribute).is_some()
            {
                tallies.insert((attribute, self.ids.get(tally.other)), tally.value);
            }
        }
        let tallies = tallies
            .into_iter()
            .map(|((attribute, other), value)| Tally {
                attribute,
                other,
                value,
            });
        actor.kit_mut().tallies = tallies.collect();
        for slot in 0..actor.attributes.len() {
            let attribute = actor.attributes[slot].id;
            if content.attributes[attribute].per_actor {
                actor.attributes[slot].base = actor.highest_tally(attribute);
            }
        }
    }

    fn cast(&mut self, saved: &schema::Cast) -> Option<Cast> {
        Some(Cast {
            ability: self.find(&saved.ability)?,
            run: saved.run.into(),
        })
    }

    /// A name that the ability no longer has is left out. Its steps have changed then, which is reported.
    pub(super) fn variables(&mut self, saved: &schema::Variables, ability: AbilityId) -> Variables {
        let names = &self.content.0.abilities[ability].variables;
        let slot = |names: &[String], name| names.iter().position(|known| known == name).map(Slot);
        let mut variables = Variables {
            hit: saved.hit.iter().map(|&actor| self.ids.get(actor)).collect(),
            cast: saved.cast.as_ref().and_then(|cast| self.cast(cast)),
            caller_values: self.caller_values(&saved.caller_values),
            ..Variables::default()
        };
        variables.hit.sort_unstable();
        for (name, number) in &saved.numbers {
            if let Some(slot) = slot(&names.numbers, name) {
                variables.set_number(slot, *number);
            }
        }
        for (name, hits) in &saved.kept {
            if let Some(slot) = slot(&names.kept, name) {
                variables.keep(slot, hits.iter().map(|hit| self.hit(hit)).collect());
            }
        }
        variables
    }

    fn motion(&mut self, saved: &schema::Motion) -> Motion {
        Motion {
            id: saved.id.into(),
            velocity: saved.velocity.into(),
            starts_at: self.time(saved.starts),
            ends_at: self.deadline(saved.ends),
            fades: saved.fades,
            goal: saved.goal.as_ref().map(|goal| Goal {
                actor: self.link(goal.actor),
                point: goal.point.into(),
                stop_at: goal.stop_at,
                speed: goal.speed,
                deadline: self.deadline(goal.deadline),
            }),
            on_blocked: saved.on_blocked.as_ref().and_then(|steps| {
                Some(OnBlocked {
                    // Or a save could have any ability run unchecked.
                    script: self
                        .find(&steps.script)
                        .filter(|&it: &AbilityId| self.content.0.abilities[it].is_script)?,
                    owner: self.ids.get(steps.owner),
                    cast: self.cast(&steps.cast)?,
                    level: steps.level,
                })
            }),
        }
    }

    pub(super) fn course(&mut self, saved: &schema::Course) -> Option<Course> {
        Some(Course {
            since: self.time(saved.since),
            flown: saved.flown,
            target: self.link(saved.target),
            turn_rate: saved.turn_rate,
            pierces: saved.pierces,
            bounces: saved.bounces,
            bounciness: saved.bounciness,
            struck: saved
                .struck
                .iter()
                .map(|&actor| self.ids.get(actor))
                .collect(),
            contacts: saved.contacts,
            launch: Launch {
                cast: self.cast(&saved.cast)?,
                level: saved.level,
                caller_values: self.caller_values(&saved.caller_values),
            },
        })
    }

    pub(super) fn terms(&mut self, saved: &schema::Terms) -> Terms {
        let inherited = saved.inherited.iter();
        Terms {
            ends_at: saved.ends.map(|time| self.time(time)),
            is_transient: saved.transient,
            credits_master: saved.credits_master,
            inherited: inherited
                .filter_map(|(name, base)| Some((self.find(name)?, *base)))
                .collect(),
        }
    }

    fn bond(&mut self, saved: &schema::Bond) -> Bond {
        Bond {
            id: saved.id.into(),
            master: self.ids.get(saved.master),
            terms: self.terms(&saved.terms),
            is_dismissed: saved.dismissed,
        }
    }

    fn own_summon(&mut self, saved: &schema::OwnSummon) -> Option<OwnSummon> {
        Some(OwnSummon {
            id: saved.id.into(),
            archetype: self.find(&saved.archetype)?,
            position: saved.position.map(Into::into),
            facing: saved.facing.map(Into::into),
            made_at: self.time(saved.made),
            ends_at: saved.ends.map(|time| self.time(time)),
            run: saved.run.map(Into::into),
        })
    }

    fn intercepted(&mut self, saved: &schema::Intercepted) -> Intercepted {
        Intercepted {
            cast: saved.cast.into(),
            cancelled_by: self.find_if_named(&saved.cancelled_by),
            until: self.time(saved.until),
        }
    }

    /// `None` if an attribute of it is gone. The actor then starts to remember anew.
    fn past(&mut self, saved: &schema::Past) -> Option<Past> {
        let attributes: Vec<AttributeId> = saved
            .attributes
            .iter()
            .map(|name| self.find(name))
            .collect::<Option<_>>()?;
        // Its columns go by id, and new content may number them otherwise.
        let mut columns: Vec<_> = attributes.into_iter().zip(0..).collect();
        columns.sort_unstable();
        let samples = saved.samples.iter().map(|sample| Sample {
            position: sample.position.map(Into::into),
            teleports: sample.teleports,
            values: columns
                .iter()
                .map_while(|&(_, column): &(_, usize)| sample.values.get(column).copied())
                .collect(),
        });
        Some(Past {
            samples: samples.collect(),
            attributes: columns.iter().map(|it| it.0).collect(),
            capacity: saved.capacity,
            oldest: saved.oldest,
            next_sample_at: self.time(saved.next_sample),
        })
    }
}
