//! Losing a body, dying, coming back and travelling.

use std::collections::BTreeSet;

use super::Life;
use crate::ability::Stop;
use crate::effect::LifecycleEvent;
use crate::runtime::Operation;
use crate::{ActorId, Cause, CueKind, EventKind};

impl Operation<'_> {
    /// Effects and cooldowns go on without a body. The dead stay dead.
    pub(crate) fn set_avatar(&mut self, present: bool) {
        if !self.actor.is_dead() {
            self.actor.life = if present { Life::Alive } else { Life::Bodiless };
        }
        if !present {
            self.lose_body(None);
        }
    }

    /// `spared` is the run that the actor dies in.
    pub(crate) fn die(&mut self, killer: Option<ActorId>, spared: Option<Cause>) {
        if std::mem::replace(&mut self.actor.life, Life::Dead) != Life::Dead {
            self.emit(EventKind::Died { killer });
            self.react_to_life();
            self.lose_body(spared);
            self.shed_effects(LifecycleEvent::Death);
            self.forget_tallies(|_| true);
            self.be_forgotten();
            self.summon_has_died();
        }
    }

    pub(crate) fn respawn(&mut self) {
        // A shot that kills may go on to set the body alight.
        if self.actor.is_dead() {
            self.actor.revivals = self.actor.revivals.wrapping_add(1);
            self.shed_effects(LifecycleEvent::Death);
            self.forget_buffered_presses();
            self.postpone_crossings();
        }
        self.actor.forget_past();
        self.actor.life = Life::Alive;
        self.emit(EventKind::Respawned);
        self.react_to_life();
        self.restore_own_effects();
        self.apply_own(
            self.content
                .archetype(self.actor.archetype)
                .on_respawn
                .iter()
                .copied(),
        );
        self.rearm_passives();
    }

    pub(crate) fn travel(&mut self) {
        self.lose_body(None);
        self.shed_effects(LifecycleEvent::Travel);
        self.actor.forget_past();
        self.forget_tallies(|_| true);
        self.forget_buffered_presses();
        self.restore_own_effects();
        self.rearm_passives();
    }

    /// Lets the formulas that read `dead` follow.
    fn react_to_life(&mut self) {
        self.mark_status_readers();
        self.flush_or_report();
    }

    fn shed_effects(&mut self, event: LifecycleEvent) {
        let content = self.content;
        self.remove_where(None, |active| {
            !content.effects[active.effect()].survives.contains(&event)
        });
    }

    /// Puts back the lasting effects of the archetype and of equipped items.
    fn restore_own_effects(&mut self) {
        let (content, id) = (self.content, self.actor.id);
        let held = |effect| {
            self.actor
                .effects
                .iter()
                .any(|active| active.effect() == effect && active.spec.source == Some(id))
        };
        let own = content
            .archetype(self.actor.archetype)
            .effects
            .iter()
            .copied();
        let missing: Vec<_> = own
            .filter(|&effect| !content.effects[effect].is_instant() && !held(effect))
            .collect();
        self.apply_own(missing);
        for item in self.actor.items().map(|it| it.item).collect::<Vec<_>>() {
            self.apply_item_effects(item, false);
        }
        self.refresh_bonuses(&BTreeSet::new());
    }

    /// Before a despawn: nothing of the actor runs any more, not even clean-up or completion effects.
    pub(crate) fn vanish(&mut self) {
        self.be_forgotten();
        self.leave_master();
        self.dismiss_summons(|summon| summon.run.is_some());
        self.silence_effects();
        for run in self.actor.kit.take().into_iter().flat_map(|kit| kit.runs) {
            self.release_holdings(run);
        }
    }

    fn silence_effects(&mut self) {
        for active in std::mem::take(&mut self.actor.effects)
            .iter()
            .filter(|active| !active.inhibited)
        {
            active
                .looping_cues(self.content)
                .for_each(|cue| self.emit_cue(cue.with_kind(CueKind::Removed)));
        }
    }

    fn lose_body(&mut self, spared: Option<Cause>) {
        self.stop_where(Stop::Interrupt, |run, def| {
            def.needs_avatar && Some(run.id) != spared
        });
        self.end_motions(|_| true);
        if let Some(kit) = &mut self.actor.kit {
            kit.recoil = None;
        }
    }
}
