//! Holding each correction against the server's log.
//!
//! The client predicts each of the server's ticks again, from the server's own state and input. If
//! the result differs, the tick's journal must account for every field that does. An entry accounts
//! for the fields that it changed, and for those that a prediction gets right once it starts from
//! the state that the entry left. So a stun explains the steps that were not taken, but a hit
//! does not explain a speed.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use gasworks::prediction::{Difference, Field, Influence, InputFrame, OwnState, Sight, Tick};
use gasworks::{AbilitySystem, Content};
use serde::Serialize;
use serde_json::{Value, json};

use super::ServerLog;
use super::log::LoggedTick;
use crate::client::Correction;

/// Runs a client's prediction for an [`Audit`], which calls it just before a restore. It emits no events.
pub trait Predictor {
    /// Restores `state` as of the end of `from`, runs a tick for each input and sight, and encodes the result.
    /// `None` if that cannot be done now, as when the state's pawn is gone.
    fn predict(
        &mut self,
        state: OwnState,
        from: Tick,
        inputs: &[(InputFrame, Sight)],
    ) -> Option<Vec<u8>>;

    /// [`OwnState::describe`], with the host's part added.
    fn describe(&self, state: &OwnState) -> Value;

    /// The content that is played.
    fn content(&self) -> &Content;

    /// The first field in which two encoded states differ. `None` only if their bytes are the same.
    fn compare(&self, expected: &[u8], found: &[u8]) -> Option<Difference> {
        let fields = [expected, found].map(|bytes| {
            let state = OwnState::decode(bytes, self.content()).ok().flatten();
            state.map_or(Value::Null, |state| self.describe(&state))
        });
        // Named fields do not tell 0 from -0, nor one unreadable state from another.
        let bytes = |state| json!({ "bytes": state });
        Difference::between(&fields[0], &fields[1])
            .or_else(|| Difference::between(&bytes(expected), &bytes(found)))
    }
}

/// How many corrections there have been, by what set each off.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(into = "BTreeMap<&'static str, u64>")]
pub struct Corrections {
    explained: BTreeMap<Influence, u64>,
    unexplained: u64,
}

impl Corrections {
    /// How many there have been.
    pub fn total(&self) -> u64 {
        self.explained.values().sum::<u64>() + self.unexplained
    }

    /// How many had `influence` as their first cause.
    pub fn caused_by(&self, influence: Influence) -> u64 {
        self.explained.get(&influence).copied().unwrap_or(0)
    }

    /// How many nothing explains. Each is a bug.
    pub fn unexplained(&self) -> u64 {
        self.unexplained
    }

    /// Adds another count to this.
    pub fn add(&mut self, other: &Self) {
        for (&influence, count) in &other.explained {
            *self.explained.entry(influence).or_default() += count;
        }
        self.unexplained += other.unexplained;
    }

    fn by_name(&self) -> impl Iterator<Item = (&'static str, u64)> {
        let explained = Influence::ALL.map(|it| (it.name(), self.caused_by(it)));
        explained
            .into_iter()
            .chain([("unexplained", self.unexplained)])
    }
}

impl From<Corrections> for BTreeMap<&'static str, u64> {
    fn from(corrections: Corrections) -> Self {
        corrections.by_name().collect()
    }
}

impl fmt::Display for Corrections {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = self
            .by_name()
            .map(|(name, count)| format!("{count} {name}"));
        let parts: Vec<_> = parts.collect();
        write!(f, "{} corrections: {}", self.total(), parts.join(", "))
    }
}

/// A misprediction that nothing in the server's log accounts for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unexplained {
    /// The tick in which the two went apart.
    pub tick: Tick,
    /// What differs, in words.
    pub what: String,
    /// The first differing value, with the server's as the expected one.
    pub difference: Option<Difference>,
}

impl fmt::Display for Unexplained {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "nothing explains a correction of {} at tick {}",
            self.what, self.tick
        )?;
        match &self.difference {
            Some(difference) => write!(f, ": {difference}"),
            None => Ok(()),
        }
    }
}

