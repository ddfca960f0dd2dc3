//! Maps, game modes and the project's settings.

use serde_json::Value;

use super::shape::*;

pub(super) fn wall() -> Value {
    table(keys! {
        "from!": vector(), "One corner: `[x, y, z]`, with y up.";
        "to!": vector(), "The opposite corner.";
    })
}

fn placed(own: Keys) -> Value {
    let spot = keys! {
        "at!": numbers(2, 3), "`[x, y, z]`, or `[x, z]` at height 0.";
        "facing": number(), "In degrees, from +X towards +Z.";
        "team": team(), "Whose it is.";
        "name": text(), "For the game to find it by.";
    };
    table([own, spot].concat())
}

pub(super) fn map() -> Value {
    let actor = placed(keys! {
        "archetype!": text(), "What it is.";
        "level": count(), "The default is 1.";
        "radius": not_negative(), "Of its body. The default is 0.5.";
    });
    let zone = placed(keys! {
        "zone!": text(), "What it is.";
        "level": number(), "Of its effects.";
    });
    definition(keys! {
        "mode": text(), "The game mode for this map.";
        "scene": text(), "The object path of what is drawn: `package.asset`.";
        "walls": list(wall()), "Boxes that block movement, sight and shots.";
        "starts": list(either([numbers(2, 3), placed(Vec::new())])), "Where players appear.";
        "actors": list(actor), "Who is there from the start.";
        "pickups": list(zone.clone()), "Zones that are consumed.";
        "zones": list(zone), "Other zones.";
        "game": named(anything()), "The game's own keys for this map.";
    })
}

pub(super) fn mode() -> Value {
    let pawn = table(keys! {
        "radius": not_negative(), "Of its body. The default is 0.5.";
        "speed": text(), "The attribute to walk by. Without it, the game moves the pawn.";
        "gravity": not_negative(), "Downward acceleration.";
        "jump": text(), "The input that jumps.";
        "jump_speed": not_negative(), "Upward, in units a second.";
    });
    let head_count = || whole(0, u16::MAX.into());
    definition(keys! {
        "archetype": text(), "What players are.";
        "pawn": pawn, "A player's body.";
        "hud": text(), "The name of the game's HUD.";
        "spectator_view": text(), "The name of the game's view for spectators.";
        "min_players": head_count(), "Needed to start, bots included. The default is 1.";
        "max_players": count(), "Further logins are refused.";
        "max_spectators": head_count(), "Further spectators are refused.";
        "ready_check": flag(), "Every player must say that they are ready.";
        "start_delay": not_negative(), "A countdown before the start, in seconds.";
        "warm_up": words(&["none", "roam", "play"]), "Before the start: no pawns, pawns without abilities, or play without score.";
        "cinematic": not_negative(), "For how many seconds after the start players can only look around.";
        "respawn_delay": not_negative(), "Seconds from a death to the next pawn.";
        "time_limit": not_negative(), "Seconds after which the match ends.";
        "score_limit": count(), "The score that ends the match. With teams, it is a team's.";
        "teams": team(), "Players are spread over the teams from 1 to this.";
        "friendly_fire": flag(), "Whatever takes enemies takes allies too.";
        "pause": words(&["host", "anyone", "nobody"]), "Who may pause. The default is the host.";
        "rejoin_grace": not_negative(), "For how many seconds a dropped player's seat is kept. The default is 60.";
        "keep_actors": flag(), "Players who come from another map keep their actors. The default is true.";
        "next_map": text(), "The URL that everyone travels to after the match.";
        "post_match": not_negative(), "Seconds from the end of the match to that travel. The default is 10.";
    })
}

pub(super) fn project() -> Value {
    let head_count = || whole(0, u32::MAX.into());
    table(keys! {
        "default_map": text(), "The map that the game opens first, and returns to.";
        "server_default_map": text(), "The same for a dedicated server.";
        "default_mode": text(), "The game mode where nothing else names one.";
        "server_default_mode": text(), "The same for a dedicated server.";
        "map_prefixes": named(text()), "Game modes by the start of a map's name.";
        "mode_aliases": named(text()), "Short names for game modes, for `?game=`.";
        "max_players": whole(1, u32::MAX.into()), "For modes that give no limit.";
        "max_spectators": head_count(), "For modes that give no limit.";
        "online_subsystem": text(), "The service for sessions, such as \"Steam\".";
    })
}
