//! A scenario and its content with some values changed.

use gasworks::grammar::{Key, PathStep, follow};
use gasworks::{Content, Flaw};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Problems, Setting};
use crate::diagnostic::{Diagnostic, Severity};
use crate::project::{Staging, Suite};
use crate::scenario::keys::{ActorKey, ScenarioKey, SettingKey};
use crate::scenario::{self, Mistake};

/// The name of the patch that the settings become.
const COMMAND_LINE: &str = "the command line";

type Node<'a> = Spanned<DeValue<'a>>;

/// The suite has that one scenario. Of two settings with one path, the later counts.
pub(crate) fn revised(
    Staging { suite, scenario }: Staging,
    settings: &[Setting],
) -> Result<Suite, Problems> {
    let is_last = |&(index, it): &(usize, &Setting)| {
        settings[index + 1..]
            .iter()
            .all(|later| later.path != it.path)
    };
    let settings = settings
        .iter()
        .enumerate()
        .filter(is_last)
        .map(|(_, it)| it);
    let is_of_content = |it: &&Setting| it.path.contains('.') && !it.path.starts_with("scenario.");
    let (of_content, of_scenario): (Vec<_>, Vec<_>) = settings.partition(is_of_content);
    let content = patched(suite, &of_content)?;

    let values: Vec<_> = of_scenario
        .iter()
        .map(|it| it.value.0.to_string())
        .collect();
    let mut root = suite.file.parse().map_err(|problem| [problem])?;
    let Some(table) = root.get_mut("scenario") else {
        return Err([Diagnostic::about(
            &suite.file.name,
            "there is no `[scenario]`",
        )]
        .into());
    };
    let variant = scenario.variant.as_deref();
    for (setting, value) in of_scenario.iter().zip(&values) {
        let value = DeValue::parse(value).map_err(|error| Flaw::from(error.message()));
        let set = value
            .and_then(|value| set_in_scenario(table, variant, &setting.path, placeless(value)));
        set.map_err(|flaw| [Diagnostic::of_command_line(format!("{setting}: {flaw}"))])?;
    }
    if let Some(variants) = member(table, ScenarioKey::Variants.name()).and_then(members) {
        *variants = std::mem::take(variants)
            .into_iter()
            .filter(|(name, _)| Some(&**name.get_ref()) == variant)
            .collect();
    }
    let changes = || {
        of_content
            .iter()
            .chain(&of_scenario)
            .map(|it| it.to_string())
            .collect::<Vec<_>>()
            .join(", ")
    };
    let place = |Mistake { span, message }| match span.is_empty() {
        true => Diagnostic::of_command_line(format!("{}: {message}", changes())),
        false => Diagnostic::at(&suite.file, span, format!("with {}: {message}", changes())),
    };
    let scenarios = scenario::read(table, &content);
    let scenarios =
        scenarios.map_err(|mistakes| mistakes.into_iter().map(place).collect::<Problems>())?;
    Ok(Suite {
        file: suite.file.clone(),
        content,
        builder: None,
        scenarios,
    })
}

/// The settings become a patch above all others.
fn patched(suite: &Suite, settings: &[&Setting]) -> Result<Content, Problems> {
    let Some(builder) = suite.builder.clone().filter(|_| !settings.is_empty()) else {
        return Ok(suite.content.clone());
    };
    let line = |it: &&Setting| format!("{} = {}\n", toml::Value::from(&*it.path), it.value.0);
    let patch = format!(
        "[patch]\nlayer = {}\n{}",
        i32::MAX,
        settings.iter().map(line).collect::<String>()
    );
    builder.toml(COMMAND_LINE, patch).build().map_err(|errors| {
        let problem = |it: &gasworks::Problem| match it.file() {
            COMMAND_LINE => {
                let setting = it
                    .line()
                    .checked_sub(3)
                    .and_then(|index| settings.get(index));
                let subject = setting.map(|it| format!("{it}: ")).unwrap_or_default();
                Diagnostic::of_command_line(format!("{subject}{}", it.message()))
            }
            _ => Diagnostic::of(it, Severity::Error, &[]),
        };
        errors.problems().iter().map(problem).collect()
    })
}

