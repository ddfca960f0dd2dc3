//! Bevy's change detection tells the truth about the resources that a game watches.

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use bevy_gasworks::session::MemorySessions;

use crate::game::*;

#[derive(Resource, Default)]
struct Noticed(Vec<String>);

fn note<R: Resource>(what: &str, noticed: &mut Noticed) {
    noticed.0.push(format!("{} {what}", ShortName::of::<R>()));
}

fn watch_added<R: Resource>(app: &mut App) {
    let added = |mut noticed: ResMut<Noticed>| note::<R>("added", &mut noticed);
    app.init_resource::<Noticed>()
        .add_systems(Last, added.run_if(resource_added::<R>));
}

pub fn watch<R: Resource>(app: &mut App) {
    let changed = |mut noticed: ResMut<Noticed>| note::<R>("changed", &mut noticed);
    watch_added::<R>(app);
    app.add_systems(Last, changed.run_if(resource_exists_and_changed::<R>));
}

/// What has been noticed since the last call, each once.
pub fn noticed(app: &mut App) -> Vec<String> {
    let mut noticed = std::mem::take(&mut app.world_mut().resource_mut::<Noticed>().0);
    noticed.sort();
    noticed.dedup();
    noticed
}

fn watched(service: &MemorySessions) -> App {
    let mut app = machine(service.provider());
    let watches = [
        watch_added::<Server>,
        watch_added::<Client>,
        watch_added::<Clock>,
        watch_added::<LocalInput>,
        watch::<Sessions>,
        watch::<Whereabouts>,
        watch::<Role>,
        watch::<GameContent>,
        watch::<CurrentMap>,
        watch::<Scenery>,
        watch::<NetSettings>,
        watch::<Rejoin>,
    ];
    watches.iter().for_each(|watch| watch(&mut app));
    app
}

#[test]
fn resources_are_added_once_and_change_only_with_news() {
    let service = MemorySessions::default();
    let (mut host, mut guest) = (hosting(watched(&service), yard("own")), watched(&service));
    assert!(noticed(&mut host).contains(&"Server added".to_owned()));
    let apps = &mut [&mut guest, &mut host];
    find_and_join(apps, Join::default()).unwrap();
    run_frames(apps, 50);
    assert_eq!(noticed(apps[1]), ["Sessions changed"]);
    noticed(apps[0]);

    run_frames(apps, 50);
    for app in apps.iter_mut() {
        assert_eq!(noticed(app), [""; 0]);
    }

    apps[1].world_mut().server_travel("Pit");
    crate::stage::run_until(apps, |apps| {
        let map = apps[0].world().get_resource::<CurrentMap>();
        map.is_some_and(|it| it.name() == "Pit")
    });
    run_frames(apps, 20);
    for noticed in apps.iter_mut().map(|app| noticed(app)) {
        for news in ["Sessions changed", "Whereabouts changed"] {
            assert!(noticed.contains(&news.to_owned()), "{noticed:?}");
        }
    }
}

#[test]
fn an_observer_hears_of_a_server_once_and_may_ask_for_a_search() {
    let mut app = machine(MemorySessions::default().provider());
    app.add_observer(|_: On<Add, Server>, mut sessions: ResMut<Sessions>| {
        sessions.find(SessionSearch::default());
    });
    let app = hosting(app, yard("own"));
    let events = crate::stage::heard::<SessionEvent>(&app).iter();
    let searches = events.filter(|it| it.operation == SessionOperation::Find);
    assert_eq!(searches.count(), 1);
}

#[test]
fn an_observer_can_cancel_what_set_it_off_and_cannot_change_the_provider() {
    let service = MemorySessions::default();
    let mut app = machine(service.provider());
    let request = sessions(&mut app).create(yard("own"));
    app.add_observer(move |_: On<Add, Server>, mut sessions: ResMut<Sessions>| {
        let other = MemorySessions::default().provider();
        assert!(sessions.set_provider(other).is_err());
        sessions.cancel(request);
    });
    run_frames(&mut [&mut app], 20);
    let result = &events(&app, request)[0].result;
    assert!(matches!(result, Err(SessionError::Cancelled)), "{result:?}");
    assert!(service.hosted().is_empty());
}
