//! An effect that an actor holds.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::cause::Via;
use crate::content::Definitions;
use crate::number::packed;
use crate::time::FineTime;
use crate::{AttributeId, Cause, Cue, CueKind, EffectId, ModifierOp, Span, Spec, Tag, Time};

/// Names one application of an effect, or one stack, on one actor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct EffectHandle(pub(crate) Cause);

pub(crate) type Magnitudes = SmallVec<[f64; 2]>;

/// A timed or infinite effect on an actor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ActiveEffect {
    /// The newest spec of the stack, with the cause of the first.
    pub(crate) spec: Spec,
    pub(crate) ends_at: FineTime,
    pub(crate) next_tick: FineTime,
    /// In seconds, as is the period. Each is 0 where there is no such timer.
    #[serde(with = "packed")]
    pub(crate) duration: f64,
    #[serde(with = "packed")]
    pub(crate) period: f64,
    pub(crate) ticks: u32,
    pub(crate) stacks: u16,
    pub(crate) inhibited: bool,
    /// A bit for each modifier whose tag requirements failed at application.
    pub(crate) disabled: u64,
    /// Those of the held modifiers for one stack, then those of the cues that have one.
    pub(crate) magnitudes: Magnitudes,
}

impl ActiveEffect {
    /// Which application or stack this is.
    #[inline]
    pub fn handle(&self) -> EffectHandle {
        EffectHandle(self.spec.cause)
    }

    /// Which effect.
    #[inline]
    pub fn effect(&self) -> EffectId {
        self.spec.effect
    }

    /// Its level, source and context.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// At least 1.
    pub fn stacks(&self) -> u16 {
        self.stacks
    }

    /// When its time runs out. `None` if it is infinite.
    pub fn ends_at(&self) -> Option<Time> {
        self.ends_at.time().deadline()
    }

    /// Its whole duration. `None` if it is infinite.
    pub fn duration(&self) -> Option<Span> {
        self.ends_at().map(|_| Span::from_formula(self.duration))
    }

    /// Whether its ongoing requirement fails.
    pub fn is_inhibited(&self) -> bool {
        self.inhibited
    }

    /// As [`AbilitySystem::fetch`](crate::AbilitySystem::fetch).
    #[inline]
    pub(crate) fn fetch(&self) -> u32 {
        self.ticks ^ self.spec.cause.to_bits() as u32 ^ self.ends_at.time().flicks() as u32
    }

    #[inline]
    pub(crate) fn is_enabled(&self, modifier: usize) -> bool {
        self.disabled & (1 << modifier) == 0
    }

    /// Its modifiers on an attribute, stacks included.
    #[inline]
    pub(crate) fn held_on(
        &self,
        content: &Definitions,
        attribute: AttributeId,
    ) -> impl Iterator<Item = (ModifierOp, f64)> {
        let held = content.effects[self.effect()]
            .shortcuts
            .held
            .iter()
            .enumerate();
        held.filter(move |&(position, held)| held.0 == attribute && self.is_enabled(position))
            .filter_map(|(position, &(_, op))| {
                Some((op, op.stacked(*self.magnitudes.get(position)?, self.stacks)))
            })
    }

    pub(crate) fn looping_cues(&self, content: &Definitions) -> impl Iterator<Item = Cue> {
        content
            .effects
            .get(self.effect())
            .into_iter()
            .flat_map(move |def| {
                let mut magnitudes = self
                    .magnitudes
                    .iter()
                    .skip(def.held_modifiers().len())
                    .copied();
                def.cues.iter().enumerate().map(move |(index, cue)| {
                    let id = self.spec.cause.via(Via::Cue, index as u64).shortened();
                    self.spec
                        .cue(content, cue.tag, CueKind::WhileActive, id)
                        .with_magnitude(cue.magnitude.as_ref().and_then(|_| magnitudes.next()))
                })
            })
    }
}

impl Spec {
    pub(super) fn cue(&self, content: &Definitions, tag: Tag, kind: CueKind, id: Cause) -> Cue {
        Cue {
            tags: content.effects[self.effect].tags.clone(),
            hit: self.hit().copied(),
            ..Cue::new(id, tag, kind, self.source, self.level)
        }
    }
}
