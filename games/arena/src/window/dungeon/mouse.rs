//! Clicks on the floor and on monsters, to orders.

use bevy::prelude::*;
use bevy_gasworks::geometry::Perspective;
use bevy_gasworks::prelude::*;
use gasworks_shell::window::menu::Pause;

use crate::game::dungeon::in_dungeon;
use crate::game::{Order, Rules};
use crate::window::scene::View;

/// A click this far beside a monster is still on it, in metres.
const LEEWAY: f32 = 0.5;

pub fn plugin(app: &mut App) {
    app.add_systems(
        Update,
        give_order.run_if(in_dungeon.and_then(|pause: Res<Pause>| !pause.0)),
    );
}

/// While the button stays down, a hero who walks follows the cursor.
fn give_order(
    (mouse, keys): (Res<ButtonInput<MouseButton>>, Res<ButtonInput<KeyCode>>),
    (window, view): (Single<&Window>, Res<View>),
    (actors, rules): (Actors, Res<Rules>),
    bodies: Query<(Entity, &Body, &Transform)>,
    (mut order, mut is_leading): (ResMut<Order>, Local<bool>),
) {
    if keys.any_just_pressed([KeyCode::KeyW, KeyCode::KeyA, KeyCode::KeyS, KeyCode::KeyD]) {
        *order = Order::Stand;
    }
    let Some(cursor) = view.cursor(&window) else {
        return;
    };
    let walk = Order::Walk(Perspective::TopDown.from_plane(cursor));
    if mouse.just_pressed(MouseButton::Left) {
        let monsters = bodies
            .iter()
            .filter(|it| actors.get(it.0).is_some_and(|it| rules.is_monster(&it)));
        let gaps = monsters.map(|(monster, body, drawn)| {
            (
                monster,
                drawn.translation.xy().distance(cursor) - body.radius,
            )
        });
        let clicked = gaps
            .filter(|it| it.1 <= LEEWAY)
            .min_by(|a, b| a.1.total_cmp(&b.1));
        *order = clicked.map_or(walk, |(monster, _)| Order::Attack(monster));
        *is_leading = clicked.is_none();
    }
    *is_leading &= mouse.pressed(MouseButton::Left);
    if *is_leading {
        *order = walk;
    }
}
