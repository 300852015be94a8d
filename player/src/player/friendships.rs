//! Adding, joining and inviting friends, and finding rooms on the local network.

use contra_machine::Machine;
use contra_netplay::{
    PlayerKey,
    room::{Nearby, NetCommand, Role, Routes},
};

use super::state::Player;
use crate::{friends::FriendshipStep, room_target::RoomTarget};

impl<M: Machine> Player<M> {
    /// Adds that player as a friend, or else declines to.
    pub(super) fn befriend(&mut self, key: PlayerKey, is_wanted: bool) {
        let (context, room) = (&mut self.context, self.mode.room().filter(|room| room.role() != Role::Spectator));
        let peer = room.and_then(|room| room.peer_with(key));
        let FriendshipStep { word, notice } = match is_wanted {
            true => context.friends.add(&mut context.storage, key, peer.is_some()),
            false => context.friends.decline(&mut context.storage, key),
        };
        if let (Some(room), Some(peer), Some(word)) = (room, peer, word) {
            room.lobby().send_friendship(peer, word, &mut *context.network);
        }
        if let Some(notice) = notice {
            context.notify(notice);
        }
    }

    pub(super) fn join_friend(&mut self, key: PlayerKey) {
        if let Some(invite) = self.context.friends.invite_from(key) {
            self.go_to(RoomTarget::by_invite(Role::Guest, invite));
        }
    }

    /// A room is opened if there is none. If none can be, no invitation is left over for a later room.
    pub(super) fn invite_friend(&mut self, key: PlayerKey) {
        if let Some(room) = self.mode.room_mut() {
            room.invite_friend(&mut self.context, key);
        } else if let Some(target) = self.target_from_settings(Role::Host) {
            self.go_to(target);
            self.context.friends.invite(key);
        }
    }

    /// Even asking the local network would show it the address of a player who hides that.
    pub(super) fn may_use_local_network(&self) -> bool {
        self.context.settings.routes != Routes::RelayOnly
    }

    /// Call this on every frame.
    pub(super) fn update_nearby(&mut self) {
        let shown = self.context.shown_nearby.as_ref().filter(|_| self.may_use_local_network());
        let looks = self.room_screen.lists_rooms() && self.may_use_local_network();
        let is_up_to_date = match &self.nearby {
            Some(Nearby::Show(room)) => shown == Some(room),
            Some(Nearby::Look) => looks && shown.is_none(),
            None => !looks && shown.is_none(),
        };
        if !is_up_to_date {
            self.nearby = shown.cloned().map(Nearby::Show).or(looks.then_some(Nearby::Look));
            self.rooms_nearby.clear();
            self.context.network.send(NetCommand::Nearby(self.nearby.clone()));
        }
    }
}
