//! Telling clients what has happened, and how things stand.

use gasworks::prediction::{Happening, Snapshot, Tick};
use gasworks::{ActorId, EventKind, Vector};

use super::cues::PublicCues;
use super::feed::Feed;
use super::member::{Member, Turn};
use super::peers::Remote;
use super::{Catalogue, ConnectionId, Interest, Server};
use crate::connection::Channel;
use crate::protocol::notice::Notice;
use crate::snapshot::ItemKey;

/// A cue on another actor is dropped once it has waited for room for this many seconds.
const CUE_PATIENCE: f32 = 0.5;

/// What a host knows of one client's snapshot.
#[derive(Clone, Debug)]
pub struct ClientView {
    /// The tick that has just run.
    pub tick: Tick,
    /// Whether time stands still.
    pub is_paused: bool,
    /// The client's [encoded](gasworks::prediction::OwnState::encode) own state.
    pub own_state: Vec<u8>,
    /// Where it sees from, such as its pawn. With `None` it stays where it last was.
    pub viewpoint: Option<Vector>,
}

/// Who controls an actor, and so is told of its cues and hits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// This client does.
    Client(ConnectionId),
    /// No client does.
    Server,
    /// It is gone. Its last events go to the owner that [`Server::note_despawn`] was given.
    Despawned,
}

impl Server {
    /// Takes a frame's events, each with its actor, and keeps the cues and hits among them for the
    /// clients that they concern. Call it once in each frame, before the snapshots.
    ///
    /// `owner_of` says who controls an actor now.
    pub fn route<'a>(
        &mut self,
        events: impl IntoIterator<Item = (ActorId, &'a EventKind)>,
        owner_of: impl Fn(ActorId) -> Owner,
    ) {
        let feeds = self.members.values().filter_map(|it| it.feed.as_ref());
        let oldest_wanted = feeds.map(|feed| feed.next_cue).min();
        self.cues
            .forget_before(oldest_wanted.unwrap_or(self.cues.end()));

        for (actor, event) in events {
            let Some(happening) = Happening::new(actor, event) else {
                continue;
            };
            self.tell_owner(actor, (actor, &happening), &owner_of);
            if let Some((attacker, hit)) = happening.for_attacker(&self.protocol.content) {
                self.tell_owner(attacker, (actor, &hit), &owner_of);
            }
            if let Some(cue) = happening.for_onlookers(&self.protocol.content) {
                self.cues.push(actor, cue);
            }
        }
        self.hand_out_departures();
        let (hash, timeout) = (self.protocol.content.hash(), self.settings.timeout);
        for member in self.members.values_mut() {
            member.advance_switch(hash, &self.cues, timeout);
        }
    }

    fn tell_owner(
        &mut self,
        actor: ActorId,
        (about, happening): (ActorId, &Happening),
        owner_of: impl Fn(ActorId) -> Owner,
    ) {
        let owner = match owner_of(actor) {
            Owner::Client(connection) => Some(connection),
            Owner::Server => None,
            Owner::Despawned => self.departures.owner_of(actor),
        };
        if let Some(feed) = owner.and_then(|owner| self.feed_mut(owner)) {
            feed.private.push((about, happening.clone()));
        }
    }

    /// The clients that get a snapshot in this frame.
    ///
    /// `real_ticks` counts the lengths of a tick that have passed, so it goes on during a pause.
    pub fn due_clients(&self, real_ticks: u64) -> Vec<ConnectionId> {
        let ready = self.members.iter().filter(|(_, member)| {
            member.feed.is_some() && member.switch.is_none() && member.is_due(real_ticks)
        });
        ready.map(|(&id, _)| id).collect()
    }

    /// All that clients might be shown. [Fill](Catalogue::fill) it before writing snapshots.
    pub fn catalogue_mut(&mut self) -> &mut Catalogue {
        if self.catalogue.position_precision != self.settings.position_precision {
            self.restart_catalogue();
        }
        &mut self.catalogue
    }

    /// What an admitted client is shown from `viewpoint`, or with `None` from where it last was.
    pub fn interest(
        &self,
        connection: ConnectionId,
        viewpoint: Option<Vector>,
    ) -> Option<Interest> {
        let feed = self.members.get(&connection)?.feed.as_ref()?;
        Some(Interest {
            own: feed.actor(),
            centre: viewpoint.unwrap_or(feed.last_viewpoint),
            radius: self.settings.relevancy_radius,
        })
    }

