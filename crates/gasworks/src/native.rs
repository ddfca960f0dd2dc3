//! A game's own Rust code, which content calls by name.
//!
//! All of it is stateless, and sees only what rolls back. Keep it so: no clock, no random numbers
//! but [`Context::roll`], no interior mutability.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use smallvec::SmallVec;

use crate::effect::{Change, Report};
use crate::level::Physics;
use crate::number::{widen, widen_result};
use crate::{
    AbilitySystem, ActorMut, AttributeId, Body, Content, Context, EffectId, Error, Hit, ModifierOp,
    Space, Span, Spec, Tag, Vector,
};

/// A step may remember this many bytes.
pub(crate) const MAX_STEP_MEMORY: usize = 256;

/// A function that formulas call by name: `Falloff(hit.distance, source.Range)`.
pub trait Calculation: Send + Sync + 'static {
    /// The result for these arguments.
    fn calculate(&self, context: &mut Context, arguments: &[f32]) -> f32;

    /// What formulas call. Override it for numbers that an `f32` cannot hold.
    fn calculate_f64(&self, context: &mut Context, arguments: &[f64]) -> f64 {
        widen(self.calculate(context, &narrowed(arguments)))
    }
}

/// The code of an execution that says `native = "Name"`.
pub trait Execution: Send + Sync + 'static {
    /// Adds to `outputs`. The `inputs` are the results of the execution's `let` lines.
    fn execute(&self, context: &mut Context, inputs: &[f32], outputs: &mut Outputs);

    /// What the rules call. Override it for inputs that an `f32` cannot hold.
    fn execute_f64(&self, context: &mut Context, inputs: &[f64], outputs: &mut Outputs) {
        self.execute(context, &narrowed(inputs), outputs);
    }
}

fn narrowed(numbers: &[f64]) -> SmallVec<[f32; 8]> {
    numbers.iter().map(|&number| number as f32).collect()
}

/// The hooks of an attribute that says `hooks = "Name"`. Each runs after the formula of the same name.
///
/// A hook that returns the number that it was given loses none of its digits. To work on numbers
/// that an `f32` cannot hold, override the `_f64` form instead.
#[allow(unused_variables)]
pub trait AttributeHooks: Send + Sync + 'static {
    /// Gives the magnitude to execute, or `None` to skip this modifier.
    fn pre_execute(&self, context: &mut Context, modifier: Executed) -> Option<f32> {
        Some(modifier.magnitude)
    }

    /// Gives the base to store.
    fn pre_base_change(&self, context: &Context, attribute: AttributeId, base: f32) -> f32 {
        base
    }

    /// Gives the current value to store.
    fn pre_change(&self, context: &Context, attribute: AttributeId, current: f32) -> f32 {
        current
    }

    /// Reacts to an executed modifier.
    fn post_execute(&self, actor: &mut ActorMut, spec: &Spec, modifier: Executed) {}

    /// [`pre_execute`](Self::pre_execute) in full.
    fn pre_execute_f64(&self, context: &mut Context, modifier: Executed) -> Option<f64> {
        let magnitude = self.pre_execute(context, modifier)?;
        Some(widen_result(magnitude, modifier.magnitude_f64))
    }

    /// [`pre_base_change`](Self::pre_base_change) in full.
    fn pre_base_change_f64(&self, context: &Context, attribute: AttributeId, base: f64) -> f64 {
        widen_result(self.pre_base_change(context, attribute, base as f32), base)
    }

    /// [`pre_change`](Self::pre_change) in full.
    fn pre_change_f64(&self, context: &Context, attribute: AttributeId, current: f64) -> f64 {
        widen_result(self.pre_change(context, attribute, current as f32), current)
    }
}

/// The code of a step that says `native = "Name"`.
///
/// ```
/// use gasworks::native::{Progress, Step, StepContext};
/// use gasworks::{AttributeId, Content, Error, Natives, NewActor, World};
///
/// /// Rounds the owner's gold down to whole tens.
/// struct Tithe {
///     gold: AttributeId,
/// }
///
/// impl Step for Tithe {
///     fn run(&self, step: &mut StepContext) -> Result<Progress, Error> {
///         let gold = step.actor().get()?.base(self.gold).unwrap_or(0.0);
///         step.actor().set_base(self.gold, gold - gold % 10.0)?;
///         Ok(Progress::Done)
///     }
/// }
///
/// let natives = Natives::default().step("Tithe", |content| Ok(Tithe { gold: content.find("Gold")? }));
/// let text = "attributes.Gold = 47\nabilities.Pray.steps = [{ native = 'Tithe' }]";
/// let content = Content::builder().toml("game.toml", text).natives(natives).build()?;
/// # let mut world = World::new(content.clone(), 0);
/// # let monk = world.spawn(NewActor::default())?;
///
/// world.actor_mut(monk).activate(content.find("Pray")?)?;
/// assert_eq!(world.value(monk, content.find("Gold")?), Some(40.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Step: Send + Sync + 'static {
    /// Runs when the step starts, and again after each [`Progress::Wait`]. An error is reported as a
    /// fault and cancels the ability.
    fn run(&self, step: &mut StepContext) -> Result<Progress, Error>;
}

