//! Shots, pickups and the control point.

use std::f32::consts::{FRAC_PI_2, TAU};

use bevy::prelude::*;
use bevy_gasworks::prelude::*;

use super::{Colours, Painting, flat, heading};
use crate::game::{ControlPoint, Layout};
use crate::window::canvas::{Canvas, faded, noise};
use crate::window::icons::lightning;
use crate::window::theme::*;

/// The length of a link in a hook's chain.
const LINK: f32 = 0.25;

/// Where a shot was first seen, so that its trail does not reach behind the shooter.
#[derive(Component)]
pub struct Launched(Vec2);

pub fn paint_shots(
    mut canvas: ResMut<Painting>,
    shots: Query<(Entity, &Shot, &Transform, Option<&Launched>)>,
    (colours, content, time): (Colours, Res<GameContent>, Res<Time>),
    mut commands: Commands,
) {
    for (entity, shot, transform, launched) in &shots {
        let (at, back) = (transform.translation.xy(), -heading(transform));
        if launched.is_none() {
            commands.entity(entity).try_insert(Launched(at));
        }
        let flown = launched.map_or(0.0, |it| it.0.distance(at)) + 0.3;
        if content.name(shot.kind) == "Fireball" {
            fireball(
                &mut canvas,
                at,
                back * flown.min(3.0),
                time.elapsed_secs_wrapped(),
            );
        } else if content.name(shot.kind) == "Hook" {
            hook(&mut canvas, at, back * flown);
        } else {
            let colour = colours.of(shot.source);
            canvas.glow(at, 1.2, faded(colour, 0.45));
            canvas.streak(at, at + back * flown.min(2.8), 0.42, colour);
            canvas.taper((at + back * 0.5, 0.03), (at, 0.11), colour.mix(&TEXT, 0.75));
        }
    }
}

fn fireball(canvas: &mut Canvas, at: Vec2, tail: Vec2, seconds: f32) {
    canvas.glow(at, 3.4, faded(FIRE, 0.45));
    canvas.streak(at, at + tail, 1.2, FIRE);
    for puff in 0..12 {
        let behind = (noise(7, puff) + seconds * 2.5).fract();
        let aside = tail.normalize_or_zero().perp() * (noise(8, puff) - 0.5) * behind;
        let colour = faded(FLAME.mix(&DANGER, behind), 1.0 - behind);
        canvas.disc(at + tail * behind + aside, 0.24 * (1.0 - behind), colour);
    }
    canvas.disc(at, 0.4, FIRE);
    canvas.disc(at, 0.3, FLAME);
    canvas.disc(at, 0.17, TEXT);
}

fn hook(canvas: &mut Canvas, at: Vec2, chain: Vec2) {
    let back = chain.normalize_or_zero();
    for link in 1..(chain.length() / LINK) as u32 {
        canvas.ring(at + back * link as f32 * LINK, 0.1, 0.05, MUTED);
    }
    for side in [-1.0, 1.0] {
        let barb = at + back * 0.35 + back.perp() * 0.35 * side;
        canvas.taper((barb, 0.02), (at - back * 0.15, 0.1), TEXT);
    }
}

pub fn pickup_colour(name: &str) -> Color {
    match name {
        "HealthPotion" => HEALTH,
        "ManaPotion" => MANA,
        _ => POWER,
    }
}

pub fn paint_pickups(
    mut canvas: ResMut<Painting>,
    areas: Query<(&Area, &Transform)>,
    (content, time, actors): (Res<GameContent>, Res<Time>, Actors),
) {
    let seconds = time.elapsed_secs_wrapped();
    for (area, transform) in areas.iter().filter(|it| is_for_me(it.0, &actors)) {
        let (pad, name) = (transform.translation.xy(), content.name(area.kind));
        if let Some(drop) = area.drop {
            loot(
                &mut canvas,
                pad,
                rarity_colour(drop.affixes.into()),
                seconds,
            );
            continue;
        }
        if name == "Gold" {
            coins(&mut canvas, pad);
            continue;
        }
        let colour = pickup_colour(name);
        canvas.disc(pad, 0.66, faded(INK, 0.8));
        for quarter in 0..4 {
            let angles = (seconds * 0.6 + quarter as f32 * FRAC_PI_2, 1.15);
            let strength = if area.active { 0.8 } else { 0.1 };
            canvas.arc(pad, 0.68, angles, 0.06, faded(colour, strength));
        }
        if area.active {
            canvas.glow(pad, 2.4, faded(colour, 0.4));
            let at = pad + Vec2::Y * (seconds * 3.0 + pad.x).sin() * 0.05;
            emblem(&mut canvas, name, at, colour.mix(&TEXT, 0.35));
        }
    }
}

/// What is kept for another hero is not shown.
pub fn is_for_me(area: &Area, actors: &Actors) -> bool {
    area.reserved_for.is_none() || actors.local().is_some_and(|me| area.is_for(me.id()))
}

fn loot(canvas: &mut Canvas, at: Vec2, colour: Color, seconds: f32) {
    canvas.glow(at, 1.4, faded(colour, 0.35 + 0.1 * (seconds * 4.0).sin()));
    canvas.star(at, &[0.32], 4, 0.0, INK);
    canvas.star(at, &[0.24], 4, 0.0, colour);
}

fn coins(canvas: &mut Canvas, at: Vec2) {
    for offset in [vec2(-0.14, -0.06), vec2(0.14, -0.08), vec2(0.0, 0.1)] {
        canvas.disc(at + offset, 0.18, INK);
        canvas.disc(at + offset, 0.14, POWER);
    }
}

fn emblem(canvas: &mut Canvas, name: &str, at: Vec2, colour: Color) {
    match name {
        "HealthPotion" => {
            for size in [vec2(0.66, 0.22), vec2(0.22, 0.66)] {
                canvas.rect(Rect::from_center_size(at, size), 0.05, colour);
            }
        }
        "ManaPotion" => {
            canvas.taper(
                (at + Vec2::Y * 0.38, 0.01),
                (at - Vec2::Y * 0.1, 0.25),
                colour,
            );
        }
        _ => lightning(canvas, at, 0.44, colour),
    }
}

pub fn paint_point(
    mut canvas: ResMut<Painting>,
    state: Single<&ControlPoint>,
    (layout, time): (Res<Layout>, Res<Time>),
) {
    let Some(point) = layout.point else {
        return;
    };
    let (at, radius, seconds) = (flat(point.at), point.radius, time.elapsed_secs_wrapped());
    let colour = state.owner.map_or(MUTED, team_colour);
    let wash = [
        (radius * 0.5, faded(colour, 0.0)),
        (radius, faded(colour, 0.1)),
    ];
    canvas.radial(at, (0.0, TAU), &wash);
    let alarm = state.contested && (seconds * 4.0).fract() < 0.5;
    for dash in 0..24 {
        let angles = (seconds * 0.1 + dash as f32 * TAU / 24.0, TAU / 36.0);
        canvas.arc(at, radius, angles, 0.1, if alarm { DANGER } else { colour });
    }
    if let Some(taker) = state.taker {
        let angles = (FRAC_PI_2, -TAU * f32::from(state.percent) / 100.0);
        canvas.arc(at, radius - 0.3, angles, 0.2, team_colour(taker));
    }
}
