//! The socket under both ends.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};

use log::debug;

use crate::NetError;
use crate::transport::{MAX_DATAGRAM, Traffic, header_bytes};

/// A flood cannot hold up a frame for longer than it takes to read this many.
pub(crate) const MAX_DATAGRAMS_PER_POLL: usize = 4096;

/// A socket that never blocks, and counts what it carries.
pub(super) struct Socket {
    udp: UdpSocket,
    pub address: SocketAddr,
    pub traffic: Traffic,
}

impl Socket {
    pub fn bind(address: SocketAddr) -> Result<Self, NetError> {
        let open = || {
            let udp = UdpSocket::bind(address)?;
            udp.set_nonblocking(true)?;
            widen_receive_buffer(&udp);
            Ok(Self {
                address: udp.local_addr()?,
                udp,
                traffic: Traffic::default(),
            })
        };
        open().map_err(|source| NetError::Bind { address, source })
    }

    pub fn send(&mut self, packet: &[u8], to: SocketAddr) {
        match self.udp.send_to(packet, to) {
            Ok(length) => self.traffic.sent += self.with_headers(length),
            Err(error) => debug!("dropping a datagram to {to}: {error}"),
        }
    }

    pub fn receive_all(&mut self, mut take: impl FnMut(&mut Self, &[u8], SocketAddr)) {
        let mut buffer = [0; MAX_DATAGRAM];
        for _ in 0..MAX_DATAGRAMS_PER_POLL {
            match self.udp.recv_from(&mut buffer) {
                Ok((length, from)) => {
                    self.traffic.received += self.with_headers(length);
                    take(self, &buffer[..length], from);
                }
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                // Other errors are about one datagram, such as one sent to a closed port.
                Err(_) => {}
            }
        }
    }

    fn with_headers(&self, length: usize) -> u64 {
        (length + header_bytes(self.address)) as u64
    }
}

#[cfg(target_family = "wasm")]
pub(crate) fn widen_receive_buffer(_: &UdpSocket) {}

#[cfg(not(target_family = "wasm"))]
pub(crate) fn widen_receive_buffer(socket: &UdpSocket) {
    /// The usual default drops input once there are about a hundred clients.
    const RECEIVE_BUFFER: usize = 4 << 20;

    if let Err(error) = socket2::SockRef::from(socket).set_recv_buffer_size(RECEIVE_BUFFER) {
        debug!("keeping the default receive buffer: {error}");
    }
}

/// Where to bind a socket that talks to `server`: any port, and only on loopback if the server is there.
pub fn local_address_toward(server: SocketAddr) -> SocketAddr {
    match (server.is_ipv4(), server.ip().is_loopback()) {
        (true, true) => (Ipv4Addr::LOCALHOST, 0).into(),
        (true, false) => (Ipv4Addr::UNSPECIFIED, 0).into(),
        (false, true) => (Ipv6Addr::LOCALHOST, 0).into(),
        (false, false) => (Ipv6Addr::UNSPECIFIED, 0).into(),
    }
}
