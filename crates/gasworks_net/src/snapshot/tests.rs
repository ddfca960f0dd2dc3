//! Whatever is lost, late or left out, a client reads only what was sent, and ends up with all of it.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use fastrand::Rng;
use gasworks::Vector;
use gasworks::prediction::{Bend, Pose, Snapshot, Tick};

use super::*;
use crate::connection::MAX_UNRELIABLE;

fn posed(x: f32) -> Motion {
    Motion::Posed(Pose::new(Vector::new(x, 0.0, 0.0), Vector::UP, 0.25), None)
}

/// Its state begins with its key, as a client is told no key.
fn item(key: u64, x: f32, state: &[u8]) -> Item {
    Item {
        key: ItemKey(key),
        family: Family::Actor(None),
        motion: Some(posed(x)),
        state: [&key.to_le_bytes(), state].concat().into(),
        jumps: 0,
    }
}

fn key_in(state: &[u8]) -> u64 {
    u64::from_le_bytes(*state.first_chunk().unwrap())
}

fn show(sender: &mut SnapshotSender, items: impl IntoIterator<Item = Item>) {
    let (mut showing, _) = sender.show();
    items.into_iter().for_each(|item| showing.add(&item, 1.0));
}

type Told<T> = BTreeMap<Slot, BTreeMap<Round, T>>;
type Seen = BTreeMap<u64, (Motion, Arc<[u8]>)>;

fn as_seen(items: impl IntoIterator<Item = Item>) -> Seen {
    let seen = |it: Item| (it.key.0, (it.motion.unwrap().unbent(), it.state));
    items.into_iter().map(seen).collect()
}

/// Both ends, and the newest state and motion of each slot that the client has read.
#[derive(Default)]
struct Ends {
    sender: SnapshotSender,
    receiver: SnapshotReceiver,
    states: Told<Option<Arc<[u8]>>>,
    motions: Told<Motion>,
    tick: Tick,
}

impl Ends {
    fn read(&mut self, bytes: &[u8], is_streamed: bool) -> Option<Packet> {
        let packet = self.receiver.read(bytes, is_streamed).unwrap()?;
        for (slot, change) in packet.changes.clone() {
            let (state, motion) = match change {
                Change::Gone => (Some(None), None),
                Change::Changed { state, motion } => (state.map(Some), motion),
            };
            let round = packet.round;
            (self.states.entry(slot).or_default()).extend(state.map(|it| (round, it)));
            (self.motions.entry(slot).or_default()).extend(motion.map(|it| (round, it)));
        }
        Some(packet)
    }

    fn write(&mut self, room: usize) -> sender::Written {
        self.tick = self.tick + 3;
        let snapshot = Snapshot::new(self.tick, Vec::new());
        self.sender.write(snapshot, room).unwrap()
    }

    /// Whether a round has any item's state. It arrives unless it `is_lost`, and nothing is acknowledged.
    fn tells_a_state(&mut self, is_lost: bool) -> bool {
        let written = self.write(usize::MAX);
        let [datagram] = &written.datagrams[..] else {
            panic!("{written:?}");
        };
        if !is_lost {
            self.read(datagram, false);
        }
        datagram.len() > 50
    }

    /// A round that arrives and is acknowledged at once. Gives its length.
    fn exchange(&mut self, room: usize) -> usize {
        let written = self.write(room);
        written.large.iter().for_each(|it| _ = self.read(it, true));
        for datagram in &written.datagrams {
            self.read(datagram, false);
        }
        self.sender.acknowledge(self.receiver.receipts());
        written.datagrams.concat().len() + written.large.concat().len()
    }

    fn in_sight(&self) -> Seen {
        let newest = self.states.iter().filter_map(|(slot, states)| {
            let state = states.last_key_value()?.1.clone()?;
            let (_, &motion) = self.motions[slot].last_key_value().unwrap();
            Some((key_in(&state), (motion.unbent(), state)))
        });
        newest.collect()
    }
}

