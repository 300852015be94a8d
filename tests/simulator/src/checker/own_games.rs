//! A game that someone plays alone is replaced only if they ask, and a state brings back the player's own.

use contra_machine::{Machine, SaveOwner};
use contra_netplay::room::Role;
use contra_player::{GameOnScreen, Player};

use super::history::{History, Origin};
use crate::{toy::Toy, world::World};

/// What a player is doing, as far as this check goes.
#[derive(Clone, Copy, Default, PartialEq)]
enum Playing {
    HostAlone,
    /// Since the console had this serial number.
    GuestAlone(u32),
    #[default]
    Otherwise,
}

/// Follows one computer through every call to its player.
#[derive(Default)]
pub(crate) struct OwnGameChecker {
    playing: Playing,
    /// Since they began to play alone, the player has chosen to give that game up.
    has_asked: bool,
    /// So a match may be waiting for this player to go on with it.
    has_crashed_as_host: bool,
    run_count: usize,
    /// When each game began that a guest played alone and lost unasked. A host must have gone on from it.
    ended_unasked: Vec<u32>,
    first_failure: Option<&'static str>,
}

impl OwnGameChecker {
    pub(crate) fn note_request(&mut self) {
        self.has_asked = true;
    }

    pub(crate) fn crash(&mut self, was_host: bool) {
        self.has_crashed_as_host |= was_host;
        self.playing = Playing::Otherwise;
    }

    /// Whatever happens outside a frame is the player's own doing.
    pub(crate) fn check(&mut self, player: &Player<Toy>, history: &History, is_players_doing: bool) {
        let on_screen = player.game_on_screen();
        let session = player.current_match().map(|current| current.session);
        let playing = match (session, self.playing) {
            (Some(session), _) if on_screen == GameOnScreen::Match(Role::Host) && !session.has_other_players() => {
                Playing::HostAlone
            }
            (Some(session), _) if !session.is_playing_on() => Playing::Otherwise,
            (Some(_), Playing::GuestAlone(since)) => Playing::GuestAlone(since),
            (Some(_), _) => Playing::GuestAlone(player.machine().serial()),
            (None, _) => Playing::Otherwise,
        };
        let new_runs = &history.runs[std::mem::replace(&mut self.run_count, history.runs.len())..];
        let has_adopted = new_runs.iter().any(|run| run.source.is_some()) && playing == Playing::HostAlone;
        match (self.playing, playing) {
            _ if self.has_asked || is_players_doing => {}
            (Playing::HostAlone, _) if has_adopted && !self.has_crashed_as_host => {
                self.fail("was replaced by a guest's")
            }
            (Playing::HostAlone, Playing::Otherwise) if on_screen == GameOnScreen::Match(Role::Guest) => {
                self.fail("was replaced by a new host's");
            }
            (Playing::GuestAlone(since), Playing::Otherwise) => self.ended_unasked.push(since),
            _ => {}
        }
        if self.playing != playing {
            self.has_asked = false;
        }
        self.playing = playing;
    }

    /// For a state that the player has just saved.
    pub(crate) fn check_state(&mut self, player: &Player<Toy>, file: &[u8], state_len: usize, stored: &[u8]) {
        let on_screen = player.game_on_screen();
        let (state, owner) = player.machine().read_state(file).expect("a state that has been saved can be read");
        let is_own = owner == SaveOwner::ThisPlayer && Toy::battery_in(&state) == stored;
        // A host's save may be that of a state which they have loaded, and which has not reached the match yet.
        if !is_own && on_screen != GameOnScreen::Match(Role::Host) {
            self.fail("is not the one in their state");
        }
        if on_screen.is_only_watched() && file[state_len..].iter().any(|&byte| byte != 0) {
            self.fail("is saved together with one that they only watched");
        }
    }

    fn fail(&mut self, failure: &'static str) {
        self.first_failure.get_or_insert(failure);
    }
}

impl World {
    /// No one who played alone has lost that game without asking, unless the match went on from it. Each state has the
    /// own game and save of whoever saved it, and nothing of a game that they only watched.
    pub fn check_own_games(&self) -> Result<(), String> {
        let runs = || self.computers.iter().flat_map(|computer| &computer.history.runs);
        for (who, computer) in self.computers.iter().enumerate() {
            let checker = &computer.own_game_checker;
            let is_adopted = |&since: &u32| {
                let mut sources =
                    runs().filter(|run| matches!(run.origin, Origin::Started(_))).filter_map(|run| run.source);
                sources.any(|packed| packed.computer == who && packed.serial >= since)
            };
            let is_lost = !checker.ended_unasked.iter().all(is_adopted);
            if let Some(failure) = checker.first_failure.or(is_lost.then_some("was replaced unasked")) {
                return Err(format!("{}'s game {failure}", computer.name));
            }
        }
        Ok(())
    }
}
