//! The files of a package's levels. They are kept as one asset, so the format needs no new part.

use std::path::Path;

use bytes::Bytes;

use super::{Asset, Package, name_in};
use crate::content::{LevelFiles, Source};
use crate::{Flaw, Problem};

/// Each of its sub-objects has a file's name as its kind, since no object's own name may have a dot.
const ASSET: &str = "Level files";

impl Package {
    /// Adds a level's file, or a buffer of one, under the name that content finds it by.
    pub fn insert_level_file(&mut self, name: &str, bytes: impl Into<Bytes>) {
        let files = self
            .assets
            .entry(ASSET.into())
            .or_insert_with(|| Asset::new("files", []));
        let key = blake3::hash(name.as_bytes()).to_hex()[..16].into();
        files.insert_leaf(key, name.into(), bytes.into());
    }

    /// Adds the level at `path` and the buffers that it names, as if they lay beside the content.
    /// Gives the name that a map finds it by.
    pub fn insert_level(&mut self, path: impl AsRef<Path>) -> Result<String, Problem> {
        let (path, mut files) = (path.as_ref(), LevelFiles::default());
        let (source, name) = (
            path.display().to_string(),
            path.file_name().unwrap_or_default().to_string_lossy(),
        );
        files.note_on_disk(path);
        let level = files
            .load(&source, &name)
            .map_err(|why| Problem::about(&source, Flaw::Unreadable(why)))?;
        for (name, bytes) in level.into_files() {
            self.insert_level_file(
                &name_in(path.parent().unwrap_or(path), name.as_ref()),
                bytes,
            );
        }
        Ok(name.into())
    }

    /// The name and the bytes of each level's file and buffer.
    pub fn level_files(&self) -> impl Iterator<Item = (&str, Bytes)> {
        let files = self
            .assets
            .get(ASSET)
            .into_iter()
            .flat_map(Asset::sub_objects);
        files.map(|(_, file)| (file.kind(), file.shared_bytes()))
    }

    /// Adds the levels that the maps of a file in the folder `root` name.
    pub(super) fn gather_levels(&mut self, root: &Path, source: &Source) -> Result<(), Problem> {
        // Few files have one, and parsing a large one again is slow.
        if !source.text.to_ascii_lowercase().contains(".gl") {
            return Ok(());
        }
        let (table, mut files) = (source.toml().unwrap_or_default(), LevelFiles::default());
        files.note_on_disk(source.name.as_ref());
        let maps = table.get("maps").and_then(|maps| maps.get_ref().as_table());
        for level in maps
            .into_iter()
            .flat_map(|maps| maps.values())
            .filter_map(|map| map.get_ref().get("level"))
        {
            let Some(path) = level.get_ref().as_str() else {
                continue;
            };
            let level = files
                .load(&source.name, path)
                .map_err(|why| Problem::new(source, level.span(), Flaw::Unreadable(why)))?;
            let folder = if root.is_dir() {
                root
            } else {
                root.parent().unwrap_or(root)
            };
            for (name, bytes) in level.into_files() {
                self.insert_level_file(&name_in(folder, name.as_ref()), bytes);
            }
        }
        Ok(())
    }
}
