//! Becoming friends in a room. `friends.rs` keeps the lists.

use contra_machine::Machine;
use contra_netplay::{
    Peer, PlayerKey,
    wire::{Friendship, Member},
};

use super::state::Room;
use crate::{context::Context, friends::FriendshipStep};

impl<M: Machine> Room<M> {
    /// The other player with that key.
    pub(crate) fn peer_with(&self, key: PlayerKey) -> Option<Peer> {
        self.lobby.others().find(|member| member.key == key).map(|member| member.peer)
    }

    /// Notes another player as someone who can be made a friend, and asks them again if they owe an answer.
    pub(super) fn meet(&self, context: &mut Context<M>, member: &Member) {
        context.friends.note_met(&mut context.storage, member.into());
        if context.friends.awaits_answer_from(member.key) {
            self.lobby.send_friendship(member.peer, Friendship::Ask, &mut *context.network);
        }
    }

    pub(super) fn hear_friendship(&self, context: &mut Context<M>, from: Peer, word: Friendship) {
        let Some(member) = self.lobby.member(from) else { return };
        let FriendshipStep { word, notice } = context.friends.hear(&mut context.storage, member.into(), word);
        if let Some(word) = word {
            self.lobby.send_friendship(from, word, &mut *context.network);
        }
        if let Some(notice) = notice {
            context.notify(notice);
        }
    }
}
