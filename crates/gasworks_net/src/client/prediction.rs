//! Running the own player ahead of the server, and replaying it when the server disagrees.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use gasworks::prediction::wire::WireError;
use gasworks::prediction::{
    History, InputFrame, OwnState, Pacing, Rates, Sequence, Sight, Snapshot, Tick,
};
use gasworks::{ActorId, Content, Controls};

use super::{Correction, ReplayMismatch, Request, Restore};
use crate::snapshot::{Packet, SnapshotReceiver};

/// Keeps a frame of exactly one tick from rounding down to none.
const ROUNDING: f64 = 1e-4;

/// How many input packets have each claim, and the most claims in one.
const CLAIM_COPIES: u32 = 2;
const MAX_CLAIMS: usize = 8;

pub(super) struct Prediction {
    rates: Rates,
    /// Absent before the first snapshot and during a pause.
    pacing: Option<Pacing>,
    history: History,
    /// What the player saw from each tick on, oldest first.
    sights: VecDeque<(Tick, Sight)>,
    /// The newest snapshot that the own player has been brought in line with.
    confirmed: Option<(Sequence, Arc<Snapshot>)>,
    /// The tick that is running, or else the last that ran.
    pub tick: Tick,
    pub actor: Option<ActorId>,
    /// The controls that the own actor has after `tick`.
    controls: Controls,
    /// The restore that the host is carrying out. It counts once the host asks for more.
    restoring: Option<Restoring>,
    tasks: VecDeque<Task>,
    pub is_rollback_forced: bool,
    is_checking_replay: bool,
    pub mismatch: Option<ReplayMismatch>,
    pub corrections: u64,
}

/// What is left to do in this frame.
enum Task {
    ForceRollback,
    ReadInput(Tick),
    Step(Tick),
    Replay(Tick),
    FinishReplay,
}

struct Restoring {
    sequence: Sequence,
    snapshot: Arc<Snapshot>,
    actor: Option<(ActorId, Controls)>,
    why: Why,
}

#[derive(Clone, Copy, PartialEq)]
enum Why {
    NewActor,
    Mispredicted,
    /// The game has been paused or resumed, or the client never ran the snapshot's tick.
    OutOfStep,
    Forced,
}

impl Prediction {
    pub fn new(rates: Rates) -> Self {
        Self {
            rates,
            pacing: None,
            history: History::default(),
            sights: VecDeque::new(),
            confirmed: None,
            tick: Tick(0),
            actor: None,
            controls: Controls::IDLE,
            restoring: None,
            tasks: VecDeque::new(),
            is_rollback_forced: false,
            is_checking_replay: false,
            mismatch: None,
            corrections: 0,
        }
    }

    /// Forgets all that snapshots have given, and waits for a first one again.
    pub fn start_over(&mut self) -> Request {
        *self = Self {
            tick: self.tick,
            is_rollback_forced: self.is_rollback_forced,
            mismatch: self.mismatch.take(),
            corrections: self.corrections,
            tasks: [Task::FinishReplay].into(),
            ..Self::new(self.rates)
        };
        Request::Restore(Box::new(Restore {
            tick: self.tick,
            state: None,
            is_new_actor: true,
            replaces: None,
            correction: None,
        }))
    }

    pub fn is_paused(&self) -> bool {
        self.confirmed.as_ref().is_some_and(|(_, it)| it.paused)
    }

    /// The part of the next tick that has passed.
    pub fn overstep(&self) -> Option<f64> {
        let pacing = self.pacing.as_ref()?;
        let tick = due_tick(pacing).max(self.tick);
        Some((pacing.predicted() - f64::from(tick.0)).clamp(0.0, 1.0))
    }

    /// The tick, with its fraction, at which others are shown.
    pub fn viewed(&self) -> Option<f64> {
        self.pacing.as_ref().map(Pacing::viewed)
    }

    /// Moves the clocks on, and steers them by the snapshots that have just arrived.
    pub fn elapse(&mut self, elapsed: Duration, arrived: &[Packet]) {
        if let Some(pacing) = &mut self.pacing {
            pacing.elapse(elapsed.as_secs_f64());
            for packet in arrived.iter().filter(|it| !it.is_paused) {
                let arrival = packet.own.as_ref().and_then(|(_, own)| own.arrival);
                match packet.is_streamed {
                    true => pacing.note_arrival(arrival),
                    false => pacing.note_snapshot(packet.tick, arrival),
                }
            }
            pacing.elapse(0.0);
        }
    }

