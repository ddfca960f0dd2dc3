//! Projectiles and zones.

use super::definition;
use super::steps::{offset, steps};
use super::tags::target_filter_keys;
use crate::grammar::Key;
use crate::grammar::shape::Shape::*;
use crate::grammar::shape::*;

crate::keys! {
    pub(crate) enum ProjectileKey {
        /// In units a second.
        Speed = "speed": Formula, required;
        Radius = "radius": Formula, default 0;
        /// Downward acceleration.
        Gravity = "gravity": Formula;
        /// In seconds.
        Lifetime = "lifetime": Formula, default 5;
        /// Where it starts: `[forward, up, right]`, or forward alone.
        Muzzle = "muzzle": offset();
        /// Effects for whoever it hits.
        OnHit = "on_hit": names();
        /// The effects also go to everybody this near to the impact.
        Splash = "splash": Formula;
        /// Plays on the shooter, with the hit.
        ImpactCue = "impact_cue": Text;
        /// Seconds until it goes off where it is, in place of `lifetime`.
        Fuse = "fuse": Formula;
        /// It follows the ability's first target.
        Homing = "homing": Flag;
        /// The most that a homing one turns, in degrees a second. Without it, it cannot be dodged.
        TurnRate = "turn_rate": Formula;
        /// It passes through everybody but the ability's first target.
        OnlyTarget = "only_target": Flag;
        /// How many actors it hits and goes through.
        Pierce = "pierce": Formula;
        /// How often it bounces off walls, or "forever".
        Bounces = "bounces": Formula;
        /// The part of its speed that a bounce leaves.
        Bounciness = "bounciness": Formula, default 1;
        /// Walls do not stop it.
        ThroughWalls = "through_walls": Flag;
        /// Steps that the shooter runs at each impact. Their targets are whoever it hit.
        OnImpact = "on_impact": steps();
        /// Steps that the shooter runs at each bounce.
        OnBounce = "on_bounce": steps();
        /// Steps that the shooter runs if its lifetime runs out.
        OnExpire = "on_expire": steps();
    }

    pub(crate) enum ZoneKey {
        /// How far it reaches.
        Radius = "radius": NotNegative, required;
        /// For whoever enters.
        Effects = "effects": names();
        /// For whoever enters.
        Items = "items": names();
        /// Steps that its owner runs, with whoever enters as the target. Without an owner, that one runs them.
        OnEnter = "on_enter": steps();
        /// Of its effects.
        Level = "level": Number, default 1;
        /// A formula of the candidate that must be true.
        When = "when": Formula;
        /// The nearest taker uses it up.
        Consumed = "consumed": Flag;
        /// Seconds until a consumed zone comes back.
        Respawn = "respawn": NotNegative;
        /// Lasting effects are taken back from whoever leaves.
        RemoveOnLeave = "remove_on_leave": Flag, default true;
        /// In seconds. Without it, the zone stays.
        Lifetime = "lifetime": NotNegative;
        /// It moves with the actor that spawned it.
        Follows = "follows": Flag;
        /// Walls shield nobody from it.
        ThroughWalls = "through_walls": Flag;
    }
}

pub(super) fn projectile() -> Shape {
    definition(&[ProjectileKey::declarations(), target_filter_keys()])
}

pub(super) fn zone() -> Shape {
    definition(&[ZoneKey::declarations(), target_filter_keys()])
}
