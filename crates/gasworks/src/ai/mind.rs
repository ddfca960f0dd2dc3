//! A monster that chooses an enemy, chases it and fights, as its archetype's `mind` says.

use std::f32::consts::TAU;

use serde::{Deserialize, Serialize};

use super::senses::Eyes;
use super::{Census, Journey, MindDef, Navigator, Tactic, Walker};
use crate::formula::{Formula, Scope};
use crate::level::{Agent, NavMeshes};
use crate::roll::Dice;
use crate::runtime::Operation;
use crate::space::{first_wall, right_of};
use crate::{
    AbilityId, AbilitySystem, ActorId, ArchetypeId, Cause, Content, Context, Controls, Hit, Host,
    InputId, Mover, Payload, Runtime, Span, Sweep, Vector,
};

/// It strolls at this part of its speed, and sets off again after about so many seconds.
const STROLLING_PACE: f32 = 0.4;
const REST: f32 = 3.0;

/// What a monster has in mind. Only the authority has it. Times are seconds from now.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mind {
    /// Where it first stood. `None` until its first thought.
    pub(crate) home: Option<Vector>,
    /// The way that it first looked, which it looks again whenever it has nothing to do.
    pub(crate) watch: Option<Vector>,
    pub(crate) enemy: Option<Enemy>,
    /// It has been led too far, and minds nobody until it is home.
    pub(crate) is_returning: bool,
    pub(crate) stroll: Option<Vector>,
    pub(crate) next_thought: f32,
    pub(crate) holds_for: f32,
    pub(crate) navigator: Navigator,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Enemy {
    pub actor: ActorId,
    pub last_seen: Vector,
    /// For how long it has been out of sight.
    pub lost_for: f32,
}

/// What all minds share in one tick.
#[derive(Clone, Copy)]
pub struct Situation<'a> {
    /// Who is where.
    pub census: &'a Census,
    /// Without them, monsters walk straight.
    pub nav_meshes: Option<&'a NavMeshes>,
    /// The length of the tick.
    pub step: Span,
}

/// What a mind wants done. The host gives the actor the controls, and then starts the ability.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Decision {
    /// Its buttons, movement and aim.
    pub controls: Controls,
    /// An ability that has no button, with its target.
    pub activation: Option<(AbilityId, Payload)>,
}

impl Mind {
    /// One for an actor of this archetype. `None` if that has no `mind`.
    pub fn new(content: &Content, archetype: ArchetypeId) -> Option<Self> {
        content
            .0
            .archetypes
            .get(archetype)?
            .mind
            .as_ref()
            .map(|_| Self::default())
    }

    /// Whom it is after.
    pub fn enemy(&self) -> Option<ActorId> {
        Some(self.enemy?.actor)
    }

    /// Sets the place that it strolls around and is leashed to. At first that is where it stands.
    pub fn set_home(&mut self, place: Vector) {
        self.home = Some(place);
    }

    /// Sends it after an actor, unless it has an enemy already.
    pub fn alert(&mut self, actor: ActorId, place: Vector) {
        if !self.is_returning {
            self.enemy.get_or_insert(Enemy {
                actor,
                last_seen: place,
                lost_for: f32::MIN_POSITIVE,
            });
        }
    }
}

impl Runtime {
    /// Runs an actor's mind for one tick. Without a `mover` it stands and turns, as a turret does.
    /// `None` if it has no body, or its archetype no mind.
    pub fn think(
        &mut self,
        host: &dyn Host,
        actor: ActorId,
        (mind, mover): (&mut Mind, Option<&Mover>),
        situation: Situation,
    ) -> Option<Decision> {
        let provoker = self.take_provocation(actor);
        let eyes = Eyes::of(self, host, actor)?;
        let def = self
            .content()
            .0
            .archetype(eyes.actor.archetype())
            .mind
            .as_deref()?;
        let decision = Decision {
            controls: *eyes.actor.controls(),
            activation: None,
        };
        if !eyes.actor.has_avatar() {
            *mind = Mind {
                home: mind.home,
                watch: mind.watch,
                ..Mind::default()
            };
            return Some(Decision {
                controls: decision.controls.neutral(),
                ..decision
            });
        }
        let mut thought = Thought {
            runtime: self,
            host,
            eyes,
            def,
            mind,
            situation,
            decision,
        };
        if let Some(provoker) = provoker {
            thought.mind_provoker(provoker);
        }
        thought.run(mover);
        Some(thought.decision)
    }
}

