//! One server's dealings with a store: claims, their renewal, and writes that are tried until they succeed.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use web_time::Instant;

use super::worker::{Answer, Job, Worker, Write};
use super::{CharacterKey, CharacterStore, Lease, StoreError, StoreSettings};
use crate::save::Save;

/// Between two tries of a claim or a write.
const RETRY_AFTER: Duration = Duration::from_millis(500);

/// Claims are renewed this many times in the length of a lease.
const RENEWALS_PER_LEASE: u32 = 3;

/// What has come of a [`Keeper`]'s work.
#[derive(Debug)]
#[non_exhaustive]
pub enum KeeperEvent {
    /// A character may be played. A new one has no save.
    Claimed(CharacterKey, Option<Box<Save>>),
    /// A character may not be played.
    Refused(CharacterKey, StoreError),
    /// A write has failed. It is tried again, unless a claim was lost or a save cannot be encoded.
    WriteFailed(StoreError),
    /// Another server has a character of this one's, or soon could. [Release](Keeper::release) all that are in play.
    Evicted,
    /// The interval has passed: [save](Keeper::save) all that are in play.
    SaveDue,
}

/// Keeps one server's characters in a store. None of its methods waits, except [`flush`](Self::flush).
pub struct Keeper {
    worker: Worker,
    settings: StoreSettings,
    now: Duration,
    in_play: BTreeSet<CharacterKey>,
    wanted: VecDeque<Wanted>,
    /// The newest of each that has not been handed to the worker.
    unwritten: BTreeMap<CharacterKey, Write>,
    under_way: Option<UnderWay>,
    renew_at: Duration,
    retry_at: Duration,
    save_at: Duration,
    /// Since when a renewal has been due, and has not succeeded.
    unconfirmed_since: Option<Duration>,
    events: Vec<KeeperEvent>,
}

struct Wanted {
    key: CharacterKey,
    try_at: Duration,
    give_up_at: Duration,
    why_not: StoreError,
}

enum UnderWay {
    Claim(CharacterKey),
    Commit(BTreeMap<CharacterKey, Write>),
}

impl Keeper {
    /// `holder` is a random number, by which the store tells this run of the server from all others.
    pub fn new(store: impl CharacterStore, settings: StoreSettings, holder: u64) -> Self {
        Self {
            worker: Worker::start(
                store,
                Lease {
                    holder,
                    length: settings.lease,
                },
            ),
            settings,
            now: Duration::ZERO,
            in_play: BTreeSet::new(),
            wanted: VecDeque::new(),
            unwritten: BTreeMap::new(),
            under_way: None,
            renew_at: Duration::ZERO,
            retry_at: Duration::ZERO,
            save_at: settings.interval,
            unconfirmed_since: None,
            events: Vec::new(),
        }
    }

    /// Asks for a character. It goes on asking for as long as the claim of a killed server could last.
    /// Gives false if this server has the character, or has asked for it, already.
    pub fn claim(&mut self, key: CharacterKey) -> bool {
        let is_new = !self.in_play.contains(&key) && self.wanted.iter().all(|it| it.key != key);
        if is_new {
            self.wanted.push_back(Wanted {
                key,
                try_at: self.now,
                give_up_at: self.now + self.settings.lease + 2 * RETRY_AFTER,
                why_not: StoreError::Failed("it does not answer".into()),
            });
        }
        is_new
    }

    /// Has these written together. Give it every character in play, as they are at one instant.
    pub fn save(&mut self, characters: impl IntoIterator<Item = (CharacterKey, Save)>) {
        for (key, save) in characters
            .into_iter()
            .filter(|(key, _)| self.in_play.contains(key))
        {
            self.unwritten.entry(key).or_default().save = Some(Arc::new(save));
        }
        self.save_at = self.now + self.settings.interval;
    }

    /// Lets go of a character once what has been saved is written, or stops asking for it.
    pub fn release(&mut self, key: &CharacterKey) {
        self.wanted.retain(|it| it.key != *key);
        if self.in_play.remove(key) {
            self.unwritten.entry(key.clone()).or_default().releases = true;
        }
    }

    /// Call it on every frame, with the real time since the server started.
    pub fn update(&mut self, now: Duration) -> Vec<KeeperEvent> {
        self.now = now;
        let patience = if self.settings.is_blocking {
            self.settings.lease
        } else {
            Duration::ZERO
        };
        self.start_job();
        if self.finish_job(patience) && !self.settings.is_blocking {
            self.start_job();
        }
        let overdue = self.wanted.iter().position(|it| it.give_up_at <= now);
        if let Some(Wanted { key, why_not, .. }) =
            overdue.and_then(|index| self.wanted.remove(index))
        {
            self.events.push(KeeperEvent::Refused(key, why_not));
        }
        // A third of the lease has gone before a renewal is due, so this leaves a sixth to spare.
        let is_unsure = self
            .unconfirmed_since
            .is_some_and(|since| since + self.settings.lease / 2 <= now);
        if self.in_play.is_empty() {
            self.save_at = now + self.settings.interval;
        } else if is_unsure {
            self.events.push(KeeperEvent::Evicted);
        } else if self.save_at <= now {
            self.events.push(KeeperEvent::SaveDue);
        }
        std::mem::take(&mut self.events)
    }

