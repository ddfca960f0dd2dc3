//! A glTF file's JSON and buffers.
//!
//! Only the parts that give a level its shape are parsed, so nothing about its materials can make it fail.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use gltf::json::{self, Index};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::error::{LevelError, damaged};

/// These bound the memory that parsing takes, since each object and each item of a list needs one such sign.
const MAX_BRACES: usize = 2_000_000;
const MAX_COMMAS: usize = 12_000_000;

const GLB_HEADER_BYTES: usize = 12;

/// An extension with one of these in its name changes only how a level looks or sounds.
const COSMETIC: [&str; 7] = [
    "_materials_",
    "_texture_",
    "_techniques_",
    "_lights_",
    "_animation_",
    "_audio",
    "_xmp",
];

pub(super) const DRACO: &str = "KHR_draco_mesh_compression";

/// Read first, since the rest has another shape in glTF 1.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Preamble {
    asset: Option<Asset>,
    #[serde(default)]
    extensions_used: Vec<String>,
    #[serde(default)]
    extensions_required: Vec<String>,
}

#[derive(Deserialize)]
struct Asset {
    version: serde_json::Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Root {
    pub scene: Option<Index<Scene>>,
    pub scenes: Vec<Scene>,
    pub nodes: Vec<json::Node>,
    pub meshes: Vec<json::Mesh>,
    pub skins: Vec<json::Skin>,
    pub accessors: Vec<json::Accessor>,
    buffer_views: Vec<json::buffer::View>,
    buffers: Vec<json::Buffer>,
}

/// The gltf crate's own refuses an empty scene, which Blender writes.
#[derive(Deserialize)]
pub(super) struct Scene {
    #[serde(default)]
    pub nodes: Vec<Index<json::Node>>,
}

pub(super) struct Document<'a> {
    pub root: Root,
    pub uses_draco: bool,
    buffers: Vec<Cow<'a, [u8]>>,
}

impl<'a> Document<'a> {
    pub fn parse<'b: 'a>(
        file: &'a [u8],
        external: &dyn Fn(&str) -> Option<&'b [u8]>,
    ) -> Result<Self, LevelError> {
        let (text, mut binary) = split(file)?;
        let text = checked_text(&text)?;
        let preamble: Preamble = from_json(text)?;
        preamble.check()?;
        let root: Root = from_json(text)?;
        let buffers = root
            .buffers
            .iter()
            .map(|buffer| match buffer.uri.as_deref() {
                None => Ok(binary.take().unwrap_or_default()),
                Some(uri) if uri.starts_with("data:") => decode(uri).map(Cow::Owned),
                Some(uri) => external(uri)
                    .map(Cow::Borrowed)
                    .ok_or_else(|| LevelError::MissingBuffer(uri.into())),
            });
        Ok(Self {
            buffers: buffers.collect::<Result<_, _>>()?,
            uses_draco: preamble.extensions_used.iter().any(|it| it == DRACO),
            root,
        })
    }

    /// The bytes of a buffer view, and its stride if it has one.
    pub fn view(
        &self,
        index: Index<json::buffer::View>,
    ) -> Result<(&[u8], Option<usize>), LevelError> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        let buffer = item(&self.buffers, view.buffer, "buffer")?;
        let start = size(view.byte_offset.unwrap_or_default().0);
        let bytes = buffer
            .get(start..)
            .and_then(|rest| rest.get(..size(view.byte_length.0)));
        let bytes = bytes.ok_or_else(|| {
            damaged(format!(
                "buffer view {index} reaches past the end of its buffer"
            ))
        })?;
        Ok((
            bytes,
            view.byte_stride.map(|stride| stride.0).filter(|&it| it > 0),
        ))
    }
}

