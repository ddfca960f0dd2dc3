//! Input packets, through the server's buffer.

#![no_main]

use gasworks::prediction::{InputBuffer, InputPacket, Tick};
use libfuzzer_sys::fuzz_target;

fuzz_target!(|packets: Vec<&[u8]>| {
    let mut buffer = InputBuffer::new(60);
    for (tick, bytes) in (0..).map(Tick).zip(packets) {
        if let Ok(packet) = InputPacket::decode(bytes) {
            assert_eq!(InputPacket::decode(&packet.encode()).as_ref(), Ok(&packet));
            buffer.receive(packet, tick);
        }
        let controls = buffer.take(tick + 1).frame.controls;
        assert!(controls.movement().length() <= 1.001);
        assert!(controls.aim().is_finite() && controls.reach().is_finite());
    }
});
