//! Packages: content and a game's own assets in one versioned, checksummed file.
//!
//! A package holds its content as source text, so it has the hash of its sources and outlives changes
//! to how content is compiled. [`ContentBuilder::path`](crate::ContentBuilder::path) takes one wherever
//! it takes a folder.
//!
//! ```
//! use gasworks::Content;
//! use gasworks::package::{Asset, Package};
//!
//! let mut package = Package::default();
//! package.insert_source("hero.toml", "attributes.Health = 100");
//! let blade = Asset::from_value("Length", &0.9)?;
//! package.insert_asset("Sword", Asset::new("Mesh", [1, 2, 3]).with_sub_object("Blade", blade)?)?;
//!
//! let package = Package::from_bytes(&package.to_bytes()?)?;
//! let content = Content::builder().package(&package).build()?;
//! assert_eq!(package.asset("Sword:Blade").unwrap().value::<f64>()?, 0.9);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod asset;
mod format;
mod levels;
mod scenario;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use bytes::Bytes;

pub use asset::Asset;

use crate::content::source::Format;
use crate::memory::MemoryBudget;
use crate::{Content, ContentErrors, MemoryError, file, unreal};
use format::Encoder;

/// Why a package could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PackageError {
    /// The file could not be read or written.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The bytes do not start as a package does.
    #[error("this is not a Gasworks package")]
    NotAPackage,
    /// The end is missing.
    #[error("this package is truncated: its end is missing; copy or pack it again")]
    Truncated,
    /// The bytes are not those that were written.
    #[error("this package is corrupt: it is not as it was written; copy or pack it again")]
    Corrupt,
    /// A later version of Gasworks wrote it, in this format.
    #[error(
        "this package has the newer format {0}, and this version of Gasworks reads format {known}; update Gasworks",
        known = Package::VERSION
    )]
    Newer(u32),
    /// It is past the limit on size.
    #[error("a package may have 1 GB and a million files and objects at most; split it")]
    TooLarge,
    /// It does not fit in memory.
    #[error("this package is too large to hold: {0}")]
    Memory(#[from] MemoryError),
    /// Sub-objects nest deeper than this.
    #[error("sub-objects may nest {0} deep at most")]
    TooDeep(usize),
    /// No object path could name this asset or sub-object.
    #[error(
        "{0:?} cannot name an asset: a name has 1 to 256 bytes, and no `.`, `:` or control character"
    )]
    BadName(String),
    /// An asset's bytes and a value did not convert.
    #[error("the value of a `{kind}` asset does not fit: {why}")]
    #[non_exhaustive]
    Value {
        /// The asset's kind.
        kind: String,
        /// What did not fit.
        why: String,
    },
}

/// Content files and a game's own assets, each by name. Equal packages are equal as bytes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Package {
    sources: BTreeMap<String, String>,
    assets: BTreeMap<String, Asset>,
}

impl Package {
    /// What the name of a package's file ends in.
    pub const EXTENSION: &str = "gwpack";
    /// The size that a package's file may have.
    pub const MAX_BYTES: usize = format::MAX_BYTES;
    /// The format that this version of Gasworks writes.
    pub const VERSION: u32 = format::VERSION;

