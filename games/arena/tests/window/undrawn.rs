//! The window's menus, controls and HUD, with no screen and no renderer behind them.

use std::time::Duration;

use arena::game::Rules;
use bevy::app::TerminalCtrlCHandlerPlugin;
use bevy::input::gamepad::{RawGamepadButtonChangedEvent, RawGamepadEvent};
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::settings::WgpuSettings;
use bevy::time::TimeUpdateStrategy;
use bevy::winit::WinitPlugin;
use bevy_gasworks::prelude::*;
use bevy_gasworks::ui::DebugOverlay;
use gasworks_shell::Sample;
use gasworks_shell::SamplePlugin;
use gasworks_shell::matches::Setup;
use gasworks_shell::window::Preferences;

const FRAME: Duration = Duration::from_millis(20);

struct Seat {
    app: App,
    pad: Entity,
}

impl Seat {
    fn at_the_menu() -> Self {
        let no_renderer = RenderPlugin {
            render_creation: WgpuSettings {
                backends: None,
                ..default()
            }
            .into(),
            ..default()
        };
        let plugins = DefaultPlugins
            .set(no_renderer)
            .disable::<WinitPlugin>()
            .disable::<LogPlugin>()
            .disable::<TerminalCtrlCHandlerPlugin>();
        let rules = Rules::load(None).unwrap();
        let preferences = Preferences {
            certificates: None,
            name: "Ana".into(),
            address: String::new(),
            bind: String::new(),
            password: String::new(),
            listed: false,
            solo_server: None,
        };
        let mut app = App::new();
        app.add_plugins(plugins)
            .add_plugins(SamplePlugin {
                rules,
                seed: Some(1),
            })
            .insert_resource(preferences)
            .add_plugins(arena::window::plugin)
            .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));
        app.finish();
        app.cleanup();
        let pad = app.world_mut().spawn(Gamepad::default()).id();
        let mut seat = Self { app, pad };
        seat.until("the menu", |seat| seat.reads("Play solo"));
        seat
    }

    fn in_the_lobby() -> Self {
        let mut seat = Self::at_the_menu();
        seat.tap(GamepadButton::South);
        seat.until("the lobby", |seat| seat.reads("100 / 100"));
        seat.frames(5);
        seat
    }

    fn frames(&mut self, count: usize) {
        (0..count).for_each(|_| self.app.update());
    }

    #[track_caller]
    fn until(&mut self, what: &str, mut holds: impl FnMut(&mut Self) -> bool) {
        let came = (0..1000).any(|_| {
            self.app.update();
            holds(self)
        });
        assert!(came, "gave up waiting for {what}");
    }

    fn push(&mut self, button: GamepadButton, value: f32) {
        let change = RawGamepadButtonChangedEvent::new(self.pad, button, value);
        self.app
            .world_mut()
            .write_message(RawGamepadEvent::Button(change));
        self.frames(3);
    }

    fn tap(&mut self, button: GamepadButton) {
        self.push(button, 1.0);
        self.push(button, 0.0);
    }

    fn tilt(&mut self, axis: GamepadAxis, value: f32) {
        let mut pad = self.app.world_mut().get_mut::<Gamepad>(self.pad).unwrap();
        pad.analog_mut().set(axis, value);
        self.frames(3);
    }

    fn point_at(&mut self, position: Vec2) {
        let window = self.the::<Window>();
        let world = self.app.world_mut();
        world
            .get_mut::<Window>(window)
            .unwrap()
            .set_cursor_position(Some(position));
        let delta = None;
        world.write_message(CursorMoved {
            window,
            position,
            delta,
        });
        self.frames(3);
    }

    fn apply(&mut self, effect: &str) {
        let (player, world) = (self.the::<LocalPlayer>(), self.app.world_mut());
        let effect: EffectId = world.resource::<GameContent>().find(effect).unwrap();
        world
            .entity_mut(player)
            .with_actor(move |mut it| it.apply(effect));
    }

    fn the<C: Component>(&mut self) -> Entity {
        let world = self.app.world_mut();
        let mut all = world.query_filtered::<Entity, With<C>>();
        all.iter(world).next().unwrap()
    }

    fn get<C: Component + Clone, Of: Component>(&mut self) -> C {
        let entity = self.the::<Of>();
        self.app.world().get::<C>(entity).unwrap().clone()
    }

    /// Whether a text says just this.
    fn reads(&mut self, words: &str) -> bool {
        let world = self.app.world_mut();
        world.query::<&Text>().iter(world).any(|it| it.0 == words)
    }
}

