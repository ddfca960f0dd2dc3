//! One actor with its components, saved alone to be brought to another game.

use std::any::Any;

use bevy::prelude::*;
use gasworks::AbilitySystem;
use gasworks::save::Saver;

use super::arrival::{announce, looping_cues, place_actor, remove_actor, settle};
use super::component::Codecs;
use super::link::{Ids, LoadedEntities};
use super::record::{self, Record};
use super::{LossKind, Report, Save, SaveError, key, prepare};
use crate::base::actor::Abilities;
use crate::base::content::{GameContent, Rules};
use crate::base::input::ActorInput;
use crate::base::lookup::{ActorRef, avatar_of};
use crate::simulation::gameplay::with_actor;

/// A character from [`Character::from_bytes`] may be this large once unpacked.
pub const MAX_CHARACTER_BYTES: usize = 1 << 20;

/// Saves the actor that `entity` is or is the pawn of, with the game's components on the actor's own
/// entity. The save holds no secret, so a server may hand it to its player.
///
/// A server with a private key signs it, and whatever is [`set`](Save::set) on it afterwards.
pub fn save_character(world: &World, entity: Entity) -> Result<Save, SaveError> {
    let entity = ActorRef::of(world, entity)
        .ok_or(SaveError::NotACharacter)?
        .entity();
    let (components, failures) = CharacterComponents::default().updated(world, entity);
    match failures.into_iter().next() {
        Some(error) => Err(error),
        None => components.save(world, entity),
    }
}

/// The game's components on a character's entity, as a save holds them.
#[derive(Component, Default)]
pub(crate) struct CharacterComponents(Record);

impl CharacterComponents {
    /// Those that the entity has now. One that cannot be saved keeps the value that it has here, and gives an error.
    pub fn updated(&self, world: &World, entity: Entity) -> (Self, Vec<SaveError>) {
        let mut ids = Ids::default();
        let id = ids.of(entity);
        let (mut components, failures) =
            Codecs::for_characters(world).encode_each(world.entity(entity), world, &mut ids);
        let (names, errors): (Vec<_>, _) = failures.into_iter().unzip();
        components.extend(
            names
                .into_iter()
                .filter_map(|name| Some((name.clone(), self.0.components.get(&name)?.clone()))),
        );
        (
            Self(Record {
                id,
                actor: Some(0),
                components,
                ..default()
            }),
            errors,
        )
    }

    /// The entity's actor, with these.
    pub fn save(&self, world: &World, entity: Entity) -> Result<Save, SaveError> {
        let mut saver = Saver::new(world.resource::<Rules>());
        saver.add_character(
            world
                .get::<Abilities>(entity)
                .ok_or(SaveError::NotACharacter)?,
        );
        let mut save = record::write(saver.finish(), vec![self.0.clone()])?;
        if let Some(key) = key::for_signing(world) {
            save.sign(key)?;
        }
        Ok(save)
    }

    /// Gives the entity back each of these that it has lost, or that has changed.
    pub fn put_back(&self, world: &mut World, entity: Entity) {
        let (codecs, present) = (
            Codecs::for_characters(world),
            Self::default().updated(world, entity).0,
        );
        let mut links = LoadedEntities::default();
        links.entities.insert(self.0.id, entity);
        for (name, value) in &self.0.components {
            if present.0.components.get(name) != Some(value)
                && let Ok(component) = codecs.decode(name, value, world, &mut links)
            {
                component.insert(&mut world.entity_mut(entity));
            }
        }
    }
}

/// A saved character that has not yet entered the game, to look at first.
///
/// On a server with a private key, a server with that key wrote it. Anywhere else it is sound, but
/// it is its bearer's own word: check whatever matters to the game.
#[derive(Clone, Debug)]
pub struct Character {
    save: Save,
    record: Record,
    actor: AbilitySystem,
    report: Report,
}

impl Character {
    /// Reads what a stranger has sent, such as the attachment of a login. A server with a private
    /// key refuses it unless it was signed with that key and has not been altered.
    pub fn from_bytes(world: &World, bytes: &[u8]) -> Result<Self, SaveError> {
        Self::new(world, Save::from_bytes_within(bytes, MAX_CHARACTER_BYTES)?)
    }

