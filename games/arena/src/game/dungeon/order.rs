//! Click to move, and click to attack. It only works the controls, so all of it is predicted.

use bevy::prelude::*;
use bevy_gasworks::GoTo;
use bevy_gasworks::prelude::*;

use crate::game::Rules;
use crate::game::steering::is_clear;

/// A hero walks this near to attack, which is a little within the range of `Strike`.
const REACH: f32 = 8.0;

/// A spark needs this much room to pass a corner.
const CLEARANCE: f32 = 0.3;

/// What the player at this machine, or their bot, has told their hero to do.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
pub enum Order {
    /// Nothing.
    #[default]
    Stand,
    /// Walk to a place.
    Walk(Vec3),
    /// Walk up to a monster, and strike until it is dead.
    Attack(Entity),
}

pub(super) fn obey(
    hero: Single<(Entity, Option<&mut GoTo>), With<LocalPlayer>>,
    (mut order, mut input, mut commands): (ResMut<Order>, ResMut<LocalInput>, Commands),
    (actors, bodies): (Actors, Query<&Body>),
    (rules, scenery): (Res<Rules>, Res<Scenery>),
) -> Result {
    let ((hero, go_to), ids) = (hero.into_inner(), rules.dungeon.ok_or("no dungeon")?);
    let place = |actor| Some(bodies.get(actors.get(actor)?.avatar()?).ok()?.position);
    let (mut goal, mut victim) = (None, None);
    match (*order, place(hero)) {
        (Order::Walk(to), Some(_)) => goal = Some(GoTo::point(to)),
        (Order::Attack(monster), Some(own)) if let Some(at) = place(monster) => {
            match at.distance(own) <= REACH && is_clear(&scenery, own, at, CLEARANCE) {
                true => victim = actors.get(monster).map(|it| it.id()),
                false => goal = Some(GoTo::actor(monster, 1.0)),
            }
        }
        _ => *order = Order::Stand,
    }
    input.set_clicked(victim);
    input.set_held(ids.attack, victim.is_some());
    match (goal, go_to) {
        (Some(goal), Some(mut go_to)) => go_to.redirect(goal),
        (Some(goal), None) => _ = commands.entity(hero).insert(goal),
        (None, _) => _ = commands.entity(hero).remove::<GoTo>(),
    }
    Ok(())
}
