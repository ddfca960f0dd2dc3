//! Cues and outcomes in few bits. In a fight they would otherwise be a third of all traffic.
//!
//! Nothing is lost: what is read is what was written.

use std::num::NonZeroU32;

use super::packed_hit::{read_place, write_place};
use super::wire::{self, BitReader, BitWriter, WireError};
use crate::number::PackedForm;
use crate::{ActorId, Cause, Cue, CueKind, EffectId, Hit, Outcome, Tag, TagSet};

/// The order for the ids of content.
pub(super) const CONTENT_ORDER: u32 = 5;
const INDEX_ORDER: u32 = 6;
const GENERATION_ORDER: u32 = 1;

/// The two bits that name an actor. The two recent ones come first.
const NOBODY: u64 = 2;
const ANOTHER: u64 = 3;

/// What has just been mentioned. One blow makes several cues with the same actors and the same hit.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Context {
    /// The newest first.
    actors: [Option<ActorId>; 2],
    hit: Option<Hit>,
}

impl Context {
    /// After something that happened to `actor`.
    pub fn after(actor: ActorId, source: Option<ActorId>, hit: Option<Hit>) -> Self {
        let mut context = Self::default();
        let mentioned = [source, Some(actor), hit.and_then(|hit| hit.actor)];
        mentioned.into_iter().for_each(|it| context.mention(it));
        Self { hit, ..context }
    }

    fn mention(&mut self, actor: Option<ActorId>) {
        if actor.is_some() && actor != self.actors[0] {
            self.actors = [actor, self.actors[0]];
        }
    }

    pub fn write_actor(&mut self, out: &mut BitWriter, actor: Option<ActorId>) {
        match (actor, self.actors.iter().position(|&it| it == actor)) {
            (None, _) => out.bits(NOBODY, 2),
            (Some(_), Some(recent)) => out.bits(recent as u64, 2),
            (Some(actor), None) => {
                out.bits(ANOTHER, 2);
                out.number(actor.index, INDEX_ORDER);
                out.number(actor.generation.get() - 1, GENERATION_ORDER);
            }
        }
        self.mention(actor);
    }

    pub fn read_actor(&mut self, reader: &mut BitReader) -> Result<Option<ActorId>, WireError> {
        let actor = match reader.bits(2)? {
            NOBODY => None,
            ANOTHER => Some(ActorId {
                index: reader.number(INDEX_ORDER)?,
                generation: NonZeroU32::MIN.saturating_add(reader.number(GENERATION_ORDER)?),
            }),
            recent => self.actors[recent as usize],
        };
        self.mention(actor);
        Ok(actor)
    }

    /// The reader will expect a cue of the kind `usual`.
    pub fn write_cue(&mut self, out: &mut BitWriter, cue: &Cue, usual: CueKind) {
        let magnitude = cue.magnitude_f64.map(|it| it as f32);
        if out.flag(cue.kind != usual || cue.montage.is_some() || cue.magnitude != magnitude) {
            return out.bytes(&wire::encode(cue));
        }
        write_id(out, cue.id);
        out.number(cue.tag.0.into(), CONTENT_ORDER);
        self.write_actor(out, cue.source);
        if out.flag(cue.level != 1.0) {
            write_amount(out, cue.level.into());
        }
        out.flag(cue.magnitude_f64.is_some());
        cue.magnitude_f64.inspect(|&it| write_amount(out, it));
        write_tags(out, &cue.tags);
        self.write_hit(out, cue.hit);
    }

    pub fn read_cue(&mut self, reader: &mut BitReader, usual: CueKind) -> Result<Cue, WireError> {
        if reader.flag()? {
            return wire::decode(&reader.bytes()?);
        }
        let (id, tag) = (read_id(reader)?, Tag(reader.small(CONTENT_ORDER)?));
        let source = self.read_actor(reader)?;
        let level = reader.option(read_amount)?.unwrap_or(1.0);
        let cue = Cue::new(id, tag, usual, source, level);
        let cue = cue.with_magnitude(reader.option(read_amount)?);
        Ok(Cue {
            tags: read_tags(reader)?,
            hit: self.read_hit(reader)?,
            ..cue
        })
    }

    pub fn write_outcome(&mut self, out: &mut BitWriter, outcome: &Outcome) {
        write_id(out, outcome.id);
        out.number(outcome.effect.0, CONTENT_ORDER);
        self.write_actor(out, Some(outcome.target));
        self.write_actor(out, outcome.source);
        write_amount(out, outcome.amount_f64);
        write_tags(out, &outcome.tags);
        self.write_hit(out, outcome.hit);
    }

    pub fn read_outcome(&mut self, reader: &mut BitReader) -> Result<Outcome, WireError> {
        let (id, effect) = (read_id(reader)?, EffectId(reader.number(CONTENT_ORDER)?));
        let target = self.read_actor(reader)?.ok_or(WireError::Malformed)?;
        let (source, amount) = (self.read_actor(reader)?, read_amount(reader)?);
        Ok(Outcome {
            id,
            effect,
            source,
            target,
            amount: amount as f32,
            amount_f64: amount,
            tags: read_tags(reader)?,
            hit: self.read_hit(reader)?,
        })
    }

