//! Splits a formula into tokens.

use std::ops::Range;

use crate::content::Flaw;
use crate::number::is_storable;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Number(f64),
    /// A name, which may contain dots. Parts in backticks may contain anything.
    Name(&'a str),
    Symbol(&'static str),
    End,
}

/// What is wrong, and with which bytes of the formula.
pub(crate) type Mistake = (Flaw, Range<usize>);

/// Longer symbols come before their prefixes.
const SYMBOLS: [&str; 18] = [
    "<=", ">=", "==", "!=", "&&", "||", "<", ">", "!", "+", "-", "*", "/", "%", "^", "(", ")", ",",
];

pub(super) fn tokens(text: &str) -> Result<Vec<(Token<'_>, Range<usize>)>, Mistake> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        let (token, length) = token(rest, first)
            .map_err(|why| (Flaw::Invalid(why), start..start + first.len_utf8()))?;
        tokens.push((token, start..start + length));
        rest = rest[length..].trim_start();
    }
    tokens.push((Token::End, text.len()..text.len()));
    Ok(tokens)
}

/// The names in a text, if it could be a formula.
pub(crate) fn names_in(text: &str) -> impl Iterator<Item = String> {
    let tokens = tokens(text).unwrap_or_default().into_iter();
    tokens.filter_map(|(token, _)| match token {
        Token::Name(name) => Some(name.replace('`', "")),
        _ => None,
    })
}

/// Whether two formulas differ only in spacing, and in names that `same` takes for one.
pub(crate) fn same_but_for_names(old: &str, new: &str, same: impl Fn(&str, &str) -> bool) -> bool {
    let (Ok(old), Ok(new)) = (tokens(old), tokens(new)) else {
        return false;
    };
    let same_on_side = |old: &str, new: &str| {
        ["", "source.", "target."].into_iter().any(|side| {
            let names = old.strip_prefix(side).zip(new.strip_prefix(side));
            names.is_some_and(|(old, new)| same(old, new))
        })
    };
    // Both end in `Token::End`, so lists of different lengths differ there.
    old.iter().zip(&new).all(|pair| match (pair.0.0, pair.1.0) {
        (Token::Name(old), Token::Name(new)) => {
            same_on_side(&old.replace('`', ""), &new.replace('`', ""))
        }
        (old, new) => old == new,
    })
}

fn token(rest: &str, first: char) -> Result<(Token<'_>, usize), String> {
    if first.is_ascii_digit() || first == '.' {
        let text = &rest[..number_length(rest)];
        let number = text.parse().ok().filter(|&number| is_storable(number));
        return Ok((
            Token::Number(number.ok_or_else(|| format!("`{text}` is not a finite number"))?),
            text.len(),
        ));
    }
    if first.is_alphabetic() || matches!(first, '_' | '`') {
        let length = name_length(rest).ok_or("this name has no closing backtick")?;
        let token = match &rest[..length] {
            "and" => Token::Symbol("&&"),
            "or" => Token::Symbol("||"),
            "not" => Token::Symbol("!"),
            name => Token::Name(name),
        };
        return Ok((token, length));
    }
    match SYMBOLS.into_iter().find(|symbol| rest.starts_with(symbol)) {
        Some(symbol) => Ok((Token::Symbol(symbol), symbol.len())),
        None if first == '=' => Err("to compare, write `==`".into()),
        None => Err(format!("`{first}` cannot stand in a formula")),
    }
}

fn number_length(text: &str) -> usize {
    let mut previous = ' ';
    let continues = |next: char| {
        let exponent_sign = matches!(
            (std::mem::replace(&mut previous, next), next),
            ('e' | 'E', '+' | '-')
        );
        next.is_ascii_alphanumeric() || next == '.' || exponent_sign
    };
    text.len() - text.trim_start_matches(continues).len()
}

fn name_length(text: &str) -> Option<usize> {
    let mut quoted = false;
    let rest = text.trim_start_matches(|next: char| {
        quoted ^= next == '`';
        quoted || next.is_alphanumeric() || matches!(next, '_' | '.' | '`')
    });
    (!quoted).then_some(text.len() - rest.len())
}
