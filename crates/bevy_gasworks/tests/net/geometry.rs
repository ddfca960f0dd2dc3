//! The maths helpers, and targeting in each perspective.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use bevy_gasworks::geometry::unreal::{self, Rotator};
use bevy_gasworks::geometry::{FieldOfView, Perspective, Polar, Spherical};
use bevy_gasworks::prelude::*;

use crate::game::*;

fn points() -> impl Iterator<Item = Vec3> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..200).map(move |_| Vec3::from_array([(); 3].map(|()| random.f32() * 20.0 - 10.0)))
}

#[track_caller]
fn assert_near(found: Vec3, expected: Vec3) {
    assert!(found.abs_diff_eq(expected, 1e-3), "{found} != {expected}");
}

#[test]
fn a_field_of_view_ends_at_its_edge_and_its_range() {
    let (view, eye) = (FieldOfView::new(FRAC_PI_2, 10.0), Vec2::new(1.0, 1.0));
    let sees = |x, y| view.contains_2d(eye, Vec2::X * 7.0, eye + Vec2::new(x, y));
    assert!(sees(5.0, 5.0) && sees(5.0, -5.0) && sees(10.0, 0.0) && sees(0.0, 0.0));
    assert!(!sees(5.0, 5.1) && !sees(10.1, 0.0) && !sees(-1.0, 0.0) && !sees(f32::NAN, 0.0));

    let all_round = FieldOfView::new(TAU, f32::INFINITY);
    assert!(points().all(|target| all_round.contains(Vec3::ZERO, -target, target)));
}

#[test]
fn coordinates_agree_with_bevys_rotations_and_come_back_whole() {
    let above = Spherical::from(Vec3::Y * 2.0);
    assert_eq!((above.radius, above.azimuth), (2.0, 0.0));
    assert_eq!(above.elevation, FRAC_PI_2);
    assert_eq!(Polar::from(Vec2::NEG_X).angle, PI);
    for point in points() {
        let (polar, it) = (Polar::from(point.xy()), Spherical::from(point));
        assert!((polar.angle - point.xy().to_angle()).abs() < 1e-5);
        assert_near(Vec2::from(polar).extend(point.z), point);
        let rotation = Quat::from_euler(EulerRot::YXZ, it.azimuth, it.elevation, 0.0);
        assert_near(rotation * Vec3::NEG_Z * it.radius, point);
        assert_near(it.into(), point);
    }
}

#[test]
fn a_rotator_turns_right_raises_the_nose_and_lowers_the_right_side() {
    let turned = |pitch, yaw, roll| Rotator { pitch, yaw, roll }.to_bevy();
    assert_near(turned(0.0, 90.0, 0.0) * Vec3::NEG_Z, Vec3::X);
    assert_near(turned(90.0, 0.0, 0.0) * Vec3::NEG_Z, Vec3::Y);
    assert_near(turned(0.0, 0.0, 90.0) * Vec3::X, Vec3::NEG_Y);

    let ahead = unreal::direction_from_bevy(turned(30.0, 90.0, 45.0) * Vec3::NEG_Z);
    assert_near(ahead, Vec3::new(0.0, 0.75f32.sqrt(), 0.5));
    let back = Rotator::from_bevy(turned(30.0, -120.0, 45.0));
    assert_near(
        Vec3::new(back.pitch, back.yaw, back.roll),
        Vec3::new(30.0, -120.0, 45.0),
    );
}

#[test]
fn turning_and_then_converting_is_converting_and_then_turning() {
    for (point, axis) in points().zip(points().skip(1)) {
        let (theirs, ours) = (
            Quat::from_scaled_axis(axis),
            unreal::position_to_bevy(point),
        );
        let rotation = unreal::rotation_to_bevy(theirs);
        assert_near(unreal::position_from_bevy(rotation * ours), theirs * point);
        assert_eq!(unreal::rotation_from_bevy(rotation), theirs);
    }
}

/// Casts a cone and a shot at 45°, with a monster there and another at -45°.
fn cast_in(perspective: Perspective, spread: &str) -> (Transform, [f32; 2]) {
    let abilities = format!(
        r#"[abilities.Spray]
        input = "Cast"
        steps = [
            {{ target = "cone", range = 9, angle = 20 }},
            {{ apply = "Wound", to = "targets" }},
            {{ spawn = "Bolt", {spread} }},
        ]
        [archetypes.Sprayer]
        extends = "Monster"
        abilities = ["Spray"]"#
    );
    let content = load(&[SOURCE, &abilities].concat());
    let spawn = |world: &mut World, archetype, at: Vec2| {
        let actor = Actor::new(content.find(archetype).unwrap());
        let body = Body::new(perspective.from_plane(at), 0.5);
        let mover = Mover::new(content.find("Speed").unwrap());
        let layer = Transform::from_xyz(0.0, 0.0, 7.0);
        world.spawn((actor, body, mover, layer)).id()
    };
    let mut app = App::new();
    app.insert_resource(perspective)
        .insert_resource(TimeUpdateStrategy::ManualDuration(ms(10)))
        .add_plugins((TimePlugin, AbilityPlugin::new(content.clone())));
    let world = app.world_mut();
    let caster = spawn(world, "Sprayer", Vec2::new(1.0, 2.0));
    let monsters = [7.0, -3.0].map(|y| spawn(world, "Monster", Vec2::new(6.0, y)));
    let mut input = world.get_mut::<ActorInput>(caster).unwrap();
    input.set_aim(perspective.from_plane(Vec2::ONE).to_vector());
    input.press(content.find("Cast").unwrap());
    (0..100).for_each(|_| app.update());

    let health = |entity| ActorRef::of(app.world(), entity)?.value(content.find("Health").ok()?);
    let shown = *app.world().get::<Transform>(caster).unwrap();
    (shown, monsters.map(|entity| health(entity).unwrap()))
}

#[test]
fn cones_and_spread_shots_stay_in_a_2d_games_plane() {
    let (shown, health) = cast_in(Perspective::TopDown, "turn = 90");
    assert_eq!(health, [90.0, 90.0]);
    assert_eq!(shown.translation, Vec3::new(1.0, 2.0, 7.0));
    assert_near(*shown.right(), Vec3::new(1.0, 1.0, 0.0).normalize());

    let (shown, health) = cast_in(Perspective::SideOn, "tilt = -90");
    assert_eq!(health, [90.0, 90.0]);
    assert_eq!(shown, Transform::from_xyz(1.0, 2.0, 7.0));

    let (shown, health) = cast_in(Perspective::Spatial, "turn = 0");
    assert_eq!(health, [80.0, 100.0]);
    assert_eq!(shown.translation, Vec3::new(1.0, 0.0, -2.0));
}
