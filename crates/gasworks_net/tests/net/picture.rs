//! Others are drawn where they were, although little is said of them.

use std::collections::BTreeMap;

use gasworks::{ActorId, Space, Vector};
use gasworks_net::protocol::Thing;

use crate::{Game, Player, lag};

/// A watcher who replays on every tick, and an actor that only the server moves.
struct Watch {
    game: Game,
    watcher: Player,
    other: ActorId,
    /// Where the server had the watched thing after each tick.
    truth: BTreeMap<u32, Vector>,
}

impl Watch {
    fn new() -> Self {
        let mut game = Game::new(1);
        let other = game.spawn([-8.0, 0.0]);
        let watcher = game.player([0.0, 8.0], lag(150));
        let client = game.harness.client(watcher.client);
        client.net_mut().force_rollback(true);
        let truth = BTreeMap::new();
        Self {
            game,
            watcher,
            other,
            truth,
        }
    }

    fn note(&mut self, position: Option<Vector>) {
        let tick = self.game.harness.server().tick().0;
        self.truth.extend(position.map(|it| (tick, it)));
    }

    /// How far `drawn` is from where the server had it at the instant that is drawn.
    fn error(&mut self, drawn: Vector) -> Option<f32> {
        let client = self.game.harness.client(self.watcher.client);
        let viewed = client.net().viewed()?;
        let [from, to] = [0, 1].map(|later| self.truth.get(&(viewed as u32 + later)));
        Some(from?.lerp(*to?, viewed.fract() as f32).distance(drawn))
    }

    /// It turns about in every seventh tick, and so at each phase between two snapshots.
    fn zigzag(&mut self, step: u32) -> Vector {
        let way = if (step / 7).is_multiple_of(2) {
            1.0
        } else {
            -1.0
        };
        let world = self.game.world();
        let mut controls = *world.actor(self.other).unwrap().controls();
        controls.set_movement(Vector::new(0.0, 0.0, way));
        world.actor_mut(self.other).control(controls).unwrap();
        self.game.harness.step();
        let position = self.game.world().space().position(self.other);
        self.note(position);
        let client = self.game.harness.client(self.watcher.client);
        client.seen_actor(self.other).unwrap().1.unwrap().position
    }
}

#[test]
fn a_sharp_turn_between_two_snapshots_is_drawn() {
    let mut watch = Watch::new();
    let errors = (0..200).filter_map(|step| {
        let drawn = watch.zigzag(step);
        watch.error(drawn)
    });
    let errors: Vec<_> = errors.collect();
    assert!(errors.len() > 150);
    assert!(errors.iter().all(|&it| it < 0.03), "{errors:?}");
    assert_eq!(watch.game.finish(), [""; 0]);
}

#[test]
fn the_server_rewinds_to_the_very_place_that_was_drawn_in_a_turn() {
    let (mut watch, mut drawn) = (Watch::new(), Vec::new());
    for step in 0..200 {
        drawn.push(watch.zigzag(step));
        let history = watch.game.harness.server().world().body_history();
        let rewound = history.body_seen_by(watch.other, Some(watch.watcher.actor));
        assert!(step < 30 || drawn.contains(&rewound.unwrap().position));
    }
}

#[test]
fn a_projectile_is_drawn_on_its_line_until_it_ends() {
    let (mut watch, mut errors) = (Watch::new(), Vec::new());
    let fire = watch.game.id("Fire");
    let mut shooter = watch.game.world().actor_mut(watch.other);
    shooter.aim(Vector::new(3.0, 0.2, -0.7)).unwrap();
    shooter.press(fire).unwrap();
    shooter.release(fire).unwrap();
    let mut drawn = None;
    for _ in 0..120 {
        watch.game.harness.step();
        let world = watch.game.world();
        let flying = world.projectiles().first();
        let position = flying.map(|it| it.body(world.now()).position);
        watch.note(position);
        let client = watch.game.harness.client(watch.watcher.client);
        let mut seen = client.seen().map(|(_, it)| it);
        let shot = seen.find(|it| matches!(it.thing, Thing::Projectile { .. }));
        drawn = shot.map(|it| it.body.unwrap().position);
        drop(seen);
        errors.extend(drawn.and_then(|it| watch.error(it)));
    }
    // It waits at its last known place for the snapshot in which it has gone.
    let in_flight = &errors[..errors.len() - 2];
    assert!(in_flight.len() > 50 && drawn.is_none());
    assert!(in_flight.iter().all(|&it| it < 0.03), "{errors:?}");
}
