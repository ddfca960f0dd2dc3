//! What the commands say of the arena's own modes.

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use gasworks_shell::commands::commentary::Commentary;
use gasworks_shell::matches::team_name;

use crate::game::ControlPoint;

pub fn plugin(app: &mut App) {
    app.add_systems(Last, captures.run_if(resource_exists::<Commentary>));
}

fn captures(
    point: Single<&ControlPoint>,
    mut owner: Local<Option<Team>>,
    mut out: ResMut<Commentary>,
) {
    if std::mem::replace(&mut *owner, point.owner) != point.owner
        && let Some(team) = point.owner
    {
        out.unsaid
            .push(format!("{} has the point", team_name(team)));
    }
}
