//! Bots. The server's own and a client's think alike, and press the same buttons as a person.

mod mind;
mod senses;
mod tactics;

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use gasworks_shell::matches::{Skill, get_ready};

pub(super) use mind::Mind;
pub(super) use tactics::Tactics;

use super::dungeon::in_dungeon;
use super::{Layout, Rules};
use mind::Plan;
use senses::Senses;

pub(super) fn plugin(app: &mut App) {
    let on_server = (think, act).chain().run_if(any_with_component::<Mind>);
    let here = (play.run_if(not(in_dungeon)), get_ready).run_if(resource_exists::<Bot>);
    app.add_systems(
        TickInput,
        (on_server, here).run_if(resource_exists::<Layout>),
    );
}

/// Insert this resource to have a bot play the [`LocalPlayer`]. In the lobby it is always ready.
#[derive(Resource)]
pub struct Bot(Mind);

impl Bot {
    /// A [hard](Skill::Hard) bot whose whims follow from `seed`.
    pub fn new(seed: u64) -> Self {
        Self::of_skill(seed, Skill::Hard)
    }

    /// The same, but for how well it plays.
    pub fn of_skill(seed: u64, skill: Skill) -> Self {
        Self(Mind::new(seed, skill))
    }
}

fn play(
    (mut bot, mut input): (ResMut<Bot>, ResMut<LocalInput>),
    player: Single<Entity, With<LocalPlayer>>,
    senses: Senses,
) {
    if let Some(plan) = bot.0.think(&senses, *player) {
        let is_ready = |ability| {
            senses
                .me(*player)
                .is_some_and(|me| senses.is_ready(me, ability))
        };
        plan.perform(&senses.rules.bots, is_ready, &mut input);
    }
}

fn think(mut bots: Query<(&mut Mind, &mut Plan, &ControllerOf)>, senses: Senses) {
    for (mut mind, mut plan, player) in &mut bots {
        if let Some(new) = mind.think(&senses, player.0) {
            *plan = new;
        }
    }
}

fn act(plans: Query<(Entity, &Plan), Changed<Plan>>, rules: Res<Rules>, mut ai: Ai) {
    for (bot, plan) in &plans {
        let usable = ai.usable(bot);
        let is_ready = |ability| usable.contains(&ability);
        ai.control(bot, |controls| {
            plan.perform(&rules.bots, is_ready, controls)
        });
    }
}

impl Plan {
    fn perform(
        &self,
        tactics: &Tactics,
        is_ready: impl Fn(AbilityId) -> bool,
        controls: &mut Controls,
    ) {
        controls.set_movement(self.movement.to_vector());
        controls.set_aim(self.aim.to_vector());
        for it in &tactics.moves {
            let is_wanted = self.abilities.contains(&it.ability);
            controls.set_held(it.input, is_wanted && (it.hold || is_ready(it.ability)));
            if !it.hold {
                controls.release(it.input);
            }
        }
    }
}

impl Rules {
    /// The abilities that bots start with one tap each, and their buttons.
    pub fn tapped_abilities(&self) -> impl Iterator<Item = (AbilityId, InputId)> {
        let tapped = self.bots.moves.iter().filter(|it| !it.hold);
        tapped.map(|it| (it.ability, it.input))
    }
}