    /// Compares a snapshot with what was predicted. Gives the state to restore, unless they agree.
    pub fn reconcile(
        &mut self,
        (sequence, snapshot): (Sequence, Arc<Snapshot>),
        content: &Content,
    ) -> Result<Option<Box<Restore>>, WireError> {
        let predicted = self.history.state(snapshot.tick);
        let is_wrong = predicted.is_some_and(|predicted| predicted != snapshot.own);
        let why = match &self.confirmed {
            Some((newest, _)) if *newest >= sequence => return Ok(None),
            None => Why::NewActor,
            Some((_, last)) if last.epoch != snapshot.epoch => Why::NewActor,
            Some((_, last)) if is_wrong && !last.paused => Why::Mispredicted,
            Some((_, last)) if last.paused != snapshot.paused => Why::OutOfStep,
            Some(_) if is_wrong || predicted.is_none() => Why::OutOfStep,
            Some(_) => {
                self.confirm(sequence, snapshot);
                return Ok(None);
            }
        };
        self.begin_restore(sequence, snapshot, why, content)
            .map(Some)
    }

    fn confirm(&mut self, sequence: Sequence, snapshot: Arc<Snapshot>) {
        self.history.confirm(snapshot.tick, &snapshot.own);
        while self.sights.get(1).is_some_and(|it| it.0 <= snapshot.tick) {
            self.sights.pop_front();
        }
        self.confirmed = Some((sequence, snapshot));
    }

    fn begin_restore(
        &mut self,
        sequence: Sequence,
        snapshot: Arc<Snapshot>,
        why: Why,
        content: &Content,
    ) -> Result<Box<Restore>, WireError> {
        let state = OwnState::decode(&snapshot.own, content)?;
        let actor = state.as_ref().map(|it| (it.actor(), *it.system.controls()));
        let restore = Restore {
            tick: snapshot.tick,
            state,
            is_new_actor: why == Why::NewActor,
            replaces: None,
            correction: match why {
                Why::Mispredicted => self.correction(&snapshot),
                _ => None,
            },
        };
        self.restoring = Some(Restoring {
            sequence,
            snapshot,
            actor,
            why,
        });
        Ok(Box::new(restore))
    }

    fn correction(&self, snapshot: &Snapshot) -> Option<Correction> {
        let (_, base) = self.confirmed.as_ref()?;
        let ticks = || base.tick.through(snapshot.tick);
        let inputs = ticks().map(|tick| self.history.input(tick).cloned());
        Some(Correction {
            tick: snapshot.tick,
            predicted: self.history.state(snapshot.tick)?.to_vec(),
            actual: snapshot.own.clone(),
            base_tick: base.tick,
            base: base.own.clone(),
            inputs: inputs.collect(),
            sights: ticks().map(|tick| self.sight_at(tick)).collect(),
        })
    }

    /// A tick without input has the sight of the one before, as the server repeats that frame.
    fn sight_at(&self, tick: Tick) -> Sight {
        let later = self.sights.partition_point(|it| it.0 <= tick);
        let last = later.checked_sub(1).map(|index| &self.sights[index].1);
        last.cloned().unwrap_or_default()
    }

    /// The host cannot carry out the restore that it has just been given.
    pub fn postpone(&mut self) {
        self.restoring = None;
    }

    /// Plans the replay that follows a restore which the host has carried out.
    fn finish_restore(&mut self, restoring: Restoring, round_trip: Duration) {
        let Restoring { snapshot, why, .. } = &restoring;
        let from = snapshot.tick;
        let head = match why {
            Why::Forced => self.tick,
            _ => {
                self.follow_pause(snapshot, round_trip);
                self.head_after(snapshot)
            }
        };
        if *why == Why::NewActor {
            self.history = History::default();
            self.sights.clear();
        }
        self.corrections += u64::from(*why == Why::Mispredicted);
        self.is_checking_replay = *why == Why::Forced;
        self.tick = from;
        self.actor = restoring.actor.map(|(actor, _)| actor);
        self.controls = restoring.actor.map_or(Controls::IDLE, |(_, it)| it);
        self.confirm(restoring.sequence, restoring.snapshot);

        let later = std::mem::take(&mut self.tasks);
        self.tasks.extend(from.through(head).map(Task::Replay));
        self.tasks.push_back(Task::FinishReplay);
        self.tasks.extend(later);
    }

    fn follow_pause(&mut self, snapshot: &Snapshot, round_trip: Duration) {
        if snapshot.paused {
            self.pacing = None;
        } else if self.pacing.is_none() {
            let round_trip = round_trip.as_secs_f64();
            self.pacing = Some(Pacing::new(self.rates, snapshot.tick, round_trip));
        }
    }

    /// The tick that a replay from `snapshot` runs to.
    fn head_after(&self, snapshot: &Snapshot) -> Tick {
        let was_running = self.confirmed.is_some() && !self.is_paused();
        let head = match &self.pacing {
            None => snapshot.tick,
            Some(_) if was_running && self.tick >= snapshot.tick => self.tick,
            // It has not run these ticks, and input for them would come too late. The last is left
            // to run with input, or a client whose frames are always this slow would never send any.
            Some(pacing) => (due_tick(pacing) - 1).max(snapshot.tick),
        };
        head.min(snapshot.tick + self.longest_run())
    }

