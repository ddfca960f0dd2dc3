//! Everything that clients might be shown, encoded once and sorted by place.

use std::hint::black_box;
use std::ops::BitXor;
use std::sync::Arc;

use foldhash::HashMap;
use gasworks::prediction::{Pose, Tick};
use gasworks::{ActorId, Body, BodyHistory, Content, Grid, Vector};

use super::interest::{Cover, PLACELESS_RELEVANCE};
use super::subject::{Identity, Outline};
use super::{Interest, Subject};
use crate::Protocol;
use crate::snapshot::{Flight, Item, ItemKey, Motion, Showing};

/// What each client looks at.
struct Entry {
    item: Item,
    predicted_by: Option<ActorId>,
    /// The actor that it is or follows, with which it is hidden.
    hidden_with: Option<ActorId>,
}

/// What an entry was made from.
struct Source {
    identity: Identity,
    outline: Outline,
    /// The facing that its pose has rounded.
    facing: Option<Vector>,
    /// The last fill that had it.
    fill: u64,
}

/// Everything that clients might be shown. Each subject is encoded once for all clients, and again
/// only as far as it has changed.
pub struct Catalogue {
    content: Content,
    tick_rate: u32,
    pub(super) position_precision: f32,
    /// These two go together. The three after them hold their indices.
    entries: Vec<Entry>,
    sources: Vec<Source>,
    indices: HashMap<Identity, u32>,
    placed: Grid<u32>,
    everywhere: Vec<u32>,
    /// Entries that are left over from subjects that have gone.
    free: Vec<u32>,
    /// The actors whose tags hide them.
    covers: HashMap<ActorId, Cover>,
    fills: u64,
    /// The tick of the last fill, and whether the one before had it too.
    tick: Tick,
    is_paused: bool,
    other_keys: u64,
}

impl Catalogue {
    pub(super) fn new(protocol: &Protocol, position_precision: f32) -> Self {
        Self {
            content: protocol.content.clone(),
            tick_rate: protocol.tick_rate,
            position_precision,
            entries: Vec::new(),
            sources: Vec::new(),
            indices: HashMap::default(),
            placed: Grid::default(),
            everywhere: Vec::new(),
            free: Vec::new(),
            covers: HashMap::default(),
            fills: 0,
            tick: Tick::default(),
            is_paused: false,
            other_keys: 0,
        }
    }

    /// An empty catalogue, which uses none of this one's keys again.
    pub(super) fn successor(&self, protocol: &Protocol, position_precision: f32) -> Self {
        Self {
            other_keys: self.other_keys,
            ..Self::new(protocol, position_precision)
        }
    }

