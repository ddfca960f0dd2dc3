//! Saves: what they keep, how they meet changed content, and what bad files do.

mod changes;
mod characters;
mod continuity;
mod coverage;
mod damage;
mod dormant;
mod files;
mod future;
mod inventory;
mod play;
mod samples;
mod samples_v2;
mod secrets;

use gasworks::save::{Encoding, Report, Save};
use gasworks::{
    AbilitySystem, ActorId, ActorMut, ArchetypeId, Content, ContentId, Error, Span, World,
};

/// As a player would get it back.
fn through(encoding: Encoding, save: &Save) -> Save {
    Save::from_bytes(&save.to_bytes(encoding).unwrap()).unwrap()
}

fn json(save: &Save) -> String {
    String::from_utf8(save.to_bytes(Encoding::Json).unwrap()).unwrap()
}

fn lines(report: &Report) -> Vec<String> {
    report.losses().iter().map(ToString::to_string).collect()
}

/// A world with one actor of the archetype `Hero`.
struct Solo {
    world: World,
    hero: ActorId,
}

impl Solo {
    fn new(content: &str) -> Self {
        let mut world = World::new(Content::from_toml(content).unwrap(), 1);
        let hero = world
            .spawn(world.content().find::<ArchetypeId>("Hero").unwrap())
            .unwrap();
        Self { world, hero }
    }

    /// Saves, loads with other content, and gives the report.
    fn patch(&mut self, content: &str) -> Vec<String> {
        let save = through(Encoding::Binary, &self.world.save());
        let (world, report) = World::load(Content::from_toml(content).unwrap(), &save).unwrap();
        self.world = world;
        let of_hero = format!("{}: ", self.hero);
        lines(&report)
            .iter()
            .map(|line| line.replace(&of_hero, ""))
            .collect()
    }

    fn id<Id: ContentId>(&self, name: &str) -> Id {
        self.world.content().find(name).unwrap()
    }

    fn with<Id: ContentId, T>(
        &mut self,
        name: &str,
        command: impl FnOnce(&mut ActorMut, Id) -> Result<T, Error>,
    ) -> T {
        let handle = self.id(name);
        command(&mut self.world.actor_mut(self.hero), handle).unwrap()
    }

    fn apply(&mut self, effect: &str) {
        self.with(effect, |hero, effect| hero.apply(effect));
    }

    fn activate(&mut self, ability: &str) {
        self.with(ability, |hero, ability| hero.activate(ability));
    }

    fn wait(&mut self, seconds: f64) {
        self.world.advance(Span::from_secs(seconds));
    }

    fn state(&self) -> &AbilitySystem {
        self.world.actor(self.hero).unwrap()
    }

    fn value(&self, attribute: &str) -> f32 {
        self.state().value(self.id(attribute)).unwrap()
    }

    fn stowed(&self, item: &str, attribute: &str) -> Option<f32> {
        self.state().stowed_value(self.id(item), self.id(attribute))
    }

    fn tags(&self) -> Vec<&str> {
        self.state()
            .tags()
            .map(|(tag, _)| self.world.content().name(tag))
            .collect()
    }

    fn abilities(&self) -> Vec<&str> {
        self.state()
            .abilities()
            .iter()
            .map(|it| self.world.content().name(it.ability()))
            .collect()
    }
}
