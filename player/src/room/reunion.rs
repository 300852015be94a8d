//! Two sides of a parted match, in one room again: which game goes on.
//!
//! A game that someone has played alone is replaced only by their own choice. A host who has crashed has no game of the
//! match, and goes on from the furthest that a guest brings. Their own game waits meanwhile, so a guest who lies about
//! that costs them nothing.

use std::time::Duration;

use contra_machine::Machine;
use contra_netplay::{
    Peer,
    wire::{GuestsGame, Member, SaveRecord},
};
use web_time::Instant;

use super::state::{Phase, Room};
use crate::{
    context::Context,
    notice::Notice,
    storage::{HostedMatch, PickedGameNote},
};

/// Once one guest of a host who has crashed is back, the others get this long to bring a later game.
const TIME_FOR_OTHER_GUESTS: Duration = Duration::from_secs(3);

impl<M: Machine> Room<M> {
    /// Call this on every frame of a match.
    pub(super) fn reunite(&mut self, context: &mut Context<M>) {
        if self.lobby.is_hosting() {
            self.note_hosted_match(context);
            self.resume_interrupted_match(context);
            self.tell_of_offered_game(context);
        } else if let Phase::InMatch(current) = &mut self.phase
            && let Some(hosts) = &self.lobby.roster().game
            && current.session.is_stranded()
            && hosts.awaited != Some(current.save().record.id)
        {
            current.session.take_seat(context.now());
        }
    }

    /// Keeps a note on disk of a match with other players, for after a crash.
    fn note_hosted_match(&self, context: &mut Context<M>) {
        let Some(current) = self.current_match().filter(|current| current.session.has_other_players()) else { return };
        context.interrupted_match = None;
        let (id, guests) = (current.save().record.id, self.lobby.others().count());
        if context.match_notes.get().hosted.as_ref().is_none_or(|noted| (noted.id, noted.guests) != (id, guests)) {
            let picked = context.is_game_picked.then(|| PickedGameNote {
                id: context.game_info.id,
                title: context.game_info.title.clone(),
                loaded: context.games.loaded.id,
            });
            let hosted = HostedMatch { id, code: self.code.to_string(), guests, picked };
            context.match_notes.change(&mut context.storage, move |notes| notes.hosted = Some(hosted.clone()));
        }
    }

    /// This player no longer hosts a match, and has not crashed.
    pub(super) fn forget_hosted_match(context: &mut Context<M>) {
        if context.interrupted_match.is_none() && context.match_notes.get().hosted.is_some() {
            context.match_notes.change(&mut context.storage, |notes| notes.hosted = None);
        }
    }

    /// The guests who keep a game of their own, and could answer a request for it.
    fn guests_apart(&self, now: Instant) -> impl Iterator<Item = &Member> {
        let session = self.current_match().map(|current| &current.session);
        let has_game = |guest: &&Member| self.lobby.has_rooms_game(guest.peer) == Some(true);
        self.lobby.others().filter(has_game).filter(move |guest| {
            session
                .is_some_and(|session| session.stays_apart(guest.peer) && session.absence_of(guest.peer, now).is_none())
        })
    }

    fn resume_interrupted_match(&mut self, context: &mut Context<M>) {
        let Some(interrupted) = &context.interrupted_match else { return };
        let now = context.now();
        let copies = || {
            self.guests_apart(now).filter_map(|guest| match guest.status.game {
                GuestsGame::Apart { id, confirmed, .. } if id == interrupted.id => Some((confirmed, guest.peer)),
                GuestsGame::Apart { .. } | GuestsGame::Hosts | GuestsGame::Stored { .. } => None,
            })
        };
        let all_are_back = copies().count() >= interrupted.guests;
        let Some((_, furthest)) = copies().max() else { return };
        let has_waited = now - *self.reunion.first_guest_back_at.get_or_insert(now) >= TIME_FOR_OTHER_GUESTS;
        if let Some(current) = self.hosted_match().filter(|_| all_are_back || has_waited)
            && !current.session.is_asking_for_game(now)
        {
            self.ask_for_game(context, furthest);
        }
    }

    /// For a host who plays with no one: a guest who has played on alone, and whose game they may choose to take.
    pub(super) fn guest_with_offered_game(&self, context: &Context<M>) -> Option<&Member> {
        let is_alone = self.current_match().is_some_and(|current| !current.session.has_other_players());
        let awaited = context.interrupted_match.as_ref().map(|interrupted| interrupted.id);
        let has_game = |guest: &&Member| matches!(guest.status.game, GuestsGame::Apart { id, has_played_on: true, .. } if Some(id) != awaited);
        self.guests_apart(context.now()).find(has_game).filter(|_| self.lobby.is_hosting() && is_alone)
    }

    fn tell_of_offered_game(&mut self, context: &mut Context<M>) {
        let guest = self.guest_with_offered_game(context);
        let notice =
            guest.filter(|_| !self.reunion.was_offered_game).map(|guest| Notice::GameOffered(guest.shown_name()));
        self.reunion.was_offered_game = guest.is_some();
        if let Some(notice) = notice.filter(|notice| self.reunion.offers.allows(context.now(), notice)) {
            context.notify(notice);
        }
    }

    /// For a host: gives the game on screen up, for the one that a guest has played on with.
    pub(crate) fn take_offered_game(&mut self, context: &mut Context<M>) {
        if let Some(peer) = self.guest_with_offered_game(context).map(|guest| guest.peer) {
            self.ask_for_game(context, peer);
        }
    }

    /// For a host: the game that they have asked that guest for has arrived.
    pub(super) fn adopt_game(&mut self, context: &mut Context<M>, peer: Peer, save: SaveRecord, state: &[u8]) {
        if !self.trusts(context, peer) {
            return;
        }
        let name = self.lobby.name_of(peer);
        let is_resumed = context.interrupted_match.as_ref().is_some_and(|interrupted| interrupted.id == save.id);
        if self.hosted_match().is_some_and(|current| current.adopt(context, peer, save, state, !is_resumed)) {
            context.interrupted_match = None;
            context.notify(if is_resumed { Notice::MatchResumedFrom(name) } else { Notice::AdoptedGameOf(name) });
        }
    }
}
