//! A computer's library of games.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::{Arc, Mutex, MutexGuard},
};

use contra_machine::Machine;
use contra_player::{GameId, Library, LibraryEvent, Listing};

use crate::toy::{Game, Toy};

/// The games that a computer has, besides the one that its frontend loads.
#[derive(Clone, Default)]
pub struct Shelf(Arc<Mutex<Contents>>);

/// What is on a [`Shelf`].
#[derive(Default)]
pub struct Contents {
    /// In the order of their titles.
    pub games: Vec<Game>,
    /// The battery saves that the library has stored, by the game's id.
    pub saves: BTreeMap<u8, Vec<u8>>,
}

impl Shelf {
    /// Lends its contents.
    pub fn contents(&self) -> MutexGuard<'_, Contents> {
        self.0.lock().unwrap()
    }
}

/// A running player's way to a shelf.
pub(crate) struct ShelfLibrary {
    pub(crate) shelf: Shelf,
    pub(crate) make_console: Box<dyn Fn(Game) -> Toy + Send>,
    pub(crate) events: VecDeque<LibraryEvent<Toy>>,
}

impl Library<Toy> for ShelfLibrary {
    fn listing(&mut self) -> Listing {
        Listing { games: self.shelf.contents().games.iter().map(|game| game.listed()).collect(), is_complete: true }
    }

    fn refresh(&mut self) {}

    fn open(&mut self, id: GameId) {
        let contents = self.shelf.contents();
        let game = *contents.games.iter().find(|game| game.listed().id == id).expect("only a listed game is opened");
        let mut console = (self.make_console)(game);
        console.set_battery(contents.saves.get(&game.id).map_or(&[], Vec::as_slice));
        self.events.push_back(LibraryEvent::Opened(game.listed(), Box::new(console)));
    }

    fn store_save(&mut self, [id, ..]: GameId, save: &[u8]) {
        self.shelf.contents().saves.insert(id, save.to_vec());
    }

    fn poll(&mut self) -> Option<LibraryEvent<Toy>> {
        self.events.pop_front()
    }
}
