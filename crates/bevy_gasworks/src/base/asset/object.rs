//! Hard and soft references to a game's assets, by object path.

use std::fmt;
use std::marker::PhantomData;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use bevy::asset::{RecursiveDependencyLoadState, UntypedAssetId};
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use gasworks::{NotAnObjectPath, ObjectPath};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::package::Mounts;
use super::startup::refuse_to_start;
use super::value::ValueLoader;

/// Bevy waits without end for a loader that is announced and never registered.
#[cfg_attr(target_family = "wasm", expect(dead_code))]
pub(crate) const BLOCKING_LIMIT: Duration = Duration::from_secs(120);

/// Names an asset without loading it. In content and saves it is the text `package.asset`.
///
/// [`Objects::load`] and [`load_blocking`] give a handle, and the asset unloads with its last handle.
#[derive(Serialize, Deserialize)]
#[serde(transparent, bound = "")]
pub struct Soft<A: Asset> {
    path: ObjectPath,
    #[serde(skip)]
    asset: PhantomData<fn() -> A>,
}

impl<A: Asset> Soft<A> {
    /// What it names.
    pub fn path(&self) -> &ObjectPath {
        &self.path
    }
}

impl<A: Asset> From<ObjectPath> for Soft<A> {
    fn from(path: ObjectPath) -> Self {
        let asset = PhantomData;
        Self { path, asset }
    }
}

impl<A: Asset> FromStr for Soft<A> {
    type Err = NotAnObjectPath;

    fn from_str(text: &str) -> Result<Self, NotAnObjectPath> {
        text.parse::<ObjectPath>().map(Self::from)
    }
}

impl<A: Asset> Clone for Soft<A> {
    fn clone(&self) -> Self {
        self.path.clone().into()
    }
}

impl<A: Asset> PartialEq for Soft<A> {
    fn eq(&self, other: &Self) -> bool {
        self.path == other.path
    }
}

impl<A: Asset> Eq for Soft<A> {}

impl<A: Asset> fmt::Debug for Soft<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Soft").field(&self.path).finish()
    }
}

/// Why the asset that an object path names cannot be had.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ObjectError {
    /// No [`PackagePlugin`](crate::PackagePlugin) has mounted its package.
    #[error("`{0}` is in the package `{package}`, which is not mounted", package = .0.package())]
    NotMounted(ObjectPath),
    /// Its package does not have it.
    #[error("`{0}` is missing from its package")]
    Missing(ObjectPath),
    /// Files in a folder differ only in their extensions.
    #[error("`{path}` could be {} or {}; rename one", .files[0].display(), .files[1].display())]
    #[non_exhaustive]
    Ambiguous {
        /// What was asked for.
        path: ObjectPath,
        /// Two of the files.
        files: [PathBuf; 2],
    },
    /// It, or something that it depends on, failed to load.
    #[error("`{path}` cannot be loaded: {why}")]
    #[non_exhaustive]
    Failed {
        /// What was asked for.
        path: ObjectPath,
        /// What the asset server said.
        why: String,
    },
}

/// How far some loads have come. An asset counts once all that it depends on has loaded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoadProgress {
    /// How many have loaded.
    pub loaded: usize,
    /// How many never will.
    pub failed: usize,
    /// How many there are.
    pub total: usize,
}

impl LoadProgress {
    /// Whether each has loaded or failed.
    pub fn is_done(self) -> bool {
        self.loaded + self.failed == self.total
    }

    /// From 0 to 1, for a bar.
    pub fn fraction(self) -> f32 {
        match self.total {
            0 => 1.0,
            total => (self.loaded + self.failed) as f32 / total as f32,
        }
    }
}

/// Loads [`Soft`] references in the background.
#[derive(SystemParam)]
pub struct Objects<'w> {
    mounts: Option<Res<'w, Mounts>>,
    server: Option<Res<'w, AssetServer>>,
}

impl Objects<'_> {
    /// Starts to load an asset, or gives another handle to it if it is loading or loaded.
    pub fn load<A: Asset>(&self, soft: &Soft<A>) -> Result<Handle<A>, ObjectError> {
        request(self.mounts.as_deref(), self.server.as_deref(), &soft.path)
    }

    /// How far the loads of these handles have come.
    pub fn progress(
        &self,
        handles: impl IntoIterator<Item = impl Into<UntypedAssetId>>,
    ) -> LoadProgress {
        let mut progress = LoadProgress::default();
        for handle in handles {
            progress.total += 1;
            match self
                .server
                .as_ref()
                .map(|it| it.recursive_dependency_load_state(handle))
            {
                Some(RecursiveDependencyLoadState::Loaded) => progress.loaded += 1,
                Some(RecursiveDependencyLoadState::Loading) => {}
                _ => progress.failed += 1,
            }
        }
        progress
    }
}

