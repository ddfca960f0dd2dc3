//! Players and barriers. The same code shows the live ones, and the kill cam's ghosts.

use bevy::gltf::GltfMaterialName;
use bevy::light::{NotShadowCaster, NotShadowReceiver};
use bevy::prelude::*;
use bevy::world_serialization::WorldInstanceReady;
use bevy_gasworks::animation::{Animator, Gait, MontageClip};
use bevy_gasworks::prelude::*;
use bevy_gasworks::widget::{Model, Reading, ReadingChanged, WatchTag, WidgetController};
use bevy_gasworks::{FirstPersonView, Ghost, KillCam, Muzzle};
use gasworks_shell::window::theme::team_colour;

use super::art::{Art, File, are_loaded};

/// The nodes that are shown only while their actor holds a tag.
const PARTS: [(&str, &str); 5] = [
    ("Rifle", "Weapon.Rifle"),
    ("Scattergun", "Weapon.Scattergun"),
    ("Launcher", "Weapon.Launcher"),
    ("Bulwark", "Class.Bulwark"),
    ("Runner", "Class.Runner"),
];

pub fn plugin(app: &mut App) {
    app.init_resource::<Liveries>()
        .add_widget_controller::<Livery>()
        .add_widget_controller::<Tilted>()
        .add_widget_controller::<Grounded>()
        .add_observer(fit_out)
        .add_observer(show_part)
        .add_observer(paint)
        .add_systems(
            Update,
            (dress.run_if(are_loaded), hide_the_unseen, tilt, ground).chain(),
        );
}

pub fn shown_if(is_shown: bool) -> Visibility {
    if is_shown {
        Visibility::Inherited
    } else {
        Visibility::Hidden
    }
}

/// On the scene of a figure, or of the arms in front of the camera.
#[derive(Component)]
pub struct Stoker {
    pub casts_shadow: bool,
}

/// Adds the montages, which the figure and the arms both have.
pub fn with_montages(animator: Animator, art: &Art, file: File) -> Animator {
    let names = ["Fire", "Blast", "Draw", "Reload", "Load", "Throw", "Signal"];
    let montages = names
        .map(|name| MontageClip::new(format!("GameplayCue.Montage.{name}"), art.clip(file, name)));
    montages.into_iter().fold(animator, Animator::montage)
}

fn animator(art: &Art) -> Animator {
    let gait =
        |name, right, forward| Gait::new(art.clip(File::Figure, name)).moving(vec2(right, forward));
    let creeping = [(0.0, 3.0), (0.0, -3.0), (3.0, 0.0), (-3.0, 0.0)]
        .map(|(right, forward)| gait("Creep", right, forward));
    let crouching = creeping
        .into_iter()
        .chain([gait("Crouch", 0.0, 0.0)])
        .map(|it| it.with_tag("State.Crouched"));
    let upright = [
        gait("Idle", 0.0, 0.0),
        gait("Run", 0.0, 5.5),
        gait("Back", 0.0, -5.5),
        gait("Left", -5.5, 0.0),
        gait("Right", 5.5, 0.0),
        gait("Fall", 0.0, 0.0).with_tag("State.Falling"),
    ];
    let walking = crouching
        .chain(upright)
        .fold(Animator::default(), Animator::gait);
    with_montages(walking.upper_body("Arms"), art, File::Figure)
}

type Undressed = (Or<(With<Body>, With<Ghost>)>, Without<Visibility>);

fn dress(
    bodies: Query<(Entity, Option<&Ghost>), Undressed>,
    (actors, content, art, liveries): (Actors, Res<GameContent>, Art, Res<Liveries>),
    mut commands: Commands,
) {
    for (entity, ghost) in &bodies {
        let archetype = match ghost {
            Some(ghost) => ghost.actor().and_then(|it| it.archetype()),
            None => actors.get(entity).and_then(|it| it.archetype()),
        };
        let Some(archetype) = archetype else { continue };
        let mut body = commands.entity(entity);
        body.try_insert(Visibility::Hidden)
            .try_insert_if_new(Transform::default());
        match content.body_size(archetype) {
            Some(size) => body.with_child((
                Livery::Field,
                Mesh3d(liveries.cube.clone()),
                Transform::from_scale(size.to_vec3().zyx()),
                NotShadowCaster,
            )),
            None => body.with_child((
                Stoker { casts_shadow: true },
                Grounded,
                art.scene(File::Figure, "Figure"),
                animator(&art),
            )),
        };
    }
}

