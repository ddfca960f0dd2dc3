//! Whatever a player presses, a character stays out of the level.

use fastrand::Rng;
use gasworks::{CapsuleSweep, Space, Sweep, Vector};

use crate::pawn::{Pawn, pawns};
use crate::{in_cube, yard};

/// Now and then it turns, jumps, sprints, crouches, dashes or is knocked away.
pub fn fidget(pawn: &mut Pawn, rng: &mut Rng) {
    match rng.u32(..400) {
        0..12 => pawn.controls.set_movement(in_cube(rng, 2.0).flattened()),
        12..20 => pawn.jump(),
        20..24 => pawn.hold("Sprint", rng.bool()),
        24..28 => pawn.hold("Crouch", rng.u8(..3) == 0),
        28..30 => pawn.activate("Knock", in_cube(rng, 1.0)),
        30 => pawn.activate(
            "Bolt",
            in_cube(rng, 1.0).flattened() + Vector::UP * (rng.f32() - 0.9),
        ),
        _ => {}
    }
}

/// Takes a tick, and says what went wrong in it.
pub fn checked_tick(pawn: &mut Pawn) -> Result<(), String> {
    let before = pawn.body().position;
    pawn.tick();
    let (after, mut hits) = (pawn.body().position, Vec::new());
    let capsule = CapsuleSweep::new(after, Vector::ZERO, 0.4, pawn.height() / 2.0 - 0.4);
    pawn.world.space().sweep_capsule(&capsule, &mut hits);
    // A longer move may have gone round a corner.
    if before.distance(after) < 0.8 {
        pawn.world
            .space()
            .sweep_walls(&Sweep::new(before, after, 0.0), &mut hits);
    }
    hits.first().map_or(Ok(()), |hit| {
        Err(format!("from {before:?} to {after:?}, it is in {hit:?}"))
    })
}

#[test]
fn a_random_walk_never_ends_inside_or_below_the_level() {
    for mut pawn in pawns(&yard(), Vector::ZERO) {
        let mut highest = 0.0_f32;
        for seed in 0..10 {
            let mut rng = Rng::with_seed(seed);
            pawn.teleport(Vector::ZERO);
            for tick in 0..1500 {
                fidget(&mut pawn, &mut rng);
                checked_tick(&mut pawn)
                    .unwrap_or_else(|why| panic!("seed {seed}, tick {tick}: {why}"));
                let feet = pawn.feet();
                assert!(
                    feet.y > 0.0 && feet.x.abs().max(feet.z.abs()) < 14.6,
                    "seed {seed}, tick {tick}: {feet:?}"
                );
                highest = highest.max(feet.y);
            }
        }
        assert!(highest > 3.0, "the walks get about");
    }
}
