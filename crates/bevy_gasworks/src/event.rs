//! The core's events as Bevy messages.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use gasworks::prediction::Played;
use gasworks::{ActorId, Event, EventKind};

use crate::{Clock, Gameplay};

pub(crate) fn plugin(app: &mut App) {
    app.add_message::<ActorEvent>()
        .add_systems(PostUpdate, publish.in_set(PublishEvents));
}

/// Something that happened to an actor: a changed attribute or tag, a cue, a hit and so on.
///
/// A client gets its own player's events as it predicts them, and after a correction only the net
/// difference. For other actors it gets changes, cues, and the hits that it dealt.
#[derive(Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ActorEvent {
    /// Whom it happened to.
    pub actor: ActorId,
    /// The actor's entity at the time, unless this machine did not have it.
    pub entity: Option<Entity>,
    /// The actor's pawn at the time.
    pub avatar: Option<Entity>,
    /// When it happened.
    pub at: gasworks::Time,
    /// What happened.
    pub kind: EventKind,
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
}

impl Publisher<'_, '_> {
    /// Publishes the runtime's events, or drops them during a replay.
    pub fn drain(&mut self, gameplay: &mut Gameplay) {
        let mut events = std::mem::take(&mut *self.drained);
        events.extend(gameplay.split().0.drain_events());
        if self.clock.replaying {
            events.clear();
        }
        self.publish(gameplay, events.drain(..));
        *self.drained = events;
    }

    pub fn publish(&mut self, gameplay: &Gameplay, events: impl IntoIterator<Item = Event>) {
        self.publish_if(gameplay, events, Played::admit);
    }

    fn publish_if(
        &mut self,
        gameplay: &Gameplay,
        events: impl IntoIterator<Item = Event>,
        admit: impl Fn(&mut Played, &Event) -> bool,
    ) {
        for event in events {
            if let EventKind::Fault(error) = &event.kind {
                warn!("{}: {error}", event.actor);
            }
            if self
                .played
                .as_mut()
                .is_none_or(|played| admit(played, &event))
            {
                let entity = gameplay.entity(event.actor);
                self.messages.write(ActorEvent {
                    actor: event.actor,
                    entity,
                    avatar: entity.and_then(|entity| gameplay.links.avatar(entity)),
                    at: event.at,
                    kind: event.kind,
                });
            }
        }
    }
}

fn publish(mut gameplay: Gameplay, mut publisher: Publisher) {
    publisher.drain(&mut gameplay);
}

pub(crate) fn publish_events(world: &mut World) {
    (world.run_system_cached(publish)).expect("`AbilityPlugin` should have been added");
}

/// Publishes events that a client has been told of, or has worked out from two states.
#[cfg(feature = "net")]
pub(crate) fn publish_told(world: &mut World, events: Vec<Event>) {
    fn publish(
        In(events): In<Vec<Event>>,
        gameplay: Gameplay,
        mut publisher: Publisher,
        settings: Res<crate::NetSettings>,
    ) {
        let rates = settings.rates(publisher.clock.tick_rate());
        let delay = publisher.clock.step() * i64::from(rates.snapshot_interval);
        publisher.publish_if(&gameplay, events, |played, event| {
            played.admit_told(event, delay)
        });
    }
    if !events.is_empty() {
        let published = world.run_system_cached_with(publish, events);
        published.expect("`AbilityPlugin` should have been added");
    }
}
