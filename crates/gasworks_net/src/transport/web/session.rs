//! One browser's session, as the server's thread has it.

use std::net::SocketAddr;

use tokio::sync::mpsc::Receiver;
use tokio::sync::mpsc::error::TryRecvError;
use wtransport::Connection;

use super::halves::Halves;
use crate::transport::{Traffic, header_bytes};

/// Dropping it closes the connection.
pub(super) struct Session {
    /// The address that it has proved. It may claim another at any time.
    pub address: SocketAddr,
    connection: Connection,
    inbox: Receiver<Vec<u8>>,
    halves: Halves,
}

impl Session {
    pub fn new(address: SocketAddr, connection: Connection, inbox: Receiver<Vec<u8>>) -> Self {
        Self {
            address,
            connection,
            inbox,
            halves: Halves::default(),
        }
    }

    /// Reads up to `most` pieces, and tells whether the session is still open.
    pub fn read(&mut self, most: usize, mut receive: impl FnMut(&[u8])) -> bool {
        for _ in 0..most {
            match self.inbox.try_recv() {
                Ok(piece) => self.halves.join(&piece, &mut receive),
                Err(error) => return error == TryRecvError::Empty,
            }
        }
        true
    }

    pub fn send(&mut self, datagram: &[u8]) {
        // The library's own method overflows if a client says that it has room for no bytes.
        const SESSION_HEADER: usize = 8;

        let room = self.connection.quic_connection().max_datagram_size();
        let room = room.unwrap_or_default().saturating_sub(SESSION_HEADER);
        let send = |piece: &[u8]| _ = self.connection.send_datagram(piece);
        self.halves.split(datagram, room, send);
    }

    pub fn traffic(&self) -> Traffic {
        let stats = self.connection.quic_connection().stats();
        let header = header_bytes(self.connection.remote_address()) as u64;
        let [sent, received] =
            [stats.udp_tx, stats.udp_rx].map(|it| it.bytes + it.datagrams * header);
        Traffic { sent, received }
    }
}
