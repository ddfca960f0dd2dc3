//! `[templates.TABLE]`: definitions that are made once for each row of a table.

use std::collections::HashSet;
use std::sync::Arc;

use super::{CellError, DataTable, Desk};
use crate::content::keys::file::FileKey;
use crate::content::node::{Entry, Location, Node, Value, hash_entries};
use crate::content::source::{Origin, Source};
use crate::content::{Flaw, footprint};
use crate::grammar::Key;
use crate::unreal::short_name;

/// No name or formula is nearly as long.
const MAX_TEXT_BYTES: usize = 1 << 16;

const SECTIONS: [FileKey; 15] = [
    FileKey::Tags,
    FileKey::Attributes,
    FileKey::AttributeSets,
    FileKey::Curves,
    FileKey::Effects,
    FileKey::Executions,
    FileKey::Abilities,
    FileKey::Archetypes,
    FileKey::Items,
    FileKey::Affixes,
    FileKey::ItemSets,
    FileKey::Loot,
    FileKey::Skills,
    FileKey::Projectiles,
    FileKey::Zones,
];

/// Gives each definition with its section. Each row gets a source of its own, by which a mistake names it.
pub(crate) fn expand_template(
    template: &Entry,
    table: &Arc<DataTable>,
    desk: &mut Desk,
) -> Vec<(&'static str, Entry)> {
    let patterns = patterns(template, desk);
    let (mut definitions, mut made) = (Vec::new(), HashSet::new());
    for row in &table.rows {
        let origin = Origin::Template {
            table: desk.sources[table.file as usize].name.clone(),
            row: row.key.clone(),
        };
        let file = desk.sources.len() as u32;
        let source = desk.sources[template.at.file as usize].clone();
        desk.sources.push(Source { origin, ..source });
        let mut filler = Filler {
            table,
            row,
            file,
            is_prose: false,
            desk,
        };
        for &(section, pattern) in &patterns {
            let Some(definition) = filler.entry(pattern) else {
                continue;
            };
            let definition = [definition];
            if let Err(refusal) = filler
                .desk
                .budget
                .record(footprint::of_entries(&definition))
            {
                filler.desk.report(template.at, refusal);
                return Vec::new();
            }
            // Rows may agree on what they make, as all those of one element do on its tag.
            let mut hasher = blake3::Hasher::new();
            hash_entries(&mut hasher, &definition);
            if made.insert((section, hasher.finalize())) {
                definitions.extend(definition.map(|it| (section, it)));
            }
        }
    }
    definitions
}

fn patterns<'t>(template: &'t Entry, desk: &mut Desk) -> Vec<(&'static str, &'t Entry)> {
    let entries = |node: &'t Node, desk: &mut Desk| {
        node.as_table().unwrap_or_else(|| {
            let (expected, found) = ("a table", node.type_name());
            desk.report(node.at, Flaw::WrongType { expected, found });
            &[]
        })
    };
    let (known, mut patterns) = (SECTIONS.map(FileKey::name), Vec::new());
    for section in entries(&template.node, desk) {
        match known.iter().find(|&&name| name == section.key) {
            Some(&name) => {
                patterns.extend(entries(&section.node, desk).iter().map(|it| (name, it)))
            }
            None => desk.report(
                section.at,
                Flaw::unknown_word("section", &section.key, &known),
            ),
        }
    }
    patterns
}

