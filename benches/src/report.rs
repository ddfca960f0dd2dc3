//! The figures of one run, as a table and as JSON.

use std::fmt;

use serde::{Deserialize, Serialize};

/// One figure for each contender.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Figures {
    ours: f64,
    ours_bevy: f64,
    gauge: f64,
    floor: f64,
}

/// In the order of [`Contender::ALL`](crate::contender::Contender::ALL).
impl From<[f64; 4]> for Figures {
    fn from([ours, ours_bevy, gauge, floor]: [f64; 4]) -> Self {
        Self {
            ours,
            ours_bevy,
            gauge,
            floor,
        }
    }
}

/// What `steady` asks of the allocator.
#[derive(Debug, Serialize, Deserialize)]
pub struct Memory {
    /// Bytes held per actor, spare capacity included.
    #[serde(flatten)]
    pub bytes: Figures,
    /// Allocations per tick, once the scene has settled.
    pub allocations_per_tick: Figures,
}

/// Nanoseconds per tick or operation.
#[derive(Debug, Serialize)]
pub struct Timing {
    /// In the standard scene.
    #[serde(flatten)]
    pub nanoseconds: Figures,
    /// In larger ones.
    pub scaling: Scaling,
}

/// Nanoseconds as the scene grows. Here magnitudes are formulas, and buffs grant tags.
#[derive(Debug, Serialize)]
pub struct Scaling {
    /// The core with 10,000 actors.
    pub ours: f64,
    /// The same with 5,000 tags and 500 attributes defined.
    pub ours_large_content: f64,
    /// The core with 100,000 actors.
    pub ours_100k_actors: f64,
    /// The plain loop with 100,000 actors, which shows what cache misses alone cost.
    pub floor_100k_actors: f64,
}

/// Everything that one run measured.
#[derive(Debug, Serialize)]
pub struct Report {
    /// Per tick.
    pub steady: Timing,
    /// Per buff applied and removed.
    pub churn: Timing,
    /// Per change of the root.
    pub derived: Timing,
    /// Per hit.
    pub instant: Timing,
    /// Per actor.
    pub memory: Memory,
}

impl Report {
    fn timings(&self) -> [(&str, &Timing); 4] {
        [
            ("steady", &self.steady),
            ("churn", &self.churn),
            ("derived", &self.derived),
            ("instant", &self.instant),
        ]
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        row(
            f,
            "10,000 actors",
            [
                "ours",
                "ours_bevy",
                "gauge",
                "floor",
                "gauge/ours",
                "gauge/bevy",
            ],
        )?;
        for (name, timing) in self.timings() {
            comparison(f, &format!("{name}, ns"), timing.nanoseconds)?;
        }
        comparison(f, "memory, bytes", self.memory.bytes)?;
        let Figures {
            ours,
            ours_bevy,
            gauge,
            floor,
        } = self.memory.allocations_per_tick;
        row(
            f,
            "allocations a tick",
            [ours, ours_bevy, gauge, floor].map(|count| format!("{count:.2}")),
        )?;

        writeln!(f)?;
        row(
            f,
            "Formulas, tags, ns",
            ["ours", "large content", "100k actors", "floor, 100k"],
        )?;
        for (name, Timing { scaling, .. }) in self.timings() {
            let Scaling {
                ours,
                ours_large_content,
                ours_100k_actors,
                floor_100k_actors,
            } = scaling;
            row(
                f,
                name,
                [
                    ours,
                    ours_large_content,
                    ours_100k_actors,
                    floor_100k_actors,
                ]
                .map(|time| format!("{time:.0}")),
            )?;
        }
        Ok(())
    }
}

fn comparison(f: &mut fmt::Formatter, name: &str, figures: Figures) -> fmt::Result {
    let Figures {
        ours,
        ours_bevy,
        gauge,
        floor,
    } = figures;
    let amounts = [ours, ours_bevy, gauge, floor].map(|amount| format!("{amount:.0}"));
    let ratios = [ours, ours_bevy].map(|amount| format!("{:.1}x", gauge / amount));
    row(f, name, amounts.into_iter().chain(ratios))
}

fn row(
    f: &mut fmt::Formatter,
    name: &str,
    cells: impl IntoIterator<Item: fmt::Display>,
) -> fmt::Result {
    write!(f, "{name:<18}")?;
    cells
        .into_iter()
        .try_for_each(|cell| write!(f, "{cell:>14}"))?;
    writeln!(f)
}
