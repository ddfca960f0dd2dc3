//! From a player's or an AI's controls to its actor.

use std::collections::VecDeque;

use bevy::ecs::component::Mutable;
use bevy::prelude::*;
use gasworks::prediction::{InputFrame, MAX_PAYLOAD, wire};
use gasworks::{ActorRequest, Controls, SeenInstant};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::actor::Abilities;
use crate::base::clock::Clock;
use crate::base::turn::Turn;
use crate::base::unsent::TooLargeToSend;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<LocalInput>()
        .init_resource::<LocalRequests>()
        .add_message::<TooLargeToSend>()
        .init_resource::<Payloads>()
        .init_resource::<LocalPlayers>()
        .add_observer(|add: On<Add, LocalPlayer>, mut all: ResMut<LocalPlayers>| {
            all.0.push(add.entity)
        })
        .add_observer(
            |gone: On<Remove, LocalPlayer>, mut all: ResMut<LocalPlayers>| {
                all.0.retain(|&player| player != gone.entity);
            },
        )
        .add_observer(take_over)
        .add_observer(let_go::<LocalPlayer>);
}

/// The controls of the person or bot at this machine. Each tick hands them to the [`LocalPlayer`].
///
/// Write it at any time. Presses are counted, so a tap between two ticks is not lost.
///
/// [`InputBindings`](crate::InputBindings) can write it for you. By hand:
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gasworks::prelude::*;
/// fn read_keys(
///     keys: Res<ButtonInput<KeyCode>>,
///     content: Res<GameContent>,
///     mut input: ResMut<LocalInput>,
/// ) -> Result {
///     input.set_held(content.find("Fire")?, keys.pressed(KeyCode::Space));
///     let movement = if keys.pressed(KeyCode::KeyW) { Vec3::NEG_Z } else { Vec3::ZERO };
///     input.set_movement(movement.to_vector());
///     Ok(())
/// }
///
/// # let content = Content::from_toml("abilities.Shoot = { input = 'Fire', steps = ['commit'] }")?;
/// # let mut app = App::new();
/// # app.add_plugins((MinimalPlugins, AbilityPlugin::new(content.clone())));
/// app.add_systems(PreUpdate, read_keys.after(bevy::input::InputSystems));
/// # let mut keys = ButtonInput::default();
/// # keys.press(KeyCode::Space);
/// # app.insert_resource(keys).update();
/// # assert!(app.world().resource::<LocalInput>().is_held(content.find("Fire")?));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Resource, Clone, Copy, Debug, Default, Deref, DerefMut)]
pub struct LocalInput(pub Controls);

/// What the player at this machine has asked for in menus. One request goes out with each tick's
/// [`LocalInput`], so it takes effect at once, and the server checks it.
#[derive(Resource, Debug, Default)]
pub struct LocalRequests(VecDeque<ActorRequest>);

impl LocalRequests {
    /// Adds one after those that wait.
    pub fn push(&mut self, request: ActorRequest) {
        self.0.push_back(request);
    }

    /// Whether all have gone out.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// On the actor that [`LocalInput`] drives.
///
/// A client's own actor is given it. A standalone game or a listen server adds it itself.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct LocalPlayer;

/// On an actor that a client has controlled.
#[derive(Component, Clone, Copy, Debug, Default)]
pub(crate) struct RemotelyControlled;

/// There are two for a moment while one takes over from another.
#[derive(Resource, Default)]
pub(crate) struct LocalPlayers(Vec<Entity>);

impl LocalPlayers {
    pub fn newest(&self) -> Option<Entity> {
        self.0.last().copied()
    }
}

/// An actor's controls for this tick. AI writes it in [`TickInput`](crate::TickInput); a player's
/// is written for it.
#[derive(Component, Clone, Copy, Debug, Default, Deref, DerefMut)]
pub struct ActorInput {
    #[deref]
    controls: Controls,
    view_lag: u8,
    seen: Option<SeenInstant>,
}

impl ActorInput {
    /// The input of an actor that sees the present.
    pub fn new(controls: Controls) -> Self {
        Self {
            controls,
            view_lag: 0,
            seen: None,
        }
    }

    /// How many ticks in the past the player saw other actors, within the server's cap.
    pub fn view_lag(&self) -> u8 {
        self.view_lag
    }

