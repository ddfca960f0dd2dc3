//! Who is where, sorted by team and by place.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use crate::{AbilitySystem, ActorId, Body, Grid, Team, Vector};

/// Walkers begin to keep apart at this many times the sum of their radii.
const ELBOW_ROOM: f32 = 1.25;

/// The living pawns at one tick. Make one for each tick, and share it among all the minds.
///
/// A search for enemies never looks at allies, so a horde costs no more for each monster than a few.
#[derive(Clone, Debug, Default)]
pub struct Census {
    pawns: Vec<(Option<Team>, Vector, Pawn)>,
    /// Sorted when a mind first asks, which on many ticks none does.
    teams: OnceLock<BTreeMap<Option<Team>, Grid<Pawn>>>,
    largest_radius: f32,
}

#[derive(Clone, Copy, Debug)]
struct Pawn {
    actor: ActorId,
    radius: f32,
}

impl Census {
    /// Of those among `pawns` that are alive.
    pub fn new<'a>(pawns: impl Iterator<Item = (&'a AbilitySystem, Body)>) -> Self {
        let mut census = Self::default();
        for (actor, body) in pawns.filter(|(actor, _)| actor.has_avatar()) {
            let pawn = Pawn {
                actor: actor.id(),
                radius: body.radius,
            };
            census.pawns.push((actor.team(), body.position, pawn));
            census.largest_radius = census.largest_radius.max(body.radius);
        }
        census
    }

    fn teams(&self) -> &BTreeMap<Option<Team>, Grid<Pawn>> {
        self.teams.get_or_init(|| {
            let mut teams = BTreeMap::<_, Vec<_>>::new();
            for &(team, position, pawn) in &self.pawns {
                teams.entry(team).or_default().push((position, pawn));
            }
            let teams = teams.into_iter();
            teams
                .map(|(team, pawns)| (team, Grid::new(pawns)))
                .collect()
        })
    }

    /// An actor without a team is everybody's enemy.
    fn enemies_of(&self, own: Option<Team>) -> impl Iterator<Item = &Grid<Pawn>> {
        let teams = self
            .teams()
            .iter()
            .filter(move |&(&team, _)| own.is_none() || team != own);
        teams.map(|(_, grid)| grid)
    }

    /// The enemy of `actor` that is nearest to a place, at any distance and through any wall.
    pub fn nearest_enemy(&self, actor: &AbilitySystem, place: Vector) -> Option<ActorId> {
        let nearest = self
            .enemies_of(actor.team())
            .filter_map(|grid| grid.nearest(place, |it| it.actor != actor.id()));
        Some(nearest.min_by(|a, b| a.0.total_cmp(&b.0))?.1.actor)
    }

    /// The enemies of `actor` whose centres are within `range` of a place, nearest first.
    pub fn enemies_within(&self, actor: &AbilitySystem, place: Vector, range: f32) -> Vec<ActorId> {
        let mut found = Vec::new();
        for grid in self.enemies_of(actor.team()) {
            grid.for_each_near([place; 2], range, |position, pawn| {
                let distance = position.distance(place);
                if distance <= range && pawn.actor != actor.id() {
                    found.push((distance, pawn.actor));
                }
            });
        }
        found.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        found.into_iter().map(|(_, actor)| actor).collect()
    }

    /// The way to steer so as to keep apart from the actor's own team. It is 1 long for each that it touches.
    pub fn separation(&self, actor: &AbilitySystem, body: &Body) -> Vector {
        let (Some(grid), id) = (self.teams().get(&actor.team()), actor.id()) else {
            return Vector::ZERO;
        };
        let mut pushes = smallvec::SmallVec::<[_; 8]>::new();
        grid.for_each_near(
            [body.position; 2],
            ELBOW_ROOM * (body.radius + self.largest_radius),
            |position, other| {
                let (offset, touching) = (body.position - position, body.radius + other.radius);
                let closeness = (ELBOW_ROOM - offset.length() / touching) / (ELBOW_ROOM - 1.0);
                if closeness > 0.0 && other.actor != id {
                    let away = offset
                        .flattened()
                        .direction()
                        .unwrap_or_else(|| id.way_apart_from(other.actor));
                    pushes.push((other.actor, away * closeness));
                }
            },
        );
        // A sum's rounding depends on its order.
        pushes.sort_unstable_by_key(|&(other, _)| other);
        pushes
            .into_iter()
            .fold(Vector::ZERO, |sum, (_, push)| sum + push)
    }
}
