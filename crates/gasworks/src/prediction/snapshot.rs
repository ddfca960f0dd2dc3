//! A player's own state, as a difference from the last snapshot that the client acknowledged.
//!
//! No snapshot waits for another, and a lost one is never sent again: the next one replaces it.
//! The sections that the client has [claimed](Claim) rightly are left out.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use super::claim::{CHECK_BITS, Hashes};
use super::sections::{SECTIONS, Sections};
use super::wire::{BitReader, BitWriter, WireError, read_delta, write_delta};
use super::{Arrival, Claim, Epoch, Tick};

/// How many snapshots back a baseline may be.
const WINDOW: u32 = 64;

/// More claims than a client can be ahead by.
const MAX_CLAIMS: usize = 256;

/// A client keeps what it has claimed for this many ticks, for snapshots that are overtaken.
const CLAIM_MEMORY: u32 = 30;

/// A longer snapshot relies on no claim. It may travel slowly, and must not fail.
const MAX_CLAIMED_BYTES: usize = 1024;

/// The most bytes of predicted state that one player may have.
pub const MAX_OWN_STATE: usize = 4 << 20;

/// Counts the snapshots sent to one client. Ticks would not do, as they stop during a pause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sequence(u32);

impl Sequence {
    const ORDER: u32 = 12;

    pub(super) fn write(self, out: &mut BitWriter) {
        out.number(self.0, Self::ORDER);
    }

    pub(super) fn read(reader: &mut BitReader) -> Result<Self, WireError> {
        reader.number(Self::ORDER).map(Self)
    }
}

/// The server's state of what one client predicts, after one tick.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Snapshot {
    /// The tick that has just run.
    pub tick: Tick,
    /// Whether time stands still.
    pub paused: bool,
    /// Which of the actors that the client has controlled `own` is about.
    pub epoch: Epoch,
    /// How the client's input has been arriving.
    pub arrival: Option<Arrival>,
    /// How many reliable notices the server has sent so far, modulo 256. A client that has as many
    /// has been told of all its cues up to this tick.
    pub notices: u8,
    /// All that the client predicts, encoded.
    pub own: Vec<u8>,
}

impl Snapshot {
    /// What a client predicts after `tick`.
    pub fn new(tick: Tick, own: Vec<u8>) -> Self {
        Self {
            tick,
            own,
            ..Self::default()
        }
    }

    /// Writes all but the own state.
    fn write_header(&self, out: &mut BitWriter, base: &Self) {
        out.signed(self.tick.offset_from(base.tick), 5);
        if out.flag((self.paused, self.epoch) != (base.paused, base.epoch)) {
            out.flag(self.paused);
            out.bits(self.epoch.0.into(), u8::BITS);
        }
        out.number(self.notices.wrapping_sub(base.notices).into(), 1);
        out.flag(self.arrival.is_some());
        if let Some(Arrival { frame, slack }) = self.arrival {
            out.signed(frame.offset_from(self.tick), 2);
            out.signed(slack.into(), 2);
        }
    }

    fn read_header(reader: &mut BitReader, base: &Self) -> Result<Self, WireError> {
        let tick = base.tick.with_offset(reader.signed(5)?);
        let changed = reader.option(|it| Ok((it.flag()?, Epoch(it.bits(u8::BITS)? as u8))))?;
        let (paused, epoch) = changed.unwrap_or((base.paused, base.epoch));
        let notices = base.notices.wrapping_add(reader.small(1)?);
        let arrival = reader.option(|reader| {
            let frame = tick.with_offset(reader.signed(2)?);
            let slack = reader.signed(2)? as i16;
            Ok(Arrival { frame, slack })
        })?;
        Ok(Self {
            tick,
            paused,
            epoch,
            arrival,
            notices,
            own: Vec::new(),
        })
    }
}

/// The server's end of one client's snapshots.
#[derive(Debug, Default)]
pub struct SnapshotWriter {
    next: Sequence,
    /// Consecutive snapshots, oldest first.
    sent: VecDeque<Snapshot>,
    /// Whether the client has the oldest of them.
    oldest_acknowledged: bool,
    claims: Vec<Claim>,
}

impl SnapshotWriter {
    /// Encodes the next snapshot.
    pub fn write(&mut self, snapshot: Snapshot) -> Vec<u8> {
        if self.sent.len() >= WINDOW as usize {
            self.sent.pop_front();
            self.oldest_acknowledged = false;
        }
        let claim = self.claims.iter().find(|it| it.tick == snapshot.tick);
        let mut bytes = self.encode(&snapshot, claim.copied());
        if claim.is_some() && bytes.len() > MAX_CLAIMED_BYTES {
            bytes = self.encode(&snapshot, None);
        }
        self.claims.retain(|it| it.tick > snapshot.tick);
        self.sent.push_back(snapshot);
        self.next.0 += 1;
        bytes
    }

    fn encode(&self, snapshot: &Snapshot, claim: Option<Claim>) -> Vec<u8> {
        let nothing = Snapshot::default();
        let (age, base) = match self.sent.front() {
            Some(base) if self.oldest_acknowledged => (self.sent.len() as u32, base),
            _ => (0, &nothing),
        };
        let mut out = BitWriter::with_capacity(200);
        self.next.write(&mut out);
        out.number(age, 3);
        snapshot.write_header(&mut out, base);

        let [old, new] = [base, snapshot].map(|it| Sections::of(&it.own));
        let claimed = claim.map(|claim| (claim, Hashes::of(new)));
        let agreed = claimed.map_or([false; SECTIONS], |(it, hashes)| it.agreement(hashes));
        let is_of_use = (0..SECTIONS).any(|it| agreed[it] && old.parts[it] != new.parts[it]);
        out.flag(new.is_divided);
        for ((old, new), is_agreed) in old.parts.into_iter().zip(new.parts).zip(agreed) {
            if !out.flag(is_agreed && is_of_use) {
                write_delta(&mut out, old, new);
            }
        }
        if let Some((_, hashes)) = claimed.filter(|_| is_of_use) {
            out.bits(hashes.check(), CHECK_BITS);
        }
        out.to_bytes()
    }

