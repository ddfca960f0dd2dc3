//! Handing each actor's input to its abilities.

use bevy::ecs::change_detection::Tick;
use bevy::ecs::system::SystemChangeTick;
use bevy::prelude::*;

use crate::base::clock::{Clock, Predicted, PredictedSystems};
use crate::base::input::{ActorInput, LocalPlayers, apply_frame, sample_frame};
use crate::simulation::gameplay::{Gameplay, OrWarn};
use crate::simulation::space::locate_bodies;
use crate::simulation::tick::advance;

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(
        Predicted,
        control
            .in_set(PredictedSystems::Abilities)
            .after(locate_bodies)
            .before(advance),
    );
}

pub(crate) fn apply_local_input(world: &mut World) {
    if let Some(player) = world.resource::<LocalPlayers>().newest() {
        let frame = sample_frame(world);
        apply_frame(world, player, &frame);
    }
}

fn control(
    mut gameplay: Gameplay,
    inputs: Query<(Entity, Ref<ActorInput>)>,
    (clock, ticks): (Res<Clock>, SystemChangeTick),
    mut changed: Local<Vec<Entity>>,
) {
    find_changed(&inputs, ticks, &mut changed);
    // One player's press may meet another's reaction, so all must be seeing rightly by then.
    let (_, host) = gameplay.split();
    if host.surroundings.bodies.rewind().is_some() {
        for (entity, input) in inputs.iter_many(&changed) {
            let seen = input.seen().map(|it| it.map(|tick| clock.time_at(tick)));
            host.set_seen_instant(entity, seen);
        }
    }
    for (entity, input) in inputs.iter_many(changed.drain(..)) {
        if let Some(mut actor) = gameplay.actor_mut(entity) {
            actor.control(**input).or_warn();
        }
    }
}

/// `Changed` takes the actors one at a time, which in an idle crowd is a tenth of the tick.
fn find_changed(
    inputs: &Query<(Entity, Ref<ActorInput>)>,
    ticks: SystemChangeTick,
    changed: &mut Vec<Entity>,
) {
    const CHUNK: usize = 64;
    let is_new = |tick: &Tick| tick.is_newer_than(ticks.last_run(), ticks.this_run());
    // A game may have a disabling component that is not stored in tables.
    let Ok(tables) = inputs.contiguous_iter() else {
        let inputs = inputs.iter().filter(|(_, input)| input.is_changed());
        return changed.extend(inputs.map(|(entity, _)| entity));
    };
    for (entities, inputs) in tables {
        let changes = inputs.changed_ticks_slice();
        for (entities, chunk) in entities.chunks(CHUNK).zip(changes.chunks(CHUNK)) {
            // Without an early exit, the compiler compares many at once.
            if chunk.iter().fold(false, |any, tick| any | is_new(tick)) {
                let rows = entities.iter().zip(chunk).filter(|(_, tick)| is_new(tick));
                changed.extend(rows.map(|(&entity, _)| entity));
            }
        }
    }
}
