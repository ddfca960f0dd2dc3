//! Maps and pools with a server and clients.

use std::time::Duration;

use bevy::prelude::*;
use bevy_gasworks::load_map;
use bevy_gasworks::prelude::*;
use bevy_gasworks::testing::{ClientHandle, Harness};

use crate::game::{Play, SOURCE, content};

pub const SECOND: Duration = Duration::from_secs(1);

pub fn setup(app: &mut App, content: Content) {
    app.add_plugins((AbilityPlugin::new(content), NetPlugin::new("1"), MapPlugin));
}

fn host() -> Harness {
    Harness::new(1, |app| setup(app, content(SOURCE)))
}

/// Joins, and gives the client's actor on the server.
pub fn join(game: &mut Harness, faults: Faults) -> (ClientHandle, Entity) {
    let client = game.join(Join::default(), faults);
    game.run_for(SECOND);
    let owner = OwnedBy(game.connection(client).unwrap());
    let hero = (Actor::new(game.server().id("Hero")), owner, Replicated);
    let hero = game.server().world_mut().spawn(hero).id();
    game.run_for(SECOND);
    (client, hero)
}

/// Steps until the client is disconnected.
pub fn farewell(game: &mut Harness, client: ClientHandle) -> String {
    let heard = |_| {
        game.step();
        game.client(client).heard::<Disconnected>().pop()
    };
    (0..600).find_map(heard).unwrap().reason.to_string()
}

#[test]
fn a_client_with_a_different_map_is_told_which() {
    let mut game = host();
    let edited = |app: &mut App| setup(app, content(&SOURCE.replace("[5, -9", "[4, -9")));

    let client = game.join_as(edited, Join::default(), Faults::default());

    let told = farewell(&mut game, client);
    assert_eq!(told, "the server's map `Yard` is missing or different here");
}

#[test]
fn both_ends_load_a_map_and_stay_connected() {
    let mut game = host();
    let (client, _) = join(&mut game, Faults::default());

    for (map, things) in [("Yard", 1), ("Yard", 1), ("Lobby", 0)] {
        load_map(game.server().world_mut(), map).unwrap();
        game.run_for(SECOND / 2);
        load_map(game.client(client).world_mut(), map).unwrap();
        game.run_for(SECOND / 2);

        assert_eq!(game.client(client).all::<With<Seen>>().len(), things);
        assert_eq!(game.client(client).all::<With<Area>>().len(), things);
    }
    game.assert_converged();
}

#[test]
fn a_parked_entity_is_not_replicated() {
    let mut game = host();
    let (client, _) = join(&mut game, Faults::default());
    let pool = Pool::new(|it| _ = it.insert(Replicated)).prewarm(3);
    let pool = game.server().world_mut().spawn(pool).id();
    let remote = |game: &mut Harness| {
        game.run_for(SECOND / 2);
        type Spark = (
            With<bevy_gasworks::replicon::prelude::Remote>,
            Without<Abilities>,
        );
        game.client(client).all::<Spark>().len()
    };
    assert_eq!(remote(&mut game), 0);

    let lease = game.server().world_mut().take_from(pool, ()).unwrap();
    assert_eq!(remote(&mut game), 1);

    game.server().world_mut().give_back(lease);
    assert_eq!(remote(&mut game), 0);
}

#[test]
fn a_shot_that_follows_another_between_snapshots_is_a_new_shot() {
    let mut game = host();
    let (client, _) = join(&mut game, Faults::default());
    let shooter = (
        Actor::new(game.server().id("Hero")),
        Body::new(Vec3::ZERO, 0.5),
    );
    let shooter = game.server().world_mut().spawn(shooter).id();
    let mut seen = Vec::new();

    for ability in ["Fire", "Throw", "Fire", "Throw", "Fire", "Throw", ""] {
        if !ability.is_empty() {
            game.server().activate(ability, shooter);
        }
        for _ in 0..if ability.is_empty() { 60 } else { 7 } {
            game.step();
            let world = game.client(client).world_mut();
            let mut shots = world.query::<(Entity, &Shot)>();
            seen.extend(shots.iter(world).map(|(entity, shot)| (entity, shot.kind)));
        }
    }

    seen.dedup();
    let kinds: Vec<_> = seen.into_iter().map(|(_, kind)| kind).collect();
    let pair: [ProjectileId; 2] = ["Bolt", "Dart"].map(|name| game.server().id(name));
    assert_eq!(kinds, pair.repeat(3));
}
