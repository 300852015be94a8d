//! The games that the page keeps, as the player's library. The page reads and writes them, and answers in its own time.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use contra_machine::Machine;
use contra_nes::Nes;
use contra_player::{GameId, Library, LibraryEvent, LibraryGame, Listing};
use data_encoding::HEXLOWER;
use serde::Deserialize;
use serde_json::{Value, json};

/// A game as the page names it.
#[derive(Deserialize)]
pub(crate) struct ListedGame {
    id: String,
    title: String,
}

pub(crate) fn id_as_text(id: GameId) -> String {
    HEXLOWER.encode(&id)
}

pub(crate) fn id_in(text: &str) -> Option<GameId> {
    HEXLOWER.decode(text.as_bytes()).ok()?.try_into().ok()
}

/// The player has one clone, and the edge another.
#[derive(Clone, Default)]
pub(crate) struct PagesLibrary(Arc<Mutex<Shared>>);

#[derive(Default)]
struct Shared {
    listing: Listing,
    /// The latest battery save of each game that has been opened.
    saves: BTreeMap<GameId, Vec<u8>>,
    /// Each is a `GameEvent`.
    for_page: VecDeque<Value>,
    for_player: VecDeque<LibraryEvent<Nes>>,
}

impl PagesLibrary {
    fn shared(&self) -> MutexGuard<'_, Shared> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn set_games(&self, games: Vec<ListedGame>) {
        let game = |ListedGame { id, title }| Some(LibraryGame { id: id_in(&id)?, title: title.into() });
        self.shared().listing = Listing { games: games.into_iter().filter_map(game).collect(), is_complete: true };
    }

    pub(crate) fn find(&self, id: GameId) -> Option<LibraryGame> {
        self.shared().listing.games.iter().find(|game| game.id == id).cloned()
    }

    /// The page's answer to [`Library::open`]. An error is a message for the player.
    pub(crate) fn take_opened(&self, id: GameId, opened: Result<(String, Nes), String>) {
        let mut shared = self.shared();
        let event = match opened {
            Ok((title, nes)) => {
                shared.saves.insert(id, nes.battery().to_vec());
                LibraryEvent::Opened(LibraryGame { id, title: title.into() }, Box::new(nes))
            }
            Err(why) => LibraryEvent::CantOpen(id, why),
        };
        shared.for_player.push_back(event);
    }

    pub(crate) fn save_of(&self, id: GameId) -> Option<Vec<u8>> {
        self.shared().saves.get(&id).cloned()
    }

    pub(crate) fn next_event_for_page(&self) -> Option<Value> {
        self.shared().for_page.pop_front()
    }
}

impl Library<Nes> for PagesLibrary {
    fn listing(&mut self) -> Listing {
        self.shared().listing.clone()
    }

    /// Another tab may have added a game.
    fn refresh(&mut self) {
        let mut shared = self.shared();
        shared.listing.is_complete = false;
        shared.for_page.push_back(json!({ "kind": "listWanted" }));
    }

    fn open(&mut self, game: GameId) {
        self.shared().for_page.push_back(json!({ "kind": "gameWanted", "game": id_as_text(game) }));
    }

    fn store_save(&mut self, game: GameId, save: &[u8]) {
        let mut shared = self.shared();
        shared.saves.insert(game, save.to_vec());
        shared.for_page.push_back(json!({ "kind": "saveChanged", "game": id_as_text(game) }));
    }

    fn poll(&mut self) -> Option<LibraryEvent<Nes>> {
        self.shared().for_player.pop_front()
    }
}
