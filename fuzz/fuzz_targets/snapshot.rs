//! Snapshots that build on one another, and what a client's clock makes of them.

#![no_main]

use gasworks::prediction::{Pacing, Rates, SnapshotReader, SnapshotWriter, Tick};
use libfuzzer_sys::fuzz_target;

const RATES: Rates = Rates {
    tick_rate: 60,
    input_interval: 2,
    snapshot_interval: 3,
};

fuzz_target!(|messages: Vec<&[u8]>| {
    let (mut reader, mut pacing) = (SnapshotReader::default(), Pacing::new(RATES, Tick(0), 0.1));
    let (mut writer, mut second_reader) = (SnapshotWriter::default(), SnapshotReader::default());
    for bytes in messages {
        let Ok(Some((_, snapshot))) = reader.read(bytes) else {
            continue;
        };
        pacing.note_frame(snapshot.tick);
        pacing.note_snapshot(snapshot.tick, snapshot.arrival);
        pacing.elapse(0.05);
        assert!(pacing.predicted().is_finite() && pacing.viewed().is_finite());

        let written = writer.write((*snapshot).clone());
        let (sequence, again) = second_reader.read(&written).unwrap().unwrap();
        assert_eq!(again, snapshot);
        writer.acknowledge(sequence);
    }
});
