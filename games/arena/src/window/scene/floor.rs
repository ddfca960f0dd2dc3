//! What never moves: plates, grates, lamps and walls.

use bevy::prelude::*;

use super::{Layers, View, flat_rect};
use crate::game::Layout;
use crate::window::canvas::{Canvas, faded, noise};
use crate::window::theme::*;

const PLATE: f32 = 2.0;
const LAMP_SPACING: f32 = 9.0;

pub fn paint(
    (layout, view, layers): (Option<Res<Layout>>, Res<View>, Res<Layers>),
    mut meshes: ResMut<Assets<Mesh>>,
    mut painted_for: Local<Option<f32>>,
) -> Result {
    let wanted = layout.as_ref().map(|_| view.pixel());
    let resized = std::mem::replace(&mut *painted_for, wanted) != wanted;
    if resized || layout.as_ref().is_some_and(Res::is_changed) {
        let mut canvas = Canvas::new(view.pixel());
        if let Some(layout) = layout {
            map(&mut canvas, &layout);
        }
        meshes.insert(&layers.floor, canvas.into_mesh())?;
    }
    Ok(())
}

fn map(canvas: &mut Canvas, layout: &Layout) {
    let floor = flat_rect(layout.floor);
    let walls = layout.walls.iter().copied().map(flat_rect);
    let (cover, _rim): (Vec<_>, Vec<_>) = walls.partition(|wall| floor.contains(wall.center()));
    canvas.rect(floor, 0.0, SEAM);
    plates(canvas, floor);
    for radius in [5.6, 5.95] {
        canvas.ring(Vec2::ZERO, radius, 0.07, faded(ACCENT, 0.04));
    }
    for lamp in lamps(floor) {
        canvas.glow(lamp, 7.5, faded(ACCENT, 0.075));
    }
    for wall in cover.iter().filter(|&&wall| is_boiler(wall)) {
        canvas.glow(wall.center(), wall.width() * 2.4, faded(ACCENT, 0.1));
    }
    for wall in &cover {
        let fallen = Rect::from_center_size(wall.center() + vec2(0.16, -0.28), wall.size());
        for spread in [0.0, 0.1, 0.22] {
            canvas.rect(fallen.inflate(spread), 0.15 + spread, faded(VOID, 0.36));
        }
    }
    cover.iter().for_each(|&it| wall(canvas, it));
    rim(canvas, floor);
}

fn plates(canvas: &mut Canvas, floor: Rect) {
    let counts = (floor.size() / PLATE).ceil().min(Vec2::splat(64.0));
    let size = floor.size() / counts;
    for index in 0..counts.element_product() as usize {
        let cell = vec2(index as f32 % counts.x, (index as f32 / counts.x).floor());
        let plate = Rect::from_center_size(floor.min + (cell + 0.5) * size, size - 0.07);
        canvas.rect(plate, 0.0, FLOOR.mix(&SEAM, noise(1, index) * 0.4));
        match noise(2, index) {
            ..0.05 => grate(canvas, plate.inflate(-0.32)),
            ..0.3 => rivets(canvas, plate.inflate(-0.2), faded(WALL, 0.45)),
            _ => {}
        }
    }
}

fn grate(canvas: &mut Canvas, area: Rect) {
    for slat in 0..5 {
        let y = area.min.y + area.height() * (slat as f32 + 0.5) / 5.0;
        canvas.line(
            vec2(area.min.x, y),
            vec2(area.max.x, y),
            0.12,
            faded(INK, 0.8),
        );
    }
}

fn rivets(canvas: &mut Canvas, Rect { min, max }: Rect, colour: Color) {
    for corner in [min, max, vec2(min.x, max.y), vec2(max.x, min.y)] {
        canvas.disc(corner, 0.05, colour);
    }
}

