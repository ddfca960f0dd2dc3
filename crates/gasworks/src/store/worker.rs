//! The thread that encodes saves and waits for the store.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread;
use std::time::Duration;

use super::{Change, CharacterKey, CharacterStore, Lease, StoreError};
use crate::save::{Encoding, Save};

/// A [`Change`] whose save has yet to be encoded.
#[derive(Clone, Default)]
pub(super) struct Write {
    pub save: Option<Arc<Save>>,
    pub releases: bool,
}

pub(super) enum Job {
    Claim(CharacterKey),
    Commit(Vec<(CharacterKey, Write)>),
}

/// Only a claim gives a save.
pub(super) type Answer = Result<Option<Box<Save>>, StoreError>;

pub(super) struct Worker {
    jobs: Sender<Job>,
    answers: Receiver<Answer>,
}

impl Worker {
    /// Its thread ends when it is dropped.
    pub fn start(mut store: impl CharacterStore, lease: Lease) -> Self {
        let ((jobs, to_do), (done, answers)) = (channel::<Job>(), channel());
        thread::spawn(move || {
            to_do
                .iter()
                .try_for_each(|job| done.send(job.run(&mut store, lease)))
        });
        Self { jobs, answers }
    }

    pub fn send(&self, job: Job) {
        // If the thread has gone, `answer` says so.
        _ = self.jobs.send(job);
    }

    pub fn answer(&self, patience: Duration) -> Option<Answer> {
        match self.answers.recv_timeout(patience) {
            Ok(answer) => Some(answer),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => {
                Some(Err(StoreError::Failed("it has panicked".into())))
            }
        }
    }
}

impl Job {
    fn run(self, store: &mut impl CharacterStore, lease: Lease) -> Answer {
        match self {
            Self::Claim(key) => {
                let save = store
                    .claim(&key, lease)?
                    .map(|bytes| Save::from_bytes(&bytes).map(Box::new));
                save.transpose()
                    .map_err(|error| StoreError::Unreadable(error.to_string()))
            }
            Self::Commit(writes) => {
                let changes: Result<Vec<_>, _> = writes.into_iter().map(encode).collect();
                store.commit(&changes?, lease).map(|()| None)
            }
        }
    }
}

fn encode((key, Write { save, releases }): (CharacterKey, Write)) -> Result<Change, StoreError> {
    let save = save.map(|it| it.to_bytes(Encoding::Binary)).transpose();
    let save = save.map_err(|error| StoreError::Unwritable(error.to_string()))?;
    Ok(Change {
        key,
        save,
        releases,
    })
}
