//! The last events of an actor that the server has despawned, such as its death.

use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;
use gasworks::prediction::ActorView;
use gasworks::{Event, EventKind, Time};
use gasworks_net::client::Sighting;

use super::restore::own_view;
use super::sight::{InSight, Shown, replace_view};
use super::told::publish_told;
use crate::base::actor::{Abilities, ActorIndex, Seen};
use crate::base::content::GameContent;
use crate::base::lookup::ActorRef;
use crate::base::role::Role;

/// The client's own actor as it was when the client stopped predicting it, and its entity.
#[derive(Resource, Default)]
pub(super) struct FormerActor(Option<(ActorView, Entity)>);

pub(super) fn remember_own_actor(discard: On<Discard, Abilities>, mut world: DeferredWorld) {
    if *world.resource::<Role>() == Role::Client {
        let view = own_view(&world, Some(discard.entity));
        world.resource_mut::<FormerActor>().0 = view.map(|view| (view, discard.entity));
    }
}

impl InSight {
    pub fn show_departed(&mut self, world: &mut World, sighting: Sighting) {
        let (Some(end), at) = (sighting.thing.actor(), sighting.at) else {
            return;
        };
        let former = &mut world.resource_mut::<FormerActor>().into_inner().0;
        if let Some(shown) = self.shown.get_mut(&sighting.item) {
            shown.departed = Some(end.id());
            publish_end(world, shown.entity, sighting.last_shown.as_ref(), end, at);
        } else if let Some((last, entity)) = former.take_if(|(last, _)| last.id() == end.id()) {
            publish_own_end(world, entity, &last, end, at);
        } else if ActorRef::find(world, end.id()).is_none() {
            let death = end.death(at);
            // It was never shown. An entity for one frame gives its cues and its death a place,
            // unless that entity is replicon's to spawn.
            if sighting.key.is_none() {
                let mut shown = Shown::new(world, None);
                shown.departed = Some(end.id());
                let item = sighting.item;
                shown.update(world, sighting, None);
                self.shown.insert(item, shown);
            }
            publish_told(world, death);
        }
    }
}

fn publish_end(
    world: &mut World,
    entity: Entity,
    last: Option<&ActorView>,
    end: &ActorView,
    at: Time,
) {
    let events = if world.get::<Seen>(entity).is_some() {
        replace_view(world, entity, end.clone(), at)
    } else {
        // Replicon has despawned the entity, as it does not wait for the time that is shown.
        // The events still name it.
        world.resource_mut::<ActorIndex>().insert(end.id(), entity);
        last.map_or(Vec::new(), |last| last_changes(world, last, end, at))
    };
    publish_told(world, events);
}

fn publish_own_end(world: &mut World, entity: Entity, last: &ActorView, end: &ActorView, at: Time) {
    let mut events = last_changes(world, last, end, at);
    // If the player has another actor by now, old values would seem to be that one's.
    if world.get::<Abilities>(entity).is_some() {
        events.retain(|event| matches!(event.kind, EventKind::Died { .. }));
    }
    world.resource_mut::<ActorIndex>().insert(end.id(), entity);
    publish_told(world, events);
    world.resource_mut::<ActorIndex>().remove(end.id());
}

/// The changes to an actor that is out of sight already, and whose looping cues have stopped.
fn last_changes(world: &World, last: &ActorView, end: &ActorView, at: Time) -> Vec<Event> {
    let mut events = end.changes(last, world.resource::<GameContent>(), at);
    events.retain(|event| !matches!(event.kind, EventKind::Cue(_)));
    events
}
