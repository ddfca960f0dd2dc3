//! The fixed tick and the schedules that it runs.

use bevy::ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use bevy::prelude::*;
use gasworks::Span;
use gasworks::prediction::Tick;

use crate::base::lookup::ActorRef;

/// Runs first in each new tick, on every machine, and is never replayed. Bots and AI decide here.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct TickInput;

/// The simulation that the authority runs for everyone and a client runs for its own player.
///
/// A client replays it after a correction, so its systems must depend only on the [`Clock`], the
/// input, the static map and state that rolls back. It runs on one thread.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct Predicted;

/// Runs last in each tick, on the authority alone. Score, death and respawn belong here.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct Authoritative;

/// Hands each client's frame to its actor, between [`TickInput`] and [`Predicted`].
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RemoteInput;

/// The parts of [`Predicted`], in order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PredictedSystems {
    /// Input reaches abilities, and effects and abilities run to the end of the tick.
    Abilities,
    /// Bodies move.
    Movement,
    /// Projectiles fly, and zones notice who is in them.
    Projectiles,
}

/// The systems in `RunFixedMainLoop` that run this frame's ticks, before `Update`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TickSystems;

pub(crate) fn plugin(app: &mut App) {
    use PredictedSystems::{Abilities, Movement, Projectiles};

    // A game may have added its systems already, and a new schedule would drop them.
    app.edit_schedule(Predicted, |schedule| {
        schedule.set_executor(SingleThreadedExecutor::new());
    });
    app.init_schedule(TickInput)
        .init_schedule(RemoteInput)
        .init_schedule(Authoritative)
        .configure_sets(Predicted, (Abilities, Movement, Projectiles).chain())
        .configure_sets(
            RunFixedMainLoop,
            TickSystems.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
        );
}

/// Game time. On a client it runs a little ahead of the server's.
///
/// Systems in a tick read this in place of Bevy's `Time`, which measures frames.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gasworks::prelude::*;
/// #[derive(Component)]
/// struct Expires(bevy_gasworks::gasworks::Time);
///
/// fn expire(things: Query<(Entity, &Expires)>, clock: Res<Clock>, mut commands: Commands) {
///     for (entity, expires) in &things {
///         if clock.now() >= expires.0 {
///             commands.entity(entity).despawn();
///         }
///     }
/// }
///
/// # let content = Content::from_toml("attributes.Health = 100")?;
/// # let mut app = App::new();
/// # app.add_plugins((MinimalPlugins, AbilityPlugin::new(content.clone())));
/// app.add_systems(Authoritative, expire);
/// # let frame = std::time::Duration::from_millis(100);
/// # app.insert_resource(bevy::time::TimeUpdateStrategy::ManualDuration(frame)).update();
/// # let soon = app.world().resource::<Clock>().now() + Span::from_secs(0.05);
/// # let thing = app.world_mut().spawn(Expires(soon)).id();
/// # app.update();
/// # assert!(app.world().get_entity(thing).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Resource, Debug)]
pub struct Clock {
    tick_rate: u32,
    pub(crate) tick: Tick,
    pub(crate) paused: bool,
    pub(crate) replaying: bool,
    /// The part of the next tick that has passed.
    pub(crate) overstep: f64,
    /// Lengths of a tick that have passed, paused or not. They time what is sent.
    pub(crate) real_ticks: u64,
    /// On a client that is not paused, the tick at which others are shown.
    pub(crate) viewed: Option<f64>,
}

impl Clock {
    pub(crate) fn new(tick_rate: u32) -> Self {
        Self {
            tick_rate,
            tick: Tick(0),
            paused: false,
            replaying: false,
            overstep: 0.0,
            real_ticks: 0,
            viewed: None,
        }
    }

    /// The tick that is running, or else the last that ran.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// Ticks a second.
    pub fn tick_rate(&self) -> u32 {
        self.tick_rate
    }

    /// The length of a tick.
    pub fn step(&self) -> Span {
        Span::per_tick(self.tick_rate)
    }

    /// The length of a tick in seconds.
    pub fn step_secs(&self) -> f32 {
        self.step().as_secs() as f32
    }

    /// The time at the end of [`tick`](Self::tick).
    pub fn now(&self) -> gasworks::Time {
        self.time_at(self.tick)
    }

    /// The time at the end of a tick.
    pub fn time_at(&self, tick: Tick) -> gasworks::Time {
        gasworks::Time::ZERO + self.step() * i64::from(tick.0)
    }

    /// The instant at which an actor's pawn is drawn: between the last two ticks, or in the past if
    /// a client only sees it.
    pub fn drawn_at(&self, actor: &ActorRef) -> gasworks::Time {
        self.drawn_time(actor.system().is_none())
    }

    /// The same for anything, by whether it is moved between snapshots.
    pub(crate) fn drawn_time(&self, is_interpolated: bool) -> gasworks::Time {
        let tick = match self.viewed.filter(|_| is_interpolated) {
            Some(viewed) => viewed,
            None if self.paused => return self.now(),
            None => f64::from(self.tick.0) - 1.0 + self.overstep,
        };
        gasworks::Time::from_secs(tick / f64::from(self.tick_rate))
    }

    /// Whether a client is running this tick again after a correction.
    pub fn is_replaying(&self) -> bool {
        self.replaying
    }

    /// Whether time stands still.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Stops or starts time on every machine. A client follows its server, whatever is set here.
    pub fn set_paused(&mut self, paused: bool) {
        self.paused = paused;
    }
}
