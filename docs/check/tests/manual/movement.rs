use bevy_gasworks::gasworks::native::{ModeContext, MovementMode};
use bevy_gasworks::gasworks::{Sweep, Vector};

fn a_mode_of_your_own() {
    movement_a_mode_of_your_own!();
}
