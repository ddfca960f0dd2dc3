//! Showing other actors, projectiles and zones a little in the past.
//!
//! Each item moves from the last pose that is known of it to the next. Those are one round apart,
//! unless a packet was lost or the server had no room for the item.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use gasworks::prediction::wire::WireError;
use gasworks::prediction::{Happening, Path, SeenActor, Sight, Tick};
use gasworks::{ActorId, Body, PlatformOffsets, SeenInstant};

use super::rounds::{Rounds, WaitingRound};
use super::track::{InSight, Placing, Track};
use super::{Request, Sighting};
use crate::Protocol;
use crate::protocol::shown::Shown;
use crate::snapshot::{Change, ItemKey, Packet, Round, Slot};

pub(super) struct Interpolation {
    placing: Placing,
    /// How many projectiles and zones have been given keys.
    other_keys: u64,
    rounds: Rounds,
    /// The tick of the newest round whose time has come.
    tick: Option<Tick>,
    /// The instant at which bodies were last placed.
    instant: Option<SeenInstant>,
    tracks: BTreeMap<Slot, Track>,
    /// The items whose state the host has yet to be shown. They are tried with each round.
    unshown: BTreeSet<Slot>,
    /// The actors that have departed. They stay for the rest of the frame, so that the game finds
    /// them as it reads their last events.
    departed: Vec<ItemKey>,
    /// What the host has yet to be asked for the current round.
    tasks: VecDeque<Task>,
    /// What the host is showing. It counts once the host asks for more.
    showing: Option<(Slot, InSight)>,
    paths: Vec<(ItemKey, Path)>,
    /// The actors among them, and those without a body.
    sight: Sight,
    are_paths_stale: bool,
}

enum Task {
    Show(Slot, ItemKey, Arc<[u8]>, Box<Shown>),
    Ask(Request),
}

impl Interpolation {
    pub fn new(placing: Placing) -> Self {
        Self {
            placing,
            other_keys: 0,
            rounds: Rounds::default(),
            tick: None,
            instant: None,
            tracks: BTreeMap::new(),
            unshown: BTreeSet::new(),
            departed: Vec::new(),
            tasks: VecDeque::new(),
            showing: None,
            paths: Vec::new(),
            sight: Sight::default(),
            are_paths_stale: false,
        }
    }

    /// Forgets every snapshot, and gives what must be hidden for that.
    pub fn start_over(&mut self) -> impl Iterator<Item = ItemKey> + use<> {
        let old = std::mem::replace(self, Self::new(self.placing));
        self.other_keys = old.other_keys;
        let in_sight = old.tracks.into_values().filter_map(|it| it.in_sight);
        let staying = in_sight.filter(|it| !it.has_departed);
        staying.map(|it| it.key).chain(old.departed)
    }

    /// The item that an actor is in sight as.
    pub fn item_of(&self, actor: ActorId) -> Option<ItemKey> {
        let mut in_sight = self.tracks.values().filter_map(|it| it.in_sight.as_ref());
        let found = in_sight.find(|it| it.present_view().is_some_and(|view| view.id() == actor));
        Some(found?.key)
    }

    /// Takes note that the host has hidden an item.
    pub fn forget(&mut self, item: ItemKey) {
        let is_it = |it: &mut InSight| it.key == item && !it.has_departed;
        for (&slot, track) in &mut self.tracks {
            if track.in_sight.take_if(is_it).is_some() {
                self.unshown.insert(slot);
                self.are_paths_stale = true;
            }
        }
    }

    pub fn show_again(&mut self, item: ItemKey) {
        let is_it = |it: &InSight| it.key == item && !it.has_departed;
        for (&slot, track) in &mut self.tracks {
            if track.in_sight.as_ref().is_some_and(is_it) {
                track.is_lost_by_host = true;
                self.unshown.insert(slot);
            }
        }
    }

