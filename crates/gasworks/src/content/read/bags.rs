//! Bags and shops, and the keys of an item that goes in a bag.

use super::{ContentReader, Fields, FromNode};
use crate::actor::archetype::ArchetypeDef;
use crate::content::keys::actors::ItemKey;
use crate::content::keys::loot::{BagItemKey, BagKey, ShopKey};
use crate::content::node::{Location, Node, Value};
use crate::grammar::Key;
use crate::inventory::{BagDef, BagItemDef, MAX_CAPACITY, Price, ShopDef};
use crate::zone::ZoneDef;
use crate::{ItemId, Kind, ZoneId};

/// The zone that an item on the ground is, and its radius unless content defines it.
const DROP_ZONE: (&str, f32) = ("Drop", 1.0);

const MAX_STACK: f64 = 1e6;
const MAX_SLOT_SIZE: u16 = 64;

pub(super) fn bag_item(fields: &mut Fields) -> Option<BagItemDef> {
    if !fields.has(BagItemKey::Stack) {
        fields.reject(
            BagItemKey::ALL,
            "is for an item that goes in a bag; give this one a `stack`, such as `stack = 1`",
        );
        return None;
    }
    fields.reject(
        &[ItemKey::Attributes],
        "is not for an item with a `stack`; to add to the wearer's attributes, give it `modifiers`",
    );
    fields.reject(&[ItemKey::Ammo], "is not for an item with a `stack`");
    let (is_worn, is_used) = (fields.has(ItemKey::Slot), fields.has(BagItemKey::Use));
    if !is_worn {
        let why =
            "has no meaning for an item with a `stack` and no `slot`, which is never equipped";
        fields.reject(
            &[
                ItemKey::Modifiers,
                ItemKey::Effects,
                ItemKey::GrantsTags,
                ItemKey::Abilities,
            ],
            why,
        );
        fields.reject(&[BagItemKey::Affixes, BagItemKey::Set], why);
    }
    if !is_used {
        fields.reject(&[BagItemKey::Consumed], "has no meaning without `use`");
        fields.reject(
            &[ItemKey::Input],
            "has no meaning for an item with a `stack` and no `use`",
        );
    }
    if !(is_worn || is_used) {
        fields.reject(
            &[BagItemKey::Check],
            "has no meaning without `slot` or `use`",
        );
    }
    fields.reader.content.links.has_item_buttons |= fields.has(ItemKey::Input);
    let stack = fields.with(BagItemKey::Stack, |reader, node| match node.value {
        Value::Number(size) if is_worn && size != 1.0 => {
            reader.fail(node.at, "an item with a `slot` has `stack = 1`")
        }
        Value::Number(size) if size.fract() == 0.0 && (1.0..=MAX_STACK).contains(&size) => {
            Some(size as u32)
        }
        _ => reader.fail(node.at, "expected a whole number from 1 to 1000000"),
    });
    Some(BagItemDef {
        stack: stack.unwrap_or(1),
        affixes: fields.or_default(BagItemKey::Affixes),
        set: fields.get(BagItemKey::Set),
        check: fields.get(BagItemKey::Check),
        on_use: fields.get(BagItemKey::Use),
        consumed: fields.or_default(BagItemKey::Consumed),
        price: fields.with(BagItemKey::Price, price).unwrap_or_default(),
    })
}

fn price(reader: &mut ContentReader, node: &Node) -> Option<Price> {
    let amounts = reader.entries(node)?.iter();
    Some(
        amounts
            .filter_map(|it| reader.currency(&it.key, it.at).zip(reader.extent(&it.node)))
            .collect(),
    )
}

impl FromNode for BagDef {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        reader.table(node, |fields| {
            let slots = fields.with(BagKey::Slots, |reader, node| {
                let sizes = reader.entries(node)?.iter();
                Some(
                    sizes
                        .filter_map(|it| {
                            reader.find_at(&it.key, it.at).zip(reader.whole(
                                &it.node,
                                0,
                                MAX_SLOT_SIZE,
                            ))
                        })
                        .collect(),
                )
            });
            Some(Self {
                capacity: fields.with(BagKey::Capacity, |reader, node| {
                    reader.whole(node, 1, MAX_CAPACITY)
                })?,
                slots: slots.unwrap_or_default(),
            })
        })
    }
}

