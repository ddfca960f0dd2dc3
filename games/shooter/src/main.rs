//! The `shooter` command.

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};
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
    let matches = Cli::command().mut_subcommands(hide_heroes).get_matches();
    let Cli { command, flags } = Cli::from_arg_matches(&matches).unwrap_or_else(|it| it.exit());
    command.unwrap_or_default().run::<Rules>(&flags)
}

/// The shooter has no quests, so it keeps no heroes.
fn hide_heroes(command: clap::Command) -> clap::Command {
    command.mut_args(|argument| match argument.get_long() {
        Some("store" | "account-file") => argument.hide(true),
        _ => argument,
    })
}
