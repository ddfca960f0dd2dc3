//! `gasworks schema`: JSON Schema, draft 7, for editors.
//!
//! It knows keys and types. Names, formulas and how keys bear on each other are left to `check`.

#[macro_use]
mod shape;

mod abilities;
mod content;
mod effects;
mod maps;
mod scenario;

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::Status;
use crate::console::Console;
use crate::diagnostic::Diagnostic;

pub(crate) const EXAMPLES: &str = "\
Examples:
  gasworks schema --output gasworks.schema.json

Keep the file outside your content folders. An editor with Taplo, such as VS Code with Even Better
TOML, then completes and checks each file that starts with a line like this:
  #:schema ../gasworks.schema.json";

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Write it to this file, and not to the standard output
    #[arg(long, short, value_name = "FILE.json")]
    output: Option<PathBuf>,
    /// It is JSON anyway.
    #[arg(long, hide = true)]
    json: bool,
}

pub(crate) fn run(options: &Options, console: &mut Console) -> Status {
    let Some(path) = &options.output else {
        console.print_json(&schema());
        return Status::Passed;
    };
    let written = match path
        .extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("json"))
    {
        true => crate::output::write(
            path,
            format!("{:#}\n", schema()).as_bytes(),
            &BTreeSet::new(),
        ),
        false => Err(Diagnostic::about(
            path.display(),
            "the schema's file must end in `.json`",
        )),
    };
    let problem = written.err();
    console.report(&problem);
    problem.map_or(Status::Passed, |_| Status::BadInput)
}

fn schema() -> Value {
    let mut schema = content::file();
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!("Gasworks content and scenarios");
    schema["definitions"] = json!({
        "formula": { "type": ["number", "boolean", "string"] },
        "query": content::query(),
        "requirement": content::requirement(),
        "effect_filter": effects::filter(),
        "grant": abilities::grant(),
        "step": abilities::step(),
        "entry": scenario::entry(),
    });
    schema
}
