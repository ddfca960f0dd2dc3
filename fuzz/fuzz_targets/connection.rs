//! The Bevy crate's own decoders: a login, a farewell, the own player's state and a thing in sight.

#![no_main]

mod edit;

use bevy_gasworks::fuzzing::Decoders;
use edit::{Edit, edited};
use gasworks::Content;
use libfuzzer_sys::fuzz_target;

thread_local! {
    static MACHINE: (Vec<Vec<u8>>, Vec<Vec<u8>>, Decoders) = {
        let source = include_str!("../../crates/bevy_gasworks/tests/net/game.toml");
        let mut decoders = Decoders::new(&Content::from_toml(source).unwrap()).unwrap();
        (decoders.login(), decoders.server_messages(), decoders)
    };
}

fuzz_target!(|picks: Vec<(u8, Vec<Edit>)>| {
    let pick_from = |samples: &[Vec<u8>]| -> Vec<Vec<u8>> {
        let sample = |index: u8| samples[usize::from(index) % samples.len()].clone();
        (picks.iter().take(8))
            .map(|(index, edits)| edited(sample(*index), edits))
            .collect()
    };
    MACHINE.with(|(login, from_server, decoders)| {
        let _ = decoders.read_login(&pick_from(login));
        for message in pick_from(from_server) {
            decoders.read_from_server(&message);
        }
    });
});
