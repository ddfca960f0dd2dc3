//! An admitted client's input, and what it has been and has yet to be sent.

use gasworks::prediction::{Happening, InputBuffer, Tick, wire};
use gasworks::{AbilitySystem, ActorId, Vector};

use super::cues::PublicCues;
use super::departures::LastStates;
use super::interest::Denials;
use crate::connection::{Channel, Connection};
use crate::protocol::notice::Notice;
use crate::snapshot::{Receipts, SnapshotSender};

pub(super) struct Feed {
    pub inputs: InputBuffer,
    pub snapshots: SnapshotSender,
    /// They wait for the next snapshot, so that what the client has is fetched from memory only once.
    pub receipts: Receipts,
    /// The actor that `inputs` is for, and the host's number for it.
    controlled: Option<(ActorId, u64)>,
    pub denials: Denials,
    /// The number of the first public cue that it has not had its chance at.
    pub next_cue: u64,
    /// Happenings for it alone, each with the actor that it is about.
    pub private: Vec<(ActorId, Happening)>,
    pub last_states: LastStates,
    /// How many notices it has been sent, modulo 256.
    pub notices: u8,
    /// Where it last had a pawn or a viewpoint, which it goes on seeing from.
    pub last_viewpoint: Vector,
}

impl Feed {
    pub fn new(tick_rate: u32, cues: &PublicCues) -> Self {
        Self {
            inputs: InputBuffer::new(tick_rate),
            snapshots: SnapshotSender::default(),
            receipts: Receipts::default(),
            controlled: None,
            denials: Denials::default(),
            next_cue: cues.end(),
            private: Vec::new(),
            last_states: LastStates::default(),
            notices: 0,
            last_viewpoint: Vector::ZERO,
        }
    }

    pub fn actor(&self) -> Option<ActorId> {
        self.controlled.map(|(actor, _)| actor)
    }

    pub fn set_actor(&mut self, actor: Option<&AbilitySystem>, object: u64, last_tick: Tick) {
        self.denials.own = actor.map(AbilitySystem::id);
        self.denials.team = actor.and_then(AbilitySystem::team);
        let controlled = actor.map(|actor| (actor.id(), object));
        if self.controlled != controlled {
            self.controlled = controlled;
            let controls = actor.map(|actor| *actor.controls());
            self.inputs.restart(controls.unwrap_or_default(), last_tick);
        }
    }

    /// Has the input that is on its way ignored, as if the client had been given another actor.
    pub fn restart_input(&mut self) {
        (self.controlled, self.denials.own) = (None, None);
    }

    pub fn notify(&mut self, connection: &mut Connection, notice: &Notice) {
        connection.send_reliably(Channel::NOTICES, &wire::encode(notice));
        self.notices = self.notices.wrapping_add(1);
    }

    pub fn skip_happenings(&mut self, cues: &PublicCues) {
        self.next_cue = cues.end();
        self.private.clear();
        self.last_states = LastStates::default();
    }
}
