//! Loot tables, and the `drop` step that rolls one.

use super::{Affix, InstanceId, ItemInstance, MAX_AFFIXES};
use crate::ability::At;
use crate::ability::step::Recipient;
use crate::cause::Via;
use crate::formula::{Formula, Scope};
use crate::number::floor;
use crate::roll::Roll;
use crate::runtime::Operation;
use crate::tag::Tagged;
use crate::{ActorId, AffixId, Cause, Hit, ItemId, LootId, Sweep, Vector, Zone, ZoneId};

/// Tables may hold one another this deep.
pub(crate) const MAX_NESTING: usize = 16;

/// The most that a `rolls` or the `count` of a table or a zone can be.
const MAX_ROLLS: u32 = 256;

/// Drops lie on a spiral around the dropper. This is the turn from one to the next, in radians.
const GOLDEN_ANGLE: f32 = 2.399_963;

#[derive(Debug, Default)]
pub(crate) struct LootDef {
    pub always: Vec<LootEntry>,
    pub rolls: Formula,
    pub entries: Vec<LootEntry>,
}

#[derive(Debug)]
pub(crate) struct LootEntry {
    /// `None` gives nothing.
    pub prize: Option<Prize>,
    pub weight: Formula,
    pub count: Formula,
    pub level: Option<Formula>,
    pub affixes: Option<Formula>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Prize {
    Item(ItemId),
    Table(LootId),
    Zone(ZoneId),
}

/// `{ drop = "Table", for, level }`
#[derive(Debug)]
pub(crate) struct DropStep {
    pub table: LootId,
    /// Each gets a roll that only they may take.
    pub reserved_for: Option<Recipient>,
    pub level: Option<Formula>,
}

/// What an entry hands on to the table that it names.
#[derive(Clone, Copy)]
struct Terms<'a> {
    run: Cause,
    cause: Cause,
    level: f64,
    affixes: f64,
    receiver: Option<&'a Hit>,
}

impl<'a> Terms<'a> {
    fn then(self, number: u64) -> Self {
        Self {
            cause: self.cause.then(number),
            ..self
        }
    }

    fn scope(&self) -> Scope<'a> {
        Scope {
            target: self.receiver,
            run: Some(self.run),
            ..Scope::new(self.level, self.cause)
        }
    }
}

enum Won {
    Items(ItemInstance),
    Zone(ZoneId, Cause, f64),
}

