//! Makes the lists of games that the frame thread reads, and frees them so that it never has to.

use std::sync::Arc;

use contra_player::LibraryGame;

use crate::search::Search;

#[derive(Default)]
pub(crate) struct Listings {
    latest: Arc<[LibraryGame]>,
    /// Those that the frame thread may still hold. Whoever lets go of a list last frees every title in it.
    earlier: Vec<Arc<[LibraryGame]>>,
}

impl Listings {
    /// Until a search is complete, the games that an earlier one found stay listed.
    pub(crate) fn update(&mut self, search: &Search) -> Arc<[LibraryGame]> {
        let found = search.games.iter().map(|(&id, copies)| LibraryGame { id, title: copies[0].copy.title().into() });
        let mut games = Vec::from_iter(found);
        if !search.is_complete() {
            games.extend(self.latest.iter().filter(|game| !search.games.contains_key(&game.id)).cloned());
        }
        games.sort_by_cached_key(|game| (game.title.as_str().to_lowercase(), game.id));
        if *games != *self.latest {
            self.earlier.push(std::mem::replace(&mut self.latest, games.into()));
        }
        self.earlier.retain(|list| Arc::strong_count(list) > 1);
        self.latest.clone()
    }
}
