//! Loot tables, and items on the ground.

use std::collections::BTreeSet;

use gasworks::{ActorId, ActorRequest, Content, ItemInstance, Party, Vector, World};

use crate::Solo;
use crate::inventory::{GAME, hero};

impl Solo {
    fn walk(&mut self, actor: ActorId, to: Vector) {
        self.world.space_mut().place(actor, to, 0.5);
        self.wait(0.1);
    }

    fn on_the_ground(&self) -> Vec<ItemInstance> {
        self.world
            .zones()
            .iter()
            .filter_map(|it| it.instance().cloned())
            .collect()
    }
}

fn hoard(seed: u64) -> Vec<ItemInstance> {
    let mut game = hero();
    game.world = World::new(game.world.content().clone(), seed);
    game.actor = game.spawn_at("Hero", 0.0);
    game.activate("Spill").unwrap();
    game.on_the_ground()
}

#[test]
fn nested_tables_go_by_their_weights_and_by_the_seed() {
    let content = Content::from_toml(GAME).unwrap();
    let drops: Vec<_> = (0..500).flat_map(hoard).collect();
    let share = |name| {
        drops
            .iter()
            .filter(|it| content.name(it.item) == name)
            .count() as f64
            / 1000.0
    };
    for (name, expected) in [("Pebble", 0.25), ("Ring", 0.1875), ("Sword", 0.0625)] {
        assert!(
            (share(name) - expected).abs() < 0.04,
            "{name}: {}",
            share(name)
        );
    }
    assert_eq!(
        drops.iter().map(|it| it.id).collect::<BTreeSet<_>>().len(),
        drops.len()
    );
    assert_eq!(
        (0..20).map(hoard).collect::<Vec<_>>(),
        (0..20).map(hoard).collect::<Vec<_>>()
    );

    for ring in drops.iter().filter(|it| content.name(it.item) == "Ring") {
        let names: BTreeSet<_> = ring
            .affixes
            .iter()
            .map(|it| content.name(it.affix))
            .collect();
        assert_eq!((ring.level, names.len()), (4, 3));
        assert!(
            names.contains("Vital") != names.contains("Hale"),
            "they share a tag"
        );
        let mut vital = ring
            .affixes
            .iter()
            .filter(|it| content.name(it.affix) == "Vital");
        assert!(vital.all(|it| (40.0..=80.0).contains(&it.value)));
    }
}

#[test]
fn a_party_shares_the_experience_and_each_gets_loot_that_nobody_else_can_take() {
    let mut game = hero();
    let killer = game.actor;
    let [friend, far_friend, stranger] = [10.0, 90.0, 12.0].map(|x| game.spawn_at("Hero", x));
    for member in [killer, friend, far_friend] {
        game.world
            .actor_mut(member)
            .set_party(Some(Party(1)))
            .unwrap();
    }
    let (rat, wound) = (game.spawn_at("Rat", 20.0), game.id("Wound"));
    let spec = game.world.actor_mut(killer).spec(wound).unwrap();
    game.world
        .actor_mut(rat)
        .apply_spec(spec.with_level(9.0))
        .unwrap();
    let experience = [killer, friend, far_friend, stranger]
        .map(|it| game.world.value(it, game.id("Experience")).unwrap());
    assert_eq!(experience, [30.0, 30.0, 0.0, 0.0]);

    let places: Vec<_> = game.world.zones().iter().map(|it| it.position()).collect();
    for actor in [stranger, friend] {
        places.iter().for_each(|&place| game.walk(actor, place));
    }
    assert_eq!(game.bag_of(stranger), []);
    assert_eq!(game.bag_of(friend), [(0, "Ring", 1)]);
    assert_eq!(
        [stranger, friend].map(|it| game.world.value(it, game.id("Gold"))),
        [Some(100.0), Some(107.0)]
    );
    // What is kept for an actor that has gone is anybody's.
    game.world.despawn(killer).unwrap();
    places.iter().for_each(|&place| game.walk(friend, place));
    assert_eq!(
        (
            game.on_the_ground().len(),
            game.bag_of(stranger).len() + game.bag_of(friend).len()
        ),
        (0, 2)
    );
}

#[test]
fn what_is_dropped_stays_until_its_owner_has_stepped_away() {
    let mut game = hero();
    let vital = game.id("Vital");
    let instance = game.add("Ring", |it| it.with_level(3).with_affix(vital, 17.5));
    let before = game.state().inventory().get(instance).cloned().unwrap();
    game.ask(ActorRequest::Drop { instance, count: 1 }).unwrap();
    game.wait(1.0);
    assert_eq!(
        (game.on_the_ground(), game.bag().len()),
        (vec![before.clone()], 0)
    );
    game.walk(game.actor, Vector::new(5.0, 0.0, 0.0));
    game.walk(game.actor, Vector::ZERO);
    assert_eq!(
        (game.state().inventory().at(0), game.world.zones().len()),
        (Some(&before), 0)
    );
}

#[test]
fn two_who_reach_a_stack_at_once_get_it_once_between_them() {
    let mut game = hero();
    let instance = game.add("Pebble", |it| it.with_count(80));
    let [near, further] = [0.5, 0.9].map(|x| game.spawn_at("Hero", x));
    let pebble = game.id("Pebble");
    game.world
        .actor_mut(near)
        .add_items(gasworks::NewItems::new(pebble).with_count(570))
        .unwrap();
    game.ask(ActorRequest::Drop {
        instance,
        count: 80,
    })
    .unwrap();
    game.wait(0.1);
    let counts = [game.actor, near, further]
        .map(|it| game.world.actor(it).unwrap().inventory().count(pebble));
    assert_eq!((counts, game.world.zones().len()), ([0, 600, 50], 0));
}

#[test]
fn a_pickup_stays_until_all_its_items_fit() {
    let mut game = Solo::playing(
        &format!("{GAME}[zones.Chest]\nradius = 1\nconsumed = true\nitems = ['Flask', 'Potion']"),
        "Hero",
    );
    let pebbles = game.add("Pebble", |it| it.with_count(500));
    let chest = gasworks::Zone::new(
        game.world.content(),
        game.id("Chest"),
        Vector::ZERO,
        game.world.now(),
    );
    game.world.add_zone(chest.unwrap()).unwrap();
    game.walk(game.actor, Vector::ZERO);
    assert_eq!((game.bag().len(), game.world.zones().len()), (5, 1));
    game.world
        .actor_mut(game.actor)
        .remove_items(pebbles, 100)
        .unwrap();
    game.wait(0.1);
    assert_eq!((game.bag().len(), game.world.zones().len()), (6, 0));
}
