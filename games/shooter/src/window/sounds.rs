//! What cues sound like.

use std::time::Duration;

use bevy::prelude::*;
use bevy_gasworks::cue::{CueEvent, CueHandler, Sound};
use bevy_gasworks::prelude::*;

use super::art::load;

/// No sound but the hum is longer.
const LONGEST: Duration = Duration::from_millis(1500);

pub fn plugin(app: &mut App) {
    // Each with its cue, its volume, and how many metres it carries in full.
    let placed = [
        ("Fire.Rifle", "rifle", 0.5, 10.0),
        ("Fire.Scattergun", "scattergun", 0.7, 10.0),
        ("Fire.Launcher", "launcher", 0.7, 10.0),
        ("Explosion", "explosion", 1.0, 14.0),
        ("Bounce", "bounce", 0.5, 4.0),
        ("Montage.Reload", "reload", 0.5, 3.0),
        ("Montage.Draw", "click", 0.4, 2.0),
        ("Montage.Load", "click", 0.4, 3.0),
        ("Hurt", "hurt", 0.5, 3.0),
        ("Death", "death", 0.8, 8.0),
        ("Pickup", "pickup", 0.5, 4.0),
        ("Land", "land", 0.6, 4.0),
        ("Rewind", "rewind", 0.7, 6.0),
        ("Hum", "hum", 0.35, 3.0),
    ];
    for (cue, file, volume, range) in placed {
        let mut sound = sound(app, file)
            .volume(volume)
            .range(range)
            .pitch_spread(0.05);
        if cue.starts_with("Montage") {
            sound = sound.once();
        }
        app.add_cue_handler(
            &format!("GameplayCue.{cue}"),
            CueHandler::sound(sound, LONGEST),
        );
    }
    for (cue, file, has_zone) in [
        ("Ray", "hit", false),
        ("Ray", "headshot", true),
        ("Splashed", "hit", false),
    ] {
        let marker = sound(app, file).volume(0.45).everywhere().voices(3);
        let is_it = move |it: &CueEvent| {
            it.is_viewed
                && it
                    .cue
                    .hit
                    .is_some_and(|hit| hit.actor.is_some() && hit.zone.is_some() == has_zone)
        };
        let handler = CueHandler::sound(marker, Duration::from_millis(300)).only_if(is_it);
        app.add_cue_handler(&format!("GameplayCue.{cue}"), handler);
    }
}

fn sound(app: &App, name: &str) -> Sound {
    Sound::new(load(app, &format!("{name}.wav")))
}
