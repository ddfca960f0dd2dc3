//! Values packed into bits, for the messages that go many times a second.
//!
//! A number is written in the exponential Golomb code of some `order`. One below `2^order` takes
//! `order + 1` bits, and each doubling takes two more.

use std::ops::Range;

use super::wire::WireError;

const WORD: usize = u64::BITS as usize;

/// The order for the length of a run of bytes.
const LENGTH_ORDER: u32 = 3;

/// Bits that are being written, lowest first.
#[derive(Clone, Debug, Default)]
pub struct BitWriter {
    full_words: Vec<u64>,
    last_word: u64,
    length: usize,
}

impl BitWriter {
    /// An empty one, with room for so many bytes.
    pub fn with_capacity(bytes: usize) -> Self {
        Self {
            full_words: Vec::with_capacity(bytes / size_of::<u64>()),
            ..Self::default()
        }
    }

    /// How many bits it has.
    #[inline]
    pub fn bit_count(&self) -> usize {
        self.length
    }

    /// How many bytes they fill.
    #[inline]
    pub fn byte_count(&self) -> usize {
        self.length.div_ceil(8)
    }

    /// Writes the lowest `count` bits of `value`, at most 64.
    #[inline]
    pub fn bits(&mut self, value: u64, count: u32) {
        let (value, used) = (lowest(value, count), (self.length % WORD) as u32);
        self.last_word |= value << used;
        if used + count >= u64::BITS {
            self.full_words.push(self.last_word);
            self.last_word = value.unbounded_shr(u64::BITS - used);
        }
        self.length += count as usize;
    }

    /// Writes one bit, and gives it back so that the caller can branch on it as its reader will.
    #[inline]
    pub fn flag(&mut self, is_set: bool) -> bool {
        self.bits(is_set.into(), 1);
        is_set
    }

    /// Writes a number that is usually below `2^order`.
    #[inline]
    pub fn number(&mut self, number: u32, order: u32) {
        let biased = u64::from(number) + (1 << order);
        let width = biased.ilog2();
        let zeros = width - order;
        if zeros + width < u64::BITS {
            self.bits((biased << 1 | 1) << zeros, zeros + 1 + width);
        } else {
            self.bits(1 << zeros, zeros + 1);
            self.bits(biased, width);
        }
    }

    /// Writes a number that is usually within `2^order / 2` of zero.
    #[inline]
    pub fn signed(&mut self, number: i32, order: u32) {
        self.number((number << 1 ^ number >> 31).cast_unsigned(), order);
    }

    /// Writes bytes after their count.
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.number(bytes.len() as u32, LENGTH_ORDER);
        self.uncounted_bytes(bytes);
    }

    pub(super) fn uncounted_bytes(&mut self, bytes: &[u8]) {
        let (words, rest) = bytes.as_chunks();
        for &word in words {
            self.bits(u64::from_le_bytes(word), u64::BITS);
        }
        rest.iter().for_each(|&byte| self.bits(byte.into(), 8));
    }

    /// Writes all the bits of another.
    #[inline]
    pub fn append(&mut self, other: &Self) {
        self.append_part(other, 0..other.length);
    }

    /// Writes some of the bits of another.
    #[inline]
    pub fn append_part(&mut self, other: &Self, mut part: Range<usize>) {
        while !part.is_empty() {
            let skipped = part.start % WORD;
            let count = part.len().min(WORD - skipped);
            self.bits(other.word(part.start / WORD) >> skipped, count as u32);
            part.start += count;
        }
    }

    #[inline]
    fn word(&self, index: usize) -> u64 {
        *self.full_words.get(index).unwrap_or(&self.last_word)
    }

    /// Keeps only the first `bit_count` bits, which it must have.
    pub fn truncate(&mut self, bit_count: usize) {
        self.last_word = lowest(self.word(bit_count / WORD), (bit_count % WORD) as u32);
        self.full_words.truncate(bit_count / WORD);
        self.length = bit_count;
    }

    /// The bits as bytes. Zeros fill the last.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.byte_count() + size_of::<u64>());
        for word in self.full_words.iter().chain([&self.last_word]) {
            bytes.extend_from_slice(&word.to_le_bytes());
        }
        bytes.truncate(self.byte_count());
        bytes
    }
}

#[inline]
fn lowest(value: u64, count: u32) -> u64 {
    value & !u64::MAX.unbounded_shl(count)
}

