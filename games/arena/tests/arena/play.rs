//! The rules of the game, played alone and without a network.

use std::time::Duration;

use arena::game::{ArenaPlugin, Bot, Monster, Rules, Score, new_player};
use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use bevy_gasworks::gasworks::Handle;
use bevy_gasworks::prelude::*;

/// The hero stands on open floor and aims along +x, at a rival 4 m away.
const HERO_AT: Vec3 = Vec3::new(-12.0, 0.0, -15.0);
const RIVAL_AT: Vec3 = Vec3::new(-8.0, 0.0, -15.0);

struct Duel {
    app: App,
    hero: Entity,
    rival: Entity,
}

impl Duel {
    fn new() -> Self {
        Self::on_map(|map| map.lairs.clear())
    }

    fn on_map(change: impl FnOnce(&mut arena::game::Map)) -> Self {
        let mut rules = Rules::load(None).unwrap_or_else(|error| panic!("{error}"));
        change(&mut rules.map);
        let mut app = App::new();
        app.add_plugins((
            TimePlugin,
            ArenaPlugin {
                rules: rules.clone(),
                seed: 1,
            },
        ));
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(
            10,
        )));
        let hero = app
            .world_mut()
            .spawn((new_player(&rules, "Hero"), LocalPlayer))
            .id();
        let rival = app.world_mut().spawn(new_player(&rules, "Rival")).id();
        let mut duel = Self { app, hero, rival };
        duel.wait(0.05);
        let start = duel.body(hero).position;
        assert_ne!(start, duel.body(rival).position);
        duel.body(hero).teleport(HERO_AT);
        duel.body(rival).teleport(RIVAL_AT);
        duel
    }

    fn wait(&mut self, seconds: f32) {
        (0..(seconds * 100.0).round() as u32).for_each(|_| self.app.update());
    }

    fn id<H: Handle>(&self, name: &str) -> H {
        self.app
            .world()
            .resource::<GameContent>()
            .find(name)
            .unwrap()
    }

    fn controls(&mut self) -> &mut Controls {
        &mut self
            .app
            .world_mut()
            .resource_mut::<LocalInput>()
            .into_inner()
            .0
    }

    fn hold(&mut self, input: &str, seconds: f32) {
        let input = self.id(input);
        self.controls().press(input);
        self.wait(seconds);
        self.controls().release(input);
    }

    fn actor(&self, player: Entity) -> ActorRef<'_> {
        ActorRef::of(self.app.world(), player).unwrap()
    }

    fn body(&mut self, player: Entity) -> Mut<'_, Body> {
        let pawn = self.actor(player).avatar().unwrap();
        self.app.world_mut().get_mut(pawn).unwrap()
    }

    fn value(&self, player: Entity, attribute: &str) -> f32 {
        self.actor(player).value(self.id(attribute)).unwrap()
    }

    fn set(&mut self, player: Entity, attribute: &str, value: f32) {
        let attribute = self.id(attribute);
        self.app
            .world_mut()
            .entity_mut(player)
            .with_actor(move |mut it| it.set_base(attribute, value));
    }

    fn score(&self, player: Entity) -> Score {
        *self.app.world().get(player).unwrap()
    }

    fn count<C: Component>(&mut self) -> usize {
        let world = self.app.world_mut();
        world.query::<&C>().iter(world).count()
    }
}

#[test]
fn a_held_bolt_kills_and_the_victim_comes_back_whole() {
    let mut duel = Duel::new();
    duel.set(duel.rival, "Health", 20.0);
    duel.hold("Bolt", 1.0);
    assert!(duel.actor(duel.rival).is_dead() && duel.actor(duel.rival).avatar().is_none());
    assert_eq!(
        (duel.score(duel.hero).kills, duel.score(duel.rival).deaths),
        (1, 1)
    );

    duel.wait(2.0);
    assert!(duel.actor(duel.rival).avatar().is_some());
    assert_eq!(duel.value(duel.rival, "Health"), 100.0);

    duel.body(duel.rival).teleport(RIVAL_AT);
    duel.set(duel.rival, "Health", 1.0);
    duel.hold("Bolt", 0.5);
    assert_eq!(duel.score(duel.rival).deaths, 2);
}