    /// More ticks than a client is ever ahead by. It bounds a frame's work, whatever a server says.
    fn longest_run(&self) -> u32 {
        2 * self.rates.tick_rate
    }

    pub fn plan_due_ticks(&mut self) {
        let Some(pacing) = &self.pacing else { return };
        let last = due_tick(pacing).min(self.tick + self.longest_run());
        for tick in self.tick.through(last) {
            if self.is_rollback_forced {
                self.tasks.push_back(Task::ForceRollback);
            }
            self.tasks.extend([Task::ReadInput(tick), Task::Step(tick)]);
        }
    }

    /// The next request of a replay or of the ticks that have been planned.
    pub fn poll_request(
        &mut self,
        content: &Content,
        round_trip: impl FnOnce() -> Duration,
    ) -> Result<Option<Request>, WireError> {
        if let Some(restoring) = self.restoring.take() {
            self.finish_restore(restoring, round_trip());
        }
        let request = match self.tasks.pop_front() {
            None => return Ok(None),
            Some(Task::ForceRollback) => {
                // Ticks are planned only once a snapshot has been confirmed.
                let (sequence, snapshot) = self.confirmed.clone().unwrap_or_default();
                Request::Restore(self.begin_restore(sequence, snapshot, Why::Forced, content)?)
            }
            Some(Task::ReadInput(tick)) => {
                self.tick = tick;
                Request::ReadInput(tick)
            }
            Some(Task::Step(tick)) => self.step(tick, false),
            Some(Task::Replay(tick)) => self.step(tick, true),
            Some(Task::FinishReplay) => {
                self.is_checking_replay = false;
                Request::FinishReplay
            }
        };
        Ok(Some(request))
    }

    fn step(&mut self, tick: Tick, is_replay: bool) -> Request {
        // This is what the server assumes for a tick that it has had no frame for in a while.
        let no_input = || InputFrame::new(self.controls.neutral());
        let input = self.history.input(tick).cloned().unwrap_or_else(no_input);
        (self.tick, self.controls) = (tick, input.controls);
        Request::Step {
            tick,
            input,
            sight: self.sight_at(tick),
            is_replay,
        }
    }

    pub fn submit_input(&mut self, frame: InputFrame, sight: Sight) {
        // Input that was sent before a pause stands.
        if let (Some(pacing), None) = (&mut self.pacing, self.history.input(self.tick)) {
            let place = self.sights.partition_point(|it| it.0 < self.tick);
            self.sights.insert(place, (self.tick, sight));
            self.history.record_input(self.tick, frame);
            pacing.note_frame(self.tick);
        }
    }

    pub fn submit_state(&mut self, state: Vec<u8>) {
        if self.is_checking_replay
            && self.mismatch.is_none()
            && let Some(first) = self.history.state(self.tick)
            && first != state
        {
            let (first, second) = (first.to_vec(), state.clone());
            self.mismatch = Some(ReplayMismatch { first, second });
        }
        self.history.record_state(self.tick, state);
    }

    /// The ticks that have run since the input packet before last, and that will have snapshots if
    /// those keep the pace that they had at `last`.
    fn snapshot_ticks(&self, last: Tick) -> impl Iterator<Item = Tick> {
        let recent = (self.tick - CLAIM_COPIES * self.rates.input_interval).max(last);
        let is_due = move |tick: &Tick| {
            tick.since(last)
                .is_multiple_of(self.rates.snapshot_interval)
        };
        recent.through(self.tick).filter(is_due).take(MAX_CLAIMS)
    }

    /// The input to send now, encoded. The oldest frames give way if it would be longer than `limit`.
    pub fn input_packet(&mut self, snapshots: &mut SnapshotReceiver, limit: usize) -> Vec<u8> {
        let mut packet = self.history.packet();
        if let Some((_, snapshot)) = &self.confirmed {
            packet.epoch = snapshot.epoch;
            let next = self.snapshot_ticks(snapshot.tick);
            let claim = |tick| Some(snapshots.claim(tick, self.history.state(tick)?));
            packet.claims = next.filter_map(claim).collect();
        }
        loop {
            let bytes = packet.encode();
            if bytes.len() <= limit || packet.frames.is_empty() {
                return bytes;
            }
            packet.frames.remove(0);
            packet.first = packet.first + 1;
        }
    }
}

fn due_tick(pacing: &Pacing) -> Tick {
    Tick((pacing.predicted() + ROUNDING) as u32)
}
