//! A slow and lossy link between real sockets, which moves only when the benchmark steps it.
//!
//! Both stacks get the same one, and it has no thread that could get in the way of a timed tick.

use std::collections::VecDeque;
use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::time::Duration;

use fastrand::Rng;

use gasworks_shell::commands::machine::ANY_LOOPBACK_PORT;

const ONE_WAY: Duration = Duration::from_millis(75);
const LOSS: f64 = 0.05;

/// IPv4 and UDP.
const HEADER_BYTES: u64 = 28;

/// One client's way to the server.
pub struct SteppedLink {
    socket: UdpSocket,
    server: SocketAddr,
    client: Option<SocketAddr>,
    random: Rng,
    in_flight: VecDeque<(Duration, SocketAddr, Vec<u8>)>,
    /// What each end has sent, with headers, lost or not.
    pub bytes_down: u64,
    pub bytes_up: u64,
}

impl SteppedLink {
    pub fn new(server: SocketAddr, seed: u64) -> io::Result<Self> {
        let socket = UdpSocket::bind(ANY_LOOPBACK_PORT)?;
        socket.set_nonblocking(true)?;
        let (random, in_flight) = (Rng::with_seed(seed), VecDeque::new());
        Ok(Self {
            socket,
            server,
            client: None,
            random,
            in_flight,
            bytes_down: 0,
            bytes_up: 0,
        })
    }

    /// Where the client connects.
    pub fn addr(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }

    /// Takes in what has been sent, and hands over what is due by `now`.
    pub fn carry(&mut self, now: Duration) -> io::Result<()> {
        let mut buffer = [0; 2048];
        while let Ok((length, from)) = self.socket.recv_from(&mut buffer) {
            let (to, bytes) = if from == self.server {
                (self.client, &mut self.bytes_down)
            } else {
                self.client = Some(from);
                (Some(self.server), &mut self.bytes_up)
            };
            *bytes += length as u64 + HEADER_BYTES;
            if let Some(to) = to.filter(|_| self.random.f64() >= LOSS) {
                self.in_flight
                    .push_back((now + ONE_WAY, to, buffer[..length].to_vec()));
            }
        }
        while let Some((_, to, datagram)) = self.in_flight.pop_front_if(|(due, ..)| *due <= now) {
            self.socket.send_to(&datagram, to)?;
        }
        Ok(())
    }
}
