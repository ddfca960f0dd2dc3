//! Telling whether content's files have changed, without reading them.
//!
//! The system's notifications follow a folder, not its path. They miss the target of a symbolic
//! link, a folder that has been replaced and many network drives. Listing the files as the loader
//! does misses none of those.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use gasworks::ContentFolder;

/// The content files and levels at a path, or why they cannot be listed. It differs after any edit.
#[derive(Clone, PartialEq)]
pub(super) struct Stamps(Result<Vec<(PathBuf, Option<Stamp>)>, String>);

impl Stamps {
    pub fn of(path: &Path) -> Self {
        let stamped = |file: PathBuf| {
            let stamp = file.metadata().ok().map(|it| Stamp::of(&it));
            (file, stamp)
        };
        Self(match ContentFolder::list(path) {
            Ok(folder) => Ok(folder
                .files
                .into_iter()
                .chain(folder.level_files)
                .map(stamped)
                .collect()),
            Err(error) => Err(error.to_string()),
        })
    }
}

#[derive(Clone, PartialEq)]
struct Stamp {
    length: u64,
    modified: Option<SystemTime>,
    /// These two tell a copy from its original, when a tool has kept the time of modification.
    created: Option<SystemTime>,
    #[cfg(unix)]
    inode_and_change_time: (u64, i64, i64),
}

impl Stamp {
    fn of(file: &Metadata) -> Self {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;

        Self {
            length: file.len(),
            modified: file.modified().ok(),
            created: file.created().ok(),
            #[cfg(unix)]
            inode_and_change_time: (file.ino(), file.ctime(), file.ctime_nsec()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_to_a_level_counts() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name, text| std::fs::write(folder.path().join(name), text).unwrap();
        write("maps.toml", "");
        write("yard.glb", "old");
        let before = Stamps::of(folder.path());
        write("yard.glb", "newer");
        assert!(Stamps::of(folder.path()) != before);
    }
}
