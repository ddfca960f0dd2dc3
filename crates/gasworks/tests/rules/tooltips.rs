//! Tooltips say what the rules then do.

use gasworks::{BonusSource, Span, Tooltip, Vector};

use crate::Solo;
use crate::inventory::hero;

impl Solo {
    fn firebolt(&self, rank: u16) -> Tooltip {
        self.state()
            .skill_tooltip(self.world.content(), self.id("Fire"), rank)
    }
}

#[test]
fn a_skill_shows_this_rank_and_the_next() {
    let game = hero();
    let [this, next] = [1, 2].map(|rank| game.firebolt(rank));
    assert_eq!(this.text, "Burns for 3 a second over 3 s, up to 11 m away.");
    assert_eq!(next.text, "Burns for 6 a second over 4 s, up to 12 m away.");
    assert_eq!(
        (&next.cost[..], next.cooldown),
        (&[(game.id("Mana"), 6.0)][..], Some(Span::from_secs(2.0)))
    );
    assert_eq!(
        next.tags.iter().collect::<Vec<_>>(),
        [game.id("Spell.Fire")]
    );
}

#[test]
fn with_talents_and_equipment_its_numbers_are_those_of_the_cast() {
    let mut game = hero();
    let ring = game.add("Ring", |it| it);
    game.wear(ring).unwrap();
    game.learn("Fire").unwrap();
    game.apply("Kindling").unwrap();
    let tooltip = game.firebolt(1);
    assert_eq!(
        tooltip.text,
        "Burns for 10 a second over 3 s, up to 16 m away."
    );

    let victim = game.spawn_at("Hero", 16.0);
    game.world
        .actor_mut(game.actor)
        .aim(Vector::new(1.0, 0.0, 0.0))
        .unwrap();
    game.activate("Firebolt").unwrap();
    assert_eq!(game.world.value(victim, game.id("Health")), Some(90.0));
    assert_eq!(f64::from(50.0 - game.value("Mana")), tooltip.cost[0].1);
    game.wait(tooltip.cooldown.unwrap().as_secs() - 0.01);
    assert!(game.activate("Firebolt").is_err());
    game.wait(0.01);
    game.activate("Firebolt").unwrap();
}

#[test]
fn a_roll_is_shown_as_its_range() {
    let game = hero();
    assert_eq!(
        game.state()
            .ability_tooltip(game.world.content(), game.id("Zap"), 1.0)
            .text,
        "Deals 4–8."
    );
}

#[test]
fn an_item_shows_its_use_or_its_bonuses() {
    let mut game = hero();
    let vital = game.id("Vital");
    let potion = game.add("Potion", |it| it.with_level(3));
    let ring = game.add("Ring", |it| it.with_level(2).with_affix(vital, 31.0));
    let [potion, ring] = [potion, ring].map(|id| {
        game.state().item_tooltip(
            game.world.content(),
            game.state().inventory().get(id).unwrap(),
        )
    });
    assert_eq!(
        (&*potion.text, potion.cooldown),
        ("Heals 60.", Some(Span::from_secs(5.0)))
    );
    let set = BonusSource::Set(game.id("Regalia"), 2);
    let bonuses: Vec<_> = ring
        .bonuses
        .iter()
        .map(|it| {
            (
                it.source,
                game.world.content().name(it.attribute),
                it.magnitude,
            )
        })
        .collect();
    assert_eq!(
        bonuses,
        [
            (BonusSource::Item(game.id("Ring")), "Power", 4.0),
            (BonusSource::Affix(vital), "MaxHealth", 31.0),
            (set, "Armor", 1.0),
            (set, "Power", 100.0),
        ]
    );
}

#[test]
fn a_modifier_whose_requirement_fails_is_left_out() {
    let game = Solo::new(
        r#"
        tags.Undead = ""
        attributes.Health = 100
        effects.Smite.modifiers = [{ attribute = "Health", add = -10 }, { attribute = "Health", add = -20, target = ["Undead"] }]
        abilities.Smite = { description = "{Smite.Health}", steps = [{ apply = "Smite" }] }
    "#,
    );
    assert_eq!(
        game.state()
            .ability_tooltip(game.world.content(), game.id("Smite"), 1.0)
            .text,
        "10"
    );
}
