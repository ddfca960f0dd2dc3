//! Gasworks for Bevy.
