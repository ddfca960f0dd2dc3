//! Clients as players: their logins, their messages, and seats that are kept when they drop.

use std::time::Duration;

use bevy::ecs::message::MessageCursor;
use bevy::prelude::*;
use bevy_replicon::prelude::*;
use gasworks::Span;
use serde::{Deserialize, Serialize};

use super::referee::{self, Referee};
use super::seats::Occupant;
use super::storage::CharacterStorage;
use super::{Game, LoginRequest};
use crate::base::body::Body;
use crate::base::hook::add_hook;
use crate::base::role::Role;
use crate::base::turn::Turn;
use crate::base::url::Options;
use crate::framework::player::{
    Controller, ControllerOf, PlayerRequest, PlayerScore, Restraint, take_requests,
};
use crate::framework::state::{GameState, MapSerial, MatchState};
use crate::framework::systems::GameModeSystems;
use crate::framework::travel::Whereabouts;
use crate::net::{
    Admission, BeforeJoining, ClientLeft, ConnectionCommands, DisconnectReason, Login, NetSettings,
    OwnedBy, PredictAppExt, RejoinSecret, Viewpoint,
};
use gasworks::store::CharacterKey;

/// How long a client may take to load a map.
const LOAD_TIMEOUT: Duration = Duration::from_secs(120);

pub(super) fn plugin(app: &mut App) {
    app.world_mut().resource_mut::<NetSettings>().admission = Admission::Manual;
    let frame = GameModeSystems::Frame
        .after(ServerSystems::Receive)
        .after(ClientSystems::Receive);
    let report = report
        .run_if(resource_equals(Role::Client))
        .before(ClientSystems::Send);
    app.init_resource::<Inbox>()
        .add_observer(note_login)
        .add_observer(forget_login)
        .replicate::<GameState>()
        .add_plugins(crate::framework::player::sharing_plugin)
        .replicate::<PlayerScore>()
        .replicate::<Controller>()
        .replicate::<ControllerOf>()
        .replicate::<RejoinSecret>()
        .add_visibility_filter::<OnlyFor>()
        .predict::<Restraint>()
        .predict::<Turn>()
        .add_client_message::<Report>(Channel::Ordered)
        .add_plugins((
            crate::framework::travel::net_plugin,
            crate::framework::player::rejoin_plugin,
        ))
        .configure_sets(PreUpdate, frame)
        .add_systems(PostUpdate, report);
    add_hook::<BeforeJoining>(app, referee::close);
}

/// What a client tells the mode.
#[derive(Message, Clone, Serialize, Deserialize)]
enum Report {
    Loaded(MapSerial),
    Request(PlayerRequest),
}

/// On a controller: the one connection that is sent it.
#[derive(Component)]
#[component(immutable)]
struct OnlyFor(Entity);

impl VisibilityFilter for OnlyFor {
    type ClientComponent = AuthorizedClient;
    type Scope = Entity;

    fn is_visible(&self, client: Entity, _: Option<&AuthorizedClient>) -> bool {
        self.0 == client
    }
}

/// On a connection whose [`Viewpoint`] is that of a followed player, and not the game's own.
#[derive(Component)]
struct Following;

#[derive(Resource, Default)]
struct Inbox {
    reports: MessageCursor<FromClient<Report>>,
    departures: MessageCursor<ClientLeft>,
    /// Connections that have yet to be answered.
    logins: Vec<Entity>,
}

fn report(world: &mut World, mut reported: Local<Option<Entity>>) {
    let loaded = world.resource::<Whereabouts>().loaded;
    if std::mem::replace(&mut *reported, loaded) != loaded
        && let Some(state) = loaded.and_then(|it| world.get::<GameState>(it))
    {
        world.write_message(Report::Loaded(state.serial));
    }
    let requests = take_requests(world);
    if loaded.is_some() {
        world.write_message_batch(requests.into_iter().map(Report::Request));
    }
}

