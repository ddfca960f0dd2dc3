//! Game modes, players and travel, alone and on listen and dedicated servers.

#![cfg(feature = "net")]

mod bots;
mod characters;
mod choice;
mod deaths;
mod exit;
mod facing;
mod game;
mod items;
mod joining;
mod kill_cam;
mod match_states;
mod pause;
mod pawns;
mod ready;
mod rejoin;
mod rounds;
mod spectators;
mod state;
mod teams;
mod travel;
mod udp;
mod url;
