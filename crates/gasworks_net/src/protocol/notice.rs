//! What a server tells one client reliably, in order.

use gasworks::ContentHash;
use gasworks::prediction::Tick;
use serde::{Deserialize, Serialize};

use crate::snapshot::Round;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Notice<'a> {
    /// The cues and hits that have concerned the client's own actor up to this tick, encoded.
    Happenings(Tick, &'a [u8]),
    /// The server's content has changed. The client answers with any message on the same channel.
    ContentChanged {
        hash: ContentHash,
        /// The first snapshot in the new content's ids.
        first: Round,
    },
}
