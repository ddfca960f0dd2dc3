//! Typed calls, and the server's check of who makes them.

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use serde::{Deserialize, Serialize};

use crate::game::{Game, *};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Say(pub String);

pub fn chatty_game() -> Game {
    Game::with(|app| {
        app.add_server_rpc::<Say>()
            .add_client_rpc::<Say>()
            .add_plugins((listen::<FromOwner<Say>>, listen::<FromServer<Say>>));
    })
}

pub fn say(world: &mut World, actor: ActorId, text: &str) {
    let actor = world.actor(actor).avatar().unwrap();
    let call = Say(text.to_owned());
    world.write_message(ToServer::new(actor, call));
}

fn heard_on_server(game: &mut Game) -> Vec<(ActorId, String)> {
    let world = &*game.host();
    let named = |it: &FromOwner<Say>| {
        (
            ActorRef::of(world, it.actor).unwrap().id(),
            it.call.0.clone(),
        )
    };
    world.heard().iter().map(named).collect()
}

#[test]
fn calls_arrive_once_and_in_order_on_a_bad_link() {
    let mut game = chatty_game();
    let player = game.player(lag(100));
    game.set_faults(
        player.client,
        lag(100).jitter(ms(100)).loss(0.25).duplication(0.25),
    );
    let sent: Vec<_> = (0..40)
        .map(|number| (player.id, number.to_string()))
        .collect();
    for (actor, text) in &sent {
        say(game.at(player), *actor, text);
        game.wait(30);
    }
    game.settle();
    assert_eq!(heard_on_server(&mut game), sent);
}

#[test]
fn a_call_about_another_players_actor_is_dropped() {
    let mut game = chatty_game();
    let host = game
        .host()
        .spawn_actor("Hero", (pawn(Vec3::X), LocalPlayer));
    let (liar, victim) = (game.player(lag(0)), game.player(lag(0)));
    say(game.at(liar), victim.id, "I resign");
    say(game.at(liar), host, "so do I");
    say(game.host(), victim.id, "nor may the host");
    say(game.host(), host, "good game");
    game.wait(500);
    assert_eq!(heard_on_server(&mut game), [(host, "good game".to_owned())]);
}

#[test]
fn the_server_calls_an_owner_or_everyone() {
    let mut game = chatty_game();
    let (owner, other) = (game.player(lag(50)), game.player(lag(50)));
    let actor = game.host().actor(owner.id).entity();
    let call = Say("private".to_owned());
    game.host().write_message(ToOwner::new(actor, call));
    game.host()
        .write_message(ToAll::new(Say("public".repeat(1000))));
    game.wait(500);

    let lengths = |world: &World| -> Vec<usize> {
        world
            .heard::<FromServer<Say>>()
            .iter()
            .map(|it| it.call.0.len())
            .collect()
    };
    assert_eq!(lengths(game.at(owner)), [7, 6000]);
    assert_eq!(lengths(game.at(other)), [6000]);
    assert_eq!(lengths(game.host()), [6000]);
}
