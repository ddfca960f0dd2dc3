//! Two enemies on the northern gallery. The hero's client has 200 ms of lag, and rolls back on every tick.

use std::time::Duration;

use bevy::prelude::*;
use bevy_gasworks::gasworks::ContentId;
use bevy_gasworks::prelude::*;
use bevy_gasworks::testing::{ClientHandle, Harness};
use gasworks_shell::commands::machine;
use gasworks_shell::{Sample, SamplePlugin, online};
use shooter::game::Rules;

/// The centre of a pawn that stands on the gallery, which runs along x.
pub fn on_the_gallery(x: f32) -> Vec3 {
    vec3(x, 4.9, -12.0)
}

pub const EYE: f32 = 0.7;

#[derive(Clone, Copy)]
pub struct Fighter {
    pub client: ClientHandle,
    id: ActorId,
}

pub struct Duel {
    pub game: Harness,
    pub hero: Fighter,
    pub rival: Fighter,
}

pub fn rules() -> Rules {
    Rules::load(None).unwrap_or_else(|error| panic!("{error}"))
}

impl Duel {
    /// The rival stands `distance` along +x from the hero. Both are of the class Bulwark.
    pub fn at(distance: f32) -> Self {
        let (rules, seed) = (rules(), Some(1));
        let mut game = Harness::new(1, move |app| {
            let rules = rules.clone();
            app.add_plugins(SamplePlugin { rules, seed });
        });
        let server = game.server().insert_resource(Dedicated);
        machine::open(server, machine::endless("Works")).unwrap();
        let lag = Faults::default().round_trip(Duration::from_millis(200));
        let clients = ["Hero", "Rival"].map(|it| game.join(online::join_as(it), lag.clone()));
        game.run_for(Duration::from_secs(3));
        let [hero, rival] = clients.map(|client| Fighter {
            client,
            id: ActorRef::local(game.client(client).world()).unwrap().id(),
        });
        game.force_rollback(hero.client);
        let mut duel = Self { game, hero, rival };
        duel.body(hero).teleport(on_the_gallery(-20.0));
        duel.body(rival).teleport(on_the_gallery(distance - 20.0));
        duel.aim(Vec3::X);
        duel.wait(1.0);
        duel
    }

    pub fn wait(&mut self, seconds: f32) {
        self.game.run_for(Duration::from_secs_f32(seconds));
    }

    pub fn id<Id: ContentId>(&mut self, name: &str) -> Id {
        let content = self.game.server().world().resource::<GameContent>();
        content.find(name).unwrap()
    }

    pub fn controls(&mut self, fighter: Fighter) -> &mut Controls {
        let world = self.game.client(fighter.client).world_mut();
        &mut world.resource_mut::<LocalInput>().into_inner().0
    }

    pub fn aim(&mut self, direction: Vec3) {
        let aim = direction.normalize().to_vector();
        self.controls(self.hero).set_aim(aim);
    }

    pub fn tap_as(&mut self, fighter: Fighter, input: &str, then_wait: f32) {
        let input = self.id(input);
        self.controls(fighter).press(input);
        self.controls(fighter).release(input);
        self.wait(then_wait);
    }

    pub fn tap(&mut self, input: &str, then_wait: f32) {
        self.tap_as(self.hero, input, then_wait);
    }

    /// As the server has it.
    pub fn actor(&mut self, fighter: Fighter) -> ActorRef<'_> {
        ActorRef::find(self.game.server().world(), fighter.id).unwrap()
    }

    pub fn body(&mut self, fighter: Fighter) -> Mut<'_, Body> {
        let pawn = self.actor(fighter).avatar().unwrap();
        self.game.server().world_mut().get_mut(pawn).unwrap()
    }

    pub fn value(&mut self, fighter: Fighter, attribute: &str) -> f32 {
        let attribute = self.id(attribute);
        self.actor(fighter).value(attribute).unwrap()
    }

    pub fn set(&mut self, fighter: Fighter, attribute: &str, value: f32) {
        let (attribute, player) = (self.id(attribute), self.actor(fighter).entity());
        let mut player = self.game.server().world_mut().entity_mut(player);
        player.with_actor(move |mut it| it.set_base(attribute, value));
    }

    /// The damage that the rival has taken, before its class took a fifth off.
    pub fn damage_dealt(&mut self) -> f32 {
        (100.0 - self.value(self.rival, "Health")) / 0.8
    }

    /// Checks that every replay came out the same, and that every correction had a cause.
    #[track_caller]
    pub fn finish(mut self) {
        assert_eq!(self.game.nondeterminism(self.hero.client), None);
        self.game.assert_converged();
    }
}

#[track_caller]
pub fn assert_near(actual: f32, expected: f32, tolerance: f32) {
    assert!(
        (actual - expected).abs() <= tolerance,
        "{actual} is not {expected}"
    );
}