/// Reads what a [`BitWriter`] wrote, by the methods of the same names.
#[derive(Debug)]
pub struct BitReader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> BitReader<'a> {
    /// Starts at the first bit.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    #[inline]
    fn remaining(&self) -> usize {
        self.bytes.len() * 8 - self.position
    }

    /// At least the next 57 bits, with zeros past the end.
    #[inline]
    fn peek(&self) -> u64 {
        let rest = &self.bytes[self.position / 8..];
        let word = match rest.first_chunk() {
            Some(&word) => u64::from_le_bytes(word),
            None => (rest.iter().rev()).fold(0, |word, &byte| word << 8 | u64::from(byte)),
        };
        word >> (self.position % 8)
    }

    /// Reads at most 64 bits.
    #[inline]
    pub fn bits(&mut self, count: u32) -> Result<u64, WireError> {
        let low = self.take(count.min(u32::BITS))?;
        Ok(match count > u32::BITS {
            true => low | self.take(count - u32::BITS)? << u32::BITS,
            false => low,
        })
    }

    #[inline]
    fn take(&mut self, count: u32) -> Result<u64, WireError> {
        if count as usize > self.remaining() {
            return Err(WireError::Malformed);
        }
        let value = lowest(self.peek(), count);
        self.position += count as usize;
        Ok(value)
    }

    /// Reads one bit.
    #[inline]
    pub fn flag(&mut self) -> Result<bool, WireError> {
        Ok(self.take(1)? == 1)
    }

    /// Reads a number.
    #[inline]
    pub fn number(&mut self, order: u32) -> Result<u32, WireError> {
        let zeros = self.peek().trailing_zeros();
        let width = zeros + order;
        if width > u32::BITS {
            return Err(WireError::Malformed);
        }
        self.take(zeros + 1)?;
        let biased = 1 << width | self.take(width)?;
        u32::try_from(biased - (1 << order)).map_err(|_| WireError::Malformed)
    }

    /// Reads a number that must fit a smaller type.
    #[inline]
    pub fn small<T: TryFrom<u32>>(&mut self, order: u32) -> Result<T, WireError> {
        T::try_from(self.number(order)?).map_err(|_| WireError::Malformed)
    }

    /// Reads a number that may be negative.
    #[inline]
    pub fn signed(&mut self, order: u32) -> Result<i32, WireError> {
        let folded = self.number(order)?;
        Ok((folded >> 1).cast_signed() ^ -(folded & 1).cast_signed())
    }

    /// Reads bytes after their count.
    pub fn bytes(&mut self) -> Result<Vec<u8>, WireError> {
        let (count, mut bytes) = (self.small(LENGTH_ORDER)?, Vec::new());
        self.uncounted_bytes(count, &mut bytes)?;
        Ok(bytes)
    }

    pub(super) fn uncounted_bytes(
        &mut self,
        count: usize,
        out: &mut Vec<u8>,
    ) -> Result<(), WireError> {
        if count > self.remaining() / 8 {
            return Err(WireError::Malformed);
        }
        out.reserve(count);
        for _ in 0..count {
            out.push(self.take(8)? as u8);
        }
        Ok(())
    }

    /// Reads a flag, and then a value if it is set.
    #[inline]
    pub fn option<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, WireError>,
    ) -> Result<Option<T>, WireError> {
        self.flag()?.then(|| read(self)).transpose()
    }

    /// Whether only the zeros that fill the last byte are left.
    #[inline]
    pub fn is_finished(&self) -> bool {
        self.remaining() < 8 && self.peek() == 0
    }

    /// Checks that nothing else is left.
    pub fn finish(self) -> Result<(), WireError> {
        self.is_finished().then_some(()).ok_or(WireError::Malformed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_values_come_back_through_a_copy_at_any_offset() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let mut value = |_| {
                let number = (random.u32(..) | random.u32(..2).wrapping_neg()) >> random.u32(..32);
                (number, random.u32(..16), random.u64(..), random.u32(..=64))
            };
            let values: Vec<_> = (0..20).map(&mut value).collect();
            let (mut first, mut copy) = (BitWriter::default(), BitWriter::default());
            first.bits(u64::MAX, values[0].3);
            let start = first.bit_count();
            for &(number, order, bits, count) in &values {
                first.number(number, order);
                first.signed(number.cast_signed(), order);
                first.bits(bits, count);
                let length = first.bit_count();
                first.bytes(&[u8::MAX; 11]);
                first.truncate(length);
            }
            first.bytes(b"the last bytes");
            copy.append_part(&first, start..first.bit_count());

            let bytes = copy.to_bytes();
            let mut reader = BitReader::new(&bytes);
            for (number, order, bits, count) in values {
                assert_eq!(reader.number(order), Ok(number));
                assert_eq!(reader.signed(order), Ok(number.cast_signed()));
                assert_eq!(reader.bits(count), Ok(lowest(bits, count)));
            }
            assert_eq!(reader.bytes().unwrap(), b"the last bytes");
            assert_eq!(reader.finish(), Ok(()));
        }
    }

    #[test]
    fn a_number_that_is_cut_short_or_too_long_is_an_error() {
        for bytes in [
            &[][..],
            &[0x80],
            &[0; 20],
            &[0, 0, 0, 0, 255, 255, 255, 255, 255],
        ] {
            assert_eq!(BitReader::new(bytes).number(0), Err(WireError::Malformed));
        }
    }
}
