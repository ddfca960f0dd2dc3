//! Taking clients along when the server's content changes.
//!
//! Ids mean something else from then on, so a client is sent nothing until it has changed too.

use std::time::Duration;

use bytes::Bytes;
use gasworks::ContentHash;

use super::cues::PublicCues;
use super::member::Member;
use crate::connection::Channel;
use crate::protocol::notice::Notice;
use crate::{DisconnectReason, MessageTooLarge};

#[derive(Default)]
pub(super) struct Switch {
    /// Whether the client has been told of the newest content.
    is_told: bool,
    unanswered: u32,
    /// Since it was last told.
    pub waited: Duration,
    /// The host's messages with their channels, which may be in the new ids.
    held: Vec<(usize, Bytes)>,
}

impl Member {
    pub fn begin_switch(&mut self) {
        self.switch.get_or_insert_default().is_told = false;
        if let Some(feed) = &mut self.feed {
            feed.restart_input();
        }
    }

    /// A client that is still logging in is told once it has been admitted.
    pub fn advance_switch(&mut self, hash: ContentHash, cues: &PublicCues, timeout: Duration) {
        let (Some(switch), Some(feed)) = (&mut self.switch, &mut self.feed) else {
            return;
        };
        feed.skip_happenings(cues);
        if !switch.is_told {
            let first = feed.snapshots.start_over();
            let notice = Notice::ContentChanged { hash, first };
            feed.notify(&mut self.connection, &notice);
            switch.is_told = true;
            switch.unanswered += 1;
            switch.waited = Duration::ZERO;
        }
        while switch.unanswered > 0 && self.connection.receive(Channel::NOTICES).is_some() {
            switch.unanswered -= 1;
        }
        if switch.unanswered == 0 {
            for (channel, message) in switch.held.drain(..) {
                self.connection.send_for_host(channel, &message);
            }
            self.switch = None;
        } else if switch.waited > timeout {
            self.end(DisconnectReason::TimedOut);
        }
    }

    pub fn send_for_host(&mut self, channel: usize, message: Bytes) -> Result<(), MessageTooLarge> {
        self.connection.check_for_host(channel, &message)?;
        match &mut self.switch {
            Some(switch) => switch.held.push((channel, message)),
            None => self.connection.send_for_host(channel, &message),
        }
        Ok(())
    }
}
