//! A small game, played alone and over links of every quality.

#![cfg(feature = "net")]

mod audit;
mod cues;
mod despawning;
mod extension;
mod game;
mod geometry;
mod hiding;
mod levels;
mod login;
mod mechanics;
mod misbehaviour;
mod movement;
mod prediction;
mod reactions;
mod replication;
mod rollback;
mod rolls;
mod rpc;
mod rules;
mod shared_components;
mod standalone;
mod storm;
mod targeting;
mod udp;