/// A way of moving of the game's own, such as a ladder, which an archetype's `movement` names under `modes`.
pub trait MovementMode: Send + Sync + 'static {
    /// Is asked on each tick. A velocity moves the pawn in place of walking and gravity, and walls
    /// still stop it. `None` leaves it to the next mode.
    fn velocity(&self, pawn: &ModeContext) -> Option<Vector>;
}

/// What a [`MovementMode`] can see.
#[non_exhaustive]
pub struct ModeContext<'a> {
    /// The actor, with its controls. It holds the mode's `tag` if the mode moved it on the last tick.
    pub actor: &'a AbilitySystem,
    /// Its body, as the last tick left it.
    pub body: &'a Body,
    /// The walls and platforms.
    pub terrain: &'a dyn Space,
    /// Whether it stands on something.
    pub is_grounded: bool,
    /// Whether its jump button has just been pressed.
    pub wants_to_jump: bool,
}

/// What a [`Step`] does next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// Go on to the next step.
    Done,
    /// Run this step again after so long.
    Wait(Span),
    /// Cancel the ability.
    Cancel,
}

/// A modifier that is executing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Executed {
    /// On which attribute.
    pub attribute: AttributeId,
    /// What it does.
    pub op: ModifierOp,
    /// By how much, stacks included.
    pub magnitude: f32,
    /// The same in full.
    pub magnitude_f64: f64,
}

/// What an [`Execution`] emits.
#[derive(Debug, Default)]
pub struct Outputs {
    pub(crate) changes: SmallVec<[Change; 4]>,
    pub(crate) report: Report,
}

impl Outputs {
    /// Executes a modifier on the target.
    pub fn modify(&mut self, attribute: AttributeId, op: ModifierOp, magnitude: f32) {
        self.modify_f64(attribute, op, widen(magnitude));
    }

    /// The same for a magnitude that an `f32` cannot hold.
    pub fn modify_f64(&mut self, attribute: AttributeId, op: ModifierOp, magnitude: f64) {
        self.changes.push(Change {
            attribute,
            op,
            magnitude,
            on_source: false,
        });
    }

    /// Executes a modifier on the source.
    pub fn modify_source(&mut self, attribute: AttributeId, op: ModifierOp, magnitude: f32) {
        self.modify_source_f64(attribute, op, widen(magnitude));
    }

    /// The same for a magnitude that an `f32` cannot hold.
    pub fn modify_source_f64(&mut self, attribute: AttributeId, op: ModifierOp, magnitude: f64) {
        self.changes.push(Change {
            attribute,
            op,
            magnitude,
            on_source: true,
        });
    }

    /// Sets the outcome's amount.
    pub fn report(&mut self, amount: f32) {
        self.report_f64(widen(amount));
    }

    /// The same for an amount that an `f32` cannot hold.
    pub fn report_f64(&mut self, amount: f64) {
        self.report.amount = Some(amount);
    }

    /// Adds a tag to the outcome.
    pub fn tag(&mut self, tag: Tag) {
        self.report.tags.insert(tag);
    }

    /// Applies an effect to the target afterwards.
    pub fn apply(&mut self, effect: EffectId) {
        self.report.effects.push(effect);
    }

    /// Keeps the effect's cues from playing this time.
    pub fn suppress_cues(&mut self) {
        self.report.suppress_cues = true;
    }
}

/// What a [`Step`] can see and do.
pub struct StepContext<'a> {
    pub(crate) actor: ActorMut<'a>,
    pub(crate) arguments: Vec<f32>,
    pub(crate) arguments_f64: &'a [f64],
    pub(crate) level: f32,
    pub(crate) targets: Vec<Hit>,
    pub(crate) memory: Vec<u8>,
}

