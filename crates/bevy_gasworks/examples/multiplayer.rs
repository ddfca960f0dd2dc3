//! A server and a client on a slow link. The client pays for its spell at once, with no network code.

use std::time::Duration;

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use bevy_gasworks::testing::Harness;

const CONTENT: &str = r#"
    [attributes]
    Mana = { base = 100, min = 0 }
    Speed = { base = 6 }

    [abilities.Spark]
    input = "Cast"
    cost = { Mana = 30 }
    steps = ["commit"]
"#;

fn main() -> Result {
    let content = Content::from_toml(CONTENT)?;
    let cast = content.find("Cast")?;
    // A real game runs each app in its own process, and inserts a `Server` or a `Client`.
    let mut game = Harness::new(0, move |app| {
        app.add_plugins((
            AbilityPlugin::new(content.clone()),
            NetPlugin::new("spark 1"),
        ))
        .add_systems(Update, (spawn_players, report));
    });
    let link = Faults::default().round_trip(Duration::from_millis(300));
    let client = game.join(Join::default(), link);
    game.run_for(Duration::from_secs(1));

    let mut input = game.client(client).world_mut().resource_mut::<LocalInput>();
    input.press(cast);
    game.run_for(Duration::from_secs(1));
    game.assert_converged();
    Ok(())
}

fn spawn_players(
    mut joined: MessageReader<ClientJoined>,
    content: Res<GameContent>,
    mut commands: Commands,
) -> Result {
    for joined in joined.read() {
        let player = commands
            .spawn((Actor::default(), OwnedBy(joined.connection)))
            .id();
        let mover = Mover::new(content.find("Speed")?);
        commands.spawn((Body::new(Vec3::ZERO, 0.5), mover, AvatarOf(player)));
    }
    Ok(())
}

fn report(
    mut events: MessageReader<ActorEvent>,
    content: Res<GameContent>,
    role: Res<Role>,
    time: Res<Time>,
) {
    for event in events.read() {
        if let EventKind::AttributeChanged {
            attribute,
            old,
            new,
            ..
        } = event.kind
        {
            let (at, name) = (time.elapsed_secs(), content.name(attribute));
            println!("{at:.2} s, {:?}: {name} {old} -> {new}", *role);
        }
    }
}
