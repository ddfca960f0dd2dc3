//! Characters, hitboxes, lifts, paths and minds, on a predicting client.

use std::time::Duration;

use bevy::prelude::*;
use bevy_gasworks::gasworks::ai::{Journey, Senses};
use bevy_gasworks::gasworks::{Controls, Stance};
use bevy_gasworks::save::{Saved, load_world, save_world};
use bevy_gasworks::testing::{ClientHandle, Harness};
use bevy_gasworks::{GoTo, Mind, MovesWithPlatform, load_map, prelude::*};

const SECOND: Duration = Duration::from_secs(1);

struct Works {
    game: Harness,
    content: Content,
}

impl Works {
    fn new() -> Self {
        let files = Content::builder().toml("levels.toml", include_str!("levels.toml"));
        let content = files.natives(gasworks_physics::natives()).build().unwrap();
        let shared = content.clone();
        let mut game = Harness::new(0, move |app| {
            app.add_plugins((
                AbilityPlugin::new(shared.clone()),
                NetPlugin::new("levels"),
                MapPlugin,
            ));
        });
        open_map(game.server());
        Self { game, content }
    }

    /// Spawns an actor that is its own pawn, with its feet at `place`.
    fn spawn(&mut self, archetype: &str, team: u8, place: [f32; 3]) -> Entity {
        let actor = Actor::new(self.content.find(archetype).unwrap()).with_team(Team(team));
        let pawn = (actor, Body::new(place.into(), 0.4), Saved::default());
        self.game.server().world_mut().spawn(pawn).id()
    }

    fn watch(&mut self) -> ClientHandle {
        let link = Faults::default()
            .round_trip(Duration::from_millis(250))
            .loss(0.05);
        let client = self.game.join(Join::default(), link);
        open_map(self.game.client(client));
        self.game.run_for(4 * SECOND);
        client
    }

    fn join(&mut self, place: [f32; 3]) -> (ClientHandle, Entity) {
        let client = self.watch();
        let (actor, connection) = (
            self.spawn("Soldier", 1, place),
            self.game.connection(client).unwrap(),
        );
        self.game
            .server()
            .world_mut()
            .entity_mut(actor)
            .insert(OwnedBy(connection));
        self.game.run_for(2 * SECOND);
        self.game.force_rollback(client);
        (client, actor)
    }

    fn input(&mut self, client: ClientHandle) -> &mut Controls {
        &mut self
            .game
            .client(client)
            .world_mut()
            .resource_mut::<LocalInput>()
            .into_inner()
            .0
    }

    fn body(&mut self, actor: Entity) -> Body {
        *self.game.server().world().get(actor).unwrap()
    }

    fn value(&mut self, actor: Entity, attribute: &str) -> f32 {
        let abilities: &Abilities = self.game.server().world().get(actor).unwrap();
        abilities
            .value(self.content.find(attribute).unwrap())
            .unwrap()
    }

    /// The only entity on a client that has a `T`.
    fn shown<T: Component>(&mut self, client: ClientHandle) -> (Entity, Body) {
        let world = self.game.client(client).world_mut();
        let (entity, &body) = world
            .query_filtered::<(Entity, &Body), With<T>>()
            .single(world)
            .unwrap();
        (entity, body)
    }

    fn corrections(&mut self, client: ClientHandle) -> u64 {
        self.game.audit(client).corrections.total()
    }

    /// Asserts that what `play` does costs the client no correction.
    fn predicted(&mut self, client: ClientHandle, play: impl FnOnce(&mut Self)) {
        let before = self.corrections(client);
        play(self);
        self.game.run_for(SECOND);
        assert_eq!(self.corrections(client), before);
        assert_eq!(self.game.nondeterminism(client), None);
    }
}

fn open_map(app: &mut App) {
    load_map(app.world_mut(), "Works").unwrap();
    while !app.world().contains_resource::<CurrentMap>() {
        app.update();
    }
}

/// How far a platform is drawn from its starting place.
fn drawn_rise(app: &mut App, index: usize) -> f32 {
    let world = app.world_mut();
    let mut platforms: Vec<_> = world
        .query::<(&MovesWithPlatform, &Transform)>()
        .iter(world)
        .collect();
    platforms.sort_by_key(|(platform, _)| ***platform);
    platforms[index].1.translation.y
}

