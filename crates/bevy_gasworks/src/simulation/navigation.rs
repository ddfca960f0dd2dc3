//! Walking a pawn to a place, or after an actor.

use std::sync::Arc;

use bevy::prelude::*;
use gasworks::ai::{Journey, Navigator, Walker};
use gasworks::level::NavMeshes;
use gasworks::{Controls, Vector};

use crate::base::body::{Body, ToVector};
use crate::base::clock::Clock;
use crate::base::content::GameContent;
use crate::base::input::{ActorInput, LocalInput, LocalPlayer};
use crate::base::lookup::Actors;
use crate::simulation::mover::Mover;
use crate::simulation::tick::AfterTickInput;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Navigation>()
        .add_systems(AfterTickInput, steer)
        .add_observer(stop);
}

/// The navigation meshes of the loaded map. Without any, pawns walk straight at their goals.
#[derive(Resource, Clone, Default)]
pub struct Navigation(pub Option<Arc<NavMeshes>>);

/// On an actor: walks its pawn to a goal by the shortest way, and keeps it there. Remove it to stop.
///
/// It only steers, as a player does. So on a client's [`LocalPlayer`] it is predicted click-to-move.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gasworks::prelude::*;
/// use bevy_gasworks::GoTo;
/// use bevy_gasworks::gasworks::ai::Journey;
///
/// # let content = Content::from_toml("attributes.Speed = 6")?;
/// # let mut app = App::new();
/// # app.add_plugins((MinimalPlugins, AbilityPlugin::new(content.clone())));
/// # let frame = std::time::Duration::from_millis(100);
/// # app.insert_resource(bevy::time::TimeUpdateStrategy::ManualDuration(frame)).update();
/// let pawn = (Body::new(Vec3::ZERO, 0.5), Mover::new(content.find("Speed")?));
/// let guard = app.world_mut().spawn((Actor::default(), pawn, GoTo::point(Vec3::X * 3.0))).id();
/// for _ in 0..20 {
///     app.update();
/// }
/// assert_eq!(app.world().get::<GoTo>(guard).unwrap().journey(), Journey::Arrived);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Component, Clone, Debug)]
pub struct GoTo {
    goal: Goal,
    within: f32,
    navigator: Navigator,
    journey: Journey,
}

#[derive(Clone, Copy, Debug)]
enum Goal {
    Point(Vec3),
    Actor(Entity),
}

impl GoTo {
    /// A point on the ground.
    pub fn point(point: Vec3) -> Self {
        Self::new(Goal::Point(point), 0.0)
    }

    /// Another actor or its pawn as that moves, until their centres are `within` this distance.
    pub fn actor(actor: Entity, within: f32) -> Self {
        Self::new(Goal::Actor(actor), within)
    }

    fn new(goal: Goal, within: f32) -> Self {
        Self {
            goal,
            within,
            navigator: Navigator::default(),
            journey: Journey::Underway,
        }
    }

    /// Takes the goal of `other`, and keeps its route if that still leads there.
    pub fn redirect(&mut self, other: Self) {
        (self.goal, self.within) = (other.goal, other.within);
    }

    /// How it was getting on at the last tick. It is blocked while the actor that it follows has no body.
    pub fn journey(&self) -> Journey {
        self.journey
    }
}

type Input<'a> = (&'a mut ActorInput, Has<LocalPlayer>);

/// The player's input replaces its actor's on each tick.
fn controls<'a>(
    (input, is_local): (Mut<'a, ActorInput>, bool),
    local: &'a mut LocalInput,
) -> &'a mut Controls {
    if is_local { local } else { input.into_inner() }
}

fn steer(
    mut walkers: Query<(Entity, &mut GoTo, Input)>,
    (actors, pawns): (Actors, Query<(&Body, Option<&Mover>)>),
    (content, navigation, clock): (Res<GameContent>, Res<Navigation>, Res<Clock>),
    mut local: ResMut<LocalInput>,
) {
    let pawn_of = |entity| pawns.get(actors.get(entity)?.avatar()?).ok();
    for (entity, mut go_to, input) in &mut walkers {
        let (Some(actor), Some((&body, Some(mover)))) = (
            actors.get(entity).and_then(|it| it.system()),
            pawn_of(entity),
        ) else {
            continue;
        };
        let goal = match go_to.goal {
            Goal::Point(point) => Some(point),
            Goal::Actor(other) => pawn_of(other).map(|(body, _)| body.position),
        };
        let (controls, walker) = (
            controls(input, &mut local),
            Walker::new(&content, actor, &body.into(), &mover.0),
        );
        controls.set_movement(Vector::ZERO);
        let GoTo {
            within,
            navigator,
            journey,
            ..
        } = &mut *go_to;
        *journey = goal.map_or(Journey::Blocked, |goal| {
            navigator.steer(
                &walker,
                (goal.to_vector(), *within),
                navigation.0.as_deref(),
                clock.step(),
                controls,
            )
        });
    }
}

fn stop(remove: On<Remove, GoTo>, mut inputs: Query<Input>, mut local: ResMut<LocalInput>) {
    if let Ok(input) = inputs.get_mut(remove.entity) {
        controls(input, &mut local).set_movement(Vector::ZERO);
    }
}
