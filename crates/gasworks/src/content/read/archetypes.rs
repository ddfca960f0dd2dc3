//! `[archetypes]`, `[attribute_sets]` and `[items]`: what actors are given.

use std::collections::{BTreeMap, BTreeSet};

use super::values::keywords;
use super::{Fields, FromNode, Reader};
use crate::actor::archetype::{AbilityGrant, ArchetypeDef, Experience, Revocation};
use crate::actor::item::ItemDef;
use crate::content::Flaw;
use crate::content::node::{Entry, Node};
use crate::content::problem::nearest;
use crate::formula::{Dialect, Formula};
use crate::{AbilityId, ArchetypeId, AttributeId};

const MAX_GENERATIONS: usize = 32;

/// Attributes, each with the starting base that replaces its own.
type Bases = BTreeMap<AttributeId, Option<Formula>>;

/// An archetype or an attribute set, which may yet inherit.
#[derive(Clone, Default)]
struct Template {
    parents: Vec<usize>,
    generations: usize,
    bases: Bases,
    def: ArchetypeDef,
}

impl Template {
    /// Puts `parent` under what this has already.
    fn inherit(&mut self, parent: &Self) {
        self.generations = self.generations.max(parent.generations + 1);
        inherit_bases(&mut self.bases, &parent.bases);
        let (own, inherited) = (&mut self.def, &parent.def);
        own.tags.extend(inherited.tags.iter());
        own.experience = own.experience.or(inherited.experience);
        prepend(&mut own.abilities, &inherited.abilities, |grant| {
            grant.ability
        });
        prepend(&mut own.effects, &inherited.effects, |&effect| effect);
        prepend(&mut own.on_respawn, &inherited.on_respawn, |&effect| effect);
        prepend(&mut own.on_level_up, &inherited.on_level_up, |&effect| {
            effect
        });
        // Its own items stay first, so that they are the ones equipped.
        let items: Vec<_> = inherited
            .items
            .iter()
            .filter(|item| !own.items.contains(item))
            .collect();
        own.items.extend(items);
    }
}

fn inherit_bases(own: &mut Bases, inherited: &Bases) {
    for (&attribute, base) in inherited {
        let own = own.entry(attribute).or_default();
        *own = own.take().or_else(|| base.clone());
    }
}

/// Puts what is inherited first, apart from what `own` says again.
fn prepend<T: Clone, K: Ord>(own: &mut Vec<T>, inherited: &[T], key: impl Fn(&T) -> K) {
    let restated: BTreeSet<_> = own.iter().map(&key).collect();
    own.splice(
        ..0,
        inherited
            .iter()
            .filter(|item| !restated.contains(&key(item)))
            .cloned(),
    );
}

impl<'a> Reader<'a> {
    pub(super) fn read_archetypes(&mut self) {
        let sets = self.templates("attribute_sets", |fields| Template {
            parents: fields
                .with("extends", Reader::attribute_sets)
                .unwrap_or_default(),
            bases: fields.with("attributes", Reader::bases).unwrap_or_default(),
            ..Template::default()
        });
        let archetypes = self.templates("archetypes", |fields| archetype(fields, &sets));
        let brought: BTreeSet<_> = self
            .content
            .items
            .0
            .iter()
            .flat_map(|item| &item.attributes)
            .map(|&(attribute, _)| attribute)
            .collect();
        let complete = |Template { bases, def, .. }| ArchetypeDef {
            attributes: self.with_inputs(bases, &brought),
            ..def
        };
        let archetypes = archetypes.into_iter().map(complete).collect();
        self.content.archetypes = archetypes;
        let attributes = self
            .content
            .attributes
            .iter()
            .filter(|(attribute, _)| !brought.contains(attribute));
        self.content.everything = ArchetypeDef {
            attributes: attributes
                .map(|(attribute, def)| (attribute, def.base.clone()))
                .collect(),
            abilities: self
                .content
                .abilities
                .iter()
                .map(|(ability, _)| plain_grant(ability))
                .collect(),
            ..ArchetypeDef::default()
        };
    }

