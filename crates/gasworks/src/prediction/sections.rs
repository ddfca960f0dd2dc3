//! An encoded own state in parts, so that one wrong part need not cost the others.

use super::wire::WireError;

/// Attributes; tags and effects; abilities and items; the pawn; and all the rest.
pub(super) const SECTIONS: usize = 5;

/// Appends a section after its length.
pub(super) fn write_section(out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
    out.extend_from_slice(&0u32.to_le_bytes());
    let start = out.len();
    write(out);
    let length = (out.len() - start) as u32;
    out[start - size_of::<u32>()..start].copy_from_slice(&length.to_le_bytes());
}

/// Any bytes, cut into sections.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sections<'a> {
    pub parts: [&'a [u8]; SECTIONS],
    /// If they were not written as sections, the first part has them all.
    pub is_divided: bool,
}

impl<'a> Sections<'a> {
    pub fn of(bytes: &'a [u8]) -> Self {
        Self::divide(bytes).unwrap_or_else(|_| {
            let mut parts = [&[][..]; SECTIONS];
            parts[0] = bytes;
            let is_divided = false;
            Self { parts, is_divided }
        })
    }

    pub fn divide(mut bytes: &'a [u8]) -> Result<Self, WireError> {
        let mut parts = [&[][..]; SECTIONS];
        for part in &mut parts {
            let (length, rest) = bytes.split_first_chunk().ok_or(WireError::Malformed)?;
            let cut = rest.split_at_checked(u32::from_le_bytes(*length) as usize);
            (*part, bytes) = cut.ok_or(WireError::Malformed)?;
        }
        let is_divided = true;
        let sections = bytes.is_empty().then_some(Self { parts, is_divided });
        sections.ok_or(WireError::Malformed)
    }

    /// The bytes that they were cut from.
    pub fn join(self) -> Vec<u8> {
        if !self.is_divided {
            return self.parts.concat();
        }
        let mut bytes = Vec::new();
        for part in self.parts {
            write_section(&mut bytes, |out| out.extend_from_slice(part));
        }
        bytes
    }
}
