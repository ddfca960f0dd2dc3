//! Loading a map, and leaving it.

mod placed;

use std::convert::Infallible;

use bevy::asset::RecursiveDependencyLoadState;
use bevy::prelude::*;
use gasworks::{Content, ContentHash, Map, SimpleSpace, UnknownName};

pub use placed::Placed;

use crate::base::asset::{SceneLoader, add_asset_server};
use crate::base::content::{GameContent, waiting_content};
use crate::base::hook::run_hooks;
use crate::base::role::Role;
use crate::simulation::navigation::Navigation;
use crate::simulation::platform::replace_platforms;
use crate::simulation::space::Scenery;
use crate::simulation::sweep::{Root, sweep_for_travel};

/// Loads the content's maps: see [`load_map`]. It needs no window.
///
/// Add it after `DefaultPlugins` if the game has those. Otherwise it adds Bevy's `AssetPlugin`.
#[derive(Clone, Copy, Debug, Default)]
pub struct MapPlugin;

impl Plugin for MapPlugin {
    fn build(&self, app: &mut App) {
        add_asset_server(app);
        app.init_asset::<MapAsset>()
            .add_message::<MapLoaded>()
            .add_message::<MapFailed>()
            .add_systems(
                RunFixedMainLoop,
                finish_loading
                    .run_if(resource_exists::<Loading>)
                    .in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
            );
    }
}

/// A map with its collision built. It has loaded once its scene has.
///
/// Read a map through [`CurrentMap`]. This type is for watching `Assets<MapAsset>`, as a test does
/// that looks for maps which a travel has left in memory.
#[derive(Asset, TypePath, Debug)]
pub struct MapAsset {
    map: Map,
    space: SimpleSpace,
    #[dependency]
    scene: Option<UntypedHandle>,
}

/// The map that is being played. There is none in a menu, or while the next one loads.
#[derive(Resource, Debug, Deref)]
pub struct CurrentMap {
    #[deref]
    map: Map,
    entity: Entity,
    scene: Option<UntypedHandle>,
    _asset: Handle<MapAsset>,
}

impl CurrentMap {
    /// An entity that goes with the map. Make what shows the map its children.
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// Its scene, if it has one and this app loads scenes as `A`.
    pub fn scene_handle<A: Asset>(&self) -> Option<Handle<A>> {
        self.scene.clone()?.try_typed().ok()
    }
}

/// [`CurrentMap`] and [`Scenery`] are set, and the authority has spawned what the map places.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MapLoaded {
    /// The map's [entity](CurrentMap::entity).
    pub entity: Entity,
}

/// The map that was loading has failed, and there is no [`CurrentMap`].
#[derive(Message, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MapFailed {
    /// Why.
    pub error: MapError,
}

/// Why a map cannot be loaded. Its `Display` is fit to show to a player.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MapError {
    /// The content has no such map.
    #[error(transparent)]
    Unknown(#[from] UnknownName),
    /// Its scene is missing or broken.
    #[error("the map `{map}` cannot be loaded: {why}")]
    #[non_exhaustive]
    Scene {
        /// The map's name.
        map: String,
        /// What is wrong with the scene.
        why: String,
    },
}

#[derive(Resource)]
struct Loading {
    name: String,
    asset: Handle<MapAsset>,
    /// Whose ids the map has.
    content: ContentHash,
}

/// The [hook](crate::base::hook) for when one map has gone, and the next has not started to load.
pub(crate) struct BetweenMaps;

/// Leaves the present map and starts to load another. [`MapLoaded`] or [`MapFailed`] follows.
///
/// A name that the content lacks changes nothing. A load that is under way is dropped. A server
/// takes up [edited content](crate::replace_content) here, so look up ids after this call.
///
/// # Panics
/// If the world has no [`MapPlugin`].
pub fn load_map(world: &mut World, name: &str) -> Result<(), MapError> {
    find(
        waiting_content(world).unwrap_or(world.resource::<GameContent>()),
        name,
    )?;
    unload_map(world);
    run_hooks::<BetweenMaps>(world);
    start_loading(world, name);
    Ok(())
}

