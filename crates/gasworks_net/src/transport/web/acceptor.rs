//! The thread that runs browsers' connections, and hands each session to the server.

use std::io;
use std::net::UdpSocket;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use quinn_proto::{TransportConfig, VarInt};
use tokio::sync::mpsc::{Sender, UnboundedSender, channel};
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};
use wtransport::endpoint::IncomingSession;
use wtransport::endpoint::endpoint_side::Server;
use wtransport::{Connection, Endpoint, ServerConfig};

use super::LINGER;
use super::limits::{ConnectionLimits, Pass};
use super::session::Session;
use crate::connection::quic::{Acknowledgements, DATAGRAM_BUFFER};
use crate::security::{ServerIdentity, tls};
use crate::server::Gate;
use crate::transport::MAX_DATAGRAM;

/// A peer that acknowledges nothing is sent no more than this, so that its record stays small.
pub(super) const WINDOW: u64 = 256 << 10;

/// From a connection's first packet until it is a session.
const OPENING_LIMIT: Duration = Duration::from_secs(5);

/// The pieces of one session that may wait for the server's next frame. More are dropped.
pub(super) const INBOX_LENGTH: usize = 256;

/// A browser answers these even for a hidden tab, so only the server's own time-out ends a session.
const KEEP_ALIVE: Duration = Duration::from_secs(10);

/// Its thread ends when it is dropped, and the port is then free.
pub(super) struct Acceptor {
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Acceptor {
    pub fn start(
        socket: UdpSocket,
        gate: &Gate,
        sessions: UnboundedSender<Session>,
    ) -> io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let endpoint = {
            let _context = runtime.enter();
            Endpoint::server(config(socket, &gate.identity))?
        };
        let (stop, stopped) = oneshot::channel();
        let thread = thread::Builder::new().name("WebTransport".into());
        let running = run(
            endpoint,
            ConnectionLimits::new(gate.clone()),
            sessions,
            stopped,
        );
        let thread = thread.spawn(move || runtime.block_on(running))?;
        Ok(Self {
            running: Some((stop, thread)),
        })
    }
}

impl Drop for Acceptor {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            _ = thread.join();
        }
    }
}

fn config(socket: UdpSocket, identity: &ServerIdentity) -> ServerConfig {
    let mut transport = TransportConfig::default();
    transport
        // The only streams are those of HTTP/3 itself: one request, and a few for control.
        .max_concurrent_bidi_streams(VarInt::from_u32(1))
        .max_concurrent_uni_streams(VarInt::from_u32(8))
        .stream_receive_window(VarInt::from_u32(16 << 10))
        .receive_window(VarInt::from_u32(32 << 10))
        .datagram_receive_buffer_size(Some(DATAGRAM_BUFFER))
        .datagram_send_buffer_size(DATAGRAM_BUFFER)
        .keep_alive_interval(Some(KEEP_ALIVE))
        // The connection inside keeps to a budget, and a second control would only delay it.
        .congestion_controller_factory(Arc::new(Acknowledgements::with_window(WINDOW)));
    let mut quic = quinn_proto::ServerConfig::with_crypto(tls::browser_config(identity));
    quic.transport_config(Arc::new(transport));
    ServerConfig::builder()
        .with_bind_socket(socket)
        .build_with_quic_config(quic)
}

async fn run(
    endpoint: Endpoint<Server>,
    limits: ConnectionLimits,
    sessions: UnboundedSender<Session>,
    stopped: oneshot::Receiver<()>,
) {
    tokio::select! {
        _ = stopped => {}
        () = screen(&endpoint, limits, sessions) => {}
    }
    if endpoint.open_connections() > 0 {
        sleep(LINGER).await;
        endpoint.close(0u8.into(), &[]);
        _ = timeout(LINGER, endpoint.wait_idle()).await;
    }
}

/// Starts a handshake for each newcomer that is within the limits.
async fn screen(
    endpoint: &Endpoint<Server>,
    mut limits: ConnectionLimits,
    sessions: UnboundedSender<Session>,
) {
    let mut last = Instant::now();
    loop {
        let incoming = endpoint.accept().await;
        limits.elapse(std::mem::replace(&mut last, Instant::now()).elapsed());
        if !incoming.remote_address_validated() {
            // It must first show that it gets what is sent to its address, which costs us no memory.
            incoming.retry();
        } else if let Some(pass) =
            limits.admit(incoming.remote_address(), endpoint.open_connections())
        {
            tokio::spawn(carry(incoming, pass, sessions.clone()));
        } else {
            incoming.ignore();
        }
    }
}

/// The whole life of one connection.
async fn carry(incoming: IncomingSession, _pass: Pass, sessions: UnboundedSender<Session>) {
    let address = incoming.remote_address();
    let opening = async { incoming.await?.accept().await };
    let Ok(Ok(connection)) = timeout(OPENING_LIMIT, opening).await else {
        return;
    };
    let (arrivals, inbox) = channel(INBOX_LENGTH);
    _ = sessions.send(Session::new(address, connection.clone(), inbox));
    tokio::select! {
        () = read(&connection, &arrivals) => {}
        () = arrivals.closed() => sleep(LINGER).await,
    }
    connection.close(0u8.into(), &[]);
}

async fn read(connection: &Connection, arrivals: &Sender<Vec<u8>>) {
    while let Ok(piece) = connection.receive_datagram().await {
        // It is copied, since it shares a far larger buffer with others.
        if piece.len() <= 1 + MAX_DATAGRAM {
            _ = arrivals.try_send(piece.to_vec());
        }
    }
}
