use crate::game::*;

fn view(app: &mut App) -> Vec3 {
    let (entity, _) = app.all::<SpectatorView>().pop().unwrap();
    app.world().get::<Transform>(entity).unwrap().translation
}

fn followed(app: &mut App) -> Option<PlayerId> {
    app.all::<Controller>().pop().unwrap().1.following()
}

#[test]
fn a_spectator_sees_what_is_near_the_player_whom_they_follow() {
    let mut game = Match::new(1, "spectator_view = 'Chase'", dedicated("Duel"), |app| {
        let mut settings = app.world_mut().resource_mut::<NetSettings>();
        settings.relevancy_radius = Some(5.0);
    });
    let (_, bo) = (game.join("Ana"), game.join("Bo"));
    let eye = game.join("Eye?spectator");
    game.wait(0.5);
    assert_eq!(
        game.client(eye).all::<SpectatorView>()[0].1.name(),
        Some("Chase")
    );
    assert_eq!(view(game.client(eye)).x, 100.0);
    assert_eq!(game.client(eye).position("Bo"), None);

    game.client(eye).ask(PlayerRequest::FollowNext);
    game.wait(0.5);
    assert_eq!(view(game.client(eye)).x, 110.0);
    assert_eq!(game.client(eye).position("Ana"), None);

    game.leave(bo);
    game.wait(0.5);
    assert_eq!(view(game.client(eye)).x, 100.0);
}

#[test]
fn a_spectator_cannot_act_even_with_an_ability_that_needs_no_body() {
    let pray = "[abilities.Pray]\ninput = 'Pray'\nneeds_avatar = false\ncost = { Mana = 5 }\nsteps = ['commit']";
    let mut game = Match::dedicated(pray);
    let eye = game.join("Eye?spectator");
    let (player, pray) = (game.server().entity("Eye"), game.server().id("Pray"));
    let mut entity = game.server().world_mut().entity_mut(player);
    entity.with_actor(move |mut actor| actor.grant(pray));
    game.wait(0.5);
    game.client(eye).tap("Pray");
    game.wait(0.5);
    assert_eq!(game.server().value("Eye", "Mana"), 100.0);
    assert_eq!(game.server().match_state(), MatchState::WaitingToStart);

    game.client(eye).ask(PlayerRequest::Spectate(false));
    game.wait(0.5);
    game.client(eye).tap("Pray");
    game.wait(0.5);
    assert_eq!(game.server().value("Eye", "Mana"), 95.0);
    assert_eq!(game.client(eye).count::<SpectatorView>(), 0);
}

#[test]
fn changing_between_playing_and_watching_needs_room() {
    let mut game = Match::dedicated("max_players = 1");
    let (ana, eye) = (game.join("Ana"), game.join("Eye?spectator"));
    game.client(eye).ask(PlayerRequest::Spectate(false));
    game.wait(0.5);
    assert_eq!(
        game.server().player("Eye").status(),
        PlayerStatus::Spectating
    );

    game.client(ana).ask(PlayerRequest::Spectate(true));
    game.wait(0.5);
    game.client(eye).ask(PlayerRequest::Spectate(false));
    game.wait(0.5);
    assert_eq!(game.server().position("Ana"), None);
    assert_eq!(game.server().player("Eye").status(), PlayerStatus::Playing);
}

#[test]
fn the_dead_may_follow_only_their_own_team() {
    let mut game = Match::dedicated("teams = 2\nrespawn_delay = 2");
    let [ana, _, _] = ["Ana", "Foe", "Friend"].map(|name| game.join(name));
    let [foe, friend] = ["Foe", "Friend"].map(|name| game.server().player(name).id());
    game.server().kill("Ana");
    game.client(ana).ask(PlayerRequest::Follow(foe));
    game.wait(0.5);
    assert_eq!(followed(game.client(ana)), None);

    game.client(ana).ask(PlayerRequest::FollowNext);
    game.wait(0.5);
    assert_eq!(followed(game.client(ana)), Some(friend));
    game.wait(1.5);
    assert_eq!(followed(game.client(ana)), None);
}

#[test]
fn watching_for_a_moment_costs_a_respawn_delay() {
    let mut game = Match::dedicated("respawn_delay = 2");
    let ana = game.join("Ana");
    for spectate in [true, false] {
        game.client(ana).ask(PlayerRequest::Spectate(spectate));
        game.wait(0.5);
    }
    assert_eq!(game.server().position("Ana"), None);
    game.wait(1.5);
    assert!(game.server().position("Ana").is_some());
}
