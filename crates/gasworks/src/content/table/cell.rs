//! What the text of a cell means.

use serde_json::Value as Json;

use crate::content::node::{Entry, Location, Node, Value};
use crate::unreal::ini::quoted;
use crate::unreal::number::{self, DecimalMark};

/// Excel's limit.
const MAX_CELL_BYTES: usize = 32_767;
const MAX_DEPTH: usize = 16;

/// `None` for a cell that is blank. The error says why it cannot be used.
pub(super) type Reading = Result<Option<Value>, String>;

pub(super) struct CellReader {
    pub at: Location,
    pub mark: Option<DecimalMark>,
    pub is_json: bool,
}

impl CellReader {
    pub fn read(&self, text: &str) -> Reading {
        if text.len() > MAX_CELL_BYTES {
            return Err(format!("a cell may be {MAX_CELL_BYTES} bytes long at most"));
        }
        if let Some(why) = why_spoilt(text) {
            return Err(why);
        }
        if self.is_json
            && text.starts_with(['{', '['])
            && let Ok(json) = serde_json::from_str(text)
        {
            return self.json(json, 0);
        }
        if text.starts_with('(') && (is_struct(text) || is_list(text)) {
            return match self.compound(text, 0)? {
                (value, "") => Ok(value),
                (_, rest) => Err(format!("`{rest}` stands after the closing bracket")),
            };
        }
        plain(text, self.mark)
    }

    fn node(&self, value: Value) -> Node {
        Node { value, at: self.at }
    }

    /// `(A=1,B=2)` or `(1,2)`, and what follows it.
    fn compound<'t>(
        &self,
        text: &'t str,
        depth: usize,
    ) -> Result<(Option<Value>, &'t str), String> {
        check_depth(depth)?;
        let (mut rest, mut members, mut items) = (text[1..].trim_start(), Vec::new(), Vec::new());
        while !rest.starts_with(')') {
            let key = key_of(rest);
            let value;
            (value, rest) = self.member(key.map_or(rest, |(_, after)| after), depth)?;
            match key {
                Some((key, _)) => members.extend(value.map(|it| (key.to_string(), it))),
                None => items.extend(value.map(|it| self.node(it))),
            }
            rest = match rest.trim_start() {
                after if after.starts_with(')') => after,
                after => after.strip_prefix(',').ok_or(UNCLOSED)?.trim_start(),
            };
        }
        let value = match (members.is_empty(), items.is_empty()) {
            (true, true) => None,
            (true, false) => Some(Value::List(items)),
            (false, true) => self.structure(members)?,
            (false, false) => {
                return Err("each member of a struct needs a name, as in `(A=1,B=2)`".into());
            }
        };
        Ok((value, rest[1..].trim_start()))
    }

    fn member<'t>(&self, text: &'t str, depth: usize) -> Result<(Option<Value>, &'t str), String> {
        if text.starts_with('(') {
            return self.compound(text, depth + 1);
        }
        if let Some(inside) = text.strip_prefix('"') {
            let (value, rest) = quoted(inside);
            return Ok((word(value), rest));
        }
        if let Some((value, rest)) = localised(text) {
            return Ok((word(value), rest));
        }
        let (value, rest) = text.split_at(text.find([',', ')']).ok_or(UNCLOSED)?);
        Ok((plain(value.trim(), Some(DecimalMark::Point))?, rest))
    }

    fn json(&self, json: Json, depth: usize) -> Reading {
        check_depth(depth)?;
        Ok(match json {
            Json::Null => None,
            Json::Bool(flag) => Some(Value::Flag(flag)),
            Json::Number(number) => number.as_f64().map(Value::Number),
            Json::String(text) => plain(text.trim(), Some(DecimalMark::Point))?,
            Json::Array(items) => {
                let mut nodes = Vec::new();
                for item in items {
                    nodes.extend(self.json(item, depth + 1)?.map(|it| self.node(it)));
                }
                (!nodes.is_empty()).then_some(Value::List(nodes))
            }
            Json::Object(object) => {
                let mut members = Vec::new();
                for (key, member) in object {
                    members.extend(self.json(member, depth + 1)?.map(|it| (key, it)));
                }
                self.structure(members)?
            }
        })
    }

    /// Unreal's tag is its name, and its container of tags is a list of them.
    fn structure(&self, mut members: Vec<(String, Value)>) -> Reading {
        members.sort_by(|a, b| a.0.cmp(&b.0));
        if let Some([(key, _), _]) = members.array_windows().find(|[a, b]| a.0 == b.0) {
            return Err(format!("this struct has `{key}` twice"));
        }
        let keys: Vec<_> = members.iter().map(|(key, _)| key.as_str()).collect();
        if let [] | ["TagName"] | ["GameplayTags"] | ["GameplayTags", "ParentTags"] = keys[..] {
            return Ok(members.into_iter().next().map(|(_, value)| value));
        }
        let entry = |(key, value)| Entry {
            key,
            at: self.at,
            node: self.node(value),
        };
        Ok(Some(Value::Table(members.into_iter().map(entry).collect())))
    }
}

