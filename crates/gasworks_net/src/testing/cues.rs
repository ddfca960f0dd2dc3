//! Counts cues where a game's handler would get them, and holds a client's count against the server's.

use std::collections::{BTreeMap, BTreeSet};

use gasworks::{ActorId, Cause, Content, CueKind, Event, EventKind, Span, Tag, Time};

use super::pairing::{OneShot, Pairing};
use crate::transport::PeerId;

/// A client is told of a cue with the time of the next snapshot, which is within this.
const TOLD_WITHIN: Span = Span::per_tick(10);

type Key = (ActorId, Tag);

/// The cues that one machine's handlers have been given.
#[derive(Clone, Debug, Default)]
pub struct CueLog {
    handled: u64,
    one_shots: BTreeMap<Key, Vec<Play>>,
    /// When each looping cue was added, which a handler may answer with a burst or a sound.
    additions: BTreeMap<(Key, Cause), Vec<Time>>,
    /// Starts less stops.
    loops: BTreeMap<Key, i64>,
    limits: BTreeMap<Key, usize>,
}

#[derive(Clone, Copy, Debug)]
struct Play {
    cue: OneShot,
    route: Route,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Route {
    Predicted,
    /// Predicted, and then taken back.
    Retracted,
    Told,
    /// On the server, with the client that then controlled the actor.
    Happened(Option<PeerId>),
}

impl CueLog {
    /// On a client: notes an event of a tick that it ran ahead of the server.
    pub fn note_predicted(&mut self, event: &Event) {
        self.note(event, Route::Predicted);
    }

    /// On a client: notes an event that came from the server, or from a correction.
    pub fn note_told(&mut self, event: &Event) {
        self.note(event, Route::Told);
    }

    /// On the server: notes an event, with the client that controls its actor.
    pub fn note_happened(&mut self, event: &Event, owner: Option<PeerId>) {
        self.note(event, Route::Happened(owner));
    }

    fn note(&mut self, event: &Event, route: Route) {
        let cue = match &event.kind {
            EventKind::Cue(cue) => cue,
            EventKind::CueRetracted(cue) => return self.retract((event.actor, cue.tag), cue.id),
            _ => return,
        };
        self.handled += 1;
        let key = (event.actor, cue.tag);
        match cue.kind {
            CueKind::Executed => {
                let cue = OneShot {
                    at: event.at,
                    id: cue.id,
                    source: cue.source,
                    hit: cue.hit,
                };
                self.one_shots
                    .entry(key)
                    .or_default()
                    .push(Play { cue, route });
            }
            CueKind::WhileActive => *self.loops.entry(key).or_default() += 1,
            CueKind::Removed => *self.loops.entry(key).or_default() -= 1,
            CueKind::Added => {
                let times = self.additions.entry((key, cue.id)).or_default();
                times.push(event.at);
            }
        }
    }

    fn retract(&mut self, key: Key, id: Cause) {
        let mut plays = self.one_shots.get_mut(&key).into_iter().flatten();
        if let Some(play) = plays.rfind(|it| it.route == Route::Predicted && it.cue.id == id) {
            play.route = Route::Retracted;
        }
    }

    /// Says that a cue may play once more on an actor. From the first call on, more plays than that
    /// are duplicates.
    ///
    /// A press that the server takes late has two times, so only a count of the presses can show that
    /// two plays were one. Call this for each press of a button that plays its cue once.
    pub fn allow_once_more(&mut self, actor: ActorId, cue: Tag) {
        *self.limits.entry((actor, cue)).or_default() += 1;
    }

    /// How many cues have been noted.
    pub fn handled(&self) -> u64 {
        self.handled
    }

