use std::time::Duration;

use bevy::prelude::*;
use bevy_gasworks::FirstPersonView;
use bevy_gasworks::prelude::*;
use bevy_gasworks::testing::{Harness, ShotLog};

use crate::stand_ins::Camera3d;

fn the_view(mut commands: Commands) {
    first_person_the_view!();
}

fn checking_that_shots_land(seed: u64, faults: Faults) {
    fn my_game(_: &mut App) {}

    first_person_checking_that_shots_land!();
}
