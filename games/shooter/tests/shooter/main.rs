//! The shooter's tests: its weapons and classes under lag, its matches, and its command.

mod agreement;
mod classes;
mod commands;
mod duel;
mod matches;
mod weapons;
