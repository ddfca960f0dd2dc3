//! The lifts and doors of the map.

use bevy::prelude::*;
use gasworks::{Map, PlatformId, PlatformOffsets, Span};

use crate::base::body::ToVec3;
use crate::base::clock::{Clock, Predicted, PredictedSystems, TickSystems};
use crate::base::content::Rules;
use crate::base::input::LocalPlayer;
use crate::simulation::smoothing::PlaceTransforms;
use crate::simulation::space::{Bodies, DrawnActors, Pawns, record_bodies};

pub(crate) fn plugin(app: &mut App) {
    let has_any = |platforms: Res<Platforms>| !platforms.is_empty();
    app.init_resource::<Platforms>()
        .add_systems(
            Predicted,
            (
                move_platforms
                    .after(PredictedSystems::Abilities)
                    .before(PredictedSystems::Movement),
                trigger_platforms
                    .after(PredictedSystems::Movement)
                    .before(record_bodies),
            )
                .distributive_run_if(has_any),
        )
        .add_systems(
            RunFixedMainLoop,
            place_transforms
                .run_if(has_any)
                .in_set(PlaceTransforms)
                .after(TickSystems)
                .in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
        );
}

/// The `platforms` of the loaded map, as of the last tick.
#[derive(Resource, Default, Deref)]
pub struct Platforms(pub(crate) gasworks::Platforms);

impl Platforms {
    /// Where to draw them in this frame: between the last two ticks, as the player's own pawn is.
    pub fn drawn(&self, clock: &Clock) -> PlatformOffsets {
        let behind = if clock.paused {
            0.0
        } else {
            1.0 - clock.overstep
        };
        self.offsets_at(clock.now() - Span::from_secs(clock.step().as_secs() * behind))
    }
}

/// On a player whose machine may not have the map yet, and so cannot predict its platforms.
#[derive(Component)]
pub(crate) struct AwaitsMap;

/// On a child of the [map's entity](crate::CurrentMap::entity), one for each platform. Its `Transform`
/// is how far that has moved, so make whatever shows the platform its child.
#[derive(Component, Clone, Copy, Debug, Deref)]
#[require(Transform)]
pub struct MovesWithPlatform(PlatformId);

/// Takes the platforms of a map in place of those that there are.
pub(crate) fn replace_platforms(world: &mut World, map: Option<(&Map, Entity)>) {
    let mut old = world.query_filtered::<Entity, With<MovesWithPlatform>>();
    for entity in old.iter(world).collect::<Vec<_>>() {
        world.despawn(entity);
    }
    let mut platforms = gasworks::Platforms::default();
    if let Some((map, parent)) = map {
        platforms = gasworks::Platforms::new(map, world.resource::<Clock>().now());
        for (id, platform) in platforms.iter() {
            let name = Name::new(platform.name().unwrap_or("Platform").to_owned());
            world.spawn((MovesWithPlatform(id), name, ChildOf(parent)));
        }
    }
    world.insert_resource(Platforms(platforms));
    share_platforms(world);
}

/// Tells whatever finds riders where the platforms are.
pub(crate) fn share_platforms(world: &mut World) {
    let offsets = world.resource::<Platforms>().offsets().clone();
    world
        .resource_mut::<Bodies>()
        .set_platforms(offsets.clone());
    world.resource_mut::<DrawnActors>().0.set_platforms(offsets);
}

fn move_platforms(world: &mut World) {
    let now = world.resource::<Clock>().now();
    world.resource_mut::<Platforms>().0.move_to(now);
    share_platforms(world);
}

fn trigger_platforms(
    (mut rules, mut platforms): (ResMut<Rules>, ResMut<Platforms>),
    (pawns, drawn): (Pawns, Res<DrawnActors>),
    players: Query<(), With<LocalPlayer>>,
) {
    let living = pawns.iter().filter(|(_, actor, _)| actor.has_avatar());
    let own = living.map(|(_, actor, body)| (actor.id(), body));
    // A client without an actor is not told of the platforms, and goes by the pawns that it sees.
    let seen = drawn.pawns().filter(|_| players.is_empty());
    rules.trigger_platforms(&mut platforms.0, own.chain(seen), &drawn);
}

fn place_transforms(
    mut shown: Query<(&MovesWithPlatform, &mut Transform)>,
    platforms: Res<Platforms>,
    clock: Res<Clock>,
) {
    let offsets = platforms.drawn(&clock);
    for (platform, mut transform) in &mut shown {
        transform.translation = offsets.of(platform.0).to_vec3();
    }
}
