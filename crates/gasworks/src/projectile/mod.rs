//! Projectiles: they carry the shooter's specs, and collide by sweep.

mod flight;
mod strike;

use serde::{Deserialize, Serialize};

pub(crate) use flight::clear_of;

use crate::ability::{Cast, Offset};
use crate::actor::Validate;
use crate::formula::Formula;
use crate::space::TargetFilter;
use crate::{
    AbilityId, ActorId, Body, Cause, Content, EffectId, Error, ProjectileId, Spec, Tag, Team, Time,
    Vector,
};

/// Its formulas are in the ability dialect, and are evaluated at launch.
#[derive(Debug, Default)]
pub(crate) struct ProjectileDef {
    pub muzzle: Offset,
    pub speed: Formula,
    pub radius: Formula,
    /// Downward, in units a second squared.
    pub gravity: Formula,
    pub lifetime: Formula,
    pub on_hit: Vec<EffectId>,
    /// If above 0, `on_hit` goes to everybody this near to the impact whom no wall shields.
    pub splash: Formula,
    /// Plays on the shooter, with the hit.
    pub impact_cue: Option<Tag>,
    /// From the keys `team`, `include_self`, `requires`, `forbids` and `query`.
    pub filter: TargetFilter,
    /// The end of its lifetime is an impact.
    pub has_fuse: bool,
    pub through_walls: bool,
    pub homing: Option<Homing>,
    /// It passes through everybody but its target.
    pub only_target: bool,
    /// How many actors it goes through.
    pub pierce: Formula,
    pub bounces: Formula,
    /// The part of its speed that a bounce leaves.
    pub bounciness: Formula,
    /// Scripts, which run on the shooter.
    pub on_impact: Option<AbilityId>,
    pub on_bounce: Option<AbilityId>,
    pub on_expire: Option<AbilityId>,
}

#[derive(Debug)]
pub(crate) enum Homing {
    /// It points at its target on every tick.
    Perfect,
    /// It turns this many degrees a second at most.
    Limited(Formula),
}

impl ProjectileDef {
    pub fn scripts(&self) -> impl Iterator<Item = AbilityId> + use<> {
        [self.on_impact, self.on_bounce, self.on_expire]
            .into_iter()
            .flatten()
    }

    /// Whether it flies one arc to one impact, and so needs no [`Course`].
    pub fn is_plain(&self) -> bool {
        let is_none = |count: &Formula| count.as_constant() == Some(0.0);
        is_none(&self.pierce)
            && is_none(&self.bounces)
            && self.homing.is_none()
            && !self.only_target
            && self.scripts().next().is_none()
    }
}

/// What a projectile needs if it turns, goes on after a hit, or sets steps off.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Course {
    /// When it was at `origin`, from where its present arc starts.
    pub since: Time,
    /// How far it had come by then.
    pub flown: f32,
    /// The run's first target at launch.
    pub target: Option<ActorId>,
    /// In degrees a second, if its homing is limited.
    pub turn_rate: Option<f32>,
    /// How many of each it has left.
    pub pierces: u16,
    pub bounces: u16,
    pub bounciness: f32,
    /// Those that it has gone through.
    pub struck: Vec<ActorId>,
    /// Its impacts and bounces so far, which gives each a cause of its own.
    pub contacts: u32,
    pub launch: Launch,
}

/// What a projectile's scripts take from the run that launched it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Launch {
    pub cast: Cast,
    pub level: f64,
    pub caller_values: Vec<(Tag, f64)>,
}

/// A projectile in flight. It follows one arc until it bounces or turns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Projectile {
    pub(crate) id: Cause,
    pub(crate) kind: ProjectileId,
    pub(crate) shooter: ActorId,
    pub(crate) team: Option<Team>,
    pub(crate) origin: Vector,
    pub(crate) velocity: Vector,
    pub(crate) gravity: f32,
    pub(crate) radius: f32,
    pub(crate) splash: f32,
    pub(crate) launched_at: Time,
    pub(crate) ends_at: Time,
    pub(crate) swept_until: Time,
    pub(crate) specs: Vec<Spec>,
    /// If there are any, everyone but the shooter gets these instead: the shooter's client predicts
    /// `specs`, and so knows what they have rolled. They never leave the server.
    #[serde(skip)]
    pub(crate) secret_specs: Vec<Spec>,
    pub(crate) course: Option<Box<Course>>,
}

impl Projectile {
    /// The same on the shooter's machine and the server.
    pub fn id(&self) -> Cause {
        self.id
    }

    /// What kind it is.
    pub fn kind(&self) -> ProjectileId {
        self.kind
    }

    /// Who launched it.
    pub fn source(&self) -> ActorId {
        self.shooter
    }

    /// Its radius.
    pub fn radius(&self) -> f32 {
        self.radius
    }

    /// When it was launched.
    pub fn launched_at(&self) -> Time {
        self.launched_at
    }

    /// Where it is at `time`, if it keeps to its present arc.
    pub fn position(&self, time: Time) -> Vector {
        let seconds = self.seconds_flown(time);
        self.origin + self.velocity * seconds
            - Vector::UP * (0.5 * self.gravity * seconds * seconds)
    }

    /// Its velocity at `time`.
    pub fn velocity(&self, time: Time) -> Vector {
        self.velocity - Vector::UP * (self.gravity * self.seconds_flown(time))
    }

    /// Its body at `time`, facing the way that it flies.
    pub fn body(&self, time: Time) -> Body {
        let mut body = Body::new(self.position(time), self.radius);
        body.velocity = self.velocity(time);
        body.facing = body.velocity.direction().unwrap_or(body.facing);
        body
    }

    /// Checks one that came from a file or a socket.
    pub fn validate(&self, content: &Content) -> Result<(), Error> {
        content.0.check(self.kind)?;
        [
            self.origin,
            self.velocity,
            Vector::new(self.gravity, self.radius, self.splash),
        ]
        .validate(&content.0)?;
        if let Some(course) = &self.course {
            let launch = &course.launch;
            ([course.flown, course.bounciness], course.turn_rate).validate(&content.0)?;
            (launch.cast.ability, launch.level).validate(&content.0)?;
            launch.caller_values.validate(&content.0)?;
        }
        self.specs.validate(&content.0)
    }

    fn seconds_flown(&self, time: Time) -> f32 {
        let since = self
            .course
            .as_ref()
            .map_or(self.launched_at, |course| course.since);
        (time.min(self.ends_at) - since).as_secs().max(0.0) as f32
    }
}

/// The projectiles that a [`Host`](crate::Host) has in flight. They fly in the order of their launch.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Flights {
    pub(crate) flying: Vec<Projectile>,
    /// How many [`Runtime::fly_all`](crate::Runtime::fly_all) has taken out of `flying` to move them.
    #[serde(skip)]
    being_moved: usize,
}

impl Flights {
    /// Adds a projectile that has been launched, received or loaded.
    pub fn launch(&mut self, projectile: Projectile) {
        self.flying.push(projectile);
    }

    /// The projectiles, oldest first.
    pub fn as_slice(&self) -> &[Projectile] {
        &self.flying
    }

    /// How many there are, for [`Host::population`](crate::Host::population).
    pub fn count(&self) -> usize {
        self.flying.len() + self.being_moved
    }

    /// Ends, without a hit, the flight of each that is not to be kept.
    pub fn retain(&mut self, keep: impl FnMut(&Projectile) -> bool) {
        self.flying.retain(keep);
    }

    /// Ends every flight without a hit.
    pub fn clear(&mut self) {
        self.flying.clear();
    }
}
