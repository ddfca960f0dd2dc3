//! Players. Their abilities and score are on an entity that outlives each pawn.

use bevy::prelude::*;
use bevy_gasworks::gasworks::Time;
use bevy_gasworks::prelude::*;
use serde::{Deserialize, Serialize};

use super::rules::Amount;
use super::{Rules, RulesError, Score, fallen};

/// In characters.
const LONGEST_NAME: usize = 24;

#[derive(Clone)]
pub(super) struct PlayerRules {
    pub archetype: ArchetypeId,
    radius: f32,
    pub respawn_after: Span,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PlayerTable {
    archetype: String,
    radius: Amount,
    respawn_after: Amount,
}

impl PlayerRules {
    pub fn read(content: &Content) -> Result<Self, RulesError> {
        let table: PlayerTable = content.game("players")?;
        Ok(Self {
            archetype: content.find(&table.archetype)?,
            radius: *table.radius,
            respawn_after: table.respawn_after.seconds(),
        })
    }
}

/// Someone who takes part.
#[derive(Component, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Player {
    /// What the scoreboard calls them.
    pub name: String,
}

/// On a player without a pawn: when the next one is due.
#[derive(Component)]
pub(super) struct Waiting(Time);

/// A player, who gets a pawn on the next tick. The name is cut to what a scoreboard can show.
pub fn new_player(rules: &Rules, name: &str) -> impl Bundle + use<> {
    let name: String = name
        .trim()
        .chars()
        .filter(|letter| !letter.is_control())
        .take(LONGEST_NAME)
        .collect();
    let name = if name.is_empty() {
        "Player".to_owned()
    } else {
        name
    };
    (
        Player { name },
        Actor::new(rules.players.archetype),
        Score::default(),
        Waiting(Time::ZERO),
    )
}

pub(super) fn give_pawns(
    waiting: Query<(Entity, &Waiting, &Abilities)>,
    pawns: Query<&Body, With<AvatarOf>>,
    (rules, clock): (Res<Rules>, Res<Clock>),
    mut commands: Commands,
) {
    let mut newcomers = Vec::new();
    for (player, _, abilities) in waiting.iter().filter(|(_, due, _)| due.0 <= clock.now()) {
        let taken = pawns
            .iter()
            .map(|body| body.position)
            .chain(newcomers.iter().copied());
        let start = safest(&rules.map.starts, &taken.collect::<Vec<_>>());
        newcomers.push(start);
        commands.spawn((
            Body::new(start, rules.players.radius),
            Mover::new(rules.speed),
            AvatarOf(player),
        ));
        let mut player = commands.entity(player);
        player.remove::<Waiting>();
        if abilities.is_dead() {
            player.with_actor(|mut actor| actor.respawn());
        }
    }
}

/// The start that is furthest from its nearest player.
fn safest(starts: &[Vec3], players: &[Vec3]) -> Vec3 {
    let room = |start: Vec3| {
        players
            .iter()
            .map(|&at| at.distance_squared(start))
            .fold(f32::MAX, f32::min)
    };
    let starts = starts.iter().map(|&start| (room(start), start));
    starts
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map_or(Vec3::ZERO, |(_, start)| start)
}

pub(super) fn bury(
    mut events: MessageReader<ActorEvent>,
    players: Query<(Entity, &Avatar), With<Player>>,
    (rules, clock): (Res<Rules>, Res<Clock>),
    mut commands: Commands,
) {
    for (player, pawn) in players.iter_many(events.read().filter_map(fallen)) {
        commands.entity(pawn.entity()).try_despawn();
        commands
            .entity(player)
            .insert(Waiting(clock.now() + rules.players.respawn_after));
    }
}

/// A player who leaves takes their pawn along.
pub(super) fn remove_pawn(
    gone: On<Despawn, Player>,
    avatars: Query<&Avatar, With<Actor>>,
    mut commands: Commands,
) {
    if let Ok(pawn) = avatars.get(gone.entity) {
        commands.entity(pawn.entity()).try_despawn();
    }
}
