//! The hidden file that takes a write until it is complete.
//!
//! A killed process cannot remove its staging file. So that those never pile up, a folder's staging
//! files are numbered from 0, and a writer holds a lock on its own. The system releases the lock
//! when the process dies, and the next write in that folder removes the file.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;
use tempfile::TempPath;

use super::{Readers, folder_of};

const PREFIX: &str = ".gasworks-writing-";

/// Writers that finish leave gaps in the numbers. The search for abandoned files ends at one this long.
const LONGEST_GAP: u32 = 32;

/// Whether a file is named as a staging file. A killed write leaves one behind until the next write
/// in that folder, so a program that lists the folder should pass over it.
pub fn is_staging_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    name.as_encoded_bytes().starts_with(PREFIX.as_bytes())
}

/// It is removed when it is dropped, unless it has been renamed.
pub(super) struct StagingFile {
    /// It is dropped first, so the file is removed while it is still locked.
    path: TempPath,
    file: File,
}

impl StagingFile {
    pub fn beside(target: &Path, readers: Readers) -> io::Result<Self> {
        let folder = std::path::absolute(folder_of(target))?;
        remove_abandoned_files(&folder);
        let mut number = 0;
        loop {
            match Self::claim(numbered(&folder, number), readers)? {
                Some(staging) => return Ok(staging),
                None => number += 1,
            }
        }
    }

    /// `None` if another writer has this path.
    fn claim(path: PathBuf, readers: Readers) -> io::Result<Option<Self>> {
        let file = match create_new(&path, readers) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => return Ok(None),
            created => created?,
        };
        // Until it is locked, another writer may take it for abandoned. Where the file system has
        // no locks, nobody does.
        let is_taken = matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock));
        if is_taken || !is_at(&file, &path)? {
            return Ok(None);
        }
        let path = TempPath::try_from_path(path)?;
        Ok(Some(Self { path, file }))
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    pub fn rename_over(mut self, target: &Path) -> io::Result<()> {
        self.file.sync_all()?;
        // On Windows, this replaces a file that another program is reading, and `persist` does not.
        fs::rename(&self.path, target)?;
        self.path.disable_cleanup(true);
        sync_folder_of(target);
        Ok(())
    }

    pub fn rename_unless_taken(self, target: &Path) -> io::Result<()> {
        self.file.sync_all()?;
        let renamed = self.path.persist_noclobber(target);
        renamed.map_err(|failed| failed.error)?;
        sync_folder_of(target);
        Ok(())
    }
}

#[cfg_attr(not(unix), expect(unused_variables))]
fn create_new(path: &Path, readers: Readers) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    if readers == Readers::Owner {
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    options.write(true).create_new(true).open(path)
}

fn numbered(folder: &Path, number: u32) -> PathBuf {
    folder.join(format!("{PREFIX}{number}"))
}

/// It goes by number, since listing a folder of many saves would slow down every write.
fn remove_abandoned_files(folder: &Path) {
    let (mut number, mut gap) = (0, 0);
    while gap < LONGEST_GAP {
        let path = numbered(folder, number);
        if path.exists() {
            gap = 0;
            // One that cannot be removed, such as another user's, only takes up its number.
            let _ = remove_if_abandoned(&path);
        } else {
            gap += 1;
        }
        number += 1;
    }
}

fn remove_if_abandoned(path: &Path) -> io::Result<()> {
    // Opening anything else, such as a pipe, could wait for ever.
    if path.symlink_metadata()?.is_file() {
        let file = File::options().write(true).open(path)?;
        if file.try_lock().is_ok() && is_at(&file, path)? {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}

/// Whether the path still names this file. Once the file is locked, no other writer changes that.
fn is_at(file: &File, path: &Path) -> io::Result<bool> {
    match Handle::from_path(path) {
        Ok(found) => Ok(found == Handle::from_file(file.try_clone()?)?),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        Err(error) => Err(error),
    }
}

/// Makes a rename outlast a power cut, on the systems that can open a folder.
fn sync_folder_of(target: &Path) {
    let _ = File::open(folder_of(target)).and_then(|folder| folder.sync_all());
}
