//! `gasworks inspect`.

mod data;
mod package;
mod save;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use gasworks::package::Package;
use gasworks::save::{Encoding, MAX_BYTES, Save};
use gasworks::{DataTable, Natives, Problem};

use serde_json::{Value, json};

use crate::Status;
use crate::console::{Console, printable};
use crate::diagnostic::{Diagnostic, Severity};
use crate::files::{is_unreals, is_workbook};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gasworks inspect game.gwpack
  gasworks inspect slot1.sav
  gasworks inspect Config/DefaultGameplayTags.ini --json")]
pub(crate) struct Options {
    /// A package, a save, a workbook, or an `.ini`, `.csv`, `.tsv` or `.json` file
    file: PathBuf,
    /// Print it as JSON
    #[arg(long)]
    json: bool,
}

/// What a small JSON object takes in memory.
const JSON_OBJECT: usize = 750;

/// What a file holds, as a JSON object and as lines for a person.
#[derive(Default)]
struct Findings {
    json: Value,
    lines: Vec<String>,
    warnings: Vec<Diagnostic>,
}

impl Findings {
    fn section(&mut self, heading: &str, items: impl IntoIterator<Item = String>) {
        let items: Vec<_> = items.into_iter().map(|item| format!("  {item}")).collect();
        if !items.is_empty() {
            self.lines.push(format!("{heading} ({})", items.len()));
            self.lines.extend(items);
        }
    }

    fn warn(&mut self, problems: &[Problem]) {
        let warning = |problem| Diagnostic::of(problem, Severity::Warning, &[]);
        self.warnings.extend(problems.iter().map(warning));
    }
}

pub(crate) fn run(options: &Options, natives: &Natives, console: &mut Console) -> Status {
    let mut findings = match inspect(options, natives) {
        Ok(findings) => findings,
        Err(problems) => {
            if options.json {
                console.print_json(&json!({ "passed": false, "problems": problems }));
            } else {
                console.report(&problems);
            }
            return Status::BadInput;
        }
    };
    if options.json {
        findings.json["passed"] = json!(true);
        findings.json["problems"] = json!(findings.warnings);
        console.print_json(&findings.json);
    } else {
        findings
            .lines
            .iter()
            .for_each(|line| console.print(printable(line)));
        console.report(&findings.warnings);
    }
    Status::Passed
}

fn inspect(options: &Options, natives: &Natives) -> Result<Findings, Vec<Diagnostic>> {
    let path = &*options.file;
    let mistake = |why: &dyn std::fmt::Display| vec![Diagnostic::about(path.display(), why)];
    if path.metadata().map_err(|error| mistake(&error))?.is_dir() {
        Err(mistake(
            &"this is a folder; `inspect` reads one file, and `check` reads a folder",
        ))
    } else if Package::is_at(path) {
        let package = Package::read(path).map_err(|error| mistake(&error))?;
        package::findings(&package, natives).map_err(|error| mistake(&error))
    } else if is_save(path).map_err(|error| mistake(&error))? {
        let save = Save::read(path).map_err(|error| mistake(&error))?;
        save::findings(save, options.json).map_err(|error| mistake(&error))
    } else if is_workbook(path) {
        let tables = DataTable::read_all(path).map_err(|errors| Diagnostic::all(&errors))?;
        Ok(data::of_tables(&tables))
    } else if is_unreals(path) {
        data::of_file(path).map_err(|errors| Diagnostic::all(&errors))
    } else {
        Err(mistake(
            &"this is not a package, a save, or one of Unreal's `.ini`, `.csv`, `.tsv` or `.json` files; `check` reads TOML, and Unreal's editor exports a table's `.uasset` as CSV",
        ))
    }
}

/// By its name too, so that one whose start is damaged gets a save's error.
fn is_save(path: &Path) -> io::Result<bool> {
    let mut bytes = Vec::new();
    File::open(path)?
        .take(MAX_BYTES as u64)
        .read_to_end(&mut bytes)?;
    Ok(Encoding::of(&bytes).is_some() || path.extension().is_some_and(|found| found == "sav"))
}
