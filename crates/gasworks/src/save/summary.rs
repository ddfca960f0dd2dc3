//! What a save holds, told without content.

use std::collections::BTreeMap;
use std::fmt;

use super::{Save, schema};
use crate::{Readable, Time};

/// What a save holds, for a load menu or a tool.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// The version of its format.
    pub version: u32,
    /// The hash of the content that it was played with.
    pub content_hash: String,
    /// Seconds of game time, if it holds a whole world.
    pub time: Option<f64>,
    /// Its actors.
    pub actors: Vec<ActorSummary>,
    /// The kind of each projectile in flight.
    pub projectiles: Vec<String>,
    /// The kind of each zone.
    pub zones: Vec<String>,
    /// The keys of the game's own data.
    pub game_keys: Vec<String>,
}

/// One actor of a [`Summary`], as the save claims it to be.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ActorSummary {
    /// Its id in the save.
    pub id: String,
    /// What it was made from.
    pub archetype: Option<String>,
    /// Its level.
    pub level: u16,
    /// Each attribute's current value.
    pub attributes: BTreeMap<String, f32>,
    /// The same in full.
    pub attributes_f64: BTreeMap<String, f64>,
    /// Its active effects.
    pub effects: Vec<String>,
    /// What it carries.
    pub items: Vec<String>,
    /// Its running abilities.
    pub running: Vec<String>,
    /// What it has, and the game that saved it had no content for.
    pub dormant: Vec<String>,
}

impl Save {
    /// What it holds. This needs no content.
    pub fn summary(&self) -> Summary {
        let file = &self.0;
        Summary {
            version: file.version,
            content_hash: file.content_hash.clone(),
            time: file
                .world
                .as_ref()
                .map(|world| Time::from_flicks(world.flicks).as_secs()),
            actors: file.actors.iter().map(ActorSummary::of).collect(),
            projectiles: file.projectiles.iter().map(|it| it.kind.clone()).collect(),
            zones: file.zones.iter().map(|it| it.kind.clone()).collect(),
            game_keys: file.game.keys().cloned().collect(),
        }
    }
}

impl ActorSummary {
    fn of(actor: &schema::Actor) -> Self {
        let attributes = actor.attributes.iter();
        Self {
            id: actor.id.into(),
            archetype: actor.archetype.clone(),
            level: actor.level,
            attributes: attributes
                .clone()
                .map(|(name, it)| (name.clone(), it.current as f32))
                .collect(),
            attributes_f64: attributes
                .map(|(name, it)| (name.clone(), it.current))
                .collect(),
            effects: actor
                .effects
                .iter()
                .map(|it| it.spec.effect.clone())
                .collect(),
            items: actor
                .items
                .iter()
                .map(|it| &it.item)
                .chain(actor.inventory.iter().map(|it| &it.instance.item))
                .cloned()
                .collect(),
            running: actor.runs.iter().map(|it| it.ability.clone()).collect(),
            dormant: actor
                .dormant
                .iter()
                .flat_map(|it| it.names())
                .cloned()
                .collect(),
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "save, version {}", self.version)?;
        if let Some(time) = self.time {
            write!(f, ", of a world at {}", Time::from_secs(time))?;
        }
        write!(f, "\ncontent hash: {}", self.content_hash.escape_debug())?;
        for actor in &self.actors {
            let archetype = actor
                .archetype
                .as_deref()
                .unwrap_or("no archetype")
                .escape_debug();
            write!(
                f,
                "\nactor {}: {archetype}, level {}",
                actor.id, actor.level
            )?;
            let values: Vec<_> = actor
                .attributes_f64
                .iter()
                .map(|(name, &value)| format!("{name} {}", Readable(value)))
                .collect();
            line(f, "  attributes", &values)?;
            line(f, "  effects", &actor.effects)?;
            line(f, "  items", &actor.items)?;
            line(f, "  running", &actor.running)?;
            line(f, "  dormant", &actor.dormant)?;
        }
        line(f, "projectiles", &self.projectiles)?;
        line(f, "zones", &self.zones)?;
        line(f, "game data", &self.game_keys)
    }
}

/// Escaped, so that a name from a file cannot steer a terminal.
fn line(f: &mut fmt::Formatter<'_>, title: &str, names: &[String]) -> fmt::Result {
    match names {
        [] => Ok(()),
        _ => write!(f, "\n{title}: {}", names.join(", ").escape_debug()),
    }
}
