//! Reading any actor on any machine, from its own entity or its pawn's.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use gasworks::prediction::ActorView;
use gasworks::{
    AbilityId, AbilitySystem, ActorId, ArchetypeId, AttributeId, Content, EffectId, Readiness,
    Stance, Tag, Team,
};

use crate::base::actor::{Abilities, ActorIndex, Avatar, AvatarOf, Seen};
use crate::base::body::Body;
use crate::base::content::GameContent;
use crate::base::input::LocalPlayers;

/// Reads actors. A system that also changes them uses [`Gameplay`](crate::Gameplay) instead.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gasworks::prelude::*;
/// /// The other actors that are alive and on the local player's team.
/// fn living_allies(actors: Actors) -> Vec<Entity> {
///     let Some(player) = actors.local().filter(|player| player.team().is_some()) else {
///         return Vec::new();
///     };
///     let others = actors.iter().filter(|actor| actor.id() != player.id());
///     let allies = others.filter(|actor| actor.team() == player.team() && !actor.is_dead());
///     allies.map(|actor| actor.entity()).collect()
/// }
/// # let content = Content::from_toml("attributes.Health = 100")?;
/// # let mut app = App::new();
/// # app.add_plugins((MinimalPlugins, AbilityPlugin::new(content.clone())));
/// # let world = app.world_mut();
/// # let [player, ally, _] = [1, 1, 2].map(|team| world.spawn(Actor::default().with_team(Team(team))).id());
/// # world.entity_mut(player).insert(LocalPlayer);
/// # assert_eq!(world.run_system_cached(living_allies).unwrap(), [ally]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(SystemParam)]
pub struct Actors<'w, 's> {
    content: Res<'w, GameContent>,
    index: Res<'w, ActorIndex>,
    local: Res<'w, LocalPlayers>,
    states: Query<'w, 's, (Entity, AnyOf<(&'static Abilities, &'static Seen)>)>,
    links: AvatarLinks<'w, 's>,
}

impl Actors<'_, '_> {
    /// The actor that `entity` is, or is the pawn of.
    pub fn get(&self, entity: Entity) -> Option<ActorRef<'_>> {
        let (owner, (own, seen)) = self.states.get(self.links.owner(entity)).ok()?;
        self.links.actor(&self.content, owner, own, seen)
    }

    /// The [`LocalPlayer`](crate::LocalPlayer), if this machine has one.
    pub fn local(&self) -> Option<ActorRef<'_>> {
        self.get(self.local.newest()?)
    }

    /// The entity of an actor, if it is on this machine.
    pub fn entity(&self, id: ActorId) -> Option<Entity> {
        self.index.get(id)
    }

    /// Every actor on this machine.
    pub fn iter(&self) -> impl Iterator<Item = ActorRef<'_>> {
        self.states
            .iter()
            .filter_map(|(owner, (own, seen))| self.links.actor(&self.content, owner, own, seen))
    }
}

/// Leads from pawns to actors and back. Separate queries are the quickest to find nothing.
#[derive(SystemParam)]
pub(crate) struct AvatarLinks<'w, 's> {
    owners: Query<'w, 's, &'static AvatarOf>,
    avatars: Query<'w, 's, &'static Avatar>,
    bodies: Query<'w, 's, (), With<Body>>,
}

impl AvatarLinks<'_, '_> {
    #[inline]
    pub fn owner(&self, entity: Entity) -> Entity {
        self.owners.get(entity).map_or(entity, |owner| owner.0)
    }

    #[inline]
    pub fn avatar(&self, owner: Entity) -> Option<Entity> {
        match self.avatars.get(owner) {
            Ok(avatar) => Some(avatar.entity()),
            Err(_) => self.bodies.contains(owner).then_some(owner),
        }
    }

    pub fn actor<'a>(
        &self,
        content: &'a Content,
        entity: Entity,
        own: Option<&'a Abilities>,
        seen: Option<&'a Seen>,
    ) -> Option<ActorRef<'a>> {
        let state = own.map(|own| State::Whole(own));
        Some(ActorRef {
            content,
            entity,
            avatar: self.avatar(entity),
            state: state.or(seen.map(|seen| State::Seen(seen)))?,
        })
    }
}

/// One actor, whether this machine has its whole state or only what it is shown.
///
/// A system gets one from [`Actors`]. A test can take one straight from the `World`:
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gasworks::prelude::*;
/// # let content = Content::from_toml("attributes.Health = 100")?;
/// # let mut app = App::new();
/// # app.add_plugins((MinimalPlugins, AbilityPlugin::new(content.clone())));
/// let hero = app.world_mut().spawn(Actor::default()).id();
///
/// let actor = ActorRef::of(app.world(), hero).unwrap();
/// assert_eq!(actor.value(content.find("Health")?), Some(100.0));
/// assert!(!actor.is_dead());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct ActorRef<'a> {
    content: &'a Content,
    entity: Entity,
    avatar: Option<Entity>,
    state: State<'a>,
}