#[test]
fn an_acknowledged_crowd_costs_only_for_those_who_move() {
    let crowd = |x| (0..1000).map(move |key| item(key, if key == 7 { x } else { 0.0 }, &[9; 40]));
    let mut ends = Ends::default();
    show(&mut ends.sender, crowd(0.0));
    ends.exchange(usize::MAX);
    show(&mut ends.sender, crowd(1.0));

    assert!(ends.exchange(usize::MAX) < 16);
    assert_eq!(ends.in_sight(), as_seen(crowd(1.0)));
}

#[test]
fn a_body_that_keeps_its_pace_costs_half_a_byte() {
    let mut ends = Ends::default();
    let lengths = [0, 1, 2, 3, 4].map(|step| {
        let walkers = (0..200).map(|key| item(key, (key + step * 6) as f32, &[]));
        show(&mut ends.sender, walkers);
        ends.exchange(usize::MAX)
    });
    assert!(lengths[4] < 112, "{lengths:?}");
}

#[test]
fn news_goes_twice_and_again_only_if_both_were_lost() {
    for are_lost in [[false, false], [true, false], [false, true], [true, true]] {
        let (mut ends, mut random) = (Ends::default(), Rng::with_seed(1));
        ends.exchange(usize::MAX);
        let state: Vec<_> = (0..60).map(|_| random.u8(..)).collect();
        show(&mut ends.sender, [item(1, 0.0, &state)]);
        assert_eq!(are_lost.map(|it| ends.tells_a_state(it)), [true; 2]);
        assert!(!ends.tells_a_state(false));

        ends.sender.acknowledge(ends.receiver.receipts());
        assert_eq!(ends.tells_a_state(false), are_lost == [true; 2]);
        assert_eq!(ends.in_sight(), as_seen([item(1, 0.0, &state)]));
    }
}

#[test]
fn under_a_budget_the_relevant_go_more_often_and_the_rest_still_go() {
    let (mut ends, mut updates) = (Ends::default(), [0; 40]);
    for step in 0..400 {
        let (mut showing, _) = ends.sender.show();
        for key in 0..40 {
            showing.add(
                &item(key, step as f32, &[]),
                if key < 20 { 1.0 } else { 0.1 },
            );
        }
        drop(showing);
        ends.exchange(20);
        for (key, (motion, _)) in ends.in_sight() {
            updates[key as usize] += i32::from(motion == posed(step as f32));
        }
    }
    let (near, far) = updates.split_at(20);
    assert!(far.iter().all(|&count| count >= 10), "{far:?}");
    assert!(near.iter().min().unwrap() > &(5 * far.iter().max().unwrap()));
}

#[test]
fn a_client_that_acknowledges_nothing_is_given_up_on() {
    let mut sender = SnapshotSender::default();
    let rounds = (0..30).take_while(|round| {
        let shots = (0..1000).map(|shot| item(round * 1000 + shot, 0.0, b"shot"));
        show(&mut sender, shots);
        (0..3).all(|_| sender.write(Snapshot::default(), usize::MAX).is_ok())
    });
    assert_eq!(rounds.count(), 18);
}

fn random_bytes(random: &mut Rng) -> Vec<u8> {
    let length = if random.u8(..60) == 0 { 3000 } else { 30 };
    (0..random.usize(..length)).map(|_| random.u8(..)).collect()
}

fn random_motion(random: &mut Rng) -> Motion {
    let mut vector = |reach: f32| Vector::from([0; 3].map(|_| (random.f32() - 0.5) * reach));
    let (near, far, facing) = (vector(9.0), vector(1e12), vector(1.0));
    let bend = Bend {
        tick: random.u8(..),
        steps: [0; 3].map(|_| random.i16(..)),
    };
    match random.u8(..8) {
        0 => Motion::Flying(Flight::new(Tick(random.u32(..)), far, near, 0.25).unwrap()),
        1 => Motion::Posed(Pose::new(far, facing, 0.25), Some(bend)),
        2 | 3 => Motion::Posed(Pose::new(near, facing, 0.25), None),
        _ => posed(near.x),
    }
}

