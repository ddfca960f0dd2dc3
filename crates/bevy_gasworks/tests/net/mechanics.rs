//! The cookbook's mechanics in Bevy: on predicting clients, and through a save.

use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use bevy_gasworks::gasworks::{SimpleSpace, Vector, Wall};
use bevy_gasworks::prelude::*;
use bevy_gasworks::save::{Saved, load_world, save_world};
use bevy_gasworks::testing::{ClientHandle, Harness};
use gasworks_net::testing::RandomPlayer;

use crate::game::{Machine, lag, listen, load, ms};

/// Those that need more of their host than the rules alone do.
const HOSTED: [&str; 10] = [
    "01_chain_hook",
    "02_arc_bolt",
    "03_tar_pool",
    "05_mark_and_follow",
    "06_seeker",
    "07_sentry",
    "16_bouncing_grenade",
    "17_barrier",
    "18_rewind",
    "20_shove",
];

fn mechanic(name: &str) -> Content {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/mechanics");
    let text = std::fs::read_to_string(format!("{folder}/{name}.toml")).unwrap();
    load(&format!("{text}\n[attributes.Pace]\nbase = 4"))
}

fn abilities(app: &mut App, content: &Content) {
    let mut walls = SimpleSpace::default();
    walls.add_wall(Wall::new(
        Vector::new(9.0, -9.0, -90.0),
        Vector::new(10.0, 9.0, 90.0),
    ));
    app.add_plugins((AbilityPlugin::new(content.clone()), listen::<ActorEvent>))
        .insert_resource(Scenery::new(walls));
}

/// An actor with every ability, on a team of its own, at `x`.
fn fighter(content: &Content, x: u8) -> impl Bundle {
    let actor = Actor::default().with_team(Team(x));
    let mover = Mover::new(content.find("Pace").unwrap());
    (actor, Body::new(Vec3::X * f32::from(x), 0.5), mover)
}

struct Duel {
    game: Harness,
    content: Content,
    clients: [ClientHandle; 2],
    actors: [ActorId; 2],
}

impl Duel {
    /// The first player stands at the origin, and aims at the second.
    fn new(name: &str) -> Self {
        let content = mechanic(name);
        let shared = content.clone();
        let mut game = Harness::new(1, move |app| {
            abilities(app, &shared);
            app.add_plugins(NetPlugin::new("test"));
        });
        let clients = [(); 2].map(|()| game.join(Join::default(), lag(200)));
        game.run_for(ms(1200));
        let actors = [(clients[0], 0), (clients[1], 6)].map(|(client, x)| {
            let player = (
                fighter(&content, x),
                OwnedBy(game.connection(client).unwrap()),
            );
            let world = game.server().world_mut();
            let entity = world.spawn(player).id();
            ActorRef::of(world, entity).unwrap().id()
        });
        game.run_for(ms(1000));
        Self {
            game,
            content,
            clients,
            actors,
        }
    }

    fn first(&mut self) -> &mut World {
        self.game.client(self.clients[0]).world_mut()
    }

    /// The first player taps the mechanic's button, and from then on rolls back before every tick.
    fn cast(&mut self, input: &str) {
        let (input, enemy) = (self.content.find(input).unwrap(), self.actors[1]);
        self.game.force_rollback(self.clients[0]);
        let controls = self.first().controls();
        controls.set_clicked(Some(enemy));
        controls.press(input);
        controls.release(input);
        self.game.step();
    }

    fn entities<C: Component>(&mut self) -> Vec<Entity> {
        let world = self.first();
        world
            .query_filtered::<Entity, With<C>>()
            .iter(world)
            .collect()
    }

    fn finish_uncorrected(mut self) {
        assert_eq!(self.first().resource::<Client>().stats().corrections, 0);
        assert_eq!(self.game.nondeterminism(self.clients[0]), None);
        self.game.assert_converged();
    }
}

#[test]
fn a_hit_on_a_moving_target_plays_its_cue_at_once_and_is_not_corrected() {
    let mut duel = Duel::new("11_marksman_rifle");
    let [shooter, runner] = duel.actors;
    duel.game.client(duel.clients[1]).world_mut().walk(Vec3::Z);
    duel.game.run_for(ms(1000));
    let drawn = duel.first().position(runner);
    duel.first().controls().set_aim(drawn.to_vector());
    duel.cast("Fire");
    let marker: Tag = duel.content.find("GameplayCue.HitMarker").unwrap();
    let is_marker = |it: &&EventKind| matches!(it, EventKind::Cue(cue) if cue.tag == marker);
    assert_eq!(duel.first().events(shooter).filter(is_marker).count(), 1);

    duel.game.run_for(ms(800));
    let health = duel.content.find("Health").unwrap();
    assert_eq!(duel.first().actor(runner).value(health), Some(950.0));
    duel.finish_uncorrected();
}

