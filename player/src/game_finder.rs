//! Whether the player has a game, and getting it from their library.

use std::time::Duration;

use contra_netplay::GameId;
use web_time::Instant;

use crate::{
    library::{Library, LibraryEvent, LibraryGame, Listing},
    notice::Notice,
};

/// While a room plays a game that the player lacks, the library is searched again this often.
const SEARCH_AGAIN_EVERY: Duration = Duration::from_secs(10);

/// Why a game is wanted.
#[derive(PartialEq)]
pub(crate) enum Purpose {
    /// The player has picked it.
    Chosen,
    /// The room that they are in plays it.
    Room,
    /// The replay in this file is of it.
    Replay(Vec<u8>),
}

/// A game that is to be put in the machine's place.
pub(crate) struct Wanted {
    pub(crate) game: LibraryGame,
    pub(crate) purpose: Purpose,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Looking,
    /// It was not there at that time.
    Missing(Instant),
    Opening,
    /// Its file is there, and has failed to load. It is not tried again.
    Broken,
}

/// What has come of wanting a game.
pub(crate) enum Finding<M> {
    /// It is the one that the edge has loaded.
    Loaded(Purpose),
    /// With the title that this player's copy has.
    Opened(Purpose, LibraryGame, Box<M>),
    Notice(Notice),
}

pub(crate) struct GameFinder<M> {
    pub(crate) library: Option<Box<dyn Library<M> + Send>>,
    /// The game that the edge has loaded, which needs no library.
    pub(crate) loaded: LibraryGame,
    /// The loaded game only stands in for this one, and is never played.
    pub(crate) stands_in_for: Option<LibraryGame>,
    /// That is tried only once, since the player is told each time that it fails.
    has_wanted_game_for_stand_in: bool,
    pub(crate) wanted: Option<Wanted>,
    /// The last two games that the library was searched afresh for, since a room asks about two at once.
    searched_for: [Option<GameId>; 2],
}

impl<M> GameFinder<M> {
    pub(crate) fn new(loaded: LibraryGame) -> Self {
        Self {
            library: None,
            loaded,
            stands_in_for: None,
            has_wanted_game_for_stand_in: false,
            wanted: None,
            searched_for: [None; 2],
        }
    }

    pub(crate) fn listing(&mut self) -> Option<Listing> {
        self.library.as_mut().map(|library| library.listing())
    }

    /// Picks up games that have been added since the last search, unless one is under way.
    pub(crate) fn refresh(&mut self) {
        if let Some(library) = &mut self.library
            && library.listing().is_complete
        {
            library.refresh();
        }
    }

    /// `None` while the library is being searched.
    pub(crate) fn has(&mut self, id: GameId) -> Option<bool> {
        if id == self.loaded.id {
            return Some(true);
        }
        let Some(listing) = self.listing() else { return Some(false) };
        if listing.games.iter().any(|game| game.id == id) {
            return Some(true);
        }
        if !self.searched_for.contains(&Some(id)) {
            self.searched_for = [Some(id), self.searched_for[0]];
            self.refresh();
            return None;
        }
        listing.is_complete.then_some(false)
    }

    /// It takes the place of any other wish.
    pub(crate) fn want(&mut self, game: &LibraryGame, purpose: Purpose) {
        if self.wanted.as_ref().is_none_or(|wanted| wanted.game.id != game.id || wanted.purpose != purpose) {
            self.wanted = Some(Wanted { game: game.clone(), purpose, stage: Stage::Looking });
        }
    }

    /// Unless another game is on its way.
    pub(crate) fn want_game_for_stand_in(&mut self) {
        if self.wanted.is_none()
            && !std::mem::replace(&mut self.has_wanted_game_for_stand_in, true)
            && let Some(game) = self.stands_in_for.clone()
        {
            self.want(&game, Purpose::Chosen);
        }
    }

    /// The game that a room plays, if this player has turned out to lack it.
    pub(crate) fn lacked(&self) -> Option<&LibraryGame> {
        let wanted = self.wanted.as_ref()?;
        matches!(wanted.stage, Stage::Missing(_) | Stage::Broken).then_some(&wanted.game)
    }

    /// Call this on every frame, until it gives nothing.
    pub(crate) fn poll(&mut self, now: Instant) -> Option<Finding<M>> {
        while let Some(event) = self.library.as_mut().and_then(|library| library.poll()) {
            if let Some(finding) = self.take_event(event) {
                return Some(finding);
            }
        }
        let &Wanted { game: LibraryGame { id, .. }, stage, .. } = self.wanted.as_ref()?;
        if id == self.loaded.id {
            return self.wanted.take().map(|wanted| Finding::Loaded(wanted.purpose));
        }
        let stage = match stage {
            Stage::Opening | Stage::Broken => return None,
            Stage::Looking | Stage::Missing(_) if self.has(id) == Some(true) => {
                self.library.as_mut()?.open(id);
                Stage::Opening
            }
            Stage::Looking if self.has(id) == Some(false) => Stage::Missing(now),
            Stage::Missing(since) if now - since >= SEARCH_AGAIN_EVERY => {
                self.refresh();
                Stage::Missing(now)
            }
            Stage::Looking | Stage::Missing(_) => return None,
        };
        self.wanted.as_mut()?.stage = stage;
        let given_up = self.wanted.take_if(|wanted| stage != Stage::Opening && wanted.purpose != Purpose::Room)?;
        let is_for_replay = given_up.purpose != Purpose::Chosen;
        Some(Finding::Notice(Notice::GameNotFound { title: given_up.game.title, is_for_replay }))
    }

    fn take_event(&mut self, event: LibraryEvent<M>) -> Option<Finding<M>> {
        let is_awaited = |wanted: &Wanted, id| wanted.game.id == id && wanted.stage == Stage::Opening;
        match event {
            LibraryEvent::Notice(notice) => Some(Finding::Notice(notice)),
            LibraryEvent::Opened(game, machine) => {
                let wanted = self.wanted.take_if(|wanted| is_awaited(wanted, game.id))?;
                Some(Finding::Opened(wanted.purpose, game, machine))
            }
            LibraryEvent::CantOpen(id, why) => {
                let wanted = self.wanted.as_mut().filter(|wanted| is_awaited(wanted, id))?;
                wanted.stage = Stage::Broken;
                let title = wanted.game.title.clone();
                self.wanted.take_if(|wanted| wanted.purpose != Purpose::Room);
                Some(Finding::Notice(Notice::CantOpenGame { title, why }))
            }
        }
    }
}
