//! The first-person view, muzzles and the controller of weapons.

use bevy::input::ButtonState;
use bevy::input::mouse::MouseMotion;
use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use bevy_gasworks::widget::{Subject, WatchWeapons};
use bevy_gasworks::{FirstPersonView, Muzzle};

use crate::game::Machine;
use crate::range::{controls, press, range};

fn with_camera() -> (App, Entity) {
    let mut app = range();
    let camera = app
        .world_mut()
        .spawn((FirstPersonView::default(), Root))
        .id();
    app.update();
    (app, camera)
}

fn place(app: &App, entity: Entity) -> Transform {
    *app.world().get(entity).unwrap()
}

/// In degrees: to the right of +X, and up.
fn angles(app: &App, camera: Entity) -> Vec2 {
    let ahead = place(app, camera).forward();
    vec2(ahead.z.atan2(ahead.x), ahead.y.asin()).map(f32::to_degrees)
}

fn move_mouse(app: &mut App, delta: Vec2) {
    app.world_mut().write_message(MouseMotion { delta });
    app.update();
}

#[test]
fn the_mouse_turns_it_on_every_frame_and_the_keys_then_walk_that_way() {
    let (mut app, camera) = with_camera();
    assert!((place(&app, camera).translation.y - 1.6).abs() < 0.03);
    for frame in 1..=30 {
        move_mouse(&mut app, vec2(30.0, -10.0));
        assert!(angles(&app, camera).abs_diff_eq(vec2(3.0, 1.0) * frame as f32, 0.01));
    }
    use KeyCode::{KeyA, KeyD, KeyS, KeyW};
    app.world_mut()
        .resource_mut::<InputBindings>()
        .move_with([KeyW, KeyA, KeyS, KeyD]);
    app.key(KeyW, ButtonState::Pressed);
    app.frames(200);
    let at = place(&app, camera).translation;
    assert!(at.z > 4.0 && at.x.abs() < 0.05, "{at}");
}

#[test]
fn movements_finer_than_the_aim_add_up_and_it_never_turns_over() {
    let (mut app, camera) = with_camera();
    (0..500).for_each(|_| move_mouse(&mut app, vec2(0.02, 0.0)));
    let aim = controls(&mut app).aim();
    assert!((aim.z.atan2(aim.x).to_degrees() - 1.0).abs() < 0.01);
    move_mouse(&mut app, vec2(0.0, -5000.0));
    let angles = angles(&app, camera);
    assert!(
        (angles.x - 1.0).abs() < 0.05 && (89.0..90.0).contains(&angles.y),
        "{angles}"
    );
}

#[test]
fn a_menu_holds_it_still_and_a_respawn_turns_it() {
    let (mut app, camera) = with_camera();
    move_mouse(&mut app, vec2(500.0, 0.0));
    app.world_mut()
        .resource_mut::<InputBindings>()
        .set_enabled(false);
    move_mouse(&mut app, vec2(500.0, 0.0));
    assert!((angles(&app, camera).x - 50.0).abs() < 0.01);
    with_game(app.world_mut(), |game| {
        game.restart_player(game.local_player().unwrap())
    });
    app.update();
    assert!(angles(&app, camera).abs_diff_eq(Vec2::ZERO, 0.01));
}

#[test]
fn a_step_and_a_crouch_are_spread_over_many_frames() {
    let (mut app, camera) = with_camera();
    let follow = |app: &mut App| {
        let heights: Vec<_> = (0..250)
            .map(|_| (app.update(), place(app, camera).translation.y).1)
            .collect();
        let steepest = heights
            .windows(2)
            .map(|it| (it[1] - it[0]).abs())
            .fold(0.0, f32::max);
        (heights[249] - heights[0], steepest)
    };
    controls(&mut app).set_movement(Vec3::X.to_vector());
    let (rise, steepest) = follow(&mut app);
    assert!(
        (rise - 0.35).abs() < 0.01 && steepest < 0.02,
        "{rise} {steepest}"
    );
    press(&mut app, "Crouch");
    let (rise, steepest) = follow(&mut app);
    assert!(
        (rise + 0.533).abs() < 0.01 && steepest < 0.04,
        "{rise} {steepest}"
    );
}

#[test]
fn recoil_lifts_the_view_but_leaves_the_players_aim_alone() {
    let (mut app, camera) = with_camera();
    press(&mut app, "Fire");
    app.frames(105);
    assert!(
        (4.8..5.8).contains(&angles(&app, camera).y),
        "{}",
        angles(&app, camera)
    );
    assert_eq!(controls(&mut app).aim().y, 0.0);
    app.frames(140);
    assert!(angles(&app, camera).y.abs() < 0.01);
}

#[test]
fn a_projectile_is_drawn_from_the_muzzle_and_joins_the_path_from_the_eye() {
    let (mut app, camera) = with_camera();
    let gun = (
        Muzzle,
        Subject::Viewed,
        Transform::from_xyz(0.3, -0.2, -0.5),
        ChildOf(camera),
    );
    app.world_mut().spawn(gun);
    app.add_observer(|add: On<Add, Shot>, mut commands: Commands| {
        _ = commands.entity(add.entity).insert(Transform::default())
    });
    let eye = place(&app, camera).translation;
    press(&mut app, "Fire");
    let mut shots = app
        .world_mut()
        .query_filtered::<(&Transform, &Body), With<Shot>>();
    while shots.iter(app.world()).next().is_none() {
        app.update();
    }
    let (drawn, body) = shots.single(app.world()).unwrap();
    assert!(
        drawn
            .translation
            .abs_diff_eq(eye + vec3(0.5, -0.2, 0.3), 0.03),
        "{drawn:?}"
    );
    assert_eq!(body.position.yz(), eye.yz());
    app.frames(70);
    assert_eq!(
        shots.single(app.world()).unwrap().0.translation.yz(),
        eye.yz()
    );
}

#[test]
fn the_controller_reads_each_weapon_whether_it_is_in_hand_stowed_or_unused() {
    let mut app = range();
    let weapons = app.watch(WatchWeapons);
    let read = |app: &mut App| {
        app.frames(12);
        let all = weapons.last().unwrap().into_iter();
        Vec::from_iter(all.map(|it| {
            (
                it.equipped,
                it.ammo.unwrap().magazine,
                it.ammo.unwrap().capacity,
                it.ammo.unwrap().reserve,
            )
        }))
    };
    assert_eq!(
        read(&mut app),
        [(true, 5.0, 6.0, Some(20.0)), (false, 2.0, 6.0, None)]
    );
    press(&mut app, "Fire");
    app.frames(12);
    press(&mut app, "Two");
    assert_eq!(
        read(&mut app),
        [(false, 4.0, 6.0, Some(20.0)), (true, 2.0, 6.0, None)]
    );
}
