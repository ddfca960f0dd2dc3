//! A game's own components that roll back with the player.

use bevy::ecs::component::Mutable;
use bevy::prelude::*;
use gasworks::prediction::{to_fields, wire};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Adds a game's own components to prediction.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gasworks::prelude::*;
/// # use serde::{Deserialize, Serialize};
/// /// For how many ticks the player has stood still. The server puts it on the player's actor.
/// #[derive(Component, Default, Serialize, Deserialize)]
/// struct Stillness(u32);
///
/// fn count_stillness(mut players: Query<(&ActorInput, &mut Stillness)>) {
///     for (input, mut stillness) in &mut players {
///         let is_still = input.movement().length() == 0.0;
///         stillness.0 = if is_still { stillness.0 + 1 } else { 0 };
///     }
/// }
///
/// # let content = Content::from_toml("attributes.Health = 100")?;
/// # let mut game = bevy_gasworks::testing::Harness::new(0, move |app| {
/// # app.add_plugins((AbilityPlugin::new(content.clone()), NetPlugin::new("test")));
/// app.predict::<Stillness>().add_systems(Predicted, count_stillness);
/// # });
/// # let client = game.join(Join::default(), Faults::default());
/// # game.run_for(std::time::Duration::from_secs(1));
/// # let owner = OwnedBy(game.connection(client).unwrap());
/// # let player = game.server().world_mut().spawn((Actor::default(), owner)).id();
/// # game.run_for(std::time::Duration::from_secs(1));
/// # game.server().world_mut().entity_mut(player).insert(Stillness::default());
/// # game.run_for(std::time::Duration::from_secs(1));
/// # let world = game.client(client).world_mut();
/// # assert!(world.query::<&Stillness>().single(world)?.0 > 30);
/// # game.assert_converged();
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait PredictAppExt {
    /// Makes `C` roll back with the rest, when it is on a player's actor or pawn. The server sends
    /// it to the owner alone. Change it in [`Predicted`](crate::Predicted).
    ///
    /// For others to see it, also replicate it. The owner keeps its predicted value.
    ///
    /// It is written with `postcard`, so a type with `#[serde(flatten)]` panics when first sent.
    fn predict<C>(&mut self) -> &mut Self
    where
        C: Component<Mutability = Mutable> + Serialize + DeserializeOwned;
}

impl PredictAppExt for App {
    fn predict<C>(&mut self) -> &mut Self
    where
        C: Component<Mutability = Mutable> + Serialize + DeserializeOwned,
    {
        super::keep_replicon_off::<C>(self);
        let mut types = self.world_mut().get_resource_or_init::<PredictedTypes>();
        types.0.push(PredictedType {
            name: std::any::type_name::<C>(),
            save: |entity| entity.get::<C>().map(wire::encode),
            restore: |entity, bytes| set(entity, bytes.and_then(|it| wire::decode::<C>(it).ok())),
            describe: |bytes| to_fields(&wire::decode::<C>(bytes).ok()),
        });
        self
    }
}

/// Gives an entity a component or takes it away, with no hook run for a mere change.
pub(super) fn set<C: Component<Mutability = Mutable>>(entity: &mut EntityWorldMut, new: Option<C>) {
    match (entity.get_mut::<C>(), new) {
        (Some(mut current), Some(new)) => *current = new,
        (None, Some(new)) => drop(entity.insert(new)),
        (Some(_), None) => drop(entity.remove::<C>()),
        (None, None) => {}
    }
}

#[derive(Resource, Default)]
pub(super) struct PredictedTypes(Vec<PredictedType>);

#[derive(Clone, Copy)]
struct PredictedType {
    name: &'static str,
    save: fn(EntityRef) -> Option<Vec<u8>>,
    restore: fn(&mut EntityWorldMut, Option<&[u8]>),
    describe: fn(&[u8]) -> Value,
}

impl PredictedTypes {
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().map(|predicted| predicted.name)
    }
}

/// One entity's predicted components, in the order of their registration.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Components(Vec<Option<Vec<u8>>>);

impl Components {
    pub fn save(world: &World, entity: Entity) -> Self {
        let types = world.resource::<PredictedTypes>().0.iter();
        Self(types.map(|it| (it.save)(world.entity(entity))).collect())
    }

    pub fn restore(&self, world: &mut World, entity: Entity) {
        let types = world.resource::<PredictedTypes>().0.clone();
        for (index, predicted) in types.iter().enumerate() {
            let bytes = self.0.get(index).and_then(Option::as_deref);
            (predicted.restore)(&mut world.entity_mut(entity), bytes);
        }
    }

    pub fn describe(&self, world: &World) -> Value {
        let types = world.resource::<PredictedTypes>().0.iter();
        let named = types.zip(&self.0).filter_map(|(predicted, bytes)| {
            let name = ShortName(predicted.name).to_string();
            Some((name, (predicted.describe)(bytes.as_deref()?)))
        });
        Value::Object(named.collect())
    }
}