#[test]
fn a_gamepad_moves_and_casts_each_ability() {
    let mut seat = Seat::in_the_lobby();
    let start = seat.get::<Body, AvatarOf>().position;
    seat.tilt(GamepadAxis::LeftStickX, 1.0);
    assert!(seat.get::<Body, AvatarOf>().position.x > start.x);

    for (button, ability) in [
        (GamepadButton::RightTrigger2, "Bolt"),
        (GamepadButton::LeftTrigger2, "Fireball"),
        (GamepadButton::RightTrigger, "Stun"),
        (GamepadButton::LeftTrigger, "Dash"),
        (GamepadButton::West, "Hook"),
    ] {
        let cast = move |mut events: MessageReader<ActorEvent>, content: Res<GameContent>| {
            events.read().any(|event| match event.kind {
                EventKind::AbilityActivated { ability: id, .. } => content.name(id) == ability,
                _ => false,
            })
        };
        let cast = seat.app.register_system(cast);
        let change = RawGamepadButtonChangedEvent::new(seat.pad, button, 1.0);
        seat.app
            .world_mut()
            .write_message(RawGamepadEvent::Button(change));
        seat.until(ability, |it| it.app.world_mut().run_system(cast).unwrap());
        seat.push(button, 0.0);
    }
}

#[test]
fn whichever_of_stick_and_mouse_moved_last_keeps_the_aim() {
    let mut seat = Seat::in_the_lobby();
    seat.point_at(vec2(1270.0, 360.0));
    assert!(seat.get::<Body, AvatarOf>().facing.x > 0.9);
    seat.tilt(GamepadAxis::RightStickX, -1.0);
    seat.tilt(GamepadAxis::RightStickX, 0.0);
    assert!(seat.get::<Body, AvatarOf>().facing.x < -0.9);
    seat.point_at(vec2(1260.0, 360.0));
    assert!(seat.get::<Body, AvatarOf>().facing.x > 0.9);
}

#[test]
fn a_gamepad_chooses_a_map_with_its_mode_plays_it_and_leaves() {
    use GamepadButton::{DPadDown, DPadRight, Select, South, Start};

    let mut seat = Seat::in_the_lobby();
    seat.tap(DPadDown);
    seat.tap(DPadRight);
    let Setup { map, mode, .. } = seat.get::<Setup, Setup>();
    assert_eq!([map, mode], ["CP-Pumphouse", "ControlPoint"]);

    seat.tap(South);
    seat.until("the match", |seat| seat.reads("FIRST TO 120"));
    seat.push(Select, 1.0);
    assert!(seat.reads("DEATHS"));
    seat.push(Select, 0.0);
    assert!(!seat.reads("DEATHS"));

    for button in [Start, DPadDown, South] {
        seat.tap(button);
    }
    seat.until("the menu", |seat| seat.reads("Play solo"));
    seat.tap(South);
    seat.until("the lobby", |seat| seat.reads("100 / 100"));
    assert!(!seat.app.world().resource::<Clock>().is_paused());
}

#[test]
fn a_burn_shows_the_damage_of_its_stacks() {
    let mut seat = Seat::in_the_lobby();
    seat.apply("Burn");
    seat.apply("Burn");
    assert!(!seat.reads("4"));
    seat.until("a tick", |seat| seat.reads("96 / 100"));
    seat.frames(2);
    assert!(seat.reads("4"));
}

#[test]
fn the_results_of_a_team_match_give_its_score() {
    let mut seat = Seat::at_the_menu();
    seat.app.world_mut().travel("CP-Pumphouse?bots=0");
    seat.until("the match", |seat| seat.reads("FIRST TO 120"));
    with_game(seat.app.world_mut(), |game| {
        game.add_team_score(Team(1), 7);
        game.add_team_score(Team(2), 120);
    });
    seat.until("the results", |seat| seat.reads("Steam wins, 120 to 7"));
}

#[test]
fn the_overlay_rounds_values_and_times() {
    let mut seat = Seat::in_the_lobby();
    seat.apply("Overcharged");
    let overlay = seat.the::<DebugOverlay>();
    let overlay = seat.app.world_mut().get_mut::<DebugOverlay>(overlay);
    overlay.unwrap().set_open(true);
    seat.frames(11);
    let world = seat.app.world_mut();
    let mut spans = world.query::<&TextSpan>();
    let text: String = spans.iter(world).map(|it| it.as_str()).collect();
    let speed = "Speed = 7.2\n    base 6\n    multiply 1.2 from Overcharged by Ana, 9.8 s left";
    assert!(text.contains(speed), "{text}");
}
