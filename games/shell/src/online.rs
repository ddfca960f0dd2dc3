//! All that the lobby and the score need to work over a network.

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use bevy_gasworks::testing::ObserveAppExt;

use crate::matches::{Choose, Kill, Leader, Score, Setup, Winner};
use bevy_gasworks::{AccountKey, PrivateKey};

/// More characters than a server keeps of a name, and few enough for a URL.
const LONGEST_NAME: usize = 100;

/// Every machine reads the deaths of players as `FromServer<Kill>`.
pub(crate) fn plugin(app: &mut App) {
    app.replicate::<Score>()
        .replicate::<Leader>()
        .replicate::<Setup>()
        .replicate::<Winner>()
        .observe_replicated::<GameState>()
        .observe_replicated::<PlayerState>()
        .observe_replicated::<Score>()
        .add_server_rpc::<Choose>()
        .add_client_rpc::<Kill>()
        .add_systems(Update, (hear_choices, announce).run_if(has_authority));
}

/// `url` for a player who wants to be known by `name`.
pub fn named(url: Url, name: &str) -> Url {
    url.with_option(
        "name",
        String::from_iter(name.trim().chars().take(LONGEST_NAME)),
    )
}

/// What a client says to be known by `name`.
pub fn join_as(name: &str) -> Join {
    Join::default().options(named(Url::of_map(""), name).to_string())
}

/// The same with a new account, which has no hero yet.
pub fn join_as_stranger(name: &str) -> Join {
    join_as(name).account(AccountKey::from_key(&PrivateKey::generate()))
}

fn hear_choices(mut choices: MessageReader<FromOwner<Choose>>, mut commands: Commands) {
    for FromOwner { actor, call, .. } in choices.read().cloned() {
        commands.with_game(move |game| call.decide(game, actor));
    }
}

fn announce(mut kills: MessageReader<Kill>, mut feed: MessageWriter<ToAll<Kill>>) {
    let of_players = kills.read().filter(|kill| kill.of_player);
    feed.write_batch(of_players.cloned().map(ToAll::new));
}
