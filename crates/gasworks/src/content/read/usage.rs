//! Finds what nothing uses, and what waits for something that never comes.
//!
//! Use starts at archetypes, at maps and the like, and at whatever the game or a scenario names.

use std::collections::{HashMap, HashSet};

use super::ContentReader;
use super::graph::Graph;
use super::names::{SECTIONS, all_kinds};
use crate::ability::step::{Act, StepKind};
use crate::ability::{AbilityDef, Trigger};
use crate::content::Flaw;
use crate::content::document::USED_BY_GAME;
use crate::content::node::{Entry, Location, Node, Value};
use crate::id::sealed::Indexed;
use crate::movement::MovementDef;
use crate::{AbilityId, AttributeId, ContentId, Kind, Tag};

/// A definition, by its kind and index.
pub(super) type Thing = (Kind, usize);

/// One place where content names a definition.
pub(super) struct Mention {
    /// `None` for what is always in use, such as a map.
    by: Option<Thing>,
    of: Thing,
}

pub(super) fn thing<Id: ContentId>(id: Id) -> Thing {
    (Id::KIND, id.index())
}

impl<'a> ContentReader<'a> {
    /// Notes that the definition being read uses another.
    pub(super) fn mention<Id: ContentId>(&self, id: Id) -> Id {
        let (by, of) = (self.current.thing, thing(id));
        self.mentions.borrow_mut().push(Mention { by, of });
        id
    }

