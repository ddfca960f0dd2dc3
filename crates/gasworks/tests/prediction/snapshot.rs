//! Snapshots survive any loss and order, and cost little when little changes.

use gasworks::Vector;
use gasworks::prediction::{
    ItemKey, Pose, Snapshot, SnapshotItem, SnapshotReader, SnapshotWriter, Tick,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn item(key: u64, x: f32, state: &[u8]) -> SnapshotItem {
    let pose = Pose::new(Vector::new(x, 0.0, 0.0), Vector::UP, 0.25);
    SnapshotItem::new(ItemKey(key), pose, state)
}

fn snapshot(items: impl IntoIterator<Item = SnapshotItem>) -> Snapshot {
    let mut snapshot = Snapshot::default();
    snapshot.items.extend(items);
    snapshot
}

fn any_snapshot() -> impl Strategy<Value = Snapshot> {
    let bytes = || prop::collection::vec(0..3u8, 0..12);
    let things = prop::collection::btree_map(0..12u64, (-2..2i8, bytes()), 0..12);
    (things, bytes(), any::<u32>()).prop_map(|(things, own, tick)| {
        let mut snapshot = Snapshot::new(Tick(tick), own);
        let items = (things.iter()).map(|(&key, (x, state))| item(key, f32::from(*x), state));
        snapshot.items.extend(items);
        snapshot
    })
}

#[test]
fn an_acknowledged_crowd_costs_only_for_those_who_move() {
    let crowd =
        |x| snapshot((0..1000).map(move |key| item(key, if key == 7 { x } else { 0.0 }, &[9; 40])));
    let (mut writer, mut reader) = (SnapshotWriter::default(), SnapshotReader::default());
    let (sequence, _) = reader.read(&writer.write(crowd(0.0))).unwrap().unwrap();
    writer.acknowledge(sequence);

    let bytes = writer.write(crowd(1.0));
    assert!(bytes.len() < 24, "{} bytes", bytes.len());
    assert_eq!(*reader.read(&bytes).unwrap().unwrap().1, crowd(1.0));
    assert_eq!(reader.read(&bytes), Ok(None));
}

#[test]
fn after_a_long_outage_a_snapshot_stands_alone() {
    let (mut writer, mut reader) = (SnapshotWriter::default(), SnapshotReader::default());
    let state = || snapshot([item(1, 1.0, b"monster")]);
    let (sequence, _) = reader.read(&writer.write(state())).unwrap().unwrap();
    writer.acknowledge(sequence);
    let last = (0..100)
        .map(|_| writer.write(state()))
        .collect::<Vec<_>>()
        .pop()
        .unwrap();

    let (_, read) = SnapshotReader::default().read(&last).unwrap().unwrap();
    assert_eq!(*read, state());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn what_arrives_is_what_was_sent(
        sent in prop::collection::vec((any_snapshot(), prop::option::of(0..6usize), any::<bool>()), 1..40),
    ) {
        let (mut writer, mut reader) = (SnapshotWriter::default(), SnapshotReader::default());
        let mut in_flight = Vec::new();
        for (now, (snapshot, delay, acknowledged)) in sent.into_iter().enumerate() {
            let bytes = writer.write(snapshot.clone());
            in_flight.extend(delay.map(|delay| (now + delay, bytes, snapshot)));
            for (_, bytes, snapshot) in in_flight.extract_if(.., |(due, ..)| *due <= now) {
                let (sequence, read) = reader.read(&bytes).unwrap().unwrap();
                prop_assert_eq!(&*read, &snapshot);
                if acknowledged {
                    writer.acknowledge(sequence);
                }
            }
        }
    }

    #[test]
    fn a_snapshot_that_is_cut_short_is_an_error(snapshot in any_snapshot()) {
        let bytes = SnapshotWriter::default().write(snapshot);
        for length in 0..bytes.len() {
            prop_assert!(SnapshotReader::default().read(&bytes[..length]).is_err());
        }
    }
}
