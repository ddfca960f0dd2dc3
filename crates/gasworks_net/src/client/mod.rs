//! The client: its connection, its prediction of its own player, and its picture of the rest.

mod interpolation;
mod join;
mod login;
mod prediction;
mod request;
mod rounds;
mod settlement;
mod track;
mod traffic;

use std::collections::VecDeque;
use std::time::Duration;

use bytes::Bytes;
use gasworks::prediction::wire::{self, WireError};
use gasworks::prediction::{Happening, InputFrame, Rates, Sight, Tick};
use gasworks::{Body, Content, ContentHash, PlatformOffsets, Span};

use interpolation::Interpolation;
pub use join::Join;
use prediction::Prediction;
pub use request::{Correction, ReplayMismatch, Request, Restore, Sighting};
use settlement::Settlement;
use track::Placing;
use traffic::{Inbox, Traffic};

use crate::connection::{Channel, Connection};
use crate::protocol::notice::Notice;
use crate::protocol::{ItemKey, LinkQuality};
use crate::security::KnownServer;
use crate::snapshot::Round;
use crate::transport::PeerId;
use crate::{DisconnectReason, MessageTooLarge, NetSettings, Protocol};

/// One client of a server. It keeps no actors, and does no I/O.
///
/// Each frame has three parts. An error from any of them ends the connection.
///
/// 1. [`elapse`](Self::elapse), [`handle_datagram`](Self::handle_datagram) for all that has arrived,
///    and [`read_messages`](Self::read_messages).
///    [`ClientLink::receive`](crate::transport::ClientLink::receive) does all three.
/// 2. Carry out each [`Request`] from [`poll_request`](Self::poll_request), then draw the others
///    at their [`bodies`](Self::bodies).
/// 3. Send the datagrams from [`flush`](Self::flush), as
///    [`ClientLink::send`](crate::transport::ClientLink::send) does.
///
/// When it is over, for any reason, send the datagrams from [`close`](Self::close).
///
/// [`WorldClient`](crate::WorldClient) does all this for a `World`. A host with its own actors has a frame like this:
///
/// ```
/// use std::time::Duration;
///
/// use gasworks_net::client::Request;
/// use gasworks_net::transport::ClientLink;
/// use gasworks_net::{Client, DisconnectReason};
///
/// fn frame(
///     client: &mut Client,
///     link: &mut ClientLink,
///     elapsed: Duration,
///     mut carry_out: impl FnMut(&mut Client, Request),
/// ) -> Result<(), DisconnectReason> {
///     link.receive(client, elapsed)?;
///     while let Some(request) = client.poll_request()? {
///         carry_out(client, request);
///     }
///     link.send(client);
///     Ok(())
/// }
/// ```
pub struct Client {
    protocol: Protocol,
    rates: Rates,
    timeout: Duration,
    traffic: Traffic,
    inbox: Inbox,
    /// The time that has passed since the last frame's requests began.
    elapsed: Duration,
    stage: Stage,
    /// Requests that go before all others.
    urgent: VecDeque<Request>,
    prediction: Prediction,
    interpolation: Interpolation,
    settlement: Settlement,
    /// The item that the restore under way hides, unless that is postponed.
    being_replaced: Option<ItemKey>,
    /// The contents that the server has changed to, and that it has not had an answer about.
    content_changes: Vec<ContentHash>,
    /// Earlier snapshots are in the ids of earlier content.
    first_round: Round,
}

/// How far a frame's requests have come.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    FollowContent,
    Reconcile,
    Tell,
    Predict,
    Interpolate,
    Done,
}

