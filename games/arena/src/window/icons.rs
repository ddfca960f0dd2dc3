//! The icons of abilities, effects, skills and items, drawn at start-up.

use std::f32::consts::PI;

use bevy::prelude::*;

use super::canvas::{Canvas, faded};
use super::theme::*;

const SIDE: u32 = 112;

type Drawing = fn(&mut Canvas, Color);

/// By the name of the ability, effect, skill or item.
const DRAWINGS: [(&str, Color, Drawing); 25] = [
    ("Bolt", OWN, bolt),
    ("Fireball", FIRE, fireball),
    ("Dash", SHIELD, dash),
    ("Stun", SHOCK, wave),
    ("Hook", MUTED, hook),
    ("Chain", MANA, chain),
    ("Burn", FIRE, flame),
    ("Stunned", SHOCK, stars),
    ("Overcharged", POWER, charge),
    ("Shielded", SHIELD, shield),
    ("Strike", OWN, bolt),
    ("Flame", FIRE, fireball),
    ("Nova", SHOCK, nova),
    ("Mend", HEALTH, cross),
    ("Kindling", FIRE, flame),
    ("Might", POWER, charge),
    ("Vigour", DANGER, heart),
    ("Focus", MANA, droplet),
    ("RedDraught", DANGER, flask),
    ("BlueDraught", MANA, flask),
    ("CopperWand", BRASS, wand),
    ("StokersRod", FIRE, wand),
    ("LeatherCoat", BRASS, coat),
    ("StokersApron", FIRE, coat),
    ("BrassRing", FLAME, ring),
];

#[derive(Resource)]
pub struct Icons([Handle<Image>; DRAWINGS.len()]);

impl Icons {
    pub fn get(&self, name: &str) -> Option<Handle<Image>> {
        let index = DRAWINGS.iter().position(|drawing| drawing.0 == name)?;
        Some(self.0[index].clone())
    }
}

impl FromWorld for Icons {
    fn from_world(world: &mut World) -> Self {
        Self(DRAWINGS.map(|(_, colour, draw)| {
            let mut canvas = Canvas::new(2.0 / SIDE as f32);
            canvas.glow(Vec2::ZERO, 1.7, faded(colour, 0.22));
            draw(&mut canvas, colour);
            world.add_asset(canvas.into_image(SIDE, RAISED))
        }))
    }
}

fn bolt(canvas: &mut Canvas, colour: Color) {
    for (head, size) in [
        (vec2(0.4, 0.4), 1.0),
        (vec2(0.45, -0.2), 0.55),
        (vec2(-0.2, 0.45), 0.55),
    ] {
        canvas.taper((head - 0.8 * size, 0.02), (head, 0.16 * size), colour);
        canvas.disc(head, 0.09 * size, TEXT);
    }
}

fn fireball(canvas: &mut Canvas, colour: Color) {
    let head = vec2(0.2, 0.2);
    for tail in [vec2(-0.62, -0.62), vec2(-0.6, -0.1), vec2(-0.1, -0.6)] {
        canvas.taper((tail, 0.02), (head, 0.38), colour);
    }
    canvas.taper((vec2(-0.25, -0.25), 0.02), (head, 0.26), FLAME);
    canvas.disc(head + 0.03, 0.13, TEXT);
}

fn dash(canvas: &mut Canvas, colour: Color) {
    for (x, strength) in [(-0.2, 0.25), (0.17, 0.55), (0.54, 1.0)] {
        let colour = RAISED.mix(&colour, strength);
        for side in [-1.0, 1.0] {
            canvas.line(vec2(x - 0.36, 0.4 * side), vec2(x, 0.0), 0.16, colour);
        }
    }
}

fn wave(canvas: &mut Canvas, colour: Color) {
    let origin = Vec2::splat(-0.42);
    canvas.disc(origin, 0.15, TEXT);
    for (radius, strength) in [(0.42, 1.0), (0.72, 0.7), (1.02, 0.4)] {
        canvas.arc(origin, radius, (0.0, 1.57), 0.14, faded(colour, strength));
    }
}

fn hook(canvas: &mut Canvas, colour: Color) {
    let colour = colour.mix(&TEXT, 0.5);
    canvas.ring(vec2(0.2, 0.55), 0.12, 0.09, colour);
    canvas.line(vec2(0.2, 0.42), vec2(0.2, -0.25), 0.14, colour);
    canvas.arc(vec2(-0.12, -0.25), 0.32, (PI, PI), 0.14, colour);
    canvas.taper(
        (vec2(-0.38, 0.12), 0.01),
        (vec2(-0.44, -0.25), 0.09),
        colour,
    );
}

