//! What a server or a predicting client needs of its [`World`].

use std::borrow::Cow;

use super::World;
use crate::prediction::{Journal, OwnState, Sight};
use crate::{AbilitySystem, ActorId, Body, Error, Rewind, SeenInstant, Time};

impl World {
    /// Guards rolls against modified clients, or makes them plain again: see
    /// [`Runtime::set_rolls_guarded`](crate::Runtime::set_rolls_guarded). A save keeps this.
    pub fn set_rolls_guarded(&mut self, on: bool) {
        self.store.encoded = Default::default();
        let actors = self.store.actors.iter_mut().flatten();
        self.runtime.set_rolls_guarded(on, actors);
    }

    /// Keeps the bodies of past ticks, to judge shots as lagging players saw them.
    pub fn set_rewind(&mut self, rewind: Option<Rewind>) {
        self.store.scene.history.set_rewind(rewind);
    }

    /// Says when an actor's player saw the others, or with `None` that it sees the present. Its
    /// targeting and its projectiles find them there.
    pub fn set_seen_instant(&mut self, actor: ActorId, instant: Option<SeenInstant<Time>>) {
        self.store.scene.history.set_seen_instant(actor, instant);
    }

    /// On a client: gives its abilities and projectiles the others, as they are drawn.
    pub fn set_sight(&mut self, sight: Sight) {
        self.store.scene.sight = sight;
        self.store.scene.share_platforms();
    }

    /// Takes the last state and body of each summon that the world has despawned by itself. They are
    /// kept only while it [keeps the past](Self::set_rewind), for a server to tell its clients.
    pub fn drain_departed(&mut self) -> impl Iterator<Item = (AbilitySystem, Option<Body>)> {
        self.store.departed.drain(..)
    }

    /// All that the player of an actor predicts, if the actor exists.
    pub fn own_state(&self, actor: ActorId) -> Option<OwnState<'_>> {
        let mut state = OwnState::new(
            &self.runtime,
            self.actor(actor)?,
            self.projectiles(),
            self.zones(),
        );
        state.body = self.space().body(actor).copied();
        state.mover = self.mover(actor).copied();
        state.platforms = self.platforms().starts().into();
        Some(state)
    }

    /// Where bodies were in recent ticks, as far back as [`set_rewind`](Self::set_rewind) says.
    pub fn body_history(&self) -> &crate::BodyHistory {
        &self.store.scene.history
    }

    /// [`own_state`](Self::own_state), [encoded](OwnState::encode). It is quicker, since the world
    /// keeps an actor's bytes until it changes.
    pub fn encode_own_state(&mut self, actor: Option<ActorId>) -> Vec<u8> {
        let mut encoded = std::mem::take(&mut self.store.encoded);
        let bytes = match actor.and_then(|actor| self.own_state(actor)) {
            Some(state) => {
                let write = |bytes: &mut _| state.write_system(bytes);
                state.encode_around(encoded.get_or_write(state.actor(), write))
            }
            None => OwnState::encode(None),
        };
        self.store.encoded = encoded;
        bytes
    }

    /// Takes a client's world back to `time`, with nothing in it but its map and `state`.
    pub fn restore_own_state(&mut self, state: Option<OwnState>, time: Time) -> Result<(), Error> {
        let actors: Vec<ActorId> = self.actors().map(|actor| actor.id()).collect();
        actors.into_iter().for_each(|id| self.store.remove(id));
        self.store.spawns = Default::default();
        self.runtime.rewind(time);
        let Some(state) = state else { return Ok(()) };
        let id = state.actor();
        self.restore_actor(state.system.into_owned())?;
        if let Some(body) = state.body {
            self.space_mut().set_body(id, body);
        }
        for projectile in state.projectiles.into_iter().map(Cow::into_owned) {
            self.store.spawns.flights.launch(projectile);
        }
        self.store.spawns.zones = state.zones;
        self.set_friendly_fire(state.friendly_fire);
        self.set_pawns_block(state.pawns_block);
        self.restore_platforms(&state.platforms);
        self.set_mover(id, state.mover)
    }

    /// See [`Runtime::journal`](crate::Runtime::journal).
    pub fn journal(&mut self) -> &mut Journal {
        self.runtime.journal()
    }
}
