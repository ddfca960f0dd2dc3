//! Choosing an enemy, and keeping an eye on it.

use super::Thought;
use crate::ai::Enemy;
use crate::formula::Formula;
use crate::{AbilitySystem, ActorId, Hit, Vector};

impl Thought<'_> {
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

    pub fn mind_provoker(&mut self, provoker: ActorId) {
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
    pub(super) fn review_enemy(&mut self, can_walk: bool) {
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

    pub(super) fn enemy_in_sight(&self) -> Option<Hit> {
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
    pub(super) fn track_enemy(&mut self, with_care: bool) {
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
}