    /// Describes each one-shot, and each start of a looping cue, that this client played once too often.
    ///
    /// A cue's id is what the library itself tells duplicates by, so a new id does not make a play a
    /// new cue. One that the server has not given is known by its actor, tag, source, place and time.
    pub fn duplicates(&self, server: &Self, content: &Content) -> Vec<String> {
        let mut found = Vec::new();
        for (key @ &(actor, tag), plays) in &self.one_shots {
            let mut extra = unaccounted(plays, server.plays(key));
            if let Some(&limit) = self.limits.get(key).filter(|_| extra.is_empty()) {
                let standing = plays.iter().filter(|it| it.route != Route::Retracted);
                extra.extend(standing.skip(limit).map(|play| play.cue.at));
            }
            let name = content.name(tag);
            found.extend(
                extra
                    .iter()
                    .map(|at| format!("{name} played again on {actor} at {at}")),
            );
        }
        for (id @ &((actor, tag), _), times) in &self.additions {
            // One that the server lacks was a misprediction.
            let allowed = server.additions.get(id).map_or(1, Vec::len);
            let name = content.name(tag);
            let extra = times.iter().skip(allowed);
            found.extend(extra.map(|at| format!("{name} started again on {actor} at {at}")));
        }
        found
    }

    /// Describes each one-shot on this client's own actor that it never played. Those are sent
    /// reliably, so call it once the link has drained.
    pub fn missing(&self, server: &Self, client: PeerId, content: &Content) -> Vec<String> {
        let mut found = Vec::new();
        for (key @ &(actor, tag), happened) in &server.one_shots {
            let (mut owed, mut plays) = (happened.clone(), pairing_of(self.plays(key)));
            owed.retain(|it| it.route == Route::Happened(Some(client)));
            // One that the client predicted for that moment stands for it, whatever its id.
            owed.retain(|it| {
                !plays.claim(it.cue, it.cue.at - TOLD_WITHIN..=it.cue.at + TOLD_WITHIN)
            });
            let name = content.name(tag);
            found.extend(
                owed.iter()
                    .map(|it| format!("{name} on {actor} at {} never played", it.cue.at)),
            );
        }
        found
    }

    /// Describes each looping cue that this client's handler has otherwise than the server's.
    pub fn stuck(
        &self,
        server: &Self,
        is_in_sight: impl Fn(ActorId) -> bool,
        content: &Content,
    ) -> Vec<String> {
        let keys: BTreeSet<_> = self.loops.keys().chain(server.loops.keys()).collect();
        let describe = |key @ &(actor, tag): &Key| {
            let expected = server.loops.get(key).filter(|_| is_in_sight(actor));
            let [playing, expected] = [self.loops.get(key), expected].map(|it| *it.unwrap_or(&0));
            let name = content.name(tag);
            (playing != expected)
                .then(|| format!("{name} loops {playing} times on {actor}, not {expected}"))
        };
        keys.into_iter().filter_map(describe).collect()
    }

    fn plays(&self, key: &Key) -> &[Play] {
        self.one_shots.get(key).map_or(&[], Vec::as_slice)
    }
}

fn pairing_of(plays: &[Play]) -> Pairing {
    Pairing::new(plays.iter().map(|play| play.cue))
}

/// Gives each play one of the server's, and returns the times of those that are left without.
///
/// A play can take the one with its id, whenever that happened: another actor can bring a periodic
/// effect's next tick forward. A prediction can also take one of the same instant, and give it up
/// for one nearby that nothing else has played. If the server has none, it was a misprediction,
/// which is allowed once for each cue that the rules gave at that instant. What the client was told
/// can take one from just before.
fn unaccounted(plays: &[Play], happened: &[Play]) -> Vec<Time> {
    let mut happened = pairing_of(happened);
    let by_route = |route| {
        plays
            .iter()
            .filter(move |it| it.route == route)
            .map(|it| it.cue)
    };
    let (mut guesses, mut extra) = (BTreeSet::new(), Vec::new());
    for cue in by_route(Route::Predicted) {
        let has_happened = happened.claim(cue, cue.at..=cue.at);
        let is_first_guess = guesses.insert((cue.at, cue.id));
        if !has_happened && !is_first_guess {
            extra.push(cue.at);
        }
    }
    // Only now, or a misprediction could push a whole burst along, onto the cue that was told.
    happened.widen(TOLD_WITHIN);
    for cue in by_route(Route::Told) {
        if !happened.claim(cue, cue.at - TOLD_WITHIN..=cue.at) {
            extra.push(cue.at);
        }
    }
    extra
}
