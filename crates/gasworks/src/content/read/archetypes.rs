//! `[archetypes]`, `[attribute_sets]` and `[items]`: what actors are given.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{ContentReader, Fields, FromNode};
use crate::actor::archetype::{AbilityGrant, ArchetypeDef, Experience};
use crate::content::keys::abilities::GrantKey;
use crate::content::keys::actors::{ArchetypeKey, AttributeSetKey, ExperienceKey};
use crate::content::node::{Entry, Location, Node};
use crate::content::problem::nearest;
use crate::content::{Flaw, footprint};
use crate::formula::{Dialect, Formula};
use crate::grammar::Key;
use crate::inventory::{BagDef, MAX_CAPACITY};
use crate::{ArchetypeId, AttributeId, EffectId};

const MAX_GENERATIONS: usize = 32;
/// What a starting base takes in a map whose nodes are half full, or in a list that doubles.
const BASE_FOOTPRINT: usize = 2 * size_of::<Formula>();

/// Attributes, each with the starting base that replaces its own.
type Bases = BTreeMap<AttributeId, Option<Formula>>;

/// An archetype or an attribute set, which may yet inherit.
#[derive(Clone, Default)]
struct Template {
    parents: Vec<usize>,
    /// The attribute sets of an archetype, until they are merged.
    sets: Vec<usize>,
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
        own.body = own.body.take().or_else(|| inherited.body.clone());
        own.movement = own.movement.take().or_else(|| inherited.movement.clone());
        own.mind = own.mind.take().or_else(|| inherited.mind.clone());
        own.bag = own.bag.take().or_else(|| inherited.bag.clone());
        own.shop = own.shop.take().or_else(|| inherited.shop.clone());
        prepend(&mut own.skills, &inherited.skills, |&skill| skill);
        prepend(&mut own.hotbar, &inherited.hotbar, |&input| input);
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

impl<'a> ContentReader<'a> {
    pub(super) fn read_archetypes(&mut self) {
        let sets = self.templates("attribute_sets", &[], |fields| Template {
            parents: fields
                .with(AttributeSetKey::Extends, ContentReader::attribute_sets)
                .unwrap_or_default(),
            bases: fields
                .with(AttributeSetKey::Attributes, ContentReader::bases)
                .unwrap_or_default(),
            ..Template::default()
        });
        let archetypes = self.templates("archetypes", &sets, archetype);
        let brought: BTreeSet<_> = self
            .content
            .items
            .0
            .iter()
            .flat_map(|item| &item.attributes)
            .map(|&(attribute, _)| attribute)
            .collect();
        let entries = self.document.section("archetypes");
        let complete = |(Template { bases, def, .. }, entry): (_, &Entry)| {
            self.check_movement(&def, entry.at);
            self.check_mind(&def, entry);
            self.check_bag(&def, entry.at);
            let attributes = self.with_inputs(bases, &brought, entry.at);
            ArchetypeDef { attributes, ..def }
        };
        let archetypes = archetypes.into_iter().zip(entries).map(complete).collect();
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
                .filter(|(_, def)| !def.is_script)
                .map(|(ability, _)| AbilityGrant::plain(ability))
                .collect(),
            bag: Some(Arc::new(BagDef {
                capacity: MAX_CAPACITY,
                slots: Vec::new(),
            })),
            skills: self.content.skills.iter().map(|(skill, _)| skill).collect(),
            ..ArchetypeDef::default()
        };
    }

