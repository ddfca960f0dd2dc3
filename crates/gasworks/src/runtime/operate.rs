//! Running one operation, and then all that it has left for other actors and for the host.

use super::agenda::Agenda;
use super::{Action, Host, HostOrder, Operation, Runtime};
use crate::prediction::journal::{Observer, Occasion};
use crate::prediction::{Field, Influence};
use crate::{AbilitySystem, ActorId, Error, Spawned};

impl Runtime {
    /// One operation on one actor, and then all that it queued for others.
    #[inline(always)]
    pub(crate) fn operate<T>(
        &mut self,
        host: &mut dyn Host,
        id: ActorId,
        change: impl FnOnce(&mut Operation) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.work.begin();
        let result = self.run_on(host, id, change);
        self.drain(host);
        match result {
            Some(result) if self.work.stopped_by.is_none() => result,
            _ => Err(self
                .work
                .stopped_by
                .take()
                .map_or(Error::NoSuchActor(id), |error| *error)),
        }
    }

    /// An operation on each of several actors, and only then what they queued for others.
    pub(crate) fn operate_together(
        &mut self,
        host: &mut dyn Host,
        changes: impl Iterator<Item = (ActorId, impl FnOnce(&mut Operation))>,
    ) {
        for (id, change) in changes {
            self.work.begin();
            self.run_on(host, id, change);
        }
        self.drain(host);
    }

    /// As [`operate`](Self::operate), for an actor that may well be gone.
    pub(crate) fn perform(&mut self, host: &mut dyn Host, id: ActorId, action: Action) {
        let _ = self.operate(host, id, |op| {
            op.carry_out(action);
            Ok(())
        });
    }

    #[inline]
    pub(super) fn drain(&mut self, host: &mut dyn Host) {
        loop {
            if !self.work.host_orders.is_empty() {
                self.pass_on_orders(host);
            }
            if self.work.queue.is_empty() {
                break;
            }
            self.run_next_queued(host);
        }
        if !self.work.new_zones.is_empty() {
            self.open_new_zones(host);
        }
    }

    #[cold]
    fn pass_on_orders(&mut self, host: &mut dyn Host) {
        for order in self.work.host_orders.drain(..) {
            match order {
                HostOrder::Teleport(actor, position) => host.teleport(actor, position),
                HostOrder::Dismiss(actor) => host.dismiss(actor),
            }
        }
    }

    /// Gives each zone that has just been spawned its first update, so that its effects start on time.
    #[cold]
    fn open_new_zones(&mut self, host: &mut dyn Host) {
        // Zones that these set off wait for the host's next tick, or a chain of barrels would be one cascade.
        let is_nested = std::mem::replace(&mut self.work.is_opening_zones, true);
        let stopped_by = self.work.stopped_by.take();
        for (mut zone, spawned_at) in std::mem::take(&mut self.work.new_zones) {
            let owner_is_stored = zone.owner.and_then(|owner| host.actor(owner)).is_some();
            let opens_now = !is_nested && owner_is_stored;
            if !opens_now || self.update_zone_at(host, &mut zone, spawned_at) {
                host.spawn(Spawned::Zone(zone));
            }
        }
        (self.work.is_opening_zones, self.work.stopped_by) = (is_nested, stopped_by);
    }

    #[inline(never)]
    fn run_next_queued(&mut self, host: &mut dyn Host) {
        if let Some(deferred) = self.work.queue.pop_front() {
            self.work.resume(deferred.chain);
            self.on_occasion(Occasion::Foreign(Influence::OtherActor), |runtime| {
                runtime.run_on(host, deferred.target, |op| op.carry_out(deferred.action))
            });
        }
    }

    /// `None` if the host does not have the actor.
    #[inline(always)]
    pub(super) fn run_on<T>(
        &mut self,
        host: &mut dyn Host,
        id: ActorId,
        change: impl FnOnce(&mut Operation) -> T,
    ) -> Option<T> {
        let mut split = host.split(id);
        let moved_out = split.is_none();
        let (actor, others): (_, &mut dyn Host) = match &mut split {
            Some((actor, others)) => (&mut **actor, others),
            None => {
                let place = host.actor_mut(id).filter(|actor| actor.id == id);
                exchange(place?, &mut self.stand_in);
                (&mut self.stand_in, &mut *host)
            }
        };
        std::hint::black_box(actor.fetch() ^ self.agenda.fetch(id));
        let (mut observed, mut observer) = (None, None);
        if let Some(journal) = &self.journal {
            observed = journal.begin(actor, self.work.events.len());
            self.work.dice.has_rolled_in_secret = false;
        }
        let op = Operation {
            content: &self.content.0,
            actor,
            host: match &mut observed {
                Some(observed) => observer.insert(Observer {
                    host: others,
                    observed,
                }),
                None => others,
            },
            now: self.now,
            work: &mut self.work,
        };
        let new_zones = op.work.new_zones.len();
        let result = op.run(&mut self.agenda, change);
        if let (Some(mut observed), Some(journal)) = (observed, &mut self.journal) {
            let zones = self.work.new_zones.iter().skip(new_zones);
            observed
                .others
                .extend(zones.map(|(zone, _)| Field::Zone(zone.id)));
            observed.teleported_to = self.work.pending_teleport(id);
            let (outcome, dice) = ((&*actor, &self.work.events[..]), &self.work.dice);
            journal.finish(*observed, outcome, dice.has_rolled_in_secret, &self.content);
        }
        if moved_out && let Some(place) = host.actor_mut(id) {
            exchange(place, &mut self.stand_in);
        }
        Some(result)
    }
}

impl Operation<'_> {
    /// Makes a change, lets it settle, and books the actor's next deadline.
    #[inline(always)]
    pub(super) fn run<T>(mut self, agenda: &mut Agenda, change: impl FnOnce(&mut Self) -> T) -> T {
        let result = change(&mut self);
        self.settle();
        agenda.wake_by(
            self.actor.id,
            self.actor.next_due(self.content, self.work.authority),
        );
        result
    }
}

/// Kept out of line, or every command would hold two long copies.
#[inline(never)]
fn exchange(one: &mut AbilitySystem, other: &mut AbilitySystem) {
    std::mem::swap(one, other);
}