/// Reports with their connections, and departures.
type Mail = (Vec<(Entity, Report)>, Vec<ClientLeft>);

fn note_login(login: On<Add, Login>, mut inbox: ResMut<Inbox>) {
    inbox.logins.push(login.entity);
}

fn forget_login(login: On<Remove, Login>, mut inbox: ResMut<Inbox>) {
    inbox.logins.retain(|&it| it != login.entity);
}

impl Referee<'_> {
    /// Says whether there was anything to do.
    pub fn serve_connections(&mut self) -> bool {
        let (reports, departures) = self.read_inbox().unwrap_or_default();
        let has_mail = !(reports.is_empty() && departures.is_empty());
        departures
            .iter()
            .for_each(|left| self.handle_departure(left));
        reports
            .into_iter()
            .for_each(|(from, report)| self.handle_report(from, report));

        let mut overdue = self.game.players();
        overdue.retain(|&player| self.is_overdue(player));
        for &player in &overdue {
            // A seat that is only kept has nobody to tell.
            self.kick(player, "the map took too long to load");
        }
        // Those who come between two maps wait for the next.
        let is_open = self.match_state() != MatchState::LeavingMap;
        let inbox = self.game.get_resource_mut::<Inbox>().filter(|_| is_open);
        let logins = inbox.map_or(Vec::new(), |mut it| std::mem::take(&mut it.logins));
        for &connection in &logins {
            self.answer(connection);
            // The mode may have removed a bot, whose seat the next one needs.
            self.follow_orders();
        }
        has_mail || !overdue.is_empty() || !logins.is_empty()
    }

    fn read_inbox(&mut self) -> Option<Mail> {
        let mut inbox = std::mem::take(&mut *self.game.get_resource_mut::<Inbox>()?);
        let reports = inbox.reports.read(self.game.resource());
        let reports = reports.filter_map(|it| Some((it.client_id.entity()?, it.message.clone())));
        let reports = reports.collect();
        let departures = inbox.departures.read(self.game.resource());
        let departures = departures.cloned().collect();
        *self.game.resource_mut() = inbox;
        Some((reports, departures))
    }

    fn answer(&mut self, connection: Entity) {
        if let Err(reason) = self.request_of(connection).and_then(|it| self.log_in(&it)) {
            self.game.disconnect(connection, &reason);
        }
    }

    fn request_of(&mut self, connection: Entity) -> Result<LoginRequest, String> {
        let login = self.game.get::<Login>(connection).ok_or("no login")?;
        let mut request = LoginRequest {
            options: Options::parse(login.options()).map_err(|error| error.to_string())?,
            attachment: login.attachment().to_vec(),
            connection: Some(connection),
            account: login.account().map(|it| CharacterKey::new(it.to_string())),
            returning: None,
        };
        let by_character = || {
            let player = self
                .game
                .claimant(&CharacterStorage::key_of(&self.game, &request)?)?;
            (Some(player) != self.game.local_player()).then_some(player)
        };
        let returning = self.game.seat_holder(login).or_else(by_character);
        // A client that was killed can be back before its old connection has timed out.
        if let Some(player) = returning
            && let Some(old) = self.game.seat(player).and_then(|seat| seat.connection())
        {
            self.game.disconnect(old, "the player has joined again");
            self.keep_seat(player);
        }
        request.returning = returning.filter(|&it| self.game.seat(it).is_some());
        Ok(request)
    }

    fn handle_report(&mut self, connection: Entity, report: Report) {
        let Some(player) = self.game.player_at(connection) else {
            return;
        };
        let is_loading = self
            .game
            .player(player)
            .is_some_and(|it| it.loaded.is_none());
        let is_open = self.match_state() != MatchState::LeavingMap;
        match report {
            Report::Loaded(map) if is_loading && is_open && map == self.game.state().serial => {
                self.start_player(player);
            }
            Report::Request(request) if !is_loading => self.grant(player, request),
            _ => {}
        }
    }

    fn handle_departure(&mut self, left: &ClientLeft) {
        use DisconnectReason::{Lost, TimedOut};

        let Some(player) = self.game.player_at(left.connection) else {
            return;
        };
        let has_grace = self.game.settings().rejoin_grace > Span::ZERO;
        if has_grace && matches!(left.reason, TimedOut | Lost(_)) {
            self.keep_seat(player);
        } else {
            self.remove_player(player);
        }
    }

    fn keep_seat(&mut self, player: Entity) {
        self.log_out(player);
        let grace = self.game.settings().rejoin_grace.as_secs();
        let until = self.game.real_time() + Duration::try_from_secs_f64(grace).unwrap_or_default();
        self.game
            .edit_seat(player, |seat| seat.occupant = Occupant::Expected(until));
        self.game.edit_player(player, |state| {
            (state.is_away, state.is_ready_to_start) = (true, false);
        });
        self.game.set_loaded(player, None);
        self.game.awaits_character(player, false);
        self.game.save_characters();
        self.game.despawn_pawn(player);
        if let Ok(mut player) = self.game.get_entity_mut(player) {
            player.remove::<OwnedBy>();
        }
    }

    /// Whether a seat has been kept for long enough, or its client has had its time to load.
    fn is_overdue(&self, player: Entity) -> bool {
        let (Some(seat), now) = (self.game.seat(player), self.game.real_time()) else {
            return false;
        };
        match seat.occupant {
            Occupant::Expected(until) => until <= now,
            Occupant::Remote(_) => {
                self.game
                    .player(player)
                    .is_some_and(|it| it.loaded.is_none())
                    && self.match_state() != MatchState::LeavingMap
                    && seat.loading_since + LOAD_TIMEOUT <= now
            }
            _ => false,
        }
    }
}