impl Client {
    /// Starts to log in.
    pub fn new(protocol: Protocol, settings: &NetSettings, join: &Join) -> Self {
        let rates = settings.rates(protocol.tick_rate);
        Self {
            traffic: Traffic::new(&protocol, settings, join),
            protocol,
            rates,
            timeout: settings.timeout,
            inbox: Inbox::default(),
            elapsed: Duration::ZERO,
            stage: Stage::Done,
            urgent: VecDeque::new(),
            prediction: Prediction::new(rates),
            interpolation: Interpolation::new(Placing {
                precision: settings.position_precision,
                snapshot_interval: rates.snapshot_interval,
            }),
            settlement: Settlement::default(),
            being_replaced: None,
            content_changes: Vec::new(),
            first_round: Round::default(),
        }
    }

    /// Lets real time pass.
    pub fn elapse(&mut self, elapsed: Duration) {
        self.elapsed += elapsed;
        self.traffic.elapse(elapsed);
    }

    /// Changes how long the server may be silent. It starts as [`NetSettings::timeout`].
    pub fn set_timeout(&mut self, timeout: Duration) {
        self.timeout = timeout;
    }

    /// Sets the id that it asks the server for. It is random by default. A server goes by a connect
    /// token's id instead, or by its transport's if that knows its peers.
    pub fn set_id(&mut self, id: PeerId) {
        self.traffic.login.id = id;
    }

    /// Takes in a datagram. One that is not really the server's has no effect.
    pub fn handle_datagram(&mut self, datagram: &[u8]) {
        self.traffic.handle_datagram(datagram);
    }

    /// Reads what the datagrams have brought, and begins a frame's requests.
    pub fn read_messages(&mut self) -> Result<(), DisconnectReason> {
        self.traffic.read_messages(&mut self.inbox)?;
        self.stage = Stage::FollowContent;
        self.traffic.check_silence(self.timeout)
    }

    /// Fails if the handshake is not over after `patience`, with the likeliest cause.
    pub(crate) fn check_handshake(&self, patience: Duration) -> Result<(), DisconnectReason> {
        self.traffic.check_handshake(patience)
    }

    /// The next piece of work in this frame, until there is none.
    pub fn poll_request(&mut self) -> Result<Option<Request>, DisconnectReason> {
        if let Some(item) = self.being_replaced.take() {
            self.interpolation.forget(item);
        }
        loop {
            if let Some(request) = self.urgent.pop_front() {
                return Ok(Some(request));
            }
            let round_trip = || self.traffic.connection.quality().round_trip;
            if let Some(request) = self
                .prediction
                .poll_request(&self.protocol.content, round_trip)?
            {
                return Ok(Some(request));
            }
            match self.stage {
                Stage::FollowContent => self.follow_content()?,
                Stage::Reconcile => self.reconcile()?,
                Stage::Tell => self.tell()?,
                Stage::Predict => self.predict(),
                Stage::Interpolate => return Ok(self.interpolate()?),
                Stage::Done => return Ok(None),
            }
        }
    }

    /// A change of content takes two frames. In the first, all that the server has shown goes out of
    /// sight, so that the game hears of that in the old ids. In the second, the content changes.
    fn follow_content(&mut self) -> Result<(), WireError> {
        // Only the newest matters, but the server counts an answer to each.
        if let Some(&newest) = self.content_changes.last() {
            self.urgent.push_back(Request::ChangeContent(newest));
            for _ in self.content_changes.drain(..) {
                self.traffic.connection.send_reliably(Channel::NOTICES, &[]);
            }
            return Ok(());
        }
        for notice in &self.inbox.notices {
            if let Notice::ContentChanged { hash, first } = wire::decode(notice)? {
                self.content_changes.push(hash);
                self.first_round = first;
            }
        }
        let first = self.first_round;
        self.inbox.packets.retain(|it| it.round >= first);
        if !self.content_changes.is_empty() {
            self.inbox.notices.clear();
            self.urgent
                .extend(self.interpolation.start_over().map(Request::Hide));
            self.urgent.push_back(self.prediction.start_over());
        }
        self.stage = Stage::Reconcile;
        Ok(())
    }

