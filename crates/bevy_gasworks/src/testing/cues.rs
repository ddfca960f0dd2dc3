//! Counting cues where a game's handlers would get them.

use bevy::prelude::*;
use gasworks::{Event, EventKind};

use crate::base::content::ContentChanged;
use crate::base::event::ActorEvent;
use crate::base::role::Role;
use crate::net::{Connection, OwnedBy};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<CueLog>()
        .init_resource::<PlayerDeaths>()
        .add_systems(Last, note.run_if(resource_exists::<CueLog>))
        .add_observer(stop_counting);
}

/// The cues that one of a [`Harness`](super::Harness)'s machines has been given.
#[derive(Resource, Default, Deref, DerefMut)]
pub struct CueLog(gasworks_net::testing::CueLog);

/// On the server: how often an actor that a client controls has died.
#[derive(Resource, Default)]
pub(super) struct PlayerDeaths(pub u64);

fn note(
    mut events: MessageReader<ActorEvent>,
    (mut log, mut deaths): (ResMut<CueLog>, ResMut<PlayerDeaths>),
    (owners, connections): (Query<&OwnedBy>, Query<&Connection>),
    role: Res<Role>,
) {
    for event in events.read() {
        let owner = || {
            let owner = owners.get(event.entity?).ok()?;
            Some(connections.get(owner.0).ok()?.peer)
        };
        match event.kind {
            EventKind::Died { .. } if owner().is_some() => deaths.0 += 1,
            EventKind::Cue(_) | EventKind::CueRetracted(_) => {
                let cue = Event::new(event.at, event.actor, event.kind.clone());
                match *role {
                    Role::Server => log.note_happened(&cue, owner()),
                    _ if event.is_predicted => log.note_predicted(&cue),
                    _ => log.note_told(&cue),
                }
            }
            _ => {}
        }
    }
}

/// Tags mean something else from here on, and machines change over at different times.
fn stop_counting(_: On<ContentChanged>, mut commands: Commands) {
    commands.remove_resource::<CueLog>();
}
