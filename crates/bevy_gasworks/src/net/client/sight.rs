//! Entities for the other actors, shots and zones that are in sight.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use gasworks::prediction::ActorView;
use gasworks::{ActorId, Event};
use gasworks_net::client::Sighting;
use gasworks_net::protocol::{ItemKey, Thing};

use super::restore::dismiss;
use super::told::publish_told;
use crate::base::actor::{ActorIndex, AvatarOf, Seen};
use crate::base::body::{Body, ToVec3};
use crate::base::clock::Clock;
use crate::base::content::GameContent;
use crate::net::origin::Origin;
use crate::net::predicted::set;
use crate::simulation::gameplay::Gameplay;
use crate::simulation::publish::Publisher;
use crate::simulation::shot::Shot;
use crate::simulation::smoothing::Interpolated;
use crate::simulation::zone::Area;

#[derive(Default)]
pub(super) struct InSight {
    pub shown: HashMap<ItemKey, Shown>,
}

/// The entities of one thing in sight.
pub(super) struct Shown {
    pub entity: Entity,
    origin: Option<Origin>,
    /// The entity that has the body, which may be `entity`, and its origin if it is not.
    body: Option<(Entity, Option<Origin>)>,
    /// Its id, once the server has despawned the actor.
    pub departed: Option<ActorId>,
}

impl InSight {
    /// Tells whether it could. It cannot while replicon has yet to spawn the thing's entities, nor if
    /// they have since become the own player's.
    pub fn show(&mut self, world: &mut World, sighting: Sighting) -> bool {
        if sighting.has_departed {
            self.show_departed(world, sighting);
            return true;
        }
        let [origin, pawn] = [sighting.key, sighting.pawn].map(|key| Origin::from_key(key?));
        let mut origins = origin.into_iter().chain(pawn);
        if !origins.all(|it| it.has_arrived(world) && !it.is_predicted(world)) {
            return false;
        }
        let item = sighting.item;
        let is_usable = |old: &Shown| old.origin == origin && world.get_entity(old.entity).is_ok();
        if !self.shown.get(&item).is_some_and(is_usable) {
            self.hide(world, item);
            self.hide_former_holder(world, origin);
        }
        let shown = self.shown.entry(item);
        let shown = shown.or_insert_with(|| Shown::new(world, origin));
        shown.update(world, sighting, pawn);
        true
    }

    /// Stops showing an actor whose entity has been given another.
    fn hide_former_holder(&mut self, world: &mut World, origin: Option<Origin>) {
        if origin.is_some() {
            let replaced = self.shown.extract_if(|_, it| it.origin == origin);
            replaced.for_each(|(_, shown)| shown.hide(world));
        }
    }

    pub fn hide(&mut self, world: &mut World, item: ItemKey) {
        if let Some(shown) = self.shown.remove(&item) {
            shown.hide(world);
        }
    }

    /// The things whose entities replicon has despawned and spawned again, as it does when an actor
    /// is hidden for only a moment.
    pub fn respawned(&self, world: &World) -> Vec<ItemKey> {
        let is_respawned = |entity, origin: Option<Origin>| {
            origin.is_some_and(|it| it.is_replicated() && it.has_arrived(world))
                && world.get_entity(entity).is_err()
        };
        let respawned = self.shown.iter().filter(|(_, shown)| {
            is_respawned(shown.entity, shown.origin)
                || shown
                    .body
                    .is_some_and(|(body, pawn)| is_respawned(body, pawn))
        });
        respawned.map(|(&item, _)| item).collect()
    }

    pub fn move_bodies(&self, world: &mut World, bodies: Vec<(ItemKey, gasworks::Body)>) {
        for (item, interpolated) in bodies {
            if let Some((entity, _)) = self.shown.get(&item).and_then(|shown| shown.body)
                && let Some(mut body) = world.get_mut::<Body>(entity)
            {
                let mut moved = *body;
                moved.position = interpolated.position.to_vec3();
                moved.velocity = interpolated.velocity.to_vec3();
                moved.facing = interpolated.facing.to_vec3();
                body.set_if_neq(moved);
            }
        }
    }
}

