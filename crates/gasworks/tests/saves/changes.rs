//! A save meets content that has changed since.

use gasworks::{AbilityId, EffectId, Span, Vector, Zone};

use crate::Solo;

const GAME: &str = r#"
tags = { Casting = "", Undead = "", Holy = "", Shiny = "" }
[attributes]
Health = { base = 50, min = 0, max = 100 }
Armor = 0
Luck = 7
Ammo = 0
[effects]
Poison = { duration = 10, period = 1, execute_on_apply = false, modifiers = [{ attribute = "Health", add = -1 }] }
Guard = { duration = 10, stacking = { by = "target", limit = 5 }, modifiers = [{ attribute = "Armor", add = 10 }] }
Plated = { duration = "infinite", modifiers = [{ attribute = "Armor", add = 100 }] }
Thick = { duration = "infinite", modifiers = [{ attribute = "Armor", add = 1000 }] }
Heal = { modifiers = [{ attribute = "Health", add = 20 }] }
Hurt = { modifiers = [{ attribute = "Health", add = -5 }] }
[abilities.Mend]
grants_tags = ["Casting"]
cooldown = 8
on_cancel = [{ apply = "Hurt" }]
steps = ["commit", { apply = "Plated", while_active = true }, { wait = 2 }, { apply = "Heal" }]
[abilities.Dash]
steps = [{ move = "aim", speed = 1, duration = 5 }]
[abilities.Shoot]
steps = [{ spawn = "Bolt" }]
[projectiles.Bolt]
speed = 1
lifetime = 9
[zones]
Swamp = { radius = 3, effects = ["Thick"] }
[items]
Gun = { slot = "Hand", attributes = { Ammo = 6 }, abilities = ["Shoot"], effects = ["Plated"], grants_tags = ["Shiny"] }
Hat = { slot = "Head" }
[archetypes.Hero]
attributes = { Health = 50, Armor = 0 }
tags = ["Undead"]
abilities = ["Mend", "Dash"]
"#;

const NOTHING: [&str; 0] = [];

fn edited(old: &str, new: &str) -> String {
    assert!(GAME.contains(old));
    GAME.replace(old, new)
}

fn mending() -> Solo {
    let mut game = Solo::new(GAME);
    game.activate("Mend");
    game.wait(1.0);
    game
}

#[test]
fn a_half_finished_ability_goes_on_under_new_names() {
    let mut game = mending();
    let renamed = edited("Mend", "Cure")
        .replace("Heal =", "Balm =")
        .replace("\"Heal\"", "\"Balm\"");
    assert_eq!(
        game.patch(&(renamed + "[redirects]\nMend = 'Cure'\nHeal = 'Balm'")),
        NOTHING
    );
    game.wait(0.99);
    assert_eq!((game.value("Health"), game.value("Armor")), (50.0, 100.0));
    game.wait(0.01);
    assert_eq!((game.value("Health"), game.value("Armor")), (70.0, 0.0));
    let readiness = game
        .state()
        .readiness(game.world.content(), game.id("Cure"));
    assert_eq!(readiness.time_left(game.world.now()), Span::from_secs(6.0));
}

#[test]
fn an_ability_whose_steps_changed_is_cancelled_and_cleans_up() {
    for (old, new) in [
        ("\"commit\",", "\"commit\", { wait = 1 },"),
        ("wait = 2", "wait = 3"),
        ("apply = \"Heal\"", "apply = \"Guard\""),
    ] {
        let mut game = mending();
        assert_eq!(
            game.patch(&edited(old, new)),
            ["the ability `Mend` was cancelled, as its steps have changed"]
        );
        game.wait(5.0);
        assert_eq!(
            (game.value("Health"), game.value("Armor"), game.tags()),
            (45.0, 0.0, vec!["Undead"])
        );
    }
}

#[test]
fn a_cancelled_dash_stops() {
    let mut game = Solo::new(GAME);
    game.activate("Dash");
    assert_eq!(
        game.patch(&edited("duration = 5 }]", "duration = 6 }]"))
            .len(),
        1
    );
    assert!(game.state().motion_at(game.world.now()).is_none());
}

