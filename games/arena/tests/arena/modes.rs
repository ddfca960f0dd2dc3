//! The lobby, the two modes, and the way from each to the next.

use std::time::Duration;

use arena::game::{Bot, ControlPoint, Layout};
use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use bevy_gasworks::testing::{ClientHandle, Harness};
use gasworks_shell::matches::{Choose, Leader, Score, Setup, Skill, Winner};
use gasworks_shell::{SamplePlugin, online};

use crate::solo::{Solo, rules};

fn is_over(solo: &mut Solo) -> bool {
    solo.state().match_state() == MatchState::WaitingPostMatch
}

fn is_at(map: &str) -> impl Fn(&mut Solo) -> bool {
    move |solo| GameState::of(solo.app.world()).is_some_and(|state| state.map() == map)
}

/// Two players who stand still and can move.
fn face_off(url: &str) -> (Solo, Entity, Entity) {
    let mut solo = Solo::open(&format!("{url}?bots=2"));
    solo.clear_monsters();
    solo.lull_bots();
    solo.wait(2.0);
    let (hero, rival) = (solo.hero, solo.bots()[0]);
    (solo, hero, rival)
}

#[test]
fn a_deathmatch_is_won_by_kills_and_leads_to_the_lobby_and_the_next_map() {
    let (mut solo, hero, rival) = face_off("DM-Yard?score_limit=1");
    solo.put(hero, -12.0, -15.0);
    solo.put(rival, -8.0, -15.0);
    solo.controls().set_aim(Vec3::X.to_vector());
    solo.set(rival, "Health", 1.0);
    solo.hold("Bolt", 0.5);
    assert!(is_over(&mut solo));
    assert_eq!(solo.shared(), Some(Winner::Player("Hero".into())));

    solo.wait_until(9.0, is_at("Lobby"));
    let next: Setup = solo.shared().unwrap();
    assert_eq!(
        (&*next.map, next.bots, next.score_limit),
        ("DM-Foundry", 2, Some(1))
    );
    assert!(solo.bots().is_empty());
    solo.wait(5.0);
    assert_eq!(solo.state().match_state(), MatchState::WaitingToStart);

    solo.app
        .world_mut()
        .write_message(PlayerRequest::ReadyToStart(true));
    solo.wait_until(4.0, is_at("DM-Foundry"));
    solo.wait(0.5);
    assert_eq!((solo.score(hero), solo.bots().len()), (Score::default(), 1));
    assert_eq!(solo.app.world().resource::<Layout>().floor.width(), 44.0);
}

#[test]
fn time_ends_a_level_match_in_a_draw() {
    let (mut solo, ..) = face_off("DM-Yard?time_limit=5");
    let rest = solo.wait_until(5.0, is_over);
    assert!((2.5..3.0).contains(&rest), "{rest}");
    assert_eq!(solo.shared(), Some(Winner::Draw));
}

#[test]
fn a_new_pawn_is_shielded() {
    let (mut solo, hero, rival) = face_off("DM-Yard");
    solo.game(|game| game.restart_player(rival));
    solo.put(hero, -12.0, -15.0);
    solo.put(rival, -8.0, -15.0);
    solo.controls().set_aim(Vec3::X.to_vector());
    solo.hold("Bolt", 1.4);
    assert_eq!(solo.value(rival, "Health"), 100.0);
    solo.hold("Bolt", 0.5);
    assert!(solo.value(rival, "Health") < 100.0);
}

#[test]
fn the_point_is_taken_alone_and_scores_while_no_enemy_is_on_it() {
    let (mut solo, hero, rival) = face_off("CP-Pumphouse?score_limit=6");
    let [us, them] = [hero, rival].map(|player| solo.actor(player).team().unwrap());
    assert!(solo.body(hero).position.x * solo.body(rival).position.x < 0.0);
    let point = |solo: &mut Solo| solo.shared::<ControlPoint>().unwrap();

    solo.put(hero, -2.0, 0.0);
    solo.wait(2.0);
    assert_eq!(
        (point(&mut solo).taker, point(&mut solo).percent),
        (Some(us), 50)
    );
    solo.wait(5.5);
    assert_eq!(
        (point(&mut solo).owner, solo.state().team_score(us)),
        (Some(us), 3)
    );

    solo.put(rival, 2.0, 0.0);
    solo.wait(10.0);
    assert!(point(&mut solo).contested);
    assert_eq!(
        (point(&mut solo).taker, solo.state().team_score(us)),
        (None, 3)
    );

    solo.put(hero, -9.0, 0.0);
    solo.wait_until(10.5, is_over);
    assert_eq!(
        (solo.shared(), solo.state().team_score(us)),
        (Some(Winner::Team(them)), 3)
    );
}

#[test]
fn the_menu_has_no_map() {
    let mut solo = Solo::open("DM-Foundry");
    solo.app.world_mut().return_to_menu();
    solo.wait(0.5);
    assert!(!solo.app.world().contains_resource::<Layout>());
    assert_eq!((solo.count::<Body>(), solo.count::<PlayerState>()), (0, 0));
}

pub fn serve(url: &str) -> Harness {
    let rules = rules();
    let mut game = Harness::new(1, move |app| {
        let rules = rules.clone();
        app.add_plugins(SamplePlugin {
            rules,
            seed: Some(1),
        });
    });
    game.server()
        .insert_resource(Dedicated)
        .world_mut()
        .server_travel(url);
    game
}