#[derive(Clone, Copy)]
enum State<'a> {
    Whole(&'a AbilitySystem),
    Seen(&'a ActorView),
}

/// Calls the method of this name on whichever state there is.
macro_rules! either {
    ($actor:ident.$method:ident($($argument:expr),*)) => {
        match $actor.state {
            State::Whole(system) => system.$method($($argument),*),
            State::Seen(view) => view.$method($($argument),*),
        }
    };
}

impl<'a> ActorRef<'a> {
    /// The actor that `entity` is, or is the pawn of, for code that has a whole `World`.
    pub fn of(world: &'a World, entity: Entity) -> Option<Self> {
        let entity = world.get::<AvatarOf>(entity).map_or(entity, |of| of.0);
        let own = world.get::<Abilities>(entity).map(|own| State::Whole(own));
        let seen = world.get::<Seen>(entity).map(|seen| State::Seen(seen));
        Some(Self {
            content: world.get_resource::<GameContent>()?,
            entity,
            avatar: avatar_of(world, entity),
            state: own.or(seen)?,
        })
    }

    /// An actor as it once was, which `ghost` shows.
    pub(crate) fn of_ghost(content: &'a Content, ghost: Entity, view: &'a ActorView) -> Self {
        Self {
            content,
            entity: ghost,
            avatar: Some(ghost),
            state: State::Seen(view),
        }
    }

    /// The actor with an id, for code that has a whole `World`.
    pub fn find(world: &'a World, id: ActorId) -> Option<Self> {
        Self::of(world, world.get_resource::<ActorIndex>()?.get(id)?)
    }

    /// The [`LocalPlayer`](crate::LocalPlayer), for code that has a whole `World`.
    pub fn local(world: &'a World) -> Option<Self> {
        Self::of(world, world.get_resource::<LocalPlayers>()?.newest()?)
    }

    /// The entity that holds its state.
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// The entity that is its body, which may be the same.
    pub fn avatar(&self) -> Option<Entity> {
        self.avatar
    }

    /// Its id, which is the same on every machine.
    pub fn id(&self) -> ActorId {
        either!(self.id())
    }

    /// What it was made from.
    pub fn archetype(&self) -> Option<ArchetypeId> {
        either!(self.archetype())
    }

    /// Its team.
    pub fn team(&self) -> Option<Team> {
        either!(self.team())
    }

    /// Its level.
    pub fn level(&self) -> u16 {
        either!(self.level())
    }

    /// Whether it has died and not respawned.
    pub fn is_dead(&self) -> bool {
        either!(self.is_dead())
    }

    /// An attribute's current value, if it has the attribute and this machine may know.
    pub fn value(&self, attribute: AttributeId) -> Option<f32> {
        either!(self.value(attribute))
    }

    /// The same in full. An `f32` holds whole numbers only up to 16,777,216.
    pub fn value_f64(&self, attribute: AttributeId) -> Option<f64> {
        either!(self.value_f64(attribute))
    }

    /// Whether it holds the tag or a descendant.
    pub fn has_tag(&self, tag: Tag) -> bool {
        either!(self.tag_count(self.content, tag)) > 0
    }

    /// The stacks of an effect from all sources, if this machine may know its effects.
    pub fn stacks(&self, effect: EffectId) -> Option<u32> {
        match self.state {
            State::Whole(system) => Some(system.stacks(effect)),
            State::Seen(view) => view.stacks(effect),
        }
    }

    /// How an ability's cooldown and charges stand. A client knows that only of its own actor.
    pub fn readiness(&self, ability: AbilityId) -> Option<Readiness> {
        Some(self.system()?.readiness(self.content, ability))
    }

    /// How far above the centre of its body it aims from, in a stance.
    pub fn eye_height(&self, stance: Stance) -> f32 {
        either!(self.eye_height(self.content, stance))
    }

    /// Its whole state: on the authority, and on the client that owns it.
    pub fn system(&self) -> Option<&'a AbilitySystem> {
        match self.state {
            State::Whole(system) => Some(system),
            State::Seen(_) => None,
        }
    }

    /// What a client is shown of it, if it is not that client's own.
    pub fn view(&self) -> Option<&'a ActorView> {
        match self.state {
            State::Whole(_) => None,
            State::Seen(view) => Some(view),
        }
    }
}

/// The entity that is the body of `owner`.
pub(crate) fn avatar_of(world: &World, owner: Entity) -> Option<Entity> {
    let own_body = world.get::<Body>(owner).map(|_| owner);
    world.get::<Avatar>(owner).map(Avatar::entity).or(own_body)
}

impl std::fmt::Debug for ActorRef<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ActorRef")
            .field("id", &self.id())
            .field("entity", &self.entity())
            .finish_non_exhaustive()
    }
}