    /// Takes in new packets, and lets go of those who departed in the last frame.
    pub fn begin_frame(&mut self, arrived: Vec<Packet>) {
        self.are_paths_stale |= !arrived.is_empty();
        arrived.into_iter().for_each(|it| self.rounds.add(it));
        let hides = self.departed.drain(..).map(Request::Hide);
        self.tasks.extend(hides.map(Task::Ask));
    }

    /// The host cannot show what it has just been given.
    pub fn postpone(&mut self) {
        self.showing = None;
    }

    /// The next request that brings the host to the world as it was at the tick `viewed`.
    pub fn poll_request(
        &mut self,
        viewed: f64,
        own_actor: Option<ActorId>,
        protocol: &Protocol,
    ) -> Result<Option<Request>, WireError> {
        self.finish_showing();
        while self.tasks.is_empty() {
            // The first round is shown at once.
            let until = self.tick.map_or(f64::INFINITY, |_| viewed);
            let Some((number, round)) = self.rounds.take_due(until) else {
                self.plan_paths(viewed);
                return Ok(None);
            };
            self.plan_round(number, round, own_actor, protocol)?;
        }
        Ok(match self.tasks.pop_front() {
            Some(Task::Show(slot, key, state, shown)) => {
                Some(self.show(slot, key, state, *shown, protocol))
            }
            Some(Task::Ask(request)) => Some(request),
            None => None,
        })
    }

    fn finish_showing(&mut self) {
        if let Some((slot, shown)) = self.showing.take() {
            self.departed.retain(|&key| key != shown.key);
            if shown.has_departed {
                self.departed.push(shown.key);
            }
            self.unshown.remove(&slot);
            let track = self.tracks.entry(slot).or_default();
            (track.in_sight, track.is_lost_by_host) = (Some(shown), false);
        }
    }

    fn plan_round(
        &mut self,
        number: Round,
        round: WaitingRound,
        own_actor: Option<ActorId>,
        protocol: &Protocol,
    ) -> Result<(), WireError> {
        self.tick = self.tick.max(Some(round.tick));
        self.are_paths_stale = true;
        let tick = f64::from(round.tick.0);
        for track in self.tracks.values_mut() {
            if round.is_complete() || track.is_flying() {
                track.hold_until(tick);
            }
        }
        let changes = round.changes.into_iter();
        let gone: Vec<_> = changes
            .filter_map(|(slot, change)| self.change(slot, change, number, tick))
            .collect();
        self.plan_shows(own_actor, protocol)?;
        // Before any go, so that a cue on an actor's last tick still finds it.
        for (tick, cues) in round.cues {
            let event = |it: Happening| it.into_event(&protocol.content, protocol.time_at(tick));
            let events = cues.into_iter().map(event).collect::<Result<_, _>>()?;
            self.tasks.push_back(Task::Ask(Request::Publish(events)));
        }
        let hides = gone.into_iter().map(Request::Hide);
        self.tasks.extend(hides.map(Task::Ask));
        Ok(())
    }

    /// Applies a change. Gives the item that it takes out of sight.
    fn change(&mut self, slot: Slot, change: Change, round: Round, tick: f64) -> Option<ItemKey> {
        let track = self.tracks.entry(slot).or_default();
        track.apply(change, round, tick).then_some(())?;
        match track.is_unshown() {
            true => self.unshown.insert(slot),
            false => self.unshown.remove(&slot),
        };
        let gone = track.in_sight.take_if(|_| track.state.is_none());
        Some(gone.filter(|it| !it.has_departed)?.key)
    }

