//! Finding the ends of a path, and the patches between them.

use gasworks::level::{Leaps, Leg};
use glam::{Vec3, Vec3Swizzles};
use pathfinding::prelude::{astar, bfs_reach};

use super::{Exit, NavMesh, Spot};

/// How far from the walkable ground a path may start, in heights of the agent.
const MAX_START_DISTANCE: f32 = 4.0;

/// The detour that is worth making to avoid a link, in heights of the agent.
const JUMP_PENALTY: f32 = 2.0;
const DROP_PENALTY: f32 = 1.0;

/// The search adds up whole numbers, of which this many make a cell.
const COST_OF_A_CELL: f32 = 16.0;

/// A portal or a link stands for the place at which it ends.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Start,
    Portal(u32),
    Link(u32),
    Goal,
}

impl NavMesh {
    pub(super) fn ground_near(&self, point: Vec3) -> Option<Spot> {
        let near_enough = MAX_START_DISTANCE * self.grid.height + 2.0;
        [2.0 * self.grid.radius + 2.0, near_enough]
            .into_iter()
            .find_map(|reach| {
                let (spot, distance) = self.nearest(point, self.patches.near(point.xz(), reach))?;
                (distance <= reach).then_some(spot)
            })
    }

    /// Settling this first spares the search from trying every patch for a goal that is out of reach.
    pub(super) fn reachable_near(&self, point: Vec3, start: Spot, leaps: Leaps) -> Option<Spot> {
        let island_of = |patch: usize| self.patches.all[patch].island;
        let wanted = self.ground_near(point);
        let bridged = |&island: &usize| {
            let links = self.bridges[island].iter().map(|&it| &self.links[it]);
            links
                .filter(move |it| it.is_within(leaps, &self.grid))
                .map(move |it| island_of(it.to.patch))
        };
        if wanted.is_some_and(|it| island_of(it.patch) == island_of(start.patch)) {
            return wanted;
        }
        let mut is_reached = vec![false; self.patches.island_count];
        for island in bfs_reach(island_of(start.patch), bridged) {
            if wanted.is_some_and(|it| island_of(it.patch) == island) {
                return wanted;
            }
            is_reached[island] = true;
        }
        let reached = (0..self.patches.all.len()).filter(|&it| is_reached[island_of(it)]);
        Some(self.nearest(point, reached)?.0)
    }

    fn nearest(&self, point: Vec3, patches: impl Iterator<Item = usize>) -> Option<(Spot, f32)> {
        let spots = patches.map(|patch| {
            let floor = self.patches.all[patch].floor_near(point.xz());
            let offset = point - floor;
            // A pawn's centre or head belongs to the floor below it, even if a ledge is nearer.
            let within_body = offset.y.clamp(0.0, self.grid.height);
            let distance = offset.with_y(offset.y - 0.75 * within_body).length();
            (
                Spot {
                    patch,
                    point: floor,
                },
                distance,
            )
        });
        spots.min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// The exits that a short way takes.
    pub(super) fn search(&self, start: Spot, goal: Spot, leaps: Leaps) -> Option<Vec<Exit<'_>>> {
        let spot_of = |node: Node| match node {
            Node::Start => start,
            Node::Portal(index) => {
                let portal = &self.patches.portals[index as usize];
                Spot {
                    patch: portal.to,
                    point: portal.middle,
                }
            }
            Node::Link(index) => self.links[index as usize].to,
            Node::Goal => goal,
        };
        let successors = |&node: &Node| {
            let here = spot_of(node);
            let end =
                (here.patch == goal.patch).then(|| (Node::Goal, here.point.distance(goal.point)));
            self.exits(here, leaps)
                .chain(end)
                .map(|(node, length)| (node, cost(length) + 1))
        };
        let estimate = |&node: &Node| cost(spot_of(node).point.distance(goal.point));
        let (nodes, _) = astar(&Node::Start, successors, estimate, |&it| it == Node::Goal)?;
        let exits = nodes.into_iter().filter_map(|node| match node {
            Node::Portal(index) => Some(Exit::Portal(&self.patches.portals[index as usize])),
            Node::Link(index) => Some(Exit::Link(&self.links[index as usize])),
            Node::Start | Node::Goal => None,
        });
        Some(exits.collect())
    }

    /// Each with the length of the way from `here` to its end.
    fn exits(&self, here: Spot, leaps: Leaps) -> impl Iterator<Item = (Node, f32)> {
        let portals = self.patches.all[here.patch]
            .portals
            .clone()
            .map(move |index| {
                (
                    Node::Portal(index as u32),
                    here.point.distance(self.patches.portals[index].middle),
                )
            });
        let first = self.links.partition_point(|it| it.from.patch < here.patch);
        let links = (first as u32..)
            .zip(&self.links[first..])
            .take_while(move |(_, it)| it.from.patch == here.patch);
        let links = links
            .filter(move |(_, it)| it.is_within(leaps, &self.grid))
            .map(move |(index, link)| {
                let penalty = if link.leg == Leg::Jump {
                    JUMP_PENALTY
                } else {
                    DROP_PENALTY
                };
                let length =
                    here.point.distance(link.from.point) + link.from.point.distance(link.to.point);
                (Node::Link(index), length + penalty * self.grid.height)
            });
        portals.chain(links)
    }
}

fn cost(length: f32) -> u64 {
    (length * COST_OF_A_CELL) as u64
}