impl Shown {
    pub fn new(world: &mut World, origin: Option<Origin>) -> Self {
        let entity = match origin {
            Some(origin) => origin.find_or_spawn(world),
            None => world.spawn_empty().id(),
        };
        Self {
            entity,
            origin,
            body: None,
            departed: None,
        }
    }

    pub fn update(&mut self, world: &mut World, sighting: Sighting, pawn: Option<Origin>) {
        // A game that observes the new `Shot` or `Area` finds its body, and one that observes the
        // new `Body` of an actor finds the actor.
        match sighting.thing {
            Thing::Actor(view) => {
                let events = replace_view(world, self.entity, view, sighting.at);
                self.set_body(world, sighting.body, pawn);
                publish_told(world, events);
            }
            Thing::Projectile { kind, source } => {
                self.set_body(world, sighting.body, pawn);
                set(
                    &mut world.entity_mut(self.entity),
                    Some(Shot { kind, source }),
                );
            }
            Thing::Zone {
                kind,
                is_active,
                drop,
                reserved_for,
            } => {
                self.set_body(world, sighting.body, pawn);
                let active = is_active;
                set(
                    &mut world.entity_mut(self.entity),
                    Some(Area {
                        kind,
                        active,
                        drop,
                        reserved_for,
                    }),
                );
            }
        }
    }

    fn set_body(&mut self, world: &mut World, body: Option<gasworks::Body>, pawn: Option<Origin>) {
        let kept = self.body.filter(|&(entity, old_pawn)| {
            body.is_some() && old_pawn == pawn && world.get_entity(entity).is_ok()
        });
        if kept.is_none() {
            self.remove_body(world);
        }
        if let Some(body) = body {
            let entity = kept.map_or_else(|| self.add_body(world, pawn), |(entity, _)| entity);
            set(&mut world.entity_mut(entity), Some(Body::from(body)));
            self.body = Some((entity, pawn));
        }
    }

    fn add_body(&self, world: &mut World, pawn: Option<Origin>) -> Entity {
        match pawn.map(|pawn| pawn.find_or_spawn(world)) {
            Some(pawn) => world
                .entity_mut(pawn)
                .insert((Interpolated, AvatarOf(self.entity)))
                .id(),
            None => world.entity_mut(self.entity).insert(Interpolated).id(),
        }
    }

    fn remove_body(&mut self, world: &mut World) {
        let Some((entity, _)) = self.body.take() else {
            return;
        };
        let owner = world.get::<AvatarOf>(entity);
        let is_taken_over = owner.is_some_and(|owner| owner.0 != self.entity);
        if entity == self.entity {
            if let Ok(mut own) = world.get_entity_mut(entity) {
                own.remove::<(Body, Interpolated)>();
            }
        } else if !is_taken_over {
            dismiss(world, entity);
        }
    }

    fn hide(mut self, world: &mut World) {
        self.body.take_if(|(body, _)| *body == self.entity);
        dismiss(world, self.entity);
        self.remove_body(world);
        if let Some(actor) = self.departed {
            world.resource_mut::<ActorIndex>().remove(actor);
        }
    }
}

/// Gives an entity an actor's latest view, and gives the events that lead to it.
pub(super) fn replace_view(
    world: &mut World,
    entity: Entity,
    view: ActorView,
    at: gasworks::Time,
) -> Vec<Event> {
    let old = world.get::<Seen>(entity).map(|seen| &seen.0);
    let events = view.events_since(old, world.resource::<GameContent>(), at);
    if old.is_none() {
        world.resource_mut::<ActorIndex>().insert(view.id(), entity);
    }
    set(&mut world.entity_mut(entity), Some(Seen(view)));
    events
}

/// However an actor goes out of sight, its looping cues stop.
pub(super) fn lose_sight(
    remove: On<Remove, Seen>,
    seen: Query<&Seen>,
    clock: Res<Clock>,
    mut gameplay: Gameplay,
    mut publisher: Publisher,
) {
    if let Ok(view) = seen.get(remove.entity) {
        publisher.publish(&gameplay, view.disappearance(clock.now()));
        gameplay.split().1.index.remove(view.id());
    }
}
