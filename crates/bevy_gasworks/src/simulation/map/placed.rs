//! Spawning the actors and zones that a map starts with.

use bevy::prelude::*;
use gasworks::{Error, Map, PlacedActor, PlacedZone, Spot};

use crate::base::actor::Actor;
use crate::base::body::{Body, ToVec3};
use crate::base::content::Rules;
use crate::simulation::gameplay::{OrWarn, with_gameplay};

/// On an actor or zone that the map has placed, on the authority: where, and under which name.
///
/// Observe it to give an actor what content does not, such as a mesh.
#[derive(Component, Clone, Debug, Deref)]
pub struct Placed(Spot);

pub(super) fn spawn(world: &mut World, map: &Map) {
    map.actors().iter().for_each(|it| spawn_actor(world, it));
    map.zones()
        .iter()
        .for_each(|it| spawn_zone(world, it).or_warn());
}

fn spawn_actor(world: &mut World, placed: &PlacedActor) {
    let spot = &placed.spot;
    let mut body = Body::new(spot.position.to_vec3(), placed.radius);
    body.facing = spot.facing.to_vec3();
    let entity = world.spawn((Actor(placed.new_actor()), body)).id();
    // A mover turns the body to its actor's aim.
    if let Some(mut input) = world.get_mut::<crate::base::input::ActorInput>(entity) {
        input.set_aim(spot.facing);
    }
    mark(world, entity, spot);
}

fn spawn_zone(world: &mut World, placed: &PlacedZone) -> Result<(), Error> {
    let (rules, spot) = (world.resource::<Rules>(), &placed.spot);
    let zone = placed.new_zone(rules.content(), rules.now())?;
    let entity = with_gameplay(world, |gameplay| gameplay.add_zone(zone));
    mark(world, entity, spot);
    Ok(())
}

/// Last, so that its observers find the whole actor or zone.
fn mark(world: &mut World, entity: Entity, spot: &Spot) {
    if let Ok(mut entity) = world.get_entity_mut(entity) {
        entity.insert(Placed(spot.clone()));
    }
}
