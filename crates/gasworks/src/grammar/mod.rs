//! The keys that a TOML file may have, and the means to read them. It is for tools.
//!
//! [`keys!`] declares each key once, with its [`Shape`] and its help. A reader asks a [`Table`] for
//! declared keys, and the table reports any other that the file has. An editor's schema is made
//! from the same declarations, starting at [`FileKey`]. The `gasworks` command declares and reads
//! scenarios in this way.
//!
//! ```
//! use gasworks::grammar::{Shape, Table, keys, parse_toml};
//!
//! keys! {
//!     enum DoorKey {
//!         /// Whether it needs a key.
//!         Locked = "locked": Shape::Flag;
//!     }
//! }
//!
//! let file = parse_toml("lokced = true")?;
//! let mut door = Table::new(&file, 0..0);
//! assert!(door.value(DoorKey::Locked).is_none());
//!
//! let (slip, _) = door.unasked().next().unwrap();
//! assert_eq!(door.unknown(slip).to_string(), "unknown key `lokced`; did you mean `locked`?");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod key;
pub(crate) mod path;
pub mod shape;
mod table;

pub use key::{Declaration, Key, Presence};
pub use path::{Followed, PathStep, Tree, follow};
pub use shape::Shape;
pub use table::{Entries, Table, TableError};

pub use crate::content::keys::{FileKey, QueryKey, QueryOptionKey, WallKey, query, wall};
pub use crate::content::toml_text::{TomlError, parse_toml};
#[doc(inline)]
pub use crate::keys;
