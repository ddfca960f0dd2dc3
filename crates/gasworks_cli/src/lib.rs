//! The `gasworks` command, with which designers check and simulate content.
//!
//! Content that calls a game's own Rust code can be simulated only by a program that has that code.
//! Such a game builds the command itself:
//!
//! ```no_run
//! # fn my_natives() -> gasworks::Natives { gasworks::Natives::default() }
//! fn main() -> std::process::ExitCode {
//!     gasworks_cli::Tool::default().with_natives(my_natives()).main()
//! }
//! ```
//!
//! [`Tool::run`] does the same from a test, so that a game's scenarios run with `cargo test`. A
//! *scenario* is a timeline of actions and expected results, written beside the content that it tests:
//!
//! ```
//! use gasworks_cli::{Status, Tool};
//!
//! # let folder = tempfile::tempdir()?;
//! # let file = folder.path().join("potion.toml");
//! # let file = file.to_str().unwrap();
//! std::fs::write(file, r#"
//!     attributes.Health = { base = 90, max = 100 }
//!     effects.Potion.modifiers = [{ attribute = "Health", add = 25 }]
//!
//!     [scenario]
//!     actors = ["hero"]
//!     timeline = [{ at = 0, apply = "Potion" }, { expect = "hero.Health", is = 100 }]
//! "#)?;
//!
//! let (mut results, mut mistakes) = (Vec::new(), Vec::new());
//! let status = Tool::default().run(["simulate", file], &mut results, &mut mistakes);
//! assert_eq!(status, Status::Passed, "{}", String::from_utf8_lossy(&mistakes));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! In the manual, `docs/command.md` lists the subcommands, and `docs/scenarios.md` describes timelines.

mod check;
mod compare;
mod console;
mod diagnostic;
mod files;
mod findings;
mod inspect;
mod netsim;
mod new;
mod output;
mod pack;
mod project;
mod report;
mod rotation;
mod scenario;
mod schema;
mod seconds;
mod simulate;
mod simulation;
mod solve;
mod statistics;
mod study;
mod walk;
mod weights;

use std::ffi::OsString;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::Parser;
use gasworks::Natives;
use gasworks_physics::Parry;
use serde_json::json;

use console::Console;
use diagnostic::Diagnostic;

const EXAMPLES: &str = "\
Examples:
  gasworks check content/
  gasworks simulate potion.toml --explain hero.Health
  gasworks simulate duel.toml --runs 1000 --plot duel.svg
  gasworks netsim duel.toml --seeds 1000
  gasworks compare game/ hotfix.toml
  gasworks rotation mage.toml --minimise dummy.Health --seconds 10
  gasworks walk castle.glb --from=0,0,0 --to=12,4,-7 --plot route.svg

Exit status: 0 if all is well, 1 if a check failed, 2 for bad input.";

/// Checks and simulates Gasworks content.
#[derive(Parser)]
#[command(name = "gasworks", version, after_help = EXAMPLES)]
enum Arguments {
    /// Report every mistake in content and scenarios, without running anything
    #[command(after_help = check::EXAMPLES)]
    Check(check::Options),
    /// Run scenarios and test their expectations
    #[command(after_help = simulate::EXAMPLES)]
    Simulate(simulate::Options),
    /// List the measures that differ between two versions of content by more than chance
    #[command(after_help = compare::EXAMPLES)]
    Compare(compare::Options),
    /// Find the value that brings a measure to a goal
    #[command(after_help = solve::EXAMPLES)]
    Solve(solve::Options),
    /// Say what a point of each attribute is worth
    #[command(after_help = weights::EXAMPLES)]
    Weights(weights::Options),
    /// Play scenarios with random input over bad links, and check what clients predict
    #[command(after_help = netsim::EXAMPLES)]
    Netsim(netsim::Options),
    /// Find the order of abilities that drives an attribute lowest, or highest
    #[command(after_help = rotation::EXAMPLES)]
    Rotation(rotation::Options),
    /// Find a path through a level, and walk it with a character
    #[command(after_help = walk::EXAMPLES)]
    Walk(walk::Options),
    /// Print the JSON Schema with which editors complete and check content and scenarios
    #[command(after_help = schema::EXAMPLES)]
    Schema(schema::Options),
    /// Make one checksummed package of a content folder
    Pack(pack::Options),
    /// Show what a package, a save, a table or one of Unreal's files holds
    Inspect(inspect::Options),
    /// Write a small multiplayer game to start from
    New(new::Options),
}

