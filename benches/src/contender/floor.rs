//! What a programmer would write for this one scene, with no library, content or events.

use super::Game;
use crate::scene::{
    ATTRIBUTES, BUFFS, CHAIN, CHAIN_END, CHAIN_ROOT, HEALTH, HIT, Lasting, POISON, SPEED, Scene,
};

pub struct Floor(Vec<Fighter>);

#[derive(Clone)]
struct Fighter {
    stats: Stats,
    timers: Timers,
}

#[derive(Clone)]
struct Stats {
    base: [f32; ATTRIBUTES.len()],
    current: [f32; ATTRIBUTES.len()],
    /// What each buff that is on adds, and to which attribute.
    held: Vec<(usize, f32)>,
}

/// Ticks left for each lasting effect, or 0 if it is not on.
#[derive(Clone, Default)]
pub struct Timers {
    buffs: [u32; BUFFS.len()],
    poison: u32,
}

impl Timers {
    fn left(&mut self, lasting: Lasting) -> &mut u32 {
        match lasting {
            Lasting::Buff(buff) => &mut self.buffs[buff],
            Lasting::Poison => &mut self.poison,
        }
    }

    pub fn start(&mut self, lasting: Lasting) {
        *self.left(lasting) = lasting.ticks();
    }

    /// Counts down, and starts again those that are due.
    pub fn tick(&mut self, mut due: impl FnMut(Lasting)) {
        Lasting::all().for_each(|lasting| match self.left(lasting) {
            0 => {}
            left @ 1 => {
                *left = lasting.ticks();
                due(lasting);
            }
            left => *left -= 1,
        });
    }
}

impl Stats {
    fn recompute(&mut self, attribute: usize) {
        let held = self.held.iter().filter(|held| held.0 == attribute);
        self.current[attribute] = held.fold(self.base[attribute], |value, held| value + held.1);
    }

    fn set_base(&mut self, attribute: usize, base: f32) {
        self.base[attribute] = base;
        self.recompute(attribute);
    }

    fn add_buff(&mut self, buff: usize) {
        self.held.push((BUFFS[buff].attribute, BUFFS[buff].amount));
        self.recompute(BUFFS[buff].attribute);
    }

    fn remove_buff(&mut self, buff: usize) {
        self.held.retain(|held| held.0 != BUFFS[buff].attribute);
        self.recompute(BUFFS[buff].attribute);
    }

    fn damage(&mut self, amount: f32) {
        self.base[HEALTH] = (self.base[HEALTH] - amount).max(0.0);
        self.current[HEALTH] = self.base[HEALTH];
    }
}

impl Floor {
    pub fn new(scene: Scene) -> Self {
        let base = ATTRIBUTES.map(|(_, base)| base);
        let stats = Stats {
            base,
            current: base,
            held: Vec::new(),
        };
        Self(vec![
            Fighter {
                stats,
                timers: Timers::default()
            };
            scene.actors
        ])
    }
}

impl Game for Floor {
    fn start(&mut self, actor: usize, lasting: Lasting) {
        self.0[actor].timers.start(lasting);
        if let Lasting::Buff(buff) = lasting {
            self.0[actor].stats.add_buff(buff);
        }
    }

    fn tick(&mut self) -> u32 {
        let mut renewed = 0;
        for Fighter { stats, timers } in &mut self.0 {
            timers.tick(|due| match due {
                Lasting::Poison => stats.damage(POISON),
                Lasting::Buff(buff) => {
                    stats.remove_buff(buff);
                    stats.add_buff(buff);
                    renewed += 1;
                }
            });
        }
        renewed
    }

    fn churn(&mut self, actors: &[usize]) -> f64 {
        let mut sum = 0.0;
        for &actor in actors {
            let stats = &mut self.0[actor].stats;
            stats.add_buff(0);
            sum += f64::from(stats.current[SPEED]);
            stats.remove_buff(0);
        }
        sum
    }

    fn derive(&mut self, changes: &[(usize, f32)]) -> f64 {
        let mut sum = 0.0;
        for &(actor, value) in changes {
            let stats = &mut self.0[actor].stats;
            stats.set_base(CHAIN_ROOT, value);
            for (input, (times, plus)) in (CHAIN_ROOT..).zip(CHAIN) {
                stats.set_base(input + 1, stats.current[input] * times + plus);
            }
            sum += f64::from(stats.current[CHAIN_END]);
        }
        sum
    }

    fn hit(&mut self, actors: &[usize]) {
        for &actor in actors {
            self.0[actor].stats.damage(HIT);
        }
    }

    fn values(&mut self, actor: usize) -> [f32; ATTRIBUTES.len()] {
        self.0[actor].stats.current
    }
}
