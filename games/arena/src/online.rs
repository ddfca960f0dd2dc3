//! All that the arena needs to be played over a network.

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use bevy_gasworks::testing::ObserveAppExt;

use crate::game::{Kill, Player, Rules, Score, new_player};

const NAME_OPTION: &str = "name=";

/// Lets an app that has the [`ArenaPlugin`](crate::game::ArenaPlugin) be a server or a client.
///
/// Clients read the deaths of players as `FromServer<Kill>`.
pub fn plugin(app: &mut App) {
    app.add_plugins(NetPlugin::new(concat!("arena ", env!("CARGO_PKG_VERSION"))))
        .replicate::<Player>()
        .replicate::<Score>()
        .observe_replicated::<Player>()
        .observe_replicated::<Score>()
        .add_client_rpc::<Kill>()
        .add_systems(
            Update,
            (welcome, see_off, announce).chain().run_if(has_authority),
        );
}

/// What a client says to be known by `name`.
pub fn join_as(name: &str) -> Join {
    Join::default().options(format!("{NAME_OPTION}{name}"))
}

fn welcome(
    mut joined: MessageReader<PlayerJoined>,
    logins: Query<(Entity, &Login)>,
    rules: Res<Rules>,
    mut commands: Commands,
) {
    for (connection, login) in logins.iter_many(joined.read().map(|joined| joined.connection)) {
        let name = login
            .options()
            .strip_prefix(NAME_OPTION)
            .unwrap_or_default();
        commands.spawn((new_player(&rules, name), OwnedBy(connection), Replicated));
    }
}

fn see_off(mut left: MessageReader<PlayerLeft>, mut commands: Commands) {
    for player in left.read().filter_map(|left| left.actor) {
        commands.entity(player).try_despawn();
    }
}

fn announce(mut kills: MessageReader<Kill>, mut feed: MessageWriter<ToAll<Kill>>) {
    feed.write_batch(
        kills
            .read()
            .filter(|kill| kill.of_player)
            .cloned()
            .map(ToAll),
    );
}