/// Gives the nodes of a scene that has just been spawned their jobs, by their names.
fn fit_out(
    ready: On<WorldInstanceReady>,
    (stokers, children): (Query<&Stoker>, Query<&Children>),
    nodes: Query<(Entity, &Name, Option<&GltfMaterialName>)>,
    content: Res<GameContent>,
    mut commands: Commands,
) {
    let Ok(stoker) = stokers.get(ready.entity) else {
        return;
    };
    for (entity, name, material) in nodes.iter_many(children.iter_descendants(ready.entity)) {
        let mut node = commands.entity(entity);
        let part = PARTS.iter().find(|part| part.0 == name.as_str());
        if let Some(Ok(tag)) = part.map(|part| content.find(part.1)) {
            node.insert((WatchTag(tag), Visibility::Hidden));
        }
        match (name.as_str(), material.map(|it| it.0.as_str())) {
            ("Aim", _) => _ = node.insert(Tilted),
            ("Muzzle", _) => _ = node.insert(Muzzle),
            (_, Some("Paint")) => _ = node.insert(Livery::Paint),
            (_, Some("Lamp")) => _ = node.insert(Livery::Lamp),
            _ => {}
        }
        if !stoker.casts_shadow {
            node.insert((NotShadowCaster, NotShadowReceiver));
        }
    }
}

fn show_part(held: On<ReadingChanged<WatchTag>>, mut parts: Query<&mut Visibility>) {
    if let Ok(mut visibility) = parts.get_mut(held.entity) {
        *visibility = shown_if(held.value == Some(true));
    }
}

type Movable = (Or<(With<Body>, With<Ghost>)>, Without<Area>);

/// The kill cam shows ghosts in place of the live. Nobody sees a figure from inside: their own, or one that they walk through.
fn hide_the_unseen(
    mut bodies: Query<(Entity, &Transform, &mut Visibility, Has<Ghost>), Movable>,
    camera: Single<(&FirstPersonView, &Transform)>,
    kill_cam: Res<KillCam>,
) {
    const FIGURE: Vec3 = vec3(0.5, 1.0, 0.5);
    let (view, eye) = (camera.0, camera.1.translation);
    for (entity, place, mut visibility, is_ghost) in &mut bodies {
        let is_inside =
            view.pawn() == Some(entity) || (eye - place.translation).abs().cmplt(FIGURE).all();
        visibility.set_if_neq(shown_if(is_ghost == kill_cam.is_playing() && !is_inside));
    }
}

/// Points up and down as its body does. A body's own `Transform` only turns.
#[derive(Component)]
pub struct Tilted;

impl WidgetController for Tilted {
    type Value = f32;

    fn read(&self, model: &Model) -> Option<f32> {
        Some(ops::asin(model.body()?.facing.y.clamp(-1.0, 1.0)))
    }
}

fn tilt(mut nodes: Query<(&Reading<Tilted>, &mut Transform), Changed<Reading<Tilted>>>) {
    for (pitch, mut transform) in &mut nodes {
        transform.rotation = Quat::from_rotation_x(pitch.get().copied().unwrap_or(0.0));
    }
}

/// Keeps a model's origin at the feet of its body, whose own is its centre in any stance.
#[derive(Component)]
struct Grounded;

impl WidgetController for Grounded {
    type Value = f32;

    fn read(&self, model: &Model) -> Option<f32> {
        model
            .content()
            .body_height(model.actor()?.archetype()?, model.body()?.stance)
    }
}

fn ground(mut models: Query<(&Reading<Grounded>, &mut Transform), Changed<Reading<Grounded>>>) {
    for (height, mut transform) in &mut models {
        transform.translation.y = height.get().map_or(0.0, |height| -height / 2.0);
    }
}

/// A surface that has its team's colour.
#[derive(Component, Clone, Copy, PartialEq)]
enum Livery {
    Paint,
    Lamp,
    Field,
}

#[derive(Resource)]
struct Liveries {
    cube: Handle<Mesh>,
    /// By team, and then by [`Livery`].
    materials: [[Handle<StandardMaterial>; 3]; 2],
}

impl FromWorld for Liveries {
    fn from_world(world: &mut World) -> Self {
        let materials = [Team(1), Team(2)].map(team_colour).map(|colour| {
            let paint = StandardMaterial {
                base_color: colour.darker(0.08),
                perceptual_roughness: 0.45,
                ..default()
            };
            let lamp = StandardMaterial {
                base_color: colour.lighter(0.25),
                unlit: true,
                ..default()
            };
            let field = StandardMaterial {
                base_color: colour.with_alpha(0.35),
                unlit: true,
                alpha_mode: AlphaMode::Add,
                ..default()
            };
            [paint, lamp, field].map(|material| world.add_asset(material))
        });
        Self {
            cube: world.add_asset(Cuboid::default()),
            materials,
        }
    }
}

impl WidgetController for Livery {
    type Value = Handle<StandardMaterial>;

    fn read(&self, model: &Model) -> Option<Self::Value> {
        let team = usize::from(model.actor()?.team() == Some(Team(2)));
        Some(model.world().resource::<Liveries>().materials[team][*self as usize].clone())
    }
}

fn paint(livery: On<ReadingChanged<Livery>>, mut commands: Commands) {
    if let Some(material) = livery.value.clone() {
        commands
            .entity(livery.entity)
            .try_insert(MeshMaterial3d(material));
    }
}
