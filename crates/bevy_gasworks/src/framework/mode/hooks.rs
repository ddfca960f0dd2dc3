//! What a game can decide about its matches.

use bevy::prelude::*;
use gasworks::{Spot, Team};

use super::{Game, LoginRequest};
use crate::framework::round::RoundResult;
use crate::framework::state::MatchState;

/// The rules of a match. It exists on the server alone, from entering a map to entering the next.
///
/// Every method has a working default, so a game writes only what its `[modes.NAME]` table cannot
/// say. A `player` is the entity with the [`PlayerState`](crate::PlayerState), which is also the
/// player's actor.
///
/// ```
/// use bevy::prelude::*;
/// use bevy_gasworks::prelude::*;
///
/// #[derive(Clone)]
/// struct Deathmatch;
///
/// impl GameMode for Deathmatch {
///     fn player_died(&mut self, game: &mut Game, death: &Death) {
///         if let Some(killer) = death.killer.filter(|&killer| killer != death.victim) {
///             game.add_score(killer, 1);
///         }
///     }
/// }
///
/// App::new().add_game_mode("Deathmatch", Deathmatch);
/// ```
#[expect(unused_variables, reason = "the defaults name them for the docs")]
pub trait GameMode: Send + Sync + 'static {
    /// The map has loaded. Put the mode's components on [`Game::state_entity`] here. An error
    /// fails the travel.
    fn init(&mut self, game: &mut Game) -> Result {
        Ok(())
    }

    /// Content has been edited in the middle of the match, and [`Game::settings`] are the new
    /// table's. Repeat here what `init` changed in them.
    fn content_changed(&mut self, game: &mut Game) {}

    /// Someone asks to join, and there is room. An error is the reason that they are shown.
    fn pre_login(&mut self, game: &mut Game, login: &LoginRequest) -> Result<(), String> {
        Ok(())
    }

    /// The team of a player who is new to this map, or has stopped spectating.
    fn choose_team(&mut self, game: &mut Game, player: Entity) -> Option<Team> {
        game.team_for(player)
    }

    /// A player is new to this map, by login or by travel. The components that this puts on the
    /// player and on [its controller](Game::controller) are taken off when the next mode begins.
    fn init_player(&mut self, game: &mut Game, player: Entity) {}

    /// The player, its actor and its controller exist. An error is the reason for which they are
    /// refused after all.
    fn login(
        &mut self,
        game: &mut Game,
        player: Entity,
        login: &LoginRequest,
    ) -> Result<(), String> {
        Ok(())
    }

    /// A player or a bot has been admitted. One [`logout`](Self::logout) will follow.
    fn post_login(&mut self, game: &mut Game, player: Entity) {}

    /// In a mode with `stored_characters`, a player has got their character, which `is_new` if the store had
    /// none. Until now they have had a stand-in, and what was done to that is gone unless they are new.
    fn character_loaded(&mut self, game: &mut Game, player: Entity, is_new: bool) {}

    /// A player's machine has loaded this map, or a spectator has begun to play.
    fn start_new_player(&mut self, game: &mut Game, player: Entity) {
        game.give_pawn(player);
    }

    /// Whether a player whose pawn is due may have it now. It is asked until it says yes.
    fn can_restart(&mut self, game: &mut Game, player: Entity) -> bool {
        true
    }

    /// Where a player's next pawn appears. With `None`, the player waits and it is asked again.
    fn choose_start(&mut self, game: &mut Game, player: Entity) -> Option<Spot> {
        game.roomiest_start(player)
    }

    /// Makes a pawn, which the player then possesses.
    fn spawn_pawn(&mut self, game: &mut Game, player: Entity, start: &Spot) -> Entity {
        game.spawn_default_pawn(start)
    }

    /// A player is alive in a new pawn.
    fn player_restarted(&mut self, game: &mut Game, player: Entity, pawn: Entity) {}

    /// A player has died. Afterwards, the pawn that they still possess is despawned, and the next
    /// comes after the respawn delay.
    fn player_died(&mut self, game: &mut Game, death: &Death) {}

    /// An actor that is no player has died, such as a monster. It stays until the game despawns it.
    fn actor_died(&mut self, game: &mut Game, death: &Death) {}

    /// An admitted player or a bot goes. One who has only dropped may log in again as the same entity.
    ///
    /// It is also called for everyone when the app exits. No system runs after that, so a save has
    /// to be written before this returns.
    fn logout(&mut self, game: &mut Game, player: Entity) {}

    /// Whether the match can start. It is asked after every join and tick while the match waits.
    fn ready_to_start(&mut self, game: &mut Game) -> bool {
        game.players_are_ready()
    }

    /// Whether the match is over. It is asked after every join and tick while it is in progress.
    fn ready_to_end(&mut self, game: &mut Game) -> bool {
        game.limit_is_reached()
    }

    /// The match has entered a state. At its start, players get their pawns after this call.
    fn state_changed(&mut self, game: &mut Game, state: MatchState) {}

    /// A round has begun, in a mode that has `rounds`. Players get their pawns after this call.
    fn round_started(&mut self, game: &mut Game, number: u32) {}

    /// Who has won the round, if it is over. It is asked after every join and tick during a round.
    fn round_result(&mut self, game: &mut Game) -> Option<RoundResult> {
        game.last_side_standing()
    }

    /// A round is over, and its winner has been given a point.
    fn round_ended(&mut self, game: &mut Game, result: RoundResult) {}

    /// Runs at the end of each tick, until the map is being left.
    fn tick(&mut self, game: &mut Game) {}

    /// Whether a player may pause the match, or resume it.
    fn can_pause(&mut self, game: &mut Game, player: Entity) -> bool {
        game.may_pause(player)
    }

    /// Whether a player without a pawn may watch another. By default, those on a team watch only
    /// that team.
    fn can_follow(&mut self, game: &mut Game, player: Entity, target: Entity) -> bool {
        game.team(player).is_none() || game.team(player) == game.team(target)
    }
}

/// A mode that has no code.
pub(super) struct Defaults;

impl GameMode for Defaults {}

/// What [`GameMode::player_died`] and [`GameMode::actor_died`] are told.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Death {
    /// Who has died.
    pub victim: Entity,
    /// Any actor, which may be the victim.
    pub killer: Option<Entity>,
    /// The players who have the credit: the killer, or its master if it is a summon, and then the rest of
    /// their party. The victim is never among them.
    pub credited: Vec<Entity>,
}
