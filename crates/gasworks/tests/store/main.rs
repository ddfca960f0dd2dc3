//! The SQLite store, and the keeper that works it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use gasworks::save::{Encoding, Save};
use gasworks::store::{
    Change, CharacterKey, CharacterStore, Keeper, KeeperEvent, Lease, SqliteStore, StoreError,
    StoreSettings,
};
use gasworks::{Content, NewActor, World};
use tempfile::TempDir;

const HOUR: Duration = Duration::from_secs(3600);

fn key(name: &str) -> CharacterKey {
    CharacterKey::new(name)
}

fn lease(holder: u64, length: Duration) -> Lease {
    Lease { holder, length }
}

fn write(name: &str, save: &[u8], releases: bool) -> Change {
    Change {
        key: key(name),
        save: Some(save.to_vec()),
        releases,
    }
}

fn file() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("characters.db");
    (folder, path)
}

fn character(gold: u32) -> Save {
    let mut world = World::new(
        Content::from_toml(&format!("attributes.Gold = {gold}")).unwrap(),
        1,
    );
    let actor = world.spawn(NewActor::default()).unwrap();
    world.save_actor(actor).unwrap()
}

fn gold_in(save: &Save) -> f32 {
    let mut world = World::new(Content::from_toml("attributes.Gold = 0").unwrap(), 1);
    let actor = world.add_saved(save).unwrap().actors[0];
    world
        .value(actor, world.content().find("Gold").unwrap())
        .unwrap()
}

/// Whoever holds it.
fn stored_gold(path: &Path, name: &str) -> Option<f32> {
    let connection = rusqlite::Connection::open(path).unwrap();
    let save: Option<Vec<u8>> = connection
        .query_row(
            "SELECT save FROM characters WHERE key = ?1",
            [name],
            |row| row.get(0),
        )
        .unwrap();
    Some(gold_in(&Save::from_bytes(&save?).unwrap()))
}

#[test]
fn a_character_is_claimed_by_one_server_at_a_time() {
    let (_folder, path) = file();
    let [mut one, mut other] = [(); 2].map(|()| SqliteStore::open(&path).unwrap());
    let name = "Robert'); DROP TABLE characters;--";
    assert_eq!(one.claim(&key(name), lease(u64::MAX, HOUR)), Ok(None));
    assert_eq!(
        other.claim(&key(name), lease(2, HOUR)),
        Err(StoreError::InPlay)
    );
    one.commit(&[write(name, b"saved", true)], lease(u64::MAX, HOUR))
        .unwrap();
    assert_eq!(
        other.claim(&key(name), lease(2, HOUR)),
        Ok(Some(b"saved".to_vec()))
    );
}

#[test]
fn a_server_whose_claim_has_been_taken_writes_none_of_its_characters() {
    let (_folder, path) = file();
    let [mut stalled, mut other] = [(); 2].map(|()| SqliteStore::open(&path).unwrap());
    let lapsed = lease(1, Duration::ZERO);
    for name in ["ana", "bo"] {
        stalled.claim(&key(name), lapsed).unwrap();
    }
    stalled
        .commit(&[write("ana", b"old", false)], lapsed)
        .unwrap();
    other.claim(&key("bo"), lease(2, HOUR)).unwrap();
    let traded = [
        write("ana", b"has the ring", false),
        write("bo", b"has the gold", false),
    ];
    assert_eq!(
        stalled.commit(&traded, lapsed),
        Err(StoreError::ClaimLost(key("bo")))
    );
    assert_eq!(
        other.claim(&key("ana"), lease(2, HOUR)),
        Ok(Some(b"old".to_vec()))
    );
}

