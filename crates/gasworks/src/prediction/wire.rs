//! Reading and writing the values that messages are made of.

use postcard::ser_flavors::Flavor;
use serde::{Deserialize, Serialize};

pub use super::bits::{BitReader, BitWriter};
pub use super::delta::{read_delta, write_delta};

/// Most messages fit, and so are allocated only once.
const USUAL_LENGTH: usize = 120;

/// Why bytes from the network could not be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WireError {
    /// The bytes are cut short, or are not what was expected.
    #[error("the message is malformed")]
    Malformed,
    /// The message, or what it would expand to, is past a limit.
    #[error("the message is too large")]
    TooLarge,
    /// The message is a difference from a snapshot that is no longer held.
    #[error("the message builds on an unknown snapshot")]
    UnknownBaseline,
}

/// Appends a value in the wire format.
///
/// # Panics
/// If the type's `Serialize` fails, as it does for a sequence of unknown length.
pub fn write<T: Serialize + ?Sized>(out: &mut Vec<u8>, value: &T) {
    postcard::serialize_with_flavor(value, Append(out))
        .expect("replicated types must serialize with postcard");
}

/// Most values are one or two bytes long, and postcard's own writers call `memcpy` for each.
struct Append<'a>(&'a mut Vec<u8>);

impl Flavor for Append<'_> {
    type Output = ();

    #[inline(always)]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.push(byte);
        Ok(())
    }

    #[inline(always)]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        match *bytes {
            [byte] => self.0.push(byte),
            [first, second] => self.0.extend_from_slice(&[first, second]),
            _ => self.0.extend_from_slice(bytes),
        }
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

/// Appends bytes after their length, as [`write()`] would, but all at once.
pub fn write_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    write(out, &bytes.len());
    out.extend_from_slice(bytes);
}

/// A value in the wire format. Panics as [`write()`] does.
pub fn encode<T: Serialize + ?Sized>(value: &T) -> Vec<u8> {
    let mut out = Vec::with_capacity(USUAL_LENGTH);
    write(&mut out, value);
    out
}

/// Reads a value that fills `bytes`.
pub fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, WireError> {
    let mut reader = Reader(bytes);
    let value = reader.read()?;
    reader.finish()?;
    Ok(value)
}

/// The unread rest of a message, for reading values that were [written](write()) one after another.
#[derive(Debug)]
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    /// Reads the next value.
    pub fn read<T: Deserialize<'a>>(&mut self) -> Result<T, WireError> {
        let (value, rest) = postcard::take_from_bytes(self.0).map_err(|_| WireError::Malformed)?;
        self.0 = rest;
        Ok(value)
    }

    /// Checks that nothing is left.
    pub fn finish(self) -> Result<(), WireError> {
        match self.0 {
            [] => Ok(()),
            _ => Err(WireError::Malformed),
        }
    }
}