#[test]
fn a_wall_stops_bolts_and_walkers() {
    let mut duel = Duel::on_map(|map| {
        map.lairs.clear();
        map.walls.push(Rect::new(-10.0, -18.0, -9.5, -12.0));
    });
    duel.controls().set_movement(Vec3::X.to_vector());
    duel.hold("Bolt", 2.0);
    assert_eq!(duel.value(duel.rival, "Health"), 100.0);
    assert!((duel.body(duel.hero).position.x + 10.5).abs() < 0.05);
}

#[test]
fn a_fireball_costs_mana_and_burns_for_twelve() {
    let mut duel = Duel::new();
    duel.hold("Fireball", 0.1);
    assert_eq!(duel.value(duel.hero, "Mana"), 70.0);
    duel.wait(0.4);
    assert!(duel.actor(duel.rival).has_tag(duel.id("State.Burning")));
    let after_the_blow = duel.value(duel.rival, "Health");
    duel.wait(4.0);
    assert_eq!(duel.value(duel.rival, "Health"), after_the_blow - 12.0);
}

#[test]
fn a_dash_covers_four_metres() {
    let mut duel = Duel::new();
    duel.hold("Dash", 0.5);
    assert!((duel.body(duel.hero).position.distance(HERO_AT) - 4.0).abs() < 0.01);
}

#[test]
fn a_stun_roots_for_a_second() {
    let mut duel = Duel::new();
    duel.hold("Stun", 0.9);
    assert_eq!(
        (
            duel.value(duel.rival, "Speed"),
            duel.value(duel.hero, "Speed")
        ),
        (0.0, 6.0)
    );
    duel.wait(0.2);
    assert_eq!(duel.value(duel.rival, "Speed"), 6.0);
}

#[test]
fn a_potion_waits_until_it_is_needed_and_then_comes_back() {
    let mut duel = Duel::new();
    duel.body(duel.hero).teleport(Vec3::new(0.0, 0.0, 8.0));
    duel.wait(1.0);
    duel.set(duel.hero, "Health", 10.0);
    duel.wait(9.0);
    assert_eq!(duel.value(duel.hero, "Health"), 50.0);
    duel.wait(2.0);
    assert_eq!(duel.value(duel.hero, "Health"), 90.0);
}

#[test]
fn a_monster_hunts_and_is_replaced_once_slain() {
    let mut duel = Duel::on_map(|map| map.lairs = vec![(map.lairs[0].0, HERO_AT + Vec3::X * 6.0)]);
    duel.app.world_mut().despawn(duel.rival);
    duel.wait(2.5);
    assert!(duel.value(duel.hero, "Health") < 100.0);
    assert_eq!(duel.count::<AvatarOf>(), 1);

    duel.app.insert_resource(Bot::new(1));
    duel.wait(4.0);
    assert_eq!(
        (duel.score(duel.hero).monsters, duel.count::<Monster>()),
        (1, 0)
    );
    duel.app.world_mut().remove_resource::<Bot>();
    *duel.controls() = duel.controls().neutral();
    duel.wait(6.0);
    assert_eq!(duel.count::<Monster>(), 1);
}

#[test]
fn a_bot_finds_its_enemy_behind_a_wall() {
    let mut duel = Duel::new();
    duel.body(duel.hero).teleport(Vec3::new(-7.0, 0.0, -12.0));
    duel.body(duel.rival).teleport(Vec3::new(-7.0, 0.0, -4.0));
    duel.app.insert_resource(Bot::new(1));
    duel.wait(15.0);
    assert!(duel.score(duel.hero).kills > 0);
}
