//! Launching projectiles.

use super::aiming::{Ray, tilted, turned};
use super::run::At;
use super::step::{Place, Recipient};
use super::walk::Flow;
use super::{Aspect, Scatter, SpawnStep};
use crate::formula::{Formula, Scope};
use crate::number::floor;
use crate::projectile::{Course, Homing, Launch, ProjectileDef};
use crate::runtime::{MAX_PROJECTILES, Operation};
use crate::time::{FineTime, timer_length};
use crate::{Cause, Projectile, ProjectileId, Span, Spawned, Spec, Tag};

/// A step that awaits a flight goes on this long after its lifetime, should the host have dropped it.
const LONGEST_WAIT_FOR_HOST: Span = Span::per_tick(4);

/// The keys of a `spawn` step that are only for projectiles.
#[derive(Debug, Default)]
pub(crate) struct LaunchOptions {
    /// In degrees.
    pub turn: Formula,
    pub tilt: Formula,
    pub scatter: Scatter,
    /// The step waits for the first impact or the end of the flight, and takes that as its targets.
    pub awaits: bool,
}

impl Operation<'_> {
    pub(super) fn launch_step(
        &mut self,
        at: At,
        step: &SpawnStep,
        kind: ProjectileId,
    ) -> Option<Flow> {
        let mut flow = Flow::Finish;
        if let Some(ray) = self.aim(at, step.aiming) {
            let ahead = turned(ray.direction, self.measure(at, &step.launch.turn)?);
            let ahead = tilted(ahead, self.measure(at, &step.launch.tilt)?);
            let muzzle = self.offset(ray, self.content.projectiles[kind].muzzle);
            for (direction, pellet) in self
                .scatter(at, &step.launch.scatter, ahead)?
                .into_iter()
                .zip(0..)
            {
                let projectile = self.make_projectile(
                    at,
                    step,
                    kind,
                    Ray {
                        from: muzzle,
                        direction,
                    },
                    pellet,
                )?;
                if step.launch.awaits && pellet == 0 {
                    flow = self.sleep(
                        at,
                        FineTime::from(projectile.ends_at).shifted(LONGEST_WAIT_FOR_HOST),
                    );
                }
                self.host.spawn(Spawned::Projectile(projectile));
            }
        }
        if step.launch.awaits {
            self.actor.run_mut(at.run)?.targets.clear();
        }
        Some(flow)
    }

    fn make_projectile(
        &mut self,
        at: At,
        step: &SpawnStep,
        kind: ProjectileId,
        mut ray: Ray,
        pellet: u64,
    ) -> Option<Projectile> {
        let count = self.host.population().projectiles;
        self.require_room(
            count,
            MAX_PROJECTILES,
            "projectiles: there may be 100,000 at once",
        )?;
        let of_pellet = |cause: Cause| {
            if pellet == 0 {
                cause
            } else {
                cause.then(pellet)
            }
        };
        let (def, mut scope) = (&self.content.projectiles[kind], self.actor.scope(at));
        scope.cause = of_pellet(scope.cause);
        let (level, values) = self.evaluate_settings(&step.settings, &scope)?;
        let own_scope = Scope { level, ..scope };
        let mut own = |formula: &Formula| self.evaluate_finite(formula, &own_scope);
        let (speed, gravity, radius, splash) = (
            own(&def.speed)?,
            own(&def.gravity)?,
            own(&def.radius)?.max(0.0) as f32,
            own(&def.splash)?,
        );
        let lifetime = timer_length(own(&def.lifetime)?).unwrap_or(0.0);
        // Or it would strike the surface that it is launched from.
        if let Some(impact) = self.impact(at).filter(|_| step.aiming.at == Place::Impact) {
            ray.from =
                crate::projectile::clear_of(&impact, ray.from + impact.normal * radius, radius);
        }
        let mut specs = self.specs_with(at, &def.on_hit, level, &values, &scope);
        let mut secret_specs = self.secret_specs(at, step, &def.on_hit, &scope)?;
        specs
            .iter_mut()
            .chain(&mut secret_specs)
            .for_each(|spec| self.actor.pass_credit(spec));
        let course = match def.is_plain() && !step.launch.awaits {
            true => None,
            false => Some(Box::new(self.plan_course(at, def, &own_scope, values)?)),
        };
        Some(Projectile {
            id: of_pellet(at.cursor),
            kind,
            shooter: self.actor.id,
            team: self.actor.team,
            origin: ray.from,
            velocity: ray.direction * speed as f32,
            gravity: gravity as f32,
            radius,
            splash: if splash > 0.0 {
                self.altered(at, Aspect::Radius, splash)
            } else {
                splash
            } as f32,
            launched_at: self.now,
            ends_at: self.deadline_in(lifetime).time(),
            swept_until: self.now,
            specs,
            secret_specs,
            course,
        })
    }

    fn plan_course(
        &mut self,
        at: At,
        def: &ProjectileDef,
        scope: &Scope,
        caller_values: Vec<(Tag, f64)>,
    ) -> Option<Course> {
        let target = self
            .recipients(at, Recipient::Targets)
            .first()
            .map(|it| it.0);
        let mut own = |formula: &Formula| self.evaluate_finite(formula, scope);
        let homing = match &def.homing {
            Some(Homing::Limited(turn_rate)) => Some(own(turn_rate)?.max(0.0) as f32),
            Some(Homing::Perfect) | None => None,
        };
        Some(Course {
            pierces: floor(own(&def.pierce)?) as u16,
            bounces: floor(own(&def.bounces)?) as u16,
            bounciness: own(&def.bounciness)?.max(0.0) as f32,
            since: self.now,
            flown: 0.0,
            target,
            turn_rate: homing,
            struck: Vec::new(),
            contacts: 0,
            launch: Launch {
                cast: self.actor.run(at.run)?.cast(),
                level: scope.level,
                caller_values,
            },
        })
    }

    /// A projectile's specs with the step's `level` and `set` rolled again in secret. There are none
    /// unless rolls are guarded and those roll.
    fn secret_specs(
        &mut self,
        at: At,
        step: &SpawnStep,
        effects: &[crate::EffectId],
        scope: &Scope,
    ) -> Option<Vec<Spec>> {
        let settings = &step.settings;
        let values = settings.set.iter().map(|(_, value)| value);
        let mut formulas = values.chain(&settings.level);
        if self.work.dice.is_guarded() && formulas.any(|formula| formula.expr.may_roll()) {
            self.with_secrecy(true, |op| op.make_specs(at, effects, settings, scope))
        } else {
            Some(Vec::new())
        }
    }
}