impl Operation<'_> {
    /// A monster turns on whoever attacks it, from wherever that is.
    #[cold]
    pub(crate) fn note_provocation(&mut self, source: Option<ActorId>) {
        let has_mind = self.content.archetype(self.actor.archetype).mind.is_some();
        let is_enemy = |it: &AbilitySystem| it.team.is_none() || it.team != self.actor.team;
        if let Some(source) = source.filter(|&it| {
            has_mind
                && self.work.authority
                && self.host.actor(it).is_some_and(is_enemy)
                && it != self.actor.id
        }) {
            self.work.provocations.insert(self.actor.id, source);
        }
    }
}

struct Thought<'a> {
    runtime: &'a Runtime,
    host: &'a dyn Host,
    eyes: Eyes<'a>,
    def: &'a MindDef,
    mind: &'a mut Mind,
    situation: Situation<'a>,
    decision: Decision,
}

impl Thought<'_> {
    fn run(&mut self, mover: Option<&Mover>) {
        let (seconds, id) = (self.situation.step.as_secs() as f32, self.eyes.actor.id());
        if self.mind.home.is_none() {
            self.mind.home = Some(self.eyes.body.position);
            self.mind.watch = Some(self.decision.controls.aim());
            // A crowd that appears at once takes turns, and so costs the same on every tick.
            self.mind.next_thought = self.def.think_every * (id.index() % 16) as f32 / 16.0;
        }
        if let Some(master) = self
            .eyes
            .actor
            .master()
            .and_then(|it| self.eyes.scan.body(it))
        {
            self.mind.home = Some(master.position);
        }
        self.let_go(seconds);
        self.mind.next_thought -= seconds;
        let is_due = self.mind.next_thought <= 0.0;
        if is_due {
            self.mind.next_thought = (self.mind.next_thought + self.def.think_every).max(0.0);
            self.review_enemy(mover.is_some());
        }
        self.track_enemy(is_due || self.is_busy());
        if is_due && !self.is_busy() {
            self.choose_ability();
        }
        if let Some(mover) = mover {
            self.walk(
                &Walker::new(
                    self.runtime.content(),
                    self.eyes.actor,
                    &self.eyes.body,
                    mover,
                ),
                is_due,
            );
        }
    }

    fn number(&self, formula: &Formula) -> f32 {
        self.eyes.actor.evaluate(&self.runtime.content().0, formula) as f32
    }

    /// The same in each run of a seeded game, and unknown to clients.
    fn cause(&self) -> Cause {
        self.runtime.secret_cause(self.eyes.actor.id())
    }

    fn evaluate(&self, formula: &Formula, target: Option<&Hit>) -> f64 {
        let (actor, cause) = (self.eyes.actor, self.cause());
        let (scope, mut dice) = (
            Scope {
                target,
                ..Scope::new(actor.level().into(), cause)
            },
            Dice::new(cause.to_bits()),
        );
        let alone = Context::alone(&self.runtime.content().0, actor, &scope);
        Context {
            host: Some(self.host),
            dice: Some(&mut dice),
            now: self.runtime.now(),
            ..alone
        }
        .evaluate(formula)
    }

    /// Without teams everybody is an enemy, but never a summon's master, nor another of its summons.
    fn minds(&self, other: ActorId) -> bool {
        let household = |actor: &AbilitySystem| actor.master().unwrap_or(actor.id());
        self.host
            .actor(other)
            .is_some_and(|it| household(it) != household(self.eyes.actor))
            && self
                .eyes
                .scan
                .accepts(&self.def.enemies, &Hit::nowhere(other))
    }

    fn mind_provoker(&mut self, provoker: ActorId) {
        if let Some(body) = self
            .eyes
            .scan
            .body(provoker)
            .filter(|_| self.minds(provoker))
        {
            self.mind.enemy.take_if(|it| it.lost_for > 0.0);
            self.mind.alert(provoker, body.position);
        }
    }

    fn hit_on(&self, other: ActorId) -> Option<Hit> {
        Some(self.eyes.hit_on(other, &self.eyes.scan.body(other)?))
    }

    /// Keeps its enemy, gives it up, or finds one.
    fn review_enemy(&mut self, can_walk: bool) {
        let here = self.eyes.body.position;
        let is_past = |limit: &Option<Formula>, place: Vector| {
            limit
                .as_ref()
                .is_some_and(|it| here.distance(place) > self.number(it))
        };
        let is_led_astray = can_walk
            && self.mind.enemy.is_some()
            && self
                .mind
                .home
                .is_some_and(|home| is_past(&self.def.leash, home));
        let kept = self
            .mind
            .enemy
            .filter(|it| self.minds(it.actor) && !is_past(&self.def.chase, it.last_seen));
        let kept = kept.map(|it| match self.eyes.notices(it.actor, 360.0) {
            true => Enemy {
                lost_for: 0.0,
                ..it
            },
            false => Enemy {
                lost_for: it.lost_for
                    + self
                        .def
                        .think_every
                        .max(self.situation.step.as_secs() as f32),
                ..it
            },
        });
        self.mind.is_returning |= is_led_astray;
        self.mind.enemy =
            kept.filter(|it| it.lost_for <= self.def.memory && !self.mind.is_returning);
        let seen = self.enemy_in_sight();
        if !self.mind.is_returning
            && (seen.is_none() || self.def.highest.is_some())
            && let Some(Hit {
                actor: Some(actor),
                point,
                ..
            }) = self.best_enemy(seen)
        {
            self.mind.enemy = Some(Enemy {
                actor,
                last_seen: point,
                lost_for: 0.0,
            });
        }
    }

    fn enemy_in_sight(&self) -> Option<Hit> {
        self.hit_on(self.mind.enemy.filter(|it| it.lost_for == 0.0)?.actor)
    }

    /// Of those that rank the same, the `present` one stays, and otherwise the nearest is taken.
    fn best_enemy(&self, present: Option<Hit>) -> Option<Hit> {
        let range = self.number(&self.def.sight).min(
            self.def
                .chase
                .as_ref()
                .map_or(f32::MAX, |it| self.number(it)),
        );
        let near =
            self.situation
                .census
                .enemies_within(self.eyes.actor, self.eyes.body.position, range);
        let noticed = near
            .into_iter()
            .filter(|&it| self.minds(it) && self.eyes.notices(it, self.def.view));
        let mut candidates = present
            .into_iter()
            .chain(noticed.filter_map(|it| self.hit_on(it)));
        let Some(highest) = &self.def.highest else {
            return candidates.next();
        };
        let ranked = candidates.map(|hit| (self.evaluate(highest, Some(&hit)), hit));
        Some(
            ranked
                .reduce(|best, next| if next.0 > best.0 { next } else { best })?
                .1,
        )
    }

    /// Looking for the part of it that shows takes a ray or two, so that is done only `with_care`.
    fn track_enemy(&mut self, with_care: bool) {
        let seen = self.enemy_in_sight();
        self.decision
            .controls
            .set_clicked(seen.and_then(|it| it.actor));
        if let Some((enemy, seen)) = self.mind.enemy.as_mut().zip(seen) {
            enemy.last_seen = seen.point;
            let body = self.eyes.scan.body(enemy.actor).filter(|_| with_care);
            let point = body.and_then(|body| self.eyes.visible_point(enemy.actor, &body));
            self.decision
                .controls
                .set_aim(point.unwrap_or(seen.point) - self.eyes.place);
        } else if let Some(watch) = self
            .mind
            .watch
            .filter(|_| self.mind.enemy.is_none() && self.def.roam == 0.0)
        {
            self.decision.controls.set_aim(watch);
        }
    }

    fn input_of(&self, tactic: &Tactic) -> Option<InputId> {
        let mut granted = self.eyes.actor.abilities().iter();
        granted.find(|it| it.ability() == tactic.ability)?.input()
    }

    fn let_go(&mut self, seconds: f32) {
        self.mind.holds_for = (self.mind.holds_for - seconds).max(0.0);
        for tactic in self
            .def
            .tactics
            .iter()
            .filter(|_| self.mind.holds_for == 0.0)
        {
            if let Some(input) = self.input_of(tactic) {
                self.decision.controls.release(input);
            }
        }
    }

    fn is_busy(&self) -> bool {
        let mut tactics = self.def.tactics.iter();
        tactics.any(|it| it.stands_still && self.eyes.actor.is_running(it.ability))
    }

    fn choose_ability(&mut self) {
        let (enemy, actor) = (self.enemy_in_sight(), self.eyes.actor);
        let is_in_range = |tactic: &Tactic| {
            enemy.is_some_and(|it| {
                tactic
                    .range
                    .as_ref()
                    .is_none_or(|range| it.distance <= self.number(range))
            })
        };
        let chosen = self.def.tactics.iter().find(|tactic| {
            (!tactic.needs_enemy || is_in_range(tactic))
                && !actor.is_running(tactic.ability)
                && actor
                    .can_activate(self.runtime.content(), tactic.ability, self.runtime.now())
                    .is_ok()
                && tactic
                    .when
                    .as_ref()
                    .is_none_or(|when| self.evaluate(when, enemy.as_ref()) != 0.0)
        });
        let Some(tactic) = chosen else { return };
        match self.input_of(tactic) {
            Some(input) => {
                self.decision.controls.press(input);
                self.mind.holds_for = self.mind.holds_for.max(tactic.hold);
            }
            None => {
                let target = enemy.and_then(|it| it.actor);
                self.decision.activation = Some((
                    tactic.ability,
                    target
                        .into_iter()
                        .fold(Payload::default(), Payload::with_target),
                ));
            }
        }
    }

    /// Where to go, how near, and at which part of its speed.
    fn goal(&mut self, may_set_off: bool) -> Option<(Vector, f32, f32)> {
        let (body, home) = (self.eyes.body, self.mind.home?);
        if let Some(enemy) = self.mind.enemy {
            self.mind.stroll = None;
            let touching =
                body.radius + self.eyes.scan.body(enemy.actor).map_or(0.0, |it| it.radius);
            let stop_at = self.def.stop_at.as_ref().filter(|_| enemy.lost_for == 0.0);
            // A walker measures from the side, and `stop_at` from centre to centre.
            let (reach, rise) = (
                stop_at.map_or(0.0, |it| self.number(it)),
                enemy.last_seen.y - body.position.y,
            );
            let level_reach = (reach * reach - rise * rise).max(0.0).sqrt();
            let least = stop_at.map_or(1.1 * touching, |_| reach.min(touching));
            return Some((enemy.last_seen, level_reach.max(least), 1.0));
        }
        // Room for others that have the same home.
        let at_home = self.def.roam + 4.0 * body.radius;
        if self.mind.is_returning || (home - body.position).flattened().length() > at_home {
            return Some((home, at_home / 2.0, 1.0));
        }
        let roll = |number| (self.cause().then(number).to_bits() >> 40) as f32 / (1 << 24) as f32;
        if may_set_off
            && self.def.roam > 0.0
            && self.mind.stroll.is_none()
            && roll(0) * REST < self.def.think_every.max(0.01)
        {
            let (sin, cos) = libm::sincosf(roll(1) * TAU);
            self.mind.stroll =
                Some(home + Vector::new(cos, 0.0, sin) * (roll(2).sqrt() * self.def.roam));
        }
        Some((self.mind.stroll?, 2.0 * body.radius, STROLLING_PACE))
    }

    fn walk(&mut self, walker: &Walker, is_due: bool) {
        let mut way = Vector::ZERO;
        if self.is_busy() {
            return self.decision.controls.set_movement(way);
        }
        if let Some((goal, within, pace)) = self.goal(is_due) {
            let (
                Situation {
                    nav_meshes, step, ..
                },
                controls,
            ) = (self.situation, &mut self.decision.controls);
            if self
                .mind
                .navigator
                .steer(walker, (goal, within), nav_meshes, step, controls)
                != Journey::Underway
            {
                (self.mind.is_returning, self.mind.stroll) = (false, None);
            }
            way = controls.movement() * pace;
            if controls.clicked().is_none() {
                controls.set_aim(way);
            }
        }
        let apart = self
            .situation
            .census
            .separation(self.eyes.actor, &self.eyes.body);
        let swerve = apart + aside(way, apart);
        let is_safe = swerve
            .direction()
            .is_none_or(|side| self.has_ground_toward(walker, side));
        self.decision
            .controls
            .set_movement(if is_safe { way + swerve } else { way });
    }

    /// A path keeps away from ledges, and making room for others must too.
    fn has_ground_toward(&self, walker: &Walker, side: Vector) -> bool {
        let (centre, Agent { radius, step, .. }) = (self.eyes.body.position, walker.agent);
        let from = centre + side * (1.5 * radius);
        let to = Vector {
            y: walker.feet.y - step - 2.0 * radius,
            ..from
        };
        !walker.has_gravity || first_wall(self.host.space(), &Sweep::new(from, to, 0.0)).is_some()
    }
}

/// One that walks into the back of another steps round it, so that a pack surrounds its prey.
fn aside(way: Vector, apart: Vector) -> Vector {
    let right = right_of(way);
    let blocked = (-way.dot(apart)).clamp(0.0, 1.0);
    right * (blocked * if right.dot(apart) < 0.0 { -1.0 } else { 1.0 })
}
