//! Cue handlers: what a cue's tag looks and sounds like.
//!
//! ```
//! # use std::time::Duration;
//! # use bevy::prelude::*;
//! # use bevy_gasworks::prelude::*;
//! use bevy_gasworks::Pool;
//! use bevy_gasworks::cue::{CueEvent, CueHandler};
//!
//! fn cues(app: &mut App) {
//!     let sparks = Pool::new(|spark| _ = spark.insert(Name::new("sparks"))).cap(64);
//!     let sparks = CueHandler::visual(sparks, Duration::from_millis(300));
//!     let number = CueHandler::system(|In(hurt): In<CueEvent>| println!("{:?}", hurt.cue.magnitude));
//!     app.add_cue_handler("GameplayCue.Impact", sparks)
//!         .add_cue_handler("GameplayCue.Hurt", number);
//! }
//! ```
//!
//! A cue goes to the handlers of its tag and then to those of the tag's ancestors.

mod needs;
mod place;
#[cfg(feature = "audio")]
mod sound;
mod stage;

use std::time::Duration;

use bevy::asset::AssetPath;
use bevy::ecs::system::{BoxedSystem, SystemState};
use bevy::prelude::*;
use gasworks::{ActorId, Cue};

use crate::base::asset::{Objects, Soft};
use crate::base::hook::add_hook;
use crate::simulation::pool::Pool;
use crate::storage::save::BeforeContentChange;
use needs::CueAssets;
#[cfg(feature = "audio")]
pub use sound::Sound;
use stage::CueStage;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<CueStage>()
        .add_plugins(place::plugin)
        .add_systems(
            RunFixedMainLoop,
            stage::run
                .in_set(CueSystems)
                .after(RunFixedMainLoopSystems::AfterFixedMainLoop),
        );
    add_hook::<BeforeContentChange>(app, stage::catch_up);
}

/// The system that runs cue handlers and moves their visuals, after the ticks and before `Update`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CueSystems;

/// A cue, as its handler gets it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CueEvent {
    /// Its tag, kind, source, magnitude and hit.
    pub cue: Cue,
    /// The actor that it is on.
    pub actor: ActorId,
    /// That actor's entity at the time, unless this machine did not have it.
    pub entity: Option<Entity>,
    /// Where it hit, or else where the actor's pawn is drawn or has just been.
    pub position: Option<Vec3>,
    /// Where that pawn looks, or else +X.
    pub facing: Vec3,
    /// Where that actor's [`Muzzle`](crate::Muzzle) was as the cue came, such as for a tracer to start from.
    pub muzzle: Option<Vec3>,
    /// Whether the [`FirstPersonView`](crate::FirstPersonView) was looking through that actor.
    pub is_viewed: bool,
    /// Whether it is the [`KillCam`](crate::KillCam)'s. Its `entity` is then a ghost.
    pub is_replayed: bool,
    assets: Vec<UntypedHandle>,
}

impl CueEvent {
    /// The loaded assets of one type that the handler needs, in the order in which it named them.
    pub fn assets<A: Asset>(&self) -> impl Iterator<Item = Handle<A>> {
        self.assets
            .iter()
            .filter_map(|handle| handle.clone().try_typed().ok())
    }
}

/// On a visual while it shows a cue. Observe its `Add` to start particles or a sound.
#[derive(Component, Clone, Debug, Deref)]
pub struct PlayingCue {
    #[deref]
    event: CueEvent,
    age: Duration,
    lifetime: Duration,
    /// Whether this looping cue has had another entity before.
    #[cfg_attr(not(feature = "audio"), expect(dead_code))]
    is_resumed: bool,
}

impl PlayingCue {
    /// How long it has been shown, by Bevy's virtual clock.
    pub fn age(&self) -> Duration {
        self.age
    }

    /// How much of the handler's lifetime has passed, from 0 to 1.
    pub fn progress(&self) -> f32 {
        self.age.div_duration_f32(self.lifetime).min(1.0)
    }
}