fn join(game: &mut Harness, name: &str) -> ClientHandle {
    let faults = Faults::default().round_trip(Duration::from_millis(100));
    let client = game.join(online::join_as(name), faults);
    game.run_for(Duration::from_millis(1500));
    client
}

fn each<C: Component + Clone>(app: &mut App) -> Vec<C> {
    let world = app.world_mut();
    world.query::<&C>().iter(world).cloned().collect()
}

fn choose(game: &mut Harness, client: ClientHandle, setup: &Setup) {
    let world = game.client(client).world_mut();
    let actor = world
        .query_filtered::<Entity, With<LocalPlayer>>()
        .single(world)
        .unwrap();
    let call = Choose(setup.clone());
    world.write_message(ToServer::new(actor, call));
    game.run_for(Duration::from_millis(500));
}

#[test]
fn only_the_leader_chooses_and_only_what_is_offered() {
    let mut game = serve("Lobby");
    let [ana, ben] = ["Ana", "Ben"].map(|name| join(&mut game, name));
    let wish = Setup {
        skill: Skill::Easy,
        ..rules().offer.setup_for("CP-Pumphouse")
    };
    choose(&mut game, ben, &wish);
    choose(&mut game, ana, &rules().offer.setup_for("Lobby"));
    choose(
        &mut game,
        ana,
        &Setup {
            bots: 200,
            ..wish.clone()
        },
    );
    assert_eq!(each::<Setup>(game.client(ben)), [rules().offer.setup()]);

    game.leave(ana);
    game.run_for(Duration::from_millis(500));
    choose(&mut game, ben, &wish);
    assert_eq!(each::<Setup>(game.client(ben)), [wish]);

    game.client(ben).insert_resource(Bot::new(1));
    game.run_for(Duration::from_secs(8));
    let state = GameState::of(game.client(ben).world()).unwrap();
    assert_eq!(
        (state.map(), state.mode()),
        ("CP-Pumphouse", "ControlPoint")
    );
    assert!(each::<Leader>(game.client(ben)).is_empty());
    game.assert_converged();
}

fn people(game: &mut Harness) -> Vec<PlayerState> {
    let mut players = each::<PlayerState>(game.server());
    players.retain(|it| !it.is_bot());
    players
}

/// Joins several at the same moment.
fn join_together(game: &mut Harness, count: usize) -> Vec<ClientHandle> {
    let knock = |_| game.join(online::join_as("Ana"), Faults::default());
    let clients = (0..count).map(knock).collect();
    game.run_for(Duration::from_millis(500));
    clients
}

#[test]
fn bots_do_not_fill_the_server_around_the_seats_of_those_who_have_dropped() {
    let mut game = serve("DM-Yard?bots=12");
    game.server()
        .world_mut()
        .resource_mut::<NetSettings>()
        .timeout = Duration::from_secs(1);
    for client in join_together(&mut game, 4) {
        game.set_faults(client, Faults::default().loss(1.0));
        game.leave(client);
    }
    game.run_for(Duration::from_secs(2));
    let is_away = |it: &PlayerState| it.status() == PlayerStatus::Away;
    assert!(people(&mut game).iter().all(is_away));
    assert_eq!(each::<PlayerState>(game.server()).len(), 4 + 11);

    join_together(&mut game, 3);
    assert_eq!(people(&mut game).len(), 4 + 3);
}

#[test]
fn bots_make_way_for_a_crowd_that_comes_at_once() {
    let mut game = serve("DM-Yard?bots=12");
    game.run_for(Duration::from_millis(500));
    join_together(&mut game, 6);
    assert_eq!(people(&mut game).len(), 6);
    assert_eq!(each::<PlayerState>(game.server()).len(), 12);
}

#[test]
fn people_who_replace_bots_are_spread_over_both_teams() {
    for bots in [5, 8] {
        let mut game = serve(&format!("CP-Pumphouse?bots={bots}"));
        game.run_for(Duration::from_millis(500));
        let lead = |players: Vec<PlayerState>| {
            let first = players.iter().filter(|it| it.team() == Some(Team(1)));
            (2 * first.count()).abs_diff(players.len())
        };
        for joined in 1..=4 {
            join_together(&mut game, 1);
            assert_eq!(lead(people(&mut game)), joined % 2);
            assert_eq!(lead(each(game.server())), bots % 2);
        }
    }
}

#[test]
fn bots_make_way_for_people_and_keep_the_teams_even() {
    let mut game = serve("CP-Pumphouse?bots=4");
    let roll_call = |game: &mut Harness| {
        let players = each::<PlayerState>(game.server());
        let on = |team| {
            players
                .iter()
                .filter(|it| it.team() == Some(Team(team)))
                .count()
        };
        (
            players.iter().filter(|it| it.is_bot()).count(),
            on(1),
            on(2),
        )
    };
    let ana = join(&mut game, "Ana");
    assert_eq!(roll_call(&mut game), (3, 2, 2));
    join(&mut game, "Ben");
    assert_eq!(roll_call(&mut game), (2, 2, 2));
    game.leave(ana);
    game.run_for(Duration::from_secs(1));
    assert_eq!(roll_call(&mut game), (3, 2, 2));
}
