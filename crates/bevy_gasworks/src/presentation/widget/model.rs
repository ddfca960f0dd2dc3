//! Whom a widget is about, and what its controller may read.

use bevy::prelude::*;
use gasworks::{ActorId, Content};

use crate::base::actor::AvatarOf;
use crate::base::body::Body;
use crate::base::clock::Clock;
use crate::base::content::GameContent;
use crate::base::input::LocalPlayers;
use crate::base::lookup::{ActorRef, avatar_of};
use crate::presentation::first_person::Viewed;
use crate::presentation::kill_cam::Ghost;

/// Whom a widget and its descendants are about.
///
/// A widget takes the nearest `Subject` on itself or its ancestors. One that is an actor, a pawn or
/// a ghost, or hangs under one, is about that. Any other is about the local player.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Subject {
    /// Whoever is the [`LocalPlayer`](crate::LocalPlayer) at the time.
    LocalPlayer,
    /// Whomever the [`FirstPersonView`](crate::FirstPersonView) looks through: the local player, one whom
    /// they follow, or their killer as the kill cam shows them.
    Viewed,
    /// An actor, through every change of pawn and whenever it is in sight.
    Actor(ActorId),
    /// An actor, a pawn or any other entity, for as long as it exists.
    Entity(Entity),
}

impl Subject {
    fn of(world: &World, widget: Entity) -> Self {
        let named = |entity| {
            let itself = || actor_of(world, entity).map(|_| Self::Entity(entity));
            world.get::<Self>(entity).copied().or_else(itself)
        };
        lineage(world, widget)
            .find_map(named)
            .unwrap_or(Self::LocalPlayer)
    }

    fn find(self, world: &World) -> Option<Entity> {
        match self {
            Self::LocalPlayer => world.get_resource::<LocalPlayers>()?.newest(),
            Self::Viewed => world.get_resource::<Viewed>()?.0,
            Self::Actor(id) => ActorRef::find(world, id).map(|actor| actor.entity()),
            Self::Entity(entity) => world.get_entity(entity).is_ok().then_some(entity),
        }
    }
}

fn actor_of(world: &World, entity: Entity) -> Option<ActorRef<'_>> {
    match world.get::<Ghost>(entity) {
        Some(ghost) => Some(ActorRef::of_ghost(
            world.resource::<GameContent>(),
            entity,
            ghost.actor()?,
        )),
        None => ActorRef::of(world, entity),
    }
}

/// An entity and its ancestors, nearest first.
pub(in crate::presentation) fn lineage(
    world: &World,
    entity: Entity,
) -> impl Iterator<Item = Entity> {
    std::iter::successors(Some(entity), |&child| {
        world.get::<ChildOf>(child).map(ChildOf::parent)
    })
}

/// The game as a [`WidgetController`](super::WidgetController) sees it: read only, and with a subject.
pub struct Model<'w> {
    world: &'w World,
    subject: Option<Entity>,
}

impl<'w> Model<'w> {
    pub(in crate::presentation) fn new(world: &'w World, widget: Entity) -> Self {
        let subject = Subject::of(world, widget).find(world);
        Self { world, subject }
    }

    /// The subject's entity, if it is on this machine.
    pub fn subject(&self) -> Option<Entity> {
        self.subject
    }

    /// The actor that the subject is, or is the pawn of.
    pub fn actor(&self) -> Option<ActorRef<'w>> {
        actor_of(self.world, self.subject?)
    }

    /// The body of the subject or of its pawn.
    pub fn body(&self) -> Option<&'w Body> {
        self.component().or_else(|| Some(self.ghost()?.body()))
    }

    fn ghost(&self) -> Option<&'w Ghost> {
        self.world.get(self.subject?)
    }

    /// The instant at which the subject is drawn.
    pub(super) fn drawn_at(&self, actor: &ActorRef) -> gasworks::Time {
        let clock = self.world.resource::<Clock>();
        self.ghost()
            .map_or_else(|| clock.drawn_at(actor), Ghost::at)
    }

    /// A component of the subject, or else of its actor or its pawn.
    pub fn component<C: Component>(&self) -> Option<&'w C> {
        let (world, subject) = (self.world, self.subject?);
        let owner = || world.get(world.get::<AvatarOf>(subject)?.0);
        let pawn = || world.get(avatar_of(world, subject)?);
        world.get(subject).or_else(owner).or_else(pawn)
    }

    /// The content being played.
    pub fn content(&self) -> &'w Content {
        self.world.resource::<GameContent>()
    }

    /// The time that the subject's state is from. On a client, other actors are in the past.
    pub fn now(&self) -> gasworks::Time {
        match self.actor() {
            Some(actor) if actor.system().is_none() => self.drawn_at(&actor),
            _ => self.world.resource::<Clock>().now(),
        }
    }

    /// Everything else.
    pub fn world(&self) -> &'w World {
        self.world
    }
}
