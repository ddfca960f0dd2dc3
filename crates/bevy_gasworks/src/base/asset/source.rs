//! Where content comes from, and content as an asset.

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use gasworks::{Content, ContentBuilder, ContentErrors};

use crate::base::background::in_background;

/// A folder, file or package of content, which can be read again and again.
#[derive(Clone)]
pub struct ContentSource {
    path: PathBuf,
    base: ContentBuilder,
}

/// Content that was [loaded in the background](ContentSource::load_in_background).
///
/// To play it, hand it to [`replace_content`](crate::replace_content).
#[derive(Asset, TypePath, Clone, Debug, Deref)]
pub struct ContentAsset(Content);

impl ContentSource {
    /// The content at `path`.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            base: Content::builder(),
        }
    }

    /// Reads the files on top of `base`, which has the game's natives and what it defines in code.
    #[must_use]
    pub fn on_top_of(self, base: ContentBuilder) -> Self {
        Self { base, ..self }
    }

    /// Reads and compiles it now. With the feature `physics`, its maps may have levels.
    pub fn load(&self) -> Result<Content, ContentErrors> {
        let files = self.base.clone().path(&self.path);
        #[cfg(feature = "physics")]
        let files = files.natives(gasworks_physics::natives());
        files.build()
    }

    /// Reads and compiles it on another thread. The app needs a [`ContentPlugin`](crate::ContentPlugin).
    pub fn load_in_background(&self, server: &AssetServer) -> Handle<ContentAsset> {
        let source = self.clone();
        let load = move || source.load().map(ContentAsset);
        server.add_async(in_background(load))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }
}
