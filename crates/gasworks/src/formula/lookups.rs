//! The words of formulas that look into effects, cooldowns, variables and other actors.

use std::ops::Range;

use super::lexer::Mistake;
use super::parser::{Dialect, Parser};
use super::{Expr, Reads, Side};
use crate::ability::step::{Recipient, Slot};
use crate::actor::LONGEST_RECALL;
use crate::content::Flaw;
use crate::number::{sum, widen};
use crate::{
    AbilityId, AbilitySystem, ActiveEffect, AttributeId, Context, EffectId, ItemId, Span, Time,
};

/// The seconds that are left of what never ends.
const FOR_EVER: f64 = 1e9;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Lookup {
    /// A number that a `let` step has set.
    Stored(Slot),
    /// `time_left` and the like, of the effect that the formula belongs to.
    OwnEffect(EffectPart),
    /// `time_left(Burn)` and the like.
    Effect(Side, EffectPart, EffectId),
    /// `cooldown(Dash)`
    Cooldown(AbilityId),
    /// `toward(Threat)`: what this side keeps for the other.
    Toward(Side, AttributeId),
    /// `past(Health, 3)`
    Past(AttributeId, Span),
    /// `carried(Potion)` and `carried(Rifle, Ammo)`
    Carried(ItemId, Option<AttributeId>),
    /// `target.is(victim)` and `source.is(self)`
    Is(Recipient),
    /// `distance`, between the two sides as they stand now.
    Distance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EffectPart {
    TimeLeft,
    TimeToTick,
    Pool,
    Stacks,
}

impl EffectPart {
    pub(super) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "time_left" => Self::TimeLeft,
            "time_to_tick" => Self::TimeToTick,
            "pool" => Self::Pool,
            "stacks" => Self::Stacks,
            _ => return None,
        })
    }

    /// Of several applications, the longest and the soonest count, and the rest add up.
    fn of<'a>(
        self,
        actor: &AbilitySystem,
        applications: impl Iterator<Item = &'a ActiveEffect>,
        now: Time,
    ) -> Option<f64> {
        let until = |time: Time| {
            time.deadline()
                .map(|time| crate::number::tidy((time - now).as_secs().max(0.0)))
        };
        match self {
            Self::TimeLeft => applications
                .map(|it| until(it.ends_at.time()).unwrap_or(FOR_EVER))
                .reduce(f64::max),
            Self::TimeToTick => applications
                .filter_map(|it| until(it.next_tick.time()))
                .reduce(f64::min),
            Self::Pool => applications
                .filter_map(|it| actor.pool_of(it.handle()))
                .reduce(sum),
            Self::Stacks => applications.map(|it| f64::from(it.stacks)).reduce(sum),
        }
    }
}

impl Lookup {
    pub(super) fn note_in(self, reads: &mut Reads) {
        match self {
            // An effect marks what reads its status whenever its pool changes.
            Self::OwnEffect(EffectPart::Pool) => reads.status = true,
            Self::Stored(_) | Self::Past(..) | Self::Is(_) => reads.run = true,
            Self::Effect(Side::Other, ..) | Self::Toward(..) | Self::Distance => {
                (reads.run, reads.fleeting) = (true, true)
            }
            Self::OwnEffect(_) | Self::Effect(..) | Self::Cooldown(_) | Self::Carried(..) => {
                reads.fleeting = true
            }
        }
    }
}

