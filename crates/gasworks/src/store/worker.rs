//! The thread that encodes saves and waits for the store. A browser has none, and does so in place.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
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
    /// Has a job done. Its answer follows.
    submit: Box<dyn FnMut(Job) + Send>,
    answers: Receiver<Answer>,
}

impl Worker {
    /// Its thread ends when it is dropped.
    pub fn start(mut store: impl CharacterStore, lease: Lease) -> Self {
        let (done, answers) = channel();
        let run = move |job: Job| _ = done.send(job.run(&mut store, lease));
        let submit: Box<dyn FnMut(Job) + Send> = if cfg!(target_family = "wasm") {
            Box::new(run)
        } else {
            let (jobs, to_do) = channel();
            thread::spawn(move || to_do.into_iter().for_each(run));
            // If the thread has gone, `answer` says so.
            Box::new(move |job| _ = jobs.send(job))
        };
        Self { submit, answers }
    }

    pub fn send(&mut self, job: Job) {
        (self.submit)(job);
    }

    pub fn answer(&self, patience: Duration) -> Option<Answer> {
        // A browser cannot wait, and its answers come at once.
        if cfg!(target_family = "wasm") {
            return self.answers.try_recv().ok();
        }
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
