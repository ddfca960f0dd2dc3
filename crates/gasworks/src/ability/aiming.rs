//! Where a step's rays, shapes and projectiles start, and which way they point.

use super::Aspect;
use super::run::At;
use super::step::Place;
use crate::cause::Via;
use crate::formula::Formula;
use crate::number::floor;
use crate::runtime::Operation;
use crate::space::{Axes, first_wall, right_of};
use crate::{Cause, Sweep, Vector};

/// One step fires this many rays or projectiles at most.
pub(crate) const MAX_PELLETS: u16 = 256;

/// The keys `at` and `toward`. By default it is from the owner's eye, along its aim.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Aiming {
    pub at: Place,
    pub toward: Option<Place>,
}

/// Forward, up and to the right of an aim.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Offset(pub [f32; 3]);

/// The keys `pellets` and `spread`.
#[derive(Debug)]
pub(crate) struct Scatter {
    pub pellets: Formula,
    /// The whole opening of the cone that they fly in, in degrees.
    pub spread: Formula,
}

impl Default for Scatter {
    fn default() -> Self {
        Self {
            pellets: Formula::constant(1.0),
            spread: Formula::default(),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Ray {
    pub from: Vector,
    /// 1 long.
    pub direction: Vector,
}

impl Operation<'_> {
    /// `None` if a place that it names is missing.
    pub(super) fn aim(&self, at: At, aiming: Aiming) -> Option<Ray> {
        let mut from = self.place(at, aiming.at)?;
        let body = self.content.archetype(self.actor.archetype).body.as_ref();
        if let Some(body) = body.filter(|_| aiming.at == Place::Owner) {
            let stance = self.body_of(self.actor.id).map(|it| it.stance);
            let height = body.eye(stance.unwrap_or_default(), |eye| {
                self.actor.evaluate(self.content, eye)
            });
            from = self.offset(
                Ray {
                    from,
                    direction: Vector::UP,
                },
                Offset([height, 0.0, 0.0]),
            );
        }
        let toward = match aiming.toward {
            Some(place) => (self.live_place(at, place)?.0 - from).direction(),
            None => None,
        };
        let direction = toward.unwrap_or_else(|| self.actor.aim_at(self.now));
        Some(Ray { from, direction })
    }

    /// A muzzle that pokes through a wall does not shoot from behind it.
    pub(super) fn offset(&self, Ray { from, direction }: Ray, offset: Offset) -> Vector {
        if offset == Offset::default() {
            return from;
        }
        let [forward, up, right] = offset.0;
        let moved = from
            + direction * forward
            + Vector::UP * up
            + right_of(direction).direction().unwrap_or(Vector::ZERO) * right;
        let is_blocked = !moved.is_finite()
            || first_wall(self.host.space(), &Sweep::new(from, moved, 0.0)).is_some();
        if is_blocked { from } else { moved }
    }

    /// A direction for each pellet, evenly likely over the cone's cross-section.
    pub(super) fn scatter(
        &mut self,
        at: At,
        scatter: &Scatter,
        ahead: Vector,
    ) -> Option<Vec<Vector>> {
        let pellets = self.number(at, &scatter.pellets)?;
        let pellets =
            floor(self.altered(at, Aspect::Pellets, pellets)).min(MAX_PELLETS.into()) as usize;
        let widest = self.measure(at, &scatter.spread)?.min(360.0).to_radians() / 2.0;
        if widest <= 0.0 {
            return Some(vec![ahead; pellets]);
        }
        // One roll decides them all, so that an actor keeps one count for the step.
        let which = Cause::default().via(Via::Step, at.step.0.into());
        let roll = self.reading(&self.actor.scope(at), |context| context.draw(which));
        let (luck, axes) = (Cause::new(roll.to_bits().into()), Axes::along(ahead));
        let directions = (0..pellets as u64).map(|pellet| {
            let [out, around] = [0, 1].map(|part| {
                (luck.then(pellet).then(part).to_bits() >> 40) as f32 / (1 << 24) as f32
            });
            let (sin, cos) = libm::sincosf(around * std::f32::consts::TAU);
            let (aside, along) = libm::sincosf(widest * out.sqrt());
            ahead * along + (axes.right * cos + axes.up * sin) * aside
        });
        Some(directions.collect())
    }

    /// A length, speed or angle.
    pub(super) fn measure(&mut self, at: At, formula: &Formula) -> Option<f32> {
        self.number(at, formula).map(|number| number as f32)
    }

    /// The same, for one that talents can change.
    pub(super) fn measure_as(&mut self, at: At, aspect: Aspect, formula: &Formula) -> Option<f32> {
        let base = self.number(at, formula)?;
        Some(self.altered(at, aspect, base) as f32)
    }

    /// A script goes by the talents for the ability behind it.
    pub(super) fn altered(&self, at: At, aspect: Aspect, base: f64) -> f64 {
        let cast = self.actor.run(at.run).map(|run| run.cast());
        let ability = cast.map_or(at.ability, |cast| cast.ability);
        self.actor.altered(self.content, ability, aspect, base)
    }
}

/// Turns a direction to the right, around the vertical.
pub(crate) fn turned(direction: Vector, degrees: f32) -> Vector {
    let (sin, cos) = libm::sincosf(degrees.to_radians());
    Vector::new(direction.x * cos, direction.y, direction.z * cos) + right_of(direction) * sin
}

/// Raises a direction in its own upright plane, which in a side-on game is the screen's.
pub(crate) fn tilted(direction: Vector, degrees: f32) -> Vector {
    if degrees == 0.0 {
        return direction;
    }
    let (sin, cos) = libm::sincosf(degrees.to_radians());
    direction * cos + Axes::along(direction).up * sin
}