#[test]
fn a_rider_is_never_corrected_and_others_see_it_stay_on_the_lift() {
    let mut works = Works::new();
    let (rider, actor) = works.join([10.0, 7.0, 0.0]);
    let onlooker = works.watch();
    works.predicted(rider, |works| {
        let mut heights = Vec::new();
        for _ in 0..360 {
            works.game.step();
            let rise = drawn_rise(works.game.client(onlooker), 0);
            let above = works.shown::<Seen>(onlooker).1.position.y - rise;
            assert!(
                (above - 1.116).abs() < 0.02,
                "it is drawn {above} above the lift"
            );
            heights.push(works.body(actor).position.y);
        }
        assert!(heights.iter().any(|&it| it > 7.0) && heights.iter().any(|&it| it < 1.2));
    });
    works.game.assert_converged();
}

#[test]
fn a_door_opens_at_once_for_its_player_and_a_spectator_sees_that() {
    let mut works = Works::new();
    let (client, actor) = works.join([0.0, 0.0, 5.0]);
    let spectator = works.watch();
    works.predicted(client, |works| {
        works.input(client).set_movement(Vec3::Z.to_vector());
        works.game.run_for(SECOND * 3 / 2);
        works.input(client).set_movement(Vec3::ZERO.to_vector());
        assert_eq!(drawn_rise(works.game.client(spectator), 1), 3.0);
    });
    assert!(works.body(actor).position.z > 12.0);
    works.game.assert_converged();
}

#[test]
fn a_head_shot_at_what_the_screen_shows_is_a_head_shot() {
    let mut works = Works::new();
    let (client, shooter) = works.join([0.0, 0.0, -15.0]);
    let target = works.spawn("Soldier", 2, [0.0, 0.0, 0.0]);
    let [shoot, jump, crouch] =
        ["Shoot", "Jump", "Crouch"].map(|it| works.content.find(it).unwrap());
    works.game.run_for(SECOND);
    works.predicted(client, |works| {
        for tick in 0..600 {
            // The target strafes, spins, jumps and crouches.
            let mut input = works
                .game
                .server()
                .world_mut()
                .get_mut::<ActorInput>(target)
                .unwrap();
            input.set_movement((Vec3::X * if tick % 80 < 40 { 1.0 } else { -1.0 }).to_vector());
            input.set_aim(Vec3::X.rotate_y(tick as f32 * 0.07).to_vector());
            input.set_held(jump, tick % 130 == 0);
            input.set_held(crouch, tick % 110 > 60);

            let (eye, seen) = (
                works.shown::<LocalPlayer>(client).1.position,
                works.shown::<Seen>(client).1,
            );
            let height = if seen.stance == Stance::default() {
                0.75
            } else {
                0.5
            };
            let head = seen.position + seen.facing.with_y(0.0).normalize() * 0.3 + Vec3::Y * height;
            works.input(client).set_aim((head - eye).to_vector());
            works.input(client).set_held(shoot, tick % 10 == 0);
            works.game.step();
        }
    });
    let head_shots = works.value(shooter, "HeadShots");
    assert!(head_shots == 60.0, "{head_shots} of 60");
    assert_eq!(works.value(target, "Health"), 10_000.0 - 100.0 * head_shots);
    works.game.assert_converged();
}

#[test]
fn click_to_move_goes_round_a_wall_and_is_predicted() {
    let mut works = Works::new();
    let (client, actor) = works.join([0.0, 0.0, 0.0]);
    let (own, goal) = (
        works.shown::<LocalPlayer>(client).0,
        Vec3::new(-10.0, 0.0, 0.0),
    );
    works.predicted(client, |works| {
        works
            .game
            .client(client)
            .world_mut()
            .entity_mut(own)
            .insert(GoTo::point(goal));
        works.game.run_for(SECOND / 10);
        assert!(works.shown::<LocalPlayer>(client).1.position.x < -0.05);
        assert_eq!(works.body(actor).position.x, 0.0);
        works.game.run_for(4 * SECOND);
    });
    assert_eq!(
        works
            .game
            .client(client)
            .world()
            .get::<GoTo>(own)
            .unwrap()
            .journey(),
        Journey::Arrived
    );
    assert!(works.body(actor).position.xz().distance(goal.xz()) < 0.2);
    works.game.assert_converged();
}

