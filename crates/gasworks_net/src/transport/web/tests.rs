//! The listener, with a stand-in for a browser. `.ci/platforms` tests it with a real one.

use std::collections::BTreeMap;
use std::net::{SocketAddr, UdpSocket};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use gasworks::{Content, World};
use tokio::runtime::Runtime;
use tokio::time::timeout;
use wtransport::tls::Sha256Digest;
use wtransport::{ClientConfig, Connection, Endpoint};

use super::WebTransportListener;
use super::acceptor::{INBOX_LENGTH, WINDOW};
use super::halves::Halves;
use crate::security::{CertificateHashes, ConnectToken, PrivateKey, ServerIdentity, TokenRequest};
use crate::server::{Gate, ServerOptions};
use crate::transport::udp::MAX_DATAGRAMS_PER_POLL;
use crate::transport::{
    ClientLink, ClientTransport, PeerEvent, PeerId, ServerTransport, UdpClient, UdpServer,
};
use crate::{DisconnectReason, Join, NetSettings, Protocol, WorldClient, WorldServer};

const FRAME: Duration = Duration::from_millis(17);

/// What browsers have promised at the least, so a handshake goes in halves.
const ROOM: usize = 1024;

static CONTENT: LazyLock<Content> =
    LazyLock::new(|| Content::from_toml("attributes.Health = 100").unwrap());

fn protocol() -> Protocol {
    Protocol::new("test", CONTENT.clone())
}

fn loopback() -> SocketAddr {
    ([127, 0, 0, 1], 0).into()
}

/// It checks the certificate by the rules that browsers have.
struct Browser {
    connection: Connection,
    halves: Halves,
    id: PeerId,
    runtime: Arc<Runtime>,
}

impl Browser {
    fn connect(server: SocketAddr, hashes: CertificateHashes, id: PeerId) -> Option<Self> {
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        let runtime = Arc::new(runtime.enable_all().build().unwrap());
        let config = ClientConfig::builder()
            .with_bind_address(loopback())
            .with_server_certificate_hashes(hashes.0.map(Sha256Digest::new))
            .build();
        let connection = runtime.block_on(async {
            let endpoint = Endpoint::client(config).unwrap();
            endpoint.connect(format!("https://{server}/")).await
        });
        Some(Self {
            connection: connection.ok()?,
            halves: Halves::default(),
            id,
            runtime,
        })
    }
}

impl ClientTransport for Browser {
    fn poll(
        &mut self,
        _: Duration,
        receive: &mut dyn FnMut(&[u8]),
    ) -> Result<(), DisconnectReason> {
        let next = || timeout(Duration::from_millis(1), self.connection.receive_datagram());
        while let Ok(piece) = self.runtime.block_on(async { next().await }) {
            let piece = piece.map_err(|_| DisconnectReason::lost("the session has ended"))?;
            self.halves.join(&piece, &mut *receive);
        }
        Ok(())
    }

    fn is_connected(&self) -> bool {
        true
    }

    fn send(&mut self, datagram: &[u8]) {
        let send = |piece: &[u8]| _ = self.connection.send_datagram(piece);
        self.halves.split(datagram, ROOM, send);
    }

    fn disconnect(&mut self) {}

    fn id(&self) -> PeerId {
        self.id
    }
}

struct Match {
    socket: UdpServer,
    server: WorldServer,
    clients: Vec<(WorldClient, ClientLink)>,
}

impl Match {
    fn new(options: ServerOptions) -> Self {
        Self {
            socket: UdpServer::bind(loopback(), options.web_transport(loopback())).unwrap(),
            server: WorldServer::new(
                World::new(CONTENT.clone(), 0),
                protocol(),
                NetSettings::default(),
            ),
            clients: Vec::new(),
        }
    }

    fn address_for_browsers(&self) -> SocketAddr {
        self.socket.web_transport().unwrap().address()
    }

    fn browser(&self, join: &Join) -> Browser {
        let from_page = self.socket.web_transport().unwrap().certificate_hashes();
        let hashes = join.certificate_hashes().unwrap_or(from_page);
        Browser::connect(self.address_for_browsers(), hashes, join.new_client_id()).unwrap()
    }

    fn join_from_browser(&mut self, join: Join) -> Result<PeerId, DisconnectReason> {
        self.join(self.browser(&join), join)
    }

