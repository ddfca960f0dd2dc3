//! A monster that chooses an enemy, chases it and fights, as its archetype's `mind` says.

use serde::{Deserialize, Serialize};

use super::senses::Eyes;
use super::thought::Thought;
use super::{Census, Navigator};
use crate::level::NavMeshes;
use crate::runtime::Operation;
use crate::{
    AbilityId, AbilitySystem, ActorId, ArchetypeId, Content, Controls, Host, Mover, Payload,
    Runtime, Span, Vector,
};

/// What a monster has in mind. Only the authority has it. Times are seconds from now.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mind {
    /// Where it first stood. `None` until its first thought.
    pub(crate) home: Option<Vector>,
    /// The way that it first looked, which it looks again whenever it has nothing to do.
    pub(crate) watch: Option<Vector>,
    pub(crate) enemy: Option<Enemy>,
    /// It has been led too far, and minds nobody until it is home.
    pub(crate) is_returning: bool,
    pub(crate) stroll: Option<Vector>,
    pub(crate) next_thought: f32,
    pub(crate) holds_for: f32,
    pub(crate) navigator: Navigator,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Enemy {
    pub actor: ActorId,
    pub last_seen: Vector,
    /// For how long it has been out of sight.
    pub lost_for: f32,
}

/// What all minds share in one tick.
#[derive(Clone, Copy)]
pub struct Situation<'a> {
    /// Who is where.
    pub census: &'a Census,
    /// Without them, monsters walk straight.
    pub nav_meshes: Option<&'a NavMeshes>,
    /// The length of the tick.
    pub step: Span,
}

/// What a mind wants done. The host gives the actor the controls, and then starts the ability.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Decision {
    /// Its buttons, movement and aim.
    pub controls: Controls,
    /// An ability that has no button, with its target.
    pub activation: Option<(AbilityId, Payload)>,
}

impl Mind {
    /// One for an actor of this archetype. `None` if that has no `mind`.
    pub fn new(content: &Content, archetype: ArchetypeId) -> Option<Self> {
        content
            .0
            .archetypes
            .get(archetype)?
            .mind
            .as_ref()
            .map(|_| Self::default())
    }

    /// Whether a tick of `step` would bring neither a thought nor the release of a button.
    pub(crate) fn can_rest(&self, step: Span) -> bool {
        let seconds = step.as_secs() as f32;
        self.next_thought - seconds > 0.0 && (self.holds_for == 0.0 || self.holds_for > seconds)
    }

    /// All that such a tick does, while nothing about it changes.
    pub(crate) fn rest(&mut self, step: Span) {
        let seconds = step.as_secs() as f32;
        self.next_thought -= seconds;
        self.holds_for = (self.holds_for - seconds).max(0.0);
    }

    /// Whom it is after.
    pub fn enemy(&self) -> Option<ActorId> {
        Some(self.enemy?.actor)
    }

    /// Sets the place that it strolls around and is leashed to. At first that is where it stands.
    pub fn set_home(&mut self, place: Vector) {
        self.home = Some(place);
    }

    /// Sends it after an actor, unless it has an enemy already.
    pub fn alert(&mut self, actor: ActorId, place: Vector) {
        if !self.is_returning {
            self.enemy.get_or_insert(Enemy {
                actor,
                last_seen: place,
                lost_for: f32::MIN_POSITIVE,
            });
        }
    }
}

impl Runtime {
    /// Runs an actor's mind for one tick. Without a `mover` it stands and turns, as a turret does.
    /// `None` if it has no body, or its archetype no mind.
    pub fn think(
        &mut self,
        host: &dyn Host,
        actor: ActorId,
        (mind, mover): (&mut Mind, Option<&Mover>),
        situation: Situation,
    ) -> Option<Decision> {
        let provoker = self.take_provocation(actor);
        let eyes = Eyes::of(self, host, actor)?;
        let def = self
            .content()
            .0
            .archetype(eyes.actor.archetype())
            .mind
            .as_deref()?;
        let decision = Decision {
            controls: *eyes.actor.controls(),
            activation: None,
        };
        if !eyes.actor.has_avatar() {
            *mind = Mind {
                home: mind.home,
                watch: mind.watch,
                ..Mind::default()
            };
            return Some(Decision {
                controls: decision.controls.neutral(),
                ..decision
            });
        }
        let mut thought = Thought {
            runtime: self,
            host,
            eyes,
            def,
            mind,
            situation,
            decision,
        };
        if let Some(provoker) = provoker {
            thought.mind_provoker(provoker);
        }
        thought.run(mover);
        Some(thought.decision)
    }
}

impl Operation<'_> {
    /// A monster turns on whoever attacks it, from wherever that is.
    #[cold]
    pub(crate) fn note_provocation(&mut self, source: Option<ActorId>) {
        let has_mind = self.content.archetype(self.actor.archetype).mind.is_some();
        let is_enemy = |it: &AbilitySystem| it.team.is_none() || it.team != self.actor.team;
        if let Some(source) = source.filter(|&it| {
            has_mind
                && self.work.authority
                && self.host.actor(it).is_some_and(is_enemy)
                && it != self.actor.id
        }) {
            self.work.provocations.insert(self.actor.id, source);
        }
    }
}
