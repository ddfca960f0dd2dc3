//! The kill cam, and shots at somebody who has just died.

use bevy::ecs::entity::EntityHashSet;
use bevy_gasworks::cue::{CueEvent, CueHandler};
use bevy_gasworks::testing::ShotLog;
use bevy_gasworks::widget::{Reading, Subject, WatchTag};
use bevy_gasworks::{FirstPersonView, Ghost, KillCam};

use crate::game::*;

/// `Snipe` kills in one shot.
const SETTINGS: &str = r#"
[modes.Duel]
archetype = "Sniper"
pawn = { speed = "Speed" }
respawn_delay = 4
kill_cam = 2

[tags]
"State.Stealth" = { hidden_from = "others" }
"State.Aiming" = ""
"GameplayCue.Shot" = ""

[effects.Cloak]
duration = 100
grants_tags = ["State.Stealth"]

[abilities.Snipe]
input = "Snipe"
grants_tags = ["State.Aiming"]
steps = [
  { wait = 0.5 },
  { target = "ray", range = 100, life = "any" },
  { cue = "GameplayCue.Shot" },
  { apply = ["Wound", "Wound"], to = "targets" },
]

[archetypes.Sniper]
extends = "Hero"
abilities = ["Snipe"]
"#;

/// Whether each shot that a handler has got was the kill cam's, and was viewed.
#[derive(Resource, Default)]
struct Shots(Vec<(bool, bool)>);

fn watch(app: &mut App) {
    let note = |In(it): In<CueEvent>, mut shots: ResMut<Shots>| {
        shots.0.push((it.is_replayed, it.is_viewed))
    };
    let aiming = WatchTag(app.id("State.Aiming"));
    app.add_plugins(PresentationPlugin)
        .init_resource::<Shots>()
        .add_cue_handler("GameplayCue.Shot", CueHandler::system(note));
    app.world_mut()
        .spawn((FirstPersonView::default(), Subject::Viewed, aiming, Root));
    ShotLog::keep(app, "GameplayCue.Shot");
}

/// Ana, the killer, stands at the origin. Bo and Cy stand on other corners of the yard.
fn duel() -> (Match, [ClientHandle; 3]) {
    let mut game = Match::new(1, SETTINGS, dedicated("Yard?game=Duel"), watch);
    let clients = ["Ana", "Bo", "Cy"].map(|name| game.join(name));
    for client in clients {
        game.set_faults(client, lag(250));
    }
    game.wait(4.0);
    (game, clients)
}

/// Has a client keep its aim on somebody, as it sees them.
fn track(game: &mut Match, client: ClientHandle, [own, other]: [&str; 2], ticks: u32) {
    for _ in 0..ticks {
        let app = game.client(client);
        if let Some((from, to)) = app.position(own).zip(app.position(other)) {
            app.input().set_aim((to - from).to_vector());
        }
        game.step();
    }
}

fn is_playing(app: &mut App) -> bool {
    app.world().resource::<KillCam>().is_playing()
}

fn ghost_of(app: &mut App, actor: ActorId) -> Option<Vec3> {
    let mut ghosts = app.all::<Ghost>().into_iter().map(|it| it.1);
    let ghost = ghosts.find(|it| it.actor().is_some_and(|view| view.id() == actor))?;
    Some(ghost.body().position)
}

fn ana_shoots_bo(game: &mut Match, ana: ClientHandle) {
    game.client(ana).tap("Snipe");
    track(game, ana, ["Ana", "Bo"], 45);
}

#[test]
fn the_victim_sees_the_shot_land_through_the_killers_eyes() {
    let (mut game, [ana, bo, cy]) = duel();
    let victim = game.server().actor("Bo").id();
    game.force_rollback(bo);
    game.client(bo).walk(vec3(1.0, 0.0, -1.0));
    track(&mut game, ana, ["Ana", "Bo"], 150);
    ana_shoots_bo(&mut game, ana);
    game.until(|it| is_playing(it.client(bo)));
    assert!(!is_playing(game.client(cy)));
    assert_eq!(game.client(bo).count::<Ghost>(), 3);

    let (mut frames, mut saw_aiming, mut widest_miss) = (0, false, 0.0f32);
    while is_playing(game.client(bo)) {
        let app = game.client(bo);
        let (camera, _) = app.all::<FirstPersonView>().remove(0);
        let eye = *app.world().get::<Transform>(camera).unwrap();
        assert!(eye.translation.length() < 0.01);
        if let Some(seen) = ghost_of(app, victim).filter(|_| frames < 115) {
            widest_miss = widest_miss.max(seen.reject_from(*eye.forward()).length());
        }
        saw_aiming |= app.world().get::<Reading<WatchTag>>(camera).unwrap().get() == Some(&true);
        frames += 1;
        game.step();
    }
    // Bo ran 6 m a second, and Ana saw that over a third of a second late.
    assert!(widest_miss < 0.25, "{widest_miss}");
    assert!(saw_aiming && (148..=152).contains(&frames), "{frames}");
    let app = game.client(bo);
    let replayed = app.world().resource::<Shots>().0.iter().filter(|it| it.0);
    assert_eq!(Vec::from_iter(replayed), [&(true, true)]);
    assert_eq!(app.count::<Ghost>(), 0);
    assert_eq!(game.nondeterminism(bo), None);
}

