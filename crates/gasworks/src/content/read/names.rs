//! The first pass, which gives every name its id so that definitions can name each other.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::ContentReader;
use crate::Kind;
use crate::content::node::{Entry, Location, Node, Value};
use crate::content::{Flaw, UnknownName};
use crate::controls::MAX_INPUTS;

const MAX_NAME_BYTES: usize = 256;
pub(crate) const MAX_REDIRECTS_IN_A_ROW: usize = 64;

/// The sections whose entries are numbered as they stand.
pub(super) const SECTIONS: [(&str, Kind); 14] = [
    ("attributes", Kind::Attribute),
    ("curves", Kind::Curve),
    ("effects", Kind::Effect),
    ("executions", Kind::Execution),
    ("abilities", Kind::Ability),
    ("archetypes", Kind::Archetype),
    ("items", Kind::Item),
    ("projectiles", Kind::Projectile),
    ("zones", Kind::Zone),
    ("maps", Kind::Map),
    ("affixes", Kind::Affix),
    ("item_sets", Kind::ItemSet),
    ("loot", Kind::Loot),
    ("skills", Kind::Skill),
];

/// Words that formulas could no longer say if an attribute or a `let` took them.
const RESERVED: [&str; 10] = [
    "and", "or", "not", "true", "false", "level", "stacks", "value", "source", "target",
];

pub(crate) fn is_reserved(name: &str) -> bool {
    RESERVED.contains(&name) || name.starts_with("source.") || name.starts_with("target.")
}

