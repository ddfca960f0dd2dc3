//! `[modes]`.

use std::collections::BTreeSet;

use super::values::keywords;
use super::{Fields, FromNode, Reader};
use crate::content::node::Node;
use crate::{MapId, ModeSettings, PausePermission, PawnSettings, WarmUp};

keywords! {
    WarmUp { "none" => None, "roam" => Roam, "play" => Play }
    PausePermission { "nobody" => Nobody, "host" => Host, "anyone" => Anyone }
}

impl Reader<'_> {
    pub(super) fn read_modes(&mut self) {
        let mut seen = BTreeSet::new();
        for entry in self.document.section("modes") {
            self.check_name_in_any_case(&entry.key, entry.at, &mut seen);
            if let Some(settings) = self.definition(&entry.node, mode) {
                self.content.modes.insert(entry.key.clone(), settings);
            }
        }
    }
}

fn mode(fields: &mut Fields) -> ModeSettings {
    let usual = ModeSettings::default();
    let teams = fields.with("teams", |reader, node| {
        reader.whole(node, 0, u8::MAX.into())
    });
    let settings = ModeSettings {
        archetype: fields.get("archetype"),
        pawn: fields.or_default("pawn"),
        hud: fields.get("hud"),
        spectator_view: fields.get("spectator_view"),
        min_players: fields
            .get::<u16>("min_players")
            .map_or(usual.min_players, u32::from),
        max_players: fields.with("max_players", Reader::count).map(u32::from),
        max_spectators: fields.get::<u16>("max_spectators").map(u32::from),
        ready_check: fields.or_default("ready_check"),
        start_delay: fields.or_default("start_delay"),
        warm_up: fields.get("warm_up").unwrap_or(usual.warm_up),
        cinematic: fields.or_default("cinematic"),
        respawn_delay: fields.or_default("respawn_delay"),
        time_limit: fields.get("time_limit"),
        score_limit: fields.with("score_limit", Reader::count).map(i32::from),
        teams: teams.unwrap_or(0) as u8,
        friendly_fire: fields.or_default("friendly_fire"),
        pause: fields.get("pause").unwrap_or(usual.pause),
        rejoin_grace: fields.get("rejoin_grace").unwrap_or(usual.rejoin_grace),
        keep_actors: fields.get("keep_actors").unwrap_or(usual.keep_actors),
        post_match: fields.get("post_match").unwrap_or(usual.post_match),
        next_map: fields.with("next_map", next_map),
    };
    if (settings.max_players).is_some_and(|most| most < settings.min_players) {
        let why = "is above `max_players`, so no match could start";
        fields.reject(&["min_players"], why);
    }
    if !fields.has("next_map") {
        fields.reject(&["post_match"], "has no meaning without `next_map`");
    }
    settings
}

/// A URL whose map exists. One without a map restarts the present one.
fn next_map(reader: &mut Reader, node: &Node) -> Option<String> {
    let url = reader.text(node, "a map's name, and any options")?;
    let map = url.split('?').next().unwrap_or_default().trim();
    // Escapes are for the engine to read.
    if !map.is_empty() && !map.contains('%') {
        reader.find_at::<MapId>(map, node.at)?;
    }
    Some(url.to_owned())
}

impl FromNode for PawnSettings {
    fn from_node(node: &Node, reader: &mut Reader) -> Option<Self> {
        reader.table(node, |fields| {
            let radius = fields.with("radius", Reader::not_negative);
            let gravity = fields.with("gravity", Reader::not_negative);
            let jump_speed = match fields.has("jump") {
                true => fields.need_with("jump_speed", Reader::not_negative),
                false => fields.with("jump_speed", Reader::not_negative),
            };
            for (key, needed) in [
                ("gravity", "speed"),
                ("jump", "gravity"),
                ("jump_speed", "jump"),
            ] {
                if !fields.has(needed) {
                    fields.reject(&[key], &format!("has no meaning without `{needed}`"));
                }
            }
            Some(Self {
                radius: radius.unwrap_or(Self::default().radius),
                speed: fields.get("speed"),
                gravity: gravity.unwrap_or_default(),
                jump: fields.get("jump"),
                jump_speed: jump_speed.unwrap_or(0.0),
            })
        })
    }
}
