//! Working out one of an ability's numbers without running it.
//!
//! A copy of the actor goes through the `let` steps in the order in which they are written, whatever branch
//! they are in. An effect on others is measured on an actor that has no attributes and no tags.

use super::placeholder::Quantity;
use crate::ability::step::{Act, Recipient, SpecSettings, StepKind};
use crate::ability::{Aspect, Run, Shape, Spawnable};
use crate::content::Definitions;
use crate::effect::Duration;
use crate::formula::{Formula, Scope};
use crate::number::{is_storable, product, sum};
use crate::roll::Dice;
use crate::runtime::{Operation, Purpose, Rehearsal};
use crate::{
    AbilityHandle, AbilityId, AbilitySystem, ActorId, AttributeId, Cause, Context, EffectId,
    ModifierOp, Spec, Tag,
};

/// The steps of a projectile's steps are looked into this deep.
const MAX_DEPTH: u8 = 3;

pub(super) struct Preview<'a> {
    pub content: &'a Definitions,
    pub actor: &'a AbilitySystem,
    pub ability: Option<AbilityId>,
    pub level: f64,
}

/// Steps to look into, for the ability that they belong to.
#[derive(Clone)]
struct Cast {
    ability: AbilityId,
    steps: AbilityId,
    level: f64,
    caller_values: Vec<(Tag, f64)>,
    depth: u8,
}

pub(super) fn sizes_of(
    content: &Definitions,
    ability: AbilityId,
    aspect: Aspect,
) -> impl Iterator<Item = &Formula> {
    let sizes = content.abilities[ability]
        .program
        .iter()
        .filter_map(move |step| match (&step.kind, aspect) {
            (StepKind::Target(step), _) => match (&step.shape, aspect) {
                (Shape::Known { range, .. }, Aspect::Range) => range.as_ref(),
                (
                    Shape::Clicked { range }
                    | Shape::Ray { range, .. }
                    | Shape::Cone { range, .. }
                    | Shape::Box { range, .. }
                    | Shape::Capsule { range, .. }
                    | Shape::Point { range }
                    | Shape::Party { range, .. },
                    Aspect::Range,
                ) => Some(range),
                (Shape::Sphere { radius } | Shape::Capsule { radius, .. }, Aspect::Radius) => {
                    Some(radius)
                }
                (Shape::Ray { scatter, .. }, Aspect::Pellets) => Some(&scatter.pellets),
                _ => None,
            },
            (StepKind::Act(Act::Spawn(step)), _) => match (step.what, aspect) {
                (Spawnable::Projectile(kind), Aspect::Radius) => {
                    Some(&content.projectiles[kind].splash)
                }
                (Spawnable::Projectile(_), Aspect::Pellets) => Some(&step.launch.scatter.pellets),
                _ => None,
            },
            _ => None,
        });
    sizes.filter(|it| it.as_constant() != Some(0.0))
}

impl Preview<'_> {
    /// Every roll comes out as `roll`. With `as_change`, a factor is given as how far it is from 1.
    pub fn number(&self, quantity: Quantity, roll: f32, as_change: bool) -> Option<f64> {
        let mut copy = Rehearsal::new(
            self.content,
            self.actor.clone(),
            self.actor.commanded_at,
            Purpose::Effect,
        );
        copy.fix_rolls(roll);
        let cast = self.ability.map(|ability| Cast {
            ability,
            steps: ability,
            level: self.level,
            caller_values: Vec::new(),
            depth: 0,
        });
        let number = match quantity {
            Quantity::Level => self.level,
            Quantity::Variable(slot) => copy.run(|op| {
                let scope = op.go_through(&cast?, |_, _, _| None::<()>).1;
                Some(op.actor.run(scope.cause)?.variables().number(slot))
            })?,
            Quantity::Size(aspect) => copy.run(|op| {
                let cast = cast?;
                let scope = op.go_through(&cast, |_, _, _| None::<()>).1;
                let size =
                    op.evaluate(sizes_of(self.content, cast.ability, aspect).next()?, &scope);
                Some(op.actor.altered(self.content, cast.ability, aspect, size))
            })?,
            Quantity::Duration(effect)
            | Quantity::Period(effect)
            | Quantity::Pool(effect)
            | Quantity::Magnitude(effect, _) => {
                let plain = || {
                    (
                        Spec::made_by(self.content, effect, self.actor).with_level_f64(self.level),
                        true,
                    )
                };
                let (spec, is_on_owner) = cast
                    .and_then(|cast| copy.run(|op| op.spec_of(&cast, effect)))
                    .unwrap_or_else(plain);
                let nobody = AbilitySystem::blank(ActorId::NOBODY, Cause::default());
                let mut dice = Dice::default();
                dice.fixed = Some(roll);
                let scope = Scope::of_spec(&spec, 1);
                let context = Context::alone(
                    self.content,
                    if is_on_owner { self.actor } else { &nobody },
                    &scope,
                );
                Context {
                    dice: Some(&mut dice),
                    ..context
                }
                .measure(quantity, &spec, as_change)?
            }
        };
        is_storable(number).then_some(number)
    }
}

