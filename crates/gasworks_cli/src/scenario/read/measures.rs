//! Reads `measures` and `stop_when`.

use gasworks::grammar::Key;

use super::Names;
use super::values::{Node, Read, Table, entries, flag, number, read_table};
use crate::scenario::keys::expectations::LimitKey;
use crate::scenario::keys::measures::{ConditionKey, FlowKey, MeasureKey};
use crate::scenario::{
    Condition, ConditionId, Direction, Flow, Measure, Mistake, Quantity, State, Test,
};

const MAX_MEASURES: usize = 200;

pub(super) struct MeasureReader<'a> {
    pub names: Names<'a>,
    pub conditions: Vec<Condition>,
}

impl MeasureReader<'_> {
    /// In the order in which they are written.
    pub fn measures(&mut self, node: &Node) -> Read<Vec<Measure>> {
        let mut named: Vec<_> = entries(node)?.iter().collect();
        if named.len() > MAX_MEASURES {
            let why = format!("a scenario may have {MAX_MEASURES} measures at most");
            return Err(Mistake::new(node.span(), why));
        }
        named.sort_by_key(|(name, _)| name.span().start);
        let measures = named.into_iter().map(|(name, node)| {
            Ok(Measure {
                name: name.get_ref().to_string(),
                quantity: read_table(node, |table| self.quantity(table))?,
                is_implicit: false,
            })
        });
        measures.collect()
    }

    fn quantity(&mut self, table: &mut Table) -> Read<Quantity> {
        let Some((kind, node)) = table.first_of() else {
            let needed = "what to measure, such as `time_until` or `damage`";
            return Err(table.missing(&MeasureKey::names(), needed));
        };
        let names = self.names;
        let direction = match kind {
            MeasureKey::TimeUntil => return self.condition(node).map(Quantity::TimeUntil),
            MeasureKey::Happens => return self.condition(node).map(Quantity::Happens),
            MeasureKey::Uptime => return self.condition(node).map(Quantity::Uptime),
            MeasureKey::Casts => {
                return Ok(Quantity::Casts(
                    names.subject(table, None)?,
                    names.find(node)?,
                ));
            }
            MeasureKey::Final => {
                let (role, attribute) = self.lasting_attribute(node)?;
                return Ok(Quantity::Final(role, attribute));
            }
            MeasureKey::Damage => Direction::Damage,
            MeasureKey::Healing => Direction::Healing,
            MeasureKey::Wasted => Direction::Wasted,
            MeasureKey::Overkill => Direction::Overkill,
        };
        let (role, attribute) = self.lasting_attribute(node)?;
        if names.content.is_derived(attribute) {
            let why =
                "this attribute follows from a formula, so no effect takes from it or adds to it";
            return Err(Mistake::new(node.span(), why));
        }
        Ok(Quantity::Flow(Flow {
            direction,
            role,
            attribute,
            from: table.get(FlowKey::From, |node| names.role(node))?,
            ability: table.get(FlowKey::Ability, |node| names.find(node))?,
            effect: table.get(FlowKey::Effect, |node| names.find(node))?,
            per_second: table.get(FlowKey::PerSecond, flag)?.unwrap_or_default(),
        }))
    }

    fn lasting_attribute(
        &self,
        node: &Node,
    ) -> Read<(crate::scenario::Role, gasworks::AttributeId)> {
        let (role, attribute) = self.names.attribute_at(node)?;
        if self.names.content.is_meta(attribute) {
            let why = "a meta attribute keeps no value; name the attribute that it changes, such as `Health`";
            return Err(Mistake::new(node.span(), why));
        }
        Ok((role, attribute))
    }

    pub fn condition(&mut self, node: &Node) -> Read<ConditionId> {
        if self.conditions.len() >= 2 * MAX_MEASURES {
            let why = format!(
                "a scenario may have {} conditions at most",
                2 * MAX_MEASURES
            );
            return Err(Mistake::new(node.span(), why));
        }
        let names = self.names;
        let condition = read_table(node, |table| {
            let Some((kind, node)) = table.first_of() else {
                let needed = "`dead`, `attribute`, `tag`, `effect` or `running`";
                return Err(table.missing(&ConditionKey::names(), needed));
            };
            let (role, state) = match kind {
                ConditionKey::Dead => (names.role(node)?, State::Dead),
                ConditionKey::Attribute => {
                    let (role, attribute) = self.lasting_attribute(node)?;
                    (role, State::Attribute(attribute, limit(table)?))
                }
                ConditionKey::Tag => (names.subject(table, None)?, State::Tag(names.find(node)?)),
                ConditionKey::Effect => (
                    names.subject(table, None)?,
                    State::Effect(names.find(node)?),
                ),
                ConditionKey::Running => (
                    names.subject(table, None)?,
                    State::Running(names.find(node)?),
                ),
            };
            Ok(Condition { role, state })
        })?;
        self.conditions.push(condition);
        Ok(ConditionId(self.conditions.len() - 1))
    }
}

fn limit(table: &mut Table) -> Read<Test> {
    let Some((kind, node)) = table.first_of() else {
        return Err(table.missing(
            &LimitKey::names(),
            "`at_least`, `at_most`, `above` or `below`",
        ));
    };
    number(node).map(match kind {
        LimitKey::AtLeast => Test::AtLeast,
        LimitKey::AtMost => Test::AtMost,
        LimitKey::Above => Test::Above,
        LimitKey::Below => Test::Below,
    })
}
