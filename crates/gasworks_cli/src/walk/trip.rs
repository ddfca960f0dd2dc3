//! Walking a character through a level, as a game would.

use std::error::Error;
use std::sync::Arc;

use gasworks::ai::{Journey, Navigator, Walker};
use gasworks::level::{NavMeshes, Navigation, Waypoint};
use gasworks::package::Package;
use gasworks::{ActorId, Content, Controls, Natives, NewActor, Span, Vector, World};
use serde::Serialize;

use super::Options;
use crate::diagnostic::Diagnostic;

const TICK: Span = Span::per_tick(World::TICK_RATE);

/// In heights of the character, so that it moves alike whatever the level's unit is. It is 20 for 1.8.
const GRAVITY: f32 = 20.0 / 1.8;

/// The seconds that it takes to get up to speed.
const RUN_UP: f32 = 0.1;

/// It is stuck if it takes this many times as long as its path should, and these seconds more.
const SLOWEST: f32 = 3.0;
const SPARE_SECONDS: f32 = 10.0;
const MAX_SECONDS: f32 = 10_000.0;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Ending {
    Arrived,
    NoGround,
    NoPath,
    Stuck,
    Fell,
}

pub(super) struct Trip {
    pub ending: Ending,
    /// As it was planned at the start.
    pub path: Vec<Waypoint>,
    /// Where its feet were at the start, and after each tick.
    pub track: Vec<Vector>,
    pub navigation: Arc<dyn Navigation>,
}

struct Stage {
    world: World,
    pawn: ActorId,
    meshes: Arc<NavMeshes>,
}

impl Trip {
    pub fn take(options: &Options, natives: &Natives) -> Result<Self, Diagnostic> {
        let mistake = |why: Box<dyn Error>| Diagnostic::about(options.level.display(), why);
        if options.height < 2.0 * options.radius {
            return Err(Diagnostic::about(
                "",
                "a capsule's `--height` is at least twice its `--radius`",
            ));
        }
        Stage::new(options, natives)
            .and_then(|stage| stage.walk(options))
            .map_err(mistake)
    }

    pub fn end(&self) -> Vector {
        self.track[self.track.len() - 1]
    }

    pub fn seconds(&self) -> f32 {
        (self.track.len() - 1) as f32 / World::TICK_RATE as f32
    }

    pub fn length(&self) -> f32 {
        length_of(&self.track)
    }
}

impl Stage {
    fn new(options: &Options, natives: &Natives) -> Result<Self, Box<dyn Error>> {
        let content = content(options, natives)?;
        let mut world = World::new(content.clone(), 0);
        world.load_map(content.find("Level")?)?;
        let centre = options.from + Vector::UP * (options.height / 2.0);
        let pawn = world.spawn(NewActor::new(content.find("Walker")?).with_position(centre))?;
        let meshes = world
            .map()
            .and_then(|map| map.nav_meshes())
            .ok_or("it has no triangles")?
            .clone();
        Ok(Self {
            world,
            pawn,
            meshes,
        })
    }

    fn walker(&self) -> Result<Walker, Box<dyn Error>> {
        let (world, pawn) = (&self.world, self.pawn);
        let parts = world
            .actor(pawn)
            .zip(world.space().body(pawn))
            .zip(world.mover(pawn));
        let ((actor, body), mover) = parts.ok_or("the character has gone")?;
        Ok(Walker::new(world.content(), actor, body, mover))
    }

    fn is_grounded(&self) -> bool {
        self.world
            .mover(self.pawn)
            .is_some_and(|it| it.is_grounded())
    }

