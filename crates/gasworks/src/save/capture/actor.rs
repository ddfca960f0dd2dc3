//! Saves one actor.

use super::Saver;
use crate::ability::{Cooldown, Crossing, Cursor, Grantor};
use crate::actor::archetype::Revocation;
use crate::actor::item::HeldItem;
use crate::actor::{Kit, Life};
use crate::effect::{Lender, Loan};
use crate::id::sealed::Indexed;
use crate::save::schema::{self, SavedActorId, Seconds};
use crate::{AbilitySystem, ActiveEffect, Granted, InputId, Run};

impl Saver<'_> {
    pub(super) fn actor(&self, actor: &AbilitySystem) -> schema::Actor {
        // Taken apart, so that a new field cannot be forgotten here. The seeds follow from the id.
        let AbilitySystem {
            id,
            archetype,
            level,
            team,
            life,
            revivals,
            seed: _,
            guarded_seed: _,
            commanded_at,
            commands,
            attributes,
            tags,
            effects,
            kit,
        } = actor;
        let Kit {
            controls: _,
            presses: _,
            roll_counts,
            motions,
            granted,
            items,
            cooldowns,
            runs,
            loans,
            crossings,
            summon_values,
            bond,
            summons,
            pools: _,
            tallies,
            intercepted,
            past,
            recoil,
            requests: _,
            party,
            skills,
            bindings,
            inventory: _,
        } = actor.kit();
        let mut motions: Vec<_> = motions.iter().map(|it| self.motion(it)).collect();
        let attributes = attributes.iter().map(|state| {
            (
                self.name(state.id),
                schema::Attribute {
                    base: state.base,
                    current: state.current,
                    scale: state.scale,
                },
            )
        });
        let loose = tags.0.iter().filter(|count| count.loose > 0);
        schema::Actor {
            id: SavedActorId(*id),
            archetype: archetype.map(|archetype| self.name(archetype)),
            level: *level,
            team: team.map(|team| team.0),
            revivals: *revivals,
            life: match life {
                Life::Alive => schema::Life::Alive,
                Life::Bodiless => schema::Life::Bodiless,
                Life::Dead => schema::Life::Dead,
            },
            body: None,
            mover: None,
            jump_presses: None,
            mind: None,
            commands: schema::Commands {
                at: self.time(*commanded_at),
                count: *commands,
            },
            attributes: attributes.collect(),
            tags: loose
                .map(|count| (self.name(count.tag), count.loose))
                .collect(),
            effects: effects
                .iter()
                .map(|active| self.effect(actor, active))
                .collect(),
            loans: loans.iter().map(|loan| self.loan(loan)).collect(),
            items: items.iter().map(|held| self.item(held)).collect(),
            inventory: self.inventory(actor.inventory()),
            skills: skills.iter().map(|it| self.skill(it)).collect(),
            spent_bonuses: actor
                .spent_bonuses(self.content)
                .map(schema::Hex::from)
                .collect(),
            bindings: bindings.iter().map(|it| self.binding(it)).collect(),
            party: party.map(|party| party.0),
            abilities: granted
                .as_slice()
                .iter()
                .map(|granted| self.grant(actor, granted))
                .collect(),
            cooldowns: cooldowns
                .iter()
                .map(|cooldown| self.cooldown(cooldown))
                .collect(),
            runs: runs.iter().map(|run| self.run(run)).collect(),
            motion: motions.pop(),
            earlier_motions: motions,
            bond: bond.as_deref().map(|bond| self.bond(bond)),
            summons: summons.iter().map(|it| self.own_summon(it)).collect(),
            tallies: tallies.iter().map(|it| self.tally(it)).collect(),
            intercepted: intercepted.iter().map(|it| self.intercepted(it)).collect(),
            recoil: recoil.as_deref().map(|it| schema::Recoil {
                tilt: it.offset.tilt,
                turn: it.offset.turn,
                starts: self.time(it.starts_at),
                ends: self.deadline(it.ends_at),
            }),
            past: past.as_deref().map(|past| self.past(past)),
            controls: kit.as_deref().map(|kit| self.controls(kit)),
            roll_counts: roll_counts
                .iter()
                .map(|count| schema::RollCount {
                    site: count.site.into(),
                    rolls: count.rolls,
                    last: count.last.into(),
                })
                .collect(),
            endowment: self.endowment(actor),
            crossings: crossings
                .iter()
                .map(|crossing| self.crossing(crossing))
                .collect(),
            summon_values: summon_values
                .as_deref()
                .map(|values| self.caller_values(values)),
            dormant: self
                .runtime
                .dormant(*id)
                .map(|kept| Box::new((*kept.0).clone())),
        }
    }

    fn crossing(&self, crossing: &Crossing) -> schema::Crossing {
        schema::Crossing {
            ability: self.name(crossing.ability),
            trigger: crossing.trigger,
            unanswered: crossing.unanswered.map(|firing| schema::Firing {
                id: firing.cause.into(),
                instigator: firing.instigator.map(SavedActorId),
                magnitude: firing.magnitude,
                not_before: firing.not_before.map(|time| self.time(time)),
            }),
        }
    }

    fn endowment(&self, actor: &AbilitySystem) -> schema::Endowment {
        let def = self.content.archetype(actor.archetype);
        let attributes = actor
            .attributes_given(self.content)
            .map(|(attribute, _)| *attribute);
        schema::Endowment {
            tags: self.names(def.tags.iter()),
            effects: self.names(def.effects.iter().copied()),
            lacked_attributes: self
                .names(attributes.filter(|&attribute| actor.slot(attribute).is_none())),
            lacked_abilities: self.names(
                actor
                    .grants_lacked(self.content)
                    .map(|(_, _, grant)| grant.ability),
            ),
        }
    }

    fn effect(&self, actor: &AbilitySystem, active: &ActiveEffect) -> schema::Effect {
        let def = &self.content.effects[active.effect()];
        let (held, of_cues) = active.magnitudes.split_at(def.held_modifiers().len());
        let has_state =
            !held.is_empty() || def.modifiers.iter().any(|it| it.requirements.is_some());
        let modifiers =
            def.modifiers
                .iter()
                .enumerate()
                .filter(|_| has_state)
                .map(|(position, modifier)| schema::Modifier {
                    attribute: self.name(modifier.attribute),
                    op: modifier.op.key().into(),
                    magnitude: held.get(position).copied(),
                    disabled: !active.is_enabled(position),
                });
        let timer = |seconds: f64| (seconds != 0.0).then_some(Seconds(seconds));
        schema::Effect {
            spec: self.spec(&active.spec),
            stacks: active.stacks,
            duration: timer(active.duration),
            ends: self.deadline(active.ends_at.time()),
            ends_excess: active.ends_at.excess(),
            period: timer(active.period),
            next_tick: self.deadline(active.next_tick.time()),
            next_tick_excess: active.next_tick.excess(),
            ticks: active.ticks,
            inhibited: active.inhibited,
            modifiers: modifiers.collect(),
            cue_magnitudes: of_cues.to_vec(),
            pool: actor.pool_of(active.handle()),
        }
    }

    fn loan(&self, loan: &Loan) -> schema::Loan {
        schema::Loan {
            lender: match loan.lender {
                Lender::Item(item) => schema::Lender::Item(self.name(item)),
                Lender::Run(run) => schema::Lender::Run(run.into()),
                Lender::Zone(zone) => schema::Lender::Zone(zone.into()),
                Lender::Bonus(id) => schema::Lender::Bonus(id.into()),
            },
            effect: loan.effect.0.into(),
            has_stack: loan.has_stack,
            displaced: loan.displaced.as_ref().map(|spec| self.spec(spec)),
            until: loan.term.until.map(|until| self.time(until)),
            run: loan.term.run.map(Into::into),
        }
    }

    fn item(&self, held: &HeldItem) -> schema::Item {
        let effects = self.content.items[held.item].effects.iter().copied();
        schema::Item {
            item: self.name(held.item),
            equipped: held.equipped,
            stowed: held
                .stowed
                .iter()
                .map(|&(attribute, base)| (self.name(attribute), base))
                .collect(),
            effects: self.names(effects.filter(|_| held.equipped)),
        }
    }

    fn grant(&self, actor: &AbilitySystem, granted: &Granted) -> schema::Grant {
        let mut entries = 0..actor.grants_of(self.content, granted.grantor).len();
        schema::Grant {
            id: granted.handle.0.into(),
            ability: self.name(granted.ability),
            level: granted.level,
            input: granted.input.map(|input| self.name(input)),
            grantor: match granted.grantor {
                Grantor::Game => schema::Grantor::Game,
                Grantor::Archetype => schema::Grantor::Archetype,
                Grantor::Effect(effect) => schema::Grantor::Effect(effect.0.into()),
                Grantor::Item(item) => schema::Grantor::Item(self.name(item)),
            },
            entry: entries
                .find(|&entry| granted.grantor.handle(self.content, entry) == granted.handle)
                .unwrap_or(0),
            on_remove: match granted.on_remove {
                Revocation::Cancel => schema::Revocation::Cancel,
                Revocation::Finish => schema::Revocation::Finish,
                Revocation::Keep => schema::Revocation::Keep,
            },
            leaving: granted.leaving,
            wanted: granted.wanted_until.map(|until| {
                self.deadline(until)
                    .map_or(schema::Wanted::Always, schema::Wanted::Until)
            }),
            started: granted.started_at.map(|time| self.time(time)),
            starts: granted.starts,
        }
    }

    fn cooldown(&self, cooldown: &Cooldown) -> schema::Cooldown {
        schema::Cooldown {
            ability: self.name(cooldown.ability),
            spent: cooldown.spent,
            ready: self.deadline(cooldown.ready_at.time()),
            ready_excess: cooldown.ready_at.excess(),
            length: Seconds(cooldown.length),
        }
    }

    fn run(&self, run: &Run) -> schema::Run {
        schema::Run {
            id: run.id.into(),
            ability: self.name(run.ability),
            grant: run.grant.0.into(),
            level: run.level,
            input: run.input.map(|input| self.name(input)),
            started: self.time(run.started_at),
            held: run.held.into(),
            payload: run.payload.as_deref().map(|payload| self.payload(payload)),
            targets: run.targets.iter().map(|hit| self.hit(hit)).collect(),
            cursors: run
                .cursors
                .iter()
                .map(|cursor| self.cursor(cursor))
                .collect(),
            cues: run.cues.iter().map(|cue| self.cue(cue)).collect(),
            borrowers: run.borrowers.iter().copied().map(SavedActorId).collect(),
            variables: self.variables(run),
        }
    }

    fn cursor(&self, cursor: &Cursor) -> schema::Cursor {
        schema::Cursor {
            id: cursor.id.into(),
            step: cursor.step.0,
            since: self.time(cursor.since.time()),
            since_excess: cursor.since.excess(),
            due: self.deadline(cursor.due.time()),
            due_excess: cursor.due.excess(),
            waiting: cursor.waiting,
            round: cursor.round,
            left: cursor.left,
            memory: cursor.memory.clone(),
        }
    }

    fn controls(
        &self,
        Kit {
            controls,
            presses,
            requests,
            ..
        }: &Kit,
    ) -> schema::Controls {
        let inputs = || self.runtime.content().all::<InputId>();
        let count = |input: InputId| {
            presses
                .get(input.index())
                .copied()
                .filter(|&count| count > 0)
        };
        schema::Controls {
            presses: inputs()
                .filter_map(|input| Some((self.name(input), count(input)?)))
                .collect(),
            held: self.names(inputs().filter(|&input| controls.is_held(input))),
            movement: controls.movement,
            yaw: controls.yaw,
            pitch: controls.pitch,
            reach: controls.reach,
            clicked: controls.clicked.map(SavedActorId),
            requests: *requests,
        }
    }
}
