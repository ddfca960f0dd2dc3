//! What a run remembers from one step to the next, besides its targets.

use serde::{Deserialize, Serialize};

use super::Cast;
use super::step::Slot;
use crate::{ActorId, Content, Hit, Run, Tag};

/// An ability's names for its variables, by slot.
#[derive(Debug, Default)]
pub(crate) struct VariableNames {
    pub numbers: Vec<String>,
    pub kept: Vec<String>,
}

/// Most runs have none of this.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Variables {
    /// Those that `let` has set.
    pub numbers: Vec<f64>,
    /// The targets that `keep` and `for_each` have set aside.
    pub kept: Vec<Vec<Hit>>,
    /// Whom it has done something to, sorted, if a step asks who is not yet hit.
    pub hit: Vec<ActorId>,
    /// For a script: the cast that it is part of, and the values that were set for that.
    pub cast: Option<Cast>,
    pub caller_values: Vec<(Tag, f64)>,
}

static NONE: Variables = Variables {
    numbers: Vec::new(),
    kept: Vec::new(),
    hit: Vec::new(),
    cast: None,
    caller_values: Vec::new(),
};

impl Variables {
    pub fn number(&self, slot: Slot) -> f64 {
        self.numbers.get(slot.0).copied().unwrap_or(0.0)
    }

    pub fn set_number(&mut self, slot: Slot, number: f64) {
        *grown_to(&mut self.numbers, slot) = number;
    }

    pub fn kept(&self, slot: Slot) -> &[Hit] {
        self.kept.get(slot.0).map_or(&[], Vec::as_slice)
    }

    pub fn keep(&mut self, slot: Slot, targets: Vec<Hit>) {
        *grown_to(&mut self.kept, slot) = targets;
    }

    pub fn has_hit(&self, actor: ActorId) -> bool {
        self.hit.binary_search(&actor).is_ok()
    }

    pub fn note_hit(&mut self, actor: ActorId) {
        if let Err(place) = self.hit.binary_search(&actor) {
            self.hit.insert(place, actor);
        }
    }
}

fn grown_to<T: Default>(list: &mut Vec<T>, Slot(slot): Slot) -> &mut T {
    list.resize_with(list.len().max(slot + 1), T::default);
    &mut list[slot]
}

impl Run {
    /// The numbers that its `let` steps have set, each with its name.
    pub fn numbers<'a>(&'a self, content: &'a Content) -> impl Iterator<Item = (&'a str, f64)> {
        let def = content.0.abilities.get(self.ability);
        let names = def.into_iter().flat_map(|def| &def.variables.numbers);
        let numbers = self.variables().numbers.iter().copied();
        names.map(String::as_str).zip(numbers)
    }

    /// The targets that its `keep` steps have kept, each list with its name.
    pub fn kept<'a>(&'a self, content: &'a Content) -> impl Iterator<Item = (&'a str, &'a [Hit])> {
        let def = content.0.abilities.get(self.ability);
        let names = def.into_iter().flat_map(|def| &def.variables.kept);
        let lists = self.variables().kept.iter().map(Vec::as_slice);
        names.map(String::as_str).zip(lists)
    }

    /// Makes one of a kept list the only target. Past the list's end it gives `None`, and they are
    /// all targets again.
    pub(super) fn take_each(&mut self, list: Slot, index: usize) -> Option<()> {
        let one = self.variables().kept(list).get(index).copied();
        self.targets = match one {
            Some(one) => vec![one],
            None => std::mem::take(grown_to(&mut self.variables_mut().kept, list)),
        };
        one.map(drop)
    }

    pub(crate) fn variables(&self) -> &Variables {
        self.variables.as_deref().unwrap_or(&NONE)
    }

    pub(crate) fn variables_mut(&mut self) -> &mut Variables {
        self.variables.get_or_insert_default()
    }
}
