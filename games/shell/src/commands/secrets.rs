//! Flags that give a password, a key or a token. None of them is ever printed.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::{env, fmt};

use bevy_gasworks::{ConnectToken, PrivateKey};
use clap::Args;

use super::Failure;

/// A token is the longest, at about 500 characters.
const MAX_FILE_BYTES: usize = 8192;

#[derive(Clone)]
struct Secret(String);

impl From<&str> for Secret {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

#[derive(Debug, Args)]
pub struct PasswordSource {
    /// The server's password. This machine's other users can see a flag, but not a file, nor a variable that is named after the game, such as ARENA_PASSWORD.
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    password: Option<Secret>,
    /// A file whose first line is the server's password.
    #[arg(long, value_name = "FILE", conflicts_with = "password")]
    password_file: Option<PathBuf>,
}

impl PasswordSource {
    /// An empty one is refused, so that a missing secret does not leave a server open.
    pub fn read(&self, game: &str) -> Result<Option<String>, Failure> {
        let password = match (
            &self.password,
            &self.password_file,
            env::var_os(variable(game, "PASSWORD")),
        ) {
            (Some(Secret(text)), ..) => text.clone(),
            (_, Some(path), _) => first_line(&read_file(path)?),
            (_, _, Some(text)) => first_line(&text.to_string_lossy()),
            _ => return Ok(None),
        };
        match password.is_empty() {
            true => Err(Failure::Usage("the password is empty".into())),
            false => Ok(Some(password)),
        }
    }
}

#[derive(Debug, Args)]
pub struct KeySource {
    /// The key that makes and checks connect tokens, from `token --new-key`. Or set a variable that is named after the game, such as ARENA_KEY.
    #[arg(long, value_name = "FILE")]
    key_file: Option<PathBuf>,
}

impl KeySource {
    pub fn read(&self, game: &str) -> Result<Option<PrivateKey>, Failure> {
        Ok(match &self.key_file {
            Some(path) => Some(PrivateKey::read(path)?),
            None => PrivateKey::from_env(&variable(game, "KEY"))?,
        })
    }
}

#[derive(Debug, Args)]
pub struct TokenSource {
    /// A connect token from `token`, for a server that has a key.
    #[arg(long, value_name = "TEXT")]
    token: Option<Secret>,
    /// A file that holds a connect token.
    #[arg(long, value_name = "FILE", conflicts_with = "token")]
    token_file: Option<PathBuf>,
}

impl TokenSource {
    pub fn read(&self) -> Result<Option<ConnectToken>, Failure> {
        Ok(match (&self.token, &self.token_file) {
            (Some(Secret(text)), _) => Some(text.parse()?),
            (_, Some(path)) => Some(read_file(path)?.parse()?),
            _ => None,
        })
    }
}

/// The name of an environment variable, such as `ARENA_KEY`.
pub fn variable(game: &str, secret: &str) -> String {
    format!("{}_{secret}", game.to_uppercase())
}

fn read_file(path: &Path) -> Result<String, Failure> {
    let read = |file: File| match io::read_to_string(file.take(MAX_FILE_BYTES as u64))? {
        text if text.len() < MAX_FILE_BYTES => Ok(text),
        _ => Err(io::ErrorKind::FileTooLarge.into()),
    };
    File::open(path)
        .and_then(read)
        .map_err(|error| Failure::Unreadable(path.to_owned(), error))
}

fn first_line(text: &str) -> String {
    let mut lines = text.trim_start_matches('\u{FEFF}').lines();
    lines.next().unwrap_or_default().to_owned()
}