impl Game<'_> {
    fn player_at(&self, connection: Entity) -> Option<Entity> {
        self.find_seat(|seat| seat.occupant == Occupant::Remote(connection))
    }

    fn seat_holder(&self, login: &Login) -> Option<Entity> {
        let secret_of = |player| self.get::<RejoinSecret>(self.controller(player)?);
        let mut players = self.roster().iter().copied();
        players.find(|&player| secret_of(player).is_some_and(|it| login.holds(&it.0)))
    }

    /// Gives a player to a connection, and lets that in.
    pub(super) fn connect(&mut self, player: Entity, connection: Entity) {
        let Some(controller) = self.controller(player) else {
            return self.disconnect(connection, "the server has removed the player");
        };
        let now = self.real_time();
        self.edit_seat(player, |seat| {
            (seat.occupant, seat.loading_since) = (Occupant::Remote(connection), now);
        });
        self.edit_player(player, |state| state.is_away = false);
        if let Ok(mut connection) = self.get_entity_mut(connection) {
            connection.admit();
        }
        self.insert_on(player, OwnedBy(connection));
        self.entity_mut(controller)
            .insert(OnlyFor(connection))
            .insert_if_new((RejoinSecret::random(), Replicated));
    }

    pub(super) fn disconnect(&mut self, connection: Entity, reason: &str) {
        if let Ok(mut connection) = self.get_entity_mut(connection) {
            connection.kick(reason);
        }
    }

    /// Sends a player's client what is near the pawn of `followed`, or near its own again.
    pub(super) fn look_from(&mut self, player: Entity, followed: Option<Entity>) {
        let place = followed.and_then(|it| Some(self.get::<Body>(self.pawn(it)?)?.position));
        let connection = self.seat(player).and_then(|seat| seat.connection());
        let Some(Ok(mut connection)) = connection.map(|it| self.get_entity_mut(it)) else {
            return;
        };
        match place {
            Some(place) => drop(connection.insert((Viewpoint(place), Following))),
            None if connection.contains::<Following>() => {
                connection.remove::<(Viewpoint, Following)>();
            }
            None => {}
        }
    }
}