    /// Writes as much of a client's snapshot as its budget allows, and the cues and hits that have
    /// been kept for it.
    pub fn write_snapshot(&mut self, id: ConnectionId, view: ClientView) {
        let Some(interest) = self.interest(id, view.viewpoint) else {
            return;
        };
        let Some(member) = self.members.get_mut(&id) else {
            return;
        };
        let Some(feed) = &mut member.feed else {
            return;
        };
        let private = feed.take_private(&self.catalogue);
        if !private.is_empty() {
            let notice = Notice::Happenings(view.tick, &private);
            feed.notify(&mut member.connection, &notice);
        }
        feed.snapshots.acknowledge(feed.receipts);
        feed.look(&interest, &self.catalogue, &self.cues, view.tick);
        let patience = (self.protocol.tick_rate as f32 * CUE_PATIENCE) as u32;
        feed.snapshots.cues.drop_before(view.tick - patience);
        member.turn = member.send_snapshot(view);
    }

    /// Makes the datagrams of each connection that is due, for [`poll_transmit`](Self::poll_transmit).
    pub fn flush(&mut self, real_ticks: u64) {
        let rates = self.settings.rates(self.protocol.tick_rate);
        for member in self.members.values_mut().filter(|it| !it.is_cut_off) {
            // A login is answered at once, and one that is ending gets its last chance.
            let is_urgent = member.feed.is_none() || member.ending.is_some();
            if !is_urgent && !member.is_due(real_ticks) {
                continue;
            }
            if member.feed.is_some() {
                member.schedule_next_send(real_ticks, rates.snapshot_interval.into());
            }
            let (bytes, has_more) = match std::mem::take(&mut member.turn) {
                Turn::WithSnapshot { bytes, has_more } => (bytes, has_more),
                Turn::Skipped if !is_urgent => continue,
                _ => (0, false),
            };
            member
                .connection
                .take_turn(bytes, has_more, |to, datagram| {
                    self.transmits
                        .push_back(Remote::from_quic(to).transmit(datagram));
                });
        }
    }
}

impl Member {
    fn send_snapshot(&mut self, view: ClientView) -> Turn {
        let connection = &mut self.connection;
        let Some(feed) = self.feed.as_mut().filter(|_| connection.can_take_turn()) else {
            self.skipped_snapshots += 1;
            return Turn::Skipped;
        };
        let mut snapshot = Snapshot::new(view.tick, view.own_state);
        snapshot.paused = view.is_paused;
        snapshot.epoch = feed.inputs.epoch();
        snapshot.arrival = feed.inputs.take_arrival();
        snapshot.notices = feed.notices;
        let written = match feed.snapshots.write(snapshot, connection.room_for_state()) {
            Ok(written) => written,
            Err(reason) => {
                self.end(reason);
                return Turn::Skipped;
            }
        };
        for packet in &written.large {
            connection.send_reliably(Channel::LARGE_STATE, packet);
        }
        for packet in &written.datagrams {
            connection.send_state(packet);
        }
        Turn::WithSnapshot {
            bytes: written.datagrams.iter().map(Vec::len).sum(),
            has_more: written.has_more,
        }
    }
}

impl Feed {
    fn take_private(&mut self, catalogue: &Catalogue) -> Vec<u8> {
        let is_kept = |actor| self.last_states.is_kept(actor, &self.denials, catalogue);
        self.private.retain_mut(|(about, happening)| {
            if happening.struck().is_some_and(is_kept) {
                happening.forget_struck();
            }
            !is_kept(*about)
        });
        if self.private.is_empty() {
            return Vec::new();
        }
        let bytes = Happening::encode_all(self.private.iter().map(|(_, it)| it));
        self.private.clear();
        bytes
    }

    /// Works out what the client is to see now, and keeps the new cues on those actors and on the
    /// ones that it has just stopped seeing.
    fn look(&mut self, interest: &Interest, catalogue: &Catalogue, cues: &PublicCues, tick: Tick) {
        // Of the despawned, those that it was shown, and those nearby that came and went between
        // two snapshots with a death or a cue.
        self.last_states.update(&self.snapshots, |departure| {
            let has_cue = || {
                cues.since(self.next_cue)
                    .any(|it| it.actor == departure.actor)
            };
            let is_near = departure.place.is_none_or(|place| interest.reaches(place));
            self.snapshots.shows(ItemKey::of(departure.actor))
                || (is_near && (departure.is_dead || has_cue()))
        });
        let (mut showing, queue) = self.snapshots.show();
        // A last state goes before a new actor that has the same id.
        self.last_states.items().for_each(|it| showing.add(it, 1.0));
        let is_denied = |actor, cover| self.denials.is_denied(actor, cover);
        catalogue.show(interest, is_denied, &mut showing);

        let is_kept = |actor| self.last_states.is_kept(actor, &self.denials, catalogue);
        for (number, cue) in (self.next_cue..).zip(cues.since(self.next_cue)) {
            if showing.is_or_was_seen(ItemKey::of(cue.actor))
                && !interest.predicts(cue.actor)
                && !is_kept(cue.actor)
                && !cue.struck.is_some_and(is_kept)
            {
                queue.add(tick, number, &cue.encoded);
            }
        }
        self.last_states.unseen.clear();
        (self.next_cue, self.last_viewpoint) = (cues.end(), interest.centre);
    }
}
