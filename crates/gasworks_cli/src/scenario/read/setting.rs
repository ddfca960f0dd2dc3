//! What is there before the timeline starts: actors, walls, zones and cue handlers.

use gasworks::{CueRouter, NewActor, Tag, Team, Time, Wall, Zone};

use super::Names;
use super::table::{Node, Read, Table, count, flag, float, not_negative, text, vector, whole};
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
    let plain = |name| Actor {
        name,
        span: node.span(),
        new: Some(NewActor::default()),
        position: None,
        radius: DEFAULT_RADIUS,
    };
    if !node.get_ref().is_table() {
        return actor_name(node).map(plain);
    }
    Table::read(node, |table| {
        let name = table.need("name", actor_name)?;
        if table.get("summoned", flag)? == Some(true) {
            return Ok(Actor {
                new: None,
                ..plain(name)
            });
        }
        let new = table
            .get("archetype", |node| names.find(node))?
            .map(NewActor::new)
            .unwrap_or_default();
        let new = new.with_level(table.get("level", count)?.unwrap_or(1));
        Ok(Actor {
            new: Some(
                table
                    .get("team", team)?
                    .into_iter()
                    .fold(new, NewActor::with_team),
            ),
            position: table.get("position", vector)?,
            radius: table
                .get("radius", not_negative)?
                .map_or(DEFAULT_RADIUS, |radius| radius as f32),
            ..plain(name)
        })
    })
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
    Table::read(node, |table| {
        Ok(Wall::new(
            table.need("from", vector)?,
            table.need("to", vector)?,
        ))
    })
}

pub(super) fn zone(names: Names, node: &Node) -> Read<Zone> {
    Table::read(node, |table| {
        let (kind, position) = (
            table.need("zone", |node| names.find(node))?,
            table.need("position", vector)?,
        );
        let zone = Zone::new(names.content, kind, position, Time::ZERO)
            .map_err(|error| Mistake::new(node.span(), error))?;
        let zone = table
            .get("level", float)?
            .into_iter()
            .fold(zone, Zone::with_level);
        Ok(table
            .get("team", team)?
            .into_iter()
            .fold(zone, Zone::with_team))
    })
}

pub(super) fn add_cue_handler(names: Names, node: &Node, router: &mut CueRouter<Tag>) -> Read<()> {
    let (tag, overrides) = match node.get_ref().is_table() {
        true => Table::read(node, |table| {
            Ok((
                table.need("cue", |node| names.find(node))?,
                table.get("overrides", flag)?,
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
