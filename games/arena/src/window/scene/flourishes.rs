//! What each cue looks like. The library lends a pooled entity for each, and this paints it.

use std::f32::consts::TAU;
use std::time::Duration;

use bevy::prelude::*;
use bevy_gasworks::Pool;
use bevy_gasworks::cue::{CueEvent, CueHandler, PlayingCue};
use bevy_gasworks::gasworks::CurveId;
use bevy_gasworks::prelude::*;

use super::{Colours, Painting, View, flat};
use crate::window::Ids;
use crate::window::canvas::{Canvas, faded, noise};
use crate::window::theme::*;

const MOST_OF_A_KIND: usize = 64;

#[derive(Component, Clone, Copy)]
pub struct Flourish(fn(&mut Canvas, &Moment));

pub fn plugin(app: &mut App) {
    let visual = |paint: fn(&mut Canvas, &Moment), milliseconds| {
        let pool = Pool::new(move |entity| _ = entity.insert(Flourish(paint)));
        CueHandler::visual(
            pool.cap(MOST_OF_A_KIND),
            Duration::from_millis(milliseconds),
        )
    };
    let handlers = [
        ("Cast", visual(muzzle_flash, 110).attached()),
        ("Cast.Dash", visual(puff, 350).overriding()),
        ("Cast.Stun", visual(shock_wave, 420).overriding()),
        ("Cast.Claw", visual(swipe, 400).attached().overriding()),
        ("Explosion", visual(explosion, 600)),
        ("Nova", visual(nova, 420)),
        ("Warning", visual(warning, 1000).attached()),
        (
            "LevelUp",
            visual(|it, now| drink(it, now, POWER), 900).attached(),
        ),
        ("Explosion", CueHandler::system(rumble)),
        ("Impact", visual(sparks, 300)),
        ("Arc", visual(arc, 260)),
        ("Arc", visual(sparks, 300)),
        ("Hurt", visual(flash, 130).attached()),
        ("Hurt", CueHandler::system(flinch)),
        ("Death", visual(burst, 750)),
        (
            "Drink.Health",
            visual(|it, now| drink(it, now, HEALTH), 600).attached(),
        ),
        (
            "Drink.Mana",
            visual(|it, now| drink(it, now, MANA), 600).attached(),
        ),
        ("Burn", visual(flames, 0)),
        ("Stunned", visual(stars, 0)),
        ("Shielded", visual(bubble, 0)),
        ("Overcharged", visual(crackle, 0)),
    ];
    for (tag, handler) in handlers {
        app.add_cue_handler(&format!("GameplayCue.{tag}"), handler);
    }
}

/// One cue in this frame.
struct Moment<'a> {
    at: Vec2,
    ahead: Vec2,
    /// From where it hit to where that came from.
    back: Vec2,
    /// From 0 to 1 over a one-shot's life.
    progress: f32,
    seconds: f32,
    /// That of the fighter that the cue is on.
    colour: Color,
    seed: u64,
    level: f32,
    content: &'a Content,
    ids: &'a Ids,
}

impl Moment<'_> {
    /// A length or an angle that the rules use too.
    fn measure(&self, curve: CurveId) -> f32 {
        self.content.curve(curve, self.level)
    }

    /// From 0 to 1, quickly at first.
    fn eased(&self) -> f32 {
        1.0 - self.left().powi(3)
    }

    fn left(&self) -> f32 {
        1.0 - self.progress
    }

    /// A direction for each of `count` fragments, from 0.4 to 1 long.
    fn scatter(&self, count: usize) -> impl Iterator<Item = Vec2> {
        (0..count).map(move |index| {
            let angle = (index as f32 + noise(self.seed, index)) * TAU / count as f32;
            Vec2::from_angle(angle) * (0.4 + 0.6 * noise(!self.seed, index))
        })
    }
}

pub fn paint(
    mut canvas: ResMut<Painting>,
    cues: Query<(&Flourish, &PlayingCue)>,
    (colours, view): (Colours, Res<View>),
    (content, ids): (Res<GameContent>, Res<Ids>),
) {
    for (flourish, playing) in &cues {
        // A burn's ticks are one-shots with the tag of its loop, and have no time to be seen in.
        let is_over = playing.cue.kind == CueKind::Executed && playing.progress() >= 1.0;
        if let Some(at) = playing
            .position
            .map(flat)
            .filter(|&at| view.shows(at) && !is_over)
        {
            let moment = Moment {
                at,
                ahead: flat(playing.facing).normalize_or(Vec2::X),
                back: playing.cue.hit.map_or(Vec2::ZERO, |hit| {
                    flat((hit.normal * hit.distance).to_vec3())
                }),
                progress: playing.progress(),
                seconds: playing.age().as_secs_f32(),
                colour: colours.of(playing.actor),
                seed: playing.cue.id.to_bits(),
                level: playing.cue.level,
                content: &content,
                ids: &ids,
            };
            flourish.0(&mut canvas, &moment);
        }
    }
}

