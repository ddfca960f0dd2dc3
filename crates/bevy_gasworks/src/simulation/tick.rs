//! Running the ticks that are due, on the authority.

use bevy::ecs::schedule::ScheduleLabel;
use bevy::prelude::*;

use crate::base::actor::Abilities;
use crate::base::clock::{
    Authoritative, Clock, Predicted, PredictedSystems, RemoteInput, TickInput, TickSystems,
};
use crate::base::content::{Rules, Seed};
use crate::base::hook::run_hooks;
use crate::base::role::{Role, has_authority};
use crate::simulation::control::apply_local_input;
use crate::simulation::gameplay::Gameplay;
use crate::simulation::mind::TickCensus;
use crate::simulation::publish::publish_events;
use crate::simulation::shot::show_shots;
use crate::simulation::space::locate_newcomers;
use crate::simulation::summon::despawn_dismissed;

/// Keeps a frame of exactly one tick from rounding down to none.
const ROUNDING: f64 = 1e-4;

/// The [hook](crate::base::hook) for when the authority has run all of a tick that clients predict.
pub(crate) struct AfterPredicted;

/// For what follows the orders that the game's AI has just given.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct AfterTickInput;

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Predicted, advance.in_set(PredictedSystems::Abilities))
        .add_systems(
            Predicted,
            despawn_dismissed.after(PredictedSystems::Projectiles),
        )
        .add_systems(
            RunFixedMainLoop,
            (
                guard_rolls.run_if(resource_equals(Role::Server)),
                run_due_ticks.run_if(has_authority),
            )
                .chain()
                .in_set(TickSystems),
        );
}

pub(crate) fn advance(mut gameplay: Gameplay, clock: Res<Clock>) {
    let (rules, host) = gameplay.split();
    rules.advance_to(host, clock.now());
}

/// Guards the rolls once this machine has become a server, before any client has its actor.
fn guard_rolls(
    mut rules: ResMut<Rules>,
    mut seed: ResMut<Seed>,
    mut actors: Query<&mut Abilities>,
) {
    if !rules.are_rolls_guarded() {
        rules.set_rolls_guarded(true, actors.iter_mut().map(|it| &mut it.into_inner().0));
        // After a spell as a client, the clock starts from zero again. With the same seed, a player
        // could then repeat what was lucky on this server.
        seed.0 = seed.0.wrapping_add(1);
    }
}

fn run_due_ticks(world: &mut World) {
    let elapsed = world.resource::<Time<Virtual>>().delta_secs_f64();
    let mut clock = world.resource_mut::<Clock>();
    clock.overstep += elapsed * f64::from(clock.tick_rate());
    let due = (clock.overstep + ROUNDING).floor();
    clock.overstep -= due;
    for _ in 0..due as u32 {
        let mut clock = world.resource_mut::<Clock>();
        clock.real_ticks += 1;
        if !clock.paused {
            clock.tick = clock.tick + 1;
            run_tick(world);
        }
    }
}

pub(crate) fn gather_input(world: &mut World) {
    world.run_schedule(TickInput);
    world.run_schedule(AfterTickInput);
}

fn run_tick(world: &mut World) {
    locate_newcomers(world);
    *world.resource_mut::<TickCensus>() = TickCensus::default();
    gather_input(world);
    apply_local_input(world);
    world.run_schedule(RemoteInput);
    world.resource_mut::<Rules>().set_commands_predicted(true);
    world.run_schedule(Predicted);
    world.resource_mut::<Rules>().set_commands_predicted(false);
    run_hooks::<AfterPredicted>(world);
    publish_events(world);
    world.run_schedule(Authoritative);
    publish_events(world);
    show_shots(world);
}
