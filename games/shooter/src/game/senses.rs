//! What a bot knows.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_gasworks::gasworks::ai::Walker;
use bevy_gasworks::gasworks::{AbilitySystem, Space, Sweep};
use bevy_gasworks::prelude::*;
use bevy_gasworks::{Navigation, Platforms};

use super::tactics::Tactics;

#[derive(SystemParam)]
pub(super) struct Senses<'w, 's> {
    actors: Actors<'w, 's>,
    pawns: Query<'w, 's, (&'static Body, Option<&'static Mover>)>,
    players: Query<'w, 's, (), With<PlayerState>>,
    areas: Query<'w, 's, (&'static Area, &'static Body)>,
    scenery: Res<'w, Scenery>,
    platforms: Res<'w, Platforms>,
    pub navigation: Res<'w, Navigation>,
    pub content: Res<'w, GameContent>,
    pub tactics: Res<'w, Tactics>,
    pub clock: Res<'w, Clock>,
}

/// A bot's own player, while it has a pawn.
pub(super) struct Me<'a> {
    pub state: &'a AbilitySystem,
    pub eye: Vec3,
    pub walker: Walker,
}

impl Senses<'_, '_> {
    pub fn me(&self, player: Entity) -> Option<Me<'_>> {
        let actor = self.actors.get(player)?;
        let (state, (&body, mover)) = (actor.system()?, self.pawns.get(actor.avatar()?).ok()?);
        Some(Me {
            state,
            eye: body.position + Vec3::Y * actor.eye_height(body.stance),
            walker: Walker::new(&self.content, state, &body.into(), &(*mover?).into()),
        })
    }

    /// The living players of other teams, in sight or not.
    pub fn enemies(&self, me: &Me) -> impl Iterator<Item = &Body> {
        let team = me.state.team();
        let others = self
            .actors
            .iter()
            .filter(move |it| it.team() != team && !it.is_dead());
        let players = others.filter(|it| self.players.contains(it.entity()));
        players.filter_map(|it| Some(self.pawns.get(it.avatar()?).ok()?.0))
    }

    pub fn nearest_enemy_in_sight(&self, me: &Me) -> Option<Body> {
        let distance = |body: &Body| body.position.distance(me.eye);
        let visible = self
            .enemies(me)
            .filter(|it| self.is_clear(me.eye, it.position));
        visible
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
            .copied()
    }

    pub fn pickups(&self) -> impl Iterator<Item = &Body> {
        self.areas
            .iter()
            .filter(|(area, _)| area.active)
            .map(|(_, body)| body)
    }

    fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        let (ray, mut hits) = (
            Sweep::new(from.to_vector(), to.to_vector(), 0.0),
            Vec::new(),
        );
        self.scenery.sweep(&ray, &mut hits);
        self.platforms.sweep(&ray, &mut hits);
        hits.is_empty()
    }
}
