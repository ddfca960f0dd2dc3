//! TLS 1.3 with a bare public key in place of a certificate (RFC 7250).
//!
//! A bare key has no dates and no authority, so a wrong calendar cannot stop a join. The handshake
//! proves that the server holds the key. Whether it is the expected one is decided after that,
//! before the client has said anything.

use std::sync::{Arc, LazyLock};

use quinn_proto::crypto::rustls::{QuicClientConfig, QuicServerConfig};
use rustls::client::Resumption;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, ring, verify_tls13_signature_with_raw_key};
use rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer, ServerName, UnixTime};
use rustls::server::{AlwaysResolvesServerRawPublicKeys, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use rustls::version::TLS13;
use rustls::{DigitallySignedStruct, Error, PeerIncompatible, SignatureScheme};

use super::{Binding, Fingerprint, ServerIdentity};

/// QUIC needs a name for the protocol. Releases are compared at login, so it never changes.
const PROTOCOL_NAME: &[u8] = b"gasworks";

/// What comes before the seed in an Ed25519 private key, by RFC 8410.
const PKCS8_PREFIX: [u8; 16] = *b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20";

const SUPPORTED: &str = "ring supports Ed25519 and the ciphers of QUIC";

// The other provider adds post-quantum keys, which double a handshake, and does not build for browsers.
#[allow(deprecated)]
static PROVIDER: LazyLock<Arc<CryptoProvider>> = LazyLock::new(|| {
    Arc::new(CryptoProvider {
        // Its first choice, P-384, takes many times as long.
        kx_groups: vec![ring::kx_group::X25519],
        ..ring::default_provider()
    })
});

pub(super) fn key_pair(seed: &[u8; 32]) -> CertifiedKey {
    let private = PrivatePkcs8KeyDer::from([&PKCS8_PREFIX[..], seed].concat());
    let private = ring::sign::any_eddsa_type(&private).expect(SUPPORTED);
    let public = private.public_key().expect(SUPPORTED).to_vec();
    CertifiedKey::new(vec![public.into()], private)
}

pub(crate) fn server_config(identity: &ServerIdentity) -> Arc<QuicServerConfig> {
    let key = AlwaysResolvesServerRawPublicKeys::new(identity.key_pair.clone());
    serving(PROTOCOL_NAME, key)
}

/// For the connection that carries a browser's datagrams. The client's own runs inside it.
#[cfg(feature = "webtransport")]
pub(crate) fn browser_config(identity: &ServerIdentity) -> Arc<QuicServerConfig> {
    let certificate = super::certificate::WeeklyCertificate::new(identity.clone());
    serving(wtransport::tls::WEBTRANSPORT_ALPN, certificate)
}

fn serving(protocol: &[u8], key: impl ResolvesServerCert + 'static) -> Arc<QuicServerConfig> {
    let mut config = rustls::ServerConfig::builder_with_provider(PROVIDER.clone())
        .with_protocol_versions(&[&TLS13])
        .expect(SUPPORTED)
        .with_no_client_auth()
        .with_cert_resolver(Arc::new(key));
    config.alpn_protocols = vec![protocol.to_vec()];
    config.send_tls13_tickets = 0;
    Arc::new(config.try_into().expect(SUPPORTED))
}

pub(crate) fn client_config() -> Arc<QuicClientConfig> {
    let mut config = rustls::ClientConfig::builder_with_provider(PROVIDER.clone())
        .with_protocol_versions(&[&TLS13])
        .expect(SUPPORTED)
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(AnyProvenKey))
        .with_no_client_auth();
    config.alpn_protocols = vec![PROTOCOL_NAME.to_vec()];
    config.resumption = Resumption::disabled();
    config.enable_sni = false;
    Arc::new(config.try_into().expect(SUPPORTED))
}

/// The identity that the server of a connection has proved.
pub(crate) fn server_fingerprint(quic: &quinn_proto::Connection) -> Option<Fingerprint> {
    let keys = quic.crypto_session().peer_identity()?;
    let keys = keys.downcast::<Vec<CertificateDer>>().ok()?;
    Some(Fingerprint::of(keys.first()?))
}

/// `None` until the handshake is over.
pub(crate) fn binding(quic: &quinn_proto::Connection) -> Option<Binding> {
    let mut binding = Binding::default();
    let session = quic.crypto_session();
    // The label is that of RFC 9266.
    let exported = session.export_keying_material(&mut binding.0, b"EXPORTER-Channel-Binding", &[]);
    exported.ok().map(|()| binding)
}

/// Accepts any key with which the server can sign the handshake.
#[derive(Debug)]
struct AnyProvenKey;

impl ServerCertVerifier for AnyProvenKey {
    fn verify_server_cert(
        &self,
        _: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        Err(PeerIncompatible::Tls13RequiredForQuic.into())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        key: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms = &PROVIDER.signature_verification_algorithms;
        verify_tls13_signature_with_raw_key(message, &key[..].into(), signature, algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        vec![SignatureScheme::ED25519]
    }

    fn requires_raw_public_keys(&self) -> bool {
        true
    }
}
