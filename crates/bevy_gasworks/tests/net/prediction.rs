//! The owner predicts all that follows from its own input, and is corrected only for the rest.

use bevy::prelude::*;
use bevy_gasworks::gasworks::{SimpleSpace, Vector, Wall};
use bevy_gasworks::prelude::*;

use crate::game::{Game, *};

#[test]
fn case_19_a_cost_shows_at_once_and_is_never_anything_else() {
    let mut game = Game::new();
    let mage = game.player(lag(200));

    game.at(mage).tap("Cast");
    let before = game.at(mage).resource::<Clock>().tick();
    while game.at(mage).resource::<Clock>().tick() == before {
        game.step();
    }
    assert_eq!(game.at(mage).value(mage.id, "Mana"), 90.0);
    assert_eq!(game.host().value(mage.id, "Mana"), 100.0);

    game.wait(1000);
    assert_eq!(game.host().value(mage.id, "Mana"), 90.0);
    assert_eq!(game.at(mage).values_heard(mage.id, "Mana"), [90.0]);
    game.assert_converged();
}

#[test]
fn case_51_a_client_starts_only_predicted_abilities_that_have_an_input() {
    let mut game = Game::new();
    let player = game.player(lag(200));
    let running = |world: &World| {
        let system = world.actor(player.id).system().unwrap();
        ["Stance", "Unbound", "Decree"].map(|ability| system.is_running(id(ability)))
    };

    ["Stance", "Decree"]
        .into_iter()
        .for_each(|input| game.at(player).tap(input));
    game.wait(50);
    assert_eq!(running(game.at(player)), [true, false, false]);

    game.wait(1000);
    assert_eq!(running(game.host()), [true, false, true]);
    assert_eq!(game.at(player).activations(player.id, "Decree"), 0);
    game.assert_converged();
}

#[test]
fn a_refused_cast_gives_the_mana_back() {
    let mut game = Game::new();
    let mage = game.player(lag(200));

    // The stun lands on the server before the mage hears of it.
    game.host().apply("Stun", mage.id);
    game.at(mage).tap("Cast");
    game.wait(50);
    assert_eq!(game.at(mage).value(mage.id, "Mana"), 90.0);

    game.wait(2000);
    assert_eq!(game.at(mage).values_heard(mage.id, "Mana"), [90.0, 100.0]);
    assert_eq!(game.corrections(mage).len(), 1);
    game.assert_converged();
}

/// How many shots the server and the client each count.
fn shots(input: &str, faults: Faults, held_for: u64) -> (usize, usize) {
    let mut game = Game::new();
    let player = game.player(faults);
    game.at(player).hold(input);
    game.wait(held_for);
    game.at(player).release(input);
    game.wait(1000);
    let on_server = game.host().activations(player.id, input);
    (on_server, game.at(player).activations(player.id, input))
}

#[test]
fn u4_lag_does_not_change_the_number_of_shots() {
    assert_eq!(shots("Heavy", lag(0), 9750), (20, 20));
    assert_eq!(shots("Heavy", lag(200), 9750), (20, 20));
}

#[test]
fn a_held_button_fires_as_often_on_a_bad_link_as_on_a_perfect_one() {
    let (perfect, _) = shots("Fire", lag(0), 60_000);
    let (bad, predicted) = shots("Fire", lag(250).loss(0.05), 60_000);
    assert!(perfect.abs_diff(600) <= 2, "{perfect}");
    assert!(
        bad.abs_diff(perfect) * 100 <= perfect,
        "{bad} against {perfect}"
    );
    assert_eq!(predicted, bad);
}

#[test]
fn u5_replaying_every_tick_does_not_hasten_a_cooldown() {
    let mut game = Game::new();
    let player = game.player(lag(200));
    game.force_rollback(player.client);

    game.at(player).hold("Ultimate");
    game.wait(5500);

    let events = game.at(player).heard::<ActorEvent>().iter();
    let starts = events.filter(|event| matches!(event.kind, EventKind::AbilityActivated { .. }));
    let times: Vec<_> = starts.map(|event| event.at).collect();
    assert_eq!(times.len(), 2);
    assert_eq!(times[1] - times[0], Span::SECOND * 5);
    assert_eq!(game.nondeterminism(player.client), None);
}

#[test]
fn an_undisturbed_player_is_never_corrected() {
    for faults in [lag(0), lag(250), lag(150).jitter(ms(20)).loss(0.05)] {
        let mut game = Game::new();
        let player = game.player(faults);
        game.host().apply("Slow", player.id);
        game.host().apply("Regeneration", player.id);
        game.wait(1000);
        assert_eq!(game.at(player).value(player.id, "Speed"), 3.0);
        let told_of_effects = game.corrections(player);

        for second in 0..20u8 {
            let at = game.at(player);
            at.walk(Quat::from_rotation_y(f32::from(second % 4) * 0.4) * Vec3::X);
            at.controls().set_held(id("Sprint"), second % 3 == 0);
            at.controls().set_held(id("Fire"), second % 2 == 0);
            at.tap("Dash");
            at.tap("Cast");
            game.wait(1000);
        }

        assert!(game.host().activations(player.id, "Dash") >= 10);
        assert!(
            game.host().position(player.id).x > 29.0,
            "it should have met the wall"
        );
        assert_eq!(game.at(player).value(player.id, "Speed"), 6.0);
        assert_eq!(game.corrections(player), told_of_effects);
        game.assert_converged();
    }
}

