//! Giving players pawns, taking them away, and whom those without one watch.

use bevy::prelude::*;
use gasworks::{Spot, Vector, WarmUp};

use super::referee::Referee;
use super::{Death, Game};
use crate::base::actor::{Abilities, AvatarOf};
use crate::base::body::{Body, ToVec3};
use crate::base::content::GameContent;
use crate::base::input::{ActorInput, LocalInput, LocalPlayer};
use crate::base::turn::Turn;
use crate::framework::kill_cam::show_kill_cam;
use crate::framework::player::{Controller, PlayerId, PlayerState};
use crate::framework::state::MatchState;
use crate::simulation::gameplay::with_actor;
use crate::simulation::map::CurrentMap;
use crate::simulation::mover::Mover;

/// Pawns.
impl Game<'_> {
    /// Gives a player a pawn as soon as the match allows, unless they have one or one is due.
    pub fn give_pawn(&mut self, player: Entity) {
        let now = self.now();
        if self.pawn(player).is_none() {
            self.edit_player(player, |state| {
                state.pawn_due.get_or_insert(now);
            });
        }
    }

    /// Gives a player a new pawn at a start as soon as the match allows, without the respawn delay.
    /// A pawn that they have is despawned then, and their actor respawns.
    pub fn restart_player(&mut self, player: Entity) {
        let now = self.now();
        self.edit_player(player, |state| state.pawn_due = Some(now));
    }

    /// Makes an entity with a [`Body`] a player's pawn. The pawn that they had stays in the world,
    /// and so does a player who had this one, each without the other.
    pub fn possess(&mut self, player: Entity, pawn: Entity) {
        if self.player(player).is_some_and(|it| !it.is_spectator) {
            self.insert_on(pawn, AvatarOf(player));
            self.edit_player(player, |state| state.pawn_due = None);
            self.refresh(player);
        }
    }

    /// Takes a player out of their pawn, which stays in the world.
    pub fn unpossess(&mut self, player: Entity) -> Option<Entity> {
        let pawn = self.pawn(player)?;
        self.entity_mut(pawn).remove::<AvatarOf>();
        self.refresh(player);
        Some(pawn)
    }

    /// The start that is furthest from its nearest actor, of those that suit a player best: their
    /// team's, or else those of no team, or else any.
    pub fn roomiest_start(&mut self, player: Entity) -> Option<Spot> {
        let team = self.team(player);
        let starts = self.get_resource::<CurrentMap>()?.starts().to_vec();
        let suits = |start: &Spot| (team.is_none() || start.team == team, start.team.is_none());
        let rank = |start: &Spot| match suits(start) {
            (true, _) => 2,
            (false, open) => u8::from(open),
        };
        let others = self.run_system_cached_with(other_bodies, player).ok()?;
        let room = |start: &Spot| {
            let distances = others
                .iter()
                .map(|at| at.distance_squared(start.position.to_vec3()));
            distances.fold(f32::INFINITY, f32::min)
        };
        // Reversed, so that the first of equals wins.
        let rated = starts
            .into_iter()
            .rev()
            .map(|it| (rank(&it), room(&it), it));
        let best = rated.max_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        best.map(|(_, _, start)| start)
    }

    /// Spawns the pawn that the settings describe.
    pub fn spawn_default_pawn(&mut self, start: &Spot) -> Entity {
        let settings = self.settings().pawn.clone();
        let (archetype, content) = (self.settings().archetype, self.resource::<GameContent>());
        let character = archetype.filter(|&it| gasworks::Mover::character(content, it).is_some());
        let radius = character.and_then(|it| content.body_radius(it));
        let mut body = Body::new(start.position.to_vec3(), radius.unwrap_or(settings.radius));
        body.facing = start.facing.to_vec3();
        let mut pawn = self.spawn(body);
        if let Some(speed) = settings.speed {
            let mover = Mover::new(speed).gravity(settings.gravity);
            pawn.insert(
                settings
                    .jump
                    .map_or(mover, |input| mover.jump(input, settings.jump_speed)),
            );
        }
        pawn.id()
    }

    /// Tells whether there was one.
    pub(super) fn despawn_pawn(&mut self, player: Entity) -> bool {
        let pawn = self.pawn(player).map(|pawn| self.despawn(pawn));
        self.refresh(player);
        pawn.is_some()
    }

    fn allows_spawning(&self) -> bool {
        match self.state().match_state {
            MatchState::WaitingToStart => self.settings().warm_up != WarmUp::None,
            state => state == MatchState::InProgress && !self.is_between_rounds(),
        }
    }

    fn followed_by(&self, player: Entity) -> Option<Entity> {
        let id = self
            .get::<Controller>(self.controller(player)?)?
            .following?;
        self.find_player(id)
    }

    fn set_followed(&mut self, player: Entity, target: Option<Entity>) {
        let following = target.and_then(|it| Some(self.player(it)?.id()));
        let controller = self.controller(player);
        if let Some(mut controller) = controller.and_then(|it| self.get_mut::<Controller>(it)) {
            controller.set_if_neq(Controller { following });
        }
    }
}

type Embodied = Or<(With<Abilities>, With<AvatarOf>)>;