    /// The same exactly, as two snapshots and a fraction. `None` for the present.
    pub fn seen(&self) -> Option<SeenInstant> {
        self.seen
    }
}

/// A game's own fields in the input frame, such as a weapon slot.
///
/// Write [`LocalPayload`], and read the component on the actor in [`Predicted`](crate::Predicted).
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gasworks::prelude::*;
/// # use serde::{Deserialize, Serialize};
/// #[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
/// struct WeaponSlot(u8);
///
/// impl InputPayload for WeaponSlot {
///     fn is_valid(&self) -> bool {
///         self.0 < 4
///     }
/// }
///
/// # let content = Content::from_toml("attributes.Health = 100")?;
/// # let mut app = App::new();
/// # app.add_plugins((MinimalPlugins, AbilityPlugin::new(content.clone())));
/// app.add_input::<WeaponSlot>();
/// # let frame = std::time::Duration::from_millis(100);
/// # app.insert_resource(bevy::time::TimeUpdateStrategy::ManualDuration(frame)).update();
/// let player = app.world_mut().spawn((Actor::default(), LocalPlayer)).id();
///
/// app.world_mut().resource_mut::<LocalPayload<WeaponSlot>>().0 = WeaponSlot(2);
/// app.update();
/// assert_eq!(app.world().get(player), Some(&WeaponSlot(2)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait InputPayload:
    Component<Mutability = Mutable> + Default + Serialize + DeserializeOwned
{
    /// Whether a player may send this. The default value stands in for one that may not be sent.
    fn is_valid(&self) -> bool;
}

/// The payload that goes out with [`LocalInput`].
#[derive(Resource, Clone, Debug, Default, Deref, DerefMut)]
pub struct LocalPayload<T: InputPayload>(pub T);

/// Gives `T` its place in every input frame.
pub(crate) fn register_payload<T: InputPayload>(app: &mut App) {
    // A type that cannot be sent fails now, and not in a match.
    wire::encode(&T::default());
    let mut payloads = app.world_mut().get_resource_or_init::<Payloads>();
    payloads.0.push(PayloadType {
        name: std::any::type_name::<T>(),
        sample: |world, out| wire::write(out, &world.resource::<LocalPayload<T>>().0),
        apply: apply_payload::<T>,
    });
    app.init_resource::<LocalPayload<T>>();
}

#[derive(Resource, Default)]
pub(crate) struct Payloads(pub Vec<PayloadType>);

#[derive(Clone, Copy)]
pub(crate) struct PayloadType {
    #[cfg_attr(not(feature = "net"), expect(dead_code))]
    pub name: &'static str,
    sample: fn(&World, &mut Vec<u8>),
    apply: fn(&mut EntityWorldMut, &mut &[u8]),
}

fn apply_payload<T: InputPayload>(actor: &mut EntityWorldMut, bytes: &mut &[u8]) {
    let (payload, rest) = postcard::take_from_bytes::<T>(bytes).unwrap_or_default();
    *bytes = rest;
    let payload = Some(payload).filter(T::is_valid).unwrap_or_default();
    match actor.get_mut::<T>() {
        Some(mut current) => *current = payload,
        None => drop(actor.insert(payload)),
    }
}

/// The local player's input, as the server would receive it.
pub(crate) fn sample_frame(world: &mut World) -> InputFrame {
    let mut payload = Vec::new();
    for payload_type in &world.resource::<Payloads>().0 {
        (payload_type.sample)(world, &mut payload);
    }
    if payload.len() > MAX_PAYLOAD {
        let unsent = TooLargeToSend {
            what: "the input payload",
            bytes: payload.len(),
            limit: MAX_PAYLOAD,
        };
        // It may be so on every tick.
        error_once!("{unsent}; defaults are used instead");
        world.write_message(unsent);
        payload.clear();
    }
    if let Some(request) = world.resource_mut::<LocalRequests>().0.pop_front() {
        world.resource_mut::<LocalInput>().request(request);
    }
    let mut frame = InputFrame::new(world.resource::<LocalInput>().0);
    frame.payload = payload;
    let player = world.resource::<LocalPlayers>().newest();
    if let Some(turn) = player.and_then(|player| world.get::<Turn>(player)) {
        frame.turn = turn.number;
    }
    frame
}

pub(crate) fn apply_frame(world: &mut World, actor: Entity, frame: &InputFrame) {
    let turn = world.get_mut::<Turn>(actor);
    let controls = turn.map_or(frame.controls, |mut turn| turn.controls_of(frame));
    let last_tick = f64::from((world.resource::<Clock>().tick() - 1).0);
    let view_lag = frame
        .seen
        .map_or(0, |seen| (last_tick - seen.as_ticks()).round() as u8);
    let Some(mut input) = world.get_mut::<ActorInput>(actor) else {
        return;
    };
    *input = ActorInput {
        controls,
        view_lag,
        seen: frame.seen,
    };
    let mut bytes = frame.payload.as_slice();
    for index in 0..world.resource::<Payloads>().0.len() {
        let apply = world.resource::<Payloads>().0[index].apply;
        apply(&mut world.entity_mut(actor), &mut bytes);
    }
}

/// Presses made before the player had this actor must not fire on it.
fn take_over(
    add: On<Add, (LocalPlayer, Abilities)>,
    players: Query<&Abilities, With<LocalPlayer>>,
    mut input: ResMut<LocalInput>,
) {
    if let Ok(abilities) = players.get(add.entity) {
        input.0 = input.with_presses_of(abilities.controls());
    }
}

/// An actor that loses its player, whom `C` marks, lets go of its buttons.
pub(crate) fn let_go<C: Component>(discard: On<Discard, C>, mut inputs: Query<&mut ActorInput>) {
    if let Ok(mut input) = inputs.get_mut(discard.entity) {
        *input = ActorInput::new(input.neutral());
    }
}
