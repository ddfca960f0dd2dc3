//! Input on its way to the server, which uses exactly one frame each tick.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{InputPacket, Tick};
use crate::{Controls, SeenInstant};

/// The most bytes in the game's part of a frame.
pub const MAX_PAYLOAD: usize = 128;

/// All that a player does in one tick.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct InputFrame {
    /// Buttons, movement and aim.
    pub controls: Controls,
    /// The instant at which the player's screen showed the others. `None` for the present.
    // A packet writes it apart from the rest, since it changes on every tick.
    #[serde(skip)]
    pub seen: Option<SeenInstant>,
    /// The number of the last turn, such as at a respawn, that the server has given the player and
    /// the client knows of. The aim in a frame from before a turn is out of date.
    pub turn: u8,
    /// The game's own fields, encoded in at most [`MAX_PAYLOAD`] bytes.
    pub payload: Vec<u8>,
}

impl InputFrame {
    /// The frame of a player who sees the present, with no payload.
    pub fn new(controls: Controls) -> Self {
        Self {
            controls,
            ..Self::default()
        }
    }

    /// Whether two frames differ at most in what the player saw.
    pub fn does_the_same(&self, other: &Self) -> bool {
        // `==` calls `memcmp`, which is many times slower for two empty payloads.
        (&self.controls, self.turn) == (&other.controls, other.turn)
            && self.payload.iter().eq(&other.payload)
    }
}

/// Changes whenever a client is given another actor, so that input for one never drives the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Epoch(pub(super) u8);

/// When a frame reached the server. The client sets its clock by this.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Arrival {
    pub(super) frame: Tick,
    /// Ticks to spare; negative if the frame was late.
    pub(super) slack: i16,
}

impl Arrival {
    /// Whether the frame came after its tick.
    pub fn is_late(self) -> bool {
        self.slack < 0
    }
}

/// The frame that the server uses for a tick.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DueInput<'a> {
    /// What the player did, or the best guess at it.
    pub frame: &'a InputFrame,
    /// Whether the frame follows so long a silence that its new presses should not fire.
    pub stale: bool,
}

/// One client's frames, waiting on the server for their ticks.
///
/// A missing frame repeats the last one for a quarter of a second and then goes neutral. A late
/// frame stands in for a missing one, so its presses fire once, if it is under a second late.
#[derive(Debug)]
pub struct InputBuffer {
    tick_rate: u32,
    epoch: Epoch,
    waiting: BTreeMap<Tick, InputFrame>,
    newest_received: Tick,
    worst_arrival: Option<Arrival>,
    current: InputFrame,
    /// The tick that `current` was meant for.
    current_tick: Tick,
    /// The tick at which it was first used.
    current_since: Tick,
    /// A client may take long to learn of its actor, and has pressed nothing until it does.
    awaits_first_frame: bool,
    max_rewind: u8,
    max_gap: u8,
}

impl InputBuffer {
    /// An empty buffer for a server that runs `tick_rate` ticks a second.
    pub fn new(tick_rate: u32) -> Self {
        Self {
            tick_rate,
            epoch: Epoch::default(),
            waiting: BTreeMap::new(),
            newest_received: Tick(0),
            worst_arrival: None,
            current: InputFrame::default(),
            current_tick: Tick(0),
            current_since: Tick(0),
            awaits_first_frame: true,
            max_rewind: 0,
            max_gap: 0,
        }
    }

    /// Starts over for another actor, whose controls are as given after tick `now`.
    pub fn restart(&mut self, controls: Controls, now: Tick) {
        self.epoch.0 = self.epoch.0.wrapping_add(1);
        self.waiting.clear();
        self.awaits_first_frame = true;
        self.current = InputFrame {
            controls: controls.neutral(),
            ..InputFrame::default()
        };
        (self.current_tick, self.current_since, self.newest_received) = (now, now, now);
    }

    /// The epoch that packets must name.
    pub fn epoch(&self) -> Epoch {
        self.epoch
    }

    /// The first tick that it has no frame for. [`InputPacket::decode_from`] can skip the ones before.
    pub fn first_missing(&self) -> Tick {
        let mut tick = self.current_tick + 1;
        for &waiting in self.waiting.keys() {
            if waiting == tick {
                tick = tick + 1;
            }
        }
        tick
    }

    /// Keeps the new frames of a packet that arrived after tick `now`. A frame cannot be changed
    /// once received, and one more than two seconds early is dropped.
    pub fn receive(&mut self, packet: InputPacket, now: Tick) {
        if packet.epoch != self.epoch {
            return;
        }
        let latest = now + 2 * self.tick_rate;
        for (offset, frame) in (0..).zip(packet.frames) {
            let tick = packet.first + offset;
            if tick > self.current_tick && tick <= latest {
                self.note_arrival(tick, now);
                self.waiting.entry(tick).or_insert(frame);
            }
        }
    }

    fn note_arrival(&mut self, frame: Tick, now: Tick) {
        let slack = i64::from(frame.0) - i64::from(now.0) - 1;
        let slack = slack.clamp(i16::MIN.into(), i16::MAX.into()) as i16;
        let worst = self.worst_arrival.is_none_or(|worst| slack < worst.slack);
        if frame > self.newest_received && worst {
            self.worst_arrival = Some(Arrival { frame, slack });
        }
        self.newest_received = self.newest_received.max(frame);
    }

    /// The closest call since this was last asked, for the next snapshot.
    pub fn take_arrival(&mut self) -> Option<Arrival> {
        self.worst_arrival.take()
    }

    /// Holds what the client claims to have seen to the limits of [`SeenInstant::limited`]. Until this
    /// is called, it sees the last tick.
    pub fn limit_rewind(&mut self, max_rewind: u8, max_gap: u8) {
        (self.max_rewind, self.max_gap) = (max_rewind, max_gap);
    }

    /// The input for `tick`. Call it once for each tick, in order.
    pub fn take(&mut self, tick: Tick) -> DueInput<'_> {
        let silent = !self.awaits_first_frame && tick.since(self.current_tick) > self.tick_rate;
        while let Some(due) = self.waiting.first_entry().filter(|due| *due.key() <= tick) {
            (self.current_tick, self.current) = due.remove_entry();
            self.current_since = tick;
            self.awaits_first_frame = false;
        }
        if tick.since(self.current_since) > self.tick_rate / 4 {
            self.current.controls = self.current.controls.neutral();
        }
        if let Some(seen) = &mut self.current.seen {
            *seen = seen.limited(tick - 1, self.max_rewind, self.max_gap);
        }
        DueInput {
            frame: &self.current,
            stale: self.current_since == tick && silent,
        }
    }
}
