//! Characters that the server keeps.

use std::path::Path;
use std::time::Duration;

use bevy_gasworks::gasworks::{NewItems, TradeOffer};
use bevy_gasworks::store::{
    Change, CharacterKey, CharacterStore, Lease, SqliteStore, StoreError, StoreSettings,
};
use bevy_gasworks::{AccountKey, CharacterStorage, PrivateKey, StoreFailed};

use crate::game::*;
use crate::items::{QUEST, give};
use bevy_gasworks::save::SaveAppExt;

const STORED: &str = r#"
[modes.Saga]
archetype = "Adventurer"
pawn = { speed = "Speed" }
stored_characters = true
rejoin_grace = 1
"#;

/// Its claims lapse at once, by the store's clock, if its server `will_be_killed`.
struct Store {
    file: SqliteStore,
    will_be_killed: bool,
}

impl Store {
    fn lease(&self, lease: Lease) -> Lease {
        let length = if self.will_be_killed {
            Duration::ZERO
        } else {
            Duration::from_secs(3600)
        };
        Lease { length, ..lease }
    }
}

impl CharacterStore for Store {
    fn claim(&mut self, key: &CharacterKey, lease: Lease) -> Result<Option<Vec<u8>>, StoreError> {
        self.file.claim(key, self.lease(lease))
    }

    fn commit(&mut self, changes: &[Change], lease: Lease) -> Result<(), StoreError> {
        self.file.commit(changes, self.lease(lease))
    }
}

#[derive(Component, Clone, serde::Serialize, serde::Deserialize)]
struct Fame(f32);

#[derive(Clone)]
struct Saga;

impl GameMode for Saga {
    fn init_player(&mut self, game: &mut Game, player: Entity) {
        game.entity_mut(player).insert(Fame(0.0));
    }
}

fn set_fame(game: &mut Match, name: &str, fame: f32) {
    let player = game.server().entity(name);
    game.server()
        .world_mut()
        .entity_mut(player)
        .insert(Fame(fame));
}

fn serve(folder: &Path, url: &str, will_be_killed: bool) -> Match {
    let path = folder.join("characters.db");
    Match::new(1, &format!("{QUEST}{STORED}"), dedicated(url), move |app| {
        let mut settings = StoreSettings::default();
        (settings.is_blocking, settings.interval, settings.lease) = (true, secs(5.0), secs(3.0));
        let store = Store {
            file: SqliteStore::open(&path).unwrap(),
            will_be_killed,
        };
        app.insert_resource(CharacterStorage::new(store, settings))
            .add_plugins(listen::<StoreFailed>)
            .save_component::<Fame>("Fame")
            .add_game_mode("Saga", Saga);
    })
}

fn saga(folder: &Path) -> Match {
    serve(folder, "Yard?game=Saga", false)
}

/// The account goes by the first letter of the name.
fn log_in(game: &mut Match, name: &str) -> ClientHandle {
    let key = AccountKey::from_key(&PrivateKey::from_bytes([name.as_bytes()[0]; 32]).unwrap());
    let client = game.knock(
        Join::default().options(format!("name={name}")).account(key),
        lag(150),
    );
    game.await_answer(client);
    client
}

fn rings(app: &mut App, name: &str) -> u64 {
    let ring = app.id("Ring");
    app.actor(name).system().unwrap().inventory().count(ring)
}

fn give_ring(game: &mut Match, name: &str) {
    let ring = NewItems::new(game.server().id("Ring"));
    give(game.server(), name, ring);
}

fn sell_ring(app: &mut App, seller: &str, buyer: &str) {
    let ring = app
        .actor(seller)
        .system()
        .unwrap()
        .inventory()
        .all()
        .next()
        .unwrap()
        .id;
    let offers = [
        TradeOffer::by(app.actor(seller).id()).with_items(ring, 1),
        TradeOffer::by(app.actor(buyer).id()).with_amount(app.id("Mana"), 40.0),
    ];
    with_gameplay(app.world_mut(), |gameplay| gameplay.trade(offers)).unwrap();
}

#[test]
fn a_hero_is_still_there_after_a_logout_a_travel_and_a_restart() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = saga(folder.path());
    let ana = log_in(&mut game, "Ana");
    give_ring(&mut game, "Ana");
    game.leave(ana);
    game.wait(0.5);
    let ana = log_in(&mut game, "Alias");
    log_in(&mut game, "Bo");
    assert_eq!(
        [rings(game.client(ana), "Alias"), rings(game.server(), "Bo")],
        [1, 0]
    );

    game.force_rollback(ana);
    give_ring(&mut game, "Alias");
    game.server()
        .game(|game| game.server_travel("Duel?game=Saga"));
    game.await_answer(ana);
    assert_eq!(
        (rings(game.client(ana), "Alias"), game.nondeterminism(ana)),
        (2, None)
    );
    give_ring(&mut game, "Alias");
    game.server().world_mut().write_message(AppExit::Success);
    game.server().update();

    let mut game = saga(folder.path());
    let ana = log_in(&mut game, "Ana");
    assert_eq!(rings(game.client(ana), "Ana"), 3);
    assert!(game.client(ana).position("Ana").is_some());
}

#[test]
fn a_character_is_never_in_play_twice() {
    let folder = tempfile::tempdir().unwrap();
    let (mut game, mut other) = (saga(folder.path()), saga(folder.path()));
    let first = log_in(&mut game, "Ana");
    give_ring(&mut game, "Ana");
    let elsewhere = log_in(&mut other, "Ana");
    assert_eq!(
        other.client(elsewhere).failure().unwrap(),
        "the character is in play on another server"
    );

    let second = log_in(&mut game, "Ana");
    assert_eq!(
        game.client(first).failure().unwrap(),
        "the player has joined again"
    );
    assert_eq!(
        (
            game.server().names().len(),
            rings(game.client(second), "Ana")
        ),
        (1, 1)
    );

    game.kill(second);
    game.until(|it| it.server().names().is_empty());
    game.step();
    let elsewhere = log_in(&mut other, "Ana");
    assert_eq!(rings(other.client(elsewhere), "Ana"), 1);
}

