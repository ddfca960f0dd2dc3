//! Takes the readings that expectations test.

use gasworks::prediction::ActorView;
use gasworks::{
    AbilitySystem, ArchetypeId, Body, ProjectileId, Space, Tag, Time, Vector, World, ZoneId,
};
use gasworks_net::WorldClient;
use gasworks_net::protocol::Thing;

use super::Line;
use super::cast::Cast;
use super::index::EventIndex;
use super::record::Record;
use crate::scenario::{Column, Gauge, Reading, Role, Value};
use gasworks::ItemId;

/// What one machine knows.
pub(super) struct Viewpoint<'a> {
    cast: &'a Cast<'a>,
    /// On a client, this holds only the own actor, its projectiles and its zones.
    world: &'a World,
    client: Option<&'a WorldClient>,
}

impl<'a> Viewpoint<'a> {
    pub fn of_world(cast: &'a Cast, world: &'a World) -> Self {
        Self {
            cast,
            world,
            client: None,
        }
    }

    pub fn of_client(cast: &'a Cast, client: &'a WorldClient) -> Self {
        Self {
            cast,
            world: client.world(),
            client: Some(client),
        }
    }

    /// What cannot be read gives a word that says why, which no expected number equals.
    pub fn measure(&self, reading: &Reading, timeline: &[Line], index: &mut EventIndex) -> Value {
        match *reading {
            Reading::Of(role, ref gauge) => match (self.actor(role), self.seen_actor(role)) {
                (Some(actor), _) => self.gauge(actor, gauge),
                (None, Some((view, body))) => self.gauge_from_afar(view, body, gauge),
                (None, None) => "gone".into(),
            },
            Reading::State(role) => match (self.actor(role), self.seen_actor(role)) {
                (Some(actor), _) if actor.is_dead() => "dead".into(),
                (Some(actor), _) if !actor.has_avatar() => "no_avatar".into(),
                (None, Some((view, _))) if view.is_dead() => "dead".into(),
                (None, None) => "gone".into(),
                _ => "alive".into(),
            },
            Reading::Projectiles(kind) => self.count_projectiles(kind).into(),
            Reading::Zones(kind) => self.count_zones(kind).into(),
            Reading::Actors(kind) => self.count_actors(kind).into(),
            Reading::EventCount(ref filter) => {
                index.select(filter, self.cast, timeline).len().into()
            }
            Reading::Events(ref filter, column) => {
                let mut events = index.select(filter, self.cast, timeline).to_vec();
                events.sort_by_key(|&(_, place)| place);
                let cells = events
                    .into_iter()
                    .filter_map(|(at, place)| Some(cell(at, timeline[place].record()?, column)));
                Value::List(cells.collect())
            }
        }
    }

    fn actor(&self, role: Role) -> Option<&AbilitySystem> {
        self.world.actor(self.cast.id(role).ok()?)
    }

    fn seen_actor(&self, role: Role) -> Option<(&ActorView, Option<Body>)> {
        self.client?.seen_actor(self.cast.id(role).ok()?)
    }

    fn count_seen(&self, is_counted: impl Fn(&Thing) -> bool) -> usize {
        let seen = self.client.into_iter().flat_map(WorldClient::seen);
        seen.filter(|(_, seen)| is_counted(&seen.thing)).count()
    }

    fn count_projectiles(&self, wanted: ProjectileId) -> usize {
        let flown = self.world.projectiles().iter();
        flown.filter(|it| it.kind() == wanted).count()
            + self.count_seen(|it| matches!(*it, Thing::Projectile { kind, .. } if kind == wanted))
    }

    fn count_zones(&self, kind: ZoneId) -> usize {
        let (zones, now) = (self.world.zones().iter(), self.world.now());
        zones
            .filter(|it| it.kind() == kind && it.is_available(now))
            .count()
            + self.count_seen(
                |it| matches!(*it, Thing::Zone { kind: seen, is_active: true, .. } if seen == kind),
            )
    }

    fn count_actors(&self, kind: ArchetypeId) -> usize {
        let awaited = self
            .client
            .into_iter()
            .flat_map(WorldClient::awaited_summons);
        self.world
            .actors()
            .filter(|it| it.archetype() == Some(kind))
            .count()
            + awaited.filter(|it| it.archetype == kind).count()
            + self.count_seen(|it| it.actor().is_some_and(|it| it.archetype() == Some(kind)))
    }

