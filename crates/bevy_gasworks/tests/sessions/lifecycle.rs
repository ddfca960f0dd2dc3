//! A session from its creation to its end.

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use bevy_gasworks::session::MemorySessions;

use crate::game::*;
use crate::stage::*;

fn named(name: &str) -> Join {
    Join::default().options(format!("name={name}"))
}

fn listed(service: &MemorySessions) -> SessionInfo {
    service.hosted().remove(0).info
}

#[test]
fn a_session_is_created_joined_started_ended_updated_and_destroyed() {
    let service = MemorySessions::default();
    let (mut host, mut guest) = (host(&service, yard("Ana's")), machine(service.provider()));
    let info = listed(&service);
    assert_eq!(
        (info.name(), info.map(), info.mode()),
        ("Ana's", "Yard", "Duel")
    );
    assert_eq!(
        (info.players(), info.free_slots(), info.state()),
        (1, 3, SessionState::Pending)
    );

    assert_eq!(
        find_and_join(&mut [&mut guest, &mut host], named("Bo")).unwrap(),
        SessionOutcome::Joined
    );
    assert_eq!(GameState::of(guest.world()).unwrap().map(), "Yard");
    let players = sessions(&mut host).registered_players().iter();
    let players: Vec<_> = players.map(|it| (it.name.as_str(), it.client)).collect();
    assert_eq!(
        players,
        [
            ("Host", None),
            ("Bo", Some(guest.world().resource::<Client>().id()))
        ]
    );

    let both = &mut [&mut host, &mut guest];
    assert!(matches!(
        ask(both, Sessions::end),
        Err(SessionError::NotStarted)
    ));
    assert_eq!(ask(both, Sessions::start).unwrap(), SessionOutcome::Started);
    assert_eq!(listed(&service).state(), SessionState::InProgress);
    assert_eq!(
        sessions(both[1]).current().unwrap().state(),
        SessionState::InProgress
    );

    let renamed = yard("Final").property("round", "2");
    assert_eq!(
        ask(both, |it| it.update(renamed)).unwrap(),
        SessionOutcome::Updated
    );
    assert_eq!(listed(&service).property("round"), Some("2"));

    assert_eq!(ask(both, Sessions::end).unwrap(), SessionOutcome::Ended);
    assert!(!listed(&service).is_open());
    assert!(matches!(
        ask(both, Sessions::start),
        Err(SessionError::AlreadyEnded)
    ));

    assert_eq!(
        ask(both, Sessions::destroy).unwrap(),
        SessionOutcome::Destroyed
    );
    assert!(service.hosted().is_empty() && is_nowhere(&mut host) && is_nowhere(&mut guest));
    let why = guest.world().resource::<Whereabouts>().failure().unwrap();
    assert_eq!(why.to_string(), "the host has left");
}

#[test]
fn it_follows_players_match_and_map_with_no_code_and_no_events() {
    let service = MemorySessions::default();
    let mut host = host(&service, yard("Ana's").map("Yard?game=Brawl"));
    let (mut guest, mut watcher) = (machine(service.provider()), machine(service.provider()));
    find_and_join(
        &mut [&mut watcher, &mut host],
        Join::default().options("spectator"),
    )
    .unwrap();
    assert_eq!(
        (listed(&service).players(), listed(&service).state()),
        (1, SessionState::Pending)
    );

    find_and_join(&mut [&mut guest, &mut host, &mut watcher], named("Bo")).unwrap();
    let all = &mut [&mut guest, &mut host, &mut watcher];
    run_until(all, |_| {
        listed(&service).state() == SessionState::InProgress
    });
    assert_eq!(listed(&service).players(), 2);

    all[1].world_mut().server_travel("Pit?game=Duel");
    run_until(all, |all| {
        sessions(all[0]).current().unwrap().map() == "Pit"
    });
    run_until(all, |_| listed(&service).map() == "Pit");
    assert_eq!(
        (listed(&service).mode(), listed(&service).state()),
        ("Duel", SessionState::Pending)
    );

    assert_eq!(
        ask(all, Sessions::destroy).unwrap(),
        SessionOutcome::Destroyed
    );
    run_until(all, |_| listed(&service).players() == 1);
    assert_eq!(heard::<SessionEvent>(&host).len(), 1);
}

