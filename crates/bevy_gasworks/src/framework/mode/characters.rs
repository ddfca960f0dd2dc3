//! Players whose characters are stored: getting each from the store, and saving all of them together.

use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;
use gasworks::save::{Save, SaveError};
use gasworks::store::{CharacterKey, Keeper, KeeperEvent, StoreError};

use super::Game;
use super::referee::{Referee, referee};
use super::seats::Roster;
use super::storage::{CharacterStorage, StoreFailed};
use crate::storage::save::{Character, CharacterComponents};

pub(super) const NO_ACCOUNT: &str =
    "this server keeps characters, and needs an account key or a token";
const IN_PLAY: &str = "the character is in play already";
const EVICTED: &str = "the server can no longer keep the character";

/// On a player who has proved who they are.
#[derive(Component)]
pub(super) struct CharacterOwner(pub CharacterKey);

/// On a player whose character this server has, or has asked for.
#[derive(Component, Clone, Copy, PartialEq)]
pub(super) enum Claim {
    Asked,
    /// And their machine has the map, so they start as soon as it comes.
    Awaited,
    Held,
}

fn with_keeper<T>(world: &mut DeferredWorld, run: impl FnOnce(&mut Keeper) -> T) -> Option<T> {
    Some(run(world.get_resource_mut::<CharacterStorage>()?.keeper()))
}

fn key_of(world: &World, player: Entity) -> Option<CharacterKey> {
    Some(world.get::<CharacterOwner>(player)?.0.clone())
}

fn report(world: &mut DeferredWorld, error: StoreError) {
    error!("{error}");
    world.write_message(StoreFailed { error });
}

/// Saves every character in play, and that of a player who is `leaving`, as they are now.
fn save_all(world: &mut DeferredWorld, leaving: Option<Entity>) {
    let players = world.resource::<Roster>().players().iter().copied();
    let players = players.filter(|&it| Some(it) != leaving).chain(leaving);
    let held = players.filter(|&it| world.get(it) == Some(&Claim::Held));
    let held: Vec<_> = held
        .filter_map(|player| Some((key_of(world, player)?, player)))
        .collect();
    let saves = held
        .into_iter()
        .map(|(key, player)| Some((key, save_one(world, player)?)));
    // Without one of them, the rest could hold half of a trade.
    let saves: Vec<_> = saves.collect::<Option<_>>().unwrap_or_default();
    with_keeper(world, |keeper| keeper.save(saves));
}

/// A component that cannot be saved, such as one with a NaN, is stored as it last was.
fn save_one(world: &mut DeferredWorld, player: Entity) -> Option<Save> {
    let (components, mut errors) = world
        .get::<CharacterComponents>(player)?
        .updated(world, player);
    let save = components
        .save(world, player)
        .map_err(|error| errors.push(error));
    *world.get_mut(player)? = components;
    for error in errors {
        report(world, StoreError::Unwritable(error.to_string()));
    }
    save.ok()
}

/// However a player's entity goes, their character is saved.
pub(super) fn release_despawned(despawn: On<Despawn, Claim>, mut world: DeferredWorld) {
    save_all(&mut world, Some(despawn.entity));
    if let Some(key) = key_of(&world, despawn.entity) {
        with_keeper(&mut world, |keeper| keeper.release(&key));
    }
}

/// It runs without a match too, since the last one's characters may not be written yet.
pub(super) fn hear_from_store(world: &mut World) {
    let now = world.resource::<Time<Real>>().elapsed();
    for event in with_keeper(&mut world.into(), |keeper| keeper.update(now)).unwrap_or_default() {
        match event {
            KeeperEvent::WriteFailed(error) => report(&mut world.into(), error),
            KeeperEvent::SaveDue => save_all(&mut world.into(), None),
            event => _ = referee(world, |referee| referee.follow_store(event)),
        }
    }
}

pub(super) fn flush_on_exit(world: &mut World) {
    if let Some(Err(error)) = with_keeper(&mut world.into(), Keeper::flush) {
        report(&mut world.into(), error);
    }
}

