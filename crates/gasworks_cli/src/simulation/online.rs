//! A scenario on a server, with a predicting client for each of its actors.

use std::collections::{BTreeMap, VecDeque};

use gasworks::prediction::{MAX_PAYLOAD, Tick, wire};
use gasworks::{AbilitySystem, ActorId, Span, Time, Vector, World};
use gasworks_net::testing::{ClientHandle, ControlChange, Harness};
use gasworks_net::transport::Faults;
use gasworks_net::{NetSettings, Protocol, WorldClient};

use super::cast::Cast;
use crate::scenario::{Action, Change, Command, Entry, Mistake, Role};

pub(crate) const TICK: Span = Span::per_tick(World::TICK_RATE);

/// Long enough for the worst link to drain before idle time is skipped, and for a client to get into
/// step afterwards.
pub(super) const IDLE_MARGIN: Span = Span::from_flicks(10 * Span::SECOND.flicks());

/// Each client is sent every actor, so the work grows with the square of this.
const MAX_CLIENTS: usize = 128;

/// A frame counts a button's presses modulo 256.
const MAX_REPEATS: u16 = 255;

/// Is given a client whose next tick begins at the given time, by its own clock.
pub(crate) type ClientHook<'h> = dyn FnMut(&Cast, Role, &mut WorldClient, Time) + 'h;

/// Between calls, the clients have had their frame for the server's next tick.
pub(crate) struct Online<'a> {
    pub harness: Harness,
    /// In the order of joining.
    pub players: Vec<Player<'a>>,
}

pub(crate) struct Player<'a> {
    pub role: Role,
    pub actor: ActorId,
    pub client: ClientHandle,
    /// The commands with input that its client has yet to give, each with its time and repetitions.
    script: VecDeque<(Time, &'a Command, u16)>,
}

impl<'a> Online<'a> {
    pub fn new(
        world: World,
        cast: &Cast<'a>,
        start: Tick,
        faults: &Faults,
        seed: u64,
    ) -> Result<Self, Mistake> {
        let is_player = |&(role, actor): &(Role, ActorId)| {
            cast.scenario.actors[role.0].new.is_some() && world.mind(actor).is_none()
        };
        let played: Vec<_> = cast.assigned().filter(is_player).collect();
        if played.len() > MAX_CLIENTS {
            let why =
                format!("with a client for each, a scenario may have {MAX_CLIENTS} actors at most");
            return Err(Mistake::new(cast.scenario.span.clone(), why));
        }
        let mut protocol = Protocol::new("scenario", cast.content.clone());
        protocol.start = start;
        let mut harness = Harness::new(seed, world, protocol, NetSettings::default());
        let players = played.into_iter().map(|(role, actor)| {
            let client = harness.join(Some(actor), faults.clone());
            harness.set_name(client, format!("{}'s client", cast.name(actor)));
            let script = script_of(role, &cast.scenario.timeline);
            Player {
                role,
                actor,
                client,
                script,
            }
        });
        let players = players.collect();
        Ok(Self { harness, players })
    }

    /// One that is summoned, is placed by the map or has a mind has none: it is the server's to play.
    pub fn client_of(&self, role: Role) -> Option<ClientHandle> {
        let player = self.players.iter().find(|it| it.role == role);
        player.map(|it| it.client)
    }

    /// Has the server judge in the present the shots of each actor that never presses a button. Only
    /// the server starts its abilities, so nobody aims them at what a client shows.
    pub fn compensate_only_those_who_press(&mut self) {
        for player in &self.players {
            let mut changes = player
                .script
                .iter()
                .flat_map(|(_, it, _)| it.control_changes(|_| None));
            let presses = changes.any(|it| matches!(it, ControlChange::Press(_)));
            self.harness
                .server_mut()
                .set_lag_compensation(player.actor, presses);
        }
    }

    /// The timeline as the server plays it. Input waits for the first tick that starts at or after its time.
    pub fn schedule(&self, timeline: &'a [Entry]) -> Vec<(Time, &'a Entry)> {
        let is_input = |entry: &Entry| match entry.action {
            Action::Command {
                command: Command::Change(role, ref change),
                ..
            } => change.is_control() && self.client_of(role).is_some(),
            _ => false,
        };
        let time = |entry: &Entry| match is_input(entry) {
            true => first_tick_from(entry.at),
            false => entry.at,
        };
        let mut schedule: Vec<_> = timeline.iter().map(|it| (time(it), it)).collect();
        // The sort is stable, so input still comes before all that is written for that tick's instant.
        schedule.sort_by_key(|&(at, _)| at);
        schedule
    }