fn chain(canvas: &mut Canvas, colour: Color) {
    let victims = [
        vec2(-0.55, -0.45),
        vec2(-0.2, 0.4),
        vec2(0.2, -0.3),
        vec2(0.55, 0.45),
    ];
    for link in victims.windows(2) {
        canvas.line(link[0], link[1], 0.11, colour);
    }
    victims
        .into_iter()
        .for_each(|at| canvas.disc(at, 0.13, TEXT));
}

fn flame(canvas: &mut Canvas, colour: Color) {
    canvas.taper((vec2(0.1, 0.7), 0.02), (vec2(0.0, -0.22), 0.45), colour);
    canvas.taper((vec2(-0.05, 0.2), 0.02), (vec2(0.0, -0.34), 0.24), FLAME);
}

fn stars(canvas: &mut Canvas, colour: Color) {
    canvas.star(vec2(-0.15, -0.12), &[0.58, 0.25], 5, 0.3, colour);
    canvas.star(vec2(0.45, 0.45), &[0.28, 0.12], 5, 0.8, FLAME);
}

fn charge(canvas: &mut Canvas, colour: Color) {
    lightning(canvas, Vec2::ZERO, 0.75, colour);
}

pub fn lightning(canvas: &mut Canvas, at: Vec2, size: f32, colour: Color) {
    for side in [size, -size] {
        let half = [vec2(0.25, 1.0), vec2(-0.6, -0.14), vec2(0.12, -0.14)];
        canvas.polygon(&half.map(|point| at + point * side), colour);
    }
}

fn shield(canvas: &mut Canvas, colour: Color) {
    let outline = [
        (0.0, 0.7),
        (-0.55, 0.48),
        (-0.48, -0.22),
        (0.0, -0.72),
        (0.48, -0.22),
        (0.55, 0.48),
    ];
    canvas.polygon(&outline.map(Vec2::from), colour);
    canvas.polygon(&outline.map(|it| Vec2::from(it) * 0.6), MANA);
}

fn nova(canvas: &mut Canvas, colour: Color) {
    canvas.disc(Vec2::ZERO, 0.14, TEXT);
    canvas.ring(Vec2::ZERO, 0.38, 0.12, colour);
    canvas.ring(Vec2::ZERO, 0.66, 0.09, faded(colour, 0.5));
}

fn cross(canvas: &mut Canvas, colour: Color) {
    for size in [vec2(1.2, 0.4), vec2(0.4, 1.2)] {
        canvas.rect(Rect::from_center_size(Vec2::ZERO, size), 0.1, colour);
    }
}

fn heart(canvas: &mut Canvas, colour: Color) {
    for side in [-0.28, 0.28] {
        canvas.taper((vec2(0.0, -0.58), 0.03), (vec2(side, 0.2), 0.34), colour);
    }
}

fn droplet(canvas: &mut Canvas, colour: Color) {
    canvas.taper((vec2(0.0, 0.68), 0.02), (vec2(0.0, -0.22), 0.42), colour);
    canvas.disc(vec2(-0.15, -0.2), 0.09, TEXT);
}

fn flask(canvas: &mut Canvas, colour: Color) {
    canvas.line(vec2(0.0, 0.5), vec2(0.0, 0.0), 0.34, MUTED);
    canvas.disc(vec2(0.0, -0.22), 0.5, MUTED);
    canvas.disc(vec2(0.0, -0.22), 0.42, colour);
    canvas.rect(Rect::new(-0.2, 0.52, 0.2, 0.72), 0.05, BRASS);
    canvas.disc(vec2(-0.16, -0.08), 0.08, TEXT);
}

fn wand(canvas: &mut Canvas, colour: Color) {
    canvas.taper(
        (Vec2::splat(-0.6), 0.06),
        (Vec2::splat(0.3), 0.11),
        colour.mix(&INK, 0.25),
    );
    canvas.star(Vec2::splat(0.38), &[0.38, 0.15], 4, 0.0, colour);
    canvas.disc(Vec2::splat(0.38), 0.1, TEXT);
}

fn coat(canvas: &mut Canvas, colour: Color) {
    for side in [-1.0, 1.0] {
        canvas.line(
            vec2(0.35 * side, 0.42),
            vec2(0.62 * side, -0.1),
            0.26,
            colour.mix(&INK, 0.3),
        );
    }
    canvas.rect(Rect::new(-0.38, -0.66, 0.38, 0.56), 0.1, colour);
    canvas.polygon(&[vec2(-0.2, 0.58), vec2(0.0, 0.2), vec2(0.2, 0.58)], INK);
    canvas.rect(Rect::new(-0.38, -0.26, 0.38, -0.14), 0.0, INK);
}

fn ring(canvas: &mut Canvas, colour: Color) {
    canvas.ring(vec2(0.0, -0.15), 0.4, 0.15, colour);
    canvas.star(vec2(0.0, 0.38), &[0.28], 4, 0.0, SHIELD);
}
