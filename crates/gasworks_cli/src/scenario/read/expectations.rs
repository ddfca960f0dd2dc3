//! The entries of a timeline that test something.

use gasworks::grammar::{Key, QueryKey, QueryOptionKey};
use gasworks::{AbilityId, AttributeId, ContentId, EffectId, ItemId, Kind, Tag, TagQuery, ZoneId};

use super::Names;
use super::values::{
    Node, Read, Table, entries, flag, items, keyword, not_negative, number, read_table, text, time,
    vector,
};
use crate::scenario::keys::expectations::{
    ActorExpectationKey, AttributeTestKey, ColumnKey, EventFilterKey, ExpectationKey, LimitKey,
    TagCountKey, TestKey,
};
use crate::scenario::keys::expectations::{INFINITE, ITEM_STATES, STATES};
use crate::scenario::{
    Column, EventFilter, Expectation, Gauge, Mistake, Reading, Role, Test, Value,
};
use crate::simulation::Topic;

/// Reads the value of `is`, for one kind of reading.
type ValueReader = fn(&Node) -> Read<Value>;

/// Gathers the expectations of one entry.
struct ExpectationReader<'t, 'a> {
    table: &'t mut Table<'a>,
    tolerance: f64,
    client: Option<Role>,
    found: Vec<Expectation>,
}

/// The expectations of an entry, if it is one that tests something.
pub(super) fn read(names: Names, table: &mut Table) -> Read<Option<Vec<Expectation>>> {
    if let Some((key, node)) = table.first_of() {
        gather(names, table, |asking| asking.expectation(names, key, node)).map(Some)
    } else if let Some((key, node)) = table.first_of() {
        gather(names, table, |asking| asking.gauge(names, key, node)).map(Some)
    } else {
        Ok(None)
    }
}

/// The keys that each make an entry a test.
pub(super) fn leading_keys() -> Vec<&'static str> {
    [ExpectationKey::names(), ActorExpectationKey::names()].concat()
}

fn gather(
    names: Names,
    table: &mut Table,
    ask: impl FnOnce(&mut ExpectationReader) -> Read<()>,
) -> Read<Vec<Expectation>> {
    let tolerance = table.or_default(TestKey::Within, not_negative)?;
    let client = table.get(TestKey::Client, |node| client(names, node))?;
    let mut asking = ExpectationReader {
        table,
        tolerance,
        client,
        found: Vec::new(),
    };
    ask(&mut asking)?;
    if asking.found.is_empty() {
        // A misspelt key is the likelier mistake.
        asking.table.finish::<Mistake>()?;
        let needed = "`is`, to say what is expected";
        return Err(asking.table.missing(&[], needed));
    }
    if let Some(client) = client {
        for expectation in &mut asking.found {
            expectation.subject += &format!(", on {}'s client", names.name(client));
        }
    }
    Ok(asking.found)
}

fn client(names: Names, node: &Node) -> Read<Role> {
    let role = names.role(node)?;
    match names.actors[role.0].new {
        Some(_) => Ok(role),
        None => Err(Mistake::new(node.span(), "a summoned actor has no client")),
    }
}

impl ExpectationReader<'_, '_> {
    /// `node` is the value of `key`.
    fn expectation(&mut self, names: Names, key: ExpectationKey, node: &Node) -> Read<()> {
        let about = |what: &str| text(node).map(|name| format!("{what} of {name}"));
        match key {
            ExpectationKey::Attribute => self.attribute(names, node),
            ExpectationKey::Events => self.events(names, node),
            ExpectationKey::State => {
                let reading = Reading::State(names.role(node)?);
                self.exactly(TestKey::Is, &about("the state")?, reading, state)
            }
            ExpectationKey::Position => {
                let reading = Reading::Of(names.role(node)?, Gauge::Position);
                self.exactly(TestKey::Is, &about("the position")?, reading, position)
            }
            ExpectationKey::Projectiles => {
                let reading = Reading::Projectiles(names.find(node)?);
                self.number(&about("projectiles")?, reading, tally)
            }
            ExpectationKey::Actors => {
                self.number(&about("actors")?, Reading::Actors(names.find(node)?), tally)
            }
            ExpectationKey::Zones => {
                self.number(&about("zones")?, Reading::Zones(names.find(node)?), tally)
            }
        }
    }

