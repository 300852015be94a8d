//! Tells a player who has started to watch, and whether spectators can hear voice.

use std::time::Duration;

use contra_netplay::{
    Name, PlayerKey,
    room::{Lobby, MAX_SPECTATORS},
};
use web_time::Instant;

use crate::notice::Notice;

/// Anyone with the code can come and go again and again. After a burst, their names are gathered for this long and told
/// together, so that they neither fill the screen nor go untold.
const TELL_EVERY: Duration = Duration::from_secs(5);
const BURST: u32 = 8;

#[derive(Default)]
pub(super) struct SpectatorNotices {
    /// Those who have been told of or are in `untold`, for as long as they have a place. So one whose link comes back is
    /// not news.
    known: Vec<(PlayerKey, Name)>,
    untold: Vec<Name>,
    /// The player was last told that spectators can hear.
    has_told_of_voice: bool,
    /// When all the notices so far would have been told, at one for each [`TELL_EVERY`].
    caught_up_at: Option<Instant>,
}

impl SpectatorNotices {
    /// For a new match or a new host: everything is told again.
    pub(super) fn start_over(&mut self) {
        self.known.clear();
        self.has_told_of_voice = false;
    }

    /// Call this on every frame, and whenever a spectator may have been added to the roster.
    pub(super) fn update(&mut self, now: Instant, lobby: &Lobby, mut tell: impl FnMut(Notice)) {
        self.note_newcomers(lobby);
        let can_hear = lobby.roster().spectators.can_hear();
        let has_news = !self.untold.is_empty() || can_hear != self.has_told_of_voice;
        let caught_up_at = self.caught_up_at.map_or(now, |at| at.max(now));
        if !has_news || caught_up_at > now + TELL_EVERY * BURST {
            return;
        }
        self.caught_up_at = Some(caught_up_at + TELL_EVERY);
        match &std::mem::take(&mut self.untold)[..] {
            [] => {}
            [name] => tell(Notice::SpectatorJoined(name.clone())),
            names => tell(Notice::SpectatorsJoined(names.to_vec())),
        }
        // It is said again for each newcomer who can hear, since the first time may be long ago.
        if can_hear || self.has_told_of_voice {
            tell(Notice::SpectatorsCanHear(can_hear));
        }
        self.has_told_of_voice = can_hear;
    }

    fn note_newcomers(&mut self, lobby: &Lobby) {
        let roster = lobby.roster();
        self.known.retain(|(key, _)| roster.spectator_places.iter().any(|place| place.key == *key));
        for (peer, place) in roster.watching() {
            let is_known = self.known.iter().any(|(key, name)| *key == place.key && *name == place.name);
            if peer != lobby.me() && !is_known {
                push_bounded(&mut self.known, (place.key, place.name.clone()));
                push_bounded(&mut self.untold, place.name.clone());
            }
        }
    }
}

/// Only someone who comes and goes under many names fills a list, and then the earliest makes way.
fn push_bounded<T>(list: &mut Vec<T>, entry: T) {
    if list.len() == 2 * MAX_SPECTATORS {
        list.remove(0);
    }
    list.push(entry);
}