    fn reconcile(&mut self) -> Result<(), WireError> {
        self.stage = Stage::Tell;
        let arrived = &self.inbox.packets;
        self.prediction
            .elapse(std::mem::take(&mut self.elapsed), arrived);
        let own_states = arrived.iter().filter_map(|it| it.own.as_ref());
        let Some(newest) = own_states.max_by_key(|(sequence, _)| *sequence) else {
            return Ok(());
        };
        if let Some(mut restore) = self
            .prediction
            .reconcile(newest.clone(), &self.protocol.content)?
        {
            let actor = restore.state.as_ref().map(|state| state.actor());
            restore.replaces = actor.and_then(|actor| self.interpolation.item_of(actor));
            self.being_replaced = restore.replaces;
            self.urgent.push_back(Request::Restore(restore));
        }
        Ok(())
    }

    fn tell(&mut self) -> Result<(), WireError> {
        self.stage = Stage::Predict;
        for notice in self.inbox.notices.drain(..) {
            if let Notice::Happenings(tick, bytes) = wire::decode(&notice)? {
                let at = self.protocol.time_at(tick);
                let events = Happening::read_all(bytes, &self.protocol.content, at)?;
                self.urgent.push_back(Request::Publish(events));
                self.settlement.note_happenings(at);
            }
        }
        for (_, snapshot) in self.inbox.packets.iter().filter_map(|it| it.own.as_ref()) {
            let at = self.protocol.time_at(snapshot.tick);
            self.settlement
                .note_snapshot(snapshot, at, self.inbox.notices_so_far);
        }
        self.urgent
            .extend(self.settlement.advance().map(Request::Settle));
        Ok(())
    }

    fn predict(&mut self) {
        self.stage = Stage::Interpolate;
        self.prediction.plan_due_ticks();
        self.interpolation
            .begin_frame(std::mem::take(&mut self.inbox.packets));
    }

    fn interpolate(&mut self) -> Result<Option<Request>, WireError> {
        // While time stands still, the newest snapshot is shown.
        let viewed = self.viewed().unwrap_or(f64::INFINITY);
        let own_actor = self.prediction.actor;
        let request = self
            .interpolation
            .poll_request(viewed, own_actor, &self.protocol)?;
        if request.is_none() {
            self.stage = Stage::Done;
        }
        Ok(request)
    }

    /// Answers the [`Request::Restore`] or [`Request::Show`] that was given last with "not yet", as
    /// when an object that it names has not arrived. It comes again with a later snapshot.
    pub fn postpone(&mut self) {
        self.being_replaced = None;
        self.prediction.postpone();
        self.interpolation.postpone();
    }

    /// Has an item that is in sight shown again with the next snapshot, as when the host's object for
    /// it has been replaced.
    pub fn show_again(&mut self, item: ItemKey) {
        self.interpolation.show_again(item);
    }

    /// Answers [`Request::ReadInput`]. What the player has [seen](InputFrame::seen) is filled in here,
    /// and a click on an actor that is out of sight is dropped.
    pub fn submit_input(&mut self, frame: InputFrame) {
        let frame = self.as_sent(frame);
        self.prediction.submit_input(frame, self.sight());
    }

    pub(crate) fn as_sent(&self, mut frame: InputFrame) -> InputFrame {
        frame.seen = self.interpolation.instant();
        let sight = self.sight();
        let is_known =
            |&actor: &_| sight.view(actor).is_some() || self.prediction.actor == Some(actor);
        let clicked = frame.controls.clicked().filter(is_known);
        frame.controls.set_clicked(clicked);
        frame
    }

    /// Answers [`Request::Step`], with an [encoded](gasworks::prediction::OwnState::encode) state.
    pub fn submit_state(&mut self, state: Vec<u8>) {
        self.prediction.submit_state(state);
    }

    /// Answers [`Request::ChangeContent`].
    pub fn change_content(&mut self, content: Content) {
        self.protocol.content = content;
    }

    pub(crate) fn connection_mut(&mut self) -> &mut Connection {
        &mut self.traffic.connection
    }

