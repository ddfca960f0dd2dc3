//! Keys and mouse, to the local player.

use bevy::prelude::*;
use bevy::ui::UiSystems;
use bevy_gasworks::geometry::Perspective;
use bevy_gasworks::prelude::*;
use bevy_gasworks::{BindingSystems, DeviceButton};

use super::Ids;
use super::menu::Pause;
use super::scene::View;

/// An ability's place on the keyboard and in the HUD.
pub struct Slot {
    pub name: &'static str,
    pub key: &'static str,
    pub input: InputId,
    buttons: [DeviceButton; 2],
}

pub fn slots(ids: &Ids) -> [Slot; 4] {
    use DeviceButton::{Key, Mouse};

    let slot = |name, key, input, buttons| Slot {
        name,
        key,
        input,
        buttons,
    };
    [
        slot(
            "Bolt",
            "LMB",
            ids.bolt,
            [Mouse(MouseButton::Left), Key(KeyCode::KeyF)],
        ),
        slot(
            "Fireball",
            "Q",
            ids.fireball,
            [Key(KeyCode::KeyQ), Mouse(MouseButton::Right)],
        ),
        slot(
            "Stun",
            "E",
            ids.stun,
            [Key(KeyCode::KeyE), Mouse(MouseButton::Middle)],
        ),
        slot(
            "Dash",
            "Space",
            ids.dash,
            [Key(KeyCode::Space), Key(KeyCode::ShiftLeft)],
        ),
    ]
}

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, bind).add_systems(
        PreUpdate,
        (yield_to_menus.after(UiSystems::Focus), aim).before(BindingSystems),
    );
}

fn bind(mut bindings: ResMut<InputBindings>, ids: Res<Ids>) {
    bindings.move_with([KeyCode::KeyW, KeyCode::KeyA, KeyCode::KeyS, KeyCode::KeyD]);
    for slot in slots(&ids) {
        for button in slot.buttons {
            bindings.bind(slot.input, button);
        }
    }
}

fn yield_to_menus(
    mut bindings: ResMut<InputBindings>,
    mut mouse: ResMut<ButtonInput<MouseButton>>,
    (pause, here): (Res<Pause>, Res<Whereabouts>),
    panels: Query<&Interaction>,
) {
    bindings.set_enabled(!pause.0 && !here.is_in_menu());
    if panels.iter().any(|it| *it != Interaction::None) {
        mouse.clear_just_pressed(MouseButton::Left);
    }
}

fn aim(
    (window, player): (Single<&Window>, Single<&Avatar, With<LocalPlayer>>),
    pawns: Query<&Transform>,
    (view, pause): (Res<View>, Res<Pause>),
    mut input: ResMut<LocalInput>,
) {
    if let Some(cursor) = view.cursor(&window).filter(|_| !pause.0)
        && let Ok(pawn) = pawns.get(player.entity())
    {
        let offset = Perspective::TopDown.from_plane(cursor - pawn.translation.xy());
        input.set_aim(offset.to_vector());
    }
}
