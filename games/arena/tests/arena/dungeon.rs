//! The co-op dungeon.

use std::time::Duration;

use arena::game::{Bot, Rules};
use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use bevy_gasworks::testing::Harness;
use gasworks_shell::commands::{heroes, machine};
use gasworks_shell::{SamplePlugin, online};

use crate::process::Arena;
use crate::solo::rules;

#[derive(Resource, Default)]
struct Chronicle(Vec<String>);

fn chronicle(
    mut events: MessageReader<ActorEvent>,
    content: Res<GameContent>,
    mut all: ResMut<Chronicle>,
) {
    all.0
        .extend(events.read().filter_map(|event| match event.kind {
            EventKind::AbilityActivated { ability, .. } => Some(content.name(ability).to_owned()),
            EventKind::Looted { .. } => Some("loot".to_owned()),
            _ => None,
        }));
}

#[test]
fn four_bots_clear_it_under_lag_through_each_phase_of_the_boss() {
    let rules = rules();
    let url = machine::url_of_mode(&rules, Some("dungeon")).unwrap();
    let mut game = Harness::new(1, move |app| {
        _ = app.add_plugins(SamplePlugin::<Rules> {
            rules: rules.clone(),
            seed: Some(1),
        })
    });
    let server = game
        .server()
        .insert_resource(Dedicated)
        .insert_resource(heroes::in_memory(true).unwrap());
    machine::open(
        server
            .init_resource::<Chronicle>()
            .add_systems(Last, chronicle),
        url,
    )
    .unwrap();
    for index in 0..4 {
        let link = Faults::default()
            .round_trip(Duration::from_millis(150))
            .loss(0.05);
        let client = game.join(online::join_as_stranger(&machine::bot_name(index)), link);
        game.client(client).insert_resource(Bot::new(index as u64));
    }
    let is_cleared = (0..200).any(|_| {
        game.run_for(Duration::from_secs(1));
        GameState::of(game.server().world()).unwrap().match_state() == MatchState::WaitingPostMatch
    });
    assert!(is_cleared);
    let world = game.server().world_mut();
    for expected in [
        "loot",
        "Strike",
        "Flame",
        "Nova",
        "Slam",
        "CallTheShift",
        "Volley",
        "BoilOver",
    ] {
        assert!(
            world
                .resource::<Chronicle>()
                .0
                .iter()
                .any(|it| it == expected),
            "{expected}"
        );
    }
    for hero in world
        .query_filtered::<&Abilities, With<PlayerState>>()
        .iter(world)
    {
        let (level, worn) = (hero.level(), hero.inventory().equipped().len());
        assert!(level >= 3 && worn >= 2, "level {level}, {worn} worn");
    }
    let outcome = game.finish();
    assert!(outcome.is_clean(), "{:#?}", outcome.failures);
}

#[test]
fn the_demo_says_that_a_short_visit_has_not_cleared_it() {
    let json = Arena::start("demo --mode Dungeon --clients 1 --seconds 2").succeed();
    assert_eq!(
        (&json["converged"], &json["cleared"], &json["items_looted"]),
        (&true.into(), &false.into(), &0.into())
    );
}

#[test]
fn its_map_and_its_mode_go_only_with_each_other() {
    for url in ["Boilers?game=DM", "DM-Yard?game=Dungeon"] {
        Arena::start(&format!("serve {url} --bind 127.0.0.1:0"))
            .fail_with("`Dungeon` is the only mode of the map `Boilers`");
    }
}

#[cfg(unix)]
#[test]
fn a_hero_is_still_there_after_the_server_restarts() {
    use bevy_gasworks::AccountKey;
    use bevy_gasworks::gasworks::save::Save;
    use bevy_gasworks::store::{CharacterKey, CharacterStore, Lease, SqliteStore};

    let folder = tempfile::tempdir().unwrap();
    let [store, account] =
        ["heroes.db", "account.key"].map(|name| folder.path().join(name).display().to_string());
    let experience_after_a_kill = || {
        let mut server = Arena::start(&format!(
            "serve --mode Dungeon --bind 127.0.0.1:0 --store {store}"
        ));
        let address = server.wait_for("Listening on ");
        let bot = Arena::start(&format!(
            "bot {address} --name Ana --account-file {account}"
        ));
        server.wait_for("Ana killed");
        server.signal("TERM");
        server.succeed();
        bot.succeed();

        let key = CharacterKey::new(format!(
            "{}/Ana",
            AccountKey::in_file(&account).unwrap().account()
        ));
        let lease = Lease {
            holder: 0,
            length: Duration::ZERO,
        };
        let saved = SqliteStore::open(&store)
            .unwrap()
            .claim(&key, lease)
            .unwrap()
            .unwrap();
        let mut world = bevy_gasworks::gasworks::World::new(rules().content, 0);
        let hero = world
            .add_saved(&Save::from_bytes(&saved).unwrap())
            .unwrap()
            .actors[0];
        world
            .value(hero, world.content().find("Experience").unwrap())
            .unwrap()
    };
    let first = experience_after_a_kill();
    assert!(first > 0.0 && experience_after_a_kill() > first);
}
