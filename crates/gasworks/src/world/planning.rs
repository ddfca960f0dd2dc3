//! What a search through a world's possible futures needs: see `Fingerprinter`.

use super::{Spawns, World};
use crate::ability::step::{Act, Await, StepKind};
use crate::ability::{AbilityDef, Grantor, Spawnable, Trigger};
use crate::content::Definitions;
use crate::effect::Lender;
use crate::formula::Formula;
use crate::time::FineTime;
use crate::{AbilitySystem, ActorId, AttributeId, Cause, ModifierOp, Spec, Time};

impl World {
    /// Makes every roll that is not scripted come out as `roll`, in `[0, 1)`. This is not saved.
    pub fn fix_rolls(&mut self, roll: f32) {
        self.runtime.fix_rolls(roll);
    }

    /// When the next tick, expiry, charge or timer of an ability is due.
    pub fn next_timer(&self) -> Option<Time> {
        let (content, authority) = (&self.content().0, self.runtime.is_authority());
        let due = self
            .actors()
            .map(|actor| actor.next_due(content, authority).time);
        due.min()?.deadline()
    }
}

/// Hashes worlds, for a search that wants one attribute low or high.
///
/// Many orders of commands lead to worlds that differ only in their ids, or in what can no longer
/// matter. They get one [`fingerprint`](Self::fingerprint), so the search need keep only the best.
///
/// It holds for the worlds that follow from the one that it was made of, provided that their
/// [rolls are fixed](World::fix_rolls) and that the search grants no abilities and adjusts no cooldowns.
#[derive(Clone, Copy, Debug)]
pub struct Fingerprinter {
    /// Deadlines after this are all the same.
    horizon: Time,
    /// The attribute, if nothing depends on it and a lower value can never lead to a higher one.
    tally: Option<(ActorId, AttributeId)>,
    range: (f64, f64),
}

impl Fingerprinter {
    /// For a search that looks at an actor's attribute at the time `until`.
    pub fn new(world: &World, actor: ActorId, attribute: AttributeId, until: Time) -> Self {
        let content = &world.content().0;
        let natives = content.natives();
        // A game's own code can read anything.
        let is_plain = natives.calculations.is_empty()
            && natives.executions.is_empty()
            && natives.steps.is_empty()
            && natives.hooks.is_empty();
        let adjusts = content.links.reads_deadlines
            || steps(content).any(|step| {
                matches!(
                    step,
                    StepKind::Act(Act::AdjustCooldown { .. } | Act::AdjustEffects { .. })
                )
            });
        let is_tally = |state| {
            keeps_order(content, attribute)
                && !is_read(world, attribute)
                && !is_watched(content, state, attribute)
        };
        let state = world
            .actor(actor)
            .filter(|state| state.value(attribute).is_some());
        Self {
            horizon: if is_plain && !adjusts {
                until
            } else {
                Time::NEVER
            },
            tally: (is_plain && state.is_some_and(is_tally)).then_some((actor, attribute)),
            range: range(content, attribute),
        }
    }

    /// For a search that may give any command: only identities are left out of fingerprints.
    #[must_use]
    pub fn assuming_nothing(self) -> Self {
        Self {
            horizon: Time::NEVER,
            tally: None,
            ..self
        }
    }

    /// The least and the most that the attribute can ever be, as far as fixed bounds say.
    pub fn range(&self) -> (f64, f64) {
        self.range
    }

