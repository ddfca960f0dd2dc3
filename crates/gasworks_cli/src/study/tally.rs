//! A scenario's measures over many runs.

use std::collections::BTreeMap;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::console::Console;
use crate::scenario::Scenario;
use crate::simulation::{Contributor, Figure};
use crate::statistics::{Spread, rounded};

/// By measure.
pub(crate) struct Tallies(pub Vec<MeasureTally>);

pub(crate) struct MeasureTally {
    pub name: String,
    /// Of the runs that have a value.
    pub spread: Spread,
    pub runs: usize,
    /// It was asked for, or has changed.
    pub is_of_note: bool,
    sums: BTreeMap<Contributor, f64>,
}

impl Tallies {
    pub fn new(scenario: &Scenario) -> Self {
        let tallies = scenario.measures.iter().map(|measure| MeasureTally {
            name: measure.name.clone(),
            spread: Spread::default(),
            runs: 0,
            is_of_note: !measure.is_implicit,
            sums: BTreeMap::new(),
        });
        Self(tallies.collect())
    }

    pub fn add(&mut self, figures: &[Figure]) {
        for (tally, figure) in self.0.iter_mut().zip(figures) {
            tally.runs += 1;
            tally.is_of_note |= figure.has_changed;
            figure.value.into_iter().for_each(|it| tally.spread.add(it));
            for (contributor, share) in &figure.shares {
                match tally.sums.get_mut(contributor) {
                    Some(sum) => *sum += share,
                    None => _ = tally.sums.insert(contributor.clone(), *share),
                }
            }
        }
    }

    pub fn get(&self, name: &str) -> Option<&MeasureTally> {
        self.0.iter().find(|it| it.name == name)
    }

    pub fn print(&self, console: &mut Console) {
        let mut rows = Vec::new();
        for tally in &self.0 {
            let Spread { min, max, .. } = tally.spread;
            let range = tally
                .spread
                .varies()
                .then(|| format!("from {} to {}", rounded(min), rounded(max)));
            rows.push(vec![
                tally.name.clone(),
                tally.in_words(),
                range.unwrap_or_default(),
            ]);
            for (Contributor { source, ability }, mean) in tally.shares() {
                let name = source
                    .as_ref()
                    .map_or(ability.clone(), |it| format!("{it}: {ability}"));
                let percent = format!("{:.0}%", 100.0 * mean / tally.spread.mean);
                rows.push(vec![format!("  {name}"), rounded(mean), percent]);
            }
        }
        console.print_table(&rows, 1);
        if !rows.is_empty() {
            console.print("");
        }
    }
}

impl MeasureTally {
    /// The mean of each part of a sum, the largest first.
    pub fn shares(&self) -> Vec<(&Contributor, f64)> {
        let mean = |(contributor, sum): (_, &f64)| (contributor, sum / self.spread.count as f64);
        let mut shares: Vec<_> = self.sums.iter().map(mean).collect();
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));
        shares
    }

    /// A mean of only some runs says so, since the others would have taken longer.
    pub fn in_words(&self) -> String {
        match self.spread.count {
            0 => "never".into(),
            count if count < self.runs => format!(
                "{} (in {count} of {})",
                self.spread.with_margin(),
                self.runs
            ),
            _ => self.spread.with_margin(),
        }
    }
}

impl Serialize for Tallies {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(self.0.len()))?;
        for tally in &self.0 {
            let mut fields = json!(tally.spread);
            let share = |(it, mean): (&Contributor, f64)| json!({ "source": it.source, "ability": it.ability, "mean": mean });
            if !tally.sums.is_empty() {
                fields["breakdown"] = tally.shares().into_iter().map(share).collect();
            }
            map.serialize_entry(&tally.name, &fields)?;
        }
        map.end()
    }
}