impl<'a> StepContext<'a> {
    /// The ability's owner.
    pub fn actor(&mut self) -> &mut ActorMut<'a> {
        &mut self.actor
    }

    /// The step's `arguments`, evaluated now.
    pub fn arguments(&self) -> &[f32] {
        &self.arguments
    }

    /// The same in full.
    pub fn arguments_f64(&self) -> &[f64] {
        self.arguments_f64
    }

    /// The ability's level.
    pub fn level(&self) -> f32 {
        self.level
    }

    /// The run's targets, which later steps act on.
    pub fn targets(&self) -> &[Hit] {
        &self.targets
    }

    /// Replaces the run's targets.
    pub fn set_targets(&mut self, targets: impl IntoIterator<Item = Hit>) {
        self.targets = targets.into_iter().collect();
    }

    /// What the step last remembered. `None` when it has just started.
    pub fn recall<T: DeserializeOwned>(&self) -> Option<T> {
        postcard::from_bytes(&self.memory)
            .ok()
            .filter(|_| !self.memory.is_empty())
    }

    /// Keeps a value of up to 256 bytes in the actor's state, where it rolls back and is saved.
    pub fn remember<T: Serialize>(&mut self, value: &T) -> Result<(), Error> {
        let mut buffer = [0; MAX_STEP_MEMORY];
        self.memory = postcard::to_slice(value, &mut buffer)
            .map_err(|_| Error::TooMany("bytes of memory in a step"))?
            .to_vec();
        Ok(())
    }
}

/// Why a game's code could not be made for some content. `?` converts any error to it.
pub type SetupError = Box<dyn std::error::Error + Send + Sync>;

pub(crate) type Factory<T> = Arc<dyn Fn(&Content) -> Result<Box<T>, SetupError> + Send + Sync>;

/// A game's code by name, for [`ContentBuilder::natives`](crate::ContentBuilder::natives).
///
/// Each entry is a function that makes the code once the content is loaded, so that it can look up
/// its ids then and never again. An error of any type becomes a problem of the content.
#[derive(Clone, Default)]
pub struct Natives {
    pub(crate) calculations: BTreeMap<String, Factory<dyn Calculation>>,
    pub(crate) executions: BTreeMap<String, Factory<dyn Execution>>,
    pub(crate) steps: BTreeMap<String, Factory<dyn Step>>,
    pub(crate) hooks: BTreeMap<String, Factory<dyn AttributeHooks>>,
    pub(crate) movement_modes: BTreeMap<String, Factory<dyn MovementMode>>,
    pub(crate) physics: Option<Arc<dyn Physics>>,
}

macro_rules! register {
    ($($(#[$doc:meta])* $method:ident: $field:ident, $trait:ident;)*) => {
        impl Natives {$(
            $(#[$doc])*
            #[must_use]
            pub fn $method<T: $trait>(mut self, name: &str, make: impl Fn(&Content) -> Result<T, SetupError> + Send + Sync + 'static) -> Self {
                self.$field.insert(name.into(), Arc::new(move |content| Ok(Box::new(make(content)?))));
                self
            }
        )*}
    };
}

register! {
    /// Registers a calculation.
    calculation: calculations, Calculation;
    /// Registers an execution.
    execution: executions, Execution;
    /// Registers a step.
    step: steps, Step;
    /// Registers an attribute's hooks.
    hooks: hooks, AttributeHooks;
    /// Registers a way of moving.
    movement_mode: movement_modes, MovementMode;
}

impl Natives {
    /// Registers what reads the maps' `level` files and finds paths. `gasworks_physics` has one.
    #[must_use]
    pub fn physics(mut self, physics: impl Physics) -> Self {
        self.physics = Some(Arc::new(physics));
        self
    }
}

/// The code that content refers to, by the index that loading gave each name.
#[derive(Default)]
pub(crate) struct Bound {
    pub calculations: Vec<Box<dyn Calculation>>,
    pub executions: Vec<Box<dyn Execution>>,
    pub steps: Vec<Box<dyn Step>>,
    pub hooks: Vec<Box<dyn AttributeHooks>>,
    pub movement_modes: Vec<Box<dyn MovementMode>>,
}

impl Bound {
    pub fn none() -> &'static Self {
        static NONE: Bound = Bound {
            calculations: Vec::new(),
            executions: Vec::new(),
            steps: Vec::new(),
            hooks: Vec::new(),
            movement_modes: Vec::new(),
        };
        &NONE
    }
}