impl Parser<'_> {
    /// A call, if `name` is one of this file's.
    pub(super) fn lookup(
        &mut self,
        name: &str,
        range: Range<usize>,
    ) -> Result<Option<Expr>, Mistake> {
        let at_name = |flaw| (flaw, range.clone());
        let (prefix, function) = name.rsplit_once('.').unwrap_or(("", name));
        let is_known = EffectPart::named(function).is_some()
            || ["toward", "is", "cooldown", "past", "carried"].contains(&function);
        if !is_known || !["", "source", "target"].contains(&prefix) {
            return Ok(None);
        }
        self.only_with_cause(name).map_err(at_name)?;
        let (side, _) = self.side(name).map_err(at_name)?;
        let invalid = |why: &str| at_name(Flaw::Invalid(why.into()));
        let (word, place) = self.argument_name()?;
        let at_word = |flaw| (flaw, place.clone());
        let lookup = match (EffectPart::named(function), function, side) {
            (Some(part), ..) => {
                Lookup::Effect(side, part, self.names.effect(&word).map_err(at_word)?)
            }
            (_, "toward", _) => Lookup::Toward(side, self.names.attribute(&word).map_err(at_word)?),
            (_, "is", Side::Other) => Lookup::Is(self.names.recipient(&word).map_err(at_word)?),
            (_, "is", Side::Own) => {
                return Err(invalid(
                    "`is` asks about the other actor: write `target.is(...)` in an ability, and `source.is(self)` in an effect",
                ));
            }
            (_, _, Side::Other) => {
                return Err(invalid(&format!(
                    "`{function}` reads only the actor that the formula runs on"
                )));
            }
            (_, "cooldown", _) => Lookup::Cooldown(self.names.ability(&word).map_err(at_word)?),
            (_, "carried", _) => {
                let item = self.names.item(&word).map_err(at_word)?;
                let attribute = match self.accept(",") {
                    true => {
                        let (word, place) = self.argument_name()?;
                        Some(self.names.attribute(&word).map_err(|flaw| (flaw, place))?)
                    }
                    false => None,
                };
                Lookup::Carried(item, attribute)
            }
            _ => {
                let attribute = self.names.attribute(&word).map_err(at_word)?;
                self.expect(",")?;
                let ago = match self.expression()? {
                    Expr::Number(seconds) if seconds > 0.0 && seconds <= LONGEST_RECALL => {
                        Span::from_formula(seconds)
                    }
                    _ => {
                        return Err(invalid(&format!(
                            "`past` takes a plain number of seconds, above 0 and up to {LONGEST_RECALL}"
                        )));
                    }
                };
                self.names.recall(&[attribute], ago).map_err(at_name)?;
                Lookup::Past(attribute, ago)
            }
        };
        match lookup {
            Lookup::Is(Recipient::Summons) => Err(invalid(
                "`is` cannot ask about `summons`; target them instead",
            )),
            Lookup::Is(whom)
                if self.dialect != Dialect::Ability
                    && !matches!(whom, Recipient::Owner | Recipient::Master) =>
            {
                Err(invalid(
                    "an effect can ask only `source.is(self)` and `source.is(master)`",
                ))
            }
            _ => Ok(Some(Expr::Lookup(lookup))),
        }
    }
}

impl Context<'_> {
    #[inline(never)]
    pub(super) fn look_up(&self, lookup: Lookup) -> Option<f64> {
        let (actor, now) = (self.actor, self.now);
        match lookup {
            Lookup::Stored(slot) => Some(self.run()?.variables().number(slot)),
            Lookup::OwnEffect(part) => {
                let own = actor.application_of(self.content, self.scope.spec?);
                part.of(actor, own.into_iter(), now)
            }
            Lookup::Effect(side, part, effect) => {
                let holder = self.side(side)?.whole()?;
                part.of(
                    holder,
                    holder.effects.iter().filter(|it| it.effect() == effect),
                    now,
                )
            }
            Lookup::Cooldown(ability) => {
                let readiness = actor.readiness_in(self.content, ability);
                Some(crate::number::tidy(readiness.time_left(now).as_secs()))
            }
            Lookup::Toward(Side::Own, attribute) => {
                Some(actor.value_toward(attribute, self.other_id()?))
            }
            Lookup::Toward(side, attribute) => {
                Some(self.side(side)?.whole()?.value_toward(attribute, actor.id))
            }
            Lookup::Past(attribute, ago) => actor
                .value_at(attribute, now - ago)
                .or_else(|| actor.value_f64(attribute)),
            Lookup::Carried(item, None) => Some(actor.count_carried(item) as f64),
            Lookup::Carried(item, Some(attribute)) => {
                actor.value_of_item(self.content, item, attribute)
            }
            Lookup::Is(whom) => Some(actor.means(self.run(), whom, self.other_id()?).into()),
            Lookup::Distance => {
                let space = self.host?.space();
                // An effect's target must not choose, by its lag, how far away its attacker is.
                let viewer = self.run().map(|_| actor.id);
                let [own, other] =
                    [actor.id, self.other_id()?].map(|it| space.body_seen_by(it, viewer));
                Some(widen(own?.position.distance(other?.position)))
            }
        }
    }
}
