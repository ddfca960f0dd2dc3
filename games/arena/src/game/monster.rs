//! Monsters. A monster's abilities are on its pawn, and go when it dies.

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_gasworks::gasworks::Time;
use bevy_gasworks::prelude::*;
use serde::Deserialize;

use super::rules::{Amount, Move, MoveTable};
use super::steering::{around_walls, in_sight};
use super::{DUNGEON, Dice, Layout, Rules, RulesError};

#[derive(Clone, Deref)]
pub(super) struct MonsterRules {
    #[deref]
    table: MonsterTable,
    attack: Move,
    pub respawn_after: Span,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct MonsterTable {
    respawn_after: Amount,
    think_every: Amount,
    sight: Amount,
    closes_to: Amount,
    attack: MoveTable,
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
#[derive(Component, Clone, Copy)]
pub struct Monster {
    /// Spreads the thoughts of a crowd over the ticks.
    number: usize,
    lair: Vec3,
    strolls_to: Vec3,
}

/// A slain monster, which comes back at its lair. Travel sweeps it away.
#[derive(Component)]
pub(super) struct Grave {
    until: Time,
    archetype: ArchetypeId,
    team: Option<Team>,
    level: u16,
    body: Body,
    monster: Monster,
}

/// Gives legs and a mind to each actor that the map places. The dungeon's have theirs from content.
pub(super) fn awaken(
    add: On<Add, Placed>,
    (bodies, map): (Query<&Body, With<Actor>>, Res<CurrentMap>),
    (rules, mut awoken): (Res<Rules>, Local<usize>),
    mut commands: Commands,
) {
    if let Ok(&Body { position, .. }) = bodies.get(add.entity)
        && map.mode() != Some(DUNGEON)
    {
        *awoken += 1;
        let monster = Monster {
            number: *awoken,
            lair: position,
            strolls_to: position,
        };
        commands
            .entity(add.entity)
            .insert((monster, Mover::new(rules.speed)));
    }
}

pub(super) fn bury(
    mut events: MessageReader<ActorEvent>,
    monsters: Query<(Entity, &Monster, &Body)>,
    (actors, rules, clock): (Actors, Res<Rules>, Res<Clock>),
    mut commands: Commands,
) {
    let deaths = events
        .read()
        .filter(|event| matches!(event.kind, EventKind::Died { .. }));
    for (entity, &monster, body) in monsters.iter_many(deaths.filter_map(|it| it.entity)) {
        commands.entity(entity).try_despawn();
        if let Some(actor) = actors.get(entity)
            && let Some(archetype) = actor.archetype()
        {
            commands.spawn(Grave {
                until: clock.now() + rules.monsters.respawn_after,
                archetype,
                team: actor.team(),
                level: actor.level(),
                body: Body::new(monster.lair, body.radius),
                monster,
            });
        }
    }
}

pub(super) fn translate_graves(
    change: On<ContentChanged>,
    mut graves: Query<(Entity, &mut Grave)>,
    mut commands: Commands,
) {
    for (entity, mut grave) in &mut graves {
        match change.translate(grave.archetype) {
            Some(archetype) => grave.archetype = archetype,
            None => commands.entity(entity).despawn(),
        }
    }
}

pub(super) fn raise(
    graves: Query<(Entity, &Grave)>,
    (rules, clock): (Res<Rules>, Res<Clock>),
    mut commands: Commands,
) {
    for (entity, grave) in graves
        .iter()
        .filter(|(_, grave)| grave.until <= clock.now())
    {
        commands.entity(entity).despawn();
        let actor = Actor::new(grave.archetype).with_level(grave.level);
        commands.spawn((
            grave.team.into_iter().fold(actor, Actor::with_team),
            grave.body,
            grave.monster,
            Mover::new(rules.speed),
        ));
    }
}

pub(super) fn think(
    mut monsters: Query<(&mut Monster, &Body, &mut ActorInput)>,
    (pawns, game): (Query<&Body, With<AvatarOf>>, Single<&GameState>),
    (rules, clock, scenery): (Res<Rules>, Res<Clock>, Res<Scenery>),
    (layout, mut dice): (Res<Layout>, ResMut<Dice>),
) {
    // Players who cannot move are left alone.
    let prey = pawns.iter().filter(|_| !game.is_cinematic());
    let prey: Vec<_> = prey.map(|pawn| pawn.position).collect();
    let mind = &rules.monsters;
    // They take turns, so that a crowd costs the same on every tick.
    let interval = mind.think_every.ticks(&clock) as usize;
    let turn = clock.tick().0 as usize % interval;
    for (mut monster, body, mut input) in monsters
        .iter_mut()
        .filter(|(it, ..)| it.number % interval == turn)
    {
        let hunted = nearest_in_sight(&scenery, body.position, &prey, *mind.sight);
        let (goal, pace) = match hunted {
            Some(prey) => (prey, 1.0),
            None => (monster.stroll(body, mind, &layout, &mut dice), *mind.stroll),
        };
        let (offset, hand) = (
            goal - body.position,
            if monster.number % 2 == 0 { 1.0 } else { -1.0 },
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
    fn stroll(
        &mut self,
        body: &Body,
        mind: &MonsterRules,
        layout: &Layout,
        dice: &mut Dice,
    ) -> Vec3 {
        if body.position.distance(self.strolls_to) <= *mind.closes_to {
            let place = self.lair + Vec3::X.rotate_y(dice.f32() * TAU) * *mind.roams;
            let is_open = layout.is_open(place, body.radius);
            self.strolls_to = if is_open { place } else { self.lair };
        }
        self.strolls_to
    }
}
