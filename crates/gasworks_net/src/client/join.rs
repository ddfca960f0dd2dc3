//! What a client tells the server as it logs in.

use percent_encoding::percent_decode_str;

use crate::security::{
    AccountKey, CertificateHashes, ConnectToken, Fingerprint, Password, RejoinSecret,
};

/// What a client tells the server as it logs in, and what it expects of it.
///
/// ```
/// let join = gasworks_net::Join::default().options("name=Ana?team=2").password("swordfish");
/// assert!(join.has_password() && !join.has_token());
/// ```
#[derive(Clone, Default)]
pub struct Join {
    pub(crate) options: String,
    pub(crate) attachment: Vec<u8>,
    pub(crate) secret: Option<RejoinSecret>,
    pub(crate) password: Option<Password>,
    pub(crate) token: Option<ConnectToken>,
    pub(crate) account: Option<AccountKey>,
    pub(crate) identity: Option<Fingerprint>,
    certificates: Option<CertificateHashes>,
}

impl Join {
    /// Text for the game on the server, such as `name=Ana?team=2`.
    ///
    /// As in a URL, the option `password` is not sent: it becomes the [`password`](Self::password).
    #[must_use]
    pub fn options(mut self, options: impl Into<String>) -> Self {
        let (options, password) = split_off_password(&options.into());
        self.options = options;
        match password {
            Some(password) => self.password(password),
            None => self,
        }
    }

    /// Bytes for the game on the server, such as a saved character. With the options, up to 64 KiB.
    #[must_use]
    pub fn attachment(mut self, attachment: Vec<u8>) -> Self {
        self.attachment = attachment;
        self
    }

    /// Whether it has an attachment.
    pub fn has_attachment(&self) -> bool {
        !self.attachment.is_empty()
    }

    /// The secret that this server gave the player earlier, to get their seat back.
    #[must_use]
    pub fn rejoin(mut self, secret: impl Into<RejoinSecret>) -> Self {
        self.secret = Some(secret.into());
        self
    }

    /// A password, which is proved to the server without being sent. An empty one is none.
    #[must_use]
    pub fn password(mut self, password: impl Into<String>) -> Self {
        self.password = Password::unless_empty(&password.into());
        self
    }

    /// Whether it has a password.
    pub fn has_password(&self) -> bool {
        self.password.is_some()
    }

    /// A connect token, for a server that has a key.
    #[must_use]
    pub fn token(mut self, token: ConnectToken) -> Self {
        self.token = Some(token);
        self
    }

    /// Whether it has a connect token.
    pub fn has_token(&self) -> bool {
        self.token.is_some()
    }

    /// The key by which the server knows this player from day to day. A token's word comes first.
    #[must_use]
    pub fn account(mut self, key: AccountKey) -> Self {
        self.account = Some(key);
        self
    }

    /// Whether it has an account key.
    pub fn has_account(&self) -> bool {
        self.account.is_some()
    }

    /// Insists on a server with this identity. Another is told nothing, and the join ends with
    /// [`OtherIdentity`](crate::DisconnectReason::OtherIdentity). A token names one by itself.
    #[must_use]
    pub fn identity(mut self, identity: Fingerprint) -> Self {
        self.identity = Some(identity);
        self
    }

    /// Whether it insists on an identity, by [`identity`](Self::identity) or by a token.
    pub fn has_identity(&self) -> bool {
        self.identity.is_some() || self.has_token()
    }

    /// What a browser is to know the server's certificate by. A token for a browser brings its own.
    /// Outside a browser they are not needed.
    #[must_use]
    pub fn certificates(mut self, hashes: CertificateHashes) -> Self {
        self.certificates = Some(hashes);
        self
    }

    /// The hashes that it has, from its token or else from [`certificates`](Self::certificates).
    pub fn certificate_hashes(&self) -> Option<CertificateHashes> {
        let from_token = self.token.as_ref().and_then(|token| token.certificates);
        from_token.or(self.certificates)
    }

    /// The id of a new client: that of its token, or else a random one.
    #[cfg(any(feature = "udp", target_family = "wasm"))]
    pub(crate) fn new_client_id(&self) -> crate::transport::PeerId {
        let token = self.token.as_ref();
        token.map_or_else(crate::transport::PeerId::random, ConnectToken::client_id)
    }
}

/// Takes each option `password` out of text, and leaves the rest as it is, even if it is no URL's.
fn split_off_password(options: &str) -> (String, Option<String>) {
    let (mut others, mut password) = (Vec::new(), None);
    for option in options.split('?') {
        let (key, value) = option.split_once('=').unwrap_or((option, ""));
        let key = percent_decode_str(key.trim()).decode_utf8_lossy();
        if key.eq_ignore_ascii_case("password") {
            let decoded = percent_decode_str(value).decode_utf8();
            password = Some(decoded.map_or_else(|_| value.to_owned(), String::from));
        } else {
            others.push(option);
        }
    }
    (others.join("?"), password)
}