#[test]
fn a_bump_into_another_pawn_is_predicted() {
    let mut works = Works::new();
    bevy_gasworks::with_gameplay(works.game.server().world_mut(), |it| {
        it.set_pawns_block(true)
    });
    works.spawn("Soldier", 2, [3.0, 0.0, 0.0]);
    let (client, actor) = works.join([0.0, 0.0, 0.0]);
    works.predicted(client, |works| {
        works.input(client).set_movement(Vec3::X.to_vector());
        works.game.run_for(SECOND);
    });
    assert!((works.body(actor).position.x - 2.2).abs() < 0.02);
    works.game.assert_converged();
}

#[test]
fn a_monster_is_led_round_a_wall_and_then_fights_by_its_mind() {
    let mut works = Works::new();
    let (_, player) = works.join([0.0, 0.0, 0.0]);
    let ghoul = works.spawn("Ghoul", 2, [-12.0, 0.0, 0.0]);
    works.game.run_for(SECOND);
    assert_eq!(
        works
            .game
            .server()
            .world()
            .get::<Mind>(ghoul)
            .unwrap()
            .enemy(),
        None
    );
    works
        .game
        .server()
        .world_mut()
        .entity_mut(ghoul)
        .insert(GoTo::actor(player, 4.0));
    works.game.run_for(4 * SECOND);
    assert!(
        (works
            .body(ghoul)
            .position
            .distance(works.body(player).position)
            - 4.0)
            .abs()
            < 0.5
    );

    works
        .game
        .server()
        .world_mut()
        .entity_mut(ghoul)
        .remove::<GoTo>();
    works.game.run_for(3 * SECOND);
    assert!(works.value(player, "Health") <= 9_998.0);
    works.game.assert_converged();
}

#[test]
fn a_save_keeps_a_rider_on_its_lift_and_a_monster_at_its_home() {
    let mut works = Works::new();
    works.spawn("Ghoul", 2, [10.0, 7.0, 0.0]);
    works.game.run_for(SECOND * 15 / 2);
    let ghoul = |works: &mut Works| {
        let world = works.game.server().world_mut();
        let (body, mind) = world.query::<(&Body, &Mind)>().single(world).unwrap();
        (
            body.position,
            bevy_gasworks::gasworks::save::SavedMind::of(mind),
        )
    };
    let save = save_world(works.game.server().world_mut()).unwrap();
    works.game.run_for(SECOND);
    let expected = ghoul(&mut works);
    works.game.run_for(SECOND * 2);
    load_world(works.game.server().world_mut(), &save).unwrap();
    works.game.run_for(SECOND);
    let found = ghoul(&mut works);
    assert!(
        expected.0.y > 2.0 && found.0.distance(expected.0) < 0.02,
        "{found:?}, not {expected:?}"
    );
    assert_eq!(found.1, expected.1);
}

#[test]
fn an_ai_perceives_by_range_view_and_sight() {
    let mut works = Works::new();
    let guard = works.spawn("Soldier", 1, [0.0, 0.0, 0.0]);
    let [ahead, behind, _walled, far, _ally] = [
        (2, 5.0, 0.0),
        (2, -3.0, 2.0),
        (2, -8.0, 0.0),
        (2, 15.0, 9.0),
        (1, 2.0, 2.0),
    ]
    .map(|(team, x, z)| works.spawn("Soldier", team, [x, 0.0, z]));
    works.game.run_for(SECOND);
    let mut perceive = |range, view| {
        let look = move |ai: Ai| {
            ai.perceive(guard, Senses { range, view })
                .collect::<Vec<_>>()
        };
        bevy::ecs::system::RunSystemOnce::run_system_once(works.game.server().world_mut(), look)
            .unwrap()
    };
    assert_eq!(perceive(10.0, 90.0), [ahead]);
    assert_eq!(perceive(10.0, 360.0), [behind, ahead]);
    assert_eq!(perceive(30.0, 90.0).last(), Some(&far));
}
