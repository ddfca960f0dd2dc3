//! The game in one app, on a clock that the test moves.

use std::time::Duration;

use arena::game::{Monster, Rules};
use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use bevy_gasworks::gasworks::ContentId;
use bevy_gasworks::prelude::*;
use gasworks_shell::Sample;
use gasworks_shell::SamplePlugin;
use gasworks_shell::matches::Score;

const FRAME: f32 = 0.05;

pub fn rules() -> Rules {
    Rules::load(None).unwrap_or_else(|error| panic!("{error}"))
}

pub struct Solo {
    pub app: App,
    /// This machine's player.
    pub hero: Entity,
}

impl Solo {
    pub fn open(url: &str) -> Self {
        Self::with(rules(), 1, url)
    }

    pub fn with(rules: Rules, seed: u64, url: &str) -> Self {
        let mut app = App::new();
        app.add_plugins((
            TimePlugin,
            SamplePlugin {
                rules,
                seed: Some(seed),
            },
        ))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(
            FRAME,
        )));
        app.finish();
        app.cleanup();
        app.world_mut().travel(format!("{url}?name=Hero"));
        let hero = Entity::PLACEHOLDER;
        let mut solo = Self { app, hero };
        solo.wait_until(5.0, |solo| solo.count::<AvatarOf>() > 0);
        solo.wait(2.0 * FRAME);
        solo.hero = solo.all::<LocalPlayer>()[0];
        solo
    }

    pub fn wait(&mut self, seconds: f32) {
        (0..(seconds / FRAME).round() as u32).for_each(|_| self.app.update());
    }

    /// Gives the seconds that it took.
    #[track_caller]
    pub fn wait_until(
        &mut self,
        most_seconds: f32,
        mut done: impl FnMut(&mut Self) -> bool,
    ) -> f32 {
        let frames = (0..(most_seconds / FRAME) as u32).position(|_| {
            self.app.update();
            done(self)
        });
        let failure = self.app.world().resource::<Whereabouts>().failure();
        assert!(
            frames.is_some(),
            "not in {most_seconds} s; travel: {failure:?}"
        );
        frames.unwrap_or_default() as f32 * FRAME
    }

    pub fn game<T>(&mut self, run: impl FnOnce(&mut Game) -> T) -> T {
        with_game(self.app.world_mut(), run).unwrap()
    }

    pub fn state(&self) -> &GameState {
        GameState::of(self.app.world()).unwrap()
    }

    /// A component of the game state.
    pub fn shared<C: Component + Clone>(&mut self) -> Option<C> {
        self.game(|game| game.get(game.state_entity()).cloned())
    }

    pub fn bots(&mut self) -> Vec<Entity> {
        let (mut players, hero) = (self.game(|game| game.players()), self.hero);
        players.retain(|&player| player != hero);
        players
    }

    /// Removes the monsters for good.
    pub fn clear_monsters(&mut self) {
        for monster in self.all::<Monster>() {
            self.app.world_mut().despawn(monster);
        }
    }

    /// Makes the server's bots stand still for good.
    pub fn lull_bots(&mut self) {
        for bot in self.bots() {
            let controller = self.game(|game| game.controller(bot)).unwrap();
            self.app.world_mut().despawn(controller);
            let mut input = self.app.world_mut().get_mut::<ActorInput>(bot).unwrap();
            **input = input.neutral();
        }
    }

    pub fn id<Id: ContentId>(&self, name: &str) -> Id {
        self.app
            .world()
            .resource::<GameContent>()
            .find(name)
            .unwrap()
    }

    pub fn controls(&mut self) -> &mut Controls {
        &mut self
            .app
            .world_mut()
            .resource_mut::<LocalInput>()
            .into_inner()
            .0
    }

    pub fn hold(&mut self, input: &str, seconds: f32) {
        let input = self.id(input);
        self.controls().press(input);
        self.wait(seconds);
        self.controls().release(input);
    }

    pub fn actor(&self, player: Entity) -> ActorRef<'_> {
        ActorRef::of(self.app.world(), player).unwrap()
    }

    pub fn body(&mut self, player: Entity) -> Mut<'_, Body> {
        let pawn = self.actor(player).avatar().unwrap();
        self.app.world_mut().get_mut(pawn).unwrap()
    }

    pub fn put(&mut self, player: Entity, x: f32, z: f32) {
        self.body(player).teleport(Vec3::new(x, 0.0, z));
    }

    pub fn value(&self, player: Entity, attribute: &str) -> f32 {
        self.actor(player).value(self.id(attribute)).unwrap()
    }

    pub fn set(&mut self, player: Entity, attribute: &str, value: f32) {
        let attribute = self.id(attribute);
        let mut player = self.app.world_mut().entity_mut(player);
        player.with_actor(move |mut it| it.set_base(attribute, value));
    }

    pub fn score(&self, player: Entity) -> Score {
        *self.app.world().get(player).unwrap()
    }

    pub fn all<C: Component>(&mut self) -> Vec<Entity> {
        let world = self.app.world_mut();
        world
            .query_filtered::<Entity, With<C>>()
            .iter(world)
            .collect()
    }

    pub fn count<C: Component>(&mut self) -> usize {
        self.all::<C>().len()
    }
}