    fn attribute(&mut self, names: Names, node: &Node) -> Read<()> {
        let path = text(node)?;
        if let Some((actor, "level")) = path.split_once('.') {
            let role = names
                .role_named(actor)
                .map_err(|why| Mistake::new(node.span(), why))?;
            return self.number(path, Reading::Of(role, Gauge::Level), amount);
        }
        let (role, attribute) = names.attribute_at(node)?;
        let other = self.table.get(AttributeTestKey::Toward, |other| {
            match names.content.is_per_actor(attribute) {
                true => names.role(other),
                false => Err(Mistake::new(
                    other.span(),
                    format!("{path} is not `per_actor`"),
                )),
            }
        })?;
        if let Some(other) = other {
            let subject = format!("{path} toward {}", names.name(other));
            return self.number(
                &subject,
                Reading::Of(role, Gauge::Toward(attribute, other)),
                amount,
            );
        }
        self.exactly(
            AttributeTestKey::Base,
            &format!("the base of {path}"),
            Reading::Of(role, Gauge::Base(attribute)),
            amount,
        )?;
        self.number(path, Reading::Of(role, Gauge::Current(attribute)), amount)
    }

    fn gauge(&mut self, names: Names, key: ActorExpectationKey, node: &Node) -> Read<()> {
        let role = names.subject(self.table, None)?;
        let about =
            |what: &str| text(node).map(|name| format!("{what} of {name} on {}", names.name(role)));
        let (what, gauge, value): (_, _, ValueReader) = match key {
            ActorExpectationKey::Query => {
                let reading = Reading::Of(role, Gauge::Query(query(names, node, false)?));
                let subject = format!("the query on {}", names.name(role));
                return self.exactly(TestKey::Is, &subject, reading, |node| {
                    flag(node).map(Value::Flag)
                });
            }
            ActorExpectationKey::Item => {
                return self.exactly(
                    TestKey::Is,
                    &about("the state")?,
                    Reading::Of(role, Gauge::Item(names.find(node)?)),
                    item_state,
                );
            }
            ActorExpectationKey::Tag => match (
                names.find(node)?,
                self.table.get(TagCountKey::Exact, flag)?.unwrap_or(false),
            ) {
                (tag, exact @ true) => ("the exact count", Gauge::TagCount { tag, exact }, tally),
                (tag, exact) => ("the count", Gauge::TagCount { tag, exact }, tally),
            },
            ActorExpectationKey::Stacks => ("stacks", Gauge::Stacks(names.find(node)?), tally),
            ActorExpectationKey::TimeLeft => (
                "the time left",
                Gauge::TimeLeft(names.find(node)?),
                duration,
            ),
            ActorExpectationKey::Pool => ("the pool", Gauge::Pool(names.find(node)?), amount),
            ActorExpectationKey::Granted => ("grants", Gauge::Granted(names.find(node)?), tally),
            ActorExpectationKey::Running => ("runs", Gauge::Running(names.find(node)?), tally),
            ActorExpectationKey::Cooldown => {
                ("the cooldown", Gauge::Cooldown(names.find(node)?), duration)
            }
            ActorExpectationKey::Charges => ("charges", Gauge::Charges(names.find(node)?), amount),
        };
        self.number(&about(what)?, Reading::Of(role, gauge), value)
    }

