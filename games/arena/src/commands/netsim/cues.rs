//! Counts cues where a game's handler would get them, and holds a client's count against the server's.
//!
//! A cue's id is what the library itself tells duplicates by, so nothing here looks at it. A cue is
//! known by its actor, its tag and its time.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;
use bevy_gasworks::gasworks::Time;
use bevy_gasworks::prelude::*;

use crate::game::Rules;

/// A client is told of a cue with the time of the next snapshot, which is within this many seconds.
const TOLD_WITHIN: f64 = 0.1;

type Key = (ActorId, Tag);

pub fn plugin(app: &mut App) {
    app.init_resource::<CueLog>()
        .add_systems(Last, (handle, count_taps));
}

/// What one machine's handler has been given.
#[derive(Resource, Clone, Default)]
pub struct CueLog {
    pub handled: u64,
    pub deaths: u64,
    one_shots: BTreeMap<Key, Vec<Play>>,
    /// Starts less stops.
    loops: BTreeMap<Key, i64>,
    /// For each cue that a tap of a button plays once: the taps of this machine's player.
    taps: BTreeMap<Key, usize>,
}

#[derive(Clone, Copy)]
struct Play {
    at: Time,
    /// Whether a client played it for its own player, in a tick that it ran ahead of the server.
    predicted: bool,
}

fn handle(
    mut events: MessageReader<ActorEvent>,
    mut log: ResMut<CueLog>,
    players: Query<Has<LocalPlayer>, With<PlayerState>>,
    clock: Res<Clock>,
    mut last_frame: Local<Time>,
) {
    let frame_start =
        std::mem::replace(&mut *last_frame, clock.now()).min(clock.now() - clock.step());
    for event in events.read() {
        let is_own = event.entity.and_then(|entity| players.get(entity).ok());
        match &event.kind {
            EventKind::Cue(cue) => {
                let predicted =
                    is_own == Some(true) && !clock.is_paused() && event.at >= frame_start;
                log.note(
                    (event.actor, cue.tag),
                    cue.kind,
                    Play {
                        at: event.at,
                        predicted,
                    },
                );
            }
            EventKind::Died { .. } if is_own.is_some() => log.deaths += 1,
            _ => {}
        }
    }
}

fn count_taps(
    mut log: ResMut<CueLog>,
    player: Single<&Abilities, With<LocalPlayer>>,
    (input, rules): (Res<LocalInput>, Res<Rules>),
    mut before: Local<Controls>,
) {
    let content = &rules.content;
    for (ability, button) in rules.tapped_abilities() {
        if let Ok(cue) = content.find(&format!("GameplayCue.Cast.{}", content.name(ability))) {
            *log.taps.entry((player.id(), cue)).or_default() +=
                usize::from(input.presses_since(&before, button));
        }
    }
    *before = input.0;
}

impl CueLog {
    fn note(&mut self, key: Key, kind: CueKind, play: Play) {
        self.handled += 1;
        match kind {
            CueKind::Executed => self.one_shots.entry(key).or_default().push(play),
            CueKind::WhileActive => *self.loops.entry(key).or_default() += 1,
            CueKind::Removed => *self.loops.entry(key).or_default() -= 1,
            CueKind::Added => {}
        }
    }

    /// Describes each one-shot that this client played once too often.
    pub fn duplicates(&self, server: &Self, content: &Content) -> Vec<String> {
        let mut found = Vec::new();
        for (key @ (actor, tag), plays) in &self.one_shots {
            let happened = server.one_shots.get(key).map_or(&[][..], Vec::as_slice);
            let mut extra = unaccounted(plays, happened);
            // A press that the server takes late has two times, and only the number of presses shows that it is one.
            if let Some(&taps) = self.taps.get(key).filter(|_| extra.is_empty()) {
                extra.extend(plays.iter().skip(taps).map(|play| play.at));
            }
            let name = content.name(*tag);
            found.extend(
                extra
                    .iter()
                    .map(|at| format!("{name} played again on {actor} at {:.3} s", at.as_secs())),
            );
        }
        found
    }

    /// Describes each looping cue that this client's handler has otherwise than the server's.
    pub fn stuck(&self, server: &Self, world: &World) -> Vec<String> {
        let keys: BTreeSet<_> = self.loops.keys().chain(server.loops.keys()).collect();
        let describe = |key @ &(actor, tag): &Key| {
            let in_sight = ActorRef::find(world, actor).is_some();
            let expected = server.loops.get(key).filter(|_| in_sight).unwrap_or(&0);
            let (playing, name) = (
                self.loops.get(key).unwrap_or(&0),
                world.resource::<GameContent>().name(tag),
            );
            (playing != expected)
                .then(|| format!("{name} loops {playing} times on {actor}, not {expected}"))
        };
        keys.into_iter().filter_map(describe).collect()
    }
}

/// Gives each play one of the server's entries, and returns the times of those that are left without.
///
/// A prediction takes the entry of the same instant. If the server has none, it was a misprediction,
/// which is allowed once for each instant. What the client was told takes one from just before.
fn unaccounted(plays: &[Play], happened: &[Play]) -> Vec<Time> {
    let mut free: Vec<Time> = happened.iter().map(|entry| entry.at).collect();
    let mut claim = |from: Time, to: Time| {
        let entry = free.iter().position(|at| (from..=to).contains(at));
        entry.map(|entry| free.remove(entry)).is_some()
    };
    let mut plays = plays.to_vec();
    plays.sort_by_key(|play| (!play.predicted, play.at));
    let mut instants = BTreeSet::new();
    plays.retain(|&Play { at, predicted }| {
        let foreseen = predicted && (claim(at, at) | instants.insert(at));
        // What a stalled client is told looks like a prediction, so those get this chance too.
        !(foreseen || claim(at - Span::from_secs(TOLD_WITHIN), at))
    });
    plays.into_iter().map(|play| play.at).collect()
}