#[test]
fn other_changes_to_an_ability_leave_it_running() {
    let mut game = mending();
    assert_eq!(
        game.patch(&edited(
            "[\"Casting\"]\ncooldown = 8",
            "[\"Holy\"]\ncooldown = 9"
        )),
        NOTHING
    );
    assert_eq!(game.tags(), ["Holy", "Undead"]);
    game.wait(1.0);
    assert_eq!((game.value("Health"), game.tags()), (70.0, vec!["Undead"]));
}

#[test]
fn a_deleted_ability_takes_its_tags_and_loans_with_it() {
    let mut game = mending();
    assert_eq!(
        game.patch(&edited("Mend", "Other")),
        [
            "the ability `Mend` no longer exists",
            "the effect `Plated` ended, as the zone or ability that held it is not there"
        ]
    );
    assert_eq!((game.value("Armor"), game.tags()), (0.0, vec!["Undead"]));
}

#[test]
fn everything_that_no_longer_exists_is_reported() {
    let mut game = Solo::new(GAME);
    game.world.space_mut().place(game.hero, Vector::ZERO, 0.5);
    let swamp = Zone::new(
        game.world.content(),
        game.id("Swamp"),
        Vector::ZERO,
        game.world.now(),
    );
    game.world.add_zone(swamp.unwrap()).unwrap();
    game.with("Gun", |hero, gun| hero.give_item(gun));
    game.apply("Poison");
    game.activate("Shoot");
    game.wait(1.0);
    assert_eq!(game.world.projectiles().len(), 1);

    let mut report = game.patch("attributes.Health = 1");
    report.sort();
    let gone = [
        "ability `Dash`",
        "ability `Mend`",
        "ability `Shoot`",
        "archetype `Hero`",
        "attribute `Ammo`",
        "attribute `Armor`",
        "effect `Plated`",
        "effect `Poison`",
        "effect `Thick`",
        "item `Gun`",
        "projectile `Bolt`",
        "tag `Undead`",
        "zone `Swamp`",
    ];
    assert_eq!(
        report,
        gone.map(|what| format!("the {what} no longer exists"))
    );
    assert_eq!(game.value("Health"), 49.0);
}

#[test]
fn an_actor_outlives_its_archetype_and_gains_nothing_by_it() {
    let mut game = mending();
    let without = edited("archetypes.Hero", "archetypes.Other");
    assert_eq!(
        game.patch(&without),
        ["the archetype `Hero` no longer exists"]
    );
    assert_eq!(game.patch(&without), NOTHING);
    game.wait(1.0);
    assert_eq!(
        (game.value("Health"), game.abilities(), game.tags()),
        (70.0, vec!["Mend", "Dash"], vec!["Undead"])
    );
    assert_eq!(game.state().attributes().len(), 2);
}

#[test]
fn new_numbers_and_bounds_reach_what_is_running() {
    let mut game = Solo::new(GAME);
    (0..4).for_each(|_| game.apply("Guard"));
    game.apply("Poison");
    let patched = edited("add = 10 }", "add = 12 }").replace("limit = 5", "limit = 3");
    let patched = patched
        .replace("max = 100", "max = 40")
        .replace("period = 1", "period = 0.5");
    assert_eq!(
        game.patch(&patched),
        ["the effect `Guard` lost the stacks above its limit"]
    );
    assert_eq!((game.value("Armor"), game.value("Health")), (36.0, 40.0));
    game.wait(20.0);
    assert_eq!((game.value("Armor"), game.value("Health")), (0.0, 20.0));
}

#[test]
fn an_effect_may_change_its_nature() {
    let mut game = Solo::new(GAME);
    ["Guard", "Plated", "Thick"]
        .into_iter()
        .for_each(|effect| game.apply(effect));
    let patched = edited(
        "Guard = { duration = 10",
        "Guard = { duration = \"infinite\"",
    )
    .replace(
        "Plated = { duration = \"infinite\"",
        "Plated = { duration = 2",
    )
    .replace("Thick = { duration = \"infinite\",", "Thick = {");
    assert_eq!(
        game.patch(&patched),
        ["the effect `Thick` was left out, as it is instant now"]
    );
    assert_eq!(game.value("Armor"), 110.0);
    game.wait(60.0);
    assert_eq!(game.value("Armor"), 10.0);
}

