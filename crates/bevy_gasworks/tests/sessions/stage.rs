//! Apps for the tests to run, and what they have heard.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use bevy_gasworks::prelude::*;

pub const ANY_PORT: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 0);

/// Clocks count frames, so that no time-out fires because the machine is busy.
pub const FRAME: Duration = Duration::from_millis(20);

#[derive(Resource)]
struct Heard<M>(Vec<M>);

pub fn record<M: Message + Clone>(app: &mut App) {
    let keep = |mut messages: MessageReader<M>, mut heard: ResMut<Heard<M>>| {
        heard.0.extend(messages.read().cloned());
    };
    app.insert_resource(Heard::<M>(Vec::new()))
        .add_systems(Last, keep);
}

pub fn heard<M: Message>(app: &App) -> &[M] {
    &app.world().resource::<Heard<M>>().0
}

/// An app that has `setup`'s plugins on top of the network's.
pub fn app_with(content: &str, version: &str, setup: impl FnOnce(&mut App)) -> App {
    let content = Content::builder()
        .toml("game.toml", content)
        .build()
        .unwrap();
    let mut app = App::new();
    app.add_plugins((
        TimePlugin,
        AbilityPlugin::new(content),
        NetPlugin::new(version),
    ))
    .add_plugins((record::<Disconnected>, record::<LoginRequested>))
    .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));
    setup(&mut app);
    app.finish();
    app.cleanup();
    app
}

/// A server or a client with no game.
pub fn bare(role: impl Resource) -> App {
    app_with("format = 1", "1", |app| _ = app.insert_resource(role))
}

pub fn serve(options: ServerOptions) -> (App, SocketAddr) {
    let server = Server::bind(ANY_PORT, options).unwrap();
    let address = server.local_addr().unwrap();
    (bare(server), address)
}

#[track_caller]
pub fn run_until(apps: &mut [&mut App], mut done: impl FnMut(&mut [&mut App]) -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !done(apps) {
        assert!(Instant::now() < deadline, "it never happened");
        apps.iter_mut().for_each(|app| app.update());
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// Whether a client was admitted or refused, once it knows.
pub fn verdict(client: &App) -> Option<Result<(), DisconnectReason>> {
    let joined = client.world().get_resource().is_some_and(Client::is_joined);
    let refused = heard::<Disconnected>(client)
        .first()
        .map(|it| Err(it.reason.clone()));
    refused.or(joined.then_some(Ok(())))
}

/// Connects a new client, and gives it once it is in.
pub fn log_in(server: &mut App, address: SocketAddr, join: Join) -> Result<App, DisconnectReason> {
    let mut client = bare(Client::connect(address, join).unwrap());
    run_until(&mut [server, &mut client], |apps| {
        verdict(apps[1]).is_some()
    });
    verdict(&client).unwrap().map(|()| client)
}
