//! The client's end of its snapshots.

use std::sync::Arc;

use foldhash::HashMap;
use gasworks::prediction::wire::{BitReader, WireError, read_delta};
use gasworks::prediction::{Claim, Happening, Pose, Sequence, Snapshot, SnapshotReader, Tick};

use super::entry::{Head, Setting, StateBasis, Version, read_template};
use super::motion::read_bend;
use super::packer::{CUE_AGE_ORDER, CUE_COUNT_ORDER};
use super::packet::{Header, Opening};
use super::templates::TemplateId;
use super::trend::Trend;
use super::versions::Versions;
use super::{Change, Flight, Motion, Part, Receipts, Round, Slot};
use crate::connection::MAX_SERVER_MESSAGE;

/// More than the actors, projectiles and zones that the rules allow at once.
const MAX_SLOTS: u32 = 1 << 21;

/// A packet that has been read.
#[derive(Debug)]
pub(crate) struct Packet {
    pub round: Round,
    pub part: Part,
    pub tick: Tick,
    pub is_paused: bool,
    /// Whether it came by stream, so that its lateness says nothing of the link.
    pub is_streamed: bool,
    pub own: Option<(Sequence, Arc<Snapshot>)>,
    /// Each batch with its tick.
    pub cues: Vec<(Tick, Vec<Happening>)>,
    /// In the order of their slots.
    pub changes: Vec<(Slot, Change)>,
}

#[derive(Default)]
pub(crate) struct SnapshotReceiver {
    own: SnapshotReader,
    versions: HashMap<Slot, Versions>,
    templates: HashMap<TemplateId, Vec<u8>>,
    receipts: Receipts,
}

impl SnapshotReceiver {
    pub fn receipts(&self) -> Receipts {
        self.receipts
    }

    /// Whether an own state has arrived.
    pub fn has_own_state(&self) -> bool {
        self.own.newest().is_some()
    }

    /// See [`SnapshotReader::claim`].
    pub fn claim(&mut self, tick: Tick, predicted: &[u8]) -> Claim {
        self.own.claim(tick, predicted)
    }

    /// Gives `None` for a packet that was overtaken by so many that its baselines are forgotten.
    /// It counts as lost.
    pub fn read(&mut self, bytes: &[u8], is_streamed: bool) -> Result<Option<Packet>, WireError> {
        self.receipts.streamed = self.receipts.streamed.saturating_add(is_streamed.into());
        let packet = match self.decode(bytes, is_streamed) {
            Err(WireError::UnknownBaseline) => return Ok(None),
            decoded => decoded?,
        };
        if !is_streamed {
            let number = packet.round.0.saturating_add(packet.part.index.into());
            self.receipts.add(number);
        }
        Ok(Some(packet))
    }

    fn decode(&mut self, bytes: &[u8], is_streamed: bool) -> Result<Packet, WireError> {
        let mut reader = BitReader::new(bytes);
        let header = Header::read(&mut reader)?;
        let (tick, is_paused, own) = match header.opening {
            Opening::Bare { tick, is_paused } => (tick, is_paused, None),
            Opening::Own(bytes) => {
                let own = self.own.read(&bytes)?.ok_or(WireError::UnknownBaseline)?;
                (own.1.tick, own.1.paused, Some(own))
            }
        };
        let setting = Setting {
            round: header.round,
            tick,
            usual_basis: header.usual_basis,
        };
        Ok(Packet {
            round: header.round,
            part: header.part,
            tick,
            is_paused,
            is_streamed,
            own,
            cues: read_cues(&mut reader, tick)?,
            changes: self.read_entries(reader, setting)?,
        })
    }

