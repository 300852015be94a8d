//! The end of a match, and the one way out of a room.

use contra_machine::Machine;
use contra_netplay::{
    Seats,
    room::{NetCommand, Refusal, Role},
    wire::CloseReason,
};

use super::{
    exit::Exit,
    state::{Phase, Room},
};
use crate::{
    context::Context,
    notice::{Ending, Notice},
    room_target::RoomTarget,
    storage::{Party, Person, RoomRules},
};

/// What follows from leaving a room.
#[derive(Default)]
pub(crate) struct AfterLeaving {
    pub(crate) next_room: Option<RoomTarget>,
    /// Why the room ended, if that was not the player's choice.
    pub(crate) close_reason: Option<Notice>,
    /// The room, if it had no seat for this player.
    pub(crate) full_room: Option<RoomTarget>,
}

impl<M: Machine> Room<M> {
    /// Tells the player and the others, and goes back to the player's own game.
    pub(crate) fn leave(mut self, context: &mut Context<M>, exit: Exit) -> AfterLeaving {
        let role = self.role();
        let mut after = AfterLeaving::default();
        match exit {
            Exit::Chosen => {
                if self.match_on_screen().is_some() {
                    context.notify(Notice::YouLeft { role, other_players: self.lobby.others().count() });
                }
                self.forget_rules(context);
                self.close(context, CloseReason::Left);
            }
            Exit::Unloading => {
                // A host whose party is not back yet may only have loaded the wrong game.
                if self.not_back_yet().is_empty() {
                    self.forget_rules(context);
                }
                self.close(context, CloseReason::Left);
            }
            Exit::UnloadingToComeBack => {
                let game = context.games.lacked().map(|game| game.id);
                context.keep_party(Party { game, ..self.party_for_next_game() });
                // No seat is kept for someone who has only looked in.
                let keeps_place = role == Role::Host || self.has_had_place;
                self.close(context, if keeps_place { CloseReason::ChangingGame } else { CloseReason::Left });
            }
            Exit::Reopening(target) => {
                self.close_network(context, CloseReason::Left);
                after.next_room = Some(*target);
            }
            Exit::ChangingGame => {
                context.notify(Notice::ChangingGame { role, host: self.lobby.host_name() });
                // A guest looks for the room again at once, to hear what the next game is.
                after.next_room = context.keep_party(self.party_for_next_game()).filter(|_| role != Role::Host);
                self.close(context, CloseReason::ChangingGame);
            }
            Exit::TakingOver => {
                let room_to_reopen = self.target_for_taking_over();
                self.close(context, CloseReason::Left);
                if let Some(last_match) = &mut context.last_match {
                    last_match.room = room_to_reopen;
                }
            }
            Exit::PartedFromHost(ending) => after.close_reason = Some(self.part_from_host(context, ending)),
            Exit::GaveUp(reason) => {
                context.notify((*reason).clone());
                let is_full = matches!(*reason, Notice::Refused { role: Role::Guest, refusal: Refusal::Full, .. });
                after.full_room = is_full.then(|| self.target());
                self.close(context, CloseReason::Left);
                after.close_reason = Some(*reason);
            }
            Exit::Bug => self.close_network(context, CloseReason::Fault),
        }
        after
    }

    /// Returns what the player has been told.
    fn part_from_host(&mut self, context: &mut Context<M>, ending: Ending) -> Notice {
        let host_has_gone =
            matches!(ending, Ending::Theirs(CloseReason::Left) | Ending::Ours(CloseReason::TimedOut, _));
        let room_to_reopen = self.target_for_taking_over().filter(|_| host_has_gone);
        let reason = ending.reason_to_send().unwrap_or(CloseReason::Left);
        let notice = Notice::Ended { role: self.role(), peer: self.lobby.host_name(), ending };
        context.notify(notice.clone());
        self.close(context, reason);
        if let Some(last_match) = context.last_match.as_mut().filter(|_| room_to_reopen.is_some()) {
            last_match.room = room_to_reopen;
            context.notify(Notice::MayPlayOn);
        }
        notice
    }

    fn party_for_next_game(&self) -> Party {
        let (lobby, not_back_yet) = (&self.lobby, self.party.clone().unwrap_or_default());
        let others = || lobby.others().filter(|member| lobby.is_hosting() || member.peer == lobby.host());
        let seats = [lobby.own_seats()].into_iter().chain(others().map(|member| member.seats));
        Party {
            room: Some(self.target().to_note()),
            others: others().map(Person::from).chain(not_back_yet.others).collect(),
            seats: seats.map(Seats::bits).chain(not_back_yet.seats.into_iter().skip(1)).collect(),
            wiring: Some(lobby.roster().wiring.0),
            rules: if lobby.is_hosting() { self.rules() } else { RoomRules::default() },
            ..Party::default()
        }
    }

    fn close(&mut self, context: &mut Context<M>, reason: CloseReason) {
        let room_to_reopen = self.target_for_taking_over();
        self.close_network(context, reason);
        self.finish_match(context);
        context.end_takeover(room_to_reopen);
    }

    fn close_network(&mut self, context: &mut Context<M>, reason: CloseReason) {
        context.network.send(NetCommand::Close(reason));
        if self.lobby.is_hosting() && self.lobby.others().count() > 1 && reason == CloseReason::Left {
            // The room lives on under another host.
            context.remember_room(RoomTarget::new(Role::Guest, self.code).to_note());
        }
        self.withdraw_invite(context);
    }

    pub(super) fn withdraw_invite(&mut self, context: &mut Context<M>) {
        if self.own_invite.take().is_some() {
            context.invite_file.remove(&mut context.storage);
        }
        context.shown_nearby = None;
        context.friends.show_room(None);
        context.friends.withdraw_invitations();
    }

    /// Ends the match if there is one, and leaves the room waiting for the next.
    pub(super) fn finish_match(&mut self, context: &mut Context<M>) {
        if self.current_match().is_some() {
            self.drop_match(context);
            self.lobby.change_roster(|roster| roster.pause = None);
            self.told_pause = None;
            self.reset_seats(context);
        }
    }

    /// The same with the seats left as they are.
    pub(super) fn drop_match(&mut self, context: &mut Context<M>) {
        let Phase::InMatch(finished) = std::mem::replace(&mut self.phase, Phase::Waiting) else { return };
        Self::forget_hosted_match(context);
        self.lobby.cancel_countdown();
        finished.finish(context, self.role());
    }

    /// For a player whom the others have left: they have a pad again, unless a party is to find its seats as they were.
    pub(super) fn reset_seats(&mut self, context: &mut Context<M>) {
        if self.party.is_some() {
            return;
        }
        if self.lobby.is_hosting() {
            self.lobby.change_roster(|roster| roster.open_seats = Seats::NONE);
            self.lobby.set_host_sitting_out(false);
        }
        self.rewire(context, self.lobby.wiring_when_alone());
    }
}
