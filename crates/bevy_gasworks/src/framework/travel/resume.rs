//! Going back to a server that was lost only because this machine ran no frames for a while.
//!
//! That happens to a hidden browser tab, a sleeping laptop and a game that a debugger has stopped.
//! The server has kept the player's seat, and the rejoin secret gets it back.

use std::time::Duration;

use bevy::platform::time::Instant;
use bevy::prelude::*;

use super::{Travel, Whereabouts};
use crate::base::url::Url;
use crate::net::{Client, DisconnectReason, Join, NetSettings};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(
        First,
        notice_pause
            .after(bevy::time::TimeSystems)
            .run_if(resource_exists::<WayBack>),
    );
}

/// How this client reached its server.
#[derive(Resource)]
pub(super) struct WayBack {
    url: Url,
    join: Join,
    /// False on the way back, until that has succeeded, so that one pause never leads to another try.
    may_return: bool,
    last_frame: Instant,
    /// A connection that ends before this real time has ended because of a pause.
    blames_pause_until: Duration,
}

/// Keeps what another travel to the same server would need. A token is good only once, and an
/// attachment may be a character that has changed since, so a game that uses either returns by itself.
pub(super) fn remember(world: &mut World, url: &Url, join: &Join, is_return: bool) {
    if !join.has_token() && !join.has_attachment() {
        world.insert_resource(WayBack {
            url: url.clone(),
            join: join.clone(),
            may_return: !is_return,
            last_frame: Instant::now(),
            blames_pause_until: Duration::ZERO,
        });
    }
}

fn notice_pause(
    time: Res<Time<Real>>,
    settings: Res<NetSettings>,
    client: Option<Res<Client>>,
    mut way: ResMut<WayBack>,
) {
    way.may_return |= client.is_some_and(|it| it.is_joined());
    // With a window, Bevy's time is read as the last frame is drawn, so it shows a pause a frame late.
    let since_last_frame = std::mem::replace(&mut way.last_frame, Instant::now()).elapsed();
    if since_last_frame.max(time.delta()) >= settings.timeout / 2 {
        way.blames_pause_until = time.elapsed().saturating_add(settings.timeout);
    }
}

/// The travel back to the server, if a pause is why the connection has ended.
pub(super) fn travel_back(world: &mut World, reason: &DisconnectReason) -> Option<Travel> {
    use DisconnectReason::{LoginTimedOut, Lost, NoAnswer, TimedOut};

    let way = world.remove_resource::<WayBack>()?;
    let has_other_plans = world.resource::<Whereabouts>().order.is_some();
    let has_timed_out = matches!(reason, TimedOut | LoginTimedOut | NoAnswer | Lost(_));
    let follows_pause = world.resource::<Time<Real>>().elapsed() < way.blames_pause_until;
    let goes_back = way.may_return && has_timed_out && follows_pause && !has_other_plans;
    goes_back.then(|| Travel {
        is_return: true,
        ..Travel::from(way.url).join(way.join)
    })
}
