//! Cues that play sound. No device is there to hear it, so these look at what Bevy is told to play.

use bevy::audio::PlaybackMode;
use bevy::prelude::*;
use bevy_gasworks::cue::{CueHandler, Sound};
use bevy_gasworks::prelude::*;

use crate::game::{Machine, ms};
use crate::range::{controls, find, press, range};

/// Whether each loops, whether it has a place, and where.
fn voices(app: &mut App) -> Vec<(bool, bool, Vec3)> {
    let mut voices = app
        .world_mut()
        .query_filtered::<(&PlaybackSettings, &Transform), With<AudioPlayer>>();
    let all = voices.iter(app.world());
    Vec::from_iter(all.map(|(it, place)| {
        (
            matches!(it.mode, PlaybackMode::Loop),
            it.spatial,
            place.translation,
        )
    }))
}

#[test]
fn a_one_shot_plays_once_where_it_happened_and_leaves_nothing_behind() {
    let mut app = range();
    app.add_cue_handler(
        "GameplayCue.Shot",
        CueHandler::sound(Sound::new(default()).voices(2), ms(500)),
    );
    for playing in [1, 2, 2] {
        press(&mut app, "Fire");
        app.frames(12);
        assert_eq!(voices(&mut app).len(), playing);
    }
    let (loops, is_placed, at) = voices(&mut app)[0];
    assert!(!loops && is_placed && at.distance(Vec3::Y * 0.9) < 0.05);
    app.frames(110);
    assert_eq!(voices(&mut app), []);
}

#[test]
fn a_loop_follows_its_pawn_until_its_cue_ends() {
    let mut app = range();
    app.add_cue_handler(
        "GameplayCue.Hum",
        CueHandler::sound(Sound::new(default()), ms(10)),
    )
    .add_cue_handler(
        "GameplayCue.Hum",
        CueHandler::sound(Sound::new(default()).once().everywhere(), ms(10)),
    );
    let (player, hum) = (
        ActorRef::local(app.world()).unwrap().entity(),
        find(&app, "Hum"),
    );
    app.change(player, |mut it| it.apply(hum));
    controls(&mut app).set_movement(Vec3::Z.to_vector());
    app.frames(150);
    let mut playing = voices(&mut app);
    playing.sort_by_key(|it| it.0);
    assert!(
        matches!(playing[..], [(false, false, _), (true, true, at)] if at.z > 2.5),
        "{playing:?}"
    );
    app.frames(80);
    assert_eq!(voices(&mut app), []);
}
