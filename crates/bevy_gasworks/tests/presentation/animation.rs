//! Montages on Bevy's animation. Each clip puts the bones at a place that tells which it is, and how far it has come.

use bevy::animation::{AnimatedBy, AnimationTargetId, animated_field};
use bevy::prelude::*;
use bevy_gasworks::animation::{Animator, Gait, MontageClip};
use bevy_gasworks::prelude::*;
use bevy_gasworks::testing::{ClientHandle, Harness};

use crate::game::{Machine, ms};
use crate::range::{add_range, controls, find, press};

const BONES: [&str; 2] = ["Leg", "Spine"];
const IDLE: f32 = 1.0;
const RUN: f32 = 2.0;
const CROUCH: f32 = 3.0;
const WAVE: f32 = 10.0;
const ROLL: f32 = 20.0;

/// Over its half a second, y is `mark`, and x goes from 0 to 1.
fn clip(world: &mut World, mark: f32) -> Handle<AnimationClip> {
    let mut clip = AnimationClip::default();
    for bone in BONES {
        let keys =
            AnimatableKeyframeCurve::new([(0.0, Vec3::Y * mark), (0.5, vec3(1.0, mark, 0.0))]);
        let curve = AnimatableCurve::new(animated_field!(Transform::translation), keys.unwrap());
        clip.add_curve_to_target(AnimationTargetId::from_name(&Name::new(bone)), curve);
    }
    world.add_asset(clip)
}

fn setup(app: &mut App) {
    add_range(app, 60);
    app.add_plugins((
        NetPlugin::new("test"),
        GameModePlugin::default().dedicated(),
        AnimationPlugin,
    ));
    let [idle, run, crouch, wave, roll] =
        [IDLE, RUN, CROUCH, WAVE, ROLL].map(|it| clip(app.world_mut(), it));
    let animator = Animator::default()
        .gait(Gait::new(idle))
        .gait(Gait::new(run).moving(Vec2::Y * 5.0))
        .gait(Gait::new(crouch).with_tag("State.Crouched"))
        .upper_body("Spine")
        .montage(MontageClip::new("GameplayCue.Montage.Roll", roll).whole_body())
        .montage(MontageClip::new("GameplayCue.Montage", wave));
    app.add_observer(move |add: On<Add, AvatarOf>, mut commands: Commands| {
        let model = commands
            .spawn((
                animator.clone(),
                AnimationPlayer::default(),
                ChildOf(add.entity),
            ))
            .id();
        for name in BONES.map(Name::new) {
            let target = AnimationTargetId::from_name(&name);
            commands.spawn((
                name,
                target,
                AnimatedBy(model),
                Transform::default(),
                ChildOf(model),
            ));
        }
    });
}

struct Stage {
    game: Harness,
    owner: ClientHandle,
    actor: ActorId,
}

impl Stage {
    fn new() -> Self {
        let mut game = Harness::new(1, setup);
        game.server().world_mut().server_travel("Range");
        let owner = join(&mut game);
        let actor = ActorRef::local(game.client(owner).world()).unwrap().id();
        game.force_rollback(owner);
        Self { game, owner, actor }
    }

    fn press(&mut self, input: &str, then_wait: u64) {
        press(self.game.client(self.owner), input);
        self.game.run_for(ms(then_wait));
    }

    /// The places of the owner's leg and spine, on a client.
    fn bones(&mut self, client: ClientHandle) -> [Vec3; 2] {
        let world = self.game.client(client).world();
        let pawn = ActorRef::find(world, self.actor).unwrap().avatar().unwrap();
        let bones = world
            .get::<Children>(world.get::<Children>(pawn).unwrap()[0])
            .unwrap();
        [0, 1].map(|index| world.get::<Transform>(bones[index]).unwrap().translation)
    }

    fn marks(&mut self, client: ClientHandle) -> [f32; 2] {
        self.bones(client).map(|it| (it.y * 100.0).round() / 100.0)
    }
}

fn join(game: &mut Harness) -> ClientHandle {
    let client = game.join(Join::default(), Faults::default().round_trip(ms(200)));
    game.run_for(ms(2000));
    client
}

#[test]
fn a_montage_plays_over_the_walk_at_its_rate_for_the_owner_and_a_late_joiner() {
    let mut stage = Stage::new();
    let owner = stage.owner;
    assert_eq!(stage.marks(owner), [IDLE, IDLE]);
    controls(stage.game.client(owner)).set_movement(Vec3::X.to_vector());
    stage.press("Wave", 1000);
    assert_eq!(stage.marks(owner), [RUN, WAVE]);
    assert!((stage.bones(owner)[1].x - 0.25).abs() < 0.01);

    let late = join(&mut stage.game);
    assert_eq!(stage.marks(late), [RUN, WAVE]);
    // The owner is ahead of the server, and all others are shown behind it.
    let behind = (0.75 - stage.bones(late)[1].x) * 4.0;
    assert!((0.2..0.5).contains(&behind), "{behind}");
    stage.press("Crouch", 1800);
    assert_eq!([owner, late].map(|it| stage.marks(it)), [[CROUCH; 2]; 2]);
}

#[test]
fn another_montage_takes_over_through_a_fade() {
    let mut stage = Stage::new();
    let (owner, other) = (stage.owner, join(&mut stage.game));
    stage.press("Wave", 1000);
    stage.press("Roll", 67);
    let [leg, spine] = stage.marks(owner);
    assert!(
        IDLE < leg && leg < ROLL && WAVE < spine && spine < ROLL,
        "{leg} {spine}"
    );
    stage.game.run_for(ms(700));
    assert_eq!([owner, other].map(|it| stage.marks(it)), [[ROLL; 2]; 2]);
    stage.game.run_for(ms(1000));
    assert_eq!([owner, other].map(|it| stage.marks(it)), [[IDLE; 2]; 2]);
}

#[test]
fn a_montage_that_the_server_refuses_fades_out_again() {
    let mut stage = Stage::new();
    let (owner, server) = (stage.owner, stage.game.server());
    let (player, stun) = (
        ActorRef::find(server.world(), stage.actor)
            .unwrap()
            .entity(),
        find(server, "Stun"),
    );
    server.change(player, |mut it| it.apply(stun));
    stage.press("Wave", 84);
    assert!(stage.marks(owner)[1] > 5.0);
    stage.game.run_for(ms(400));
    assert_eq!(stage.marks(owner), [IDLE, IDLE]);
}
