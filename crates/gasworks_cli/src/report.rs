//! How the commands that play scenarios end.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::Status;
use crate::console::Console;
use crate::diagnostic::{Diagnostic, Severity};

#[derive(Serialize)]
struct Report<'a, T> {
    passed: bool,
    #[serde(flatten)]
    results: T,
    problems: &'a BTreeSet<Diagnostic>,
}

pub(crate) fn has_errors(problems: &BTreeSet<Diagnostic>) -> bool {
    problems.iter().any(|it| it.severity == Severity::Error)
}

/// [`conclude_with`], for results that are a list of scenarios.
pub(crate) fn conclude<T: Serialize>(
    all_passed: bool,
    problems: &BTreeSet<Diagnostic>,
    json: Option<&[T]>,
    console: &mut Console,
) -> Status {
    let json = json.map(|scenarios| BTreeMap::from([("scenarios", scenarios)]));
    conclude_with(all_passed, problems, json, console)
}

/// Prints the problems and gives the exit status. With `json`, it prints those results and the
/// problems as one document.
pub(crate) fn conclude_with<T: Serialize>(
    all_passed: bool,
    problems: &BTreeSet<Diagnostic>,
    json: Option<T>,
    console: &mut Console,
) -> Status {
    let status = if has_errors(problems) {
        Status::BadInput
    } else if all_passed {
        Status::Passed
    } else {
        Status::Failed
    };
    match json {
        Some(results) => console.print_json(&Report {
            passed: status == Status::Passed,
            results,
            problems,
        }),
        None => console.report(problems),
    }
    status
}
