//! The main menu, the lobby and the pause menu, and what their buttons do.

mod buttons;
mod lobby;
mod pages;
mod pause;
mod travel;

use bevy::prelude::*;
use bevy::ui::UiSystems;
use bevy_gasworks::BindingSystems;
use bevy_gasworks::prelude::*;

pub use buttons::solid;
pub use lobby::Lobby;
pub use pause::Pause;
pub use travel::tell;

use super::theme::pinned;
use super::{Preferences, panel};
use buttons::Focus;
use lobby::Choice;
use pages::{MainMenu, Page};

/// A page can neither host a game, search for one, nor close itself.
const IN_BROWSER: bool = cfg!(target_family = "wasm");

pub fn plugin(app: &mut App) {
    app.init_resource::<Menu>()
        .init_resource::<Pause>()
        .add_plugins((buttons::plugin, travel::plugin))
        .add_plugins((
            panel::plugin::<MainMenu>,
            panel::plugin::<Lobby>,
            panel::plugin::<pause::PauseMenu>,
        ))
        .add_systems(Startup, spawn)
        .add_systems(
            PreUpdate,
            yield_to_menus
                .after(UiSystems::Focus)
                .before(BindingSystems),
        );
}

/// Where the player is in the main menu.
#[derive(Resource, Default)]
struct Menu {
    page: Page,
    /// What has gone wrong.
    notice: Option<String>,
    /// The search, or the opening or joining of a session, that is under way.
    request: Option<RequestId>,
    /// `None` while a search is under way.
    found: Option<Vec<FoundSession>>,
}

/// What a button or a key does.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
enum Action {
    Open(Page),
    /// What Escape does.
    Back,
    Edit(Field),
    ToggleListing,
    Solo,
    Host,
    Join,
    JoinFound(usize),
    Quit,
    ToggleReady,
    /// Steps through a choice's values.
    Choose(Choice, isize),
    Leave,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Field {
    Name,
    Address,
    Bind,
    Password,
}

impl Field {
    fn of(self, preferences: &mut Preferences) -> &mut String {
        match self {
            Self::Name => &mut preferences.name,
            Self::Address => &mut preferences.address,
            Self::Bind => &mut preferences.bind,
            Self::Password => &mut preferences.password,
        }
    }

    fn most_characters(self) -> usize {
        match self {
            Self::Name => 24,
            _ => 100,
        }
    }
}

fn spawn(mut commands: Commands) {
    let over_the_hud = GlobalZIndex(10);
    let left = pinned(AlignItems::Start, JustifyContent::Center);
    commands.spawn((left, MainMenu, over_the_hud));
    let middle = pinned(AlignItems::Center, JustifyContent::Center);
    commands.spawn((middle, pause::PauseMenu, over_the_hud));
}

fn yield_to_menus(
    mut bindings: ResMut<InputBindings>,
    mut mouse: ResMut<ButtonInput<MouseButton>>,
    (pause, here): (Res<Pause>, Res<Whereabouts>),
    panels: Query<&Interaction>,
) {
    bindings.set_enabled(!pause.0 && !here.is_in_menu());
    if panels.iter().any(|it| *it != Interaction::None) {
        mouse.clear_just_pressed(MouseButton::Left);
    }
}

impl Command for Action {
    type Out = ();

    fn apply(self, world: &mut World) {
        match self {
            Self::Open(page) => open(world, page),
            Self::Back => back(world),
            Self::Edit(_) => {}
            Self::ToggleListing => world.resource_mut::<Preferences>().listed ^= true,
            Self::Solo => travel::solo(world),
            Self::Host => travel::host(world),
            Self::Join => travel::join(world),
            Self::JoinFound(index) => travel::join_found(world, index),
            Self::Quit => _ = world.write_message(AppExit::Success),
            Self::ToggleReady => lobby::toggle_ready(world),
            Self::Choose(choice, step) => lobby::choose(world, choice, step),
            Self::Leave => travel::leave(world),
        }
    }
}

fn open(world: &mut World, page: Page) {
    travel::cancel(world);
    world.insert_resource(Menu { page, ..default() });
    world.insert_resource(Focus::default());
    if page == Page::Browse {
        travel::search(world);
    }
}

fn back(world: &mut World) {
    let here = world.resource::<Whereabouts>();
    if here.is_travelling() {
        travel::leave(world);
    } else if here.is_in_menu() {
        open(world, Page::Home);
    } else {
        pause::toggle(world);
    }
}
