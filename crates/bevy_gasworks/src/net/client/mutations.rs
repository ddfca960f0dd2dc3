//! Keeps replicon from acknowledging a change that it would then lose.
//!
//! Replicon acknowledges a mutation that waits for a lost update, so the server leaves it out of
//! later ones. Once the update comes, only each entity's newest mutation is applied. Dropped here
//! instead, it is not acknowledged and is sent again.

use bevy_replicon::prelude::RepliconTick;
use bevy_replicon::shared::backend::channels::ServerChannel;

#[derive(Default)]
pub(super) struct MutationGate {
    newest_update: RepliconTick,
}

impl MutationGate {
    /// Whether to hand a message to replicon, which reports any that is malformed.
    pub fn admits(&mut self, channel: usize, message: &[u8]) -> bool {
        // An update begins with flags and its tick; a mutation with flags, a number and the tick
        // of the update that it needs.
        if channel == usize::from(ServerChannel::Updates)
            && let Ok((_, tick)) = postcard::from_bytes::<(u8, RepliconTick)>(message)
        {
            self.newest_update = tick;
        } else if channel == usize::from(ServerChannel::Mutations)
            && let Ok((_, needed)) = postcard::from_bytes::<([u8; 3], RepliconTick)>(message)
        {
            return !needed.is_newer(self.newest_update);
        }
        true
    }
}
