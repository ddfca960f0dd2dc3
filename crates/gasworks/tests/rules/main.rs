//! The rules, through the Rust API. What a scenario file can say is tested in `gasworks_cli`.

mod bounds;
mod cascades;
mod crowds;
mod determinism;
mod exact;
mod explain;
mod growth;
mod guarded_rolls;
mod inventory;
mod levels;
mod life;
mod loans;
mod loot;
mod natives;
mod not_finite;
mod outcomes;
mod pawns;
mod play;
mod properties;
mod quiet_ticks;
mod shortcuts;
mod skills;
mod splash;
mod stacked_cues;
mod swaps;
mod tooltips;
mod triggers;

use gasworks::{
    ActorId, ActorMut, ArchetypeId, Content, ContentId, Error, EventKind, NewActor, Span, World,
};

/// One actor that has everything in a piece of content.
struct Solo {
    world: World,
    actor: ActorId,
}

impl Solo {
    fn new(content: &str) -> Self {
        Self::of(Content::from_toml(content).unwrap())
    }

    fn of(content: Content) -> Self {
        let mut world = World::new(content, 1);
        let actor = world.spawn(NewActor::default()).unwrap();
        Self { world, actor }
    }

    /// An actor of the named archetype instead.
    fn playing(content: &str, archetype: &str) -> Self {
        let mut world = World::new(Content::from_toml(content).unwrap(), 1);
        let archetype: ArchetypeId = world.content().find(archetype).unwrap();
        let actor = world.spawn(archetype).unwrap();
        Self { world, actor }
    }

    fn id<Id: ContentId>(&self, name: &str) -> Id {
        self.world.content().find(name).unwrap()
    }

    /// Gives a command that takes the named thing.
    fn with<Id: ContentId, T>(
        &mut self,
        name: &str,
        command: impl FnOnce(&mut ActorMut, Id) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let handle = self.id(name);
        command(&mut self.world.actor_mut(self.actor), handle)
    }

    fn apply(&mut self, effect: &str) -> Result<gasworks::EffectHandle, Error> {
        self.with(effect, |actor, effect| actor.apply(effect))
    }

    fn activate(&mut self, ability: &str) -> Result<(), Error> {
        self.with(ability, |actor, ability| actor.activate(ability))
    }

    fn wait(&mut self, seconds: f64) {
        self.world.advance(Span::from_secs(seconds));
    }

    fn state(&self) -> &gasworks::AbilitySystem {
        self.world.actor(self.actor).unwrap()
    }

    fn value(&self, attribute: &str) -> f32 {
        self.state().value(self.id(attribute)).unwrap()
    }

    fn events(&mut self) -> Vec<EventKind> {
        self.world.drain_events().map(|event| event.kind).collect()
    }
}
