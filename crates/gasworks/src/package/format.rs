//! A package as bytes.
//!
//! Every version has the same frame: magic, version, the body's length, the body, and a BLAKE3 hash
//! of all that. So a damaged version number is told from a newer one.

use serde::{Deserialize, Serialize};

use super::{Asset, Package, PackageError};

pub(super) const MAGIC: &[u8; 8] = b"\x89GWPACK\n";
pub(super) const VERSION: u32 = 1;
pub(super) const MAX_BYTES: usize = 1 << 30;
const MAX_ENTRIES: usize = 1_000_000;
const FRAME_BYTES: usize = MAGIC.len() + size_of::<u32>() + size_of::<u64>() + blake3::OUT_LEN;

/// The body is these, one after another, in version 1 of postcard's wire format. That goes by position,
/// so no variant or field may move. A new variant comes last, and raises [`VERSION`].
#[derive(Serialize, Deserialize)]
enum Record<'a> {
    Source {
        name: &'a str,
        text: &'a str,
    },
    /// It follows its sub-objects, which are the last `sub_objects` that nothing has claimed.
    Object {
        name: &'a str,
        kind: &'a str,
        bytes: &'a [u8],
        sub_objects: usize,
    },
}

pub(super) fn encode(package: &Package) -> Result<Vec<u8>, PackageError> {
    let mut records: Vec<_> = package
        .sources()
        .map(|(name, text)| Record::Source { name, text })
        .collect();
    for (name, asset) in package.assets() {
        flatten(name, asset, &mut records);
    }
    let body = records
        .iter()
        .try_fold(Vec::new(), |body, record| postcard::to_extend(record, body))
        .map_err(|_| PackageError::TooLarge)?;
    if records.len() > MAX_ENTRIES || body.len() > MAX_BYTES - FRAME_BYTES {
        return Err(PackageError::TooLarge);
    }
    let length = (body.len() as u64).to_le_bytes();
    let mut bytes = [&MAGIC[..], &VERSION.to_le_bytes(), &length, &body].concat();
    bytes.extend(blake3::hash(&bytes).as_bytes());
    Ok(bytes)
}

fn flatten<'a>(name: &'a str, asset: &'a Asset, records: &mut Vec<Record<'a>>) {
    for (name, object) in asset.sub_objects() {
        flatten(name, object, records);
    }
    records.push(Record::Object {
        name,
        kind: asset.kind(),
        bytes: asset.bytes(),
        sub_objects: asset.sub_objects().count(),
    });
}

pub(super) fn decode(bytes: &[u8]) -> Result<Package, PackageError> {
    let mut body = unframe(bytes)?;
    let (mut package, mut unclaimed) = (Package::default(), Vec::new());
    for _ in 0..MAX_ENTRIES {
        if body.is_empty() {
            break;
        }
        let record;
        (record, body) = postcard::take_from_bytes(body).map_err(|_| PackageError::Corrupt)?;
        match record {
            Record::Source { name, text } => package.insert_source(name, text),
            Record::Object {
                name,
                kind,
                bytes,
                sub_objects,
            } => {
                let asset = claim(Asset::new(kind, bytes), sub_objects, &mut unclaimed)?;
                unclaimed.push((name, asset));
            }
        }
    }
    if !body.is_empty() {
        return Err(PackageError::TooLarge);
    }
    for (name, asset) in unclaimed {
        package.insert_asset(name, asset)?;
    }
    Ok(package)
}

fn claim(
    outer: Asset,
    count: usize,
    unclaimed: &mut Vec<(&str, Asset)>,
) -> Result<Asset, PackageError> {
    let first = unclaimed.len().checked_sub(count);
    let objects = unclaimed.split_off(first.ok_or(PackageError::Corrupt)?);
    if !objects.is_sorted_by(|a, b| a.0 < b.0) {
        return Err(PackageError::Corrupt);
    }
    objects
        .into_iter()
        .try_fold(outer, |outer, (name, object)| {
            outer.with_sub_object(name, object)
        })
}

fn unframe(bytes: &[u8]) -> Result<&[u8], PackageError> {
    let rest = match bytes.strip_prefix(MAGIC) {
        Some(_) if bytes.len() > MAX_BYTES => return Err(PackageError::TooLarge),
        Some(rest) => rest,
        None if MAGIC.starts_with(bytes) => return Err(PackageError::Truncated),
        None => return Err(PackageError::NotAPackage),
    };
    let (version, rest) = rest.split_first_chunk().ok_or(PackageError::Truncated)?;
    let (length, rest) = rest.split_first_chunk().ok_or(PackageError::Truncated)?;
    let (body, checksum) = rest
        .split_last_chunk::<{ blake3::OUT_LEN }>()
        .filter(|(body, _)| body.len() as u64 >= u64::from_le_bytes(*length))
        .ok_or(PackageError::Truncated)?;
    if blake3::hash(&bytes[..bytes.len() - checksum.len()]) != *checksum {
        return Err(PackageError::Corrupt);
    }
    match u32::from_le_bytes(*version) {
        VERSION => Ok(body),
        0 => Err(PackageError::Corrupt),
        newer => Err(PackageError::Newer(newer)),
    }
}
