//! A bot plays this machine's player. It sees what a person would, and writes [`LocalInput`].

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_gasworks::gasworks::AbilitySystem;
use bevy_gasworks::prelude::*;
use fastrand::Rng;
use serde::Deserialize;

use super::rules::{Amount, Skill, SkillTable};
use super::steering::{around_walls, in_sight};
use super::{Rules, RulesError};

#[derive(Clone, Deref)]
pub(super) struct BotRules {
    #[deref]
    table: BotTable,
    skills: Vec<Skill>,
    needs: Vec<Need>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct BotTable {
    think_every: Amount,
    keeps_distance: Amount,
    turns_every: Amount,
    aim_error: Amount,
    lead_speed: Amount,
    monster_distance: Amount,
    skills: Vec<SkillTable>,
    #[serde(default)]
    needs: Vec<Need<String, String>>,
}

/// When a bot goes for a potion.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Need<A = AttributeId, Z = ZoneId> {
    attribute: A,
    below: Amount,
    zone: Z,
}

impl BotRules {
    pub fn read(content: &Content) -> Result<Self, RulesError> {
        let table: BotTable = content.game("bots")?;
        let need = |need: &Need<String, String>| -> Result<Need, RulesError> {
            Ok(Need {
                attribute: content.find(&need.attribute)?,
                below: need.below,
                zone: content.find(&need.zone)?,
            })
        };
        Ok(Self {
            skills: table
                .skills
                .iter()
                .map(|skill| skill.resolve(content))
                .collect::<Result<_, _>>()?,
            needs: table.needs.iter().map(need).collect::<Result<_, _>>()?,
            table,
        })
    }
}

/// Insert this resource to have a bot play the [`LocalPlayer`].
#[derive(Resource)]
pub struct Bot {
    random: Rng,
    /// The way that it circles enemies and walls: 1 or -1.
    hand: f32,
    ticks_to_next_thought: u32,
}

impl Bot {
    /// A bot whose whims follow from `seed`.
    pub fn new(seed: u64) -> Self {
        Self {
            random: Rng::with_seed(seed),
            hand: 1.0,
            ticks_to_next_thought: 0,
        }
    }

    fn decide(
        &mut self,
        senses: &Senses,
        me: &AbilitySystem,
        body: &Body,
        controls: &mut Controls,
    ) {
        let rules = &senses.rules.bots;
        let enemy = senses.nearest_enemy(me, body.position);
        let exposed =
            enemy.filter(|enemy| in_sight(&senses.scenery, body.position, enemy.position));
        let way = match (senses.wanted_potion(me, body.position), exposed) {
            (Some(potion), _) => potion - body.position,
            (None, Some(enemy)) => self.circle(enemy.position - body.position, rules),
            (None, None) => enemy.map_or(Vec3::ZERO, |enemy| enemy.position) - body.position,
        };
        controls.set_movement(around_walls(&senses.scenery, body, way, self.hand).to_vector());
        if let Some(enemy) = exposed {
            controls.set_aim(self.aim(body, enemy, rules).to_vector());
        }
        let distance = exposed.map(|enemy| enemy.position.distance(body.position));
        for skill in &rules.skills {
            let ready = || {
                me.can_activate(&senses.rules.content, skill.ability, senses.clock.now())
                    .is_ok()
            };
            let wanted = distance.is_some_and(|distance| skill.range.contains(&distance));
            controls.set_held(skill.input, wanted && (skill.hold || ready()));
            if !skill.hold {
                controls.release(skill.input);
            }
        }
    }

    /// Sideways at its favourite distance, and more in or out the further it is from that.
    fn circle(&mut self, to_enemy: Vec3, rules: &BotRules) -> Vec3 {
        if self.random.f32() * *rules.turns_every < *rules.think_every {
            self.hand = -self.hand;
        }
        let (ahead, distance) = (to_enemy.normalize_or(Vec3::X), to_enemy.length());
        ahead * (distance - *rules.keeps_distance)
            + ahead.cross(Vec3::Y) * self.hand * *rules.keeps_distance / 2.0
    }

    fn aim(&mut self, body: &Body, enemy: &Body, rules: &BotRules) -> Vec3 {
        let offset = enemy.position - body.position;
        let flight = offset.length() / rules.lead_speed.max(1.0);
        let error = (self.random.f32() * 2.0 - 1.0) * rules.aim_error.to_radians();
        (offset + enemy.velocity * flight).rotate_y(error)
    }
}

#[derive(SystemParam)]
pub(super) struct Senses<'w, 's> {
    actors: Actors<'w, 's>,
    bodies: Query<'w, 's, &'static Body>,
    areas: Query<'w, 's, (&'static Area, &'static Body)>,
    scenery: Res<'w, Scenery>,
    rules: Res<'w, Rules>,
    clock: Res<'w, Clock>,
}

impl Senses<'_, '_> {
    fn living_body(&self, actor: &ActorRef) -> Option<&Body> {
        self.bodies
            .get(actor.avatar()?)
            .ok()
            .filter(|_| !actor.is_dead())
    }

    fn nearest_enemy(&self, me: &AbilitySystem, from: Vec3) -> Option<&Body> {
        let is_enemy =
            |it: &ActorRef| it.id() != me.id() && (it.team().is_none() || it.team() != me.team());
        let weighed = self.actors.iter().filter(is_enemy).filter_map(|enemy| {
            let is_player = enemy.archetype() == Some(self.rules.players.archetype);
            let weight = if is_player {
                1.0
            } else {
                *self.rules.bots.monster_distance
            };
            self.living_body(&enemy)
                .map(|body| (body.position.distance(from) * weight, body))
        });
        nearest(weighed)
    }

    fn wanted_potion(&self, me: &AbilitySystem, from: Vec3) -> Option<Vec3> {
        let is_pressing = |need: &&Need| {
            me.value(need.attribute)
                .is_some_and(|value| value < *need.below)
        };
        self.rules
            .bots
            .needs
            .iter()
            .filter(is_pressing)
            .find_map(|need| {
                let potions = self
                    .areas
                    .iter()
                    .filter(|(area, _)| area.active && area.kind == need.zone);
                nearest(potions.map(|(_, body)| (body.position.distance(from), body.position)))
            })
    }
}

fn nearest<T>(by_distance: impl Iterator<Item = (f32, T)>) -> Option<T> {
    by_distance
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, thing)| thing)
}

pub(super) fn play(
    mut bot: ResMut<Bot>,
    mut input: ResMut<LocalInput>,
    player: Single<Entity, With<LocalPlayer>>,
    senses: Senses,
) {
    if bot.ticks_to_next_thought == 0 {
        bot.ticks_to_next_thought = senses.rules.bots.think_every.ticks(&senses.clock);
        match senses
            .actors
            .get(*player)
            .and_then(|me| me.system().zip(senses.living_body(&me)))
        {
            Some((me, body)) => bot.decide(&senses, me, body, &mut input),
            None => input.0 = input.neutral(),
        }
    }
    bot.ticks_to_next_thought -= 1;
}

impl Rules {
    /// The abilities that bots start with one tap each, and their buttons.
    pub fn tapped_abilities(&self) -> impl Iterator<Item = (AbilityId, InputId)> {
        self.bots
            .skills
            .iter()
            .filter(|skill| !skill.hold)
            .map(|skill| (skill.ability, skill.input))
    }
}
