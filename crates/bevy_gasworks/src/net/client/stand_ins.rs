//! Entities for the own actor's summons, from the press until they come into sight.

use std::collections::BTreeMap;

use bevy::prelude::*;
use gasworks::prediction::Sight;
use gasworks::{Cause, OwnSummon};

use crate::base::actor::Abilities;
use crate::base::body::{Body, ToVec3};
use crate::base::clock::Clock;
use crate::base::content::GameContent;

/// On a client: stands for a summon that the player has made, and that the server has yet to show.
///
/// It has a [`Body`] if the summon has a place. Draw it like the summon. It is despawned in the frame in
/// which that appears, with this `id` as its [`summon_id`](gasworks::prediction::ActorView::summon_id).
#[derive(Component, Clone, Copy, Debug, Deref)]
pub struct StandIn(OwnSummon);

#[derive(Default)]
pub(super) struct StandIns(BTreeMap<Cause, Entity>);

impl StandIns {
    pub fn update(&mut self, world: &mut World, master: Option<Entity>, sight: &Sight) {
        let now = world.resource::<Clock>().now();
        let master = master.and_then(|master| world.get::<Abilities>(master));
        let awaited = master
            .into_iter()
            .flat_map(|it| sight.awaited_summons(it, now));
        let awaited: Vec<OwnSummon> = awaited.copied().collect();
        let gone = self
            .0
            .extract_if(.., |id, _| awaited.iter().all(|it| it.id != *id));
        gone.for_each(|(_, entity)| crate::net::despawn(world, entity));
        for summon in awaited {
            self.0
                .entry(summon.id)
                .or_insert_with(|| spawn(world, summon));
        }
    }
}

fn spawn(world: &mut World, summon: OwnSummon) -> Entity {
    let Some(position) = summon.position else {
        return world.spawn(StandIn(summon)).id();
    };
    let radius = world
        .resource::<GameContent>()
        .body_radius(summon.archetype);
    let mut body = Body::new(position.to_vec3(), radius.unwrap_or(0.0));
    body.facing = summon.facing.map_or(body.facing, ToVec3::to_vec3);
    world.spawn((StandIn(summon), body)).id()
}
