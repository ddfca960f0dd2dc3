//! The certificates that a server shows to browsers.
//!
//! A browser takes a certificate by its hash only if it has a P-256 key and lasts under two weeks. So
//! there is one for each week of the calendar. Each follows from the server's identity, to the byte,
//! so a backend that has the key knows the hashes without asking the server.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use p256::ecdsa::signature::Signer;
use p256::ecdsa::{DerSignature, SigningKey};
use p256::pkcs8::EncodePrivateKey;
use rcgen::{CertificateParams, DistinguishedName, DnType, SignatureAlgorithm};
use rustls::crypto::ring::sign::any_ecdsa_type;
use rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer};
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use time::{Duration, OffsetDateTime};

use super::token::calendar_seconds;
use super::{CertificateHashes, ServerIdentity};

/// A certificate is in date for this long before and after its week, for browsers with a wrong clock.
const MARGIN: Duration = Duration::days(3);

const FIXED: &str = "every certificate has the same fields";

/// Weeks since 1970.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Week(i64);

impl Week {
    fn now() -> Self {
        Self(calendar_seconds() as i64 / Duration::WEEK.whole_seconds())
    }

    fn start(self) -> OffsetDateTime {
        OffsetDateTime::UNIX_EPOCH.saturating_add(Duration::weeks(self.0))
    }
}

/// A P-256 key whose signatures repeat (RFC 6979), which those of `ring` do not.
struct WeeklyKey {
    private: SigningKey,
    public: Box<[u8]>,
}

impl WeeklyKey {
    fn derive(identity: &ServerIdentity, week: Week) -> Self {
        let mut candidates = blake3::Hasher::new_keyed(&identity.certificate_seed)
            .update(&week.0.to_le_bytes())
            .finalize_xof();
        // One in four billion is too large to be a key.
        loop {
            let mut candidate = [0; 32];
            candidates.fill(&mut candidate);
            if let Ok(private) = SigningKey::from_slice(&candidate) {
                let public = private.verifying_key().to_sec1_point(false).to_bytes();
                return Self { private, public };
            }
        }
    }

    fn certificate(&self, week: Week) -> CertificateDer<'static> {
        let mut name = DistinguishedName::new();
        name.push(DnType::CommonName, "Gasworks");
        // Nobody checks the name, but Chromium cannot read a certificate that has no such extension.
        let mut fields = CertificateParams::new(["gasworks.invalid".to_owned()]).expect(FIXED);
        fields.distinguished_name = name;
        fields.serial_number = Some(week.0.unsigned_abs().into());
        fields.not_before = week.start().saturating_sub(MARGIN);
        fields.not_after = week.start().saturating_add(Duration::WEEK + MARGIN);
        fields.self_signed(self).expect(FIXED).into()
    }

    fn certified(&self, week: Week) -> Arc<CertifiedKey> {
        let private = self.private.to_pkcs8_der().expect(FIXED);
        let private = PrivatePkcs8KeyDer::from(private.as_bytes());
        let private = any_ecdsa_type(&private.into()).expect(FIXED);
        Arc::new(CertifiedKey::new(vec![self.certificate(week)], private))
    }
}

impl rcgen::PublicKeyData for WeeklyKey {
    fn der_bytes(&self) -> &[u8] {
        &self.public
    }

    fn algorithm(&self) -> &'static SignatureAlgorithm {
        &rcgen::PKCS_ECDSA_P256_SHA256
    }
}

impl rcgen::SigningKey for WeeklyKey {
    fn sign(&self, message: &[u8]) -> Result<Vec<u8>, rcgen::Error> {
        let signature: DerSignature = self.private.sign(message);
        Ok(signature.as_bytes().to_vec())
    }
}

impl ServerIdentity {
    /// What a browser must be given to reach a server with this identity. Ask again at least once a week.
    pub fn certificate_hashes(&self) -> CertificateHashes {
        self.certificate_hashes_in(Week::now())
    }

    /// The weeks on both sides allow for a server whose clock differs from the asker's.
    fn certificate_hashes_in(&self, Week(this): Week) -> CertificateHashes {
        CertificateHashes([this - 1, this, this + 1].map(|week| {
            let certificate = WeeklyKey::derive(self, Week(week)).certificate(Week(week));
            sha256(&certificate)
        }))
    }
}

fn sha256(certificate: &[u8]) -> [u8; 32] {
    let digest = ring::digest::digest(&ring::digest::SHA256, certificate);
    digest.as_ref().try_into().expect("SHA-256 has 32 bytes")
}

/// Gives TLS the certificate of the present week, however long the server runs.
pub(super) struct WeeklyCertificate {
    identity: ServerIdentity,
    latest: Mutex<Option<(Week, Arc<CertifiedKey>)>>,
}

impl WeeklyCertificate {
    pub fn new(identity: ServerIdentity) -> Self {
        let latest = Mutex::default();
        Self { identity, latest }
    }

    fn of(&self, week: Week) -> Arc<CertifiedKey> {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        latest.take_if(|(made_for, _)| *made_for != week);
        let make = || {
            (
                week,
                WeeklyKey::derive(&self.identity, week).certified(week),
            )
        };
        latest.get_or_insert_with(make).1.clone()
    }
}

impl ResolvesServerCert for WeeklyCertificate {
    fn resolve(&self, _: ClientHello) -> Option<Arc<CertifiedKey>> {
        Some(self.of(Week::now()))
    }
}

impl fmt::Debug for WeeklyCertificate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut tuple = f.debug_tuple("WeeklyCertificate");
        tuple.field(&self.identity).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::security::PrivateKey;

    fn identity(byte: u8) -> ServerIdentity {
        ServerIdentity::from_key(&PrivateKey::from_bytes([byte; 32]).unwrap())
    }

    #[test]
    fn hashes_hold_for_the_next_week_and_no_longer() {
        let server = WeeklyCertificate::new(identity(1));
        let given = identity(1).certificate_hashes_in(Week(3000));
        let is_known = |week| given.0.contains(&sha256(&server.of(Week(week)).cert[0]));
        assert_eq!(
            [2998, 2999, 3000, 3001, 3002].map(is_known),
            [false, true, true, true, false]
        );
        assert_ne!(identity(2).certificate_hashes_in(Week(3000)), given);
    }

    /// A backend and a server are built apart, perhaps with other versions of the crates that write it.
    #[test]
    fn a_certificate_is_the_same_in_every_build() {
        let hashes = identity(1).certificate_hashes_in(Week(3000)).to_string();
        assert_eq!(
            &hashes[65..129],
            "2934a4f4aff1e73400f0407e94f6edeed27602e83f21099d66a99a23b94643ae"
        );
    }
}
