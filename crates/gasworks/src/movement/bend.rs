//! A sharp turn between two snapshots, which a straight line from one to the next would cut.

use crate::Vector;

/// A body that stays within this many steps of the line is drawn on it.
const LEAST_STEPS: f32 = 4.0;

/// Where a body was farthest from the line between two snapshots, as clients are told it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bend {
    /// How many ticks after the earlier snapshot.
    pub tick: u8,
    /// How far off the line, in steps of the positions' precision.
    pub steps: [i16; 3],
}

impl Bend {
    /// `between` are the positions in the ticks between two snapshots, which have `ends`.
    pub(super) fn find(
        [start, end]: [Vector; 2],
        between: impl ExactSizeIterator<Item = Option<Vector>>,
        precision: f32,
    ) -> Option<Self> {
        let ticks = between.len() as f32 + 1.0;
        let (mut farthest, mut squared) = (None, (LEAST_STEPS * precision).powi(2));
        for (tick, position) in (1..=u8::MAX).zip(between) {
            let offset = position? - start.lerp(end, f32::from(tick) / ticks);
            if offset.dot(offset) > squared {
                (farthest, squared) = (Some((tick, offset)), offset.dot(offset));
            }
        }
        farthest.map(|(tick, offset)| Self {
            tick,
            steps: <[f32; 3]>::from(offset).map(|part| (part / precision).round() as i16),
        })
    }

    /// How it moves a body whose snapshots are `ticks` apart. `None` if it is not between them.
    pub fn detour(self, ticks: u32, precision: f32) -> Option<Detour> {
        (1..ticks).contains(&self.tick.into()).then(|| Detour {
            peak: f32::from(self.tick) / ticks as f32,
            offset: self.steps.map(|part| f32::from(part) * precision).into(),
        })
    }
}

/// A [`Bend`], ready to be drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Detour {
    peak: f32,
    offset: Vector,
}

/// The place that a client draws between two snapshots.
pub(crate) fn position_between(
    [start, end]: [Vector; 2],
    detour: Option<Detour>,
    fraction: f32,
) -> Vector {
    let on_line = start.lerp(end, fraction);
    detour.map_or(on_line, |Detour { peak, offset }| {
        on_line + offset * (fraction / peak).min((1.0 - fraction) / (1.0 - peak))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn along(x: f32) -> Vector {
        Vector::new(x, 0.0, 0.0)
    }

    #[test]
    fn a_body_that_turns_back_is_drawn_where_it_was_in_each_tick() {
        let (ends, between) = ([0.0, -0.125].map(along), [0.125, 0.0].map(along));
        let bend = Bend::find(ends, between.map(Some).into_iter(), 1.0 / 64.0).unwrap();
        for (tick, position) in [1.0, 2.0].into_iter().zip(between) {
            let drawn = position_between(ends, bend.detour(3, 1.0 / 64.0), tick / 3.0);
            assert!(drawn.distance(position) < 0.01, "{drawn:?}");
        }
    }

    #[test]
    fn a_gentle_curve_has_none() {
        let between = [0.11, 0.21].map(|x| Some(along(x))).into_iter();
        assert_eq!(Bend::find([0.0, 0.3].map(along), between, 1.0 / 64.0), None);
    }
}