const UNCLOSED: &str = "a bracket or a quote is not closed, or a comma is missing";

fn check_depth(depth: usize) -> Result<(), String> {
    match depth {
        ..MAX_DEPTH => Ok(()),
        _ => Err(format!(
            "structs and lists may nest {MAX_DEPTH} deep at most"
        )),
    }
}

/// The name before an `=`, and what follows that.
fn key_of(text: &str) -> Option<(&str, &str)> {
    let is_name = |letter: char| letter.is_alphanumeric() || "_. []".contains(letter);
    let rest = text.trim_start_matches(is_name);
    let value = rest.strip_prefix('=').filter(|it| !it.starts_with('='))?;
    Some((text[..text.len() - rest.len()].trim(), value.trim_start()))
}

fn is_struct(text: &str) -> bool {
    key_of(text.trim_start_matches(['(', ' '])).is_some()
}

/// A formula may stand in brackets too, as `(Strength + 2)` or `(A)*(B)` does.
fn is_list(text: &str) -> bool {
    let inside = text[1..].strip_suffix(')');
    inside.is_some_and(|it| {
        it.contains('"')
            || !(it.contains(['+', '*', '/', '<', '>', '=', '^']) || it.contains(" - "))
    })
}

fn plain(text: &str, mark: Option<DecimalMark>) -> Reading {
    let percentage = text.strip_suffix('%').map(str::trim_end);
    let numeral = percentage.unwrap_or(text);
    if number::is_numeral(numeral) {
        let number = number::parse(numeral, mark)?;
        // Dividing would make 7% a hair more than 0.07.
        let hundredth = || format!("{number}e-2").parse().unwrap_or(number / 100.0);
        return Ok(Some(Value::Number(
            percentage.map_or(number, |_| hundredth()),
        )));
    }
    Ok(match text.to_ascii_lowercase().as_str() {
        "true" => Some(Value::Flag(true)),
        "false" => Some(Value::Flag(false)),
        _ => word(localised(text).map_or_else(|| text.into(), |(it, _)| it)),
    })
}

/// `None` is Unreal's empty name.
fn word(text: String) -> Option<Value> {
    (!matches!(&*text, "" | "None")).then(|| Value::Text(text.replace("\r\n", "\n")))
}

/// The text of `NSLOCTEXT("Space", "Key", "Text")` or `INVTEXT("Text")`, and what follows it.
fn localised(text: &str) -> Option<(String, &str)> {
    let mut macros = ["NSLOCTEXT(", "LOCTEXT(", "INVTEXT("].into_iter();
    let mut rest = macros.find_map(|name| text.strip_prefix(name))?;
    loop {
        let (last, after) = quoted(rest.trim_start().strip_prefix('"')?);
        match after.trim_start().strip_prefix(')') {
            Some(after) => return Some((last, after)),
            None => rest = after.trim_start().strip_prefix(',')?,
        }
    }
}

/// What a spreadsheet leaves in place of a value.
fn why_spoilt(text: &str) -> Option<String> {
    let is_error = text.strip_prefix('#').is_some_and(|code| {
        let is_shouted = !code.contains(|letter: char| letter.is_lowercase() || letter == ' ');
        is_shouted
            && (code.ends_with(['!', '?'])
                || matches!(code, "N/A" | "NV")
                || code.starts_with("##"))
    });
    let why = if is_error || text.starts_with("Err:") {
        "is a spreadsheet's error; mend its formula"
    } else if text.starts_with('=') {
        "is a spreadsheet's formula without its result; open the file in a spreadsheet, and save it again"
    } else if is_date(text) {
        "looks like a date; format the cell as a number, and type it again"
    } else if is_range(text) {
        "would be read as a difference; for a range, use two columns or `(Min=2,Max=4)`"
    } else if text.contains(char::REPLACEMENT_CHARACTER) {
        "is not UTF-8; save the file as UTF-8"
    } else {
        return None;
    };
    Some(format!("`{text}` {why}"))
}

fn is_range(text: &str) -> bool {
    let ends = text.split_once(['-', '–']).map(|(from, to)| [from, to]);
    let is_number = |end: &&str| number::is_numeral(end.trim().trim_end_matches('%'));
    ends.is_some_and(|ends| ends.iter().all(is_number))
}

/// As a formula, `2026-01-05` would be 2020.
fn is_date(text: &str) -> bool {
    let day = text.split([' ', 'T']).next().unwrap_or(text);
    let is_date_by = |separator| {
        let parts: Vec<_> = day.split(separator).collect();
        let is_part = |part: &&str| {
            (1..=4).contains(&part.len()) && part.bytes().all(|it| it.is_ascii_digit())
        };
        parts.len() == 3 && parts.iter().all(is_part) && parts[1].len() <= 2
    };
    ['-', '/', '.'].into_iter().any(is_date_by)
}
