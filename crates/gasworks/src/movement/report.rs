//! Telling an actor how its pawn moves, so that content can react.

use super::MovementDef;
use crate::cause::Via;
use crate::runtime::Origin;
use crate::{AbilitySystem, ActorId, Cause, GameplayEvent, Host, Payload, Runtime, Tag};

/// What a step has changed that the actor must hear of. See [`Runtime::report_move`].
#[derive(Clone, Copy, Debug)]
pub struct MoveReport {
    actor: ActorId,
    /// Those of its gait, of its mode and of falling.
    tags: [Option<Tag>; 3],
    landing_speed: Option<f32>,
}

impl MoveReport {
    /// `None` if there is nothing to tell, as on most ticks.
    pub(super) fn of(
        actor: &AbilitySystem,
        def: &MovementDef,
        tags: [Option<Tag>; 3],
        landing_speed: Option<f32>,
    ) -> Option<Self> {
        let report = Self {
            actor: actor.id(),
            tags,
            landing_speed: landing_speed.filter(|_| def.landing_event.is_some()),
        };
        let has_news = report.landing_speed.is_some()
            || def.tags().any(|tag| report.change_of(actor, tag) != 0);
        has_news.then_some(report)
    }

    /// The tags are loose ones, which are saved and sent as any are. Comparing them on each tick
    /// also sets them right after a respawn or a change of pawn.
    fn change_of(&self, actor: &AbilitySystem, tag: Tag) -> i16 {
        let has_it = actor.tags.0.iter().any(|it| it.tag == tag && it.loose > 0);
        i16::from(self.tags.contains(&Some(tag))) - i16::from(has_it)
    }
}

impl Runtime {
    /// Gives an actor the tags and events of its pawn's last step. Call it once all the bodies have moved.
    pub fn report_move(&mut self, host: &mut dyn Host, report: MoveReport) {
        // Whatever goes wrong is reported as a fault.
        let _ = self.operate(host, report.actor, |op| {
            let Some(def) = op.content.archetype(op.actor.archetype).movement.as_deref() else {
                return Ok(());
            };
            let cause = Cause::of(report.actor).via(Via::Movement, op.now.flicks() as u64);
            op.work.origin = Origin::of_game(cause);
            for tag in def.tags() {
                match report.change_of(op.actor, tag) {
                    0 => {}
                    change => op.change_loose_tag(tag, change),
                }
            }
            if let Some((tag, speed)) = def.landing_event.zip(report.landing_speed) {
                let payload = Payload::default().with_magnitude(speed);
                op.receive(GameplayEvent { tag, payload }, cause);
            }
            Ok(())
        });
    }
}
