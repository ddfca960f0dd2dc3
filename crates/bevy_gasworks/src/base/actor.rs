//! Actors as entities, and the pawns that are their bodies.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use gasworks::prediction::ActorView;
use gasworks::{AbilitySystem, ActorId, ArchetypeId, NewActor, Team};

use crate::base::input::ActorInput;

/// Makes an entity an actor, on the authority. It gets [`Abilities`] as the command is applied.
///
/// Put it on the pawn of an AI. For a player, put it on an entity that outlives the pawn, and give
/// the pawn [`AvatarOf`].
///
/// It is read once, so neither a load nor a reload keeps it current. [`ActorRef`](crate::ActorRef)
/// says what the actor is now.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gasworks::prelude::*;
/// fn spawn_ogre(content: Res<GameContent>, mut commands: Commands) -> Result {
///     let ogre = Actor::new(content.find("Ogre")?).with_level(5).with_team(Team(2));
///     commands.spawn((ogre, Body::new(Vec3::X * 10.0, 0.8)));
///     Ok(())
/// }
/// # let content = Content::from_toml("archetypes.Ogre = {}")?;
/// # let mut app = App::new();
/// # app.add_plugins((MinimalPlugins, AbilityPlugin::new(content.clone())));
/// # app.add_systems(Startup, spawn_ogre).update();
/// # let world = app.world_mut();
/// # assert_eq!(world.query::<&Abilities>().single(world)?.level(), 5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Component, Clone, Debug, Default)]
#[component(immutable)]
pub struct Actor(pub(crate) NewActor);

impl Actor {
    /// An actor of an archetype. The [`Default`] has every attribute and every ability.
    pub fn new(archetype: ArchetypeId) -> Self {
        Self(NewActor::new(archetype))
    }

    /// Starts it on a team.
    #[must_use]
    pub fn with_team(self, team: Team) -> Self {
        Self(self.0.with_team(team))
    }

    /// Starts it at a level.
    #[must_use]
    pub fn with_level(self, level: u16) -> Self {
        Self(self.0.with_level(level))
    }
}

/// An actor's whole gameplay state. A client has it only for its own player.
///
/// Change it through [`Gameplay`](crate::Gameplay).
#[derive(Component, Debug, Deref)]
#[require(ActorInput)]
pub struct Abilities(pub(crate) AbilitySystem);

/// What a client is shown of an actor that is not its own.
#[derive(Component, Debug, Deref)]
pub struct Seen(pub(crate) ActorView);

/// Makes this entity the body of an actor, in place of any other. This is possession.
///
/// When the actor loses its body, running abilities are cancelled and timers go on.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gasworks::prelude::*;
/// # let content = Content::from_toml("attributes.Health = 100")?;
/// # let mut app = App::new();
/// # app.add_plugins((MinimalPlugins, AbilityPlugin::new(content.clone())));
/// # let world = app.world_mut();
/// let player = world.spawn(Actor::default()).id();
/// let pawn = world.spawn((Body::new(Vec3::ZERO, 0.5), AvatarOf(player))).id();
/// assert_eq!(ActorRef::of(world, pawn).unwrap().entity(), player);
///
/// // The actor outlives its pawn.
/// world.despawn(pawn);
/// assert_eq!(ActorRef::of(world, player).unwrap().avatar(), None);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[relationship(relationship_target = Avatar)]
pub struct AvatarOf(pub Entity);

/// On an actor whose body is another entity: that entity.
#[derive(Component, Debug)]
#[relationship_target(relationship = AvatarOf)]
pub struct Avatar(Entity);

impl Avatar {
    /// The pawn.
    pub fn entity(&self) -> Entity {
        self.0
    }
}

/// On a client's pawn: the server's entity of it.
#[derive(Component, Clone, Copy)]
#[cfg_attr(not(feature = "net"), allow(dead_code))]
pub(crate) struct Counterpart(pub Entity);

/// Which entity each actor is.
#[derive(Resource, Default)]
pub(crate) struct ActorIndex {
    /// By the index of the id.
    table: Vec<Option<(ActorId, Entity)>>,
    /// Those that do not fit the table. On a client, an actor and an earlier one with the same
    /// index can be on show together.
    rest: HashMap<ActorId, Entity>,
}

impl ActorIndex {
    /// How far past its end the table grows for one actor.
    const GROWTH: usize = 4096;

    #[inline]
    pub fn get(&self, id: ActorId) -> Option<Entity> {
        match self.table.get(id.index()) {
            Some(&Some((found, entity))) if found == id => Some(entity),
            _ => self.rest.get(&id).copied(),
        }
    }

    pub fn insert(&mut self, id: ActorId, entity: Entity) {
        if (self.table.len()..self.table.len() + Self::GROWTH).contains(&id.index()) {
            self.table.resize(id.index() + 1, None);
        }
        match self.table.get_mut(id.index()) {
            Some(slot @ None) => *slot = Some((id, entity)),
            _ => drop(self.rest.insert(id, entity)),
        }
    }

    pub fn remove(&mut self, id: ActorId) {
        if let Some(slot) = self.table.get_mut(id.index()) {
            slot.take_if(|(found, _)| *found == id);
        }
        self.rest.remove(&id);
    }
}
