//! `[tags]`, and the ways of asking about tags.

use std::collections::BTreeMap;

use super::{ContentReader, Fields, FromNode};
use crate::content::keys::tags::{
    QueryKey, QueryOptionKey, RequirementKey, TagKey, TargetFilterKey,
};
use crate::content::node::{Entry, Location, Node};
use crate::grammar::Key;
use crate::space::TargetFilter;
use crate::tag::{Requirement, TagNode};
use crate::{Concealment, Kind, Tag, TagQuery, TagSet};

const CUE_ROOT: &str = "GameplayCue";

/// A tag that is declared, or implied by a descendant.
struct Declared<'a> {
    name: &'a str,
    at: Location,
    secrecy: Secrecy,
}

/// What a tag keeps from other clients.
#[derive(Clone, Copy, Default)]
struct Secrecy {
    owner_only: bool,
    concealment: Option<Concealment>,
}

impl<'a> ContentReader<'a> {
    pub(super) fn declare_tags(&mut self) -> Option<()> {
        // With the dots as the least character, names sort depth first.
        let order = |name: &str| name.to_lowercase().replace('.', "\0");
        let mut tags = BTreeMap::new();
        for entry in self.document.section("tags") {
            let Some(tag) = self.declared_tag(entry) else {
                continue;
            };
            for parent in tag.name.match_indices('.').map(|(dot, _)| &tag.name[..dot]) {
                tags.entry(order(parent)).or_insert(Declared {
                    name: parent,
                    at: tag.at,
                    secrecy: Secrecy::default(),
                });
            }
            tags.insert(order(tag.name), tag);
        }
        tags.into_values().try_for_each(|tag| self.add_tag(tag))
    }

    fn declared_tag(&mut self, entry: &'a Entry) -> Option<Declared<'a>> {
        let (name, at) = (&*entry.key, entry.at);
        self.check_name(name, at)?;
        if name
            .split('.')
            .any(|part| part.is_empty() || part.trim() != part)
        {
            return self.fail(
                at,
                "a tag is names joined by single dots, with no space beside a dot",
            );
        }
        let secrecy = match entry.node.as_table() {
            None => self
                .text(&entry.node, "a description in quotes")
                .map(|_| Secrecy::default()),
            Some(keys) => match keys
                .iter()
                .find(|key| key.key.starts_with(char::is_uppercase))
            {
                Some(child) => self.fail(
                    child.at,
                    format!(
                        "a tag with dots needs quotes, as in `\"{name}.{}\"`",
                        child.key
                    ),
                ),
                None => self.definition(&entry.node, |fields| Secrecy {
                    owner_only: fields.or_default(TagKey::OwnerOnly),
                    concealment: fields.with(TagKey::HiddenFrom, ContentReader::keyword),
                }),
            },
        };
        Some(Declared {
            name,
            at,
            secrecy: secrecy.unwrap_or_default(),
        })
    }

    fn add_tag(&mut self, Declared { name, at, secrecy }: Declared) -> Option<()> {
        let tag = Tag(self.declare(Kind::Tag, name, at)? as u16);
        let parent: Option<Tag> = name
            .rsplit_once('.')
            .and_then(|(parent, _)| self.content.catalogue.get(parent));
        let nodes = &mut self.content.tags.0;
        let owner_only = secrecy.owner_only || parent.is_some_and(|it| nodes[it].owner_only);
        let concealment = secrecy
            .concealment
            .max(parent.and_then(|it| nodes[it].concealment));
        nodes.0.push(TagNode {
            parent,
            last_descendant: tag,
            owner_only,
            concealment,
        });
        let mut next = parent;
        while let Some(ancestor) = next {
            nodes[ancestor].last_descendant = tag;
            next = nodes[ancestor].parent;
        }
        Some(())
    }

    /// A tag under `GameplayCue`.
    pub(super) fn cue(&mut self, node: &Node) -> Option<Tag> {
        let tag = self.read(node)?;
        match self.content.catalogue.get(CUE_ROOT) {
            Some(root) if self.content.tags.matches(tag, root) => Some(tag),
            _ => self.fail(
                node.at,
                format!(
                    "`{}` cannot be a cue, since it is not under `{CUE_ROOT}`",
                    self.content.name(tag)
                ),
            ),
        }
    }

    /// A requirement of a spec's source tags, which specs then have to carry.
    pub(super) fn source_requirement(&mut self, node: &Node) -> Option<Requirement> {
        self.content.links.reads_source_tags = true;
        self.read(node)
    }

    /// `exact` holds for everything inside the table that says it.
    fn query(&mut self, node: &Node, exact: bool) -> Option<TagQuery> {
        match node.as_table() {
            None => self.read(node).map(if exact {
                TagQuery::HasExact
            } else {
                TagQuery::Has
            }),
            Some([]) => Some(TagQuery::Empty),
            Some(_) => self.table(node, |fields| {
                let exact = fields.get(QueryOptionKey::Exact).unwrap_or(exact);
                let (key, parts) = fields.need_one_of()?;
                let parts = fields
                    .reader
                    .list(parts, |reader, part| reader.query(part, exact))?;
                Some(match key {
                    QueryKey::Any => TagQuery::Any(parts),
                    QueryKey::All => TagQuery::All(parts),
                    QueryKey::None => TagQuery::None(parts),
                })
            }),
        }
    }
}

impl FromNode for TagSet {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        reader.read::<Vec<Tag>>(node).map(Self::from_iter)
    }
}

impl FromNode for Requirement {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        match node.as_table() {
            Some(_) => reader.table(node, |fields| Some(fields.requirement())),
            None => Some(Self {
                requires: reader.read(node)?,
                ..Self::default()
            }),
        }
    }
}

impl Fields<'_, '_> {
    pub(super) fn requirement(&mut self) -> Requirement {
        self.requirement_from(
            RequirementKey::Requires,
            RequirementKey::Forbids,
            RequirementKey::Query,
        )
    }

    /// For a table that has keys of its own for the three parts.
    pub(super) fn requirement_from<K: Key>(
        &mut self,
        requires: K,
        forbids: K,
        query: K,
    ) -> Requirement {
        let requirement = Requirement {
            requires: self.or_default(requires),
            forbids: self.or_default(forbids),
            query: self.with(query, |reader, node| reader.query(node, false)),
        };
        let content = &self.reader.content;
        let mut implied = requirement
            .requires
            .iter()
            .flat_map(|tag| content.tags.lineage(tag));
        let both = implied.find(|&tag| requirement.forbids.contains(tag));
        drop(implied);
        if let Some(name) = both.map(|tag| content.name(tag)) {
            let why = format!(
                "rules out `{name}`, which `requires` asks for, so nothing can pass; remove one of them"
            );
            self.doubt(forbids, &why);
        }
        requirement
    }

    pub(super) fn target_filter(&mut self) -> TargetFilter {
        TargetFilter {
            team: self.word(TargetFilterKey::Team),
            life: self.word(TargetFilterKey::Life),
            include_self: self.or_default(TargetFilterKey::IncludeSelf),
            tags: self.requirement(),
        }
    }
}
