//! Keys, mouse and gamepad, to the local player.

use bevy::prelude::*;
use bevy::window::{CursorGrabMode, CursorOptions};
use bevy_gasworks::prelude::*;
use bevy_gasworks::{DeviceButton, KillCam};
use gasworks_shell::matches::LOBBY;
use gasworks_shell::window::menu::Pause;

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, bind)
        .add_systems(Update, (capture_cursor, jump_while_dead));
}

fn bind(mut bindings: ResMut<InputBindings>, content: Res<GameContent>) -> Result {
    use DeviceButton::{Gamepad as Pad, Key, Mouse};
    use GamepadButton as Button;

    bindings
        .move_with([KeyCode::KeyW, KeyCode::KeyA, KeyCode::KeyS, KeyCode::KeyD])
        .move_with_left_stick();
    let buttons: [(&str, &[DeviceButton]); 10] = [
        (
            "Fire",
            &[Mouse(MouseButton::Left), Pad(Button::RightTrigger2)],
        ),
        ("Jump", &[Key(KeyCode::Space), Pad(Button::South)]),
        (
            "Crouch",
            &[
                Key(KeyCode::ControlLeft),
                Key(KeyCode::ShiftLeft),
                Pad(Button::East),
            ],
        ),
        ("Reload", &[Key(KeyCode::KeyR), Pad(Button::West)]),
        (
            "Grenade",
            &[
                Key(KeyCode::KeyG),
                Mouse(MouseButton::Right),
                Pad(Button::LeftTrigger2),
            ],
        ),
        ("Ability", &[Key(KeyCode::KeyQ), Pad(Button::LeftTrigger)]),
        ("Class", &[Key(KeyCode::KeyC), Pad(Button::North)]),
        ("Weapon1", &[Key(KeyCode::Digit1), Pad(Button::DPadLeft)]),
        ("Weapon2", &[Key(KeyCode::Digit2), Pad(Button::DPadUp)]),
        ("Weapon3", &[Key(KeyCode::Digit3), Pad(Button::DPadRight)]),
    ];
    for (input, buttons) in buttons {
        for &button in buttons {
            bindings.bind(content.find(input)?, button);
        }
    }
    Ok(())
}

fn capture_cursor(
    window: Single<(&Window, &mut CursorOptions)>,
    games: Query<&GameState>,
    pause: Res<Pause>,
) {
    let (window, mut cursor) = window.into_inner();
    let is_playing = window.focused && !pause.0 && games.iter().any(|game| game.mode() != LOBBY);
    if cursor.visible == is_playing {
        cursor.visible = !is_playing;
        cursor.grab_mode = if is_playing {
            CursorGrabMode::Locked
        } else {
            CursorGrabMode::None
        };
    }
}

/// Jumping skips the kill cam, and then follows the next teammate.
fn jump_while_dead(
    (keys, pads): (Res<ButtonInput<KeyCode>>, Query<&Gamepad>),
    _without_a_pawn: Single<(), (With<LocalPlayer>, Without<Avatar>)>,
    mut kill_cam: ResMut<KillCam>,
    mut requests: MessageWriter<PlayerRequest>,
) {
    if keys.just_pressed(KeyCode::Space)
        || pads
            .iter()
            .any(|pad| pad.just_pressed(GamepadButton::South))
    {
        match kill_cam.is_playing() {
            true => kill_cam.skip(),
            false => _ = requests.write(PlayerRequest::FollowNext),
        }
    }
}
