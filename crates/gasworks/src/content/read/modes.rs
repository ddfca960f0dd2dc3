//! `[modes]`.

use std::collections::BTreeSet;

use super::{ContentReader, Fields, FromNode};
use crate::content::keys::modes::{ModeKey, PawnKey, RoundKey};
use crate::content::node::Node;
use crate::grammar::Key;
use crate::{MapId, ModeSettings, PawnSettings, RoundSettings, Span};

impl ContentReader<'_> {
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
    let teams = fields.with(ModeKey::Teams, |reader, node| {
        reader.whole(node, 0, u8::MAX.into())
    });
    let settings = ModeSettings {
        archetype: fields.get(ModeKey::Archetype),
        pawn: fields.or_default(ModeKey::Pawn),
        hud: fields.get(ModeKey::Hud),
        spectator_view: fields.get(ModeKey::SpectatorView),
        min_players: fields.or_default::<u16>(ModeKey::MinPlayers).into(),
        max_players: fields
            .with(ModeKey::MaxPlayers, ContentReader::count)
            .map(u32::from),
        max_spectators: fields.get::<u16>(ModeKey::MaxSpectators).map(u32::from),
        ready_check: fields.or_default(ModeKey::ReadyCheck),
        start_delay: fields.or_default(ModeKey::StartDelay),
        warm_up: fields
            .with(ModeKey::WarmUp, ContentReader::keyword)
            .unwrap_or(usual.warm_up),
        cinematic: fields.or_default(ModeKey::Cinematic),
        respawn_delay: fields.or_default(ModeKey::RespawnDelay),
        time_limit: fields.get(ModeKey::TimeLimit),
        score_limit: fields
            .with(ModeKey::ScoreLimit, ContentReader::count)
            .map(i32::from),
        rounds: fields.get(ModeKey::Rounds),
        kill_cam: fields.with(ModeKey::KillCam, kill_cam),
        teams: teams.unwrap_or(0) as u8,
        friendly_fire: fields.or_default(ModeKey::FriendlyFire),
        pawns_block: fields.or_default(ModeKey::PawnsBlock),
        pause: fields
            .with(ModeKey::Pause, ContentReader::keyword)
            .unwrap_or(usual.pause),
        rejoin_grace: fields.or_default(ModeKey::RejoinGrace),
        keep_actors: fields.or_default(ModeKey::KeepActors),
        stored_characters: fields.or_default(ModeKey::StoredCharacters),
        post_match: fields.or_default(ModeKey::PostMatch),
        next_map: fields.with(ModeKey::NextMap, next_map),
    };
    if settings
        .max_players
        .is_some_and(|most| most < settings.min_players)
    {
        let why = "is above `max_players`, so no match could start";
        fields.reject(&[ModeKey::MinPlayers], why);
    }
    if fields
        .reader
        .content
        .archetype(settings.archetype)
        .movement
        .is_some()
    {
        fields.reject(
            &[ModeKey::Pawn],
            "has no meaning for an archetype with a `movement`, which has its own `body`",
        );
    }
    if settings.stored_characters {
        fields.reject(
            &[ModeKey::KeepActors],
            "has no meaning with `stored_characters`",
        );
    }
    if !fields.has(ModeKey::NextMap) {
        fields.reject(&[ModeKey::PostMatch], "has no meaning without `next_map`");
    }
    settings
}

fn kill_cam(reader: &mut ContentReader, node: &Node) -> Option<Span> {
    match reader.read(node)? {
        Span::ZERO => None,
        length if length <= ModeSettings::LONGEST_KILL_CAM => Some(length),
        _ => reader.fail(node.at, "this must be 10 at most"),
    }
}

/// A URL whose map exists. One without a map restarts the present one.
fn next_map(reader: &mut ContentReader, node: &Node) -> Option<String> {
    let url = reader.text(node, "a map's name, and any options")?;
    let map = url.split('?').next().unwrap_or_default().trim();
    // Escapes are for the engine to read.
    if !map.is_empty() && !map.contains('%') {
        reader.find_at::<MapId>(map, node.at)?;
    }
    Some(url.to_owned())
}

impl FromNode for RoundSettings {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        reader.table(node, |fields| {
            let time_limit = fields.get(RoundKey::TimeLimit);
            if time_limit == Some(Span::ZERO) {
                fields.reject(&[RoundKey::TimeLimit], "must be above 0");
            }
            Some(Self {
                lives: fields.with(RoundKey::Lives, ContentReader::count),
                time_limit,
                intermission: fields.or_default(RoundKey::Intermission),
            })
        })
    }
}

impl FromNode for PawnSettings {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        reader.table(node, |fields| {
            let radius = fields.with(PawnKey::Radius, ContentReader::not_negative);
            let gravity = fields.with(PawnKey::Gravity, ContentReader::not_negative);
            let jump_speed = fields.with(PawnKey::JumpSpeed, ContentReader::not_negative);
            if fields.has(PawnKey::Jump) {
                fields.require(PawnKey::JumpSpeed);
            }
            for (key, needed) in [
                (PawnKey::Gravity, PawnKey::Speed),
                (PawnKey::Jump, PawnKey::Gravity),
                (PawnKey::JumpSpeed, PawnKey::Jump),
            ] {
                if !fields.has(needed) {
                    fields.reject(
                        &[key],
                        &format!("has no meaning without `{}`", needed.name()),
                    );
                }
            }
            Some(Self {
                radius: radius.unwrap_or_default(),
                speed: fields.get(PawnKey::Speed),
                gravity: gravity.unwrap_or_default(),
                jump: fields.get(PawnKey::Jump),
                jump_speed: jump_speed.unwrap_or(0.0),
            })
        })
    }
}
