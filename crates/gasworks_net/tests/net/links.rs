//! Play stays steady on a link that is narrow, that changes, or that drops large packets.

use std::time::Duration;

use gasworks::{ActorId, Content, NewActor, Space, Vector, World};
use gasworks_net::protocol::Thing;
use gasworks_net::server::ServerOptions;
use gasworks_net::testing::{RandomLink, RandomPlayer};
use gasworks_net::transport::Faults;
use gasworks_net::{DisconnectReason, Join};

use crate::rig::{Rig, home};
use crate::{Game, Player, lag};

const SECOND: Duration = Duration::from_secs(1);

/// A player who presses everything, among a crowd that never stands still.
struct Brawl {
    game: Game,
    player: Player,
    bot: RandomPlayer,
    crowd: Vec<ActorId>,
    ticks: u32,
}

impl Brawl {
    fn new(crowd: usize, faults: Faults) -> Self {
        let mut game = Game::new(0);
        let crowd = (0..crowd).map(|_| game.world().spawn(NewActor::default()).unwrap());
        let crowd = crowd.collect();
        let player = game.player([0.0, 0.0], faults);
        let bot = RandomPlayer::new(&game.content, 0);
        Self {
            game,
            player,
            bot,
            crowd,
            ticks: 0,
        }
    }

    /// Each goes round a circle, the later ones further off.
    fn place(&self, index: usize) -> Vector {
        let angle = self.ticks as f32 / 20.0 + index as f32;
        Vector::new(
            20.0 + 5.0 * index as f32 + 2.0 * angle.cos(),
            0.0,
            2.0 * angle.sin(),
        )
    }

    fn step(&mut self) {
        self.ticks += 1;
        for (index, &actor) in self.crowd.iter().enumerate() {
            let place = self.place(index);
            self.game.world().space_mut().place(actor, place, 0.5);
        }
        let client = self.game.harness.client(self.player.client);
        self.bot.play_client(client);
        self.game.harness.step();
    }

    /// The longest round trip in milliseconds that the client measures in so many seconds.
    fn worst_round_trip(&mut self, seconds: u32) -> u128 {
        let round_trips = (0..60 * seconds).map(|_| {
            self.step();
            let client = self.game.harness.client(self.player.client);
            client.net().quality().round_trip.as_millis()
        });
        round_trips.max().unwrap()
    }

    fn stats(&self) -> gasworks_net::server::ClientStats {
        let harness = &self.game.harness;
        let connection = harness.connection(self.player.client).unwrap();
        harness.server().net().stats(connection).unwrap()
    }

    /// The part of some seconds' snapshots that the server had to skip or to cut short.
    fn part_starved(&mut self, seconds: u32) -> f64 {
        let snapshots = 20 * seconds;
        let starved = (0..snapshots).filter(|_| {
            let skipped = self.stats().skipped_snapshots;
            (0..3).for_each(|_| self.step());
            self.stats().waiting_items > 0 || self.stats().skipped_snapshots > skipped
        });
        starved.count() as f64 / f64::from(snapshots)
    }
}

#[test]
fn on_a_link_of_half_what_the_match_needs_the_round_trip_stays_short() {
    let mut brawl = Brawl::new(100, lag(60).bandwidth(36, SECOND));
    // The handshake's own datagrams fill such a link for a second, and the first snapshots again.
    brawl.worst_round_trip(4);
    let worst = brawl.worst_round_trip(60);
    assert!(worst < 350, "{worst} ms");
    let client = brawl.game.harness.client(brawl.player.client).net();
    assert!(
        client.quality().budget > 3000,
        "input backed off for the way down"
    );
    assert!(brawl.part_starved(5) > 0.3, "the link was wide enough");
    assert_eq!(brawl.game.finish(), [""; 0]);
}

#[test]
fn after_a_dip_the_round_trip_is_short_again_within_three_seconds() {
    let dipping = lag(60).bandwidth(96, SECOND);
    // This crowd needs two thirds of the link.
    let mut brawl = Brawl::new(60, dipping.clone());
    brawl.worst_round_trip(5);
    let dipping = dipping.dip(Duration::ZERO, 2 * SECOND, 20);
    brawl.game.harness.set_faults(brawl.player.client, dipping);
    let during = brawl.worst_round_trip(2 + 3);
    let after = brawl.worst_round_trip(30);
    assert!(during > 300 && after < 150, "{during} ms, then {after} ms");
    assert!(brawl.part_starved(5) < 0.05);
    assert_eq!(brawl.game.finish(), [""; 0]);
}

