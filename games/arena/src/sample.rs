//! The arena as the shared commands and menus know it, and what of its own crosses the network.

use std::path::Path;

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use bevy_gasworks::testing::{CueLog, ObserveAppExt};
use gasworks_shell::matches::{Offer, Skill};
use gasworks_shell::{LoadError, Sample};

use crate::game::{self, Bot, ControlPoint, Rules};
use bevy_gasworks::gasworks_net::testing::RandomPlayer;

impl Sample for Rules {
    const NAME: &str = "arena";
    const TITLE: &str = "Arena";
    const DEMO_MAP: &str = "DM-Yard";
    const WINDOW: Option<fn(&mut App)> = cfg_select! {
        feature = "window" => Some(crate::window::plugin),
        _ => None,
    };

    fn load(folder: Option<&Path>) -> Result<Self, LoadError> {
        Ok(Self::new(Self::files(folder).build()?)?)
    }

    fn following(mut self, folder: Option<&Path>) -> Self {
        self.source = folder.map(ContentSource::new);
        self
    }

    fn offer(&self) -> &Offer {
        &self.offer
    }

    fn add_rules(&self, app: &mut App, seed: Option<u64>) {
        app.replicate::<ControlPoint>()
            .observe_replicated::<ControlPoint>();
        #[cfg(not(target_family = "wasm"))]
        app.add_plugins(crate::commands::commentary::plugin);
        game::add(app, self.clone(), seed);
    }

    fn add_bot(app: &mut App, seed: u64, skill: Skill) {
        app.insert_resource(Bot::of_skill(seed, skill));
    }

    fn prepare_storm(&self, app: &mut App, seed: u64) {
        // In half of the matches, actors pass in and out of sight.
        let floor = self.layout(Self::DEMO_MAP).map(|it| it.floor.half_size().x);
        let mut settings = app.world_mut().resource_mut::<NetSettings>();
        settings.relevancy_radius = floor.filter(|_| seed % 2 == 1);
        app.add_systems(Last, allow_a_cue_for_each_tap);
        // The dungeon's bots never drop, split or sell, so in a third of its matches a hand does so at random.
        if seed.is_multiple_of(3) {
            app.add_systems(TickInput, rummage(RandomPlayer::new(&self.content, seed)));
        }
    }
}

fn rummage(mut hand: RandomPlayer) -> impl FnMut(ResMut<LocalInput>, Actors, Res<GameContent>) {
    move |mut input, actors, content| {
        if let Some(own) = actors.local().and_then(|it| it.system()) {
            hand.use_menus(&mut input, &content, own, actors.iter().map(|it| it.id()));
        }
    }
}

/// These abilities play their cue once for a tap, however late the server takes it.
fn allow_a_cue_for_each_tap(
    mut log: ResMut<CueLog>,
    player: Single<&Abilities, With<LocalPlayer>>,
    (input, rules): (Res<LocalInput>, Res<Rules>),
    mut before: Local<Controls>,
) {
    let content = &rules.content;
    for (ability, button) in rules.tapped_abilities() {
        for _ in 0..input.presses_since(&before, button) {
            if let Ok(cue) = content.find(&format!("GameplayCue.Cast.{}", content.name(ability))) {
                log.allow_once_more(player.id(), cue);
            }
        }
    }
    *before = input.0;
}