    /// For names that act only on what something else has brought, as in `remove`.
    pub(super) fn without_using<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.mentions.get_mut().len();
        let result = read(self);
        self.mentions.get_mut().truncate(before);
        result
    }

    pub(super) fn warn_of_unused(&mut self) {
        let outside = self.used_from_outside();
        let mentions = self.mentions.take();
        let reached = reach(
            &mentions,
            self.roots(&outside).chain(outside.iter().copied()),
        );
        let mut users = HashMap::new();
        for Mention { by, of } in mentions.iter().filter(|it| it.by != Some(it.of)) {
            users.entry(*of).or_insert(*by);
        }
        let mut found = self
            .unused_tags(|tag| users.contains_key(&thing(tag)) || outside.contains(&thing(tag)));
        let (held, sent) = (self.held_tags(&outside), self.sent_tags(&outside));
        for (thing, entry) in self.own_definitions() {
            let why = match (reached.contains(&thing), thing.0) {
                (false, _) => self.why_unused(thing, users.get(&thing).copied().flatten()),
                (true, Kind::Ability) => self.why_stuck(thing.1, &held, &sent),
                (true, _) => None,
            };
            found.extend(why.map(|why| (entry.at, why)));
        }
        for (at, why) in found {
            self.warn(at, Flaw::Unreached(why));
        }
    }

    /// Imported tables hold far more than a game uses, and what code defines, code uses.
    fn is_checked(&self, entry: &Entry) -> bool {
        let name = &self.document.sources[entry.at.file as usize].name;
        name.rsplit_once('.')
            .is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("toml"))
    }

    fn own_definitions(&self) -> impl Iterator<Item = (Thing, &'a Entry)> {
        let document = self.document;
        SECTIONS
            .into_iter()
            .flat_map(move |(section, kind)| {
                let entries = document.section(section).iter().enumerate();
                entries.map(move |(index, entry)| ((kind, index), entry))
            })
            .filter(|(_, entry)| self.is_checked(entry))
    }

    /// What says that the game uses it, and what a scenario or one of the game's own tables names.
    fn used_from_outside(&self) -> HashSet<Thing> {
        let document = self.document;
        let mut used = self.named_in(document.free_tables());
        used.extend(
            self.defined_where(|entry| self.is_used_by_game(entry) || !self.is_checked(entry)),
        );
        used
    }

    /// Whether a definition, or its file, says so.
    pub(super) fn is_used_by_game(&self, entry: &Entry) -> bool {
        self.document.is_used_by_game(entry.at) || is_marked(&entry.node)
    }

    /// The definitions that pass `wanted`. A tag brings its descendants.
    pub(super) fn defined_where(&self, wanted: impl Fn(&Entry) -> bool) -> HashSet<Thing> {
        let mut found = HashSet::new();
        for (section, kind) in SECTIONS.into_iter().chain([("tags", Kind::Tag)]) {
            for entry in self
                .document
                .section(section)
                .iter()
                .filter(|it| wanted(it))
            {
                match self.content.catalogue.index(kind, &entry.key) {
                    Some(index) if kind == Kind::Tag => {
                        let last = self.content.tags.0[Tag::from_index(index)].last_descendant;
                        found.extend((index..=last.index()).map(|index| (kind, index)));
                    }
                    index => found.extend(index.map(|index| (kind, index))),
                }
            }
        }
        found
    }

    /// The definitions that any word in `tables` names.
    pub(super) fn named_in(&self, tables: impl Iterator<Item = &'a Node>) -> HashSet<Thing> {
        let catalogue = &self.content.catalogue;
        let (mut used, mut words) = (HashSet::new(), Vec::new());
        for node in tables {
            collect_words(node, &mut words);
        }
        for word in words {
            let named = all_kinds().filter_map(|kind| Some((kind, catalogue.index(kind, word)?)));
            // `hero.Health`
            let attribute = word
                .split_once('.')
                .and_then(|(_, name)| catalogue.get::<AttributeId>(name));
            used.extend(named.chain(attribute.map(thing)));
        }
        used
    }

    /// An actor without an archetype has every ability, and shows every derived attribute.
    fn roots(&self, outside: &HashSet<Thing>) -> impl Iterator<Item = Thing> {
        let content = &self.content;
        let only_plain_actors = content.archetypes.0.is_empty();
        let staged = self.document.scenarios.iter().any(has_plain_actor);
        let starts = move |def: &AbilityDef| {
            let pressed = def
                .input
                .is_some_and(|input| outside.contains(&thing(input)));
            only_plain_actors || (staged && (def.passive || pressed || !def.triggers.is_empty()))
        };
        let abilities = content
            .abilities
            .iter()
            .filter(move |(_, def)| !def.is_script && starts(def));
        let derived = content
            .attributes
            .iter()
            .filter(move |(_, def)| only_plain_actors && def.formula.is_some());
        content
            .archetypes
            .iter()
            .map(|(id, _)| thing(id))
            .chain((0..content.catalogue.count(Kind::Map)).map(|map| (Kind::Map, map)))
            .chain(abilities.map(|(id, _)| thing(id)))
            .chain(derived.map(|(id, _)| thing(id)))
    }

    /// A tag is in use if it, an ancestor or a descendant is named.
    fn unused_tags(&self, is_named: impl Fn(Tag) -> bool) -> Vec<(Location, String)> {
        let tree = &self.content.tags;
        let named = tree
            .0
            .iter()
            .map(|(tag, _)| tag)
            .filter(|&tag| is_named(tag));
        let above: HashSet<_> = named.flat_map(|tag| tree.lineage(tag)).collect();
        let unused = |entry: &&Entry| {
            self.content
                .catalogue
                .get::<Tag>(&entry.key)
                .is_some_and(|tag| !above.contains(&tag) && !tree.lineage(tag).any(&is_named))
        };
        self.document
            .section("tags")
            .iter()
            .filter(unused)
            .map(|entry| {
                (
                    entry.at,
                    with_advice(format!("nothing uses the tag `{}`", entry.key)),
                )
            })
            .collect()
    }

    fn why_unused(&self, (kind, index): Thing, user: Option<Thing>) -> Option<String> {
        let catalogue = &self.content.catalogue;
        let name = catalogue.name(kind, index)?;
        let verb = match kind {
            Kind::Effect => "applies",
            Kind::Ability => "grants",
            Kind::Item => "gives",
            Kind::Projectile => "launches",
            Kind::Zone => "places",
            Kind::Loot => "drops",
            Kind::Skill => "offers",
            Kind::Attribute | Kind::Curve | Kind::Execution | Kind::Affix | Kind::ItemSet => "uses",
            _ => return None,
        };
        match user {
            None => Some(with_advice(format!("nothing {verb} the {kind} `{name}`"))),
            // The warning about the user says enough.
            Some(_) if verb == "uses" => None,
            Some((its_kind, user)) => Some(format!(
                "the {kind} `{name}` is unreachable, since so is the {its_kind} `{}` that {verb} it",
                catalogue.name(its_kind, user)?
            )),
        }
    }

    fn why_stuck(
        &self,
        ability: usize,
        held: &HashSet<Tag>,
        sent: &HashSet<Tag>,
    ) -> Option<String> {
        let (content, ability) = (&self.content, AbilityId::from_index(ability));
        let def = &content.abilities[ability];
        let required = def
            .owner
            .requires
            .iter()
            .map(|tag| ("requires", tag, held, "grants"));
        let triggers = def.triggers.iter().filter_map(|trigger| match *trigger {
            Trigger::Event(tag) => Some(("is triggered by", tag, sent, "sends")),
            Trigger::TagAdded(tag) | Trigger::TagRemoved(tag) | Trigger::TagPresent(tag) => {
                Some(("is triggered by", tag, held, "grants"))
            }
            Trigger::Attribute(..) => None,
        });
        let (needs, tag, _, gives) = required
            .chain(triggers)
            .find(|(_, tag, supply, _)| !supply.contains(tag))?;
        Some(format!(
            "`{}` {needs} `{}`, which nothing {gives}; if the game's code does, give the tag `{USED_BY_GAME} = true`",
            content.name(ability),
            content.name(tag)
        ))
    }

    fn held_tags(&self, outside: &HashSet<Thing>) -> HashSet<Tag> {
        let content = &self.content;
        let sets = content
            .effects
            .0
            .iter()
            .map(|def| &def.grants_tags)
            .chain(content.abilities.0.iter().map(|def| &def.grants_tags))
            .chain(content.items.0.iter().map(|def| &def.grants_tags))
            .chain(content.archetypes.0.iter().map(|def| &def.tags));
        let of_moving = self.movements().flat_map(MovementDef::tags);
        self.matched_by(sets.flat_map(|set| set.iter()).chain(of_moving), outside)
    }

    fn sent_tags(&self, outside: &HashSet<Thing>) -> HashSet<Tag> {
        let steps = self.content.abilities.0.iter().flat_map(|def| &def.program);
        let by_steps = steps.filter_map(|step| match step.kind {
            StepKind::Act(Act::Send { tag, .. }) => Some(tag),
            _ => None,
        });
        let outcomes = self
            .content
            .executions
            .0
            .iter()
            .flat_map(|def| &def.outcome);
        let by_outcomes = outcomes.flat_map(|outcome| [outcome.target_event, outcome.source_event]);
        let wards = self
            .content
            .effects
            .0
            .iter()
            .flat_map(|def| &def.intercepts);
        let by_wards = wards.filter_map(|ward| ward.send);
        self.matched_by(
            by_steps
                .chain(by_outcomes.flatten())
                .chain(by_wards)
                .chain(self.movements().filter_map(|it| it.landing_event)),
            outside,
        )
    }

    fn movements(&self) -> impl Iterator<Item = &MovementDef> {
        self.content
            .archetypes
            .0
            .iter()
            .filter_map(|def| def.movement.as_deref())
    }

    /// Every tag that one of these, or one from outside, matches.
    fn matched_by(
        &self,
        tags: impl Iterator<Item = Tag>,
        outside: &HashSet<Thing>,
    ) -> HashSet<Tag> {
        let tree = &self.content.tags;
        let all = tree.0.iter().map(|(tag, _)| tag);
        tags.chain(all.filter(|&tag| outside.contains(&thing(tag))))
            .flat_map(|tag| tree.lineage(tag))
            .collect()
    }
}

