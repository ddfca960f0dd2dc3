//! Tags, redirects, curves and settings, in one form for Unreal's files and for packages.

use std::path::Path;

use gasworks::unreal::UnrealFile;
use gasworks::{Content, ContentErrors, CurveId, DataTable, ProjectSettings, Tag};
use serde::Serialize;
use serde_json::{Value, json};

use super::Findings;

/// One of Unreal's kinds if it is that, and otherwise a table with the game's own columns.
pub(super) fn of_file(path: &Path) -> Result<Findings, ContentErrors> {
    let is_table = !path
        .extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("ini"));
    let is_of_no_kind = |errors: &ContentErrors| errors.problems().iter().all(|it| it.line() == 0);
    let has_place = |errors: &ContentErrors| !is_of_no_kind(errors);
    match UnrealFile::read(path) {
        Err(errors) if is_table && is_of_no_kind(&errors) => match DataTable::read_all(path) {
            Ok(tables) => Ok(of_tables(&tables)),
            Err(own) => Err(Some(own).filter(has_place).unwrap_or(errors)),
        },
        read => Ok(of_unreal_file(&read?)),
    }
}

pub(super) fn of_tables(tables: &[DataTable]) -> Findings {
    let mut findings = Findings {
        json: json!({ "kind": "tables", "tables": {} }),
        ..Findings::default()
    };
    for table in tables {
        let cells = |row| {
            by_name(
                table
                    .columns()
                    .filter_map(|it| Some((it, table.cell(row, it)?))),
            )
        };
        let line = |row| {
            let cells = table
                .columns()
                .filter_map(|it| Some(format!("{it}: {}", json!(table.cell(row, it)?))));
            format!("{row}  {}", cells.collect::<Vec<_>>().join(", "))
        };
        findings.warn(table.warnings());
        findings.section(table.name(), table.rows().map(line));
        findings.json["tables"][table.name()] = by_name(table.rows().map(|row| (row, cells(row))));
    }
    findings
}

fn of_unreal_file(file: &UnrealFile) -> Findings {
    let mut findings = Findings {
        json: json!({ "kind": "unreal" }),
        ..Findings::default()
    };
    add_tags(&mut findings, file.tags(), file.redirects().collect());
    add_curves(
        &mut findings,
        file.curves_f64()
            .map(|(name, keys)| (name, keys.into()))
            .collect(),
    );
    add_members(&mut findings, "attributes", by_name(file.attributes_f64()));
    add_members(&mut findings, "settings", json!(file.settings()));
    if findings.lines.is_empty() {
        findings
            .lines
            .push("no tags, redirects, curves, attributes or project settings".into());
    }
    findings.warn(file.warnings());
    findings
}

pub(super) fn add_content(findings: &mut Findings, content: &Content) {
    let tags = content.all::<Tag>().map(|tag| content.name(tag));
    add_tags(findings, tags.collect(), content.redirects().collect());
    let curve = |curve| (content.name(curve), content.curve_keys_f64(curve).collect());
    add_curves(findings, content.all::<CurveId>().map(curve).collect());
    add_members(findings, "settings", settings(content.project()));
    findings.warn(content.warnings());
}

fn settings(project: &ProjectSettings) -> Value {
    let mode = |(name, mode): (&str, &str)| json!({ "name": name, "game_mode": mode });
    json!({
        "default_map": project.default_map(),
        "server_default_map": project.server_default_map(),
        "default_game_mode": project.default_mode(),
        "server_default_game_mode": project.server_default_mode(),
        "map_prefixes": project.map_prefixes().map(mode).collect::<Vec<_>>(),
        "class_aliases": project.mode_aliases().map(mode).collect::<Vec<_>>(),
        "max_players": project.max_players(),
        "max_spectators": project.max_spectators(),
        "online_subsystem": project.online_subsystem(),
    })
}

fn add_tags(findings: &mut Findings, tags: Vec<&str>, redirects: Vec<(&str, &str)>) {
    let redirect = |(old, new): &(&str, &str)| json!({ "old": old, "new": new });
    findings.json["tags"] = json!(tags);
    findings.json["redirects"] = redirects.iter().map(redirect).collect();
    findings.section("tags", tags.into_iter().map(String::from));
    findings.section(
        "redirects",
        redirects.iter().map(|(old, new)| format!("{old} -> {new}")),
    );
}

fn add_curves(findings: &mut Findings, curves: Vec<(&str, Vec<[f64; 2]>)>) {
    let line = |(name, keys): &(&str, Vec<[f64; 2]>)| {
        let keys: Vec<_> = keys
            .iter()
            .map(|[level, value]| format!("{level}: {value}"))
            .collect();
        format!("{name}  {}", keys.join(", "))
    };
    findings.section("curves", curves.iter().map(line));
    findings.json["curves"] = by_name(curves.into_iter());
}

fn add_members(findings: &mut Findings, heading: &str, object: Value) {
    findings.section(heading, members(&object));
    findings.json[heading] = object;
}

fn by_name<'n>(rows: impl Iterator<Item = (&'n str, impl Serialize)>) -> Value {
    rows.map(|(name, row)| (name, json!(row))).collect()
}

/// An object's members that are set, each as its name and its value.
fn members(object: &Value) -> Vec<String> {
    let members = object.as_object().into_iter().flatten();
    members
        .map(|(name, value)| (name, plain(value)))
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| format!("{name}: {value}"))
        .collect()
}

fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(modes) => {
            let mode =
                |mode: &Value| format!("{} -> {}", plain(&mode["name"]), plain(&mode["game_mode"]));
            modes.iter().map(mode).collect::<Vec<_>>().join(", ")
        }
        Value::Object(_) => members(value).join(", "),
        other => other.to_string(),
    }
}
