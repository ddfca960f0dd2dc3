//! A predicting client over a plain `World`.

use std::collections::BTreeMap;
use std::time::Duration;

use gasworks::prediction::{
    ActorView, Audience, Difference, InputFrame, OwnState, Played, Sight, Tick,
};
use gasworks::{
    AbilitySystem, ActorId, Body, Content, Controls, Event, EventKind, OwnSummon, Time, World,
};
use serde_json::Value;

use super::script::{ControlChange, PendingInput};
use crate::client::{Request, Restore, Sighting};
use crate::protocol::{ItemKey, Thing};
use crate::testing::{Audit, CueLog, Predictor, ServerLog};
use crate::transport::ClientLink;
use crate::{Client, DisconnectReason, Join, NetSettings, Protocol};

/// Something that a [`WorldClient`] sees and does not predict.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SeenThing {
    /// What it is.
    pub thing: Thing,
    /// Where to draw it in this frame.
    pub body: Option<Body>,
}

/// A [`Client`] that predicts its own player in a [`World`].
///
/// Give the [world](Self::world_mut) the server's walls. Then, in each frame, set the
/// [controls](Self::controls_mut), call [`run_frame`](Self::run_frame), read the
/// [events](Self::drain_events), and draw the own [actor](Self::actor) and all that is [seen](Self::seen).
///
/// The [crate's guide](crate#quick-start) runs a client against a server.
///
/// ```
/// # use std::time::Duration;
/// # use gasworks::{Body, Vector};
/// # use gasworks_net::transport::ClientLink;
/// # use gasworks_net::{DisconnectReason, WorldClient};
/// /// Runs a frame, and returns the bodies to draw.
/// fn run_frame(
///     client: &mut WorldClient,
///     link: &mut ClientLink,
///     stick: Vector,
///     elapsed: Duration,
/// ) -> Result<Vec<Body>, DisconnectReason> {
///     client.controls_mut().set_movement(stick);
///     client.run_frame(link, elapsed)?;
///     for event in client.drain_events() {
///         println!("{event:?}");
///     }
///     let own = client.actor().and_then(|actor| client.world().space().body(actor.id()));
///     let others = client.seen().filter_map(|(_, seen)| seen.body);
///     Ok(others.chain(own.copied()).collect())
/// }
/// # let protocol = gasworks_net::Protocol::new("test", gasworks::Content::from_toml("attributes.Health = 100")?);
/// # let mut client = WorldClient::new(protocol, Default::default(), Default::default());
/// # let mut link = ClientLink::new(gasworks_net::transport::MemoryNetwork::default().client());
/// # assert!(run_frame(&mut client, &mut link, Vector::ZERO, Duration::from_millis(16))?.is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct WorldClient {
    net: Client,
    own: OwnPlayer,
    /// The input for the next tick.
    frame: InputFrame,
    seen: BTreeMap<ItemKey, SeenThing>,
    /// The own actor as it was before the replay that is under way.
    before_replay: Option<ActorView>,
    /// The last actor that it has stopped predicting, whose end the server may yet tell of.
    former_actor: Option<ActorView>,
    played: Played,
    events: Vec<Event>,
    /// These two are kept only under a test's harness.
    pub(crate) cues: Option<CueLog>,
    pub(crate) audit: Audit,
}

/// All that rolls back.
#[derive(Debug)]
struct OwnPlayer {
    world: World,
    actor: Option<ActorId>,
    protocol: Protocol,
}

impl WorldClient {
    /// Starts to log in.
    ///
    /// # Panics
    /// If the protocol has another rate than [`World::TICK_RATE`].
    pub fn new(protocol: Protocol, settings: NetSettings, join: Join) -> Self {
        assert_eq!(
            protocol.tick_rate,
            World::TICK_RATE,
            "a `World` has one tick rate"
        );
        Self {
            net: Client::new(protocol.clone(), &settings, &join),
            own: OwnPlayer {
                world: World::predicting(protocol.content.clone()),
                actor: None,
                protocol,
            },
            frame: InputFrame::default(),
            seen: BTreeMap::new(),
            before_replay: None,
            former_actor: None,
            played: Played::default(),
            events: Vec::new(),
            cues: None,
            audit: Audit::default(),
        }
    }