fn wall(canvas: &mut Canvas, wall: Rect) {
    canvas.rect(wall, 0.12, WALL_SIDE);
    let top = Rect::from_corners(wall.min + Vec2::Y * 0.16, wall.max);
    canvas.rect(top, 0.12, WALL_EDGE);
    canvas.rect(top.inflate(-0.05), 0.08, WALL);
    let (centre, half) = (top.center(), top.half_size());
    if is_boiler(wall) {
        rivets(canvas, top.inflate(-0.25), WALL_EDGE);
        boiler(canvas, centre, half.min_element() * 0.74);
    } else {
        let along = (half - half.min_element()).max(Vec2::ZERO);
        pipe(canvas, centre - along, centre + along);
    }
}

/// Squat walls are drawn as boilers, and long ones carry a pipe.
fn is_boiler(wall: Rect) -> bool {
    let (short, long) = (wall.size().min_element(), wall.size().max_element());
    short > 1.6 && long < short * 1.6
}

fn boiler(canvas: &mut Canvas, centre: Vec2, radius: f32) {
    canvas.disc(centre, radius, WALL_SIDE);
    canvas.ring(centre, radius, 0.13, BRASS);
    canvas.disc(centre, radius * 0.72, INK);
    canvas.glow(centre, radius * 1.5, FIRE);
    canvas.glow(centre, radius * 0.7, FLAME);
    for spoke in 0..4 {
        let reach = Vec2::from_angle(spoke as f32 * std::f32::consts::FRAC_PI_4) * radius * 0.8;
        canvas.line(centre - reach, centre + reach, 0.09, WALL_SIDE);
    }
    canvas.disc(centre, radius * 0.17, BRASS);
}

fn pipe(canvas: &mut Canvas, from: Vec2, to: Vec2) {
    let (lit, dark) = (vec2(-0.04, 0.04), BRASS.mix(&INK, 0.35));
    canvas.line(from - lit * 1.5, to - lit * 1.5, 0.32, WALL_SIDE);
    canvas.line(from, to, 0.28, dark);
    canvas.line(from + lit, to + lit, 0.1, BRASS);
    let joints = (from.distance(to) / 2.4).ceil().max(1.0);
    let across = (to - from).normalize_or(Vec2::X).perp() * 0.16;
    for joint in 0..=joints as usize {
        let at = from.lerp(to, joint as f32 / joints);
        canvas.line(at - across, at + across, 0.16, BRASS.mix(&FLAME, 0.25));
    }
}

fn corners(Rect { min, max }: Rect) -> [Vec2; 5] {
    [min, vec2(max.x, min.y), max, vec2(min.x, max.y), min]
}

fn lamps(floor: Rect) -> Vec<Vec2> {
    let along = |side: &[Vec2]| {
        let (from, to) = (side[0], side[1]);
        let count = (from.distance(to) / LAMP_SPACING).round().clamp(1.0, 16.0);
        (0..count as usize).map(move |it| from.lerp(to, (it as f32 + 0.5) / count))
    };
    corners(floor).windows(2).flat_map(along).collect()
}

/// The outer wall, as one frame that hides the lamps' light from the outside.
fn rim(canvas: &mut Canvas, floor: Rect) {
    let mut frame = |from: f32, to: f32, colour| {
        let (inner, outer) = (floor.inflate(from), floor.inflate(to));
        for side in [
            Rect::new(outer.min.x, outer.min.y, outer.max.x, inner.min.y),
            Rect::new(outer.min.x, inner.max.y, outer.max.x, outer.max.y),
            Rect::new(outer.min.x, outer.min.y, inner.min.x, outer.max.y),
            Rect::new(inner.max.x, outer.min.y, outer.max.x, outer.max.y),
        ] {
            canvas.rect(side, 0.0, colour);
        }
    };
    frame(1.0, 8.0, VOID);
    frame(-0.3, 0.1, faded(VOID, 0.4));
    frame(0.0, 1.4, WALL_EDGE);
    frame(0.06, 1.34, WALL_SIDE.mix(&WALL, 0.5));
    for side in corners(floor.inflate(0.8)).windows(2) {
        pipe(canvas, side[0], side[1]);
    }
    for lamp in lamps(floor) {
        canvas.disc(lamp, 0.3, WALL_SIDE);
        canvas.glow(lamp, 1.3, faded(ACCENT, 0.8));
        canvas.disc(lamp, 0.17, FLAME.mix(&TEXT, 0.5));
    }
}