#[test]
fn the_budget_is_back_soon_after_an_outage() {
    let mut brawl = Brawl::new(400, lag(60));
    brawl.worst_round_trip(5);
    let cut = lag(60).outage(Duration::ZERO, SECOND);
    brawl.game.harness.set_faults(brawl.player.client, cut);
    brawl.worst_round_trip(1 + 2);
    assert_eq!(brawl.part_starved(3), 0.0);
}

#[test]
fn a_narrow_link_is_not_flooded_when_its_route_grows_longer() {
    let mut brawl = Brawl::new(100, lag(60).bandwidth(36, SECOND));
    brawl.worst_round_trip(10);
    let longer = lag(160).bandwidth(36, SECOND);
    brawl.game.harness.set_faults(brawl.player.client, longer);
    let worst = brawl.worst_round_trip(10);
    assert!(worst < 400, "{worst} ms");
}

#[test]
fn most_joins_take_under_a_second_on_a_lossy_link() {
    let is_soon_in = |&seed: &u64| {
        let mut game = Game::new(seed);
        let client = game.harness.join(None, lag(100).loss(0.1));
        let mut is_joined_after = |milliseconds| {
            game.wait(milliseconds);
            game.harness.client(client).net().is_joined()
        };
        let is_soon_in = is_joined_after(1000);
        assert!(is_soon_in || is_joined_after(6000), "with seed {seed}");
        is_soon_in
    };
    assert!((0..50).filter(is_soon_in).count() >= 45);
}

#[test]
fn a_join_outlasts_several_losses_in_its_handshake() {
    // With QUIC's own waits between tries, each of these ends in a time-out.
    for seed in [69, 201, 302, 326, 569, 675, 1226] {
        let mut game = Game::new(seed);
        let link = RandomLink::new(seed, 10 * SECOND);
        let client = game.harness.join(None, link.faults);
        game.wait(10_000);
        assert!(game.harness.client(client).net().is_joined(), "{seed}");
    }
}

#[test]
fn a_server_repeats_its_handshake_while_it_acknowledges_the_clients() {
    let millis = Duration::from_millis;
    let slow = lag(405).jitter(millis(200)).bandwidth(54, millis(511));
    let lossy = slow.loss(0.07).duplication(0.21);
    let faults = lossy.outage(millis(988), millis(2972));
    // These time out if an acknowledgement counts as a try.
    for seed in [83, 166, 972] {
        let mut game = Game::new(seed);
        let client = game.harness.join(None, faults.clone());
        game.wait(10_000);
        assert!(game.harness.client(client).net().is_joined(), "{seed}");
    }
}

#[test]
fn an_address_may_change_while_a_probe_is_overdue() {
    let mut game = Game::new(0);
    let player = game.player([0.0, 0.0], lag(0));
    let cut = lag(0).outage(Duration::ZERO, SECOND / 10);
    let moving = cut.address_change(SECOND / 4);
    game.harness.set_faults(player.client, moving);
    game.wait(70);
    // A snapshot has been lost, and the server sends nothing more until after the move.
    for _ in 0..30 {
        game.harness.step_clients(|_, _, _| {});
    }
    game.wait(2000);
    assert_eq!(game.finish(), [""; 0]);
}

#[test]
fn a_link_that_drops_its_excess_is_not_flooded() {
    let mut brawl = Brawl::new(300, lag(60).bandwidth(64, Duration::from_millis(20)));
    brawl.worst_round_trip(10);
    let losses = (0..30).map(|_| {
        brawl.worst_round_trip(1);
        brawl.stats().link.loss
    });
    let loss = losses.sum::<f64>() / 30.0;
    // The bound is loose because the figure is noisy: a few actors more or fewer move it from 0.03 to 0.14.
    assert!(loss < 0.2, "{loss}");
}

#[test]
fn loss_jitter_and_a_longer_route_do_not_starve_a_wide_link() {
    let jittery = lag(150).jitter(Duration::from_millis(120));
    for faults in [lag(150).loss(0.05), lag(150).loss(0.25), jittery, lag(400)] {
        let mut brawl = Brawl::new(75, lag(20));
        brawl.worst_round_trip(2);
        brawl
            .game
            .harness
            .set_faults(brawl.player.client, faults.clone());
        brawl.worst_round_trip(10);
        let starved = brawl.part_starved(30);
        assert!(starved < 0.25, "{starved} with {faults:?}");
    }
}

#[test]
fn a_wide_link_that_is_bad_from_the_start_keeps_its_budget() {
    let jittery = lag(50).jitter(Duration::from_millis(120));
    for faults in [jittery, lag(450).loss(0.2)] {
        let mut brawl = Brawl::new(40, faults.clone());
        brawl.worst_round_trip(8);
        let starved = brawl.part_starved(20);
        assert!(starved < 0.25, "{starved} with {faults:?}");
    }
}

