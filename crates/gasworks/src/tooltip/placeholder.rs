//! The `{Burn.Damage}` in a description: which of an ability's numbers it names, and how that is written.

use super::preview::{Preview, sizes_of};
use crate::ability::Aspect;
use crate::ability::step::Slot;
use crate::content::Definitions;
use crate::effect::Duration;
use crate::{AbilityId, AttributeId, EffectId};

#[derive(Clone, Copy)]
pub(super) enum Quantity {
    Level,
    /// What a `let` step works out.
    Variable(Slot),
    /// The first range, radius or count of pellets in the steps.
    Size(Aspect),
    Duration(EffectId),
    Period(EffectId),
    Pool(EffectId),
    /// What the effect's modifiers and outputs do to an attribute.
    Magnitude(EffectId, AttributeId),
}

impl Quantity {
    fn named(content: &Definitions, ability: Option<AbilityId>, name: &str) -> Option<Self> {
        let def = ability.map(|it| &content.abilities[it]);
        if let Some(slot) =
            def.and_then(|def| def.variables.numbers.iter().position(|it| it == name))
        {
            return Some(Self::Variable(Slot(slot)));
        }
        let size = |aspect| {
            sizes_of(content, ability?, aspect)
                .next()
                .map(|_| Self::Size(aspect))
        };
        match name {
            "level" => Some(Self::Level),
            "range" => size(Aspect::Range),
            "radius" => size(Aspect::Radius),
            "pellets" => size(Aspect::Pellets),
            // Both names may have dots of their own.
            _ => name.match_indices('.').find_map(|(at, _)| {
                Self::of_effect(
                    content,
                    content.catalogue.get(&name[..at])?,
                    &name[at + 1..],
                )
            }),
        }
    }

    fn of_effect(content: &Definitions, effect: EffectId, part: &str) -> Option<Self> {
        let def = &content.effects[effect];
        match part {
            "duration" => {
                matches!(def.duration, Duration::Timed(_)).then_some(Self::Duration(effect))
            }
            "period" => def.period.as_ref().map(|_| Self::Period(effect)),
            "pool" => def.pool.as_ref().map(|_| Self::Pool(effect)),
            _ => {
                let attribute = content.catalogue.get(part)?;
                let outputs = def
                    .executions
                    .iter()
                    .flat_map(|&it| &content.executions[it].outputs);
                let mut changed = def
                    .modifiers
                    .iter()
                    .map(|it| it.attribute)
                    .chain(outputs.map(|it| it.attribute));
                changed
                    .any(|it| it == attribute)
                    .then_some(Self::Magnitude(effect, attribute))
            }
        }
    }
}

/// The text in pieces. Each has what it says before a placeholder, and that placeholder.
fn pieces(text: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    text.split_inclusive('}').map(|piece| {
        match piece.strip_suffix('}').and_then(|it| it.rsplit_once('{')) {
            Some((before, name)) => (before, Some(name)),
            None => (piece, None),
        }
    })
}

pub(crate) fn unknown_placeholders<'t>(
    content: &Definitions,
    ability: Option<AbilityId>,
    text: &'t str,
) -> Vec<&'t str> {
    let names = pieces(text).filter_map(|(_, name)| name);
    names
        .filter(|name| Quantity::named(content, ability, name.trim_end_matches('%')).is_none())
        .collect()
}

/// What names no number stays as it is written.
pub(super) fn fill_in(text: &str, preview: &Preview) -> String {
    let filled = pieces(text).map(|(before, name)| match name {
        Some(name) => {
            before.to_owned() + &written(name, preview).unwrap_or_else(|| format!("{{{name}}}"))
        }
        None => before.to_owned(),
    });
    filled.collect()
}

/// A number that is rolled is written as its least and its most.
fn written(placeholder: &str, preview: &Preview) -> Option<String> {
    let (name, unit, scale) = placeholder
        .strip_suffix('%')
        .map_or((placeholder, "", 1.0), |name| (name, "%", 100.0));
    let quantity = Quantity::named(preview.content, preview.ability, name)?;
    let at_roll = |roll| {
        let number = preview.number(quantity, roll, !unit.is_empty())? * scale;
        // Two decimals, and none where they would only be noise.
        let steps = if number.abs() < 100.0 { 100.0 } else { 1.0 };
        Some(libm::round(number * steps) / steps + 0.0)
    };
    let (one, other) = (at_roll(0.0)?, at_roll(1.0_f32.next_down())?);
    Some(match one == other {
        true => format!("{one}{unit}"),
        false => format!("{}–{}{unit}", one.min(other), one.max(other)),
    })
}