#[test]
fn a_file_that_is_no_store_of_this_release_is_refused_and_left_alone() {
    let (_folder, path) = file();
    let refusal = |path: &Path| {
        let before = std::fs::read(path).unwrap();
        let error = SqliteStore::open(path).unwrap_err().to_string();
        assert_eq!(std::fs::read(path).unwrap(), before);
        assert!(error.contains("characters.db"), "{error}");
        std::fs::remove_file(path).unwrap();
        error
    };
    let execute = |sql| {
        rusqlite::Connection::open(&path)
            .unwrap()
            .execute_batch(sql)
            .unwrap()
    };
    std::fs::write(&path, "a letter, which is long enough to have a header").unwrap();
    assert!(refusal(&path).ends_with("file is not a database"));
    execute("CREATE TABLE invoices (amount)");
    assert!(refusal(&path).ends_with("this database is no store of characters"));
    SqliteStore::open(&path).unwrap();
    execute("PRAGMA user_version = 2");
    assert!(refusal(&path).ends_with("its schema has version 2, and this release reads 1"));
}

#[test]
fn the_sample_of_version_1_opens_whole() {
    let (_folder, path) = file();
    std::fs::copy("tests/store/version_1.db", &path).unwrap();
    let mut store = SqliteStore::open(&path).unwrap();
    let saved = store
        .claim(&key("token:7"), lease(2, HOUR))
        .unwrap()
        .unwrap();
    assert_eq!(gold_in(&Save::from_bytes(&saved).unwrap()), 42.0);
    assert_eq!(store.claim(&key("local"), lease(2, HOUR)), Ok(None));
}

/// A store whose disk can be full.
struct Unreliable(SqliteStore, Arc<AtomicBool>);

impl CharacterStore for Unreliable {
    fn claim(&mut self, key: &CharacterKey, lease: Lease) -> Result<Option<Vec<u8>>, StoreError> {
        self.0.claim(key, lease)
    }

    fn commit(&mut self, changes: &[Change], lease: Lease) -> Result<(), StoreError> {
        match self.1.load(Ordering::Relaxed) {
            true => Err(StoreError::Failed("the disk is full".into())),
            false => self.0.commit(changes, lease),
        }
    }
}

struct Server {
    keeper: Keeper,
    is_failing: Arc<AtomicBool>,
    now: Duration,
}

impl Server {
    fn new(path: &Path, holder: u64) -> Self {
        let (mut settings, is_failing) = (StoreSettings::default(), Arc::<AtomicBool>::default());
        settings.is_blocking = true;
        let store = Unreliable(SqliteStore::open(path).unwrap(), is_failing.clone());
        Self {
            keeper: Keeper::new(store, settings, holder),
            is_failing,
            now: Duration::ZERO,
        }
    }

    /// Each event once, in the order of their first coming.
    fn run(&mut self, seconds: u32) -> Vec<String> {
        let mut seen = Vec::new();
        for _ in 0..10 * seconds {
            self.now += Duration::from_millis(100);
            for event in self.keeper.update(self.now) {
                let text = match event {
                    KeeperEvent::Claimed(key, save) => {
                        format!("{key} has {:?}", save.as_deref().map(gold_in))
                    }
                    KeeperEvent::Refused(key, error) => format!("{key}: {error}"),
                    KeeperEvent::WriteFailed(error) => error.to_string(),
                    other => format!("{other:?}"),
                };
                if !seen.contains(&text) {
                    seen.push(text);
                }
            }
        }
        seen
    }
}

const DISK_FULL: &str = "the store of characters has failed: the disk is full";

#[test]
fn a_failed_write_is_reported_and_tried_again_before_the_character_is_read() {
    let (_folder, path) = file();
    let mut server = Server::new(&path, 1);
    assert!(
        server.keeper.claim(key("ana"))
            && server.keeper.claim(key("bo"))
            && !server.keeper.claim(key("ana"))
    );
    assert_eq!(server.run(1), ["ana has None", "bo has None"]);
    server.is_failing.store(true, Ordering::Relaxed);
    server
        .keeper
        .save([(key("ana"), character(1)), (key("bo"), character(9))]);
    server.keeper.release(&key("ana"));
    server.keeper.claim(key("ana"));
    assert_eq!(server.run(2), [DISK_FULL]);
    server.keeper.save([(key("bo"), character(10))]);
    assert_eq!(
        (server.run(1), stored_gold(&path, "ana")),
        (vec![DISK_FULL.into()], None)
    );
    server.is_failing.store(false, Ordering::Relaxed);
    assert_eq!(server.run(1), ["ana has Some(1.0)"]);
    assert_eq!(stored_gold(&path, "bo"), Some(10.0));
    assert_eq!(
        (server.run(27).len(), server.run(2)),
        (0, vec!["SaveDue".into()])
    );
}