    fn read_entries(
        &mut self,
        mut reader: BitReader,
        setting: Setting,
    ) -> Result<Vec<(Slot, Change)>, WireError> {
        let (mut changes, mut next_slot, mut room) = (Vec::new(), 0u32, MAX_SERVER_MESSAGE);
        while !reader.is_finished() {
            let head = Head::read(&mut reader)?;
            let slot = Slot(next_slot.saturating_add(head.skipped_slots));
            if slot.0 >= MAX_SLOTS {
                return Err(WireError::TooLarge);
            }
            next_slot = slot.0 + 1;
            if !head.is_plain {
                self.templates.extend(read_template(&mut reader)?);
            }
            let mut entry = EntryReader {
                reader: &mut reader,
                setting,
                versions: self.versions.entry(slot).or_default(),
            };
            let change = match head.is_plain {
                true => entry.read_plain()?,
                false => entry.read(&self.templates, &mut room)?,
            };
            changes.push((slot, change));
        }
        Ok(changes)
    }
}

fn read_cues(reader: &mut BitReader, now: Tick) -> Result<Vec<(Tick, Vec<Happening>)>, WireError> {
    let mut batches = Vec::new();
    while reader.flag()? {
        let (tick, mut cues) = (now - reader.number(CUE_AGE_ORDER)?, Vec::new());
        for _ in 0..reader.number(CUE_COUNT_ORDER)? {
            let follows = reader.flag()?;
            cues.push(Happening::read(reader, cues.last().filter(|_| follows))?);
        }
        batches.push((tick, cues));
    }
    Ok(batches)
}

/// Reads what [`Tracked::write`](super::tracked::Tracked::write) wrote.
struct EntryReader<'a, 'b> {
    reader: &'a mut BitReader<'b>,
    setting: Setting,
    versions: &'a mut Versions,
}

impl EntryReader<'_, '_> {
    fn read_plain(&mut self) -> Result<Change, WireError> {
        let base = self.versions.trend(self.setting.usual_basis)?;
        let pose = self.read_pose(base, base.is_level)?;
        let (state, motion) = (None, Some(Motion::Posed(pose, None)));
        Ok(Change::Changed { state, motion })
    }

    /// A new state is taken out of `room`.
    fn read(
        &mut self,
        templates: &HashMap<TemplateId, Vec<u8>>,
        room: &mut usize,
    ) -> Result<Change, WireError> {
        if self.reader.flag()? {
            return Ok(Change::Gone);
        }
        let state = self
            .reader
            .flag()?
            .then(|| self.read_state(templates, *room));
        let state = state.transpose()?.inspect(|state| *room -= state.len());
        let motion = self
            .reader
            .flag()?
            .then(|| self.read_motion())
            .transpose()?;
        Ok(Change::Changed { state, motion })
    }

    fn read_state(
        &mut self,
        templates: &HashMap<TemplateId, Vec<u8>>,
        room: usize,
    ) -> Result<Arc<[u8]>, WireError> {
        let (version, round) = (Version::read(self.reader)?, self.setting.round);
        let base = match StateBasis::read(self.reader)? {
            StateBasis::Earlier(back) => {
                let earlier = Version(version.0.wrapping_sub(back));
                self.versions.state(earlier, round)?
            }
            StateBasis::Template(id) => templates.get(&id).ok_or(WireError::UnknownBaseline)?,
            StateBasis::Nothing => &[][..],
        };
        let state = read_delta(self.reader, base, room)?.into();
        self.versions.keep_state(version, round, &state);
        Ok(state)
    }

    fn read_motion(&mut self) -> Result<Motion, WireError> {
        if self.reader.flag()? {
            return Flight::read(self.reader, self.setting.tick).map(Motion::Flying);
        }
        let base = match self.setting.read_basis(self.reader)? {
            Some(round) => self.versions.trend(round)?,
            None => Trend::unknown(self.setting.tick),
        };
        let (bend, is_level) = (read_bend(self.reader)?, self.reader.flag()?);
        Ok(Motion::Posed(self.read_pose(base, is_level)?, bend))
    }

    fn read_pose(&mut self, base: Trend, is_level: bool) -> Result<Pose, WireError> {
        let Setting { round, tick, .. } = self.setting;
        let surprise = base.read(self.reader, is_level)?;
        let pose = base.pose_from(surprise, tick);
        let trend = base.next(pose, surprise, tick);
        self.versions.keep_trend(round, trend);
        Ok(pose)
    }
}
