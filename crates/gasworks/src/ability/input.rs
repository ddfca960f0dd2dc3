//! From buttons to abilities: presses, toggles, channels, held fire and buffering.

use super::grants::Serial;
use super::signal::Stimulus;
use super::{Granted, Stop};
use crate::cause::Via;
use crate::controls::{MAX_INPUTS, bit};
use crate::formula::Scope;
use crate::id::sealed::Indexed;
use crate::roll::RolledAt;
use crate::runtime::Operation;
use crate::{AbilityHandle, Cause, Controls, EffectId, InputId, Kind, Refusal, Span, Time};

impl Operation<'_> {
    pub(crate) fn control(&mut self, new: Controls) {
        let old = *self.actor.controls();
        self.actor.kit_mut().controls = Controls {
            held: old.held,
            ..new
        };
        for input in
            (0..self.content.catalogue.count(Kind::Input).min(MAX_INPUTS)).map(InputId::from_index)
        {
            let presses = new.presses_since(&old, input);
            // A press of a held button means that it was let go in between.
            if presses > 0 {
                self.release(input);
                self.press(input, presses);
            }
            if !new.is_held(input) {
                self.release(input);
            }
        }
        self.actor.kit_mut().controls.held = new.held;
        if self.number_requests(&old, &new)
            && let Some(request) = new.request
        {
            self.serve_player(request);
        }
    }

    /// Tells whether there is a new one.
    fn number_requests(&mut self, old: &Controls, new: &Controls) -> bool {
        let (kit, count) = (
            self.actor.kit_mut(),
            new.requests.wrapping_sub(old.requests),
        );
        kit.requests = kit.requests.wrapping_add(count.into());
        count > 0
    }

    /// Skipped presses keep their numbers, since a client may have played their cues.
    pub(crate) fn skip_presses(&mut self, new: &Controls) {
        let old = *self.actor.controls();
        self.actor.kit_mut().controls = old.with_presses_of(new);
        self.number_requests(&old, new);
        for input in (0..MAX_INPUTS).map(InputId::from_index) {
            self.number_presses(input, new.presses_since(&old, input));
        }
    }

    fn number_presses(&mut self, input: InputId, presses: u8) {
        if presses > 0 {
            let numbers = &mut self.actor.kit_mut().presses;
            numbers.resize(numbers.len().max(input.index() + 1), 0);
            numbers[input.index()] = numbers[input.index()].wrapping_add(presses.into());
        }
    }

    fn press(&mut self, input: InputId, presses: u8) {
        self.actor.kit_mut().controls.held |= bit(input);
        self.number_presses(input, presses);

        self.work.origin.cause = self.press_cause(Some(input));

        // A press that a run is waiting for, or that ends it, does not start that ability again.
        let (content, mut waiting) = (self.content, self.waiting_for(Stimulus::Press(input)));
        let is_blocked = self.input_blocker().is_some();
        if is_blocked {
            waiting.clear();
        }
        let mut served: Vec<_> = waiting.iter().map(|at| at.ability).collect();
        let cancels = |ability| content.abilities[ability].cancel_input == Some(input);
        let toggles =
            |run: &super::Run| content.abilities[run.ability].toggle && run.input == Some(input);
        served.extend(
            self.actor
                .runs()
                .iter()
                .filter(|run| cancels(run.ability) || toggles(run))
                .map(|run| run.ability),
        );
        let authority = self.work.authority;
        self.stop_where(Stop::Cancel, |run, def| {
            cancels(run.ability) && (authority || !def.server_only)
        });
        self.wake(&waiting, Stimulus::Press(input));
        self.stop_where(Stop::Finish, |run, def| {
            toggles(run) && served.contains(&run.ability) && (authority || !def.server_only)
        });
        if !(is_blocked || (content.links.has_item_buttons && self.use_item_on(input, &served))) {
            self.select_item(input);
        }
        for (handle, _) in self.actor.grants_where(|granted| {
            granted.input == Some(input) && !served.contains(&granted.ability)
        }) {
            self.start_pressed(handle);
        }
    }

    fn start_pressed(&mut self, handle: AbilityHandle) {
        let Some(ability) = self.actor.granted(handle).map(Granted::ability) else {
            return;
        };
        self.actor
            .update_grant(handle, |granted| granted.starts = 0);
        if let Err(refusal) = self.start_by_itself(handle) {
            self.refuse(ability, refusal);
            let buffer = self.content.abilities[ability].buffer;
            if buffer > Span::ZERO {
                let until = self.now + buffer;
                self.actor
                    .update_grant(handle, |granted| granted.wanted_until = Some(until));
            }
        }
    }

    /// A press in one life, or on one map, is not meant for the next.
    pub(crate) fn forget_buffered_presses(&mut self) {
        if let Some(kit) = &mut self.actor.kit {
            kit.granted.update_all(|granted| {
                _ = granted.wanted_until.take_if(|until| *until != Time::NEVER)
            });
        }
    }

    fn release(&mut self, input: InputId) {
        if self.actor.controls().is_held(input) {
            self.actor.kit_mut().controls.release(input);
            self.wake(
                &self.waiting_for(Stimulus::Release(input)),
                Stimulus::Release(input),
            );
            let authority = self.work.authority;
            self.stop_where(Stop::Finish, |run, def| {
                def.channelled && run.input == Some(input) && (authority || !def.server_only)
            });
        }
    }

    /// Starts one ability that is passive, buffered, held or past a threshold and now can, and tells
    /// whether there was one.
    ///
    /// This follows every operation, so held fire resumes at the very instant that its cooldown ends.
    pub(crate) fn start_waiting_ability(&mut self) -> bool {
        let mut waiting = self.next_waiting_to_start(None);
        if (waiting.is_none() && !self.has_unanswered_crossing())
            || self.has_timers_due()
            || !self.spend()
        {
            return false;
        }
        if self.answer_waiting_crossing() {
            return true;
        }
        while let Some((serial, handle)) = waiting {
            if self.start_by_itself(handle).is_ok() {
                return true;
            }
            waiting = self.next_waiting_to_start(Some(serial));
        }
        false
    }

    fn next_waiting_to_start(
        &self,
        mut previous: Option<Serial>,
    ) -> Option<(Serial, AbilityHandle)> {
        let only_wanted = self.actor.controls().held == 0;
        loop {
            let (serial, granted) = self.actor.grants().next_after(previous, only_wanted)?;
            if self.is_waiting_to_start(granted) {
                return Some((serial, granted.handle));
            }
            previous = Some(serial);
        }
    }

    fn is_waiting_to_start(&self, granted: &Granted) -> bool {
        let def = &self.content.abilities[granted.ability];
        let held = granted
            .input
            .is_some_and(|input| self.actor.controls().is_held(input));
        let repeats = def.repeat_while_held && held && granted.started_at != Some(self.now);
        // Without this, a channel whose button is already up would never end.
        let wanted = granted.wanted_until.is_some_and(|until| self.now <= until)
            && (held || !def.channelled);
        repeats || wanted
    }

    fn start_by_itself(&mut self, handle: AbilityHandle) -> Result<(), Refusal> {
        let Some(granted) = self.actor.granted(handle) else {
            return Ok(());
        };
        let cause = self
            .press_cause(granted.input)
            .then(handle.0.to_bits())
            .then(granted.starts.into());
        let ability = granted.ability;
        let level = self.actor.level_of(ability).ok_or(Refusal::NotGranted)?;
        if let Some(effect) = self
            .input_blocker()
            .filter(|_| !self.content.abilities[ability].passive)
        {
            return Err(Refusal::BlockedByEffect(effect));
        }
        // A buffered or held press is tried after every operation, and its `check` must roll the same each time.
        let scope = Scope {
            rolled_at: RolledAt::Time(granted.started_at.unwrap_or(Time::ZERO)),
            ..Scope::new(level, cause)
        };
        let is_server_only = self.content.abilities[ability].server_only;
        self.with_secrecy(is_server_only, |op| op.may_start(ability, &scope))?;
        let now = self.now;
        self.actor.update_grant(handle, |granted| {
            granted.wanted_until = None;
            granted.started_at = Some(now);
            granted.starts = granted.starts.wrapping_add(1);
        });
        self.start_run(handle, level, cause, None)
    }

    /// The effect that keeps buttons from starting anything, if one does.
    pub(crate) fn input_blocker(&self) -> Option<EffectId> {
        self.content.links.blocks_input.then_some(())?;
        let effects = self.actor.effects.iter().filter(|active| !active.inhibited);
        effects
            .map(|active| active.effect())
            .find(|&effect| self.content.effects[effect].blocks_input)
    }

    /// The same on client and server, even when the press arrives late.
    fn press_cause(&self, input: Option<InputId>) -> Cause {
        let number = input
            .and_then(|input| self.actor.kit().presses.get(input.index()))
            .copied()
            .unwrap_or(0);
        let button = input.map_or(0, |input| self.content.catalogue.key(input));
        Cause::of(self.actor.id).via(Via::Press, button ^ u64::from(number))
    }
}