fn stir(world: &mut BTreeMap<u64, Item>, random: &mut Rng) {
    for _ in 0..random.usize(..40) {
        let key = random.u64(..60) | random.u64(..2) << 63;
        match (world.get_mut(&key), random.u8(..4)) {
            (Some(_), 0) => _ = world.remove(&key),
            (Some(old), 1 | 2) => old.motion = Some(random_motion(random)),
            _ => _ = world.insert(key, item(key, 0.0, &random_bytes(random))),
        }
    }
}

#[test]
fn over_any_link_a_client_reads_only_what_was_true_and_ends_with_everything() {
    for seed in 0..40 {
        let (mut random, mut ends) = (Rng::with_seed(seed), Ends::default());
        let (loss, delay) = (random.f64() * 0.6, random.u32(1..30));
        let (mut world, mut history) = (BTreeMap::new(), Vec::new());
        let (mut down, mut stream, mut up) = (Vec::new(), VecDeque::new(), Vec::new());
        for now in 0..200 {
            stir(&mut world, &mut random);
            let own = random_bytes(&mut random);
            history.push((world.clone(), own.clone()));
            show(&mut ends.sender, world.values().cloned());
            let snapshot = Snapshot::new(Tick(now), own);
            let written = ends.sender.write(snapshot, random.usize(..4000)).unwrap();
            stream.extend(written.large.into_iter().map(|it| (now + delay, it)));
            for datagram in written.datagrams {
                assert!(datagram.len() <= MAX_UNRELIABLE);
                down.extend((random.f64() > loss).then(|| (now + random.u32(..delay), datagram)));
            }

            let mut packets = Vec::new();
            for (_, bytes) in down.extract_if(.., |it| it.0 <= now) {
                packets.extend(ends.read(&bytes, false));
            }
            while let Some((_, bytes)) = stream.pop_front_if(|it| it.0 <= now) {
                packets.extend(ends.read(&bytes, true));
            }
            for packet in packets {
                let (then, own) = &history[packet.tick.0 as usize];
                assert!(packet.own.is_none_or(|it| it.1.own == *own), "seed {seed}");
                for (_, change) in packet.changes {
                    let Change::Changed { state, motion } = change else {
                        continue;
                    };
                    let is_it = |it: &Item| {
                        state.as_ref().is_none_or(|state| it.state == *state)
                            && motion.is_none_or(|it_had| {
                                it.motion.map(Motion::unbent) == Some(it_had.unbent())
                            })
                    };
                    assert!(then.values().any(is_it), "seed {seed}");
                }
            }

            // The way back is cut for longer than a client keeps versions.
            if random.f64() > loss && !(60..140).contains(&now) {
                up.push((now + random.u32(..delay), ends.receiver.receipts()));
            }
            for (_, receipts) in up.extract_if(.., |it| it.0 <= now) {
                ends.sender.acknowledge(receipts);
            }
        }
        stream.iter().for_each(|it| _ = ends.read(&it.1, true));
        for _ in 0..4 {
            show(&mut ends.sender, world.values().cloned());
            ends.exchange(usize::MAX);
        }
        down.iter().for_each(|it| _ = ends.read(&it.1, false));
        assert_eq!(ends.in_sight(), as_seen(world.into_values()), "seed {seed}");
        assert_eq!(ends.sender.waiting_items, 0);
    }
}

#[test]
fn a_damaged_packet_is_an_error_or_is_read() {
    let (mut random, mut world) = (Rng::with_seed(1), BTreeMap::new());
    let (mut sender, mut receiver) = (SnapshotSender::default(), SnapshotReceiver::default());
    let mut refused = 0;
    for _ in 0..500 {
        stir(&mut world, &mut random);
        show(&mut sender, world.values().cloned());
        for mut packet in sender.write(Snapshot::default(), 2000).unwrap().datagrams {
            let at = random.usize(..packet.len());
            packet[at] = random.u8(..);
            refused += u32::from(receiver.read(&packet, false).is_err());
        }
        sender.acknowledge(receiver.receipts());
    }
    assert!(refused > 0);
}