    fn join_over_udp(&mut self, join: Join) -> Result<PeerId, DisconnectReason> {
        let socket = UdpClient::connect(self.socket.local_addr().unwrap(), &join);
        self.join(socket.unwrap(), join)
    }

    fn join(
        &mut self,
        transport: impl ClientTransport,
        join: Join,
    ) -> Result<PeerId, DisconnectReason> {
        let mut client = WorldClient::new(protocol(), NetSettings::default(), join);
        let mut link = ClientLink::new(transport);
        // The client's own time-out ends this.
        while !client.net().is_joined() {
            client.run_frame(&mut link, FRAME)?;
            self.run_frame()?;
        }
        let id = link.id();
        self.clients.push((client, link));
        Ok(id)
    }

    fn run_frame(&mut self) -> Result<(), DisconnectReason> {
        std::thread::sleep(Duration::from_millis(4));
        self.server.receive_from(&mut self.socket, FRAME);
        self.server.update(FRAME);
        self.server.send_over(&mut self.socket);
        let mut clients = self.clients.iter_mut();
        clients.try_for_each(|(client, link)| client.run_frame(link, FRAME))
    }
}

#[test]
fn browsers_and_native_clients_share_one_password_and_one_limit() {
    let mut game = Match::new(ServerOptions::default().password("open").max_clients(2));
    let with = |password: &str| Join::default().password(password);
    assert_eq!(
        game.join_from_browser(with("")),
        Err(DisconnectReason::PasswordNeeded)
    );
    assert_eq!(
        game.join_from_browser(with("shut")),
        Err(DisconnectReason::WrongPassword)
    );

    let native = game.join_over_udp(with("open")).unwrap();
    let browser = game.join_from_browser(with("open")).unwrap();
    for client in [native, browser] {
        assert!(game.server.net().connection(client).is_some());
    }
    assert_eq!(
        game.join_from_browser(with("open")),
        Err(DisconnectReason::Full)
    );
    assert_eq!(
        game.join_over_udp(with("open")),
        Err(DisconnectReason::Full)
    );
}

#[test]
fn a_browser_counts_toward_the_limit_of_its_address() {
    let mut game = Match::new(ServerOptions::default().max_clients_per_address(1));
    game.join_over_udp(Join::default()).unwrap();
    assert_eq!(
        game.join_from_browser(Join::default()),
        Err(DisconnectReason::AddressFull)
    );
}

#[test]
fn a_browser_cannot_take_the_id_of_another_client() {
    let mut game = Match::new(ServerOptions::default());
    let native = game.join_over_udp(Join::default()).unwrap();
    let connection = game.server.net().connection(native);
    let mut browser = game.browser(&Join::default());
    browser.id = native;
    assert_eq!(
        game.join(browser, Join::default()),
        Err(DisconnectReason::NoAnswer)
    );
    assert_eq!(game.server.net().connection(native), connection);
}

#[test]
fn a_token_brings_the_hashes_and_is_good_once() {
    let key = PrivateKey::generate();
    let mut game = Match::new(ServerOptions::default().private_key(key.clone(), Vec::new()));
    let request = TokenRequest::new(PeerId(7), game.address_for_browsers()).for_browser();
    let text = ConnectToken::issue(&key, &request).unwrap().to_text();
    let join = Join::default().token(text.parse().unwrap());
    assert!(join.certificate_hashes().is_some());

    assert_eq!(
        game.join_from_browser(Join::default()),
        Err(DisconnectReason::NoAnswer)
    );
    assert_eq!(game.join_from_browser(join.clone()), Ok(PeerId(7)));
    assert_eq!(
        game.join_from_browser(join),
        Err(DisconnectReason::NoAnswer)
    );
}

#[test]
fn the_hashes_of_another_server_open_no_session() {
    let game = Match::new(ServerOptions::default());
    let others = ServerIdentity::temporary().certificate_hashes();
    assert!(Browser::connect(game.address_for_browsers(), others, PeerId(1)).is_none());
    assert_eq!(
        others.to_string().parse::<CertificateHashes>().unwrap(),
        others
    );
    assert!(
        others.to_string()[65..]
            .parse::<CertificateHashes>()
            .is_err()
    );
}