    /// Waits until all that has been saved is written, for as long as a lease at most. It is for a shutdown.
    pub fn flush(&mut self) -> Result<(), StoreError> {
        let (deadline, mut last_error) = (Instant::now() + self.settings.lease, None);
        self.wanted.clear();
        while self.under_way.is_some() || !self.unwritten.is_empty() {
            let Some(patience) = deadline.checked_duration_since(Instant::now()) else {
                return Err(last_error.unwrap_or(StoreError::Failed("it does not answer".into())));
            };
            self.retry_at = self.now;
            self.start_job();
            self.finish_job(patience);
            for event in self.events.drain(..) {
                match event {
                    KeeperEvent::WriteFailed(
                        lost @ (StoreError::ClaimLost(_) | StoreError::Unwritable(_)),
                    ) => return Err(lost),
                    // A browser cannot sleep.
                    KeeperEvent::WriteFailed(error) if cfg!(target_family = "wasm") => {
                        return Err(error);
                    }
                    KeeperEvent::WriteFailed(error) => {
                        last_error = Some(error);
                        std::thread::sleep(RETRY_AFTER.min(patience));
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// Writes come before claims, so that a player who is back at once gets what they left with.
    fn start_job(&mut self) {
        let must_renew = !self.in_play.is_empty() && self.renew_at <= self.now;
        if must_renew {
            self.unconfirmed_since.get_or_insert(self.now);
        }
        if self.under_way.is_some() {
            return;
        }
        if must_renew || !self.unwritten.is_empty() {
            if self.retry_at <= self.now {
                self.start_commit();
            }
        } else if let Some(wanted) = self.wanted.iter().find(|it| it.try_at <= self.now) {
            self.worker.send(Job::Claim(wanted.key.clone()));
            self.under_way = Some(UnderWay::Claim(wanted.key.clone()));
        }
    }

    fn start_commit(&mut self) {
        let mut writes = std::mem::take(&mut self.unwritten);
        for key in &self.in_play {
            writes.entry(key.clone()).or_default();
        }
        self.worker
            .send(Job::Commit(writes.clone().into_iter().collect()));
        self.under_way = Some(UnderWay::Commit(writes));
        self.renew_at = self.now + self.settings.lease / RENEWALS_PER_LEASE;
        self.unconfirmed_since.get_or_insert(self.now);
    }

    /// Tells whether one has finished.
    fn finish_job(&mut self, patience: Duration) -> bool {
        let Some(answer) = self
            .under_way
            .as_ref()
            .and_then(|_| self.worker.answer(patience))
        else {
            return false;
        };
        match self.under_way.take() {
            Some(UnderWay::Claim(key)) => self.finish_claim(key, answer),
            Some(UnderWay::Commit(writes)) => self.finish_commit(writes, answer),
            None => {}
        }
        true
    }

    fn finish_claim(&mut self, key: CharacterKey, answer: Answer) {
        let index = self.wanted.iter().position(|it| it.key == key);
        match (index.and_then(|index| self.wanted.remove(index)), answer) {
            (Some(_), Ok(save)) => {
                self.in_play.insert(key.clone());
                self.events.push(KeeperEvent::Claimed(key, save));
            }
            (wanted, answer @ (Ok(_) | Err(StoreError::Unreadable(_)))) => {
                self.unwritten.entry(key.clone()).or_default().releases = true;
                self.events.extend(
                    wanted
                        .and(answer.err())
                        .map(|why| KeeperEvent::Refused(key, why)),
                );
            }
            (Some(wanted), Err(why_not)) => self.wanted.push_back(Wanted {
                try_at: self.now + RETRY_AFTER,
                why_not,
                ..wanted
            }),
            (None, Err(_)) => {}
        }
    }

    fn finish_commit(&mut self, writes: BTreeMap<CharacterKey, Write>, answer: Answer) {
        let Err(error) = answer else {
            self.unconfirmed_since = None;
            return;
        };
        if let StoreError::ClaimLost(_) | StoreError::Unwritable(_) = error {
            // Any of the others may have traded with that character, so all go back to what is stored.
            self.in_play.clear();
            self.unwritten.clear();
            self.unconfirmed_since = None;
            self.events.push(KeeperEvent::Evicted);
        } else {
            for (key, failed) in writes {
                let newer = self.unwritten.entry(key).or_default();
                *newer = Write {
                    save: newer.save.take().or(failed.save),
                    releases: newer.releases || failed.releases,
                };
            }
            self.retry_at = self.now + RETRY_AFTER;
        }
        self.events.push(KeeperEvent::WriteFailed(error));
    }
}
