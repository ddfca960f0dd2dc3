//! The demo's map at another size, with a crowd scattered over it.

use std::fmt;

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use fastrand::Rng;

use crate::game::{Layout, Rules, RulesError};
use gasworks_shell::Sample;
use gasworks_shell::commands::Failure;

/// A crowd gets a larger floor, with this many square metres for each actor.
const ROOM_PER_ACTOR: f32 = 25.0;

/// The room that a scattered start or lair has to each side.
const CLEARANCE: f32 = 1.0;

/// Its `Display` is the file of its map.
pub struct Crowd {
    /// The length of each side of the floor.
    pub side: f32,
    /// One for each player.
    pub starts: Vec<Vec3>,
    pub lairs: Vec<Vec3>,
    walls: Vec<Rect>,
    pickups: Vec<(String, Vec3)>,
}

impl Crowd {
    pub const MAP: &str = "Crowd";

    pub fn new(
        rules: &Rules,
        players: usize,
        monsters: usize,
        random: &mut Rng,
    ) -> Result<Self, Failure> {
        let content = &rules.content;
        let map = content.map(content.find(Rules::DEMO_MAP).map_err(RulesError::from)?);
        let (map, small) = map
            .zip(rules.layout(Rules::DEMO_MAP))
            .ok_or(Failure::Unmeasured("the content lacks the demo's map"))?;
        let side = (((players + monsters) as f32) * ROOM_PER_ACTOR).sqrt();
        let side = side.max(small.floor.size().max_element());
        let scale = side / small.floor.size();
        let stretch = |it: &Rect| Rect::from_corners(it.min * scale, it.max * scale);
        let layout = Layout {
            floor: stretch(&small.floor),
            walls: small.walls.iter().map(stretch).collect(),
            point: None,
        };
        let pickups = map.zones().iter().map(|it| {
            let at = it.spot.position.to_vec3() * Vec3::new(scale.x, 1.0, scale.y);
            (content.name(it.zone).to_owned(), at)
        });
        Ok(Self {
            side,
            lairs: scatter(&layout, monsters, random)?,
            starts: scatter(&layout, players, random)?,
            walls: layout.walls,
            pickups: pickups.collect(),
        })
    }
}

fn scatter(layout: &Layout, count: usize, random: &mut Rng) -> Result<Vec<Vec3>, Failure> {
    let side = layout.floor.width();
    let anywhere = |_| Vec3::new(random.f32() - 0.5, 0.0, random.f32() - 0.5) * side;
    let tries = (0..count * 100).map(anywhere);
    let places: Vec<_> = tries
        .filter(|&at| layout.is_open(at, CLEARANCE))
        .take(count)
        .collect();
    (places.len() == count)
        .then_some(places)
        .ok_or(Failure::Unmeasured(
            "the demo's map has no room for a crowd",
        ))
}

impl fmt::Display for Crowd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (map, side) = (Self::MAP, self.side);
        writeln!(f, "[maps.{map}]\ngame.floor = [{side}, {side}]")?;
        for Rect { min, max } in &self.walls {
            let [from, to] = [min.extend(-2.0).xzy(), max.extend(2.0).xzy()];
            writeln!(f, "[[maps.{map}.walls]]\nfrom = {from}\nto = {to}")?;
        }
        for at in &self.starts {
            writeln!(f, "[[maps.{map}.starts]]\nat = {at}")?;
        }
        for (zone, at) in &self.pickups {
            writeln!(f, "[[maps.{map}.pickups]]\nzone = {zone:?}\nat = {at}")?;
        }
        for at in &self.lairs {
            let ghoul = "archetype = 'Ghoul'\nteam = 255\nradius = 0.5";
            writeln!(f, "[[maps.{map}.actors]]\n{ghoul}\nat = {at}")?;
        }
        Ok(())
    }
}
