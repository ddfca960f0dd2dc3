//! The game in a web page.
//!
//! The page says where to go, in its body's attribute `data-link`.
//!
//! | Link | Goes to |
//! | --- | --- |
//! | Nothing | The menu |
//! | `DM-Yard?bots=4` | A map, alone |
//! | `example.com:7778?certificates=HASHES` | A server |
//! | `token=TOKEN` | The server that a token for a browser names |

mod storage;

use bevy::diagnostic::FrameCount;
use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use bevy_gasworks::{ConnectToken, LocalAccount};

use crate::window::{Preferences, menu};
use crate::{LoadError, Sample, SamplePlugin, online};

/// The element that the game draws in.
const CANVAS: &str = "#game";

const USUAL_NAME: &str = "Player";

/// The first frames compile shaders, which can take so long that a login would time out.
const WARM_UP_FRAMES: u32 = 5;

/// Starts the game, and returns while it runs.
pub fn run<S: Sample>() {
    let mut app = App::new();
    let window = Window {
        title: format!("Gasworks {}", S::TITLE),
        canvas: Some(CANVAS.to_owned()),
        fit_canvas_to_parent: true,
        ..default()
    };
    let windows = WindowPlugin {
        primary_window: Some(window),
        ..default()
    };
    app.add_plugins(DefaultPlugins.set(windows));

    let rules = S::load(None).expect("the content that is built in has been tested");
    let draw = S::WINDOW.expect("a page is built with the feature `window`");
    let preferences = Preferences {
        name: USUAL_NAME.to_owned(),
        ..default()
    };
    app.add_plugins(SamplePlugin { rules, seed: None })
        .insert_resource(preferences)
        .insert_resource(LocalAccount(storage::account(S::NAME)))
        .insert_resource(storage::heroes(S::NAME))
        .add_plugins(draw)
        .add_systems(
            Update,
            set_out.run_if(|frames: Res<FrameCount>| frames.0 == WARM_UP_FRAMES),
        )
        .run();
}

fn set_out(world: &mut World) {
    if let Err(error) = follow_link(world, &link_of_page().unwrap_or_default()) {
        menu::tell(world, error);
    }
}

fn link_of_page() -> Option<String> {
    web_sys::window()?.document()?.body()?.dataset().get("link")
}

fn follow_link(world: &mut World, link: &str) -> Result<(), LoadError> {
    if let Some(token) = link.strip_prefix("token=") {
        let token: ConnectToken = token.parse()?;
        let server = Travel::to(token.server().to_string());
        world.travel(server.join(online::join_as(USUAL_NAME).token(token)));
    } else if !link.is_empty() {
        let url: Url = link.parse()?;
        let name = url.option("name").unwrap_or(USUAL_NAME).to_owned();
        let mut preferences = world.resource_mut::<Preferences>();
        preferences.name.clone_from(&name);
        preferences.address = url.server().unwrap_or_default().to_owned();
        preferences.certificates = url.option("certificates").map(str::parse).transpose()?;
        world.travel(online::named(url, &name));
    }
    Ok(())
}