#[test]
fn damage_over_time_is_predicted_once_it_is_known() {
    let mut game = Game::new();
    let player = game.player(lag(200));
    game.host().apply("Burn", player.id);
    game.wait(6000);

    assert_eq!(game.corrections(player).len(), 1);
    let health = game.at(player).values_heard(player.id, "Health");
    assert_eq!(health, [95.0, 90.0, 85.0, 80.0, 75.0]);
}

#[test]
fn a_press_that_arrives_late_fires_once() {
    let mut game = Game::new();
    let player = game.player(lag(100));
    game.set_faults(player.client, lag(100).outage(ms(0), ms(500)));
    game.at(player).tap("Cast");
    game.wait(2000);

    assert_eq!(game.host().activations(player.id, "Cast"), 1);
    game.assert_converged();
}

#[test]
fn a_silent_player_stops_and_its_old_presses_never_fire() {
    let mut game = Game::new();
    let player = game.player(lag(100));
    game.at(player).walk(Vec3::NEG_X);
    game.wait(500);

    game.set_faults(player.client, lag(100).outage(ms(0), ms(3000)));
    game.at(player).tap("Cast");
    game.wait(600);
    let stopped_at = game.host().position(player.id);
    game.wait(2000);
    assert_eq!(game.host().position(player.id), stopped_at);

    game.wait(2000);
    assert!(game.host().position(player.id).x < stopped_at.x - 3.0);
    assert_eq!(game.host().activations(player.id, "Cast"), 0);
    game.assert_converged();
}

#[test]
fn a_jump_pressed_during_a_long_silence_is_not_made_after_it() {
    let mut game = Game::with(|app| {
        let mut floor = SimpleSpace::default();
        let corners = (Vector::new(-9.0, -2.0, -9.0), Vector::new(9.0, -1.0, 9.0));
        floor.add_wall(Wall::new(corners.0, corners.1));
        app.insert_resource(Scenery::new(floor));
    });
    let player = game.player(lag(100));
    let pawn = game.host().actor(player.id).avatar().unwrap();
    let mover = Mover::new(id("Speed")).gravity(20.0).jump(id("Cast"), 10.0);
    game.host().entity_mut(pawn).insert(mover);
    game.wait(1000);

    let mut jumps_after = |outage| {
        game.set_faults(player.client, lag(100).outage(ms(0), ms(outage)));
        game.at(player).tap("Cast");
        (0..40).any(|_| {
            game.wait(100);
            game.host().position(player.id).y > 0.0
        })
    };
    assert!(!jumps_after(3000));
    assert!(jumps_after(300));
}

#[test]
fn a_drifting_clock_is_kept_in_step() {
    for speed in [0.99, 1.01] {
        let mut game = Game::new();
        let player = game.player(lag(100));
        game.set_drift(player.client, speed);
        for turn in 0..60u8 {
            game.at(player)
                .walk(Quat::from_rotation_y(f32::from(turn)) * Vec3::X);
            game.wait(500);
        }
        let [server, client] = [
            game.host().resource::<Clock>().tick(),
            game.at(player).resource::<Clock>().tick(),
        ];
        assert!(
            (4..16).contains(&client.since(server)),
            "{client} against {server}"
        );
        assert_eq!(game.corrections(player), [""; 0]);
    }
}

#[test]
fn a_client_whose_frames_outlast_its_lead_still_plays() {
    for (round_trip, ticks_per_frame) in [(0, 6), (0, 12), (100, 20), (0, 45)] {
        let mut game = Game::new();
        let player = game.player(lag(round_trip));
        game.set_ticks_per_frame(player.client, ticks_per_frame);
        game.wait(5000);
        let corrected = game.corrections(player).len();
        for _ in 0..5 {
            game.at(player).tap("Heavy");
            game.wait(1000);
        }
        game.wait(1500);
        let case = format!("{round_trip} ms, {ticks_per_frame} ticks a frame");
        assert_eq!(game.host().activations(player.id, "Heavy"), 5, "{case}");
        // Past this, a packet no longer holds all the frames that are made at once.
        if ticks_per_frame <= 24 {
            assert_eq!(game.corrections(player).len(), corrected, "{case}");
        }
        game.assert_converged();
    }
}

#[test]
fn a_pause_freezes_every_machine_and_play_goes_on_after_it() {
    let mut game = Game::new();
    let player = game.player(lag(200));
    game.host().apply("Burn", player.id);
    game.at(player).walk(Vec3::NEG_X);
    game.wait(1500);

    game.set_paused(true);
    game.wait(8000);
    assert!(game.at(player).resource::<Clock>().is_paused());
    assert_eq!(game.at(player).value(player.id, "Health"), 95.0);
    assert_eq!(game.divergences(), []);

    game.set_paused(false);
    game.wait(5000);
    assert_eq!(game.at(player).value(player.id, "Health"), 75.0);
    game.assert_converged();
}
