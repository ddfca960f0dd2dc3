//! A client that breaks the rules gains nothing and harms nobody.

use std::time::Duration;

use bevy::prelude::*;
use bevy_gasworks::gasworks::prediction::{Epoch, InputFrame, InputPacket, wire};
use bevy_gasworks::gasworks_net::protocol::Delivery;
use bevy_gasworks::gasworks_net::testing::send_forged;
use bevy_gasworks::gasworks_net::transport::ClientLink;
use bevy_gasworks::prelude::*;
use bevy_gasworks::{TooLargeToSend, gasworks_net};

use crate::game::{Game, *};
use crate::rpc::{Say, chatty_game, say};

const LOGIN_CHANNEL: u8 = 0;
const INPUT_CHANNEL: u8 = 1;
const REPLICON_ACK_CHANNEL: u8 = 4;

/// What comes before the frames in an input packet, from a client that has read no snapshot.
const NO_RECEIPTS: [u8; 3] = [0; 3];

/// A client that logs in as any other, and then sends only what the test forges.
struct Rogue {
    game: Game,
    client: gasworks_net::Client,
    link: ClientLink,
    ended: Option<DisconnectReason>,
    id: ActorId,
    honest: Player,
    epoch: Epoch,
}

impl Rogue {
    fn new() -> Self {
        let mut game = chatty_game();
        let honest = game.player(lag(100));
        let protocol = game.host().resource::<Server>().protocol().unwrap().clone();
        let mut rogue = Self {
            client: gasworks_net::Client::new(protocol, &default(), &Join::default()),
            link: ClientLink::new(game.network().client()),
            ended: None,
            id: honest.id,
            honest,
            epoch: wire::decode(&[1]).unwrap(),
            game,
        };
        rogue.run(30);
        let world = rogue.game.host();
        let connection = world.resource::<Server>().connection(rogue.link.id());
        let actor = world.get::<Owns>(connection.unwrap()).unwrap().entity();
        rogue.id = ActorRef::of(world, actor).unwrap().id();
        rogue.game.at(honest).walk(Vec3::NEG_X);
        rogue.run(20);
        rogue
    }

    fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            if self.ended.is_none() {
                // Each is as long as the wait for an input packet, so what is forged goes at once.
                let frame = Duration::from_millis(34);
                self.ended = self.link.receive(&mut self.client, frame).err();
                self.link.send(&mut self.client);
            }
            self.game.step();
        }
    }

    fn send(&mut self, channel: u8, message: &[u8]) {
        send_forged(&mut self.client, channel, Delivery::Reliable, message);
    }

    fn send_input(&mut self, packet: &[u8]) {
        let message = [&NO_RECEIPTS, packet].concat();
        send_forged(
            &mut self.client,
            INPUT_CHANNEL,
            Delivery::Unreliable,
            &message,
        );
    }

    fn send_frames(&mut self, first: Tick, controls: Controls) {
        let mut frame = InputFrame::new(controls);
        frame.seen = Some(gasworks::SeenInstant::at(Tick(0)));
        let mut packet = InputPacket::new(first, vec![frame; 20]);
        packet.epoch = self.epoch;
        self.send_input(&packet.encode());
    }

    fn tick(&mut self) -> Tick {
        self.game.host().resource::<Clock>().tick()
    }

    /// Why the rogue was disconnected, once the honest player is seen to have been left alone.
    fn outcome(mut self) -> Option<DisconnectReason> {
        self.run(60);
        assert_eq!(self.game.corrections(self.honest), [""; 0]);
        self.link.close(&mut self.client, &DisconnectReason::Left);
        self.game.assert_converged();
        self.ended
    }
}

#[test]
fn early_late_repeated_and_far_future_input_is_no_faster_than_honest_input() {
    let mut rogue = Rogue::new();
    let mut controls = Controls::IDLE;
    controls.set_movement(Vec3::NEG_X.to_vector());
    for _ in 0..120 {
        controls.release(id("Fire"));
        controls.press(id("Fire"));
        let now = rogue.tick();
        for first in [
            now + 1,
            now + 1,
            now - 30,
            now + 100_000,
            Tick(u32::MAX - 3),
            Tick(0),
        ] {
            rogue.send_frames(first, controls);
        }
        rogue.run(1);
    }

    let (server, actor) = (rogue.game.host(), rogue.id);
    assert!(
        (server.position(actor).x + 12.0).abs() < 0.01,
        "{}",
        server.position(actor)
    );
    assert_eq!(server.activations(actor, "Fire"), 21);
    let input = server
        .get::<ActorInput>(server.actor(actor).entity())
        .unwrap();
    assert_eq!(input.view_lag(), 42);
    assert_eq!(rogue.outcome(), None);
}