/// What to do for a cue: run a system, show an entity or play a sound.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gasworks::prelude::*;
/// use bevy_gasworks::cue::{CueEvent, CueHandler};
///
/// #[derive(Component)]
/// struct DamageNumber(f32);
///
/// fn show_number(In(hurt): In<CueEvent>, mut commands: Commands) {
///     if let (Some(amount), Some(position)) = (hurt.cue.magnitude, hurt.position) {
///         commands.spawn((DamageNumber(amount), Transform::from_translation(position)));
///     }
/// }
///
/// # let content = Content::from_toml(r#"
/// #     tags."GameplayCue.Hurt" = "A damage number"
/// #     effects.Wound.cues = [{ cue = "GameplayCue.Hurt", magnitude = 30 }]
/// # "#)?;
/// # let mut app = App::new();
/// # app.add_plugins((MinimalPlugins, AbilityPlugin::new(content.clone())));
/// app.add_plugins(PresentationPlugin)
///     .add_cue_handler("GameplayCue.Hurt", CueHandler::system(show_number));
/// # let frame = std::time::Duration::from_millis(100);
/// # app.insert_resource(bevy::time::TimeUpdateStrategy::ManualDuration(frame)).update();
/// # let wound = content.find("Wound")?;
/// # let mut troll = app.world_mut().spawn((Actor::default(), Body::new(Vec3::ZERO, 0.5)));
/// # troll.with_actor(move |mut actor| actor.apply(wound));
/// # app.update();
/// # assert_eq!(app.world_mut().query::<&DamageNumber>().single(app.world())?.0, 30.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use]
pub struct CueHandler {
    action: Action,
    on_retraction: Option<BoxedSystem<In<CueEvent>>>,
    needs: CueAssets,
    condition: Condition,
    overrides: bool,
    attached: bool,
    /// Whether it plays even for a cue that has no place.
    is_placeless: bool,
}

type Condition = Box<dyn Fn(&CueEvent) -> bool + Send + Sync>;

enum Action {
    System(BoxedSystem<In<CueEvent>>),
    Visual(Pool, Duration),
}

impl CueHandler {
    /// Runs a system at each moment of a cue. It gets `Removed` if and only if it got `WhileActive`.
    pub fn system<M>(system: impl IntoSystem<In<CueEvent>, (), M>) -> Self {
        Self::new(Action::System(Box::new(IntoSystem::into_system(system))))
    }

    /// Takes an entity from `pool`, gives it [`PlayingCue`], and keeps its `Transform` at the cue.
    ///
    /// A one-shot stays where it happened for `lifetime`, and is dropped if the pool is at its cap.
    /// A looping cue follows its pawn until it is removed, and is not shown while there is no pawn.
    pub fn visual(pool: Pool, lifetime: Duration) -> Self {
        Self::new(Action::Visual(pool, lifetime))
    }

    fn new(action: Action) -> Self {
        Self {
            action,
            on_retraction: None,
            needs: CueAssets::default(),
            condition: Box::new(|_| true),
            overrides: false,
            attached: false,
            is_placeless: false,
        }
    }

    /// Runs a system when a one-shot that this client predicted turns out not to have happened, such
    /// as the hit marker of a shot that missed. A visual is taken away in any case.
    pub fn on_retraction<M>(mut self, system: impl IntoSystem<In<CueEvent>, (), M>) -> Self {
        self.on_retraction = Some(Box::new(IntoSystem::into_system(system)));
        self
    }

    /// Handles only the cues that pass a test, such as those that have hit somebody.
    pub fn only_if(mut self, test: impl Fn(&CueEvent) -> bool + Send + Sync + 'static) -> Self {
        self.condition = Box::new(test);
        self
    }

    /// Keeps the cue from the handlers of the tag's ancestors.
    pub fn overriding(mut self) -> Self {
        self.overrides = true;
        self
    }

    /// Makes a one-shot's visual follow the pawn too.
    pub fn attached(mut self) -> Self {
        self.attached = true;
        self
    }

    /// Loads an asset in the background when the cue first comes, and waits for it.
    ///
    /// A looping cue starts late, unless it has ended by then. A one-shot waits a quarter of a second.
    pub fn needs<A: Asset>(mut self, asset: Soft<A>) -> Self {
        self.needs.add(move |world| {
            let mut objects = SystemState::<Objects>::new(world);
            Ok(objects.get(world)?.load(&asset)?.untyped())
        });
        self
    }

    /// As [`needs`](Self::needs), for a file among Bevy's assets.
    pub fn needs_file<A: Asset>(mut self, path: impl Into<AssetPath<'static>>) -> Self {
        let path = path.into();
        self.needs.add(move |world| {
            let server = world.get_resource::<AssetServer>();
            let server = server.ok_or("the app has no `AssetPlugin`")?;
            Ok(server.load::<A>(path.clone()).untyped())
        });
        self
    }

    /// Loads what it needs from the start, so that not even the first cue is late.
    pub fn preloaded(mut self) -> Self {
        self.needs.preload();
        self
    }
}

/// Registers cue handlers.
pub trait CueAppExt {
    /// Handles a tag and its descendants. A name that the content lacks is logged as an error.
    ///
    /// Without [`PresentationPlugin`](crate::PresentationPlugin), handlers never run.
    fn add_cue_handler(&mut self, tag: &str, handler: CueHandler) -> &mut Self;
}

impl CueAppExt for App {
    fn add_cue_handler(&mut self, tag: &str, handler: CueHandler) -> &mut Self {
        stage::register(self.world_mut(), tag, handler);
        self
    }
}
