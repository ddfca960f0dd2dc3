//! Mounted folders and packages, as a source for Bevy's asset server.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use bevy::asset::AssetPath;
use bevy::asset::io::{
    AssetReader, AssetReaderError, AssetSourceBuilder, PathStream, Reader, VecReader,
};
use bevy::prelude::*;
use gasworks::ObjectPath;
use gasworks::package::{self, Package};

use super::ObjectError;
use super::object::await_required;
use super::startup::refuse_to_start;
use crate::base::background::in_background;

const SOURCE: &str = "packages";

/// The extensions of models that keep parts of themselves in other files, and of those files.
const MODELS: [&str; 3] = ["gltf", "glb", "obj"];
const MODEL_PARTS: [&str; 7] = ["bin", "mtl", "png", "jpg", "jpeg", "ktx2", "webp"];

/// Says where the packages in object paths are.
///
/// Add it before `DefaultPlugins`, or in a headless app before [`GameModePlugin`](crate::GameModePlugin)
/// and [`MapPlugin`](crate::MapPlugin):
/// Bevy takes no new source of assets later.
#[derive(Clone, Debug, Default)]
pub struct PackagePlugin {
    paths: Vec<(String, PathBuf)>,
    packages: Vec<(String, Arc<Package>)>,
}

impl PackagePlugin {
    /// Makes a folder or a package file the package `name`. In a folder, `name.Spark` is the
    /// file `Spark` with any extension.
    #[must_use]
    pub fn mount(mut self, name: impl Into<String>, path: impl Into<PathBuf>) -> Self {
        self.paths.push((name.into(), path.into()));
        self
    }

    /// Mounts a package that is in memory, such as one that is built into the game.
    #[must_use]
    pub fn mount_package(mut self, name: impl Into<String>, package: Package) -> Self {
        self.packages.push((name.into(), Arc::new(package)));
        self
    }
}

impl Plugin for PackagePlugin {
    fn build(&self, app: &mut App) {
        if app.world().contains_resource::<AssetServer>() {
            let why = "add `PackagePlugin` before `DefaultPlugins`, `AssetPlugin`, `GameModePlugin` and `MapPlugin`";
            return refuse_to_start(app, why);
        }
        let packed =
            |(name, it): &(String, Arc<Package>)| (name.clone(), Mount::Package(it.clone()));
        let mut mounts: BTreeMap<_, _> = self.packages.iter().map(packed).collect();
        for (name, path) in &self.paths {
            match Mount::open(path) {
                Ok(mount) => _ = mounts.insert(name.clone(), mount),
                Err(why) => refuse_to_start(app, format!("cannot mount `{name}`: {why}")),
            }
        }
        let mounts = Mounts(Arc::new(mounts));
        app.insert_resource(mounts.clone());
        let source = AssetSourceBuilder::new(move || Box::new(mounts.clone()));
        app.register_asset_source(SOURCE, source);
    }

    /// Some of Bevy's loaders are registered only as their plugins finish.
    fn cleanup(&self, app: &mut App) {
        await_required(app);
    }
}

#[derive(Resource, Clone, Default)]
pub(super) struct Mounts(Arc<BTreeMap<String, Mount>>);

enum Mount {
    Folder(PathBuf),
    Package(Arc<Package>),
}

impl Mounts {
    /// The path by which the asset server knows an object. Its extension chooses the loader.
    pub fn locate(&self, path: &ObjectPath) -> Result<AssetPath<'static>, ObjectError> {
        let (file, label) = match self.0.get(path.package()) {
            None => Err(ObjectError::NotMounted(path.clone())),
            Some(_) if !stays_inside(Path::new(path.asset())) => {
                Err(ObjectError::Missing(path.clone()))
            }
            Some(Mount::Folder(folder)) => find_file(folder, path),
            Some(Mount::Package(package)) => find_packed(package, path),
        }?;
        let located = AssetPath::from_path_buf(Path::new(path.package()).join(file));
        let located = located.with_source(SOURCE);
        Ok(match label {
            Some(label) => located.with_label(label.to_owned()),
            None => located,
        })
    }

    fn bytes(&self, path: &Path) -> io::Result<Vec<u8>> {
        let mut parts = path.iter();
        let mount = parts.next().and_then(|name| self.0.get(name.to_str()?));
        let file = parts.as_path();
        match mount.filter(|_| stays_inside(file)) {
            Some(Mount::Folder(folder)) => std::fs::read(folder.join(file)),
            Some(Mount::Package(package)) => {
                let asset = packed_file(package, file).ok_or(io::ErrorKind::NotFound)?;
                Ok(asset.bytes().to_vec())
            }
            None => Err(io::ErrorKind::NotFound.into()),
        }
    }
}

