//! The bag, equipment, shops and trades.

use gasworks::{
    ActorId, ActorRequest, ArchetypeId, Controls, Error, EventKind, InstanceId, NewItems, Refusal,
    RequestRefusal, TradeOffer, Vector,
};

use crate::Solo;

pub const GAME: &str = include_str!("../content/v1/items.toml");

pub fn hero() -> Solo {
    let mut game = Solo::playing(GAME, "Hero");
    game.world.space_mut().place(game.actor, Vector::ZERO, 0.5);
    game
}

impl Solo {
    pub fn spawn_at(&mut self, archetype: &str, x: f32) -> ActorId {
        let actor = self.world.spawn(self.id::<ArchetypeId>(archetype)).unwrap();
        self.world
            .space_mut()
            .place(actor, Vector::new(x, 0.0, 0.0), 0.5);
        actor
    }

    /// Gives the last instance of that kind in the bag.
    pub fn add(&mut self, name: &str, make: impl FnOnce(NewItems) -> NewItems) -> InstanceId {
        self.with(name, |actor, item| {
            actor.add_items(make(NewItems::new(item)))
        })
        .unwrap();
        let alike = self
            .state()
            .inventory()
            .bag()
            .filter(|(_, it)| it.item == self.id(name));
        alike.last().unwrap().1.id
    }

    pub fn ask(&mut self, request: ActorRequest) -> Result<(), RequestRefusal> {
        self.world
            .actor_mut(self.actor)
            .request(request)
            .map_err(|error| match error {
                Error::RequestRefused(refusal) => refusal,
                other => panic!("{other}"),
            })
    }

    pub fn wear(&mut self, instance: InstanceId) -> Result<(), RequestRefusal> {
        self.ask(ActorRequest::Equip {
            instance,
            position: None,
        })
    }

    pub fn bag_of(&self, actor: ActorId) -> Vec<(u16, &str, u32)> {
        let bag = self.world.actor(actor).unwrap().inventory().bag();
        bag.map(|(place, it)| (place, self.world.content().name(it.item), it.count))
            .collect()
    }

    pub fn bag(&self) -> Vec<(u16, &str, u32)> {
        self.bag_of(self.actor)
    }
}

#[test]
fn stacks_fill_up_and_what_does_not_fit_is_refused_whole() {
    let mut game = hero();
    game.add("Potion", |it| it.with_count(7));
    game.add("Potion", |it| it.with_count(2));
    game.add("Potion", |it| it.with_level(2));
    assert_eq!(
        game.bag(),
        [(0, "Potion", 5), (1, "Potion", 4), (2, "Potion", 1)]
    );
    let too_many = game.with("Pebble", |actor, item| {
        actor.add_items(NewItems::new(item).with_count(301))
    });
    assert_eq!(
        (too_many, game.bag().len()),
        (Err(RequestRefusal::BagFull.into()), 3)
    );
}

#[test]
fn a_stack_is_split_moved_and_joined_again() {
    let mut game = hero();
    let instance = game.add("Potion", |it| it.with_count(5));
    let ring = game.add("Ring", |it| it);
    for count in [0, 5, 6] {
        assert_eq!(
            game.ask(ActorRequest::Split { instance, count }),
            Err(RequestRefusal::BadCount)
        );
    }
    game.ask(ActorRequest::Split { instance, count: 2 })
        .unwrap();
    game.ask(ActorRequest::Move {
        instance: ring,
        place: 0,
    })
    .unwrap();
    assert_eq!(
        game.bag(),
        [(0, "Ring", 1), (1, "Potion", 3), (2, "Potion", 2)]
    );
    game.ask(ActorRequest::Move { instance, place: 2 }).unwrap();
    assert_eq!(game.bag(), [(0, "Ring", 1), (2, "Potion", 5)]);
    assert_eq!(
        game.ask(ActorRequest::Move {
            instance: ring,
            place: 6
        }),
        Err(RequestRefusal::NoSuchPlace)
    );
    assert_eq!(
        game.ask(ActorRequest::Use(instance)),
        Err(RequestRefusal::NoSuchItem)
    );
}

#[test]
fn two_rings_add_to_one_attribute_and_a_third_takes_the_place_of_the_first() {
    let mut game = hero();
    let rings = [1, 2, 10].map(|level| game.add("Ring", |it| it.with_level(level)));
    let power = rings.map(|ring| {
        game.wear(ring).unwrap();
        game.value("Power")
    });
    assert_eq!(power, [2.0, 6.0, 24.0]);
    assert_eq!(game.state().inventory().at(2).unwrap().id, rings[0]);
    game.ask(ActorRequest::Unequip(rings[1])).unwrap();
    assert_eq!(game.value("Power"), 20.0);
    assert_eq!(
        game.ask(ActorRequest::Equip {
            instance: rings[0],
            position: Some(2)
        }),
        Err(RequestRefusal::NoSuchPlace)
    );
}