impl Operation<'_> {
    /// Only the authority rolls loot, so no client can know it ahead.
    pub(crate) fn drop_step(&mut self, at: At, step: &DropStep) -> Option<()> {
        let centre = self
            .position_of(self.actor.id)
            .filter(|_| self.work.authority && self.work.rehearsing.is_none());
        let Some(centre) = centre else {
            return Some(());
        };
        let level = match &step.level {
            Some(level) => self.in_secret_if(true, |op| op.number(at, level))?,
            None => self.actor.level.into(),
        };
        let receivers = match step.reserved_for {
            Some(whom) => self
                .recipients(at, whom)
                .into_iter()
                .map(|(actor, _)| Some(self.hit_on(actor)))
                .collect(),
            None => vec![None],
        };
        let mut placed = 0;
        for (index, receiver) in (0..).zip(&receivers) {
            let (mut won, cause) = (Vec::new(), at.cursor.then(index));
            let terms = Terms {
                run: at.run,
                cause,
                level,
                affixes: 0.0,
                receiver: receiver.as_ref(),
            };
            self.in_secret_if(true, |op| op.roll_table(step.table, terms, &mut won))?;
            for prize in won {
                placed = (placed + 1) % 256;
                self.place_prize(
                    prize,
                    receiver.and_then(|it| it.actor),
                    self.scattered(centre, placed),
                )?;
            }
        }
        Some(())
    }

    fn roll_table(&mut self, table: LootId, terms: Terms, won: &mut Vec<Won>) -> Option<()> {
        let def = &self.content.loot[table];
        for (index, entry) in (0..).zip(&def.always) {
            self.win(entry, terms.then(0).then(index), won)?;
        }
        for roll in 0..self.whole_number(&def.rolls, terms)?.min(MAX_ROLLS) {
            self.spend().then_some(())?;
            let terms = terms.then(1).then(roll.into());
            if let Some(index) = self.pick_by_weight(def.entries.iter().map(|it| &it.weight), terms)
            {
                self.win(&def.entries[index], terms, won)?;
            }
        }
        Some(())
    }

    fn win(&mut self, entry: &LootEntry, mut terms: Terms, won: &mut Vec<Won>) -> Option<()> {
        let (count, scope) = (self.whole_number(&entry.count, terms)?, terms.scope());
        for (formula, value) in [
            (&entry.level, &mut terms.level),
            (&entry.affixes, &mut terms.affixes),
        ] {
            if let Some(formula) = formula {
                *value = self.evaluate_finite(formula, &scope)?;
            }
        }
        let copies = (0..count.min(MAX_ROLLS)).map(|copy| terms.then(copy.into()));
        match entry.prize {
            Some(Prize::Item(item)) if count > 0 => {
                // Each piece of gear has rolls of its own.
                let is_single = self.content.bag_item(item).stack == 1;
                for terms in copies.take(if is_single { usize::MAX } else { 1 }) {
                    self.spend().then_some(())?;
                    won.push(Won::Items(self.roll_instance(
                        item,
                        if is_single { 1 } else { count },
                        terms,
                    )?));
                }
            }
            Some(Prize::Table(table)) => {
                for terms in copies {
                    self.spend().then_some(())?;
                    self.roll_table(table, terms, won)?;
                }
            }
            Some(Prize::Zone(kind)) => {
                for terms in copies {
                    self.spend().then_some(())?;
                    won.push(Won::Zone(kind, terms.cause, terms.level));
                }
            }
            Some(Prize::Item(_)) | None => {}
        }
        Some(())
    }

    fn roll_instance(&mut self, item: ItemId, count: u32, terms: Terms) -> Option<ItemInstance> {
        let (content, level) = (self.content, floor(terms.level).clamp(1.0, u16::MAX.into()));
        let (mut pool, mut affixes): (Vec<AffixId>, _) =
            (content.bag_item(item).affixes.clone(), Vec::new());
        for number in 0..(floor(terms.affixes) as usize).min(MAX_AFFIXES) {
            let terms = Terms {
                level,
                ..terms.then(number as u64)
            };
            let Some(index) =
                self.pick_by_weight(pool.iter().map(|&it| &content.affixes[it].weight), terms)
            else {
                break;
            };
            let (affix, def) = (pool[index], &content.affixes[pool[index]]);
            affixes.push(Affix {
                affix,
                value: self.evaluate_finite(&def.roll, &terms.scope())?,
            });
            pool.retain(|&it| {
                it != affix && !content.affixes[it].tags.has_any(&content.tags, &def.tags)
            });
        }
        // An id that came from the cause alone would come again on another day.
        let (actor, cause, time) = (self.actor.id, terms.cause, self.now);
        let bits = self.work.dice.bits(Roll::Secret { actor, cause, time });
        let id = InstanceId(Cause::from_bits(bits).then(self.actor.seed.to_bits()));
        Some(ItemInstance {
            id,
            item,
            level: level as u16,
            count,
            affixes,
        })
    }

    fn whole_number(&mut self, formula: &Formula, terms: Terms) -> Option<u32> {
        Some(floor(self.evaluate_finite(formula, &terms.scope())?) as u32)
    }

    /// `None` if no weight is above 0.
    fn pick_by_weight<'f>(
        &mut self,
        weights: impl Iterator<Item = &'f Formula>,
        terms: Terms,
    ) -> Option<usize> {
        let (scope, mut total) = (terms.scope(), 0.0);
        let running_totals: Vec<f64> = weights
            .map(|weight| {
                total += self.evaluate_finite(weight, &scope).unwrap_or(0.0).max(0.0);
                total
            })
            .collect();
        let roll = self.reading(&scope, |context| {
            context.draw(Cause::default().via(Via::Chance, 0))
        });
        running_totals
            .iter()
            .position(|&up_to| f64::from(roll) * total < up_to)
    }

    /// The `number`th place around `centre`, unless a wall is in the way.
    fn scattered(&self, centre: Vector, number: u16) -> Vector {
        let (sin, cos) = libm::sincosf(f32::from(number) * GOLDEN_ANGLE);
        let spacing = self
            .content
            .drop_zone
            .map_or(1.0, |it| self.content.zones[it].radius);
        let place =
            centre + Vector::new(cos, 0.0, sin) * (0.6 * spacing * f32::from(number).sqrt());
        let mut walls = Vec::new();
        self.host
            .space()
            .sweep_walls(&Sweep::new(centre, place, 0.0), &mut walls);
        if walls.is_empty() { place } else { centre }
    }

    fn place_prize(
        &mut self,
        prize: Won,
        reserved_for: Option<ActorId>,
        position: Vector,
    ) -> Option<()> {
        let zone = match prize {
            Won::Items(instance) => self.zone_for(instance, position)?,
            Won::Zone(kind, id, level) => self.unowned_zone(kind, id, position, level),
        };
        self.add_zone(Zone {
            reserved_for,
            ..zone
        })
    }
}
