//! Repeating a lost handshake sooner than QUIC would.
//!
//! QUIC doubles its wait after each loss, so that a few of them outlast a join's time-out. Its timer
//! is fired early instead, which leaves the times of its packets true.

use std::time::Duration;

use web_time::Instant;

use super::Side;

/// The longest wait between two tries. Each is up to two full datagrams.
const INTERVAL: Duration = Duration::from_millis(700);

pub(super) struct HandshakeRetry {
    last_try: Instant,
    /// QUIC's count of the pieces of the handshake that it has sent. Acknowledgements are no try.
    frames_sent: u64,
}

impl HandshakeRetry {
    pub fn new(now: Instant) -> Self {
        Self {
            last_try: now,
            frames_sent: 0,
        }
    }

    /// Has QUIC try again if that is due. Gives `None` once both ends are known to have finished.
    pub fn poll(
        mut self,
        quic: &mut quinn_proto::Connection,
        side: Side,
        now: Instant,
    ) -> Option<Self> {
        let stats = quic.stats();
        let is_confirmed = match side {
            Side::Client => stats.frame_rx.handshake_done > 0,
            Side::Server => !quic.is_handshaking(),
        };
        if is_confirmed {
            return None;
        }
        if stats.frame_tx.crypto > self.frames_sent {
            (self.last_try, self.frames_sent) = (now, stats.frame_tx.crypto);
        } else if now - self.last_try >= INTERVAL
            && let Some(due) = quic.poll_timeout()
        {
            quic.handle_timeout(due);
            self.last_try = now;
        }
        Some(self)
    }
}
