use std::net::SocketAddr;

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use bevy_gasworks::transport::PeerId;
use bevy_gasworks::{CertificateHashes, ConnectToken, PrivateKey, TokenRequest};

fn a_server_for_browsers() -> Result {
    platforms_a_server_for_browsers!();
    Ok(())
}

fn certificate_hashes(
    mut commands: Commands,
    hashes: CertificateHashes,
    (key, account, address_for_browsers): (PrivateKey, u64, SocketAddr),
) -> Result {
    platforms_certificate_hashes!();
    Ok(())
}
