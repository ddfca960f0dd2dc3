//! The middle of the screen: the crosshair, hit markers, and where damage has come from.

use bevy::prelude::*;
use bevy_gasworks::FirstPersonView;
use bevy_gasworks::cue::{CueEvent, CueHandler};
use bevy_gasworks::prelude::*;
use gasworks_shell::window::panel::Ui;
use gasworks_shell::window::theme::*;

use crate::window::Ids;
use crate::window::figures::shown_if;

const MARKER_SECONDS: f32 = 0.25;
const ARC_SECONDS: f32 = 1.4;

pub fn plugin(app: &mut App) {
    for cue in ["GameplayCue.Ray", "GameplayCue.Splashed"] {
        let is_own_hit =
            |it: &CueEvent| it.is_viewed && it.cue.hit.is_some_and(|hit| hit.actor.is_some());
        app.add_cue_handler(
            cue,
            CueHandler::system(mark_hit)
                .on_retraction(unmark)
                .only_if(is_own_hit),
        );
    }
    app.add_systems(Update, (show, note_damage, turn_arcs, fade).chain());
}

#[derive(Component)]
struct Crosshair;

#[derive(Component)]
struct HitMarker;

/// It points at where an attacker stood.
#[derive(Component)]
struct DamageArc {
    attacker: Entity,
    from: Vec3,
}

/// Its children's colour, and how many of its seconds are left.
#[derive(Component, Default)]
struct Fading {
    colour: Color,
    left: f32,
    seconds: f32,
}

impl Fading {
    fn new(colour: Color, seconds: f32) -> Self {
        Self {
            colour,
            left: seconds,
            seconds,
        }
    }
}

/// A node of no size, around which others are placed.
fn pivot() -> Node {
    Node {
        position_type: PositionType::Absolute,
        width: px(0),
        height: px(0),
        ..default()
    }
}

/// A bar that is `out` from the middle, turned by `degrees` clockwise from straight up.
fn spoke(degrees: f32, out: f32, size: Vec2) -> impl Bundle {
    let (turn, corner) = (
        Rot2::degrees(degrees),
        Rot2::degrees(degrees) * vec2(0.0, -out) - size / 2.0,
    );
    let node = Node {
        position_type: PositionType::Absolute,
        left: px(corner.x),
        top: px(corner.y),
        width: px(size.x),
        height: px(size.y),
        ..default()
    };
    (
        node,
        UiTransform::from_rotation(turn),
        BackgroundColor(TEXT),
    )
}

pub fn spawn(ui: &mut Ui) {
    ui.spawn((Crosshair, Node::default())).with_children(|ui| {
        let edge = Outline::new(px(1), px(0), INK.with_alpha(0.6));
        for degrees in [0.0, 90.0, 180.0, 270.0] {
            ui.spawn((spoke(degrees, 9.0, vec2(2.0, 8.0)), edge));
        }
        ui.spawn((HitMarker, pivot(), Fading::default()))
            .with_children(|ui| {
                for degrees in [45.0, 135.0, 225.0, 315.0] {
                    ui.spawn(spoke(degrees, 17.0, vec2(3.0, 11.0)));
                }
            });
    });
}

fn show(view: Single<&FirstPersonView>, mut crosshair: Single<&mut Visibility, With<Crosshair>>) {
    crosshair.set_if_neq(shown_if(view.pawn().is_some()));
}

/// The cue is predicted, so this comes in the frame of the shot.
fn mark_hit(
    In(hit): In<CueEvent>,
    ids: Res<Ids>,
    mut marker: Single<&mut Fading, With<HitMarker>>,
) {
    let is_head = hit.cue.hit.is_some_and(|it| it.zone == Some(ids.head));
    **marker = Fading::new(if is_head { DANGER } else { TEXT }, MARKER_SECONDS);
}

fn unmark(_: In<CueEvent>, mut marker: Single<&mut Fading, With<HitMarker>>) {
    marker.left = 0.0;
}

fn note_damage(
    mut events: MessageReader<ActorEvent>,
    (actors, bodies): (Actors, Query<&Body>),
    crosshair: Single<Entity, With<Crosshair>>,
    arcs: Query<(Entity, &DamageArc)>,
    mut commands: Commands,
) {
    let own = actors.local().map(|own| own.id());
    let attackers = events.read().filter_map(|event| match &event.kind {
        EventKind::Hit(hit) if Some(hit.target) == own && hit.source != own => {
            actors.get(actors.entity(hit.source?)?)
        }
        _ => None,
    });
    // One is enough for all the pellets of a frame.
    let Some(attacker) = attackers.last() else {
        return;
    };
    let Some(Ok(body)) = attacker.avatar().map(|pawn| bodies.get(pawn)) else {
        return;
    };
    for (old, _) in arcs
        .iter()
        .filter(|(_, arc)| arc.attacker == attacker.entity())
    {
        commands.entity(old).despawn();
    }
    let arc = DamageArc {
        attacker: attacker.entity(),
        from: body.position,
    };
    commands
        .spawn((
            arc,
            pivot(),
            Fading::new(DANGER, ARC_SECONDS),
            ChildOf(*crosshair),
        ))
        .with_children(|ui| {
            for step in -4..=4i8 {
                ui.spawn(spoke(
                    5.0 * f32::from(step),
                    120.0,
                    vec2(10.6, 11.0 - 2.0 * f32::from(step.abs())),
                ));
            }
        });
}

fn turn_arcs(
    camera: Single<&Transform, With<FirstPersonView>>,
    mut arcs: Query<(Entity, &DamageArc, &Fading, &mut UiTransform)>,
    mut commands: Commands,
) {
    for (entity, arc, fading, mut transform) in &mut arcs {
        transform.rotation = Rot2::radians(
            camera
                .forward()
                .xz()
                .angle_to((arc.from - camera.translation).xz()),
        );
        if fading.left <= 0.0 {
            commands.entity(entity).despawn();
        }
    }
}

fn fade(
    mut all: Query<(&mut Fading, &Children)>,
    mut colours: Query<&mut BackgroundColor>,
    time: Res<Time>,
) {
    for (mut fading, children) in &mut all {
        let strength = if fading.left > 0.0 {
            (2.0 * fading.left / fading.seconds).min(1.0)
        } else {
            0.0
        };
        fading.left -= time.delta_secs();
        let mut bars = colours.iter_many_mut(children);
        while let Some(mut bar) = bars.fetch_next() {
            bar.set_if_neq(BackgroundColor(fading.colour.with_alpha(strength)));
        }
    }
}
