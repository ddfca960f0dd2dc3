//! Layer 4: players, travel and game modes. Modes use the rest, and the rest does not use modes.

pub(crate) mod dedicated;
pub(crate) mod kill_cam;
pub(crate) mod mode;
pub(crate) mod player;
pub(crate) mod round;
pub(crate) mod state;
pub(crate) mod systems;
pub(crate) mod travel;