fn flinch(In(hurt): In<CueEvent>, me: Query<(), With<LocalPlayer>>, mut view: ResMut<View>) {
    if hurt.entity.is_some_and(|entity| me.contains(entity)) {
        view.shake(0.12);
    }
}

fn rumble(In(explosion): In<CueEvent>, mut view: ResMut<View>) {
    if let Some(at) = explosion.position.map(flat) {
        let distance = at.distance(view.area().center());
        view.shake(0.16 - distance * 0.015);
    }
}

fn muzzle_flash(canvas: &mut Canvas, now: &Moment) {
    let (at, size) = (now.at + now.ahead * 0.95, now.left());
    canvas.glow(at, 1.5, faded(now.colour, size * 0.6));
    canvas.star(
        at,
        &[0.3 * size, 0.08 * size],
        4,
        now.ahead.to_angle(),
        TEXT,
    );
}

fn puff(canvas: &mut Canvas, now: &Moment) {
    for direction in now.scatter(8) {
        let colour = faded(SHIELD, 0.25 * now.left().powi(2));
        canvas.disc(
            now.at + direction * now.eased(),
            0.15 + 0.2 * now.eased(),
            colour,
        );
    }
}

fn shock_wave(canvas: &mut Canvas, now: &Moment) {
    let sweep = now.measure(now.ids.stun_angle).to_radians();
    let reach = 0.8_f32.lerp(now.measure(now.ids.stun_range), now.eased());
    let angles = (now.ahead.to_angle() - sweep / 2.0, sweep);
    let wash = [
        (0.6, faded(SHOCK, 0.0)),
        (reach, faded(SHOCK, 0.3 * now.left())),
    ];
    canvas.radial(now.at, angles, &wash);
    for (part, strength) in [(1.0, 1.0), (0.78, 0.5), (0.56, 0.25)] {
        let colour = faded(SHOCK.mix(&TEXT, 0.3), strength * now.left());
        canvas.arc(now.at, reach * part, angles, 0.14 * part, colour);
    }
}

fn nova(canvas: &mut Canvas, now: &Moment) {
    let reach = now.measure(now.ids.nova_radius) * now.eased();
    canvas.radial(
        now.at,
        (0.0, TAU),
        &[
            (0.0, faded(SHOCK, 0.0)),
            (reach, faded(SHOCK, 0.25 * now.left())),
        ],
    );
    canvas.ring(
        now.at,
        reach,
        0.14,
        faded(SHOCK.mix(&TEXT, 0.3), now.left()),
    );
}

fn warning(canvas: &mut Canvas, now: &Moment) {
    let radius = now.measure(now.ids.slam_radius);
    canvas.ring(now.at, radius, 0.07, DANGER);
    canvas.disc(now.at, radius * now.progress, faded(DANGER, 0.12));
}

fn swipe(canvas: &mut Canvas, now: &Moment) {
    let sweep = now.measure(now.ids.claw_angle).to_radians();
    let angles = (now.ahead.to_angle() - sweep / 2.0, sweep * now.progress);
    for radius in [0.68, 0.82, 0.96].map(|part| part * now.measure(now.ids.claw_range)) {
        canvas.arc(
            now.at,
            radius,
            angles,
            0.06,
            faded(DANGER, now.left() * 2.0),
        );
    }
}

fn explosion(canvas: &mut Canvas, now: &Moment) {
    let (at, left, splash) = (now.at, now.left(), now.measure(now.ids.splash));
    canvas.glow(at, splash * 3.0, faded(FIRE, 0.55 * left * left));
    for direction in now.scatter(9) {
        let (centre, size) = (
            at + direction * splash * 0.65 * now.eased(),
            0.375 * splash * left,
        );
        canvas.disc(
            centre,
            size,
            faded(FIRE.mix(&DANGER, now.progress), left * 1.4),
        );
    }
    for direction in now.scatter(6) {
        canvas.disc(at + direction * 0.7 * now.eased(), 0.6 * left * left, FLAME);
    }
    canvas.glow(at, splash * left, TEXT);
    canvas.ring(at, splash * now.eased(), 0.16 * left, faded(FLAME, left));
    for direction in now.scatter(14) {
        let head = at + direction * splash * 1.8 * now.eased();
        canvas.streak(
            head,
            head - direction * left,
            0.16,
            faded(FLAME, left * 1.5),
        );
    }
}

