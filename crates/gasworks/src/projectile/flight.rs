//! One tick of a projectile's flight: where it goes, and what it touches.

use super::{Projectile, ProjectileDef};
use crate::space::Scan;
use crate::{Hit, Span, Time, Vector};

/// In a tick it bounces this often at most, which is enough for any corner.
const MAX_BOUNCES_IN_A_TICK: usize = 4;
/// Surfaces that face up at least this much can be come to rest on.
const FLOOR_NORMAL: f32 = 0.7;
/// A bounce off a floor is the last if gravity would use up its speed within this many seconds.
const SETTLING_TIME: f32 = 0.05;

/// Something that has happened to a projectile.
pub(super) struct Contact {
    pub kind: ContactKind,
    pub hit: Hit,
    /// Who gets its effects.
    pub victims: Vec<Hit>,
    /// How many came before it.
    pub number: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ContactKind {
    Impact,
    Bounce,
    Expiry,
}

pub(super) struct Flight<'a> {
    pub projectile: &'a mut Projectile,
    pub def: &'a ProjectileDef,
    pub scan: Scan<'a>,
    pub contacts: Vec<Contact>,
}

/// How one arc has ended within a tick.
enum Leg {
    Unhindered,
    Bounced,
    Stopped,
}

impl Flight<'_> {
    /// Tells whether it is still flying at `now`.
    pub fn fly_to(&mut self, now: Time) -> bool {
        self.home_in(now);
        for _ in 0..MAX_BOUNCES_IN_A_TICK {
            match self.sweep_to(now) {
                Leg::Unhindered => break,
                Leg::Stopped => return false,
                Leg::Bounced => {}
            }
        }
        if self.projectile.swept_until < now {
            // It is wedged, and must not pass through a wall for the rest of the tick.
            let Projectile {
                origin, velocity, ..
            } = *self.projectile;
            self.projectile.restart(now, origin, velocity);
        }
        if now < self.projectile.ends_at {
            return true;
        }
        let end = self.projectile.position(now);
        let hit = Hit::new(end, Vector::UP, self.projectile.flown_to(end));
        match self.def.has_fuse {
            true => self.impact(hit),
            false if self.projectile.course.is_some() => {
                self.note(ContactKind::Expiry, hit, Vec::new())
            }
            false => {}
        }
        false
    }

    fn home_in(&mut self, now: Time) {
        let Some(course) = self
            .projectile
            .course
            .as_deref()
            .filter(|_| self.def.homing.is_some())
        else {
            return;
        };
        let turn_rate = course.turn_rate;
        let target = course.target.filter(|it| !course.struck.contains(it));
        let target = target.filter(|&it| self.scan.accepts(&self.def.filter, &Hit::nowhere(it)));
        let target = target.filter(|&it| !self.scan.is_hidden(it));
        let Some(goal) = target.and_then(|target| self.scan.body(target)) else {
            return;
        };
        let then = self.projectile.swept_until;
        let (from, velocity) = (
            self.projectile.position(then),
            self.projectile.velocity(then),
        );
        if let Some((ahead, wanted)) = velocity.direction().zip((goal.position - from).direction())
        {
            let most = turn_rate.map(|rate| rate.to_radians() * (now - then).as_secs() as f32);
            let direction = most.map_or(wanted, |most| turned_toward(ahead, wanted, most));
            self.projectile
                .restart(then, from, direction * velocity.length());
        }
    }

    fn sweep_to(&mut self, now: Time) -> Leg {
        let then = self.projectile.swept_until;
        let ends = [then, now].map(|time| self.projectile.position(time));
        let flown = self.projectile.flown_to(ends[0]);
        for mut hit in self
            .scan
            .sweep(ends, self.projectile.radius, self.def.through_walls)
        {
            let is_solid = !self.def.through_walls && self.scan.is_stopped_by(&hit);
            let is_victim = self.strikes(&hit);
            if !is_victim && is_solid && self.bounce(&hit, ends, now) {
                return Leg::Bounced;
            }
            if is_victim || is_solid {
                hit.distance += flown;
                hit.actor = hit.actor.filter(|_| is_victim);
                self.impact(hit);
                if is_solid || !self.pierce(&hit) {
                    return Leg::Stopped;
                }
            }
        }
        self.projectile.swept_until = now;
        Leg::Unhindered
    }

    /// Whether the hit is on somebody that it does not simply pass through.
    fn strikes(&self, hit: &Hit) -> bool {
        let course = self.projectile.course.as_deref();
        // Its shooter is in its way only if it homes on the shooter, as a boomerang does.
        let is_goal =
            |actor| self.def.homing.is_some() && course.is_some_and(|it| it.target == Some(actor));
        let Some(actor) = hit
            .actor
            .filter(|&actor| actor != self.projectile.shooter || is_goal(actor))
        else {
            return false;
        };
        let is_passed = course.is_some_and(|course| {
            course.struck.contains(&actor) || (self.def.only_target && course.target != Some(actor))
        });
        !is_passed && self.scan.accepts(&self.def.filter, hit)
    }

    /// Tells whether it could go through.
    fn pierce(&mut self, hit: &Hit) -> bool {
        let course = self.projectile.course.as_deref_mut();
        course
            .filter(|course| course.pierces > 0)
            .is_some_and(|course| {
                course.pierces -= 1;
                course.struck.extend(hit.actor);
                true
            })
    }

    /// Tells whether it had a bounce left.
    fn bounce(&mut self, wall: &Hit, [from, to]: [Vector; 2], now: Time) -> bool {
        let Some(course) = self
            .projectile
            .course
            .as_deref_mut()
            .filter(|course| course.bounces > 0)
        else {
            return false;
        };
        // The largest number is for ever.
        course.bounces -= u16::from(course.bounces < u16::MAX);
        let (bounciness, projectile) = (course.bounciness, &mut *self.projectile);
        let fraction = (wall.distance / from.distance(to).max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        let leg = now.min(projectile.ends_at) - projectile.swept_until;
        let then =
            projectile.swept_until + Span::from_secs(leg.as_secs().max(0.0) * f64::from(fraction));
        let incoming = projectile.velocity(then);
        let mut velocity =
            (incoming - wall.normal * (2.0 * incoming.dot(wall.normal).min(0.0))) * bounciness;
        let position = clear_of(wall, from.lerp(to, fraction), projectile.radius);
        let settles =
            wall.normal.y >= FLOOR_NORMAL && velocity.length() < projectile.gravity * SETTLING_TIME;
        if settles || !velocity.is_finite() {
            velocity = Vector::ZERO;
        }
        projectile.restart(then, position, velocity);
        if settles {
            projectile.gravity = 0.0;
        }
        let hit = Hit {
            actor: None,
            ..*wall
        };
        self.note(ContactKind::Bounce, hit, Vec::new());
        true
    }

    fn impact(&mut self, hit: Hit) {
        let mut victims: Vec<_> = hit.actor.map(|_| hit).into_iter().collect();
        if self.projectile.splash > 0.0 {
            // Whoever it hits is at the centre of the blast.
            victims.iter_mut().for_each(|it| it.distance = 0.0);
            let caught = self.scan.overlap(hit.point, self.projectile.splash);
            victims.extend(caught.into_iter().filter(|other| {
                other.actor != hit.actor
                    && self.scan.accepts(&self.def.filter, other)
                    && self.scan.can_see(hit.point, other)
            }));
        }
        self.note(ContactKind::Impact, hit, victims);
    }

    fn note(&mut self, kind: ContactKind, hit: Hit, victims: Vec<Hit>) {
        let number = self.projectile.course.as_deref_mut().map_or(0, |course| {
            let next = course.contacts.wrapping_add(1);
            std::mem::replace(&mut course.contacts, next)
        });
        if hit.is_finite() {
            self.contacts.push(Contact {
                kind,
                hit,
                victims,
                number,
            });
        }
    }
}