    fn events(&mut self, names: Names, node: &Node) -> Read<()> {
        let word = keyword(node, &Topic::ALL.map(Topic::word))?;
        let topic = Topic::ALL
            .into_iter()
            .find(|topic| topic.word() == word)
            .unwrap_or(Topic::Fault);
        let filter = event_filter(names, self.table, topic)?;
        if topic == Topic::Corrected && (self.client.is_none() || filter.on.is_some()) {
            let why =
                "`corrected` events are a client's own: say whose with `client`, and not `on`";
            return Err(Mistake::new(node.span(), why));
        }
        let subject = describe(names, &filter);
        let numbers = |node: &Node| {
            items(node)
                .iter()
                .map(amount)
                .collect::<Read<_>>()
                .map(Value::List)
        };
        let words = |node: &Node, read: &dyn Fn(&Node) -> Read<String>| {
            items(node)
                .iter()
                .map(|item| read(item).map(Value::Word))
                .collect::<Read<_>>()
                .map(Value::List)
        };
        let mut column = |key: ColumnKey, column, read: &dyn Fn(&Node) -> Read<Value>| {
            self.exactly(
                key,
                &format!("{} of {subject}", key.name()),
                Reading::Events(filter.clone(), column),
                read,
            )
        };
        column(ColumnKey::Times, Column::Time, &numbers)?;
        column(ColumnKey::Values, Column::Value, &numbers)?;
        column(ColumnKey::Names, Column::Name, &|node| {
            words(node, &|item| event_name(names, topic, item))
        })?;
        column(ColumnKey::Results, Column::Result, &|node| {
            words(node, &|item| event_result(topic, item).map(String::from))
        })?;
        self.number(&subject, Reading::EventCount(filter), tally)
    }

    /// Takes `is`, and the keys that set limits.
    fn number(&mut self, subject: &str, reading: Reading, value: ValueReader) -> Read<()> {
        self.exactly(TestKey::Is, subject, reading.clone(), value)?;
        for (key, test) in [
            (LimitKey::AtLeast, Test::AtLeast as fn(f64) -> Test),
            (LimitKey::AtMost, Test::AtMost),
            (LimitKey::Above, Test::Above),
            (LimitKey::Below, Test::Below),
        ] {
            let test = self.table.get(key, number)?.map(test);
            self.add(subject, reading.clone(), test);
        }
        Ok(())
    }

    fn exactly(
        &mut self,
        key: impl Key,
        subject: &str,
        reading: Reading,
        value: impl Fn(&Node) -> Read<Value>,
    ) -> Read<()> {
        let test = self.table.get(key, value)?.map(Test::Is);
        self.add(subject, reading, test);
        Ok(())
    }

    fn add(&mut self, subject: &str, reading: Reading, test: Option<Test>) {
        self.found.extend(test.map(|test| Expectation {
            subject: subject.into(),
            reading,
            test,
            tolerance: self.tolerance,
            client: self.client,
        }));
    }
}

fn amount(node: &Node) -> Read<Value> {
    number(node).map(Value::Number)
}

/// A count, or whether there is any.
fn tally(node: &Node) -> Read<Value> {
    node.get_ref()
        .as_bool()
        .map_or_else(|| amount(node), |any| Ok(Value::Flag(any)))
}

fn duration(node: &Node) -> Read<Value> {
    if node.get_ref().is_str() {
        keyword(node, INFINITE).map(Value::from)
    } else {
        amount(node)
    }
}

fn state(node: &Node) -> Read<Value> {
    keyword(node, STATES).map(Value::from)
}

fn item_state(node: &Node) -> Read<Value> {
    keyword(node, ITEM_STATES).map(Value::from)
}

fn position(node: &Node) -> Read<Value> {
    Ok(Value::List(
        <[f32; 3]>::from(vector(node)?).map(Value::from).into(),
    ))
}

