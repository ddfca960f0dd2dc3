//! A model's animation graph, and the weights of its clips.

use bevy::animation::AnimationTargetId;
use bevy::ecs::entity::EntityHashSet;
use bevy::prelude::*;
use gasworks::Tag;

use super::{Animator, Playing};
use crate::base::content::GameContent;
use crate::presentation::widget::Reading;

/// The mask group of the bones that are not the upper body's.
const LEGS: u32 = 0;

/// The part of a bone's pose that is left to the clips under a montage. It cannot be 0, as it divides.
const LEAST_SHARE_BELOW: f32 = 1e-4;

/// On an [`Animator`] whose model has been spawned.
#[derive(Component)]
pub(super) struct Rig {
    player: Entity,
    gaits: Vec<Layer>,
    montages: Vec<Layer>,
    /// The first pose is taken at once, so that a late joiner sees no fade.
    has_played: bool,
}

struct Layer {
    node: AnimationNodeIndex,
    /// How far it has faded in, from 0 to 1.
    presence: f32,
}

type Bones<'w, 's> = Query<'w, 's, (Entity, &'static AnimationTargetId, Option<&'static Name>)>;

pub(super) fn attach(
    animators: Query<(Entity, &Animator), Without<Rig>>,
    (children, bones): (Query<&Children>, Bones),
    mut players: Query<&mut AnimationPlayer>,
    (content, mut graphs): (Res<GameContent>, ResMut<Assets<AnimationGraph>>),
    mut commands: Commands,
) {
    for (model, animator) in &animators {
        let parts = || std::iter::once(model).chain(children.iter_descendants(model));
        let Some(player) = parts().find(|&it| players.contains(it)) else {
            continue;
        };
        for unknown in animator
            .tags()
            .filter_map(|name| content.find::<Tag>(name).err())
        {
            error!("an animator's clip will not play: {unknown}");
        }
        let mut graph = AnimationGraph::new();
        if let Some(name) = &animator.upper_body {
            mask_legs(
                &mut graph,
                name,
                bones.iter_many(parts()).collect(),
                &children,
            );
        }
        let mut layer = |clip: &Handle<AnimationClip>, mask| Layer {
            node: graph.add_clip_with_mask(clip.clone(), mask, 1.0, graph.root),
            presence: 0.0,
        };
        let gaits = animator.gaits.iter().map(|it| layer(&it.clip, 0)).collect();
        let montages = animator.montages.iter();
        let montages = montages.map(|it| layer(&it.clip, u64::from(!it.is_whole_body) << LEGS));
        let rig = Rig {
            player,
            gaits,
            montages: montages.collect(),
            has_played: false,
        };
        if let Ok(mut player) = players.get_mut(player) {
            player.stop_all();
        }
        commands.entity(model).try_insert(rig);
        commands
            .entity(player)
            .try_insert(AnimationGraphHandle(graphs.add(graph)));
    }
}

/// An animator that replaces another gets a graph of its own.
pub(super) fn detach(discard: On<Discard, Animator>, mut commands: Commands) {
    commands.entity(discard.entity).try_remove::<Rig>();
}

fn mask_legs(
    graph: &mut AnimationGraph,
    upper_body: &str,
    bones: Vec<(Entity, &AnimationTargetId, Option<&Name>)>,
    children: &Query<&Children>,
) {
    let is_it = |name: Option<&Name>| name.is_some_and(|name| name.as_str() == upper_body);
    let Some(&(top, ..)) = bones.iter().find(|&&(.., name)| is_it(name)) else {
        return error!("a model has no bone `{upper_body}`, so montages move its whole body");
    };
    let upper: EntityHashSet = children.iter_descendants(top).chain([top]).collect();
    for &(_, &bone, _) in bones.iter().filter(|(entity, ..)| !upper.contains(entity)) {
        graph.add_target_to_mask_group(bone, LEGS);
    }
}

pub(super) fn drive(
    mut rigs: Query<(Entity, &Animator, &Reading<Animator>, &mut Rig)>,
    mut players: Query<&mut AnimationPlayer>,
    (clips, time): (Res<Assets<AnimationClip>>, Res<Time>),
    mut commands: Commands,
) {
    for (model, animator, reading, mut rig) in &mut rigs {
        let (Some(&Playing { gait, montage }), Ok(mut player)) =
            (reading.get(), players.get_mut(rig.player))
        else {
            // Its scene has been spawned anew.
            commands.entity(model).try_remove::<Rig>();
            continue;
        };
        let step = match std::mem::replace(&mut rig.has_played, true) && animator.fade_seconds > 0.0
        {
            true => time.delta_secs() / animator.fade_seconds,
            false => 1.0,
        };
        fade(&mut rig.gaits, gait, step);
        fade(&mut rig.montages, montage, step);

        // Bevy blends by each clip's share of the weights on a bone. The gaits add up to 1. Whole-body
        // montages lie over them and the other montages over both, each with the weight that gives it its share.
        let mut scale = 1.0;
        weigh(
            &mut player,
            rig.gaits.iter(),
            total(rig.gaits.iter()).recip(),
        );
        for is_whole_body in [true, false] {
            let all = rig.montages.iter().zip(&animator.montages);
            let layers = all
                .filter(|(_, clip)| clip.is_whole_body == is_whole_body)
                .map(|(layer, _)| layer);
            scale /= (1.0 - total(layers.clone())).max(LEAST_SHARE_BELOW);
            weigh(&mut player, layers, scale);
        }
        if let Some((index, pace)) = gait {
            player.play(rig.gaits[index].node).repeat().set_speed(pace);
        }
        if let Some((index, part)) = montage {
            let clip = clips.get(&animator.montages[index].clip);
            let position = part * clip.map_or(0.0, AnimationClip::duration);
            player
                .play(rig.montages[index].node)
                .pause()
                .set_seek_time(position);
        }
    }
}

fn fade(layers: &mut [Layer], wanted: Option<(usize, f32)>, step: f32) {
    for (index, layer) in layers.iter_mut().enumerate() {
        let is_wanted = wanted.is_some_and(|(wanted, _)| wanted == index);
        layer.presence = (layer.presence + if is_wanted { step } else { -step }).clamp(0.0, 1.0);
    }
}

fn total<'a>(layers: impl Iterator<Item = &'a Layer>) -> f32 {
    layers.map(|it| it.presence).sum()
}

fn weigh<'a>(player: &mut AnimationPlayer, layers: impl Iterator<Item = &'a Layer>, scale: f32) {
    for layer in layers {
        match layer.presence > 0.0 {
            true => _ = player.play(layer.node).set_weight(layer.presence * scale),
            false => _ = player.stop(layer.node),
        }
    }
}
