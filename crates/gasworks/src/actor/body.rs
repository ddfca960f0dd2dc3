//! What content says of an archetype's body.

use crate::formula::Formula;
use crate::space::{Hitbox, TeamFilter};
use crate::{AbilitySystem, ArchetypeId, Content, Stance, Vector};

/// The stance that `movement.crouch` takes.
pub(crate) const CROUCHED: &str = "crouched";

/// `body = { radius, height, eye, blocks, hitboxes, stances }`, or with `size` in place of `radius`.
#[derive(Debug)]
pub(crate) struct BodyDef {
    /// Of its sphere or capsule, or of the sphere around its box.
    pub radius: f32,
    /// Half the depth, height and width of its box.
    pub half_size: Option<Vector>,
    /// Whose shots it stops as a wall does.
    pub blocks: Option<TeamFilter>,
    pub standing: StanceDef,
    /// Ordered by name.
    pub other_stances: Vec<(String, StanceDef)>,
}

#[derive(Debug)]
pub(crate) struct StanceDef {
    /// From its feet to the top of its head.
    pub height: f32,
    /// How far above its centre it aims from. Without one, that is in proportion to standing.
    pub eye: Option<Formula>,
    /// If content gives none, its own box or capsule. A plain sphere has none.
    pub hitboxes: Vec<Hitbox>,
}

impl BodyDef {
    /// Whether it is hit as anything but its sphere.
    pub fn is_shaped(&self) -> bool {
        !self.standing.hitboxes.is_empty()
    }

    /// One that it lacks counts as standing.
    pub fn stance(&self, stance: Stance) -> &StanceDef {
        self.other_stance(stance)
            .map_or(&self.standing, |(_, def)| def)
    }

    pub fn stance_name(&self, stance: Stance) -> Option<&str> {
        Some(&self.other_stance(stance)?.0)
    }

    pub fn find_stance(&self, name: &str) -> Option<Stance> {
        let index = self
            .other_stances
            .iter()
            .position(|(known, _)| known == name)?;
        Some(Stance(index as u8 + 1))
    }

    fn other_stance(&self, stance: Stance) -> Option<&(String, StanceDef)> {
        self.other_stances
            .get(usize::from(stance.0).checked_sub(1)?)
    }

    /// How far above its centre it aims from.
    pub fn eye(&self, stance: Stance, evaluate: impl Fn(&Formula) -> f64) -> f32 {
        let stance = self.stance(stance);
        match (&stance.eye, &self.standing.eye) {
            (Some(eye), _) => evaluate(eye) as f32,
            (None, Some(eye)) => evaluate(eye) as f32 * stance.height / self.standing.height,
            (None, None) => 0.0,
        }
    }
}

impl AbilitySystem {
    /// How far above the centre of its body it aims from, in a stance.
    pub fn eye_height(&self, content: &Content, stance: Stance) -> f32 {
        let body = content.0.archetype(self.archetype).body.as_ref();
        body.map_or(0.0, |body| {
            body.eye(stance, |eye| self.evaluate(&content.0, eye))
        })
    }
}

impl Content {
    /// The radius of an archetype's `body`, if content gives it one. For a box, it is that of the sphere around it.
    pub fn body_radius(&self, archetype: ArchetypeId) -> Option<f32> {
        Some(self.body_of(archetype)?.radius)
    }

    /// The depth, height and width of an archetype's `body`, if that is a box. It faces the actor's aim.
    pub fn body_size(&self, archetype: ArchetypeId) -> Option<Vector> {
        Some(self.body_of(archetype)?.half_size? * 2.0)
    }

    /// How tall an archetype's `body` is in a stance.
    pub fn body_height(&self, archetype: ArchetypeId, stance: Stance) -> Option<f32> {
        Some(self.body_of(archetype)?.stance(stance).height)
    }

    /// One of the `stances` of an archetype's `body`, such as `crouched`.
    pub fn stance(&self, archetype: ArchetypeId, name: &str) -> Option<Stance> {
        self.body_of(archetype)?.find_stance(name)
    }

    /// The name of a stance, unless that is standing.
    pub fn stance_name(&self, archetype: ArchetypeId, stance: Stance) -> Option<&str> {
        self.body_of(archetype)?.stance_name(stance)
    }

    fn body_of(&self, archetype: ArchetypeId) -> Option<&BodyDef> {
        self.0.archetypes.get(archetype)?.body.as_deref()
    }
}