    /// A hash of all that decides the world's future.
    ///
    /// Two worlds with the same fingerprint accept the same commands, and under them the one whose
    /// attribute is lower now does not end higher.
    pub fn fingerprint(&self, world: &World) -> u128 {
        let (mut store, mut names) = (world.store.clone(), Names::default());
        let Spawns {
            flights,
            zones,
            summons,
            ..
        } = &mut store.spawns;
        for actor in store.actors.iter_mut().flatten() {
            self.normalize(actor, world.now());
            names.of_actor(actor);
        }
        for projectile in &mut flights.flying {
            names.rename(&mut projectile.id);
            names.of_specs(&mut projectile.specs);
        }
        for zone in zones {
            zone.run
                .iter_mut()
                .chain([&mut zone.id])
                .for_each(|id| names.rename(id));
            names.of_specs(&mut zone.specs);
            zone.inside
                .iter_mut()
                .for_each(|(_, specs)| names.of_specs(specs));
        }
        summons
            .iter_mut()
            .for_each(|summon| names.rename(&mut summon.id));
        let bytes = postcard::to_stdvec(&(world.runtime.state(), store))
            .expect("every list in a world knows its length");
        let hash = blake3::hash(&bytes);
        u128::from_le_bytes(std::array::from_fn(|index| hash.as_bytes()[index]))
    }

    /// Clears what only makes identities, and what can no longer matter.
    fn normalize(&self, actor: &mut AbilitySystem, now: Time) {
        let cut = |deadline: &mut FineTime| {
            if deadline.time() > self.horizon {
                *deadline = FineTime::NEVER;
            }
        };
        (actor.commanded_at, actor.commands, actor.revivals) = (Time::ZERO, 0, 0);
        for state in &mut actor.attributes {
            if self.tally == Some((actor.id, state.id)) {
                (state.base, state.current) = (0.0, 0.0);
            }
        }
        for active in &mut actor.effects {
            active.ticks = 0;
            cut(&mut active.ends_at);
            cut(&mut active.next_tick);
        }
        let Some(kit) = &mut actor.kit else { return };
        kit.cooldowns.sort_by_key(|cooldown| cooldown.ability);
        kit.cooldowns
            .iter_mut()
            .for_each(|cooldown| cut(&mut cooldown.ready_at));
        kit.motions
            .retain(|motion| motion.ends_at + super::SPACE_STEP > now);
        kit.granted.update_all(|granted| {
            granted.starts = 0;
            granted.started_at.take_if(|started_at| *started_at < now);
        });
    }
}

/// Numbers identities in the order of meeting them. With fixed rolls, only their equality matters.
#[derive(Default)]
struct Names(Vec<Cause>);

impl Names {
    fn rename(&mut self, cause: &mut Cause) {
        let number = self
            .0
            .iter()
            .position(|known| known == cause)
            .unwrap_or_else(|| {
                self.0.push(*cause);
                self.0.len() - 1
            });
        *cause = Cause::new(number as u64);
    }

    fn of_specs(&mut self, specs: &mut [Spec]) {
        specs
            .iter_mut()
            .for_each(|spec| self.rename(&mut spec.cause));
    }

    fn of_actor(&mut self, actor: &mut AbilitySystem) {
        actor
            .effects
            .iter_mut()
            .for_each(|active| self.rename(&mut active.spec.cause));
        let Some(kit) = &mut actor.kit else { return };
        kit.granted.update_all(|granted| {
            self.rename(&mut granted.handle.0);
            if let Grantor::Effect(effect) = &mut granted.grantor {
                self.rename(&mut effect.0);
            }
        });
        for firing in kit
            .crossings
            .iter_mut()
            .flat_map(|crossing| &mut crossing.unanswered)
        {
            self.rename(&mut firing.cause);
        }
        for run in &mut kit.runs {
            self.rename(&mut run.id);
            self.rename(&mut run.grant.0);
            run.cursors
                .iter_mut()
                .for_each(|cursor| self.rename(&mut cursor.id));
            run.cues.iter_mut().for_each(|cue| self.rename(&mut cue.id));
        }
        for loan in &mut kit.loans {
            self.rename(&mut loan.effect.0);
            self.of_specs(loan.displaced.as_mut_slice());
            loan.term.run.iter_mut().for_each(|run| self.rename(run));
            if let Lender::Run(id) | Lender::Zone(id) = &mut loan.lender {
                self.rename(id);
            }
        }
        kit.motions
            .iter_mut()
            .for_each(|motion| self.rename(&mut motion.id));
        for pool in &mut kit.pools {
            self.rename(&mut pool.effect.0);
        }
    }
}

