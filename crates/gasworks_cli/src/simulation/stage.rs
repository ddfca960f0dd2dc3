//! A scenario's world, by itself or on a server.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use gasworks::prediction::Tick;
use gasworks::save::{Encoding, Save};
use gasworks::{AbilitySystem, ActorId, Error, Event, NewActor, Span, Spec, Time, World};
use gasworks_net::transport::Faults;

use super::cast::Cast;
use super::online::{ClientHook, Online};
use super::perform::CommandError;
use crate::project::Staging;
use crate::scenario::{Actor, Entry, Mistake, Quantity, Role, Scenario};

/// Bounds the time and memory of a run.
const MAX_ACTORS: usize = 10_000;

/// Refuses a world in which summons have run away.
pub(crate) fn check_actor_count(world: &World) -> Result<(), String> {
    if world.actor_count() > MAX_ACTORS {
        let now = world.now();
        return Err(format!(
            "a scenario may have {MAX_ACTORS} actors at once, and this one has more by {now}"
        ));
    }
    Ok(())
}

pub(crate) struct Stage<'a> {
    pub cast: Cast<'a>,
    topology: Topology<'a>,
    /// What `make_spec` has made.
    pub specs: BTreeMap<String, Spec>,
}

enum Topology<'a> {
    Alone(Box<World>),
    Online(Box<Online<'a>>),
}

impl<'a> Stage<'a> {
    /// The rolls that the scenario lays down come first.
    pub fn new(staging: Staging<'a>, seed: u64) -> Result<Self, Mistake> {
        let mut stage = Self::empty(staging, seed);
        stage
            .world_mut()
            .script_rolls(staging.scenario.rolls.iter().copied());
        stage.populate().map(|()| stage)
    }

    pub fn empty(staging: Staging<'a>, seed: u64) -> Self {
        let mut world = World::new(staging.suite.content.clone(), seed);
        keep_ledger_for(staging.scenario, &mut world);
        Self {
            cast: Cast::new(staging),
            topology: Topology::Alone(Box::new(world)),
            specs: BTreeMap::new(),
        }
    }

    /// Puts in the map, walls, zones and actors.
    pub fn populate(&mut self) -> Result<(), Mistake> {
        let (scenario, world) = (self.cast.scenario, self.world_mut());
        world.set_pawns_block(scenario.pawns_block);
        if let Some(map) = scenario.map {
            world
                .load_map(map)
                .map_err(|error| Mistake::new(scenario.span.clone(), error))?;
        }
        for &wall in &scenario.walls {
            world.space_mut().add_wall(wall);
        }
        for zone in &scenario.zones {
            world
                .add_zone(zone.clone())
                .map_err(|error| Mistake::new(scenario.span.clone(), error))?;
        }
        for (place, actor) in scenario.actors.iter().enumerate() {
            let Some(new) = actor.new.clone() else {
                continue;
            };
            let id = spawn(
                self.world_mut(),
                actor,
                new,
                !scenario.conditions.is_empty(),
            )
            .map_err(|why| {
                Mistake::new(
                    actor.span.clone(),
                    format!("`{}` cannot be made: {why}", actor.name),
                )
            })?;
            self.cast.assign(Role(place), id);
        }
        self.name_newcomers();
        Ok(())
    }

    /// Moves the world to a server, where time stands still until the tick `start`, and starts a
    /// client for each actor. `seed` decides what their links do.
    pub fn go_online(&mut self, start: Tick, faults: &Faults, seed: u64) -> Result<(), Mistake> {
        let online = Online::new(self.world().clone(), &self.cast, start, faults, seed)?;
        self.topology = Topology::Online(Box::new(online));
        Ok(())
    }

    /// Goes on from a save of the world, by way of its bytes.
    pub fn reload(&mut self) -> Result<(), Mistake> {
        let (content, scenario) = (self.cast.content, self.cast.scenario);
        let world = self.world_mut();
        let bytes = world.save().to_bytes(Encoding::Binary);
        let loaded =
            bytes.and_then(|bytes| World::load(content.clone(), &Save::from_bytes(&bytes)?));
        let failure = |why| {
            Mistake::new(
                scenario.span.clone(),
                format!("the save of {}: {why}", world.now()),
            )
        };
        let (mut loaded, report) = loaded.map_err(|error| failure(error.to_string()))?;
        if !report.is_empty() {
            return Err(failure(report.to_string()));
        }
        // These only repeat the looping cues.
        loaded.drain_events().for_each(drop);
        keep_ledger_for(scenario, &mut loaded);
        *world = loaded;
        Ok(())
    }

