//! Scenarios in a level of triangles.

use gasworks_physics::generate::LevelBuilder;
use tempfile::TempDir;

use crate::{folder, gasworks};

/// From the origin along +X: stairs up to a landing, a slope down from it, and then a lift.
fn course() -> TempDir {
    let level = LevelBuilder::default()
        .cuboid("Floor", [-30.0, -1.0, -30.0], [40.0, 0.0, 30.0])
        .stairs("Stairs", [2.0, 0.0, 0.0], [6.0, 2.0, 0.0], 4.0, 10)
        .cuboid("Landing", [6.0, 0.0, -2.0], [8.0, 2.0, 2.0])
        .ramp("Slope", [12.0, 0.0, 0.0], [8.0, 2.0, 0.0], 4.0)
        .cuboid("Lift", [13.0, -0.2, -2.0], [17.0, 0.1, 2.0]);
    let scenario = r#"
attributes.Health = 100
effects.Wound.modifiers = [{ attribute = "Health", add = -1 }]
abilities.Bite = { cooldown = 9, steps = ["commit", { apply = "Wound", to = "targets" }] }

[archetypes.Hero]
attributes = ["Health"]
body = { radius = 0.4, height = 1.8, stances.crouched = { height = 1.2 } }
movement = { speed = 5, jump = { input = "Jump", speed = 5 }, crouch = { input = "Crouch", speed = 2 } }

[archetypes.Ghoul]
extends = "Hero"
abilities = ["Bite"]
mind = { sight = 20, abilities = [{ ability = "Bite", range = 1.2 }] }

[maps.Course]
level = "course.glb"
platforms = [{ node = "Lift", move = [0, 5, 0], duration = 2, trigger = "ridden" }]

[scenario]
map = "Course"
actors = [{ name = "hero", archetype = "Hero", team = 1, position = [0, 0, 0] }]

[scenario.variants.stairs_slope_and_lift]
timeline = [
  { at = 1, steer = [1, 0, 0] },
  { at = 2.45, expect_position = "hero", is = [7, 2.92, 0], within = 0.2 },
  { at = 4, steer = [0, 0, 0] },
  { at = 6.3, expect_position = "hero", is = [15, 6.02, 0], within = 0.2 },
  { at = 9.5, expect_position = "hero", is = [15, 1.02, 0], within = 0.2 },
  { expect_events = "corrected", client = "hero", is = 0 },
]

[scenario.variants.a_monster_goes_round_by_the_stairs]
actors = [
  { name = "hero", archetype = "Hero", team = 1, position = [7, 2, 1.5] },
  { name = "ghoul", archetype = "Ghoul", team = 2, position = [7, 0, 9] },
]
timeline = [{ at = 6, expect = "hero.Health", is = 99 }]
"#;
    folder(&[
        ("course.glb", level.to_glb()),
        ("course.toml", scenario.into()),
    ])
}

#[test]
fn a_player_on_stairs_a_slope_and_a_lift_is_never_corrected() {
    let folder = course();
    for options in ["", "--rtt 250 --loss 5", "--reload-every 0.11"] {
        gasworks(&folder, &format!("simulate course.toml {options}")).exits(0);
    }
}

#[test]
fn the_fault_simulation_runs_in_a_level() {
    gasworks(&course(), "netsim course.toml --seeds 2 --time-limit 3600").exits(0);
}
