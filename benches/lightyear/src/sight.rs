//! Each client sees the walkers within a radius of its own.

use bevy::prelude::*;
use bevy_replicon::server::server_tick::ServerTick;
use lightyear::prelude::*;

use crate::protocol::Position;

#[derive(Resource)]
struct Sight {
    radius: f32,
    /// In the order in which they appeared.
    walkers: Vec<Entity>,
}

/// On a player's walker: what its client sees. Lightyear is told only of changes.
#[derive(Component, Default)]
pub struct InView {
    /// For each of [`Sight::walkers`].
    visible: Vec<bool>,
    pub count: usize,
}

pub fn limit(server: &mut App, radius: f32) {
    let walkers = Vec::new();
    server.register_required_components::<ControlledBy, InView>();
    server
        .insert_resource(Sight { radius, walkers })
        .add_observer(enlist)
        // That tick moves only in the frames that send a snapshot.
        .add_systems(Update, look.run_if(resource_changed::<ServerTick>));
}

fn enlist(walker: On<Add, Position>, mut sight: ResMut<Sight>) {
    sight.walkers.push(walker.entity);
}

fn look(
    mut players: Query<(&Position, &ControlledBy, &mut InView)>,
    positions: Query<&Position>,
    sight: Res<Sight>,
    mut commands: Commands,
) {
    // A walker whose client has left is nowhere, and keeps its place in the list.
    let place = |&walker| positions.get(walker).map_or(Vec2::INFINITY, |it| it.0);
    let places: Vec<Vec2> = sight.walkers.iter().map(place).collect();
    for (centre, control, mut in_view) in &mut players {
        let InView { visible, count } = &mut *in_view;
        // Lightyear shows an entity until it is told otherwise.
        *count += places.len() - visible.len();
        visible.resize(places.len(), true);
        let walkers = sight.walkers.iter().zip(&places);
        for ((&walker, place), was_visible) in walkers.zip(visible) {
            let is_visible = place.distance_squared(centre.0) <= sight.radius * sight.radius;
            if std::mem::replace(was_visible, is_visible) == is_visible {
                continue;
            }
            if is_visible {
                commands.gain_visibility(walker, control.owner);
                *count += 1;
            } else {
                commands.lose_visibility(walker, control.owner);
                *count -= 1;
            }
        }
    }
}
