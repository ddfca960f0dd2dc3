//! A bot that plays the local hero, by the same orders and requests as a person.

use bevy::math::FloatOrd;
use bevy::prelude::*;
use bevy_gasworks::gasworks::ItemInstance;
use bevy_gasworks::prelude::*;

use super::Order;
use crate::game::Rules;
use crate::game::steering::in_sight;

/// It fights a monster this near before it goes for loot.
const THREAT_RANGE: f32 = 7.0;

const DRINKS_BELOW_HEALTH: f32 = 45.0;

pub(super) fn fight(
    hero: Single<(&Abilities, &Avatar), With<LocalPlayer>>,
    bodies: Query<(Entity, &Body, Option<&Area>)>,
    (actors, rules, scenery): (Actors, Res<Rules>, Res<Scenery>),
    (mut order, mut input): (ResMut<Order>, ResMut<LocalInput>),
) -> Result {
    let ((hero, pawn), ids) = (*hero, rules.dungeon.ok_or("no dungeon")?);
    let own = bodies.get(pawn.entity())?.1.position;
    let mut around = Vec::from_iter(bodies.iter().map(|it| (it.0, it.1.position, it.2)));
    around.sort_by_key(|it| FloatOrd(it.1.distance(own)));
    let is_monster = |entity| actors.get(entity).is_some_and(|it| rules.is_monster(&it));
    let is_close = |at: Vec3| at.distance(own) < THREAT_RANGE && in_sight(&scenery, own, at);
    let has_room = hero.inventory().bag().len() < hero.bag_capacity(&rules.content).into();
    let is_loot = |area: &Area| area.is_for(hero.id()) && (has_room || area.drop.is_none());
    let monsters = around.iter().filter(|it| is_monster(it.0));
    let threat = monsters.clone().find(|it| is_close(it.1));
    let loot = around.iter().find(|it| it.2.is_some_and(is_loot));
    // The rooms follow one another along x.
    *order = match (threat, loot, monsters.min_by_key(|it| FloatOrd(it.1.x))) {
        (Some(&(monster, at, _)), ..) | (_, None, Some(&(monster, at, _))) => {
            input.set_aim((at - own).to_vector());
            Order::Attack(monster)
        }
        (_, loot, _) => loot.map_or(Order::Stand, |it| Order::Walk(it.1)),
    };
    for &button in hero.hotbar(&rules.content) {
        let taps = threat.is_some() && !input.is_held(button);
        input.set_held(button, taps);
    }
    let is_hurt = hero.value(ids.health) < Some(DRINKS_BELOW_HEALTH);
    input.set_held(ids.drink, is_hurt);
    Ok(())
}

/// It spreads its points over all skills, and wears the best that it has.
pub(super) fn improve(
    hero: Single<&Abilities, With<LocalPlayer>>,
    (content, mut requests): (Res<GameContent>, ResMut<LocalRequests>),
) {
    let (inventory, skills) = (hero.inventory(), hero.skills(&content).iter().copied());
    let open = skills.filter(|&it| hero.can_learn(&content, it).is_ok());
    let lesson = open.min_by_key(|&it| hero.rank(it));
    let worth = |it: &ItemInstance| usize::from(it.level) + it.affixes.len();
    let upgrade = inventory.bag().find_map(|(_, item)| {
        let slot = content.item_slot(item.item)?;
        let worn = |position| inventory.in_slot(&content, slot, position).map(worth);
        let worse = (0..hero.slot_size(&content, slot)).find(|&it| worn(it) < Some(worth(item)));
        let (instance, position) = (item.id, Some(worse?));
        let may_wear = hero.meets_requirement(&content, item);
        may_wear.then_some(ActorRequest::Equip { instance, position })
    });
    if let Some(request) = lesson.map(ActorRequest::Learn).or(upgrade) {
        requests.push(request);
    }
}
