//! The terminal: progress, lines as things happen, the result, and Ctrl-C.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use super::Failure;

/// Without a terminal to draw a bar on, progress is this many lines.
const PROGRESS_LINES: u64 = 4;

/// What a shell reports for a program that Ctrl-C killed.
const KILLED_BY_SIGINT: i32 = 130;

/// What a command found.
pub trait Report: Display + Serialize {
    /// Whether every check held.
    fn passed(&self) -> bool {
        true
    }
}

/// Where a command talks to its user.
pub struct Console {
    json: bool,
    bar: ProgressBar,
    interrupted: Arc<AtomicBool>,
}

impl Console {
    /// With `json`, standard output gets only the result.
    pub fn new(json: bool) -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {msg}")
            .expect("the template is valid");
        let bar = ProgressBar::no_length()
            .with_style(style)
            .with_finish(ProgressFinish::AndClear);
        Self {
            json,
            bar,
            interrupted: Arc::default(),
        }
    }

    /// From now on, Ctrl-C and SIGTERM ask the command to stop. A second one kills it.
    pub(super) fn catch_signals(&self) -> Result<&Self, Failure> {
        let interrupted = self.interrupted.clone();
        ctrlc::set_handler(move || {
            if interrupted.swap(true, Ordering::Relaxed) {
                std::process::exit(KILLED_BY_SIGINT);
            }
        })?;
        Ok(self)
    }

    pub(super) fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    /// A match goes on when nobody reads its commentary, so a failure to write is ignored.
    pub(super) fn say(&self, line: impl Display) {
        let line = printable(&line.to_string());
        let _ = self.bar.suspend(|| {
            if self.json {
                writeln!(io::stderr(), "{line}")
            } else {
                writeln!(io::stdout(), "{line}")
            }
        });
    }

    /// Says something that happened `seconds` into a match.
    pub(super) fn say_at(&self, seconds: f64, line: impl Display) {
        self.say(format_args!("{seconds:6.1} s  {line}"));
    }

    pub fn progress(&self, done: u64, total: u64, unit: &'static str) {
        let before = self.bar.position();
        if done == before {
            return;
        }
        self.bar.set_length(total);
        self.bar.set_position(done);
        self.bar.set_message(unit);
        let stage = |done: u64| done * PROGRESS_LINES / total.max(1);
        if self.bar.is_hidden() && stage(done) > stage(before) {
            self.say(format_args!("-- {done} of {total} {unit}"));
        }
    }

    /// Prints a result, and gives the exit code for it.
    pub fn conclude(&self, report: &impl Report) -> Result<ExitCode, Failure> {
        self.bar.finish_and_clear();
        let text = match self.json {
            true => serde_json::to_string_pretty(report)
                .map_err(|error| Failure::Output(error.into()))?,
            false => printable_lines(&format!("\n{report}")),
        };
        match writeln!(io::stdout(), "{text}") {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Failure::Output(error)),
            _ if report.passed() => Ok(ExitCode::SUCCESS),
            _ => Ok(ExitCode::FAILURE),
        }
    }
}

/// Spells out whatever a terminal would obey instead of showing. Names and reasons are others' text.
pub(super) fn printable(text: &str) -> String {
    let turns_text = |it| matches!(it, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let show = |it: char| match it.is_control() || turns_text(it) {
        true => it.escape_default().to_string(),
        false => it.to_string(),
    };
    text.chars().map(show).collect()
}

/// The same, for text that has lines of its own.
pub(super) fn printable_lines(text: &str) -> String {
    Vec::from_iter(text.lines().map(printable)).join("\n")
}
