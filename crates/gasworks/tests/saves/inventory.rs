//! Bags, equipment and skills through saves, and through changes of content.

use gasworks::save::{Encoding, Save};
use gasworks::{ActorRequest, Content, Controls, InstanceId, NewItems, Party, Vector, World};

use crate::samples_v2::ITEMS;
use crate::{Solo, lines, through};

const GAME: &str = include_str!("../content/v1/items.toml");

/// At full health with a ring that raises it, with potions in the bag and on the ground, and a spell on a button.
fn equipped_hero() -> Solo {
    let mut game = Solo::new(GAME);
    game.world.space_mut().place(game.hero, Vector::ZERO, 0.5);
    let ring = NewItems::new(game.id("Ring"))
        .with_affix(game.id("Vital"), 50.0)
        .with_affix(game.id("Plated"), 3.0);
    let potions = NewItems::new(game.id("Potion")).with_count(4);
    for items in [ring, potions] {
        game.world.actor_mut(game.hero).add_items(items).unwrap();
    }
    let [ring, potions] = [0, 1].map(|place| game.state().inventory().at(place).unwrap().id);
    let mut controls = Controls::default();
    for request in [
        ActorRequest::Equip {
            instance: ring,
            position: Some(1),
        },
        ActorRequest::Drop {
            instance: potions,
            count: 1,
        },
        ActorRequest::Learn(game.id("Fire")),
        ActorRequest::Learn(game.id("Might")),
        ActorRequest::Bind {
            ability: game.id("Firebolt"),
            input: Some(game.id("Three")),
        },
    ] {
        controls.request(request);
        game.world.actor_mut(game.hero).control(controls).unwrap();
    }
    game.world
        .actor_mut(game.hero)
        .set_party(Some(Party(7)))
        .unwrap();
    game.with("Health", |hero, health| hero.set_base(health, 150.0));
    game
}

fn assert_whole(game: &Solo) {
    let values = [
        "MaxHealth",
        "Health",
        "Power",
        "Armor",
        "Strength",
        "Points",
    ]
    .map(|it| game.value(it));
    assert_eq!(values, [150.0, 150.0, 2.0, 3.0, 11.0, 4.0]);
    assert_eq!(game.state().inventory().count(game.id("Potion")), 3);
    assert_eq!(
        game.state().ability_on(game.id("Three")),
        Some(game.id("Firebolt"))
    );
}

fn ring_of(game: &Solo) -> InstanceId {
    game.state()
        .inventory()
        .all()
        .find(|it| it.item == game.id("Ring"))
        .unwrap()
        .id
}

#[test]
fn loading_neither_adds_a_bonus_twice_nor_cuts_what_it_allowed() {
    let mut game = equipped_hero();
    let inventory = game.state().inventory().clone();
    for encoding in [Encoding::Binary, Encoding::Json, Encoding::Binary] {
        assert_eq!(game.patch(GAME), [""; 0]);
        assert_whole(&game);
        let save = through(encoding, &game.world.save_actor(game.hero).unwrap());
        game.world = World::new(Content::from_toml(GAME).unwrap(), 5);
        let added = game.world.add_saved(&save).unwrap();
        game.hero = added.actors[0];
        assert_eq!(
            (lines(&added.report).len(), game.state().inventory()),
            (0, &inventory)
        );
        assert_whole(&game);
    }
    let ring = ring_of(&game);
    game.world
        .actor_mut(game.hero)
        .request(ActorRequest::Unequip(ring))
        .unwrap();
    assert_eq!(
        ["MaxHealth", "Power", "Armor"].map(|it| game.value(it)),
        [100.0, 0.0, 0.0]
    );
}

#[test]
fn what_content_lacks_for_a_while_comes_back() {
    for (from, to) in [
        ("Potion", "Tonic"),
        ("Ring", "Band"),
        ("Plated", "Mailed"),
        ("Might", "Brawn"),
    ] {
        let mut game = equipped_hero();
        let ring = ring_of(&game);
        assert!(
            game.patch(&GAME.replace(from, to))
                .iter()
                .any(|line| line.contains(from)),
            "{from}"
        );
        game.patch(GAME);
        game.with("Health", |hero, health| hero.set_base(health, 150.0));
        assert_whole(&game);
        assert_eq!(
            (
                ring_of(&game),
                game.world
                    .zones()
                    .iter()
                    .filter_map(|it| it.instance())
                    .count()
            ),
            (ring, 1),
            "{from}"
        );
    }
}

#[test]
fn a_bag_or_a_slot_that_has_shrunk_loses_nothing() {
    let mut game = equipped_hero();
    game.patch(&GAME.replace("capacity = 6, slots = { Finger = 2 }", "capacity = 1"));
    let inventory = game.state().inventory();
    assert_eq!(
        (
            inventory.bag().len(),
            inventory.equipped().len(),
            game.value("Power")
        ),
        (2, 0, 0.0)
    );
}

#[test]
fn an_item_that_gains_a_stack_moves_into_the_bag_and_stays_equipped() {
    let content = |item, hero| {
        format!(
            "attributes.Power = 0\n\
         items.Axe = {{ slot = 'Hand', modifiers = [{{ attribute = 'Power', add = 5 }}]{item} }}\n\
         archetypes.Hero = {{ attributes = ['Power'], items = ['Axe']{hero} }}"
        )
    };
    let mut game = Solo::new(&content("", ""));
    for _ in 0..2 {
        game.patch(&content(", stack = 1", ", bag = { capacity = 4 }"));
        let inventory = game.state().inventory();
        assert_eq!(
            (
                inventory.equipped().len(),
                inventory.bag().len(),
                game.value("Power")
            ),
            (1, 0, 5.0)
        );
    }
}

#[test]
fn the_sample_of_version_2_opens_whole() {
    let save = Save::from_bytes(ITEMS).unwrap();
    let (world, _) = World::load(Content::from_toml(GAME).unwrap(), &save).unwrap();
    let hero = world.actors().next().unwrap().id();
    let game = Solo { world, hero };
    assert_whole(&game);
    assert_eq!(
        (
            game.state().inventory().count(game.id("Elixir")),
            game.state().party()
        ),
        (1, Some(Party(7)))
    );
    let drops = game
        .world
        .zones()
        .iter()
        .filter(|it| it.instance().is_some());
    assert_eq!(
        drops.map(|it| it.reserved_for()).collect::<Vec<_>>(),
        [None, Some(hero)]
    );
}

#[test]
fn an_effect_of_equipment_that_has_been_removed_returns_only_with_a_respawn() {
    let mut game = equipped_hero();
    game.with("Thick", |hero, effect| hero.remove_effect(effect));
    game.with("Might", |hero, skill| {
        hero.request(ActorRequest::Learn(skill))
    });
    game.with("Ring", |hero, ring| hero.give_item(ring));
    game.patch(GAME);
    assert_eq!(["Armor", "Power"].map(|it| game.value(it)), [0.0, 4.0]);
    game.world.actor_mut(game.hero).respawn().unwrap();
    assert_eq!(game.value("Armor"), 3.0);
}

#[test]
fn a_drop_keeps_an_affix_that_content_lacks_for_a_while() {
    let mut game = equipped_hero();
    let instance = ring_of(&game);
    game.world
        .actor_mut(game.hero)
        .request(ActorRequest::Drop { instance, count: 1 })
        .unwrap();
    game.patch(&GAME.replace("Vital", "Lively"));
    game.patch(GAME);
    let mut drops = game.world.zones().iter().filter_map(|it| it.instance());
    assert_eq!(drops.find(|it| it.id == instance).unwrap().affixes.len(), 2);
}
