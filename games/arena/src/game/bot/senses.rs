//! What a bot knows: as much as a person's screen and minimap show.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_gasworks::Navigation;
use bevy_gasworks::gasworks::AbilitySystem;
use bevy_gasworks::gasworks::ai::Walker;
use bevy_gasworks::prelude::*;

use super::tactics::Need;
use crate::game::steering::is_clear;
use crate::game::{ControlPoint, Layout, Point, Rules};

/// A shot needs this much room to each side of its line.
const LINE_OF_FIRE: f32 = 0.25;

/// A shot is a threat if it will pass this near, within this many seconds.
const NEAR_MISS: f32 = 1.5;
const WARNING: f32 = 0.6;

#[derive(SystemParam)]
pub(super) struct Senses<'w, 's> {
    actors: Actors<'w, 's>,
    bodies: Query<'w, 's, &'static Body>,
    movers: Query<'w, 's, &'static Mover>,
    areas: Query<'w, 's, (&'static Area, &'static Body)>,
    shots: Query<'w, 's, (&'static Shot, &'static Body)>,
    control: Query<'w, 's, &'static ControlPoint>,
    pub layout: Res<'w, Layout>,
    pub navigation: Res<'w, Navigation>,
    pub scenery: Res<'w, Scenery>,
    pub rules: Res<'w, Rules>,
    pub clock: Res<'w, Clock>,
}

/// A bot's own player, while it has a pawn.
#[derive(Clone, Copy)]
pub(super) struct Me<'a> {
    pub state: &'a AbilitySystem,
    pub body: &'a Body,
    pub walker: Walker,
}

#[derive(Clone, Copy)]
pub(super) struct Enemy {
    pub body: Body,
    /// Whether a shot could reach it.
    pub exposed: bool,
}

impl Senses<'_, '_> {
    pub fn me(&self, player: Entity) -> Option<Me<'_>> {
        let actor = self.actors.get(player)?;
        let (state, body) = (actor.system()?, self.living_body(&actor)?);
        let mover = *self.movers.get(actor.avatar()?).ok()?;
        let walker = Walker::new(&self.rules.content, state, &(*body).into(), &mover.into());
        Some(Me {
            state,
            body,
            walker,
        })
    }

    fn living_body(&self, actor: &ActorRef) -> Option<&Body> {
        let body = self.bodies.get(actor.avatar()?).ok();
        body.filter(|_| !actor.is_dead())
    }

    /// The nearest, with players before monsters and the exposed before the hidden.
    pub fn likeliest_enemy(&self, me: Me) -> Option<Enemy> {
        let (tactics, here) = (&self.rules.bots, me.body.position);
        let mut best: Option<(f32, Enemy)> = None;
        for actor in self.actors.iter().filter(|actor| is_enemy(me, actor)) {
            let Some(&body) = self.living_body(&actor) else {
                continue;
            };
            let mut distance = body.position.distance(here);
            if !actor.has_tag(self.rules.player_tag) {
                distance *= *tactics.monster_distance;
            }
            let is_best = |distance: f32| best.is_none_or(|(least, _)| distance < least);
            // Walls are tested last, since in a crowd few get this far.
            let exposed =
                is_best(distance) && is_clear(&self.scenery, here, body.position, LINE_OF_FIRE);
            if !exposed {
                distance *= tactics.hidden_distance.max(1.0);
            }
            if is_best(distance) {
                best = Some((distance, Enemy { body, exposed }));
            }
        }
        best.map(|(_, enemy)| enemy)
    }

    pub fn wanted_pickup(&self, me: Me) -> Option<Vec3> {
        let is_felt = |need: &&Need| {
            let is_low = |attribute| me.state.value(attribute).is_some_and(|it| it < *need.below);
            need.attribute.is_none_or(is_low)
        };
        let distance = |at: &Vec3| at.distance(me.body.position);
        let nearest = |need: &Need| {
            self.areas
                .iter()
                .filter(|(area, _)| area.active && area.kind == need.zone)
                .map(|(_, body)| body.position)
                .filter(|at| distance(at) <= *need.within)
                .min_by(|a, b| distance(a).total_cmp(&distance(b)))
        };
        self.rules
            .bots
            .needs
            .iter()
            .filter(is_felt)
            .find_map(nearest)
    }

    /// The way out of the path of a shot that is about to hit.
    pub fn way_to_dodge(&self, me: Me) -> Option<Vec3> {
        let is_hostile = |shot: &Shot| {
            let source = self.actors.entity(shot.source);
            let source = source.and_then(|source| self.actors.get(source));
            self.rules.bots.dodges.contains(&shot.kind)
                && source.is_some_and(|it| is_enemy(me, &it))
        };
        let mut shots = self.shots.iter().filter(|(shot, _)| is_hostile(shot));
        shots.find_map(|(_, shot)| {
            let offset = me.body.position - shot.position;
            let seconds = offset.dot(shot.velocity) / shot.velocity.length_squared();
            let miss = offset - shot.velocity * seconds;
            ((0.0..WARNING).contains(&seconds) && miss.length() < NEAR_MISS)
                .then(|| miss.normalize_or(shot.facing.cross(Vec3::Y)))
        })
    }

    /// The point, in a match that has one, and whether the bot's team holds it unchallenged.
    pub fn point(&self, me: Me) -> Option<(Point, bool)> {
        let control = self.control.iter().next()?;
        let is_safe =
            control.owner == me.state.team() && control.taker.is_none() && !control.contested;
        Some((self.layout.point?, is_safe))
    }

    pub fn is_ready(&self, me: Me, ability: AbilityId) -> bool {
        let check = me
            .state
            .can_activate(&self.rules.content, ability, self.clock.now());
        check.is_ok()
    }
}

fn is_enemy(me: Me, other: &ActorRef) -> bool {
    other.id() != me.state.id() && (other.team().is_none() || other.team() != me.state.team())
}