/// As content spells a query. `exact` holds for everything inside the table that says it.
fn query(names: Names, node: &Node, exact: bool) -> Read<TagQuery> {
    match entries(node) {
        Err(_) => names.find(node).map(if exact {
            TagQuery::HasExact
        } else {
            TagQuery::Has
        }),
        Ok(keys) if keys.is_empty() => Ok(TagQuery::Empty),
        Ok(_) => read_table(node, |table| {
            let exact = table.get(QueryOptionKey::Exact, flag)?.unwrap_or(exact);
            let Some((key, parts)) = table.first_of() else {
                return Err(table.missing(&QueryKey::names(), "`any`, `all` or `none`"));
            };
            let parts = items(parts)
                .iter()
                .map(|part| query(names, part, exact))
                .collect::<Read<_>>()?;
            Ok(match key {
                QueryKey::Any => TagQuery::Any(parts),
                QueryKey::All => TagQuery::All(parts),
                QueryKey::None => TagQuery::None(parts),
            })
        }),
    }
}

/// A key that no event of the topic could match is refused, since `is = 0` would then always pass.
fn event_filter(names: Names, table: &mut Table, topic: Topic) -> Read<EventFilter> {
    let only_if = |possible: bool, node: &Node| match possible {
        true => Ok(()),
        false => Err(Mistake::new(
            node.span(),
            format!("`{}` events cannot be chosen by this key", topic.word()),
        )),
    };
    Ok(EventFilter {
        topic,
        of: table.get(EventFilterKey::Of, |node| event_name(names, topic, node))?,
        on: table.get(EventFilterKey::On, |node| names.role(node))?,
        from: table.get(EventFilterKey::From, |node| {
            only_if(topic.has_source(), node).and_then(|()| names.role(node))
        })?,
        result: table.get(EventFilterKey::Result, |node| event_result(topic, node))?,
        tagged: table.get(EventFilterKey::Tagged, |node| {
            only_if(
                matches!(topic, Topic::Cue | Topic::Hit | Topic::Received),
                node,
            )
            .and_then(|()| names.find(node))
        })?,
        handler: table.get(EventFilterKey::Handler, |node| {
            only_if(topic == Topic::Cue, node).and_then(|()| names.find(node))
        })?,
        since: table.get(EventFilterKey::Since, time)?.unwrap_or_default(),
    })
}

fn event_result(topic: Topic, node: &Node) -> Read<&'static str> {
    match topic.results() {
        [] => Err(Mistake::new(
            node.span(),
            format!("`{}` events have no result", topic.word()),
        )),
        results => keyword(node, results),
    }
}

/// The name as content spells it, whatever its case and redirects.
fn event_name(names: Names, topic: Topic, node: &Node) -> Read<String> {
    fn spelling<Id: ContentId>(names: Names, node: &Node) -> Read<String> {
        names
            .find::<Id>(node)
            .map(|handle| names.content.name(handle).into())
    }
    match topic.names() {
        Some(Kind::Tag) => spelling::<Tag>(names, node),
        Some(Kind::Attribute) => spelling::<AttributeId>(names, node),
        Some(Kind::Effect) => spelling::<EffectId>(names, node),
        Some(Kind::Ability) => spelling::<AbilityId>(names, node),
        Some(Kind::Item) => spelling::<ItemId>(names, node),
        Some(Kind::Zone) => spelling::<ZoneId>(names, node),
        _ => Err(Mistake::new(
            node.span(),
            format!("`{}` events have no name", topic.word()),
        )),
    }
}

fn describe(names: Names, filter: &EventFilter) -> String {
    let (actor, tag) = (|role| names.name(role), |tag: Tag| names.content.name(tag));
    let parts = [
        ("of", filter.of.as_deref()),
        ("on", filter.on.map(actor)),
        ("from", filter.from.map(actor)),
        ("with result", filter.result),
        ("tagged", filter.tagged.map(tag)),
        ("handled by", filter.handler.map(tag)),
    ];
    let given = parts
        .into_iter()
        .filter_map(|(word, name)| Some(format!(" {word} {}", name?)));
    format!(
        "`{}` events{}",
        filter.topic.word(),
        given.collect::<String>()
    )
}
