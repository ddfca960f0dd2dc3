//! Who a player is from one day to the next.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use ring::signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey};
use serde::{Deserialize, Serialize};

use super::{Binding, Fingerprint, KeyError, PrivateKey};
use crate::transport::PeerId;

/// The key by which servers know a player again, where no connect token says who they are.
///
/// A client proves that it holds the key without sending it, so one server cannot pass as the
/// player on another.
#[derive(Clone)]
pub struct AccountKey(Arc<Ed25519KeyPair>);

impl AccountKey {
    /// The one that follows from a secret.
    pub fn from_key(key: &PrivateKey) -> Self {
        let seed = blake3::derive_key("Gasworks account key", key.as_bytes());
        let pair = Ed25519KeyPair::from_seed_unchecked(&seed);
        Self(Arc::new(pair.expect("any 32 bytes are a seed")))
    }

    /// The one whose [secret](PrivateKey) is in a file. If there is no file, it is made.
    pub fn in_file(path: impl AsRef<Path>) -> Result<Self, KeyError> {
        Ok(Self::from_key(&PrivateKey::read_or_make(path)?))
    }

    /// What servers know its holder as.
    pub fn account(&self) -> Account {
        Account::Key(Fingerprint::of(self.0.public_key().as_ref()))
    }

    pub(crate) fn prove(&self, binding: Binding) -> AccountProof {
        AccountProof {
            public_key: self.0.public_key().as_ref().to_vec(),
            signature: self.0.sign(&binding.0).as_ref().to_vec(),
        }
    }
}

impl fmt::Debug for AccountKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("AccountKey").field(&self.account()).finish()
    }
}

/// Who a player has proved to be. It is no secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Account {
    /// The client id in their connect token.
    Token(PeerId),
    /// The holder of an [`AccountKey`].
    Key(Fingerprint),
}

/// As `token:7`, or `key:` and 64 hexadecimal digits. Stores go by this text, so it never changes.
impl fmt::Display for Account {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Token(client) => write!(f, "token:{}", client.0),
            Self::Key(fingerprint) => write!(f, "key:{fingerprint}"),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct AccountProof {
    public_key: Vec<u8>,
    signature: Vec<u8>,
}

impl AccountProof {
    /// `None` unless it was made for this very connection.
    pub fn account(&self, binding: Binding) -> Option<Account> {
        let key = UnparsedPublicKey::new(&ED25519, &self.public_key);
        key.verify(&binding.0, &self.signature).ok()?;
        Some(Account::Key(Fingerprint::of(&self.public_key)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_proof_holds_on_its_own_connection_only() {
        let key = AccountKey::from_key(&PrivateKey::from_bytes([1; 32]).unwrap());
        let proof = key.prove(Binding([2; 32]));
        assert_eq!(proof.account(Binding([2; 32])), Some(key.account()));
        assert_eq!(proof.account(Binding([3; 32])), None);
    }

    #[test]
    fn the_account_of_a_key_never_changes() {
        let key = AccountKey::from_key(&PrivateKey::from_bytes([1; 32]).unwrap());
        assert_eq!(
            key.account().to_string(),
            "key:0dc50d2fea0529ae765411b01bfa489cadf4083e16e7d9b62ebb10be02d7f720"
        );
    }
}
