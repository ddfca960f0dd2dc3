//! Writing an [`ActorEvent`] for each of the core's events.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use gasworks::prediction::Played;
use gasworks::{Event, EventKind};

use crate::base::clock::Clock;
use crate::base::event::ActorEvent;
use crate::simulation::gameplay::Gameplay;

pub(crate) fn plugin(app: &mut App) {
    app.add_message::<ActorEvent>()
        .add_systems(PostUpdate, publish.in_set(PublishEvents));
}

/// Publishes what systems in `Update` caused.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PublishEvents;

/// Present on clients, which may both predict a cue and be told of it.
#[derive(Resource, Default, Deref, DerefMut)]
pub(crate) struct AlreadyPlayed(Played);

#[derive(SystemParam)]
pub(crate) struct Publisher<'w, 's> {
    messages: MessageWriter<'w, ActorEvent>,
    played: Option<ResMut<'w, AlreadyPlayed>>,
    clock: Res<'w, Clock>,
    drained: Local<'s, Vec<Event>>,
    addresses: Local<'s, Vec<Address>>,
}

/// An actor's entity and its pawn.
#[derive(Clone, Copy, Default)]
pub(crate) struct Address {
    entity: Option<Entity>,
    avatar: Option<Entity>,
}

impl Address {
    #[inline]
    fn of(event: &Event, gameplay: &Gameplay) -> Self {
        let entity = gameplay.entity(event.actor);
        let avatar = entity.and_then(|entity| gameplay.links.avatar(entity));
        Self { entity, avatar }
    }

    #[inline(always)]
    fn message(self, event: Event, is_predicted: bool) -> ActorEvent {
        ActorEvent {
            actor: event.actor,
            entity: self.entity,
            avatar: self.avatar,
            at: event.at,
            kind: event.kind,
            is_predicted,
        }
    }
}

impl Publisher<'_, '_> {
    /// Publishes the runtime's events, or drops them during a replay.
    pub fn drain(&mut self, gameplay: &mut Gameplay) {
        if self.clock.replaying {
            return gameplay.split().0.drain_events().for_each(drop);
        } else if self.played.is_none() {
            return self.publish_all(gameplay);
        }
        let mut events = std::mem::take(&mut *self.drained);
        events.extend(gameplay.split().0.drain_events());
        self.publish_if(gameplay, events.drain(..), true, Played::admit);
        *self.drained = events;
    }

    /// The authority has many events, and lets all through. With the lookups in a loop of their own,
    /// their cache misses overlap.
    fn publish_all(&mut self, gameplay: &mut Gameplay) {
        let (mut last_actor, mut address) = (None, Address::default());
        let events = gameplay.parts().0.pending_events().iter();
        self.addresses.extend(events.map(|event| {
            log_fault(event);
            if last_actor.replace(event.actor) != Some(event.actor) {
                address = Address::of(event, gameplay);
            }
            address
        }));
        let addressed = gameplay
            .split()
            .0
            .drain_events()
            .zip(self.addresses.drain(..));
        self.messages
            .write_batch(addressed.map(|(event, address)| address.message(event, false)));
    }

    pub fn publish(&mut self, gameplay: &Gameplay, events: impl IntoIterator<Item = Event>) {
        self.publish_if(gameplay, events, false, Played::admit);
    }

    pub fn publish_if(
        &mut self,
        gameplay: &Gameplay,
        events: impl IntoIterator<Item = Event>,
        is_predicted: bool,
        admit: impl Fn(&mut Played, &Event) -> bool,
    ) {
        for event in events {
            log_fault(&event);
            if self
                .played
                .as_mut()
                .is_none_or(|played| admit(played, &event))
            {
                self.write_retractions(gameplay);
                self.messages.write(message(gameplay, event, is_predicted));
            }
        }
    }

    /// See [`Played::settle`].
    #[cfg(feature = "net")]
    pub fn settle(&mut self, gameplay: &Gameplay, time: gasworks::Time) {
        self.played.iter_mut().for_each(|it| it.settle(time));
        self.write_retractions(gameplay);
    }

    fn write_retractions(&mut self, gameplay: &Gameplay) {
        if let Some(played) = &mut self.played {
            for event in played.drain_retractions() {
                self.messages.write(message(gameplay, event, false));
            }
        }
    }
}

#[inline]
fn log_fault(event: &Event) {
    if let EventKind::Fault(error) = &event.kind {
        warn!("{}: {error}", event.actor);
    }
}

fn message(gameplay: &Gameplay, event: Event, is_predicted: bool) -> ActorEvent {
    Address::of(&event, gameplay).message(event, is_predicted)
}

fn publish(mut gameplay: Gameplay, mut publisher: Publisher) {
    publisher.drain(&mut gameplay);
}

pub(crate) fn publish_events(world: &mut World) {
    world
        .run_system_cached(publish)
        .expect("`AbilityPlugin` should have been added");
}
