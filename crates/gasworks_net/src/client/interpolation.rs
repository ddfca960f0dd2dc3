//! Showing other actors, projectiles and zones a little in the past.
//!
//! Each item moves from the last pose that is known of it to the next. Those are one round apart,
//! unless a packet was lost or the server had no room for the item.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use gasworks::prediction::wire::WireError;
use gasworks::prediction::{ActorView, Happening, Path, SeenActor, Sight, Tick};
use gasworks::{ActorId, Body, PlatformOffsets, Ride, SeenInstant, Vector};

use super::rounds::{Rounds, WaitingRound};
use super::{Request, Sighting};
use crate::Protocol;
use crate::protocol::shown::{Shape, Shown};
use crate::snapshot::{Item, ItemKey, Packet, Pose, Round, Slot};

pub(super) struct Interpolation {
    position_precision: f32,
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

/// What is known of one slot.
#[derive(Default)]
struct Track {
    /// The round that last changed it. Older ones may still arrive.
    round: Round,
    item: Option<Item>,
    /// The last tick at which it is known to have had its pose.
    posed_at: f64,
    /// Whether it stands still only for want of news.
    is_stalled: bool,
    /// Whether the host has lost what it was shown, and needs it again even if it has not changed.
    is_lost_by_host: bool,
    in_sight: Option<InSight>,
}

/// An item as the host was last shown it.
struct InSight {
    item: Item,
    shape: Option<Shape>,
    view: Option<Arc<ActorView>>,
    has_departed: bool,
}

impl InSight {
    fn present_view(&self) -> Option<&Arc<ActorView>> {
        self.view.as_ref().filter(|_| !self.has_departed)
    }
}

enum Task {
    Show(Slot, Item, Box<Shown>),
    Ask(Request),
}

impl Interpolation {
    pub fn new(position_precision: f32) -> Self {
        Self {
            position_precision,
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
        let old = std::mem::replace(self, Self::new(self.position_precision));
        let in_sight = old.tracks.into_values().filter_map(|it| it.in_sight);
        let staying = in_sight.filter(|it| !it.has_departed);
        staying.map(|it| it.item.key).chain(old.departed)
    }

    /// The item that an actor is in sight as.
    pub fn item_of(&self, actor: ActorId) -> Option<ItemKey> {
        let mut in_sight = self.tracks.values().filter_map(|it| it.in_sight.as_ref());
        let found = in_sight.find(|it| it.present_view().is_some_and(|view| view.id() == actor));
        Some(found?.item.key)
    }

    /// Takes note that the host has hidden an item.
    pub fn forget(&mut self, item: ItemKey) {
        let is_it = |it: &mut InSight| it.item.key == item && !it.has_departed;
        for (&slot, track) in &mut self.tracks {
            if track.in_sight.take_if(is_it).is_some() {
                self.unshown.insert(slot);
                self.are_paths_stale = true;
            }
        }
    }

    pub fn show_again(&mut self, item: ItemKey) {
        let is_it = |it: &InSight| it.item.key == item && !it.has_departed;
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
            Some(Task::Show(slot, item, shown)) => Some(self.show(slot, item, *shown, protocol)),
            Some(Task::Ask(request)) => Some(request),
            None => None,
        })
    }

