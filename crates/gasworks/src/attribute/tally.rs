//! Values that an actor keeps for each other actor, such as threat.
//!
//! An effect changes the value for its source. The attribute itself shows the highest of them.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::effect::Change;
use crate::number::is_storable;
use crate::runtime::{Action, Operation};
use crate::space::KnownActor;
use crate::{AbilitySystem, ActorId, AttributeId, ModifierOp};

/// An actor keeps this many such values. Past that, the lowest gives way.
pub(crate) const MAX_TALLIES: usize = 1024;

/// Never 0, since that is the same as none.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tally {
    pub attribute: AttributeId,
    pub other: ActorId,
    pub value: f64,
}

impl AbilitySystem {
    /// The value of a `per_actor` attribute that it keeps for another actor.
    pub fn value_toward(&self, attribute: AttributeId, other: ActorId) -> f64 {
        let mut values = self.values_toward(attribute);
        values.find(|it| it.0 == other).map_or(0.0, |it| it.1)
    }

    /// Each actor for whom it keeps a value of a `per_actor` attribute, with that value.
    pub fn values_toward(&self, attribute: AttributeId) -> impl Iterator<Item = (ActorId, f64)> {
        let tallies = self.kit().tallies.iter();
        tallies
            .filter(move |it| it.attribute == attribute)
            .map(|it| (it.other, it.value))
    }

    pub(crate) fn highest_tally(&self, attribute: AttributeId) -> f64 {
        let values = self.values_toward(attribute).map(|(_, value)| value);
        values.reduce(f64::max).unwrap_or(0.0)
    }

    pub(crate) fn store_tally(&mut self, tally: Tally) {
        let (tallies, key) = (&mut self.kit_mut().tallies, |it: &Tally| {
            (it.attribute, it.other)
        });
        match tallies.binary_search_by_key(&key(&tally), key) {
            Ok(place) => tallies[place] = tally,
            Err(place) => tallies.insert(place, tally),
        }
        tallies.retain(|it| it.value != 0.0);
        if tallies.len() > MAX_TALLIES
            && let Some(lowest) =
                (0..tallies.len()).min_by(|&a, &b| tallies[a].value.total_cmp(&tallies[b].value))
        {
            tallies.remove(lowest);
        }
    }
}

impl Operation<'_> {
    /// Changes the value for one actor, or with `None` each value that there is. Gives what that
    /// does to the attribute itself.
    pub(crate) fn change_tallies(&mut self, other: Option<ActorId>, change: Change) -> Change {
        let attribute = change.attribute;
        let bounds = self
            .actor
            .bounds(self.content, &self.content.attributes[attribute]);
        let before: SmallVec<[_; 1]> = match other {
            // Its effects may tick on, but nothing would forget it again.
            Some(other) if self.is_dead_or_gone(other) => SmallVec::new(),
            Some(other) => [(other, self.actor.value_toward(attribute, other))].into(),
            None => self.actor.values_toward(attribute).collect(),
        };
        let after = |old| change.op.executed(old, change.magnitude);
        if !is_storable(change.magnitude) || !before.iter().all(|it| is_storable(after(it.1))) {
            return Change {
                magnitude: f64::NAN,
                ..change
            };
        }
        for (other, old) in before {
            self.actor.store_tally(Tally {
                attribute,
                other,
                value: bounds.clamp(after(old)),
            });
            self.work.tallies.insert((other, self.actor.id));
        }
        Change {
            op: ModifierOp::Override,
            magnitude: self.actor.highest_tally(attribute),
            ..change
        }
    }

    /// A client does not know everybody.
    fn is_dead_or_gone(&self, other: ActorId) -> bool {
        KnownActor::find(self.host, other).map_or(self.work.authority, KnownActor::is_dead)
    }

    pub(crate) fn forget_tallies(&mut self, wanted: impl Fn(&Tally) -> bool) {
        let Some(kit) = &mut self.actor.kit else {
            return;
        };
        let forgotten: Vec<_> = kit.tallies.extract_if(.., |tally| wanted(tally)).collect();
        for tally in forgotten {
            self.work.tallies.remove(&(tally.other, self.actor.id));
            if let Some(slot) = self.actor.slot(tally.attribute) {
                let highest = self.actor.highest_tally(tally.attribute);
                let result = self.write_base(slot, ModifierOp::Override, highest);
                self.report(result);
            }
        }
    }

    /// Has everybody drop what they keep for this actor, which has died or is going.
    pub(crate) fn be_forgotten(&mut self) {
        let id = self.actor.id;
        let keepers = self
            .work
            .tallies
            .range((id, ActorId::FIRST)..=(id, ActorId::NOBODY));
        for keeper in keepers.map(|&(_, keeper)| keeper).collect::<Vec<_>>() {
            self.act_on(keeper, Action::Forget(id));
        }
    }
}
