//! Where results and mistakes are written.

use std::fmt::Display;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::time::Duration;

use annotate_snippets::Renderer;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use crate::Status;
use crate::diagnostic::Diagnostic;

pub(crate) struct Console<'a> {
    out: &'a mut dyn Write,
    err: &'a mut dyn Write,
    renderer: Renderer,
    /// The streams are the process's own, so a terminal may be watching.
    shows_progress: bool,
    /// The first write that failed. The run goes on, so that its status is right even under `| head`.
    failure: Option<io::Error>,
}

impl<'a> Console<'a> {
    pub fn plain(out: &'a mut dyn Write, err: &'a mut dyn Write) -> Self {
        Self {
            out,
            err,
            renderer: Renderer::plain(),
            shows_progress: false,
            failure: None,
        }
    }

    /// In colour, if a person is watching and has not set `NO_COLOR`.
    pub fn for_process(out: &'a mut dyn Write, err: &'a mut dyn Write) -> Self {
        let wanted = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let coloured = wanted && io::stdout().is_terminal() && io::stderr().is_terminal();
        Self {
            renderer: if coloured {
                Renderer::styled()
            } else {
                Renderer::plain()
            },
            shows_progress: true,
            ..Self::plain(out, err)
        }
    }

    /// A bar on a terminal's error stream, which goes when it is dropped.
    pub fn progress(&self, length: u64, template: &str) -> ProgressBar {
        match ProgressStyle::with_template(template) {
            Ok(style) if self.shows_progress => ProgressBar::new(length)
                .with_style(style)
                .with_finish(ProgressFinish::AndClear),
            _ => ProgressBar::hidden(),
        }
    }

    pub fn spinner(&self, doing: &str) -> ProgressBar {
        let spinner = self.progress(0, &format!("{{spinner}} {doing}, {{elapsed}}"));
        if !spinner.is_hidden() {
            spinner.enable_steady_tick(Duration::from_millis(100));
        }
        spinner
    }

    pub fn print(&mut self, line: impl Display) {
        self.write(|out| writeln!(out, "{line}"));
    }

    /// Prints rows in columns. The first `labels` of those are set left, and the rest right.
    pub fn print_table(&mut self, rows: &[Vec<String>], labels: usize) {
        let mut widths = Vec::new();
        for row in rows {
            widths.resize(widths.len().max(row.len()), 0);
            for (width, cell) in widths.iter_mut().zip(row) {
                *width = cell.chars().count().max(*width);
            }
        }
        for row in rows {
            let cells = row.iter().zip(&widths).enumerate();
            let line: String = cells
                .map(|(column, (cell, &width))| match column < labels {
                    true => format!("  {cell:<width$}"),
                    false => format!("  {cell:>width$}"),
                })
                .collect();
            self.print(printable(line.trim_end()));
        }
    }

    pub fn print_json(&mut self, value: &impl Serialize) {
        self.write(|out| serde_json::to_writer_pretty(out, value).map_err(io::Error::from));
        self.print("");
    }

    /// Shows a failed expectation, which is a result.
    pub fn print_diagnostic(&mut self, diagnostic: &Diagnostic) {
        self.print(diagnostic.render(&self.renderer) + "\n");
    }

    /// Shows mistakes in the input.
    pub fn report<'d>(&mut self, diagnostics: impl IntoIterator<Item = &'d Diagnostic>) {
        for diagnostic in diagnostics {
            self.complain(diagnostic.render(&self.renderer) + "\n");
        }
    }

    pub fn complain(&mut self, line: impl Display) {
        self.write(|out| out.flush());
        // There is nowhere left to report a failure to.
        let _ = writeln!(self.err, "{line}");
    }

    pub fn finish(mut self) -> Status {
        self.write(|out| out.flush());
        let Some(error) = self
            .failure
            .as_ref()
            .filter(|error| error.kind() != ErrorKind::BrokenPipe)
        else {
            return Status::Passed;
        };
        self.complain(format!("error: cannot write the output: {error}"));
        Status::BadInput
    }

    fn write(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
        if self.failure.is_none() {
            self.failure = write(self.out).err();
        }
    }
}

/// "1 file" and "2 files".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A file's control characters must not reach a terminal.
pub(crate) fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
