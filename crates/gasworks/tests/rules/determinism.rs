//! One long game whose result is pinned, so that a platform or a change that alters it is noticed.

use std::collections::HashSet;

#[cfg(all(target_family = "wasm", target_os = "unknown"))]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::play::{Game, Move};

const EXPECTED: &str = "9cd4162c0f19f7f2";

#[test]
fn a_long_game_always_ends_the_same() {
    let mut game = Game::new(2026);
    game.play(&(0..6000).map(Move).collect::<Vec<_>>());

    let kinds: HashSet<_> = game
        .events
        .iter()
        .map(|event| std::mem::discriminant(&event.kind))
        .collect();
    assert_eq!(kinds.len(), 19, "the game should raise every kind of event");

    let mut hasher = blake3::Hasher::new();
    hasher.update(format!("{:?}", game.events).as_bytes());
    game.world
        .actors()
        .for_each(|actor| _ = hasher.update(&postcard::to_stdvec(actor).unwrap()));
    assert_eq!(
        &hasher.finalize().to_hex()[..16],
        EXPECTED,
        "If you changed a rule, an event, the layout of the state or everything.toml on purpose, put the new hash in \
         EXPECTED. Otherwise this platform computes differently, and its clients would be corrected all the time."
    );
}