impl Projectile {
    fn flown_to(&self, position: Vector) -> f32 {
        let earlier = self.course.as_ref().map_or(0.0, |course| course.flown);
        earlier + self.origin.distance(position)
    }

    /// Starts a new arc. Only one that has a course can.
    fn restart(&mut self, since: Time, origin: Vector, velocity: Vector) {
        let flown = self.flown_to(origin);
        let is_finite = origin.is_finite() && velocity.is_finite() && flown.is_finite();
        if let Some(course) = self.course.as_deref_mut().filter(|_| is_finite) {
            (course.since, course.flown) = (since, flown);
            (self.origin, self.velocity) = (origin, velocity);
        }
        self.swept_until = since;
    }
}

/// Moves a sphere that touches a surface off it, by more than rounding could take back.
pub(crate) fn clear_of(surface: &Hit, centre: Vector, radius: f32) -> Vector {
    centre + surface.normal * (radius * 0.01 + centre.length().max(1.0) * 1e-5)
}

/// Turns one direction toward another, by `radians` at most.
fn turned_toward(ahead: Vector, wanted: Vector, radians: f32) -> Vector {
    let cos = ahead.dot(wanted).clamp(-1.0, 1.0);
    if libm::acosf(cos) <= radians {
        return wanted;
    }
    let aside = (wanted - ahead * cos).direction();
    // A target that is straight behind it is as near to the right as to any side.
    let aside = aside.unwrap_or_else(|| crate::space::Axes::along(ahead).right);
    let (sin, cos) = libm::sincosf(radians);
    ahead * cos + aside * sin
}
