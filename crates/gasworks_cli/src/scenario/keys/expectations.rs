//! The entries of a timeline that test something.

use gasworks::grammar::shape::Shape::*;
use gasworks::grammar::shape::*;
use gasworks::grammar::{Declaration, Key, keys, query};

use crate::simulation::Topic;

pub(crate) const STATES: &[&str] = &["alive", "dead", "no_avatar", "gone"];
pub(crate) const ITEM_STATES: &[&str] = &["equipped", "stowed", "none"];
pub(crate) const INFINITE: &[&str] = &["infinite"];

keys! {
    /// The expectations whose value names all that they test.
    pub(crate) enum ExpectationKey {
        /// Tests an attribute, such as "hero.Health", or "hero.level".
        Attribute = "expect": Text => measure(Number), AttributeTestKey::declarations();
        /// Tests whether an actor lives.
        State = "expect_state": Text => is(words(STATES));
        /// Tests where an actor is.
        Position = "expect_position": Text => is(VECTOR);
        /// Tests how many of these are in flight.
        Projectiles = "expect_projectiles": Text => tally();
        /// Tests how many of these there are.
        Zones = "expect_zones": Text => tally();
        /// Tests how many actors of this archetype there are.
        Actors = "expect_actors": Text => tally();
        /// Tests the events of this kind so far.
        Events = "expect_events": words(&Topic::ALL.map(Topic::word)) => tally(), EventFilterKey::declarations(), ColumnKey::declarations();
    }

    /// The expectations of the actor whom `on` or `by` names.
    pub(crate) enum ActorExpectationKey {
        /// Tests how often a tag is held.
        Tag = "expect_tag": Text => tally(), TagCountKey::declarations();
        /// Tests a query of tags.
        Query = "expect_query": query() => is(Flag);
        /// Tests an effect's stacks, from all sources.
        Stacks = "expect_stacks": Text => tally();
        /// Tests the seconds until an effect ends.
        TimeLeft = "expect_time_left": Text => time();
        /// Tests what is left in an effect's `pool`, from all sources.
        Pool = "expect_pool": Text => measure(Number);
        /// Tests how often an ability is granted.
        Granted = "expect_granted": Text => tally();
        /// Tests how many runs an ability has.
        Running = "expect_running": Text => tally();
        /// Tests the seconds until an ability's next charge.
        Cooldown = "expect_cooldown": Text => time();
        /// Tests an ability's charges.
        Charges = "expect_charges": Text => measure(Number);
        /// Tests how an item is carried.
        Item = "expect_item": Text => is(words(ITEM_STATES));
    }

    /// What every expectation may have. Each gives `is` a shape of its own.
    pub(crate) enum TestKey {
        /// What is expected.
        Is = "is": Anything;
        /// How near a number must be.
        Within = "within": NotNegative, default 0.0001;
        /// With `--rtt`, reads what this actor's client sees at that time, and not the server.
        Client = "client": Text;
    }

    /// What every expectation of a number may have.
    pub(crate) enum LimitKey {
        /// It must be this or more.
        AtLeast = "at_least": Number;
        /// It must be this or less.
        AtMost = "at_most": Number;
        /// It must be more than this.
        Above = "above": Number;
        /// It must be less than this.
        Below = "below": Number;
    }

    pub(crate) enum AttributeTestKey {
        /// What its base must be.
        Base = "base": Number;
        /// Tests the value that a `per_actor` attribute has for this actor.
        Toward = "toward": Text;
    }

    pub(crate) enum TagCountKey {
        /// Its descendants do not count.
        Exact = "exact": Flag;
    }

    pub(crate) enum EventFilterKey {
        /// Only those about this attribute, tag, effect, ability, item or zone.
        Of = "of": Text;
        /// Only those on this actor.
        On = "on": Text;
        /// Only those that this actor caused.
        From = "from": Text;
        /// Only those with this result.
        Result = "result": event_result();
        /// Only the cues, hits and received events that have this tag.
        Tagged = "tagged": Text;
        /// Only the cues that reach this one of `cue_handlers`.
        Handler = "handler": Text;
        /// Only those from this time on.
        Since = "since": NotNegative;
    }

    /// Tests one thing about each event.
    pub(crate) enum ColumnKey {
        /// The time of each, in order.
        Times = "times": list(Number);
        /// The name of each, in order.
        Names = "names": names();
        /// The result of each, in order.
        Results = "results": list(event_result());
        /// The value of each, in order.
        Values = "values": list(Number);
    }
}

/// The keys that test a value of this shape.
fn is(shape: Shape) -> Vec<Declaration> {
    let is = Declaration {
        shape,
        ..TestKey::Is.declaration()
    };
    vec![
        is,
        TestKey::Within.declaration(),
        TestKey::Client.declaration(),
    ]
}

/// The keys that test a number, which `is` writes in this shape.
fn measure(shape: Shape) -> Vec<Declaration> {
    [is(shape), LimitKey::declarations()].concat()
}

/// The keys that test a count, or whether there is any.
fn tally() -> Vec<Declaration> {
    measure(either([Number, Flag]))
}

fn time() -> Vec<Declaration> {
    measure(either([Number, words(INFINITE)]))
}

fn event_result() -> Shape {
    let mut results = Topic::ALL.map(Topic::results).concat();
    results.sort_unstable();
    results.dedup();
    Words(results)
}
