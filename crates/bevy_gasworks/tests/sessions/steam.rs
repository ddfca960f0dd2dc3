//! What a game that is built for Steam does without it.

use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy_gasworks::session::Lan;

use crate::game::*;
use crate::lan::{find_at_least, lan_machine};
use crate::namespace::isolated;

#[test]
fn without_a_steam_client_it_says_so_and_uses_the_lan() {
    // Steam's library looks for the client in the home folder.
    let home = tempfile::tempdir().unwrap();
    let printed = isolated(
        |command| _ = command.env("HOME", home.path()).env("RUST_LOG", "warn"),
        || {
            App::new().add_plugins(LogPlugin::default());
            let mut host = lan_machine(Lan::default());
            let error = sessions(&mut host).use_steam().unwrap_err();
            assert!(error.to_string().starts_with("Steam is not available: "));
            assert_eq!(sessions(&mut host).provider_name(), "LAN");

            let mut host = hosting(host, yard("Ana's"));
            let found = find_at_least(1, &mut [&mut lan_machine(Lan::default()), &mut host]);
            assert_eq!(found[0].name(), "Ana's");
        },
    );
    assert!(printed.is_none_or(|it| it.contains("sessions use LAN")));
}
