//! The demo's and the simulation's checks hold, and fail when a fault is planted.

use std::process::ExitCode;
use std::sync::atomic::{AtomicU32, Ordering};

use arena::game::Rules;
use bevy::ecs::message::MessageCursor;
use bevy::prelude::*;
use bevy_gasworks::gasworks::Error;
use bevy_gasworks::gasworks::Natives;
use bevy_gasworks::gasworks::native::{Progress, Step, StepContext};
use bevy_gasworks::prelude::*;
use bevy_gasworks::testing::{Finding, Outcome};
use clap::Parser;
use gasworks_shell::commands::{Console, demo, netsim};
use gasworks_shell::matches::Score;

use crate::content::edited_files;
use crate::solo::rules;

#[track_caller]
fn assert_demo_notices(field: &str, plant: impl Fn(&mut App)) {
    let options = demo::Options::parse_from("demo --clients 1 --seconds 0.5 --rtt 20".split(' '));
    let console = Console::new(true);
    let outcome = demo::run(&options, &rules(), &console, plant).unwrap();
    assert_eq!(console.conclude(&outcome).unwrap(), ExitCode::FAILURE);
    let json = serde_json::to_value(outcome).unwrap();
    assert_eq!(json["converged"], false);
    assert!(
        json["differences"][0].as_str().unwrap().contains(field),
        "{json}"
    );
}

#[test]
fn the_demo_fails_when_a_client_has_another_score() {
    let boast =
        |mut scores: Query<&mut Score>| scores.iter_mut().for_each(|mut score| score.kills = 99);
    assert_demo_notices("kills", |app| _ = app.add_systems(Last, boast));
}

#[test]
fn the_demo_fails_when_a_client_has_another_health() {
    fn ail(
        player: Single<Entity, With<LocalPlayer>>,
        content: Res<GameContent>,
        mut gameplay: Gameplay,
    ) {
        gameplay
            .actor_mut(*player)
            .unwrap()
            .set_base(content.find("Health").unwrap(), 12.5)
            .unwrap();
    }
    assert_demo_notices("attributes", |app| _ = app.add_systems(Last, ail));
}

fn simulate(
    seeds: u32,
    rules: &Rules,
    plant: impl Fn(&mut App) + Send + Sync + 'static,
) -> Outcome {
    let options =
        netsim::Options::parse_from(["netsim", "--seeds", &seeds.to_string(), "--seconds", "8"]);
    netsim::run(&options, rules, &Console::new(true), plant).unwrap()
}

#[test]
fn matches_on_bad_networks_converge_and_repeat_exactly() {
    let outcome = simulate(2, &rules(), |_| {});
    assert_eq!(outcome.failures, []);
    assert!(
        outcome.cues > 0 && outcome.deaths > 0 && outcome.leaves > 0 && outcome.joins > 6,
        "{outcome}"
    );
    assert_eq!(outcome, simulate(2, &rules(), |_| {}));
}

/// Keeps a count outside the state, so that a replay comes out otherwise.
struct Fickle(AttributeId, AtomicU32);

impl Step for Fickle {
    fn run(&self, step: &mut StepContext) -> Result<Progress, Error> {
        step.actor().set_base(
            self.0,
            (self.1.fetch_add(1, Ordering::Relaxed) % 100) as f32,
        )?;
        Ok(Progress::Done)
    }
}

#[test]
fn a_nondeterministic_step_is_caught() {
    let cast = "{ cue = \"GameplayCue.Cast.Bolt\" },";
    let natives = Natives::default().step("Fickle", |content| {
        Ok(Fickle(content.find("Mana")?, AtomicU32::new(0)))
    });
    let content = edited_files(cast, &format!("{cast} {{ native = \"Fickle\" }},"))
        .natives(natives)
        .build()
        .unwrap();
    let outcome = simulate(2, &Rules::new(content).unwrap(), |_| {});
    let names_it = |finding: &Finding| finding.what.contains("`abilities.attributes.Mana.base`");
    assert!(
        outcome.corrections.unexplained() > 0 && outcome.failures.iter().any(names_it),
        "{outcome:?}"
    );
}

/// Makes clients' handlers get each cue of one kind twice.
fn echo(kind: CueKind) -> impl Fn(&mut App) {
    let system = move |mut events: ResMut<Messages<ActorEvent>>,
                       mut cursor: Local<MessageCursor<ActorEvent>>| {
        let wanted =
            |event: &&ActorEvent| matches!(&event.kind, EventKind::Cue(cue) if cue.kind == kind);
        let again: Vec<_> = cursor.read(&events).filter(wanted).cloned().collect();
        events.write_batch(again);
        cursor.clear(&events);
    };
    move |app| _ = app.add_systems(Update, system.run_if(not(has_authority)))
}

#[test]
fn a_cue_that_plays_twice_is_caught() {
    let outcome = simulate(1, &rules(), echo(CueKind::Executed));
    assert!(
        outcome.duplicate_cues > outcome.cues / 4 && outcome.stuck_cues == 0,
        "{outcome}"
    );
}

#[test]
fn a_loop_that_is_left_playing_is_caught() {
    // A single match may end with no client that has seen a loop.
    let outcome = simulate(3, &rules(), echo(CueKind::WhileActive));
    assert!(
        outcome.stuck_cues > 0 && outcome.duplicate_cues == 0,
        "{outcome}"
    );
}

#[test]
fn a_panic_is_counted_with_its_seed() {
    let outcome = simulate(2, &rules(), |_| panic!("planted"));
    assert_eq!((outcome.panics, outcome.failures[1].seed), (2, 1));
    assert_eq!(outcome.failures[1].what, "panicked: planted");
}
