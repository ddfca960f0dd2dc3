//! The steps that take no time.

use super::named_effects;
use crate::ability::step::{Act, Application, ItemAct, SpawnStep, Spawnable, SpecSettings};
use crate::content::Flaw;
use crate::content::node::Node;
use crate::content::problem::nearest;
use crate::content::read::{Fields, FromNode, Reader};
use crate::{ItemId, Kind};

/// `node` is the value of `key`.
pub(super) fn act(fields: &mut Fields, key: &str, node: &Node) -> Option<Act> {
    Some(match key {
        "apply" => Act::Apply {
            to: fields.or_default("to"),
            while_active: fields.or_default("while_active"),
            effects: Application {
                settings: settings(fields),
                effects: fields.reader.read(node)?,
            },
        },
        "remove" | "remove_matching" => Act::Remove {
            from: fields.or_default("from"),
            stacks: fields.with("stacks", Reader::count),
            filters: if key == "remove" {
                vec![named_effects(fields.reader, node)?]
            } else {
                fields.reader.read(node)?
            },
        },
        "send" => Act::Send {
            to: fields.or_default("to"),
            magnitude: fields.or_default("magnitude"),
            tag: fields.reader.read(node)?,
        },
        "activate" => Act::Activate(existing(fields, node)?),
        "cancel_abilities" => Act::CancelAbilities(fields.reader.read(node)?),
        "cue" => Act::Cue {
            magnitude: fields.get("magnitude"),
            looping: fields.or_default("looping"),
            tag: fields.reader.cue(node)?,
        },
        "spawn" => Act::Spawn(spawn(fields, node)?),
        "give" => Act::Item(ItemAct::Give, fields.reader.read(node)?),
        "take" => Act::Item(ItemAct::Take, existing(fields, node)?),
        "equip" => Act::Item(ItemAct::Equip, existing(fields, node)?),
        "stow" => Act::Item(ItemAct::Stow, existing(fields, node)?),
        "equip_next" => Act::EquipNext(items_in_slot(fields.reader, node)?),
        _ => {
            let (ability, by) = (existing(fields, node), fields.need("by"));
            Act::AdjustCooldown {
                ability: ability?,
                by: by?,
            }
        }
    })
}

/// Something that the actor must have got elsewhere.
fn existing<T: FromNode>(fields: &mut Fields, name: &Node) -> Option<T> {
    fields.reader.without_using(|reader| reader.read(name))
}

fn settings(fields: &mut Fields) -> SpecSettings {
    let set = fields.with("set", |reader, node| {
        let entries = reader.entries(node)?;
        let values = entries
            .iter()
            .filter_map(|entry| match entry.node.as_table() {
                Some([child, ..]) => reader.fail(
                    entry.at,
                    format!(
                        "a tag with dots needs quotes, as in `\"{}.{}\"`",
                        entry.key, child.key
                    ),
                ),
                _ => reader
                    .find_at(&entry.key, entry.at)
                    .zip(reader.read(&entry.node)),
            });
        Some(values.collect())
    });
    SpecSettings {
        level: fields.get("level"),
        set: set.unwrap_or_default(),
    }
}

fn spawn(fields: &mut Fields, name: &Node) -> Option<SpawnStep> {
    let step = SpawnStep {
        at: fields.or_default("at"),
        settings: settings(fields),
        turn: fields.or_default("turn"),
        tilt: fields.or_default("tilt"),
        while_active: fields.or_default("while_active"),
        what: fields.reader.read(name)?,
    };
    if !matches!(step.what, Spawnable::Projectile(_)) {
        fields.reject(&["turn", "tilt"], "is only for projectiles");
    }
    if !matches!(step.what, Spawnable::Zone(_)) {
        fields.reject(&["while_active"], "is only for zones");
    }
    Some(step)
}

impl FromNode for Spawnable {
    fn from_node(node: &Node, reader: &mut Reader) -> Option<Self> {
        let Some(name) = node.as_text() else {
            return reader.table(node, |fields| {
                match fields.need_one_of(&["projectile", "zone", "archetype"])? {
                    ("projectile", name) => fields.reader.read(name).map(Self::Projectile),
                    ("zone", name) => fields.reader.read(name).map(Self::Zone),
                    (_, name) => fields.reader.read(name).map(Self::Actor),
                }
            });
        };
        let catalogue = &reader.content.catalogue;
        let found = [
            catalogue
                .get(name)
                .map(|id| Self::Projectile(reader.mention(id))),
            catalogue.get(name).map(|id| Self::Zone(reader.mention(id))),
            catalogue
                .get(name)
                .map(|id| Self::Actor(reader.mention(id))),
        ];
        let flaw = match found.into_iter().flatten().collect::<Vec<_>>()[..] {
            [only] => return Some(only),
            [] => {
                let known = [Kind::Projectile, Kind::Zone, Kind::Archetype].into_iter().flat_map(|kind| catalogue.names(kind));
                Flaw::unknown_word("projectile, zone or archetype", name, nearest(name, known.take_while(|_| !reader.problems.is_full())).as_slice())
            }
            _ => format!("several things are called `{name}`; say which with `projectile`, `zone` or `archetype`, as in `spawn = {{ zone = \"{name}\" }}`").into(),
        };
        reader.fail(node.at, flaw)
    }
}

fn items_in_slot(reader: &mut Reader, node: &Node) -> Option<Vec<ItemId>> {
    let name = reader.text(node, "the name of a slot")?;
    let Some(&slot) = reader.slots.get(name) else {
        let flaw = Flaw::unknown_word(
            "slot",
            name,
            &reader.slots.keys().map(String::as_str).collect::<Vec<_>>(),
        );
        return reader.fail(node.at, flaw);
    };
    Some(
        reader
            .content
            .items
            .iter()
            .filter(|(_, def)| def.slot == Some(slot))
            .map(|(item, _)| item)
            .collect(),
    )
}
