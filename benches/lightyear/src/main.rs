//! `arena bench` with lightyear as the rival: the same crowd, rates and link, and no gameplay.
//!
//! ```sh
//! cargo run --release --manifest-path benches/lightyear/Cargo.toml -- --players 10
//! ```

mod bot;
mod client;
mod clock;
mod health;
mod protocol;
mod rival;
mod server;
mod sight;
mod tally;
mod walking;

use std::process::ExitCode;

use arena::commands::bench::Options;
use clap::Parser;
use gasworks_shell::commands::Flags;

use health::Health;

/// Time the arena's server and clients beside lightyear's.
#[derive(Parser)]
struct Cli {
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    flags: Flags,
}

fn main() -> ExitCode {
    let Cli { options, flags } = Cli::parse();
    let code = options.run::<rival::Lightyear>(&flags);
    if code != ExitCode::SUCCESS {
        return code;
    }
    let health = Health::of(&tally::lock());
    eprintln!("{health}");
    if let Some(fault) = health.fault() {
        eprintln!("error: lightyear's figures do not count: {fault}");
        return ExitCode::from(2);
    }
    ExitCode::SUCCESS
}
