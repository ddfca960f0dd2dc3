//! Filters, order, and quick match.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use bevy_gasworks::session::{HostedSession, MemorySessions, Reply, Route, SessionProvider};
use bevy_gasworks::transport::PeerId;
use bevy_gasworks::{ConnectToken, PrivateKey, TokenRequest};

use crate::game::*;

fn host_at(service: &MemorySessions, ping_ms: u64, settings: SessionSettings) -> App {
    hosting(
        machine(service.provider_with_ping(Duration::from_millis(ping_ms))),
        settings,
    )
}

#[test]
fn each_filter_keeps_what_it_should_lowest_ping_first() {
    let service = MemorySessions::default();
    let _hosts = [
        host_at(&service, 40, yard("plain")),
        host_at(
            &service,
            30,
            yard("pit").map("Pit?game=Brawl").property("region", "eu"),
        ),
        host_at(&service, 20, yard("full").max_players(1)),
        host_at(
            &service,
            10,
            yard("locked").password("sesame").max_players(2),
        ),
        host_at(&service, 5, yard("hidden").advertised(false)),
        hosting(machine_of("duel", "0.9", service.provider()), yard("old")),
        hosting(
            machine_of("chess", "1.0", service.provider()),
            yard("foreign"),
        ),
    ];
    let mut finder = machine(service.provider());
    let any = SessionSearch::default;
    for (search, expected) in [
        (any(), "old locked full pit plain"),
        (any().joinable(), "locked pit plain"),
        (any().joinable().limit(2), "locked pit"),
        (any().free_slots(2), "old pit plain"),
        (any().without_password(), "old full pit plain"),
        (any().max_ping(Duration::from_millis(20)), "old locked full"),
        (any().name("PLAIN"), "plain"),
        (any().map("pit"), "pit"),
        (any().mode("Brawl").property("region", "eu"), "pit"),
        (any().property("region", "us"), ""),
    ] {
        let found = find(&mut [&mut finder], search.clone());
        let names: Vec<_> = found.iter().map(|it| it.name()).collect();
        assert_eq!(names.join(" "), expected, "{search:?}");
    }
    let old = &find(&mut [&mut finder], any().name("old"))[0];
    assert_eq!((old.is_compatible(), old.version()), (false, "0.9"));
}

#[test]
fn quick_match_hosts_when_nobody_does_and_otherwise_joins() {
    let service = MemorySessions::default();
    let _locked = host(&service, yard("locked").password("sesame"));
    let (mut first, mut second) = (machine(service.provider()), machine(service.provider()));
    let quick =
        |it: &mut Sessions| it.quick_match(SessionSearch::default(), Join::default(), yard("own"));

    assert_eq!(
        ask(&mut [&mut first], quick).unwrap(),
        SessionOutcome::Created
    );
    assert_eq!(
        ask(&mut [&mut second, &mut first], quick).unwrap(),
        SessionOutcome::Joined
    );
    assert_eq!(sessions(&mut first).registered_players().len(), 2);
}

#[test]
fn quick_match_moves_on_from_a_host_that_refuses_or_is_silent() {
    let service = MemorySessions::default();
    let mut refusing = host_at(&service, 10, yard("refusing").password("sesame"));
    let _silent = host_at(&service, 20, yard("silent"));
    let mut far = host_at(&service, 30, yard("far"));
    let quick = |search: SessionSearch| {
        move |it: &mut Sessions| {
            it.quick_match(search, Join::default().password("barley"), yard("own"))
        }
    };

    let mut player = machine(service.provider());
    let result = ask(
        &mut [&mut player, &mut refusing, &mut far],
        quick(SessionSearch::default()),
    );
    assert_eq!(result.unwrap(), SessionOutcome::Joined);
    assert_eq!(sessions(&mut player).current().unwrap().name(), "far");

    let mut player = machine(service.provider());
    let result = ask(
        &mut [&mut player, &mut refusing],
        quick(SessionSearch::default().limit(1)),
    );
    assert_eq!(result.unwrap(), SessionOutcome::Created);
    assert!(player.world().contains_resource::<Server>());
}

/// Lists its sessions, and notes each that a quick match asks the way to.
struct Directory {
    sessions: Vec<FoundSession>,
    tried: Arc<Mutex<Vec<String>>>,
}

impl SessionProvider for Directory {
    fn name(&self) -> &str {
        "directory"
    }

    fn create(&mut self, _: &HostedSession, reply: Reply<()>) {
        reply.send(Ok(()));
    }

    fn update(&mut self, _: &HostedSession, reply: Reply<()>) {
        reply.send(Ok(()));
    }

    fn find(&mut self, _: &str, _: &SessionSearch, reply: Reply<Vec<FoundSession>>) {
        reply.send(Ok(self.sessions.clone()));
    }

    fn join(&mut self, session: &FoundSession, reply: Reply<Route>) {
        self.tried.lock().unwrap().push(session.id().to_owned());
        reply.send(Err(SessionError::Provider("no way there".into())));
    }

    fn destroy(&mut self, reply: Reply<()>) {
        reply.send(Ok(()));
    }
}

#[test]
fn quick_match_tries_keyed_sessions_last_unless_it_has_a_token() {
    let key = PrivateKey::generate();
    let directory = |sessions, tried| machine(Directory { sessions, tried });
    let listed = |(name, ping, options): (&str, u64, ServerOptions)| {
        let settings = yard(name).server(options);
        let mut host = hosting(directory(Vec::new(), default()), settings);
        let info = sessions(&mut host).current().unwrap().clone();
        FoundSession::new(name, info).with_ping(Duration::from_millis(ping))
    };
    let keyed = ServerOptions::default().private_key(key.clone(), Vec::new());
    let sessions = [
        ("near", 10, default()),
        ("keyed", 20, keyed),
        ("far", 30, default()),
    ]
    .map(listed);
    let request = TokenRequest::new(PeerId(1), ([127, 0, 0, 1], 1).into());
    let token = ConnectToken::issue(&key, &request).unwrap();

    for (join, expected) in [
        (Join::default(), ["near", "far", "keyed"]),
        (Join::default().token(token), ["keyed", "near", "far"]),
    ] {
        let tried = Arc::<Mutex<Vec<String>>>::default();
        let mut player = directory(sessions.to_vec(), tried.clone());
        let quick = |it: &mut Sessions| it.quick_match(SessionSearch::default(), join, yard("own"));
        assert_eq!(
            ask(&mut [&mut player], quick).unwrap(),
            SessionOutcome::Created
        );
        assert_eq!(*tried.lock().unwrap(), expected);
    }
}
