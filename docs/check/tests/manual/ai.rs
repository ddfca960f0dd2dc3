use bevy::prelude::*;
use bevy_gasworks::GoTo;
use bevy_gasworks::prelude::*;

fn going_somewhere() {
    ai_going_somewhere!();
}
