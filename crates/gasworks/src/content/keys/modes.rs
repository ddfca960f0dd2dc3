//! Game modes.

use super::definition;
use super::words::Keyword;
use crate::grammar::Key;
use crate::grammar::shape::Shape::*;
use crate::grammar::shape::*;
use crate::{PausePermission, WarmUp};

const HEAD_COUNT: Shape = Whole(0, u16::MAX as u64);

crate::keys! {
    pub(crate) enum ModeKey {
        /// What players are.
        Archetype = "archetype": Text;
        /// A player's body.
        Pawn = "pawn": table(&[PawnKey::declarations()]);
        /// The name of the game's HUD.
        Hud = "hud": Text;
        /// The name of the game's view for spectators.
        SpectatorView = "spectator_view": Text;
        /// Needed to start, bots included.
        MinPlayers = "min_players": HEAD_COUNT, default 1;
        /// Further logins are refused.
        MaxPlayers = "max_players": COUNT;
        /// Further spectators are refused.
        MaxSpectators = "max_spectators": HEAD_COUNT;
        /// Every player must say that they are ready.
        ReadyCheck = "ready_check": Flag;
        /// A countdown before the start, in seconds.
        StartDelay = "start_delay": NotNegative;
        /// Before the start: no pawns, pawns without abilities, or play without score.
        WarmUp = "warm_up": words(WarmUp::WORDS);
        /// For how many seconds after the start players can only look around.
        Cinematic = "cinematic": NotNegative;
        /// Seconds from a death to the next pawn.
        RespawnDelay = "respawn_delay": NotNegative;
        /// Seconds after which the match ends.
        TimeLimit = "time_limit": NotNegative;
        /// The score that ends the match. With teams, it is a team's.
        ScoreLimit = "score_limit": COUNT;
        /// Plays the match in rounds, each of which is worth a point.
        Rounds = "rounds": table(&[RoundKey::declarations()]);
        /// How many seconds before their death a player is shown through the killer's eyes, up to 10.
        KillCam = "kill_cam": NotNegative;
        /// Players are spread over the teams from 1 to this.
        Teams = "teams": TEAM;
        /// Whatever takes enemies takes allies too.
        FriendlyFire = "friendly_fire": Flag;
        /// Whether pawns stand in one another's way.
        PawnsBlock = "pawns_block": Flag;
        /// Who may pause. The default is the host.
        Pause = "pause": words(PausePermission::WORDS);
        /// For how many seconds a dropped player's seat is kept.
        RejoinGrace = "rejoin_grace": NotNegative, default 60;
        /// Players who come from another map keep their actors.
        KeepActors = "keep_actors": Flag, default true;
        /// Each player plays the character that the server keeps for them.
        StoredCharacters = "stored_characters": Flag;
        /// The URL that everyone travels to after the match.
        NextMap = "next_map": Text;
        /// Seconds from the end of the match to that travel.
        PostMatch = "post_match": NotNegative, default 10;
    }

    pub(crate) enum RoundKey {
        /// After so many deaths, a player is out until the next round.
        Lives = "lives": COUNT;
        /// Seconds after which a round ends.
        TimeLimit = "time_limit": NotNegative;
        /// Seconds from the end of one round to the start of the next.
        Intermission = "intermission": NotNegative, default 5;
    }

    pub(crate) enum PawnKey {
        /// Of its body.
        Radius = "radius": NotNegative, default 0.5;
        /// The attribute to walk by. Without it, the game moves the pawn.
        Speed = "speed": Text;
        /// Downward acceleration.
        Gravity = "gravity": NotNegative;
        /// The input that jumps.
        Jump = "jump": Text;
        /// Upward, in units a second.
        JumpSpeed = "jump_speed": NotNegative;
    }
}

pub(super) fn mode() -> Shape {
    definition(&[ModeKey::declarations()])
}
