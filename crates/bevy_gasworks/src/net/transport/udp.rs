//! UDP, with netcode's handshake and encryption.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::time::{Duration, SystemTime};
use std::{fmt, io};

use bevy::log::debug;
use renetcode::{
    ClientAuthentication, ConnectToken, NETCODE_MAX_PACKET_BYTES, NetcodeClient, NetcodeServer,
    ServerAuthentication, ServerConfig, ServerResult,
};

use super::{ClientTransport, PeerEvent, PeerId, ServerTransport, Traffic};
use crate::plugin::random_u64;
use crate::{DisconnectReason, NetError};

/// Netcode's protocol id, which connect tokens must name. A client with another gets no answer, so
/// it never changes, and versions are compared at login.
pub const PROTOCOL_ID: u64 = u64::from_be_bytes(*b"Gasworks");

/// Netcode's own limit.
const MAX_CLIENTS: usize = 1024;

/// The usual default drops input once there are about a hundred clients.
const RECEIVE_BUFFER: usize = 4 << 20;

/// A flood cannot hold up a frame for longer than it takes to read this many.
const MAX_DATAGRAMS_PER_POLL: usize = 4096;

/// How a UDP server listens.
#[derive(Clone)]
pub struct ServerOptions {
    max_clients: usize,
    private_key: Option<[u8; 32]>,
    public_addresses: Vec<SocketAddr>,
}

impl Default for ServerOptions {
    /// Room for 128 clients, without a key. Anyone who can reach the port can then connect under
    /// any id, and anyone who sees the handshake can read and forge the traffic.
    fn default() -> Self {
        Self {
            max_clients: 128,
            private_key: None,
            public_addresses: Vec::new(),
        }
    }
}

impl ServerOptions {
    /// Sets the most connections at one time, up to 1,024.
    #[must_use]
    pub fn max_clients(mut self, max_clients: usize) -> Self {
        self.max_clients = max_clients.min(MAX_CLIENTS);
        self
    }

    /// Accepts only connect tokens that were made with `key` for one of `public_addresses`.
    /// Without addresses, tokens must name the one that is bound.
    #[must_use]
    pub fn private_key(mut self, key: [u8; 32], public_addresses: Vec<SocketAddr>) -> Self {
        (self.private_key, self.public_addresses) = (Some(key), public_addresses);
        self
    }
}

impl fmt::Debug for ServerOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("ServerOptions"))
            .field("max_clients", &self.max_clients)
            .field("public_addresses", &self.public_addresses)
            .finish_non_exhaustive()
    }
}

/// A socket that never blocks, and counts what it carries.
struct Socket {
    udp: UdpSocket,
    address: SocketAddr,
    traffic: Traffic,
}

impl Socket {
    fn bind(address: SocketAddr) -> Result<Self, NetError> {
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

    fn send(&mut self, packet: &[u8], to: SocketAddr) {
        match self.udp.send_to(packet, to) {
            Ok(length) => self.traffic.sent += self.with_headers(length),
            Err(error) => debug!("dropping a datagram to {to}: {error}"),
        }
    }

    fn receive_all(&mut self, mut take: impl FnMut(&mut Self, &mut [u8], SocketAddr)) {
        let mut buffer = [0; NETCODE_MAX_PACKET_BYTES];
        for _ in 0..MAX_DATAGRAMS_PER_POLL {
            match self.udp.recv_from(&mut buffer) {
                Ok((length, from)) if has_sound_header(&buffer[..length]) => {
                    self.traffic.received += self.with_headers(length);
                    take(self, &mut buffer[..length], from);
                }
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                // Other errors are about one datagram, such as one sent to a closed port.
                Ok(_) | Err(_) => {}
            }
        }
    }

    fn with_headers(&self, length: usize) -> u64 {
        length as u64 + if self.address.is_ipv4() { 28 } else { 48 }
    }
}

pub(crate) fn widen_receive_buffer(socket: &UdpSocket) {
    if let Err(error) = socket2::SockRef::from(socket).set_recv_buffer_size(RECEIVE_BUFFER) {
        debug!("keeping the default receive buffer: {error}");
    }
}

/// Whether the sequence number fits, and leaves room for the tag. `renetcode` panics otherwise.
fn has_sound_header(packet: &[u8]) -> bool {
    const TAG_BYTES: usize = 16;
    let sequence_bytes = packet.first().map(|prefix| usize::from(prefix >> 4));
    sequence_bytes.is_some_and(|bytes| bytes < 8 && packet.len() > bytes + TAG_BYTES)
}

/// Connect tokens expire by the calendar.
fn calendar_time() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

pub(crate) struct UdpServer {
    socket: Socket,
    netcode: NetcodeServer,
}

impl UdpServer {
    pub fn bind(address: SocketAddr, mut options: ServerOptions) -> Result<Self, NetError> {
        let socket = Socket::bind(address)?;
        if options.public_addresses.is_empty() {
            options.public_addresses.push(socket.address);
        }
        let netcode = NetcodeServer::new(ServerConfig {
            current_time: calendar_time(),
            max_clients: options.max_clients,
            protocol_id: PROTOCOL_ID,
            public_addresses: options.public_addresses,
            authentication: match options.private_key {
                Some(private_key) => ServerAuthentication::Secure { private_key },
                None => ServerAuthentication::Unsecure,
            },
        });
        Ok(Self { socket, netcode })
    }
}

impl ServerTransport for UdpServer {
    fn poll(&mut self, elapsed: Duration, report: &mut dyn FnMut(PeerEvent)) {
        self.netcode.update(elapsed);
        self.socket.receive_all(|socket, packet, from| {
            carry_out(self.netcode.process_packet(from, packet), socket, report);
        });
        for client in self.netcode.clients_id() {
            carry_out(self.netcode.update_client(client), &mut self.socket, report);
        }
    }