#[test]
fn a_killer_who_is_hidden_now_is_not_shown() {
    let hide: [fn(&mut Match, ClientHandle); 2] = [
        |game, _| game.server().apply("Cloak", "Ana"),
        |game, bo| {
            let (from, ana) = (game.connection(bo).unwrap(), game.server().entity("Ana"));
            game.server()
                .world_mut()
                .entity_mut(ana)
                .insert(HiddenFrom(EntityHashSet::from_iter([from])));
        },
    ];
    for hide in hide {
        let (mut game, [ana, bo, _]) = duel();
        hide(&mut game, bo);
        ana_shoots_bo(&mut game, ana);
        for _ in 0..120 {
            game.step();
            assert!(!is_playing(game.client(bo)));
        }
        assert!(game.client(bo).actor("Bo").is_dead());
    }
}

#[test]
fn a_host_sees_no_ghost_of_somebody_who_has_hidden_since() {
    let mut game = Match::new(
        1,
        SETTINGS,
        GameModePlugin::default().open("Yard?game=Duel?name=Bo"),
        watch,
    );
    let [ana, _] = ["Ana", "Cy"].map(|name| game.join(name));
    game.wait(3.0);
    let [killer, bystander] = ["Ana", "Cy"].map(|name| game.server().actor(name).id());
    ana_shoots_bo(&mut game, ana);
    game.until(|it| is_playing(it.server()));
    assert!(ghost_of(game.server(), bystander).is_some());
    game.server().apply("Cloak", "Cy");
    game.step();
    assert_eq!(ghost_of(game.server(), bystander), None);
    assert!(ghost_of(game.server(), killer).is_some());
}

#[test]
fn skipping_it_or_a_new_pawn_ends_it() {
    let endings: [fn(&mut Match, ClientHandle); 2] = [
        |game, bo| game.client(bo).world_mut().resource_mut::<KillCam>().skip(),
        |game, _| {
            let bo = game.server().entity("Bo");
            game.server().game(|game| game.restart_player(bo));
        },
    ];
    for end in endings {
        let (mut game, [ana, bo, _]) = duel();
        ana_shoots_bo(&mut game, ana);
        game.until(|it| is_playing(it.client(bo)));
        end(&mut game, bo);
        game.wait(0.5);
        assert!(!is_playing(game.client(bo)));
        assert_eq!(game.client(bo).count::<Ghost>(), 0);
    }
}

#[test]
fn a_shot_stops_at_somebody_who_has_died_unseen_but_not_at_one_who_has_teleported() {
    for (teleports, agreed) in [(false, 1), (true, 0)] {
        let (mut game, [ana, ..]) = duel();
        game.client(ana).tap("Snipe");
        track(&mut game, ana, ["Ana", "Bo"], 30);
        let pawn = game.server().actor("Bo").avatar().unwrap();
        match teleports {
            true => game
                .server()
                .world_mut()
                .get_mut::<Body>(pawn)
                .unwrap()
                .teleport(Vec3::splat(-50.0)),
            false => game.server().kill("Bo"),
        }
        game.wait(1.0);
        let found = game.shot_agreement(ana);
        assert_eq!([found.shots, found.hits, found.hits_agreed], [1, 1, agreed]);
    }
}

#[test]
fn a_shot_of_somebody_who_has_died_unknowing_is_counted_apart() {
    let (mut game, [ana, ..]) = duel();
    game.client(ana).tap("Snipe");
    track(&mut game, ana, ["Ana", "Bo"], 28);
    game.server().kill("Ana");
    game.wait(1.0);
    let found = game.shot_agreement(ana);
    assert_eq!(
        [found.shots, found.shots_after_death, found.hits_after_death],
        [0, 1, 1]
    );
}

#[test]
fn where_a_killer_was_while_hidden_is_not_shown() {
    let (mut game, [ana, bo, _]) = duel();
    game.server().apply("Cloak", "Ana");
    game.wait(1.0);
    let (killer, cloak) = (game.server().entity("Ana"), game.server().id("Cloak"));
    game.server()
        .world_mut()
        .entity_mut(killer)
        .with_actor(move |mut it| it.remove_effect(cloak));
    ana_shoots_bo(&mut game, ana);
    game.until(|it| is_playing(it.client(bo)));
    let frames = (0..).take_while(|_| {
        game.step();
        is_playing(game.client(bo))
    });
    // Under a second has passed since, and the picture stays for half a second more.
    assert!(frames.count() < 90);
}
