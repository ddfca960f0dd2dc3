//! A client, which predicts its own walker and interpolates the others.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use arena::commands::bench::TICK;
use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use fastrand::Rng;
use gasworks_shell::commands::machine::ANY_LOOPBACK_PORT;
use lightyear::netcode::Key;
use lightyear::prelude::client::input::InputSystems;
use lightyear::prelude::client::{ClientPlugins, NetcodeClient, NetcodeConfig};
use lightyear::prelude::input::native::InputMarker;
use lightyear::prelude::*;

use crate::bot::{self, Bot};
use crate::protocol::{self, Stick};
use crate::walking::{Side, walk_players};
use crate::{clock, tally};

/// Lightyear's default is one. Two more let the next packet of input stand in for a lost one.
const INPUT_MARGIN_TICKS: f32 = 3.0;

/// Lightyear counts this back from the server's present, so its default of 60 ms is over before a
/// snapshot has crossed the link. With the tick that it adds, this is the arena's delay of 183 ms.
const VIEW_DELAY: Duration = TICK.saturating_mul(10);

/// `id` is the index of its start in the crowd.
pub fn connect(id: u64, server: SocketAddr, key: Key, side: f32, random: Rng) -> io::Result<App> {
    let lightyear = ClientPlugins {
        tick_duration: TICK,
    };
    let steer = bot::steer.run_if(not(is_in_rollback));
    let mut app = App::new();
    app.add_plugins((clock::plugin, StatesPlugin, lightyear))
        .add_plugins((protocol::plugin, tally::client_plugin))
        .insert_resource(PredictionManager::default())
        .insert_resource(input_timeline())
        .insert_resource(InterpolationConfig::default().with_min_delay(VIEW_DELAY))
        .insert_resource(Side(side))
        .insert_resource(Bot::new(random))
        .add_observer(take_control)
        .add_systems(
            FixedPreUpdate,
            steer.in_set(InputSystems::WriteClientInputs),
        )
        .add_systems(FixedUpdate, walk_players);
    app.finish();
    app.cleanup();

    let connection = (
        netcode(id, server, key)?,
        UdpIo::default(),
        LocalAddr(ANY_LOOPBACK_PORT),
        ReplicationReceiver,
    );
    let world = app.world_mut();
    let entity = world.spawn(connection).id();
    world.trigger(Connect { entity });
    world.flush();
    Ok(app)
}

fn input_timeline() -> InputTimelineConfig {
    InputTimelineConfig::default().with_sync_config(SyncConfig {
        jitter_margin: INPUT_MARGIN_TICKS,
        ..default()
    })
}

fn netcode(client_id: u64, server_addr: SocketAddr, private_key: Key) -> io::Result<NetcodeClient> {
    let authentication = Authentication::Manual {
        server_addr,
        client_id,
        private_key,
        protocol_id: 0,
    };
    let config = NetcodeConfig {
        // Never: a token expires by the wall clock, which a slow machine could outlast.
        token_expire_secs: -1,
        ..default()
    };
    NetcodeClient::new(authentication, config).map_err(io::Error::other)
}

fn take_control(own: On<Add, Controlled>, mut commands: Commands) {
    commands
        .entity(own.entity)
        .insert(InputMarker::<Stick>::default());
}
