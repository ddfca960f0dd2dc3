//! Reads `[scenario]`, and goes on after a mistake so as to report them all.

mod commands;
mod expectations;
mod measures;
mod names;
mod parameters;
mod setting;
mod timeline;
mod values;

use std::ops::Range;
use std::path::{Path, PathBuf};

use gasworks::grammar::Key;
use gasworks::{Content, CueRouter, Span, Time};
use toml::de::DeValue;

use measures::MeasureReader;
pub(super) use names::Names;
use values::{Node, Read, Table, entries, items, list, open_table, text, time, whole};

use super::keys::{ScenarioKey, SettingKey};
use super::{Mistake, Scenario};

const MAX_ACTORS: usize = 1000;
const MAX_VARIANTS: usize = 1000;
/// Over all the variants of a file.
const MAX_ENTRIES: usize = 100_000;
const MAX_STEPS: i64 = 10_000_000;
const MAX_MISTAKES: usize = 100;

/// What the key `content` names, for a scenario whose file is in `folder`.
pub(crate) fn content_paths(scenario: &Node, folder: &Path) -> Result<Vec<PathBuf>, Mistake> {
    let Some(paths) = open_table(scenario)?.value(ScenarioKey::Content) else {
        return Ok(Vec::new());
    };
    list(paths, |node| {
        let path = folder.join(text(node)?);
        if path.exists() {
            Ok(path)
        } else {
            Err(Mistake::new(
                node.span(),
                format!("there is no file or folder `{}`", path.display()),
            ))
        }
    })
}

/// About what reading it allocates. Each variant gets its own copy of what they share.
pub(crate) fn footprint(scenario: &Node) -> usize {
    let whole = node_footprint(scenario);
    let Some(variants) = scenario.get_ref().get(ScenarioKey::Variants.name()) else {
        return whole;
    };
    let copies = variants
        .get_ref()
        .as_table()
        .map_or(0, |all| all.len().min(MAX_VARIANTS));
    let own = node_footprint(variants);
    (whole - own).saturating_mul(copies).saturating_add(own)
}

fn node_footprint(node: &Node) -> usize {
    const VALUE: usize = 48;
    const TABLE: usize = 600;
    match node.get_ref() {
        DeValue::Array(items) => VALUE + items.iter().map(node_footprint).sum::<usize>(),
        DeValue::Table(table) => TABLE + table.values().map(node_footprint).sum::<usize>(),
        DeValue::String(text) => 2 * (VALUE + text.len()),
        _ => VALUE,
    }
}

/// The scenario itself, or else each of its variants.
pub(crate) fn read(scenario: &Node, content: &Content) -> Result<Vec<Scenario>, Vec<Mistake>> {
    let (mut scenarios, mut mistakes, mut entries_left) = (Vec::new(), Vec::new(), MAX_ENTRIES);
    for variant in variants(scenario).map_err(|mistake| vec![mistake])? {
        let layers: Vec<_> = [scenario]
            .into_iter()
            .chain(variant.map(|(_, node)| node))
            .collect();
        let read = parameters::filled_in(&layers).and_then(|filled| {
            let layers = filled.as_ref().map_or(layers, |it| it.iter().collect());
            let mut reader = ScenarioReader {
                layers: layers
                    .iter()
                    .copied()
                    .map(open_table)
                    .collect::<Read<_>>()?,
                mistakes: &mut mistakes,
            };
            let span = variant.map_or(scenario, |(_, node)| node).span();
            reader.scenario(
                span,
                variant.map(|(name, _)| name),
                content,
                &mut entries_left,
            )
        });
        match read {
            Ok(scenario) => scenarios.push(scenario),
            Err(mistake) => mistakes.push(mistake),
        }
    }
    if mistakes.is_empty() {
        Ok(scenarios)
    } else {
        Err(mistakes)
    }
}

type Variant<'a> = Option<(&'a str, &'a Node<'a>)>;

fn variants<'a>(scenario: &'a Node<'a>) -> Read<Vec<Variant<'a>>> {
    let Some(node) = entries(scenario)?.get(ScenarioKey::Variants.name()) else {
        return Ok(vec![None]);
    };
    let mut variants: Vec<_> = entries(node)?
        .iter()
        .map(|(name, variant)| (&**name.get_ref(), variant))
        .collect();
    if !(1..=MAX_VARIANTS).contains(&variants.len()) {
        return Err(Mistake::new(
            node.span(),
            format!("a scenario may have from 1 to {MAX_VARIANTS} variants"),
        ));
    }
    variants.sort_by_key(|(_, variant)| variant.span().start);
    Ok(variants.into_iter().map(Some).collect())
}

struct ScenarioReader<'a, 'm> {
    /// `[scenario]`, and over it the variant.
    layers: Vec<Table<'a>>,
    mistakes: &'m mut Vec<Mistake>,
}