impl Game<'_> {
    pub(super) fn stores_characters(&self) -> bool {
        self.running().stores_characters
    }

    pub(super) fn save_characters(&mut self) {
        save_all(&mut self.world.into(), None);
    }

    /// A new map takes off what the last mode's `init_player` added, and its own adds that afresh.
    /// A stored character keeps what it has been saved with.
    pub(super) fn put_back_saved_components(&mut self) {
        for player in self.players() {
            if self.get(player) == Some(&Claim::Held)
                && let Some(components) = self.entity_mut(player).take::<CharacterComponents>()
            {
                components.put_back(self, player);
                self.insert_on(player, components);
            }
        }
    }

    /// Lets other servers have all characters, as they were last saved.
    pub(super) fn release_characters(&mut self) {
        for player in self.players() {
            if let (Some(key), Some(_)) = (
                key_of(self, player),
                self.entity_mut(player).take::<Claim>(),
            ) {
                with_keeper(&mut self.world.into(), |keeper| keeper.release(&key));
            }
        }
    }

    /// The player who has a character, or has asked for it.
    pub(super) fn claimant(&self, key: &CharacterKey) -> Option<Entity> {
        let has_it = |&player: &Entity| {
            self.get::<Claim>(player).is_some() && key_of(self, player).as_ref() == Some(key)
        };
        self.roster().iter().copied().find(has_it)
    }

    /// Asks the store for a player's character, if the mode has any and they lack theirs.
    pub(super) fn claim_character(&mut self, player: Entity) -> Result<(), &'static str> {
        let is_person = self.player(player).is_some_and(|it| !it.is_bot());
        if !(self.stores_characters() && is_person) || self.get::<Claim>(player).is_some() {
            return Ok(());
        }
        let key = key_of(self, player).ok_or(NO_ACCOUNT)?;
        if with_keeper(&mut self.world.into(), |keeper| keeper.claim(key)) != Some(true) {
            return Err(IN_PLAY);
        }
        self.insert_on(player, Claim::Asked);
        Ok(())
    }

    /// Tells whether a player has to wait for their character, and notes whether their machine `has_map`.
    pub(super) fn awaits_character(&mut self, player: Entity, has_map: bool) -> bool {
        let claim = self
            .get_mut::<Claim>(player)
            .filter(|it| **it != Claim::Held);
        claim
            .map(|mut it| {
                *it = if has_map {
                    Claim::Awaited
                } else {
                    Claim::Asked
                }
            })
            .is_some()
    }

    fn restore_character(&mut self, player: Entity, save: Save) -> Result<(), SaveError> {
        // The store is the server's own, so a signature would prove nothing.
        let report = Character::new_unverified(self, save)?.restore(self, player)?;
        report
            .losses()
            .iter()
            .for_each(|loss| warn!("in a stored character: {loss}"));
        Ok(())
    }
}

impl Referee<'_> {
    /// Of two seats with one character, that of somebody who is here comes first.
    pub(super) fn claim_for_travellers(&mut self) {
        let mut players = self.game.players();
        players.sort_by_key(|&it| self.game.player(it).is_some_and(|state| state.is_away));
        for player in players {
            if let Err(reason) = self.game.claim_character(player) {
                self.kick(player, reason);
            }
        }
    }

    fn follow_store(&mut self, event: KeeperEvent) {
        match event {
            KeeperEvent::Claimed(key, save) => {
                if let Some(player) = self.game.claimant(&key) {
                    self.hand_over_character(player, save);
                }
            }
            KeeperEvent::Refused(key, error) => {
                if let Some(player) = self.game.claimant(&key) {
                    self.refuse_character(player, &error);
                }
            }
            KeeperEvent::Evicted => {
                let mut players = self.game.players();
                players.retain(|&it| self.game.get(it) == Some(&Claim::Held));
                players
                    .into_iter()
                    .for_each(|player| self.kick(player, EVICTED));
            }
            _ => {}
        }
    }

    /// A player is not told of the server's files.
    fn refuse_character(&mut self, player: Entity, error: &StoreError) {
        warn!("a player does not get their character: {error}");
        let reason = match error {
            StoreError::InPlay => error.to_string(),
            _ => "the server cannot load the character".to_owned(),
        };
        self.kick(player, &reason);
    }

    fn hand_over_character(&mut self, player: Entity, save: Option<Box<Save>>) {
        let (is_new, has_map) = (
            save.is_none(),
            self.game.get(player) == Some(&Claim::Awaited),
        );
        if let Some(Err(error)) = save.map(|save| self.game.restore_character(player, *save)) {
            return self.refuse_character(player, &StoreError::Unreadable(error.to_string()));
        }
        let (components, _) = CharacterComponents::default().updated(&self.game, player);
        self.game.insert_on(player, (Claim::Held, components));
        self.mode.character_loaded(&mut self.game, player, is_new);
        if has_map {
            self.start_player(player);
        }
    }
}
