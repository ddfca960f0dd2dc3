use bevy_gasworks::gasworks::Spot;

use crate::game::*;

/// Case U10.
#[test]
fn two_players_who_spawn_on_one_tick_get_different_starts() {
    let mut game = Match::new(1, "min_players = 2", dedicated("Duel"), |_| {});
    game.join("Ana");
    game.join("Bo");
    let starts = ["Ana", "Bo"].map(|name| game.server().position(name).unwrap().x);
    assert_eq!(starts, [100.0, 110.0]);
}

#[test]
fn the_dead_return_after_the_delay_and_the_killer_scores() {
    let mut game = Match::new(1, "respawn_delay = 2", dedicated("Duel"), |_| {});
    let (ana, bo) = (game.join("Ana"), game.join("Bo"));
    game.server().apply("Wound", "Bo");
    game.wait(0.5);
    game.client(ana).tap("Zap");
    game.until(|it| it.server().position("Bo").is_none());
    let due = game.server().clock().now() + Span::SECOND * 2;

    game.wait(1.0);
    let seen = game.client(bo).player("Bo");
    assert_eq!(
        (seen.status(), seen.respawn_at()),
        (PlayerStatus::Waiting, Some(due))
    );
    assert_eq!(game.client(bo).score("Ana"), 1);
    game.until(|it| it.server().position("Bo").is_some());
    assert_eq!(game.server().clock().now(), due);
    assert_eq!(game.server().value("Bo", "Health"), 100.0);
    game.assert_converged();
}

#[test]
fn nobody_spawns_on_a_map_without_starts() {
    let mut app = alone("", "Menu?game=Test?name=Ana");
    app.run_ticks(10);
    assert_eq!(app.match_state(), MatchState::InProgress);
    assert_eq!(app.player("Ana").status(), PlayerStatus::Waiting);
}

#[derive(Component, Clone)]
struct Tank;

/// Gives each player two lives, in a tank at the last start.
#[derive(Clone, Default)]
struct Tanks {
    spawned: u32,
}

impl GameMode for Tanks {
    fn can_restart(&mut self, _: &mut Game, _: Entity) -> bool {
        self.spawned < 2
    }

    fn choose_start(&mut self, game: &mut Game, _: Entity) -> Option<Spot> {
        game.resource::<bevy_gasworks::CurrentMap>()
            .starts()
            .last()
            .cloned()
    }

    fn spawn_pawn(&mut self, game: &mut Game, _: Entity, start: &Spot) -> Entity {
        let body = Body::new(start.position.to_vec3(), 2.0);
        game.spawn((body, Tank)).id()
    }

    fn player_restarted(&mut self, _: &mut Game, _: Entity, _: Entity) {
        self.spawned += 1;
    }
}

#[test]
fn a_mode_chooses_start_and_pawn_and_is_fresh_on_each_map() {
    let plugin = GameModePlugin::default().open("Duel?name=Ana");
    let mut app = alone_with(content(""), plugin, |app| {
        app.add_game_mode("Test", Tanks::default());
    });
    assert_eq!(app.position("Ana").unwrap().x, 110.0);
    for tanks in [1, 0] {
        app.kill("Ana");
        app.run_ticks(3);
        assert_eq!(app.count::<Tank>(), tanks);
    }

    app.world_mut().server_travel("");
    app.arrive();
    assert_eq!(app.count::<Tank>(), 1);
    assert_eq!(app.value("Ana", "Health"), 100.0);
}

#[test]
fn a_player_can_possess_another_pawn() {
    let mut game = Match::dedicated("");
    let ana = game.join("Ana");
    let (player, speed) = (game.server().entity("Ana"), game.server().id("Speed"));
    let old = game.server().game(|game| {
        let (old, body) = (game.pawn(player).unwrap(), Body::new(Vec3::Z * 7.0, 1.0));
        let cart = game.spawn((body, Mover::new(speed))).id();
        game.possess(player, cart);
        old
    });
    game.client(ana).walk(Vec3::X);
    game.wait(1.0);

    let driven = game.client(ana).position("Ana").unwrap();
    assert!(driven.z == 7.0 && driven.x > 4.0, "{driven}");
    assert_eq!(
        game.server().world().get::<Body>(old).unwrap().position,
        Vec3::ZERO
    );

    game.server().game(|game| game.unpossess(player)).unwrap();
    game.wait(0.5);
    assert_eq!(game.client(ana).position("Ana"), None);
    assert_eq!(game.server().count::<Body>(), 2);
}
