//! The frame thread's side of the library, which only leaves requests and picks up answers.

use std::{
    sync::Arc,
    thread::{self, JoinHandle},
};

use contra_player::{GameId, Library, LibraryEvent, Listing, Notice};

use crate::{loader::GameLoader, mailbox::Mailbox, notices, sources::Sources, worker::Worker};

/// The games in some [`Sources`]. It starts no thread and reads no file until games are asked for. Dropping it waits for
/// the last save to be written.
pub struct GameLibrary<C: GameLoader> {
    mailbox: Arc<Mailbox<C::Machine>>,
    /// Until the thread takes them.
    waiting: Option<(C, Sources)>,
    thread: Option<JoinHandle<()>>,
    /// The number of the last search that was asked for.
    latest_search: u64,
}

impl<C: GameLoader> GameLibrary<C> {
    /// A library of that console's games.
    pub fn new(loader: C, sources: Sources) -> Self {
        Self { mailbox: Arc::new(Mailbox::new()), waiting: Some((loader, sources)), thread: None, latest_search: 0 }
    }

    /// Returns whether the thread is running.
    fn start(&mut self) -> bool {
        if let Some((loader, sources)) = self.waiting.take() {
            let mailbox = self.mailbox.clone();
            let work = move || Worker::new(loader, sources, mailbox).run();
            // An inner core that loads a game expects the stack of a frontend's main thread.
            match thread::Builder::new().name("contra-library".into()).stack_size(8 << 20).spawn(work) {
                Ok(thread) => self.thread = Some(thread),
                Err(error) => {
                    let notice = Notice::TextFromEdge(notices::cant_start(&error));
                    self.mailbox.answers().events.push_back(LibraryEvent::Notice(notice));
                }
            }
        }
        self.thread.as_ref().is_some_and(|thread| !thread.is_finished())
    }
}

impl<C: GameLoader> Library<C::Machine> for GameLibrary<C> {
    fn listing(&mut self) -> Listing {
        let is_running = self.start();
        let answers = self.mailbox.answers();
        let is_complete = !is_running || answers.complete_search == Some(self.latest_search);
        Listing { games: answers.games.clone(), is_complete }
    }

    fn refresh(&mut self) {
        if self.thread.is_some() {
            self.latest_search += 1;
            self.mailbox.request(|requests| requests.search = Some(self.latest_search));
        }
    }

    fn open(&mut self, game: GameId) {
        if !self.start() {
            return self
                .mailbox
                .answers()
                .events
                .push_back(LibraryEvent::CantOpen(game, notices::NOT_IN_LIBRARY.into()));
        }
        self.mailbox.request(|requests| {
            if !requests.to_open.contains(&game) {
                requests.to_open.push(game);
            }
        });
    }

    fn store_save(&mut self, game: GameId, save: &[u8]) {
        let save = save.to_vec();
        self.mailbox.request(|requests| drop(requests.saves.insert(game, save)));
    }

    fn poll(&mut self) -> Option<LibraryEvent<C::Machine>> {
        self.mailbox.answers().events.pop_front()
    }
}

impl<C: GameLoader> Drop for GameLibrary<C> {
    fn drop(&mut self) {
        self.mailbox.request(|requests| requests.is_closing = true);
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
        for event in self.mailbox.answers().events.drain(..) {
            if let LibraryEvent::Notice(notice) = event {
                log::warn!("{notice}");
            }
        }
    }
}
