//! What a client asks of its host.

use gasworks::prediction::{ActorView, InputFrame, OwnState, Sight, Tick};
use gasworks::{Body, ContentHash, Event, Time};

#[cfg(doc)]
use super::Client;
use crate::protocol::{HostKey, ItemKey, Thing};

/// Work for a client's host, from [`Client::poll_request`]. Do each before asking for the next.
#[derive(Debug)]
pub enum Request {
    /// Put the own player back to the server's state, and begin a replay. Drop the events of the
    /// rules until [`FinishReplay`](Self::FinishReplay). It may be [postponed](Client::postpone).
    Restore(Box<Restore>),
    /// A new tick begins. Give the player's input to [`Client::submit_input`].
    ReadInput(Tick),
    /// Run one tick of the own player, and give the state after it to [`Client::submit_state`].
    Step {
        /// The tick to run.
        tick: Tick,
        /// The input for it.
        input: InputFrame,
        /// The other actors as the player saw them, for the rules to meet.
        sight: Sight,
        /// Whether it is part of a replay.
        is_replay: bool,
    },
    /// The replay has reached the present. Tell the game the net difference that it made:
    /// [`ActorView::events_since`] the view from before the restore.
    FinishReplay,
    /// Something has come into sight, or has changed in more than its pose. It may be
    /// [postponed](Client::postpone), and is then shown with the next snapshot.
    Show(Box<Sighting>),
    /// Something has gone out of sight. If it is an actor, stop its looping cues:
    /// [`ActorView::disappearance`].
    Hide(ItemKey),
    /// The server tells of cues and hits. Pass on those that
    /// [`Played::admit_told`](gasworks::prediction::Played::admit_told) lets through.
    Publish(Vec<Event>),
    /// The server has told of all the own actor's cues up to this time. Give it to
    /// [`Played::settle`](gasworks::prediction::Played::settle), and pass on the retractions.
    Settle(Time),
    /// The server has changed to the content with this hash, and nothing is in sight. Give that
    /// content to [`Client::change_content`], or disconnect.
    ChangeContent(ContentHash),
}

/// The state that a replay starts from.
#[derive(Debug)]
#[non_exhaustive]
pub struct Restore {
    /// The tick that had just run.
    pub tick: Tick,
    /// `None` if the client has no actor.
    pub state: Option<OwnState<'static>>,
    /// Whether the client has been given another actor, so that nothing of the last one should stay.
    pub is_new_actor: bool,
    /// If the actor has been in sight so far: its item, to [hide](Request::Hide) before restoring.
    pub replaces: Option<ItemKey>,
    /// What was predicted wrongly, if that is why.
    pub correction: Option<Correction>,
}

/// The server's state for a tick differed from the client's prediction.
///
/// Hits, pickups and server-only abilities all arrive this way. The states are encoded [`OwnState`]s.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Correction {
    /// The tick that was mispredicted.
    pub tick: Tick,
    /// The client's state after it.
    pub predicted: Vec<u8>,
    /// The server's state after it.
    pub actual: Vec<u8>,
    /// The last tick that the server had confirmed.
    pub base_tick: Tick,
    /// The state after that tick, from which the prediction started.
    pub base: Vec<u8>,
    /// The client's input for each tick from there on. `None` for a tick that it skipped.
    pub inputs: Vec<Option<InputFrame>>,
    /// What it saw in each of those ticks.
    pub sights: Vec<Sight>,
}

/// A tick that ended otherwise when it was replayed from the same state and input.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ReplayMismatch {
    /// The encoded [`OwnState`] after it, as it was before the replay.
    pub first: Vec<u8>,
    /// The same, as the replay left it.
    pub second: Vec<u8>,
}

/// Something that the client sees, as of one snapshot.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sighting {
    /// Names it for as long as it is in sight.
    pub item: ItemKey,
    /// The time of the snapshot.
    pub at: Time,
    /// What it is.
    pub thing: Thing,
    /// Where it was then. [`Client::bodies`] moves it from frame to frame.
    pub body: Option<Body>,
    /// What the server's host calls it, if that has said.
    pub key: Option<HostKey>,
    /// What the server's host calls its pawn, if that is an object of its own.
    pub pawn: Option<HostKey>,
    /// Whether this is the last state of an actor that has been despawned. It is hidden in the next
    /// frame. It may be an actor that was never in sight, or the one that this client had.
    pub has_departed: bool,
    /// If it has departed: how it was last shown.
    pub last_shown: Option<ActorView>,
}
