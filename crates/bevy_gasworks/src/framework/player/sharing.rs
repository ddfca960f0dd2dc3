//! Sending a [`PlayerState`] in two parts, so that a death does not send a name again.
//!
//! Replicon sends a changed component whole. So the state itself goes
//! only with its entity, and clients keep it up to date from these copies.

use bevy::prelude::*;
use bevy_replicon::prelude::*;
use gasworks::Time;
use serde::{Deserialize, Serialize};

use super::sending_once::FlipMarkers;
use super::{PawnKey, PlayerState};
use crate::base::role::Role;
use crate::framework::systems::GameModeSystems;
use crate::net::PublicWhenHidden;

pub(crate) fn plugin(app: &mut App) {
    let split = split.run_if(resource_equals(Role::Server));
    let join = join
        .run_if(resource_equals(Role::Client))
        .after(ClientSystems::Receive);
    app.add_observer(keep_public)
        .replicate_once::<PlayerState>()
        .replicate::<Profile>()
        .replicate::<Life>()
        .add_systems(PostUpdate, split.before(FlipMarkers))
        .add_plugins(super::sending_once::plugin)
        .add_systems(PreUpdate, join.before(GameModeSystems::Frame));
}

/// A player stays on the scoreboard while their actor is hidden.
fn keep_public(add: On<Add, PlayerState>, mut commands: Commands) {
    commands.entity(add.entity).try_insert(PublicWhenHidden);
}

/// The state without its [`Life`].
#[derive(Component, PartialEq, Serialize, Deserialize)]
struct Profile(PlayerState);

/// What changes with each death and each new pawn.
#[derive(Component, PartialEq, Serialize, Deserialize)]
struct Life {
    pawn_due: Option<Time>,
    pawn: Option<PawnKey>,
    lives: Option<u16>,
}

type Parts = Option<(&'static mut Profile, &'static mut Life)>;

fn split(
    mut players: Query<(Entity, &PlayerState, Parts), Changed<PlayerState>>,
    mut commands: Commands,
) {
    for (player, state, parts) in &mut players {
        let mut rest = state.clone();
        let life = Life {
            pawn_due: rest.pawn_due.take(),
            pawn: rest.pawn.take(),
            lives: rest.lives.take(),
        };
        let new = (Profile(rest), life);
        match parts {
            Some((mut profile, mut life)) => {
                profile.set_if_neq(new.0);
                life.set_if_neq(new.1);
            }
            None => _ = commands.entity(player).try_insert(new),
        }
    }
}

type Arrived = Or<(Changed<Profile>, Changed<Life>)>;

fn join(mut players: Query<(&mut PlayerState, &Profile, &Life), Arrived>) {
    for (mut state, profile, life) in &mut players {
        let mut whole = profile.0.clone();
        (whole.pawn_due, whole.pawn, whole.lives) = (life.pawn_due, life.pawn, life.lives);
        state.set_if_neq(whole);
    }
}
