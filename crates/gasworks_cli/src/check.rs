//! `gasworks check`.

use std::path::PathBuf;

use gasworks::{ContentBuilder, Natives};
use serde_json::json;

use crate::Status;
use crate::console::{Console, counted};
use crate::diagnostic::Severity;
use crate::project::Project;

pub(crate) const EXAMPLES: &str = "\
Examples:
  gasworks check content/
  gasworks check content/ scenarios/ --deny-warnings --json

Exit status: 0 if all is well, 1 for a warning under --deny-warnings, 2 for a mistake.";

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Content and scenario files, folders of them, and packages
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Exit with status 1 if there is a warning
    #[arg(long)]
    deny_warnings: bool,
    /// Print the problems as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(options: &Options, natives: &Natives, console: &mut Console) -> Status {
    let project = Project::load(&options.paths, natives, ContentBuilder::check);
    let (errors, warnings) = (
        project.count(Severity::Error),
        project.count(Severity::Warning),
    );
    let status = match (errors, warnings) {
        (1.., _) => Status::BadInput,
        (0, 1..) if options.deny_warnings => Status::Failed,
        _ => Status::Passed,
    };
    if options.json {
        console.print_json(&json!({ "passed": status == Status::Passed, "file_count": project.file_count, "problems": project.diagnostics }));
    } else {
        console.report(&project.diagnostics);
        let (files, errors, warnings) = (
            counted(project.file_count, "file"),
            counted(errors, "error"),
            counted(warnings, "warning"),
        );
        console.print(format!("{files} checked: {errors}, {warnings}"));
    }
    status
}
