//! From the mouse and the right stick to the local player's aim.

use std::f32::consts::{FRAC_PI_2, TAU};

use bevy::input::mouse::AccumulatedMouseMotion;
use bevy::prelude::*;
use gasworks::{Controls, Vector};

use super::FirstPersonView;
use crate::base::body::{ToVec3, ToVector};
use crate::base::input::LocalInput;
use crate::presentation::binding::InputBindings;

/// Just short of straight up, where there would be no telling which way is forward.
const STEEPEST: f32 = FRAC_PI_2 - 0.01;

/// How far away the point aimed at is, for `target = "point"`, which then goes by its own range.
const REACH: f32 = 10_000.0;

/// In radians. They are kept apart from the aim, whose rounding would swallow slow movements.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Angles {
    /// From +X toward +Z, which is to the right.
    yaw: f32,
    pitch: f32,
    /// The aim that they last gave.
    aim: Vector,
}

impl Angles {
    /// Takes up an aim that something else has set, as a respawn does.
    pub fn follow(&mut self, controls: &Controls) {
        let aim = controls.aim();
        if aim != self.aim {
            let pitch = ops::asin(aim.y.clamp(-1.0, 1.0)).clamp(-STEEPEST, STEEPEST);
            *self = Self {
                yaw: ops::atan2(aim.z, aim.x),
                pitch,
                aim,
            };
        }
    }

    pub fn direction(&self) -> Vec3 {
        let (rise, level) = ops::sin_cos(self.pitch);
        self.ahead() * level + Vec3::Y * rise
    }

    fn ahead(&self) -> Vec3 {
        let (z, x) = ops::sin_cos(self.yaw);
        Vec3::new(x, 0.0, z)
    }

    fn turn(&mut self, by: Vec2, controls: &mut Controls) {
        self.yaw = (self.yaw + by.x).rem_euclid(TAU);
        self.pitch = (self.pitch + by.y).clamp(-STEEPEST, STEEPEST);
        controls.set_aim((self.direction() * REACH).to_vector());
        self.aim = controls.aim();
    }

    pub fn with_recoil(&self, recoil: gasworks::AimOffset) -> Vec3 {
        recoil.applied_to(self.direction().to_vector()).to_vec3()
    }
}

pub(super) fn look(
    mut view: Single<&mut FirstPersonView>,
    (mouse, pads): (Option<Res<AccumulatedMouseMotion>>, Query<&Gamepad>),
    (mut input, mut bindings): (ResMut<LocalInput>, ResMut<InputBindings>),
    time: Res<Time<Real>>,
) {
    view.angles.follow(&input);
    let counts = mouse.map_or(Vec2::ZERO, |mouse| mouse.delta * Vec2::new(1.0, -1.0));
    let stick: Vec2 = pads.iter().map(Gamepad::right_stick).sum();
    // Squared, so that a small push makes a fine correction.
    let pushed = stick * stick.length() * time.delta_secs();
    let mut degrees = counts * view.mouse_sensitivity + pushed * view.stick_sensitivity;
    if view.invert_pitch {
        degrees.y = -degrees.y;
    }
    if bindings.is_enabled() && degrees != Vec2::ZERO && degrees.is_finite() {
        view.angles.turn(degrees.map(f32::to_radians), &mut input);
    }
    let ahead = view.angles.ahead();
    if let (Ok(right), Ok(ahead)) = (Dir3::new(ahead.cross(Vec3::Y)), Dir3::new(ahead)) {
        bindings.set_axes(right, ahead);
    }
}
