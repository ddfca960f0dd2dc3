//! Each correction has its cause, and one that has none is caught.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use gasworks::native::Calculation;
use gasworks::prediction::Influence;
use gasworks::{Content, Context, Natives, NewActor, Span, Time, Vector, Wall, Zone};

use crate::{GAME, Game, Player, lag, room};

/// The causes of a player's corrections, in a match in which nothing goes wrong.
fn causes(play: impl FnOnce(&mut Game, Player)) -> Vec<Influence> {
    let mut game = Game::new(0);
    let player = game.player([0.0, 0.0], lag(150));
    play(&mut game, player);
    game.wait(1500);
    let corrections = game
        .harness
        .client(player.client)
        .audit()
        .corrections
        .clone();
    assert_eq!(game.finish(), [""; 0]);
    let all = Influence::ALL.into_iter();
    all.filter(|&it| corrections.caused_by(it) > 0).collect()
}

fn walk_into(zone: &'static str) -> impl FnOnce(&mut Game, Player) {
    move |game, player| {
        let place = Vector::new(4.0, 0.5, 0.0);
        let zone = Zone::new(&game.content, game.id(zone), place, Time::ZERO).unwrap();
        game.world().add_zone(zone).unwrap();
        game.walk(player, [1.0, 0.0]);
    }
}

#[test]
fn another_actor_explains_its_stun_and_the_steps_that_were_not_taken() {
    let stunned = causes(|game, player| {
        let bully = game.player([2.0, 0.0], lag(0));
        game.walk(player, [0.0, 1.0]);
        game.tap(bully, "Bash");
    });
    assert_eq!(stunned, [Influence::OtherActor]);
}

#[test]
fn a_press_is_another_actors_doing_whichever_player_joined_first() {
    let mut game = Game::new(0);
    let [bully, victim] = [0.0, 2.0].map(|x| game.player([x, 0.0], lag(150)));
    game.tap(bully, "Bash");
    game.wait(1000);
    let corrections = &game.harness.client(victim.client).audit().corrections;
    assert_eq!(
        (
            corrections.total(),
            corrections.caused_by(Influence::OtherActor)
        ),
        (1, 1)
    );
}

#[test]
fn a_projectile_that_meets_an_actor_out_of_its_shooters_sight_is_explained() {
    for (is_hidden, expected) in [(false, &[][..]), (true, &[Influence::OtherActor])] {
        let met = causes(|game, player| {
            let other = game.spawn([6.0, 0.0]);
            game.set_tag(other, "State.Stealth", is_hidden);
            game.wait(500);
            game.tap(player, "Fire");
        });
        assert_eq!(met, expected);
    }
}

#[test]
fn a_blast_from_an_actor_is_explained_where_one_from_the_wall_behind_it_was_predicted() {
    for x in [8.0, 8.1, 8.2] {
        let mut game = Game::new(0);
        let player = game.player([x, 0.0], lag(150));
        let dummy = game.world().spawn(NewActor::default()).unwrap();
        let in_wall = Vector::new(10.45, 0.5, 0.0);
        game.world().space_mut().place(dummy, in_wall, 0.5);
        game.tap(player, "Fire");
        game.wait(1500);
        assert!(game.values(player, "Health")[1] < 100.0);
        assert_eq!(game.finish(), [""; 0]);
    }
}

#[test]
fn pickups_and_zones_are_told_apart() {
    let healed = causes(|game, player| {
        let health = game.id("Health");
        game.world()
            .actor_mut(player.actor)
            .set_base(health, 50.0)
            .unwrap();
        walk_into("Potion")(game, player);
    });
    assert_eq!(healed, [Influence::Pickup, Influence::Command]);
    assert_eq!(causes(walk_into("Swamp")), [Influence::Zone]);
}

#[test]
fn a_server_only_ability_is_explained() {
    let dug = causes(|game, player| game.tap(player, "Dig"));
    assert_eq!(dug, [Influence::ServerOnlyAbility]);
}

#[test]
fn input_that_an_outage_swallows_is_explained() {
    let cut_off = causes(|game, player| {
        let outage = lag(150).outage(Duration::ZERO, Duration::from_millis(700));
        game.harness.set_faults(player.client, outage);
        game.walk(player, [1.0, 0.0]);
    });
    assert_eq!(cut_off, [Influence::LateInput]);
}

