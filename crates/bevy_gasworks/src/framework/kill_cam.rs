//! The authority's part of a kill cam: where the killer's eye was, and where it looked.
//!
//! That is all that a victim is sent. The rest of the picture is what their machine has been shown.

use std::collections::VecDeque;

use bevy::prelude::*;
use gasworks::{ActorId, Span};
use serde::{Deserialize, Serialize};

use crate::base::actor::{Abilities, Avatar};
use crate::base::body::{Body, ToVec3};
use crate::base::clock::{Authoritative, Clock};
use crate::base::content::GameContent;
use crate::base::input::{ActorInput, LocalPlayer};
use crate::framework::player::PlayerState;
use crate::framework::state::GameState;
use crate::framework::systems::GameModeSystems;
#[cfg(feature = "net")]
use crate::{
    base::body::ToVector,
    net::{HiddenFrom, OwnedBy, ToOwner, interest_of, is_hidden},
};

const SAMPLES_A_SECOND: u32 = 30;

pub(super) fn plugin(app: &mut App) {
    app.add_message::<KillerView>()
        .add_systems(Authoritative, track_eyes.before(GameModeSystems::Tick));
}

#[cfg(feature = "net")]
pub(super) fn net_plugin(app: &mut App) {
    use crate::net::{FromServer, RpcAppExt};

    let pass_on = |mut told: MessageReader<FromServer<KillerView>>,
                   mut views: MessageWriter<KillerView>| {
        views.write_batch(told.read().map(|it| it.call.clone()));
    };
    app.add_client_rpc::<KillerView>()
        .add_systems(Update, pass_on);
}

/// Where an eye is, and the way that it looks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Gaze {
    pub eye: Vec3,
    pub aim: Vec3,
}

/// The local player has been killed by another player.
#[derive(Message, Clone, Debug, Serialize, Deserialize)]
pub(crate) struct KillerView {
    pub killer: ActorId,
    /// The instant of the death, and of the first gaze.
    pub ends_at: gasworks::Time,
    /// How far in the past the killer saw everybody else.
    pub lag: Span,
    pub interval: Span,
    /// Newest first.
    pub gazes: Vec<Gaze>,
}

/// On a player: their gaze at each recent tick of their present pawn, newest first. It goes back no further
/// than to when they were last hidden from anybody.
#[derive(Component)]
struct EyeTrack {
    pawn: Entity,
    gazes: VecDeque<Gaze>,
}

type Tracked<'a> = (Entity, &'a Abilities, &'a Avatar, Option<&'a mut EyeTrack>);

fn track_eyes(
    game: Single<&GameState>,
    mut players: Query<Tracked, With<PlayerState>>,
    bodies: Query<&Body>,
    #[cfg(feature = "net")] rules: Query<&HiddenFrom>,
    (content, clock): (Res<GameContent>, Res<Clock>),
    mut commands: Commands,
) {
    let Some(length) = game.kill_cam else { return };
    let ticks = (length.as_secs() * f64::from(clock.tick_rate())) as usize;
    for (player, actor, pawn, track) in &mut players {
        let pawn = pawn.entity();
        let Ok(body) = bodies.get(pawn) else { continue };
        let gaze = Gaze {
            eye: body.position + Vec3::Y * actor.eye_height(&content, body.stance),
            aim: actor.aim_at(clock.now()).to_vec3(),
        };
        let is_hidden = actor.concealment(&content).is_some();
        #[cfg(feature = "net")]
        let is_hidden = is_hidden || rules.get(player).is_ok_and(|from| !from.is_empty());
        match track.filter(|track| track.pawn == pawn) {
            Some(mut track) if is_hidden => track.gazes.clear(),
            None if is_hidden => {}
            Some(mut track) => {
                track.gazes.truncate(ticks);
                track.gazes.push_front(gaze);
            }
            None => {
                let gazes = [gaze].into();
                commands.entity(player).insert(EyeTrack { pawn, gazes });
            }
        }
    }
}

/// Does nothing if the killer is no player, has no pawn, is hidden, or is further off than the victim is shown.
pub(super) fn show_kill_cam(world: &mut World, victim: Entity, killer: Entity) {
    let Some(view) = killer_view(world, killer) else {
        return;
    };
    let actors = world
        .get::<Abilities>(killer)
        .zip(world.get::<Abilities>(victim));
    let Some((killer, own)) = actors else { return };
    #[cfg(feature = "net")]
    if let Some(&OwnedBy(connection)) = world.get(victim) {
        let interest = interest_of(world, connection);
        let is_near = |gaze: &Gaze| interest.is_some_and(|it| it.reaches(gaze.eye.to_vector()));
        if view.gazes.iter().all(is_near) && !is_hidden(world, connection, killer) {
            world.write_message(ToOwner::new(victim, view));
        }
        return;
    }
    let concealment = killer.concealment(world.resource::<GameContent>());
    let is_hidden = concealment.is_some_and(|it| it.hides(killer.team(), own.team()));
    if !is_hidden && world.get::<LocalPlayer>(victim).is_some() {
        world.write_message(view);
    }
}

fn killer_view(world: &World, killer: Entity) -> Option<KillerView> {
    GameState::of(world)?.kill_cam?;
    let (killer, clock) = (world.get_entity(killer).ok()?, world.resource::<Clock>());
    let pawn = killer.get::<Avatar>()?.entity();
    let track = killer
        .get::<EyeTrack>()
        .filter(|it| it.pawn == pawn && !it.gazes.is_empty())?;
    let stride = (clock.tick_rate() / SAMPLES_A_SECOND).max(1);
    Some(KillerView {
        killer: killer.get::<Abilities>()?.id(),
        ends_at: clock.now(),
        lag: clock.step() * i64::from(killer.get::<ActorInput>()?.view_lag()),
        interval: clock.step() * i64::from(stride),
        gazes: track
            .gazes
            .iter()
            .step_by(stride as usize)
            .copied()
            .collect(),
    })
}
