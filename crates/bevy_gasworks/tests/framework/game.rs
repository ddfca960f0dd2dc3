//! The game that the tests play, and ways to look at its machines.

use std::time::Duration;

use bevy::time::{TimePlugin, TimeUpdateStrategy};
use bevy_gasworks::gasworks::ContentId;
use bevy_gasworks::testing::{Harness, Outcome};

pub use bevy::prelude::*;
pub use bevy_gasworks::prelude::*;
pub use bevy_gasworks::testing::ClientHandle;

const PROJECT: &str = r#"project = { default_map = "Menu", default_mode = "Test" }"#;

/// Whatever a test waits for comes well within this many steps.
const PATIENCE: u32 = 3000;

/// The content, with more keys for `[modes.Test]`.
pub fn content(settings: &str) -> Content {
    content_with(settings, PROJECT)
}

pub fn content_with(settings: &str, project: &str) -> Content {
    let game = format!("{}{settings}", include_str!("game.toml"));
    let files = Content::builder().toml("game.toml", &game);
    let content = files.toml("project.toml", project).build();
    content.unwrap_or_else(|errors| panic!("{errors}"))
}

pub fn secs(seconds: f64) -> Duration {
    Duration::from_secs_f64(seconds)
}

pub fn lag(milliseconds: u64) -> Faults {
    Faults::default().round_trip(Duration::from_millis(milliseconds))
}

/// Every message of a type that a machine has read.
#[derive(Resource)]
struct Heard<M>(Vec<M>);

pub fn listen<M: Message + Clone>(app: &mut App) {
    let keep = |mut messages: MessageReader<M>, mut heard: ResMut<Heard<M>>| {
        heard.0.extend(messages.read().cloned());
    };
    app.insert_resource(Heard::<M>(Vec::new()))
        .add_systems(Last, keep);
}

#[derive(Resource, Default)]
struct Calls(Vec<String>);

/// Notes its calls. It refuses `Z` before the login and `Q` in it, and scores kills.
#[derive(Clone)]
pub struct Recorder;

fn note(game: &mut Game, call: &str, player: Entity) {
    let name = game.player(player).unwrap().name().to_owned();
    game.resource_mut::<Calls>()
        .0
        .push(format!("{call} {name}"));
}

impl GameMode for Recorder {
    fn pre_login(&mut self, game: &mut Game, login: &LoginRequest) -> Result<(), String> {
        game.resource_mut::<Calls>()
            .0
            .push(format!("pre_login {}", login.name()));
        match login.name().as_str() {
            "Z" => Err("Z is banned".to_owned()),
            _ => Ok(()),
        }
    }

    fn login(
        &mut self,
        game: &mut Game,
        player: Entity,
        login: &LoginRequest,
    ) -> Result<(), String> {
        assert!(game.controller(player).is_some());
        note(game, "login", player);
        match login.name().as_str() {
            "Q" => Err(format!("Q brings {:?}", login.attachment())),
            _ => Ok(()),
        }
    }

    fn post_login(&mut self, game: &mut Game, player: Entity) {
        note(game, "post_login", player);
    }

    fn start_new_player(&mut self, game: &mut Game, player: Entity) {
        note(game, "start", player);
        game.give_pawn(player);
    }

    fn player_died(&mut self, game: &mut Game, death: &Death) {
        if let Some(killer) = death.killer {
            game.add_score(killer, 1);
        }
    }

    fn logout(&mut self, game: &mut Game, player: Entity) {
        note(game, "logout", player);
    }
}

fn framework(app: &mut App, plugin: GameModePlugin) {
    app.add_plugins(plugin)
        .add_game_mode("Test", Recorder)
        .init_resource::<Calls>()
        .add_plugins((listen::<PlayerReady>, listen::<MatchStateChanged>))
        .add_plugins((listen::<Arrived>, listen::<TravelFailed>));
}

pub fn setup(app: &mut App, content: Content, plugin: GameModePlugin) {
    app.add_plugins((AbilityPlugin::new(content), NetPlugin::new("test 1")));
    framework(app, plugin);
}