    /// The datagrams to send now. There are none until the next input packet is due.
    pub fn flush(&mut self) -> Vec<Vec<u8>> {
        self.traffic
            .flush(|snapshots, limit| self.prediction.input_packet(snapshots, limit))
    }

    /// Ends the connection, and gives the datagrams that tell the server. It keeps the player's seat
    /// unless the reason is [`Left`](DisconnectReason::Left).
    pub fn close(&mut self, reason: &DisconnectReason) -> Vec<Vec<u8>> {
        self.traffic.close(reason)
    }
}

/// The host's own messages.
impl Client {
    /// Sends a message on one of the host's [`up`](crate::protocol::HostChannels::up) channels. It
    /// may have [`MAX_CLIENT_MESSAGE`](crate::protocol::MAX_CLIENT_MESSAGE) bytes.
    ///
    /// # Panics
    /// If the protocol has no such channel.
    pub fn send_message(&mut self, channel: usize, message: &[u8]) -> Result<(), MessageTooLarge> {
        self.traffic.connection.check_for_host(channel, message)?;
        self.traffic.connection.send_for_host(channel, message);
        Ok(())
    }

    /// Hands over each of the host's messages that has arrived, with its channel. They wait until
    /// the client has joined.
    pub fn receive_messages(&mut self, take: impl FnMut(usize, Bytes)) {
        if self.is_joined() {
            self.traffic.connection.receive_for_host(take);
        }
    }
}

/// How things stand.
impl Client {
    /// What it plays.
    pub fn protocol(&self) -> &Protocol {
        &self.protocol
    }

    /// Whether the server has admitted it, and its first snapshot is here.
    pub fn is_joined(&self) -> bool {
        self.traffic.snapshots.has_own_state()
    }

    /// Who the server has proved to be, once it has answered the login.
    pub fn server(&self) -> Option<KnownServer> {
        self.traffic.login.server
    }

    /// The tick that is running, or else the last that ran. It is a little ahead of the server's.
    pub fn tick(&self) -> Tick {
        self.prediction.tick
    }

    /// The part of the next tick that has passed, to draw the own player between two ticks. `None`
    /// while time stands still.
    pub fn overstep(&self) -> Option<f64> {
        self.prediction.overstep()
    }

    /// The tick, with its fraction, at which others are shown. `None` while time stands still.
    pub fn viewed(&self) -> Option<f64> {
        self.prediction.viewed()
    }

    /// Whether the server has paused the game.
    pub fn is_paused(&self) -> bool {
        self.prediction.is_paused()
    }

    /// Where to draw, in this frame, each thing in sight that has a body. Riders are put on the
    /// platforms as the host draws those.
    pub fn bodies(&self, platforms: &PlatformOffsets) -> impl Iterator<Item = (ItemKey, Body)> {
        self.interpolation
            .bodies(self.protocol.tick_rate, platforms)
    }

    /// The other actors at those places. It is what the next frame's input is aimed at.
    pub fn sight(&self) -> Sight {
        self.interpolation.sight()
    }

    /// How much older than its time an event in [`Request::Publish`] may be.
    pub fn telling_delay(&self) -> Span {
        self.protocol.step() * i64::from(self.rates.snapshot_interval)
    }

    /// How well the connection is doing.
    pub fn quality(&self) -> LinkQuality {
        self.traffic.connection.quality()
    }

    /// How often the server's state has differed from the prediction.
    pub fn corrections(&self) -> u64 {
        self.prediction.corrections
    }

    /// Rolls back and replays before every tick, to find code that does not replay the same.
    pub fn force_rollback(&mut self, is_forced: bool) {
        self.prediction.is_rollback_forced = is_forced;
    }

    /// Takes the first tick that a forced rollback has ended otherwise.
    pub fn take_replay_mismatch(&mut self) -> Option<ReplayMismatch> {
        self.prediction.mismatch.take()
    }
}

impl std::fmt::Debug for Client {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Client")
            .field("is_joined", &self.is_joined())
            .field("tick", &self.tick())
            .finish_non_exhaustive()
    }
}
