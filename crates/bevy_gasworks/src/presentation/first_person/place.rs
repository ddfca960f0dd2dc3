//! Putting the camera in an eye, without the jolts of steps, crouching and recoil.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use gasworks::AimOffset;

use super::{FirstPersonView, Viewed};
use crate::base::body::{Body, Trail};
use crate::base::clock::Clock;
use crate::base::input::LocalInput;
use crate::base::lookup::{ActorRef, Actors};
use crate::framework::player::{ControlledBy, Controller, PlayerState};
use crate::presentation::kill_cam::KillCam;
use crate::simulation::mover::Mover;

/// In these many seconds, what is left of a step or of a kick shrinks to about a third.
const STEP_SECONDS: f32 = 0.07;
const KICK_SECONDS: f32 = 0.02;

/// How far the camera may be from the eye's height, in radii of the body.
const LONGEST_LAG: f32 = 2.0;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Smoothing {
    last: Option<Stand>,
    /// How far the camera is above the eye.
    lag: f32,
    recoil: AimOffset,
}

/// How a pawn stood at a tick.
#[derive(Clone, Copy, Debug)]
struct Stand {
    pawn: Entity,
    teleports: u8,
    /// Of the eye as it was drawn.
    height: f32,
    /// Whether it was on the level's own ground. A jump, a fall and a lift are smooth already.
    is_walking: bool,
}

impl Smoothing {
    /// How far above the eye the camera is, now that `seconds` have passed.
    fn lag(&mut self, now: Stand, radius: f32, seconds: f32) -> f32 {
        let goes_on = |last: &Stand| (last.pawn, last.teleports) == (now.pawn, now.teleports);
        match self.last.replace(now).filter(goes_on) {
            Some(last) if last.is_walking && now.is_walking => self.lag += last.height - now.height,
            Some(_) => {}
            None => self.lag = 0.0,
        }
        let longest = LONGEST_LAG * radius.abs();
        self.lag = (self.lag * ops::exp(-seconds / STEP_SECONDS))
            .max(-longest)
            .min(longest);
        self.lag
    }

    fn recoil(&mut self, real: AimOffset, seconds: f32) -> AimOffset {
        let part = 1.0 - ops::exp(-seconds / KICK_SECONDS);
        self.recoil.tilt = self.recoil.tilt.lerp(real.tilt, part);
        self.recoil.turn = self.recoil.turn.lerp(real.turn, part);
        self.recoil
    }
}

#[derive(SystemParam)]
pub(super) struct Players<'w, 's> {
    actors: Actors<'w, 's>,
    states: Query<'w, 's, (Entity, &'static PlayerState)>,
    controlled: Query<'w, 's, &'static ControlledBy>,
    controllers: Query<'w, 's, &'static Controller>,
}

impl Players<'_, '_> {
    /// The local player if they have a pawn, or else whom they follow.
    fn watched(&self) -> Option<ActorRef<'_>> {
        let own = self.actors.local()?;
        if own.avatar().is_some() {
            return Some(own);
        }
        let controller = self.controlled.get(own.entity()).ok()?.entity();
        let followed = self.controllers.get(controller).ok()?.following()?;
        let (player, _) = self.states.iter().find(|(_, it)| it.id() == followed)?;
        self.actors.get(player)
    }
}

pub(super) fn place(
    camera: Single<(&mut FirstPersonView, &mut Transform)>,
    players: Players,
    pawns: Query<(&Body, &Trail, Option<&Mover>)>,
    (kill_cam, input, mut viewed): (Res<KillCam>, Res<LocalInput>, ResMut<Viewed>),
    (clock, time): (Res<Clock>, Res<Time<Real>>),
) {
    let (mut view, mut transform) = camera.into_inner();
    view.angles.follow(&input);
    view.pawn = None;
    if let Some(eye) = kill_cam.eye() {
        (*transform, view.pawn) = (eye, kill_cam.killer_ghost());
    } else if let Some(actor) = players.watched()
        && let Some(pawn) = actor.avatar()
        && let Ok((body, trail, mover)) = pawns.get(pawn)
    {
        let eye = trail.drawn(body, &clock) + Vec3::Y * actor.eye_height(body.stance);
        let stand = Stand {
            pawn,
            teleports: body.teleports,
            height: eye.y,
            is_walking: mover.is_some_and(Mover::is_grounded) && body.ride.is_none(),
        };
        let lag = view.smoothing.lag(stand, body.radius, time.delta_secs());
        let is_own = players
            .actors
            .local()
            .is_some_and(|own| own.id() == actor.id());
        let aim = match actor.system().filter(|_| is_own) {
            Some(own) => {
                let recoil = own.recoil(clock.drawn_at(&actor));
                let recoil = view.smoothing.recoil(recoil, time.delta_secs());
                view.angles.with_recoil(recoil)
            }
            None => body.facing,
        };
        *transform = Transform::from_translation(eye + Vec3::Y * lag).looking_to(aim, Vec3::Y);
        view.pawn = Some(pawn);
    }
    viewed.0 = view.pawn;
}
