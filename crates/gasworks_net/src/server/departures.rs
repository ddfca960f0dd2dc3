//! Sending the last state of an actor that has been despawned.
//!
//! A client works an actor's events out from one snapshot to the next. An actor that dies and is
//! despawned between two would just vanish, so its last state stays in each client's snapshots
//! until that client has acknowledged one of them.

use std::collections::BTreeMap;
use std::sync::Arc;

use gasworks::{ActorId, Vector};

use super::interest::{Cover, Denials};
use super::{Catalogue, ConnectionId, Server, Subject};
use crate::snapshot::{Item, SnapshotSender};

/// A last state is kept for no more snapshots, so that it cannot pile up for a client that acknowledges
/// nothing. At the usual rate, that outlasts the time-out.
const MAX_ROUNDS: u16 = 256;

/// An actor that has been despawned.
pub(super) struct Departure {
    pub actor: ActorId,
    pub is_dead: bool,
    /// `None` if it was seen at any distance.
    pub place: Option<Vector>,
    cover: Option<Cover>,
    item: Item,
}

/// The actors that have been despawned in this frame.
#[derive(Default)]
pub(super) struct Departures {
    all: Vec<Arc<Departure>>,
    /// The connection that owned an actor, and the last state as its owner may see it.
    owned: BTreeMap<ActorId, (ConnectionId, Item)>,
}

impl Departures {
    pub fn owner_of(&self, actor: ActorId) -> Option<ConnectionId> {
        self.owned.get(&actor).map(|&(connection, _)| connection)
    }
}

impl Server {
    /// Takes the last state of an actor that is being despawned, so that clients hear of its end.
    /// Call it before the actor's abilities and effects are ended for that.
    pub fn note_despawn(&mut self, actor: Subject, owner: Option<ConnectionId>) {
        let Some(system) = actor.system().filter(|_| self.clients().next().is_some()) else {
            return;
        };
        let id = system.id();
        self.departures.all.push(Arc::new(Departure {
            actor: id,
            is_dead: system.is_dead(),
            place: actor.place(),
            cover: Cover::of(system, &self.protocol.content),
            item: self.catalogue.last_item(id, &actor),
        }));
        if let Some(owner) = owner {
            let item = self.catalogue.last_item(id, &actor.for_owner());
            self.departures.owned.insert(id, (owner, item));
        }
    }

    pub(super) fn hand_out_departures(&mut self) {
        let Departures { all, owned } = std::mem::take(&mut self.departures);
        for departure in all {
            let own = owned.get(&departure.actor);
            for (id, member) in &mut self.members {
                let Some(feed) = &mut member.feed else {
                    continue;
                };
                match own.filter(|(owner, _)| owner == id) {
                    Some((_, item)) => feed.last_states.send(item.clone()),
                    None if feed.denials.is_denied(departure.actor, departure.cover) => {
                        feed.last_states.unseen.push(departure.actor);
                    }
                    None => feed.last_states.candidates.push(departure.clone()),
                }
                feed.denials.hidden.remove(&departure.actor);
            }
        }
    }
}

/// The last states that one client has yet to acknowledge.
#[derive(Default)]
pub(super) struct LastStates {
    /// The departures since its last snapshot, which may or may not concern it.
    candidates: Vec<Arc<Departure>>,
    /// Those that were hidden from it, so that their last cues and hits are too.
    pub unseen: Vec<ActorId>,
    unacknowledged: Vec<LastState>,
}

struct LastState {
    item: Item,
    rounds: u16,
}

impl LastStates {
    fn send(&mut self, item: Item) {
        self.unacknowledged.push(LastState { item, rounds: 0 });
    }

    /// Works out which are to go in the next snapshot.
    pub fn update(
        &mut self,
        snapshots: &SnapshotSender,
        concerns_client: impl Fn(&Departure) -> bool,
    ) {
        for departure in std::mem::take(&mut self.candidates) {
            if concerns_client(&departure) {
                self.send(departure.item.clone());
            }
        }
        self.unacknowledged.retain_mut(|state| {
            state.rounds += 1;
            state.rounds <= MAX_ROUNDS && !snapshots.has_delivered(&state.item)
        });
    }

    /// Whether an actor is hidden from the client, or was as it departed.
    pub fn is_kept(&self, actor: ActorId, denials: &Denials, catalogue: &Catalogue) -> bool {
        denials.is_denied(actor, catalogue.cover_of(actor)) || self.unseen.contains(&actor)
    }

    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.unacknowledged.iter().map(|state| &state.item)
    }
}
