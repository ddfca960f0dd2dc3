//! The server uses one frame each tick, whatever arrives.

use gasworks::prediction::{History, InputBuffer, InputFrame, InputPacket, Tick};
use gasworks::{Controls, Vector};

/// A frame that walks, and that can be told by its payload.
fn frame(mark: u8) -> InputFrame {
    let mut controls = Controls::IDLE;
    controls.set_movement(Vector::UP);
    let mut frame = InputFrame::new(controls);
    frame.payload = vec![mark];
    frame
}

fn packet(first: u32, marks: &[u8]) -> InputPacket {
    InputPacket::new(Tick(first), marks.iter().copied().map(frame).collect())
}

fn marks(buffer: &mut InputBuffer, ticks: std::ops::RangeInclusive<u32>) -> Vec<u8> {
    ticks
        .flat_map(|tick| buffer.take(Tick(tick)).frame.payload.clone())
        .collect()
}

#[test]
fn a_packet_repeats_recent_frames_and_survives_encoding() {
    let mut history = History::default();
    for tick in 1..=20 {
        history.record_input(Tick(tick.into()), frame(tick));
        history.packet();
    }
    let sent = history.packet();
    assert_eq!(sent, packet(13, &[13, 14, 15, 16, 17, 18, 19, 20]));
    assert_eq!(InputPacket::decode(&sent.encode()), Ok(sent));
}

#[test]
fn frames_wait_for_their_ticks_and_cannot_be_changed() {
    let mut buffer = InputBuffer::new(60);
    buffer.receive(packet(3, &[3, 4]), Tick(0));
    buffer.receive(packet(1, &[1, 2, 9]), Tick(0));
    assert_eq!(marks(&mut buffer, 1..=4), [1, 2, 3, 4]);
}

#[test]
fn a_missing_frame_repeats_briefly_and_then_goes_neutral() {
    let mut buffer = InputBuffer::new(60);
    buffer.receive(packet(1, &[1]), Tick(0));
    let walking =
        (1..=60).filter(|&tick| buffer.take(Tick(tick)).frame.controls.movement() != Vector::ZERO);
    assert_eq!(walking.count(), 16);
}

#[test]
fn a_late_frame_stands_in_but_never_undoes_a_newer_one() {
    let mut buffer = InputBuffer::new(60);
    buffer.receive(packet(1, &[1]), Tick(0));
    assert_eq!(marks(&mut buffer, 1..=4), [1, 1, 1, 1]);
    buffer.receive(packet(3, &[3]), Tick(4));
    assert_eq!(marks(&mut buffer, 5..=5), [3]);
    buffer.receive(packet(2, &[2]), Tick(5));
    assert_eq!(marks(&mut buffer, 6..=6), [3]);
}

#[test]
fn frames_far_ahead_or_for_an_earlier_actor_are_dropped() {
    let mut buffer = InputBuffer::new(60);
    buffer.receive(packet(121, &[1]), Tick(0));
    assert_eq!(marks(&mut buffer, 1..=200), [0; 0]);

    buffer.restart(Controls::IDLE, Tick(200));
    buffer.receive(packet(201, &[1]), Tick(200));
    assert_eq!(marks(&mut buffer, 201..=201), [0; 0]);
}

#[test]
fn presses_are_stale_after_a_silence_but_not_in_an_actors_first_frame() {
    let mut buffer = InputBuffer::new(60);
    let is_stale = [100, 160, 221].map(|tick| {
        buffer.receive(packet(tick, &[1]), Tick(tick - 1));
        buffer.take(Tick(tick)).stale
    });
    assert_eq!(is_stale, [false, false, true]);
}
