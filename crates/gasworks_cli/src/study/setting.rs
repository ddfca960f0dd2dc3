//! `--set` and `--sweep`, as they are typed.

use std::fmt;

use gasworks::{Content, Flaw};
use serde::Serialize;
use toml::Value;

pub(super) const MAX_CASES: usize = 100_000;

#[derive(Clone, PartialEq, Serialize)]
pub(crate) struct SettingValue(pub Value);

/// `PATH=VALUE`.
#[derive(Clone)]
pub(crate) struct Setting {
    pub path: String,
    pub value: SettingValue,
}

/// `PATH=VALUES`.
#[derive(Clone)]
pub(crate) struct Axis {
    pub path: String,
    values: Values,
}

#[derive(Clone)]
enum Values {
    Listed(Vec<SettingValue>),
    RowsOf(String),
}

impl SettingValue {
    /// What is no TOML is text, so that names and formulas need no quotes.
    fn parse(text: &str) -> Self {
        let text = text.trim();
        let number = || {
            text.parse()
                .ok()
                .filter(|it: &f64| it.is_finite())
                .map(Self::number)
        };
        let value = text.parse().ok().filter(|it: &Value| !it.is_datetime());
        value
            .map(Self)
            .or_else(number)
            .unwrap_or_else(|| Self(text.into()))
    }

    /// A whole one is an integer, since levels and counts must be.
    pub fn number(number: f64) -> Self {
        Self(match number.fract() == 0.0 && number.abs() < 1e15 {
            true => Value::Integer(number as i64),
            false => Value::Float(number),
        })
    }
}

impl fmt::Display for SettingValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Value::String(text) => text.fmt(f),
            other => other.fmt(f),
        }
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.path, self.value)
    }
}

fn split<'t>(text: &'t str, example: &str) -> Result<(String, &'t str), String> {
    let parts = text
        .split_once('=')
        .map(|(path, value)| (path.trim(), value.trim()));
    match parts.filter(|(path, value)| !path.is_empty() && !value.is_empty()) {
        // A name may be quoted, as it is in a file.
        Some((path, value)) => Ok((path.replace('"', ""), value)),
        None => Err(format!("expected a path and `=`, as in `{example}`")),
    }
}

impl Setting {
    pub fn parse(text: &str) -> Result<Self, String> {
        let (path, value) = split(text, "effects.Burn.duration=4")?;
        let value = SettingValue::parse(value);
        Ok(Self { path, value })
    }
}

impl Axis {
    pub fn parse(text: &str) -> Result<Self, String> {
        let (path, text) = split(text, "effects.Burn.duration=2..6:1")?;
        let values = if let Some(table) = text.strip_prefix("tables.") {
            Values::RowsOf(table.into())
        } else if let Some((from, rest)) = text.split_once("..") {
            Values::Listed(range(from, rest)?)
        } else {
            let bracketed = text.strip_prefix('[').and_then(|it| it.strip_suffix(']'));
            let list = |inside: &str| match format!("[{inside}]").parse() {
                Ok(Value::Array(values)) => Some(values.into_iter().map(SettingValue).collect()),
                _ => None,
            };
            let plain = || {
                bracketed
                    .unwrap_or(text)
                    .split(',')
                    .map(SettingValue::parse)
                    .collect()
            };
            Values::Listed(
                bracketed
                    .and_then(list)
                    .or_else(|| list(text))
                    .unwrap_or_else(plain),
            )
        };
        Ok(Self { path, values })
    }

    pub(super) fn values(&self, content: &Content) -> Result<Vec<SettingValue>, String> {
        let values = match &self.values {
            Values::Listed(values) => values.clone(),
            Values::RowsOf(name) => {
                let known: Vec<_> = content.tables().map(|it| it.name()).collect();
                let unknown = || Flaw::unknown_word("table", name, &known).to_string();
                let row = |name: &str| match name.parse::<f64>() {
                    Ok(number) if number.to_string() == name => SettingValue::number(number),
                    _ => SettingValue(name.into()),
                };
                content
                    .table(name)
                    .ok_or_else(unknown)?
                    .rows()
                    .map(row)
                    .collect()
            }
        };
        Some(values)
            .filter(|it| !it.is_empty())
            .ok_or("there is no value to run with".into())
    }
}

/// Both ends count. Without `:step`, the step is 1.
fn range(from: &str, rest: &str) -> Result<Vec<SettingValue>, String> {
    let (to, step) = rest.split_once(':').unwrap_or((rest, "1"));
    let number = |text: &str| {
        let number = text.trim().parse().ok().filter(|it: &f64| it.is_finite());
        number.ok_or_else(|| format!("`{text}` is not a number; a range is written `2..6:1`"))
    };
    let (from, to, step) = (
        number(from)?,
        number(to.trim_start_matches('='))?,
        number(step)?,
    );
    let steps = ((to - from) / step + 1e-9).floor();
    if step == 0.0 || steps < 0.0 {
        return Err(format!("steps of {step} never lead from {from} to {to}"));
    } else if steps >= MAX_CASES as f64 {
        return Err(format!("a sweep may have {MAX_CASES} values at most"));
    }
    // Three steps of 0.1 are 0.3, and not a hair more.
    let decimals = [from, step].map(|it| it.to_string().split('.').nth(1).map_or(0, str::len));
    let decimals = decimals[0].max(decimals[1]);
    let value = |index| {
        let exact = from + step * index as f64;
        SettingValue::number(format!("{exact:.decimals$}").parse().unwrap_or(exact))
    };
    Ok((0..=steps as usize).map(value).collect())
}
