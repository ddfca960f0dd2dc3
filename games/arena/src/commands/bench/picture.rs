//! How far from the server's places the clients draw other actors, and how long after.

use std::collections::VecDeque;

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy_gasworks::gasworks::{ActorId, Time};
use bevy_gasworks::prelude::*;

use super::samples::Samples;

/// Actors up to this many metres from a player's own pawn are near.
const NEAR: f32 = 15.0;

/// Clients draw far less than this many ticks in the past.
const TICKS_KEPT: usize = 120;

/// Each pawn's entity and place.
type Places = HashMap<ActorId, (Entity, Vec3)>;

#[derive(Default)]
pub struct Picture {
    /// The server's recent ticks, oldest first.
    truth: VecDeque<(Time, Places)>,
    pub near_error_m: Samples,
    pub far_error_m: Samples,
    /// How far behind the server's last tick the others are drawn.
    pub delay_ms: Samples,
}

impl Picture {
    /// Call it after each of the server's ticks.
    pub fn record(&mut self, server: &World) {
        let now = server.resource::<Clock>().now();
        let places = pawns(server).map(|(actor, pawn, place)| (actor.id(), (pawn, place)));
        self.truth.push_back((now, places.collect()));
        if self.truth.len() > TICKS_KEPT {
            self.truth.pop_front();
        }
    }

    /// Measures what a client draws now.
    pub fn check(&mut self, client: &World) {
        let own = ActorRef::local(client).and_then(|actor| client.get::<Body>(actor.avatar()?));
        let Some(own) = own.map(|body| body.position) else {
            return;
        };
        let Some(&(now, _)) = self.truth.back() else {
            return;
        };
        for (actor, _, drawn) in pawns(client).filter(|(actor, ..)| actor.system().is_none()) {
            let instant = client.resource::<Clock>().drawn_at(&actor);
            self.delay_ms.add((now - instant).as_secs() * 1000.0);
            let Some(place) = self.place_at(actor.id(), instant) else {
                continue;
            };
            let errors = match place.distance(own) <= NEAR {
                true => &mut self.near_error_m,
                false => &mut self.far_error_m,
            };
            errors.add(drawn.distance(place).into());
        }
    }

    /// `None` unless the actor had one pawn in the ticks before and after.
    fn place_at(&self, actor: ActorId, instant: Time) -> Option<Vec3> {
        let next = self.truth.partition_point(|(at, _)| *at <= instant);
        let ((start, before), (end, after)) =
            (&self.truth[next.checked_sub(1)?], self.truth.get(next)?);
        let ((pawn, from), (same_pawn, to)) = (before.get(&actor)?, after.get(&actor)?);
        let fraction = (instant - *start).as_secs() / (*end - *start).as_secs();
        (pawn == same_pawn).then(|| from.lerp(*to, fraction as f32))
    }
}

fn pawns(world: &World) -> impl Iterator<Item = (ActorRef<'_>, Entity, Vec3)> {
    let bodies = world.try_query::<(Entity, &Body)>();
    let bodies = bodies.map_or(Vec::new(), |mut it| it.iter(world).collect());
    bodies
        .into_iter()
        .filter_map(|(pawn, body)| Some((ActorRef::of(world, pawn)?, pawn, body.position)))
}
