use crate::game::*;

fn hunt(bots: Query<Entity, With<AiController>>, content: Res<GameContent>, mut ai: Ai) -> Result {
    let zap = content.find("Zap")?;
    for bot in &bots {
        if let Some(enemy) = ai.nearest_enemy(bot)
            && ai.usable(bot).contains(&zap)
        {
            ai.activate_at(bot, zap, enemy)?;
        }
    }
    Ok(())
}

fn with_hunters(settings: &str) -> Match {
    Match::new(1, settings, dedicated("Yard"), |app| {
        app.add_systems(TickInput, hunt.run_if(has_authority));
    })
}

#[test]
fn a_bot_is_a_player_who_aims_waits_for_cooldowns_and_scores() {
    let mut game = with_hunters("min_players = 2\nrespawn_delay = 60");
    let ana = game.join("Ana");
    game.server().game(|game| game.add_bot("Rob")).unwrap();
    game.wait(0.5);
    assert_eq!(game.client(ana).value("Ana", "Health"), 40.0);
    game.wait(1.0);

    let app = game.client(ana);
    assert!(app.player("Rob").is_bot() && app.actor("Ana").is_dead());
    assert_eq!((app.score("Rob"), app.count::<Controller>()), (1, 1));
    assert_eq!(game.server().calls_of("post_login"), ["Ana", "Rob"]);
}

#[test]
fn a_bot_waits_out_the_cinematic_and_spares_its_team() {
    for settings in ["cinematic = 60", "teams = 1"] {
        let mut game = with_hunters(settings);
        game.join("Ana");
        game.server().game(|game| game.add_bot("Rob"));
        game.wait(0.5);
        assert_eq!(game.server().value("Ana", "Health"), 100.0);
    }
}

#[test]
fn bots_take_seats_travel_along_and_can_be_removed() {
    let mut app = alone("max_players = 2", "Yard?name=Ana");
    let [rob, none] = app.game(|game| ["Rob", "Bob"].map(|name| game.add_bot(name)));
    assert_eq!(none, None);
    app.world_mut().server_travel("Duel");
    app.arrive();
    assert_eq!(app.position("Rob").unwrap().x, 110.0);

    app.game(|game| game.kick(rob.unwrap(), ""));
    assert_eq!(
        (app.names(), app.count::<AiController>()),
        (vec!["Ana".into()], 0)
    );
}

#[test]
fn an_ai_controller_can_drive_an_actor_that_is_no_player() {
    let chase = |minds: Query<Entity, With<AiController>>, mut ai: Ai| {
        for mind in &minds {
            let prey = ai.nearest_enemy(mind).and_then(|it| ai.position(it));
            ai.move_towards(mind, prey.unwrap());
        }
    };
    let mut app = alone("", "Yard?name=Ana");
    let body = Body::new(Vec3::Z * 5.0, 0.5);
    let ghost = (
        Actor::new(app.id("Ghost")),
        body,
        Mover::new(app.id("Speed")),
    );
    let ghost = app.world_mut().spawn(ghost).id();
    app.world_mut().spawn((AiController, ControllerOf(ghost)));
    app.add_systems(TickInput, chase).run_ticks(60);
    assert!(app.world().get::<Body>(ghost).unwrap().position.length() < 0.5);
}