/// Leaves the present map, and [sweeps](crate::sweep) away what stood in it, players' pawns too.
pub fn unload_map(world: &mut World) {
    world.remove_resource::<Loading>();
    if let Some(current) = world.remove_resource::<CurrentMap>() {
        if current.has_collision() {
            world.insert_resource(Scenery::default());
            world.insert_resource(Navigation::default());
        }
        replace_platforms(world, None);
        // The sweep spares those of its children that are roots.
        if let Ok(mut entity) = world.get_entity_mut(current.entity) {
            entity.remove::<Root>();
        }
    }
    sweep_for_travel(world);
}

/// Brings the loaded map in line with new content. What it has placed stays as it is.
pub(crate) fn follow_content(world: &mut World) {
    let content = world.resource::<GameContent>().clone();
    let Some(mut current) = world.get_resource_mut::<CurrentMap>() else {
        return;
    };
    let Ok(map) = find(&content, current.name()) else {
        return;
    };
    let (old, entity) = (
        std::mem::replace(&mut current.map, map.clone()),
        current.entity,
    );
    if old.fingerprint() != map.fingerprint() {
        if old.has_collision() || map.has_collision() {
            make_solid(world, &map, map.space());
        }
        replace_platforms(world, Some((&map, entity)));
    }
}

fn make_solid(world: &mut World, map: &Map, space: SimpleSpace) {
    world.insert_resource(Scenery::new(space));
    world.insert_resource(Navigation(map.nav_meshes().cloned()));
}

fn find(content: &Content, name: &str) -> Result<Map, MapError> {
    Ok(content
        .map(content.find(name)?)
        .cloned()
        .unwrap_or_default())
}

fn start_loading(world: &mut World, name: &str) {
    match request(world, name) {
        Ok(loading) => world.insert_resource(loading),
        Err(error) => fail(world, error),
    }
}

fn request(world: &World, name: &str) -> Result<Loading, MapError> {
    let content = world.resource::<GameContent>();
    let map = find(content, name)?;
    let wanted = map.scene().zip(world.get_resource::<SceneLoader>());
    let scene = wanted.map(|(path, load)| load.0(world, path)).transpose();
    let scene = scene.map_err(|error| MapError::Scene {
        map: name.into(),
        why: error.to_string(),
    })?;
    let monsters = (*world.resource::<Role>() != Role::Client).then(|| Content::clone(content));
    let build = async move {
        if let Some((meshes, content)) = map.nav_meshes().zip(monsters) {
            for (archetype, why) in meshes.bake_for_minds(&content) {
                warn!(
                    "`{}` will walk straight in the map `{}`: {why}",
                    content.name(archetype),
                    map.name()
                );
            }
        }
        let space = map.space();
        Ok::<_, Infallible>(MapAsset { map, space, scene })
    };
    Ok(Loading {
        name: name.into(),
        asset: world.resource::<AssetServer>().add_async(build),
        content: content.hash(),
    })
}

fn fail(world: &mut World, error: MapError) {
    world.remove_resource::<Loading>();
    world.write_message(MapFailed { error });
}

fn finish_loading(world: &mut World) {
    let loading = world.resource::<Loading>();
    let (name, asset) = (loading.name.clone(), loading.asset.clone());
    if loading.content != world.resource::<GameContent>().hash() {
        return start_loading(world, &name);
    }
    match world
        .resource::<AssetServer>()
        .recursive_dependency_load_state(&asset)
    {
        RecursiveDependencyLoadState::Loaded => enter(world, asset),
        RecursiveDependencyLoadState::Failed(error) => {
            let why = error.to_string();
            fail(world, MapError::Scene { map: name, why });
        }
        _ => {}
    }
}

fn enter(world: &mut World, asset: Handle<MapAsset>) {
    let Some(loaded) = world.resource::<Assets<MapAsset>>().get(&asset) else {
        return;
    };
    let (map, space, scene) = (
        loaded.map.clone(),
        loaded.space.clone(),
        loaded.scene.clone(),
    );
    world.remove_resource::<Loading>();
    // A map without walls leaves a physics engine's scenery in place.
    if map.has_collision() {
        make_solid(world, &map, space);
    }
    let name = Name::new(map.name().to_owned());
    let entity = world.spawn((name, Transform::default(), Root)).id();
    replace_platforms(world, Some((&map, entity)));
    world.insert_resource(CurrentMap {
        map: map.clone(),
        entity,
        scene,
        _asset: asset,
    });
    if *world.resource::<Role>() != Role::Client {
        placed::spawn(world, &map);
    }
    world.write_message(MapLoaded { entity });
}