/// One client's corrections so far.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Audit {
    /// How many there have been.
    pub corrections: Corrections,
    /// The first few that nothing explains.
    pub unexplained: Vec<Unexplained>,
}

impl Audit {
    /// A bug often shows in every snapshot.
    const MAX_KEPT: usize = 3;

    /// Counts a correction. It leaves the predictor in any state, so restore afterwards.
    pub fn check(
        &mut self,
        correction: &Correction,
        log: &ServerLog,
        predictor: &mut dyn Predictor,
    ) {
        match first_cause(correction, log, predictor) {
            Ok(influence) => *self.corrections.explained.entry(influence).or_default() += 1,
            Err(unexplained) => {
                self.corrections.unexplained += 1;
                if self.unexplained.len() < Self::MAX_KEPT {
                    self.unexplained.push(*unexplained);
                }
            }
        }
    }
}

type Verdict<T> = Result<T, Box<Unexplained>>;

/// Checks every tick since the last confirmed one, and gives the earliest cause among them.
fn first_cause(
    correction: &Correction,
    log: &ServerLog,
    predictor: &mut dyn Predictor,
) -> Verdict<Influence> {
    check_client(correction, predictor)?;
    let (mut cause, mut state) = (None, &correction.base[..]);
    let ticks = correction.base_tick.through(correction.tick);
    for ((tick, input), sight) in ticks.zip(&correction.inputs).zip(&correction.sights) {
        let Some(logged) = log.get(tick) else {
            if log.is_empty() {
                let what = "a player whom the server does not log".into();
                return Err(unexplained(tick, what, None));
            }
            // The log starts over when the game sets the clock. The ticks since then still count.
            cause.get_or_insert(Influence::Command);
            continue;
        };
        if *logged.start != *state {
            cause.get_or_insert(Influence::Command);
        }
        if !input
            .as_ref()
            .is_some_and(|it| it.does_the_same(&logged.input))
        {
            cause.get_or_insert(Influence::LateInput);
        }
        let saw_the_same = input
            .as_ref()
            .is_some_and(|it| it.seen == logged.input.seen);
        cause = cause.or(match check_tick(logged, sight, predictor)? {
            Some(Influence::OtherActor) if !saw_the_same => Some(Influence::LateInput),
            found => found,
        });
        state = &logged.end;
    }
    if *state != correction.actual {
        cause.get_or_insert(Influence::Command);
    }
    cause.ok_or_else(|| {
        let difference = predictor.compare(&correction.actual, &correction.predicted);
        unexplained(correction.tick, "the player's state".into(), difference)
    })
}

fn unexplained(tick: Tick, what: String, difference: Option<Difference>) -> Box<Unexplained> {
    Box::new(Unexplained {
        tick,
        what,
        difference,
    })
}

fn decode(bytes: &[u8], predictor: &dyn Predictor) -> Option<OwnState<'static>> {
    OwnState::decode(bytes, predictor.content()).ok()?
}

/// What the client predicted must follow from its confirmed state and its input alone.
fn check_client(correction: &Correction, predictor: &mut dyn Predictor) -> Verdict<()> {
    let Some(base) = decode(&correction.base, predictor) else {
        return Ok(());
    };
    let mut controls = *base.system.controls();
    let inputs = correction.inputs.iter().map(|input| {
        let input = input
            .clone()
            .unwrap_or_else(|| InputFrame::new(controls.neutral()));
        controls = input.controls;
        input
    });
    let inputs: Vec<_> = inputs.zip(correction.sights.iter().cloned()).collect();
    match predictor.predict(base, correction.base_tick, &inputs) {
        Some(again) if again != correction.predicted => {
            let difference = predictor.compare(&again, &correction.predicted);
            let what = "a prediction that does not repeat".into();
            Err(unexplained(correction.tick, what, difference))
        }
        _ => Ok(()),
    }
}