#[test]
fn a_requirement_is_met_by_an_affix_and_a_set_counts_different_pieces() {
    let mut game = hero();
    let mighty = game.id("Mighty");
    let sword = game.add("Sword", |it| it);
    let ring = game.add("Ring", |it| it.with_affix(mighty, 5.0));
    assert_eq!(game.wear(sword), Err(RequestRefusal::Requirement));
    game.wear(ring).unwrap();
    game.wear(sword).unwrap();
    assert_eq!(
        ["Strength", "Power", "Armor"].map(|it| game.value(it)),
        [15.0, 112.0, 1.0]
    );
    game.ask(ActorRequest::Unequip(sword)).unwrap();
    assert_eq!(["Power", "Armor"].map(|it| game.value(it)), [2.0, 0.0]);
}

#[test]
fn a_full_bag_allows_a_swap_but_takes_nothing_off() {
    let mut game = hero();
    let [worn, spare] = [1, 2].map(|level| game.add("Ring", |it| it.with_level(level)));
    game.wear(worn).unwrap();
    game.add("Pebble", |it| it.with_count(500));
    assert_eq!(
        game.ask(ActorRequest::Unequip(worn)),
        Err(RequestRefusal::BagFull)
    );
    assert_eq!(game.value("Power"), 2.0);
    game.ask(ActorRequest::Equip {
        instance: spare,
        position: Some(0),
    })
    .unwrap();
    assert_eq!((game.value("Power"), game.bag().len()), (4.0, 6));
}

#[test]
fn equipment_gives_its_bonus_once_through_deaths() {
    let mut game = hero();
    let plated = game.id("Plated");
    let ring = game.add("Ring", |it| it.with_affix(plated, 3.0));
    game.wear(ring).unwrap();
    for _ in 0..3 {
        game.world.actor_mut(game.actor).die(None).unwrap();
        game.world.actor_mut(game.actor).respawn().unwrap();
        assert_eq!(["Power", "Armor"].map(|it| game.value(it)), [2.0, 3.0]);
    }
}

#[test]
fn consumables_share_a_cooldown_and_a_refused_one_is_kept() {
    let mut game = hero();
    game.with("Health", |actor, health| actor.set_base(health, 1.0))
        .unwrap();
    let potion = game.add("Potion", |it| it.with_count(2));
    let elixir = game.add("Elixir", |it| it.with_level(2));
    let flask = game.add("Flask", |it| it);
    game.ask(ActorRequest::Use(potion)).unwrap();
    assert!(matches!(
        game.ask(ActorRequest::Use(elixir)),
        Err(RequestRefusal::Ability(Refusal::Cooldown(_)))
    ));
    for instance in [elixir, flask] {
        game.wait(5.0);
        game.ask(ActorRequest::Use(instance)).unwrap();
    }
    assert_eq!(game.value("Health"), 81.0);
    assert_eq!(game.bag(), [(0, "Potion", 1), (2, "Flask", 1)]);
    game.wait(5.0);
    game.with("Quaff", |actor, input| actor.press(input))
        .unwrap();
    assert_eq!((game.value("Health"), game.bag().len()), (100.0, 1));
}

#[test]
fn a_request_in_the_controls_is_served_once() {
    let mut game = hero();
    let instance = game.add("Potion", |it| it.with_count(3));
    let mut controls = Controls::default();
    for count in [1, 9] {
        controls.request(ActorRequest::Split { instance, count });
        for _ in 0..3 {
            game.world.actor_mut(game.actor).control(controls).unwrap();
        }
    }
    assert_eq!(game.bag(), [(0, "Potion", 2), (1, "Potion", 1)]);
    let refusals = game.events().into_iter().filter(|it| {
        matches!(
            it,
            EventKind::RequestRefused {
                refusal: RequestRefusal::BadCount,
                ..
            }
        )
    });
    assert_eq!(refusals.count(), 1);
}

#[test]
fn effects_and_formulas_reach_stowed_items() {
    let mut game = hero();
    game.add("Potion", |it| it.with_count(7));
    game.apply("Tally").unwrap();
    assert_eq!(game.value("Mana"), 12.0);
    game.apply("Refill").unwrap();
    assert_eq!(game.value("Ammo"), 8.0);
    game.with("Rifle", |actor, rifle| actor.equip(rifle))
        .unwrap();
    assert_eq!(game.value("Ammo"), 30.0);
}

