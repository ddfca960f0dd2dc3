//! A server's end.

use std::net::SocketAddr;
use std::time::Duration;

use super::socket::Socket;
use super::status;
use crate::NetError;
use crate::server::{Gate, ServerOptions};
#[cfg(feature = "webtransport")]
use crate::transport::WebTransportListener;
use crate::transport::{PeerEvent, PeerId, ServerTransport, Traffic};

/// A server's UDP socket, and its listener for browsers if its options ask for one.
pub struct UdpServer {
    socket: Socket,
    /// Until a server has taken it.
    gate: Option<Gate>,
    /// What it tells whoever asks, without a connection.
    status: Option<Vec<u8>>,
    #[cfg(feature = "webtransport")]
    browsers: Option<WebTransportListener>,
}

impl UdpServer {
    /// Listens at `address`. Port 0 takes any free port.
    pub fn bind(address: SocketAddr, options: ServerOptions) -> Result<Self, NetError> {
        let mut gate = options.gate()?;
        let socket = Socket::bind(address)?;
        #[cfg(feature = "webtransport")]
        let browsers = options
            .web_transport
            .map(|address| WebTransportListener::bind(address, &gate))
            .transpose()?;
        if let Some(tokens) = gate.tokens.as_mut().filter(|it| it.addresses.is_empty()) {
            tokens.addresses.push(socket.address);
            #[cfg(feature = "webtransport")]
            tokens
                .addresses
                .extend(browsers.as_ref().map(|it| it.address()));
        }
        Ok(Self {
            socket,
            gate: Some(gate),
            status: None,
            #[cfg(feature = "webtransport")]
            browsers,
        })
    }

    /// Where and how browsers reach it, if [they may](ServerOptions::web_transport).
    #[cfg(feature = "webtransport")]
    pub fn web_transport(&self) -> Option<&WebTransportListener> {
        self.browsers.as_ref()
    }

    /// Its only peers are browsers. Any other client is just an address.
    fn peers(&mut self) -> Option<&mut dyn ServerTransport> {
        cfg_select! {
            feature = "webtransport" => Some(self.browsers.as_mut()?),
            _ => None,
        }
    }

    /// Sets the answer to [status queries](super::status), or stops answering.
    pub fn set_status(&mut self, status: Option<Vec<u8>>) {
        self.status = status;
    }
}

impl ServerTransport for UdpServer {
    fn poll(&mut self, elapsed: Duration, report: &mut dyn FnMut(PeerEvent)) {
        self.socket.receive_all(|socket, datagram, from| {
            if !status::is_query(datagram) {
                report(PeerEvent::DatagramFrom(from, datagram));
            } else if let Some(status) = &self.status
                && let Some(answer) = status::answer(datagram, status)
            {
                socket.send(&answer, from);
            }
        });
        if let Some(peers) = self.peers() {
            peers.poll(elapsed, report);
        }
    }

    fn send(&mut self, peer: PeerId, datagram: &[u8]) {
        if let Some(peers) = self.peers() {
            peers.send(peer, datagram);
        }
    }

    fn disconnect(&mut self, peer: PeerId) {
        if let Some(peers) = self.peers() {
            peers.disconnect(peer);
        }
    }

    fn send_to(&mut self, address: SocketAddr, datagram: &[u8]) {
        self.socket.send(datagram, address);
    }

    fn take_gate(&mut self) -> Option<Gate> {
        self.gate.take()
    }

    fn local_addr(&self) -> Option<SocketAddr> {
        Some(self.socket.address)
    }

    fn traffic(&self) -> Traffic {
        #[cfg(feature = "webtransport")]
        if let Some(browsers) = &self.browsers {
            return self.socket.traffic + browsers.traffic();
        }
        self.socket.traffic
    }
}
