//! Snapshots survive any loss and order, and cost little when little changes.

use gasworks::prediction::wire::WireError;
use gasworks::prediction::{Snapshot, SnapshotReader, SnapshotWriter, Tick};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn any_snapshot() -> impl Strategy<Value = Snapshot> {
    let own = prop::collection::vec(0..3u8, 0..12);
    (own, any::<u32>()).prop_map(|(own, tick)| Snapshot::new(Tick(tick), own))
}

#[test]
fn an_acknowledged_state_costs_only_what_has_changed() {
    let state = |byte| Snapshot::new(Tick(0), [vec![9; 500], vec![byte], vec![8; 500]].concat());
    let (mut writer, mut reader) = (SnapshotWriter::default(), SnapshotReader::default());
    let (sequence, _) = reader.read(&writer.write(state(0))).unwrap().unwrap();
    writer.acknowledge(sequence);

    let bytes = writer.write(state(1));
    assert!(bytes.len() < 24, "{} bytes", bytes.len());
    assert_eq!(*reader.read(&bytes).unwrap().unwrap().1, state(1));
    assert_eq!(reader.read(&bytes), Ok(None));
}

#[test]
fn after_a_long_outage_a_snapshot_stands_alone() {
    let (mut writer, mut reader) = (SnapshotWriter::default(), SnapshotReader::default());
    let state = || Snapshot::new(Tick(0), b"hero".to_vec());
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

#[test]
fn a_state_that_the_client_has_predicted_is_not_sent() {
    let state: Vec<u8> = (0..200).collect();
    let lengths = [state.clone(), state[1..].to_vec()].map(|predicted| {
        let (mut writer, mut reader) = (SnapshotWriter::default(), SnapshotReader::default());
        writer.note_claim(reader.claim(Tick(3), &predicted));
        let bytes = writer.write(Snapshot::new(Tick(3), state.clone()));
        assert_eq!(reader.read(&bytes).unwrap().unwrap().1.own, state);
        bytes.len()
    });
    assert!(lengths[0] < 10 && lengths[1] > 200, "{lengths:?}");
}

#[test]
fn a_wrong_prediction_that_passes_for_right_is_noticed() {
    let actual = b"what happened";
    let claim = |state: &[u8]| SnapshotReader::default().claim(Tick(3), state);
    let mut guesses = (0u32..).map(u32::to_le_bytes);
    let wrong = guesses.find(|it| claim(it) == claim(actual)).unwrap();

    let (mut writer, mut reader) = (SnapshotWriter::default(), SnapshotReader::default());
    writer.note_claim(reader.claim(Tick(3), &wrong));
    let bytes = writer.write(Snapshot::new(Tick(3), actual.to_vec()));
    assert_eq!(reader.read(&bytes), Err(WireError::UnknownBaseline));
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
