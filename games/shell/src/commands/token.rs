//! `token`: keys, and the connect tokens that a backend would issue.

use std::fmt;
use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use bevy_gasworks::transport::PeerId;
use bevy_gasworks::{ConnectToken, PrivateKey, TokenRequest};
use clap::{Args, value_parser};
use serde::Serialize;

use super::console::Report;
use super::secrets::{KeySource, variable};
use super::{Console, Failure, options};

#[derive(Debug, Args)]
pub struct Options {
    /// Write a new key to this file, instead of issuing a token.
    #[arg(long, value_name = "FILE", conflicts_with_all = ["server", "key_file", "client_id", "seconds", "browser"])]
    new_key: Option<PathBuf>,
    /// The public address of the server that the token is for.
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7777", value_parser = options::address)]
    server: SocketAddr,
    /// Make it for a browser. --server is then the address of `serve --browsers`.
    #[arg(long)]
    browser: bool,
    #[command(flatten)]
    key: KeySource,
    /// The number that the server will know its bearer by. It is random by default.
    #[arg(long, value_name = "N")]
    client_id: Option<u64>,
    /// How long its bearer has to connect.
    #[arg(long, value_name = "S", default_value_t = 60, value_parser = value_parser!(u64).range(1..=86_400))]
    seconds: u64,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Made {
    Key {
        key_file: String,
    },
    Token {
        token: String,
        server: SocketAddr,
        client_id: u64,
        seconds: u64,
    },
}

impl Report for Made {}

impl fmt::Display for Made {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Key { key_file } => {
                write!(f, "Wrote a new key to {key_file}. Keep it from players.")
            }
            Self::Token { token, .. } => f.write_str(token),
        }
    }
}

/// Without `json`, a token is the only line of the output, for a file or a flag.
pub fn run(options: &Options, game: &str, json: bool) -> Result<ExitCode, Failure> {
    let made = make(options, game)?;
    if json {
        return Console::new(json).conclude(&made);
    }
    writeln!(io::stdout(), "{made}").map_err(Failure::Output)?;
    Ok(ExitCode::SUCCESS)
}

fn make(options: &Options, game: &str) -> Result<Made, Failure> {
    if let Some(path) = &options.new_key {
        PrivateKey::generate().write_new(path)?;
        let key_file = path.display().to_string();
        return Ok(Made::Key { key_file });
    }
    let no_key = format!(
        "a token needs --key-file or {}; `{game} token --new-key FILE` makes a key",
        variable(game, "KEY")
    );
    let key = options.key.read(game)?.ok_or(Failure::Usage(no_key))?;
    let Options {
        server, seconds, ..
    } = *options;
    // Any reader of JSON keeps a number of this size exact.
    let client_id = options
        .client_id
        .unwrap_or_else(|| fastrand::u64(..1 << 53));
    let mut request =
        TokenRequest::new(PeerId(client_id), server).lifetime(Duration::from_secs(seconds));
    if options.browser {
        request = request.for_browser();
    }
    let token = ConnectToken::issue(&key, &request)?.to_text();
    Ok(Made::Token {
        token,
        server,
        client_id,
        seconds,
    })
}
