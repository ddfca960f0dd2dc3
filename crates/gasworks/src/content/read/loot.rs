//! `[loot]`.

use super::{ContentReader, Fields, FromNode};
use crate::content::keys::loot::{LootEntryKey, LootKey, PrizeKey};
use crate::content::node::Node;
use crate::formula::Formula;
use crate::inventory::{LootDef, LootEntry, MAX_NESTING, Prize};

impl FromNode for LootDef {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        reader.definition(node, |fields| {
            if !fields.has(LootKey::Entries) {
                fields.reject(&[LootKey::Rolls], "has no meaning without `entries`");
            }
            Self {
                always: entries(fields, LootKey::Always),
                entries: entries(fields, LootKey::Entries),
                rolls: fields
                    .with(LootKey::Rolls, ContentReader::extent)
                    .unwrap_or_default(),
            }
        })
    }
}

fn entries(fields: &mut Fields, key: LootKey) -> Vec<LootEntry> {
    let entry = |reader: &mut ContentReader, node: &Node| match node.as_table() {
        Some(_) => reader.table(node, |fields| entry(fields, key)),
        None => Some(LootEntry {
            prize: Some(Prize::Item(reader.item_for_bag(node)?)),
            weight: Formula::constant(1.0),
            count: Formula::constant(1.0),
            level: None,
            affixes: None,
        }),
    };
    fields
        .with(key, |reader, node| reader.list(node, entry))
        .unwrap_or_default()
}

fn entry(fields: &mut Fields, list: LootKey) -> Option<LootEntry> {
    let named = fields.one_of::<PrizeKey>();
    if list == LootKey::Always {
        fields.reject(&[LootEntryKey::Weight], "has no meaning under `always`");
    }
    match named {
        None => fields.reject(
            &[
                LootEntryKey::Count,
                LootEntryKey::Level,
                LootEntryKey::Affixes,
            ],
            "has no meaning in an entry that gives nothing",
        ),
        Some((PrizeKey::Zone, _)) => {
            fields.reject(&[LootEntryKey::Affixes], "has no meaning for a zone")
        }
        Some(_) => {}
    }
    let mut amount = |key| fields.with(key, ContentReader::extent);
    let (weight, count) = (
        amount(LootEntryKey::Weight).unwrap_or_default(),
        amount(LootEntryKey::Count).unwrap_or_default(),
    );
    let (level, affixes) = (amount(LootEntryKey::Level), amount(LootEntryKey::Affixes));
    let prize = match named {
        Some((PrizeKey::Item, name)) => Some(Prize::Item(fields.reader.item_for_bag(name)?)),
        Some((PrizeKey::Loot, name)) => Some(Prize::Table(fields.reader.read(name)?)),
        Some((PrizeKey::Zone, name)) => Some(Prize::Zone(fields.reader.read(name)?)),
        None => None,
    };
    if matches!(prize, Some(Prize::Item(item)) if fields.reader.content.bag_item(item).affixes.is_empty())
    {
        fields.doubt(
            LootEntryKey::Affixes,
            "rolls nothing, since the item lists no `affixes`",
        );
    }
    Some(LootEntry {
        prize,
        weight,
        count,
        level,
        affixes,
    })
}

impl ContentReader<'_> {
    pub(super) fn check_nesting(&mut self) {
        let tables = &self.content.loot.0;
        // Each pass finds the tables that are one deeper, so a circle shows as too deep.
        let mut is_deeper = vec![true; tables.len()];
        for _ in 0..MAX_NESTING {
            let leads_deeper = |entry: &LootEntry| matches!(entry.prize, Some(Prize::Table(it)) if is_deeper[it.0 as usize]);
            is_deeper = tables
                .iter()
                .map(|it| it.always.iter().chain(&it.entries).any(leads_deeper))
                .collect();
        }
        if let Some(index) = is_deeper.iter().position(|&it| it) {
            let why = format!(
                "this table leads to tables that hold one another, or go over {MAX_NESTING} deep"
            );
            self.report(self.document.section("loot")[index].at, why);
        }
    }
}
