//! A game that has modes and sessions, and no code of its own.

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use bevy_gasworks::session::{MemorySessions, SessionProvider};

use crate::stage::*;

pub const CONTENT: &str = include_str!("game.toml");

pub fn add_sessions(app: &mut App, game: &str) {
    app.add_plugins((GameModePlugin::default(), SessionPlugin::new(game)))
        .add_plugins(record::<SessionEvent>);
}

pub fn machine_of(game: &str, version: &str, provider: impl SessionProvider) -> App {
    let mut app = app_with(CONTENT, version, |app| add_sessions(app, game));
    sessions(&mut app).set_provider(provider).unwrap();
    app
}

pub fn machine(provider: impl SessionProvider) -> App {
    machine_of("duel", "1.0", provider)
}

pub fn sessions(app: &mut App) -> &mut Sessions {
    app.world_mut().resource_mut::<Sessions>().into_inner()
}

pub fn yard(name: &str) -> SessionSettings {
    SessionSettings::new(name)
        .map("Yard?name=Host")
        .bind(ANY_PORT)
}

pub fn events(app: &App, request: RequestId) -> Vec<&SessionEvent> {
    let all = heard::<SessionEvent>(app).iter();
    all.filter(|event| event.request == request).collect()
}

/// Has the first app ask for something, and runs them all until it has its one answer.
#[track_caller]
pub fn ask(
    apps: &mut [&mut App],
    call: impl FnOnce(&mut Sessions) -> RequestId,
) -> Result<SessionOutcome, SessionError> {
    let request = call(sessions(apps[0]));
    run_until(apps, |apps| !events(apps[0], request).is_empty());
    run_frames(apps, 10);
    let [event] = events(apps[0], request)[..] else {
        panic!("more than one event");
    };
    event.result.clone()
}

pub fn run_frames(apps: &mut [&mut App], frames: usize) {
    for _ in 0..frames {
        apps.iter_mut().for_each(|app| app.update());
    }
}

#[track_caller]
pub fn hosting(mut app: App, settings: SessionSettings) -> App {
    assert_eq!(
        ask(&mut [&mut app], |it| it.create(settings)).unwrap(),
        SessionOutcome::Created
    );
    app
}

#[track_caller]
pub fn host(service: &MemorySessions, settings: SessionSettings) -> App {
    hosting(machine(service.provider()), settings)
}

#[track_caller]
pub fn find(apps: &mut [&mut App], search: SessionSearch) -> Vec<FoundSession> {
    match ask(apps, |it| it.find(search)).unwrap() {
        SessionOutcome::Found(found) => found,
        other => panic!("{other:?}"),
    }
}

/// Has the first app find the one session, and join it.
#[track_caller]
pub fn find_and_join(apps: &mut [&mut App], join: Join) -> Result<SessionOutcome, SessionError> {
    let [session] = &find(apps, SessionSearch::default())[..] else {
        panic!("not one session");
    };
    ask(apps, |it| it.join(session, join))
}

/// Whether it is back at the menu, with no session, server or client.
pub fn is_nowhere(app: &mut App) -> bool {
    sessions(app).current().is_none()
        && *app.world().resource::<Role>() == Role::Standalone
        && app.world().resource::<Whereabouts>().is_in_menu()
}
