//! What the mouse does to the cells and buttons of the screens.

use bevy::prelude::*;
use bevy::ui::ComputedStackIndex;
use bevy_gasworks::BindingSystems;
use bevy_gasworks::gasworks::InstanceId;
use bevy_gasworks::prelude::*;
use bevy_gasworks::widget::WatchTooltip;

use super::SPELL_KEYS;
use crate::window::Ids;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, click).add_systems(
        PreUpdate,
        bind_spell
            .after(bevy::ui::UiSystems::Focus)
            .before(BindingSystems),
    );
}

/// On a node that the mouse can work. It is plain data, since panels are made anew.
#[derive(Component, Clone, Copy, Default, PartialEq)]
#[require(Interaction)]
pub struct Grip {
    pub tooltip: Option<WatchTooltip>,
    pub on_click: Option<ActorRequest>,
    pub on_shift_click: Option<ActorRequest>,
    pub on_right_click: Option<ActorRequest>,
    /// What is dragged off it.
    pub holds: Option<InstanceId>,
    /// Where an item goes that is dragged onto it.
    pub takes: Option<Berth>,
    /// What a key of the hotbar binds, while the mouse is over it.
    pub spell: Option<AbilityId>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Berth {
    Bag(u16),
    Slot(u16),
}

pub type Grips<'w, 's> = Query<
    'w,
    's,
    (
        &'static Grip,
        &'static Interaction,
        &'static ComputedStackIndex,
    ),
>;

/// The topmost, since the mouse is also over the row that holds a button.
pub fn grip_that_is(wanted: Interaction, grips: &Grips) -> Option<Grip> {
    let under_mouse = grips.iter().filter(|(_, it, _)| **it == wanted);
    let topmost = under_mouse.max_by_key(|(.., depth)| depth.0);
    topmost.map(|(grip, ..)| *grip)
}

fn click(
    grips: Grips,
    (mouse, keys): (Res<ButtonInput<MouseButton>>, Res<ButtonInput<KeyCode>>),
    mut held: Local<Option<Grip>>,
    mut requests: ResMut<LocalRequests>,
) {
    let pressed = grip_that_is(Interaction::Pressed, &grips);
    let under = grip_that_is(Interaction::Hovered, &grips).or(pressed);
    *held = held.or(pressed);
    let released = held.take_if(|_| !mouse.pressed(MouseButton::Left));
    let request = match (released, under) {
        (Some(from), Some(to)) if from != to => from.holds.zip(to.takes).map(drag),
        (Some(grip), Some(_)) if keys.pressed(KeyCode::ShiftLeft) => grip.on_shift_click,
        (Some(grip), Some(_)) => grip
            .on_click
            .filter(|_| mouse.just_released(MouseButton::Left)),
        (None, Some(grip)) if mouse.just_pressed(MouseButton::Right) => grip.on_right_click,
        _ => None,
    };
    request.into_iter().for_each(|it| requests.push(it));
}

fn drag((instance, to): (InstanceId, Berth)) -> ActorRequest {
    match to {
        Berth::Bag(place) => ActorRequest::Move { instance, place },
        Berth::Slot(position) => ActorRequest::Equip {
            instance,
            position: Some(position),
        },
    }
}

/// The key is taken, so that it casts nothing.
fn bind_spell(
    grips: Grips,
    mut keys: ResMut<ButtonInput<KeyCode>>,
    ids: Res<Ids>,
    mut requests: ResMut<LocalRequests>,
) {
    let Some(ability) = grip_that_is(Interaction::Hovered, &grips).and_then(|it| it.spell) else {
        return;
    };
    for (input, (key, _)) in ids.spells().into_iter().zip(SPELL_KEYS) {
        if keys.clear_just_pressed(key) {
            requests.push(ActorRequest::Bind {
                ability,
                input: Some(input),
            });
        }
    }
}