    /// Gathers a content file, or those of a folder, with the levels of their maps. Their mistakes are
    /// left for loading to report.
    ///
    /// Of Unreal's `.ini` files it keeps only the lines that content reads, since others hold keys
    /// and passwords. Scenarios, and tables that are not content, are left out.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self, ContentErrors> {
        let (root, mut package) = (path.as_ref(), Self::default());
        for source in Content::builder().files_at(root).into_content_sources()? {
            let text = match source.format {
                Format::Toml => scenario::without_scenario(&source)?,
                _ => Some(unreal::text_to_ship(&source)),
            };
            if source.format == Format::Toml {
                package.gather_levels(root, &source)?;
            }
            let name = name_in(root, Path::new(&source.name));
            package.sources.extend(text.map(|text| (name, text)));
        }
        Ok(package)
    }

    /// Whether a file that starts with these bytes is meant to be a package. Eight are enough.
    pub fn is_package(bytes: &[u8]) -> bool {
        bytes.starts_with(format::MAGIC)
    }

    /// Whether the file at a path is named as a package or starts as one. A tool that takes both
    /// packages and content files chooses its reader by this.
    pub fn is_at(path: impl AsRef<Path>) -> bool {
        let (path, mut start) = (path.as_ref(), [0; format::MAGIC.len()]);
        let read = |mut file: File| file.read_exact(&mut start);
        // A pipe can be read only once.
        path.is_file()
            && (Self::is_named(path)
                || File::open(path).and_then(read).is_ok() && Self::is_package(&start))
    }

    pub(crate) fn is_named(path: &Path) -> bool {
        path.extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case(Self::EXTENSION))
    }

    /// Reads a file, and verifies its checksum.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, PackageError> {
        let file = File::open(path)?;
        let length = usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX);
        let mut bytes = room_for(length)?;
        file.take(Self::MAX_BYTES as u64 + 1)
            .read_to_end(&mut bytes)?;
        format::decode(&Bytes::from(bytes))
    }

    /// Reads a file's bytes, and verifies their checksum.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, PackageError> {
        let mut copy = room_for(bytes.len())?;
        copy.extend_from_slice(bytes);
        format::decode(&Bytes::from(copy))
    }

    /// The bytes of its file.
    pub fn to_bytes(&self) -> Result<Vec<u8>, PackageError> {
        let encoder = Encoder::new(self)?;
        let mut bytes = room_for(encoder.length())?;
        encoder.write_to(&mut bytes)?;
        Ok(bytes)
    }

    /// Writes a file. Whatever was there stays whole until the new one is. A symbolic link stays,
    /// and its file keeps its permissions.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), PackageError> {
        let encoder = Encoder::new(self)?;
        file::write_with(path.as_ref(), |file| encoder.write_to(file))?;
        Ok(())
    }

    /// Adds a content file, or replaces the one of that name. The name's extension gives its format.
    pub fn insert_source(&mut self, name: impl Into<String>, text: impl Into<String>) {
        self.sources.insert(name.into(), text.into());
    }

    /// Each content file's name and text, in order of name.
    pub fn sources(&self) -> impl Iterator<Item = (&str, &str)> {
        self.sources.iter().map(|(name, text)| (&**name, &**text))
    }

    /// Adds an asset, or replaces the one of that name. A name has no `.` or `:`.
    pub fn insert_asset(
        &mut self,
        name: impl Into<String>,
        asset: Asset,
    ) -> Result<(), PackageError> {
        self.assets.insert(asset::checked_name(name.into())?, asset);
        Ok(())
    }

    /// The assets, in order of name.
    pub fn assets(&self) -> impl Iterator<Item = (&str, &Asset)> {
        self.assets.iter().map(|(name, asset)| (&**name, asset))
    }

    /// An asset such as `Sword`, or a sub-object such as `Sword:Blade.Edge`.
    pub fn asset(&self, path: &str) -> Option<&Asset> {
        match path.split_once(':') {
            Some((name, below)) => self.assets.get(name)?.sub_object(below),
            None => self.assets.get(path),
        }
    }
}

/// An empty buffer for a package's file of this length.
fn room_for(length: usize) -> Result<Vec<u8>, PackageError> {
    if length > Package::MAX_BYTES {
        return Err(PackageError::TooLarge);
    }
    MemoryBudget::allows(length)?;
    Ok(Vec::with_capacity(length))
}

/// A file's path below the folder that is packed, the same on every system.
fn name_in(root: &Path, file: &Path) -> String {
    let below = file.strip_prefix(root).unwrap_or(file);
    let parts: Vec<_> = below.iter().map(|part| part.to_string_lossy()).collect();
    match file.file_name() {
        Some(name) if parts.is_empty() => name.to_string_lossy().into(),
        _ => parts.join("/"),
    }
}
