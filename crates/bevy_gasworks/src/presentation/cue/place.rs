//! Where a cue is shown.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use gasworks::Span;

use crate::base::actor::AvatarOf;
use crate::base::body::{Body, Trail};
use crate::base::clock::Clock;
use crate::base::lookup::avatar_of;
use crate::presentation::kill_cam::Ghost;

/// How long after a pawn has gone a cue can still be shown where it was, as one for its death is.
const MEMORY: Span = Span::SECOND;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<LastSeen>()
        .add_observer(remember)
        .add_systems(Last, forget);
}

#[derive(Clone, Copy)]
pub(super) struct CuePlace {
    pub position: Vec3,
    pub facing: Vec3,
}

/// By the entity of the pawn's actor.
#[derive(Resource, Default)]
struct LastSeen(EntityHashMap<(CuePlace, gasworks::Time)>);

impl CuePlace {
    /// Where an actor's pawn, or a ghost, is drawn.
    pub fn of(world: &World, actor: Entity) -> Option<Self> {
        if let Some(ghost) = world.get::<Ghost>(actor) {
            let Body {
                position, facing, ..
            } = *ghost.body();
            return Some(Self { position, facing });
        }
        let pawn = world.get_entity(avatar_of(world, actor)?).ok()?;
        Some(Self::drawn(pawn.get()?, pawn.get()?, world.resource()))
    }

    /// The same, or where its last pawn has just been.
    pub fn last_known(world: &World, actor: Entity) -> Option<Self> {
        let last = || Some(world.resource::<LastSeen>().0.get(&actor)?.0);
        Self::of(world, actor).or_else(last)
    }

    fn drawn(body: &Body, trail: &Trail, clock: &Clock) -> Self {
        Self {
            position: trail.drawn(body, clock),
            facing: body.facing,
        }
    }
}

fn remember(
    remove: On<Remove, (Body, AvatarOf)>,
    pawns: Query<(&Body, &Trail, Option<&AvatarOf>), Without<crate::simulation::shot::Shot>>,
    clock: Res<Clock>,
    mut last: ResMut<LastSeen>,
) {
    if let Ok((body, trail, owner)) = pawns.get(remove.entity) {
        let actor = owner.map_or(remove.entity, |owner| owner.0);
        last.0
            .insert(actor, (CuePlace::drawn(body, trail, &clock), clock.now()));
    }
}

/// Joining a server sets the clock back.
fn forget(mut last: ResMut<LastSeen>, clock: Res<Clock>) {
    let recent = clock.now() - MEMORY..clock.now() + MEMORY;
    last.0.retain(|_, (_, at)| recent.contains(at));
}
