//! The secret that a server shares with whatever issues its connect tokens.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{env, fmt};

use base64::prelude::{BASE64_STANDARD, Engine};
use gasworks::file;

/// A longer file is no key, and may have no end.
const MAX_FILE_BYTES: u64 = 4096;

/// 32 random bytes that make and check [`ConnectToken`](super::ConnectToken)s. Clients never get it.
///
/// As text it is base64, as `openssl rand -base64 32` writes it. `Debug` and errors never show it.
#[derive(Clone)]
pub struct PrivateKey([u8; 32]);

impl PrivateKey {
    /// A new key, from the operating system's randomness.
    pub fn generate() -> Self {
        Self(crate::random_bytes())
    }

    /// A key from a secret store.
    pub fn from_bytes(bytes: [u8; 32]) -> Result<Self, KeyError> {
        (bytes != [0; 32])
            .then_some(Self(bytes))
            .ok_or(KeyError::Zero)
    }

    /// Reads a file that holds a key as text.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, KeyError> {
        let path = path.as_ref();
        let text = File::open(path).and_then(|file| io::read_to_string(file.take(MAX_FILE_BYTES)));
        let text = text.map_err(|source| KeyError::Read {
            path: path.to_owned(),
            source,
        })?;
        text.parse()
            .map_err(|cause: KeyError| cause.at(path.display()))
    }

    pub(super) fn read_or_make(path: impl AsRef<Path>) -> Result<Self, KeyError> {
        match Self::read(&path) {
            Err(KeyError::Read { source, .. }) if source.kind() == io::ErrorKind::NotFound => {
                let key = Self::generate();
                key.write_new(&path)?;
                Ok(key)
            }
            read => read,
        }
    }

    /// Reads an environment variable that holds a key as text. One that is set but empty is an
    /// error, so that a missing secret does not leave a server open.
    pub fn from_env(variable: &str) -> Result<Option<Self>, KeyError> {
        let key = env::var_os(variable).map(|text| text.to_string_lossy().parse());
        key.transpose()
            .map_err(|cause: KeyError| cause.at(variable))
    }

    /// Writes it to a new file, which on Unix only its owner can read. It never replaces a file,
    /// and leaves none if it fails.
    pub fn write_new(&self, path: impl AsRef<Path>) -> Result<(), KeyError> {
        let text = format!("{}\n", self.to_text());
        let written = file::write_new_private(path.as_ref(), text.as_bytes());
        written.map_err(|source| KeyError::Write {
            path: path.as_ref().to_owned(),
            source,
        })
    }

    /// The secret itself in base64, for where there are no files, such as a browser. `parse` reads it.
    pub fn to_text(&self) -> String {
        BASE64_STANDARD.encode(self.0)
    }

    /// The secret itself, for a secret store.
    pub fn as_bytes(&self) -> &[u8; 32] {
        &self.0
    }
}

impl FromStr for PrivateKey {
    type Err = KeyError;

    fn from_str(text: &str) -> Result<Self, KeyError> {
        // The decoder's error would quote a byte of the secret.
        let bytes = BASE64_STANDARD.decode(super::trimmed(text)).ok();
        let bytes = bytes.and_then(|bytes| bytes.try_into().ok());
        Self::from_bytes(bytes.ok_or(KeyError::Malformed)?)
    }
}

impl fmt::Debug for PrivateKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PrivateKey").finish_non_exhaustive()
    }
}

/// Why there is no key.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum KeyError {
    /// The text is not a key.
    #[error("a key is 32 bytes in base64, which is 44 characters")]
    Malformed,
    /// Every byte is zero, as in a secret that was never filled in.
    #[error("a key of all zeros is known to everyone")]
    Zero,
    /// A file or a variable holds something else.
    #[error("{place} holds no usable key: {cause}")]
    #[non_exhaustive]
    Unusable {
        /// The file or the variable.
        place: String,
        /// What is wrong with what it holds.
        cause: Box<KeyError>,
    },
    /// The file could not be read as UTF-8 text.
    #[error("cannot read the key in {}: {source}", path.display())]
    #[non_exhaustive]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// The file could not be made, most often because it exists.
    #[error("cannot write a key to {}: {source}", path.display())]
    #[non_exhaustive]
    Write {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
}

impl KeyError {
    fn at(self, place: impl fmt::Display) -> Self {
        Self::Unusable {
            place: place.to_string(),
            cause: Box::new(self),
        }
    }
}
