//! The whole map in a corner.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy_gasworks::prelude::*;

use crate::game::{ControlPoint, Layout};
use crate::window::scene::{Colours, View, flat, flat_rect, pickup_colour};
use crate::window::theme::*;

const LONGER_SIDE: f32 = 150.0;

pub fn plugin(app: &mut App) {
    let wipe = wipe.run_if(resource_exists_and_changed::<Layout>);
    let draw = (wipe, draw_map, mark_bodies, mark_view).chain();
    app.add_systems(Update, draw.run_if(resource_exists::<Layout>));
}

#[derive(Component, Default)]
#[require(Node)]
pub struct Minimap {
    /// By the entity of the body that each stands for.
    dots: EntityHashMap<Entity>,
}

#[derive(Component)]
struct Viewfinder;

#[derive(Component)]
struct PointMark;

fn scale(layout: &Layout) -> f32 {
    LONGER_SIDE / layout.floor.size().max_element()
}

/// The node for a part of the picture.
fn node(area: Rect, layout: &Layout) -> Node {
    let (floor, scale) = (flat_rect(layout.floor), scale(layout));
    Node {
        position_type: PositionType::Absolute,
        left: px((area.min.x - floor.min.x) * scale),
        bottom: px((area.min.y - floor.min.y) * scale),
        width: px(area.width() * scale),
        height: px(area.height() * scale),
        ..default()
    }
}

fn circle(centre: Vec2, radius: f32, layout: &Layout) -> Node {
    Node {
        border_radius: BorderRadius::MAX,
        ..node(
            Rect::from_center_half_size(centre, Vec2::splat(radius)),
            layout,
        )
    }
}

/// An edit to the content may have moved the walls.
fn wipe(mut map: Single<(Entity, &mut Minimap)>, mut commands: Commands) {
    map.1.dots.clear();
    commands.entity(map.0).despawn_children();
}

fn draw_map(
    map: Single<Entity, (With<Minimap>, Without<Children>)>,
    layout: Res<Layout>,
    mut commands: Commands,
) {
    let size = layout.floor.size() * scale(&layout);
    let frame = Node {
        width: px(size.x),
        height: px(size.y),
        border_radius: BorderRadius::all(px(6)),
        ..default()
    };
    let outline = Outline::new(px(1), px(0), WALL);
    let mut map = commands.entity(*map);
    map.insert((frame, BackgroundColor(PANEL), outline));
    map.with_children(|ui| {
        if let Some(point) = layout.point {
            ui.spawn((circle(flat(point.at), point.radius, &layout), PointMark));
        }
        for &wall in layout
            .walls
            .iter()
            .filter(|it| layout.floor.contains(it.center()))
        {
            ui.spawn((node(flat_rect(wall), &layout), BackgroundColor(WALL)));
        }
        ui.spawn((
            Node::default(),
            Viewfinder,
            BackgroundColor(TEXT.with_alpha(0.012)),
        ));
    });
}

fn mark_bodies(
    map: Single<(Entity, &mut Minimap)>,
    bodies: Query<(Entity, &Body, Option<&Area>), Without<Shot>>,
    (colours, layout, content): (Colours, Res<Layout>, Res<GameContent>),
    mut commands: Commands,
) {
    let (frame, mut map) = map.into_inner();
    let mut stale = std::mem::take(&mut map.dots);
    for (entity, body, area) in &bodies {
        let (pixels, colour, rim) = match (colours.actors.get(entity), area) {
            (Some(actor), _) if actor.is_dead() => continue,
            (Some(actor), _) if colours.is_local(&actor) => (3.5, colours.of(actor.id()), TEXT),
            (Some(actor), _) if colours.is_player(&actor) => (3.5, colours.of(actor.id()), INK),
            (Some(_), _) => (2.0, GHOUL, INK),
            (_, Some(area)) if area.drop.is_some() || area.reserved_for.is_some() => continue,
            (_, Some(area)) if area.active => (1.5, INK, pickup_colour(content.name(area.kind))),
            _ => continue,
        };
        let dot = stale
            .remove(&entity)
            .unwrap_or_else(|| commands.spawn(ChildOf(frame)).id());
        let node = circle(flat(body.position), pixels / scale(&layout), &layout);
        let outline = Outline::new(px(1.5), px(0), rim);
        commands
            .entity(dot)
            .insert((node, BackgroundColor(colour), outline));
        map.dots.insert(entity, dot);
    }
    stale
        .values()
        .for_each(|&dot| commands.entity(dot).despawn());
}

fn mark_view(
    mut viewfinder: Single<&mut Node, With<Viewfinder>>,
    mut marks: Query<&mut BackgroundColor, With<PointMark>>,
    points: Query<&ControlPoint>,
    (view, layout): (Res<View>, Res<Layout>),
) {
    viewfinder.set_if_neq(node(
        view.area().intersect(flat_rect(layout.floor)),
        &layout,
    ));
    for (mut mark, point) in marks.iter_mut().zip(points) {
        mark.0 = point.owner.map_or(MUTED, team_colour).with_alpha(0.2);
    }
}
