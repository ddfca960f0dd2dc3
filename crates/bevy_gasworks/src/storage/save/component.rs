//! The components that saves hold.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::Arc;

use bevy::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::dormant::{self, DormantComponents};
use super::link::{self, Ids, LoadedEntities};
use super::{LossKind, Report, SaveError, pawn};
use crate::base::lookup::ActorRef;

const LIBRARY_PREFIX: &str = "gasworks.";

/// Says which of a game's components saves hold.
pub trait SaveAppExt {
    /// Saves `C` under `name`, by its fields' names. So a field that is added later needs `#[serde(default)]`.
    ///
    /// A field marked `#[entities]` follows the entity that it refers to. A content id, an actor id
    /// or a deadline would not last: use [`save_component_as`](Self::save_component_as) for those.
    ///
    /// # Panics
    /// If another component has the name, or it starts with `gasworks.`.
    fn save_component<C: Component + Serialize + DeserializeOwned>(
        &mut self,
        name: &str,
    ) -> &mut Self;

    /// Saves `C` under `name` in another form, such as with names in the place of content ids. An
    /// error from `load` is reported, and the component is kept dormant until it loads.
    ///
    /// Both must pass an entity of a field marked `#[entities]` on as it is, since it may be a stand-in.
    /// Saving also calls `load`, to find those fields, and fails if that does.
    ///
    /// # Panics
    /// If another component has the name, or it starts with `gasworks.`.
    fn save_component_as<
        C: Component,
        S: Serialize + DeserializeOwned + 'static,
        E: Display + 'static,
    >(
        &mut self,
        name: &str,
        save: fn(&C, &World) -> S,
        load: fn(S, &World) -> Result<C, E>,
    ) -> &mut Self;
}

impl SaveAppExt for App {
    fn save_component<C: Component + Serialize + DeserializeOwned>(
        &mut self,
        name: &str,
    ) -> &mut Self {
        let codec = Codec::new::<C, C, String>(
            |component, _| to_value(component),
            |component, _| Ok(component),
        );
        register(self, name, codec)
    }

    fn save_component_as<
        C: Component,
        S: Serialize + DeserializeOwned + 'static,
        E: Display + 'static,
    >(
        &mut self,
        name: &str,
        save: fn(&C, &World) -> S,
        load: fn(S, &World) -> Result<C, E>,
    ) -> &mut Self {
        register(self, name, Codec::converting(save, load))
    }
}

fn register<'a>(app: &'a mut App, name: &str, codec: Codec) -> &'a mut App {
    assert!(
        !name.starts_with(LIBRARY_PREFIX),
        "names such as `{name}` are the library's"
    );
    let mut codecs = app.world_mut().get_resource_or_init::<Codecs>();
    let type_id = codec.type_id;
    let other = codecs.0.insert(name.into(), codec);
    assert!(
        other.is_none_or(|other| other.type_id == type_id),
        "two components are saved as `{name}`"
    );
    app
}

/// A game's components by name.
#[derive(Resource, Clone, Default)]
pub(super) struct Codecs(BTreeMap<String, Codec>);

type Encode = dyn Fn(EntityRef, &World, &mut Ids) -> Option<Result<Value, String>> + Send + Sync;
type Decode =
    dyn Fn(&Value, &World, &mut LoadedEntities) -> Result<Box<dyn Decoded>, String> + Send + Sync;

#[derive(Clone)]
pub(super) struct Codec {
    type_id: TypeId,
    encode: Arc<Encode>,
    decode: Arc<Decode>,
    remove: fn(&mut EntityWorldMut),
}

/// A component of any type.
pub(super) trait Decoded: std::any::Any {
    fn insert(self: Box<Self>, entity: &mut EntityWorldMut);
}

impl<C: Component> Decoded for C {
    fn insert(self: Box<Self>, entity: &mut EntityWorldMut) {
        entity.insert(*self);
    }
}

impl Codec {
    pub fn converting<
        C: Component,
        S: Serialize + DeserializeOwned + 'static,
        E: Display + 'static,
    >(
        save: fn(&C, &World) -> S,
        load: fn(S, &World) -> Result<C, E>,
    ) -> Self {
        Self::new(
            move |component, world| to_value(&save(component, world)),
            load,
        )
    }

    fn new<C: Component, S: DeserializeOwned + 'static, E: Display + 'static>(
        save: impl Fn(&C, &World) -> Result<Value, String> + Send + Sync + 'static,
        load: fn(S, &World) -> Result<C, E>,
    ) -> Self {
        let encode = move |component: &C, world: &World, ids: &mut Ids| -> Result<Value, String> {
            let mut value = save(component, world)?;
            // Only a copy can be given stand-ins, and reading it back is the one way to make any.
            // That also refuses now what would not load, such as NaN.
            let saved = S::deserialize(&value).map_err(unreadable)?;
            let mut copy = load(saved, world).map_err(unreadable)?;
            C::map_entities(&mut copy, ids);
            if std::mem::take(&mut ids.used) {
                value = save(&copy, world)?;
            }
            Ok(link::to_saved(value))
        };
        Self {
            type_id: TypeId::of::<C>(),
            encode: Arc::new(move |entity, world, ids| Some(encode(entity.get()?, world, ids))),
            decode: Arc::new(move |value, world, links| {
                let saved = S::deserialize(link::read(value)).map_err(|error| error.to_string())?;
                let mut component = load(saved, world).map_err(|error| error.to_string())?;
                C::map_entities(&mut component, links);
                Ok(Box::new(component))
            }),
            remove: |entity| _ = entity.remove::<C>(),
        }
    }
}