fn request<A: Asset>(
    mounts: Option<&Mounts>,
    server: Option<&AssetServer>,
    path: &ObjectPath,
) -> Result<Handle<A>, ObjectError> {
    let both = mounts.zip(server);
    let (mounts, server) = both.ok_or_else(|| ObjectError::NotMounted(path.clone()))?;
    Ok(server.load(mounts.locate(path)?))
}

fn load_object<A: Asset>(world: &World, path: &ObjectPath) -> Result<Handle<A>, ObjectError> {
    request(world.get_resource(), world.get_resource(), path)
}

/// Loads an asset and all that it depends on, and holds up the main thread until it is there.
pub fn load_blocking<A: Asset>(
    world: &mut World,
    soft: &Soft<A>,
) -> Result<Handle<A>, ObjectError> {
    let handle = load_object(world, &soft.path)?;
    wait_for(world, &soft.path, handle.id().untyped()).map(|()| handle)
}

#[cfg(target_family = "wasm")]
fn wait_for(_: &mut World, path: &ObjectPath, _: UntypedAssetId) -> Result<(), ObjectError> {
    let why = "a browser cannot wait for an asset; use a soft reference".to_owned();
    let path = path.clone();
    Err(ObjectError::Failed { path, why })
}

#[cfg(not(target_family = "wasm"))]
fn wait_for(world: &mut World, path: &ObjectPath, id: UntypedAssetId) -> Result<(), ObjectError> {
    use std::time::Instant;

    use bevy::asset::handle_internal_asset_events;
    use bevy::tasks::tick_global_task_pools_on_main_thread;

    let (server, started) = (world.resource::<AssetServer>().clone(), Instant::now());
    let why = loop {
        tick_global_task_pools_on_main_thread();
        handle_internal_asset_events(world);
        match server.recursive_dependency_load_state(id) {
            RecursiveDependencyLoadState::Loaded => return Ok(()),
            RecursiveDependencyLoadState::Failed(error) => break error.to_string(),
            _ if started.elapsed() > BLOCKING_LIMIT => break "it took too long".to_owned(),
            _ => std::thread::sleep(Duration::from_micros(200)),
        }
    };
    let path = path.clone();
    Err(ObjectError::Failed { path, why })
}

/// Declares what a game loads by object path.
pub trait ObjectAppExt {
    /// A hard reference: the asset is loaded before `Startup`, and stays.
    ///
    /// One that is missing or broken is a [`StartupFailure`](crate::StartupFailure) that names it.
    fn require_object<A: Asset>(&mut self, path: &str) -> Handle<A>;

    /// Registers an asset type that is stored as JSON, as `package::Asset::from_value` writes it.
    fn add_value_asset<A: Asset + DeserializeOwned>(&mut self) -> &mut Self;

    /// Loads each map's `scene` as an `A`, before the map counts as loaded. A server need not.
    fn load_map_scenes<A: Asset>(&mut self) -> &mut Self;
}

#[derive(Resource, Default)]
struct Required(Vec<(ObjectPath, UntypedHandle)>);

#[derive(Resource)]
pub(crate) struct SceneLoader(pub fn(&World, &ObjectPath) -> Result<UntypedHandle, ObjectError>);

impl ObjectAppExt for App {
    fn require_object<A: Asset>(&mut self, path: &str) -> Handle<A> {
        require(self.world_mut(), path).unwrap_or_else(|error| {
            refuse_to_start(self, error);
            Handle::default()
        })
    }

    fn add_value_asset<A: Asset + DeserializeOwned>(&mut self) -> &mut Self {
        super::add_asset_server(self);
        self.init_asset::<A>()
            .register_asset_loader(ValueLoader::<A>::default())
    }

    fn load_map_scenes<A: Asset>(&mut self) -> &mut Self {
        self.insert_resource(SceneLoader(|world, path| {
            load_object::<A>(world, path).map(Handle::untyped)
        }))
    }
}

fn require<A: Asset>(
    world: &mut World,
    path: &str,
) -> Result<Handle<A>, Box<dyn std::error::Error>> {
    let path = path.parse()?;
    let handle = load_object::<A>(world, &path)?;
    world
        .get_resource_or_init::<Required>()
        .0
        .push((path, handle.clone().untyped()));
    Ok(handle)
}

pub(super) fn await_required(app: &mut App) {
    let required = app.world_mut().get_resource_or_init::<Required>().0.clone();
    for (path, handle) in required {
        if let Err(error) = wait_for(app.world_mut(), &path, handle.id()) {
            refuse_to_start(app, error);
        }
    }
}