#[test]
fn modifiers_that_would_now_feed_on_themselves_go() {
    let mut game = Solo::new(GAME);
    game.apply("Plated");
    let report = game.patch(&edited("add = 100 }", "add = \"Armor + 1\" }"));
    assert_eq!(
        report,
        ["the effect `Plated` was removed, as its modifiers would depend on themselves"]
    );
    assert_eq!(game.value("Armor"), 0.0);
}

#[test]
fn an_archetype_gives_what_it_has_gained_and_takes_what_it_has_lost() {
    let mut game = Solo::new(GAME);
    let patched = edited("Armor = 0 }", "Armor = 0, Luck = \"Health / 10\" }")
        .replace(
            "tags = [\"Undead\"]",
            "tags = [\"Holy\"]\neffects = [\"Thick\"]",
        )
        .replace("[\"Mend\", \"Dash\"]", "[\"Shoot\", \"Mend\"]");
    let taken = |what| format!("the {what} was taken away, as what gave it no longer does");
    assert_eq!(
        game.patch(&patched),
        ["tag `Undead`", "ability `Dash`"].map(taken)
    );
    assert_eq!((game.value("Luck"), game.value("Armor")), (5.0, 1000.0));
    assert_eq!(
        (game.abilities(), game.tags()),
        (vec!["Mend", "Shoot"], vec!["Holy"])
    );

    assert_eq!(
        game.patch(GAME),
        [
            "attribute `Luck`",
            "tag `Holy`",
            "ability `Shoot`",
            "effect `Thick`"
        ]
        .map(taken)
    );
    assert_eq!(
        (game.value("Armor"), game.abilities()),
        (0.0, vec!["Mend", "Dash"])
    );
}

#[test]
fn what_was_lost_in_play_stays_lost() {
    let mut game = Solo::new(GAME);
    let dash = game.state().abilities()[1].handle();
    game.with("Dash", |hero, _: AbilityId| hero.revoke(dash));
    game.with("Undead", |hero, tag| hero.remove_tag(tag));
    game.with("Gun", |hero, gun| hero.give_item(gun));
    game.with("Plated", |hero, effect: EffectId| {
        hero.remove_effect(effect)
    });
    assert_eq!(game.patch(&edited("Luck = 7", "Luck = 8")), NOTHING);
    assert_eq!(
        (game.abilities(), game.tags(), game.value("Armor")),
        (vec!["Mend", "Shoot"], vec!["Shiny"], 0.0)
    );
}

#[test]
fn an_equipped_item_follows_its_definition() {
    let mut game = Solo::new(GAME);
    for item in ["Gun", "Hat"] {
        game.with(item, |hero, item| hero.give_item(item));
    }
    game.with("Ammo", |hero, ammo| hero.set_base(ammo, 2.0));
    let patched =
        edited("effects = [\"Plated\"]", "effects = [\"Thick\"]").replace("\"Head\"", "\"Hand\"");
    assert_eq!(
        game.patch(&patched),
        [
            "the effect `Plated` was taken away, as what gave it no longer does",
            "the item `Hat` was stowed, as its slot is taken"
        ]
    );
    assert_eq!((game.value("Armor"), game.value("Ammo")), (1000.0, 2.0));
    game.with("Gun", |hero, gun| hero.take_item(gun));
    assert_eq!(
        (game.value("Armor"), game.abilities(), game.tags()),
        (0.0, vec!["Mend", "Dash"], vec!["Undead"])
    );
}

#[test]
fn two_arms_that_become_one_are_a_change_of_steps() {
    let content = |arms: &str| {
        format!(
            "abilities.Cast.steps = [{{ parallel = {arms} }}]\narchetypes.Hero.abilities = 'Cast'"
        )
    };
    let mut game = Solo::new(&content("[[{ wait = 1 }], [{ wait = 2 }]]"));
    game.activate("Cast");
    assert_eq!(
        game.patch(&content("[{ wait = 1 }, { wait = 2 }]")),
        [""; 0]
    );
    let losses = game.patch(&content("[[{ wait = 1 }, { wait = 2 }]]"));
    assert_eq!((losses.len(), game.state().runs().len()), (1, 0));
}