    fn plan_shows(
        &mut self,
        own_actor: Option<ActorId>,
        protocol: &Protocol,
    ) -> Result<(), WireError> {
        let mut shows = Vec::new();
        for slot in &self.unshown {
            let track = &self.tracks[slot];
            let Some(state) = &track.state else {
                continue;
            };
            let shown = Shown::decode(state, &protocol.content)?;
            let actor = shown.thing.actor().map(|view| view.id());
            // A slot's item is said to have gone before another takes its place.
            let last = track.in_sight.as_ref();
            if last.is_some_and(|it| it.view.as_ref().map(|view| view.id()) != actor) {
                return Err(WireError::Malformed);
            }
            let key = actor.map(ItemKey::of).or(last.map(|it| it.key));
            let key = key.unwrap_or_else(|| {
                self.other_keys += 1;
                ItemKey::after(self.other_keys)
            });
            // It may have become the own player since this round.
            if actor.is_none() || actor != own_actor {
                shows.push((*slot, key, state.clone(), Box::new(shown)));
            }
        }
        // Departed actors first, as a new actor may be about to take the host's object of one.
        shows.sort_by_key(|(_, key, _, shown)| (!shown.has_departed, *key));
        let shows = shows.into_iter();
        self.tasks
            .extend(shows.map(|(slot, key, state, shown)| Task::Show(slot, key, state, shown)));
        Ok(())
    }

    fn show(
        &mut self,
        slot: Slot,
        key: ItemKey,
        state: Arc<[u8]>,
        shown: Shown,
        protocol: &Protocol,
    ) -> Request {
        let track = &self.tracks[&slot];
        let last_shown = (track.in_sight.as_ref())
            .filter(|_| shown.has_departed)
            .and_then(|it| it.view.as_deref());
        let body = shown.shape.map(|shape| track.body(shape, self.placing));
        let in_sight = InSight {
            key,
            state,
            shape: shown.shape,
            body,
            view: shown.thing.actor().cloned().map(Arc::new),
            has_departed: shown.has_departed,
        };
        let sighting = Sighting {
            item: key,
            at: protocol.time_at(self.tick.unwrap_or_default()),
            thing: shown.thing,
            body,
            key: shown.key,
            pawn: shown.shape.and_then(|shape| shape.pawn),
            has_departed: shown.has_departed,
            last_shown: last_shown.cloned(),
        };
        self.showing = Some((slot, in_sight));
        Request::Show(Box::new(sighting))
    }

    fn plan_paths(&mut self, viewed: f64) {
        if std::mem::take(&mut self.are_paths_stale) {
            let (drawn, mut actors) = (self.drawn_tick(), Vec::new());
            self.paths.clear();
            for (&slot, track) in &mut self.tracks {
                let next = self.rounds.next_change(slot, track);
                let path = track.plan_path(next, drawn, self.placing);
                let Some(shown) = &track.in_sight else {
                    continue;
                };
                self.paths.extend(path.map(|path| (shown.key, path)));
                let view = shown.present_view().cloned();
                actors.extend(view.map(|view| SeenActor { view, path }));
            }
            self.sight = Sight::new(actors);
        }
        // Bodies are drawn at an instant that input can name exactly.
        self.instant = self.tick.map(|from| {
            SeenInstant::between(from, self.rounds.next_tick().unwrap_or(from), viewed)
        });
    }

    pub fn instant(&self) -> Option<SeenInstant> {
        self.instant
    }

    fn drawn_tick(&self) -> f64 {
        self.instant.map_or(0.0, |instant| instant.as_ticks())
    }

    pub fn sight(&self) -> Sight {
        self.sight.at(self.drawn_tick())
    }

    /// Each body in sight, where it is drawn.
    pub fn bodies(
        &self,
        tick_rate: u32,
        platforms: &PlatformOffsets,
    ) -> impl Iterator<Item = (ItemKey, Body)> {
        let drawn = self.drawn_tick();
        self.paths.iter().map(move |(item, path)| {
            let seconds = path.ticks() as f32 / tick_rate as f32;
            let [start, end] = path.ends(platforms);
            let mut body = path.at(drawn, platforms);
            body.velocity = (end - start) / seconds;
            (*item, body)
        })
    }
}
