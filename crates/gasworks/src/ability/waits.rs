//! Steps that wait, and what wakes them.

use smallvec::SmallVec;

use super::run::At;
use super::signal::Stimulus;
use super::step::{Await, MontageStep, StepKind};
use super::walk::Flow;
use super::{Aspect, Run, Signal, Stop, Watch};
use crate::formula::Formula;
use crate::runtime::Operation;
use crate::tag::Tagged;
use crate::time::FineTime;
use crate::{AttributeId, Cue, Montage, Span, Time};

/// Seconds between two looks at the condition of a `wait_until`.
const POLLING_PERIOD: f64 = 1.0 / 60.0;

impl Operation<'_> {
    pub(super) fn begin_wait(&mut self, at: At, what: &Await) -> Flow {
        match *what {
            Await::Tag { tag, present }
                if self.actor.tags.has(&self.content.tags, tag) == present =>
            {
                Flow::Finish
            }
            Await::Release(input) => {
                let input = input.or_else(|| self.actor.run(at.run)?.input);
                if input.is_some_and(|input| self.actor.controls().is_held(input)) {
                    Flow::Wait
                } else {
                    self.measure_hold(at)
                }
            }
            Await::Attribute(attribute, ref watch) => {
                self.note_side(at, attribute, watch);
                Flow::Wait
            }
            _ => Flow::Wait,
        }
    }

    pub(super) fn poll(&mut self, at: At, condition: &Formula) -> Flow {
        match self.reading(&self.actor.scope(at), |context| context.holds(condition)) {
            true => Flow::Finish,
            false => self.sleep(at, self.deadline_in(POLLING_PERIOD)),
        }
    }

    /// Remembers whether the value is past a waiting step's limit, and tells whether it has just gone past.
    fn note_side(&mut self, at: At, attribute: AttributeId, watch: &Watch) -> bool {
        let is_past = watch.is_past_now(self.content, self.actor, attribute);
        let cursor = self.actor.cursor_mut(at);
        let was_past =
            cursor.is_none_or(|cursor| std::mem::replace(&mut cursor.left, is_past.into()) != 0);
        is_past && !was_past
    }

    /// Wakes the steps whose limit has moved past their value.
    pub(super) fn review_threshold_waits(&mut self) {
        let runs = self.actor.live_runs(self.content, self.work.authority);
        let waiting = runs.flat_map(|run| {
            run.cursors
                .iter()
                .filter(|cursor| cursor.waiting)
                .map(|cursor| run.at(cursor))
        });
        for at in waiting.collect::<SmallVec<[At; 4]>>() {
            if let &StepKind::Await(Await::Attribute(attribute, ref watch)) = self.content.step(at)
                && self.note_side(at, attribute, watch)
            {
                let value = self.actor.value_f64(attribute).unwrap_or(0.0);
                let signal = Signal::Attribute {
                    attribute,
                    old: value,
                    new: value,
                    was_written: false,
                };
                self.wake(&[at], Stimulus::Signal(&signal));
            }
        }
    }

    /// The steps that are waiting for this now, oldest first.
    pub(super) fn waiting_for(&self, stimulus: Stimulus) -> SmallVec<[At; 2]> {
        let mut found = SmallVec::<[(Time, At); 2]>::new();
        for run in self.actor.live_runs(self.content, self.work.authority) {
            let cursors = run
                .cursors
                .iter()
                .filter(|cursor| cursor.waiting && self.answers(run, run.at(cursor), stimulus));
            found.extend(cursors.map(|cursor| (cursor.since.time(), run.at(cursor))));
        }
        found.sort_by_key(|&(since, _)| since);
        found.into_iter().map(|(_, at)| at).collect()
    }

    fn answers(&self, run: &Run, at: At, stimulus: Stimulus) -> bool {
        match (self.content.step(at), stimulus) {
            (StepKind::Target(target), Stimulus::Press(input)) => {
                [target.confirm, target.cancel].contains(&Some(input))
            }
            (StepKind::Await(Await::Press(wanted)), Stimulus::Press(input))
            | (StepKind::Await(Await::Release(wanted)), Stimulus::Release(input)) => {
                wanted.or(run.input) == Some(input)
            }
            (StepKind::Await(what), Stimulus::Signal(signal)) => match (what, signal) {
                (&Await::Event { tag, exact, .. }, Signal::Event(event)) => {
                    event.tag == tag || (!exact && self.content.tags.matches(event.tag, tag))
                }
                (
                    &Await::Tag { tag, present },
                    &Signal::Tag {
                        tag: changed,
                        present: now,
                    },
                ) => (tag, present) == (changed, now),
                (
                    Await::Attribute(wanted, watch),
                    &Signal::Attribute {
                        attribute,
                        old,
                        new,
                        ..
                    },
                ) => attribute == *wanted && watch.matches(self.content, self.actor, old, new),
                (Await::Effect { filter, applied }, Signal::Effect { spec, applied: now }) => {
                    applied == now && filter.matches(self.content, spec)
                }
                _ => false,
            },
            _ => false,
        }
    }

    pub(super) fn wake(&mut self, waiting: &[At], stimulus: Stimulus) {
        for &at in waiting {
            self.resume_step(at, |op| {
                op.answer(at, stimulus).unwrap_or(Flow::Stop(Stop::Cancel))
            });
        }
    }

    fn answer(&mut self, at: At, stimulus: Stimulus) -> Option<Flow> {
        match (self.content.step(at), stimulus) {
            (StepKind::Target(target), Stimulus::Press(input)) if target.confirm == Some(input) => {
                self.acquire(at, target)
            }
            (StepKind::Target(_), _) => Some(Flow::Stop(Stop::Cancel)),
            (_, Stimulus::Press(_) | Stimulus::Release(_)) => Some(self.measure_hold(at)),
            (kind, Stimulus::Signal(signal)) => {
                if matches!(signal, Signal::Event(_) | Signal::Attribute { .. }) {
                    let payload = self.payload_of(signal);
                    let target = self.target_of(&payload);
                    let run = self.actor.run_mut(at.run)?;
                    if let Some(target) = target {
                        run.targets = vec![target];
                    }
                    run.payload = Some(Box::new(payload));
                }
                let &StepKind::Await(Await::Event {
                    each: Some(block), ..
                }) = kind
                else {
                    return Some(Flow::Finish);
                };
                let cursor = self.actor.cursor_mut(at)?;
                cursor.round = cursor.round.wrapping_add(1);
                Some(Flow::Enter(block))
            }
        }
    }

    fn measure_hold(&mut self, at: At) -> Flow {
        let held = self
            .actor
            .cursor(at)
            .map_or(Span::ZERO, |cursor| self.now - cursor.since.time());
        if let Some(run) = self.actor.run_mut(at.run) {
            run.held = held;
        }
        Flow::Finish
    }

    /// Wakes the oldest step whose timer ends at `time`.
    pub(crate) fn step_due(&mut self, time: Time) {
        let runs = self.actor.live_runs(self.content, self.work.authority);
        let due = runs.flat_map(|run| {
            run.cursors
                .iter()
                .filter(|cursor| cursor.due.time() == time)
                .map(|cursor| (cursor.since.time(), cursor.due, run.at(cursor)))
        });
        let Some((_, deadline, at)) = due.min_by_key(|&(since, ..)| since) else {
            return;
        };
        self.reach(deadline);
        // Every cursor of this id, so that even damaged state cannot leave a deadline due for ever.
        for cursor in self
            .actor
            .run_mut(at.run)
            .into_iter()
            .flat_map(|run| &mut run.cursors)
            .filter(|cursor| cursor.id == at.cursor)
        {
            (cursor.waiting, cursor.due) = (true, FineTime::NEVER);
        }
        self.resume_step(at, |op| match op.content.step(at) {
            StepKind::Repeat { .. } | StepKind::Montage(_) | StepKind::Until(_) => Flow::Continue,
            StepKind::Native { index, arguments } => op
                .run_native(at, *index, arguments)
                .unwrap_or(Flow::Stop(Stop::Cancel)),
            _ => Flow::Finish,
        });
    }

    /// An actor plays one montage at a time.
    pub(super) fn begin_montage(&mut self, at: At, step: &MontageStep) -> Option<Flow> {
        let mut rate = self.number(at, &step.rate)?;
        let length = step.length.as_secs() / rate;
        let altered = self.altered(at, Aspect::Time, length);
        if altered != length && length > 0.0 && length.is_finite() {
            rate = step.length.as_secs() / altered.max(Span::SHORTEST_TIMER.as_secs());
        }
        let cursors = self
            .actor
            .runs()
            .iter()
            .flat_map(|run| run.cursors.iter().map(|cursor| run.at(cursor)));
        let playing: SmallVec<[At; 1]> = cursors
            .filter(|&other| self.playing(other).is_some())
            .collect();
        playing
            .into_iter()
            .for_each(|other| self.interrupt_montage(other));
        self.actor.cursor(at)?;
        let montage = Some(Montage::new(self.now, step.length, rate));
        self.hold_cue(
            at,
            Cue {
                id: at.cursor,
                montage,
                ..self.step_cue(at, step.cue)?
            },
        );
        Some(Flow::Continue)
    }

    fn interrupt_montage(&mut self, at: At) {
        self.stop_cue(at.run, at.cursor);
        let &StepKind::Montage(MontageStep {
            on_interrupt: Some(block),
            ..
        }) = self.content.step(at)
        else {
            return self.stop(at.run, Stop::Interrupt);
        };
        let last = self.content.abilities[at.ability].program[usize::from(at.step.0)].last;
        self.drop_cursors(at.run, |cursor| {
            at.step < cursor.step && cursor.step <= last
        });
        self.set_waiting(at);
        self.resume_step(at, |_| Flow::Enter(block));
    }

    pub(super) fn continue_montage(&mut self, at: At, step: &MontageStep) -> Option<Flow> {
        let (montage, now) = (self.playing(at)?, self.now);
        let cursor = self.actor.cursor_mut(at)?;
        let event = step.events.get(cursor.round as usize);
        let position = event.map_or(step.length, |&(position, _)| position);
        let due = cursor.since.after(montage.seconds_to(position));
        let earliest = now + Span::SHORTEST_TIMER;
        Some(match event {
            _ if due.time() >= earliest => self.sleep(at, due),
            _ if due.time() > now => self.sleep(at, earliest.into()),
            Some(&(_, block)) => {
                cursor.round += 1;
                Flow::Launch(block)
            }
            None => Flow::Finish,
        })
    }

    pub(super) fn playing(&self, at: At) -> Option<Montage> {
        self.actor
            .run(at.run)?
            .cues
            .iter()
            .find(|cue| cue.id == at.cursor)?
            .montage
    }
}
