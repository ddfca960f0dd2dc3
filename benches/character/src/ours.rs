//! Gasworks' whole `Mover::step`, with its formulas, stances and tags.

use std::error::Error;

use gasworks::{
    ActorId, Body, Content, Controls, InputId, MoveContext, Mover, NewActor, Span, Time, Vector,
    World,
};

use crate::Contender;
use crate::workload::{ACCELERATION, AGENT, AIR_CONTROL, GRAVITY, Input, JUMP_SPEED, SPEED};

const TICK: Span = Span::per_tick(World::TICK_RATE);

pub struct Gasworks {
    world: World,
    actor: ActorId,
    jump: InputId,
    controls: Controls,
    at_rest: Mover,
    mover: Mover,
    body: Body,
}

impl Gasworks {
    pub fn new(glb: &[u8]) -> Result<Self, Box<dyn Error + Send + Sync>> {
        let gasworks::level::Agent {
            radius,
            height,
            step,
            slope,
        } = AGENT;
        let text = format!(
            "maps.Level.level = 'level.glb'
            [archetypes.Hero]
            body = {{ radius = {radius}, height = {height} }}
            [archetypes.Hero.movement]
            speed = {SPEED}
            acceleration = {ACCELERATION}
            air_control = {AIR_CONTROL}
            gravity = {GRAVITY}
            step = {step}
            slope = {slope}
            jump = {{ input = 'Jump', speed = {JUMP_SPEED} }}"
        );
        let builder = Content::builder().natives(gasworks_physics::natives());
        let content = builder
            .toml("bench.toml", text)
            .file("level.glb", glb)
            .build()?;
        let (mut world, hero) = (World::new(content.clone(), 0), content.find("Hero")?);
        world.load_map(content.find("Level")?)?;
        let mover = Mover::character(&content, hero).ok_or("the hero has no movement")?;
        Ok(Self {
            actor: world.spawn(NewActor::new(hero))?,
            world,
            jump: content.find("Jump")?,
            controls: Controls::IDLE,
            at_rest: mover,
            mover,
            body: Body::new(Vector::ZERO, radius),
        })
    }
}

impl Contender for Gasworks {
    fn place(&mut self, centre: Vector) {
        (self.mover, self.body) = (self.at_rest, Body::new(centre, AGENT.radius));
    }

    fn step(&mut self, input: Input) -> Vector {
        self.controls.set_movement(input.movement);
        self.controls.set_held(self.jump, input.jumps);
        self.world
            .actor_mut(self.actor)
            .control(self.controls)
            .expect("the hero is there");
        let world = &self.world;
        let context = MoveContext::new(
            world.content(),
            world.space(),
            world.platforms(),
            Time::ZERO + TICK,
            TICK,
        );
        let actor = world.actor(self.actor).expect("the hero is there");
        std::hint::black_box(self.mover.step(&mut self.body, actor, &context));
        self.body.position
    }

    fn is_grounded(&self) -> bool {
        self.mover.is_grounded()
    }
}
