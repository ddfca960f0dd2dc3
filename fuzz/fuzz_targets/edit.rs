//! Random bytes would seldom decode, so the fuzzer edits good ones.

/// Where to edit, how much to remove there, and what to insert.
pub type Edit<'a> = (u16, u8, &'a [u8]);

pub fn edited(mut bytes: Vec<u8>, edits: &[Edit]) -> Vec<u8> {
    for &(at, removed, inserted) in edits {
        let start = usize::from(at) % (bytes.len() + 1);
        let end = bytes.len().min(start + usize::from(removed % 12));
        bytes.splice(start..end, inserted.iter().copied());
    }
    bytes
}