    /// Reads a section, and merges into each entry what it extends.
    fn templates(
        &mut self,
        section: &str,
        read: impl Fn(&mut Fields) -> Template,
    ) -> Vec<Template> {
        let entries = self.document.section(section);
        let read = |entry: &'a Entry| {
            self.begin(section, entry, Dialect::Actor);
            self.definition(&entry.node, &read).unwrap_or_default()
        };
        let mut templates: Vec<_> = entries.iter().map(read).collect();
        (0..templates.len())
            .for_each(|index| self.merge_parents(entries, &mut templates, &mut vec![index]));
        templates
    }

    /// Merges for the last of `path`, in which each extends the next. A later parent wins over an earlier.
    fn merge_parents(
        &mut self,
        entries: &[Entry],
        templates: &mut [Template],
        path: &mut Vec<usize>,
    ) {
        let index = path[path.len() - 1];
        for parent in std::mem::take(&mut templates[index].parents)
            .into_iter()
            .rev()
        {
            if let Some(start) = path.iter().position(|&earlier| earlier == parent) {
                let names = path[start..]
                    .iter()
                    .chain([&parent])
                    .map(|&index| entries[index].key.clone());
                self.report(entries[index].at, Flaw::Cycle(names.collect()));
                continue;
            }
            if path.len() <= MAX_GENERATIONS {
                path.push(parent);
                self.merge_parents(entries, templates, path);
                path.pop();
            }
            if path.len() + templates[parent].generations > MAX_GENERATIONS {
                self.report(
                    entries[index].at,
                    format!("`extends` may go {MAX_GENERATIONS} deep at most"),
                );
            } else if let Ok([own, parent]) = templates.get_disjoint_mut([index, parent]) {
                own.inherit(parent);
            }
        }
    }

    /// Adds what the attributes' formulas and bounds read, unless an item brings it.
    fn with_inputs(
        &self,
        mut bases: Bases,
        brought: &BTreeSet<AttributeId>,
    ) -> Vec<(AttributeId, Formula)> {
        let mut unread: Vec<_> = bases.keys().copied().collect();
        let mut attributes = Vec::new();
        while let Some(attribute) = unread.pop() {
            let def = &self.content.attributes[attribute];
            let base = bases
                .insert(attribute, None)
                .flatten()
                .unwrap_or_else(|| def.base.clone());
            for input in def
                .inputs()
                .chain(base.reads.captures.iter().map(|capture| capture.attribute))
            {
                if !brought.contains(&input) && !bases.contains_key(&input) {
                    bases.insert(input, None);
                    unread.push(input);
                }
            }
            attributes.push((attribute, base));
        }
        attributes.sort_by_key(|&(attribute, _)| attribute);
        attributes
    }

    fn attribute_sets(&mut self, node: &Node) -> Option<Vec<usize>> {
        let sets = self.document.section("attribute_sets");
        self.list(node, |reader, node| {
            let name = reader.text(node, "a name")?;
            sets.binary_search_by(|set| set.key.as_str().cmp(name))
                .ok()
                .or_else(|| {
                    let meant = nearest(
                        name,
                        sets.iter()
                            .map(|set| &*set.key)
                            .take_while(|_| !reader.problems.is_full()),
                    );
                    reader.fail(
                        node.at,
                        Flaw::unknown_word("attribute set", name, meant.as_slice()),
                    )
                })
        })
    }

    /// A list of names, or a table of starting bases.
    fn bases(&mut self, node: &Node) -> Option<Bases> {
        let Some(entries) = node.as_table() else {
            return Some(
                self.read::<Vec<AttributeId>>(node)?
                    .into_iter()
                    .map(|attribute| (attribute, None))
                    .collect(),
            );
        };
        let base = |entry: &Entry| {
            let (attribute, base): (AttributeId, _) = self
                .find_at(&entry.key, entry.at)
                .zip(self.read(&entry.node))?;
            match self.content.attributes[attribute].formula {
                Some(_) => self.fail(
                    entry.at,
                    format!(
                        "`{}` is derived from a formula, so it takes no starting value",
                        entry.key
                    ),
                ),
                None => Some((attribute, Some(base))),
            }
        };
        Some(entries.iter().filter_map(base).collect())
    }
}