#[test]
fn on_a_narrow_link_the_near_are_drawn_better_than_the_far() {
    let mut brawl = Brawl::new(160, lag(60).bandwidth(36, SECOND));
    brawl.worst_round_trip(5);
    let (mut moving, mut last) = ([0; 2], [Vector::ZERO; 2]);
    for _ in 0..600 {
        brawl.step();
        let client = brawl.game.harness.client(brawl.player.client);
        for (end, index) in [0, 159].into_iter().enumerate() {
            let position = client
                .seen_actor(brawl.crowd[index])
                .unwrap()
                .1
                .unwrap()
                .position;
            moving[end] += u32::from(position != std::mem::replace(&mut last[end], position));
        }
    }
    let [near, far] = moving;
    assert!(
        near > 400 && (50..near / 2).contains(&far),
        "{near} and {far} frames of 600"
    );
}

#[test]
fn a_world_of_half_a_megabyte_arrives_whole_over_a_lossy_link() {
    let attributes = (0..100).map(|number| format!("attributes.A{number} = 0\n"));
    let content = Content::from_toml(&attributes.collect::<String>()).unwrap();
    let mut game = Game::of(0, World::new(content.clone(), 0));
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..1000 {
        let actor = game.world().spawn(NewActor::default()).unwrap();
        for attribute in content.all() {
            let mut actor = game.world().actor_mut(actor);
            actor.set_base(attribute, random.f32()).unwrap();
        }
    }
    let client = game.harness.join(None, lag(100).loss(0.05));
    let mut counts = Vec::new();
    while counts.last() != Some(&1000) {
        assert!(counts.len() < 12, "{counts:?}");
        game.wait(500);
        counts.push(game.harness.client(client).seen().count());
    }
    assert!(counts[0] < 1000, "it came within the first budget");
}

#[test]
fn a_player_whose_address_changes_plays_on() {
    let mut game = Game::new(0);
    let player = game.player([0.0, 0.0], lag(100).address_change(2 * SECOND));
    let connection = game.harness.connection(player.client);
    game.walk(player, [1.0, 0.0]);
    game.wait(1500);
    game.walk(player, [0.0, 0.0]);
    game.wait(12_000);

    assert_eq!(game.harness.connection(player.client), connection);
    let position = game.world().space().position(player.actor).unwrap();
    assert_eq!(game.predicted_position(player), position);
    assert!((position.x - 9.0).abs() < 0.2, "{position:?}");
    assert_eq!(game.finish(), [""; 0]);
}

#[test]
fn a_path_that_is_too_narrow_is_named_and_one_of_1280_bytes_will_do() {
    let verdict = |faults| {
        let mut rig = Rig::new(ServerOptions::default());
        let guest = rig.connect(home(1), Join::default().attachment(vec![1; 9000]), faults);
        (rig.verdict(guest), rig.now.as_secs())
    };
    assert_eq!(verdict(lag(100).mtu(1280)), (Ok(()), 0));
    assert_eq!(
        verdict(lag(100).mtu(1200)),
        (Err(DisconnectReason::PathTooNarrow), 5)
    );
    assert_eq!(
        verdict(lag(100).loss(1.0)),
        (Err(DisconnectReason::NoAnswer), 5)
    );
}

#[test]
fn acknowledgements_take_no_datagrams_of_their_own() {
    for round_trip in [0, 60, 250] {
        let mut rig = Rig::new(ServerOptions::default());
        rig.connect(home(1), Join::default(), lag(round_trip));
        rig.wait(2000);
        let count = |rig: &Rig| {
            let wire = rig.guests[0].wire();
            [wire.up.len(), wire.down.len()]
        };
        let before = count(&rig);
        (0..600).for_each(|_| rig.step());
        let after = count(&rig);
        assert_eq!([after[0] - before[0], after[1] - before[1]], [300, 200]);
    }
}

#[test]
fn on_a_narrow_link_a_projectile_flies_on_while_other_things_wait() {
    let mut brawl = Brawl::new(160, lag(60).bandwidth(36, SECOND));
    let (shooter, fire) = (brawl.game.spawn([-8.0, 5.0]), brawl.game.id("Fire"));
    assert!(brawl.part_starved(5) > 0.9);
    brawl.game.world().actor_mut(shooter).press(fire).unwrap();
    let mut places = Vec::new();
    for _ in 0..120 {
        brawl.step();
        let mut seen = brawl.game.harness.client(brawl.player.client).seen();
        let shot = seen.find(|(_, it)| matches!(it.thing, Thing::Projectile { .. }));
        places.extend(shot.map(|(_, it)| it.body.unwrap().position.x));
    }
    assert!(places.last().unwrap() - places[0] > 8.0, "{places:?}");
}