    /// Notes what the client expects of a snapshot that is yet to be written.
    pub fn note_claim(&mut self, claim: Claim) {
        if !self.claims.contains(&claim) {
            let excess = (self.claims.len() + 1).saturating_sub(MAX_CLAIMS);
            self.claims.drain(..excess);
            self.claims.push(claim);
        }
    }

    /// The number that the next snapshot will have.
    pub fn next_sequence(&self) -> Sequence {
        self.next
    }

    /// Notes that the client has a snapshot. One that is old or was never sent is ignored.
    pub fn acknowledge(&mut self, sequence: Sequence) {
        let age = self.next.0.saturating_sub(sequence.0) as usize;
        if (1..=self.sent.len()).contains(&age) {
            self.sent.drain(..self.sent.len() - age);
            self.oldest_acknowledged = true;
        }
    }
}

/// The client's end of its snapshots.
#[derive(Debug, Default)]
pub struct SnapshotReader {
    received: BTreeMap<Sequence, Arc<Snapshot>>,
    /// The states as they were claimed. A replay may have changed the prediction since.
    claimed: VecDeque<(Claim, Vec<u8>)>,
}

impl SnapshotReader {
    /// A claim that the own state after `tick` will be as `predicted`, for the server's
    /// [`note_claim`](SnapshotWriter::note_claim). The first claim for a tick stands.
    pub fn claim(&mut self, tick: Tick, predicted: &[u8]) -> Claim {
        if let Some((claim, _)) = self.claimed_for(tick) {
            return *claim;
        }
        if self.claimed.len() == MAX_CLAIMS {
            self.claimed.pop_front();
        }
        let claim = Claim::new(tick, Hashes::of(Sections::of(predicted)));
        self.claimed.push_back((claim, predicted.to_vec()));
        claim
    }

    fn claimed_for(&self, tick: Tick) -> Option<&(Claim, Vec<u8>)> {
        self.claimed.iter().rfind(|(claim, _)| claim.tick == tick)
    }

    /// Decodes a snapshot, in whatever order it arrives. Gives `None` for a duplicate, or for one
    /// too old to tell.
    pub fn read(&mut self, bytes: &[u8]) -> Result<Option<(Sequence, Arc<Snapshot>)>, WireError> {
        let mut reader = BitReader::new(bytes);
        let sequence = Sequence::read(&mut reader)?;
        if self.received.contains_key(&sequence) || sequence < self.oldest_kept() {
            return Ok(None);
        }
        let snapshot = Arc::new(self.decode(sequence, reader)?);
        self.received.insert(sequence, snapshot.clone());
        self.claimed
            .retain(|(claim, _)| snapshot.tick.since(claim.tick) <= CLAIM_MEMORY);
        let oldest_kept = self.oldest_kept();
        while let Some(old) = self
            .received
            .first_entry()
            .filter(|it| *it.key() < oldest_kept)
        {
            old.remove();
        }
        Ok(Some((sequence, snapshot)))
    }

    fn decode(&self, sequence: Sequence, mut reader: BitReader) -> Result<Snapshot, WireError> {
        let nothing = Snapshot::default();
        let base = match reader.number(3)? {
            0 => &nothing,
            age => {
                let base = self.received.get(&Sequence(sequence.0.wrapping_sub(age)));
                base.ok_or(WireError::UnknownBaseline)?
            }
        };
        let header = Snapshot::read_header(&mut reader, base)?;
        let own = self.read_own(&mut reader, header.tick, Sections::of(&base.own))?;
        reader.finish()?;
        Ok(Snapshot { own, ..header })
    }

    fn read_own(
        &self,
        reader: &mut BitReader,
        tick: Tick,
        base: Sections,
    ) -> Result<Vec<u8>, WireError> {
        let is_divided = reader.flag()?;
        let (mut changed, mut room) = ([const { None }; SECTIONS], MAX_OWN_STATE);
        for (part, base) in changed.iter_mut().zip(base.parts) {
            if !reader.flag()? {
                room -= part.insert(read_delta(reader, base, room)?).len();
            }
        }
        let claimed = self.claimed_for(tick).map_or(&[][..], |(_, state)| state);
        let claimed = Sections::of(claimed);
        let parts = std::array::from_fn(|it| changed[it].as_deref().unwrap_or(claimed.parts[it]));
        let sections = Sections { parts, is_divided };
        if changed.contains(&None) && reader.bits(CHECK_BITS)? != Hashes::of(sections).check() {
            return Err(WireError::UnknownBaseline);
        }
        Ok(sections.join())
    }

    /// The newest snapshot read, which is the one to acknowledge.
    pub fn newest(&self) -> Option<Sequence> {
        self.received.last_key_value().map(|(&newest, _)| newest)
    }

    fn oldest_kept(&self) -> Sequence {
        Sequence(self.newest().unwrap_or_default().0.saturating_sub(WINDOW))
    }
}
