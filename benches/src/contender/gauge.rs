//! `bevy_gauge` as its docs advise: modifier sets for buffs, `apply_instant` for damage, expressions
//! for derived attributes, and reads by interned id.
//!
//! It has no timers, so it borrows the plain loop's. It is spared the cost of `App::update`.

use bevy::ecs::system::SystemState;
use bevy::prelude::*;
use bevy_gauge::attribute_id::{AttributeId, Interner};
use bevy_gauge::prelude::*;

use super::Game;
use super::floor::Timers;
use crate::scene::{
    ATTRIBUTES, BUFFS, CHAIN_END, CHAIN_ROOT, HEALTH, HIT, Lasting, POISON, SPEED, Scene,
};

pub struct Gauge {
    app: App,
    state: SystemState<AttributesMut<'static, 'static>>,
    actors: Vec<Entity>,
    timers: Vec<Timers>,
    ids: [AttributeId; ATTRIBUTES.len()],
    buffs: [ModifierSet; BUFFS.len()],
    poison: InstantModifierSet,
    hit: InstantModifierSet,
}

impl Gauge {
    pub fn new(scene: Scene) -> Self {
        let mut app = App::new();
        app.add_plugins(AttributesPlugin);
        let mut spawn = |_| {
            app.world_mut()
                .spawn((Attributes::new(), starting_attributes(scene)))
                .id()
        };
        let actors = (0..scene.actors).map(&mut spawn).collect();
        app.update();
        Self {
            state: SystemState::new(app.world_mut()),
            app,
            actors,
            timers: vec![Timers::default(); scene.actors],
            ids: ATTRIBUTES.map(|(name, _)| Interner::global().get_or_intern(name)),
            buffs: BUFFS.map(|buff| {
                let mut set = ModifierSet::new();
                set.add(ATTRIBUTES[buff.attribute].0, buff.amount);
                set
            }),
            poison: damage(POISON),
            hit: damage(HIT),
        }
    }
}

fn starting_attributes(scene: Scene) -> AttributeInitializer {
    let mut set = ModifierSet::new();
    for (index, (name, base)) in ATTRIBUTES.into_iter().enumerate() {
        match scene.formula(index) {
            Some(formula) => set.add_expr(name, &formula),
            None => set.add(name, base),
        }
    }
    AttributeInitializer::new(set)
}

fn damage(amount: f32) -> InstantModifierSet {
    let mut set = InstantModifierSet::new();
    set.push_sub(ATTRIBUTES[HEALTH].0, amount);
    set
}

impl Game for Gauge {
    fn start(&mut self, actor: usize, lasting: Lasting) {
        self.timers[actor].start(lasting);
        if let Lasting::Buff(buff) = lasting {
            let mut attributes = self.state.get_mut(self.app.world_mut()).unwrap();
            self.buffs[buff].apply(self.actors[actor], &mut attributes);
        }
    }

    fn tick(&mut self) -> u32 {
        let mut attributes = self.state.get_mut(self.app.world_mut()).unwrap();
        let mut renewed = 0;
        for (timers, &actor) in self.timers.iter_mut().zip(&self.actors) {
            timers.tick(|due| match due {
                Lasting::Poison => attributes.apply_instant(&self.poison, &[], actor),
                Lasting::Buff(buff) => {
                    self.buffs[buff].remove(actor, &mut attributes);
                    self.buffs[buff].apply(actor, &mut attributes);
                    renewed += 1;
                }
            });
        }
        renewed
    }

    fn churn(&mut self, actors: &[usize]) -> f64 {
        let mut attributes = self.state.get_mut(self.app.world_mut()).unwrap();
        let mut sum = 0.0;
        for &actor in actors {
            let actor = self.actors[actor];
            self.buffs[0].apply(actor, &mut attributes);
            sum += f64::from(
                attributes
                    .get_attributes(actor)
                    .unwrap()
                    .get(self.ids[SPEED]),
            );
            self.buffs[0].remove(actor, &mut attributes);
        }
        sum
    }

    fn derive(&mut self, changes: &[(usize, f32)]) -> f64 {
        let mut attributes = self.state.get_mut(self.app.world_mut()).unwrap();
        let mut sum = 0.0;
        for &(actor, value) in changes {
            let actor = self.actors[actor];
            attributes.set_base(actor, ATTRIBUTES[CHAIN_ROOT].0, value);
            sum += f64::from(
                attributes
                    .get_attributes(actor)
                    .unwrap()
                    .get(self.ids[CHAIN_END]),
            );
        }
        sum
    }

    fn hit(&mut self, actors: &[usize]) {
        let mut attributes = self.state.get_mut(self.app.world_mut()).unwrap();
        for &actor in actors {
            attributes.apply_instant(&self.hit, &[], self.actors[actor]);
        }
    }

    fn values(&mut self, actor: usize) -> [f32; ATTRIBUTES.len()] {
        let attributes = self
            .app
            .world()
            .get::<Attributes>(self.actors[actor])
            .unwrap();
        self.ids.map(|id| attributes.get(id))
    }
}