#[test]
fn a_zone_is_one_entity_from_the_press_on() {
    let mut duel = Duel::new("03_tar_pool");
    duel.cast("Tar");
    let opened = duel.entities::<Area>();
    assert_eq!(opened.len(), 1);
    for _ in 0..60 {
        duel.game.step();
        assert_eq!(duel.entities::<Area>(), opened);
    }
    assert_eq!(
        duel.game
            .client(duel.clients[1])
            .world_mut()
            .count::<Area>(),
        1
    );
    duel.finish_uncorrected();
}

#[test]
fn a_summon_is_one_thing_on_screen_from_the_press_on() {
    let mut duel = Duel::new("17_barrier");
    duel.cast("Barrier");
    let stand_in = duel.entities::<StandIn>()[0];
    assert_eq!(
        duel.first().get::<Body>(stand_in).unwrap().position,
        Vec3::X * 2.0
    );
    for _ in 0..60 {
        duel.game.step();
        // The other player is seen too.
        assert_eq!(
            duel.first().count::<StandIn>() + duel.first().count::<Seen>(),
            2
        );
    }
    assert_eq!(duel.first().count::<StandIn>(), 0);
    duel.finish_uncorrected();
}

#[test]
fn a_teleport_is_predicted() {
    let mut duel = Duel::new("18_rewind");
    duel.first().walk(Vec3::Z);
    duel.game.run_for(ms(1000));
    duel.first().walk(Vec3::ZERO);
    duel.cast("Rewind");
    let hero = duel.actors[0];
    assert_eq!(duel.first().position(hero), Vec3::ZERO);
    duel.game.run_for(ms(600));
    duel.finish_uncorrected();
}

#[test]
fn random_play_leaves_nothing_unexplained() {
    for (seed, name) in (0..).zip(HOSTED) {
        let mut duel = Duel::new(name);
        let mut players = [0, 100].map(|it| RandomPlayer::new(&duel.content, seed + it));
        for tick in 0..200 {
            for (side, player) in players.iter_mut().enumerate() {
                let world = duel.game.client(duel.clients[side]).world_mut();
                let [own, other] = [side, 1 - side].map(|it| world.position(duel.actors[it]));
                player.play(world.controls(), [(other - own).to_vector()].into_iter());
                player.click(world.controls(), duel.actors.into_iter());
            }
            if tick == 185 {
                duel.game.force_rollback(duel.clients[0]);
            }
            duel.game.step();
        }
        assert_eq!(duel.game.nondeterminism(duel.clients[0]), None, "{name}");
        duel.game.assert_converged();
    }
}

fn standalone(content: &Content) -> App {
    let mut app = App::new();
    app.add_plugins(TimePlugin)
        .insert_resource(TimeUpdateStrategy::ManualDuration(ms(50)));
    abilities(&mut app, content);
    app.update();
    app
}

/// Each actor's place, aim and health after so many frames.
fn future(app: &mut App, frames: usize) -> Vec<String> {
    (0..frames).for_each(|_| app.update());
    let world = app.world_mut();
    let health = world.resource::<GameContent>().find("Health").unwrap();
    let mut actors = world.query::<(&Abilities, &Body)>();
    let mut lines: Vec<_> = actors
        .iter(world)
        .map(|(it, body)| {
            format!(
                "{:.3} {:?} {:?}",
                body.position,
                it.controls().aim(),
                it.value(health)
            )
        })
        .collect();
    lines.sort();
    lines
}

#[test]
fn each_goes_on_the_same_in_another_app() {
    for name in HOSTED {
        let content = mechanic(name);
        let mut app = standalone(&content);
        let world = app.world_mut();
        let [hero, enemy, _] =
            [0, 5, 8].map(|x| world.spawn((fighter(&content, x), Saved::default())).id());
        app.update();
        let enemy = ActorRef::of(app.world(), enemy).unwrap().id();
        let mut input = app.world_mut().get_mut::<ActorInput>(hero).unwrap();
        input.set_aim(Vector::new(5.0, 0.0, 0.1));
        input.set_clicked(Some(enemy));
        input.press(content.all().next().unwrap());
        future(&mut app, 4);

        let mut other = standalone(&content);
        let loaded = load_world(other.world_mut(), &save_world(app.world_mut()).unwrap());
        assert!(loaded.unwrap().report.is_empty(), "{name}");
        for frames in [5, 40, 180] {
            assert_eq!(
                future(&mut other, frames),
                future(&mut app, frames),
                "{name}"
            );
        }
    }
}