#[test]
fn a_killed_server_loses_at_most_the_interval_and_never_half_of_a_trade() {
    for (seconds_left, bo_leaves, is_traded) in
        [(0.0, false, false), (0.5, true, true), (5.1, false, true)]
    {
        let folder = tempfile::tempdir().unwrap();
        let mut game = serve(folder.path(), "Yard?game=Saga", true);
        let [_, bo] = ["Ana", "Bo"].map(|name| log_in(&mut game, name));
        give_ring(&mut game, "Ana");
        game.wait(5.1);
        sell_ring(game.server(), "Ana", "Bo");
        if bo_leaves {
            game.leave(bo);
        }
        game.wait(seconds_left);
        drop(game);

        let mut game = saga(folder.path());
        let found = ["Ana", "Bo"].map(|name| {
            log_in(&mut game, name);
            (
                rings(game.server(), name),
                game.server().value(name, "Mana"),
            )
        });
        assert_eq!(
            found,
            if is_traded {
                [(0, 140.0), (1, 60.0)]
            } else {
                [(1, 100.0), (0, 100.0)]
            }
        );
    }
}

#[test]
fn a_server_that_has_stalled_for_too_long_gives_up_its_characters() {
    let folder = tempfile::tempdir().unwrap();
    let (mut stalled, mut other) = (
        serve(folder.path(), "Yard?game=Saga", true),
        saga(folder.path()),
    );
    let [_, bo] = ["Ana", "Bo"].map(|name| log_in(&mut stalled, name));
    give_ring(&mut stalled, "Ana");
    stalled.wait(5.1);
    sell_ring(stalled.server(), "Ana", "Bo");
    log_in(&mut other, "Ana");
    stalled.wait(2.0);
    assert_eq!(
        stalled.client(bo).failure().unwrap(),
        "the server can no longer keep the character"
    );
    assert!(matches!(
        stalled.server().heard::<StoreFailed>()[0].error,
        StoreError::ClaimLost(_)
    ));
    log_in(&mut other, "Bo");
    assert_eq!(
        ["Ana", "Bo"].map(|name| rings(other.server(), name)),
        [1, 0]
    );
}

#[test]
fn nothing_from_a_mode_without_stored_characters_gets_into_the_store() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = serve(folder.path(), "Yard?game=Quest", false);
    let (ana, twin, nobody) = (
        log_in(&mut game, "Ana"),
        log_in(&mut game, "Anna"),
        game.join("Nobody"),
    );
    for (mode, expected) in [("Saga", 0), ("Quest", 1), ("Saga", 1)] {
        give_ring(&mut game, "Ana");
        game.server()
            .game(|game| game.server_travel(format!("Yard?game={mode}")));
        game.await_answer(ana);
        assert_eq!(rings(game.server(), "Ana"), expected, "{mode}");
    }
    assert_eq!(
        game.client(twin).failure().unwrap(),
        "the character is in play already"
    );
    let late = game.join("Late");
    for client in [nobody, late] {
        assert!(
            game.client(client)
                .failure()
                .unwrap()
                .contains("needs an account key or a token")
        );
    }
}

#[test]
fn a_mode_with_stored_characters_does_not_start_without_a_store() {
    let mut app = alone(&format!("{QUEST}{STORED}"), "Yard?game=Saga");
    app.run_ticks(5);
    assert!(app.failure().unwrap().contains("no `CharacterStorage`"));
}

#[test]
fn a_stored_component_outlasts_what_each_map_gives_a_new_player() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = saga(folder.path());
    let ana = log_in(&mut game, "Ana");
    set_fame(&mut game, "Ana", 500.0);
    for (mode, expected) in [
        ("Saga", Some(500.0)),
        ("Quest", None),
        ("Saga", Some(500.0)),
    ] {
        game.server()
            .game(|game| game.server_travel(format!("Yard?game={mode}")));
        game.await_answer(ana);
        assert_eq!(
            game.server().all::<Fame>().pop().map(|it| it.1.0),
            expected,
            "{mode}"
        );
    }
}

#[test]
fn a_component_that_cannot_be_saved_is_reported_and_holds_nothing_else_up() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = saga(folder.path());
    let ana = log_in(&mut game, "Ana");
    set_fame(&mut game, "Ana", 7.0);
    game.wait(5.1);
    set_fame(&mut game, "Ana", f32::NAN);
    give_ring(&mut game, "Ana");
    game.leave(ana);
    game.wait(0.5);
    assert!(matches!(
        game.server().heard::<StoreFailed>()[0].error,
        StoreError::Unwritable(_)
    ));
    log_in(&mut game, "Ana");
    assert_eq!(
        (
            rings(game.server(), "Ana"),
            game.server().all::<Fame>()[0].1.0
        ),
        (1, 7.0)
    );
}

#[test]
fn a_seat_that_is_only_kept_does_not_take_the_character_of_its_player() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = serve(folder.path(), "Yard?game=Quest", false);
    let crashed = log_in(&mut game, "Ana");
    game.kill(crashed);
    game.until(|it| it.server().player("Ana").status() == PlayerStatus::Away);
    let again = log_in(&mut game, "Ana again");
    game.server()
        .game(|game| game.server_travel("Yard?game=Saga"));
    game.await_answer(again);
    assert_eq!(game.server().names(), ["Ana again"]);
}