/// Gives what made a tick come out otherwise than predicted, if it did.
fn check_tick(
    logged: &LoggedTick,
    sight: &Sight,
    predictor: &mut dyn Predictor,
) -> Verdict<Option<Influence>> {
    if logged.is_excused {
        return Ok(Some(Influence::Command));
    }
    let inputs = [(logged.input.clone(), sight.clone())];
    let start = decode(&logged.start, predictor);
    let predicted = start.and_then(|start| predictor.predict(start, logged.tick - 1, &inputs));
    if predicted.as_deref() == Some(&logged.end) {
        return Ok(None);
    }
    // If it would have been right alone, the client has met somebody whom the server did not.
    let has_met_another = predicted.map(|_| Influence::OtherActor);
    Ok(check_tick_alone(logged, predictor)?.or(has_met_another))
}

/// The same for a client that sees nobody, so that the journal must account for every meeting.
fn check_tick_alone(
    logged: &LoggedTick,
    predictor: &mut dyn Predictor,
) -> Verdict<Option<Influence>> {
    let first_influence = logged.entries.first().map(|entry| entry.influence);
    let inputs = &[(logged.input.clone(), Sight::default())];
    let start = decode(&logged.start, predictor);
    let Some(bytes) = start.and_then(|start| predictor.predict(start, logged.tick - 1, inputs))
    else {
        return Ok(first_influence);
    };
    if bytes == *logged.end {
        return Ok(None);
    }
    let states = [&*logged.start, &bytes, &logged.end].map(|it| decode(it, predictor));
    let [Some(start), Some(predicted), Some(actual)] = states else {
        // The actor was despawned in mid-tick, which only the game does.
        return Ok(Some(Influence::Command));
    };
    let mut wrong = predicted.differing_fields(&actual);
    let mut cause = None;
    for entry in &logged.entries {
        let before = wrong.len();
        wrong = &wrong - &entry.changed_fields();
        if wrong.len() < before {
            cause.get_or_insert(entry.influence);
        }
    }
    remove_consequences(&mut wrong, logged, [start, predicted, actual], predictor);
    match (wrong.first(), cause.or(first_influence)) {
        (None, Some(cause)) => Ok(Some(cause)),
        (field, _) => {
            let what = field.unwrap_or(&Field::Order).describe(predictor.content());
            // With entries, the first difference might be one that they do explain.
            let difference = match first_influence {
                None => predictor.compare(&logged.end, &bytes),
                Some(_) => None,
            };
            Err(unexplained(logged.tick, what, difference))
        }
    }
}

/// Takes out of `wrong` each field that the rest of the tick gets right from after some entry.
fn remove_consequences(
    wrong: &mut BTreeSet<Field>,
    logged: &LoggedTick,
    [mut start, mut predicted, actual]: [OwnState; 3],
    predictor: &mut dyn Predictor,
) {
    let inputs = &[(logged.input.clone(), Sight::default())];
    let mut resume = |state| {
        let bytes = predictor.predict(state, logged.tick - 1, inputs)?;
        decode(&bytes, predictor)
    };
    // A projectile that another actor stopped did not go on to a wall, and blast its shooter from there.
    let impacts = logged.entries.iter().filter(|it| it.states.is_none());
    let stopped: Vec<_> = impacts.flat_map(|it| &it.others).collect();
    start
        .projectiles
        .retain(|it| !stopped.contains(&&Field::Projectile(it.id())));
    if !wrong.is_empty()
        && !stopped.is_empty()
        && let Some(state) = resume(start.clone())
    {
        *wrong = &*wrong & &state.differing_fields(&actual);
        predicted = state;
    }
    let mut known: &AbilitySystem = &start.system;
    let mut body = start.body;
    for entry in &logged.entries {
        let Some([before, after]) = entry.states.as_deref() else {
            continue;
        };
        // A field that changed ahead of the entry, and that no prediction changes, has strayed by
        // itself. Starting from after the entry would only hide that.
        let mut strayed =
            &known.differing_fields(before) - &known.differing_fields(&predicted.system);
        // Unless it was to change back within the tick, as a tag does between two shots.
        let mut undisturbed = start.clone();
        undisturbed.system = std::borrow::Cow::Borrowed(before);
        if !wrong.is_disjoint(&strayed)
            && let Some(state) = resume(undisturbed)
        {
            strayed = &strayed & &state.differing_fields(&predicted);
        }
        if wrong.is_empty() || !wrong.is_disjoint(&strayed) {
            return;
        }
        let mut resumed = start.clone();
        resumed.system = std::borrow::Cow::Borrowed(after);
        if let Some((body, place)) = body.as_mut().zip(entry.teleported_to) {
            body.teleport(place);
        }
        resumed.body = body;
        let Some(state) = resume(resumed) else {
            return;
        };
        *wrong = &*wrong & &state.differing_fields(&actual);
        (known, predicted) = (after, state);
    }
}

