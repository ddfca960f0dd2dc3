//! Keys, mouse and gamepad, to the local player.

use bevy::prelude::*;
use bevy::ui::UiSystems;
use bevy_gasworks::geometry::Perspective;
use bevy_gasworks::prelude::*;
use bevy_gasworks::{BindingSystems, DeviceButton};
use gasworks_shell::window::menu::Pause;

use super::Ids;
use super::scene::View;

/// How far away the right stick aims, in metres.
const STICK_REACH: f32 = 10.0;

/// An ability's buttons, and its place in the HUD.
pub struct Slot {
    pub name: &'static str,
    pub key: &'static str,
    pub input: InputId,
    buttons: [DeviceButton; 3],
}

pub fn slots(ids: &Ids) -> [Slot; 6] {
    use DeviceButton::{Gamepad, Key, Mouse};
    use GamepadButton::{LeftTrigger, LeftTrigger2, North, RightTrigger, RightTrigger2, West};
    use KeyCode::{KeyC, KeyE, KeyF, KeyQ, KeyR, ShiftLeft, Space};
    use MouseButton::{Back, Forward, Left, Middle, Right};

    let bolt = [Mouse(Left), Key(KeyF), Gamepad(RightTrigger2)];
    let fireball = [Key(KeyQ), Mouse(Right), Gamepad(LeftTrigger2)];
    let stun = [Key(KeyE), Mouse(Middle), Gamepad(RightTrigger)];
    let dash = [Key(Space), Key(ShiftLeft), Gamepad(LeftTrigger)];
    let hook = [Key(KeyR), Mouse(Forward), Gamepad(West)];
    let chain = [Key(KeyC), Mouse(Back), Gamepad(North)];
    let slot = |name, key, input, buttons| Slot {
        name,
        key,
        input,
        buttons,
    };
    [
        slot("Bolt", "LMB", ids.bolt, bolt),
        slot("Fireball", "Q", ids.fireball, fireball),
        slot("Stun", "E", ids.stun, stun),
        slot("Hook", "R", ids.hook, hook),
        slot("Chain", "C", ids.chain, chain),
        slot("Dash", "Space", ids.dash, dash),
    ]
}

pub fn plugin(app: &mut App) {
    let aim = aim_at_cursor.run_if(mouse_was_last);
    app.add_systems(Startup, bind).add_systems(
        PreUpdate,
        aim.after(UiSystems::Focus).before(BindingSystems),
    );
}

fn bind(mut bindings: ResMut<InputBindings>, ids: Res<Ids>) {
    bindings
        .move_with([KeyCode::KeyW, KeyCode::KeyA, KeyCode::KeyS, KeyCode::KeyD])
        .move_with_left_stick()
        .aim_with_right_stick(STICK_REACH);
    for slot in slots(&ids) {
        for button in slot.buttons {
            bindings.bind(slot.input, button);
        }
    }
}

/// So that the aim does not jump to an idle cursor when the stick is let go.
fn mouse_was_last(
    mut moves: MessageReader<CursorMoved>,
    pads: Query<&Gamepad>,
    mut stick_was_last: Local<bool>,
) -> bool {
    let is_pushed = pads.iter().any(|pad| pad.right_stick().length() > 0.3);
    *stick_was_last = moves.read().count() == 0 && (is_pushed || *stick_was_last);
    !*stick_was_last
}

fn aim_at_cursor(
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