/// An app whose every update is one tick.
pub fn machine(build: impl FnOnce(&mut App)) -> App {
    let mut app = App::new();
    let tick = Duration::from_nanos(1_000_000_000u64.div_ceil(60));
    app.add_plugins(TimePlugin)
        .insert_resource(TimeUpdateStrategy::ManualDuration(tick));
    build(&mut app);
    app.finish();
    app.cleanup();
    app
}

/// A game without `NetPlugin`, which has started up.
pub fn alone_with(content: Content, plugin: GameModePlugin, extend: impl FnOnce(&mut App)) -> App {
    let mut app = machine(|app| {
        framework(app.add_plugins(AbilityPlugin::new(content)), plugin);
        extend(app);
    });
    app.arrive();
    app
}

pub fn alone(settings: &str, url: &str) -> App {
    alone_with(
        content(settings),
        GameModePlugin::default().open(url),
        |_| {},
    )
}

pub trait Machine {
    fn app(&mut self) -> &mut App;

    fn run_ticks(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.app().update());
    }

    /// Updates until its travel is over, well or badly.
    fn arrive(&mut self) {
        let arrived = (0..PATIENCE).any(|_| {
            self.app().update();
            !self.whereabouts().is_travelling()
        });
        assert!(arrived, "it is still travelling");
    }

    fn whereabouts(&mut self) -> &Whereabouts {
        self.app().world().resource()
    }

    /// Why it is back in the menu, if it is.
    fn failure(&mut self) -> Option<String> {
        let here = self.whereabouts();
        let is_back = here.is_in_menu() && !here.is_travelling();
        here.failure().filter(|_| is_back).map(|it| it.to_string())
    }

    fn id<Id: ContentId>(&mut self, name: &str) -> Id {
        let content = self.app().world().resource::<GameContent>();
        content.find(name).unwrap()
    }

    fn heard<M: Message + Clone>(&mut self) -> Vec<M> {
        self.app().world().resource::<Heard<M>>().0.clone()
    }

    fn calls(&mut self) -> Vec<String> {
        self.app().world().resource::<Calls>().0.clone()
    }

    fn calls_of(&mut self, call: &str) -> Vec<String> {
        let calls = self.calls();
        let names = calls.iter().filter_map(|it| it.strip_prefix(call));
        names.map(|name| name.trim().to_owned()).collect()
    }

    fn all<C: Component + Clone>(&mut self) -> Vec<(Entity, C)> {
        let world = self.app().world_mut();
        let mut query = world.query::<(Entity, &C)>();
        let found = query.iter(world).map(|(entity, it)| (entity, it.clone()));
        found.collect()
    }

    fn count<C: Component>(&mut self) -> usize {
        let world = self.app().world_mut();
        world.query::<&C>().iter(world).count()
    }

    fn state(&mut self) -> GameState {
        GameState::of(self.app().world()).unwrap().clone()
    }

    fn match_state(&mut self) -> MatchState {
        self.state().match_state()
    }

    fn clock(&mut self) -> &Clock {
        self.app().world().resource()
    }

    /// The players' names, in the order of joining.
    fn names(&mut self) -> Vec<String> {
        let mut players = self.all::<PlayerState>();
        players.sort_by_key(|(_, it)| it.id());
        players.iter().map(|(_, it)| it.name().into()).collect()
    }

    fn find(&mut self, name: &str) -> Option<(Entity, PlayerState)> {
        let mut players = self.all::<PlayerState>().into_iter();
        players.find(|(_, it)| it.name() == name)
    }

    fn entity(&mut self, name: &str) -> Entity {
        self.find(name).unwrap().0
    }

    fn player(&mut self, name: &str) -> PlayerState {
        self.find(name).unwrap().1
    }

    fn score(&mut self, name: &str) -> i32 {
        let player = self.entity(name);
        self.app().world().get::<PlayerScore>(player).unwrap().0
    }

    fn actor(&mut self, name: &str) -> ActorRef<'_> {
        let player = self.entity(name);
        ActorRef::of(self.app().world(), player).unwrap()
    }

    fn value(&mut self, name: &str, attribute: &str) -> f32 {
        let attribute = self.id(attribute);
        self.actor(name).value(attribute).unwrap()
    }

    fn position(&mut self, name: &str) -> Option<Vec3> {
        let (player, _) = self.find(name)?;
        let pawn = self.app().world().get::<Avatar>(player)?.entity();
        Some(self.app().world().get::<Body>(pawn)?.position)
    }

    fn game<T>(&mut self, run: impl FnOnce(&mut Game) -> T) -> T {
        with_game(self.app().world_mut(), run).unwrap()
    }

    fn apply(&mut self, effect: &str, name: &str) {
        let (effect, player) = (self.id::<EffectId>(effect), self.entity(name));
        let mut player = self.app().world_mut().entity_mut(player);
        player.with_actor(move |mut actor| actor.apply(effect));
    }

    fn kill(&mut self, name: &str) {
        (0..2).for_each(|_| self.apply("Wound", name));
    }

    fn input(&mut self) -> &mut Controls {
        let input = self.app().world_mut().resource_mut::<LocalInput>();
        &mut input.into_inner().0
    }

    fn tap(&mut self, input: &str) {
        let input = self.id(input);
        self.input().press(input);
        self.input().release(input);
    }

    fn walk(&mut self, direction: Vec3) {
        self.input().set_movement(direction.to_vector());
    }

    fn ask(&mut self, request: PlayerRequest) {
        self.app().world_mut().write_message(request);
    }
}

