//! Pickups, auras and hazards, on the authority.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use gasworks::{ActorId, DropView, Runtime, Zone, ZoneId};
use serde::{Deserialize, Serialize};

use crate::base::body::{Body, ToVec3};
use crate::base::clock::{Predicted, PredictedSystems};
use crate::base::content::Rules;
use crate::simulation::gameplay::Gameplay;
use crate::simulation::shot::fly;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<ZonesBySource>()
        .add_observer(index)
        .add_observer(unindex)
        .add_observer(close)
        .add_systems(
            Predicted,
            update.in_set(PredictedSystems::Projectiles).after(fly),
        );
}

/// A pickup, aura or hazard, on every machine that sees it. It has a [`Body`].
///
/// Abilities make them, and so does [`Gameplay::place_zone`].
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Area {
    /// What kind it is.
    pub kind: ZoneId,
    /// False while a pickup that was taken waits to come back.
    pub active: bool,
    /// What lies there, if it is an item on the ground.
    pub drop: Option<DropView>,
    /// The only actor that may take it, if it is somebody's loot.
    pub reserved_for: Option<ActorId>,
}

impl Area {
    /// Whether it is not kept for somebody else.
    pub fn is_for(&self, actor: ActorId) -> bool {
        self.reserved_for.is_none_or(|it| it == actor)
    }
}

#[derive(Component)]
pub(crate) struct ZoneState(pub Zone);

/// The entities of the zones that actors have spawned, which belong to those actors' own states.
#[derive(Resource, Default)]
pub(crate) struct ZonesBySource(HashMap<ActorId, Vec<Entity>>);

/// The zones that an actor has spawned, on the authority.
#[cfg(feature = "net")]
pub(crate) fn zones_of(world: &World, source: ActorId) -> impl Iterator<Item = &Zone> {
    let entities = world.resource::<ZonesBySource>().0.get(&source);
    let entities = entities.into_iter().flatten();
    entities.filter_map(|&entity| Some(&world.get::<ZoneState>(entity)?.0))
}

fn index(insert: On<Insert, ZoneState>, zones: Query<&ZoneState>, mut all: ResMut<ZonesBySource>) {
    if let Some(source) = zones.get(insert.entity).ok().and_then(|it| it.0.source()) {
        all.0.entry(source).or_default().push(insert.entity);
    }
}

fn unindex(
    discard: On<Discard, ZoneState>,
    zones: Query<&ZoneState>,
    mut all: ResMut<ZonesBySource>,
) {
    if let Some(source) = zones.get(discard.entity).ok().and_then(|it| it.0.source())
        && let Some(entities) = all.0.get_mut(&source)
    {
        entities.retain(|&entity| entity != discard.entity);
        if entities.is_empty() {
            all.0.remove(&source);
        }
    }
}

/// Spawns a zone's entity once the commands are applied.
pub(crate) fn spawn_zone(commands: &mut Commands, zone: Zone) -> Entity {
    let mut entity = commands.spawn_empty();
    entity.queue_silenced(|mut entity: EntityWorldMut| {
        let shown = show(&zone, entity.resource::<Rules>());
        entity.insert((shown, ZoneState(zone)));
    });
    entity.id()
}

pub(crate) fn show(zone: &Zone, rules: &Runtime) -> (Area, Body) {
    let area = Area {
        kind: zone.kind(),
        active: zone.is_available(rules.now()),
        drop: zone.drop_view(),
        reserved_for: zone.reserved_for(),
    };
    (
        area,
        Body::new(zone.position().to_vec3(), zone.radius(rules.content())),
    )
}

fn update(
    mut gameplay: Gameplay,
    mut zones: Query<(Entity, &mut ZoneState, &mut Area, &mut Body)>,
    mut commands: Commands,
) {
    let (rules, host) = gameplay.split();
    for (entity, mut zone, mut area, mut body) in &mut zones {
        if rules.update_zone(host, &mut zone.0) {
            let shown = show(&zone.0, rules);
            area.set_if_neq(shown.0);
            body.set_if_neq(shown.1);
        } else {
            commands.entity(entity).try_despawn();
        }
    }
}

/// Takes a despawned zone's effects off those who stood in it.
fn close(remove: On<Remove, ZoneState>, mut zones: Query<&mut ZoneState>, mut gameplay: Gameplay) {
    if let Ok(mut zone) = zones.get_mut(remove.entity) {
        let (rules, host) = gameplay.split();
        zone.0.close();
        rules.update_zone(host, &mut zone.0);
    }
}
