//! Evaluates formulas, and shows a game's own code what they can see.

use smallvec::SmallVec;

use super::{Capture, Expr, Formula, Holder, Operator, Side, TagTest, Variable};
use crate::Time;
use crate::ability::Run;
use crate::cause::Via;
use crate::content::Definitions;
use crate::number::{at_most, widen};
use crate::roll::{Dice, RolledAt};
use crate::space::KnownActor;
use crate::tag::{TagTree, Tagged};
use crate::{AbilitySystem, ActorId, Cause, Hit, Host, Payload, Spec, Tag, TagSet};

/// What a formula is being evaluated for.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub level: f64,
    pub stacks: u16,
    /// What a hook is asked about.
    pub value: f64,
    pub cause: Cause,
    pub rolled_at: RolledAt,
    pub spec: Option<&'a Spec>,
    pub run: Option<Cause>,
    /// The payload of an ability that has not started yet.
    pub payload: Option<&'a Payload>,
    /// The target being acted on, where that is not the run's first.
    pub target: Option<&'a Hit>,
    pub locals: &'a [f64],
    /// Captures as an execution's scoped modifiers leave them.
    pub scoped: &'a [(Capture, f64)],
    pub outcome: Option<&'a TagSet>,
}

impl<'a> Scope<'a> {
    #[inline]
    pub fn new(level: f64, cause: Cause) -> Self {
        Self {
            level,
            stacks: 1,
            value: 0.0,
            cause,
            rolled_at: RolledAt::Now,
            spec: None,
            run: None,
            payload: None,
            target: None,
            locals: &[],
            scoped: &[],
            outcome: None,
        }
    }

    #[inline]
    pub fn of_actor(actor: &AbilitySystem) -> Self {
        Self::new(actor.level.into(), Cause::default())
    }

    #[inline]
    pub fn of_spec(spec: &'a Spec, stacks: u16) -> Self {
        Self {
            stacks,
            spec: Some(spec),
            ..Self::new(spec.level, spec.cause)
        }
    }

    /// For what a lasting effect holds on to: its timers and magnitudes. Their rolls stand.
    #[inline]
    pub fn of_held(spec: &'a Spec, stacks: u16) -> Self {
        Self {
            rolled_at: RolledAt::Application,
            ..Self::of_spec(spec, stacks)
        }
    }
}

/// What a game's calculation, execution or hook can read.
pub struct Context<'a> {
    pub(crate) content: &'a Definitions,
    pub(crate) actor: &'a AbilitySystem,
    pub(crate) scope: &'a Scope<'a>,
    pub(crate) host: Option<&'a dyn Host>,
    pub(crate) dice: Option<&'a mut Dice>,
    /// For secret rolls, and for what is left of a timer.
    pub(crate) now: Time,
    /// A set-by-caller value that was read but not there.
    pub(crate) missing: Option<Tag>,
}

