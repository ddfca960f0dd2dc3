//! Words that stand in the arena: names, loot and damage numbers.

use bevy::prelude::*;
use bevy_gasworks::cue::{CueEvent, CueHandler};
use bevy_gasworks::prelude::*;

use super::things::is_for_me;
use super::{Colours, View, camera, flat};
use crate::game::Layout;
use crate::window::Ids;
use crate::window::canvas::noise;
use crate::window::theme::*;

const NUMBER_SECONDS: f32 = 0.8;

pub fn plugin(app: &mut App) {
    app.add_cue_handler("GameplayCue.Hurt", CueHandler::system(number_blow))
        .add_cue_handler("GameplayCue.Burn", CueHandler::system(number_burn))
        .add_systems(
            Update,
            (
                (name_pawns, name_loot).run_if(resource_exists::<Layout>),
                move_names,
                float_numbers,
            )
                .chain()
                .after(camera::follow),
        );
}

/// Over a pawn or a drop, and gone with it.
#[derive(Component)]
#[relationship(relationship_target = Named)]
struct NameOf(Entity);

#[derive(Component)]
#[relationship_target(relationship = NameOf, linked_spawn)]
struct Named(Entity);

#[derive(Component)]
struct Number {
    from: Vec2,
    drift: Vec2,
    age: f32,
}

impl Number {
    fn at(place: Vec2, seed: u64) -> Self {
        let side = noise(seed, 0) * 2.0 - 1.0;
        Self {
            from: place + vec2(side.signum() * 0.6, 0.3),
            drift: vec2(side * 1.2, 1.4),
            age: 0.0,
        }
    }
}

/// Under the HUD, and centred on the point that [`stand`] gives it.
fn label() -> impl Bundle {
    let node = Node {
        position_type: PositionType::Absolute,
        left: px(-9999),
        ..default()
    };
    let centred = UiTransform::from_translation(Val2::percent(-50, -50));
    (
        node,
        centred,
        TextLayout::no_wrap(),
        shadow(),
        GlobalZIndex(-1),
    )
}

fn stand(node: &mut Node, at: Vec2, view: &View) {
    let at = view.to_ui(at);
    (node.left, node.top) = (px(at.x), px(at.y));
}

fn name_pawns(
    pawns: Query<(Entity, &AvatarOf), Without<Named>>,
    players: Query<&PlayerState, Without<LocalPlayer>>,
    mut commands: Commands,
) {
    for (pawn, owner) in &pawns {
        if let Ok(player) = players.get(owner.0) {
            commands.spawn((label(), bold(player.name(), 12.0, TEXT), NameOf(pawn)));
        }
    }
}

fn name_loot(
    areas: Query<(Entity, &Area), Without<Named>>,
    (actors, content): (Actors, Res<GameContent>),
    mut commands: Commands,
) {
    for (entity, area) in &areas {
        if let Some(drop) = area.drop.filter(|_| is_for_me(area, &actors)) {
            let name = bold(
                in_words(content.name(drop.item)),
                11.0,
                rarity_colour(drop.affixes.into()),
            );
            commands.spawn((label(), name, NameOf(entity)));
        }
    }
}

fn move_names(
    mut names: Query<(&NameOf, &mut Node, &mut TextColor)>,
    (pawns, colours, view): (Query<(&Transform, &Body)>, Colours, Res<View>),
) {
    for (name, mut node, mut colour) in &mut names {
        if let Ok((transform, body)) = pawns.get(name.0)
            && let Some(actor) = colours.actors.get(name.0)
        {
            let above = transform.translation.xy() + Vec2::Y * (body.radius + 0.85);
            stand(&mut node, above, &view);
            colour.0 = colours.of(actor.id()).mix(&TEXT, 0.45);
        } else if let Ok((loot, _)) = pawns.get(name.0) {
            stand(&mut node, loot.translation.xy() + Vec2::Y * 0.5, &view);
        }
    }
}

fn number_blow(
    In(hurt): In<CueEvent>,
    me: Option<Single<&Abilities, With<LocalPlayer>>>,
    ids: Res<Ids>,
    mut commands: Commands,
) {
    let (Some(at), Some(damage)) = (hurt.position, hurt.cue.magnitude) else {
        return;
    };
    let (me, critical) = (me.map(|it| it.id()), hurt.cue.tags.contains(ids.critical));
    let (size, colour) = match me {
        Some(me) if hurt.actor == me => (20.0, DANGER),
        _ if critical => (20.0, FLAME),
        Some(me) if hurt.cue.source == Some(me) => (20.0, TEXT),
        _ => (15.0, MUTED.mix(&TEXT, 0.5)),
    };
    let (size, words) = match critical {
        true => (size + 7.0, format!("{damage:.0}!")),
        false => (size, format!("{damage:.0}")),
    };
    let number = Number::at(flat(at), hurt.cue.id.to_bits());
    commands.spawn((label(), bold(words, size, colour), number));
}

/// A tick's cue is placed where the fireball hit, which its victim has left since.
fn number_burn(
    In(burn): In<CueEvent>,
    (actors, pawns): (Actors, Query<&Transform>),
    mut commands: Commands,
) {
    if burn.cue.kind == CueKind::Executed
        && let Some(damage) = burn.cue.magnitude
        && let Some(pawn) = burn.entity.and_then(|it| actors.get(it)?.avatar())
        && let Ok(pawn) = pawns.get(pawn)
    {
        let number = Number::at(pawn.translation.xy(), burn.cue.id.to_bits());
        let words = bold(format!("{damage:.0}"), 15.0, FIRE.mix(&FLAME, 0.4));
        commands.spawn((label(), words, number));
    }
}

type Floating<'a> = (
    Entity,
    &'a mut Number,
    &'a mut Node,
    (&'a mut TextColor, &'a mut TextShadow),
);

fn float_numbers(
    mut numbers: Query<Floating>,
    (view, time): (Res<View>, Res<Time>),
    mut commands: Commands,
) {
    for (entity, mut number, mut node, (mut colour, mut shadow)) in &mut numbers {
        let left = 1.0 - number.age / NUMBER_SECONDS;
        number.age += time.delta_secs();
        stand(
            &mut node,
            number.from + number.drift * (1.0 - left * left),
            &view,
        );
        colour.set_alpha((left * 3.0).clamp(0.0, 1.0));
        shadow.color.set_alpha(colour.alpha());
        if left <= 0.0 {
            commands.entity(entity).despawn();
        }
    }
}
