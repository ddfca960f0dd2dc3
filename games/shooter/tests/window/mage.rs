//! An [`Animator`] on a character that was rigged elsewhere. `LEVEL_SAMPLES` names the folder with `Mage.glb`,
//! from KayKit Adventurers by Kay Lousberg; by default it is `../shared/levels`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bevy::app::TerminalCtrlCHandlerPlugin;
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::settings::WgpuSettings;
use bevy::time::TimeUpdateStrategy;
use bevy::winit::WinitPlugin;
use bevy_gasworks::animation::{Animator, Gait, MontageClip};
use bevy_gasworks::prelude::*;

const CONTENT: &str = r#"
tags = { "GameplayCue.Cast" = "" }
abilities.Cast = { input = "Cast", steps = [{ montage = "GameplayCue.Cast", length = 2 }] }
archetypes.Mage = { abilities = ["Cast"], body = { radius = 0.4 }, movement = { speed = 5 } }
maps.Field = { starts = [[0, 0]] }
modes.Practice = { archetype = "Mage" }
"#;

fn samples() -> Option<PathBuf> {
    let beside = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/levels");
    let named = std::env::var_os("LEVEL_SAMPLES").map(PathBuf::from);
    named.or(beside.exists().then_some(beside))
}

/// A running mage, with no screen and no renderer.
fn running_mage(folder: &Path) -> App {
    let settings = WgpuSettings {
        backends: None,
        ..default()
    };
    let plugins = DefaultPlugins
        .set(RenderPlugin {
            render_creation: settings.into(),
            ..default()
        })
        .set(AssetPlugin {
            file_path: folder.display().to_string(),
            ..default()
        })
        .disable::<WinitPlugin>()
        .disable::<LogPlugin>()
        .disable::<TerminalCtrlCHandlerPlugin>();
    let mut app = App::new();
    app.add_plugins((
        plugins,
        AbilityPlugin::new(Content::from_toml(CONTENT).unwrap()),
    ))
    .add_plugins((PresentationPlugin, GameModePlugin::default().open("Field")))
    .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(
        20,
    )));
    app.finish();
    app.cleanup();
    let server = app.world().resource::<AssetServer>().clone();
    let file: Handle<Gltf> = server.load("Mage.glb");
    let pawn = loop {
        app.update();
        assert!(!server.load_state(&file).is_failed());
        let pawn = ActorRef::local(app.world()).and_then(|it| it.avatar());
        if let Some(pawn) = pawn.filter(|_| server.is_loaded_with_dependencies(&file)) {
            break pawn;
        }
    };

    let model = app.world().resource::<Assets<Gltf>>().get(&file).unwrap();
    let clip = |name: &str| model.named_animations[name].clone();
    let animator = Animator::default()
        .gait(Gait::new(clip("Idle")))
        .gait(Gait::new(clip("Running_A")).moving(Vec2::Y * 5.0))
        .upper_body("spine")
        .montage(MontageClip::new(
            "GameplayCue.Cast",
            clip("Spellcast_Raise"),
        ));
    let scene = WorldAssetRoot(model.scenes[0].clone());
    app.world_mut().spawn((scene, animator, ChildOf(pawn)));
    frames(&mut app, 10);
    app.world_mut()
        .resource_mut::<LocalInput>()
        .set_movement(Vec3::X.to_vector());
    frames(&mut app, 30);
    app
}

fn frames(app: &mut App, count: u32) {
    (0..count).for_each(|_| app.update());
}

fn turn_of(app: &mut App, bone: &str) -> Quat {
    let mut bones = app.world_mut().query::<(&Name, &Transform)>();
    let found = bones
        .iter(app.world())
        .find(|(name, _)| name.as_str() == bone);
    found.unwrap().1.rotation
}

#[test]
fn a_cast_takes_the_arms_and_leaves_the_legs_running() {
    let Some(folder) = samples() else {
        // Unlike `eprintln!`, this is shown for a test that passes.
        _ = writeln!(
            std::io::stderr(),
            "skipped: there is no Mage.glb; set LEVEL_SAMPLES"
        );
        return;
    };
    let [mut runner, mut caster] = [(); 2].map(|()| running_mage(&folder));
    let cast = caster
        .world()
        .resource::<GameContent>()
        .find("Cast")
        .unwrap();
    caster.world_mut().resource_mut::<LocalInput>().press(cast);
    let leg_at_first = turn_of(&mut caster, "upperleg.l");
    let mut apart_after = |count| {
        frames(&mut runner, count);
        frames(&mut caster, count);
        ["upperarm.r", "upperleg.l"]
            .map(|bone| turn_of(&mut runner, bone).angle_between(turn_of(&mut caster, bone)))
    };
    let during = apart_after(50);
    assert!(during[0] > 0.5 && during[1] < 0.01, "{during:?}");
    let after = apart_after(75);
    assert!(after[0] < 0.01 && after[1] < 0.01, "{after:?}");
    assert!(turn_of(&mut caster, "upperleg.l").angle_between(leg_at_first) > 0.05);
}
