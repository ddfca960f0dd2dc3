//! What a player or an AI is doing with its hands.

use std::f32::consts::PI;

use serde::{Deserialize, Serialize};

use crate::id::sealed::Indexed;
use crate::{ActorId, ActorRequest, InputId, Vector};

/// Content can name this many inputs.
pub(crate) const MAX_INPUTS: usize = 32;

const STEPS_PER_HALF_TURN: f32 = 32768.0;
const STEPS_PER_DOUBLING: f32 = 2048.0;

/// Buttons, movement, aim, the clicked actor, and requests from menus.
///
/// Everything is quantised as it is set, so a client predicts from exactly what the server will
/// get, and no bit pattern is out of range. Presses are counted, so a tap between two ticks or in a
/// lost packet still arrives.
///
/// ```
/// # use gasworks::{Content, Controls, NewActor, Vector, World};
/// # let content = Content::from_toml("abilities.Swing = { input = 'Attack', steps = [{ wait = 1 }] }")?;
/// # let (attack, swing) = (content.find("Attack")?, content.find("Swing")?);
/// # let mut world = World::new(content, 0);
/// # let hero = world.spawn(NewActor::default())?;
/// // Keep one value from frame to frame, because it holds the counts of presses.
/// let mut controls = Controls::IDLE;
///
/// controls.set_movement(Vector::new(1.0, 0.0, 0.0));
/// controls.press(attack);
/// controls.release(attack);
/// world.actor_mut(hero).control(controls)?;
/// assert!(world.actor(hero).unwrap().is_running(swing));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Controls {
    pub(crate) presses: [u8; MAX_INPUTS],
    pub(crate) held: u32,
    pub(crate) movement: [i8; 3],
    pub(crate) yaw: i16,
    pub(crate) pitch: i16,
    /// Logarithmic, since the game chooses the unit of length.
    pub(crate) reach: u16,
    pub(crate) clicked: Option<ActorId>,
    /// Counted as presses are. Only the last is kept.
    pub(crate) requests: u8,
    pub(crate) request: Option<ActorRequest>,
}

impl Controls {
    /// Nothing pressed, standing still and aiming along +X.
    pub const IDLE: Self = Self {
        presses: [0; MAX_INPUTS],
        held: 0,
        movement: [0; 3],
        yaw: 0,
        pitch: 0,
        reach: 0,
        clicked: None,
        requests: 0,
        request: None,
    };

    /// Presses a button and holds it. Pressing one that is held changes nothing.
    pub fn press(&mut self, input: InputId) {
        if !self.is_held(input) {
            self.count_press(input);
        }
    }

    /// Lets a button go.
    pub fn release(&mut self, input: InputId) {
        self.held &= !bit(input);
    }

    /// Presses or releases a button.
    pub fn set_held(&mut self, input: InputId, held: bool) {
        if held {
            self.press(input)
        } else {
            self.release(input)
        }
    }

    /// Whether a button is down.
    pub fn is_held(&self, input: InputId) -> bool {
        self.held & bit(input) != 0
    }

    /// How often a button has been pressed since `earlier`, modulo 256.
    pub fn presses_since(&self, earlier: &Self, input: InputId) -> u8 {
        let count = |controls: &Self| controls.presses.get(input.index()).copied().unwrap_or(0);
        count(self).wrapping_sub(count(earlier))
    }

    /// Sets the direction of movement. Lengths above 1 count as 1.
    pub fn set_movement(&mut self, movement: Vector) {
        self.movement =
            <[f32; 3]>::from(at_most_one(movement)).map(|part| (part * 127.0).round() as i8);
    }

    /// The direction of movement, at most 1 long.
    pub fn movement(&self) -> Vector {
        at_most_one(self.movement.map(|part| f32::from(part) / 127.0).into())
    }

    /// Aims at the point `offset` away from the actor. An offset without a direction changes nothing.
    pub fn set_aim(&mut self, offset: Vector) {
        let Some(direction) = offset.direction() else {
            return;
        };
        // Through i32, so that half a turn wraps instead of saturating.
        let steps = |angle: f32| (angle / PI * STEPS_PER_HALF_TURN).round() as i32 as i16;
        self.yaw = steps(libm::atan2f(direction.z, direction.x));
        self.pitch = steps(libm::asinf(direction.y.clamp(-1.0, 1.0)));
        self.reach = (libm::log2f(offset.length() + 1.0) * STEPS_PER_DOUBLING).round() as u16;
    }

    /// The direction of aim, 1 long.
    pub fn aim(&self) -> Vector {
        let sin_cos = |steps: i16| libm::sincosf(f32::from(steps) / STEPS_PER_HALF_TURN * PI);
        let ((z, x), (y, flat)) = (sin_cos(self.yaw), sin_cos(self.pitch));
        Vector::new(x * flat, y, z * flat)
    }

    /// How far away the point aimed at is.
    pub fn reach(&self) -> f32 {
        libm::exp2f(f32::from(self.reach) / STEPS_PER_DOUBLING) - 1.0
    }

    /// Picks the actor that `target = "clicked"` takes, until another is picked. The ability still
    /// checks range, sight and its filter.
    pub fn set_clicked(&mut self, actor: Option<ActorId>) {
        self.clicked = actor;
    }

    /// The actor that was last picked.
    pub fn clicked(&self) -> Option<ActorId> {
        self.clicked
    }

    /// Asks for something to be done once. Make at most one request in a tick, since the next replaces it.
    ///
    /// One that is refused raises [`RequestRefused`](crate::EventKind::RequestRefused).
    pub fn request(&mut self, request: ActorRequest) {
        (self.requests, self.request) = (self.requests.wrapping_add(1), Some(request));
    }

    /// The same aim, with every button released and no movement.
    #[must_use]
    pub fn neutral(self) -> Self {
        Self {
            held: 0,
            movement: [0; 3],
            ..self
        }
    }

    /// The same, with the press counters of `other`, so that no press seems to lie between them.
    #[must_use]
    pub fn with_presses_of(self, other: &Self) -> Self {
        Self {
            presses: other.presses,
            requests: other.requests,
            request: other.request,
            ..self
        }
    }

    pub(crate) fn count_press(&mut self, input: InputId) {
        if let Some(count) = self.presses.get_mut(input.index()) {
            *count = count.wrapping_add(1);
            self.held |= bit(input);
        }
    }
}

pub(crate) fn bit(input: InputId) -> u32 {
    1u32.checked_shl(input.0.into()).unwrap_or(0)
}

fn at_most_one(vector: Vector) -> Vector {
    if vector.length() <= 1.0 {
        vector
    } else {
        vector.direction().unwrap_or(Vector::ZERO)
    }
}
