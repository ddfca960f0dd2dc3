//! From keys, mouse buttons and gamepads to [`LocalInput`].

use bevy::ecs::system::SystemParam;
use bevy::input::InputSystems;
use bevy::prelude::*;
use gasworks::InputId;
use gasworks::prediction::Tick;
use serde::{Deserialize, Serialize};

use crate::base::body::ToVector;
use crate::base::clock::Clock;
use crate::base::content::ContentChanged;
use crate::base::input::LocalInput;

/// A stick aims once it is pushed this far, so that letting go of it keeps the aim.
const AIM_THRESHOLD: f32 = 0.3;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Held>().add_observer(translate);
    app.init_resource::<InputBindings>().add_systems(
        PreUpdate,
        (press_buttons, walk, aim)
            .in_set(BindingSystems)
            .after(InputSystems),
    );
}

/// The systems in `PreUpdate` that write [`LocalInput`] from the [`InputBindings`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BindingSystems;

/// A key, or a button of the mouse or of any gamepad.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum DeviceButton {
    /// A key, by its place on the keyboard.
    Key(KeyCode),
    /// A mouse button.
    Mouse(MouseButton),
    /// A gamepad's button or trigger.
    Gamepad(GamepadButton),
}

impl From<KeyCode> for DeviceButton {
    fn from(key: KeyCode) -> Self {
        Self::Key(key)
    }
}

impl From<MouseButton> for DeviceButton {
    fn from(button: MouseButton) -> Self {
        Self::Mouse(button)
    }
}

impl From<GamepadButton> for DeviceButton {
    fn from(button: GamepadButton) -> Self {
        Self::Gamepad(button)
    }
}

/// Which buttons press which ability inputs, and which move. Change it at any time.
///
/// A tap is never lost, even if it begins and ends between two ticks or within one frame.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gasworks::prelude::*;
/// fn bind_keys(content: Res<GameContent>, mut bindings: ResMut<InputBindings>) -> Result {
///     let fire = content.find("Fire")?;
///     bindings
///         .move_with([KeyCode::KeyW, KeyCode::KeyA, KeyCode::KeyS, KeyCode::KeyD])
///         .move_with_left_stick()
///         .bind(fire, MouseButton::Left)
///         .bind(fire, GamepadButton::RightTrigger2);
///     Ok(())
/// }
///
/// # let content = Content::from_toml("abilities.Shoot = { input = 'Fire', steps = ['commit'] }")?;
/// # let mut app = App::new();
/// # app.add_plugins((MinimalPlugins, AbilityPlugin::new(content.clone())));
/// app.add_plugins(PresentationPlugin).add_systems(Startup, bind_keys);
/// # app.update();
/// # assert_eq!(app.world().resource::<InputBindings>().buttons(content.find("Fire")?).count(), 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Resource, Clone, Debug)]
pub struct InputBindings {
    buttons: Vec<(InputId, DeviceButton)>,
    /// With x to the right and y forward.
    steps: Vec<(Vec2, DeviceButton)>,
    left_stick_moves: bool,
    right_stick_reach: Option<f32>,
    right: Vec3,
    forward: Vec3,
    enabled: bool,
}

impl Default for InputBindings {
    fn default() -> Self {
        Self {
            buttons: Vec::new(),
            steps: Vec::new(),
            left_stick_moves: false,
            right_stick_reach: None,
            right: Vec3::X,
            forward: Vec3::NEG_Z,
            enabled: true,
        }
    }
}

impl InputBindings {
    /// Adds a button to an input. The input is held for as long as any of its buttons is.
    pub fn bind(&mut self, input: InputId, button: impl Into<DeviceButton>) -> &mut Self {
        let binding = (input, button.into());
        if !self.buttons.contains(&binding) {
            self.buttons.push(binding);
        }
        self
    }

    /// Takes a button off every input and direction.
    pub fn unbind(&mut self, button: impl Into<DeviceButton>) -> &mut Self {
        let button = button.into();
        self.buttons.retain(|&(_, bound)| bound != button);
        self.steps.retain(|&(_, bound)| bound != button);
        self
    }

    /// The buttons of an input, in the order of binding.
    pub fn buttons(&self, input: InputId) -> impl Iterator<Item = DeviceButton> {
        let bound = self.buttons.iter().filter(move |(it, _)| *it == input);
        bound.map(|&(_, button)| button)
    }

    /// Adds buttons that move forward, left, back and right, in the order of W, A, S and D.
    pub fn move_with(&mut self, buttons: [impl Into<DeviceButton>; 4]) -> &mut Self {
        let directions = [Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y, Vec2::X];
        self.steps
            .extend(directions.into_iter().zip(buttons.map(Into::into)));
        self
    }

    /// Lets a gamepad's left stick move.
    pub fn move_with_left_stick(&mut self) -> &mut Self {
        self.left_stick_moves = true;
        self
    }

    /// Lets a gamepad's right stick aim, at a point `reach` away when it is pushed all the way.
    pub fn aim_with_right_stick(&mut self, reach: f32) -> &mut Self {
        self.right_stick_reach = Some(reach);
        self
    }

