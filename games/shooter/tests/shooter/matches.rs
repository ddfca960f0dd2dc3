//! Whole matches between the server's bots.

use std::collections::BTreeSet;
use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_gasworks::prelude::*;
use gasworks_shell::Sample;
use gasworks_shell::commands::machine;
use gasworks_shell::matches::{Skill, Winner};
use shooter::game::Rules;

use crate::duel::rules;

const FRAMES_A_SECOND: u32 = 10;

/// Played alone, by a bot.
fn open(url: &str) -> App {
    let mut app = machine::headless(&rules(), Some(1), |app| {
        Rules::add_bot(app, 1, Skill::Normal)
    });
    let frame = Duration::from_secs(1) / FRAMES_A_SECOND;
    app.insert_resource(TimeUpdateStrategy::ManualDuration(frame));
    app.world_mut().travel(url);
    app
}

#[track_caller]
fn play_until(
    app: &mut App,
    most_seconds: u32,
    mut is_done: impl FnMut(&mut World) -> bool,
) -> bool {
    (0..most_seconds * FRAMES_A_SECOND).any(|_| {
        app.update();
        is_done(app.world_mut())
    })
}

fn has_a_winner(world: &mut World) -> bool {
    world.query::<&Winner>().iter(world).next().is_some()
}

fn best_team_score(app: &App) -> i32 {
    let game = GameState::of(app.world()).unwrap();
    game.team_score(Team(1)).max(game.team_score(Team(2)))
}

#[test]
fn the_content_has_no_warnings() {
    assert_eq!(rules().offer().content.warnings(), []);
}

#[test]
fn a_team_deathmatch_ends_at_its_score_limit() {
    let mut app = open("Works?game=TDM?score_limit=5");
    assert!(play_until(&mut app, 240, has_a_winner));
    assert!((5..=6).contains(&best_team_score(&app)));
}

#[test]
fn in_elimination_the_dead_wait_for_the_next_round() {
    let mut app = open("Works?game=Elim?score_limit=2");
    let mut fewest_pawns = usize::MAX;
    let is_over = play_until(&mut app, 400, |world| {
        let pawns = world
            .query_filtered::<(), (With<Avatar>, With<PlayerState>)>()
            .iter(world)
            .count();
        let round = GameState::of(world).and_then(GameState::round);
        if round.is_some_and(|it| it.number() == 1) {
            assert!(pawns <= fewest_pawns, "somebody has come back");
            fewest_pawns = pawns;
        }
        has_a_winner(world)
    });
    assert!(is_over && fewest_pawns <= 3);
    assert_eq!(best_team_score(&app), 2);
}

#[test]
fn bots_use_the_whole_level() {
    let places = [
        ("the north gallery", [-22.0, 4.5, -15.0], [22.0, 5.5, -10.0]),
        ("the south gallery", [-9.0, 4.5, 10.0], [9.0, 5.5, 15.0]),
        ("the bridge", [-1.5, 4.5, -3.0], [1.5, 5.5, 3.0]),
        (
            "the room behind the door",
            [-8.0, 0.0, 11.0],
            [8.0, 2.0, 15.0],
        ),
        ("a ramp", [11.0, 2.0, 11.5], [17.0, 4.0, 15.0]),
        ("the stairs", [19.0, 2.0, -10.0], [22.0, 4.0, 0.0]),
        ("the lift", [-9.0, 2.0, -9.5], [-7.0, 4.0, -7.5]),
        (
            "the air above the jump pad",
            [7.0, 5.5, -10.0],
            [9.0, 9.0, -5.0],
        ),
    ];
    let mut unvisited = BTreeSet::from(places.map(|(name, ..)| name));
    let mut app = open("Works?game=Endless?bots=6");
    play_until(&mut app, 900, |world| {
        for body in world.query_filtered::<&Body, With<Mover>>().iter(world) {
            for (name, low, high) in places {
                if body.position.clamp(low.into(), high.into()) == body.position {
                    unvisited.remove(name);
                }
            }
        }
        unvisited.is_empty()
    });
    assert_eq!(unvisited, BTreeSet::new());
}
