//! `shooter play` as a person uses it: a real window on a virtual screen, worked by real input.
#![cfg(target_os = "linux")]

mod mage;

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use gasworks_shell::commands::machine::{self, BotClient};
use gasworks_shell::desktop::{Desktop, PATIENCE};
use gasworks_shell::{Sample, online};
use shooter::game::Rules;

/// A dedicated server on loopback, in the test's own process so that it can be asked what has happened.
struct Host {
    server: App,
    /// A second player, who does nothing.
    target: BotClient,
}

impl Host {
    #[track_caller]
    fn until(&mut self, what: &str, mut holds: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        while !holds(self) {
            assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
            self.run_for(Duration::from_millis(50));
        }
    }

    fn run_for(&mut self, time: Duration) {
        let start = Instant::now();
        while start.elapsed() < time {
            self.server.update();
            self.target.update().unwrap();
            machine::rest();
        }
    }

    fn player(&mut self, name: &str) -> Option<Entity> {
        let mut players = self.server.world_mut().query::<(Entity, &PlayerState)>();
        players
            .iter(self.server.world())
            .find(|(_, it)| it.name() == name)
            .map(|(player, _)| player)
    }

    fn actor(&self, player: Entity) -> ActorRef<'_> {
        ActorRef::of(self.server.world(), player).unwrap()
    }

    fn body(&mut self, player: Entity) -> Mut<'_, Body> {
        let pawn = self.actor(player).avatar().unwrap();
        self.server.world_mut().get_mut(pawn).unwrap()
    }

    fn aim(&self, player: Entity) -> Vec3 {
        self.server
            .world()
            .get::<ActorInput>(player)
            .unwrap()
            .aim()
            .to_vec3()
    }

    fn value(&self, player: Entity, attribute: &str) -> f32 {
        let content = self.server.world().resource::<GameContent>();
        self.actor(player)
            .value(content.find(attribute).unwrap())
            .unwrap()
    }
}

#[test]
fn a_window_joins_a_match_and_walks_aims_and_shoots() {
    let rules = Rules::load(None).unwrap();
    let (server, address) =
        machine::loopback_server(&rules, 1, machine::endless("Works"), 4).unwrap();
    let idle = machine::headless(&rules, None, |_| {});
    let target = BotClient::send(idle, address, "Target", online::join_as("Target"), |_| {});
    let mut host = Host { server, target };
    let desktop = Desktop::start(env!("CARGO_BIN_EXE_shooter"));
    let mut window = desktop.play("Ana", &address.to_string());
    let [ana, target] = ["Ana", "Target"].map(|name| {
        host.until("a pawn", |host| {
            host.player(name)
                .is_some_and(|it| host.actor(it).avatar().is_some())
        });
        host.player(name).unwrap()
    });

    let start = vec3(-12.0, 4.9, -12.0);
    host.body(ana).teleport(start);
    window.hold("w");
    host.until("Ana to walk", |host| {
        host.body(ana).position.distance(start) > 2.0
    });
    window.release("w");
    host.until("Ana to stand", |host| host.body(ana).velocity == Vec3::ZERO);
    let (place, ahead) = (host.body(ana).position, host.aim(ana));
    assert!((place - start).normalize().dot(ahead) > 0.95);

    host.body(ana).teleport(start);
    host.body(target).teleport(start - ahead * 4.0);
    host.until("Ana to turn round", |host| {
        let before = host.aim(ana);
        let to_the_right = before.xz().angle_to(-ahead.xz());
        let is_on_target = to_the_right.abs() < 0.02;
        if !is_on_target {
            window.move_mouse((to_the_right * 300.0) as i32, 0);
            host.run_for(Duration::from_secs(2));
        }
        is_on_target
    });

    window.set_button(true);
    host.until("a hit", |host| host.value(target, "Health") < 100.0);
    window.set_button(false);
    assert!(host.value(ana, "Bullets") < 30.0);
    host.until("the window to hear of it", |_| {
        window.has_said("Ana hits Target")
    });
}
