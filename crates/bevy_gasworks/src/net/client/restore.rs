//! Putting the server's state of the own player into the client's world.

use bevy::prelude::*;
use bevy_replicon::prelude::Remote;
use gasworks::prediction::{ActorView, Audience, OwnState, Tick};

use crate::base::actor::{Abilities, ActorIndex, AvatarOf, Seen};
use crate::base::body::{Body, Trail};
use crate::base::clock::Clock;
use crate::base::content::{GameContent, Rules};
use crate::base::input::{ActorInput, LocalPlayer};
use crate::net::client::told::publish_told;
use crate::net::origin::Origin;
use crate::net::own_state::OwnEntities;
use crate::net::predicted::{Components, set};
use crate::net::replicas;
use crate::simulation::mover::Mover;
use crate::simulation::own_zones::OwnZones;
use crate::simulation::platform::{AwaitsMap, Platforms};
use crate::simulation::shot::Shots;
use crate::simulation::smoothing::Interpolated;

/// The entities of the own player.
#[derive(Default)]
pub(super) struct OwnPlayer {
    actor: Option<Entity>,
    /// Unless the actor is its own body.
    pawn: Option<Entity>,
}

impl OwnPlayer {
    pub fn actor(&self) -> Option<Entity> {
        self.actor
    }

    pub fn release(&mut self, world: &mut World) {
        for entity in [self.actor.take(), self.pawn.take()].into_iter().flatten() {
            dismiss(world, entity);
        }
    }

    /// Whether its actor is the one that `entities` are about.
    pub fn is_actor_of(&self, world: &World, entities: Option<&OwnEntities>) -> bool {
        entities.is_some_and(|it| Some(it.actor.origin) == origin_of(world, self.actor))
    }

    /// Takes the world back to the end of `tick`. It must have no actor, or that of `state`.
    pub fn restore(
        &mut self,
        world: &mut World,
        state: Option<(OwnState, OwnEntities)>,
        tick: Tick,
    ) {
        let mut clock = world.resource_mut::<Clock>();
        clock.tick = tick;
        let time = clock.now();
        world.resource_mut::<Rules>().rewind(time);
        world.resource_mut::<Shots>().flights.clear();
        world.resource_mut::<OwnZones>().zones.clear();
        let Some((state, entities)) = state else {
            return;
        };
        world.resource_mut::<OwnZones>().zones = state.zones;
        let mut rules = world.resource_mut::<Rules>();
        rules.set_friendly_fire(state.friendly_fire);
        rules.set_pawns_block(state.pawns_block);
        world
            .resource_mut::<Platforms>()
            .0
            .restore(&state.platforms, time);
        self.release_other_pawn(world, &entities);

        let actor = *self
            .actor
            .get_or_insert_with(|| adopt(world, entities.actor.origin));
        let system = state.system.into_owned();
        world.resource_mut::<Rules>().track(&system);
        if world.get::<Abilities>(actor).is_none() {
            world
                .resource_mut::<ActorIndex>()
                .insert(system.id(), actor);
        }
        let input = ActorInput::new(*system.controls());
        set(&mut world.entity_mut(actor), Some(Abilities(system)));
        set(&mut world.entity_mut(actor), Some(input));
        world.entity_mut(actor).insert_if_new(LocalPlayer);
        set(
            &mut world.entity_mut(actor),
            state.platforms.is_empty().then_some(AwaitsMap),
        );
        entities.actor.components.restore(world, actor);
        for projectile in state.projectiles {
            world
                .resource_mut::<Shots>()
                .flights
                .launch(projectile.into_owned());
        }

        let (body, mover) = (state.body.map(Body::from), state.mover.map(Mover));
        match entities
            .pawn
            .filter(|pawn| pawn.origin != entities.actor.origin)
        {
            Some(own) => {
                place(world, actor, None, None);
                let pawn = *self.pawn.get_or_insert_with(|| adopt(world, own.origin));
                if world.get::<AvatarOf>(pawn) != Some(&AvatarOf(actor)) {
                    world.entity_mut(pawn).insert(AvatarOf(actor));
                }
                place(world, pawn, body, mover);
                own.components.restore(world, pawn);
            }
            None => place(world, actor, body, mover),
        }
    }

    fn release_other_pawn(&mut self, world: &mut World, entities: &OwnEntities) {
        let wanted = entities.pawn.as_ref().map(|pawn| pawn.origin);
        let is_same = wanted.is_some() && wanted == origin_of(world, self.pawn);
        if let Some(pawn) = self.pawn.take_if(|_| !is_same) {
            dismiss(world, pawn);
        }
    }
}

/// `None` also if replicon has despawned the entity.
fn origin_of(world: &World, entity: Option<Entity>) -> Option<Origin> {
    world.get::<Origin>(entity?).copied()
}

fn adopt(world: &mut World, origin: Origin) -> Entity {
    let entity = origin.find_or_spawn(world);
    let mut entity = world.entity_mut(entity);
    replicas::set_aside(&mut entity);
    entity.remove::<Interpolated>().insert(origin).id()
}

fn place(world: &mut World, entity: Entity, body: Option<Body>, mover: Option<Mover>) {
    let mut entity = world.entity_mut(entity);
    set(&mut entity, body);
    set(&mut entity, mover);
}

/// Takes back all that snapshots gave an entity: the whole of it, unless replicon spawned it.
pub(super) fn dismiss(world: &mut World, entity: Entity) {
    type Given = (
        ActorInput,
        AwaitsMap,
        LocalPlayer,
        Origin,
        AvatarOf,
        Body,
        Trail,
        Mover,
        Interpolated,
    );

    let Ok(mut found) = world.get_entity_mut(entity) else {
        return;
    };
    if !found.contains::<Remote>() {
        return found.despawn();
    }
    let was_predicted = found.contains::<Origin>();
    found.remove::<(Abilities, Seen)>().remove::<Given>();
    if was_predicted {
        Components::default().restore(world, entity);
        replicas::bring_back(&mut world.entity_mut(entity));
    }
}

/// What the player saw before a replay, so that only the net difference shows after it.
pub(super) struct BeforeReplay {
    view: Option<ActorView>,
    positions: Vec<(Entity, Vec3)>,
}

impl BeforeReplay {
    pub fn take(world: &mut World, actor: Option<Entity>) -> Self {
        type Drawn = (With<Transform>, Without<Interpolated>);
        fn positions(bodies: Query<(Entity, &Body), Drawn>) -> Vec<(Entity, Vec3)> {
            bodies
                .iter()
                .map(|(entity, body)| (entity, body.position))
                .collect()
        }
        Self {
            view: own_view(world, actor),
            positions: world.run_system_cached(positions).unwrap_or_default(),
        }
    }

    pub fn settle(self, world: &mut World, actor: Option<Entity>) {
        for (entity, old) in self.positions {
            let body = world.get::<Body>(entity).copied();
            if let Some((body, mut trail)) = body.zip(world.get_mut::<Trail>(entity)) {
                trail.absorb(old, &body);
            }
        }
        let now = world.resource::<Clock>().now();
        if let Some(view) = own_view(world, actor) {
            let events =
                view.events_since(self.view.as_ref(), world.resource::<GameContent>(), now);
            publish_told(world, events);
        }
    }
}

pub(super) fn own_view(world: &World, actor: Option<Entity>) -> Option<ActorView> {
    let (content, system) = (
        world.resource::<GameContent>(),
        world.get::<Abilities>(actor?)?,
    );
    Some(ActorView::new(content, system, Audience::Owner))
}