fn steps(content: &Definitions) -> impl Iterator<Item = &StepKind> {
    let steps = content.abilities.0.iter().flat_map(|def| &def.program);
    steps.map(|step| &step.kind)
}

/// Whether all that can happen to the attribute is to be added to, replaced or clamped.
fn keeps_order(content: &Definitions, attribute: AttributeId) -> bool {
    let def = &content.attributes[attribute];
    let modifiers = content.effects.0.iter().flat_map(|def| &def.modifiers);
    let outputs = content.executions.0.iter().flat_map(|def| &def.outputs);
    let mut changes = modifiers
        .map(|modifier| (modifier.attribute, modifier.op))
        .chain(outputs.map(|output| (output.attribute, output.op)));
    let is_orderly = |op| {
        matches!(
            op,
            ModifierOp::Add | ModifierOp::AddFinal | ModifierOp::Override
        )
    };
    def.formula.is_none()
        && def.hooks.is_none()
        && !(def.keep_ratio || def.meta || def.per_actor || def.links.modified)
        && !content.items.0.iter().any(|item| item.brings(attribute))
        && changes.all(|(changed, op)| changed != attribute || is_orderly(op))
}

/// By a formula or a cost, on any actor.
fn is_read(world: &World, attribute: AttributeId) -> bool {
    let content = &world.content().0;
    let spawned = steps(content).filter_map(|step| match step {
        StepKind::Act(Act::Spawn(step)) if let Spawnable::Zone(zone) = step.what => Some(zone),
        _ => None,
    });
    let zones = world.zones().iter().map(|zone| zone.kind()).chain(spawned);
    let costs = content.abilities.0.iter().flat_map(|def| def.cost);
    content.links.read_outside_zones.contains(&attribute)
        || zones
            .flat_map(|zone| &content.zones[zone].when)
            .flat_map(|when| &when.reads.captures)
            .any(|capture| capture.attribute == attribute)
        || costs
            .flat_map(|cost| &content.effects[cost.effect].modifiers)
            .any(|modifier| modifier.attribute == attribute)
}

/// By the actor's level, or by an ability that it has or could get.
fn is_watched(content: &Definitions, actor: &AbilitySystem, attribute: AttributeId) -> bool {
    let watches = |def: &AbilityDef| {
        let by_trigger =
            |trigger: &Trigger| matches!(trigger, Trigger::Attribute(id, _) if *id == attribute);
        let by_step = |step: &StepKind| matches!(step, StepKind::Await(Await::Attribute(id, _)) if *id == attribute);
        def.triggers.iter().any(by_trigger) || def.program.iter().any(|step| by_step(&step.kind))
    };
    let archetype = content.archetype(actor.archetype);
    let grants = content
        .effects
        .0
        .iter()
        .flat_map(|def| &def.grants_abilities)
        .chain(content.items.0.iter().flat_map(|def| &def.abilities))
        .chain(&archetype.abilities);
    archetype
        .experience
        .is_some_and(|it| it.attribute == attribute)
        || grants
            .map(|grant| grant.ability)
            .chain(actor.abilities().iter().map(|granted| granted.ability))
            .any(|ability| watches(&content.abilities[ability]))
}

fn range(content: &Definitions, attribute: AttributeId) -> (f64, f64) {
    let fixed = |bound: Option<&Formula>, open| bound.map_or(Some(open), Formula::as_constant);
    let def = content.attributes.get(attribute);
    let min = def.and_then(|def| fixed(def.min.as_ref(), f64::NEG_INFINITY));
    // The minimum wins where they cross, so one that moves can lift a value over its maximum.
    let max = min
        .and(def)
        .and_then(|def| fixed(def.max.as_ref(), f64::INFINITY));
    (
        min.unwrap_or(f64::NEG_INFINITY),
        max.unwrap_or(f64::INFINITY),
    )
}
