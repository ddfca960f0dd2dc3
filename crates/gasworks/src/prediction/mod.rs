//! Prediction and replication without an engine or a socket.
//!
//! These are the codecs and the bookkeeping from which `gasworks_net` builds its client and server.
//! Most games want that crate. `examples/prediction.rs` shows the idea with these parts alone.
//!
//! | On the client | On the wire | On the server |
//! | --- | --- | --- |
//! | [`History`] keeps input and predicted states | [`InputPacket`] → | [`InputBuffer`] gives one frame a tick |
//! | [`SnapshotReader`] | [`Claim`] →, ← [`Snapshot`] | [`SnapshotWriter`] |
//! | [`Pacing`] says which ticks to run and show | ← [`Arrival`] | [`InputBuffer`] times the frames |
//! | [`ActorView::changes`] turns states into events | ← [`ActorView`] | An [`Audience`] says what others may see |
//! | A [`Sight`] holds the others as they are drawn | [`SeenInstant`](crate::SeenInstant) → | [`BodyHistory`](crate::BodyHistory) puts them there again |
//! | [`Played`] lets nothing play twice, and retracts wrong cues | ← [`Happening`] | |

mod bits;
mod claim;
mod delta;
mod difference;
mod field;
mod happening;
mod history;
mod input;
mod input_packet;
pub(crate) mod journal;
mod naming;
mod own_state;
mod pacing;
mod packed_hit;
mod packing;
mod played;
pub(crate) mod secrets;
mod sections;
mod sight;
mod snapshot;
mod tick;
mod view;
pub mod wire;

pub use crate::movement::{Bend, Detour, Pose};
pub use claim::Claim;
pub use difference::{Difference, to_fields};
pub use field::Field;
pub use happening::Happening;
pub use history::{History, Verdict};
pub use input::{Arrival, DueInput, Epoch, InputBuffer, InputFrame, MAX_PAYLOAD};
pub use input_packet::InputPacket;
pub use journal::{Influence, Journal, JournalEntry};
pub use naming::named_fields;
pub use own_state::OwnState;
pub use pacing::{Pacing, Rates};
pub use played::Played;
pub use sight::{Path, SeenActor, Sight};
pub use snapshot::{MAX_OWN_STATE, Sequence, Snapshot, SnapshotReader, SnapshotWriter};
pub use tick::Tick;
pub use view::{ActorView, Audience, EffectView};
