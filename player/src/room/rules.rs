//! A room's rules: how its host changes them, who is told of them, and how they outlast the host and the game.
//!
//! The roster has them, so every guest has a copy to go on with. A host also keeps them on disk until the room is closed.

use std::time::Duration;

use contra_machine::Machine;
use contra_netplay::{
    Peer, PlayerKey,
    room::{AdmissionRules, NearbyRoom, NetCommand, Routes},
    wire::{CloseReason, Roster},
};

use super::{exit::Exit, state::Room};
use crate::{
    context::Context,
    friends::ShownRoom,
    notice::{Ending, Notice},
    storage::RoomRules,
};

/// How long a place is kept for a spectator who has no link: as long as a spectator looks for a missing host.
const PLACE_KEPT: Duration = Duration::from_secs(120);

/// What a host can choose.
impl<M: Machine> Room<M> {
    /// Changes who may come in.
    pub(crate) fn change_rules(&mut self, context: &mut Context<M>, change: impl FnOnce(&mut Roster)) {
        self.lobby.change_rules(change);
        self.publish_admission(context);
    }

    /// Puts a guest or spectator out for good. The network dismisses any other copy with the same key.
    pub(crate) fn remove_player(&mut self, context: &mut Context<M>, peer: Peer) -> Result<(), Exit> {
        let guests_key = self.lobby.member(peer).map(|member| member.key);
        let Some(key) = guests_key.or(self.lobby.spectator(peer).map(|place| place.key)) else { return Ok(()) };
        self.stop_expecting(key);
        self.change_rules(context, |roster| roster.note_removed(key));
        self.remove_peer(context, peer, Ending::Ours(CloseReason::Removed, String::new()))
    }

    /// Stops keeping a seat for that member of the party, who is a stranger from then on.
    pub(crate) fn free_seat(&mut self, context: &mut Context<M>, key: PlayerKey) {
        self.stop_expecting(key);
        self.change_rules(context, |roster| roster.visitors.unseated.retain(|&(unseated, _)| unseated != key));
    }

    /// Gives that friend the invite, which also undoes any removal of them.
    pub(crate) fn invite_friend(&mut self, context: &mut Context<M>, key: PlayerKey) {
        if !self.lobby.is_hosting() {
            return;
        }
        if self.lobby.roster().visitors.removed.contains(&key) {
            self.change_rules(context, |roster| roster.visitors.removed.retain(|&removed| removed != key));
        }
        context.friends.invite(key);
    }

    pub(crate) fn set_open_to_friends(&mut self, context: &mut Context<M>, is_open: bool) {
        self.is_open_to_friends = is_open && self.lobby.is_hosting();
        self.publish_admission(context);
    }

    pub(crate) fn set_open_to_network(&mut self, context: &mut Context<M>, is_open: bool) {
        self.is_open_to_network = is_open && self.may_open_to_network();
        self.publish_admission(context);
    }

    /// Announcing a room would show the address of a host who hides it.
    pub(super) fn may_open_to_network(&self) -> bool {
        self.lobby.is_hosting() && self.settings.routes != Routes::RelayOnly
    }
}

/// What follows from the rules.
impl<M: Machine> Room<M> {
    /// Call this on every frame.
    pub(super) fn update_rules(&mut self, context: &mut Context<M>) -> Result<(), Exit> {
        // A taken-over room's party is only a note of this player's seats, and waits for no one.
        let waits_for_party = !self.is_taken_over || !self.not_back_yet().is_empty();
        if waits_for_party && context.now() >= self.party_ends_at && self.party.take().is_some() {
            if !self.lobby.is_hosting() {
                context.end_party();
                return Err(Exit::gave_up(Notice::HostDidNotComeBack));
            }
            self.publish_admission(context);
        }
        self.give_up_places_when_due(context);
        if self.lobby.take_rules_change() {
            self.publish_admission(context);
        }
        self.tell_of_spectators(context);
        Ok(())
    }

    fn give_up_places_when_due(&mut self, context: &Context<M>) {
        let keeps_places = self.lobby.roster().spectator_places.iter().any(|place| place.peer.is_none());
        // While the players are loading the next game, so may the spectators be.
        if !keeps_places || !self.lobby.is_hosting() || !self.not_back_yet().is_empty() {
            self.places_kept_until = None;
        } else if context.now() >= *self.places_kept_until.get_or_insert(context.now() + PLACE_KEPT) {
            self.lobby.update_rules(|roster| roster.spectator_places.retain(|place| place.peer.is_some()));
        }
    }

    pub(super) fn tell_of_spectators(&mut self, context: &mut Context<M>) {
        let now = context.now();
        self.spectator_notices.update(now, &self.lobby, |notice| context.notify(notice));
    }

    /// The rules for this player to open the room with again.
    pub(super) fn rules(&self) -> RoomRules {
        let mut rules = RoomRules::of(&self.lobby.roster().with_others_cut_off(self.lobby.me()));
        rules.is_open_to_friends = self.is_open_to_friends;
        rules
    }

    pub(super) fn admission_rules(&self) -> AdmissionRules {
        let roster = self.lobby.roster();
        let kept_seats = self.party.iter().flat_map(|party| party.others.iter().zip(party.seats.iter().skip(1)));
        let called = roster.called.and_then(|peer| self.lobby.spectator(peer));
        let for_queue = called.map(|place| (place.key, self.seats_for_queue()));
        AdmissionRules {
            seats: roster.open_seats,
            is_locked: roster.is_locked,
            expected: kept_seats.map(|(person, &seats)| (person.key, seats.into())).chain(for_queue).collect(),
            players: self.lobby.others().map(|member| member.key).collect(),
            spectators: roster.spectators,
            spectator_places: roster.spectator_places.clone(),
            visitors: roster.visitors.clone(),
        }
    }

    /// For a host: tells the network and the host's friends who may come in, and keeps that on disk.
    pub(super) fn publish_admission(&self, context: &mut Context<M>) {
        if !self.lobby.is_hosting() {
            return;
        }
        context.network.send(NetCommand::Admit(self.admission_rules()));
        let roster = self.lobby.roster().with_others_cut_off(self.lobby.me());
        context.unclosed_rooms.keep(&mut context.storage, self.code, RoomRules::of(&roster));
        context.shown_nearby = (self.is_open_to_network && !roster.is_locked).then(|| NearbyRoom {
            code: self.code,
            host: self.lobby.host_name(),
            title: context.game_info.title.clone(),
        });
        let shown = self.own_invite.as_ref().filter(|_| !roster.is_locked).map(|invite| ShownRoom {
            title: context.game_info.title.clone(),
            invite: invite.to_string(),
            is_open_to_friends: self.is_open_to_friends,
            removed: roster.visitors.removed,
        });
        context.friends.show_room(shown);
    }

    /// For a host who has closed the room, or whose room another now hosts: its code is free for a new room.
    pub(super) fn forget_rules(&self, context: &mut Context<M>) {
        if self.lobby.is_hosting() {
            context.unclosed_rooms.forget(&mut context.storage, self.code);
        }
    }
}
