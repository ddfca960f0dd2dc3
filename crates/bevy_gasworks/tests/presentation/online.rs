//! What clients show, through rollback and respawn.

use bevy::prelude::*;
use bevy_gasworks::Pool;
use bevy_gasworks::cue::{CueEvent, CueHandler, PlayingCue};
use bevy_gasworks::debug::WatchReport;
use bevy_gasworks::prelude::*;
use bevy_gasworks::testing::{ClientHandle, Harness};
use bevy_gasworks::widget::*;

use crate::cues::{visual, visuals};
use crate::game::*;

fn harness() -> Harness {
    Harness::new(1, |app| {
        app.add_plugins((AbilityPlugin::new(CONTENT.clone()), NetPlugin::new("test")))
            .add_plugins(PresentationPlugin)
            .add_cue_handler("GameplayCue.Shield", visual(9))
            .add_cue_handler("GameplayCue.Death", visual(9));
    })
}

/// Gives the client, and its actor on the server.
fn join(game: &mut Harness) -> (ClientHandle, Entity) {
    let client = game.join(Join::default(), Faults::default().round_trip(ms(200)));
    game.run_for(ms(1000));
    let player = (
        Actor::new(id("Hero")),
        OwnedBy(game.connection(client).unwrap()),
    );
    let actor = game.server().world_mut().spawn(player).id();
    game.server().give_pawn(actor, Vec3::X);
    game.run_for(ms(1000));
    (client, actor)
}

fn subject(game: &mut Harness, actor: Entity) -> Subject {
    Subject::Actor(ActorRef::of(game.server().world(), actor).unwrap().id())
}

#[test]
fn replays_and_corrections_do_not_flicker() {
    let mut game = harness();
    let (client, hero) = join(&mut game);
    let mana = game.client(client).watch(WatchAttribute(id("Mana")));
    let health = game.client(client).watch(WatchAttribute(id("Health")));
    let dash = game.client(client).watch(WatchAbility::Named(id("Dash")));
    game.force_rollback(client);
    game.step();
    game.client(client).tap("Dash");
    for _ in 0..3 {
        game.client(client).tap("Fire");
        game.server().apply("Wound", hero);
        game.run_for(ms(300));
    }

    assert_eq!(mana.all(), [100.0, 90.0, 80.0, 70.0].map(Some));
    assert_eq!(health.all(), [100.0, 90.0, 80.0, 70.0].map(Some));
    let waits: Vec<_> = dash.all()[1..]
        .iter()
        .map(|it| it.unwrap().time_left)
        .collect();
    assert!(
        waits.len() > 40 && waits.is_sorted_by(|a, b| a > b),
        "{waits:?}"
    );
}

#[test]
fn a_cue_that_the_server_refuses_is_retracted_and_loses_its_visual() {
    #[derive(Resource, Default)]
    struct Retractions(u32);

    let mut game = Harness::new(1, |app| {
        let flash = CueHandler::visual(Pool::new(|_| {}), ms(10_000));
        let count = |_: In<CueEvent>, mut count: ResMut<Retractions>| count.0 += 1;
        app.add_plugins((AbilityPlugin::new(CONTENT.clone()), NetPlugin::new("test")))
            .add_plugins(PresentationPlugin)
            .init_resource::<Retractions>()
            .add_cue_handler("GameplayCue.Cast", flash.on_retraction(count));
    });
    let (client, hero) = join(&mut game);
    let mut fire = |is_stunned: bool| {
        if is_stunned {
            game.server().apply("Stun", hero);
        }
        game.client(client).tap("Fire");
        [50, 900].map(|milliseconds| {
            game.run_for(ms(milliseconds));
            let world = game.client(client).world_mut();
            let shown = world.query::<&PlayingCue>().iter(world).count();
            (shown, world.resource::<Retractions>().0)
        })
    };
    assert_eq!(fire(false), [(1, 0), (1, 0)]);
    assert_eq!(fire(true), [(2, 0), (1, 1)]);
}

#[test]
fn a_misprediction_is_taken_back_in_one_step() {
    let mut game = harness();
    let (client, hero) = join(&mut game);
    let mana = game.client(client).watch(WatchAttribute(id("Mana")));
    let report = game.client(client).watch(WatchReport);
    game.step();
    game.server().apply("Stun", hero);
    game.client(client).tap("Fire");
    game.run_for(ms(600));

    assert_eq!(mana.all(), [100.0, 90.0, 100.0].map(Some));
    let report = report.last().unwrap().to_string();
    for words in [
        "predicted here",
        "round trip 2",
        "loss 0.0%",
        "last at tick",
    ] {
        assert!(report.contains(words), "{words:?} is not in {report}");
    }
}

