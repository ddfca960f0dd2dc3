//! Gasworks' core, with every event read once a frame.

use gasworks::{ActorId, EffectId, EventKind, Span, World};

use super::Game;
use crate::scene::{ATTRIBUTES, CHAIN_END, CHAIN_ROOT, Ids, Lasting, SPEED, Scene, TICK_RATE};

pub struct Ours {
    world: World,
    ids: Ids,
    actors: Vec<ActorId>,
    expired: Vec<(ActorId, EffectId)>,
}

impl Ours {
    pub fn new(scene: Scene) -> Self {
        let (content, ids) = scene.content();
        let mut world = World::new(content, 1);
        let actors = (0..scene.actors)
            .map(|_| world.spawn(ids.fighter).unwrap())
            .collect();
        Self {
            world,
            ids,
            actors,
            expired: Vec::new(),
        }
    }

    fn read_events(&mut self) {
        for event in self.world.drain_events() {
            if let EventKind::EffectRemoved {
                effect,
                expired: true,
                ..
            } = event.kind
            {
                self.expired.push((event.actor, effect));
            }
        }
    }

    fn value(&self, actor: ActorId, attribute: usize) -> f32 {
        self.world
            .value(actor, self.ids.attributes[attribute])
            .unwrap()
    }
}

impl Game for Ours {
    fn start(&mut self, actor: usize, lasting: Lasting) {
        self.world
            .actor_mut(self.actors[actor])
            .apply(self.ids.effect(lasting))
            .unwrap();
    }

    fn tick(&mut self) -> u32 {
        self.world.advance(Span::per_tick(TICK_RATE));
        self.read_events();
        let renewed = self.expired.len() as u32;
        for (actor, buff) in self.expired.drain(..) {
            self.world.actor_mut(actor).apply(buff).unwrap();
        }
        renewed
    }

    fn churn(&mut self, actors: &[usize]) -> f64 {
        let mut sum = 0.0;
        for &actor in actors {
            let actor = self.actors[actor];
            let buff = self
                .world
                .actor_mut(actor)
                .apply(self.ids.buffs[0])
                .unwrap();
            sum += f64::from(self.value(actor, SPEED));
            self.world.actor_mut(actor).remove_active(buff).unwrap();
        }
        self.read_events();
        sum
    }

    fn derive(&mut self, changes: &[(usize, f32)]) -> f64 {
        let (mut sum, root) = (0.0, self.ids.attributes[CHAIN_ROOT]);
        for &(actor, value) in changes {
            let actor = self.actors[actor];
            self.world.actor_mut(actor).set_base(root, value).unwrap();
            sum += f64::from(self.value(actor, CHAIN_END));
        }
        self.read_events();
        sum
    }

    fn hit(&mut self, actors: &[usize]) {
        for &actor in actors {
            self.world
                .actor_mut(self.actors[actor])
                .apply(self.ids.hit)
                .unwrap();
        }
        self.read_events();
    }

    fn values(&mut self, actor: usize) -> [f32; ATTRIBUTES.len()] {
        std::array::from_fn(|attribute| self.value(self.actors[actor], attribute))
    }
}
