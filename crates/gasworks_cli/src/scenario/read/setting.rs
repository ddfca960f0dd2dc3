//! What is there before the timeline starts: actors, walls, zones and cue handlers.

use gasworks::grammar::WallKey;
use gasworks::{CueRouter, Mover, NewActor, Tag, Team, Time, Wall, Zone};
use toml::de::DeTable;

use super::Names;
use super::values::{
    Node, Read, Table, count, entries, flag, float, items, not_negative, number, read_table, text,
    vector, whole,
};
use crate::scenario::keys::{ActorKey, CueHandlerKey, JumpKey, MoverKey, ZoneKey};
use crate::scenario::{Actor, Mistake};

const DEFAULT_RADIUS: f32 = 0.5;

pub(super) fn actors(names: Names, nodes: &[Node]) -> Read<Vec<Actor>> {
    let mut actors = Vec::<Actor>::new();
    for node in nodes {
        let actor = actor(names, node)?;
        if actors.iter().any(|other| other.name == actor.name) {
            return Err(Mistake::new(
                actor.span,
                format!("two actors are called `{}`", actor.name),
            ));
        }
        actors.push(actor);
    }
    Ok(actors)
}

fn actor(names: Names, node: &Node) -> Read<Actor> {
    let plain = |name| {
        let no_keys = DeTable::new();
        actor_with(names, name, node, &mut Table::new(&no_keys, node.span()))
    };
    if !node.get_ref().is_table() {
        return plain(actor_name(node)?);
    }
    read_table(node, |table| {
        let name = table.need(ActorKey::Name, actor_name)?;
        if table.get(ActorKey::Summoned, flag)? == Some(true) {
            return Ok(Actor {
                new: None,
                ..plain(name)?
            });
        }
        actor_with(names, name, node, table)
    })
}

/// An actor with the settings in `table`, and the defaults for those that it leaves out.
fn actor_with(names: Names, name: String, node: &Node, table: &mut Table) -> Read<Actor> {
    let archetype = table.get(ActorKey::Archetype, |node| names.find(node))?;
    let mut new = archetype.map(NewActor::new).unwrap_or_default();
    new = new.with_level(table.or_default(ActorKey::Level, count)?);
    if let Some(team) = table.get(ActorKey::Team, team)? {
        new = new.with_team(team);
    }
    for item in table.value(ActorKey::Items).map_or(&[][..], items) {
        new = new.with_item(names.find(item)?);
    }
    for (name, base) in table
        .get(ActorKey::Attributes, entries)?
        .into_iter()
        .flatten()
    {
        let attribute = names.content.find(name.get_ref());
        let attribute = attribute.map_err(|unknown| Mistake::new(name.span(), unknown))?;
        new = new.with_base(attribute, number(base)?);
    }
    let position = table.get(ActorKey::Position, vector)?;
    let is_character = archetype.is_some_and(|it| Mover::character(names.content, it).is_some());
    let unless_character = |node: &Node| match is_character {
        true => Err(Mistake::new(
            node.span(),
            "its archetype has a `movement` and a `body`, which settle this",
        )),
        false => Ok(()),
    };
    table.get(ActorKey::Mover, unless_character)?;
    table.get(ActorKey::Radius, unless_character)?;
    let radius = table
        .get(ActorKey::Radius, not_negative)?
        .map(|it| it as f32);
    Ok(Actor {
        name,
        span: node.span(),
        new: Some(new),
        position,
        radius: radius
            .or(archetype.and_then(|it| names.content.body_radius(it)))
            .unwrap_or(DEFAULT_RADIUS),
        mover: table.get(ActorKey::Mover, |node| match position {
            Some(_) => mover(names, node),
            None => Err(Mistake::new(
                node.span(),
                "an actor needs a `position` to have a mover",
            )),
        })?,
    })
}

fn mover(names: Names, node: &Node) -> Read<Mover> {
    if !node.get_ref().is_table() {
        return names.find(node).map(Mover::new);
    }
    read_table(node, |table| {
        let mover = Mover::new(table.need(MoverKey::Speed, |node| names.find(node))?);
        let gravity = table.get(MoverKey::Gravity, above_zero)?;
        let mover = gravity.map_or(mover, |gravity| mover.gravity(gravity));
        let jumping = table.get(MoverKey::Jump, |node| match gravity {
            Some(_) => with_jump(mover, names, node),
            None => Err(Mistake::new(node.span(), "a mover needs `gravity` to jump")),
        })?;
        Ok(jumping.unwrap_or(mover))
    })
}

fn with_jump(mover: Mover, names: Names, node: &Node) -> Read<Mover> {
    read_table(node, |table| {
        let input = table.need(JumpKey::Input, |node| names.find(node))?;
        Ok(mover.jump(input, table.need(JumpKey::Speed, above_zero)?))
    })
}

fn above_zero(node: &Node) -> Read<f32> {
    Some(float(node)?)
        .filter(|&number| number > 0.0)
        .ok_or_else(|| Mistake::new(node.span(), "this must be above 0"))
}

fn actor_name(node: &Node) -> Read<String> {
    let name = text(node)?;
    if name.is_empty()
        || name.len() > 256
        || name.contains(|letter: char| letter == '.' || letter.is_control())
    {
        return Err(Mistake::new(
            node.span(),
            "an actor's name has 1 to 256 bytes, and no dot or control character",
        ));
    }
    Ok(name.into())
}

pub(super) fn team(node: &Node) -> Read<Team> {
    whole(node, 0..=u8::MAX).map(Team)
}

pub(super) fn roll(node: &Node) -> Read<f32> {
    Some(float(node)?)
        .filter(|roll| (0.0..1.0).contains(roll))
        .ok_or_else(|| Mistake::new(node.span(), "a roll is at least 0, and below 1"))
}

pub(super) fn wall(node: &Node) -> Read<Wall> {
    read_table(node, |table| {
        Ok(Wall::new(
            table.need(WallKey::From, vector)?,
            table.need(WallKey::To, vector)?,
        ))
    })
}

pub(super) fn zone(names: Names, node: &Node) -> Read<Zone> {
    read_table(node, |table| {
        let (kind, position) = (
            table.need(ZoneKey::Zone, |node| names.find(node))?,
            table.need(ZoneKey::Position, vector)?,
        );
        let zone = Zone::new(names.content, kind, position, Time::ZERO)
            .map_err(|error| Mistake::new(node.span(), error))?;
        let zone = table
            .get(ZoneKey::Level, float)?
            .into_iter()
            .fold(zone, Zone::with_level);
        Ok(table
            .get(ZoneKey::Team, team)?
            .into_iter()
            .fold(zone, Zone::with_team))
    })
}

pub(super) fn add_cue_handler(names: Names, node: &Node, router: &mut CueRouter<Tag>) -> Read<()> {
    let (tag, overrides) = match node.get_ref().is_table() {
        true => read_table(node, |table| {
            Ok((
                table.need(CueHandlerKey::Cue, |node| names.find(node))?,
                table.get(CueHandlerKey::Overrides, flag)?,
            ))
        })?,
        false => (names.find(node)?, None),
    };
    if overrides == Some(true) {
        router.add_override(tag, tag);
    } else {
        router.add(tag, tag);
    }
    Ok(())
}
