//! Opens the URL on the command line: a map to host, or an address to join.

mod game;
#[cfg(test)]
mod tests;
#[cfg(feature = "window")]
mod window;

use bevy::prelude::*;
use bevy_gasworks::prelude::*;

fn main() -> Result<AppExit> {
    let url = std::env::args().nth(1).unwrap_or("Yard?listen".to_owned());
    let mut app = App::new();
    #[cfg(feature = "window")]
    app.add_plugins(DefaultPlugins);
    #[cfg(not(feature = "window"))]
    app.add_plugins(dedicated);
    game::add_game(
        &mut app,
        game::content()?,
        GameModePlugin::default().open(url),
    );
    #[cfg(feature = "window")]
    app.add_plugins(window::plugin);
    Ok(app.add_systems(Update, report).run())
}

#[cfg(not(feature = "window"))]
fn dedicated(app: &mut App) {
    let frame = std::time::Duration::from_secs(1) / 60;
    let runner = bevy::app::ScheduleRunnerPlugin::run_loop(frame);
    app.add_plugins((MinimalPlugins.set(runner), bevy::log::LogPlugin::default()))
        .init_resource::<Dedicated>();
}

/// There is no menu to go back to, so a busy port or a lost host ends the program.
fn report(
    mut arrivals: MessageReader<Arrived>,
    mut failures: MessageReader<TravelFailed>,
    mut exit: MessageWriter<AppExit>,
) {
    for arrival in arrivals.read() {
        info!("playing {}", arrival.map);
    }
    for failure in failures.read() {
        error!("{}", failure.reason);
        exit.write(AppExit::error());
    }
}
