//! Who is in the match, and what only the server knows of each.

use std::time::Duration;

use bevy::ecs::component::ComponentId;
use bevy::prelude::*;
use gasworks::{ArchetypeId, Team, WarmUp};

use super::Game;
use super::characters::{CharacterOwner, Claim};
use super::game::ModeCommand;
use crate::base::actor::{Abilities, Actor, Avatar};
use crate::base::content::GameContent;
use crate::base::input::ActorInput;
use crate::framework::player::{
    AiController, ControlledBy, Controller, ControllerOf, PawnKey, PlayerId, PlayerScore,
    PlayerState, Restraint, tidy_name,
};
use crate::framework::state::{MapSerial, MatchState};
use crate::framework::travel::{Travel, TravelCommands};
use crate::simulation::gameplay::with_actor;
use crate::simulation::platform::AwaitsMap;

/// The players in the order of joining. It outlives maps.
#[derive(Resource, Default)]
pub(super) struct Roster {
    players: Vec<Entity>,
    players_so_far: u32,
    maps_so_far: u32,
}

impl Roster {
    pub fn players(&self) -> &[Entity] {
        &self.players
    }

    pub fn next_map(&mut self) -> MapSerial {
        self.maps_so_far += 1;
        MapSerial(self.maps_so_far)
    }
}

/// Who sits in a seat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(feature = "net"), expect(dead_code))]
pub(super) enum Occupant {
    /// The player at this machine.
    Local,
    Bot,
    /// A connection.
    Remote(Entity),
    /// Nobody, though it is kept until this real time.
    Expected(Duration),
}

#[derive(Component)]
pub(super) struct Seat {
    pub occupant: Occupant,
    /// Whether the mode has had its `post_login` and not yet its `logout`.
    pub admitted: bool,
    /// The real time at which its machine was told to load the map.
    #[cfg_attr(not(feature = "net"), allow(dead_code))]
    pub loading_since: Duration,
    /// The archetype of the mode that made its actor, by name, since ids change with content.
    made_as: Option<String>,
    /// What the mode's `init_player` added, to which entity.
    pub from_mode: Vec<(Entity, ComponentId)>,
}

impl Seat {
    /// Whether it plays on this machine, and so has the map as soon as the server does.
    pub fn is_here(&self) -> bool {
        matches!(self.occupant, Occupant::Local | Occupant::Bot)
    }

    #[cfg(feature = "net")]
    pub fn connection(&self) -> Option<Entity> {
        match self.occupant {
            Occupant::Remote(connection) => Some(connection),
            _ => None,
        }
    }
}

/// Players.
impl Game<'_> {
    /// Every player, in the order of joining, with bots, spectators and those who may yet return.
    pub fn players(&self) -> Vec<Entity> {
        self.roster().to_vec()
    }

    /// A player's state.
    pub fn player(&self, player: Entity) -> Option<&PlayerState> {
        self.get(player)
    }

    /// The player who has an id.
    pub fn find_player(&self, id: PlayerId) -> Option<Entity> {
        let mut players = self.roster().iter().copied();
        players.find(|&it| self.player(it).is_some_and(|state| state.id() == id))
    }

    /// The player at this machine, unless it is a dedicated server.
    pub fn local_player(&self) -> Option<Entity> {
        self.find_seat(|seat| seat.occupant == Occupant::Local)
    }

    /// A player's controller.
    pub fn controller(&self, player: Entity) -> Option<Entity> {
        self.get(player).map(ControlledBy::entity)
    }

    /// The pawn that a player possesses.
    pub fn pawn(&self, player: Entity) -> Option<Entity> {
        self.get(player).map(Avatar::entity)
    }

    /// The team of a player, or of any other actor.
    pub fn team(&self, player: Entity) -> Option<Team> {
        self.get::<Abilities>(player)?.team()
    }

    /// Puts a player on a team, or on none.
    pub fn set_team(&mut self, player: Entity, team: Option<Team>) {
        with_actor(self.world, player, |mut actor| actor.set_team(team));
        self.refresh(player);
    }

    /// Makes a player afresh from an archetype, as when they choose a class. They keep their team,
    /// party, pawn and score.
    pub fn set_archetype(&mut self, player: Entity, archetype: ArchetypeId) {
        self.replace_actor(player, Actor::new(archetype));
    }

    /// Gives a player another name.
    pub fn set_name(&mut self, player: Entity, name: &str) {
        self.edit_player(player, |state| state.rename(tidy_name(name)));
    }

    /// How many more can play. Bots, and those who may yet return, each take a seat.
    pub fn free_seats(&self) -> u32 {
        self.room(false)
    }

    /// Adds a player whose controller is an [`AiController`], unless no seat is free.
    pub fn add_bot(&mut self, name: &str) -> Option<Entity> {
        (self.free_seats() > 0).then(|| {
            let bot = self.spawn_player(Occupant::Bot, name, false);
            self.order(ModeCommand::AdmitBot(bot));
            bot
        })
    }

    /// Makes a player a spectator, or a spectator a player, whatever the limits.
    pub fn set_spectator(&mut self, player: Entity, spectator: bool) {
        self.order(ModeCommand::Spectate(player, spectator));
    }

    /// Removes a player or a bot for good. A player is shown the reason, back at the menu.
    pub fn kick(&mut self, player: Entity, reason: impl Into<String>) {
        self.order(ModeCommand::Kick(player, reason.into()));
    }

    /// Tells a player's machine to leave for the server at a URL, such as `10.0.0.2:7777?team=2`.
    pub fn send_to(&mut self, player: Entity, url: impl Into<String>) {
        match self.seat(player).map(|seat| seat.occupant) {
            Some(Occupant::Local) => self.world.travel(Travel::to(url.into())),
            #[cfg(feature = "net")]
            Some(Occupant::Remote(connection)) => {
                crate::framework::travel::redirect(self.world, connection, url.into());
            }
            _ => {}
        }
    }
}