impl<'a> ScenarioReader<'a, '_> {
    fn scenario(
        &mut self,
        span: Range<usize>,
        variant: Option<&str>,
        content: &Content,
        entries_left: &mut usize,
    ) -> Read<Scenario> {
        // These have been read already, for all the variants.
        self.layers[0].value(ScenarioKey::Content);
        self.layers[0].value(ScenarioKey::Variants);
        self.get(SettingKey::Description, text)?;
        self.layer_with(SettingKey::Parameters);
        let names = Names {
            content,
            actors: &[],
        };
        let actors = setting::actors(names, self.actor_nodes(&span)?)?;
        let mut cue_handlers = CueRouter::default();
        self.each(SettingKey::CueHandlers, |node| {
            setting::add_cue_handler(names, node, &mut cue_handlers)
        });
        let timelines: Vec<_> = self
            .layers
            .iter_mut()
            .filter_map(|layer| layer.value(SettingKey::Timeline))
            .map(items)
            .collect();
        let length = timelines.iter().map(|timeline| timeline.len()).sum();
        *entries_left = entries_left.checked_sub(length).ok_or_else(|| {
            Mistake::new(
                span.clone(),
                format!("the timelines of a file may have {MAX_ENTRIES} entries at most"),
            )
        })?;
        let timeline = timeline::read(
            Names {
                content,
                actors: &actors,
            },
            &timelines,
            self.mistakes,
        );
        let end = self
            .get(SettingKey::Until, time)?
            .unwrap_or_default()
            .max(timeline.last().map_or(Time::ZERO, |entry| entry.at));
        let mut reader = MeasureReader {
            names: Names {
                content,
                actors: &actors,
            },
            conditions: Vec::new(),
        };
        let measures = self.get(SettingKey::Measures, |node| reader.measures(node))?;
        let stop_when = self.get(SettingKey::StopWhen, |node| match end {
            Time::ZERO => Err(Mistake::new(
                node.span(),
                "this needs `until`, for a run in which it never holds",
            )),
            _ => list(node, |node| reader.condition(node)),
        })?;
        let scenario = Scenario {
            conditions: reader.conditions,
            measures: measures.unwrap_or_default(),
            stop_when: stop_when.unwrap_or_default(),
            variant: variant.map(String::from),
            seed: self
                .layer_with(SettingKey::Seed)
                .or_default(SettingKey::Seed, |node| whole(node, 0..=u64::MAX))?,
            rolls: self.each(SettingKey::Rolls, setting::roll),
            step: self
                .get(SettingKey::Step, |node| step(node, end))?
                .unwrap_or(Span::SECOND),
            map: self.get(SettingKey::Map, |node| names.find(node))?,
            pawns_block: self
                .get(SettingKey::PawnsBlock, values::flag)?
                .unwrap_or_default(),
            walls: self.each(SettingKey::Walls, setting::wall),
            zones: self.each(SettingKey::Zones, |node| setting::zone(names, node)),
            span,
            end,
            actors,
            cue_handlers,
            timeline,
        };
        self.layers
            .iter()
            .try_for_each(Table::finish)
            .map(|()| scenario)
    }

    fn actor_nodes(&mut self, span: &Range<usize>) -> Read<&'a [Node<'a>]> {
        // It is not declared as required, since either layer may have it.
        let layer = self.layer_with(SettingKey::Actors);
        let Some(nodes) = layer.value(SettingKey::Actors).map(items) else {
            return Err(layer.missing(&[SettingKey::Actors.name()], "`actors`"));
        };
        if nodes.len() > MAX_ACTORS {
            Err(Mistake::new(
                span.clone(),
                format!("a scenario may have {MAX_ACTORS} actors at most"),
            ))
        } else {
            Ok(nodes)
        }
    }

    /// The variant if it has this key, or else `[scenario]`. Both may have it.
    fn layer_with(&mut self, key: SettingKey) -> &mut Table<'a> {
        let mut topmost = 0;
        for (index, layer) in self.layers.iter_mut().enumerate() {
            if layer.value(key).is_some() {
                topmost = index;
            }
        }
        &mut self.layers[topmost]
    }

    fn get<T>(
        &mut self,
        key: SettingKey,
        read: impl FnOnce(&'a Node<'a>) -> Read<T>,
    ) -> Read<Option<T>> {
        self.layer_with(key).get(key, read)
    }

    fn each<T>(&mut self, key: SettingKey, read: impl FnMut(&'a Node<'a>) -> Read<T>) -> Vec<T> {
        let nodes = self.layer_with(key).value(key).map_or(&[][..], items);
        keep_good(nodes, read, self.mistakes)
    }
}

/// Leaves out the items that have a mistake, and gives up once nobody would read more of those.
fn keep_good<'a, T>(
    nodes: &'a [Node<'a>],
    mut read: impl FnMut(&'a Node<'a>) -> Read<T>,
    mistakes: &mut Vec<Mistake>,
) -> Vec<T> {
    let mut good = Vec::new();
    for node in nodes {
        if mistakes.len() >= MAX_MISTAKES {
            break;
        }
        match read(node) {
            Ok(item) => good.push(item),
            Err(mistake) => mistakes.push(mistake),
        }
    }
    good
}

/// Seconds, or a rate such as `"60 Hz"`.
fn step(node: &Node, end: Time) -> Read<Span> {
    let step = match node.get_ref().as_str() {
        Some(rate) => rate
            .strip_suffix("Hz")
            .and_then(|hertz| hertz.trim().parse().ok())
            .filter(|&hertz| hertz > 0)
            .map(Span::per_tick),
        None => Some(time(node)? - Time::ZERO),
    };
    match step.filter(|&step| step > Span::ZERO) {
        Some(step) if end.flicks() / step.flicks() <= MAX_STEPS => Ok(step),
        Some(_) => Err(Mistake::new(
            node.span(),
            format!("a scenario may take {MAX_STEPS} steps at most; make them longer"),
        )),
        None => Err(Mistake::new(
            node.span(),
            "a step is a number of seconds above 0, or a rate such as \"60 Hz\"",
        )),
    }
}
