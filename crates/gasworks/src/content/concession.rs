//! Keeps content loading that depends on which tables are read.
//!
//! Stored content always opens. Version 0.1 read any table with a `BaseValue` column, and passed over
//! a folder's `.tsv` files and workbooks. Content that loads only in that way gets its way for the files that it
//! depends on, each with a warning.

use super::{ContentErrors, Flaw, Problem};

/// Finding the concessions that are needed compiles the content each time.
const MAX_TRIALS: usize = 32;

/// An exception for the file of this name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Concession {
    /// It has columns that are not Unreal's, and is read all the same.
    Read(String),
    /// It is a `.tsv` or a workbook that was found in a folder, and is not read.
    Skip(String),
}

/// One try at compiling.
#[derive(Default)]
pub(super) struct Attempt<'a> {
    granted: &'a [Concession],
    /// What kept the content from loading without concessions.
    failure: &'a [Problem],
    /// The concessions that could make a difference, as compiling finds them.
    pub possible: Vec<Concession>,
}

impl Attempt<'_> {
    pub fn reads_anyway(&self, file: &str) -> bool {
        self.granted.contains(&Concession::Read(file.into()))
    }

    pub fn skips(&self, file: &str) -> bool {
        self.granted.contains(&Concession::Skip(file.into()))
    }

    /// A skipped file's mistakes, or else the first that it causes elsewhere.
    pub fn warnings_of_skipped(&self) -> Vec<Problem> {
        let mut warnings = Vec::new();
        for concession in self.granted {
            let Concession::Skip(file) = concession else {
                continue;
            };
            let mut own = self
                .failure
                .iter()
                .filter(|it| it.file() == file)
                .peekable();
            let why = "this table is skipped, since the content does not load with it";
            let why = match (own.peek(), self.failure.first()) {
                (None, Some(first)) => format!("{why}: {first}"),
                _ => why.into(),
            };
            warnings.push(Problem::about(file, Flaw::Invalid(why)));
            warnings.extend(own.cloned());
        }
        warnings
    }
}

/// Compiles with no concession if that loads, and otherwise with as few as will do.
pub(super) fn with_fewest<T>(
    compile: impl Fn(&mut Attempt) -> Result<T, ContentErrors>,
) -> Result<T, ContentErrors> {
    let mut strict = Attempt::default();
    let failure = match compile(&mut strict) {
        Err(failure) if !strict.possible.is_empty() => failure,
        outcome => return outcome,
    };
    let attempt = |granted: &[Concession]| {
        compile(&mut Attempt {
            granted,
            failure: failure.problems(),
            possible: Vec::new(),
        })
    };
    let mut reads = strict.possible.clone();
    reads.retain(|concession| matches!(concession, Concession::Read(_)));
    let mut choices = vec![reads, strict.possible];
    choices.dedup();
    let mut shortest = failure.clone();
    for granted in choices.into_iter().filter(|granted| !granted.is_empty()) {
        match attempt(&granted).map(drop) {
            Ok(()) => return attempt(&needed(granted, |fewer| attempt(fewer).is_ok())),
            // A table that the content depends on should not bury a real mistake under unknown names.
            Err(errors) if count(&errors) < count(&shortest) => shortest = errors,
            Err(_) => {}
        }
    }
    Err(shortest)
}

fn count(errors: &ContentErrors) -> usize {
    errors.problems().len() + errors.omitted()
}

/// Takes back half of the concessions at a time, then a quarter, and so on, while the content loads.
fn needed(mut granted: Vec<Concession>, loads: impl Fn(&[Concession]) -> bool) -> Vec<Concession> {
    let (mut batch, mut trials) = (granted.len(), 0);
    while batch > 1 {
        batch = batch.div_ceil(2);
        let mut start = 0;
        while start < granted.len() && trials < MAX_TRIALS {
            let mut fewer = granted.clone();
            fewer.drain(start..granted.len().min(start + batch));
            trials += 1;
            if loads(&fewer) {
                granted = fewer;
            } else {
                start += batch;
            }
        }
    }
    granted
}
