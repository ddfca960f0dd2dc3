//! An archetype's `body`, `movement` and `mind`.

use super::tags::requirement;
use super::words::Keyword;
use crate::grammar::Key;
use crate::grammar::shape::Shape::*;
use crate::grammar::shape::*;
use crate::space::TeamFilter;

crate::keys! {
    /// A body has one of these, and so has a hitbox.
    pub(crate) enum BodyShapeKey {
        /// Of a sphere or a capsule.
        Radius = "radius": NotNegative;
        /// Of a box that faces the way that the actor does: `[depth, height, width]`.
        Size = "size": VECTOR;
    }

    pub(crate) enum BodyKey {
        /// Whose shots and sight it stops, as a wall does.
        Blocks = "blocks": words(TeamFilter::WORDS);
        /// Other postures by name. `crouched` is the one that `movement.crouch` takes.
        Stances = "stances": named(table(&[StanceKey::declarations()]));
    }

    /// The keys of a body as it stands, and of each of its other stances.
    pub(crate) enum StanceKey {
        /// From its feet to the top of its head. It makes the body an upright capsule.
        Height = "height": NotNegative;
        /// How far above its centre its rays, shapes and projectiles start.
        Eye = "eye": Formula;
        /// The shapes that it is hit by.
        Hitboxes = "hitboxes": list(table_with_one_of::<BodyShapeKey>(&[HitboxKey::declarations()]));
    }

    pub(crate) enum HitboxKey {
        /// Its centre, as `[forward, up, right]` of the body's.
        At = "at": VECTOR;
        /// Makes it a capsule from `at` to here.
        To = "to": VECTOR;
        /// The tag that a hit on it has, for `hit.has`.
        Zone = "zone": Text;
    }

    pub(crate) enum MovementKey {
        /// How fast it walks, in units a second.
        Speed = "speed": Formula, required;
        /// How quickly it gets up to speed, turns and stops, in units a second squared.
        Acceleration = "acceleration": Formula, default 50;
        /// The part of that which it has in the air.
        AirControl = "air_control": Formula, default 0.3;
        /// In units a second squared. With 0 it keeps its height, and needs no floor.
        Gravity = "gravity": Formula, default 20;
        /// It falls no faster than this.
        MaxFallSpeed = "max_fall_speed": Formula, default 100;
        /// The highest step that it walks up.
        Step = "step": NotNegative, default 0.4;
        /// The steepest slope that it walks up, in degrees.
        Slope = "slope": NotNegative, default 45;
        /// The highest ledge that a path leads it off.
        MaxDrop = "max_drop": NotNegative, default 4;
        /// Its button, and the speed at which it leaves the ground.
        Jump = "jump": table(&[GaitKey::declarations()]);
        /// Its button, and its speed while that is held.
        Sprint = "sprint": gait();
        /// The same. It also takes the body's stance `crouched`.
        Crouch = "crouch": gait();
        /// A tag that it has while it is in the air.
        FallingTag = "falling_tag": Text;
        /// An event that it gets as it lands. The magnitude is how fast it was falling.
        LandingEvent = "landing_event": Text;
        /// Ways of moving in the game's Rust, such as a ladder.
        Modes = "modes": list(table(&[MovementModeKey::declarations(), GaitTagKey::declarations()]));
    }

    pub(crate) enum GaitKey {
        /// The button.
        Input = "input": Text, required;
        /// In units a second.
        Speed = "speed": Formula, required;
    }

    pub(crate) enum GaitTagKey {
        /// A tag that it has meanwhile.
        Tag = "tag": Text;
    }

    pub(crate) enum MovementModeKey {
        /// The name of the game's Rust code.
        Native = "native": Text, required;
    }

    pub(crate) enum MindKey {
        /// How far away it notices an enemy that no wall hides.
        Sight = "sight": Formula, required;
        /// The whole angle of its view, in degrees.
        View = "view": NotNegative, default 360;
        /// A requirement of the enemies that it minds.
        Enemies = "enemies": requirement();
        /// A formula to choose among the enemies that it sees. Otherwise it keeps to the first, which is the nearest.
        Highest = "highest": Formula;
        /// For how many seconds it looks for an enemy that it has lost sight of.
        Memory = "memory": NotNegative, default 5;
        /// It gives up on an enemy that is further away than this.
        Chase = "chase": Formula;
        /// It gives up and goes home once it is further from there than this.
        Leash = "leash": Formula;
        /// It stops walking when its centre is this near to its enemy's. By default that is at touching.
        StopAt = "stop_at": Formula;
        /// Without an enemy, it strolls this far from home.
        Roam = "roam": NotNegative;
        /// The seconds between two decisions.
        ThinkEvery = "think_every": NotNegative, default 0.2;
        /// What it does. It takes the first that it can.
        Abilities = "abilities": list(name_or_table::<TacticKey>());
    }

    pub(crate) enum TacticKey {
        /// One that the actor is granted.
        Ability = "ability": Text, required;
        /// The furthest that the enemy may be.
        Range = "range": Formula;
        /// A formula that must be true. The enemy is its `target`.
        When = "when": Formula;
        /// It needs no enemy in sight.
        Alone = "alone": Flag;
        /// For how many seconds it holds the ability's button.
        Hold = "hold": NotNegative;
        /// It goes on walking, and may use others, while the ability runs.
        Moving = "moving": Flag;
    }
}

pub(super) fn body() -> Shape {
    table_with_one_of::<BodyShapeKey>(&[StanceKey::declarations(), BodyKey::declarations()])
}

pub(super) fn mind() -> Shape {
    table(&[MindKey::declarations()])
}

fn gait() -> Shape {
    table(&[GaitKey::declarations(), GaitTagKey::declarations()])
}