impl Mount {
    fn open(path: &Path) -> Result<Self, String> {
        if path.is_dir() {
            return Ok(Self::Folder(path.into()));
        }
        let package = Package::read(path).map_err(|why| format!("{}: {why}", path.display()))?;
        Ok(Self::Package(Arc::new(package)))
    }
}

fn stays_inside(path: &Path) -> bool {
    path.components()
        .all(|part| matches!(part, Component::Normal(_)))
}

/// A file's name within its mount, and the label of a part that its loader makes.
type Found<'a> = Result<(PathBuf, Option<&'a str>), ObjectError>;

fn find_file<'a>(folder: &Path, path: &'a ObjectPath) -> Found<'a> {
    let wanted = Path::new(path.asset());
    let beside = folder.join(wanted.parent().unwrap_or(Path::new("")));
    let mut names: Vec<_> = beside
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.file_name())
        .filter(|name| stem(name) == wanted.to_str().and_then(|it| it.rsplit('/').next()))
        .filter(|name| Path::new(name).extension() != Some(OsStr::new("meta")))
        .filter(|name| beside.join(name).is_file())
        .collect();
    if names.iter().any(|name| has_extension(name, &MODELS)) {
        names.retain(|name| !has_extension(name, &MODEL_PARTS));
    }
    names.sort();
    match &names[..] {
        [] => Err(ObjectError::Missing(path.clone())),
        [name] => Ok((wanted.with_file_name(name), path.sub_object())),
        [first, second, ..] => Err(ObjectError::Ambiguous {
            path: path.clone(),
            files: [first, second].map(|name| beside.join(name)),
        }),
    }
}

fn has_extension(name: impl AsRef<Path>, extensions: &[&str]) -> bool {
    let found = name.as_ref().extension().unwrap_or_default();
    extensions.iter().any(|it| found.eq_ignore_ascii_case(it))
}

/// Up to the first dot, since extensions such as `scn.ron` have several.
fn stem(name: &OsStr) -> Option<&str> {
    name.to_str()?.split('.').next()
}

fn find_packed<'a>(package: &Package, path: &'a ObjectPath) -> Found<'a> {
    let own = (path.within_package(), None);
    let labelled = (path.asset(), path.sub_object());
    let found = [own, labelled].into_iter().find_map(|(name, label)| {
        let extension = extension_of(package.asset(name)?);
        Some((format!("{name}.{extension}").into(), label))
    });
    found.ok_or_else(|| ObjectError::Missing(path.clone()))
}

fn extension_of(asset: &package::Asset) -> &str {
    let kind = asset.kind();
    let is_extension = !kind.is_empty() && kind.chars().all(char::is_alphanumeric);
    if is_extension { kind } else { "asset" }
}

/// Names have no dots, so the `Ship.bin` that `Ship.gltf` asks for is the sub-object `Ship:bin`.
fn packed_file<'a>(package: &'a Package, file: &Path) -> Option<&'a package::Asset> {
    let asset = package.asset(&file.with_extension("").to_string_lossy().replace('\\', "/"))?;
    match has_extension(file, &[extension_of(asset)]) {
        true => Some(asset),
        false => asset.sub_object(file.extension()?.to_str()?),
    }
}

impl AssetReader for Mounts {
    async fn read<'a>(&'a self, path: &'a Path) -> Result<impl Reader + 'a, AssetReaderError> {
        let (mounts, file) = (self.clone(), path.to_owned());
        match in_background(move || mounts.bytes(&file)).await {
            Ok(bytes) => Ok(VecReader::new(bytes)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Err(not_found(path)),
            Err(error) => Err(error.into()),
        }
    }

    /// Packages have no `.meta` files, and a folder behaves as its package would.
    async fn read_meta<'a>(&'a self, path: &'a Path) -> Result<impl Reader + 'a, AssetReaderError> {
        Err::<VecReader, _>(not_found(path))
    }

    async fn read_directory<'a>(
        &'a self,
        path: &'a Path,
    ) -> Result<Box<PathStream>, AssetReaderError> {
        Err(not_found(path))
    }

    async fn is_directory<'a>(&'a self, _: &'a Path) -> Result<bool, AssetReaderError> {
        Ok(false)
    }
}

fn not_found(path: &Path) -> AssetReaderError {
    AssetReaderError::NotFound(path.into())
}
