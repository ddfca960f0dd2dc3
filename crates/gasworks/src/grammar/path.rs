//! Dotted paths to single values, as patches and the command line write them.

use crate::Flaw;

/// A value of a file, as far as a path needs to know it.
pub trait Tree: Sized {
    /// Its keys and their values, if it is a table.
    fn members(&self) -> Option<Vec<(&str, &Self)>>;
    /// Its items, if it is a list.
    fn list(&self) -> Option<&[Self]>;
    /// What it says, if it is text.
    fn text(&self) -> Option<&str>;
}

/// One step down a [`Tree`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PathStep {
    /// To the value of a key.
    Key(String),
    /// To an item of a list, counted from 0.
    Item(usize),
}

/// How far a path leads.
#[non_exhaustive]
pub struct Followed<'t, 'p, T> {
    /// The way to `value`.
    pub steps: Vec<PathStep>,
    /// The last value on the path that is written.
    pub value: &'t T,
    /// The rest of the path, which names nothing that is written. It is empty if all of it does.
    pub rest: &'p str,
}

impl<T: Tree> Followed<'_, '_, T> {
    /// The flaw of a path whose `rest` had to be written.
    pub fn unknown(&self, what: &'static str) -> Flaw {
        let members = self.value.members().unwrap_or_default();
        let known: Vec<_> = members.iter().map(|&(key, _)| key).collect();
        Flaw::unknown_word(what, first_name(self.rest, &known), &known)
    }
}

/// The start of a path that was meant to be one of `known`, which may have dots of their own.
pub(crate) fn first_name<'p>(path: &'p str, known: &[&str]) -> &'p str {
    let first = path.split('.').next().unwrap_or(path);
    let kin = known.iter().filter(|it| after(it, first).is_some());
    let dots = kin.map(|it| it.matches('.').count()).max().unwrap_or(0);
    let end = path.match_indices('.').nth(dots);
    end.map_or(path, |(at, _)| &path[..at])
}

/// What follows `name` in a path that starts with it.
pub(crate) fn after<'p>(path: &'p str, name: &str) -> Option<&'p str> {
    match path.strip_prefix(name)? {
        "" => Some(""),
        rest => rest.strip_prefix('.'),
    }
}

/// Follows a path such as `effects.Burn.modifiers.Health.add`.
///
/// A key may have dots, and the longest that fits is taken. An item of a list goes by its number
/// from 0, or by a name that it alone holds.
pub fn follow<'t, 'p, T: Tree>(root: &'t T, path: &'p str) -> Result<Followed<'t, 'p, T>, Flaw> {
    let (mut steps, mut value, mut rest) = (Vec::new(), root, path);
    while !rest.is_empty() {
        if let Some(items) = value.list() {
            let index;
            (index, rest) = item(items, rest)?;
            steps.push(PathStep::Item(index));
            value = &items[index];
            continue;
        }
        let members = value.members().unwrap_or_default().into_iter();
        let fitting = members.filter_map(|(key, member)| Some((key, member, after(rest, key)?)));
        let Some((key, member, below)) = fitting.max_by_key(|(key, ..)| key.len()) else {
            break;
        };
        steps.push(PathStep::Key(key.into()));
        (value, rest) = (member, below);
    }
    Ok(Followed { steps, value, rest })
}

fn item<'p, T: Tree>(items: &[T], path: &'p str) -> Result<(usize, &'p str), Flaw> {
    let (first, rest) = path.split_once('.').unwrap_or((path, ""));
    match first.parse() {
        Ok(index) if index < items.len() => return Ok((index, rest)),
        Ok(_) => {
            let count = items.len();
            return Err(
                format!("there is no item {first}: this list has {count}, counted from 0").into(),
            );
        }
        Err(_) => {}
    }
    let fit = |(index, item)| {
        let rests = names(item).into_iter().filter_map(|name| after(path, name));
        Some((index, rests.min_by_key(|rest| rest.len())?))
    };
    let found: Vec<_> = items.iter().enumerate().filter_map(fit).collect();
    match found[..] {
        [only] => Ok(only),
        [] => {
            let known: Vec<_> = items.iter().flat_map(names).collect();
            Err(match known.is_empty() {
                true => format!("this is a list, so `{first}` must be a number from 0").into(),
                false => Flaw::unknown_word("item", first_name(path, &known), &known),
            })
        }
        [(one, _), (other, _), ..] => Err(format!(
            "items {one} and {other} both have `{first}`; name one by its number"
        )
        .into()),
    }
}

/// An item that has a `name` goes by that alone.
fn names<T: Tree>(item: &T) -> Vec<&str> {
    let mut members = item.members().unwrap_or_default();
    if members.iter().any(|&(key, _)| key == "name") {
        members.retain(|&(key, _)| key == "name");
    }
    let values = members.into_iter().map(|(_, value)| value).chain([item]);
    values.filter_map(T::text).collect()
}

impl Tree for toml::Spanned<toml::de::DeValue<'_>> {
    fn members(&self) -> Option<Vec<(&str, &Self)>> {
        let members = self.get_ref().as_table()?.iter();
        Some(
            members
                .map(|(key, value)| (&**key.get_ref(), value))
                .collect(),
        )
    }

    fn list(&self) -> Option<&[Self]> {
        self.get_ref().as_array().map(|items| &items[..])
    }

    fn text(&self) -> Option<&str> {
        self.get_ref().as_str()
    }
}