    /// Reads an actor that a client is only shown.
    fn gauge_from_afar(&self, view: &ActorView, body: Option<Body>, gauge: &Gauge) -> Value {
        let content = self.cast.content;
        match *gauge {
            Gauge::Current(id) if !content.is_owner_only(id) => attribute(view.value_f64(id)),
            Gauge::Level => usize::from(view.level()).into(),
            Gauge::TagCount { tag, exact } if !content.is_owner_only(tag) => match exact {
                true => exact_count(view.tags(), tag),
                false => Value::Number(view.tag_count(content, tag).into()),
            },
            Gauge::Query(ref query) => Value::Flag(view.matches(content, query)),
            Gauge::Position => position(body.map(|body| body.position)),
            _ => "hidden from this client".into(),
        }
    }

    fn gauge(&self, actor: &AbilitySystem, gauge: &Gauge) -> Value {
        let until = |end: Option<Time>| {
            end.map_or("infinite".into(), |end| {
                Value::Number((end - self.world.now()).as_secs())
            })
        };
        match *gauge {
            Gauge::Current(id) => attribute(actor.value_f64(id)),
            Gauge::Base(id) => attribute(actor.base_f64(id)),
            Gauge::Toward(id, other) => match self.cast.id(other) {
                Ok(other) => Value::Number(actor.value_toward(id, other)),
                Err(_) => "gone".into(),
            },
            Gauge::Pool(effect) => Value::Number(actor.pool(effect)),
            Gauge::Level => usize::from(actor.level()).into(),
            Gauge::TagCount { tag, exact: false } => {
                Value::Number(actor.tag_count(self.cast.content, tag).into())
            }
            Gauge::TagCount { tag, exact: true } => exact_count(actor.tags(), tag),
            Gauge::Query(ref query) => Value::Flag(actor.matches(self.cast.content, query)),
            Gauge::Stacks(effect) => Value::Number(actor.stacks(effect).into()),
            Gauge::TimeLeft(effect) => {
                let mut ends = actor
                    .effects()
                    .iter()
                    .filter(|active| active.effect() == effect)
                    .map(|active| active.ends_at());
                until(ends.try_fold(self.world.now(), |last, end| Some(last.max(end?))))
            }
            Gauge::Granted(ability) => actor
                .abilities()
                .iter()
                .filter(|granted| granted.ability() == ability)
                .count()
                .into(),
            Gauge::Running(ability) => actor
                .runs()
                .iter()
                .filter(|run| run.ability() == ability)
                .count()
                .into(),
            Gauge::Cooldown(ability) => {
                let readiness = actor.readiness(self.cast.content, ability);
                until(
                    readiness
                        .ready_at
                        .or((readiness.charges > 0).then(|| self.world.now())),
                )
            }
            Gauge::Charges(ability) => {
                usize::from(actor.readiness(self.cast.content, ability).charges).into()
            }
            Gauge::Item(item) => item_state(actor, item).into(),
            Gauge::Position => position(self.world.space().position(actor.id())),
        }
    }
}

fn item_state(actor: &AbilitySystem, item: ItemId) -> &'static str {
    let (in_kit, inventory) = (actor.items().find(|it| it.item == item), actor.inventory());
    if in_kit.is_some_and(|it| it.equipped) || inventory.equipped().any(|(_, it)| it.item == item) {
        "equipped"
    } else if in_kit.is_some() || inventory.count(item) > 0 {
        "stowed"
    } else {
        "none"
    }
}

fn attribute(value: Option<f64>) -> Value {
    value.map_or("no such attribute".into(), Value::Number)
}

fn exact_count(mut tags: impl Iterator<Item = (Tag, u32)>, tag: Tag) -> Value {
    let held = tags.find(|&(held, _)| held == tag);
    Value::Number(held.map_or(0, |(_, count)| count).into())
}

fn position(position: Option<Vector>) -> Value {
    match position {
        Some(position) => Value::List(<[f32; 3]>::from(position).map(Value::from).into()),
        None => "nowhere".into(),
    }
}

fn cell(at: Time, record: &Record, column: Column) -> Value {
    let value = match column {
        Column::Time => Some(Value::Number(at.as_secs())),
        Column::Name => record.name.as_deref().map(Value::from),
        Column::Result => record.result.map(Value::from),
        Column::Value => record.value.map(Value::Number),
    };
    value.unwrap_or("none".into())
}
