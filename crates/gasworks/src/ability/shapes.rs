//! The shapes of a `target` step, and who is in each.

use super::aiming::Ray;
use super::run::At;
use super::step::Recipient;
use super::{Aspect, Scatter, TargetStep};
use crate::formula::Formula;
use crate::runtime::Operation;
use crate::space::{Axes, OrientedBox, first_wall};
use crate::{ActorId, Hit, Span, Sweep, Vector};

#[derive(Debug)]
pub(crate) enum Shape {
    /// `"self"`
    Owner,
    Instigator,
    /// Actors that the run knows already. With a `range`, only those in range and in sight.
    Known {
        whom: Recipient,
        range: Option<Formula>,
    },
    /// The first of `of`, and those of its party who are within `range` of the owner.
    Party {
        of: Recipient,
        range: Formula,
    },
    Clicked {
        range: Formula,
    },
    /// `radius` is 0 unless given.
    Ray {
        range: Formula,
        radius: Formula,
        scatter: Scatter,
    },
    Sphere {
        radius: Formula,
    },
    /// `angle` is the whole opening, in degrees.
    Cone {
        range: Formula,
        angle: Formula,
    },
    /// It reaches `range` ahead, and half its width and height to each side.
    Box {
        range: Formula,
        width: Formula,
        height: Option<Formula>,
    },
    Capsule {
        range: Formula,
        radius: Formula,
    },
    Point {
        range: Formula,
    },
    /// Where the owner was.
    Past {
        ago: Span,
    },
}

/// What one look has found.
pub(super) struct Found {
    /// Actors who pass the step's filter, nearest first.
    pub actors: Vec<Hit>,
    /// What stands in for them if none is taken, such as the end of a ray.
    pub points: Vec<Hit>,
}

impl Found {
    fn actors(actors: Vec<Hit>) -> Vec<Self> {
        vec![Self {
            actors,
            points: Vec::new(),
        }]
    }

    fn point(point: Option<Hit>) -> Vec<Self> {
        vec![Self {
            actors: Vec::new(),
            points: point.into_iter().collect(),
        }]
    }
}

