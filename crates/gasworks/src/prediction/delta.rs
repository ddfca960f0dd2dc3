//! Bytes written as their difference from other bytes that the reader already has.
//!
//! A delta alternates copies from the base with literal bytes, and ends with a copy of the rest.
//! Literals are taken to replace as
//! many bytes of the base, so a changed number costs no offset; a copy jumps only where a list has
//! grown or shrunk.

use super::wire::{BitReader, BitWriter, WireError};

/// Shorter matches cost more to describe than to repeat.
const SHORTEST_COPY: usize = 2;

/// The order for the length of a copy.
const COPY_ORDER: u32 = 4;

/// Bytes that have moved are looked for after each this many literals, so a changed number costs
/// no search.
const SEARCH_INTERVAL: usize = 4;

/// How far to look for them. It keeps the work linear in the length.
const FARTHEST_JUMP: usize = 256;

/// After so many literals, and each time that they have doubled, it looks this far. Otherwise a large bag
/// would be sent whole whenever much had come or gone before it.
const LONG_LITERAL: usize = 64;
const FARTHEST_LONG_JUMP: usize = 16 << 10;

/// Bytes are seldom longer than their base by more, and so are allocated only once.
const USUAL_GROWTH: usize = 32;

/// Appends `new` as its difference from `base`.
pub fn write_delta(out: &mut BitWriter, base: &[u8], new: &[u8]) {
    let ends = base.iter().rev().zip(new.iter().rev());
    let shared_end = match base == new {
        true => new.len(),
        false => ends.take_while(|(a, b)| a == b).count(),
    };
    let (mut rest, mut cursor, mut from) = (new, 0, 0);
    while !out.flag(base[from..] == *rest) {
        let length = matching(&base[from..], rest);
        out.signed(from as i32 - cursor as i32, 0);
        out.number(length as u32, COPY_ORDER);
        (rest, cursor) = (&rest[length..], from + length);
        let found = find_copy(base, cursor, rest, shared_end);
        let literals;
        (literals, from) = found.unwrap_or((rest.len(), base.len()));
        out.number(literals as u32, 1);
        out.uncounted_bytes(&rest[..literals]);
        (rest, cursor) = (&rest[literals..], cursor + literals);
    }
    out.signed(from as i32 - cursor as i32, 0);
}

fn matching(a: &[u8], b: &[u8]) -> usize {
    let words = a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0);
    let whole = 8 * words.take_while(|(a, b)| a == b).count();
    let rest = a[whole..].iter().zip(&b[whole..]);
    whole + rest.take_while(|(a, b)| a == b).count()
}

/// How many bytes of `new` come before the next that can be copied, and where those are in `base`.
/// The last `shared_end` bytes of both are the same.
fn find_copy(base: &[u8], cursor: usize, new: &[u8], shared_end: usize) -> Option<(usize, usize)> {
    (0..new.len()).find_map(|literals| {
        let (wanted, here) = (&new[literals..], cursor + literals);
        if wanted.len() <= shared_end {
            return Some((literals, base.len() - wanted.len()));
        }
        let mut enough = (here..).zip(wanted.iter().take(SHORTEST_COPY));
        if enough.all(|(at, byte)| base.get(at) == Some(byte)) {
            return Some((literals, here));
        }
        (literals > 0 && literals % SEARCH_INTERVAL == 0).then_some(())?;
        let is_lost = literals >= LONG_LITERAL && literals.is_power_of_two();
        let from = search(
            base,
            here,
            wanted,
            if is_lost {
                FARTHEST_LONG_JUMP
            } else {
                FARTHEST_JUMP
            },
        )?;
        let earlier = base[..from].iter().rev().zip(new[..literals].iter().rev());
        let back = earlier.take_while(|(a, b)| a == b).count();
        Some((literals - back, from - back))
    })
}

/// Where the first eight bytes of `wanted` are in `base`, near `cursor`.
fn search(base: &[u8], cursor: usize, wanted: &[u8], reach: usize) -> Option<usize> {
    let head: &[u8; 8] = wanted.first_chunk()?;
    let start = cursor.saturating_sub(reach);
    let near = base.get(start..base.len().min(cursor + reach))?;
    Some(start + memchr::memmem::find(near, head)?)
}

/// Rebuilds what [`write_delta`] wrote, which may be no longer than `limit`.
pub fn read_delta(reader: &mut BitReader, base: &[u8], limit: usize) -> Result<Vec<u8>, WireError> {
    let mut out = Vec::with_capacity(base.len() + USUAL_GROWTH);
    let mut cursor = 0usize;
    loop {
        let is_the_rest = reader.flag()?;
        let from = cursor.checked_add_signed(reader.signed(0)? as isize);
        let rest = from.and_then(|from| base.get(from..));
        let rest = rest.ok_or(WireError::Malformed)?;
        let copied = match is_the_rest {
            true => rest,
            false => (rest.get(..reader.small(COPY_ORDER)?)).ok_or(WireError::Malformed)?,
        };
        check_room(&out, copied.len(), limit)?;
        out.extend_from_slice(copied);
        if is_the_rest {
            return Ok(out);
        }
        let literals = reader.small(1)?;
        check_room(&out, literals, limit)?;
        reader.uncounted_bytes(literals, &mut out)?;
        cursor = base.len() - rest.len() + copied.len() + literals;
    }
}

fn check_room(out: &[u8], more: usize, limit: usize) -> Result<(), WireError> {
    let fits = more <= limit - out.len();
    fits.then_some(()).ok_or(WireError::TooLarge)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn delta(base: &[u8], new: &[u8]) -> Vec<u8> {
        let mut out = BitWriter::default();
        write_delta(&mut out, base, new);
        let bytes = out.to_bytes();
        let read = read_delta(&mut BitReader::new(&bytes), base, new.len());
        assert_eq!(read.unwrap(), new);
        bytes
    }

    #[test]
    fn an_insertion_costs_little_more_than_itself() {
        let base: Vec<u8> = (0..200).collect();
        let mut new = base.clone();
        new.splice(50..50, [255; 10]);
        assert!(delta(&base, &new).len() <= 20);
        assert_eq!(delta(&base, &base).len(), 1);
    }

    #[test]
    fn a_long_insertion_does_not_make_all_that_follows_new() {
        let base: Vec<u8> = (0..2000)
            .flat_map(|it| crate::Cause::new(it).to_bits().to_le_bytes())
            .collect();
        let mut longer = base.clone();
        longer.splice(50..50, [255; 1000]);
        assert!(delta(&base, &longer).len() < 1050);
        assert!(delta(&longer, &base).len() < 50);
    }

    #[test]
    fn a_delta_cannot_expand_past_the_limit() {
        let base = [7; 100];
        let bytes = delta(&base, &base);
        let read = read_delta(&mut BitReader::new(&bytes), &base, 99);
        assert_eq!(read, Err(WireError::TooLarge));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_bytes_are_rebuilt(
            base in prop::collection::vec(0..3u8, 0..400),
            new in prop::collection::vec(0..3u8, 0..400),
        ) {
            delta(&base, &new);
        }
    }
}
