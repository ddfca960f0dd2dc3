//! What a monster has in mind.

use serde::{Deserialize, Serialize};

use super::{Point, SavedActorId, is_default};
use crate::ActorId;
use crate::ai::{Enemy, Mind, Navigator};
use crate::level::{Leg, Waypoint};

/// A [`Mind`] in a form that every later release reads, for a host that saves its own pawns.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SavedMind {
    #[serde(skip_serializing_if = "Option::is_none")]
    home: Option<Point>,
    #[serde(skip_serializing_if = "Option::is_none")]
    watch: Option<Point>,
    #[serde(skip_serializing_if = "Option::is_none")]
    enemy: Option<SavedEnemy>,
    /// Who has attacked it since its last thought.
    #[serde(skip_serializing_if = "Option::is_none")]
    provoker: Option<SavedActorId>,
    #[serde(skip_serializing_if = "is_default")]
    returning: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    stroll: Option<Point>,
    next_thought: f32,
    #[serde(skip_serializing_if = "is_default")]
    holds_for: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    journey: Option<SavedJourney>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedEnemy {
    actor: SavedActorId,
    last_seen: Point,
    lost_for: f32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedJourney {
    goal: Point,
    route: Vec<(SavedLeg, Point)>,
    since_plan: f32,
    least_distance: Option<f32>,
    since_progress: f32,
    jumped: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum SavedLeg {
    Walk,
    Jump,
    Drop,
    Ride,
}

impl SavedMind {
    /// All that a mind holds.
    pub fn of(mind: &Mind) -> Self {
        let navigator = &mind.navigator;
        let leg = |it: &Waypoint| match it.leg {
            Leg::Walk => (SavedLeg::Walk, it.position.into()),
            Leg::Jump => (SavedLeg::Jump, it.position.into()),
            Leg::Drop => (SavedLeg::Drop, it.position.into()),
            Leg::Ride => (SavedLeg::Ride, it.position.into()),
        };
        Self {
            home: mind.home.map(Point::from),
            watch: mind.watch.map(Point::from),
            enemy: mind.enemy.map(|it| SavedEnemy {
                actor: SavedActorId(it.actor),
                last_seen: it.last_seen.into(),
                lost_for: it.lost_for,
            }),
            provoker: None,
            returning: mind.is_returning,
            stroll: mind.stroll.map(Point::from),
            next_thought: mind.next_thought,
            holds_for: mind.holds_for,
            journey: navigator.goal.map(|goal| SavedJourney {
                goal: goal.into(),
                route: navigator.route.iter().map(leg).collect(),
                since_plan: navigator.since_plan,
                least_distance: navigator.least_distance,
                since_progress: navigator.since_progress,
                jumped: navigator.has_jumped,
            }),
        }
    }

    pub(crate) fn provoked_by(self, provoker: Option<ActorId>) -> Self {
        Self {
            provoker: provoker.map(SavedActorId),
            ..self
        }
    }

    pub(crate) fn provoker(&self) -> Option<ActorId> {
        Some(self.provoker?.0)
    }

    /// The mind again. `new_id` gives the id that an actor of the save has now, if it was restored.
    pub fn resolve(&self, new_id: impl Fn(ActorId) -> Option<ActorId>) -> Mind {
        let waypoint = |&(leg, position): &(SavedLeg, Point)| Waypoint {
            position: position.into(),
            leg: match leg {
                SavedLeg::Walk => Leg::Walk,
                SavedLeg::Jump => Leg::Jump,
                SavedLeg::Drop => Leg::Drop,
                SavedLeg::Ride => Leg::Ride,
            },
        };
        let navigator = self.journey.as_ref().map(|it| Navigator {
            route: it.route.iter().map(waypoint).collect(),
            goal: Some(it.goal.into()),
            since_plan: it.since_plan,
            least_distance: it.least_distance,
            since_progress: it.since_progress,
            has_jumped: it.jumped,
        });
        Mind {
            home: self.home.map(Into::into),
            watch: self.watch.map(Into::into),
            enemy: self.enemy.as_ref().and_then(|it| {
                Some(Enemy {
                    actor: new_id(it.actor.0)?,
                    last_seen: it.last_seen.into(),
                    lost_for: it.lost_for,
                })
            }),
            is_returning: self.returning,
            stroll: self.stroll.map(Into::into),
            next_thought: self.next_thought,
            holds_for: self.holds_for,
            navigator: navigator.unwrap_or_default(),
        }
    }
}
