//! Opens the URL on the command line: a map to host, or an address to join.

mod game;
#[cfg(test)]
mod tests;
#[cfg(feature = "window")]
mod window;

use bevy::prelude::*;
use bevy_gasworks::prelude::*;

fn main() -> Result<AppExit> {
    let url = std::env::args().nth(1).unwrap_or("Range?listen".to_owned());
    let mut app = App::new();
    #[cfg(feature = "window")]
    app.add_plugins(DefaultPlugins);
    #[cfg(not(feature = "window"))]
    app.add_plugins(DedicatedPlugins);
    let start = GameModePlugin::default().open(url);
    game::add_game(&mut app, game::content()?, start);
    #[cfg(feature = "window")]
    app.add_plugins(window::plugin);
    app.add_systems(Update, quit.run_if(on_message::<TravelFailed>));
    Ok(app.run())
}

/// There is no menu to go back to, so a busy port or a lost host ends the program.
fn quit(mut exit: MessageWriter<AppExit>) {
    exit.write(AppExit::error());
}