    /// Reads a section, and merges into each entry what it extends.
    fn templates(
        &mut self,
        section: &str,
        sets: &[Template],
        read: impl Fn(&mut Fields) -> Template,
    ) -> Vec<Template> {
        let entries = self.document.section(section);
        let read = |entry: &'a Entry| {
            self.begin(section, entry, Dialect::Actor);
            self.definition(&entry.node, &read).unwrap_or_default()
        };
        let mut templates: Vec<_> = entries.iter().map(read).collect();
        let (bytes, largest) = self.inheritance_footprint(&templates, sets);
        if !entries.is_empty() && self.spend(bytes, entries[largest].at).is_none() {
            return templates;
        }
        for template in &mut templates {
            for set in std::mem::take(&mut template.sets).into_iter().rev() {
                inherit_bases(&mut template.bases, &sets[set].bases);
            }
        }
        (0..templates.len())
            .for_each(|index| self.merge_parents(entries, &mut templates, &mut vec![index]));
        templates
    }

    /// What merging will allocate, since each template gets a copy of all that it inherits. Also
    /// the index of the template that gets most.
    fn inheritance_footprint(&self, templates: &[Template], sets: &[Template]) -> (usize, usize) {
        let of_sets: Vec<_> = sets.iter().map(|set| self.footprint(set)).collect();
        let own = |template: &Template| {
            let sets = template.sets.iter().map(|&set| of_sets[set]);
            sets.fold(self.footprint(template), usize::saturating_add)
        };
        let own: Vec<_> = templates.iter().map(own).collect();
        // No template can have more than there is, however many ways it inherits it.
        let mut everything = of_sets.iter().copied().fold(0, usize::saturating_add);
        for template in templates {
            everything = everything.saturating_add(self.footprint(template));
        }
        let mut merged = own.clone();
        for _ in 0..MAX_GENERATIONS {
            let with_parents = |(template, &own): (&Template, &usize)| {
                let parents = template.parents.iter().map(|&parent| merged[parent]);
                parents.fold(own, usize::saturating_add).min(everything)
            };
            let next: Vec<_> = templates.iter().zip(&own).map(with_parents).collect();
            if std::mem::replace(&mut merged, next) == merged {
                break;
            }
        }
        let largest = (0..merged.len()).max_by_key(|&index| merged[index]);
        let total = merged.into_iter().fold(0, usize::saturating_add);
        (total, largest.unwrap_or(0))
    }

    /// What a copy of a template takes.
    fn footprint(&self, Template { bases, def, .. }: &Template) -> usize {
        let base = |base: &Option<Formula>| {
            BASE_FOOTPRINT + base.as_ref().map_or(0, footprint::of_formula)
        };
        let grant = |grant: &AbilityGrant| {
            size_of::<AbilityGrant>() + grant.level.as_ref().map_or(0, footprint::of_formula)
        };
        let ids = def.tags.iter().count()
            + def.effects.len()
            + def.items.len()
            + def.skills.len()
            + def.on_respawn.len()
            + def.on_level_up.len();
        let copies = bases
            .values()
            .map(base)
            .chain(def.abilities.iter().map(grant));
        copies.sum::<usize>() + ids * 2 * size_of::<EffectId>()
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
        &mut self,
        mut bases: Bases,
        brought: &BTreeSet<AttributeId>,
        at: Location,
    ) -> Vec<(AttributeId, Formula)> {
        let mut unread: Vec<_> = bases.keys().copied().collect();
        let mut attributes = Vec::with_capacity(unread.len());
        while let Some(attribute) = unread.pop() {
            let own = bases.insert(attribute, None).flatten();
            let Some(base) = own.or_else(|| self.copy_of_base(attribute, at)) else {
                break;
            };
            let (def, known) = (&self.content.attributes[attribute], bases.len());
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
            if self
                .spend((bases.len() - known) * BASE_FOOTPRINT, at)
                .is_none()
            {
                break;
            }
        }
        attributes.sort_by_key(|&(attribute, _)| attribute);
        attributes.shrink_to_fit();
        attributes
    }

    /// The attribute's own starting base. `None` if there is no memory for it.
    pub(super) fn copy_of_base(&mut self, attribute: AttributeId, at: Location) -> Option<Formula> {
        let copy = footprint::of_formula(&self.content.attributes[attribute].base);
        self.spend(copy, at)?;
        Some(self.content.attributes[attribute].base.clone())
    }

    /// Spends on copies that the definition at this place needs. A refusal is reported once.
    fn spend(&mut self, bytes: usize, at: Location) -> Option<()> {
        self.budget.status().ok()?;
        let refusal = self.budget.spend(bytes).err();
        refusal.map_or(Some(()), |refusal| {
            let why = format!("{refusal}: each archetype, set and item keeps a copy of all that it inherits or names");
            self.fail(at, why)
        })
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
    pub(super) fn bases(&mut self, node: &Node) -> Option<Bases> {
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

fn archetype(fields: &mut Fields) -> Template {
    let parents = fields
        .or_default::<Vec<ArchetypeId>>(ArchetypeKey::Extends)
        .into_iter()
        .map(|parent| parent.0 as usize)
        .collect();
    let mut bases = fields
        .with(ArchetypeKey::Attributes, ContentReader::bases)
        .unwrap_or_default();
    let sets = fields
        .with(ArchetypeKey::Sets, ContentReader::attribute_sets)
        .unwrap_or_default();
    let def = ArchetypeDef {
        attributes: Vec::new(),
        tags: fields.or_default(ArchetypeKey::Tags),
        bag: fields.get(ArchetypeKey::Bag).map(Arc::new),
        shop: fields.get(ArchetypeKey::Shop).map(Arc::new),
        skills: fields.or_default(ArchetypeKey::Skills),
        hotbar: fields.or_default(ArchetypeKey::Hotbar),
        effects: fields.or_default(ArchetypeKey::Effects),
        abilities: fields.grants(ArchetypeKey::Abilities, true),
        items: fields.or_default(ArchetypeKey::Items),
        experience: fields.get(ArchetypeKey::Experience),
        on_respawn: fields.or_default(ArchetypeKey::OnRespawn),
        on_level_up: fields.or_default(ArchetypeKey::OnLevelUp),
        body: fields.get(ArchetypeKey::Body).map(Arc::new),
        movement: fields.get(ArchetypeKey::Movement).map(Arc::new),
        mind: fields.get(ArchetypeKey::Mind).map(Arc::new),
    };
    // A speed that read an attribute which the actor lacks would be 0.
    for capture in def
        .movement
        .iter()
        .flat_map(|it| it.formulas())
        .flat_map(|it| &it.reads.captures)
    {
        bases.entry(capture.attribute).or_default();
    }
    if let Some(experience) = def.experience {
        bases.entry(experience.attribute).or_default();
    }
    Template {
        parents,
        sets,
        generations: 0,
        bases,
        def,
    }
}

impl FromNode for Experience {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        reader.table(node, |fields| {
            let (attribute, curve) = (
                fields.with(ExperienceKey::Attribute, ContentReader::watched_attribute),
                fields.get(ExperienceKey::Curve),
            );
            Some(Self {
                attribute: attribute?,
                curve: curve?,
            })
        })
    }
}

impl Fields<'_, '_> {
    /// Only an archetype grants `by_level`.
    pub(super) fn grants(&mut self, key: impl Key, by_level: bool) -> Vec<AbilityGrant> {
        let grant = |reader: &mut ContentReader, node: &Node| match node.as_table() {
            None => reader.read(node).map(AbilityGrant::plain),
            Some(_) => reader.table(node, |fields| {
                if !by_level {
                    fields.reject(&[GrantKey::AtLevel], "is only for an archetype's abilities");
                }
                Some(AbilityGrant {
                    input: fields.get(GrantKey::Input),
                    level: fields.formula_in(Dialect::Actor, GrantKey::Level),
                    at_level: fields
                        .with(GrantKey::AtLevel, ContentReader::count)
                        .unwrap_or(0),
                    on_remove: fields.word(GrantKey::OnRemove),
                    ability: fields.get(GrantKey::Ability)?,
                })
            }),
        };
        self.with(key, |reader, node| reader.list(node, grant))
            .unwrap_or_default()
    }
}