impl FromNode for ShopDef {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        reader.table(node, |fields| {
            let sells = fields.with(ShopKey::Sells, |reader, node| {
                reader.list(node, |reader, node| {
                    let item = reader.item_for_bag(node)?;
                    match reader.content.bag_item(item).price.is_empty() {
                        true => reader.fail(node.at, "this item has no `price`"),
                        false => Some(item),
                    }
                })
            });
            let buys_at = fields.with(ShopKey::BuysAt, |reader, node| {
                match reader.not_negative::<f64>(node)? {
                    part if part > 1.0 => {
                        reader.fail(node.at, "this is a part of the price, from 0 to 1")
                    }
                    part => Some(part),
                }
            });
            Some(Self {
                sells: sells.unwrap_or_default(),
                buys_at: buys_at.unwrap_or(0.0),
                range: fields.with(ShopKey::Range, ContentReader::not_negative)?,
            })
        })
    }
}

impl ContentReader<'_> {
    pub(super) fn item_for_bag(&mut self, node: &Node) -> Option<ItemId> {
        let item: ItemId = self.read(node)?;
        match self.content.items[item].in_bag {
            Some(_) => Some(item),
            None => self.fail(node.at, "this item goes in no bag; give it a `stack`"),
        }
    }

    /// An attribute whose base is paid with.
    pub(super) fn currency(&mut self, name: &str, at: Location) -> Option<crate::AttributeId> {
        let attribute = self.find_at(name, at)?;
        let def = &self.content.attributes[attribute];
        if def.formula.is_some() || def.meta || def.per_actor {
            return self.fail(
                at,
                "this attribute is paid with, so it cannot be derived, `meta` or `per_actor`",
            );
        }
        Some(attribute)
    }

    pub(super) fn check_slots(&mut self) {
        let mut goes_in_bag = std::collections::BTreeMap::new();
        let mut mixed = Vec::new();
        for (def, entry) in self
            .content
            .items
            .0
            .iter()
            .zip(self.document.section("items"))
        {
            let is_instance = def.in_bag.is_some();
            if def
                .slot
                .is_some_and(|slot| *goes_in_bag.entry(slot).or_insert(is_instance) != is_instance)
            {
                mixed.push(entry.at);
            }
        }
        for at in mixed {
            self.report(
                at,
                "either all the items of a slot have a `stack`, or none has",
            );
        }
    }

    pub(super) fn check_bag(&mut self, def: &ArchetypeDef, at: Location) {
        let starts_with = def
            .items
            .iter()
            .filter(|&&it| self.content.items[it].in_bag.is_some())
            .count();
        if starts_with > def.bag.as_ref().map_or(0, |bag| bag.capacity.into()) {
            self.report(
                at,
                "it needs a `bag` with a place for each item with a `stack` that it starts with",
            );
        }
    }

    pub(super) fn declare_drop_zone(&mut self) {
        let entries = self.document.section("items").iter();
        let Some((item, _)) = entries
            .zip(&self.content.items.0)
            .find(|(_, def)| def.in_bag.is_some())
        else {
            return;
        };
        let (name, radius) = DROP_ZONE;
        if let Some(zone) = self.content.catalogue.get::<ZoneId>(name) {
            let def = &self.content.zones[zone];
            if !def.consumed || def.respawn.is_some() {
                let at = self.document.section("zones")[zone.0 as usize].at;
                self.report(at, "each item on the ground is a zone of this kind, so it needs `consumed = true` and no `respawn`");
            }
        } else if self.declare(Kind::Zone, name, item.at).is_some() {
            self.content.zones.0.push(ZoneDef {
                radius,
                level: 1.0,
                consumed: true,
                ..ZoneDef::default()
            });
        }
        self.current.thing = None;
        self.content.drop_zone = self.find(name).ok();
    }
}
