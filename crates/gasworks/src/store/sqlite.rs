//! Characters in an SQLite file, which the servers of one machine may share.

use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, TransactionBehavior, params};

use super::{Change, CharacterKey, CharacterStore, Lease, StoreError};

/// Marks the file as a store of characters. It is "GasW".
const APPLICATION_ID: i32 = 0x4761_7357;

const SCHEMA_VERSION: i32 = 1;

/// `claimed_until` is in seconds since 1970. `save` is null until the first write.
const SCHEMA: &str = "CREATE TABLE characters (
    key TEXT PRIMARY KEY NOT NULL,
    save BLOB,
    holder INTEGER NOT NULL,
    claimed_until REAL NOT NULL
) STRICT";

const CLAIM: &str = "INSERT INTO characters VALUES (?1, NULL, ?2, unixepoch('subsec') + ?3)
    ON CONFLICT (key) DO UPDATE SET holder = ?2, claimed_until = excluded.claimed_until
    WHERE holder = ?2 OR claimed_until <= unixepoch('subsec')";

const WRITE: &str = "UPDATE characters
    SET save = coalesce(?4, save), claimed_until = iif(?5, 0, unixepoch('subsec') + ?3)
    WHERE key = ?1 AND holder = ?2";

/// For how long it waits while another server writes.
const BUSY_TIMEOUT: Duration = Duration::from_secs(2);

/// A [`CharacterStore`] in an SQLite database.
#[derive(Debug)]
pub struct SqliteStore(Connection);

impl SqliteStore {
    /// Opens a file, or makes it. One that holds anything else, or that a later release has made, is refused
    /// and left as it is.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, StoreError> {
        let opened = Connection::open(&path)
            .map_err(StoreError::from)
            .and_then(Self::prepare);
        opened.map_err(|error| match error {
            StoreError::Failed(why) => {
                StoreError::Failed(format!("{}: {why}", path.as_ref().display()))
            }
            other => other,
        })
    }

    /// One that lasts only until it is dropped, for tests.
    pub fn in_memory() -> Result<Self, StoreError> {
        Self::prepare(Connection::open_in_memory()?)
    }

    fn prepare(mut connection: Connection) -> Result<Self, StoreError> {
        connection.busy_timeout(BUSY_TIMEOUT)?;
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let number = |query| transaction.query_row(query, [], |row| row.get::<_, i32>(0));
        let is_empty = number("SELECT count(*) FROM sqlite_schema")? == 0;
        match (
            number("PRAGMA application_id")?,
            number("PRAGMA user_version")?,
        ) {
            (0, 0) if is_empty => {
                transaction.execute(SCHEMA, [])?;
                transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
                transaction.pragma_update(None, "user_version", SCHEMA_VERSION)?;
            }
            (APPLICATION_ID, SCHEMA_VERSION) => {}
            (APPLICATION_ID, version) => {
                return Err(StoreError::Failed(format!(
                    "its schema has version {version}, and this release reads {SCHEMA_VERSION}"
                )));
            }
            _ => {
                return Err(StoreError::Failed(
                    "this database is no store of characters".into(),
                ));
            }
        }
        transaction.commit()?;
        Ok(Self(connection))
    }
}

impl CharacterStore for SqliteStore {
    fn claim(&mut self, key: &CharacterKey, lease: Lease) -> Result<Option<Vec<u8>>, StoreError> {
        let transaction = self
            .0
            .transaction_with_behavior(TransactionBehavior::Immediate)?;
        if transaction.execute(
            CLAIM,
            params![
                key.as_str(),
                lease.holder.cast_signed(),
                lease.length.as_secs_f64()
            ],
        )? == 0
        {
            return Err(StoreError::InPlay);
        }
        let save = transaction.query_row(
            "SELECT save FROM characters WHERE key = ?1",
            [key.as_str()],
            |row| row.get(0),
        )?;
        transaction.commit()?;
        Ok(save)
    }

    fn commit(&mut self, changes: &[Change], lease: Lease) -> Result<(), StoreError> {
        let transaction = self
            .0
            .transaction_with_behavior(TransactionBehavior::Immediate)?;
        let (holder, seconds) = (lease.holder.cast_signed(), lease.length.as_secs_f64());
        for Change {
            key,
            save,
            releases,
        } in changes
        {
            if transaction.execute(
                WRITE,
                params![key.as_str(), holder, seconds, save, releases],
            )? == 0
            {
                return Err(StoreError::ClaimLost(key.clone()));
            }
        }
        Ok(transaction.commit()?)
    }
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        Self::Failed(error.to_string())
    }
}