/// A name alone is a parameter. A key is changed in the variant, if that has it.
fn set_in_scenario<'a>(
    shared: &mut Node<'a>,
    variant: Option<&str>,
    path: &str,
    value: Node<'a>,
) -> Result<(), Flaw> {
    let parameters = SettingKey::Parameters.name();
    let path = path
        .strip_prefix("scenario.")
        .map_or_else(|| format!("{parameters}.{path}"), String::from);
    let (key, name) = path.split_once('.').unwrap_or((&path, ""));
    if key == ScenarioKey::Content.name() {
        return Err("the content is loaded by then; name other files as arguments".into());
    }
    let variants = ScenarioKey::Variants.name();
    let own = variant.and_then(|name| shared.get_ref().get(variants)?.get_ref().get(name));
    let keys_of = |layer: &Node| {
        let table = layer
            .get_ref()
            .get(parameters)
            .and_then(|it| it.get_ref().as_table());
        table
            .into_iter()
            .flatten()
            .map(|(name, _)| name.get_ref().to_string())
            .collect::<Vec<_>>()
    };
    let is_own = own.is_some_and(|it| match key == parameters {
        true => keys_of(it).iter().any(|it| it == name),
        false => it.get_ref().get(key).is_some(),
    });
    let known = [keys_of(shared), own.map(keys_of).unwrap_or_default()].concat();
    if key == parameters && !known.iter().any(|it| it == name) {
        let known: Vec<_> = known.iter().map(String::as_str).collect();
        let unknown = Flaw::unknown_word("parameter", name, &known);
        return Err(format!(
            "{unknown} (a path has dots, as in `scenario.until` or `effects.Burn.duration`)"
        )
        .into());
    }
    let steps = variant
        .filter(|_| is_own)
        .map(|name| [variants, name].map(|it| PathStep::Key(it.into())));
    let layer =
        descend(shared, steps.as_ref().map_or(&[], |it| it)).ok_or("there is no such variant")?;
    set(layer, &path, value)
}

/// A key that is not written is added, for the reader to check.
fn set<'a>(root: &mut Node<'a>, path: &str, value: Node<'a>) -> Result<(), Flaw> {
    let found = follow(&*root, path)?;
    let (steps, rest) = (found.steps, found.rest);
    let target = descend(root, &steps).ok_or("there is no such value")?;
    let table_of = |key: &str, value| {
        let member = (Spanned::new(0..0, key.to_string().into()), value);
        Spanned::new(0..0, DeValue::Table([member].into_iter().collect()))
    };
    let is_actor =
        steps.first() == Some(&PathStep::Key(SettingKey::Actors.name().into())) && steps.len() == 2;
    if is_actor && !rest.is_empty() && target.get_ref().is_str() {
        *target = table_of(ActorKey::Name.name(), target.clone());
    }
    if rest.is_empty() {
        *target = value;
        return Ok(());
    }
    // An attribute's name may have dots, but no key has.
    let is_in_attributes = steps.last() == Some(&PathStep::Key(ActorKey::Attributes.name().into()));
    let (key, value) = match rest.split_once('.').filter(|_| !is_in_attributes) {
        Some((key, below)) => (key, table_of(below, value)),
        None => (rest, value),
    };
    let table =
        members(target).ok_or_else(|| format!("this is no table, so it has no `{rest}`"))?;
    table.insert(Spanned::new(0..0, key.to_string().into()), value);
    Ok(())
}

fn descend<'n, 'a>(root: &'n mut Node<'a>, steps: &[PathStep]) -> Option<&'n mut Node<'a>> {
    steps.iter().try_fold(root, |node, step| match step {
        PathStep::Key(key) => member(node, key),
        PathStep::Item(index) => match node.get_mut() {
            DeValue::Array(items) => items.get_mut(*index),
            _ => None,
        },
    })
}

fn members<'n, 'a>(node: &'n mut Node<'a>) -> Option<&'n mut DeTable<'a>> {
    match node.get_mut() {
        DeValue::Table(table) => Some(table),
        _ => None,
    }
}

fn member<'n, 'a>(node: &'n mut Node<'a>, key: &str) -> Option<&'n mut Node<'a>> {
    members(node)?.get_mut(key)
}

/// Without a place, since it is not in the scenario's file.
fn placeless(node: Node) -> Node {
    let value = match node.into_inner() {
        DeValue::Array(items) => DeValue::Array(items.into_iter().map(placeless).collect()),
        DeValue::Table(table) => {
            let member = |(key, value): (Spanned<_>, _)| {
                (Spanned::new(0..0, key.into_inner()), placeless(value))
            };
            DeValue::Table(table.into_iter().map(member).collect())
        }
        plain => plain,
    };
    Spanned::new(0..0, value)
}
