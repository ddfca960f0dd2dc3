//! What navigation costs on the same level. It has no rival.

use std::error::Error;

use cpu_time::ThreadTime;
use gasworks::level::{Leaps, Physics};
use gasworks_physics::Parry;

use crate::workload::{AGENT, Workload};

const LEAPS: Leaps = Leaps {
    jump_height: 1.0,
    jump_distance: 2.8,
    drop: 4.0,
};

/// The paths lead from the start of each walk to that of the next, so they cross the level.
pub fn report(workload: &Workload) -> Result<(), Box<dyn Error + Send + Sync>> {
    let clock = ThreadTime::now();
    let navigation = Parry.bake(&workload.triangles, AGENT)?;
    let bake = clock.elapsed();
    for pair in workload.walks.windows(2) {
        std::hint::black_box(navigation.find_path(pair[0].start, pair[1].start, LEAPS));
    }
    let path = (clock.elapsed() - bake) / (workload.walks.len() - 1) as u32;
    println!(
        "a bake takes {} ms, and a path {} µs",
        bake.as_millis(),
        path.as_micros()
    );
    Ok(())
}
