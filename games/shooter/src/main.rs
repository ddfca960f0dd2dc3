//! The `shooter` command.

use std::process::ExitCode;

use clap::Parser;
use gasworks_shell::commands::{Command, Flags};
use shooter::game::Rules;

/// A first-person shooter built on Gasworks. Without a command, it plays the demo.
#[derive(Debug, Parser)]
#[command(name = "shooter", version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    flags: Flags,
}

fn main() -> ExitCode {
    let Cli { command, flags } = Cli::parse();
    command.unwrap_or_default().run::<Rules>(&flags)
}
