//! The `arena` command.

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    arena::commands::Cli::parse().run()
}
