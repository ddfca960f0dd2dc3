//! What one client is to be shown.

use std::collections::BTreeSet;

use gasworks::{AbilitySystem, ActorId, Concealment, Content, Team, Vector};

use super::{ConnectionId, Server};

/// At this many steps of the position's precision, 10 m by default, a thing matters half as much.
const HALF_RELEVANCE_STEPS: f32 = 640.0;

/// The farthest things are updated a twentieth as often as the nearest, if the budget is short.
const LEAST_RELEVANCE: f32 = 0.05;

/// Of things that are seen at any distance.
pub(super) const PLACELESS_RELEVANCE: f32 = 0.5;

/// What one client is to be shown, from [`Server::interest`](crate::Server::interest).
#[derive(Clone, Copy, Debug)]
pub struct Interest {
    pub(super) own: Option<ActorId>,
    pub(super) centre: Vector,
    pub(super) radius: Option<f32>,
}

impl Interest {
    /// Whether the client sees a thing at this place.
    pub fn reaches(&self, position: Vector) -> bool {
        let offset = position - self.centre;
        self.radius
            .is_none_or(|radius| offset.dot(offset) <= radius * radius)
    }

    /// How much the client cares about a thing at this place.
    pub(super) fn relevance(&self, position: Vector, precision: f32) -> f32 {
        let steps = (position - self.centre).length() / precision;
        (1.0 / (1.0 + steps / HALF_RELEVANCE_STEPS)).max(LEAST_RELEVANCE)
    }

    /// Whether the client predicts this actor, its projectiles and its zones, and so is not shown them.
    pub fn predicts(&self, actor: ActorId) -> bool {
        self.own == Some(actor)
    }
}

/// How an actor's tags hide it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cover {
    concealment: Concealment,
    team: Option<Team>,
}

impl Cover {
    pub fn of(actor: &AbilitySystem, content: &Content) -> Option<Self> {
        Some(Self {
            concealment: actor.concealment(content)?,
            team: actor.team(),
        })
    }
}

/// Whom one client is told nothing of.
#[derive(Debug, Default)]
pub(super) struct Denials {
    /// Its own actor, which is never hidden, and that actor's team.
    pub own: Option<ActorId>,
    pub team: Option<Team>,
    /// The actors that the game hides from it by a rule of its own.
    pub hidden: BTreeSet<ActorId>,
}

impl Denials {
    #[inline]
    pub fn is_denied(&self, actor: ActorId, cover: Option<Cover>) -> bool {
        let is_covered = cover.is_some_and(|it| it.concealment.hides(it.team, self.team));
        (is_covered || self.hidden.contains(&actor)) && self.own != Some(actor)
    }
}

/// Hiding actors. Content does it with a tag's `hidden_from`, and a game by any rule of its own.
impl Server {
    /// Hides an actor from an admitted client, or stops hiding it. The client is then sent nothing
    /// of it: no state, no cue, no hit on it and no death. Its own actor is never hidden.
    pub fn set_hidden(&mut self, connection: ConnectionId, actor: ActorId, is_hidden: bool) {
        if let Some(feed) = self.feed_mut(connection) {
            match is_hidden {
                true => feed.denials.hidden.insert(actor),
                false => feed.denials.hidden.remove(&actor),
            };
        }
    }

    /// Undoes every [`set_hidden`](Self::set_hidden).
    pub fn reveal_all(&mut self) {
        let feeds = self.members.values_mut().filter_map(|it| it.feed.as_mut());
        feeds.for_each(|feed| feed.denials.hidden.clear());
    }

    /// Whether an actor is hidden from an admitted client now, by a tag or by the game.
    pub fn is_hidden(&self, connection: ConnectionId, actor: &AbilitySystem) -> bool {
        let feed = self
            .members
            .get(&connection)
            .and_then(|it| it.feed.as_ref());
        let cover = Cover::of(actor, &self.protocol.content);
        feed.is_some_and(|feed| feed.denials.is_denied(actor.id(), cover))
    }
}
