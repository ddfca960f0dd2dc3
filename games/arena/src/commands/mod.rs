//! The `arena` command.

pub mod bench;
pub(crate) mod commentary;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use gasworks_shell::commands::{self, Failure, Flags};

use crate::game::{Rules, RulesError};

/// A top-down arena game built on Gasworks. Without a command, it plays the demo.
#[derive(Debug, Parser)]
#[command(name = "arena", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Debug, Subcommand)]
enum Command {
    #[command(flatten)]
    Shared(Box<commands::Command>),
    /// Time the server's tick beside that of bare replicon and renet.
    Bench(bench::Options),
}

impl Cli {
    /// Runs the command. It gives 1 if a check fails, and 2 if it cannot run.
    pub fn run(self) -> ExitCode {
        match self
            .command
            .unwrap_or_else(|| Command::Shared(Box::default()))
        {
            Command::Shared(command) => command.run::<Rules>(&self.flags),
            Command::Bench(options) => options.run::<bench::BareStack>(&self.flags),
        }
    }
}

impl From<RulesError> for Failure {
    fn from(error: RulesError) -> Self {
        Self::Rules(error.into())
    }
}
