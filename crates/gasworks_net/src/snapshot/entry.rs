//! The layout of what a packet says of one item.
//!
//! Most entries are *plain*: a pose alone, with no bend, written against the packet's usual basis.
//!
//! | Part | Holds |
//! | --- | --- |
//! | [`Head`] | Whether it is plain, and how many slots it skips. If it is not plain, any template that it brings. |
//! | State, unless it is plain | That the item has gone; or nothing; or a [`Version`], a [`StateBasis`] and a delta |
//! | Motion | Nothing; or a flight; or the round of a trend, any bend and a pose's surprise |

use std::sync::Arc;

use gasworks::prediction::Tick;
use gasworks::prediction::wire::{BitReader, BitWriter, WireError};

use super::templates::{MAX_TEMPLATE_BYTES, TemplateId};
use super::{Motion, Round};

const TEMPLATE_ORDER: u32 = 2;
const AGE_ORDER: u32 = 3;

/// What an entry tells a client.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Change {
    Gone,
    /// What it leaves out is as it was.
    Changed {
        state: Option<Arc<[u8]>>,
        motion: Option<Motion>,
    },
}

/// What all the entries of a packet have in common.
#[derive(Clone, Copy, Debug)]
pub(super) struct Setting {
    pub round: Round,
    pub tick: Tick,
    /// The round whose trends most poses are written against.
    pub usual_basis: Round,
}

impl Setting {
    /// Names the round of a pose's trend, if it has one.
    pub fn write_basis(self, out: &mut BitWriter, basis: Option<Round>) {
        if out.flag(basis.is_some())
            && let Some(basis) = basis
            && out.flag(basis != self.usual_basis)
        {
            out.number(self.round.0 - basis.0, AGE_ORDER);
        }
    }

    pub fn read_basis(self, reader: &mut BitReader) -> Result<Option<Round>, WireError> {
        reader.option(|reader| {
            let age = reader.option(|it| it.number(AGE_ORDER))?;
            Ok(age.map_or(self.usual_basis, |age| self.round.before(age)))
        })
    }
}

/// The start of an entry, which depends on the packet that it is put in.
#[derive(Clone, Copy, Debug)]
pub(super) struct Head {
    pub is_plain: bool,
    pub skipped_slots: u32,
}

impl Head {
    #[inline]
    pub fn write(self, out: &mut BitWriter) {
        if !out.flag(self.is_plain && self.skipped_slots == 0) {
            out.flag(self.is_plain);
            out.number(self.skipped_slots - u32::from(self.is_plain), 0);
        }
    }

    pub fn read(reader: &mut BitReader) -> Result<Self, WireError> {
        let (is_plain, skipped_slots) = match reader.flag()? {
            true => (true, 0),
            false => {
                let is_plain = reader.flag()?;
                (is_plain, reader.number(0)?.saturating_add(is_plain.into()))
            }
        };
        Ok(Self {
            is_plain,
            skipped_slots,
        })
    }
}

pub(super) fn write_template(out: &mut BitWriter, template: Option<(TemplateId, &[u8])>) {
    out.flag(template.is_some());
    if let Some((id, state)) = template {
        out.number(id.0.into(), TEMPLATE_ORDER);
        out.bytes(state);
    }
}

pub(super) fn read_template(
    reader: &mut BitReader,
) -> Result<Option<(TemplateId, Vec<u8>)>, WireError> {
    reader.option(|reader| {
        let (id, state) = (reader.small(TEMPLATE_ORDER)?, reader.bytes()?);
        let fits = state.len() <= MAX_TEMPLATE_BYTES;
        (fits.then_some((TemplateId(id), state))).ok_or(WireError::TooLarge)
    })
}

/// Counts the states that have been sent in one slot. Only its lowest bits are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Version(pub u32);

impl Version {
    const BITS: u32 = 4;

    /// A client keeps so many for each slot, so a baseline must be fewer back.
    pub const KEPT: u32 = 1 << Self::BITS;

    pub fn write(self, out: &mut BitWriter) {
        out.bits(self.0.into(), Self::BITS);
    }

    pub fn read(reader: &mut BitReader) -> Result<Self, WireError> {
        Ok(Self(reader.bits(Self::BITS)? as u32))
    }
}

/// What a state is written against.
#[derive(Clone, Copy, Debug)]
pub(super) enum StateBasis {
    /// The slot's state so many versions before.
    Earlier(u32),
    Template(TemplateId),
    Nothing,
}

impl StateBasis {
    pub fn write(self, out: &mut BitWriter) {
        out.flag(matches!(self, Self::Earlier(_)));
        match self {
            Self::Earlier(versions) => out.number(versions - 1, 0),
            Self::Template(id) => out.number(u32::from(id.0) + 1, TEMPLATE_ORDER),
            Self::Nothing => out.number(0, TEMPLATE_ORDER),
        }
    }

    pub fn read(reader: &mut BitReader) -> Result<Self, WireError> {
        if reader.flag()? {
            return Ok(Self::Earlier(reader.number(0)?.saturating_add(1)));
        }
        let id = reader.number(TEMPLATE_ORDER)?.checked_sub(1);
        let id = id.map(u8::try_from).transpose();
        let id = id.map_err(|_| WireError::Malformed)?;
        Ok(id.map_or(Self::Nothing, |id| Self::Template(TemplateId(id))))
    }
}