fn archetype(fields: &mut Fields, sets: &[Template]) -> Template {
    let parents = fields
        .or_default::<Vec<ArchetypeId>>("extends")
        .into_iter()
        .map(|parent| parent.0 as usize)
        .collect();
    let mut bases = fields.with("attributes", Reader::bases).unwrap_or_default();
    fields
        .with("sets", Reader::attribute_sets)
        .into_iter()
        .flatten()
        .rev()
        .for_each(|set| inherit_bases(&mut bases, &sets[set].bases));
    let def = ArchetypeDef {
        attributes: Vec::new(),
        tags: fields.or_default("tags"),
        effects: fields.or_default("effects"),
        abilities: fields.grants("abilities", true),
        items: fields.or_default("items"),
        experience: fields.get("experience"),
        on_respawn: fields.or_default("on_respawn"),
        on_level_up: fields.or_default("on_level_up"),
    };
    if let Some(experience) = def.experience {
        bases.entry(experience.attribute).or_default();
    }
    Template {
        parents,
        generations: 0,
        bases,
        def,
    }
}

impl FromNode for Experience {
    fn from_node(node: &Node, reader: &mut Reader) -> Option<Self> {
        reader.table(node, |fields| {
            let (attribute, curve) = (
                fields.need_with("attribute", Reader::watched_attribute),
                fields.need("curve"),
            );
            Some(Self {
                attribute: attribute?,
                curve: curve?,
            })
        })
    }
}

impl FromNode for ItemDef {
    fn from_node(node: &Node, reader: &mut Reader) -> Option<Self> {
        reader.definition(node, |fields| {
            let (slot, bases) = (
                fields.get::<String>("slot"),
                fields.with("attributes", Reader::bases).unwrap_or_default(),
            );
            let Reader { slots, content, .. } = &mut *fields.reader;
            let next_slot = slots.len() as u32;
            Self {
                slot: slot.map(|name| *slots.entry(name).or_insert(next_slot)),
                attributes: bases
                    .into_iter()
                    .map(|(attribute, base)| {
                        (
                            attribute,
                            base.unwrap_or_else(|| content.attributes[attribute].base.clone()),
                        )
                    })
                    .collect(),
                grants_tags: fields.or_default("grants_tags"),
                effects: fields.or_default("effects"),
                abilities: fields.grants("abilities", false),
            }
        })
    }
}

keywords! {
    Revocation { "cancel" => Cancel, "finish" => Finish, "keep" => Keep }
}

impl Fields<'_, '_> {
    /// Only an archetype grants `by_level`.
    pub(super) fn grants(&mut self, key: &'static str, by_level: bool) -> Vec<AbilityGrant> {
        let grant = |reader: &mut Reader, node: &Node| match node.as_table() {
            None => reader.read(node).map(plain_grant),
            Some(_) => reader.table(node, |fields| {
                if !by_level {
                    fields.reject(&["at_level"], "is only for an archetype's abilities");
                }
                Some(AbilityGrant {
                    input: fields.get("input"),
                    level: fields.formula_in(Dialect::Actor, "level"),
                    at_level: fields.with("at_level", Reader::count).unwrap_or(0),
                    on_remove: fields.or_default("on_remove"),
                    ability: fields.need("ability")?,
                })
            }),
        };
        self.with(key, |reader, node| reader.list(node, grant))
            .unwrap_or_default()
    }
}

fn plain_grant(ability: AbilityId) -> AbilityGrant {
    AbilityGrant {
        ability,
        input: None,
        level: None,
        at_level: 0,
        on_remove: Revocation::default(),
    }
}
