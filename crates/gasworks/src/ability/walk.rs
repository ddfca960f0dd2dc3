//! Walks an ability's tree of steps until every branch waits or ends.

use smallvec::{SmallVec, smallvec};

use super::run::At;
use super::step::{Block, StepIndex, StepKind};
use super::{Aspect, Cursor, Stop};
use crate::cause::Via;
use crate::content::Definitions;
use crate::formula::Formula;
use crate::number::floor;
use crate::runtime::Operation;
use crate::time::{FineTime, timer_length};
use crate::{AbilityId, Cause};

/// What a step does next.
#[derive(Clone, Copy, Debug)]
pub(super) enum Flow {
    Begin,
    Wait,
    Finish,
    /// Runs one of its blocks.
    Enter(Block),
    /// Runs one of its blocks, and then goes on without waiting for it.
    Launch(Block),
    /// Starts whichever arm, iteration or timed event is next.
    Continue,
    /// One of its blocks has ended.
    BlockDone,
    Stop(Stop),
}

/// A list rather than recursion, so that a long loop needs no stack.
type Pending = SmallVec<[(At, Flow); 4]>;

const FOREVER: u32 = u32::MAX;

impl Operation<'_> {
    /// Runs an ability's steps, or its clean-up.
    pub(super) fn run_block(&mut self, ability: AbilityId, run: Cause, block: Block) {
        let Some(first) = block else {
            return self.stop(run, Stop::Finish);
        };
        if let Some(at) = self.open(ability, run, first, run) {
            self.walk(at, Flow::Begin);
        }
    }

    /// Goes on from a step that was waiting, with what `wake` says it does next.
    pub(super) fn resume_step(&mut self, at: At, wake: impl FnOnce(&mut Self) -> Flow) {
        let Some(cursor) = self.actor.cursor_mut(at).filter(|cursor| cursor.waiting) else {
            return;
        };
        (cursor.waiting, cursor.due) = (false, FineTime::NEVER);
        let resumed = self.linked_ability(at.ability, |op| {
            let flow = wake(op);
            op.dispatch_signals();
            op.walk(at, flow);
        });
        resumed.unwrap_or_else(|| self.stop(at.run, Stop::Cancel));
    }

    fn walk(&mut self, at: At, flow: Flow) {
        let mut pending: Pending = smallvec![(at, flow)];
        while let Some((at, flow)) = pending.pop() {
            if self.actor.cursor(at).is_some() {
                let flow = if self.spend() {
                    flow
                } else {
                    Flow::Stop(Stop::Cancel)
                };
                self.take_step(at, flow, &mut pending);
            }
        }
    }

    fn take_step(&mut self, at: At, flow: Flow, pending: &mut Pending) {
        match flow {
            Flow::Begin => {
                pending.push((at, self.begin(at).unwrap_or(Flow::Stop(Stop::Cancel))));
                self.dispatch_signals();
            }
            Flow::Wait => self.set_waiting(at),
            Flow::Finish => pending.extend(self.finish(at)),
            Flow::Enter(None) => pending.push((at, Flow::BlockDone)),
            Flow::Enter(Some(first)) => pending.extend(
                self.open(at.ability, at.run, first, self.actor.scope(at).cause)
                    .map(|child| (child, Flow::Begin)),
            ),
            Flow::Launch(block) => pending.extend([(at, Flow::Continue), (at, Flow::Enter(block))]),
            Flow::Continue => pending.extend(self.next_round(at).map(|flow| (at, flow))),
            Flow::BlockDone => pending.extend(self.block_done(at).map(|flow| (at, flow))),
            Flow::Stop(how) => self.stop(at.run, how),
        }
    }

    /// `None` if a formula failed, which has been reported.
    fn begin(&mut self, at: At) -> Option<Flow> {
        let scope = self.actor.scope(at);
        Some(match self.content.step(at) {
            StepKind::Act(act) => self.act(at, act)?,
            StepKind::Delay(seconds) => {
                let seconds = self.number(at, seconds)?;
                match timer_length(self.altered(at, Aspect::Time, seconds)) {
                    Some(seconds) => self.sleep(at, self.deadline_in(seconds)),
                    None => Flow::Finish,
                }
            }
            &StepKind::ForEach { whom, list, .. } => {
                let targets = self.as_targets(at, whom);
                self.actor
                    .run_mut(at.run)?
                    .variables_mut()
                    .keep(list, targets);
                Flow::Continue
            }
            StepKind::Until(condition) => self.poll(at, condition),
            StepKind::Await(what) => self.begin_wait(at, what),
            StepKind::Montage(montage) => self.begin_montage(at, montage)?,
            StepKind::Target(target) if target.confirm.is_some() => Flow::Wait,
            StepKind::Target(target) => self.acquire(at, target)?,
            StepKind::Move(step) => self.begin_move(at, step)?,
            StepKind::Branch {
                condition,
                then,
                otherwise,
            } => Flow::Enter(
                if self.reading(&scope, |context| context.holds(condition)) {
                    *then
                } else {
                    *otherwise
                },
            ),
            StepKind::Repeat { count, .. } => {
                let count = count.as_ref().map_or(Some(FOREVER), |count| {
                    Some((floor(self.evaluate_finite(count, &scope)?) as u32).min(FOREVER - 1))
                })?;
                self.actor.cursor_mut(at)?.left = count;
                if count == 0 {
                    Flow::Finish
                } else {
                    Flow::Continue
                }
            }
            StepKind::Fork { arms, .. } => {
                self.actor.cursor_mut(at)?.left = arms.len() as u32;
                if arms.is_empty() {
                    Flow::Finish
                } else {
                    Flow::Continue
                }
            }
            StepKind::Native { index, arguments } => self.run_native(at, *index, arguments)?,
        })
    }

    fn next_round(&mut self, at: At) -> Option<Flow> {
        let (now, cursor) = (self.fine_now(), self.actor.cursor_mut(at)?);
        match self.content.step(at) {
            StepKind::Fork { arms, .. } => {
                let arm = *arms.get(cursor.round as usize)?;
                cursor.round += 1;
                Some(Flow::Launch(arm))
            }
            StepKind::Repeat { body, .. } => {
                (cursor.round, cursor.since) = (cursor.round.wrapping_add(1), now);
                let round = cursor.id.then(cursor.round.into());
                self.renew_cast_of_passive(at, round);
                Some(Flow::Enter(*body))
            }
            &StepKind::ForEach { list, body, .. } => {
                let round = cursor.round as usize;
                cursor.round = cursor.round.wrapping_add(1);
                Some(
                    self.actor
                        .run_mut(at.run)?
                        .take_each(list, round)
                        .map_or(Flow::Finish, |()| Flow::Enter(body)),
                )
            }
            StepKind::Montage(montage) => self.continue_montage(at, montage),
            StepKind::Until(condition) => Some(self.poll(at, condition)),
            _ => None,
        }
    }

    fn block_done(&mut self, at: At) -> Option<Flow> {
        let cursor = self.actor.cursor_mut(at)?;
        match self.content.step(at) {
            StepKind::Fork { race, .. } => {
                cursor.left = cursor.left.saturating_sub(1);
                (*race || cursor.left == 0).then_some(Flow::Finish)
            }
            StepKind::Repeat { every, .. } => {
                cursor.left = if cursor.left == FOREVER {
                    FOREVER
                } else {
                    cursor.left.saturating_sub(1)
                };
                Some(if cursor.left == 0 {
                    Flow::Finish
                } else {
                    self.await_iteration(at, every)
                        .unwrap_or(Flow::Stop(Stop::Cancel))
                })
            }
            StepKind::ForEach { .. } => Some(Flow::Continue),
            StepKind::Await(_) => Some(Flow::Wait),
            // A timed event's block ends nothing, but that of `on_interrupt` does.
            StepKind::Montage(_) => self.playing(at).is_none().then_some(Flow::Finish),
            _ => Some(Flow::Finish),
        }
    }

    /// An iteration starts `every` after the last one started, or when that ends if it takes longer.
    fn await_iteration(&mut self, at: At, every: &Formula) -> Option<Flow> {
        let every = self.timer_of_step(at, every)?.unwrap_or(0.0);
        let next = self.actor.cursor(at)?.since.after(every);
        Some(if next.time() <= self.now {
            Flow::Continue
        } else {
            self.sleep(at, next)
        })
    }

    /// Closes a step, and gives what comes after it.
    fn finish(&mut self, at: At) -> Option<(At, Flow)> {
        let step = &self.content.abilities[at.ability].program[usize::from(at.step.0)];
        self.drop_cursors(at.run, |cursor| {
            (at.step..=step.last).contains(&cursor.step)
        });
        let run = self.actor.run(at.run)?;
        let parent = step
            .parent
            .and_then(|parent| run.cursors.iter().find(|cursor| cursor.step == parent))
            .map(|cursor| run.at(cursor));
        match (step.next, parent) {
            (Some(next), _) => Some((self.open(at.ability, at.run, next, at.cursor)?, Flow::Begin)),
            (None, Some(parent)) => Some((parent, Flow::BlockDone)),
            (None, None) => {
                self.stop(at.run, Stop::Finish);
                None
            }
        }
    }

    fn open(
        &mut self,
        ability: AbilityId,
        run: Cause,
        step: StepIndex,
        after: Cause,
    ) -> Option<At> {
        let id = after.via(Via::Step, step.0.into());
        let cursor = Cursor {
            id,
            step,
            since: self.fine_now(),
            due: FineTime::NEVER,
            waiting: false,
            round: 0,
            left: 0,
            memory: Vec::new(),
        };
        self.actor.run_mut(run)?.cursors.push(cursor);
        Some(At {
            ability,
            run,
            step,
            cursor: id,
        })
    }

    /// A step's montage and dash end with it.
    pub(super) fn drop_cursors(&mut self, run: Cause, doomed: impl Fn(&Cursor) -> bool) {
        let Some(state) = self.actor.run_mut(run) else {
            return;
        };
        let dropped: SmallVec<[Cause; 4]> = state
            .cursors
            .extract_if(.., |cursor| doomed(cursor))
            .map(|cursor| cursor.id)
            .collect();
        for id in dropped {
            self.stop_cue(run, id);
            self.end_motions(|motion| motion.id == id);
        }
    }

    pub(super) fn set_waiting(&mut self, at: At) {
        if let Some(cursor) = self.actor.cursor_mut(at) {
            cursor.waiting = true;
        }
    }

    pub(super) fn sleep(&mut self, at: At, until: FineTime) -> Flow {
        if let Some(cursor) = self.actor.cursor_mut(at) {
            cursor.due = until;
        }
        Flow::Wait
    }

    /// The outer `None` is a failed formula, and the inner one a time that is not above zero.
    pub(super) fn timer_of_step(&mut self, at: At, seconds: &Formula) -> Option<Option<f64>> {
        self.number(at, seconds).map(timer_length)
    }

    pub(crate) fn number(&mut self, at: At, formula: &Formula) -> Option<f64> {
        self.evaluate_finite(formula, &self.actor.scope(at))
    }
}

impl Definitions {
    pub(super) fn step(&self, at: At) -> &StepKind {
        &self.abilities[at.ability].program[usize::from(at.step.0)].kind
    }
}
