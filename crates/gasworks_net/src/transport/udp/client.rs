//! A client's end.

use std::net::SocketAddr;
use std::time::Duration;

use log::warn;

use super::socket::{Socket, local_address_toward};
use crate::transport::{ClientTransport, PeerId, Traffic};
use crate::{DisconnectReason, Join, NetError};

/// A client's UDP socket.
pub struct UdpClient {
    socket: Socket,
    server: SocketAddr,
    id: PeerId,
}

impl UdpClient {
    /// Opens a socket toward a server. The client's id is that of its token, or else random.
    pub fn connect(server: SocketAddr, join: &Join) -> Result<Self, NetError> {
        Ok(Self {
            socket: Socket::bind(local_address_toward(server))?,
            server,
            id: join.new_client_id(),
        })
    }
}

impl ClientTransport for UdpClient {
    fn poll(
        &mut self,
        _: Duration,
        receive: &mut dyn FnMut(&[u8]),
    ) -> Result<(), DisconnectReason> {
        // A server with several addresses may answer from another, and only it has the keys.
        self.socket.receive_all(|_, datagram, from| {
            if from.port() == self.server.port() {
                receive(datagram);
            }
        });
        Ok(())
    }

    fn is_connected(&self) -> bool {
        true
    }

    fn send(&mut self, datagram: &[u8]) {
        self.socket.send(datagram, self.server);
    }

    fn disconnect(&mut self) {}

    fn change_address(&mut self) {
        match Socket::bind(local_address_toward(self.server)) {
            Ok(mut socket) => {
                socket.traffic = self.socket.traffic;
                self.socket = socket;
            }
            Err(error) => warn!("keeping the old address: {error}"),
        }
    }

    fn id(&self) -> PeerId {
        self.id
    }

    fn traffic(&self) -> Traffic {
        self.socket.traffic
    }
}
