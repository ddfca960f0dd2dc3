//! Projectiles: simulated in a list, and shown as entities.
//!
//! A replay launches and ends projectiles again. Entities follow the list only afterwards, so a
//! projectile that the correction left alone keeps its entity.

use std::collections::BTreeMap;

use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use gasworks::{ActorId, Cause, Flights, ProjectileId};
use serde::{Deserialize, Serialize};

use crate::base::body::Body;
use crate::base::clock::{Clock, Predicted, PredictedSystems};
use crate::simulation::gameplay::Gameplay;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Shots>()
        .add_observer(end_flight)
        .add_systems(Predicted, fly.in_set(PredictedSystems::Projectiles));
}

/// A projectile in flight, on every machine that sees it. It has a [`Body`].
///
/// Despawning it on the authority ends the flight without a hit.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gasworks::prelude::*;
/// # #[derive(Component)]
/// # struct FireballModel;
/// fn draw_fireballs(
///     shots: Query<(Entity, &Shot), Added<Shot>>,
///     content: Res<GameContent>,
///     mut commands: Commands,
/// ) {
///     for (entity, shot) in &shots {
///         if content.name(shot.kind) == "Fireball" {
///             // Gasworks keeps the transform at the shot's body.
///             commands.entity(entity).try_insert((FireballModel, Transform::default()));
///         }
///     }
/// }
/// # let content = Content::from_toml("projectiles.Fireball = { speed = 9, lifetime = 2 }\nabilities.Cast.steps = [{ spawn = 'Fireball' }]")?;
/// # let mut app = App::new();
/// # app.add_plugins((MinimalPlugins, AbilityPlugin::new(content.clone())));
/// # let frame = std::time::Duration::from_millis(100);
/// # app.insert_resource(bevy::time::TimeUpdateStrategy::ManualDuration(frame)).update();
/// # let cast = content.find("Cast")?;
/// # let mut mage = app.world_mut().spawn((Actor::default(), Body::new(Vec3::ZERO, 0.5)));
/// # mage.with_actor(move |mut actor| actor.activate(cast));
/// # app.add_systems(Update, draw_fireballs).update();
/// # assert_eq!(app.world_mut().query::<&FireballModel>().iter(app.world()).count(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Shot {
    /// What kind it is.
    pub kind: ProjectileId,
    /// Who fired it.
    pub source: ActorId,
}

/// On a shot that this machine simulates.
#[derive(Component, Clone, Copy, Debug)]
pub(crate) struct Flight(pub Cause);

/// The projectiles that this machine simulates, and their entities.
#[derive(Resource, Default)]
pub(crate) struct Shots {
    pub flights: Flights,
    entities: BTreeMap<Cause, Entity>,
}

pub(crate) fn fly(mut gameplay: Gameplay) {
    let (rules, host) = gameplay.split();
    rules.fly_all(host, |host| &mut host.shots.flights);
}

/// Gives each projectile an entity at its place, and despawns those that have ended.
pub(crate) fn show_shots(world: &mut World) {
    world
        .run_system_cached(show)
        .expect("`AbilityPlugin` should have been added");
}

fn show(
    mut shots: ResMut<Shots>,
    mut bodies: Query<&mut Body>,
    clock: Res<Clock>,
    mut commands: Commands,
    mut flying: Local<HashSet<Cause>>,
) {
    let Shots { flights, entities } = &mut *shots;
    flying.clear();
    flying.extend(flights.as_slice().iter().map(|it| it.id()));
    for (_, entity) in entities.extract_if(.., |id, _| !flying.contains(id)) {
        commands.entity(entity).try_despawn();
    }
    for projectile in flights.as_slice() {
        let (id, body) = (projectile.id(), Body::from(projectile.body(clock.now())));
        match entities.get(&id).map(|&entity| bodies.get_mut(entity)) {
            Some(Ok(mut shown)) => *shown = body,
            _ => {
                let (kind, source) = (projectile.kind(), projectile.source());
                let shot = (Shot { kind, source }, Flight(id), body);
                entities.insert(id, commands.spawn(shot).id());
            }
        }
    }
}

fn end_flight(remove: On<Remove, Flight>, flights: Query<&Flight>, mut shots: ResMut<Shots>) {
    if let Ok(&Flight(id)) = flights.get(remove.entity)
        && shots.entities.get(&id) == Some(&remove.entity)
    {
        shots.entities.remove(&id);
        shots.flights.retain(|projectile| projectile.id() != id);
    }
}
