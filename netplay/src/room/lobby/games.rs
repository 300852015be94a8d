//! Which game a room plays, which the host has proposed, and who has them.

use super::state::Lobby;
use crate::{
    ids::Peer,
    wire::{Answers, GameInfo, RoomsGame},
};

impl Lobby {
    /// For a host: the room plays this game from now on, in a new round. Returns that round.
    pub fn begin_round(&mut self, info: GameInfo) -> u16 {
        let round = self.round().map_or(0, |last| last.wrapping_add(1));
        self.cancel_countdown();
        self.change_roster(|roster| {
            roster.played = Some(RoomsGame { round, info });
            roster.proposed = None;
            roster.pause = None;
            roster.game = None;
            // No one is ready for a game that they have not seen.
            roster.starts += u32::from(round > 0);
        });
        round
    }

    /// The round that the room is in, once its host has said.
    pub fn round(&self) -> Option<u16> {
        self.roster.played.as_ref().map(|played| played.round)
    }

    /// For a guest or spectator: tells the host whether this player has the games that it has named.
    pub fn answer(&mut self, answers: Answers) {
        if self.status.answers != answers {
            self.status.answers = answers;
            self.set_status(self.me, self.status.clone());
        }
    }

    fn answers_of(&self, peer: Peer) -> Answers {
        let of_member = self.member(peer).map(|member| member.status.answers);
        of_member.or(self.spectator(peer).map(|place| place.answers)).unwrap_or_default()
    }

    /// Whether that guest or spectator has the room's game, once they have said.
    pub fn has_rooms_game(&self, peer: Peer) -> Option<bool> {
        let (round, has_it) = self.answers_of(peer).played?;
        (Some(round) == self.round()).then_some(has_it)
    }

    /// The same for the game that the host has proposed.
    pub fn has_proposed_game(&self, peer: Peer) -> Option<bool> {
        let (game, has_it) = self.answers_of(peer).proposed?;
        (game == self.roster.proposed.as_ref()?.id).then_some(has_it)
    }

    /// Every player and spectator besides this one.
    pub fn everyone_else(&self) -> impl Iterator<Item = Peer> {
        let spectators = self.roster.watching().map(|(peer, _)| peer).filter(|&peer| peer != self.me);
        self.others().map(|member| member.peer).chain(spectators)
    }
}
