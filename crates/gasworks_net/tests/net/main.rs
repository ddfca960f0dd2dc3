//! A `World`'s server and clients, over simulated links.

mod addresses;
mod audit;
mod cues;
mod hiding;
mod items;
mod large;
mod links;
#[cfg(feature = "udp")]
mod login;
mod picture;
mod prediction;
mod privacy;
mod rig;
mod rolls;
mod storm;
mod verdicts;

use std::time::Duration;

use gasworks::{ActorId, ArchetypeId, Content, ContentId, Mover, Space, Vector, Wall, World};
use gasworks_net::testing::{ClientHandle, Harness};
use gasworks_net::transport::Faults;
use gasworks_net::{NetSettings, Protocol};

const GAME: &str = include_str!("game.toml");

fn lag(milliseconds: u64) -> Faults {
    Faults::default().round_trip(Duration::from_millis(milliseconds))
}

/// A floor with a wall around it.
fn room(content: &Content) -> World {
    let mut world = World::new(content.clone(), 1);
    for (from, to) in [
        ([-12.0, -1.0, -12.0], [12.0, 0.0, 12.0]),
        ([-12.0, 0.0, -12.0], [-10.0, 9.0, 12.0]),
        ([10.0, 0.0, -12.0], [12.0, 9.0, 12.0]),
        ([-12.0, 0.0, -12.0], [12.0, 9.0, -10.0]),
        ([-12.0, 0.0, 10.0], [12.0, 9.0, 12.0]),
    ] {
        world
            .space_mut()
            .add_wall(Wall::new(from.into(), to.into()));
    }
    world
}

#[derive(Clone, Copy)]
struct Player {
    client: ClientHandle,
    actor: ActorId,
}

struct Game {
    harness: Harness,
    content: Content,
}

impl Game {
    fn new(seed: u64) -> Self {
        Self::of(seed, room(&Content::from_toml(GAME).unwrap()))
    }

    fn of(seed: u64, world: World) -> Self {
        let content = world.content().clone();
        let protocol = Protocol::new("test", content.clone());
        let harness = Harness::new(seed, world, protocol, NetSettings::default());
        Self { harness, content }
    }

    fn id<Id: ContentId>(&self, name: &str) -> Id {
        self.content.find(name).unwrap()
    }

    fn world(&mut self) -> &mut World {
        self.harness.server_mut().world_mut()
    }

    fn spawn(&mut self, [x, z]: [f32; 2]) -> ActorId {
        let hero: ArchetypeId = self.id("Hero");
        let mover = Mover::new(self.id("Speed"))
            .gravity(20.0)
            .jump(self.id("Dash"), 5.0);
        let actor = self.world().spawn(hero).unwrap();
        self.world()
            .space_mut()
            .place(actor, Vector::new(x, 0.6, z), 0.5);
        self.world().set_mover(actor, Some(mover)).unwrap();
        actor
    }

    /// A player who has joined and is in step.
    fn player(&mut self, place: [f32; 2], faults: Faults) -> Player {
        let actor = self.spawn(place);
        let client = self.harness.join(Some(actor), faults);
        self.wait(1500);
        Player { client, actor }
    }

    fn wait(&mut self, milliseconds: u64) {
        self.harness.run_for(Duration::from_millis(milliseconds));
    }

    fn tap(&mut self, player: Player, input: &str) {
        let input = self.id(input);
        let controls = self.harness.client(player.client).controls_mut();
        controls.press(input);
        controls.release(input);
    }

    fn walk(&mut self, player: Player, [x, z]: [f32; 2]) {
        let controls = self.harness.client(player.client).controls_mut();
        controls.set_movement(Vector::new(x, 0.0, z));
    }

    /// An attribute on the player's own client, and on the server.
    fn values(&mut self, player: Player, attribute: &str) -> [f32; 2] {
        let attribute = self.id(attribute);
        let predicted = self
            .harness
            .client(player.client)
            .world()
            .value(player.actor, attribute);
        [predicted, self.world().value(player.actor, attribute)].map(Option::unwrap)
    }

    fn predicted_position(&mut self, player: Player) -> Vector {
        let world = self.harness.client(player.client).world();
        world.space().position(player.actor).unwrap()
    }

    fn corrections(&mut self, player: Player) -> u64 {
        self.harness.client(player.client).net().corrections()
    }

    /// What went wrong in the match.
    fn finish(self) -> Vec<String> {
        let failures = self.harness.finish().failures;
        failures.into_iter().map(|finding| finding.what).collect()
    }
}
