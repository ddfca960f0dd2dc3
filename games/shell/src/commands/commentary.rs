//! What `play`, `serve` and `bot` say as things happen.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy_gasworks::Round;
use bevy_gasworks::prelude::*;

use super::{Console, machine};
use crate::matches::{Kill, LOBBY, Offer, Score, Winner, round_news};

#[derive(Resource, Default)]
pub struct Commentary {
    pub unsaid: Vec<String>,
    /// Clients that the server has admitted.
    pub joins: usize,
    /// The server hears of monsters' deaths too.
    pub kills: usize,
}

/// On a player who has been announced, and so is known again after a drop.
#[derive(Component)]
struct Greeted;

pub fn plugin(app: &mut App) {
    let systems = (arrivals, comings_and_goings, kills, rounds, match_states);
    app.init_resource::<Commentary>()
        .add_observer(|_: On<ContentChanged>, mut out: ResMut<Commentary>| {
            out.unsaid.push("Playing the edited content".to_owned());
        })
        .add_systems(Last, systems.chain());
}

/// Says what has happened since the last call.
pub fn say(app: &mut App, console: &Console) {
    let now = machine::now(app);
    for line in app
        .world_mut()
        .resource_mut::<Commentary>()
        .unsaid
        .drain(..)
    {
        console.say_at(now, line);
    }
}

fn arrivals(
    mut arrivals: MessageReader<Arrived>,
    game: Single<&GameState>,
    mut out: ResMut<Commentary>,
) {
    for Arrived { map, .. } in arrivals.read() {
        out.unsaid.push(match game.mode() {
            LOBBY => "Arrived in the lobby".to_owned(),
            mode => format!("Arrived at {map} for {mode}"),
        });
    }
}

/// `names` is by connection, since a leaver's player may have gone by the time that it is reported.
fn comings_and_goings(
    (mut joined, mut left): (MessageReader<ClientJoined>, MessageReader<ClientLeft>),
    (connections, players): (Query<&Owns>, Query<(&PlayerState, Has<Greeted>)>),
    mut names: Local<EntityHashMap<String>>,
    mut out: ResMut<Commentary>,
    mut commands: Commands,
) {
    for &ClientJoined { connection, .. } in joined.read() {
        if let Ok(player) = connections.get(connection).map(Owns::entity)
            && let Ok((state, is_known)) = players.get(player)
        {
            let what = if is_known { "is back" } else { "joined" };
            out.unsaid.push(format!("{} {what}", state.name()));
            out.joins += 1;
            names.insert(connection, state.name().to_owned());
            commands.entity(player).insert(Greeted);
        }
    }
    for ClientLeft {
        connection, reason, ..
    } in left.read()
    {
        out.unsaid
            .extend(names.remove(connection).map(|name| match reason {
                DisconnectReason::Left => format!("{name} left"),
                reason => format!("{name} was dropped: {reason}"),
            }));
    }
}

fn kills(
    (mut own, mut told): (MessageReader<Kill>, MessageReader<FromServer<Kill>>),
    role: Res<Role>,
    mut out: ResMut<Commentary>,
) {
    let told = told
        .read()
        .map(|it| &it.call)
        .filter(|_| *role == Role::Client);
    for kill in own.read().chain(told) {
        out.unsaid.push(kill.to_string());
        out.kills += 1;
    }
}

fn rounds(game: Single<&GameState>, mut last: Local<Option<Round>>, mut out: ResMut<Commentary>) {
    if std::mem::replace(&mut *last, game.round()) != game.round()
        && let Some(round) = game.round()
    {
        out.unsaid.push(round_news(round));
    }
}

fn match_states(
    mut changes: MessageReader<MatchStateChanged>,
    game: Single<(&GameState, Option<&Winner>)>,
    mut out: ResMut<Commentary>,
) {
    let (state, winner) = *game;
    for change in changes.read().filter(|_| state.mode() != LOBBY) {
        out.unsaid.extend(match (change.new, winner) {
            (MatchState::InProgress, _) => Some("The match is on".to_owned()),
            (MatchState::WaitingPostMatch, Some(winner)) => {
                Some(format!("The match is over. {winner}"))
            }
            _ => None,
        });
    }
}

/// Greets this machine's player, with the score that the server has for them.
pub fn greet(app: &mut App, console: &Console) {
    let world = app.world_mut();
    let mut own = world.query_filtered::<(&PlayerState, &Score), With<LocalPlayer>>();
    if let Ok((player, score)) = own.single(world) {
        let Score {
            kills,
            monsters,
            deaths,
        } = score;
        let monsters = match world.resource::<Offer>().has_monsters() {
            true => format!(", monsters {monsters}"),
            false => String::new(),
        };
        console.say(format_args!(
            "Joined as {} (kills {kills}{monsters}, deaths {deaths})",
            player.name()
        ));
    }
}