fn sparks(canvas: &mut Canvas, now: &Moment) {
    for direction in now.scatter(7) {
        let head = now.at + direction * (0.3 + 1.1 * now.eased());
        canvas.streak(
            head,
            head - direction * 0.7 * now.left(),
            0.14,
            faded(FLAME, now.left() * 2.0),
        );
    }
}

fn arc(canvas: &mut Canvas, now: &Moment) {
    const KINKS: usize = 8;
    let flicker = now.seed ^ (now.seconds * 20.0) as u64;
    let point = |kink: usize| {
        let along = kink as f32 / KINKS as f32;
        let aside = (noise(flicker, kink) - 0.5) * (along * TAU / 2.0).sin();
        now.at + now.back * along * 0.85 + now.back.normalize_or_zero().perp() * aside
    };
    canvas.glow(now.at, 2.0, faded(MANA, 0.6 * now.left()));
    for kink in 0..KINKS {
        let (from, to) = (point(kink), point(kink + 1));
        canvas.line(from, to, 0.2, faded(MANA, now.left()));
        canvas.line(from, to, 0.07, faded(TEXT, now.left() * 2.0));
    }
}

fn flash(canvas: &mut Canvas, now: &Moment) {
    canvas.disc(now.at, 0.55, faded(TEXT, 0.3 * now.left()));
}

fn burst(canvas: &mut Canvas, now: &Moment) {
    let (colour, left) = (now.colour, now.left());
    canvas.glow(now.at, 3.5, faded(colour, 0.7 * left * left));
    canvas.ring(
        now.at,
        0.5 + 1.8 * now.eased(),
        0.14 * left,
        faded(colour, left),
    );
    for direction in now.scatter(12) {
        let (at, turn) = (
            now.at + direction * 2.6 * now.eased(),
            direction.x * 9.0 * now.eased(),
        );
        canvas.star(at, &[0.26 * left], 3, turn, colour);
    }
}

fn drink(canvas: &mut Canvas, now: &Moment, colour: Color) {
    canvas.ring(
        now.at,
        0.6 + 0.8 * now.eased(),
        0.08,
        faded(colour, now.left()),
    );
    for direction in now.scatter(8) {
        let at = now.at + direction * 0.8 + Vec2::Y * now.progress;
        canvas.star(
            at,
            &[0.2 * now.left(), 0.06],
            4,
            0.0,
            faded(colour.mix(&TEXT, 0.4), now.left() * 2.0),
        );
    }
}

fn flames(canvas: &mut Canvas, now: &Moment) {
    canvas.glow(now.at, 2.2, faded(FIRE, 0.4));
    for (index, direction) in now.scatter(10).enumerate() {
        let risen = (noise(now.seed, index) + now.seconds * 1.8).fract();
        let at = now.at + direction * 0.55 * (1.0 - risen * 0.5) + Vec2::Y * risen * 0.8;
        let size = 0.2 * (1.0 - risen) * (risen * 8.0).min(1.0);
        let colour = faded(FLAME.mix(&FIRE, (risen * 2.0).min(1.0)), 0.9);
        canvas.taper((at + Vec2::Y * size * 2.4, 0.005), (at, size), colour);
    }
}

fn stars(canvas: &mut Canvas, now: &Moment) {
    canvas.ring(now.at, 0.85, 0.04, faded(SHOCK, 0.5));
    for index in 0..3 {
        let angle = now.seconds * 5.0 + index as f32 * TAU / 3.0;
        let at = now.at + Vec2::from_angle(angle) * 0.85;
        canvas.glow(at, 0.6, faded(SHOCK, 0.7));
        canvas.star(at, &[0.22, 0.1], 5, angle, FLAME);
    }
}

fn bubble(canvas: &mut Canvas, now: &Moment) {
    let radius = 1.0 + 0.03 * (now.seconds * 9.0).sin();
    let wash = [
        (radius * 0.5, faded(SHIELD, 0.0)),
        (radius, faded(SHIELD, 0.25)),
    ];
    canvas.radial(now.at, (0.0, TAU), &wash);
    canvas.ring(now.at, radius, 0.04, faded(SHIELD, 0.8));
    canvas.arc(now.at, radius * 0.8, (1.8, 0.8), 0.07, faded(TEXT, 0.6));
}

fn crackle(canvas: &mut Canvas, now: &Moment) {
    canvas.glow(now.at, 2.2, faded(POWER, 0.25));
    let flicker = now.seed ^ (now.seconds * 14.0) as u64;
    for bolt in 0..3 {
        let point = |step: usize| {
            let angle = noise(flicker, bolt) * TAU + step as f32 * 0.28;
            now.at + Vec2::from_angle(angle) * (0.7 + 0.35 * noise(!flicker, bolt * 8 + step))
        };
        (0..4).for_each(|step| canvas.line(point(step), point(step + 1), 0.05, POWER));
    }
}
