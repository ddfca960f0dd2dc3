//! What content says of how an archetype moves.

use crate::actor::body::BodyDef;
use crate::formula::Formula;
use crate::level::Agent;
use crate::{InputId, Tag};

/// `[archetypes.NAME.movement]`. Its formulas read the actor alone, on each tick.
#[derive(Debug)]
pub(crate) struct MovementDef {
    pub speed: Formula,
    pub acceleration: Formula,
    /// The part of its acceleration that it has in the air.
    pub air_control: Formula,
    pub gravity: Formula,
    pub max_fall_speed: Formula,
    /// These two are plain numbers, since a navigation mesh is baked for them.
    pub step: f32,
    pub slope: f32,
    /// The highest ledge that a path leads it off.
    pub max_drop: f32,
    /// Its formula is the speed at which it leaves the ground.
    pub jump: Option<Gait>,
    /// The formulas of these two are speeds to walk at.
    pub sprint: Option<Gait>,
    pub crouch: Option<Gait>,
    pub falling_tag: Option<Tag>,
    pub landing_event: Option<Tag>,
    pub modes: Vec<ModeDef>,
}

/// `{ input, speed, tag }`
#[derive(Debug)]
pub(crate) struct Gait {
    pub input: InputId,
    pub speed: Formula,
    pub tag: Option<Tag>,
}

/// `{ native, tag }`
#[derive(Debug)]
pub(crate) struct ModeDef {
    pub native: usize,
    pub tag: Option<Tag>,
}

impl MovementDef {
    /// Its size, for finding a way.
    pub fn agent(&self, body: &BodyDef) -> Agent {
        Agent {
            radius: body.radius,
            height: body.standing.height,
            step: self.step,
            slope: self.slope,
        }
    }

    /// Every tag that moving gives.
    pub fn tags(&self) -> impl Iterator<Item = Tag> {
        let gaits = [&self.sprint, &self.crouch].into_iter().flatten();
        let of_modes = self.modes.iter().filter_map(|mode| mode.tag);
        gaits
            .filter_map(|gait| gait.tag)
            .chain(self.falling_tag)
            .chain(of_modes)
    }

    pub fn formulas(&self) -> impl Iterator<Item = &Formula> {
        let gaits = [&self.jump, &self.sprint, &self.crouch]
            .into_iter()
            .flatten();
        [
            &self.speed,
            &self.acceleration,
            &self.air_control,
            &self.gravity,
            &self.max_fall_speed,
        ]
        .into_iter()
        .chain(gaits.map(|gait| &gait.speed))
    }
}
