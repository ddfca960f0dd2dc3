//! From the menu to a match and back, with each machine a process of its own.

use std::path::Path;

use serde_json::Value;

use crate::namespace::isolated;
use crate::process::Arena;

/// A search is short, so on a busy machine it can end before the answer comes.
const SEARCHES: usize = 30;

#[test]
fn a_listen_server_takes_players_from_menu_to_match_and_back() {
    isolated(|_| {}, || journey("Deathmatch", true));
}

#[test]
fn a_dedicated_server_takes_players_from_menu_to_match_and_back() {
    isolated(|_| {}, || journey("ControlPoint", false));
}

fn journey(mode: &str, listens: bool) {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let secret = Path::new(folder.path().file_name().unwrap()).join("ana");
    let as_ana = format!("--name Ana --rejoin-file {}", secret.display());
    let in_the_match = format!("Arrived at DM-Yard for {mode}");

    // The match has no limits, so that it cannot end early however slow the machine is.
    let (people, listen) = if listens { (2, " --listen") } else { (1, "") };
    let lobby = format!(
        "Lobby?map=DM-Yard?min_players={people}?bots=4?skill=easy?time_limit=0?score_limit=0"
    );
    let mut host = Arena::start(&format!(
        "serve {lobby} --mode {mode} --bind 127.0.0.1:0 --advertise --session-name Journey --console{listen}"
    ));
    let address = host.wait_for("Listening on ");

    let session = find(|session| session["map"] == "Lobby");
    assert_eq!(
        (&session["address"], &session["players"]),
        (&address.as_str().into(), &(people - 1).into())
    );

    let mut ana = Arena::start(&format!(
        "bot --find --loopback --session-name Journey {as_ana}"
    ));
    ana.wait_for("Arrived in the lobby");
    assert_eq!(kills_on_joining(&mut ana, "Ana"), 0);
    ana.wait_for(&in_the_match);
    ana.wait_for("Ana killed ");

    find(|session| {
        session["map"] == "DM-Yard" && session["mode"] == mode && session["joinable"] == true
    });
    let mut ben = Arena::start(&format!("bot {address} --name Ben"));
    ben.wait_for(&in_the_match);
    assert_eq!(kills_on_joining(&mut ben, "Ben"), 0);

    ana.kill();
    // One server hears from her again before it has missed her, and the other after.
    if listens {
        host.wait_for("Ana was dropped: the connection timed out");
    }
    let mut ana = Arena::start(&format!("bot {address} {as_ana}"));
    assert!(kills_on_joining(&mut ana, "Ana") > 0);
    host.wait_for("Ana is back");

    host.order("end");
    let verdict = host.wait_for("The match is over. ");
    for player in [&mut ana, &mut ben] {
        assert_eq!(player.wait_for("The match is over. "), verdict);
        player.wait_for("Arrived in the lobby");
    }

    host.kill();
    for player in [ana, ben] {
        player.fail_with("Back at the menu: the connection timed out");
    }
}

#[track_caller]
fn find(is_wanted: impl Fn(&Value) -> bool) -> Value {
    let mut searches =
        (0..SEARCHES).map(|_| Arena::start("find --loopback").succeed()["sessions"][0].take());
    let found = searches.find(|session| session["name"] == "Journey" && is_wanted(session));
    found.expect("the session should be found")
}

#[track_caller]
fn kills_on_joining(bot: &mut Arena, name: &str) -> u32 {
    let score = bot.wait_for(&format!("Joined as {name} (kills "));
    score.split_once(',').unwrap().0.parse().unwrap()
}
