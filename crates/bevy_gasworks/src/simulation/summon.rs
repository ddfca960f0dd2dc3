//! The actors that abilities make.

use std::collections::VecDeque;

use bevy::prelude::*;
use gasworks::Summon;

use crate::base::actor::{Abilities, Actor};
use crate::base::body::{Body, ToVec3};
use crate::base::content::GameContent;
use crate::base::input::ActorInput;
use crate::simulation::gameplay::with_gameplay;
use crate::simulation::shot::Shots;

/// On an actor that an ability made. Observe it to give it a mover and a mind, and to size its
/// [`Body`] unless its archetype has a `body`.
#[derive(Component, Clone, Debug, Deref)]
pub struct Summoned(Summon);

impl Summoned {
    pub(crate) fn translate(
        change: On<crate::base::content::ContentChanged>,
        mut all: Query<&mut Self>,
    ) {
        for mut summoned in &mut all {
            let old = summoned.archetype;
            summoned.0.archetype = change.translate(old).unwrap_or(old);
        }
    }
}

/// The summons that have been asked for and are not made yet.
///
/// A summon may ask for others as it appears. One loop makes them all, since commands that spawned
/// one another would nest, and overflow the stack.
#[derive(Resource, Default)]
pub(crate) struct Summons {
    waiting: VecDeque<Summon>,
    is_being_emptied: bool,
}

impl Summons {
    pub fn request(&mut self, summon: Summon, commands: &mut Commands) {
        self.waiting.push_back(summon);
        commands.queue(make_all);
    }

    pub fn waiting(&self) -> usize {
        self.waiting.len()
    }
}

fn make_all(world: &mut World) {
    if std::mem::replace(&mut world.resource_mut::<Summons>().is_being_emptied, true) {
        return;
    }
    while let Some(summon) = world.resource_mut::<Summons>().waiting.pop_front() {
        let position = match summon.place() {
            Some(position) => Some(position),
            None => with_gameplay(world, |gameplay| gameplay.space().position(summon.summoner)),
        };
        let content = world.resource::<GameContent>();
        let radius = content.body_radius(summon.archetype).unwrap_or(0.0);
        let input = ActorInput::new(summon.controls());
        let body = position.map(|position| Body {
            facing: input.aim().to_vec3(),
            ..Body::new(position.to_vec3(), radius)
        });
        let actor = (Actor(summon.clone().into()), Summoned(summon), input);
        match body {
            Some(body) => world.spawn((actor, body)),
            None => world.spawn(actor),
        };
    }
    world.resource_mut::<Summons>().is_being_emptied = false;
}

/// On a summon whose time is up.
#[derive(Component)]
pub(crate) struct Dismissed;

pub(crate) fn despawn_dismissed(
    summons: Query<(Entity, &Abilities), With<Dismissed>>,
    (shots, content): (Res<Shots>, Res<GameContent>),
    mut commands: Commands,
) {
    for (entity, summon) in &summons {
        if !summon.has_steps_pending(&content, &shots.flights) {
            commands.entity(entity).try_despawn();
        }
    }
}
