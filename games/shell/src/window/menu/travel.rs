//! From the main menu to a game, and back.

use bevy::prelude::*;
use bevy_gasworks::UrlError;
use bevy_gasworks::prelude::*;

use super::pages::MOST_FOUND;
use super::{Menu, Pause};
use crate::matches::Offer;
use crate::online;
use crate::window::Preferences;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (arrive, note_failure, hear_sessions));
}

pub fn solo(world: &mut World) {
    let preferences = set_out(world);
    let url = preferences
        .solo_server
        .map_or(lobby_url(world), |it| it.to_string());
    travel(
        world,
        url.parse::<Url>()
            .map(|url| online::named(url, &preferences.name).into()),
    );
}

pub fn host(world: &mut World) {
    let preferences = set_out(world);
    let options = match preferences.password.as_str() {
        "" => ServerOptions::default(),
        password => ServerOptions::default().password(password),
    };
    let lobby = lobby_url(world).parse::<Url>().map(|url| {
        let url =
            online::named(url, &preferences.name).with_option("listen", preferences.bind.trim());
        Travel::from(url).server_options(options)
    });
    travel(world, lobby);
}

pub fn join(world: &mut World) {
    let preferences = set_out(world);
    match preferences.address.parse::<Url>() {
        Ok(url) if url.server().is_none() => {
            tell(world, "Give a host and a port, such as 192.168.1.20:7777.");
        }
        url => travel(
            world,
            url.map(|url| Travel::from(url).join(credentials(&preferences))),
        ),
    }
}

pub fn join_found(world: &mut World, index: usize) {
    let preferences = set_out(world);
    let found = world.resource::<Menu>().found.as_ref();
    if let Some(session) = found.and_then(|all| all.get(index)).cloned() {
        let request = world
            .resource_mut::<Sessions>()
            .join(&session, credentials(&preferences));
        world.resource_mut::<Menu>().request = Some(request);
    }
}

pub fn search(world: &mut World) {
    let request = world
        .resource_mut::<Sessions>()
        .find(SessionSearch::default().limit(MOST_FOUND));
    world.resource_mut::<Menu>().request = Some(request);
}

pub fn cancel(world: &mut World) {
    if let Some(request) = world.resource_mut::<Menu>().request.take() {
        world.resource_mut::<Sessions>().cancel(request);
    }
}

pub fn leave(world: &mut World) {
    cancel(world);
    world.insert_resource(Pause(false));
    world.return_to_menu();
}

fn lobby_url(world: &World) -> String {
    world.resource::<Offer>().setup().lobby_url()
}

fn set_out(world: &mut World) -> Preferences {
    world.resource_mut::<Menu>().notice = None;
    world.resource::<Preferences>().clone()
}

fn credentials(preferences: &Preferences) -> Join {
    let join = online::join_as(&preferences.name).password(&preferences.password);
    match preferences.certificates {
        Some(hashes) => join.certificates(hashes),
        None => join,
    }
}

fn travel(world: &mut World, to: Result<Travel, UrlError>) {
    match to {
        Ok(to) => world.travel(to),
        Err(error) => tell(world, error),
    }
}

/// Shows what has gone wrong, under the menu.
pub fn tell(world: &mut World, what: impl ToString) {
    world.resource_mut::<Menu>().notice = Some(sentence(what));
}

fn sentence(words: impl ToString) -> String {
    let words = words.to_string();
    let mut letters = words.trim_end_matches('.').chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).chain(['.']).collect()
}

/// A host is listed once its lobby is open.
fn arrive(
    mut arrivals: MessageReader<Arrived>,
    (preferences, role): (Res<Preferences>, Res<Role>),
    (mut menu, mut pause, mut sessions): (ResMut<Menu>, ResMut<Pause>, ResMut<Sessions>),
) {
    if arrivals.read().last().is_some() {
        (*menu, pause.0) = (Menu::default(), false);
        if *role == Role::Server && preferences.listed && sessions.current().is_none() {
            let name = format!("{}'s game", preferences.name.trim());
            sessions.create(SessionSettings::new(name));
        }
    }
}

fn note_failure(
    mut failures: MessageReader<TravelFailed>,
    (mut menu, mut pause): (ResMut<Menu>, ResMut<Pause>),
) {
    if let Some(failure) = failures.read().last() {
        let notice = match &failure.reason {
            // The library's words allow for a token, which the menu never gives.
            TravelError::Disconnected(DisconnectReason::NoAnswer) => {
                sentence("no game answers at that address")
            }
            reason => sentence(reason),
        };
        (menu.notice, pause.0) = (Some(notice), false);
    }
}

fn hear_sessions(mut events: MessageReader<SessionEvent>, mut menu: ResMut<Menu>) {
    for event in events.read() {
        let awaited = menu.request.take_if(|it| *it == event.request).is_some();
        match &event.result {
            Ok(SessionOutcome::Found(found)) if awaited => menu.found = Some(found.clone()),
            Err(error) if awaited => {
                menu.notice = Some(sentence(error));
                menu.found.get_or_insert_default();
            }
            Err(error) if event.operation == SessionOperation::Create => {
                warn!("others can join by address, but cannot find this game: {error}");
            }
            _ => {}
        }
    }
}