impl Operation<'_> {
    /// A client knows no party but its own actor's, so it finds only `member`.
    fn party_near(&self, member: ActorId, range: f32, step: &TargetStep) -> Vec<Hit> {
        let (scan, party_of) = (self.scan(), |actor| self.find(actor)?.party());
        let mut hits = self
            .position_of(self.actor.id)
            .map_or(Vec::new(), |centre| scan.overlap(centre, range));
        hits.retain(|hit| {
            hit.actor.is_some_and(|it| {
                it != member && party_of(it).is_some() && party_of(it) == party_of(member)
            })
        });
        hits.insert(0, self.hit_on(member));
        hits.retain(|hit| scan.accepts(&step.filter, hit));
        hits
    }

    /// One look for each pellet of a ray, and otherwise one at most. `None` if a formula failed.
    pub(super) fn look(&mut self, at: At, step: &TargetStep) -> Option<Vec<Found>> {
        Some(match &step.shape {
            Shape::Owner => Found::actors(vec![self.hit_on(self.actor.id)]),
            Shape::Instigator => Found::actors(self.instigator_hit(at, step)),
            Shape::Known { whom, range } => {
                let range = match range {
                    Some(range) => Some(self.measure_as(at, Aspect::Range, range)?),
                    None => None,
                };
                let (actors, points): (Vec<_>, _) = self
                    .as_targets(at, *whom)
                    .into_iter()
                    .partition(|hit| hit.actor.is_some());
                let again = |hit: &Hit| self.find_again(at, step, hit.actor?, range);
                let actors = actors.iter().filter_map(again).collect();
                vec![Found { actors, points }]
            }
            Shape::Party { of, range } => {
                let (range, known) = (
                    self.measure_as(at, Aspect::Range, range)?,
                    self.recipients(at, *of),
                );
                Found::actors(known.first().map_or(Vec::new(), |&(member, _)| {
                    self.party_near(member, range, step)
                }))
            }
            Shape::Clicked { range } => {
                let range = self.measure_as(at, Aspect::Range, range)?;
                let given = self
                    .actor
                    .run(at.run)?
                    .payload
                    .as_ref()
                    .and_then(|it| it.target);
                let clicked = given.or(self.actor.controls().clicked());
                let hit = clicked.and_then(|actor| self.find_again(at, step, actor, Some(range)));
                Found::actors(hit.into_iter().collect())
            }
            &Shape::Past { ago } => {
                let (now, then) = (
                    self.position_of(self.actor.id),
                    self.actor.position_at(self.now - ago),
                );
                let place = then.or(now);
                Found::point(
                    place.map(|it| Hit::new(it, Vector::UP, it.distance(now.unwrap_or(it)))),
                )
            }
            Shape::Sphere { radius } => {
                let radius = self.measure_as(at, Aspect::Radius, radius)?;
                match self.place(at, step.aiming.at) {
                    Some(centre) => self.around(step, centre, radius, |_| true),
                    None => Vec::new(),
                }
            }
            _ => match self.aim(at, step.aiming) {
                Some(ray) => {
                    let from = self.offset(ray, step.muzzle);
                    self.look_along(at, step, Ray { from, ..ray })?
                }
                None => Vec::new(),
            },
        })
    }

    /// For the shapes that follow the aim.
    fn look_along(&mut self, at: At, step: &TargetStep, ray: Ray) -> Option<Vec<Found>> {
        let Ray { from, direction } = ray;
        Some(match &step.shape {
            Shape::Ray {
                range,
                radius,
                scatter,
            } => {
                let range = self.measure_as(at, Aspect::Range, range)?;
                let radius = self.measure(at, radius)?;
                let pellets = self.scatter(at, scatter, direction)?.into_iter();
                pellets
                    .map(|it| self.trace(step, [from, from + it * range], radius))
                    .collect()
            }
            Shape::Cone { range, angle } => {
                let range = self.measure_as(at, Aspect::Range, range)?;
                let narrowest = libm::cosf(self.measure(at, angle)?.min(360.0).to_radians() / 2.0);
                self.around(step, from, range, |hit| {
                    (hit.point - from)
                        .direction()
                        .is_none_or(|it| it.dot(direction) >= narrowest - 1e-6)
                })
            }
            Shape::Box {
                range,
                width,
                height,
            } => {
                let range = self.measure_as(at, Aspect::Range, range)?;
                let width = self.measure(at, width)?;
                let height = height
                    .as_ref()
                    .map_or(Some(width), |it| self.measure(at, it))?;
                self.inside_box(step, ray, Vector::new(range, height, width), 0.0)
            }
            Shape::Capsule { range, radius } => {
                let range = self.measure_as(at, Aspect::Range, range)?;
                let radius = self.measure_as(at, Aspect::Radius, radius)?;
                self.inside_box(step, ray, Vector::new(range, 0.0, 0.0), radius)
            }
            Shape::Point { range } => {
                let range = self.measure_as(at, Aspect::Range, range)?;
                let aimed_at = step
                    .aiming
                    .toward
                    .and_then(|place| self.live_place(at, place));
                let reach =
                    aimed_at.map_or(self.actor.controls().reach(), |it| it.0.distance(from));
                let distance = range.min(reach);
                let sweep = Sweep::new(from, from + direction * distance, 0.0);
                let wall = first_wall(self.host.space(), &sweep).filter(|_| !step.through_walls);
                Found::point(Some(wall.unwrap_or(Hit::new(
                    sweep.to,
                    Vector::UP,
                    distance,
                ))))
            }
            _ => Vec::new(),
        })
    }

    /// An instigator may be the owner, dead or gone, so only its team and tags are tested.
    fn instigator_hit(&self, at: At, step: &TargetStep) -> Vec<Hit> {
        let fits = |actor| step.filter.fits(&self.content.tags, self.side(), actor);
        let mut hits = self.as_targets(at, Recipient::Instigator);
        hits.retain(|hit| {
            hit.actor
                .and_then(|it| self.scan().actor(it))
                .is_none_or(fits)
        });
        hits
    }

    /// Checks an actor that was named rather than touched. A client chooses whom it clicks, so this
    /// is all that keeps it from one that it cannot reach or may not know of.
    fn find_again(
        &self,
        at: At,
        step: &TargetStep,
        actor: ActorId,
        range: Option<f32>,
    ) -> Option<Hit> {
        let (scan, hit) = (self.scan(), self.hit_on(actor));
        let is_in_reach = |range| {
            // Without bodies there are no distances.
            if self.body_of(self.actor.id).is_none() && hit.place().is_none() {
                return true;
            }
            self.aim(at, step.aiming).is_some_and(|Ray { from, .. }| {
                let nearest = scan.reach(from, range, actor);
                nearest.is_some_and(|it| step.through_walls || scan.can_see(from, &it))
            })
        };
        let can_reach = range.is_none_or(|range| {
            actor == self.actor.id || (is_in_reach(range) && !scan.is_hidden(actor))
        });
        (scan.accepts(&step.filter, &hit) && can_reach).then_some(hit)
    }

    /// A ray that finds nobody gives where it ends, for cues and spawns.
    fn trace(&self, step: &TargetStep, [from, to]: [Vector; 2], radius: f32) -> Found {
        let scan = self.scan();
        let mut hits = scan.sweep([from, to], radius, step.through_walls);
        let stop = hits
            .last()
            .filter(|hit| !step.through_walls && scan.is_stopped_by(hit));
        let end = match stop {
            Some(&stop) => Hit {
                actor: None,
                ..stop
            },
            None => Hit::new(to, Vector::UP, from.distance(to)),
        };
        hits.retain(|hit| scan.accepts(&step.filter, hit));
        Found {
            actors: hits,
            points: vec![end],
        }
    }

    /// Those within `margin` of a box of this `size`, whose back face is centred on the ray's start.
    fn inside_box(&self, step: &TargetStep, ray: Ray, size: Vector, margin: f32) -> Vec<Found> {
        let half = size.max(Vector::ZERO) / 2.0;
        let area = OrientedBox {
            centre: ray.from + ray.direction * half.x,
            axes: Axes::along(ray.direction),
            half,
        };
        let (scan, reach) = (
            self.scan(),
            Vector::new(size.x, half.y, half.z).length() + margin,
        );
        self.around(step, ray.from, reach, |hit| {
            hit.actor.is_some_and(|actor| {
                let centre = scan.body(actor).map_or(hit.point, |body| body.position);
                let nearest = area.nearest_to(centre);
                // A game's own space may have colliders that are wider than its bodies.
                area.nearest_to(hit.point).distance(hit.point) <= margin
                    || scan.reach(nearest, margin, actor).is_some()
            })
        })
    }

    fn around(
        &self,
        step: &TargetStep,
        centre: Vector,
        radius: f32,
        inside: impl Fn(&Hit) -> bool,
    ) -> Vec<Found> {
        let scan = self.scan();
        let is_visible = |hit: &Hit| step.through_walls || scan.can_see(centre, hit);
        let hits = scan.overlap(centre, radius).into_iter();
        let found =
            hits.filter(|hit| scan.accepts(&step.filter, hit) && inside(hit) && is_visible(hit));
        Found::actors(found.take(step.most_candidates()).collect())
    }
}