    fn finish_showing(&mut self) {
        if let Some((slot, shown)) = self.showing.take() {
            self.departed.retain(|&key| key != shown.item.key);
            if shown.has_departed {
                self.departed.push(shown.item.key);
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
        if round.is_complete() {
            for track in self.tracks.values_mut() {
                track.posed_at = track.posed_at.max(tick);
            }
        }
        let changes = round.changes.into_iter();
        let gone: Vec<_> = changes
            .filter_map(|(slot, item)| self.change(slot, item, number, tick))
            .collect();
        self.plan_shows(own_actor, protocol)?;
        // Before any go, so that a cue on an actor's last tick still finds it.
        for (tick, cues) in round.cues {
            let events = Happening::read_all(&cues, &protocol.content, protocol.time_at(tick))?;
            self.tasks.push_back(Task::Ask(Request::Publish(events)));
        }
        let hides = gone.into_iter().map(Request::Hide);
        self.tasks.extend(hides.map(Task::Ask));
        Ok(())
    }

    /// Applies a change, unless it has been overtaken. Gives the item that it takes out of sight.
    fn change(
        &mut self,
        slot: Slot,
        item: Option<Item>,
        round: Round,
        tick: f64,
    ) -> Option<ItemKey> {
        let track = self.tracks.entry(slot).or_default();
        if round < track.round {
            return None;
        }
        let key = item.as_ref().map(|item| item.key);
        let gone = track.in_sight.take_if(|it| Some(it.item.key) != key);
        let shown = track.in_sight.as_ref().map(|it| &it.item);
        if let Some(item) = &item
            && (track.is_lost_by_host || !shown.is_some_and(|it| it.same_state(item)))
        {
            self.unshown.insert(slot);
        } else {
            self.unshown.remove(&slot);
        }
        (track.round, track.item, track.posed_at) = (round, item, tick);
        track.is_stalled = false;
        Some(gone.filter(|it| !it.has_departed)?.item.key)
    }

    fn plan_shows(
        &mut self,
        own_actor: Option<ActorId>,
        protocol: &Protocol,
    ) -> Result<(), WireError> {
        let mut shows = Vec::new();
        for slot in &self.unshown {
            let Some(item) = &self.tracks[slot].item else {
                continue;
            };
            let shown = Shown::decode(&item.state, &protocol.content)?;
            // It may have become the own player since this round.
            let actor = shown.thing.actor().map(|view| view.id());
            if actor.is_none() || actor != own_actor {
                shows.push((*slot, item.clone(), Box::new(shown)));
            }
        }
        // Departed actors first, as a new actor may be about to take the host's object of one.
        shows.sort_by_key(|(_, item, shown)| (!shown.has_departed, item.key));
        let shows = shows.into_iter();
        self.tasks
            .extend(shows.map(|(slot, item, shown)| Task::Show(slot, item, shown)));
        Ok(())
    }

    fn show(&mut self, slot: Slot, item: Item, shown: Shown, protocol: &Protocol) -> Request {
        let old = self.tracks[&slot].in_sight.as_ref();
        let last_shown = old
            .filter(|_| shown.has_departed)
            .and_then(|it| it.view.as_deref());
        let view = shown.thing.actor().cloned().map(Arc::new);
        let place = |shape| body(shape, item.pose, self.position_precision);
        let sighting = Sighting {
            item: item.key,
            at: protocol.time_at(self.tick.unwrap_or_default()),
            thing: shown.thing,
            body: shown.shape.map(place),
            key: shown.key,
            pawn: shown.shape.and_then(|shape| shape.pawn),
            has_departed: shown.has_departed,
            last_shown: last_shown.cloned(),
        };
        let in_sight = InSight {
            item,
            shape: shown.shape,
            view,
            has_departed: shown.has_departed,
        };
        self.showing = Some((slot, in_sight));
        Request::Show(Box::new(sighting))
    }

    fn plan_paths(&mut self, viewed: f64) {
        if std::mem::take(&mut self.are_paths_stale) {
            let (drawn, mut actors) = (self.drawn_tick(), Vec::new());
            self.paths.clear();
            for (&slot, track) in &mut self.tracks {
                // It has been drawn standing until now, and must not jump as it moves on.
                if track.is_stalled {
                    track.posed_at = track.posed_at.max(drawn);
                }
                let next = self.rounds.next_version(slot, track.round);
                track.is_stalled = next.is_none();
                let Some(shown) = &track.in_sight else {
                    continue;
                };
                let path = track.path(next, self.position_precision);
                self.paths.extend(path.map(|path| (shown.item.key, path)));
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

impl Track {
    /// `next` is the next tick that anything is known of, and the item then if it has changed.
    fn path(&self, next: Option<(Tick, Option<&Item>)>, precision: f32) -> Option<Path> {
        let shown = self.in_sight.as_ref().filter(|it| !it.has_departed)?;
        let shape = shown.shape?;
        // A body that teleports or goes stays where it is until then.
        let continued = |next: &Item| {
            let next_shape = match next.same_state(&shown.item) {
                true => shape,
                false => Shown::decode_shape(&next.state).filter(|it| shape.continues_as(it))?,
            };
            (next.key == shown.item.key).then(|| body(next_shape, next.pose, precision))
        };
        let now = self.item.as_ref().and_then(continued);
        let from = (
            self.posed_at,
            now.unwrap_or_else(|| body(shape, shown.item.pose, precision)),
        );
        let to = next.and_then(|(tick, item)| Some((f64::from(tick.0), continued(item?)?)));
        Some(Path {
            from,
            to: to.unwrap_or(from),
        })
    }
}

fn body(shape: Shape, pose: Pose, precision: f32) -> Body {
    let mut body = Body::new(pose.position(precision), shape.radius);
    (body.facing, body.teleports, body.stance) = (pose.facing(), shape.teleports, shape.stance);
    body.ride = shape.platform.map(|platform| Ride {
        platform,
        offset: Vector::ZERO,
    });
    body
}
