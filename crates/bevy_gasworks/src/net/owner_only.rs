//! A game's own components that only the owner is sent, and that do not roll back.

use std::marker::PhantomData;

use bevy::ecs::component::Mutable;
use bevy::prelude::*;
use bevy_replicon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::OwnedBy;
use crate::base::actor::AvatarOf;
use crate::base::role::Role;
use crate::simulation::publish::PublishEvents;

/// Sends a game's own components to one player.
pub trait OwnerAppExt {
    /// Sends `C` to the owner alone, when it is on a player's actor or pawn that is `Replicated`. A game
    /// mode's players are, and its pawns are not until the game marks them. On any other entity it is sent to nobody.
    ///
    /// Only the server changes it. It is sent when it changes, and takes no part in prediction, so a large
    /// one, such as a quest log, costs a tick and a replay nothing.
    fn replicate_to_owner<C>(&mut self) -> &mut Self
    where
        C: Component<Mutability = Mutable> + Serialize + DeserializeOwned;
}

impl OwnerAppExt for App {
    fn replicate_to_owner<C>(&mut self) -> &mut Self
    where
        C: Component<Mutability = Mutable> + Serialize + DeserializeOwned,
    {
        let follow = follow_owners::<C>.run_if(resource_equals(Role::Server));
        self.replicate::<C>()
            .add_visibility_filter::<Addressee<C>>()
            .register_required_components_with::<C, _>(|| Addressee::<C>(None, PhantomData))
            .add_systems(
                PostUpdate,
                follow.after(PublishEvents).before(ServerSystems::Send),
            )
    }
}

/// The one connection that is sent this entity's `C`.
#[derive(Component)]
#[component(immutable)]
struct Addressee<C: Component>(Option<Entity>, PhantomData<C>);

impl<C: Component<Mutability = Mutable>> VisibilityFilter for Addressee<C> {
    type ClientComponent = AuthorizedClient;
    type Scope = SingleComponent<C>;

    fn is_visible(&self, client: Entity, _: Option<&AuthorizedClient>) -> bool {
        self.0 == Some(client)
    }
}

fn follow_owners<C: Component>(
    holders: Query<(Entity, &Addressee<C>, Option<&AvatarOf>)>,
    owners: Query<&OwnedBy>,
    mut commands: Commands,
) {
    for (entity, addressee, pawn_of) in &holders {
        let owner = owners
            .get(pawn_of.map_or(entity, |it| it.0))
            .ok()
            .map(|it| it.0);
        if addressee.0 != owner {
            commands
                .entity(entity)
                .try_insert(Addressee::<C>(owner, PhantomData));
        }
    }
}
