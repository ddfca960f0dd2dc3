//! Variables that nothing reads, and words that ask for what is never there.

use std::collections::HashSet;

use super::readings::Word;
use super::{Lint, items, written};
use crate::ability::Spawnable;
use crate::ability::step::{Act, StepKind};
use crate::content::read::usage::{field, thing};
use crate::effect::{Duration, EffectDef};
use crate::formula::{EffectPart, Lookup};
use crate::id::sealed::Indexed;
use crate::{EffectId, Kind};

impl Lint<'_> {
    pub(super) fn check_lookups(&self) {
        self.check_numbers_are_read();
        for reading in &self.notes.readings {
            if let Word::Lookup(lookup) = reading.word
                && let Some(why) = self.why_always_zero(lookup, reading.by)
            {
                self.warn(reading.at, why);
            }
        }
        for step in self.all_steps() {
            match step.kind {
                StepKind::Act(Act::AdjustEffects { filter, .. }) if !filter.effects.is_empty() => {
                    let defs = || filter.effects.iter().map(|&it| &self.content.effects[it]);
                    for (key, part) in [("time", EffectPart::TimeLeft), ("pool", EffectPart::Pool)]
                    {
                        if let Some(lack) = defs()
                            .map(|def| lack_of(part, def))
                            .reduce(Option::and)
                            .flatten()
                        {
                            self.doubt(
                                step.node,
                                key,
                                &format!("has nothing to change, since the effect has no {lack}"),
                            );
                        }
                    }
                }
                StepKind::Act(Act::Spawn(spawn))
                    if let Spawnable::Actor(archetype) = spawn.what =>
                {
                    let own = &self.content.archetypes[archetype].attributes;
                    let mut inherited = spawn.summon.inherit.iter().map(|it| it.0);
                    if let Some(lacked) = inherited.find(|&it| own.iter().all(|own| own.0 != it)) {
                        let name = self.content.name(lacked);
                        self.doubt(step.node, "inherit", &format!("gives `{name}`, which the summon lacks; add it to the archetype's `attributes`"));
                    }
                }
                _ => {}
            }
        }
        self.check_picked_abilities();
    }

    fn check_numbers_are_read(&self) {
        let read: HashSet<_> = self
            .notes
            .readings
            .iter()
            .filter_map(|reading| match reading.word {
                Word::Lookup(Lookup::Stored(slot)) => Some((reading.by, slot.0)),
                _ => None,
            })
            .collect();
        for ability in &self.abilities {
            for step in &ability.steps {
                let StepKind::Act(Act::Let(lines)) = step.kind else {
                    continue;
                };
                for ((slot, _), line) in lines.iter().zip(items(step.node, "let")) {
                    if !read.contains(&(thing(ability.id), slot.0)) {
                        self.warn(line.at, "no formula of the ability uses this `let` line; use its name, or remove it");
                    }
                }
            }
        }
    }

    fn why_always_zero(&self, lookup: Lookup, (kind, index): (Kind, usize)) -> Option<String> {
        let content = self.content;
        let (part, effect) = match lookup {
            Lookup::Effect(_, part, effect) => (part, effect),
            Lookup::OwnEffect(part) if kind == Kind::Effect => (part, EffectId::from_index(index)),
            Lookup::Toward(_, attribute) if !content.attributes[attribute].per_actor => {
                return Some(format!(
                    "`toward({})` is always 0; give the attribute `per_actor = true`",
                    content.name(attribute)
                ));
            }
            Lookup::Cooldown(ability) if content.abilities[ability].cooldown.is_none() => {
                return Some(format!(
                    "this is always 0, since `{}` has no `cooldown`",
                    content.name(ability)
                ));
            }
            _ => return None,
        };
        let lack = lack_of(part, &content.effects[effect])?;
        Some(format!(
            "this never changes, since `{}` has no {lack}",
            content.name(effect)
        ))
    }

    /// Talents and wards whose tags no ability has.
    fn check_picked_abilities(&self) {
        let content = self.content;
        let abilities = || content.abilities.0.iter().filter(|def| !def.is_script);
        for (_, def, node) in written(self.document, "effects", &content.effects) {
            let talents = def
                .alters
                .iter()
                .map(|it| &it.abilities)
                .zip(items(node, "alters"));
            let ward = def
                .intercepts
                .iter()
                .map(|it| &it.abilities)
                .zip(field(node, "intercepts"));
            for (wanted, table) in talents.chain(ward) {
                if !abilities().any(|def| wanted.passes(&content.tags, &def.tags)) {
                    self.doubt_unmet(
                        table,
                        "abilities",
                        "matches no ability; add the tags to an ability's `tags`",
                    );
                }
            }
        }
    }
}

/// What an effect would need for that part of it to mean anything.
fn lack_of(part: EffectPart, def: &EffectDef) -> Option<&'static str> {
    match part {
        EffectPart::TimeLeft => {
            (!matches!(def.duration, Duration::Timed(_))).then_some("time as its `duration`")
        }
        EffectPart::TimeToTick => def.period.is_none().then_some("`period`"),
        EffectPart::Pool => def.pool.is_none().then_some("`pool`"),
        EffectPart::Stacks => def.is_instant().then_some("`duration`"),
    }
}