    /// The connection.
    pub fn net(&self) -> &Client {
        &self.net
    }

    /// The connection, to give it datagrams or to send messages.
    pub fn net_mut(&mut self) -> &mut Client {
        &mut self.net
    }

    /// The predicted world. It holds the walls, the own actor, its projectiles and its zones.
    pub fn world(&self) -> &World {
        &self.own.world
    }

    /// The predicted world, to give it walls or load a map. A correction undoes any other change.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.own.world
    }

    /// The player's buttons, movement and aim. Write them at any time: presses are counted, so a tap
    /// between two ticks is not lost.
    pub fn controls_mut(&mut self) -> &mut Controls {
        &mut self.frame.controls
    }

    /// The actor that the server has given this client, as it is predicted to be.
    pub fn actor(&self) -> Option<&AbilitySystem> {
        self.own.world.actor(self.own.actor?)
    }

    /// The other actors, and their projectiles and zones, a little in the past.
    pub fn seen(&self) -> impl Iterator<Item = (ItemKey, &SeenThing)> {
        self.seen.iter().map(|(&key, seen)| (key, seen))
    }

    /// Another actor, and where to draw it.
    pub fn seen_actor(&self, actor: ActorId) -> Option<(&ActorView, Option<Body>)> {
        let seen = self.seen.get(&ItemKey::of(actor))?;
        Some((seen.thing.actor()?, seen.body))
    }

    /// The own actor's summons that are not [seen](Self::seen) yet. Draw a stand-in for each. The
    /// actor that takes its place has its id as [`ActorView::summon_id`].
    pub fn awaited_summons(&self) -> Vec<OwnSummon> {
        let (sight, now) = (self.net.sight(), self.own.world.now());
        let awaited = self.actor().map(|it| sight.awaited_summons(it, now));
        awaited.into_iter().flatten().copied().collect()
    }

    /// Takes what has happened since the last call: the own player's events as they are predicted,
    /// the net difference of each correction, and the changes and cues of the others.
    pub fn drain_events(&mut self) -> impl ExactSizeIterator<Item = Event> {
        self.events.drain(..)
    }

    /// Reads what has arrived, predicts the ticks that are due, and sends the input. An error ends
    /// the connection.
    pub fn run_frame(
        &mut self,
        link: &mut ClientLink,
        elapsed: Duration,
    ) -> Result<(), DisconnectReason> {
        self.run_frame_with(link, elapsed, None, |_, _| {})
    }

    /// Tells the server that the player has chosen to go.
    pub fn leave(mut self, mut link: ClientLink) {
        link.close(&mut self.net, &DisconnectReason::Left);
    }

    /// `before_tick` is called as each new tick begins. With a `log`, each correction is audited.
    pub(crate) fn run_frame_with(
        &mut self,
        link: &mut ClientLink,
        elapsed: Duration,
        log: Option<&ServerLog>,
        before_tick: impl FnMut(&mut Self, Tick),
    ) -> Result<(), DisconnectReason> {
        let received = link.receive(&mut self.net, elapsed);
        let result = received.and_then(|()| self.serve_requests(log, before_tick));
        match &result {
            Ok(()) => link.send(&mut self.net),
            Err(reason) => link.close(&mut self.net, reason),
        }
        result
    }

    /// Does a frame's work after [`Client::read_messages`], where no [`ClientLink`] is used.
    pub fn update(&mut self) -> Result<(), DisconnectReason> {
        self.serve_requests(None, |_, _| {})
    }

    fn serve_requests(
        &mut self,
        log: Option<&ServerLog>,
        mut before_tick: impl FnMut(&mut Self, Tick),
    ) -> Result<(), DisconnectReason> {
        while let Some(request) = self.net.poll_request()? {
            match request {
                Request::Restore(restore) => self.restore(*restore, log)?,
                Request::ReadInput(tick) => {
                    before_tick(self, tick);
                    let next = InputFrame::new(self.frame.controls);
                    self.net
                        .submit_input(std::mem::replace(&mut self.frame, next));
                }
                Request::Step {
                    tick,
                    input,
                    sight,
                    is_replay,
                } => self.step(tick, &(input, sight), is_replay),
                Request::FinishReplay => self.finish_replay(),
                Request::Show(sighting) => self.show(*sighting),
                Request::Hide(item) => self.hide(item),
                Request::Publish(events) => self.publish_told(events),
                Request::Settle(time) => {
                    self.played.settle(time);
                    self.publish_retractions();
                }
                Request::ChangeContent(hash) => {
                    let own = self.own.world.content().hash();
                    return Err(DisconnectReason::content_changed(hash, own));
                }
            }
        }
        for (item, body) in self.net.bodies(self.own.world.platforms().offsets()) {
            self.seen
                .entry(item)
                .and_modify(|seen| seen.body = Some(body));
        }
        Ok(())
    }

    fn restore(
        &mut self,
        restore: Restore,
        log: Option<&ServerLog>,
    ) -> Result<(), DisconnectReason> {
        if let Some(item) = restore.replaces {
            self.hide(item);
        }
        self.before_replay = self.own.view();
        if restore.is_new_actor {
            self.let_go_of_actor();
            // Presses made before the player had this actor must not fire on it.
            if let Some(state) = &restore.state {
                let controls = self.frame.controls.with_presses_of(state.system.controls());
                self.frame = InputFrame::new(controls);
            }
        }
        if let (Some(correction), Some(log)) = (&restore.correction, log) {
            self.audit.check(correction, log, &mut self.own);
        }
        let restored = self.own.restore(restore.state, restore.tick);
        restored.map_err(|_| DisconnectReason::Malformed)
    }

    fn let_go_of_actor(&mut self) {
        if let Some(view) = self.before_replay.take() {
            self.publish_told(view.disappearance(self.own.world.now()));
            self.former_actor = Some(view);
        }
    }

    fn step(&mut self, tick: Tick, input: &(InputFrame, Sight), is_replay: bool) {
        self.own.step(tick, input);
        self.net
            .submit_state(self.own.world.encode_own_state(self.own.actor));
        if is_replay {
            self.own.world.drain_events().for_each(drop);
        } else {
            self.publish_predicted();
        }
    }

    fn publish_predicted(&mut self) {
        for event in self.own.world.drain_events().collect::<Vec<_>>() {
            if self.played.admit(&event) {
                self.publish_retractions();
                self.cues
                    .iter_mut()
                    .for_each(|log| log.note_predicted(&event));
                self.events.push(event);
            }
        }
    }

    fn publish_retractions(&mut self) {
        for event in self.played.drain_retractions() {
            self.cues.iter_mut().for_each(|log| log.note_told(&event));
            self.events.push(event);
        }
    }

    fn finish_replay(&mut self) {
        match self.own.view() {
            Some(view) => {
                let (before, world) = (self.before_replay.take(), &self.own.world);
                self.publish_told(view.events_since(before.as_ref(), world.content(), world.now()));
            }
            None => self.let_go_of_actor(),
        }
    }

    fn show(&mut self, sighting: Sighting) {
        let Sighting {
            thing, body, at, ..
        } = sighting;
        let content = self.own.world.content();
        if let Thing::Actor(view) = &thing {
            let is_own_end =
                |former: &mut ActorView| sighting.has_departed && former.id() == view.id();
            if let Some(former) = self.former_actor.take_if(is_own_end) {
                // It is out of sight already, and its looping cues have stopped.
                let mut events = view.changes(&former, content, at);
                events.retain(|event| !matches!(event.kind, EventKind::Cue(_)));
                return self.publish_told(events);
            }
            let old = self
                .seen
                .get(&sighting.item)
                .and_then(|it| it.thing.actor());
            let mut events = view.events_since(old, content, at);
            if sighting.has_departed && old.is_none() {
                events.extend(view.death(at));
            }
            self.publish_told(events);
        }
        self.seen.insert(sighting.item, SeenThing { thing, body });
    }

    fn hide(&mut self, item: ItemKey) {
        if let Some(Thing::Actor(view)) = self.seen.remove(&item).map(|seen| seen.thing) {
            self.publish_told(view.disappearance(self.own.world.now()));
        }
    }

    fn publish_told(&mut self, events: Vec<Event>) {
        for event in events {
            if self.played.admit_told(&event, self.net.telling_delay()) {
                self.publish_retractions();
                self.cues.iter_mut().for_each(|log| log.note_told(&event));
                self.events.push(event);
            }
        }
    }

    /// The first field in which two encoded own states differ.
    pub(crate) fn compare(&self, expected: &[u8], found: &[u8]) -> Option<Difference> {
        self.own.compare(expected, found)
    }

    /// Encoded afresh, so that a test would notice if the bytes that a world keeps were stale.
    pub(crate) fn encode_own_state(&self) -> Vec<u8> {
        let state = self.own.actor.and_then(|it| self.own.world.own_state(it));
        OwnState::encode(state.as_ref())
    }
}