#[test]
fn widgets_and_loops_outlive_the_pawn_for_the_owner_and_for_others() {
    let mut game = harness();
    let [(owner, hero), (other, _)] = [(); 2].map(|()| join(&mut game));
    let frame = (WatchAttribute(id("Health")), subject(&mut game, hero));
    let told: [Told<WatchAttribute>; 2] = [
        game.client(owner).widget(WatchAttribute(id("Health"))),
        game.client(other).widget(frame),
    ];
    let pawn = game.server().pawn(hero);
    game.server().change(hero, |mut it| it.activate(id("Fall")));
    game.server().world_mut().despawn(pawn);
    let mut deaths = [None; 2];
    for _ in 0..40 {
        game.step();
        for (death, client) in deaths.iter_mut().zip([owner, other]) {
            *death = death.or(visuals(game.client(client)).pop().map(|it| it.1.round()));
        }
    }
    assert_eq!(deaths, [Some(Vec3::X); 2]);

    game.server().give_pawn(hero, Vec3::Z);
    game.server().change(hero, |mut it| it.respawn());
    game.server().apply("Wound", hero);
    game.server().apply("Shield", hero);
    game.run_for(ms(600));
    for (told, client) in told.iter().zip([owner, other]) {
        assert_eq!(told.all(), [Some(100.0), Some(90.0)]);
        let shown = visuals(game.client(client));
        assert!(matches!(shown[..], [(_, at)] if at.round() == Vec3::Z));
    }

    game.client(other).world_mut().remove_resource::<Client>();
    game.run_for(ms(100));
    assert_eq!(told[1].last(), None);
    assert_eq!(visuals(game.client(other)), []);
}

#[test]
fn every_viewer_sees_a_montage_from_its_start_to_its_end() {
    let mut game = harness();
    let [(owner, hero), (other, _)] = [(); 2].map(|()| join(&mut game));
    let model = (WatchMontage, subject(&mut game, hero));
    let viewers: [Told<WatchMontage>; 3] = [
        game.server().widget(model),
        game.client(owner).widget(model),
        game.client(other).widget(model),
    ];
    game.client(owner).tap("Swing");
    game.run_for(ms(2000));

    for viewer in viewers {
        let frames: Vec<_> = viewer.all().into_iter().flatten().collect();
        let plays = |it: &MontageStatus| (it.clip, it.rate) == (id("GameplayCue.Swing"), 2.0);
        assert!(frames.iter().all(plays) && viewer.last().is_none());
        let positions: Vec<_> = frames.iter().map(|it| it.position.as_secs()).collect();
        let smooth = positions.is_sorted_by(|a, b| (0.0..0.05).contains(&(b - a)));
        let whole = positions[0] < 0.15 && positions[positions.len() - 1] > 1.85;
        assert!(smooth && whole, "{positions:?}");
    }
}

#[test]
fn what_a_client_is_not_sent_reads_as_unknown() {
    let mut game = harness();
    let [(owner, hero), (other, _)] = [(); 2].map(|()| join(&mut game));
    let about = subject(&mut game, hero);
    let own_effects = game.client(owner).watch(WatchEffects);
    let own_mark = game.client(owner).watch(WatchTag(id("State.Marked")));
    let effects: Told<WatchEffects> = game.client(other).widget((WatchEffects, about));
    let [mark, stun]: [Told<WatchTag>; 2] = ["State.Marked", "State.Stunned"]
        .map(|tag| game.client(other).widget((WatchTag(id(tag)), about)));
    game.step();
    assert_eq!(
        (own_effects.last(), own_mark.last()),
        (Some(vec![]), Some(false))
    );
    assert_eq!((mark.last(), stun.last()), (None, Some(false)));

    let show = |game: &mut Harness, mode: ReplicationMode| {
        game.server().world_mut().entity_mut(hero).insert(mode);
        game.run_for(ms(500));
        effects.last().map(|list| list.len())
    };
    assert_eq!(show(&mut game, ReplicationMode::Mixed), None);
    assert_eq!(show(&mut game, ReplicationMode::Full), Some(0));
    game.server().apply("Shield", hero);
    assert_eq!(show(&mut game, ReplicationMode::Full), Some(1));
    assert_eq!(show(&mut game, ReplicationMode::Mixed), None);
}
