//! How long after the server's tick the clients hear of hits, cues and attributes.

use bevy::ecs::message::MessageCursor;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy_gasworks::gasworks::{ActorId, AttributeId, Cause, CueKind, Time};
use bevy_gasworks::prelude::*;

use super::samples::Samples;

/// An attribute may come back to a value that it had long ago, which is not that news arriving late.
const MEMORY: Span = Span::from_flicks(2 * Span::SECOND.flicks());

/// What the server and a client both know an event by.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum News {
    Hit(Cause),
    Cue(Cause),
    /// With the bits of its new value.
    Attribute(AttributeId, u64),
}

impl News {
    fn of(event: &ActorEvent) -> Option<(ActorId, Self)> {
        let news = match &event.kind {
            EventKind::Hit(outcome) => Self::Hit(outcome.id),
            EventKind::Cue(cue) if cue.kind == CueKind::Executed => Self::Cue(cue.id),
            EventKind::AttributeChanged {
                attribute, new_f64, ..
            } => Self::Attribute(*attribute, new_f64.to_bits()),
            _ => return None,
        };
        Some((event.actor, news))
    }
}

/// What a client has predicted is not late, and does not count.
#[derive(Default)]
pub struct Lateness {
    happened: HashMap<(ActorId, News), Time>,
    now: Time,
    server: MessageCursor<ActorEvent>,
    clients: HashMap<usize, MessageCursor<ActorEvent>>,
    pub hits_ms: Samples,
    pub cues_ms: Samples,
    pub attributes_ms: Samples,
}

impl Lateness {
    /// Call it after each of the server's ticks.
    pub fn record(&mut self, server: &World) {
        self.now = server.resource::<Clock>().now();
        let news = self.server.read(server.resource()).filter_map(News::of);
        self.happened.extend(news.map(|it| (it, self.now)));
    }

    /// Call it after each frame of each client.
    pub fn check(&mut self, index: usize, client: &World) {
        let own = ActorRef::local(client).map(|actor| actor.id());
        let events = self
            .clients
            .entry(index)
            .or_default()
            .read(client.resource());
        for key in events.filter(|it| !it.is_predicted).filter_map(News::of) {
            let samples = match key.1 {
                News::Hit(_) => &mut self.hits_ms,
                News::Cue(_) => &mut self.cues_ms,
                News::Attribute(..) => &mut self.attributes_ms,
            };
            // A correction of the own player takes it to values that the server has long left.
            let is_correction = matches!(key.1, News::Attribute(..)) && Some(key.0) == own;
            if let Some(&at) = self.happened.get(&key)
                && self.now - at < MEMORY
                && !is_correction
            {
                samples.add((self.now - at).as_secs() * 1000.0);
            }
        }
    }

    /// Forgets what has been measured, and not what has happened.
    pub fn reset(&mut self) {
        [self.hits_ms, self.cues_ms, self.attributes_ms] = Default::default();
    }
}
