//! A full deathmatch over a link that is too narrow for it, and that queues a second.

use std::time::Duration;

use arena::game::Bot;
use bevy_gasworks::prelude::*;
use bevy_gasworks::testing::{ClientHandle, Harness};
use gasworks_shell::online;

use crate::modes::serve;

const SECOND: Duration = Duration::from_secs(1);

/// The harness reads its sockets once a tick, so a datagram waits half a tick at each end.
const FRAME_WAIT: Duration = Duration::from_nanos(1_000_000_000 / 60);

fn link(kbit_per_second: u32) -> Faults {
    let faults = Faults::default().round_trip(Duration::from_millis(60));
    faults.bandwidth(kbit_per_second, SECOND)
}

/// A bot among the server's own, a few seconds after it has knocked.
fn deathmatch(faults: Faults) -> (Harness, ClientHandle) {
    let mut game = serve("DM-Foundry?bots=12");
    let client = game.join(online::join_as("Ana"), faults);
    game.client(client).insert_resource(Bot::new(1));
    game.run_for(6 * SECOND);
    (game, client)
}

/// The longest round trip in milliseconds that the client measures in so many seconds, less
/// the wait for frames.
fn worst_round_trip(game: &mut Harness, client: ClientHandle, seconds: u32) -> u128 {
    let round_trips = (0..10 * seconds).map(|_| {
        game.run_for(SECOND / 10);
        let client = game.client(client).world().resource::<Client>();
        (client.stats().round_trip - FRAME_WAIT).as_millis()
    });
    round_trips.max().unwrap()
}

#[test]
fn at_36_kbit_a_player_stays_and_the_round_trip_is_under_350_ms() {
    let (mut game, client) = deathmatch(link(36));
    let worst = worst_round_trip(&mut game, client, 20);
    assert!(worst < 350, "{worst} ms");
    game.assert_converged();
}

#[test]
fn three_seconds_after_a_dip_the_round_trip_is_under_150_ms() {
    let (mut game, client) = deathmatch(link(96));
    game.set_faults(client, link(96).dip(Duration::ZERO, 2 * SECOND, 20));
    let during = worst_round_trip(&mut game, client, 2 + 3);
    let after = worst_round_trip(&mut game, client, 2);
    assert!(during > 300 && after < 150, "{during} ms, then {after} ms");
    game.assert_converged();
}