    fn send(&mut self, peer: PeerId, datagram: &[u8]) {
        if let Ok((to, packet)) = self.netcode.generate_payload_packet(peer.0, datagram) {
            self.socket.send(packet, to);
        }
    }

    fn disconnect(&mut self, peer: PeerId) {
        carry_out(
            self.netcode.disconnect(peer.0),
            &mut self.socket,
            &mut |_| {},
        );
    }

    fn local_addr(&self) -> Option<SocketAddr> {
        Some(self.socket.address)
    }

    fn traffic(&self) -> Traffic {
        self.socket.traffic
    }
}

fn carry_out(result: ServerResult, socket: &mut Socket, report: &mut dyn FnMut(PeerEvent)) {
    match result {
        ServerResult::None => {}
        ServerResult::PacketToSend { addr, payload } => socket.send(payload, addr),
        ServerResult::Payload { client_id, payload } => {
            report(PeerEvent::Datagram(PeerId(client_id), payload));
        }
        ServerResult::ClientConnected {
            client_id,
            addr,
            user_data,
            payload,
        } => {
            socket.send(payload, addr);
            report(PeerEvent::Connected {
                peer: PeerId(client_id),
                address: Some(addr),
                credentials: user_data.as_slice(),
            });
        }
        ServerResult::ClientDisconnected {
            client_id,
            addr,
            payload,
        } => {
            if let Some(payload) = payload {
                socket.send(payload, addr);
            }
            report(PeerEvent::Disconnected(PeerId(client_id)));
        }
    }
}

pub(crate) struct UdpClient {
    socket: Socket,
    netcode: NetcodeClient,
}

impl UdpClient {
    pub fn keyless(server_addr: SocketAddr) -> Result<Self, NetError> {
        Self::new(ClientAuthentication::Unsecure {
            protocol_id: PROTOCOL_ID,
            client_id: random_u64(),
            server_addr,
            user_data: Some([0; 256]),
        })
    }

    pub fn with_token(mut bytes: &[u8]) -> Result<Self, NetError> {
        let connect_token = ConnectToken::read(&mut bytes).map_err(token_error)?;
        if connect_token.server_addresses[0].is_none() {
            return Err(token_error("it names no server"));
        }
        if connect_token.expire_timestamp < connect_token.create_timestamp {
            return Err(token_error("it expires before it was made"));
        }
        Self::new(ClientAuthentication::Secure { connect_token })
    }

    fn new(authentication: ClientAuthentication) -> Result<Self, NetError> {
        let netcode = NetcodeClient::new(calendar_time(), authentication).map_err(token_error)?;
        let socket = Socket::bind(local_address_toward(netcode.server_addr()))?;
        Ok(Self { socket, netcode })
    }
}

/// Any port, and only on loopback if the server is there.
pub(crate) fn local_address_toward(server: SocketAddr) -> SocketAddr {
    match (server.is_ipv4(), server.ip().is_loopback()) {
        (true, true) => (Ipv4Addr::LOCALHOST, 0).into(),
        (true, false) => (Ipv4Addr::UNSPECIFIED, 0).into(),
        (false, true) => (Ipv6Addr::LOCALHOST, 0).into(),
        (false, false) => (Ipv6Addr::UNSPECIFIED, 0).into(),
    }
}

fn token_error(cause: impl ToString) -> NetError {
    NetError::Token(cause.to_string())
}

impl ClientTransport for UdpClient {
    fn poll(
        &mut self,
        elapsed: Duration,
        receive: &mut dyn FnMut(&[u8]),
    ) -> Result<(), DisconnectReason> {
        self.socket.receive_all(|_, packet, from| {
            if from == self.netcode.server_addr()
                && let Some(datagram) = self.netcode.process_packet(packet)
            {
                receive(datagram);
            }
        });
        if let Some(reason) = self.netcode.disconnect_reason() {
            return Err(explain(reason));
        }
        if let Some((packet, to)) = self.netcode.update(elapsed) {
            self.socket.send(packet, to);
        }
        Ok(())
    }

    fn is_connected(&self) -> bool {
        self.netcode.is_connected()
    }

    fn send(&mut self, datagram: &[u8]) {
        if let Ok((to, packet)) = self.netcode.generate_payload_packet(datagram) {
            self.socket.send(packet, to);
        }
    }

    fn disconnect(&mut self) {
        if self.netcode.is_connected()
            && let Ok((to, packet)) = self.netcode.disconnect()
        {
            self.socket.send(packet, to);
        }
    }

    fn id(&self) -> PeerId {
        PeerId(self.netcode.client_id())
    }

    fn traffic(&self) -> Traffic {
        self.socket.traffic
    }
}

fn explain(reason: renetcode::DisconnectReason) -> DisconnectReason {
    use renetcode::DisconnectReason as Netcode;

    match reason {
        Netcode::ConnectionDenied => DisconnectReason::Full,
        Netcode::ConnectionTimedOut => DisconnectReason::TimedOut,
        Netcode::ConnectionRequestTimedOut | Netcode::ConnectionResponseTimedOut => {
            DisconnectReason::NoAnswer
        }
        other => DisconnectReason::Lost(other.to_string()),
    }
}