    /// Says where right and forward are, +X and -Z by default. A camera that turns sets them each frame.
    pub fn set_axes(&mut self, right: Dir3, forward: Dir3) -> &mut Self {
        (self.right, self.forward) = (*right, *forward);
        self
    }

    /// Lets go of everything while a menu is open. A button that is down when it closes presses nothing.
    pub fn set_enabled(&mut self, enabled: bool) -> &mut Self {
        self.enabled = enabled;
        self
    }

    /// Whether the buttons reach the game.
    pub fn is_enabled(&self) -> bool {
        self.enabled
    }

    fn in_world(&self, direction: Vec2) -> Vec3 {
        self.right * direction.x + self.forward * direction.y
    }
}

#[derive(SystemParam)]
struct Devices<'w, 's> {
    keys: Option<Res<'w, ButtonInput<KeyCode>>>,
    mouse: Option<Res<'w, ButtonInput<MouseButton>>>,
    gamepads: Query<'w, 's, &'static Gamepad>,
}

impl Devices<'_, '_> {
    fn is_down(&self, button: DeviceButton) -> bool {
        match button {
            DeviceButton::Key(key) => self.keys.iter().any(|keys| keys.pressed(key)),
            DeviceButton::Mouse(button) => self.mouse.iter().any(|it| it.pressed(button)),
            DeviceButton::Gamepad(button) => self.gamepads.iter().any(|it| it.pressed(button)),
        }
    }

    /// True even if it came up again in the same frame.
    fn just_pressed(&self, button: DeviceButton) -> bool {
        match button {
            DeviceButton::Key(key) => self.keys.iter().any(|keys| keys.just_pressed(key)),
            DeviceButton::Mouse(button) => self.mouse.iter().any(|it| it.just_pressed(button)),
            DeviceButton::Gamepad(button) => self.gamepads.iter().any(|it| it.just_pressed(button)),
        }
    }
}

/// Only what the bindings pressed is released, so that touch buttons can write [`LocalInput`] too.
#[derive(Resource, Default, Deref, DerefMut)]
struct Held(Vec<InputId>);

fn translate(
    change: On<ContentChanged>,
    mut bindings: ResMut<InputBindings>,
    mut held: ResMut<Held>,
) {
    let renew = |input: &mut InputId| change.translate(*input).map(|new| *input = new).is_some();
    bindings.buttons.retain_mut(|(input, _)| renew(input));
    held.retain_mut(renew);
}

fn press_buttons(
    bindings: Res<InputBindings>,
    devices: Devices,
    mut controls: ResMut<LocalInput>,
    mut held: ResMut<Held>,
) {
    for &(input, button) in &bindings.buttons {
        if bindings.enabled && devices.just_pressed(button) {
            controls.release(input);
            controls.press(input);
            held.retain(|&it| it != input);
            held.push(input);
        }
    }
    let is_down = |input| bindings.enabled && bindings.buttons(input).any(|it| devices.is_down(it));
    for input in held.extract_if(.., |&mut input| !is_down(input)) {
        controls.release(input);
    }
}

#[derive(Default)]
struct Walk {
    /// Buttons that went down after `tick`. They count as held until a tick has seen them.
    tapped: Vec<DeviceButton>,
    tick: Option<Tick>,
    direction: Vec2,
}

fn walk(
    (bindings, clock): (Res<InputBindings>, Res<Clock>),
    devices: Devices,
    mut controls: ResMut<LocalInput>,
    mut walk: Local<Walk>,
) {
    if walk.tick.replace(clock.tick()) != Some(clock.tick()) || clock.is_paused() {
        walk.tapped.clear();
    }
    let (mut most, mut least) = (Vec2::ZERO, Vec2::ZERO);
    for &(step, button) in bindings.steps.iter().filter(|_| bindings.enabled) {
        if devices.just_pressed(button) {
            walk.tapped.push(button);
        }
        if devices.is_down(button) || walk.tapped.contains(&button) {
            (most, least) = (most.max(step), least.min(step));
        }
    }
    let mut direction = most + least;
    if bindings.enabled && bindings.left_stick_moves {
        direction += devices
            .gamepads
            .iter()
            .map(Gamepad::left_stick)
            .sum::<Vec2>();
    }
    let before = std::mem::replace(&mut walk.direction, direction);
    if direction != Vec2::ZERO || before != Vec2::ZERO {
        controls.set_movement(bindings.in_world(direction).to_vector());
    }
}

fn aim(bindings: Res<InputBindings>, devices: Devices, mut controls: ResMut<LocalInput>) {
    let mut sticks = devices.gamepads.iter().map(Gamepad::right_stick);
    if let Some(reach) = bindings.right_stick_reach.filter(|_| bindings.enabled)
        && let Some(stick) = sticks.find(|stick| stick.length() > AIM_THRESHOLD)
    {
        controls.set_aim((bindings.in_world(stick.clamp_length_max(1.0)) * reach).to_vector());
    }
}
