//! A server's end.

use std::collections::BTreeMap;
use std::net::{SocketAddr, UdpSocket};
use std::time::Duration;

use tokio::sync::mpsc::error::TryRecvError;
use tokio::sync::mpsc::{Receiver, UnboundedReceiver, unbounded_channel};
use wtransport::Connection;

use super::acceptor::{Accepted, Acceptor, INBOX_LENGTH};
use super::halves::Halves;
use crate::NetError;
use crate::security::{CertificateHashes, ServerIdentity};
use crate::server::Gate;
use crate::transport::udp::widen_receive_buffer;
use crate::transport::{PeerEvent, PeerId, ServerTransport, Traffic, header_bytes};

/// The sessions share this equally, so that a flood can hold up neither a frame nor other players.
const PIECES_PER_POLL: usize = 4096;

/// More than a client sends in a frame.
const LEAST_SHARE: usize = 4;

/// Where a server takes browsers. [`ServerOptions::web_transport`](crate::server::ServerOptions::web_transport)
/// gives a [`UdpServer`](crate::transport::UdpServer) one.
///
/// ```
/// use gasworks_net::server::ServerOptions;
/// use gasworks_net::transport::UdpServer;
///
/// let options = ServerOptions::default().web_transport("127.0.0.1:0".parse()?);
/// let socket = UdpServer::bind("127.0.0.1:0".parse()?, options)?;
/// let browsers = socket.web_transport().expect("the options ask for it");
/// println!("The page needs {} and {}", browsers.address(), browsers.certificate_hashes());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct WebTransportListener {
    address: SocketAddr,
    identity: ServerIdentity,
    newcomers: UnboundedReceiver<Accepted>,
    sessions: BTreeMap<PeerId, Session>,
    sessions_so_far: u64,
    /// Of the sessions that have ended.
    past_traffic: Traffic,
    _acceptor: Acceptor,
}

struct Session {
    connection: Connection,
    inbox: Receiver<Vec<u8>>,
    halves: Halves,
}

impl WebTransportListener {
    pub(crate) fn bind(address: SocketAddr, gate: &Gate) -> Result<Self, NetError> {
        let open = || {
            let socket = UdpSocket::bind(address)?;
            widen_receive_buffer(&socket);
            let (accepted, newcomers) = unbounded_channel();
            Ok(Self {
                address: socket.local_addr()?,
                identity: gate.identity.clone(),
                newcomers,
                sessions: BTreeMap::new(),
                sessions_so_far: 0,
                past_traffic: Traffic::default(),
                _acceptor: Acceptor::start(socket, gate, accepted)?,
            })
        };
        open().map_err(|source| NetError::Bind { address, source })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// What a browser must be given to connect. Ask again at least once a week.
    pub fn certificate_hashes(&self) -> CertificateHashes {
        self.identity.certificate_hashes()
    }
}

impl Session {
    /// Tells whether it is still open.
    fn read(&mut self, most: usize, mut receive: impl FnMut(&[u8])) -> bool {
        for _ in 0..most {
            match self.inbox.try_recv() {
                Ok(piece) => self.halves.join(&piece, &mut receive),
                Err(error) => return error == TryRecvError::Empty,
            }
        }
        true
    }

    fn traffic(&self) -> Traffic {
        let stats = self.connection.quic_connection().stats();
        let header = header_bytes(self.connection.remote_address()) as u64;
        let [sent, received] =
            [stats.udp_tx, stats.udp_rx].map(|it| it.bytes + it.datagrams * header);
        Traffic { sent, received }
    }
}

impl ServerTransport for WebTransportListener {
    fn poll(&mut self, _: Duration, report: &mut dyn FnMut(PeerEvent)) {
        while let Ok(Accepted {
            connection,
            address,
            inbox,
        }) = self.newcomers.try_recv()
        {
            let peer = PeerId(self.sessions_so_far);
            self.sessions_so_far += 1;
            report(PeerEvent::Opened(peer, address));
            let session = Session {
                connection,
                inbox,
                halves: Halves::default(),
            };
            self.sessions.insert(peer, session);
        }
        let share = (PIECES_PER_POLL / self.sessions.len().max(1)).clamp(LEAST_SHARE, INBOX_LENGTH);
        let mut ended = Vec::new();
        for (&peer, session) in &mut self.sessions {
            if !session.read(share, |datagram| {
                report(PeerEvent::Datagram(peer, datagram))
            }) {
                ended.push(peer);
            }
        }
        for peer in ended {
            self.disconnect(peer);
            report(PeerEvent::Disconnected(peer));
        }
    }

    fn send(&mut self, peer: PeerId, datagram: &[u8]) {
        // The library's own method overflows if a client says that it has room for no bytes.
        const SESSION_HEADER: usize = 8;

        if let Some(Session {
            connection, halves, ..
        }) = self.sessions.get_mut(&peer)
        {
            let room = connection.quic_connection().max_datagram_size();
            let room = room.unwrap_or_default().saturating_sub(SESSION_HEADER);
            halves.split(datagram, room, |piece| _ = connection.send_datagram(piece));
        }
    }

    fn disconnect(&mut self, peer: PeerId) {
        if let Some(session) = self.sessions.remove(&peer) {
            self.past_traffic = self.past_traffic + session.traffic();
        }
    }

    fn local_addr(&self) -> Option<SocketAddr> {
        Some(self.address)
    }

    fn traffic(&self) -> Traffic {
        let present = self.sessions.values().map(Session::traffic);
        present.fold(self.past_traffic, std::ops::Add::add)
    }
}