#[cfg(test)]
mod tests {
    use gasworks::{Controls, NewActor, World};

    use super::*;

    /// Predicts that no tick changes anything.
    struct Frozen(Content);

    impl Predictor for Frozen {
        fn predict(
            &mut self,
            state: OwnState,
            _: Tick,
            _: &[(InputFrame, Sight)],
        ) -> Option<Vec<u8>> {
            Some(OwnState::encode(Some(&state)))
        }

        fn describe(&self, state: &OwnState) -> Value {
            state.describe(&self.0)
        }

        fn content(&self) -> &Content {
            &self.0
        }
    }

    fn with_speeds(speeds: [f32; 2]) -> (Frozen, [Vec<u8>; 2]) {
        let content = Content::from_toml("attributes.Speed = 6").unwrap();
        let mut world = World::new(content.clone(), 0);
        let (hero, speed) = (
            world.spawn(NewActor::default()).unwrap(),
            content.find("Speed").unwrap(),
        );
        let states = speeds.map(|value| {
            world.actor_mut(hero).set_base(speed, value).unwrap();
            world.encode_own_state(Some(hero))
        });
        (Frozen(content), states)
    }

    /// Audits a correction of the speed over the ticks 1 and 2. The log has only the second, in
    /// which nothing is said to have happened, and only if `logged` gives the states around it.
    fn audit(logged: Option<[usize; 2]>) -> Corrections {
        let (mut predictor, states) = with_speeds([6.0, 9.0]);
        let (mut log, input) = (ServerLog::default(), InputFrame::new(Controls::default()));
        if let Some([start, end]) = logged {
            log.begin_tick(Tick(2), states[start].clone(), input.clone());
            log.end_tick(states[end].clone(), Vec::new());
        }
        let [slow, fast] = states;
        let correction = Correction {
            tick: Tick(2),
            predicted: slow.clone(),
            actual: fast,
            base_tick: Tick(0),
            base: slow,
            inputs: vec![Some(input); 2],
            sights: vec![Sight::default(); 2],
        };
        let mut audit = Audit::default();
        audit.check(&correction, &log, &mut predictor);
        audit.corrections
    }

    #[test]
    fn a_log_that_has_started_over_excuses_only_the_ticks_that_it_lacks() {
        assert_eq!(audit(Some([1, 1])).caused_by(Influence::Command), 1);
        assert_eq!(audit(Some([0, 1])).unexplained(), 1);
    }

    #[test]
    fn a_server_that_logs_nothing_excuses_nothing() {
        assert_eq!(audit(None).unexplained(), 1);
    }

    #[test]
    fn states_differ_whenever_their_bytes_do() {
        let (predictor, [state, _]) = with_speeds([6.0, 9.0]);
        assert_eq!(predictor.compare(&state, &state), None);
        let unreadable = predictor.compare(&[255, 1], &[255, 2]).unwrap();
        assert_eq!(unreadable.to_string(), "`bytes[1]` is 2, not 1");
    }
}