impl Preamble {
    fn check(&self) -> Result<(), LevelError> {
        let version = self
            .asset
            .as_ref()
            .ok_or(LevelError::NotGltf)?
            .version
            .to_string();
        let version = version.trim_matches('"');
        if version.split('.').next() != Some("2") {
            return Err(LevelError::Version(version.chars().take(16).collect()));
        }
        // Even where it is optional, a level without its copies would lack walls that are drawn.
        let mut named = self.extensions_used.iter().chain(&self.extensions_required);
        if named.any(|it| it == "EXT_mesh_gpu_instancing") {
            return Err(LevelError::Instanced);
        }
        let is_harmless = |name: &str| {
            name == "KHR_mesh_quantization" || COSMETIC.iter().any(|it| name.contains(it))
        };
        match self.extensions_required.iter().find(|it| !is_harmless(it)) {
            Some(name) if name.ends_with("_compression") => {
                Err(LevelError::Compressed(name.clone()))
            }
            Some(name) => Err(LevelError::Extension(name.clone())),
            None => Ok(()),
        }
    }
}

/// The item that an index of the file names.
pub(super) fn item<'a, T, Of>(
    items: &'a [T],
    index: Index<Of>,
    noun: &str,
) -> Result<&'a T, LevelError> {
    let missing = || {
        damaged(format!(
            "it names {noun} {}, and has only {}",
            index.value(),
            items.len()
        ))
    };
    items.get(index.value()).ok_or_else(missing)
}

/// A number too large for this machine is too large for any buffer.
pub(super) fn size(number: u64) -> usize {
    number.try_into().unwrap_or(usize::MAX)
}

type Chunk<'a> = Cow<'a, [u8]>;

/// The JSON, and the binary chunk of a `.glb`.
fn split(file: &[u8]) -> Result<(Chunk<'_>, Option<Chunk<'_>>), LevelError> {
    if !file.starts_with(b"glTF") {
        return Ok((file.into(), None));
    }
    let (&[_, version, length, ..], _) = file.as_chunks::<4>() else {
        return Err(LevelError::Truncated);
    };
    let (version, length) = (
        u32::from_le_bytes(version),
        u32::from_le_bytes(length) as usize,
    );
    if version != 2 {
        return Err(LevelError::Version(version.to_string()));
    }
    // The gltf crate panics on a length that is less than the header's own.
    let file = file.get(..length).filter(|it| it.len() > GLB_HEADER_BYTES);
    let glb = gltf::Glb::from_slice(file.ok_or(LevelError::Truncated)?);
    let glb = glb.map_err(|why| damaged(format!("its chunks cannot be read ({why})")))?;
    Ok((glb.json, glb.bin))
}

fn checked_text(text: &[u8]) -> Result<&[u8], LevelError> {
    let mut text = text
        .strip_prefix("\u{feff}".as_bytes())
        .unwrap_or(text)
        .trim_ascii_start();
    // Some exporters pad with zeros, where glTF asks for spaces.
    while let [rest @ .., 0] = text {
        text = rest;
    }
    let count = |sign: u8| text.iter().filter(|&&byte| byte == sign).count();
    match text {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [b'{', 0, ..] | [0, b'{', ..] => {
            Err(LevelError::Utf16)
        }
        _ if text.starts_with(b"version https://git-lfs") => Err(LevelError::LfsPointer),
        _ if !text.starts_with(b"{") => Err(LevelError::NotGltf),
        _ if count(b'{') > MAX_BRACES || count(b',') > MAX_COMMAS => Err(LevelError::TooComplex),
        _ => Ok(text),
    }
}

fn from_json<T: DeserializeOwned>(text: &[u8]) -> Result<T, LevelError> {
    serde_json::from_slice(text).map_err(|why| match why.is_eof() {
        true => LevelError::Truncated,
        false => damaged(format!("its JSON is not valid glTF ({why})")),
    })
}

fn decode(uri: &str) -> Result<Vec<u8>, LevelError> {
    uri.split_once(";base64,")
        .and_then(|(_, data)| STANDARD_NO_PAD.decode(data.trim_end_matches('=')).ok())
        .ok_or_else(|| damaged("a buffer's data URI is not base64"))
}