enum Piece<'t> {
    Text(&'t str),
    /// `$Damage`, `${Attack Speed}` or `${Range.Min}`.
    Column(&'t str),
}

fn pieces(mut text: &str) -> Result<Vec<Piece<'_>>, &'static str> {
    let mut pieces = Vec::new();
    while let Some((before, after)) = text.split_once('$') {
        pieces.extend((!before.is_empty()).then_some(Piece::Text(before)));
        let piece;
        (piece, text) = if let Some(rest) = after.strip_prefix('$') {
            (Piece::Text("$"), rest)
        } else if let Some(rest) = after.strip_prefix('{') {
            let (column, rest) = rest.split_once('}').ok_or("this `${` has no `}`")?;
            (Piece::Column(column.trim()), rest)
        } else {
            let rest = after.trim_start_matches(|it: char| it.is_alphanumeric() || it == '_');
            match &after[..after.len() - rest.len()] {
                "" => {
                    return Err("a column's name must follow `$`; for the sign itself, write `$$`");
                }
                column => (Piece::Column(column), rest),
            }
        };
        pieces.push(piece);
    }
    pieces.extend((!text.is_empty()).then_some(Piece::Text(text)));
    Ok(pieces)
}

/// The columns that some text of a template reads.
pub(crate) fn columns_in(text: &str) -> impl Iterator<Item = &str> {
    let pieces = pieces(text).unwrap_or_default().into_iter();
    pieces.filter_map(|piece| match piece {
        Piece::Column(column) => Some(column),
        Piece::Text(_) => None,
    })
}

/// Fills a template in from one row. What reads a blank cell, or has a mistake, comes out as `None`.
struct Filler<'a, 'd> {
    table: &'a DataTable,
    row: &'a Entry,
    /// The source that stands for this row of the template.
    file: u32,
    /// The text at hand is a description, and no formula.
    is_prose: bool,
    desk: &'a mut Desk<'d>,
}

impl Filler<'_, '_> {
    fn here(&self, at: Location) -> Location {
        Location::new(self.file, at.span())
    }

    fn fail<T>(&mut self, at: Location, flaw: impl Into<Flaw>) -> Option<T> {
        self.desk.report(at, flaw);
        None
    }

    fn entry(&mut self, pattern: &Entry) -> Option<Entry> {
        let at = self.here(pattern.at);
        let mut key = String::new();
        for piece in pieces(&pattern.key).map_or_else(|why| self.fail(at, why), Some)? {
            match piece {
                Piece::Text(text) => key += text,
                Piece::Column(column) => {
                    let cell = self.cell(column, at)?;
                    self.append(&mut key, &cell, at)?;
                }
            }
        }
        self.is_prose = key == "description";
        let node = self.node(&pattern.node)?;
        Some(Entry { key, at, node })
    }

    fn node(&mut self, pattern: &Node) -> Option<Node> {
        let at = self.here(pattern.at);
        let value = match &pattern.value {
            Value::Text(text) => return self.text(text, at),
            Value::List(patterns) => {
                let mut items = Vec::new();
                for pattern in patterns {
                    match self.node(pattern) {
                        // A cell that holds a list gives all its items.
                        Some(list) if pattern.as_text().is_some() => {
                            items.extend_from_slice(list.items())
                        }
                        item => items.extend(item),
                    }
                }
                Value::List(items)
            }
            Value::Table(patterns) => {
                let mut entries: Vec<_> = patterns.iter().filter_map(|it| self.entry(it)).collect();
                entries.sort_by(|a, b| a.key.cmp(&b.key));
                if let Some([_, second]) = entries.array_windows().find(|[a, b]| a.key == b.key) {
                    self.fail::<()>(
                        second.at,
                        format!("this gives the key `{}` twice", second.key),
                    );
                }
                Value::Table(entries)
            }
            plain => plain.clone(),
        };
        Some(Node { value, at })
    }

    fn text(&mut self, pattern: &str, at: Location) -> Option<Node> {
        let pieces = pieces(pattern).map_or_else(|why| self.fail(at, why), Some)?;
        if let [Piece::Column(column)] = pieces[..] {
            return self.cell(column, at);
        }
        let mut text = String::new();
        for (place, piece) in pieces.iter().enumerate() {
            let column = match *piece {
                Piece::Text(part) => {
                    text += part;
                    continue;
                }
                Piece::Column(column) => column,
            };
            let reported = self.desk.problems.count();
            let Some(cell) = self.cell(column, at) else {
                let why = format!("column `{column}` is blank, and this text needs it");
                return match self.desk.problems.count() == reported {
                    true => self.fail(at, why),
                    false => None,
                };
            };
            // `2 * $Damage` means twice all of `Strength + 5`.
            let is_term =
                !self.is_prose && is_compound(&cell) && stands_by_operator(&pieces, place);
            text.extend(is_term.then_some('('));
            self.append(&mut text, &cell, at)?;
            text.extend(is_term.then_some(')'));
        }
        Some(Node {
            value: Value::Text(text),
            at,
        })
    }

    fn cell(&mut self, column: &str, at: Location) -> Option<Node> {
        let is_name = column == self.table.name_heading || matches!(column, "Name" | "Row");
        if is_name && self.table.column_of(column).is_err() {
            let value = Value::Text(self.row.key.clone());
            return Some(Node { value, at });
        }
        let mut cell = match self.table.value(self.row, column) {
            Ok(cell) => cell?.clone(),
            Err(CellError::Path(flaw)) => return self.fail(at, flaw),
            Err(CellError::Spoilt(at, why)) => return self.fail(at, why),
        };
        shorten_object_paths(&mut cell);
        let allowed = self.desk.budget.record(footprint::of_node(&cell));
        allowed.map_or_else(|refusal| self.fail(at, refusal), |()| Some(cell))
    }

    fn append(&mut self, text: &mut String, cell: &Node, at: Location) -> Option<()> {
        match &cell.value {
            Value::Text(part) => *text += part,
            Value::Number(number) => *text += &number.to_string(),
            Value::Flag(flag) => *text += &flag.to_string(),
            Value::List(_) | Value::Table(_) => {
                let why = "a list or a struct cannot be part of a text; name a member, as in `${Range.Min}`";
                return self.fail(cell.at, why);
            }
        }
        match text.len() {
            ..=MAX_TEXT_BYTES => Some(()),
            _ => self.fail(
                at,
                format!("a template's text may come to {MAX_TEXT_BYTES} bytes at most"),
            ),
        }
    }
}

const OPERATORS: [char; 10] = ['+', '-', '*', '/', '%', '^', '<', '>', '=', '!'];

fn is_compound(cell: &Node) -> bool {
    match &cell.value {
        Value::Number(number) => *number < 0.0,
        Value::Text(text) => {
            text.contains(OPERATORS)
                || [" and ", " or ", "&&", "||"]
                    .iter()
                    .any(|it| text.contains(it))
        }
        _ => false,
    }
}

/// Whether a column is an operand in a formula, as opposed to part of a name or a sentence.
fn stands_by_operator(pieces: &[Piece], place: usize) -> bool {
    let text = |place: Option<usize>| match place.and_then(|it| pieces.get(it)) {
        Some(Piece::Text(text)) => *text,
        _ => "",
    };
    let (before, after) = (text(place.checked_sub(1)), text(Some(place + 1)));
    let is_logic = ["and", "or", "not", "&&", "||"].iter().any(|word| {
        before.trim_end().rsplit(' ').next() == Some(word)
            || after.trim_start().split(' ').next() == Some(word)
    });
    is_logic || before.trim_end().ends_with(OPERATORS) || after.trim_start().starts_with(OPERATORS)
}

/// Unreal names content by its path, as in `/Game/Effects/Burn.Burn_C`.
fn shorten_object_paths(cell: &mut Node) {
    match &mut cell.value {
        Value::Text(text) if text.contains("/Game/") && !text.contains(' ') => {
            *text = short_name(text).into()
        }
        Value::List(items) => items.iter_mut().for_each(shorten_object_paths),
        _ => {}
    }
}
