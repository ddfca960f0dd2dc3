//! An actor saved alone, and restored in another world at another time.

use gasworks::save::{Encoding, Save, SaveError};
use gasworks::{ActorId, ArchetypeId, Content, Span, Vector, World, Zone};

use crate::{Solo, json, lines, through};

const GAME: &str = r#"
attributes = { Health = 100, Power = 10, Armor = 0 }
[effects]
Poison = { duration = 4, period = 1, execute_on_apply = false, modifiers = [{ attribute = "Health", add = "-source.Power" }] }
Bond = { duration = "infinite", modifiers = [{ attribute = "Armor", add = "live(source.Power)" }] }
Shelter = { duration = "infinite", modifiers = [{ attribute = "Armor", add = 500 }] }
Pulse = { duration = "infinite", period = "1 / level" }
Heal = { modifiers = [{ attribute = "Health", add = 7 }] }
[abilities.Mend]
cooldown = 5
charges = 2
steps = ["commit", { wait = 2 }, { apply = "Heal" }]
[zones]
Camp = { radius = 3, effects = ["Shelter"] }
[archetypes.Hero]
attributes = { Health = 100, Power = 10, Armor = 0 }
abilities = ["Mend"]
"#;

fn spawn(game: &mut Solo) -> ActorId {
    game.world.spawn(game.id::<ArchetypeId>("Hero")).unwrap()
}

/// From a second actor to the hero.
fn afflict(game: &mut Solo, effect: &str) -> ActorId {
    let (source, effect) = (spawn(game), game.id(effect));
    let spec = game.world.actor_mut(source).spec(effect).unwrap();
    game.world.actor_mut(game.hero).apply_spec(spec).unwrap();
    source
}

/// A world that is older, and whose first ids are taken.
fn elsewhere() -> Solo {
    let mut game = Solo::new(GAME);
    spawn(&mut game);
    game.wait(1000.3);
    game
}

fn arrive(save: &Save) -> (Solo, Vec<String>) {
    let mut game = elsewhere();
    let added = game
        .world
        .add_saved(&through(Encoding::Binary, save))
        .unwrap();
    game.hero = added.actors[0];
    (game, lines(&added.report))
}

#[test]
fn its_timers_go_on_from_where_they_were() {
    let mut home = Solo::new(GAME);
    afflict(&mut home, "Poison");
    home.activate("Mend");
    home.wait(1.5);
    let (mut away, report) = arrive(&home.world.save_actor(home.hero).unwrap());
    assert_eq!((report.len(), away.world.actors().count()), (0, 3));

    let mut seen = Vec::new();
    for _ in 0..8 {
        let state = [&mut home, &mut away].map(|game| {
            game.wait(0.5);
            (
                game.value("Health"),
                game.state()
                    .readiness(game.world.content(), game.id("Mend"))
                    .charges,
            )
        });
        assert_eq!(state[0], state[1]);
        seen.push(state[1]);
    }
    assert_eq!((seen[0], seen[7]), ((87.0, 1), (67.0, 2)));
}

#[test]
fn a_stranger_with_the_id_of_its_old_source_is_not_taken_for_it() {
    let mut home = Solo::new(GAME);
    let source = afflict(&mut home, "Bond");
    let (mut away, _) = arrive(&home.world.save_actor(home.hero).unwrap());
    let (power, later) = (away.id("Power"), spawn(&mut away));
    for stranger in [source, later] {
        away.world
            .actor_mut(stranger)
            .set_base(power, 99.0)
            .unwrap();
    }
    assert_eq!(away.value("Armor"), 10.0);
    assert!(
        away.world
            .actor(away.state().effects()[0].spec().source().unwrap())
            .is_none()
    );
}

#[test]
fn actors_that_arrive_together_stay_linked() {
    let mut home = Solo::new(GAME);
    afflict(&mut home, "Bond");
    let mut away = elsewhere();
    let (added, power) = (
        away.world.add_saved(&home.world.save()).unwrap(),
        away.id("Power"),
    );
    away.world
        .actor_mut(added.actors[1])
        .set_base(power, 25.0)
        .unwrap();
    away.hero = added.actors[0];
    assert_eq!(away.value("Armor"), 25.0);
}

#[test]
fn it_cannot_carry_an_aura_away() {
    let mut home = Solo::new(GAME);
    home.world.space_mut().place(home.hero, Vector::ZERO, 0.5);
    let camp = Zone::new(
        home.world.content(),
        home.id("Camp"),
        Vector::ZERO,
        home.world.now(),
    );
    home.world.add_zone(camp.unwrap()).unwrap();
    home.wait(1.0);
    assert_eq!(home.value("Armor"), 500.0);
    let (away, report) = arrive(&home.world.save_actor(home.hero).unwrap());
    assert_eq!(
        report,
        ["actor 2v1: the effect `Shelter` ended, as the zone or ability that held it is not there"]
    );
    assert_eq!(away.value("Armor"), 0.0);
}

#[test]
fn it_holds_no_seed_and_is_no_world() {
    let content = Content::from_toml(GAME).unwrap();
    let mut world = World::new(content.clone(), 0x5ec2_e75e_c2e7);
    let hero = world
        .spawn(content.find::<ArchetypeId>("Hero").unwrap())
        .unwrap();
    let (whole, alone) = (world.save(), world.save_actor(hero).unwrap());
    assert!(json(&whole).contains("5ec2e75ec2e7") && !whole.is_character());
    assert!(!json(&alone).contains("5ec2e75ec2e7") && alone.is_character());
    assert!(matches!(
        World::load(content, &alone),
        Err(SaveError::NotAWorld)
    ));
}

#[test]
fn content_overrules_the_numbers_that_it_claims() {
    let mut home = Solo::new(GAME);
    home.apply("Shelter");
    let forged = json(&home.world.save_actor(home.hero).unwrap()).replace("500.0", "9000.0");
    let forged = Save::from_bytes(forged.as_bytes()).unwrap();
    assert_eq!(forged.summary().actors[0].attributes["Armor"], 9000.0);
    assert_eq!(arrive(&forged).0.value("Armor"), 500.0);
}

#[test]
fn one_that_would_swamp_the_world_with_ticks_is_refused_and_changes_nothing() {
    let mut home = Solo::new(GAME);
    (0..3).for_each(|_| home.apply("Pulse"));
    let forged = json(&home.world.save_actor(home.hero).unwrap())
        .replace("\"period\": 1.0", "\"period\": 0");
    let mut away = elsewhere();
    let before = away.world.state();
    let error = away
        .world
        .add_saved(&Save::from_bytes(forged.as_bytes()).unwrap())
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        "the save is corrupt: an actor's effects would tick over 20000 times a second"
    );
    assert_eq!(away.world.state(), before);
    away.world.advance(Span::SECOND);
}

#[test]
fn it_cannot_run_an_ability_that_it_has_not_got() {
    let mut home = Solo::new(GAME);
    home.activate("Mend");
    let mut forged: serde_json::Value =
        serde_json::from_str(&json(&home.world.save_actor(home.hero).unwrap())).unwrap();
    forged["actors"][0]["runs"][0]["grant"] = "1".into();
    let (away, report) = arrive(&Save::from_bytes(forged.to_string().as_bytes()).unwrap());
    assert_eq!((away.state().runs().len(), report.len()), (0, 1));
}
