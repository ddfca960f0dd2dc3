//! Montages on Bevy's animation, layered over walking.
//!
//! Put an [`Animator`] on a model that is a pawn or hangs under one. It finds the model's
//! `AnimationPlayer` once that has been spawned, and drives it from the actor's state.
//!
//! ```
//! # use bevy::prelude::*;
//! use bevy_gasworks::animation::{Animator, Gait, MontageClip};
//!
//! fn animator(clip: impl Fn(&str) -> Handle<AnimationClip>) -> Animator {
//!     Animator::default()
//!         .gait(Gait::new(clip("Idle")))
//!         .gait(Gait::new(clip("Run")).moving(Vec2::new(0.0, 5.0)))
//!         .gait(Gait::new(clip("Fall")).with_tag("State.Falling"))
//!         .upper_body("spine")
//!         .montage(MontageClip::new("GameplayCue.Cast", clip("Cast")))
//!         .montage(MontageClip::new("GameplayCue.Roll", clip("Roll")).whole_body())
//! }
//! ```

mod rig;

use bevy::app::AnimationSystems;
use bevy::prelude::*;

use super::widget::{Model, WatchMontage, WidgetAppExt, WidgetController, WidgetSystems};

pub(super) fn plugin(app: &mut App) {
    let systems = (rig::attach, rig::drive)
        .chain()
        .run_if(resource_exists::<Assets<AnimationGraph>>)
        .after(WidgetSystems)
        .before(AnimationSystems);
    app.add_widget_controller::<Animator>()
        .add_observer(rig::detach)
        .add_systems(PostUpdate, systems);
}

/// Plays a model's clips: a [`Gait`] that suits how its pawn moves, and over that the actor's montage.
///
/// A montage's clip is set to its position on every frame. So it is right for the owner, for others,
/// for a late joiner and after a rollback. Clips fade into one another.
///
/// It finds its actor [as a widget does](crate::widget::Subject).
#[derive(Component, Clone, Debug)]
#[component(immutable)]
#[must_use]
pub struct Animator {
    gaits: Vec<Gait>,
    montages: Vec<MontageClip>,
    upper_body: Option<String>,
    fade_seconds: f32,
}

impl Default for Animator {
    fn default() -> Self {
        Self {
            gaits: Vec::new(),
            montages: Vec::new(),
            upper_body: None,
            fade_seconds: 0.12,
        }
    }
}

impl Animator {
    /// Adds a clip that loops below any montage.
    pub fn gait(mut self, gait: Gait) -> Self {
        self.gaits.push(gait);
        self
    }

    /// Adds the clip of a montage. Of several that fit one, the first counts.
    pub fn montage(mut self, montage: MontageClip) -> Self {
        self.montages.push(montage);
        self
    }

    /// Keeps montages to the bone of this name and those below it, so that the legs walk on.
    pub fn upper_body(mut self, bone: impl Into<String>) -> Self {
        self.upper_body = Some(bone.into());
        self
    }

    /// Sets how long one clip takes to fade into the next. It is 0.12 seconds by default.
    pub fn fade(mut self, time: std::time::Duration) -> Self {
        self.fade_seconds = time.as_secs_f32();
        self
    }
}

/// A looping clip, and when it plays.
///
/// The first gait whose tag the actor holds decides among those with that tag, and otherwise those
/// without one do. Of them, the one that is nearest to the pawn's velocity plays, at the pace of that.
#[derive(Clone, Debug)]
#[must_use]
pub struct Gait {
    clip: Handle<AnimationClip>,
    velocity: Vec2,
    tag: Option<String>,
}

impl Gait {
    /// For standing still.
    pub fn new(clip: Handle<AnimationClip>) -> Self {
        Self {
            clip,
            velocity: Vec2::ZERO,
            tag: None,
        }
    }

    /// Says how fast the clip was made to move: x to the right, and y forward.
    pub fn moving(self, velocity: Vec2) -> Self {
        Self { velocity, ..self }
    }

    /// Plays it only while the actor holds a tag, such as that of falling or crouching.
    pub fn with_tag(self, tag: impl Into<String>) -> Self {
        Self {
            tag: Some(tag.into()),
            ..self
        }
    }
}

/// The clip for a montage. It is stretched to the montage's `length`.
#[derive(Clone, Debug)]
#[must_use]
pub struct MontageClip {
    cue: String,
    clip: Handle<AnimationClip>,
    is_whole_body: bool,
}

impl MontageClip {
    /// For the montages with this cue, or with one below it.
    pub fn new(cue: impl Into<String>, clip: Handle<AnimationClip>) -> Self {
        Self {
            cue: cue.into(),
            clip,
            is_whole_body: false,
        }
    }

    /// Plays it on the legs too.
    pub fn whole_body(self) -> Self {
        Self {
            is_whole_body: true,
            ..self
        }
    }
}

/// What an [`Animator`] is to play. Its clips are numbered in the order in which they were added.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Playing {
    /// The gait, and its pace.
    pub gait: Option<(usize, f32)>,
    /// The montage, and how much of it has passed, from 0 to 1.
    pub montage: Option<(usize, f32)>,
}

impl WidgetController for Animator {
    type Value = Playing;

    fn read(&self, model: &Model) -> Option<Playing> {
        Some(Playing {
            gait: self.choose_gait(model),
            montage: self.choose_montage(model),
        })
    }
}

impl Animator {
    fn choose_gait(&self, model: &Model) -> Option<(usize, f32)> {
        let is_held = |name: &&String| {
            let tag = model.content().find(name).ok();
            tag.zip(model.actor())
                .is_some_and(|(tag, actor)| actor.has_tag(tag))
        };
        let tag = self
            .gaits
            .iter()
            .filter_map(|it| it.tag.as_ref())
            .find(is_held);
        let velocity = model.body().map_or(Vec2::ZERO, |body| {
            let ahead = body.facing.with_y(0.0).normalize_or(Vec3::X);
            Vec2::new(
                body.velocity.dot(ahead.cross(Vec3::Y)),
                body.velocity.dot(ahead),
            )
        });
        let fitting = self
            .gaits
            .iter()
            .enumerate()
            .filter(|(_, it)| it.tag.as_ref() == tag);
        let distance = |gait: &Gait| gait.velocity.distance(velocity);
        let (index, gait) = fitting.min_by(|a, b| distance(a.1).total_cmp(&distance(b.1)))?;
        let pace = match gait.velocity {
            Vec2::ZERO => 1.0,
            made_for => velocity.length() / made_for.length(),
        };
        Some((index, pace))
    }

    fn choose_montage(&self, model: &Model) -> Option<(usize, f32)> {
        let (status, content) = (WatchMontage.read(model)?, model.content());
        let fits = |montage: &MontageClip| {
            let mut lineage = std::iter::successors(Some(status.clip), |&tag| content.parent(tag));
            content
                .find(&montage.cue)
                .is_ok_and(|cue| lineage.any(|tag| tag == cue))
        };
        let part = status.position.as_secs() / status.length.as_secs().max(f64::MIN_POSITIVE);
        Some((self.montages.iter().position(fits)?, part as f32))
    }

    fn tags(&self) -> impl Iterator<Item = &String> {
        let of_gaits = self.gaits.iter().filter_map(|it| it.tag.as_ref());
        of_gaits.chain(self.montages.iter().map(|it| &it.cue))
    }
}
