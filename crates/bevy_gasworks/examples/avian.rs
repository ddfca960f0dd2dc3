//! A level of Avian's colliders. Over a slow link, a player walks up its ramp with no correction, and
//! shoves a crate that the server's physics moves.

use std::time::Duration;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_gasworks::AvianPlugin;
use bevy_gasworks::prelude::*;
use bevy_gasworks::testing::Harness;

const CONTENT: &str = r#"
    [abilities.Shove]
    input = "Shove"
    steps = [{ target = "sphere", radius = 4 }, { impulse = "away", who = "targets", speed = 8 }]

    [archetypes.Player]
    abilities = ["Shove"]
    body = { radius = 0.4, height = 1.8 }
    movement = { speed = 5 }

    [archetypes.Crate]
    body = { radius = 0.6 }
"#;

const SECOND: Duration = Duration::from_secs(1);

fn main() -> Result {
    let content = Content::from_toml(CONTENT)?;
    let (shove, crate_kind) = (content.find("Shove")?, content.find("Crate")?);
    let mut game = Harness::new(0, move |app| {
        app.add_plugins((
            TaskPoolPlugin::default(),
            TransformPlugin,
            PhysicsPlugins::default(),
        ))
        .add_plugins((
            AbilityPlugin::new(content.clone()),
            NetPlugin::new("avian 1"),
            AvianPlugin,
        ))
        .add_systems(Startup, spawn_level)
        .add_systems(Update, spawn_players);
    });
    let start = Vec3::new(12.0, 2.5, 0.0);
    let physics = (
        RigidBody::Dynamic,
        Collider::cuboid(1.0, 1.0, 1.0),
        Transform::from_translation(start),
    );
    game.server()
        .world_mut()
        .spawn((Actor::new(crate_kind), Body::new(start, 0.6), physics));

    let link = Faults::default()
        .round_trip(Duration::from_millis(250))
        .loss(0.05);
    let client = game.join(Join::default(), link);
    game.run_for(5 * SECOND);
    game.force_rollback(client);
    let corrections = game.audit(client).corrections.total();

    let mut play = |seconds: u32, change: &dyn Fn(&mut LocalInput)| {
        change(&mut game.client(client).world_mut().resource_mut());
        game.run_for(seconds * SECOND);
    };
    play(2, &|input| input.set_movement(Vec3::X.to_vector()));
    play(1, &|input| input.set_movement(Vec3::ZERO.to_vector()));
    play(3, &|input| input.press(shove));

    let world = game.client(client).world_mut();
    let player = world
        .query_filtered::<&Body, With<LocalPlayer>>()
        .single(world)?
        .position;
    let shoved = world
        .query_filtered::<&Body, With<Seen>>()
        .single(world)?
        .position;
    println!("The client has its player at {player:.2}, and sees the crate at {shoved:.2}.");
    assert!(player.y > 2.9 && shoved.x > start.x + 2.0);
    assert_eq!(game.audit(client).corrections.total(), corrections);
    game.assert_converged();
    Ok(())
}

/// The server and each client have the same: a floor, and a ramp up to a terrace.
fn spawn_level(mut commands: Commands) {
    let ramp = Transform::from_xyz(5.0, 0.9, 0.0).with_rotation(Quat::from_rotation_z(0.32));
    commands.spawn((RigidBody::Static, Collider::half_space(Vec3::Y)));
    commands.spawn((RigidBody::Static, Collider::cuboid(6.4, 0.2, 4.0), ramp));
    commands.spawn((
        RigidBody::Static,
        Collider::cuboid(20.0, 2.0, 8.0),
        Transform::from_xyz(18.0, 1.0, 0.0),
    ));
}

fn spawn_players(
    mut joined: MessageReader<ClientJoined>,
    content: Res<GameContent>,
    mut commands: Commands,
) -> Result {
    for joined in joined.read() {
        commands.spawn((
            Actor::new(content.find("Player")?),
            Body::new(Vec3::ZERO, 0.4),
            OwnedBy(joined.connection),
        ));
    }
    Ok(())
}