impl ContentReader<'_> {
    /// `None` if there are more names than ids, when nothing more can be read.
    pub(super) fn declare_names(&mut self) -> Option<()> {
        self.declare_tags()?;
        self.declare_inputs()?;
        self.declare_slots()?;
        for (section, kind) in SECTIONS {
            for entry in self.document.section(section) {
                self.check_name(&entry.key, entry.at);
                self.declare(kind, &entry.key, entry.at)?;
            }
        }
        for entry in self
            .document
            .section("attributes")
            .iter()
            .filter(|entry| is_reserved(&entry.key))
        {
            self.report(
                entry.at,
                format!(
                    "`{}` has a meaning of its own in formulas; choose another name",
                    entry.key
                ),
            );
        }
        self.declare_aliases();
        self.declare_redirects();
        Some(())
    }

    pub(super) fn declare(&mut self, kind: Kind, name: &str, at: Location) -> Option<usize> {
        let most = if kind == Kind::Input {
            MAX_INPUTS
        } else {
            kind.capacity()
        };
        if self.content.catalogue.count(kind) >= most {
            return self.fail(
                at,
                format!("this is one {kind} too many; content may have {most}"),
            );
        }
        Some(self.content.catalogue.add(kind, name))
    }

    pub(super) fn check_name(&mut self, name: &str, at: Location) -> Option<()> {
        if name.len() > MAX_NAME_BYTES {
            self.fail(
                at,
                format!("a name may be {MAX_NAME_BYTES} bytes long at most"),
            )
        } else if name.is_empty() || name.trim() != name {
            self.fail(at, "a name cannot be empty, or start or end with a space")
        } else if name.contains(|letter: char| letter.is_control() || letter == '`') {
            self.fail(
                at,
                "a name cannot contain a backtick or a control character",
            )
        } else {
            Some(())
        }
    }

    /// For a name that is looked up without regard to case, and so must differ from those `seen`.
    pub(super) fn check_name_in_any_case(
        &mut self,
        name: &str,
        at: Location,
        seen: &mut BTreeSet<String>,
    ) {
        self.check_name(name, at);
        if !seen.insert(name.to_lowercase()) {
            self.report(at, format!("`{name}` is here twice, as case is ignored"));
        }
    }

    fn declare_inputs(&mut self) -> Option<()> {
        let mut inputs = BTreeMap::new();
        for entry in self.document.section("inputs") {
            inputs.insert(&*entry.key, entry.at);
            if entry.node.as_text().is_none() {
                self.definition(&entry.node, |_| ());
            }
        }
        for section in ["abilities", "archetypes", "effects", "items"] {
            self.document
                .section(section)
                .iter()
                .for_each(|entry| find_bindings(&entry.node, &mut inputs));
        }
        inputs.into_iter().try_for_each(|(name, at)| {
            self.check_name(name, at);
            self.declare(Kind::Input, name, at).map(drop)
        })
    }

    /// Naming a slot in an item declares it.
    fn declare_slots(&mut self) -> Option<()> {
        let keys = self
            .document
            .section("items")
            .iter()
            .filter_map(|item| item.node.as_table())
            .flatten();
        let slots: BTreeMap<_, _> = keys
            .filter(|it| it.key == "slot")
            .filter_map(|it| Some((it.node.as_text()?, it.at)))
            .collect();
        slots
            .into_iter()
            .try_for_each(|(name, at)| self.declare(Kind::Slot, name, at).map(drop))
    }

    fn declare_aliases(&mut self) {
        let catalogue = &mut self.content.catalogue;
        for (kind, alias, name) in &self.document.aliases {
            if let (None, Some(index)) =
                (catalogue.index(*kind, alias), catalogue.index(*kind, name))
            {
                catalogue.redirect(*kind, alias, index);
            }
        }
    }

    /// An old name stands for whatever has the new one, of any kind.
    fn declare_redirects(&mut self) {
        let entries = self.document.section("redirects");
        let redirects: HashMap<_, _> = entries
            .iter()
            .filter_map(|entry| Some((entry.key.to_lowercase(), entry.node.as_text()?)))
            .collect();
        let resolved: Vec<_> = entries
            .iter()
            .filter_map(|entry| Some((entry, self.resolve_redirect(entry, &redirects)?)))
            .collect();
        for (entry, targets) in resolved {
            let written = entry
                .node
                .as_text()
                .map(|new| (entry.key.clone(), new.into()));
            self.content.catalogue.redirects.extend(written);
            targets
                .into_iter()
                .for_each(|(kind, index)| self.content.catalogue.redirect(kind, &entry.key, index));
        }
    }

    fn resolve_redirect(
        &mut self,
        entry: &Entry,
        redirects: &HashMap<String, &str>,
    ) -> Option<Vec<(Kind, usize)>> {
        let mut chain = vec![&*entry.key, self.text(&entry.node, "the new name")?];
        loop {
            let name = chain[chain.len() - 1];
            let targets = self.everything_named(name);
            if let Some((kind, _)) = targets
                .iter()
                .find(|&&(kind, _)| self.content.catalogue.index(kind, &entry.key).is_some())
            {
                return self.fail(
                    entry.at,
                    format!(
                        "the {kind} `{}` still exists, so it cannot be redirected",
                        entry.key
                    ),
                );
            }
            match redirects.get(&name.to_lowercase()) {
                _ if !targets.is_empty() => return Some(targets),
                None => return self.fail(entry.node.at, self.unknown_redirect_target(name)),
                Some(_)
                    if chain[..chain.len() - 1]
                        .iter()
                        .any(|earlier| earlier.to_lowercase() == name.to_lowercase()) =>
                {
                    return self.fail(
                        entry.at,
                        Flaw::Cycle(chain.into_iter().map(String::from).collect()),
                    );
                }
                Some(_) if chain.len() > MAX_REDIRECTS_IN_A_ROW => {
                    return self.fail(
                        entry.at,
                        format!("{MAX_REDIRECTS_IN_A_ROW} redirects may follow each other at most"),
                    );
                }
                Some(next) => chain.push(next),
            }
        }
    }

    fn everything_named(&self, name: &str) -> Vec<(Kind, usize)> {
        all_kinds()
            .filter_map(|kind| Some((kind, self.content.catalogue.index(kind, name)?)))
            .collect()
    }

    /// Most redirects are of tags, so that is what it is taken for unless another name is near.
    fn unknown_redirect_target(&self, name: &str) -> UnknownName {
        let unknown = |kind| {
            UnknownName::new(
                kind,
                name,
                self.content
                    .catalogue
                    .names(kind)
                    .take_while(|_| !self.problems.is_full()),
            )
        };
        all_kinds()
            .map(unknown)
            .find(|unknown| unknown.nearest().is_some())
            .unwrap_or_else(|| unknown(Kind::Tag))
    }
}

pub(super) fn all_kinds() -> impl Iterator<Item = Kind> {
    [Kind::Tag, Kind::Input]
        .into_iter()
        .chain(SECTIONS.map(|(_, kind)| kind))
}

/// Binding an ability or a gait to an input declares the input.
fn find_bindings<'n>(node: &'n Node, inputs: &mut BTreeMap<&'n str, Location>) {
    match &node.value {
        Value::List(items) => items.iter().for_each(|item| find_bindings(item, inputs)),
        Value::Table(entries) => {
            for entry in entries {
                match (&*entry.key, entry.node.as_text()) {
                    ("input", Some(name)) => _ = inputs.entry(name).or_insert(entry.node.at),
                    ("hotbar", _) => {
                        let buttons = entry.node.items().iter();
                        for (name, at) in buttons.filter_map(|it| Some((it.as_text()?, it.at))) {
                            inputs.entry(name).or_insert(at);
                        }
                    }
                    (
                        "abilities" | "grants_abilities" | "movement" | "jump" | "sprint"
                        | "crouch",
                        _,
                    ) => find_bindings(&entry.node, inputs),
                    _ => {}
                }
            }
        }
        _ => {}
    }
}