impl Game<'_> {
    pub(super) fn roster(&self) -> &[Entity] {
        self.resource::<Roster>().players()
    }

    pub(super) fn player_states(&self) -> impl Iterator<Item = &PlayerState> {
        self.roster().iter().filter_map(|&it| self.player(it))
    }

    pub(super) fn seat(&self, player: Entity) -> Option<&Seat> {
        self.get(player)
    }

    pub(super) fn find_seat(&self, wanted: impl Fn(&Seat) -> bool) -> Option<Entity> {
        let mut players = self.roster().iter().copied();
        players.find(|&player| self.seat(player).is_some_and(&wanted))
    }

    pub(super) fn edit_seat(&mut self, player: Entity, edit: impl FnOnce(&mut Seat)) {
        if let Some(mut seat) = self.get_mut::<Seat>(player) {
            edit(&mut seat);
        }
    }

    /// Changes a player's state, which is sent again only if it then differs.
    pub(super) fn edit_player(&mut self, player: Entity, edit: impl FnOnce(&mut PlayerState)) {
        if let Some(mut state) = self.get_mut::<PlayerState>(player) {
            let mut edited = state.clone();
            edit(&mut edited);
            state.set_if_neq(edited);
        }
    }

    /// Notes which map a player's machine has.
    pub(super) fn set_loaded(&mut self, player: Entity, map: Option<MapSerial>) {
        self.edit_player(player, |state| state.loaded = map);
        match (self.get_entity_mut(player), map) {
            (Ok(mut player), Some(_)) => _ = player.remove::<AwaitsMap>(),
            (Ok(mut player), None) => _ = player.insert(AwaitsMap),
            (Err(_), _) => {}
        }
    }

    pub(super) fn real_time(&self) -> Duration {
        self.resource::<Time<Real>>().elapsed()
    }

    /// How many more players, or spectators, there may be.
    pub(super) fn room(&self, spectators: bool) -> u32 {
        let alike = |player: &&PlayerState| player.is_spectator() == spectators;
        let taken = self.player_states().filter(alike).count();
        self.seats(spectators).saturating_sub(taken as u32)
    }

    pub(super) fn spawn_player(&mut self, occupant: Occupant, name: &str, watches: bool) -> Entity {
        let mut roster = self.resource_mut::<Roster>();
        roster.players_so_far += 1;
        let mut state = PlayerState::new(PlayerId(roster.players_so_far), self.now());
        (state.is_bot, state.is_spectator) = (occupant == Occupant::Bot, watches);
        state.rename(tidy_name(name));
        let seat = Seat {
            occupant,
            admitted: false,
            loading_since: Duration::ZERO,
            made_as: None,
            from_mode: Vec::new(),
        };
        let mut player = self.spawn((state, seat, PlayerScore(0), Restraint::Frozen, AwaitsMap));
        super::replicate(&mut player);
        let player = player.id();
        self.resource_mut::<Roster>().players.push(player);
        self.make_actor(player);
        let mut controller = self.spawn((Controller::default(), ControllerOf(player)));
        if occupant == Occupant::Bot {
            controller.insert(AiController);
        }
        player
    }

    fn archetype_name(&self) -> Option<String> {
        let archetype = self.settings().archetype?;
        Some(self.resource::<GameContent>().name(archetype).to_owned())
    }

    /// Gives a player a new actor of the mode's archetype.
    fn make_actor(&mut self, player: Entity) {
        let actor = self
            .settings()
            .archetype
            .map_or_else(Actor::default, Actor::new);
        let made_as = self.archetype_name();
        self.edit_seat(player, |seat| seat.made_as = made_as);
        self.replace_actor(player, actor);
    }

    /// Gives a traveller a new actor, unless this mode takes the one that they have. That may be of
    /// an archetype of their own, such as a saved character's.
    pub(super) fn renew_actor(&mut self, player: Entity) {
        let is_alike = |seat: &Seat| seat.made_as == self.archetype_name();
        let is_kept = match self.stores_characters() && self.get::<CharacterOwner>(player).is_some()
        {
            // Or a new character could bring along what was traded where nothing is stored.
            true => self.get::<Claim>(player).is_some(),
            false => self.settings().keep_actors && self.seat(player).is_some_and(is_alike),
        };
        if !is_kept {
            self.make_actor(player);
        }
    }

    fn replace_actor(&mut self, player: Entity, actor: Actor) {
        if self.seat(player).is_none() {
            return;
        }
        let (team, party) = (self.team(player), self.party(player));
        let has_pawn = self.pawn(player).is_some();
        self.entity_mut(player).remove::<(Actor, Abilities)>();
        self.insert_on(player, (actor, ActorInput::default()));
        with_actor(self.world, player, |mut it| it.set_avatar(has_pawn));
        self.set_party(player, party);
        self.set_team(player, team);
    }

    /// Takes off a player what belonged to the last map and its mode.
    pub(super) fn strip(&mut self, player: Entity) {
        let (now, mut added) = (self.real_time(), Vec::new());
        self.edit_seat(player, |seat| {
            (seat.loading_since, added) = (now, std::mem::take(&mut seat.from_mode));
        });
        for (entity, component) in added {
            if let Ok(mut entity) = self.get_entity_mut(entity) {
                entity.remove_by_id(component);
            }
        }
        if let Some(mut score) = self.get_mut::<PlayerScore>(player) {
            score.set_if_neq(PlayerScore(0));
        }
        self.edit_player(player, |state| {
            (state.is_ready_to_start, state.lives) = (false, None);
        });
        self.set_team(player, None);
    }

    /// Brings what clients are told of a player in line with the world.
    pub(super) fn refresh(&mut self, player: Entity) {
        let (pawn, team) = (self.pawn(player), self.team(player));
        let actor = self.get::<Abilities>(player).map(|it| it.id());
        let found = (team, actor, pawn.map(PawnKey::of));
        if self
            .player(player)
            .is_some_and(|it| (it.team, it.actor, it.pawn) != found)
        {
            self.edit_player(player, |it| (it.team, it.actor, it.pawn) = found);
        }
        let restraint = self.restraint(player);
        if let Some(mut current) = self.get_mut::<Restraint>(player) {
            current.set_if_neq(restraint);
        }
    }

    fn restraint(&self, player: Entity) -> Restraint {
        let (state, warm_up) = (self.state(), self.settings().warm_up);
        let watches = |it: &PlayerState| it.is_spectator || it.loaded.is_none();
        match state.match_state {
            _ if state.cinematic || self.player(player).is_none_or(watches) => Restraint::Frozen,
            MatchState::WaitingToStart if warm_up != WarmUp::Play => Restraint::Unarmed,
            _ => Restraint::Free,
        }
    }
}

/// However a player's entity goes, its pawn, controller and connection go with it.
pub(super) fn vacate(
    despawn: On<Despawn, Seat>,
    players: Query<(&Seat, Option<&Avatar>, Option<&ControlledBy>)>,
    mut roster: ResMut<Roster>,
    mut commands: Commands,
) {
    roster.players.retain(|&player| player != despawn.entity);
    let Ok((_seat, pawn, controller)) = players.get(despawn.entity) else {
        return;
    };
    let parts = [
        pawn.map(Avatar::entity),
        controller.map(ControlledBy::entity),
    ];
    for entity in parts.into_iter().flatten() {
        commands.entity(entity).try_despawn();
    }
    #[cfg(feature = "net")]
    if let Some(Ok(mut connection)) = _seat.connection().map(|it| commands.get_entity(it)) {
        crate::net::ConnectionCommands::kick(&mut connection, "the server has removed the player");
    }
}
