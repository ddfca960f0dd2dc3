use std::time::Duration;

use bevy::prelude::*;
use bevy_gasworks::{cue::*, prelude::*, widget::*};

use crate::stand_ins::{Image, Text};

#[expect(unused_imports, reason = "they are for the rest of the page")]
fn introduction(app: &mut App, content: Content) {
    presentation_widgets_cues_input_and_the_debug_overlay!();
}

fn widget_controllers(mut commands: Commands, gold: AttributeId) {
    presentation_widget_controllers!();
}

fn a_games_own_controller(app: &mut App, mut commands: Commands) {
    #[derive(Component)]
    struct Ammo(u32);

    #[derive(Component)]
    struct Lamp;

    presentation_a_games_own_controller!();
}

fn cue_handlers(app: &mut App, lifetime: Duration, texture: Soft<Image>) {
    #[derive(Component)]
    struct Flames;

    fn spawn_damage_number(_: In<CueEvent>) {}

    presentation_cue_handlers!();
}

#[cfg(feature = "media")]
fn sound(app: &mut App, assets: AssetServer) {
    presentation_sound!();
}

#[cfg(feature = "media")]
fn montages(
    mut commands: Commands,
    pawn: Entity,
    model: Transform,
    clip: fn(&str) -> Handle<AnimationClip>,
) {
    use bevy_gasworks::animation::{Animator, Gait, MontageClip};

    presentation_montages!();
}

fn keys_mouse_and_gamepads() {
    #[derive(Resource)]
    struct Ids {
        fire: InputId,
    }

    presentation_keys_mouse_and_gamepads!();
}
