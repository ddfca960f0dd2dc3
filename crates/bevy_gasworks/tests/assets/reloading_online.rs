//! Editing content while a server has clients.

use std::time::Duration;

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use bevy_gasworks::testing::Harness;
use bevy_gasworks::{load_map, replace_content};
use serde::{Deserialize, Serialize};

use crate::game::{Play, SOURCE, content};
use crate::online::{SECOND, farewell, join, setup};
use crate::reloading::{Ids, edited, folder, plays};

/// Sends clients to a map, as a game mode would.
#[derive(Clone, Serialize, Deserialize)]
struct Follow(String);

fn follow(mut calls: MessageReader<FromServer<Follow>>, role: Res<Role>, mut commands: Commands) {
    for FromServer {
        call: Follow(map), ..
    } in calls.read().filter(|_| *role == Role::Client)
    {
        let map = map.clone();
        commands.queue(move |world: &mut World| load_map(world, &map).unwrap());
    }
}

fn game(app: &mut App) {
    setup(app, content(SOURCE));
    app.resolve_from_content(Ids::resolve)
        .add_client_rpc::<Follow>()
        .add_systems(Update, follow);
}

fn edit(app: &mut App, source: &str) {
    replace_content(app.world_mut(), content(source));
}

fn travel(game: &mut Harness, map: &str) {
    let world = game.server().world_mut();
    load_map(world, map).unwrap();
    world.write_message(ToAll::new(Follow(map.into())));
}

#[test]
fn an_edit_waits_for_the_next_travel_and_then_everyone_plays_it() {
    for seed in 0..3 {
        let mut game = Harness::new(seed, game);
        let bad = Faults::default().round_trip(SECOND / 8).loss(0.2);
        let (client, hero) = join(&mut game, Faults::default());
        game.set_faults(client, bad.jitter(Duration::from_millis(60)));
        travel(&mut game, "Yard");
        game.server().apply("Poison", hero);

        edit(game.server(), &edited());
        edit(game.client(client), &edited());
        game.run_for(SECOND * 3 / 2);
        assert!(plays(game.server(), SOURCE) && plays(game.client(client), SOURCE));

        travel(&mut game, "Annex");
        game.run_for(SECOND * 3);

        let app = game.client(client);
        assert!(plays(app, &edited()));
        assert_eq!(app.world().resource::<CurrentMap>().name(), "Annex");
        assert_eq!(app.world().resource::<Ids>().health, app.id("Health"));
        assert_eq!(game.server().health(hero), Some(80.0));
        game.assert_converged();
    }
}

#[test]
fn buttons_keep_their_meaning_and_none_fires_by_itself() {
    let mut game = Harness::new(1, game);
    let (client, hero) = join(&mut game, Faults::default().round_trip(SECOND / 8));
    let tap = |game: &mut Harness, name| {
        let input = game.client(client).id(name);
        let mut local = game.client(client).world_mut().resource_mut::<LocalInput>();
        local.press(input);
        local.release(input);
    };
    let activated = |game: &mut Harness| -> Vec<AbilityId> {
        let ability = |event: ActorEvent| match event.kind {
            EventKind::AbilityActivated { ability, .. } => Some(ability),
            _ => None,
        };
        let step = |_| {
            game.step();
            game.server().heard().into_iter().filter_map(ability)
        };
        (0..60).flat_map(step).collect()
    };
    let give_pawn = |game: &mut Harness| {
        let pawn = (Body::new(Vec3::ZERO, 0.5), AvatarOf(hero));
        game.server().world_mut().spawn(pawn);
    };
    give_pawn(&mut game);
    tap(&mut game, "Throw");
    assert_eq!(activated(&mut game), [game.server().id("Throw")]);

    edit(game.server(), &edited());
    edit(game.client(client), &edited());
    travel(&mut game, "Lobby");
    give_pawn(&mut game);
    assert_eq!(activated(&mut game), []);

    tap(&mut game, "Fire");
    assert_eq!(activated(&mut game), [game.server().id("Fire")]);
}

#[test]
fn a_client_reads_its_files_if_it_has_not_noticed_the_edit() {
    let mut game = Harness::new(1, game);
    let files = folder(&edited());
    let watching = |app: &mut App| {
        self::game(app);
        app.add_plugins(ContentPlugin::new(ContentSource::new(files.path())));
    };
    let client = game.join_as(watching, Join::default(), Faults::default());
    game.run_for(SECOND);

    edit(game.server(), &edited());
    travel(&mut game, "Yard");
    game.run_for(SECOND);

    assert!(plays(game.client(client), &edited()));
    game.assert_converged();
}

#[test]
fn a_client_without_the_edit_is_told_why_it_must_leave() {
    let mut game = Harness::new(1, game);
    let (client, _) = join(&mut game, Faults::default());

    edit(game.server(), &edited());
    travel(&mut game, "Annex");

    let told = farewell(&mut game, client);
    assert!(
        told.starts_with("the server's content has been edited"),
        "{told}"
    );
}

#[test]
fn a_clients_own_edit_waits_until_it_has_left() {
    let mut game = Harness::new(1, game);
    let (client, _) = join(&mut game, Faults::default());

    edit(game.client(client), &edited());
    travel(&mut game, "Yard");
    game.run_for(SECOND);
    assert!(plays(game.client(client), SOURCE));

    game.client(client).world_mut().remove_resource::<Client>();
    game.run_for(SECOND / 10);
    assert!(plays(game.client(client), &edited()));
}

#[test]
fn two_changes_in_quick_succession_end_on_the_second() {
    let mut game = Harness::new(1, game);
    let (client, _) = join(&mut game, Faults::default().round_trip(SECOND / 4));
    edit(game.client(client), &edited());

    edit(game.server(), &edited());
    travel(&mut game, "Yard");
    game.step();
    edit(game.server(), SOURCE);
    travel(&mut game, "Lobby");
    game.run_for(SECOND * 2);

    assert!(plays(game.client(client), SOURCE));
    game.assert_converged();
}

#[test]
fn a_game_modes_travel_takes_its_players_to_the_edit() {
    #[derive(Clone)]
    struct Brawl;
    impl GameMode for Brawl {}

    const MODE: &str = "
        project.default_mode = 'Brawl'
        modes.Brawl = { archetype = 'Hero', pawn = { speed = 'Speed' } }
    ";
    let (old, new) = (format!("{MODE}{SOURCE}"), format!("{MODE}{}", edited()));
    let mut game = Harness::new(1, move |app| {
        setup(app, content(&old));
        app.add_plugins(GameModePlugin::default().open("Yard"))
            .add_game_mode("Brawl", Brawl);
    });
    let client = game.join(Join::default(), Faults::default().round_trip(SECOND / 8));
    game.run_for(SECOND * 2);

    edit(game.server(), &new);
    edit(game.client(client), &new);
    game.server().world_mut().server_travel("Annex");
    game.run_for(SECOND * 2);

    let app = game.client(client);
    assert!(plays(app, &new));
    assert_eq!(app.world().resource::<CurrentMap>().name(), "Annex");
    let own = app.all::<With<LocalPlayer>>()[0];
    let own = ActorRef::of(app.world(), own).unwrap();
    assert_eq!(own.archetype(), Some(app.id("Hero")));
    assert!(own.avatar().is_some());
    game.assert_converged();
}
