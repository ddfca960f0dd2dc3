//! A server's end.

use std::collections::BTreeMap;
use std::net::{SocketAddr, UdpSocket};
use std::time::Duration;

use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use super::acceptor::{Acceptor, INBOX_LENGTH};
use super::session::Session;
use crate::NetError;
use crate::security::{CertificateHashes, ServerIdentity};
use crate::server::Gate;
use crate::transport::udp::{MAX_DATAGRAMS_PER_POLL, widen_receive_buffer};
use crate::transport::{PeerEvent, PeerId, ServerTransport, Traffic};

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
    newcomers: UnboundedReceiver<Session>,
    sessions: BTreeMap<PeerId, Session>,
    sessions_so_far: u64,
    /// Of the sessions that have ended.
    past_traffic: Traffic,
    _acceptor: Acceptor,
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

impl ServerTransport for WebTransportListener {
    fn poll(&mut self, _: Duration, report: &mut dyn FnMut(PeerEvent)) {
        while let Ok(session) = self.newcomers.try_recv() {
            let peer = PeerId(self.sessions_so_far);
            self.sessions_so_far += 1;
            report(PeerEvent::Opened(peer, session.address));
            self.sessions.insert(peer, session);
        }
        // With equal shares, a flood can hold up neither a frame nor other players.
        let share = MAX_DATAGRAMS_PER_POLL / self.sessions.len().max(1);
        let share = share.clamp(LEAST_SHARE, INBOX_LENGTH);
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
        if let Some(session) = self.sessions.get_mut(&peer) {
            session.send(datagram);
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
