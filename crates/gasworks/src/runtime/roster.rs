//! Gives out actor ids, each once.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

use crate::{ActorId, Error};

/// This many actors can exist at once.
pub(crate) const MAX_ACTORS: usize = 1 << 20;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Roster {
    /// By index: the generation of its actor, or of its next one.
    pub generations: Vec<NonZeroU32>,
    pub free: Vec<u32>,
}

impl Roster {
    pub fn allocate(&mut self) -> Result<ActorId, Error> {
        if let Some(index) = self.free.pop()
            && let Some(&generation) = self.generations.get(index as usize)
        {
            return Ok(ActorId { index, generation });
        }
        if self.generations.len() >= MAX_ACTORS {
            return Err(Error::TooMany("actors"));
        }
        self.generations.push(NonZeroU32::MIN);
        Ok(ActorId {
            index: self.generations.len() as u32 - 1,
            generation: NonZeroU32::MIN,
        })
    }

    /// An index whose generations have run out is retired.
    pub fn release(&mut self, id: ActorId) {
        if let Some(generation) = self
            .generations
            .get_mut(id.index())
            .filter(|generation| **generation == id.generation)
            && let Some(next) = generation.checked_add(1)
        {
            *generation = next;
            self.free.push(id.index);
        }
    }
}
