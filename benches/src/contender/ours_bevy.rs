//! Gasworks through Bevy. Each frame includes a whole `App::update`, in which a system reads every event.

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use bevy_gasworks::prelude::*;
use bevy_gasworks::with_gameplay;

use super::Game;
use crate::scene::{ATTRIBUTES, CHAIN_END, CHAIN_ROOT, Ids, Lasting, SPEED, Scene, TICK_RATE};

pub struct OursBevy {
    app: App,
    ids: Ids,
    actors: Vec<Entity>,
}

#[derive(Resource, Default)]
struct Renewed(u32);

impl OursBevy {
    pub fn new(scene: Scene) -> Self {
        let (content, ids) = scene.content();
        let tick = Duration::from_secs_f64(1.0 / f64::from(TICK_RATE));
        let mut app = App::new();
        app.add_plugins((
            TimePlugin,
            AbilityPlugin::new(content).tick_rate(TICK_RATE).seed(1),
        ))
        .insert_resource(TimeUpdateStrategy::ManualDuration(tick))
        .init_resource::<Renewed>()
        .add_systems(Update, renew_buffs);
        let actors = (0..scene.actors)
            .map(|_| app.world_mut().spawn(Actor::new(ids.fighter)).id())
            .collect();
        // Bevy's first frame only starts its clock.
        app.update();
        Self { app, ids, actors }
    }

    fn frame<T>(&mut self, work: impl FnOnce(&mut Gameplay, &[Entity], &Ids) -> T) -> T {
        let result = with_gameplay(self.app.world_mut(), |gameplay| {
            work(gameplay, &self.actors, &self.ids)
        });
        self.app.update();
        result
    }
}

fn renew_buffs(
    mut events: MessageReader<ActorEvent>,
    mut gameplay: Gameplay,
    mut renewed: ResMut<Renewed>,
) {
    for event in events.read() {
        if let EventKind::EffectRemoved {
            effect,
            expired: true,
            ..
        } = event.kind
        {
            gameplay
                .actor_mut(event.entity.unwrap())
                .unwrap()
                .apply(effect)
                .unwrap();
            renewed.0 += 1;
        }
    }
}

impl Game for OursBevy {
    fn start(&mut self, actor: usize, lasting: Lasting) {
        with_gameplay(self.app.world_mut(), |gameplay| {
            let mut actor = gameplay.actor_mut(self.actors[actor]).unwrap();
            actor.apply(self.ids.effect(lasting)).unwrap();
        });
    }

    fn tick(&mut self) -> u32 {
        self.app.update();
        std::mem::take(&mut self.app.world_mut().resource_mut::<Renewed>().0)
    }

    fn churn(&mut self, targets: &[usize]) -> f64 {
        self.frame(|gameplay, actors, ids| {
            let mut sum = 0.0;
            for &target in targets {
                let mut actor = gameplay.actor_mut(actors[target]).unwrap();
                let buff = actor.apply(ids.buffs[0]).unwrap();
                sum += f64::from(actor.get().unwrap().value(ids.attributes[SPEED]).unwrap());
                actor.remove_active(buff).unwrap();
            }
            sum
        })
    }

    fn derive(&mut self, changes: &[(usize, f32)]) -> f64 {
        self.frame(|gameplay, actors, ids| {
            let mut sum = 0.0;
            for &(target, value) in changes {
                let mut actor = gameplay.actor_mut(actors[target]).unwrap();
                actor.set_base(ids.attributes[CHAIN_ROOT], value).unwrap();
                sum += f64::from(
                    actor
                        .get()
                        .unwrap()
                        .value(ids.attributes[CHAIN_END])
                        .unwrap(),
                );
            }
            sum
        })
    }

    fn hit(&mut self, targets: &[usize]) {
        self.frame(|gameplay, actors, ids| {
            for &target in targets {
                gameplay
                    .actor_mut(actors[target])
                    .unwrap()
                    .apply(ids.hit)
                    .unwrap();
            }
        });
    }

    fn values(&mut self, actor: usize) -> [f32; ATTRIBUTES.len()] {
        let abilities = self
            .app
            .world()
            .get::<Abilities>(self.actors[actor])
            .unwrap();
        self.ids
            .attributes
            .map(|attribute| abilities.value(attribute).unwrap())
    }
}