/// By way of text, in which an `f32` keeps its short form.
pub(super) fn to_value(saved: &impl Serialize) -> Result<Value, String> {
    let value = serde_json::to_string(saved).and_then(|text| serde_json::from_str::<Value>(&text));
    value.map_err(|error| error.to_string())
}

fn unreadable(error: impl Display) -> String {
    format!("it would not read back: {error}")
}

impl Codecs {
    /// A character leaves its body behind.
    pub fn for_characters(world: &World) -> Self {
        world.get_resource::<Self>().cloned().unwrap_or_default()
    }

    pub fn for_worlds(world: &World) -> Self {
        let mut codecs = Self::for_characters(world);
        codecs
            .0
            .extend(pawn::codecs().map(|(name, codec)| (name.into(), codec)));
        codecs
    }

    /// With the entity's dormant components.
    pub fn encode(
        &self,
        entity: EntityRef,
        world: &World,
        ids: &mut Ids,
    ) -> Result<BTreeMap<String, Value>, SaveError> {
        let (components, failures) = self.encode_each(entity, world, ids);
        match failures.into_iter().next() {
            Some((_, error)) => Err(error),
            None => Ok(components),
        }
    }

    /// Those that can be encoded, and the names of the others with why not.
    pub fn encode_each(
        &self,
        entity: EntityRef,
        world: &World,
        ids: &mut Ids,
    ) -> (BTreeMap<String, Value>, Vec<(String, SaveError)>) {
        let (mut components, mut failures) = (BTreeMap::new(), Vec::new());
        for (name, codec) in &self.0 {
            match (codec.encode)(entity, world, ids) {
                Some(Ok(value)) => _ = components.insert(name.clone(), value),
                Some(Err(why)) => failures.push((name.clone(), SaveError::data(name, why))),
                None => {}
            }
        }
        components.extend(dormant::encode(entity, self, world, ids));
        (components, failures)
    }

    /// The entity's component of that name, in a form that is good for comparing.
    pub fn present_value(&self, name: &str, entity: Entity, world: &World) -> Option<Value> {
        let entity = world.get_entity(entity).ok()?;
        (self.0.get(name)?.encode)(entity, world, &mut Ids::default())?.ok()
    }

    /// A character may not bring one of the library's, which a saved world would then load.
    pub fn may_carry(&self, name: &str) -> bool {
        self.0.contains_key(name) || !name.starts_with(LIBRARY_PREFIX)
    }

    pub fn decode(
        &self,
        name: &str,
        value: &Value,
        world: &World,
        links: &mut LoadedEntities,
    ) -> Result<Box<dyn Decoded>, String> {
        let codec = self
            .0
            .get(name)
            .ok_or("the game no longer saves a component of that name")?;
        (codec.decode)(value, world, links)
    }

    pub fn forget(&mut self, name: &str) {
        self.0.remove(name);
    }

    pub fn name_of<C: Component>(&self) -> Option<&str> {
        let found = self
            .0
            .iter()
            .find(|(_, codec)| codec.type_id == TypeId::of::<C>());
        found.map(|(name, _)| name.as_str())
    }

    /// Takes off the components that the entity did not have when it was saved.
    pub fn remove_others(
        &self,
        saved: &BTreeMap<String, Value>,
        entity: Entity,
        world: &mut World,
    ) {
        for (_, codec) in self.0.iter().filter(|(name, _)| !saved.contains_key(*name)) {
            if let Ok(mut entity) = world.get_entity_mut(entity) {
                (codec.remove)(&mut entity);
            }
        }
    }

    /// Those that do not read become the entity's dormant ones, in place of any that it had.
    pub fn insert(
        &self,
        saved: &BTreeMap<String, Value>,
        entity: Entity,
        world: &mut World,
        links: &mut LoadedEntities,
        report: &mut Report,
    ) {
        let actor = ActorRef::of(world, entity).map(|actor| actor.id());
        if let Ok(mut entity) = world.get_entity_mut(entity) {
            entity.remove::<DormantComponents>();
        }
        for (name, value) in saved {
            match (
                self.decode(name, value, world, links),
                world.get_entity_mut(entity),
            ) {
                (Ok(component), Ok(mut entity)) => component.insert(&mut entity),
                (Ok(_), Err(_)) => {}
                (Err(why), _) => {
                    report.add(actor, name, LossKind::Component(why));
                    dormant::keep(world, entity, self, (name, value), links);
                }
            }
            if std::mem::take(&mut links.broken) {
                report.add(actor, name, LossKind::BrokenLink);
            }
        }
    }
}
