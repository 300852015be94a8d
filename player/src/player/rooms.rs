//! Going into rooms and out of them.

use contra_machine::Machine;
use contra_netplay::{
    CodeError,
    room::{Invite, NetCommand, Role},
    wire::{CloseReason, Sync},
};

use super::state::{NextRoom, Player};
use crate::{
    context::Context,
    game_finder::Purpose,
    mode::Mode,
    notice::Notice,
    room::{Exit, Room},
    room_target::RoomTarget,
};

/// What the player has asked for in the edge's own menus.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    /// Hosts, joins or watches the room with the code in the settings. If the player has that role in a match now, it waits
    /// for the match to end.
    Enter(Role),
    /// Leaves any room.
    Leave,
    /// The same, for an edge that can't go online now. A party that waits for the next game is kept.
    StayOffline,
}

impl<M: Machine> Player<M> {
    /// Does what the player has asked for. No [`crate::Event::RoleChanged`] comes of it.
    pub fn request(&mut self, request: Request) {
        let earlier_role = self.role();
        let role = if let Request::Enter(role) = request { Some(role) } else { None };
        match earlier_role {
            Some(_) if request != Request::StayOffline => self.context.end_party(),
            // A player who goes online from the edge's menus has no need of this one.
            None if role.is_some() => self.room_screen.close(),
            _ => {}
        }
        if role != earlier_role {
            self.leave(Exit::Chosen);
        }
        self.next_room = role.map(NextRoom::FromSettings);
        self.role_known_to_edge = role;
    }

    /// Leaves any room, and goes to that one. A host opens it under the invite's code.
    pub fn follow_invite(&mut self, role: Role, invite: Invite) {
        self.go_to(match role {
            Role::Host => RoomTarget::new(role, invite.code),
            Role::Guest | Role::Spectator => RoomTarget::by_invite(role, invite),
        });
    }

    /// Call this before the player is dropped, and then take the last events.
    pub fn unload(&mut self) {
        let is_host_changing_game = self.frames_to_keep_room > 0 && self.role() == Some(Role::Host);
        let comes_back = is_host_changing_game || self.context.games.lacked().is_some();
        self.leave(if comes_back { Exit::UnloadingToComeBack } else { Exit::Unloading });
        self.put_game_away();
        self.context.network.send(NetCommand::Nearby(None));
        self.context.friends.update_presence(&mut *self.context.network, None);
    }

    /// After a panic, nothing that was in progress can be trusted, but the player's save is still whole.
    pub fn recover_from_bug(&mut self) {
        self.undo_half_done_swap();
        self.context.notify(Notice::RecoveredFromBug);
        self.leave(Exit::Bug);
        // The panic may have come halfway out of a room.
        self.context.network.send(NetCommand::Close(CloseReason::Fault));
        self.stop_replay();
        self.context.restart_own_game();
    }

    /// The one way out of a room. It also drops any plan for the next.
    pub(super) fn leave(&mut self, exit: Exit) {
        self.next_room = None;
        match std::mem::replace(&mut self.mode, Mode::Solo) {
            Mode::InRoom(room) => {
                let after = room.leave(&mut self.context, exit);
                self.next_room = after.next_room.map(NextRoom::from);
                self.close_reason = after.close_reason;
                self.full_room = after.full_room;
            }
            no_room => self.mode = no_room,
        }
    }

    /// Lets `work` use the room if there is one, and leaves it if `work` gives a reason to.
    pub(super) fn in_room<T>(
        &mut self,
        work: impl FnOnce(&mut Room<M>, &mut Context<M>) -> Result<T, Exit>,
    ) -> Option<T> {
        let result = work(self.mode.room_mut()?, &mut self.context);
        result.map_err(|exit| self.leave(exit)).ok()
    }

    /// For a choice on the room screen.
    pub(super) fn go_to(&mut self, target: RoomTarget) {
        self.leave(Exit::Chosen);
        self.close_reason = None;
        self.full_room = None;
        self.context.end_party();
        self.next_room = Some(target.into());
    }

    /// The room that the code in the settings stands for. If there is none, the player is told why.
    pub(super) fn target_from_settings(&mut self, role: Role) -> Option<RoomTarget> {
        let code = self.context.settings.code;
        let fits = |invite: &Invite| role != Role::Host && (code == Ok(invite.code) || code == Err(CodeError::Blank));
        match (code, self.given_invite.clone().filter(fits)) {
            (_, Some(invite)) => Some(RoomTarget::by_invite(role, invite)),
            (Ok(code), None) => Some(RoomTarget::new(role, code)),
            (Err(CodeError::Blank), None) if role == Role::Host => {
                Some(RoomTarget { code_may_be_in_use: false, ..RoomTarget::new(role, self.context.fresh_code()) })
            }
            (Err(why), None) => {
                self.context.notify(Notice::BadCode(role, why));
                None
            }
        }
    }

    /// Whether there is a next room, and the machine has passed its determinism test. If it fails, the player is told.
    fn may_enter_next_room(&mut self) -> bool {
        let finding = self.next_room.is_some().then(|| self.context.runner.machine_mut().test_determinism());
        self.context.is_testing_core = matches!(finding, Some(None));
        let core = || self.context.game_info.core.clone();
        match finding.flatten() {
            None => false,
            Some(Ok(Sync::Rollback)) => true,
            Some(Ok(Sync::Lockstep)) => {
                if self.role() == Some(Role::Host) && self.mode.room().is_none() {
                    self.context.notify(Notice::CoreNeedsLockstep(core()));
                }
                true
            }
            Some(Err(why)) => {
                let refusal = Notice::CoreIsUnfit { core: core(), why };
                self.context.notify(refusal.clone());
                self.close_reason = Some(refusal);
                self.next_room = None;
                false
            }
        }
    }

    /// Keeps the room in line with the settings, and enters the next one when it is time.
    pub(super) fn update_room(&mut self) {
        if let Some(room) = self.mode.room().filter(|room| room.current_match().is_some()) {
            // The next room waits for the match to end, unless a change of host has overtaken that plan.
            self.next_room.take_if(|next| next.role() != room.role());
            self.in_room(Room::update);
            return;
        }
        if self.next_room.is_none() {
            self.in_room(Room::update);
        }
        // A host's room opens with the game that they have picked.
        if self.context.games.wanted.as_ref().is_some_and(|wanted| wanted.purpose == Purpose::Chosen) {
            return;
        }
        if !self.may_enter_next_room() {
            return;
        }
        let target = match self.next_room.take() {
            None => return,
            Some(NextRoom::Target(target)) => Some(*target),
            Some(NextRoom::FromSettings(role)) => self.target_from_settings(role),
        };
        let Some(target) = target else {
            // The edge's choice stands, so that completing the code tries again.
            self.role_known_to_edge = None;
            return self.leave(Exit::Chosen);
        };
        self.leave(Exit::Reopening(Box::new(target.clone())));
        self.stop_replay();
        self.untrusted_replay = None;
        self.next_room = None;
        self.mode = Mode::InRoom(Box::new(Room::open(&mut self.context, target)));
    }
}
