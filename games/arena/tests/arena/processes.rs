//! The `arena` command as its users run it, on loopback.

use std::io::{BufRead, BufReader, Read};
use std::net::UdpSocket;
use std::process::{Child, ChildStderr, Command, Stdio};

use serde_json::Value;

/// A running `arena --json`, away from its sources. It is killed if a test ends first.
struct Arena {
    process: Child,
    commentary: BufReader<ChildStderr>,
}

struct Ending {
    code: Option<i32>,
    json: Value,
    commentary: String,
}

impl Arena {
    fn start(arguments: &str) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_arena"));
        command
            .args(arguments.split(' '))
            .arg("--json")
            .current_dir(env!("CARGO_TARGET_TMPDIR"));
        let mut process = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        Self {
            commentary: BufReader::new(process.stderr.take().unwrap()),
            process,
        }
    }

    /// A server that stops by itself if nothing else stops it, and its address.
    fn serve() -> (Self, String) {
        let mut server = Self::start("serve --bind 127.0.0.1:0 --seconds 180");
        let address = server.wait_for("Listening on ");
        (server, address)
    }

    /// The rest of the next line that has `text`.
    #[track_caller]
    fn wait_for(&mut self, text: &str) -> String {
        let mut lines = (&mut self.commentary).lines().map(Result::unwrap);
        let rest = lines.find_map(|line| Some(line.split_once(text)?.1.to_owned()));
        rest.unwrap_or_else(|| panic!("it ended without saying `{text}`"))
    }

    #[cfg(unix)]
    fn signal(&self, signal: &str) {
        let kill = format!("kill -{signal} {}", self.process.id());
        assert!(
            Command::new("sh")
                .args(["-c", &kill])
                .status()
                .unwrap()
                .success()
        );
    }

    fn finish(mut self) -> Ending {
        let mut commentary = String::new();
        self.commentary.read_to_string(&mut commentary).unwrap();
        let json = serde_json::from_reader(self.process.stdout.take().unwrap()).unwrap_or_default();
        Ending {
            code: self.process.wait().unwrap().code(),
            json,
            commentary,
        }
    }

    #[track_caller]
    fn succeed(self) -> Value {
        let Ending {
            code,
            json,
            commentary,
        } = self.finish();
        assert_eq!(code, Some(0), "{commentary}{json}");
        json
    }

    #[track_caller]
    fn fail_with(self, text: &str) {
        let Ending {
            code, commentary, ..
        } = self.finish();
        assert!(
            code == Some(2) && commentary.contains(text),
            "{code:?}: {commentary}"
        );
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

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
    second.wait_for("Disconnected: the server has stopped");
    second.succeed();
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
        ],
    );
    for field in ["relevant", "baseline_relevant"] {
        assert!(
            (3.0..40.0).contains(&json[field].as_f64().unwrap()),
            "{json}"
        );
    }
}