    /// The server and the clients, if there are any.
    pub fn online(&mut self) -> Option<&mut Online<'a>> {
        match &mut self.topology {
            Topology::Alone(_) => None,
            Topology::Online(online) => Some(online),
        }
    }

    pub fn into_online(self) -> Option<Online<'a>> {
        match self.topology {
            Topology::Alone(_) => None,
            Topology::Online(online) => Some(*online),
        }
    }

    /// The one world, or the server's.
    pub fn world(&self) -> &World {
        match &self.topology {
            Topology::Alone(world) => world,
            Topology::Online(online) => online.harness.server().world(),
        }
    }

    pub fn world_mut(&mut self) -> &mut World {
        match &mut self.topology {
            Topology::Alone(world) => world,
            Topology::Online(online) => online.harness.server_mut().world_mut(),
        }
    }

    /// The entries of the timeline in order, each with the time at which the world gets to it.
    pub fn schedule(&self) -> Vec<(Time, &'a Entry)> {
        let timeline = &self.cast.scenario.timeline;
        match &self.topology {
            Topology::Alone(_) => timeline.iter().map(|entry| (entry.at, entry)).collect(),
            Topology::Online(online) => online.schedule(timeline),
        }
    }

    /// Refuses a run that has too many actors, or has gone on for longer than `time_limit`.
    pub fn keep_to_limits(&self, started: Instant, time_limit: Duration) -> Result<(), Mistake> {
        let mistake = |why| Mistake::new(self.cast.scenario.span.clone(), why);
        check_actor_count(self.world()).map_err(mistake)?;
        if started.elapsed() > time_limit {
            let (now, seconds) = (self.world().now(), time_limit.as_secs_f64());
            return Err(mistake(format!(
                "this scenario has reached only {now} after {seconds} s of work; `--time-limit` allows more"
            )));
        }
        Ok(())
    }

    /// Lets time pass. `hook` is called as any client begins a tick.
    pub fn advance_to(&mut self, time: Time, hook: &mut ClientHook) {
        match &mut self.topology {
            Topology::Alone(world) => {
                // A summon may come and go on the way, and must get its name.
                let tick = Span::per_tick(World::TICK_RATE);
                while self.cast.content.has_summons()
                    && world.now() + tick < time
                    && check_actor_count(world).is_ok()
                {
                    world.advance(tick);
                    self.cast.name_newcomers(world);
                }
                world.advance_to(time);
            }
            Topology::Online(online) => online.advance_to(time, &self.cast, hook),
        }
    }

    /// See [`Online::skip_idle_time`]. A world by itself is quick in any case.
    pub fn skip_idle_time(&mut self, time: Time, hook: &mut ClientHook) {
        if let Topology::Online(online) = &mut self.topology {
            online.skip_idle_time(time, &self.cast, hook);
        }
    }

    /// Runs a server up to the tick `last`, to let clients join before time starts.
    pub fn warm_up(&mut self, last: Tick, hook: &mut ClientHook) {
        if let Topology::Online(online) = &mut self.topology {
            while online.harness.server().tick() < last {
                online.step(&self.cast, hook);
            }
        }
    }

    /// Takes what has happened in the world, and names the actors that have come.
    pub fn take_events(&mut self) -> Vec<Event> {
        let events: Vec<_> = match &mut self.topology {
            Topology::Alone(world) => world.drain_events().collect(),
            Topology::Online(online) => online.harness.drain_events().collect(),
        };
        if !events.is_empty() {
            self.name_newcomers();
        }
        events
    }

    pub fn name_newcomers(&mut self) {
        self.cast.name_newcomers(match &self.topology {
            Topology::Alone(world) => world,
            Topology::Online(online) => online.harness.server().world(),
        });
    }

    pub fn despawn(&mut self, id: ActorId) -> Result<(), Error> {
        match &mut self.topology {
            Topology::Alone(world) => world.despawn(id),
            Topology::Online(online) => online.harness.server_mut().despawn(id),
        }
    }

    pub fn actor(&self, role: Role) -> Result<&AbilitySystem, CommandError> {
        self.world()
            .actor(self.cast.id(role)?)
            .ok_or(CommandError::Gone)
    }
}

fn keep_ledger_for(scenario: &Scenario, world: &mut World) {
    if scenario
        .measures
        .iter()
        .any(|it| matches!(it.quantity, Quantity::Flow(_)))
    {
        world.keep_ledger();
    }
}

fn spawn(
    world: &mut World,
    actor: &Actor,
    new: NewActor,
    needs_minds: bool,
) -> Result<ActorId, String> {
    let new = actor
        .position
        .into_iter()
        .fold(new, NewActor::with_position);
    let id = world.spawn(new).map_err(|error| error.to_string())?;
    if let Some(position) = actor.position {
        world.space_mut().place(id, position, actor.radius);
    } else if world.mind(id).is_some() && needs_minds {
        return Err("it needs a `position` for its mind to see anybody".into());
    }
    if let Some(mover) = actor.mover {
        if let Some(speed) = mover.speed().filter(|&it| world.value(id, it).is_none()) {
            let speed = world.content().name(speed);
            return Err(format!("it lacks `{speed}`, which its mover needs"));
        }
        world
            .set_mover(id, Some(mover))
            .map_err(|error| error.to_string())?;
    }
    Ok(id)
}
