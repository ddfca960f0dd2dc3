//! What a game mode's designer decides: who plays as what, and when a match starts and ends.

use crate::{ArchetypeId, AttributeId, Content, InputId, Span};

/// A table `[modes.NAME]`. The [`Default`] is that of an empty table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModeSettings {
    /// What players are. Without one, they have every attribute and every ability.
    pub archetype: Option<ArchetypeId>,
    /// Their bodies.
    pub pawn: PawnSettings,
    /// The game's name for the HUD that players get.
    pub hud: Option<String>,
    /// The game's name for how a player without a pawn watches.
    pub spectator_view: Option<String>,
    /// How many players a match needs before it starts. 1 by default.
    pub min_players: u32,
    /// The most players, in place of the project's limit.
    pub max_players: Option<u32>,
    /// The most spectators, in place of the project's limit.
    pub max_spectators: Option<u32>,
    /// Whether every player must say that they are ready before the match starts.
    pub ready_check: bool,
    /// The countdown from being ready to starting.
    pub start_delay: Span,
    /// What players can do before the match.
    pub warm_up: WarmUp,
    /// How long players stand still at the start of the match.
    pub cinematic: Span,
    /// The time from a death to the next pawn.
    pub respawn_delay: Span,
    /// The match ends this long after its start.
    pub time_limit: Option<Span>,
    /// The match ends when a team, or a player if there are no teams, has this score.
    pub score_limit: Option<i32>,
    /// If the match is played in rounds.
    pub rounds: Option<RoundSettings>,
    /// How much of the time before a player's death they are shown through their killer's eyes.
    pub kill_cam: Option<Span>,
    /// Players are spread over the teams from 1 to this. With 0, they have no team.
    pub teams: u8,
    /// Whether what is aimed at enemies hits allies too.
    pub friendly_fire: bool,
    /// Whether pawns stand in one another's way.
    pub pawns_block: bool,
    /// Who may pause.
    pub pause: PausePermission,
    /// How long the place of a player who has dropped is kept. A minute by default.
    pub rejoin_grace: Span,
    /// Whether players who come from another map keep their attributes, effects and items, as long
    /// as its mode had the same archetype. They do by default.
    pub keep_actors: bool,
    /// Whether each player plays the character that the server [keeps](crate::store) for them.
    pub stored_characters: bool,
    /// The time from the end of the match to the travel to `next_map`. 10 seconds by default.
    pub post_match: Span,
    /// The URL that everyone travels to after the match. Without one, they stay.
    pub next_map: Option<String>,
}

impl ModeSettings {
    /// The most that [`kill_cam`](Self::kill_cam) can be.
    pub const LONGEST_KILL_CAM: Span = Span::from_flicks(10 * Span::SECOND.flicks());
}

impl Default for ModeSettings {
    fn default() -> Self {
        Self {
            archetype: None,
            pawn: PawnSettings::default(),
            hud: None,
            spectator_view: None,
            min_players: 1,
            max_players: None,
            max_spectators: None,
            ready_check: false,
            start_delay: Span::ZERO,
            warm_up: WarmUp::None,
            cinematic: Span::ZERO,
            respawn_delay: Span::ZERO,
            time_limit: None,
            score_limit: None,
            rounds: None,
            kill_cam: None,
            teams: 0,
            friendly_fire: false,
            pawns_block: false,
            pause: PausePermission::Host,
            rejoin_grace: Span::SECOND * 60,
            keep_actors: true,
            stored_characters: false,
            post_match: Span::SECOND * 10,
            next_map: None,
        }
    }
}

/// A mode's `rounds`. Each round's winner scores a point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RoundSettings {
    /// After this many deaths, a player is out until the next round. Without it, nobody ever is.
    pub lives: Option<u16>,
    /// A round ends this long after its start.
    pub time_limit: Option<Span>,
    /// The time from the end of one round to the start of the next.
    pub intermission: Span,
}

/// The body that a mode gives its players.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PawnSettings {
    /// The radius of its sphere. 0.5 by default.
    pub radius: f32,
    /// The attribute that it walks by. Without one, the game moves it.
    pub speed: Option<AttributeId>,
    /// How quickly it falls, in units a second squared.
    pub gravity: f32,
    /// The button that makes it jump.
    pub jump: Option<InputId>,
    /// The speed at which a jump leaves the ground.
    pub jump_speed: f32,
}

impl Default for PawnSettings {
    fn default() -> Self {
        Self {
            radius: 0.5,
            speed: None,
            gravity: 0.0,
            jump: None,
            jump_speed: 0.0,
        }
    }
}

/// What players can do while the match waits to start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WarmUp {
    /// Nothing: they have no pawns.
    None,
    /// Walk about, without abilities.
    Roam,
    /// Play, without scoring.
    Play,
}

/// Who may pause a match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PausePermission {
    /// No player.
    Nobody,
    /// The player of a standalone game or a listen server.
    Host,
    /// Any player who is not a spectator.
    Anyone,
}

impl Content {
    /// The settings of a game mode, if it has a table.
    pub fn mode(&self, name: &str) -> Option<&ModeSettings> {
        self.0.modes.get(name)
    }

    /// Every game mode that has a table, ordered by name.
    pub fn modes(&self) -> impl ExactSizeIterator<Item = (&str, &ModeSettings)> {
        self.0
            .modes
            .iter()
            .map(|(name, settings)| (name.as_str(), settings))
    }
}
