//! Spending points, and the hotbar.

use gasworks::{ActorRequest, RequestRefusal};

use crate::Solo;
use crate::inventory::hero;

impl Solo {
    pub fn learn(&mut self, skill: &str) -> Result<(), RequestRefusal> {
        self.ask(ActorRequest::Learn(self.id(skill)))
    }

    fn refund(&mut self, skill: &str) -> Result<(), RequestRefusal> {
        self.ask(ActorRequest::Refund(self.id(skill)))
    }

    fn bind(&mut self, ability: &str, input: Option<&str>) -> Result<(), RequestRefusal> {
        self.ask(ActorRequest::Bind {
            ability: self.id(ability),
            input: input.map(|it| self.id(it)),
        })
    }

    fn level_of(&self, ability: &str) -> Option<f32> {
        let granted = self
            .state()
            .abilities()
            .iter()
            .find(|it| it.ability() == self.id(ability));
        granted.map(|it| it.level())
    }

    fn buttons(&self) -> [&str; 3] {
        let on = |name| self.state().ability_on(self.id(name));
        ["One", "Two", "Three"].map(|name| on(name).map_or("", |it| self.world.content().name(it)))
    }
}

#[test]
fn ranks_cost_points_and_a_refund_gives_them_back() {
    let mut game = hero();
    let left = [(); 3].map(|()| {
        game.learn("Fire").unwrap();
        game.value("Points")
    });
    assert_eq!(left, [5.0, 3.0, 0.0]);
    assert_eq!(game.level_of("Firebolt"), Some(3.0));
    assert_eq!(game.learn("Fire"), Err(RequestRefusal::TopRank));
    assert_eq!(
        game.learn("Might"),
        Err(RequestRefusal::Cost(game.id("Points")))
    );
    (0..3).for_each(|_| game.refund("Fire").unwrap());
    assert_eq!(game.refund("Fire"), Err(RequestRefusal::NotOffered));
    assert_eq!(
        (game.value("Points"), game.level_of("Firebolt")),
        (6.0, None)
    );
}

#[test]
fn prerequisites_hold_both_ways() {
    let mut game = hero();
    game.learn("Fire").unwrap();
    assert_eq!(
        game.learn("Hide"),
        Err(RequestRefusal::Prerequisite(game.id("Fire")))
    );
    game.learn("Fire").unwrap();
    assert_eq!(game.learn("Hide"), Err(RequestRefusal::Requirement));
    game.world.actor_mut(game.actor).set_level(2).unwrap();
    game.learn("Hide").unwrap();
    assert_eq!(game.value("Armor"), 1.0);
    assert_eq!(
        game.refund("Fire"),
        Err(RequestRefusal::NeededBy(game.id("Hide")))
    );
    assert_eq!(game.refund("Hide"), Err(RequestRefusal::NotOffered));
}

#[test]
fn points_cannot_be_borrowed_to_put_on_an_item() {
    let mut game = hero();
    let sword = game.add("Sword", |it| it);
    (0..3).for_each(|_| game.learn("Might").unwrap());
    game.wear(sword).unwrap();
    game.refund("Might").unwrap();
    assert_eq!(
        (game.refund("Might"), game.value("Strength")),
        (Err(RequestRefusal::Requirement), 12.0)
    );
}

#[test]
fn an_ability_moves_to_another_button_without_being_cancelled() {
    let mut game = hero();
    game.learn("Fire").unwrap();
    assert_eq!(game.buttons(), ["Zap", "Firebolt", ""]);
    game.with("One", |actor, input| actor.press(input)).unwrap();
    game.wait(0.5);
    game.bind("Zap", Some("Two")).unwrap();
    assert_eq!(game.buttons(), ["Firebolt", "Zap", ""]);
    game.wait(0.5);
    assert!(game.value("Health") < 100.0);

    game.learn("Fire").unwrap();
    game.world.actor_mut(game.actor).die(None).unwrap();
    game.world.actor_mut(game.actor).respawn().unwrap();
    assert_eq!(game.buttons(), ["Firebolt", "Zap", ""]);
}

#[test]
fn a_client_cannot_put_on_a_button_what_content_has_given_none() {
    let mut game = hero();
    assert_eq!(
        game.bind("Spill", Some("Two")),
        Err(RequestRefusal::NotOffered)
    );
    assert_eq!(
        game.bind("Firebolt", Some("Two")),
        Err(RequestRefusal::NotOffered)
    );
    assert_eq!(
        game.bind("Zap", Some("Quaff")),
        Err(RequestRefusal::NoSuchPlace)
    );
    game.bind("Zap", None).unwrap();
    assert_eq!(game.buttons(), [""; 3]);
    game.bind("Zap", Some("Three")).unwrap();
    assert_eq!(game.buttons(), ["", "", "Zap"]);
}
