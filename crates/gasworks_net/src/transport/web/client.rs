//! A browser's end.

use std::time::Duration;

use wasm_bindgen::prelude::*;

use super::LINGER;
use super::halves::Halves;
use crate::transport::{ClientTransport, PeerId, Traffic};
use crate::{DisconnectReason, Join, NetError};

/// About what IP, UDP and the session add to a piece. A browser does not tell.
const HEADER_BYTES: usize = 58;

// `web-sys` has WebTransport only behind a compiler flag, which every game would have to set.
#[wasm_bindgen(module = "/src/transport/web/session.js")]
extern "C" {
    type Session;

    #[wasm_bindgen(constructor, catch)]
    fn new(url: &str, hashes: &[u8]) -> Result<Session, Error>;
    #[wasm_bindgen(method, js_name = hasOpened)]
    fn has_opened(this: &Session) -> bool;
    #[wasm_bindgen(method, js_name = hasEnded)]
    fn has_ended(this: &Session) -> bool;
    #[wasm_bindgen(method)]
    fn room(this: &Session) -> usize;
    #[wasm_bindgen(method)]
    fn receive(this: &Session) -> Option<Vec<u8>>;
    #[wasm_bindgen(method)]
    fn send(this: &Session, bytes: &[u8]);
    #[wasm_bindgen(method, js_name = closeAfter)]
    fn close_after(this: &Session, milliseconds: u32);
}

#[wasm_bindgen]
extern "C" {
    type Error;

    #[wasm_bindgen(method, getter)]
    fn message(this: &Error) -> String;
}

/// A browser's session with a server that takes WebTransport.
pub struct WebTransportClient {
    session: Session,
    halves: Halves,
    id: PeerId,
    traffic: Traffic,
}

impl WebTransportClient {
    /// Starts to connect to `host:port`. `join` must have the server's
    /// [certificate hashes](Join::certificates), or a token that brings them.
    pub fn connect(server: &str, join: &Join) -> Result<Self, NetError> {
        let hashes = join.certificate_hashes().ok_or(NetError::NoCertificates)?;
        let session = Session::new(&format!("https://{server}/"), hashes.0.as_flattened());
        Ok(Self {
            session: session.map_err(|error| NetError::Browser(error.message()))?,
            halves: Halves::default(),
            id: join.new_client_id(),
            traffic: Traffic::default(),
        })
    }
}

impl ClientTransport for WebTransportClient {
    fn poll(
        &mut self,
        _: Duration,
        receive: &mut dyn FnMut(&[u8]),
    ) -> Result<(), DisconnectReason> {
        while let Some(piece) = self.session.receive() {
            self.traffic.received += (piece.len() + HEADER_BYTES) as u64;
            self.halves.join(&piece, &mut *receive);
        }
        match (self.session.has_ended(), self.session.has_opened()) {
            (false, _) => Ok(()),
            (true, true) => Err(DisconnectReason::lost("the session has ended")),
            (true, false) => Err(DisconnectReason::NoSession),
        }
    }

    fn is_connected(&self) -> bool {
        self.session.has_opened()
    }

    fn send(&mut self, datagram: &[u8]) {
        self.halves.split(datagram, self.session.room(), |piece| {
            self.traffic.sent += (piece.len() + HEADER_BYTES) as u64;
            self.session.send(piece);
        });
    }

    fn disconnect(&mut self) {
        self.session.close_after(LINGER.as_millis() as u32);
    }

    fn id(&self) -> PeerId {
        self.id
    }

    fn traffic(&self) -> Traffic {
        self.traffic
    }
}
