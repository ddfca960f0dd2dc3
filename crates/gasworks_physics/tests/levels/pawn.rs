//! A character in a level, which is 0.4 in radius and 1.8 high, walks at 5 and steps up 0.4.

use gasworks::ai::{Journey, Navigator, Walker};
use gasworks::{ActorId, Body, Content, Controls, NewActor, Span, Vector, World};
use gasworks_physics::generate::LevelBuilder;

use crate::ORIGINS;

const TICK: Span = Span::per_tick(World::TICK_RATE);

const CONTENT: &str = r#"
abilities.Bolt.steps = [{ move = "aim", speed = 100, duration = 0.25 }]
abilities.Knock.steps = [{ impulse = "aim", speed = 15 }]

[archetypes.Hero]
abilities = ["Bolt", "Knock"]
body = { radius = 0.4, height = 1.8, stances.crouched = { height = 1.2 } }

[archetypes.Hero.movement]
speed = 5
jump = { input = "Jump", speed = 7 }
sprint = { input = "Sprint", speed = 9 }
crouch = { input = "Crouch", speed = 2 }
"#;

/// All its places are measured from the level's own origin, wherever that has been moved to.
pub struct Pawn {
    pub world: World,
    pub controls: Controls,
    pub origin: Vector,
    id: ActorId,
}

/// One in the level as it is, and one in a copy that is 5 km out.
pub fn pawns(level: &LevelBuilder, feet: impl Into<Vector>) -> [Pawn; 2] {
    let feet = feet.into();
    ORIGINS.map(|origin| Pawn::new(&level.clone().moved_by(origin).to_glb(), origin, feet))
}

impl Pawn {
    pub fn new(glb: &[u8], origin: Vector, feet: Vector) -> Self {
        Self::with_map_keys(glb, "", origin, feet)
    }

    pub fn with_map_keys(glb: &[u8], keys: &str, origin: Vector, feet: Vector) -> Self {
        let builder = Content::builder().natives(gasworks_physics::natives());
        let content = builder
            .toml(
                "game.toml",
                format!("{CONTENT}[maps.Level]\nlevel = 'level.glb'\n{keys}"),
            )
            .file("level.glb", glb)
            .build()
            .unwrap();
        let mut world = World::new(content.clone(), 0);
        world.load_map(content.find("Level").unwrap()).unwrap();
        let id = world
            .spawn(NewActor::new(content.find("Hero").unwrap()).with_position(origin))
            .unwrap();
        let mut pawn = Self {
            world,
            controls: Controls::IDLE,
            origin,
            id,
        };
        pawn.teleport(feet);
        pawn
    }

    /// It stands still there, once the tick that this takes is over.
    pub fn teleport(&mut self, feet: Vector) {
        let (mut body, content) = (self.body(), self.world.content());
        let mover = gasworks::Mover::character(content, content.find("Hero").unwrap());
        body.teleport(self.origin + feet + Vector::UP * (self.height() / 2.0));
        self.world.space_mut().set_body(self.id, body);
        self.world.set_mover(self.id, mover).unwrap();
        self.controls.set_movement(Vector::ZERO);
        self.tick();
    }

    pub fn body(&self) -> Body {
        *self.world.space().body(self.id).unwrap()
    }

    pub fn height(&self) -> f32 {
        if self.body().stance == Default::default() {
            1.8
        } else {
            1.2
        }
    }

    fn walker(&self) -> Walker {
        let (actor, mover) = (
            self.world.actor(self.id).unwrap(),
            self.world.mover(self.id).unwrap(),
        );
        Walker::new(self.world.content(), actor, &self.body(), mover)
    }

    pub fn feet(&self) -> Vector {
        self.body().position - self.origin - Vector::UP * (self.height() / 2.0)
    }

    pub fn is_grounded(&self) -> bool {
        self.world.mover(self.id).unwrap().is_grounded()
    }

    pub fn hold(&mut self, input: &str, is_held: bool) {
        self.controls
            .set_held(self.world.content().find(input).unwrap(), is_held);
    }

    pub fn jump(&mut self) {
        self.hold("Jump", true);
        self.hold("Jump", false);
    }

    /// It does nothing while the same ability is still running.
    pub fn activate(&mut self, ability: &str, aim: Vector) {
        let ability = self.world.content().find(ability).unwrap();
        self.controls.set_aim(aim);
        let mut actor = self.world.actor_mut(self.id);
        actor.control(self.controls).unwrap();
        let _ = actor.activate(ability);
    }

    pub fn tick(&mut self) {
        self.world
            .actor_mut(self.id)
            .control(self.controls)
            .unwrap();
        self.world.advance(TICK);
        self.world.drain_events().for_each(drop);
    }

    /// Calls `after_tick` after each.
    pub fn walk_with(&mut self, way: Vector, ticks: u32, mut after_tick: impl FnMut(&mut Self)) {
        self.controls.set_movement(way);
        for _ in 0..ticks {
            self.tick();
            after_tick(self);
        }
    }

    pub fn walk(&mut self, way: Vector, ticks: u32) {
        self.walk_with(way, ticks, |_| {});
    }

    /// Follows a navigator until that is done, or for a minute.
    pub fn travel(&mut self, goal: impl Into<Vector>) -> Journey {
        let (goal, mut navigator) = (self.origin + goal.into(), Navigator::default());
        let meshes = self.world.map().unwrap().nav_meshes().unwrap().clone();
        for _ in 0..60 * World::TICK_RATE {
            match navigator.steer(
                &self.walker(),
                (goal, 0.0),
                Some(&meshes),
                TICK,
                &mut self.controls,
            ) {
                Journey::Underway => self.tick(),
                end => return end,
            }
        }
        Journey::Underway
    }
}
