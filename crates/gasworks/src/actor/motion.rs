//! Movement that an ability imposes.

use serde::{Deserialize, Serialize};

use crate::ability::Cast;
use crate::{AbilityId, AbilitySystem, ActorId, Cause, Time, Vector};

/// A dash, a knockback or a pull: a velocity for a while. A newer one replaces an older one. An
/// impulse fades instead, and adds to the others.
///
/// It stays in the state after its end, so that a mover can account for the last part of a tick.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Motion {
    pub(crate) id: Cause,
    pub(crate) velocity: Vector,
    pub(crate) starts_at: Time,
    pub(crate) ends_at: Time,
    /// It is an impulse, whose speed falls evenly to nothing.
    pub(crate) fades: bool,
    /// These two go once it has been seen to end.
    pub(crate) goal: Option<Goal>,
    pub(crate) on_blocked: Option<OnBlocked>,
}

/// What a move heads for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Goal {
    /// If there is one, `point` follows it.
    pub actor: Option<ActorId>,
    pub point: Vector,
    pub stop_at: f32,
    /// Without one, it arrives at the deadline.
    pub speed: Option<f32>,
    pub deadline: Time,
}

/// The steps to run if a wall stops a move.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct OnBlocked {
    pub script: AbilityId,
    /// Whose ability it was.
    pub owner: ActorId,
    pub cast: Cast,
    pub level: f64,
}

/// The upward part of the impulses in some stretch of time.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Lift {
    /// Of those that began in it.
    pub new_speed: f32,
    pub distance: f32,
}

impl Motion {
    pub(crate) fn steady(id: Cause, velocity: Vector, starts_at: Time, ends_at: Time) -> Self {
        Self {
            id,
            velocity,
            starts_at,
            ends_at,
            fades: false,
            goal: None,
            on_blocked: None,
        }
    }

    /// Units a second. For an impulse, at its start.
    pub fn velocity(&self) -> Vector {
        self.velocity
    }

    /// When it starts. A move that follows a target starts anew on each tick.
    pub fn starts_at(&self) -> Time {
        self.starts_at
    }

    /// When it ends.
    pub fn ends_at(&self) -> Time {
        self.ends_at
    }

    /// Whether the rules look at it after each tick's movement.
    pub(crate) fn is_watched(&self) -> bool {
        self.goal.is_some() || self.on_blocked.is_some()
    }

    /// Points it at its goal from `position`. Tells whether there is any way left to go.
    pub(crate) fn steer(&mut self, position: Vector, now: Time) -> bool {
        let Some(goal) = self.goal else { return true };
        let (offset, time_left) = (
            goal.point - position,
            (goal.deadline - now).as_secs() as f32,
        );
        let gap = offset.length() - goal.stop_at;
        let speed = goal.speed.unwrap_or(gap / time_left);
        let velocity = offset.direction().unwrap_or(Vector::ZERO) * speed;
        if !(gap > 0.0 && speed > 0.0 && time_left > 0.0 && velocity.is_finite()) {
            return false;
        }
        let arrival = goal
            .speed
            .filter(|speed| gap / speed < time_left)
            .map(|speed| now + crate::Span::from_secs((gap / speed).into()));
        (self.velocity, self.starts_at, self.ends_at) =
            (velocity, now, arrival.unwrap_or(goal.deadline));
        true
    }

    fn displacement(&self, from: Time, to: Time) -> Vector {
        let (from, to) = (from.max(self.starts_at), to.min(self.ends_at));
        let mut seconds = (to - from).as_secs().max(0.0);
        if self.fades && seconds > 0.0 {
            let middle = (from - self.starts_at).as_secs() + seconds / 2.0;
            seconds *= 1.0 - middle / (self.ends_at - self.starts_at).as_secs();
        }
        self.velocity * seconds as f32
    }
}

impl AbilitySystem {
    /// The newest dash, knockback or impulse that is under way at `time`.
    pub fn motion_at(&self, time: Time) -> Option<&Motion> {
        let mut motions = self.kit().motions.iter();
        motions.rfind(|motion| (motion.starts_at..motion.ends_at).contains(&time))
    }

    /// How far dashes, knockback and impulses carry the actor between two instants. A mover adds this.
    pub fn motion_over(&self, from: Time, to: Time) -> Vector {
        let motions = self.kit().motions.iter();
        motions.fold(Vector::ZERO, |sum, motion| {
            sum + motion.displacement(from, to)
        })
    }

    pub(crate) fn lift_over(&self, from: Time, to: Time) -> Lift {
        let mut lift = Lift::default();
        for impulse in self.kit().motions.iter().filter(|motion| motion.fades) {
            lift.distance += impulse.displacement(from, to).y;
            if (from..to).contains(&impulse.starts_at) {
                lift.new_speed += impulse.velocity.y;
            }
        }
        lift
    }
}
