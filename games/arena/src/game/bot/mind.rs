//! How a bot decides, whether the server runs it or a client does.

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_gasworks::gasworks::ai::{Journey, Navigator};
use bevy_gasworks::prelude::*;
use fastrand::Rng;

use super::senses::{Enemy, Me, Senses};
use super::tactics::Tactics;
use crate::game::Point;
use crate::game::rules::Move;
use crate::game::steering::around_walls;
use gasworks_shell::matches::Skill;

/// A straight walk of this length is worth hurrying over.
const LONG_WALK: f32 = 7.0;

/// It has reached a place that is this near.
const ARRIVED: f32 = 0.8;

/// It keeps within this part of the point's radius.
const WELL_INSIDE: f32 = 0.8;

#[derive(Component)]
#[require(Plan)]
pub(in crate::game) struct Mind {
    random: Rng,
    skill: Skill,
    /// The way that it circles enemies and walls: 1 or -1.
    hand: f32,
    /// Whether it stays on a point that its team holds.
    guards: bool,
    /// Where on the point it is going.
    post: Option<Vec3>,
    /// For how many seconds it has had an enemy in its sights.
    watched_for: f32,
    ticks_to_next_thought: u32,
    navigator: Navigator,
}

/// What a bot does until its next thought.
#[derive(Component, Default)]
pub(super) struct Plan {
    /// 1 long, or zero.
    pub movement: Vec3,
    /// From the body to the place aimed at. Zero leaves the aim as it is.
    pub aim: Vec3,
    pub abilities: Vec<AbilityId>,
}

struct Course {
    way: Vec3,
    hurried: bool,
}

impl Mind {
    pub fn new(seed: u64, skill: Skill) -> Self {
        let mut random = Rng::with_seed(seed);
        Self {
            skill,
            hand: 1.0,
            guards: random.bool(),
            post: None,
            watched_for: 0.0,
            navigator: Navigator::default(),
            // So that bots take turns.
            ticks_to_next_thought: random.u32(..6),
            random,
        }
    }

    /// Call it on every tick. It gives a new plan whenever it is time for a thought.
    pub(super) fn think(&mut self, senses: &Senses, player: Entity) -> Option<Plan> {
        if let Some(left) = self.ticks_to_next_thought.checked_sub(1) {
            self.ticks_to_next_thought = left;
            return None;
        }
        self.ticks_to_next_thought = senses.rules.bots.think_every.ticks(&senses.clock) - 1;
        let plan = senses.me(player).map(|me| self.plan(senses, me));
        Some(plan.unwrap_or_default())
    }

    fn plan(&mut self, senses: &Senses, me: Me) -> Plan {
        let tactics = &senses.rules.bots;
        let enemy = senses.likeliest_enemy(me);
        let course = self.course(senses, me, enemy);
        let target = self.watch(enemy, tactics);
        let distance = target.map(|it| it.body.position.distance(me.body.position));
        let is_wanted = |it: &&Move| {
            (it.hurries && course.hurried) || distance.is_some_and(|far| it.range.contains(&far))
        };
        Plan {
            movement: course.way,
            aim: target.map_or(course.way, |it| self.aim(me.body, &it.body, tactics)),
            abilities: tactics
                .moves
                .iter()
                .filter(is_wanted)
                .map(|it| it.ability)
                .collect(),
        }
    }

    /// The enemy, once it has been in sight for long enough to react to.
    fn watch(&mut self, enemy: Option<Enemy>, tactics: &Tactics) -> Option<Enemy> {
        let exposed = enemy.filter(|enemy| enemy.exposed);
        let watched_before = self.watched_for;
        self.watched_for = exposed.map_or(0.0, |_| watched_before + *tactics.think_every);
        exposed.filter(|_| watched_before >= *tactics.talent(self.skill).reaction)
    }

    fn course(&mut self, senses: &Senses, me: Me, enemy: Option<Enemy>) -> Course {
        let alertness = *senses.rules.bots.talent(self.skill).alertness;
        if let Some(way) = senses
            .way_to_dodge(me)
            .filter(|_| self.random.f32() < alertness)
        {
            return Course { way, hurried: true };
        }
        let errand = senses
            .wanted_pickup(me)
            .or_else(|| self.post(senses, me))
            .and_then(|place| self.walk(senses, me, place));
        let fight = || match enemy? {
            Enemy {
                exposed: true,
                body,
            } => Some(self.circle(senses, me, body.position)),
            Enemy { body, .. } => self.walk(senses, me, body.position),
        };
        errand.or_else(fight).unwrap_or(Course {
            way: Vec3::ZERO,
            hurried: false,
        })
    }

    fn walk(&mut self, senses: &Senses, me: Me, goal: Vec3) -> Option<Course> {
        let (meshes, mut controls) = (senses.navigation.0.as_deref(), Controls::IDLE);
        let interval = senses.rules.bots.think_every.seconds();
        let journey = self.navigator.steer(
            &me.walker,
            (goal.to_vector(), 0.0),
            meshes,
            interval,
            &mut controls,
        );
        let next = self
            .navigator
            .route()
            .next()
            .filter(|_| journey == Journey::Underway)?;
        Some(Course {
            way: controls.movement().to_vec3().normalize_or_zero(),
            hurried: next.position.distance(me.walker.feet()) > LONG_WALK,
        })
    }

    /// Where to go on the point, if it should. It picks place after place, to be hard to hit.
    fn post(&mut self, senses: &Senses, me: Me) -> Option<Vec3> {
        let (point, _) = senses
            .point(me)
            .filter(|&(_, is_safe)| !is_safe || self.guards)?;
        let is_ahead = |post: &Vec3| post.distance(me.body.position) > ARRIVED;
        let is_open = |post: &Vec3| senses.layout.is_open(*post, me.body.radius);
        self.post = self.post.filter(is_ahead).or_else(|| {
            let places = std::iter::repeat_with(|| place_on(point, &mut self.random));
            places.take(10).find(is_open)
        });
        self.post
    }

    /// Sideways at its favourite distance, and more in or out the further it is from that.
    fn circle(&mut self, senses: &Senses, me: Me, enemy: Vec3) -> Course {
        let tactics = &senses.rules.bots;
        if self.random.f32() * *tactics.turns_every < *tactics.think_every {
            self.hand = -self.hand;
        }
        let to_enemy = enemy - me.body.position;
        let ahead = to_enemy.normalize_or(Vec3::X);
        let way = ahead * (to_enemy.length() - *tactics.keeps_distance)
            + ahead.cross(Vec3::Y) * self.hand * *tactics.keeps_distance / 2.0;
        Course {
            way: around_walls(&senses.scenery, me.body, way, self.hand),
            hurried: false,
        }
    }

    fn aim(&mut self, body: &Body, enemy: &Body, tactics: &Tactics) -> Vec3 {
        let (offset, talent) = (enemy.position - body.position, tactics.talent(self.skill));
        let flight = offset.length() / tactics.lead_speed.max(1.0);
        let error = (self.random.f32() * 2.0 - 1.0) * talent.aim_error.to_radians();
        (offset + enemy.velocity * flight * *talent.lead).rotate_y(error)
    }
}

fn place_on(point: Point, random: &mut Rng) -> Vec3 {
    let distance = random.f32().sqrt() * point.radius * WELL_INSIDE;
    point.at + Vec3::X.rotate_y(random.f32() * TAU) * distance
}
