//! The player's games, from which one can be picked without leaving a room.

use std::sync::Arc;

use contra_netplay::{GameId, Line};

use crate::notice::Notice;

/// The games that an edge can load by itself. No method waits for a disk, and each may be called on every frame.
pub trait Library<M> {
    /// The games that have been found so far. The first call starts the search.
    fn listing(&mut self) -> Listing;

    /// Searches again, for games that have been added since. [`Listing::is_complete`] is false until that is done.
    fn refresh(&mut self);

    /// Loads a game from the listing. The answer comes from [`Self::poll`].
    fn open(&mut self, game: GameId);

    /// Writes the battery save of a game that has been opened, to where that game has it when it is loaded in the usual
    /// way. The latest save reaches the disk even if the library is dropped at once, and a later [`Self::open`] has it.
    fn store_save(&mut self, game: GameId, save: &[u8]);

    /// The next thing that has happened.
    fn poll(&mut self) -> Option<LibraryEvent<M>>;
}

/// What a library has found. It is cheap to clone.
#[derive(Clone, Default)]
pub struct Listing {
    /// In the order of their titles, each game once.
    pub games: Arc<[LibraryGame]>,
    /// No search is under way, so a game that is not listed is not there.
    pub is_complete: bool,
}

/// A game in a library.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LibraryGame {
    /// Its content.
    pub id: GameId,
    /// What its file is called.
    pub title: Line,
}

/// Something that a library has to tell.
pub enum LibraryEvent<M> {
    /// That game, at power-on with the player's own battery save and settings.
    Opened(LibraryGame, Box<M>),
    /// That game can't be loaded, for a reason that is worded for the player.
    CantOpen(GameId, String),
    /// A save can't be written, or the player should hear of something else.
    Notice(Notice),
}
