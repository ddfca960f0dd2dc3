//! Players and monsters.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_gasworks::prelude::*;

use super::{Painting, View, flat, heading};
use crate::window::Ids;
use crate::window::canvas::{Canvas, faded};
use crate::window::theme::*;

/// Anything faster is a dash, and leaves a trail.
const WALKING_SPEED: f32 = 11.0;

/// The colour of each fighter, and so of its shots.
#[derive(SystemParam)]
pub struct Colours<'w, 's> {
    pub actors: Actors<'w, 's>,
    players: Query<'w, 's, (&'static PlayerState, Has<LocalPlayer>)>,
}

impl Colours<'_, '_> {
    pub fn of(&self, actor: ActorId) -> Color {
        let player = self
            .actors
            .entity(actor)
            .and_then(|entity| self.players.get(entity).ok());
        player.map_or(GHOUL, |(player, is_local)| player_colour(player, is_local))
    }

    pub fn is_local(&self, actor: &ActorRef) -> bool {
        matches!(self.players.get(actor.entity()), Ok((_, true)))
    }

    pub fn is_player(&self, actor: &ActorRef) -> bool {
        self.players.contains(actor.entity())
    }
}

/// Where a fighter is, and a frame in which +X is ahead and 1 is its radius.
struct Pose {
    at: Vec2,
    ahead: Vec2,
    radius: f32,
    /// Swings from -1 to 1 as it walks.
    stride: f32,
}

impl Pose {
    fn point(&self, ahead: f32, left: f32) -> Vec2 {
        self.at + self.ahead.rotate(vec2(ahead, left)) * self.radius
    }
}

pub fn paint(
    mut canvas: ResMut<Painting>,
    (bodies, colours): (Query<(Entity, &Body, &Transform)>, Colours),
    (content, view, time): (Res<GameContent>, Res<View>, Res<Time>),
) {
    for (entity, body, transform) in &bodies {
        let (at, velocity) = (transform.translation.xy(), flat(body.velocity));
        let actor = colours.actors.get(entity);
        let Some(actor) = actor.filter(|it| !it.is_dead() && view.shows(at)) else {
            continue;
        };
        let pose = Pose {
            at,
            ahead: heading(transform),
            radius: body.radius * 1.1,
            stride: (time.elapsed_secs_wrapped() * 14.0).sin() * velocity.length().min(1.0),
        };
        let colour = colours.of(actor.id());
        if velocity.length() > WALKING_SPEED {
            canvas.streak(
                at,
                at - velocity * 0.16,
                pose.radius * 3.0,
                faded(colour, 0.7),
            );
        }
        canvas.glow(at + vec2(0.1, -0.18), pose.radius * 3.0, VOID);
        match actor.archetype().map_or("", |it| content.name(it)) {
            _ if colours.is_player(&actor) => {
                player(&mut canvas, &pose, colour, colours.is_local(&actor));
            }
            "Dummy" => dummy(&mut canvas, &pose),
            "Brute" | "Foreman" => monster(&mut canvas, &pose, BRUTE),
            "Spitter" => monster(&mut canvas, &pose, SHOCK),
            "Tinker" => player(&mut canvas, &pose, POWER, false),
            _ => monster(&mut canvas, &pose, GHOUL),
        }
    }
}

fn player(canvas: &mut Canvas, pose: &Pose, colour: Color, is_local: bool) {
    let (radius, dark) = (pose.radius, colour.mix(&INK, 0.5));
    canvas.glow(pose.at, radius * 5.0, faded(colour, 0.11));
    if is_local {
        canvas.ring(pose.at, radius * 1.55, 0.04, faded(TEXT, 0.35));
        let arrow = [(2.6, 0.0), (2.15, 0.28), (2.15, -0.28)];
        canvas.polygon(&arrow.map(|(x, y)| pose.point(x, y)), faded(TEXT, 0.6));
    }
    let tanks = (pose.point(-0.85, -0.4), pose.point(-0.85, 0.4));
    canvas.line(tanks.0, tanks.1, radius * 0.75, INK);
    canvas.line(tanks.0, tanks.1, radius * 0.55, BRASS);
    canvas.line(pose.at, pose.point(1.5, 0.0), radius * 0.56, INK);
    canvas.line(
        pose.at,
        pose.point(1.5, 0.0),
        radius * 0.34,
        WALL_EDGE.mix(&TEXT, 0.4),
    );
    for side in [-1.0, 1.0] {
        let shoulder = pose.point(0.1 + 0.16 * pose.stride * side, 0.78 * side);
        canvas.disc(shoulder, radius * 0.46, INK);
        canvas.disc(shoulder, radius * 0.35, dark);
    }
    canvas.disc(pose.at, radius * 0.92, INK);
    canvas.disc(pose.at, radius * 0.8, colour);
    canvas.glow(
        pose.at + vec2(-0.25, 0.3) * radius,
        radius * 0.7,
        faded(TEXT, 0.6),
    );
    let visor = (pose.ahead.to_angle() - 0.95, 1.9);
    canvas.arc(pose.at, radius * 0.47, visor, radius * 0.3, INK);
}

fn monster(canvas: &mut Canvas, pose: &Pose, colour: Color) {
    let (radius, turn) = (pose.radius, pose.ahead.to_angle() + pose.stride * 0.12);
    for side in [-1.0, 1.0] {
        let claw = pose.point(1.5 + 0.2 * pose.stride * side, 0.55 * side);
        let arm = (pose.point(0.3, 0.75 * side), radius * 0.24);
        canvas.taper(arm, (claw, 0.02), colour.mix(&TEXT, 0.55));
    }
    canvas.star(pose.at, &[radius * 1.25, radius * 0.92], 9, turn, INK);
    canvas.star(
        pose.at,
        &[radius * 1.1, radius * 0.8],
        9,
        turn,
        colour.mix(&INK, 0.4),
    );
    canvas.disc(pose.at, radius * 0.68, colour);
    for side in [-1.0, 1.0] {
        canvas.disc(pose.point(0.33, 0.28 * side), radius * 0.2, INK);
        canvas.disc(pose.point(0.36, 0.28 * side), radius * 0.1, FLAME);
    }
}

fn dummy(canvas: &mut Canvas, pose: &Pose) {
    for (part, colour) in [
        (1.12, INK),
        (1.0, BRASS),
        (0.78, TEXT),
        (0.54, DANGER),
        (0.26, TEXT),
    ] {
        canvas.disc(pose.at, pose.radius * part, colour);
    }
}

/// Over everything else. A monster has a bar only once it is hurt.
pub fn paint_health(
    mut canvas: ResMut<Painting>,
    (bodies, colours): (Query<(Entity, &Body, &Transform)>, Colours),
    (ids, view): (Res<Ids>, Res<View>),
) {
    for (entity, body, transform) in &bodies {
        let at = transform.translation.xy() + Vec2::Y * (body.radius + 0.5);
        if let Some(actor) = colours.actors.get(entity)
            && let Some((health, max)) = actor.value(ids.health).zip(actor.value(ids.max_health))
            && health > 0.0
            && (health < max || colours.is_player(&actor))
            && view.shows(at)
        {
            let bar = Rect::from_center_size(at, vec2(1.3, 0.12));
            canvas.rect(bar.inflate(0.045), 0.1, INK);
            let full = bar
                .max
                .with_x(bar.min.x + bar.width() * (health / max).min(1.0));
            let colour = if health < max * 0.3 { DANGER } else { HEALTH };
            canvas.rect(Rect::from_corners(bar.min, full), 0.05, colour);
        }
    }
}
