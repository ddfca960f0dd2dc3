//! What cues look like: flashes, tracers, sparks and fire.

use std::time::Duration;

use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use bevy_gasworks::FirstPersonView;
use bevy_gasworks::cue::{CueEvent, CueHandler, PlayingCue};
use bevy_gasworks::prelude::*;
use gasworks_shell::window::theme::hex;

use super::camera::ARMS_SCALE;

/// In metres, and in metres a second.
const TRACER_LENGTH: f32 = 3.0;
const TRACER_SPEED: f32 = 160.0;

/// How one mesh of an effect moves while its cue plays.
#[derive(Component, Clone, Copy)]
enum Motion {
    /// It swells to this radius, and shrinks away.
    Ball(f32),
    /// A ball that is smaller near the eye, so that a hit on the player's own head does not fill the screen.
    Impact(f32),
    /// It flies off at this velocity and falls, shrinking from this size.
    Shard(Vec3, f32),
    /// It stands at the muzzle.
    Flash,
    /// It runs from the muzzle to the hit.
    Tracer,
}

#[derive(Clone)]
struct Piece(Motion, Handle<Mesh>, Handle<StandardMaterial>);

pub fn plugin(app: &mut App) {
    let world = app.world_mut();
    let (ball, cube) = (
        world.add_asset(Sphere::new(1.0).mesh().uv(16, 10)),
        world.add_asset(Cuboid::default()),
    );
    let [fire, flame, spark, blue, steam] =
        [0xff5a14, 0xffd27a, 0xffb040, 0x5fe8e0, 0x707478].map(|colour| {
            world.add_asset(StandardMaterial {
                base_color: hex(colour),
                unlit: true,
                alpha_mode: AlphaMode::Add,
                ..default()
            })
        });
    let scrap = world.add_asset(StandardMaterial::from(hex(0x6b5a48)));
    let glow = |motion, material: &Handle<_>| vec![Piece(motion, ball.clone(), material.clone())];
    let mut random = fastrand::Rng::with_seed(1);
    let mut shards = |count, speed: f32, size, material: &Handle<_>| {
        let shard = |_| {
            let way = vec3(random.f32() - 0.5, random.f32() - 0.25, random.f32() - 0.5).normalize();
            Piece(
                Motion::Shard(way * speed * (0.4 + random.f32()), size),
                cube.clone(),
                material.clone(),
            )
        };
        Vec::from_iter((0..count).map(shard))
    };

    let tracer = vec![Piece(Motion::Tracer, cube.clone(), flame.clone())];
    let explosion = [
        glow(Motion::Ball(2.4), &fire),
        glow(Motion::Ball(1.7), &fire),
        glow(Motion::Ball(1.1), &flame),
        shards(18, 11.0, 0.13, &spark),
    ];
    let wreck = [
        glow(Motion::Ball(0.7), &steam),
        shards(16, 3.5, 0.24, &scrap),
        shards(10, 5.0, 0.06, &spark),
    ];
    let effects = [
        ("Fire", 60, glow(Motion::Flash, &flame)),
        (
            "Ray",
            220,
            [
                tracer,
                glow(Motion::Impact(0.09), &flame),
                shards(4, 3.0, 0.035, &spark),
            ]
            .concat(),
        ),
        ("Explosion", 480, explosion.concat()),
        ("Death", 750, wreck.concat()),
        (
            "Rewind",
            450,
            [glow(Motion::Ball(0.9), &blue), shards(10, 3.0, 0.08, &blue)].concat(),
        ),
    ];
    for (cue, milliseconds, pieces) in effects {
        let mut handler = CueHandler::visual(pool(pieces), Duration::from_millis(milliseconds));
        handler = match cue {
            "Fire" => handler.attached(),
            // From inside, these would only blind.
            "Death" | "Rewind" => handler.only_if(|cue| !cue.is_viewed),
            _ => handler,
        };
        app.add_cue_handler(&format!("GameplayCue.{cue}"), handler);
    }
    app.add_systems(Update, animate);
}

fn pool(pieces: Vec<Piece>) -> Pool {
    let create = move |effect: &mut EntityWorldMut| {
        effect.insert((Transform::default(), Visibility::default()));
        for Piece(motion, mesh, material) in pieces.clone() {
            effect.with_child((
                motion,
                Mesh3d(mesh),
                MeshMaterial3d(material),
                NotShadowCaster,
            ));
        }
    };
    Pool::new(create).prewarm(2).cap(64)
}

/// Where the muzzle was, in the effect's own space.
fn muzzle_of(cue: &CueEvent, effect: &Transform) -> Option<Vec3> {
    Some(effect.rotation.inverse() * (cue.muzzle? - effect.translation))
}

fn animate(
    eye: Single<&Transform, (With<FirstPersonView>, Without<Motion>)>,
    effects: Query<(&PlayingCue, &Transform, &Children)>,
    mut pieces: Query<(&Motion, &mut Transform), Without<PlayingCue>>,
) {
    for (cue, effect, children) in &effects {
        let from_eye = effect.translation.distance(eye.translation);
        let mut pieces = pieces.iter_many_mut(children);
        while let Some((motion, mut piece)) = pieces.fetch_next() {
            *piece = motion.place(cue, muzzle_of(cue, effect), from_eye, *piece);
        }
    }
}

impl Motion {
    fn place(
        self,
        cue: &PlayingCue,
        muzzle: Option<Vec3>,
        from_eye: f32,
        last: Transform,
    ) -> Transform {
        let (part, seconds) = (cue.progress(), cue.age().as_secs_f32());
        let nearness = if cue.is_viewed { ARMS_SCALE } else { 1.0 };
        match (self, muzzle) {
            (Self::Ball(radius), _) => Transform::from_scale(Vec3::splat(
                radius * (part * 6.0 + 0.3).min(1.0) * (1.0 - part.powi(3)),
            )),
            (Self::Impact(radius), _) => {
                Self::Ball(radius.min(from_eye / 20.0)).place(cue, muzzle, from_eye, last)
            }
            (Self::Shard(velocity, size), _) => Transform {
                translation: velocity * seconds - Vec3::Y * 5.0 * seconds * seconds,
                rotation: Quat::from_scaled_axis(velocity.zxy() * (1.0 + 2.0 * seconds)),
                scale: Vec3::splat(size * (1.0 - part * part)),
            },
            // It is put in place once, and its pawn then carries it.
            (Self::Flash, Some(muzzle)) if seconds == 0.0 => {
                Transform::from_translation(muzzle).with_scale(vec3(0.07, 0.07, 0.16) * nearness)
            }
            (Self::Flash, Some(_)) => last,
            (Self::Tracer, Some(muzzle)) => {
                let (back, length) = muzzle.normalize_and_length();
                let tail = (length - 0.4 - TRACER_SPEED * seconds).max(0.0);
                let head = (tail - TRACER_LENGTH).max(0.0);
                let width = 0.02 * if seconds == 0.0 { nearness } else { 1.0 };
                let size = if tail > 0.0 {
                    vec3(width, width, tail - head)
                } else {
                    Vec3::ZERO
                };
                Transform::from_translation(back * (head + tail) / 2.0)
                    .looking_to(back, Vec3::Y)
                    .with_scale(size)
            }
            (Self::Flash | Self::Tracer, None) => Transform::from_scale(Vec3::ZERO),
        }
    }
}
