//! Parties: players who share experience, loot and credit.

use bevy::prelude::*;
use gasworks::Party;

use super::Game;
use crate::base::actor::Abilities;
use crate::base::lookup::ActorRef;
use crate::simulation::gameplay::with_actor;

/// Parties.
impl Game<'_> {
    /// The party of a player, or of any other actor.
    pub fn party(&self, player: Entity) -> Option<Party> {
        self.get::<Abilities>(player)?.party()
    }

    /// Puts a player in a party, or in none. It lasts through travel, for as long as they have their seat.
    pub fn set_party(&mut self, player: Entity, party: Option<Party>) {
        with_actor(self.world, player, |mut actor| actor.set_party(party));
    }

    pub(super) fn credited_for(&self, victim: Entity, killer: Option<Entity>) -> Vec<Entity> {
        let master_of =
            |summon| Some(ActorRef::find(self, self.get::<Abilities>(summon)?.master()?)?.entity());
        let Some(killer) = killer
            .map(|it| master_of(it).unwrap_or(it))
            .filter(|&it| it != victim)
        else {
            return Vec::new();
        };
        let (party, mut players) = (self.party(killer), self.players());
        players.retain(|&it| {
            it != victim && (it == killer || (party.is_some() && self.party(it) == party))
        });
        players.sort_by_key(|&it| it != killer);
        players
    }
}