#[test]
fn no_movement_or_aim_that_can_be_sent_is_out_of_range() {
    let mut rogue = Rogue::new();
    let mut random = fastrand::Rng::with_seed(1);
    let mut controls = Controls::IDLE;
    let start = rogue.game.host().position(rogue.id);
    for _ in 0..60 {
        let part = |random: &mut fastrand::Rng| {
            random
                .choice([f32::NAN, f32::INFINITY, -1e30, 1e9])
                .unwrap()
        };
        let wild = Vec3::new(part(&mut random), part(&mut random), part(&mut random));
        controls.set_movement(wild.to_vector());
        controls.set_aim(wild.to_vector());
        let mut bytes = wire::encode(&controls);
        // The three bytes of movement follow the press counters and one byte of held buttons.
        bytes[33..36].fill(0x80);
        let tick = rogue.tick() + 1;
        rogue.send_frames(tick, wire::decode(&bytes).unwrap());
        rogue.run(1);
    }

    let moved = rogue.game.host().position(rogue.id).distance(start);
    assert!((moved - 6.0).abs() < 0.01, "{moved}");
    assert_eq!(rogue.outcome(), None);
}

#[test]
fn truncated_input_ends_the_connection_with_a_reason() {
    let mut rogue = Rogue::new();
    let mut bytes = InputPacket::new(Tick(0), vec![InputFrame::default(); 3]).encode();
    bytes.pop();
    rogue.send_input(&bytes);
    assert_eq!(rogue.outcome(), Some(DisconnectReason::Malformed));
}

#[test]
fn random_bytes_end_the_connection_with_a_reason() {
    let (mut rogue, mut random) = (Rogue::new(), fastrand::Rng::with_seed(2));
    for _ in 0..20 {
        let mut bytes = vec![0; random.usize(2..200)];
        random.fill(&mut bytes[1..]);
        rogue.send_input(&bytes);
    }
    // The first of them claims more frames than a packet may have.
    assert_eq!(rogue.outcome(), Some(DisconnectReason::TooLarge));
}

#[test]
fn a_channel_that_does_not_exist_is_refused() {
    let mut rogue = Rogue::new();
    rogue.send(200, &[1]);
    assert_eq!(rogue.outcome(), Some(DisconnectReason::Malformed));
}

#[test]
fn half_an_acknowledgement_is_refused() {
    let mut rogue = Rogue::new();
    rogue.send(REPLICON_ACK_CHANNEL, &[0]);
    assert_eq!(rogue.outcome(), Some(DisconnectReason::Malformed));
}

#[test]
fn a_flood_of_messages_ends_the_connection_with_a_reason() {
    let mut rogue = Rogue::new();
    (0..10_000).for_each(|_| rogue.send(REPLICON_ACK_CHANNEL, &[]));
    assert_eq!(rogue.outcome(), Some(DisconnectReason::TooFast));
}

#[test]
fn an_oversized_message_ends_the_connection_with_a_reason() {
    let mut rogue = Rogue::new();
    rogue.send(REPLICON_ACK_CHANNEL, &[0; 5000]);
    assert_eq!(rogue.outcome(), Some(DisconnectReason::TooLarge));
}

#[test]
fn empty_messages_that_nobody_reads_do_not_pile_up() {
    let mut rogue = Rogue::new();
    for number in 0..9000 {
        rogue.send(LOGIN_CHANNEL, &[]);
        // 840 a second are within the limit on messages.
        if number % 14 == 0 {
            rogue.run(1);
        }
        if number == 8000 {
            assert_eq!(rogue.ended, None);
        }
    }
    assert_eq!(rogue.outcome(), Some(DisconnectReason::TooFast));
}

#[test]
fn ten_thousand_calls_in_a_frame_end_the_connection_and_most_are_not_served() {
    let mut game = chatty_game();
    let player = game.player(lag(0));
    (0..10_000).for_each(|_| say(game.at(player), player.id, ""));
    game.wait(1000);
    assert!(game.host().heard::<FromOwner<Say>>().len() < 2500);
    assert_eq!(
        game.at(player).disconnection(),
        Some(DisconnectReason::TooFast)
    );
}

#[test]
fn an_oversized_call_is_an_error_at_its_sender_and_the_next_one_arrives() {
    let mut game = chatty_game();
    let player = game.player(lag(0));
    say(game.at(player), player.id, &"a".repeat(5000));
    say(game.at(player), player.id, &"b".repeat(1188));
    game.wait(500);

    let [unsent] = game.at(player).heard::<TooLargeToSend>() else {
        panic!("the sender was not told once");
    };
    assert!(unsent.what.ends_with("Say") && unsent.bytes > 5000);
    assert_eq!(game.host().heard::<FromOwner<Say>>().len(), 1);
    game.assert_converged();
}
