//! Monsters. A monster's abilities are on its pawn, and go when it dies.

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_gasworks::gasworks::Time;
use bevy_gasworks::prelude::*;
use serde::Deserialize;

use super::rules::{Amount, Skill, SkillTable};
use super::steering::{around_walls, in_sight};
use super::{Dice, Rules, RulesError, fallen};

#[derive(Clone, Deref)]
pub(super) struct MonsterRules {
    #[deref]
    table: MonsterTable,
    attack: Skill,
    pub respawn_after: Span,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct MonsterTable {
    team: u8,
    radius: Amount,
    respawn_after: Amount,
    think_every: Amount,
    sight: Amount,
    closes_to: Amount,
    attack: SkillTable,
    roams: Amount,
    stroll: Amount,
}

impl MonsterRules {
    pub fn read(content: &Content) -> Result<Self, RulesError> {
        let table: MonsterTable = content.game("monsters")?;
        Ok(Self {
            attack: table.attack.resolve(content)?,
            respawn_after: table.respawn_after.seconds(),
            table,
        })
    }
}

/// A monster's mind. Only the authority has it.
#[derive(Component)]
pub struct Monster {
    /// Its place in the map's list of lairs.
    lair: usize,
    strolls_to: Vec3,
}

/// The state of each of the map's lairs.
#[derive(Resource, Default)]
pub(super) struct Lairs(Vec<Lair>);

#[derive(Clone, Copy)]
enum Lair {
    EmptyUntil(Time),
    Home(Entity),
}

pub(super) fn fill_lairs(
    mut lairs: ResMut<Lairs>,
    monsters: Query<(), With<Monster>>,
    (rules, clock): (Res<Rules>, Res<Clock>),
    mut commands: Commands,
) {
    lairs
        .0
        .resize(rules.map.lairs.len(), Lair::EmptyUntil(Time::ZERO));
    for (index, (lair, &(archetype, at))) in lairs.0.iter_mut().zip(&rules.map.lairs).enumerate() {
        match *lair {
            Lair::Home(monster) if !monsters.contains(monster) => {
                *lair = Lair::EmptyUntil(clock.now() + rules.monsters.respawn_after);
            }
            Lair::EmptyUntil(due) if due <= clock.now() => {
                let actor = Actor::new(archetype).team(Team(rules.monsters.team));
                let pawn = (
                    Body::new(at, *rules.monsters.radius),
                    Mover::new(rules.speed),
                );
                *lair = Lair::Home(
                    commands
                        .spawn((
                            actor,
                            pawn,
                            Monster {
                                lair: index,
                                strolls_to: at,
                            },
                        ))
                        .id(),
                );
            }
            _ => {}
        }
    }
}

pub(super) fn bury(
    mut events: MessageReader<ActorEvent>,
    monsters: Query<Entity, With<Monster>>,
    mut commands: Commands,
) {
    for monster in monsters.iter_many(events.read().filter_map(fallen)) {
        commands.entity(monster).try_despawn();
    }
}

pub(super) fn think(
    mut monsters: Query<(&mut Monster, &Body, &mut ActorInput)>,
    pawns: Query<&Body, With<AvatarOf>>,
    (rules, clock, scenery): (Res<Rules>, Res<Clock>, Res<Scenery>),
    mut dice: ResMut<Dice>,
) {
    let (mind, prey) = (
        &rules.monsters,
        pawns.iter().map(|pawn| pawn.position).collect::<Vec<_>>(),
    );
    // They take turns, so that a crowd costs the same on every tick.
    let interval = mind.think_every.ticks(&clock) as usize;
    let turn = clock.tick().0 as usize % interval;
    for (mut monster, body, mut input) in monsters
        .iter_mut()
        .filter(|(it, ..)| it.lair % interval == turn)
    {
        let hunted = nearest_in_sight(&scenery, body.position, &prey, *mind.sight);
        let (goal, pace) = match hunted {
            Some(prey) => (prey, 1.0),
            None => (monster.stroll(body, &rules, &mut dice), *mind.stroll),
        };
        let (offset, hand) = (
            goal - body.position,
            if monster.lair % 2 == 0 { 1.0 } else { -1.0 },
        );
        let way = if offset.length() > *mind.closes_to {
            around_walls(&scenery, body, offset, hand)
        } else {
            Vec3::ZERO
        };
        input.set_movement((way * pace).to_vector());
        input.set_aim(offset.to_vector());
        input.set_held(
            mind.attack.input,
            hunted.is_some() && mind.attack.range.contains(&offset.length()),
        );
        if !mind.attack.hold {
            input.release(mind.attack.input);
        }
    }
}

fn nearest_in_sight(scenery: &Scenery, from: Vec3, prey: &[Vec3], sight: f32) -> Option<Vec3> {
    let distance = |at: &Vec3| at.distance_squared(from);
    let seen = prey
        .iter()
        .copied()
        .filter(|at| distance(at) <= sight * sight && in_sight(scenery, from, *at));
    seen.min_by(|a, b| distance(a).total_cmp(&distance(b)))
}

impl Monster {
    /// Where it strolls to. It picks another place near its lair once it is there.
    fn stroll(&mut self, body: &Body, rules: &Rules, dice: &mut Dice) -> Vec3 {
        let arrived = body.position.distance(self.strolls_to) <= *rules.monsters.closes_to;
        if let Some(&(_, lair)) = rules.map.lairs.get(self.lair).filter(|_| arrived) {
            let place = lair + Vec3::X.rotate_y(dice.f32() * TAU) * *rules.monsters.roams;
            self.strolls_to = if rules.map.is_open(place, body.radius) {
                place
            } else {
                lair
            };
        }
        self.strolls_to
    }
}
