//! The other ends of a server's transport.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use super::Transmit;
use super::source::Source;
use crate::transport::PeerId;

/// The first half of the addresses that stand in for peers. RFC 6666 keeps it from every network.
const PEER_PREFIX: u64 = 0x0100 << 48;

/// Where a datagram comes from or goes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Remote {
    Peer(PeerId),
    Address(SocketAddr),
}

impl Remote {
    /// QUIC knows only addresses.
    pub fn for_quic(self) -> SocketAddr {
        match self {
            Self::Address(address) => address,
            Self::Peer(PeerId(id)) => {
                let bits = u128::from(PEER_PREFIX) << 64 | u128::from(id);
                (Ipv6Addr::from_bits(bits), 1).into()
            }
        }
    }

    pub fn from_quic(address: SocketAddr) -> Self {
        match address.ip() {
            IpAddr::V6(ip) if (ip.to_bits() >> 64) as u64 == PEER_PREFIX => {
                Self::Peer(PeerId(ip.to_bits() as u64))
            }
            _ => Self::Address(address),
        }
    }

    pub fn transmit(self, datagram: Vec<u8>) -> Transmit {
        match self {
            Self::Peer(peer) => Transmit::Datagram(peer, datagram),
            Self::Address(address) => Transmit::DatagramTo(address, datagram),
        }
    }
}

/// What a transport has said of a peer.
#[derive(Clone, Debug, Default)]
pub(super) struct Peer {
    pub address: Option<SocketAddr>,
    pub credentials: Vec<u8>,
    /// Whether its id is the client's own, and not only the connection's.
    pub names_client: bool,
    /// How long no connection has heard from it.
    pub idle: Duration,
}

impl Peer {
    /// One of which only the address is known.
    pub fn at(address: SocketAddr) -> Self {
        Self {
            address: Some(address),
            ..Self::default()
        }
    }
}

/// The peers that the transport has reported, and has not been told to disconnect.
#[derive(Debug, Default)]
pub(super) struct Peers(pub BTreeMap<PeerId, Peer>);

impl Peers {
    /// `None` if it is no peer of the transport's.
    pub fn source(&self, remote: Remote) -> Option<Source> {
        Some(match remote {
            Remote::Address(address) => Source::at(address),
            Remote::Peer(peer) => {
                let address = self.0.get(&peer)?.address;
                address.map_or(Source::Peer(peer), Source::at)
            }
        })
    }

    pub fn describe(&self, remote: Remote) -> Peer {
        match remote {
            Remote::Peer(peer) => self.0.get(&peer).cloned().unwrap_or_default(),
            Remote::Address(address) => Peer::at(address),
        }
    }

    /// The client that the transport vouches for there.
    pub fn vouched_client(&self, remote: Remote) -> Option<PeerId> {
        match remote {
            Remote::Peer(peer) => self.0.get(&peer)?.names_client.then_some(peer),
            Remote::Address(_) => None,
        }
    }

    pub fn note_heard(&mut self, remote: Remote) {
        if let Remote::Peer(peer) = remote {
            self.0.entry(peer).and_modify(|it| it.idle = Duration::ZERO);
        }
    }
}
