//! What a client sends its server many times a second.

use std::sync::LazyLock;

use super::wire::{BitReader, BitWriter, WireError, decode, encode, read_delta, write_delta};
use super::{Claim, Epoch, InputFrame, MAX_PAYLOAD, Sequence, Tick};
use crate::SeenInstant;

/// The most frames in one packet.
pub(super) const MAX_FRAMES: usize = 24;

/// Leaves room for the controls beside the payload.
const MAX_FRAME_BYTES: usize = MAX_PAYLOAD + 128;

const TICK_ORDER: u32 = 16;
const PART_BITS: u32 = SeenInstant::PARTS.ilog2();

/// What the first frame of a packet is a difference from.
static BLANK_FRAME: LazyLock<Vec<u8>> = LazyLock::new(|| encode(&InputFrame::default()));

/// A client's latest frames. Each travels in several packets, so a lost packet loses nothing.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct InputPacket {
    /// The newest snapshot that the client has.
    pub acknowledged: Option<Sequence>,
    /// The epoch of that snapshot.
    pub epoch: Epoch,
    /// The tick of the first frame.
    pub first: Tick,
    /// Frames for consecutive ticks.
    pub frames: Vec<InputFrame>,
    /// What the client expects of its next snapshots.
    pub claims: Vec<Claim>,
}

impl InputPacket {
    /// Frames for the ticks from `first` on, acknowledging nothing.
    pub fn new(first: Tick, frames: Vec<InputFrame>) -> Self {
        Self {
            first,
            frames,
            ..Self::default()
        }
    }

    /// The packet as bytes, with each frame as a difference from the one before.
    pub fn encode(&self) -> Vec<u8> {
        let mut out = BitWriter::with_capacity(MAX_FRAME_BYTES);
        out.flag(self.acknowledged.is_some());
        self.acknowledged.inspect(|it| it.write(&mut out));
        out.bits(self.epoch.0.into(), u8::BITS);
        out.number(self.first.0, TICK_ORDER);
        out.number(self.frames.len() as u32, 3);
        let (mut previous, mut base) = (None::<&InputFrame>, BLANK_FRAME.clone());
        for frame in &self.frames {
            if out.flag(!previous.is_some_and(|it| it.does_the_same(frame))) {
                let bytes = encode(frame);
                write_delta(&mut out, &base, &bytes);
                base = bytes;
            }
            self.write_seen(&mut out, previous.and_then(|it| it.seen), frame.seen);
            previous = Some(frame);
        }
        out.number(self.claims.len() as u32, 0);
        for claim in &self.claims {
            claim.write(&mut out, self.first);
        }
        out.to_bytes()
    }

    /// Reads what [`encode`](Self::encode) wrote.
    pub fn decode(bytes: &[u8]) -> Result<Self, WireError> {
        Self::decode_from(bytes, Tick(0))
    }

    /// The same, without the frames before the tick `wanted`. Most of a packet has come before.
    pub fn decode_from(bytes: &[u8], wanted: Tick) -> Result<Self, WireError> {
        let mut reader = BitReader::new(bytes);
        let acknowledged = reader.option(Sequence::read)?;
        let epoch = Epoch(reader.bits(u8::BITS)? as u8);
        let first = Tick(reader.number(TICK_ORDER)?);
        let count = read_count(&mut reader, 3)?;
        let skipped = wanted.since(first).min(count);
        let mut frames: Vec<InputFrame> = Vec::with_capacity((count - skipped) as usize);
        let (mut changed, mut seen) = (None::<Vec<u8>>, None);
        for index in 0..count {
            let has_changed = reader.flag()?;
            if has_changed {
                let base = changed.as_ref().unwrap_or(&BLANK_FRAME);
                changed = Some(read_delta(&mut reader, base, MAX_FRAME_BYTES)?);
            }
            seen = read_seen(&mut reader, first, seen)?;
            let frame = match frames.last() {
                _ if index < skipped => continue,
                Some(last) if !has_changed => last.clone(),
                _ => decode(changed.as_ref().ok_or(WireError::Malformed)?)?,
            };
            frames.push(InputFrame { seen, ..frame });
        }
        let claims = (0..read_count(&mut reader, 0)?).map(|_| Claim::read(&mut reader, first));
        let claims = claims.collect::<Result<_, _>>()?;
        reader.finish()?;
        Ok(Self {
            acknowledged,
            epoch,
            first: first + skipped,
            frames,
            claims,
        })
    }

    /// The two snapshots are written only when they change.
    fn write_seen(
        &self,
        out: &mut BitWriter,
        previous: Option<SeenInstant>,
        seen: Option<SeenInstant>,
    ) {
        out.flag(seen.is_some());
        let Some(seen) = seen else { return };
        if out.flag(previous.is_none_or(|it| (it.from, it.to) != (seen.from, seen.to))) {
            out.signed(self.first.offset_from(seen.from), 5);
            out.number(seen.to.since(seen.from), 2);
        }
        out.bits(seen.part.into(), PART_BITS);
    }
}

fn read_count(reader: &mut BitReader, order: u32) -> Result<u32, WireError> {
    let count = Some(reader.number(order)?).filter(|&it| it as usize <= MAX_FRAMES);
    count.ok_or(WireError::TooLarge)
}

fn read_seen(
    reader: &mut BitReader,
    first: Tick,
    previous: Option<SeenInstant>,
) -> Result<Option<SeenInstant>, WireError> {
    reader.option(|reader| {
        let (from, to) = if reader.flag()? {
            let from = first.with_offset(reader.signed(5)?.wrapping_neg());
            (from, from + reader.number(2)?)
        } else {
            let previous = previous.ok_or(WireError::Malformed)?;
            (previous.from, previous.to)
        };
        let part = reader.bits(PART_BITS)? as u8;
        Ok(SeenInstant { from, to, part })
    })
}
