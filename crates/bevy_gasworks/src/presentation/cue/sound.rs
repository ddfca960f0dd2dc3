//! Sound for cues. It is a visual whose entity is heard, so it plays as often as a visual shows.

use std::time::Duration;

use bevy::audio::{PlaybackMode, SpatialScale, Volume};
use bevy::prelude::*;
use gasworks::CueKind;

use super::{CueHandler, PlayingCue};
use crate::simulation::pool::Pool;

/// What [`CueHandler::sound`] plays.
#[derive(Clone, Debug)]
#[must_use]
pub struct Sound {
    source: Handle<AudioSource>,
    volume: f32,
    range: Option<f32>,
    pitch_spread: f32,
    voices: usize,
    repeats: bool,
}

impl Sound {
    /// A sound that comes from where its cue is. The game puts a `SpatialListener` on its camera.
    pub fn new(source: Handle<AudioSource>) -> Self {
        Self {
            source,
            volume: 1.0,
            range: Some(5.0),
            pitch_spread: 0.0,
            voices: 16,
            repeats: true,
        }
    }

    /// Scales its loudness, which is 1 by default.
    pub fn volume(self, volume: f32) -> Self {
        Self { volume, ..self }
    }

    /// Sets how far away it is still heard in full, which is 5 by default. Beyond that it fades.
    pub fn range(self, range: f32) -> Self {
        Self {
            range: Some(range),
            ..self
        }
    }

    /// Plays it in both ears alike, at any distance, as suits a hit marker.
    pub fn everywhere(self) -> Self {
        Self {
            range: None,
            ..self
        }
    }

    /// Plays each cue faster or slower by up to this part, such as 0.05, so that repeats do not drone.
    pub fn pitch_spread(self, pitch_spread: f32) -> Self {
        Self {
            pitch_spread,
            ..self
        }
    }

    /// Plays it only once for a looping cue, such as a montage, and still cuts it off when that ends.
    pub fn once(self) -> Self {
        Self {
            repeats: false,
            ..self
        }
    }

    /// Sets how many may play at once, which is 16 by default.
    pub fn voices(self, voices: usize) -> Self {
        Self { voices, ..self }
    }

    fn start(&self, voice: &mut EntityWorldMut) {
        let Some(playing) = voice.get::<PlayingCue>() else {
            return;
        };
        // A looping cue takes a voice anew when its pawn comes back into view, or its voice was taken.
        if playing.is_resumed && !self.repeats {
            return;
        }
        let luck = f32::from(playing.cue.id.to_bits() as u8) / f32::from(u8::MAX);
        let settings = PlaybackSettings {
            mode: match playing.cue.kind {
                CueKind::WhileActive if self.repeats => PlaybackMode::Loop,
                _ => PlaybackMode::Once,
            },
            volume: Volume::Linear(self.volume),
            speed: 1.0 + self.pitch_spread.clamp(0.0, 0.9) * (2.0 * luck - 1.0),
            spatial: self.range.is_some(),
            spatial_scale: self.range.map(|range| SpatialScale::new(range.recip())),
            ..default()
        };
        voice.insert((AudioPlayer::new(self.source.clone()), settings));
    }
}

impl CueHandler {
    /// Plays a sound. A one-shot is cut off after `length`, or at once if it is retracted. A looping
    /// cue repeats it, and carries it along with the pawn, until the cue ends.
    ///
    /// Without a sound device nothing is heard, and nothing else changes.
    pub fn sound(sound: Sound, length: Duration) -> Self {
        // Stripping a voice drops its sink, which stops the sound.
        let voices = Pool::new(|voice| _ = voice.insert(Transform::default()))
            .cap(sound.voices)
            .strip_all();
        Self {
            is_placeless: sound.range.is_none(),
            ..Self::visual(voices.on_take(move |voice| sound.start(voice)), length)
        }
    }
}
