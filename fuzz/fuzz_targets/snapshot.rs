//! Snapshots that build on one another, and what a client's clock makes of them.

#![no_main]

use gasworks::prediction::{Pacing, Rates, SnapshotReader, SnapshotWriter, Tick};
use libfuzzer_sys::fuzz_target;

fuzz_target!(|messages: Vec<&[u8]>| {
    let mut rates = Rates::new(60);
    (rates.input_interval, rates.snapshot_interval) = (2, 3);
    let (mut reader, mut pacing) = (SnapshotReader::default(), Pacing::new(rates, Tick(0), 0.1));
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