#[test]
fn a_session_goes_when_its_host_travels_away_or_exits() {
    let service = MemorySessions::default();
    let mut host = host(&service, yard("Ana's"));
    host.world_mut().travel("Pit");
    run_frames(&mut [&mut host], 5);
    assert!(service.hosted().is_empty() && sessions(&mut host).current().is_none());

    let mut host = hosting(host, SessionSettings::new("Where I am"));
    assert_eq!(listed(&service).map(), "Pit");
    let search = sessions(&mut host).find(SessionSearch::default());
    host.world_mut().write_message(AppExit::Success);
    run_frames(&mut [&mut host], 2);
    assert!(service.hosted().is_empty());
    assert!(matches!(
        events(&host, search)[0].result,
        Err(SessionError::Cancelled)
    ));
}

#[test]
fn the_hosts_settings_decide_who_gets_in() {
    let service = MemorySessions::default();
    let locked = yard("Ana's").password("sesame");
    let (mut host, mut guest) = (host(&service, locked), machine(service.provider()));
    let mut attempt = |host: &mut App, settings, join| {
        ask(&mut [host], |it| it.update(settings)).unwrap();
        let result = find_and_join(&mut [&mut guest, host], join);
        assert_eq!(is_nowhere(&mut guest), result.is_err());
        result.map_err(|error| error.to_string())
    };
    let refused = |reason: &str| Err(reason.to_owned());

    let (locked, wrong) = (yard("A").password("sesame"), named("Bo").password("barley"));
    assert_eq!(
        attempt(&mut host, locked, wrong),
        refused("the password is wrong")
    );
    assert!(listed(&service).has_password());
    assert_eq!(
        attempt(&mut host, yard("A").max_players(1), named("Bo")),
        refused("the server is full")
    );
    assert_eq!(listed(&service).free_slots(), 0);

    ask(&mut [&mut host], Sessions::start).unwrap();
    let closed = yard("A").join_in_progress(false);
    assert_eq!(
        attempt(&mut host, closed, named("Bo")),
        refused("the match has already started")
    );
    assert!(!listed(&service).is_open());
    assert_eq!(
        attempt(&mut host, yard("A"), named("Bo")),
        Ok(SessionOutcome::Joined)
    );
}

#[test]
fn a_password_in_the_maps_url_locks_the_session_and_outlasts_an_update() {
    let service = MemorySessions::default();
    let mut host = host(&service, yard("Ana's").map("Yard?password=sesame"));
    ask(&mut [&mut host], |it| it.update(yard("Renamed"))).unwrap();
    assert!(listed(&service).has_password());
}

#[test]
fn a_player_who_drops_keeps_a_slot_and_returns_to_a_closed_session() {
    let service = MemorySessions::default();
    let mut host = host(
        &service,
        yard("Ana's").max_players(2).join_in_progress(false),
    );
    let mut guest = machine(service.provider());
    find_and_join(&mut [&mut guest, &mut host], named("Bo")).unwrap();
    ask(&mut [&mut host, &mut guest], Sessions::start).unwrap();
    let id = sessions(&mut host).registered_players()[1].id;

    guest
        .world_mut()
        .resource_mut::<Client>()
        .set_faults(Faults::default().loss(1.0), 1);
    run_until(&mut [&mut guest, &mut host], |apps| {
        is_nowhere(apps[0]) && sessions(apps[1]).registered_players()[1].client.is_none()
    });
    assert_eq!(listed(&service).free_slots(), 0);

    find_and_join(&mut [&mut guest, &mut host], named("Bo")).unwrap();
    let returned = &sessions(&mut host).registered_players()[1];
    assert!(returned.id == id && returned.client.is_some());
}
