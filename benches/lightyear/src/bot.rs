//! A player who swerves at random, once for each input packet.

use bevy::prelude::*;
use fastrand::Rng;
use lightyear::prelude::input::native::{ActionState, InputMarker};
use lightyear::prelude::*;

use crate::protocol::{Position, Stick, ticks_per_input};
use crate::walking::{Heading, Side};

#[derive(Resource)]
pub struct Bot {
    heading: Heading,
    random: Rng,
}

impl Bot {
    pub fn new(mut random: Rng) -> Self {
        let heading = Heading::random(&mut random);
        Self { heading, random }
    }
}

pub fn steer(
    walker: Single<(&Position, &mut ActionState<Stick>), With<InputMarker<Stick>>>,
    mut bot: ResMut<Bot>,
    side: Res<Side>,
    timeline: SyncedLocalTimeline,
) {
    if !timeline.tick().0.is_multiple_of(ticks_per_input()) {
        return;
    }
    let (position, mut stick) = walker.into_inner();
    let Bot { heading, random } = &mut *bot;
    heading.0 = Vec2::from_angle(random.f32() - 0.5).rotate(heading.0);
    heading.bounce(position, &side);
    stick.0 = Stick::towards(heading.0);
}
