//! Events that a client has not predicted.

use bevy::prelude::*;
use gasworks::Event;

use crate::base::clock::Clock;
use crate::net::NetSettings;
use crate::simulation::gameplay::Gameplay;
use crate::simulation::publish::Publisher;

/// Publishes events that a client has been told of, or has worked out from two states.
pub(super) fn publish_told(world: &mut World, events: Vec<Event>) {
    fn publish(
        In(events): In<Vec<Event>>,
        gameplay: Gameplay,
        mut publisher: Publisher,
        clock: Res<Clock>,
        settings: Res<NetSettings>,
    ) {
        let rates = settings.rates(clock.tick_rate());
        let delay = clock.step() * i64::from(rates.snapshot_interval);
        publisher.publish_if(&gameplay, events, false, |played, event| {
            played.admit_told(event, delay)
        });
    }
    if !events.is_empty() {
        let published = world.run_system_cached_with(publish, events);
        published.expect("`AbilityPlugin` should have been added");
    }
}

/// Takes back the predicted cues up to `time` that the server has not told of.
pub(super) fn publish_retractions(world: &mut World, time: gasworks::Time) {
    fn publish(In(time): In<gasworks::Time>, gameplay: Gameplay, mut publisher: Publisher) {
        publisher.settle(&gameplay, time);
    }
    let published = world.run_system_cached_with(publish, time);
    published.expect("`AbilityPlugin` should have been added");
}