/// For scripts, in the hook of [`Harness::step_clients`](crate::testing::Harness::step_clients).
impl WorldClient {
    /// Changes the controls for the tick that begins. Under a harness, such changes take effect one
    /// after another, on the server too.
    pub fn script(&mut self, change: ControlChange) {
        change.add_to(&mut self.frame);
    }

    /// Predicts the tick that begins as far as `time`, to look at that instant. Set the controls
    /// first. A time after the tick's end is ignored.
    pub fn advance_within_tick(&mut self, time: Time) {
        if time <= self.own.protocol.time_at(self.net.tick()) {
            // When the tick applies the same frame again, nothing changes.
            let frame = self.net.as_sent(self.frame.clone());
            self.own.apply_input(&(frame, self.net.sight()));
            self.own.world.advance_to(time);
            self.publish_predicted();
        }
    }
}

impl OwnPlayer {
    fn view(&self) -> Option<ActorView> {
        let actor = self.world.actor(self.actor?)?;
        Some(ActorView::new(self.world.content(), actor, Audience::Owner))
    }

    fn restore(&mut self, state: Option<OwnState>, tick: Tick) -> Result<(), gasworks::Error> {
        self.actor = state.as_ref().map(OwnState::actor);
        self.world
            .restore_own_state(state, self.protocol.time_at(tick))
    }

    fn apply_input(&mut self, (input, sight): &(InputFrame, Sight)) {
        self.world.set_sight(sight.clone());
        if let Some(actor) = self.actor {
            PendingInput::scripted(&self.world, actor, input).apply_all(&mut self.world);
        }
    }

    fn step(&mut self, tick: Tick, input: &(InputFrame, Sight)) {
        self.apply_input(input);
        self.world.advance_to(self.protocol.time_at(tick));
    }
}

impl Predictor for OwnPlayer {
    fn predict(
        &mut self,
        state: OwnState,
        from: Tick,
        inputs: &[(InputFrame, Sight)],
    ) -> Option<Vec<u8>> {
        self.restore(Some(state), from).ok()?;
        for (ticks, input) in (1..).zip(inputs) {
            self.step(from + ticks, input);
        }
        self.world.drain_events().for_each(drop);
        Some(self.world.encode_own_state(self.actor))
    }

    fn describe(&self, state: &OwnState) -> Value {
        state.describe(self.world.content())
    }

    fn content(&self) -> &Content {
        self.world.content()
    }
}