    pub fn advance_to(&mut self, time: Time, cast: &Cast, hook: &mut ClientHook) {
        while self.end_of_next_tick() <= time {
            self.step(cast, hook);
        }
        self.harness.server_mut().advance_within_tick(time);
    }

    fn end_of_next_tick(&self) -> Time {
        let server = self.harness.server();
        server.net().protocol().time_at(server.tick() + 1)
    }

    /// Finishes the server's tick, and gives each client its next frame.
    pub fn step(&mut self, cast: &Cast, hook: &mut ClientHook) {
        self.harness.step_server();
        self.step_clients(cast, hook);
    }

    /// Jumps to shortly before `time`, if nothing can happen until then and that is far off.
    pub fn skip_idle_time(&mut self, time: Time, cast: &Cast, hook: &mut ClientHook) {
        let world = self.harness.server().world();
        if time - world.now() < IDLE_MARGIN * 2 || !is_idle(world) {
            return;
        }
        let idle = world.next_timer().unwrap_or(time).min(time) - world.now();
        if idle >= IDLE_MARGIN * 2 {
            self.harness.step_server();
            self.harness
                .skip_ticks(((idle - IDLE_MARGIN).flicks() / TICK.flicks()) as u32);
            self.step_clients(cast, hook);
        }
    }

    fn step_clients(&mut self, cast: &Cast, hook: &mut ClientHook) {
        self.harness.step_clients(|handle, client, tick| {
            let protocol = client.net().protocol();
            if tick > protocol.start {
                let now = protocol.time_at(tick - 1);
                let player = &mut self.players[handle.0 as usize];
                player.give_input(client, cast, now);
                hook(cast, player.role, client, now);
            }
        });
    }
}

impl Player<'_> {
    fn give_input(&mut self, client: &mut WorldClient, cast: &Cast, now: Time) {
        while let Some((_, command, repeat)) = self.script.pop_front_if(|(at, ..)| *at <= now) {
            for _ in 0..repeat.min(MAX_REPEATS) {
                let changes = command.control_changes(|role| cast.id(role).ok());
                changes.for_each(|it| client.script(it));
            }
        }
    }
}

/// Whether only a timer or a command can make anything happen.
fn is_idle(world: &World) -> bool {
    let is_at_rest = |actor: &AbilitySystem| {
        *actor.controls() == actor.controls().neutral()
            && world.mover(actor.id()).is_none()
            && world.mind(actor.id()).is_none()
            && actor.motion_over(world.now(), world.now() + TICK) == Vector::ZERO
    };
    world.platforms().is_empty()
        && world.projectiles().is_empty()
        && world.zones().is_empty()
        && world.actors().all(is_at_rest)
}

/// Refuses a timeline that gives a client more input in one tick than a frame can list. The rest
/// would merge into one press, and the run would differ for a reason that is not lag.
pub(super) fn check_input_fits(cast: &Cast) -> Result<(), Mistake> {
    let mut bytes_by_frame = BTreeMap::<_, usize>::new();
    for entry in &cast.scenario.timeline {
        if let Action::Command {
            command, repeat, ..
        } = &entry.action
            && let Some(role) = command.subject()
            && cast.scenario.actors[role.0].new.is_some()
        {
            let changes = command.control_changes(|role| cast.id(role).ok());
            let changes = changes.map(|it| wire::encode(&it).len());
            let bytes = bytes_by_frame
                .entry((role, first_tick_from(entry.at)))
                .or_default();
            *bytes += changes.sum::<usize>() * usize::from(*repeat);
            if *bytes > MAX_PAYLOAD {
                let name = &cast.scenario.actors[role.0].name;
                let why = format!(
                    "this is more input than {name}'s client can send in one tick; spread it over time"
                );
                return Err(Mistake::new(entry.span.clone(), why));
            }
        }
    }
    Ok(())
}

fn script_of(role: Role, timeline: &[Entry]) -> VecDeque<(Time, &Command, u16)> {
    let commands = timeline.iter().filter_map(|entry| match &entry.action {
        Action::Command {
            command, repeat, ..
        } => Some((entry.at, command, *repeat)),
        _ => None,
    });
    commands
        .filter(|(_, it, _)| {
            it.subject() == Some(role) && it.changes().iter().any(Change::is_control)
        })
        .collect()
}

fn first_tick_from(time: Time) -> Time {
    Time::ZERO + TICK * ((time.flicks() + TICK.flicks() - 1) / TICK.flicks())
}