#[test]
fn a_purchase_happens_whole_or_not_at_all() {
    let mut game = hero();
    let [shop, far] = [2.0, 9.0].map(|x| game.spawn_at("Merchant", x));
    let buy = |game: &mut Solo, shop, name, count| {
        game.ask(ActorRequest::Buy {
            shop,
            item: game.id(name),
            count,
        })
    };
    assert_eq!(
        buy(&mut game, far, "Potion", 1),
        Err(RequestRefusal::OutOfReach)
    );
    assert_eq!(
        buy(&mut game, shop, "Sword", 1),
        Err(RequestRefusal::NotOffered)
    );
    buy(&mut game, shop, "Potion", 5).unwrap();
    buy(&mut game, shop, "Ring", 1).unwrap();
    assert_eq!(
        buy(&mut game, shop, "Potion", 3),
        Err(RequestRefusal::Cost(game.id("Gold")))
    );
    game.add("Pebble", |it| it.with_count(400));
    assert_eq!(
        buy(&mut game, shop, "Potion", 1),
        Err(RequestRefusal::BagFull)
    );
    assert_eq!(
        (game.value("Gold"), &game.bag()[..2]),
        (25.0, &[(0, "Potion", 5), (1, "Ring", 1)][..])
    );

    let instance = game.state().inventory().at(0).unwrap().id;
    game.ask(ActorRequest::Sell {
        shop,
        instance,
        count: 2,
    })
    .unwrap();
    assert_eq!(
        (game.value("Gold"), game.bag()[0]),
        (35.0, (0, "Potion", 3))
    );
    game.with("Gold", |actor, gold| actor.set_base(gold, 999.0))
        .unwrap();
    assert_eq!(
        game.ask(ActorRequest::Sell {
            shop,
            instance,
            count: 1
        }),
        Err(RequestRefusal::TooMuch(game.id("Gold")))
    );
    assert_eq!(game.bag()[0], (0, "Potion", 3));
}

#[test]
fn a_trade_happens_whole_or_not_at_all() {
    let mut game = hero();
    let (seller, buyer, gold) = (game.actor, game.spawn_at("Hero", 1.0), game.id("Gold"));
    let ring = game.add("Ring", |it| it);
    let pebbles = game.add("Pebble", |it| it.with_count(10));
    game.wear(ring).unwrap();
    let offers = |count, price| {
        [
            TradeOffer::by(seller)
                .with_items(ring, 1)
                .with_items(pebbles, count),
            TradeOffer::by(buyer).with_amount(gold, price),
        ]
    };
    let before = game.world.state();
    for (count, price) in [(11, 10.0), (4, 101.0), (4, -1.0), (4, f64::NAN)] {
        assert!(game.world.trade(offers(count, price)).is_err());
        assert_eq!(game.world.state(), before);
    }
    game.world.trade(offers(4, 30.0)).unwrap();
    assert_eq!(
        (
            game.value("Gold"),
            game.value("Power"),
            game.world.value(buyer, gold)
        ),
        (130.0, 0.0, Some(70.0))
    );
    assert_eq!(game.bag(), [(1, "Pebble", 6)]);
    assert_eq!(game.bag_of(buyer), [(0, "Ring", 1), (1, "Pebble", 4)]);
    assert!(
        game.world
            .actor(buyer)
            .unwrap()
            .inventory()
            .get(ring)
            .is_some()
    );
}

const SCROLLS: &str = r#"
[abilities]
Blast = { input = "Cast", instancing = "per_execution", steps = [{ apply = "Wound" }, { wait = 1 }] }
Beam = { channelled = true, steps = ["wait_forever"] }
[items.Scroll]
stack = 5
use = "Blast"
check = "level == 1"
input = "Read"
[items.Wand]
stack = 1
use = "Beam"
consumed = false
input = "Point"
"#;

#[test]
fn a_scroll_casts_once_whatever_is_pressed_meanwhile() {
    let mut game = Solo::playing(&format!("{GAME}{SCROLLS}"), "Hero");
    game.add("Scroll", |it| it.with_level(2));
    game.add("Scroll", |it| it);
    for button in ["Read", "Cast", "Read"] {
        game.with(button, |actor, input| {
            actor.press(input).and(actor.release(input))
        })
        .unwrap();
    }
    assert_eq!(
        (game.value("Health"), game.bag()),
        (99.0, vec![(0, "Scroll", 1)])
    );
    assert!(game.events().iter().any(|it| matches!(
        it,
        EventKind::RequestRefused {
            refusal: RequestRefusal::Requirement,
            ..
        }
    )));
}

#[test]
fn letting_go_of_an_items_button_ends_what_it_channels() {
    let mut game = Solo::playing(&format!("{GAME}{SCROLLS}"), "Hero");
    game.add("Wand", |it| it);
    game.with("Point", |actor, input| actor.press(input))
        .unwrap();
    assert!(game.state().is_running(game.id("Beam")));
    game.with("Point", |actor, input| actor.release(input))
        .unwrap();
    assert!(!game.state().is_running(game.id("Beam")));
}
