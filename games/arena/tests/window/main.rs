//! `arena play` as a person uses it: real windows on a virtual screen, worked by real key presses.
#![cfg(target_os = "linux")]

mod undrawn;

use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use gasworks_shell::desktop::{Desktop, Window, until};

/// The menu's main button, and a full health bar.
const AMBER: [u8; 3] = [0xff, 0xb5, 0x47];
const GREEN: [u8; 3] = [0x37, 0xa7, 0x62];

#[test]
fn one_window_hosts_and_another_joins_by_address_and_casts() {
    let desktop = Desktop::start(env!("CARGO_BIN_EXE_arena"));
    let mut host = desktop.play("Ana", "--bind 127.0.0.1:0 --unlisted");
    let mut guest = desktop.play("Bo", "--rtt 100");
    for window in [&host, &guest] {
        until("the menu to be drawn", || window.shows(AMBER));
    }

    host.press("Down Return Return");
    let address = host.wait_for("Listening on ");
    guest.press("Down Down Down Return");
    guest.write(&address);
    guest.press("Return");
    host.wait_for("Bo joined");
    for window in [&host, &guest] {
        until("the health bar to be drawn", || window.shows(GREEN));
    }

    for (key, ability) in [("q", "Fireball"), ("e", "Stun"), ("space", "Dash")] {
        let cast = format!("Bo casts {ability}");
        // A frame in software can take over a second, and a server ignores a press after such a silence.
        until("both to see the cast", || {
            guest.press(key);
            guest.has_said(&cast) && host.has_said(&cast)
        });
    }

    // The guest may stand anywhere, so the host, who has not dashed, sweeps the dummies' side.
    host.hold("f");
    let mut heights = (0..=40).map(|step| step as f32 / 40.0).cycle();
    until("a bolt to hit a dummy", || {
        host.point_at(0.9, heights.next().unwrap());
        host.wait_for("Ana casts Bolt");
        host.has_said("Ana hits Dummy")
    });
    host.release("f");

    host.press("Return");
    guest.press("Return");
    for window in [&mut host, &mut guest] {
        window.wait_for("The match is on");
    }

    guest.press("Escape Down Down Return");
    assert!(guest.finish()["casts"].as_u64().unwrap() >= 3);
    host.wait_for("Bo left");
}

#[test]
fn a_click_walks_the_dungeons_hero_and_the_menu_gives_a_spell() {
    let desktop = Desktop::start(env!("CARGO_BIN_EXE_arena"));
    let mut hero = desktop.play("Ana", "Boilers");
    let click = |window: &Window, x, y| {
        window.point_at(x, y);
        window.set_button(true);
        window.set_button(false);
    };
    until("the health bar to be drawn", || hero.shows(GREEN));
    hero.press("k");
    until("the first spell to be learned", || {
        click(&hero, 0.225, 0.147);
        // A frame must see the mouse in each place. Over the menu, the key would move the spell.
        sleep(Duration::from_secs(1));
        hero.point_at(0.3, 0.5);
        sleep(Duration::from_secs(1));
        hero.press("1");
        hero.has_said("Ana casts Flame")
    });
    hero.press("k");
    // The first pack stands east of the door, and comes running.
    until("a click to land on a monster", || {
        click(&hero, 0.6, 0.5);
        click(&hero, 0.53, 0.5);
        hero.has_said("Ana casts Strike")
    });
}

#[test]
fn without_a_display_it_says_so() {
    let mut arena = Command::new(env!("CARGO_BIN_EXE_arena"));
    let ending = arena.arg("play").env_remove("DISPLAY").output().unwrap();
    assert_eq!(ending.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&ending.stderr).contains("DISPLAY"));
}
