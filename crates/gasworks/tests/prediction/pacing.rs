//! A client runs just far enough ahead for its frames to arrive in time.

use std::collections::VecDeque;

use gasworks::prediction::{InputBuffer, InputFrame, InputPacket, Pacing, Rates, Tick};

/// Runs for 20 seconds with a delay each way that may change, and gives the fewest and the most
/// ticks that a frame had to spare in the last five.
fn spare_ticks(delay: impl Fn(u32) -> u32) -> (i64, i64) {
    let (mut pacing, mut buffer) = (
        Pacing::new(Rates::new(60), Tick(0), 0.0),
        InputBuffer::new(60),
    );
    let (mut head, mut spare) = (Tick(0), Vec::new());
    let (mut up, mut down) = (
        VecDeque::<(u32, Tick)>::new(),
        VecDeque::<(u32, Tick, _)>::new(),
    );
    for now in 1..=1200 {
        pacing.elapse(1.0 / 60.0);
        while let Some((_, tick, arrival)) = down.pop_front_if(|(due, ..)| *due <= now) {
            pacing.note_snapshot(tick, arrival);
        }
        for tick in head.through(Tick(pacing.predicted() as u32)) {
            pacing.note_frame(tick);
            up.push_back((now + delay(now), tick));
            head = tick;
        }
        while let Some((_, first)) = up.pop_front_if(|(due, _)| *due <= now) {
            let frames = vec![InputFrame::default()];
            buffer.receive(InputPacket::new(first, frames), Tick(now - 1));
            spare.extend((now > 900).then_some(i64::from(first.0) - i64::from(now)));
        }
        buffer.take(Tick(now));
        down.push_back((now + delay(now), Tick(now), buffer.take_arrival()));
    }
    (*spare.iter().min().unwrap(), *spare.iter().max().unwrap())
}

#[test]
fn the_lead_follows_the_delay_both_up_and_down() {
    let delays: [fn(u32) -> u32; 4] = [
        |_| 0,
        |_| 15,
        |now| if now < 300 { 2 } else { 20 },
        |now| if now < 300 { 20 } else { 2 },
    ];
    for delay in delays {
        let (fewest, most) = spare_ticks(delay);
        assert!(
            fewest >= 1 && most <= 4,
            "{fewest} to {most} ticks to spare"
        );
    }
}

#[test]
fn prediction_stops_when_snapshots_do() {
    let mut pacing = Pacing::new(Rates::new(60), Tick(100), 0.1);
    (0..600).for_each(|_| pacing.elapse(1.0 / 60.0));
    assert_eq!((pacing.viewed(), pacing.predicted()), (100.0, 205.0));
}

#[test]
fn a_client_is_ahead_of_its_newest_snapshot_although_its_first_came_late() {
    let mut pacing = Pacing::new(Rates::new(60), Tick(100), 0.0);
    pacing.note_snapshot(Tick(130), None);
    pacing.elapse(0.0);
    assert_eq!(pacing.predicted(), 131.0);
}

#[test]
fn slow_updates_lengthen_the_lead_and_one_hitch_does_not() {
    let lead = |lengths: &[u32]| {
        let (mut pacing, mut now) = (Pacing::new(Rates::new(60), Tick(0), 0.0), 0);
        for &ticks in lengths {
            now += ticks;
            pacing.elapse(f64::from(ticks) / 60.0);
            pacing.note_snapshot(Tick(now), None);
        }
        (pacing.predicted() - f64::from(now)).round()
    };
    assert_eq!(lead(&[1; 60]), 3.0);
    assert_eq!(lead(&[1, 1, 20, 1, 1, 1, 1]), 3.0);
    assert_eq!(lead(&[12; 20]), 14.0);
}
