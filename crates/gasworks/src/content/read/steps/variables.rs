//! A run's variables, and the words and names by which steps mean actors and places.

use crate::ability::VariableNames;
use crate::ability::step::{Act, Place, Recipient, Slot, StepKind};
use crate::content::Flaw;
use crate::content::keys::steps::{ForEachKey, MoveKey, StepKey};
use crate::content::keys::words::{IMPACT, Keyword, TargetShape};
use crate::content::node::{Location, Node, Value};
use crate::content::read::executions::is_word;
use crate::content::read::{ContentReader, Fields, FromNode};
use crate::grammar::Key;

/// An ability may have this many numbers, and as many names for targets.
const MAX_VARIABLES: usize = 64;

/// A name for targets.
pub(super) struct Kept {
    name: String,
    at: Location,
    is_used: bool,
}

impl ContentReader<'_> {
    /// Finds every `let` and `keep` first, since in a loop a step may read what a later one sets.
    pub(in crate::content::read) fn declare_variables(&mut self, node: &Node) {
        let entries = match &node.value {
            Value::List(items) => return items.iter().for_each(|it| self.declare_variables(it)),
            Value::Table(entries) => entries,
            _ => return,
        };
        for entry in entries {
            let texts = entry.node.items().iter().filter_map(Node::as_text);
            if entry.key == StepKey::Let.name() {
                let names = texts.filter_map(|line| Some(line.split_once('=')?.0.trim()));
                names.for_each(|name| self.declare_number(name, entry.at));
            } else if entry.key == StepKey::Keep.name() {
                texts.for_each(|name| _ = self.declare_kept(name, entry.at));
            } else if entry.key != MoveKey::OnBlocked.name() {
                self.declare_variables(&entry.node);
            }
        }
    }

    fn declare_number(&mut self, name: &str, at: Location) {
        let numbers = &mut self.current.locals;
        if numbers.iter().any(|known| known == name) {
        } else if numbers.len() < MAX_VARIABLES {
            numbers.push(name.into());
        } else {
            self.report(
                at,
                format!("an ability may have {MAX_VARIABLES} numbers at most"),
            );
        }
    }

    fn declare_kept(&mut self, name: &str, at: Location) -> Option<Slot> {
        if let Some(slot) = self.kept_slot(name) {
            return Some(slot);
        }
        let kept = &mut self.current.program.kept;
        if kept.len() >= MAX_VARIABLES {
            return self.fail(at, format!("an ability may have {MAX_VARIABLES} names for targets and `for_each` steps at most"));
        }
        kept.push(Kept {
            name: name.into(),
            at,
            is_used: false,
        });
        Some(Slot(kept.len() - 1))
    }

    fn kept_slot(&self, name: &str) -> Option<Slot> {
        self.current
            .program
            .kept
            .iter()
            .position(|kept| kept.name == name)
            .map(Slot)
    }

    /// `others` are the further words that could stand in its place, for the message.
    pub(in crate::content::read) fn recipient_named(
        &mut self,
        name: &str,
        others: &[&str],
    ) -> Result<Recipient, Flaw> {
        if let Some(whom) = Recipient::from_word(name) {
            return Ok(whom);
        }
        let Some(slot) = self.kept_slot(name) else {
            let kept = self
                .current
                .program
                .kept
                .iter()
                .map(|kept| kept.name.as_str());
            let mut known = [others, Recipient::WORDS].concat();
            known.extend(kept.filter(|name| is_word(name)));
            return Err(Flaw::unknown_word("word", name, &known));
        };
        self.current.program.kept[slot.0].is_used = true;
        Ok(Recipient::Kept(slot))
    }

    /// Takes the names, once all steps have been read.
    pub(super) fn variable_names(&mut self) -> VariableNames {
        let kept = std::mem::take(&mut self.current.program.kept);
        for unused in kept.iter().filter(|kept| !kept.is_used) {
            self.warn(
                unused.at,
                format!(
                    "no step uses `{}`; name it in `to`, `at` or `target`, or remove this",
                    unused.name
                ),
            );
        }
        VariableNames {
            numbers: std::mem::take(&mut self.current.locals),
            kept: kept.into_iter().map(|kept| kept.name).collect(),
        }
    }
}

impl FromNode for Recipient {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        let name = reader.text(node, "a word in quotes")?;
        let found = reader.recipient_named(name, &[]);
        found.map_err(|flaw| reader.report(node.at, flaw)).ok()
    }
}

impl FromNode for Place {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        let name = reader.text(node, "a word in quotes")?;
        if name == IMPACT {
            return Some(Self::Impact);
        }
        match reader.recipient_named(name, &[IMPACT]) {
            Ok(Recipient::Owner) => Some(Self::Owner),
            Ok(Recipient::Targets) => Some(Self::Target),
            Ok(whom) => Some(Self::Of(whom)),
            Err(flaw) => reader.fail(node.at, flaw),
        }
    }
}

pub(super) fn assign(reader: &mut ContentReader, lines: &Node) -> Option<StepKind> {
    let lines = reader.list(lines, |reader, line| {
        let (name, formula) = reader.assignment(line)?;
        let slot = reader
            .current
            .locals
            .iter()
            .position(|known| known == name)?;
        Some((Slot(slot), formula))
    })?;
    Some(StepKind::Act(Act::Let(lines)))
}

pub(super) fn keep(reader: &mut ContentReader, node: &Node) -> Option<StepKind> {
    let name = reader.text(node, "a name")?;
    let is_taken = name == IMPACT
        || Recipient::from_word(name).is_some()
        || TargetShape::from_word(name).is_some();
    if is_taken || !is_word(name) {
        return reader.fail(
            node.at,
            "a name for targets is one word of your own, such as \"victim\"",
        );
    }
    Some(StepKind::Act(Act::Keep(reader.kept_slot(name)?)))
}

pub(super) fn for_each(fields: &mut Fields, whom: &Node) -> Option<StepKind> {
    let reader = &mut *fields.reader;
    // No name in a file has a space.
    let name = format!("for_each {}", reader.current.program.steps.len());
    let (list, whom) = (reader.declare_kept(&name, whom.at), reader.read(whom));
    if let Some(Slot(list)) = list {
        reader.current.program.kept[list].is_used = true;
    }
    let body = fields.optional_block(ForEachKey::Steps);
    Some(StepKind::ForEach {
        whom: whom?,
        list: list?,
        body: body?,
    })
}