    /// Replaces what it holds with all that there is after `tick`. Call it before each round of
    /// snapshots. `history` is the one that shots are judged against, so that clients draw the same.
    pub fn fill<'a>(
        &mut self,
        tick: Tick,
        history: &BodyHistory,
        subjects: impl Iterator<Item = Subject<'a>>,
    ) {
        self.fills += 1;
        self.fetch();
        self.is_paused = std::mem::replace(&mut self.tick, tick) == tick;
        self.everywhere.clear();
        let mut placed = Vec::with_capacity(self.entries.len());
        subjects.for_each(|subject| {
            let index = self.take(&subject, history);
            match subject.place() {
                Some(position) => placed.push((position, index)),
                None => self.everywhere.push(index),
            }
        });
        self.placed = Grid::new(placed);
        self.forget_the_gone();
    }

    /// Subjects come in no order, and would wait for memory one at a time.
    fn fetch(&self) {
        let entries = self.entries.iter().map(|it| it.item.fetch());
        let sources = self
            .sources
            .iter()
            .map(|it| it.fill ^ u64::from(it.facing.is_some()));
        let indices = self.indices.values().map(|&it| it.into());
        black_box(
            entries
                .chain(sources)
                .chain(indices)
                .fold(0, BitXor::bitxor),
        );
    }

    fn forget_the_gone(&mut self) {
        for (index, source) in (0..).zip(&self.sources) {
            if source.fill + 1 == self.fills {
                self.indices.remove(&source.identity);
                self.free.push(index);
                if let Identity::Actor(actor) = source.identity {
                    self.covers.remove(&actor);
                }
            }
        }
    }

    /// Brings a subject's entry up to date, and gives its index.
    fn take(&mut self, subject: &Subject, history: &BodyHistory) -> u32 {
        let (identity, known) = self.identify(subject);
        let index = known.unwrap_or_else(|| self.add(identity, subject));
        let (entry, source) = (
            &mut self.entries[index as usize],
            &mut self.sources[index as usize],
        );
        let outline = subject.outline();
        if known.is_none() || subject.may_have_changed || source.outline != outline {
            let state = subject.encode(&self.content, false);
            // Clients' snapshots share the bytes, and then compare them by address.
            if *entry.item.state != *state {
                entry.item.state = Arc::from(state);
                entry.item.family = subject.family();
            }
            let frame = |it: Outline| it.shape.map(|it| (it.pawn, it.teleports, it.platform));
            let frames = frame(source.outline).zip(frame(outline));
            let has_jumped = frames.is_some_and(|(old, new)| old != new);
            entry.item.jumps = entry.item.jumps.wrapping_add(has_jumped.into());
            source.outline = outline;
            if let Some(actor) = subject.system() {
                match Cover::of(actor, &self.content) {
                    Some(cover) => self.covers.insert(actor.id(), cover),
                    None => self.covers.remove(&actor.id()),
                };
            }
        }
        let actor = subject.system().map(|actor| actor.id());
        entry.predicted_by = subject.predicted_by();
        entry.hidden_with = actor.or(subject.follows);
        entry.item.motion = subject.body.map(|body| {
            let precision = self.position_precision;
            let place = [body.unmoved_position(), body.facing];
            // A frozen picture is exact.
            let holds = |it: Flight| !self.is_paused && it.holds(self.tick, place, precision);
            match entry.item.motion {
                Some(Motion::Flying(flight)) if holds(flight) => Motion::Flying(flight),
                last => {
                    let bend = actor.and_then(|actor| history.bend(actor, &body));
                    Motion::Posed(next_pose(last, source.facing, &body, precision), bend)
                }
            }
        });
        (source.facing, source.fill) = (subject.body.map(|it| it.facing), self.fills);
        index
    }

    /// A subject's identity, and its index if it was in the last fill.
    fn identify(&self, subject: &Subject) -> (Identity, Option<u32>) {
        let mut identity = subject.identity;
        loop {
            let index = self.indices.get(&identity).copied();
            // Two zones that were placed alike at one instant have one id.
            let is_taken = |index: u32| self.sources[index as usize].fill == self.fills;
            match identity {
                Identity::Zone(id) if index.is_some_and(is_taken) => {
                    identity = Identity::Zone(id.wrapping_add(1));
                }
                _ => return (identity, index),
            }
        }
    }

    /// Makes an entry that has no state yet.
    fn add(&mut self, identity: Identity, subject: &Subject) -> u32 {
        let key = match identity {
            Identity::Actor(actor) => ItemKey::of(actor),
            Identity::Projectile(_) | Identity::Zone(_) => {
                self.other_keys += 1;
                ItemKey::after(self.other_keys)
            }
        };
        // One that leaves its line, as by falling, has poses from then on.
        let flies = matches!(identity, Identity::Projectile(_));
        let flight = subject.body.filter(|_| flies).and_then(|body| {
            let step = body.velocity / self.tick_rate as f32;
            Flight::new(self.tick, body.position, step, self.position_precision)
        });
        let entry = Entry {
            item: Item {
                key,
                family: subject.family(),
                motion: flight.map(Motion::Flying),
                state: Arc::default(),
                jumps: 0,
            },
            predicted_by: None,
            hidden_with: None,
        };
        let source = Source {
            identity,
            outline: subject.outline(),
            facing: None,
            fill: self.fills,
        };
        let index = self.free.pop().unwrap_or(self.entries.len() as u32);
        if let Some(old) = self.entries.get_mut(index as usize) {
            (*old, self.sources[index as usize]) = (entry, source);
        } else {
            self.entries.push(entry);
            self.sources.push(source);
        }
        self.indices.insert(identity, index);
        index
    }

    /// The last item of an actor that is being despawned.
    pub(super) fn last_item(&self, actor: ActorId, subject: &Subject) -> Item {
        let pose = |body: Body| {
            Pose::new(
                body.unmoved_position(),
                body.facing,
                self.position_precision,
            )
        };
        let index = self.indices.get(&Identity::Actor(actor));
        Item {
            key: ItemKey::of(actor),
            family: subject.family(),
            motion: subject.body.map(|body| Motion::Posed(pose(body), None)),
            state: subject.encode(&self.content, true).into(),
            jumps: index.map_or(0, |&it| self.entries[it as usize].item.jumps),
        }
    }

    #[inline]
    pub(super) fn cover_of(&self, actor: ActorId) -> Option<Cover> {
        self.covers.get(&actor).copied()
    }

    /// Adds what a client is to see.
    pub(super) fn show(
        &self,
        interest: &Interest,
        is_denied: impl Fn(ActorId, Option<Cover>) -> bool,
        showing: &mut Showing,
    ) {
        let mut show = |index: u32, relevance| {
            let entry = &self.entries[index as usize];
            let is_predicted = entry.predicted_by.is_some_and(|by| interest.predicts(by));
            let is_hidden = |actor| is_denied(actor, self.cover_of(actor));
            if !is_predicted && !entry.hidden_with.is_some_and(is_hidden) {
                showing.add(&entry.item, relevance);
            }
        };
        for &index in &self.everywhere {
            show(index, PLACELESS_RELEVANCE);
        }
        let reach = interest.radius.unwrap_or(f32::INFINITY);
        self.placed
            .for_each_near([interest.centre; 2], reach, |position, index| {
                if interest.reaches(position) {
                    show(index, interest.relevance(position, self.position_precision));
                }
            });
    }
}

/// Rounding a facing is slow, and most stay the same from one round to the next.
fn next_pose(
    last: Option<Motion>,
    last_facing: Option<Vector>,
    body: &Body,
    precision: f32,
) -> Pose {
    let position = body.unmoved_position();
    match last {
        Some(Motion::Posed(pose, _)) if last_facing == Some(body.facing) => {
            pose.moved_to(position, precision)
        }
        _ => Pose::new(position, body.facing, precision),
    }
}
