//! Curves from level to value.

/// How a curve gets from one key to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Interpolation {
    #[default]
    Linear,
    Stepped,
    Cubic,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Key {
    pub level: f32,
    pub value: f32,
    /// Slopes, in value per level, for cubic curves.
    pub arrive: f32,
    pub leave: f32,
}

#[derive(Debug, Default)]
pub(crate) struct Curve {
    /// In rising order of level.
    pub keys: Vec<Key>,
    pub interpolation: Interpolation,
}

impl Curve {
    /// Outside the keys, the nearest key holds.
    pub fn at(&self, level: f32) -> f32 {
        let next = self.keys.partition_point(|key| key.level <= level);
        match (
            next.checked_sub(1).map(|index| &self.keys[index]),
            self.keys.get(next),
        ) {
            _ if level.is_nan() => level,
            (Some(from), Some(to)) => self.between(from, to, level),
            (Some(key), None) | (None, Some(key)) => key.value,
            (None, None) => 0.0,
        }
    }

    fn between(&self, from: &Key, to: &Key, level: f32) -> f32 {
        let (width, rise) = (to.level - from.level, to.value - from.value);
        match self.interpolation {
            Interpolation::Stepped => from.value,
            // Multiplying first keeps whole numbers whole.
            Interpolation::Linear => from.value + rise * (level - from.level) / width,
            Interpolation::Cubic => {
                let t = (level - from.level) / width;
                let slopes = (1.0 - t) * from.leave - t * to.arrive;
                from.value + rise * t * t * (3.0 - 2.0 * t) + width * t * (1.0 - t) * slopes
            }
        }
    }
}