/// How a run of the command ended, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Status {
    /// Exit status 0.
    Passed,
    /// Exit status 1: an expectation did not hold, or a client went wrong.
    Failed,
    /// Exit status 2: a mistake in a file or on the command line.
    BadInput,
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(match status {
            Status::Passed => 0,
            Status::Failed => 1,
            Status::BadInput => 2,
        })
    }
}

/// The command.
#[derive(Clone)]
pub struct Tool {
    natives: Natives,
}

impl Default for Tool {
    fn default() -> Self {
        Self {
            natives: gasworks_physics::natives(),
        }
    }
}

impl Tool {
    /// Gives it a game's own steps, calculations, executions and hooks. Its physics is always [`Parry`].
    #[must_use]
    pub fn with_natives(self, natives: Natives) -> Self {
        Self {
            natives: natives.physics(Parry),
        }
    }

    /// Runs with the process's arguments and standard streams.
    pub fn main(&self) -> ExitCode {
        let (mut out, mut err) = (BufWriter::new(io::stdout().lock()), io::stderr());
        self.run_on(
            std::env::args_os().skip(1),
            Console::for_process(&mut out, &mut err),
        )
        .into()
    }

    /// Runs with `arguments`, which start at the subcommand. Results go to `out` and mistakes to `err`.
    pub fn run(
        &self,
        arguments: impl IntoIterator<Item = impl Into<OsString>>,
        out: &mut dyn Write,
        err: &mut dyn Write,
    ) -> Status {
        self.run_on(
            arguments.into_iter().map(Into::into),
            Console::plain(out, err),
        )
    }

    fn run_on(&self, arguments: impl Iterator<Item = OsString>, mut console: Console) -> Status {
        let arguments: Vec<_> = arguments.collect();
        let wants_json = arguments.iter().any(|it| it == "--json");
        let status =
            match Arguments::try_parse_from(std::iter::once("gasworks".into()).chain(arguments)) {
                Ok(Arguments::Check(options)) => check::run(&options, &self.natives, &mut console),
                Ok(Arguments::Simulate(options)) => {
                    simulate::run(&options, &self.natives, &mut console)
                }
                Ok(Arguments::Compare(options)) => {
                    compare::run(&options, &self.natives, &mut console)
                }
                Ok(Arguments::Solve(options)) => solve::run(&options, &self.natives, &mut console),
                Ok(Arguments::Weights(options)) => {
                    weights::run(&options, &self.natives, &mut console)
                }
                Ok(Arguments::Netsim(options)) => {
                    netsim::run(&options, &self.natives, &mut console)
                }
                Ok(Arguments::Rotation(options)) => {
                    rotation::run(&options, &self.natives, &mut console)
                }
                Ok(Arguments::Pack(options)) => pack::run(&options, &self.natives, &mut console),
                Ok(Arguments::Inspect(options)) => {
                    inspect::run(&options, &self.natives, &mut console)
                }
                Ok(Arguments::Walk(options)) => walk::run(&options, &self.natives, &mut console),
                Ok(Arguments::Schema(options)) => schema::run(&options, &mut console),
                Ok(Arguments::New(options)) => new::run(&options, &mut console),
                Err(mistake) if mistake.use_stderr() => {
                    let why = mistake.to_string();
                    console.complain(why.trim_end());
                    if wants_json {
                        let why = why.split("\n\n").next().unwrap_or_default();
                        let problem =
                            Diagnostic::of_command_line(why.trim_start_matches("error: "));
                        console.print_json(&json!({ "passed": false, "problems": [problem] }));
                    }
                    Status::BadInput
                }
                Err(help) => {
                    console.print(help.to_string().trim_end());
                    Status::Passed
                }
            };
        status.max(console.finish())
    }
}