#[test]
fn players_are_evicted_before_a_claim_that_cannot_be_renewed_lapses() {
    let (_folder, path) = file();
    let mut server = Server::new(&path, 1);
    server.keeper.claim(key("ana"));
    server.run(1);
    server.is_failing.store(true, Ordering::Relaxed);
    assert_eq!(server.run(10), [DISK_FULL]);
    assert_eq!(server.run(3), [DISK_FULL, "Evicted"]);
    server.keeper.save([(key("ana"), character(5))]);
    server.keeper.release(&key("ana"));
    server.is_failing.store(false, Ordering::Relaxed);
    assert_eq!(
        (server.keeper.flush(), stored_gold(&path, "ana")),
        (Ok(()), Some(5.0))
    );
}

#[test]
fn a_claim_waits_for_another_server_to_let_go_but_not_for_ever() {
    let (_folder, path) = file();
    let (mut one, mut other) = (Server::new(&path, 1), Server::new(&path, 2));
    for name in ["ana", "bo"] {
        one.keeper.claim(key(name));
        other.keeper.claim(key(name));
    }
    assert_eq!((one.run(1).len(), other.run(2).len()), (2, 0));
    one.keeper.save([(key("ana"), character(3))]);
    one.keeper.release(&key("ana"));
    one.run(1);
    assert_eq!(
        other.run(15),
        [
            "ana has Some(3.0)",
            "bo: the character is in play on another server"
        ]
    );
}

#[test]
fn a_save_that_cannot_be_read_is_refused_and_kept() {
    let (_folder, path) = file();
    let mut store = SqliteStore::open(&path).unwrap();
    let mut bytes = character(1).to_bytes(Encoding::Binary).unwrap();
    bytes.pop();
    store.claim(&key("ana"), lease(9, HOUR)).unwrap();
    store
        .commit(&[write("ana", &bytes, true)], lease(9, HOUR))
        .unwrap();
    let mut server = Server::new(&path, 1);
    server.keeper.claim(key("ana"));
    assert!(server.run(1)[0].starts_with("ana: the stored character cannot be read"));
    server.keeper.save([(key("ana"), character(0))]);
    server.run(1);
    assert_eq!(store.claim(&key("ana"), lease(9, HOUR)), Ok(Some(bytes)));
}

/// Answers only when it is told to.
struct Slow(Receiver<()>);

impl CharacterStore for Slow {
    fn claim(&mut self, _: &CharacterKey, _: Lease) -> Result<Option<Vec<u8>>, StoreError> {
        self.0.recv().map(|()| None).map_err(|_| StoreError::InPlay)
    }

    fn commit(&mut self, _: &[Change], _: Lease) -> Result<(), StoreError> {
        Ok(())
    }
}

#[test]
fn a_slow_store_does_not_hold_up_the_tick() {
    let (go_on, gate) = channel();
    let mut keeper = Keeper::new(Slow(gate), StoreSettings::default(), 1);
    keeper.claim(key("ana"));
    assert!((0..100).all(|_| keeper.update(Duration::ZERO).is_empty()));
    go_on.send(()).unwrap();
    let event = std::iter::repeat_with(|| keeper.update(Duration::ZERO).pop())
        .flatten()
        .next();
    assert!(matches!(event, Some(KeeperEvent::Claimed(_, None))));
}
