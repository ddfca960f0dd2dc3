//! Connect tokens: a backend's word that one client may join one server, once and soon.

use std::fmt;
use std::net::SocketAddr;
use std::str::FromStr;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use chacha20poly1305::XChaCha20Poly1305;
use chacha20poly1305::aead::{Aead, KeyInit};
use gasworks::prediction::wire;
use serde::{Deserialize, Serialize};
use web_time::SystemTime;

use super::{CertificateHashes, Fingerprint, PrivateKey, ServerIdentity};
use crate::NetError;
use crate::transport::PeerId;

/// How every token begins. The digit is the version of its layout.
const OPENING: &[u8] = b"Gasworks token 1";

const MAX_LIFETIME_SECONDS: u64 = 86_400;

/// User data is padded to this, so that a token's length tells nothing of it.
const USER_DATA_BYTES: usize = 240;

/// What a [`ConnectToken`] is to say.
#[derive(Clone)]
pub struct TokenRequest {
    client: PeerId,
    server: SocketAddr,
    lifetime: Duration,
    user_data: Vec<u8>,
    /// Set for a browser.
    certificates_of: Option<fn(&ServerIdentity) -> CertificateHashes>,
}

impl TokenRequest {
    /// Lets `client`, such as an account's number, join the server at this public address.
    pub fn new(client: PeerId, server: SocketAddr) -> Self {
        Self {
            client,
            server,
            lifetime: Duration::from_secs(60),
            user_data: Vec::new(),
            certificates_of: None,
        }
    }

    /// How long the client has to connect: a minute by default, from a second to a day. A
    /// connection outlasts it.
    #[must_use]
    pub fn lifetime(self, lifetime: Duration) -> Self {
        Self { lifetime, ..self }
    }

    /// Up to 240 bytes that the client can neither read nor change. The server gets them as
    /// [`Login::credentials`](crate::Login::credentials), padded with zeros.
    #[must_use]
    pub fn user_data(mut self, user_data: impl Into<Vec<u8>>) -> Self {
        self.user_data = user_data.into();
        self
    }

    /// Has the token bring the server's [`CertificateHashes`], which a browser needs. The address
    /// must then be the one where the server [takes browsers](crate::server::ServerOptions::web_transport).
    #[cfg(feature = "webtransport")]
    #[must_use]
    pub fn for_browser(mut self) -> Self {
        self.certificates_of = Some(ServerIdentity::certificate_hashes);
        self
    }

    fn check(&self) -> Result<(), NetError> {
        if !(1..=MAX_LIFETIME_SECONDS).contains(&self.lifetime.as_secs()) {
            Err(invalid("it must last from a second to a day"))
        } else if self.server.ip().is_unspecified() || self.server.port() == 0 {
            Err(invalid("it must name an address that a client can reach"))
        } else if self.user_data.len() > USER_DATA_BYTES {
            Err(invalid("its user data is over 240 bytes"))
        } else {
            Ok(())
        }
    }
}

/// Who may join which server, and until when.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Terms {
    pub client: PeerId,
    pub server: SocketAddr,
    /// By the [calendar](calendar_seconds).
    pub expiry: u64,
}

/// The part of a token that a client hands to the server. Only the key opens it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SealedToken {
    /// Random, so it also tells this token from all others.
    pub nonce: [u8; 24],
    ciphertext: Vec<u8>,
}

impl SealedToken {
    fn new(key: &PrivateKey, terms: Terms, user_data: &[u8]) -> Self {
        let nonce = crate::random_bytes();
        let plain = wire::encode(&(terms, user_data));
        let ciphertext = cipher(key).encrypt(&nonce.into(), &plain[..]);
        Self {
            nonce,
            ciphertext: ciphertext.expect("a token is far shorter than the cipher's limit"),
        }
    }

    /// The terms and the user data, if it was made with `key`.
    pub fn open(&self, key: &PrivateKey) -> Option<(Terms, Vec<u8>)> {
        let plain = cipher(key).decrypt(&self.nonce.into(), &self.ciphertext[..]);
        wire::decode(&plain.ok()?).ok()
    }
}

fn cipher(key: &PrivateKey) -> XChaCha20Poly1305 {
    XChaCha20Poly1305::new(&blake3::derive_key("Gasworks connect token", key.as_bytes()).into())
}

/// Seconds since 1970 by this machine's calendar.
pub(crate) fn calendar_seconds() -> u64 {
    let since_1970 = SystemTime::UNIX_EPOCH.elapsed();
    since_1970.unwrap_or_default().as_secs()
}

/// Lets one client join one server. The client gives it to [`Join::token`](crate::Join::token).
///
/// Whoever has it can use it, so send it to the client over HTTPS or the like. It names the
/// server's identity, and the client shows it to no other.
#[derive(Clone)]
pub struct ConnectToken {
    /// The client's copy. The server goes by the sealed one.
    terms: Terms,
    identity: Fingerprint,
    pub(crate) certificates: Option<CertificateHashes>,
    pub(crate) sealed: SealedToken,
}

impl ConnectToken {
    /// Makes a token. A backend can call it.
    pub fn issue(key: &PrivateKey, request: &TokenRequest) -> Result<Self, NetError> {
        request.check()?;
        let terms = Terms {
            client: request.client,
            server: request.server,
            expiry: calendar_seconds() + request.lifetime.as_secs(),
        };
        let mut user_data = request.user_data.clone();
        user_data.resize(USER_DATA_BYTES, 0);
        let identity = ServerIdentity::from_key(key);
        Ok(Self {
            terms,
            identity: identity.fingerprint(),
            certificates: request.certificates_of.map(|of| of(&identity)),
            sealed: SealedToken::new(key, terms, &user_data),
        })
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, NetError> {
        let rest = bytes.strip_prefix(OPENING);
        let rest = rest.ok_or_else(|| invalid("it was not issued by this release of Gasworks"))?;
        let (terms, identity, certificates, sealed) =
            wire::decode(rest).map_err(|_| invalid("it is cut short or damaged"))?;
        Ok(Self {
            terms,
            identity,
            certificates,
            sealed,
        })
    }

    /// The token, with its secrets.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = OPENING.to_vec();
        let parts = (self.terms, self.identity, self.certificates, &self.sealed);
        wire::write(&mut bytes, &parts);
        bytes
    }

    /// The token, with its secrets, in base64. `parse` reads it.
    pub fn to_text(&self) -> String {
        BASE64_STANDARD.encode(self.to_bytes())
    }

    /// The server that it is for.
    pub fn server(&self) -> SocketAddr {
        self.terms.server
    }

    /// The identity of that server.
    pub fn identity(&self) -> Fingerprint {
        self.identity
    }

    /// The client that it is for.
    pub fn client_id(&self) -> PeerId {
        self.terms.client
    }

    /// Whether its time is up, by this machine's calendar.
    pub fn has_expired(&self) -> bool {
        calendar_seconds() >= self.terms.expiry
    }
}

impl FromStr for ConnectToken {
    type Err = NetError;

    fn from_str(text: &str) -> Result<Self, NetError> {
        let bytes = BASE64_STANDARD.decode(super::trimmed(text));
        Self::from_bytes(&bytes.map_err(|_| invalid("it is not one line of base64"))?)
    }
}

impl fmt::Debug for ConnectToken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ConnectToken")
            .field("client_id", &self.client_id())
            .field("server", &self.server())
            .finish_non_exhaustive()
    }
}

fn invalid(cause: &str) -> NetError {
    NetError::Token(cause.to_owned())
}
