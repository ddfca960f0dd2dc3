//! A kill cam: the last seconds before the local player's death, through the killer's eyes.
//!
//! This machine records what it draws, and the server adds only where the killer looked from. So a
//! kill cam cannot show anything that was kept from this machine.

mod playback;
mod recording;

use std::sync::Arc;

use bevy::prelude::*;
use gasworks::prediction::ActorView;
use gasworks::{ActorId, Cue};

use crate::base::body::Body;
use crate::base::content::ContentChanged;
use crate::framework::kill_cam::{Gaze, KillerView};
use crate::framework::systems::GameModeSystems;
use crate::simulation::shot::Shot;
use crate::simulation::smoothing::PlaceTransforms;
use playback::Playback;
use recording::Recording;

pub(super) fn plugin(app: &mut App) {
    let systems = (recording::record, playback::play)
        .chain()
        .in_set(KillCamSystems)
        .after(PlaceTransforms)
        .after(GameModeSystems::Present)
        .in_set(RunFixedMainLoopSystems::AfterFixedMainLoop);
    app.add_message::<KillerView>()
        .init_resource::<KillCam>()
        .init_resource::<Recording>()
        .add_observer(forget_old_content)
        .add_systems(RunFixedMainLoop, systems);
}

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct KillCamSystems;

/// Plays by itself when another player kills the local one, in a mode that has a `kill_cam`.
///
/// Meanwhile there is a [`Ghost`] for each pawn and projectile, a
/// [`FirstPersonView`](crate::FirstPersonView) looks through the killer's eyes, and cue handlers get
/// the cues of that time. The game hides the live pawns and projectiles.
#[derive(Resource, Default)]
pub struct KillCam {
    playback: Option<Playback>,
    is_skipped: bool,
    /// For the cue handlers to take.
    due_cues: Vec<ReplayedCue>,
}

impl KillCam {
    /// Whether it is playing.
    pub fn is_playing(&self) -> bool {
        self.playback.is_some()
    }

    /// Through whose eyes it is playing.
    pub fn killer(&self) -> Option<ActorId> {
        Some(self.playback.as_ref()?.killer())
    }

    /// Where the killer's eye is, and the way that it looks, for a camera of the game's own.
    pub fn eye(&self) -> Option<Transform> {
        let Gaze { eye, aim } = self.playback.as_ref()?.gaze()?;
        Some(Transform::from_translation(eye).looking_to(aim, Vec3::Y))
    }

    /// Ends it early.
    pub fn skip(&mut self) {
        self.is_skipped = self.is_playing();
    }

    pub(super) fn killer_ghost(&self) -> Option<Entity> {
        let playback = self.playback.as_ref()?;
        playback.ghost_of(playback.killer())
    }

    pub(super) fn take_due_cues(&mut self) -> Vec<ReplayedCue> {
        std::mem::take(&mut self.due_cues)
    }
}

pub(super) struct ReplayedCue {
    pub actor: ActorId,
    pub ghost: Option<Entity>,
    pub cue: Cue,
}

/// A pawn or a projectile as it was, while the [`KillCam`] plays. Observe its addition, and draw it as
/// you draw the real thing.
///
/// Its `Transform` is kept in place. Widget controllers on it or below it read the actor as it was.
#[derive(Component, Clone, Debug)]
#[require(Transform)]
pub struct Ghost {
    likeness: Likeness,
    body: Body,
    at: gasworks::Time,
}

#[derive(Clone, Debug, PartialEq)]
enum Likeness {
    Pawn(Arc<ActorView>),
    Shot(Shot),
}

impl Likeness {
    /// The pawn's actor, or whoever fired the shot.
    fn actor(&self) -> ActorId {
        match self {
            Self::Pawn(view) => view.id(),
            Self::Shot(shot) => shot.source,
        }
    }

    fn view(&self) -> Option<&ActorView> {
        match self {
            Self::Pawn(view) => Some(view),
            Self::Shot(_) => None,
        }
    }
}

impl Ghost {
    /// The actor, if it is a pawn's ghost.
    pub fn actor(&self) -> Option<&ActorView> {
        self.likeness.view()
    }

    /// The projectile, if it is a projectile's ghost.
    pub fn shot(&self) -> Option<Shot> {
        match self.likeness {
            Likeness::Shot(shot) => Some(shot),
            Likeness::Pawn(_) => None,
        }
    }

    /// Its body.
    pub fn body(&self) -> &Body {
        &self.body
    }

    /// The instant that it shows.
    pub fn at(&self) -> gasworks::Time {
        self.at
    }
}

/// What has been recorded is in the ids of the old content.
fn forget_old_content(_: On<ContentChanged>, mut commands: Commands) {
    commands.queue(|world: &mut World| {
        world.insert_resource(Recording::default());
        world.resource_scope(|world, mut cam: Mut<KillCam>| cam.stop(world));
    });
}
