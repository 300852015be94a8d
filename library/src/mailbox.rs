//! What the frame thread and the library's thread leave for each other. Neither does any work while it holds the lock.

use std::{
    collections::{HashMap, VecDeque},
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use contra_player::{GameId, LibraryEvent, LibraryGame};

/// It can't grow without limit: a request replaces any earlier one of its kind for the same game.
#[derive(Default)]
pub(crate) struct Requests {
    pub(crate) to_open: Vec<GameId>,
    pub(crate) saves: HashMap<GameId, Vec<u8>>,
    /// The number of a search that is to begin. The first, which needs no request, is 0.
    pub(crate) search: Option<u64>,
    pub(crate) is_closing: bool,
}

impl Requests {
    fn is_empty(&self) -> bool {
        self.to_open.is_empty() && self.saves.is_empty() && self.search.is_none() && !self.is_closing
    }
}

pub(crate) struct Answers<M> {
    pub(crate) games: Arc<[LibraryGame]>,
    /// The number of the search that has found `games`, if it is complete.
    pub(crate) complete_search: Option<u64>,
    pub(crate) events: VecDeque<LibraryEvent<M>>,
}

pub(crate) struct Mailbox<M> {
    requests: Mutex<Requests>,
    has_requests: Condvar,
    answers: Mutex<Answers<M>>,
}

impl<M> Mailbox<M> {
    pub(crate) fn new() -> Self {
        let answers = Answers { games: Arc::default(), complete_search: None, events: VecDeque::new() };
        Self { requests: Mutex::default(), has_requests: Condvar::new(), answers: Mutex::new(answers) }
    }

    pub(crate) fn request(&self, add: impl FnOnce(&mut Requests)) {
        add(&mut self.requests.lock().unwrap_or_else(PoisonError::into_inner));
        self.has_requests.notify_one();
    }

    /// Waits no longer than `patience` for there to be any.
    pub(crate) fn take_requests(&self, patience: Duration) -> Requests {
        let requests = self.requests.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = self.has_requests.wait_timeout_while(requests, patience, |requests| requests.is_empty());
        std::mem::take(&mut waited.unwrap_or_else(PoisonError::into_inner).0)
    }

    pub(crate) fn answers(&self) -> MutexGuard<'_, Answers<M>> {
        self.answers.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
