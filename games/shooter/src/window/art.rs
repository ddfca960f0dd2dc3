//! The files that `shooter_art` makes. They are built in, so the game runs from any folder.

use std::path::{Path, PathBuf};

use bevy::asset::io::embedded::EmbeddedAssetRegistry;
use bevy::ecs::system::SystemParam;
use bevy::image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor};
use bevy::prelude::*;
use bevy::render::renderer::RenderAdapterInfo;

macro_rules! built_in {
    ($($name:literal),*) => {
        [$(($name, include_bytes!(concat!("../../assets/", $name)))),*]
    };
}

const FILES: &[(&str, &[u8])] = &built_in!(
    "figure.glb",
    "hands.glb",
    "props.glb",
    "bounce.wav",
    "click.wav",
    "death.wav",
    "explosion.wav",
    "headshot.wav",
    "hit.wav",
    "hum.wav",
    "hurt.wav",
    "land.wav",
    "launcher.wav",
    "pickup.wav",
    "reload.wav",
    "rewind.wav",
    "rifle.wav",
    "scattergun.wav"
);

pub fn plugin(app: &mut App) {
    let registry = app.world().resource::<EmbeddedAssetRegistry>();
    for &(name, bytes) in FILES.iter().chain(&[("works.glb", crate::game::LEVEL)]) {
        registry.insert_asset(PathBuf::new(), Path::new(name), bytes);
    }
    let models = ["works.glb", "figure.glb", "hands.glb", "props.glb"].map(|name| load(app, name));
    app.insert_resource(Models(models)).add_systems(
        Update,
        filter_textures.run_if(are_loaded.and_then(run_once)),
    );
}

pub fn load<A: Asset>(app: &App, name: &str) -> Handle<A> {
    app.world()
        .resource::<AssetServer>()
        .load(format!("embedded://{name}"))
}

/// One of the `.glb` files.
#[derive(Clone, Copy)]
pub enum File {
    Level,
    Figure,
    Hands,
    Props,
}

#[derive(Resource)]
pub struct Models([Handle<Gltf>; 4]);

/// The run condition of every system that uses [`Art`].
pub fn are_loaded(models: Res<Models>, server: Res<AssetServer>) -> bool {
    models
        .0
        .iter()
        .all(|model| server.is_loaded_with_dependencies(model))
}

#[derive(SystemParam)]
pub struct Art<'w> {
    models: Res<'w, Models>,
    files: Res<'w, Assets<Gltf>>,
}

impl Art<'_> {
    /// A scene that the file lacks, as for a pickup that edited content has added, shows nothing.
    pub fn scene(&self, file: File, name: &str) -> WorldAssetRoot {
        let scene = self.file(file).and_then(|it| it.named_scenes.get(name));
        WorldAssetRoot(scene.cloned().unwrap_or_default())
    }

    pub fn clip(&self, file: File, name: &str) -> Handle<AnimationClip> {
        let clip = self.file(file).and_then(|it| it.named_animations.get(name));
        clip.cloned().unwrap_or_default()
    }

    fn file(&self, file: File) -> Option<&Gltf> {
        self.files.get(&self.models.0[file as usize])
    }
}

/// Bevy makes no mipmaps, and without them a distant wall shimmers.
fn filter_textures(
    materials: Res<Assets<StandardMaterial>>,
    mut images: ResMut<Assets<Image>>,
    adapter: Res<RenderAdapterInfo>,
) {
    // Mesa's software renderer can take a minute over one anisotropic frame.
    let anisotropy = if adapter.name.contains("llvmpipe") {
        1
    } else {
        4
    };
    let mut sampler = ImageSamplerDescriptor::linear();
    sampler
        .set_address_mode(ImageAddressMode::Repeat)
        .set_anisotropic_filter(anisotropy);
    for texture in materials
        .iter()
        .filter_map(|(_, it)| it.base_color_texture.as_ref())
    {
        if let Some(mut image) = images
            .get_mut(texture)
            .filter(|it| it.texture_descriptor.mip_level_count == 1)
        {
            add_mipmaps(&mut image);
            image.sampler = ImageSampler::Descriptor(sampler.clone());
        }
    }
}

/// For a square image of four bytes a pixel.
fn add_mipmaps(image: &mut Image) {
    let mut side = image.width() as usize;
    let Some(data) = &mut image.data else { return };
    while side > 1 {
        let above = data.len() - side * side * 4;
        for byte in 0..side * side {
            let (x, y) = (byte / 4 % (side / 2), byte / 4 / (side / 2));
            let first = above + (2 * y * side + 2 * x) * 4 + byte % 4;
            let four = [0, 1, side, side + 1].map(|pixel| u16::from(data[first + 4 * pixel]));
            data.push((four.iter().sum::<u16>() / 4) as u8);
        }
        side /= 2;
        image.texture_descriptor.mip_level_count += 1;
    }
}
