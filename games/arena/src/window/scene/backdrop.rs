//! Cogs and embers behind the menu.

use bevy::prelude::*;

use super::{Painting, View};
use crate::window::canvas::{Canvas, faded, noise};
use crate::window::theme::*;

/// Centre, teeth and direction. A cog's size follows from its teeth, so that they mesh.
const COGS: [(Vec2, usize, f32); 4] = [
    (vec2(10.0, -3.5), 24, 1.0),
    (vec2(3.2, 5.6), 14, -1.0),
    (vec2(15.9, 5.0), 10, -1.0),
    (vec2(0.9, -9.1), 12, -1.0),
];

pub fn paint(mut canvas: ResMut<Painting>, view: Res<View>, time: Res<Time<Real>>) {
    let (area, seconds) = (view.area(), time.elapsed_secs_wrapped());
    canvas.rect(area.inflate(1.0), 0.0, INK);
    canvas.glow(vec2(9.0, -8.0), 26.0, faded(FIRE, 0.2));
    for (centre, teeth, direction) in COGS {
        cog(
            &mut canvas,
            centre,
            teeth,
            seconds * direction * 1.2 / teeth as f32,
        );
    }
    for ember in 0..48 {
        let risen = (noise(3, ember) + seconds * (0.02 + 0.04 * noise(4, ember))).fract();
        let sway = (seconds * 0.7 + ember as f32).sin() * 0.4;
        let at = area.min + area.size() * vec2(noise(5, ember), risen) + Vec2::X * sway;
        let strength = (1.0 - risen) * noise(6, ember);
        canvas.glow(at, 0.4, faded(FIRE, strength));
        canvas.disc(at, 0.04, faded(FLAME, strength));
    }
}

fn cog(canvas: &mut Canvas, centre: Vec2, teeth: usize, turn: f32) {
    let radius = teeth as f32 * 0.3;
    let (tip, root) = (radius + 0.3, radius - 0.4);
    canvas.star(centre, &[tip, tip, root, root], teeth, turn, FLOOR);
    canvas.disc(centre, radius * 0.72, INK);
    canvas.ring(centre, radius * 0.72, 0.06, faded(BRASS, 0.25));
    for spoke in 0..3 {
        let reach = Vec2::from_angle(turn + spoke as f32 * std::f32::consts::FRAC_PI_3) * radius;
        canvas.line(
            centre - reach * 0.75,
            centre + reach * 0.75,
            radius * 0.14,
            FLOOR,
        );
    }
    canvas.disc(centre, radius * 0.24, FLOOR);
    canvas.ring(centre, radius * 0.11, 0.08, faded(BRASS, 0.4));
}
