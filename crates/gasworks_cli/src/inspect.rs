//! `gasworks inspect`.

use std::path::{Path, PathBuf};

use gasworks::package::{Asset, Package};
use gasworks::unreal::UnrealFile;
use gasworks::{Content, ContentErrors, Natives, Problem};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::Status;
use crate::console::{Console, printable};
use crate::diagnostic::{Diagnostic, Severity};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gasworks inspect game.gwpack
  gasworks inspect slot1.sav
  gasworks inspect Config/DefaultGameplayTags.ini --json")]
pub(crate) struct Options {
    /// A package, a save, or one of Unreal's `.ini`, `.csv` or `.json` files
    file: PathBuf,
    /// Print it as JSON
    #[arg(long)]
    json: bool,
}

/// What a file holds, as JSON and as lines for a person.
struct Findings {
    json: Value,
    lines: Vec<String>,
    warnings: Vec<Diagnostic>,
}

type Outcome = Result<Findings, Vec<Diagnostic>>;

pub(crate) fn run(options: &Options, natives: &Natives, console: &mut Console) -> Status {
    let outcome = inspect(&options.file, natives);
    let status = outcome
        .as_ref()
        .map_or(Status::BadInput, |_| Status::Passed);
    match outcome {
        Ok(mut findings) if options.json => {
            findings.json["problems"] = json!(findings.warnings);
            console.print_json(&findings.json);
        }
        Ok(Findings {
            lines, warnings, ..
        }) => {
            lines.iter().for_each(|line| console.print(printable(line)));
            console.report(&warnings);
        }
        Err(problems) => {
            if options.json {
                console.print_json(&json!({ "passed": false, "problems": problems }));
            }
            console.report(&problems);
        }
    }
    status
}

fn inspect(path: &Path, natives: &Natives) -> Outcome {
    let mistake = |why: String| vec![Diagnostic::about(path.display(), why)];
    if path.is_dir() {
        Err(mistake(
            "this is a folder; `inspect` reads one file, and `check` reads a folder".into(),
        ))
    } else if Package::is_at(path) {
        let package = Package::open(path).map_err(|error| mistake(error.to_string()))?;
        Ok(of_package(&package, natives))
    } else {
        let file = UnrealFile::open(path).map_err(|errors| Diagnostic::all(&errors))?;
        Ok(of_unreal_file(&file))
    }
}

/// Content that does not load by itself is only warned of, as it may build on another package.
fn of_package(package: &Package, natives: &Natives) -> Findings {
    let content = Content::builder()
        .package(package)
        .natives(natives.clone())
        .check();
    let hash = content
        .as_ref()
        .ok()
        .map(|content| content.hash().to_string());
    let mut lines = vec![format!(
        "package, format {}, checksum verified",
        Package::VERSION
    )];
    lines.extend(hash.iter().map(|hash| format!("content hash {hash}")));
    let files = package
        .sources()
        .map(|(name, text)| format!("{name}  {} bytes", text.len()));
    section(&mut lines, "files", files);
    let mut objects = Vec::new();
    for (name, asset) in package.assets() {
        list_objects(name, ':', asset, &mut objects);
    }
    section(&mut lines, "assets", objects);
    let files = package
        .sources()
        .map(|(name, text)| json!({ "name": name, "bytes": text.len() }));
    let json = json!({
        "kind": "package",
        "version": Package::VERSION,
        "content_hash": hash,
        "files": files.collect::<Vec<_>>(),
        "assets": package.assets().map(asset_json).collect::<Vec<_>>(),
    });
    let problems = content
        .as_ref()
        .map_or_else(ContentErrors::problems, Content::warnings);
    Findings {
        json,
        lines,
        warnings: warnings(problems),
    }
}

fn list_objects(path: &str, separator: char, asset: &Asset, lines: &mut Vec<String>) {
    lines.push(format!(
        "{path}  {}, {} bytes",
        asset.kind(),
        asset.bytes().len()
    ));
    for (name, object) in asset.sub_objects() {
        list_objects(&format!("{path}{separator}{name}"), '.', object, lines);
    }
}

fn asset_json((name, asset): (&str, &Asset)) -> Value {
    let objects: Vec<_> = asset.sub_objects().map(asset_json).collect();
    json!({ "name": name, "kind": asset.kind(), "bytes": asset.bytes().len(), "sub_objects": objects })
}

fn of_unreal_file(file: &UnrealFile) -> Findings {
    let redirects = file
        .redirects()
        .map(|(old, new)| json!({ "old": old, "new": new }));
    let json = json!({
        "kind": "unreal",
        "tags": file.tags(),
        "redirects": redirects.collect::<Vec<_>>(),
        "curves": by_name(file.curves()),
        "attributes": by_name(file.attributes()),
        "settings": file.settings(),
    });
    let mut lines = Vec::new();
    section(
        &mut lines,
        "tags",
        file.tags().into_iter().map(String::from),
    );
    section(
        &mut lines,
        "redirects",
        file.redirects().map(|(old, new)| format!("{old} -> {new}")),
    );
    section(&mut lines, "curves", file.curves().map(curve_line));
    for heading in ["attributes", "settings"] {
        section(&mut lines, heading, members(&json[heading]));
    }
    if lines.is_empty() {
        lines.push("no tags, redirects, curves, attributes or project settings".into());
    }
    Findings {
        json,
        lines,
        warnings: warnings(file.warnings()),
    }
}

/// By way of text, so that `0.05` does not gain the digits of a wider number.
fn by_name<'n>(rows: impl Iterator<Item = (&'n str, impl Serialize)>) -> Map<String, Value> {
    let exact = |row| serde_json::to_string(&row).and_then(|text| text.parse());
    rows.map(|(name, row)| (name.into(), exact(row).unwrap_or_default()))
        .collect()
}

fn curve_line((name, keys): (&str, &[[f32; 2]])) -> String {
    let keys: Vec<_> = keys
        .iter()
        .map(|[level, value]| format!("{level}: {value}"))
        .collect();
    format!("{name}  {}", keys.join(", "))
}

/// An object's members that are set, each as its name and its value.
fn members(object: &Value) -> Vec<String> {
    fn plain(value: &Value) -> String {
        match value {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join("; "),
            Value::Object(_) => members(value).join(", "),
            other => other.to_string(),
        }
    }
    let members = object.as_object().into_iter().flatten();
    members
        .map(|(name, value)| (name, plain(value)))
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| format!("{name}: {value}"))
        .collect()
}

fn section(lines: &mut Vec<String>, heading: &str, items: impl IntoIterator<Item = String>) {
    let items: Vec<_> = items.into_iter().map(|item| format!("  {item}")).collect();
    if !items.is_empty() {
        lines.push(format!("{heading} ({})", items.len()));
        lines.extend(items);
    }
}

fn warnings(problems: &[Problem]) -> Vec<Diagnostic> {
    let warning = |problem| Diagnostic::of(problem, Severity::Warning, &[]);
    problems.iter().map(warning).collect()
}
