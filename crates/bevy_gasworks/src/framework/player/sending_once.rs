//! Has replicon send a change on a player's entity once, reliably.
//!
//! Replicon repeats a changed component to every client for a whole round trip, so in a large match
//! scores alone would be a fifth of the traffic. But it sends an entity's changes once, by stream,
//! along with any insertion or removal on that entity. So each change flips a marker.

use bevy::ecs::component::ComponentId;
use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::system::SystemChangeTick;
use bevy::prelude::*;
use bevy_replicon::prelude::*;
use bevy_replicon::server::server_tick::ServerTick;
use bevy_replicon::shared::replication::rules::ReplicationRules;
use serde::{Deserialize, Serialize};

use super::PlayerState;
use crate::base::role::Role;

/// What has changed in more rounds in a row goes by datagram, where no loss holds up the next value.
const LONGEST_STREAK: u8 = 3;

/// Before this, a player's replicated components are as they will be sent.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct FlipMarkers;

pub(super) fn plugin(app: &mut App) {
    let flip = flip_markers
        .run_if(resource_changed::<ServerTick>.and_then(resource_equals(Role::Server)))
        .in_set(FlipMarkers)
        .after(ServerSystems::IncrementTick)
        .before(ServerSystems::Send);
    app.replicate_once::<Marker>().add_systems(PostUpdate, flip);
}

#[derive(Component, Serialize, Deserialize)]
#[component(storage = "SparseSet")]
struct Marker;

fn flip_markers(
    players: Query<EntityRef, With<PlayerState>>,
    (rules, ticks): (Res<ReplicationRules>, SystemChangeTick),
    mut streaks: Local<EntityHashMap<u8>>,
    mut commands: Commands,
) {
    let components = rules.iter().flat_map(|rule| &rule.components);
    let changing = components.filter(|it| it.mode != ReplicationMode::Once);
    let changing: Vec<ComponentId> = changing.map(|it| it.id).collect();
    let earlier = std::mem::take(&mut *streaks);
    for player in &players {
        let mut changes = changing
            .iter()
            .filter_map(|&it| player.get_change_ticks_by_id(it));
        if changes.any(|it| it.is_changed(ticks.last_run(), ticks.this_run())) {
            let streak = earlier
                .get(&player.id())
                .map_or(1, |it| it.saturating_add(1));
            streaks.insert(player.id(), streak);
            match player.contains::<Marker>() {
                _ if streak > LONGEST_STREAK => {}
                true => _ = commands.entity(player.id()).try_remove::<Marker>(),
                false => _ = commands.entity(player.id()).try_insert(Marker),
            }
        }
    }
}