    fn write_hit(&mut self, out: &mut BitWriter, hit: Option<Hit>) {
        out.flag(hit.is_some());
        if let Some(hit) = hit
            && out.flag(Some(hit) != self.hit)
        {
            write_place(out, &hit);
            self.write_actor(out, hit.actor);
            out.flag(hit.is_placeless);
            out.flag(hit.zone.is_some());
            (hit.zone).inspect(|zone| out.number(zone.0.into(), CONTENT_ORDER));
        }
    }

    fn read_hit(&mut self, reader: &mut BitReader) -> Result<Option<Hit>, WireError> {
        reader.option(|reader| {
            if !reader.flag()? {
                return self.hit.ok_or(WireError::Malformed);
            }
            let place = read_place(reader)?;
            Ok(Hit {
                actor: self.read_actor(reader)?,
                is_placeless: reader.flag()?,
                zone: reader.option(|it| it.small(CONTENT_ORDER))?.map(Tag),
                ..place
            })
        })
    }
}

fn write_id(out: &mut BitWriter, id: Cause) {
    let is_short = out.flag(id == id.shortened());
    out.bits(id.to_bits(), if is_short { u32::BITS } else { u64::BITS });
}

fn read_id(reader: &mut BitReader) -> Result<Cause, WireError> {
    let width = if reader.flag()? { u32::BITS } else { u64::BITS };
    reader.bits(width).map(Cause::from_bits)
}

fn write_amount(out: &mut BitWriter, amount: f64) {
    let whole = amount as i32;
    if out.flag(f64::from(whole) == amount) {
        out.signed(whole, 5);
    } else if let PackedForm::Hundredths(hundredths) = PackedForm::new(amount) {
        out.flag(true);
        out.signed(hundredths, 11);
    } else {
        out.flag(false);
        out.bits(amount.to_bits(), u64::BITS);
    }
}

fn read_amount(reader: &mut BitReader) -> Result<f64, WireError> {
    Ok(match reader.flag()? {
        true => reader.signed(5)?.into(),
        false if reader.flag()? => PackedForm::Hundredths(reader.signed(11)?).number(),
        false => f64::from_bits(reader.bits(u64::BITS)?),
    })
}

fn write_tags(out: &mut BitWriter, tags: &TagSet) {
    for tag in tags.iter() {
        out.flag(true);
        out.number(tag.0.into(), CONTENT_ORDER);
    }
    out.flag(false);
}

fn read_tags(reader: &mut BitReader) -> Result<TagSet, WireError> {
    let mut tags = TagSet::new();
    while reader.flag()? {
        tags.insert(Tag(reader.small(CONTENT_ORDER)?));
    }
    Ok(tags)
}

/// For `#[serde(with)]` on a list of looping cues.
pub(super) mod looping_cues {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{BitReader, BitWriter, Context, Cue, CueKind};

    pub fn serialize<S: Serializer>(cues: &[Cue], serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            return cues.serialize(serializer);
        }
        // Each has whole bytes to itself, so that one's coming or going leaves the others' as they are.
        serializer.collect_seq(cues.iter().map(|cue| {
            let mut out = BitWriter::default();
            Context::default().write_cue(&mut out, cue, CueKind::WhileActive);
            out.to_bytes()
        }))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Cue>, D::Error> {
        if deserializer.is_human_readable() {
            return Vec::deserialize(deserializer);
        }
        let read = |bytes: Vec<u8>| {
            let cue =
                Context::default().read_cue(&mut BitReader::new(&bytes), CueKind::WhileActive);
            cue.map_err(D::Error::custom)
        };
        Vec::deserialize(deserializer)?
            .into_iter()
            .map(read)
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prediction::packed_hit::rounded;
    use crate::{Montage, Span, Time, Vector};

    #[test]
    fn usual_cues_are_short_and_no_cue_is_changed() {
        let (actor, kind) = (ActorId::FIRST, CueKind::Executed);
        let plain = Cue::new(Cause::new(1).shortened(), Tag(3), kind, Some(actor), 1.0);
        let point = Vector::new(123.456, 0.0, -7.89);
        let exact = Hit::new(point, Vector::new(0.6, 0.0, 0.8), 9.87).on(actor);
        assert!(rounded(exact).point.distance(point) < 0.007);
        let struck = |hit, magnitude| Cue {
            hit: Some(hit),
            ..plain.clone().with_magnitude(Some(magnitude))
        };
        let odd = Cue {
            id: Cause::new(2),
            level: 1.5,
            source: Some(ActorId::NOBODY),
            tags: [Tag(0), Tag(u16::MAX)].into_iter().collect(),
            ..plain.clone()
        };
        let animated = Cue {
            montage: Some(Montage::new(Time::ZERO, Span::SECOND, 1.1)),
            ..plain.clone()
        };
        let far = Hit::new(Vector::new(3e30, -0.001, 1.0), Vector::UP, 0.0);

        let cues = [
            plain.clone(),
            struck(exact, 8.0),
            struck(rounded(exact), 8.0),
            struck(far, 1.0 / 3.0),
            struck(rounded(far), -12.75),
            odd,
            animated,
        ];
        let sizes = cues.map(|cue| {
            let (mut out, context) = (
                BitWriter::default(),
                Context::after(actor, None, Some(exact)),
            );
            { context }.write_cue(&mut out, &cue, kind);
            let bytes = out.to_bytes();
            assert_eq!(
                { context }.read_cue(&mut BitReader::new(&bytes), kind),
                Ok(cue)
            );
            bytes.len()
        });
        assert_eq!(sizes[..3], [6, 7, 15]);
    }
}