#[test]
fn a_browser_is_told_why_the_server_has_stopped_and_the_port_is_then_free() {
    let mut game = Match::new(ServerOptions::default());
    game.join_from_browser(Join::default()).unwrap();
    game.server.net_mut().shut_down("Closing time");
    let reason = (0..1000).find_map(|_| game.run_frame().err());
    assert_eq!(
        reason,
        Some(DisconnectReason::ShutDown("Closing time".into()))
    );

    let address = game.address_for_browsers();
    drop(game);
    UdpServer::bind(loopback(), ServerOptions::default().web_transport(address)).unwrap();
}

#[test]
fn a_session_that_never_logs_in_is_closed() {
    let mut game = Match::new(ServerOptions::default());
    let mut idler = game.browser(&Join::default());
    let is_closed = (0..2000).any(|_| {
        game.server
            .receive_from(&mut game.socket, Duration::from_secs(1));
        game.server.send_over(&mut game.socket);
        idler.poll(FRAME, &mut |_| {}).is_err()
    });
    assert!(is_closed);
}

/// A listener with no server behind it, and browsers whose sessions it has, numbered from 0.
fn open_sessions(count: u64) -> (WebTransportListener, Vec<Browser>) {
    let mut listener = WebTransportListener::bind(loopback(), &Gate::default()).unwrap();
    let (address, hashes) = (listener.address(), listener.certificate_hashes());
    let connect = |id| Browser::connect(address, hashes, PeerId(id)).unwrap();
    let browsers = (0..count).map(connect).collect();
    let mut opened = 0;
    let all_opened = (0..1000).any(|_| {
        std::thread::sleep(FRAME);
        listener.poll(FRAME, &mut |event| {
            opened += u64::from(matches!(event, PeerEvent::Opened(..)));
        });
        opened == count
    });
    assert!(all_opened);
    (listener, browsers)
}

#[test]
fn a_newcomer_must_prove_its_address_before_any_handshake() {
    // The bits of a first byte that say "long header" and "Retry", in RFC 9000, section 17.2.5.
    const RETRY: u8 = 0b1011_0000;

    let (listener, _) = open_sessions(0);
    let (server, hashes) = (listener.address(), listener.certificate_hashes());
    let go_between = UdpSocket::bind(loopback()).unwrap();
    go_between.set_read_timeout(Some(FRAME * 1000)).unwrap();
    let address = go_between.local_addr().unwrap();
    // It never gets an answer, and gives up by itself.
    std::thread::spawn(move || Browser::connect(address, hashes, PeerId(0)));

    let mut buffer = [0; 2048];
    while let (length, from) = go_between.recv_from(&mut buffer).unwrap()
        && from != server
    {
        go_between.send_to(&buffer[..length], server).unwrap();
    }
    assert_eq!(buffer[0] & RETRY, RETRY);
}

#[test]
fn a_session_that_acknowledges_nothing_is_sent_only_its_window() {
    // A browser that is not polled answers nothing.
    let (mut listener, _browsers) = open_sessions(1);
    for _ in 0..500 {
        (0..8).for_each(|_| listener.send(PeerId(0), &[0; 1000]));
        std::thread::sleep(Duration::from_millis(2));
    }
    let sent = listener.traffic().sent;
    assert!((WINDOW / 2..WINDOW * 2).contains(&sent), "{sent}");
}

#[test]
fn sessions_that_flood_get_an_equal_share_of_each_frame() {
    const SESSIONS: usize = 20;
    const SHARE: usize = MAX_DATAGRAMS_PER_POLL / SESSIONS;
    const { assert!(SHARE < INBOX_LENGTH) };

    let (mut listener, mut browsers) = open_sessions(SESSIONS as u64);
    let all_got_their_share = (0..10).any(|attempt| {
        for browser in &mut browsers {
            (0..INBOX_LENGTH).for_each(|_| browser.send(&[0]));
            browser.poll(FRAME, &mut |_| {}).unwrap();
        }
        // On a slow machine, the listener's thread needs longer to fill the inboxes.
        std::thread::sleep(FRAME * (4 << attempt));
        let mut counts = BTreeMap::<PeerId, usize>::new();
        listener.poll(FRAME, &mut |event| {
            if let PeerEvent::Datagram(peer, _) = event {
                *counts.entry(peer).or_default() += 1;
            }
        });
        assert!(counts.values().all(|&it| it <= SHARE), "{counts:?}");
        counts.values().sum::<usize>() == SESSIONS * SHARE
    });
    assert!(all_got_their_share);
}