impl<'a> Context<'a> {
    /// The actor that this runs on: an effect's target, or an ability's owner.
    pub fn actor(&self) -> &'a AbilitySystem {
        self.actor
    }

    /// The effect being applied, with its source, hit and caller values.
    pub fn spec(&self) -> Option<&'a Spec> {
        self.scope.spec
    }

    /// The level of the effect or ability, or else of the actor.
    pub fn level(&self) -> f32 {
        self.scope.level as f32
    }

    /// The stacks of the effect.
    pub fn stacks(&self) -> u16 {
        self.scope.stacks
    }

    /// Whether the actor holds the tag or a descendant.
    pub fn has_tag(&self, tag: Tag) -> bool {
        self.actor.tags.has(&self.content.tags, tag)
    }

    /// Whether the effect's source held the tag or a descendant when it made the spec.
    pub fn source_has_tag(&self, tag: Tag) -> bool {
        self.scope
            .spec
            .is_some_and(|spec| spec.details().source_tags.has(&self.content.tags, tag))
    }

    /// A seeded number in `[0, 1)`, the same on a replay. Give each roll its own `number`.
    pub fn roll(&mut self, number: u32) -> f32 {
        self.draw(Cause::default().via(Via::Chance, number.into()))
    }

    /// A context that sees one actor and changes nothing.
    pub(crate) fn alone(
        content: &'a Definitions,
        actor: &'a AbilitySystem,
        scope: &'a Scope<'a>,
    ) -> Self {
        Self {
            content,
            actor,
            scope,
            host: None,
            dice: None,
            now: Time::ZERO,
            missing: None,
        }
    }

    #[inline]
    pub(crate) fn evaluate(&mut self, formula: &Formula) -> f64 {
        self.operand(&formula.expr)
    }

    pub(crate) fn holds(&mut self, formula: &Formula) -> bool {
        let result = self.evaluate(formula);
        result != 0.0 && !result.is_nan()
    }

    /// No roll is drawn for a certainty.
    pub(crate) fn happens(&mut self, chance: f64, which: Cause) -> bool {
        at_most(1.0, chance) || self.draw(which) < chance as f32
    }

    fn find(&self, id: ActorId) -> Option<&'a AbilitySystem> {
        if id == self.actor.id {
            Some(self.actor)
        } else {
            self.host?.actor(id)
        }
    }

    /// Most operands are leaves, which are worth no call.
    #[inline]
    fn operand(&mut self, expr: &Expr) -> f64 {
        match expr {
            Expr::Number(number) => *number,
            Expr::Attribute(capture) => self.capture(capture),
            _ => self.compound(expr),
        }
    }

    fn compound(&mut self, expr: &Expr) -> f64 {
        match expr {
            Expr::Number(_) | Expr::Attribute(_) => self.operand(expr),
            Expr::Variable(variable) => self.variable(*variable),
            Expr::Local(index) => self.scope.locals.get(*index).copied().unwrap_or(0.0),
            Expr::Lookup(lookup) => self.look_up(*lookup).unwrap_or(0.0),
            Expr::Curve(curve, level) => self.content.curves[*curve].at(self.operand(level)),
            Expr::Unary(function, only) => function(self.operand(only)),
            Expr::Binary(operator, parts) => match (operator, self.operand(&parts[0])) {
                (Operator::And, 0.0) => 0.0,
                (Operator::Or, left) if left != 0.0 => 1.0,
                (_, left) => operator.apply(left, self.operand(&parts[1])),
            },
            Expr::Ternary(function, parts) => function(
                self.operand(&parts[0]),
                self.operand(&parts[1]),
                self.operand(&parts[2]),
            ),
            Expr::If(parts) => {
                let chosen = if self.operand(&parts[0]) != 0.0 { 1 } else { 2 };
                self.operand(&parts[chosen])
            }
            Expr::Tags(holder, test, tag) => self.tags(*holder, *test, *tag).unwrap_or(0.0),
            Expr::Caller(tag, default) => self.caller(*tag, default.as_deref()),
            Expr::Roll(which) => widen(self.draw(*which)),
            Expr::Chance(which, chance) => {
                let chance = self.operand(chance);
                f64::from(self.happens(chance, *which))
            }
            Expr::Calculation(index, arguments) => self.calculation(*index, arguments),
        }
    }

    #[inline(never)]
    fn calculation(&mut self, index: usize, arguments: &[Expr]) -> f64 {
        let arguments: SmallVec<[f64; 8]> = arguments
            .iter()
            .map(|argument| self.operand(argument))
            .collect();
        self.content
            .natives()
            .calculations
            .get(index)
            .map_or(f64::NAN, |native| native.calculate_f64(self, &arguments))
    }

    /// The snapshot if one was taken, else the value now, else the last one seen.
    #[inline]
    pub(crate) fn capture(&self, capture: &Capture) -> f64 {
        if capture.side == Side::Own && !capture.snapshot && self.scope.scoped.is_empty() {
            return self.actor.read(self.content, capture);
        }
        self.stored_capture(capture)
    }

    fn stored_capture(&self, capture: &Capture) -> f64 {
        if let Some(&(_, value)) = self
            .scope
            .scoped
            .iter()
            .find(|(scoped, _)| scoped == capture)
        {
            return value;
        }
        let stored = || self.scope.spec?.captured(capture);
        let now = || Some(self.side(capture.side)?.read(self.content, capture));
        if capture.snapshot {
            stored().or_else(now)
        } else {
            now().or_else(stored)
        }
        .unwrap_or(0.0)
    }

    /// A client goes by what it sees of a target. Of an effect's source it has what the spec captured.
    pub(super) fn side(&self, side: Side) -> Option<KnownActor<'a>> {
        let id = match side {
            Side::Own => self.actor.id,
            Side::Other => match self.scope.spec {
                Some(spec) => spec.captures_from()?,
                None => self.other_id()?,
            },
        };
        match self.scope.spec {
            Some(_) => self.find(id).map(KnownActor::Whole),
            None => self.known(id),
        }
    }

    /// An effect's source, or an ability's first target.
    pub(super) fn other_id(&self) -> Option<ActorId> {
        match (self.scope.spec, self.target(), self.run()) {
            (Some(spec), ..) => spec.source,
            (None, Some(hit), _) => hit.actor,
            (None, None, Some(_)) => None,
            (None, None, None) => self.payload()?.target,
        }
    }

    pub(crate) fn known(&self, id: ActorId) -> Option<KnownActor<'a>> {
        match id == self.actor.id {
            true => Some(KnownActor::Whole(self.actor)),
            false => KnownActor::find(self.host?, id),
        }
    }

    pub(super) fn run(&self) -> Option<&'a Run> {
        self.actor.run(self.scope.run?)
    }

    fn payload(&self) -> Option<&'a Payload> {
        self.scope
            .payload
            .or_else(|| self.run()?.payload.as_deref())
    }

    fn target(&self) -> Option<&'a Hit> {
        self.scope.target.or_else(|| self.run()?.targets.first())
    }

    fn hit(&self) -> Option<&'a Hit> {
        self.scope
            .spec
            .and_then(Spec::hit)
            .or_else(|| self.target())
            .or_else(|| self.payload()?.hit.as_ref())
    }

    fn variable(&self, variable: Variable) -> f64 {
        let known = match variable {
            Variable::Level => Some(self.scope.level),
            Variable::ActorLevel(Side::Other) if self.scope.spec.is_some() => self
                .scope
                .spec
                .map(|spec| spec.details().source_level.into()),
            Variable::ActorLevel(side) => self.side(side).map(|actor| actor.level().into()),
            Variable::Dead(side) => self.side(side).map(|actor| actor.is_dead().into()),
            Variable::Stacks => Some(self.scope.stacks.into()),
            Variable::Value => Some(self.scope.value),
            Variable::Held => self.run().map(|run| run.held.as_secs()),
            Variable::Targets => self
                .run()
                .map(|run| run.targets.iter().filter(|hit| hit.actor.is_some()).count() as f64),
            Variable::EventMagnitude => self.payload().map(Payload::magnitude_f64),
            Variable::HitDistance => self.hit().map(|hit| widen(hit.distance)),
            Variable::HitPoint(axis) => self
                .hit()
                .map(|hit| widen(<[f32; 3]>::from(hit.point)[axis])),
            Variable::HitNormal(axis) => self
                .hit()
                .map(|hit| widen(<[f32; 3]>::from(hit.normal)[axis])),
        };
        known.unwrap_or(0.0)
    }

    #[inline(never)]
    fn tags(&self, holder: Holder, test: TagTest, tag: Tag) -> Option<f64> {
        let tree = &self.content.tags;
        Some(match (holder, self.scope.spec) {
            (Holder::Actor(Side::Other), Some(spec)) => {
                test.of(tree, &spec.details().source_tags, tag)
            }
            (Holder::Actor(side), _) if test == TagTest::Count => {
                self.side(side)?.tag_count(tree, tag) as f64
            }
            (Holder::Actor(side), _) => test.of(tree, &self.side(side)?, tag),
            (Holder::Effect, spec) => test.of(tree, &self.content.effects[spec?.effect].tags, tag),
            (Holder::Event, _) => test.of(tree, &self.payload()?.tags, tag),
            (Holder::HitZone, _) => test.of(tree, &TagSet::from_iter(self.hit()?.zone), tag),
            (Holder::Outcome, _) => test.of(tree, self.scope.outcome?, tag),
        })
    }

    fn caller(&mut self, tag: Tag, default: Option<&Expr>) -> f64 {
        let given = match self.scope.spec {
            Some(spec) => spec.caller_value_f64(tag),
            None => self.run().and_then(|run| {
                Some(
                    run.variables()
                        .caller_values
                        .iter()
                        .find(|it| it.0 == tag)?
                        .1,
                )
            }),
        };
        match (given, default) {
            (Some(value), _) => value,
            (None, Some(default)) => self.operand(default),
            (None, None) => {
                self.missing = Some(tag);
                0.0
            }
        }
    }
}

impl TagTest {
    fn of(self, tree: &TagTree, tags: &impl Tagged, tag: Tag) -> f64 {
        match self {
            Self::Has => tags.has(tree, tag).into(),
            Self::HasExact => tags.has_exact(tag).into(),
            Self::Count => tags.held().filter(|&held| tree.matches(held, tag)).count() as f64,
        }
    }
}