fn other_bodies(
    In(player): In<Entity>,
    bodies: Query<(&Body, Option<&AvatarOf>), Embodied>,
) -> Vec<Vec3> {
    let others = bodies
        .iter()
        .filter(|(_, of)| *of != Some(&AvatarOf(player)));
    others.map(|(body, _)| body.position).collect()
}

impl Referee<'_> {
    pub fn spawn_due_pawns(&mut self) {
        if !self.game.allows_spawning() {
            return;
        }
        let now = self.game.now();
        let is_due = |game: &Game, player| {
            game.player(player).is_some_and(|it| {
                it.loaded.is_some() && it.respawn_at().is_some_and(|at| at <= now)
            })
        };
        let mut due = self.game.players();
        due.retain(|&it| is_due(&self.game, it) && self.mode.can_restart(&mut self.game, it));
        // All old pawns go first, so that they do not crowd the starts.
        let had_pawns: Vec<_> = due.iter().map(|&it| self.game.despawn_pawn(it)).collect();
        for (player, had_pawn) in due.into_iter().zip(had_pawns) {
            if is_due(&self.game, player) {
                self.restart(player, had_pawn);
            }
        }
    }

    fn restart(&mut self, player: Entity, had_pawn: bool) {
        let Some(start) = self.mode.choose_start(&mut self.game, player) else {
            return;
        };
        let pawn = self.mode.spawn_pawn(&mut self.game, player, &start);
        self.game.possess(player, pawn);
        turn_player(&mut self.game, player, start.facing);
        // One who returns or has travelled goes on as they were.
        if had_pawn
            || self
                .game
                .get::<Abilities>(player)
                .is_some_and(|it| it.is_dead())
        {
            with_actor(&mut self.game, player, |mut actor| actor.respawn());
        }
        self.mode.player_restarted(&mut self.game, player, pawn);
    }

    pub fn handle_death(&mut self, victim: Entity, killer: Option<Entity>) {
        let death = Death {
            victim,
            killer,
            credited: self.game.credited_for(victim, killer),
        };
        if self.game.player(victim).is_none() {
            return self.mode.actor_died(&mut self.game, &death);
        }
        let due = self.game.now() + self.game.settings().respawn_delay;
        self.game
            .edit_player(victim, |state| state.pawn_due = Some(due));
        self.mode.player_died(&mut self.game, &death);
        if self
            .game
            .get::<Abilities>(victim)
            .is_some_and(|it| it.is_dead())
        {
            self.game.take_life(victim);
            if let Some(killer) = killer.filter(|&killer| killer != victim) {
                show_kill_cam(&mut self.game, victim, killer);
            }
            self.game.despawn_pawn(victim);
        } else {
            // The game has brought them back where they fell.
            let has_pawn = self.game.pawn(victim).is_some();
            self.game.edit_player(victim, |state| {
                state.pawn_due.take_if(|_| has_pawn);
            });
        }
    }

    /// Follows the next player, after the one followed now, who is `wanted` and may be watched.
    pub fn follow(&mut self, player: Entity, wanted: impl Fn(PlayerId) -> bool) {
        let (mut players, current) = (self.game.players(), self.game.followed_by(player));
        let place = players.iter().position(|&it| Some(it) == current);
        players.rotate_left(place.map_or(0, |place| place + 1));
        let next = players.into_iter().find(|&target| {
            self.game.pawn(target).is_some()
                && self.game.player(target).is_some_and(|it| wanted(it.id()))
                && self.may_follow(player, target)
        });
        if next.is_some() {
            self.game.set_followed(player, next);
        }
    }

    fn may_follow(&mut self, player: Entity, target: Entity) -> bool {
        let plays = |it: &PlayerState| !it.only_watches() && !it.is_away;
        self.game.pawn(player).is_none()
            && self.game.player(target).is_some_and(plays)
            && self.mode.can_follow(&mut self.game, player, target)
    }

    /// Ends a following that may not go on, and finds those who only watch somebody to follow.
    pub fn keep_watching(&mut self, player: Entity) {
        let followed = self.game.followed_by(player);
        let followed = followed.filter(|&target| self.may_follow(player, target));
        self.game.set_followed(player, followed);
        if followed.is_none()
            && self
                .game
                .player(player)
                .is_some_and(PlayerState::only_watches)
        {
            self.follow(player, |_| true);
        }
        #[cfg(feature = "net")]
        self.game.look_from(player, self.game.followed_by(player));
    }
}

/// Turns the aim of a player, on their machine too.
fn turn_player(world: &mut World, player: Entity, facing: Vector) {
    let Ok(mut entity) = world.get_entity_mut(player) else {
        return;
    };
    let last = entity.get::<Turn>().map_or(0, |turn| turn.number);
    entity.insert(Turn {
        number: last % u8::MAX + 1,
        pending: Some(facing),
    });
    if let Some(mut input) = entity.get_mut::<ActorInput>() {
        input.set_aim(facing);
    }
    if entity.contains::<LocalPlayer>() {
        world.resource_mut::<LocalInput>().set_aim(facing);
    }
    with_actor(world, player, |mut actor| actor.aim(facing));
}