impl Machine for App {
    fn app(&mut self) -> &mut App {
        self
    }
}

#[derive(Deref, DerefMut)]
pub struct Match(Harness);

impl Match {
    /// A dedicated server on the map `Yard`.
    pub fn dedicated(settings: &str) -> Self {
        Self::new(1, settings, dedicated("Yard"), |_| {})
    }

    /// A listen server on the map `Yard`, whose player is `Host`.
    pub fn listen(settings: &str) -> Self {
        let plugin = GameModePlugin::default().open("Yard?name=Host");
        Self::new(1, settings, plugin, |_| {})
    }

    pub fn new(
        seed: u64,
        settings: &str,
        plugin: GameModePlugin,
        extend: impl Fn(&mut App) + 'static,
    ) -> Self {
        let content = content(settings);
        let mut harness = Harness::new(seed, move |app| {
            setup(app, content.clone(), plugin.clone());
            extend(app);
        });
        harness.server().arrive();
        Self(harness)
    }

    #[track_caller]
    pub fn until(&mut self, mut done: impl FnMut(&mut Self) -> bool) {
        let happened = (0..PATIENCE).any(|_| {
            self.step();
            done(self)
        });
        assert!(happened, "it never happened");
    }

    /// Starts a client, without waiting for it.
    pub fn knock(&mut self, join: Join, faults: Faults) -> ClientHandle {
        let client = self.0.join(join, faults);
        // It shares the server's plugin, but has a menu to go back to.
        self.client(client)
            .world_mut()
            .remove_resource::<Dedicated>();
        client
    }

    /// Waits until a client's player is ready, or it is back in the menu.
    #[track_caller]
    pub fn await_answer(&mut self, client: ClientHandle) {
        let count = |app: &mut App| {
            let ready = app.heard::<PlayerReady>();
            ready.iter().filter(|it| it.is_local).count()
        };
        let before = count(self.client(client));
        self.until(|it| {
            let app = it.client(client);
            let is_in = app.world().contains_resource::<Client>() && count(app) > before;
            is_in || app.failure().is_some()
        });
    }

    /// Joins with the options that follow `name=`.
    #[track_caller]
    pub fn join(&mut self, name: &str) -> ClientHandle {
        let client = self.knock(Join::default().options(format!("name={name}")), lag(50));
        self.await_answer(client);
        client
    }

    /// Ends a client as the end of its process would: without a word to the server.
    pub fn kill(&mut self, client: ClientHandle) {
        self.set_faults(client, Faults::default().loss(1.0));
        self.leave(client);
    }

    pub fn finish(self) -> Outcome {
        self.0.finish()
    }

    pub fn wait(&mut self, seconds: f64) {
        self.run_for(secs(seconds));
    }
}

pub fn dedicated(url: &str) -> GameModePlugin {
    GameModePlugin::default().dedicated().open(url)
}