    fn walk(mut self, options: &Options) -> Result<Trip, Box<dyn Error>> {
        let navigation = self
            .walker()?
            .navigation(&self.meshes)
            .map_err(|why| why.to_string())?;
        let mut trip = Trip {
            ending: Ending::NoGround,
            path: Vec::new(),
            track: vec![options.from],
            navigation,
        };
        let heights = trip
            .navigation
            .ground()
            .into_iter()
            .flatten()
            .map(|it| it.y);
        let abyss = heights.fold(f32::INFINITY, f32::min) - 4.0 * options.height;
        // A start in the air lands first.
        while !self.is_grounded() {
            self.tick(&mut trip)?;
            if trip.end().y < abyss || trip.seconds() > SPARE_SECONDS {
                trip.track.truncate(1);
                return Ok(trip);
            }
        }
        let walker = self.walker()?;
        if let Some(path) = trip
            .navigation
            .find_path(walker.feet(), options.to, walker.leaps())
        {
            trip.path = path;
            trip.ending = self.follow(&mut trip, options, abyss)?;
        }
        Ok(trip)
    }

    fn follow(
        &mut self,
        trip: &mut Trip,
        options: &Options,
        abyss: f32,
    ) -> Result<Ending, Box<dyn Error>> {
        let turns: Vec<_> = [trip.end()]
            .into_iter()
            .chain(trip.path.iter().map(|it| it.position))
            .collect();
        let expected = length_of(&turns) / options.speed + trip.path.len() as f32 / 2.0;
        let deadline = (trip.seconds() + SLOWEST * expected + SPARE_SECONDS).min(MAX_SECONDS);
        let (mut navigator, mut controls) = (Navigator::default(), Controls::IDLE);
        while trip.seconds() < deadline {
            let walker = self.walker()?;
            match navigator.steer(
                &walker,
                (options.to, 0.0),
                Some(&self.meshes),
                TICK,
                &mut controls,
            ) {
                Journey::Arrived => return Ok(Ending::Arrived),
                // A wall keeps it a radius and a hair from a goal at its foot.
                Journey::Blocked if walker.is_at(options.to, 1.1 * options.radius) => {
                    return Ok(Ending::Arrived);
                }
                Journey::Blocked if self.is_grounded() => return Ok(Ending::NoPath),
                _ if trip.end().y < abyss => return Ok(Ending::Fell),
                Journey::Blocked | Journey::Underway => {}
            }
            self.world.actor_mut(self.pawn).control(controls)?;
            self.tick(trip)?;
        }
        Ok(Ending::Stuck)
    }

    fn tick(&mut self, trip: &mut Trip) -> Result<(), Box<dyn Error>> {
        self.world.advance(TICK);
        self.world.drain_events().for_each(drop);
        trip.track.push(self.walker()?.feet());
        Ok(())
    }
}

/// A map of the level, and an archetype of the options.
fn content(options: &Options, natives: &Natives) -> Result<Content, String> {
    let Options {
        radius,
        height,
        step,
        slope,
        speed,
        drop,
        ..
    } = *options;
    let mut package = Package::default();
    let level = package
        .insert_level(&options.level)
        .map_err(|it| it.flaw().to_string())?;
    let (level, gravity) = (toml::Value::from(level), GRAVITY * height);
    let (acceleration, jump_speed) = (speed / RUN_UP, (2.0 * gravity * options.jump).sqrt());
    let text = format!(
        "maps.Level.level = {level}
        [archetypes.Walker]
        body = {{ radius = {radius}, height = {height} }}
        [archetypes.Walker.movement]
        speed = {speed}
        acceleration = {acceleration}
        gravity = {gravity}
        max_fall_speed = {}
        step = {step}
        slope = {slope}
        max_drop = {drop}
        jump = {{ input = 'Jump', speed = {jump_speed} }}",
        5.0 * gravity
    );
    let builder = Content::builder()
        .natives(natives.clone())
        .package(&package)
        .toml("walk.toml", text);
    builder.build().map_err(|errors| {
        let flaws: Vec<_> = errors
            .problems()
            .iter()
            .map(|it| it.flaw().to_string())
            .collect();
        flaws.join("; ")
    })
}

fn length_of(points: &[Vector]) -> f32 {
    points
        .windows(2)
        .fold(0.0, |sum, it| sum + it[0].distance(it[1]))
}
