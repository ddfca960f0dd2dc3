//! Rapier's `KinematicCharacterController`, with the least that a game must add to it.

use std::error::Error;

use gasworks::Vector;
use gasworks::level::Triangle;
use rapier3d::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
use rapier3d::math::Vector as Vec3;
use rapier3d::prelude::{Capsule, ColliderBuilder, PhysicsWorld, Pose};

use crate::Contender;
use crate::workload::{ACCELERATION, AGENT, AIR_CONTROL, GRAVITY, Input, JUMP_SPEED, SPEED};

const SECONDS: f32 = 1.0 / gasworks::World::TICK_RATE as f32;

pub struct Rapier {
    world: PhysicsWorld,
    controller: KinematicCharacterController,
    capsule: Capsule,
    centre: Vec3,
    velocity: Vec3,
    is_grounded: bool,
}

fn convert(vector: Vector) -> Vec3 {
    Vec3::from_array(vector.into())
}

impl Rapier {
    pub fn new(triangles: &[Triangle]) -> Result<Self, Box<dyn Error + Send + Sync>> {
        let vertices = triangles
            .as_flattened()
            .iter()
            .copied()
            .map(convert)
            .collect();
        let indices = (0..triangles.len() as u32)
            .map(|it| [3 * it, 3 * it + 1, 3 * it + 2])
            .collect();
        let mut world = PhysicsWorld::new();
        world.insert_collider(ColliderBuilder::trimesh(vertices, indices)?, None);
        // This fills the tree that queries use.
        world.step();
        let controller = KinematicCharacterController {
            autostep: Some(CharacterAutostep {
                max_height: CharacterLength::Absolute(AGENT.step),
                min_width: CharacterLength::Absolute(0.1),
                include_dynamic_bodies: false,
            }),
            max_slope_climb_angle: AGENT.slope.to_radians(),
            min_slope_slide_angle: AGENT.slope.to_radians(),
            snap_to_ground: Some(CharacterLength::Absolute(AGENT.step)),
            ..Default::default()
        };
        Ok(Self {
            world,
            controller,
            capsule: Capsule::new_y(AGENT.height / 2.0 - AGENT.radius, AGENT.radius),
            centre: Vec3::ZERO,
            velocity: Vec3::ZERO,
            is_grounded: false,
        })
    }
}

impl Contender for Rapier {
    fn place(&mut self, centre: Vector) {
        (self.centre, self.velocity, self.is_grounded) = (convert(centre), Vec3::ZERO, false);
    }

    fn step(&mut self, input: Input) -> Vector {
        let control = if self.is_grounded { 1.0 } else { AIR_CONTROL };
        let change = convert(input.movement) * SPEED - self.velocity.with_y(0.0);
        self.velocity += change.clamp_length_max(ACCELERATION * control * SECONDS);
        if self.is_grounded && self.velocity.y <= 0.0 {
            self.velocity.y = if input.jumps { JUMP_SPEED } else { 0.0 };
        }
        self.velocity.y -= GRAVITY * SECONDS;
        let (queries, pose) = (
            self.world.query_pipeline(),
            Pose::from_translation(self.centre),
        );
        let moved = self.controller.move_shape(
            SECONDS,
            &queries,
            &self.capsule,
            &pose,
            self.velocity * SECONDS,
            |_| {},
        );
        (self.centre, self.is_grounded) = (self.centre + moved.translation, moved.grounded);
        self.centre.to_array().into()
    }

    fn is_grounded(&self) -> bool {
        self.is_grounded
    }
}
