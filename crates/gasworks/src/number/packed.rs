//! Numbers on the wire. `#[serde(with = "packed")]` makes an `f64` field travel as [`Packed`].

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::nearest_whole;

/// A number that loses nothing on the wire, yet takes 2 to 4 bytes if it is an everyday one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Packed(pub f64);

#[derive(Serialize, Deserialize)]
pub(crate) enum PackedForm {
    Zero,
    Whole(i64),
    Hundredths(i32),
    Other(f64),
}

impl PackedForm {
    #[inline]
    pub fn new(number: f64) -> Self {
        let hundredths = || nearest_whole(number * 100.0) as i32;
        if number == 0.0 {
            Self::Zero
        } else if number as i64 as f64 == number {
            Self::Whole(number as i64)
        } else if f64::from(hundredths()) / 100.0 == number {
            Self::Hundredths(hundredths())
        } else {
            Self::Other(number)
        }
    }

    #[inline]
    pub fn number(self) -> f64 {
        match self {
            Self::Zero => 0.0,
            Self::Whole(whole) => whole as f64,
            Self::Hundredths(hundredths) => f64::from(hundredths) / 100.0,
            Self::Other(number) => number,
        }
    }
}

impl Serialize for Packed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match serializer.is_human_readable() {
            true => serializer.serialize_f64(self.0),
            false => PackedForm::new(self.0).serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Packed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(match deserializer.is_human_readable() {
            true => f64::deserialize(deserializer)?,
            false => PackedForm::deserialize(deserializer)?.number(),
        }))
    }
}

pub(crate) fn serialize<S: Serializer>(number: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    Packed(*number).serialize(serializer)
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    Ok(Packed::deserialize(deserializer)?.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packing_loses_nothing() {
        let sizes = [0.0, 50.0, 12.75, 1e12 - 1.0, 1.0 / 3.0, 3e38, -0.07].map(|number| {
            let bytes = postcard::to_stdvec(&Packed(number)).unwrap();
            assert_eq!(postcard::from_bytes(&bytes), Ok(Packed(number)));
            bytes.len()
        });
        assert_eq!(sizes, [1, 2, 3, 7, 9, 9, 2]);
    }
}
