//! The game under test, and the words that scenarios are told in.

use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use bevy::input::keyboard::{Key, KeyboardInput, NativeKey};
use bevy::input::{ButtonState, InputPlugin};
use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use bevy_gasworks::gasworks::{ActorMut, ContentId, Error};
use bevy_gasworks::prelude::*;
use bevy_gasworks::widget::{Reading, ReadingChanged, WidgetController};

pub static CONTENT: LazyLock<Content> =
    LazyLock::new(|| Content::from_toml(include_str!("game.toml")).unwrap());

pub fn id<Id: ContentId>(name: &str) -> Id {
    CONTENT.find(name).unwrap()
}

pub fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

/// A game alone whose frames are one 20 ms tick long, with its local player.
pub fn solo() -> (App, Entity) {
    let mut app = App::new();
    let abilities = AbilityPlugin::new(CONTENT.clone()).tick_rate(50);
    app.add_plugins((TimePlugin, InputPlugin, abilities, PresentationPlugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(ms(20)))
        .update();
    let hero = (Actor::new(id("Hero")), LocalPlayer);
    let hero = app.world_mut().spawn(hero).id();
    app.give_pawn(hero, Vec3::ZERO);
    (app, hero)
}

/// What a widget has been told, in order.
pub struct Told<C: WidgetController> {
    pub widget: Entity,
    values: Arc<Mutex<Vec<Option<C::Value>>>>,
}

impl<C: WidgetController> Told<C> {
    pub fn all(&self) -> Vec<Option<C::Value>> {
        self.values.lock().unwrap().clone()
    }

    pub fn last(&self) -> Option<C::Value> {
        self.all().pop().flatten()
    }
}

pub trait Machine {
    fn app(&mut self) -> &mut App;

    fn frames(&mut self, count: usize) {
        (0..count).for_each(|_| self.app().update());
    }

    fn give_pawn(&mut self, actor: Entity, at: Vec3) -> Entity {
        let pawn = (Body::new(at, 0.5), Mover::new(id("Speed")), AvatarOf(actor));
        self.app().world_mut().spawn(pawn).id()
    }

    fn pawn(&mut self, actor: Entity) -> Entity {
        self.app().world().get::<Avatar>(actor).unwrap().entity()
    }

    fn change<T>(&mut self, actor: Entity, change: impl FnOnce(ActorMut) -> Result<T, Error>) {
        let world = self.app().world_mut();
        with_gameplay(world, |it| change(it.actor_mut(actor).unwrap())).unwrap();
    }

    fn apply(&mut self, effect: &str, actor: Entity) {
        self.change(actor, |mut it| it.apply(id(effect)));
    }

    fn tap(&mut self, input: &str) {
        let mut controls = self.app().world_mut().resource_mut::<LocalInput>();
        controls.press(id(input));
        controls.release(id(input));
    }

    fn key(&mut self, key_code: KeyCode, state: ButtonState) {
        self.app().world_mut().write_message(KeyboardInput {
            key_code,
            logical_key: Key::Unidentified(NativeKey::Unidentified),
            state,
            text: None,
            repeat: false,
            window: Entity::PLACEHOLDER,
        });
    }

    fn tap_key(&mut self, key: KeyCode) {
        self.key(key, ButtonState::Pressed);
        self.key(key, ButtonState::Released);
    }

    fn widget<C: WidgetController>(&mut self, bundle: impl Bundle) -> Told<C> {
        let values = Arc::<Mutex<Vec<_>>>::default();
        let log = values.clone();
        let note = move |it: On<ReadingChanged<C>>| log.lock().unwrap().push(it.value.clone());
        let widget = self.app().world_mut().spawn(bundle).observe(note).id();
        Told { widget, values }
    }

    fn watch<C: WidgetController>(&mut self, controller: C) -> Told<C> {
        self.widget(controller)
    }

    fn reading<C: WidgetController>(&mut self, widget: Entity) -> Option<C::Value> {
        let reading = self.app().world().get::<Reading<C>>(widget);
        reading.unwrap().get().cloned()
    }
}

impl Machine for App {
    fn app(&mut self) -> &mut App {
        self
    }
}
