//! What an operator types to `serve --console`.

use std::io;
use std::sync::mpsc::{self, Receiver};
use std::thread;

use bevy::prelude::*;
use bevy_gasworks::prelude::*;

use super::Console;
use crate::matches::Offer;

pub struct Orders(Receiver<String>);

impl Orders {
    /// Reads standard input, a line at a time, until it ends.
    pub fn listen() -> Self {
        let (sender, lines) = mpsc::sync_channel(1);
        thread::spawn(move || {
            let mut lines = io::BufRead::split(io::stdin().lock(), b'\n').map_while(Result::ok);
            lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).into_owned()))
        });
        Self(lines)
    }

    /// Carries out the next order, if there is one and the server is not between two maps.
    pub fn obey(&self, world: &mut World, console: &Console) {
        if !world.resource::<Whereabouts>().is_travelling()
            && let Ok(line) = self.0.try_recv()
            && let Some(Err(why)) = with_game(world, |game| obey(game, &line))
        {
            console.say(format_args!("Not done: {why}"));
        }
    }
}

fn obey(game: &mut Game, line: &str) -> Result<(), String> {
    let words: Vec<_> = line.split_whitespace().collect();
    match (words.as_slice(), game.state().match_state()) {
        ([], _) => {}
        (["start"], MatchState::WaitingToStart) => game.start_match(),
        (["start"], _) => return Err("no match is waiting to start".to_owned()),
        (["end"], MatchState::InProgress) => game.end_match(),
        (["end"], _) => return Err("no match is on".to_owned()),
        (["travel", url], _) => {
            // A travel that fails would end the match for everyone.
            let url = url.parse::<Url>().map_err(|error| error.to_string())?;
            game.resource::<Offer>()
                .check_url(&url)
                .map_err(|error| error.to_string())?;
            game.server_travel(url);
        }
        _ => return Err("the orders are `start`, `end` and `travel URL`".to_owned()),
    }
    Ok(())
}