    /// As [`from_bytes`](Self::from_bytes), whether or not it is signed, and by whom. Its bearer may have made it up.
    pub fn from_bytes_unverified(world: &World, bytes: &[u8]) -> Result<Self, SaveError> {
        Self::new_unverified(world, Save::from_bytes_within(bytes, MAX_CHARACTER_BYTES)?)
    }

    /// Tries a save out under the content being played. The game does not change. A server with a
    /// private key checks its signature first.
    pub fn new(world: &World, save: Save) -> Result<Self, SaveError> {
        if !save.is_character() {
            return Err(SaveError::NotACharacter);
        }
        if let Some(key) = key::required(world) {
            save.verify(key)?;
        }
        Self::new_unverified(world, save)
    }

    /// As [`new`](Self::new), whether or not it is signed, and by whom.
    pub fn new_unverified(world: &World, save: Save) -> Result<Self, SaveError> {
        let mut records = record::read(&save)?;
        if !save.is_character() || records.len() > 1 {
            return Err(SaveError::NotACharacter);
        }
        let mut trial = gasworks::World::new(world.resource::<GameContent>().0.clone(), 0);
        let mut report = trial.add_saved(&save)?.report;
        let actor = trial
            .actors()
            .next()
            .ok_or(SaveError::NotACharacter)?
            .clone();
        let (record, codecs) = (
            records.pop().unwrap_or_default(),
            Codecs::for_characters(world),
        );
        for (name, value) in &record.components {
            if let Err(why) = codecs.decode(name, value, world, &mut LoadedEntities::default()) {
                report.add(Some(actor.id()), name, LossKind::Component(why));
            }
        }
        Ok(Self {
            save,
            record,
            actor,
            report,
        })
    }

    /// The actor as it would be, with the values that this content gives it. Its ids and deadlines mean nothing yet.
    pub fn actor(&self) -> &AbilitySystem {
        &self.actor
    }

    /// Its save, to [`get`](Save::get) the game's own data from.
    pub fn save(&self) -> &Save {
        &self.save
    }

    /// What this game cannot use.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// A component that it brings.
    pub fn component<C: Component>(&self, world: &World) -> Option<C> {
        let codecs = Codecs::for_characters(world);
        let name = codecs.name_of::<C>()?;
        let decoded: Box<dyn Any> = codecs
            .decode(
                name,
                self.record.components.get(name)?,
                world,
                &mut LoadedEntities::default(),
            )
            .ok()?;
        decoded.downcast().ok().map(|component| *component)
    }

    /// Leaves out a component that it may not bring.
    pub fn remove<C: Component>(&mut self, world: &World) {
        if let Some(name) = Codecs::for_characters(world).name_of::<C>() {
            self.record.components.remove(name);
        }
    }

    /// Puts it on an entity, such as a player. It takes the place, team and party of any actor there, and
    /// the entity's body. Without one, as at a login, the abilities that need a body are cancelled.
    pub fn restore(&self, world: &mut World, entity: Entity) -> Result<Report, SaveError> {
        prepare(world)?;
        world
            .get_entity(entity)
            .map_err(|error| SaveError::data("the character's entity", error))?;
        let restored = world.resource_mut::<Rules>().add_saved(&self.save)?;
        let before = world.get::<Abilities>(entity);
        let (team, party) = (before.map(|it| it.team()), before.and_then(|it| it.party()));
        remove_actor(world, entity);
        for (_, actor) in restored.actors {
            place_actor(world, entity, actor);
        }
        if let Some(mut input) = world.get_mut::<ActorInput>(entity) {
            *input = ActorInput::new(input.neutral());
        }
        let (mut links, mut losses) = (LoadedEntities::default(), Report::default());
        links.entities.insert(self.record.id, entity);
        Codecs::for_characters(world).insert(
            &self.record.components,
            entity,
            world,
            &mut links,
            &mut losses,
        );
        announce(world, entity, looping_cues(world, entity));
        let (report, has_body) = (
            settle(world, restored.unsettled, &losses),
            avatar_of(world, entity).is_some(),
        );
        with_actor(world, entity, |mut actor| {
            team.map_or(Ok(()), |team| actor.set_team(team))?;
            actor.set_party(party)?;
            actor.set_avatar(has_body)
        });
        Ok(report)
    }
}
