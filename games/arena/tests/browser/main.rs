//! The arena's page in headless Chromium, worked by real key presses. `.ci/platforms` runs these.
//!
//! Screenshots are left in `target/tmp`.

mod chromium;
mod servers;

use std::path::Path;
use std::time::Duration;

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use bevy_gasworks::transport::PeerId;
use bevy_gasworks::{ConnectToken, PrivateKey, TokenRequest};
use gasworks_shell::commands::machine::endless;
use gasworks_shell::desktop::until;
use serde_json::json;

use chromium::Chromium;
use servers::{GameServer, Site};

const ENTER: char = '\u{E007}';

fn open(site: &Site, link: &str) -> Chromium {
    let browser = Chromium::start();
    browser.open(&site.page(link));
    until("the download", || {
        browser.evaluate("loading.hidden") == true
    });
    browser
}

fn until_logged(browser: &Chromium, text: &str) {
    until(text, || {
        let console = browser.console();
        assert!(!console.contains("panicked"), "{console}");
        console.contains(text)
    });
}

fn after_frames(browser: &Chromium, frames: u32) {
    for _ in 0..frames {
        browser.evaluate("new Promise(requestAnimationFrame)");
    }
}

fn photograph(browser: &Chromium, name: &str) {
    browser.resize(1280, 720);
    after_frames(browser, 10);
    browser.save_screenshot(&Path::new(env!("CARGO_TARGET_TMPDIR")).join(name));
    browser.resize(480, 270);
}

/// Presses Q until the server has activated one more fireball of the player's.
fn cast_fireball(browser: &Chromium, server: &GameServer, name: &'static str) {
    let before = server.casts(name, "Fireball");
    until("a fireball", || {
        browser.press('q', 100);
        server.casts(name, "Fireball") > before
    });
}

fn position(server: &GameServer, player: Entity) -> Vec3 {
    server.ask(move |world| {
        let pawn = ActorRef::of(world, player).unwrap().avatar().unwrap();
        world.get::<Body>(pawn).unwrap().position
    })
}

#[test]
#[ignore = "it needs the page and Chromium"]
fn a_browser_plays_in_the_same_match_as_a_native_client() {
    let site = Site::start();
    let server = GameServer::start(endless("DM-Yard"), ServerOptions::default(), true);
    let browser = open(&site, &format!("{}?name=Ana", server.link()));
    assert_eq!(browser.evaluate("progress.position"), 1);
    until("both players", || {
        server.is_playing("Ana") && server.is_playing("Native")
    });

    assert_eq!(server.casts("Ana", "Fireball"), 0);
    cast_fireball(&browser, &server, "Ana");
    photograph(&browser, "browser-online.png");
    assert_eq!(browser.evaluate("notice.hidden"), true);
}

#[test]
#[ignore = "it needs the page and Chromium"]
fn a_password_is_checked_and_a_hidden_tab_comes_back_to_its_seat() {
    let site = Site::start();
    let options = ServerOptions::default().password("open");
    let server = GameServer::start(endless("DM-Yard"), options, false);
    let link = format!("{}?name=Ana", server.link());
    let browser = open(&site, &format!("{link}?password=shut"));
    until_logged(&browser, "the password is wrong");
    assert!(server.player("Ana").is_none());

    browser.open(&site.page(&format!("{link}?password=open")));
    until("the player", || server.is_playing("Ana"));
    let (seat, _) = server.player("Ana").unwrap();
    let start = position(&server, seat);
    until("a few steps", || {
        browser.press('d', 300);
        position(&server, seat).x > start.x + 0.5
    });

    browser.behind_another_tab(|| {
        assert_eq!(browser.evaluate("document.visibilityState"), "hidden");
        until("the time-out", || {
            server.player("Ana") == Some((seat, PlayerStatus::Away))
        });
        std::thread::sleep(Duration::from_secs(2));
    });
    until("the return", || server.is_playing("Ana"));
    assert_eq!(server.player("Ana").unwrap().0, seat);
    cast_fireball(&browser, &server, "Ana");
}

#[test]
#[ignore = "it needs the page and Chromium"]
fn a_token_is_all_that_a_page_needs_and_other_hashes_are_refused() {
    let (site, key) = (Site::start(), PrivateKey::generate());
    let options = ServerOptions::default().private_key(key.clone(), Vec::new());
    let server = GameServer::start(endless("DM-Yard"), options, false);
    let address = server.ask(|world| {
        world
            .resource::<Server>()
            .web_transport()
            .unwrap()
            .address()
    });
    let link = |key| {
        let request = TokenRequest::new(PeerId(7), address).lifetime(Duration::from_secs(600));
        format!(
            "token={}",
            ConnectToken::issue(key, &request.for_browser())
                .unwrap()
                .to_text()
        )
    };
    let other_key = PrivateKey::generate();
    let browser = open(&site, &link(&other_key));
    until_logged(&browser, "its certificate has changed");

    browser.open(&site.page(&link(&key)));
    until("the player", || server.is_playing("Player"));
    assert!(server.ask(|world| world.resource::<Server>().connection(PeerId(7)).is_some()));
}

#[test]
#[ignore = "it needs the page and Chromium"]
fn without_web_transport_the_page_says_so_and_plays_solo() {
    let (site, browser) = (Site::start(), Chromium::start());
    let source = json!({ "source": "delete window.WebTransport" });
    browser.command("Page.addScriptToEvaluateOnNewDocument", source);
    let hashes = ["0".repeat(64), "1".repeat(64), "2".repeat(64)].join(",");
    browser.open(&site.page(&format!("127.0.0.1:1?certificates={hashes}")));
    until_logged(&browser, "this browser has no WebTransport");
    let notice = browser.evaluate("notice.hidden ? '' : notice.textContent");
    assert_eq!(
        notice,
        "This browser has no WebTransport. You can play solo, but not online."
    );
    photograph(&browser, "browser-menu.png");

    // The first button is "Play solo", and in the lobby it starts the match.
    browser.press(ENTER, 100);
    until_logged(&browser, "travelling to Lobby");
    after_frames(&browser, 10);
    browser.press(ENTER, 100);
    until_logged(&browser, "travelling to DM-");
    after_frames(&browser, 100);
    photograph(&browser, "browser-solo.png");
    assert!(!browser.console().contains("panicked"));
}

#[test]
#[ignore = "it needs the page and Chromium"]
fn a_solo_dungeon_keeps_its_hero_in_the_browser() {
    let site = Site::start();
    let browser = open(&site, "Boilers?name=Ana");
    let is_stored = || {
        browser
            .evaluate("localStorage['gasworks/arena/hero/Ana']")
            .is_string()
    };
    until("a save", is_stored);

    // Only a hero that has been read is saved again.
    browser.open(&site.page("Boilers?name=Ana?again"));
    until_logged(&browser, "?again");
    after_frames(&browser, 10);
    browser.evaluate("localStorage.removeItem('gasworks/arena/hero/Ana')");
    until("another save", is_stored);
    photograph(&browser, "browser-dungeon.png");
}
