//! Players: what every machine knows of them, and what only their own does.

#[cfg(feature = "net")]
mod account;
mod ai;
mod controller;
mod ready;
#[cfg(feature = "net")]
mod rejoin;
mod restraint;
#[cfg(feature = "net")]
mod sending_once;
#[cfg(feature = "net")]
mod sharing;
mod view;

use bevy::prelude::*;
use gasworks::{ActorId, Team, Time};
use serde::{Deserialize, Serialize};

#[cfg(feature = "net")]
pub use account::LocalAccount;
pub use ai::{Ai, AiController};
pub(crate) use controller::take_requests;
pub use controller::{ControlledBy, Controller, ControllerOf, PlayerRequest};
pub use ready::PlayerReady;
#[cfg(feature = "net")]
pub use rejoin::Rejoin;
#[cfg(feature = "net")]
pub(crate) use rejoin::plugin as rejoin_plugin;
pub(crate) use restraint::Restraint;
#[cfg(feature = "net")]
pub(crate) use sharing::plugin as sharing_plugin;
pub use view::{Hud, SpectatorView};

use crate::base::clock::{Predicted, PredictedSystems};
use crate::framework::state::MapSerial;
use crate::framework::systems::GameModeSystems;
use crate::simulation::smoothing::PlaceTransforms;
use crate::simulation::sweep::Root;

/// In characters.
const LONGEST_NAME: usize = 24;

pub(crate) fn plugin(app: &mut App) {
    let present = (ready::announce, view::show_hud, view::show_spectator).chain();
    let follow = view::follow.after(PlaceTransforms);
    app.add_message::<PlayerReady>()
        .add_message::<PlayerRequest>()
        .add_systems(
            Predicted,
            restraint::restrain.before(PredictedSystems::Abilities),
        )
        .add_systems(
            RunFixedMainLoop,
            (present, follow).chain().in_set(GameModeSystems::Present),
        );
}

/// Names a player on every machine. Later players have higher ids, and none is used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PlayerId(pub(crate) u32);

impl PlayerId {
    /// The id as a number, such as to pick a colour by.
    pub fn number(self) -> u32 {
        self.0
    }
}

/// What a player is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PlayerStatus {
    /// Their machine does not have the map yet.
    Loading,
    /// They have no pawn: the match has not started, or they have died.
    Waiting,
    /// They have a pawn.
    Playing,
    /// They only watch.
    Spectating,
    /// They have dropped, and their seat is kept for them.
    Away,
}

/// A player or a bot, on every machine. The entity is also their actor, and outlives pawns and maps.
///
/// A game's own replicated components go on the same entity. The own player's has
/// [`LocalPlayer`](crate::LocalPlayer).
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gasworks::prelude::*;
/// fn scoreboard(players: Query<(&PlayerState, &PlayerScore)>) -> Vec<String> {
///     let mut rows: Vec<_> = players.iter().filter(|(player, _)| !player.is_spectator()).collect();
///     rows.sort_by_key(|(_, score)| std::cmp::Reverse(score.0));
///     rows.iter().map(|(player, score)| format!("{}: {}", player.name(), score.0)).collect()
/// }
/// # let content = Content::from_toml("maps.Yard = { mode = 'Duel', starts = [[0, 0]] }\nmodes.Duel = {}")?;
/// # let mut app = App::new();
/// # app.add_plugins((MinimalPlugins, AbilityPlugin::new(content.clone())));
/// # app.add_plugins(GameModePlugin::default().open("Yard?name=Ana"));
/// # (0..2).for_each(|_| app.update());
/// # assert_eq!(app.world_mut().run_system_cached(scoreboard).unwrap(), ["Ana: 0"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[require(Root)]
pub struct PlayerState {
    id: PlayerId,
    name: String,
    joined_at: Time,
    pub(crate) team: Option<Team>,
    pub(crate) is_bot: bool,
    pub(crate) is_spectator: bool,
    pub(crate) is_away: bool,
    pub(crate) is_ready_to_start: bool,
    /// The map that their machine has, if that is the server's.
    pub(crate) loaded: Option<MapSerial>,
    pub(crate) pawn_due: Option<Time>,
    pub(crate) lives: Option<u16>,
    /// The actor and the server's entity of the pawn, which reach a client by another way.
    pub(crate) actor: Option<ActorId>,
    pub(crate) pawn: Option<PawnKey>,
}

/// The server's entity of a pawn, in fewer bytes than an `Entity` takes on the wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct PawnKey(u32, u32);

impl PawnKey {
    pub fn of(pawn: Entity) -> Self {
        Self(pawn.index_u32(), pawn.generation().to_bits())
    }
}

impl PlayerState {
    pub(crate) fn new(id: PlayerId, joined_at: Time) -> Self {
        Self {
            id,
            name: String::new(),
            joined_at,
            team: None,
            is_bot: false,
            is_spectator: false,
            is_away: false,
            is_ready_to_start: false,
            loaded: None,
            pawn_due: None,
            lives: None,
            actor: None,
            pawn: None,
        }
    }

    pub(crate) fn rename(&mut self, name: String) {
        self.name = match name.is_empty() {
            true => format!("Player {}", self.id.0),
            false => name,
        };
    }

    /// Who they are.
    pub fn id(&self) -> PlayerId {
        self.id
    }

    /// What they are called: up to 24 characters, none of them a control character. Two players
    /// may have the same name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// When they first joined, by the [`Clock`](crate::Clock).
    pub fn joined_at(&self) -> Time {
        self.joined_at
    }

    /// Their team.
    pub fn team(&self) -> Option<Team> {
        self.team
    }

    /// What they are doing.
    pub fn status(&self) -> PlayerStatus {
        match () {
            () if self.is_away => PlayerStatus::Away,
            () if self.loaded.is_none() => PlayerStatus::Loading,
            () if self.is_spectator => PlayerStatus::Spectating,
            () if self.pawn.is_some() => PlayerStatus::Playing,
            () => PlayerStatus::Waiting,
        }
    }

    /// Whether the server's AI plays them.
    pub fn is_bot(&self) -> bool {
        self.is_bot
    }

    /// Whether they only watch.
    pub fn is_spectator(&self) -> bool {
        self.is_spectator
    }

    /// Whether they have said, on this map, that the match can start.
    pub fn is_ready_to_start(&self) -> bool {
        self.is_ready_to_start
    }

    /// When their next pawn is due, if the match allows one then.
    pub fn respawn_at(&self) -> Option<Time> {
        self.pawn_due.filter(|_| !self.only_watches())
    }

    /// How many more deaths put them out of the round, in a mode whose `rounds` have `lives`.
    pub fn lives(&self) -> Option<u16> {
        self.lives
    }

    /// Whether they are out until the next round.
    pub fn is_eliminated(&self) -> bool {
        self.lives == Some(0) && !self.is_spectator
    }

    pub(crate) fn only_watches(&self) -> bool {
        self.is_spectator || self.is_eliminated()
    }
}

/// A player's score on this map, on the entity of their [`PlayerState`].
#[derive(
    Component, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize,
)]
pub struct PlayerScore(pub i32);

/// A name as a scoreboard or a log can show it.
pub(crate) fn tidy_name(name: &str) -> String {
    // These would turn the text around a name back to front.
    let steers = |letter| matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let letters = name
        .trim()
        .chars()
        .filter(|&letter| !letter.is_control() && !steers(letter));
    let name: String = letters.take(LONGEST_NAME).collect();
    name.trim().to_owned()
}