impl Context<'_> {
    fn measure(&mut self, quantity: Quantity, spec: &Spec, as_change: bool) -> Option<f64> {
        let (def, scale) = (&self.content.effects[spec.effect], spec.scale());
        Some(match (quantity, &def.duration) {
            (Quantity::Duration(_), Duration::Timed(seconds)) => {
                product(self.evaluate(seconds), scale.duration)
            }
            (Quantity::Period(_), _) => self.evaluate(&def.period.as_ref()?.length),
            (Quantity::Pool(_), _) => {
                product(self.evaluate(&def.pool.as_ref()?.size), scale.magnitude)
            }
            (Quantity::Magnitude(_, attribute), _) => {
                let changes = self.changes_to(attribute, spec);
                let is_drained = def.pool.as_ref().is_some_and(|pool| pool.drain.is_some());
                let strength = if is_drained { 1.0 } else { scale.magnitude };
                let scaled = changes
                    .iter()
                    .map(|&(op, magnitude)| (op, op.scaled(magnitude, strength)));
                let is_factor = |op: ModifierOp| !op.adds() && op != ModifierOp::Override;
                scaled
                    .map(|(op, it)| {
                        if as_change && is_factor(op) {
                            sum(it, -1.0)
                        } else {
                            it
                        }
                    })
                    .reduce(sum)?
                    .abs()
            }
            _ => return None,
        })
    }

    fn changes_to(&mut self, attribute: AttributeId, spec: &Spec) -> Vec<(ModifierOp, f64)> {
        let (content, def) = (self.content, &self.content.effects[spec.effect]);
        let modifiers = def
            .enabled_modifiers(content, spec, self.actor)
            .filter(|it| it.attribute == attribute);
        let mut changes: Vec<_> = modifiers
            .map(|it| (it.op, self.evaluate(&it.magnitude)))
            .collect();
        for &execution in &def.executions {
            let outputs = content.executions[execution].preview(self);
            changes.extend(
                outputs
                    .into_iter()
                    .filter(|it| it.attribute == attribute)
                    .map(|it| (it.op, it.magnitude)),
            );
        }
        changes
    }
}

impl Operation<'_> {
    /// Shows `visit` each step that takes no time, until it finds something.
    fn go_through<T>(
        &mut self,
        cast: &Cast,
        mut visit: impl FnMut(&mut Self, &Act, &Scope) -> Option<T>,
    ) -> (Option<T>, Scope<'static>) {
        let id = Cause::new(self.actor.runs().len() as u64);
        let mut run = Run::new(id, cast.steps, AbilityHandle(id), cast.level, self.now);
        run.variables_mut()
            .caller_values
            .clone_from(&cast.caller_values);
        self.actor.kit_mut().runs.push(run);
        let scope = Scope {
            run: Some(id),
            ..Scope::new(cast.level, id)
        };
        let found = self.content.abilities[cast.steps]
            .program
            .iter()
            .find_map(|step| match &step.kind {
                StepKind::Act(Act::Let(lines)) => {
                    for (slot, formula) in lines {
                        let number = self.evaluate(formula, &scope);
                        self.actor
                            .run_mut(id)?
                            .variables_mut()
                            .set_number(*slot, number);
                    }
                    None
                }
                StepKind::Act(act) => visit(self, act, &scope),
                _ => None,
            });
        (found, scope)
    }

    /// The spec with which the steps first apply an effect, and whether they apply it to their owner.
    fn spec_of(&mut self, cast: &Cast, wanted: EffectId) -> Option<(Spec, bool)> {
        let content = self.content;
        let leads_to_it = |&effect: &EffectId| {
            effect == wanted || content.effects[effect].followers().any(|it| it == wanted)
        };
        let visit = |op: &mut Self, act: &Act, scope: &Scope| {
            let (delivery, settings) = Delivery::of(content, act)?;
            let (level, caller_values) = op.evaluate_settings(settings, scope)?;
            if delivery.effects.iter().any(leads_to_it) {
                let mut spec = Spec::made_by_ability(
                    content,
                    wanted,
                    op.actor,
                    cast.ability,
                    level,
                    &caller_values,
                );
                spec.details_mut().scale = op.actor.scale_of(content, cast.ability, &spec);
                return Some((spec, delivery.is_on_owner));
            }
            let inner = Cast {
                level,
                caller_values,
                depth: cast.depth + 1,
                ..*cast
            };
            let mut scripts = delivery
                .scripts
                .into_iter()
                .flatten()
                .filter(|_| cast.depth < MAX_DEPTH);
            scripts.find_map(|steps| {
                op.spec_of(
                    &Cast {
                        steps,
                        ..inner.clone()
                    },
                    wanted,
                )
            })
        };
        self.go_through(cast, visit).0
    }
}

/// What a step applies, by itself or by what it spawns.
struct Delivery<'a> {
    effects: &'a [EffectId],
    scripts: [Option<AbilityId>; 3],
    is_on_owner: bool,
}

impl<'a> Delivery<'a> {
    fn of(content: &'a Definitions, act: &'a Act) -> Option<(Self, &'a SpecSettings)> {
        let (effects, scripts, settings) = match act {
            Act::Apply { effects, .. } => (&effects.effects, [None; 3], &effects.settings),
            Act::Spawn(step) => match step.what {
                Spawnable::Projectile(kind) => {
                    let def = &content.projectiles[kind];
                    (
                        &def.on_hit,
                        [def.on_impact, def.on_bounce, def.on_expire],
                        &step.settings,
                    )
                }
                Spawnable::Zone(kind) => (
                    &content.zones[kind].effects,
                    [content.zones[kind].on_enter, None, None],
                    &step.settings,
                ),
                Spawnable::Actor(_) => return None,
            },
            _ => return None,
        };
        let is_on_owner = matches!(
            act,
            Act::Apply {
                to: Recipient::Owner,
                ..
            }
        );
        Some((
            Self {
                effects,
                scripts,
                is_on_owner,
            },
            settings,
        ))
    }
}