#[test]
fn a_wall_that_only_the_server_has_is_caught_although_the_client_converges() {
    let mut game = Game::new(0);
    let player = game.player([0.0, 0.0], lag(150));
    let wall = Wall::new([2.0, 0.0, -5.0].into(), [3.0, 5.0, 5.0].into());
    game.world().space_mut().add_wall(wall);
    game.walk(player, [1.0, 0.0]);
    game.wait(1000);

    let outcome = game.harness.finish();
    assert_eq!(outcome.diverged, 0);
    assert_eq!(
        outcome.corrections.unexplained(),
        outcome.corrections.total()
    );
    let what = &outcome.failures[0].what;
    assert!(
        what.contains("the body") && what.contains("`pawn.body.position[0]`"),
        "{what}"
    );
}

/// Reads a number that no state holds, and so no log.
#[derive(Clone)]
struct Bonus(Arc<AtomicU32>);

impl Calculation for Bonus {
    fn calculate(&self, _: &mut Context, _: &[f32]) -> f32 {
        self.0.load(Ordering::Relaxed) as f32
    }
}

fn game_with_a_secret_speed() -> (Game, Arc<AtomicU32>) {
    let bonus = Arc::new(AtomicU32::new(0));
    let native = Bonus(bonus.clone());
    let natives = Natives::default().calculation("Bonus", move |_| Ok(native.clone()));
    let more = r#"
        [effects.Pace]
        duration = "infinite"
        period = 0.05
        modifiers = [{ attribute = "Speed", override = "6 + Bonus()" }]

        [effects.Scratch]
        modifiers = [{ attribute = "Gold", add = 1 }]
    "#;
    let builder = Content::builder().natives(natives).toml("game.toml", GAME);
    let content = builder.toml("more.toml", more).build().unwrap();
    (Game::of(0, room(&content)), bonus)
}

#[test]
fn a_speed_that_changes_behind_the_logs_back_is_caught_among_honest_hits() {
    for secret_bonus in [0, 3] {
        let (mut game, bonus) = game_with_a_secret_speed();
        let player = game.player([0.0, 0.0], lag(150));
        let (pace, pay) = (game.id("Pace"), game.id("Scratch"));
        game.world().actor_mut(player.actor).apply(pace).unwrap();
        for _ in 0..60 {
            game.harness.step_clients(|_, _, _| {});
            bonus.store(secret_bonus, Ordering::Relaxed);
            // Every tick has an honest cause, which comes after the change of speed.
            let almost_next = game.world().now() + Span::per_tick(61);
            game.harness.server_mut().advance_within_tick(almost_next);
            game.world().actor_mut(player.actor).apply(pay).unwrap();
            game.harness.step_server();
            bonus.store(0, Ordering::Relaxed);
        }
        let failures = game.finish();
        assert_eq!(failures.is_empty(), secret_bonus == 0, "{failures:?}");
        assert!(
            failures
                .iter()
                .all(|it| it.contains("the attribute `Speed`")),
            "{failures:?}"
        );
    }
}

#[test]
fn a_client_that_changes_its_own_state_is_caught() {
    let mut game = Game::new(0);
    let player = game.player([0.0, 0.0], lag(150));
    let client = game.harness.client(player.client);
    client
        .world_mut()
        .space_mut()
        .place(player.actor, Vector::new(3.0, 0.6, 0.0), 0.5);
    game.wait(1000);
    let failures = game.finish();
    assert!(failures[0].contains("does not repeat"), "{failures:?}");
}

#[test]
fn a_stun_between_two_shots_of_one_tick_explains_the_missing_shot() {
    let content = Content::from_toml(
        r#"
        tags = { Firing = "", Stunned = "" }
        attributes.Bullets = 100
        effects.Stun = { duration = 1, grants_tags = ["Stunned"] }

        [abilities.Fire]
        input = "Fire"
        repeat_while_held = true
        cost = { Bullets = 1 }
        cooldown = 0.1
        blocked_by = ["Stunned"]
        grants_tags = ["Firing"]
        steps = ["commit", { wait = 0.095 }]
        "#,
    );
    let mut world = gasworks::World::new(content.unwrap(), 1);
    let actor = world.spawn(NewActor::default()).unwrap();
    let mut game = Game::of(1, world);
    let (fire, firing, stun) = (game.id("Fire"), game.id("Firing"), game.id("Stun"));
    let client = game.harness.join(Some(actor), lag(100));
    game.wait(1500);
    game.harness.client(client).controls_mut().press(fire);
    game.wait(500);

    let step = Span::per_tick(60);
    let is_between_shots = (0..6).any(|_| {
        game.harness.step();
        let late = game.world().now() + step - Span::from_secs(0.002);
        game.harness.server_mut().advance_within_tick(late);
        let world = game.world();
        !world.actor(actor).unwrap().has_tag(world.content(), firing)
    });
    assert!(is_between_shots);
    game.world().actor_mut(actor).apply(stun).unwrap();
    game.wait(500);
    assert_eq!(game.finish(), [""; 0]);
}
