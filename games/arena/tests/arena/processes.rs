//! The `arena` command as its users run it, on loopback.

use std::net::UdpSocket;

use serde_json::Value;

use crate::process::Arena;

#[track_caller]
fn assert_positive(json: &Value, fields: &[&str]) {
    for field in fields {
        assert!(
            json[field].as_f64().is_some_and(|figure| figure > 0.0),
            "`{field}` in {json}"
        );
    }
}

#[test]
fn the_demo_fights_and_converges() {
    let json = Arena::start("demo --clients 3 --seconds 12").succeed();
    assert_eq!(json["converged"], true);
    assert_positive(&json, &["kills"]);
    let clients = json["clients"].as_array().unwrap();
    assert_eq!(clients.len(), 3);
    clients
        .iter()
        .for_each(|client| assert_positive(client, &["casts", "kbit_down", "kbit_up"]));
    assert!(
        clients
            .iter()
            .all(|client| client["rtt_ms"].as_f64().unwrap() >= 140.0),
        "{json}"
    );
}

#[cfg(unix)]
#[test]
fn bots_play_on_a_server_and_signals_disconnect_cleanly() {
    let (mut server, address) = Arena::serve();
    let [mut first, mut second] =
        ["First", "Second"].map(|name| Arena::start(&format!("bot {address} --name {name}")));
    first.wait_for("Joined as First");
    second.wait_for("Joined as Second");
    second.wait_for(" killed ");

    first.signal("INT");
    assert_positive(&first.succeed(), &["casts", "kbit_down", "kbit_up"]);
    server.wait_for("First left");

    server.signal("TERM");
    let json = server.succeed();
    assert_eq!(
        (&json["joins"], &json["scoreboard"][0]["name"]),
        (&2.into(), &"Second".into())
    );
    second.wait_for("Back at the menu: the server has stopped");
    second.succeed();
}

#[test]
fn a_name_cannot_steer_the_terminal() {
    let (mut server, address) = Arena::serve();
    let name = "\u{1b}[2JAna\n\u{202e}?spectator=%";
    let bot = Arena::start(&format!("bot {address} --seconds 0.1 --name {name}")).finish();
    let told = server.wait_for(" s  [2JAna");
    assert!(told.ends_with("?spectator=% joined"), "{told}");
    assert!(
        bot.commentary.contains("Joined as [2JAna"),
        "{}",
        bot.commentary
    );
    assert!(!(bot.commentary + &told).contains(['\u{1b}', '\u{202e}']));
    assert_eq!(bot.json["name"], bot.json["scoreboard"][0]["name"]);
}

#[test]
fn a_wrong_order_leaves_the_match_running() {
    let mut server =
        Arena::start("serve DM-Yard?bots=0?time_limit=0 --listen --console --bind 127.0.0.1:0");
    server.wait_for("The match is on");
    for (order, answer) in [
        ("travel Nowhere", "Not done: unknown map `Nowhere`"),
        ("start", "Not done: no match is waiting"),
        ("dance", "Not done: the orders are"),
        ("end", "The match is over. Host wins"),
        (
            "travel Lobby?min_players=2?map=CP-Pumphouse",
            "Arrived in the lobby",
        ),
        ("start", "Arrived at CP-Pumphouse for ControlPoint"),
    ] {
        server.order(order);
        server.wait_for(answer);
    }
}

#[test]
fn a_busy_port_and_an_absent_server_are_named() {
    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap();
    Arena::start(&format!("serve --bind {address} --seconds 1"))
        .fail_with(&format!("cannot listen on {address}"));
    Arena::start(&format!("bot {address}"))
        .fail_with(&format!("cannot play on {address}: no answer"));
}

#[test]
fn bad_flags_are_named() {
    for (arguments, expected) in [
        ("demo --clients 0", "1..=64"),
        ("demo --loss 101", "from 0 to 100"),
        ("demo --seconds nan", "expected seconds"),
        ("demo --seconds -1", "expected seconds"),
        ("bot 127.0.0.1", "a host and a port"),
        ("demo --content nowhere", "nowhere"),
        ("serve DM-Yrad", "did you mean `DM-Yard`"),
        ("serve DM-Yard --mode Tag", "unknown mode `Tag`"),
        (
            "serve DM-Yard?bots=13",
            "`bots` is wrong: it can be 12 at most",
        ),
        ("serve DM-Yard?time_limit=soon", "`time_limit` is wrong"),
        ("serve Lobby?game=CP", "has no point"),
        ("serve Lobby?map=Lobby", "expected one of DM-Foundry"),
        ("serve Lobby?listen=0.0.0.0:7777", "--bind"),
        ("serve 127.0.0.1:7777", "expected a map"),
    ] {
        Arena::start(arguments).fail_with(expected);
    }
}

#[test]
fn the_benchmark_measures_both_stacks_with_the_same_visibility() {
    let json = Arena::start("bench --players 3 --monsters 150 --seconds 1").succeed();
    assert_positive(
        &json,
        &[
            "tick_ms_mean",
            "tick_ms_p99",
            "kbit_down",
            "kbit_up",
            "baseline_ms_p99",
            "baseline_kbit_down",
            "frame_ms_mean",
            "view_delay_ms",
            "near_error_m",
        ],
    );
    assert!(json["near_error_m"].as_f64().unwrap() < 0.05, "{json}");
    for field in ["relevant", "baseline_relevant"] {
        assert!(
            (3.0..40.0).contains(&json[field].as_f64().unwrap()),
            "{json}"
        );
    }
}
