//! Finding the files that maps name as their `level`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Read;
use std::path::Path;

use bytes::Bytes;
use percent_encoding::percent_decode_str;
use serde::Deserialize;

use crate::memory::MemoryBudget;

const MAX_MEGABYTES: u64 = 256;
const MAX_BUFFERS: usize = 1024;

#[derive(Clone, Default)]
pub(crate) struct LevelFiles {
    /// Those that the game or a package has given, by their [plain](plain_name) names.
    given: BTreeMap<String, Bytes>,
    /// The content files that were read from disk. Only their levels are looked for there.
    sources_on_disk: BTreeSet<String>,
}

/// A level's file, and those that it names.
pub(crate) struct LevelBytes {
    pub name: String,
    pub bytes: Bytes,
    /// Each with its URI as it is written, and its name.
    pub buffers: Vec<(String, String, Bytes)>,
}

impl LevelBytes {
    /// The name and the bytes of the level and of each of its buffers.
    pub fn into_files(self) -> impl Iterator<Item = (String, Bytes)> {
        let buffers = self
            .buffers
            .into_iter()
            .map(|(_, name, bytes)| (name, bytes));
        buffers.chain([(self.name, self.bytes)])
    }
}

impl LevelFiles {
    /// Whether a file of this name is a level or a part of one.
    pub fn is_named(name: &str) -> bool {
        has_extension(name, &["glb", "gltf", "bin"])
    }

    pub fn give(&mut self, name: &str, bytes: Bytes) {
        self.given.insert(plain_name(name), bytes);
    }

    pub fn note_on_disk(&mut self, source: &Path) {
        self.sources_on_disk.insert(source.display().to_string());
    }

    /// The level that the content file `source` names by `path`.
    pub fn load(&self, source: &str, path: &str) -> Result<LevelBytes, String> {
        if !has_extension(path, &["glb", "gltf"]) {
            return Err("a level is a `.glb` or `.gltf` file".into());
        }
        if is_absolute(path) {
            return Err(
                "give the path from this file's folder, so that it holds on every machine".into(),
            );
        }
        let (name, is_on_disk) = (beside(source, path), self.sources_on_disk.contains(source));
        let bytes = self.read(&name, is_on_disk)?;
        let (uris, mut buffers) = (buffer_uris(&bytes), Vec::new());
        if uris.len() > MAX_BUFFERS {
            return Err(format!(
                "a level may name {MAX_BUFFERS} other files at most; export it as one `.glb`"
            ));
        }
        // Many spellings of one name would each be read.
        let mut total = bytes.len() as u64;
        for uri in uris {
            let path = percent_decode_str(&uri).decode_utf8_lossy();
            // A level from elsewhere must not bring any file of this machine's into a package.
            if is_absolute(&path) || path.split(['/', '\\']).any(|part| part == "..") {
                return Err(format!(
                    "its buffer `{path}` is not in the level's folder; export the level again"
                ));
            }
            let name = beside(&name, &path);
            let bytes = self.read(&name, is_on_disk)?;
            total += bytes.len() as u64;
            if total > MAX_MEGABYTES << 20 {
                return Err(format!(
                    "a level's files may have {MAX_MEGABYTES} MB in all; export it without textures"
                ));
            }
            buffers.push((uri, name, bytes));
        }
        Ok(LevelBytes {
            name,
            bytes,
            buffers,
        })
    }

    fn read(&self, name: &str, is_on_disk: bool) -> Result<Bytes, String> {
        match self.given.get(&plain_name(name)) {
            Some(bytes) => Ok(bytes.clone()),
            None if is_on_disk => {
                read_from_disk(name).map_err(|why| format!("{name} cannot be read: {why}"))
            }
            None => Err(format!(
                "{} was not given with the content; add it with `ContentBuilder::file`",
                plain_name(name)
            )),
        }
    }
}

fn read_from_disk(name: &str) -> Result<Bytes, Box<dyn std::error::Error>> {
    // Opening a pipe would wait for ever.
    let metadata = std::fs::metadata(name)?;
    if !metadata.is_file() {
        return Err("it is not a file".into());
    }
    if metadata.len() > MAX_MEGABYTES << 20 {
        return Err(format!(
            "a level's file may have {MAX_MEGABYTES} MB at most; export it without textures"
        )
        .into());
    }
    MemoryBudget::allows(metadata.len() as usize)?;
    let mut bytes = Vec::new();
    File::open(name)?
        .take(metadata.len())
        .read_to_end(&mut bytes)?;
    Ok(bytes.into())
}

/// The other files that a level names. What does not parse is left for the level's reader to report.
fn buffer_uris(file: &[u8]) -> BTreeSet<String> {
    #[derive(Default, Deserialize)]
    struct Root {
        buffers: Vec<Buffer>,
    }
    #[derive(Deserialize)]
    struct Buffer {
        uri: Option<String>,
    }
    // A `.glb` has its JSON after two headers, and its binary data after that.
    const GLB_HEADERS: usize = 20;
    let json = match file.starts_with(b"glTF") {
        true => file.get(GLB_HEADERS..).unwrap_or_default(),
        false => file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file),
    };
    let root =
        Root::deserialize(&mut serde_json::Deserializer::from_slice(json)).unwrap_or_default();
    let uris = root.buffers.into_iter().filter_map(|buffer| buffer.uri);
    uris.filter(|uri| !uri.starts_with("data:")).collect()
}

fn has_extension(name: &str, extensions: &[&str]) -> bool {
    let found = Path::new(name).extension().unwrap_or_default();
    extensions.iter().any(|it| found.eq_ignore_ascii_case(it))
}

/// On any system, since content is shared between them.
fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || path.contains(':')
}

fn beside(file: &str, path: &str) -> String {
    let folder = file.rfind(['/', '\\']).map_or("", |end| &file[..=end]);
    format!("{folder}{}", path.replace('\\', "/"))
}

/// One spelling for all the paths that lead to the same file.
fn plain_name(name: &str) -> String {
    let mut parts = Vec::new();
    for part in name.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|&last| last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