fn with_advice(why: String) -> String {
    format!("{why}; if the game's code does, give it `{USED_BY_GAME} = true`")
}

fn reach(mentions: &[Mention], roots: impl Iterator<Item = Thing>) -> HashSet<Thing> {
    let edges = mentions.iter().filter_map(|it| Some((it.by?, it.of)));
    let always = mentions.iter().filter(|it| it.by.is_none());
    Graph::from_iter(edges).reach(roots.chain(always.map(|it| it.of)))
}

pub(super) fn field<'n>(node: &'n Node, key: &str) -> Option<&'n Node> {
    let entry = node.as_table()?.iter().find(|entry| entry.key == key)?;
    Some(&entry.node)
}

fn is_marked(definition: &Node) -> bool {
    field(definition, USED_BY_GAME).is_some_and(|node| matches!(node.value, Value::Flag(true)))
}

fn has_plain_actor(scenario: &Node) -> bool {
    let variants = field(scenario, "variants").and_then(Node::as_table);
    let tables = variants.into_iter().flatten().map(|variant| &variant.node);
    tables
        .chain([scenario])
        .filter_map(|table| field(table, "actors"))
        .flat_map(Node::items)
        .any(|actor| {
            field(actor, "archetype")
                .or(field(actor, "summoned"))
                .is_none()
        })
}

fn collect_words<'n>(node: &'n Node, words: &mut Vec<&'n str>) {
    match &node.value {
        Value::Text(text) => words.push(text),
        Value::List(items) => items.iter().for_each(|item| collect_words(item, words)),
        Value::Table(entries) => {
            for entry in entries {
                words.push(&entry.key);
                collect_words(&entry.node, words);
            }
        }
        Value::Number(_) | Value::Flag(_) => {}
    }
}
