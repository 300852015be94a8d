//! What a room does with each thing that the network reports.

use contra_machine::Machine;
use contra_netplay::{
    Peer, Seat, Seats,
    room::{LobbyEvent, NetEvent, Refusal, Role, Trouble},
    session::Arrival,
    wire::{self, CloseReason},
};
use web_time::Instant;

use super::{
    exit::Exit,
    state::{Phase, Room},
};
use crate::{
    context::Context,
    notice::{Ending, Notice},
    room_target::RoomTarget,
    storage::HostedMatch,
};

impl<M: Machine> Room<M> {
    pub(crate) fn handle(&mut self, context: &mut Context<M>, event: NetEvent) -> Result<(), Exit> {
        match event {
            NetEvent::Opened => self.note_opened(context),
            NetEvent::Invite(invite) => {
                let line = context.web_player.as_ref().map_or_else(|| invite.to_string(), |site| site.link(&invite));
                context.invite_file.write(&mut context.storage, &line);
                self.own_invite = Some(invite);
                self.publish_admission(context);
            }
            // The host is only taking time to choose a game.
            NetEvent::Trouble(Trouble::NoRoom) if !self.not_back_yet().is_empty() => {}
            NetEvent::Trouble(trouble) => {
                context.notify(Notice::Trouble { role: self.role(), code: self.code, trouble })
            }
            NetEvent::TurnedAway(Refusal::OtherConsole { has_contra_link }) => {
                self.notify_once(context, Notice::TurnedAwayOtherConsole { has_contra_link });
            }
            NetEvent::TurnedAway(refusal) => {
                self.notify_once(context, Notice::TurnedAway { is_theirs_older: refusal == Refusal::TheirsIsOlder });
            }
            NetEvent::NoSeatFor(name) => {
                let may_add_seat = self.lobby.roster().open_seats != Seats::ALL;
                self.notify_once(context, Notice::NoSeatFor { name, may_add_seat });
            }
            NetEvent::PlaceRefused(refusal) => self.take_place_refusal(context, refusal),
            NetEvent::Refused(refusal) => self.take_refusal(context, refusal)?,
            NetEvent::Failed(failure) => return Err(Exit::gave_up(Notice::NetworkFailed(failure))),
            NetEvent::PeerAdded(newcomer) => self.add_peer(context, &newcomer),
            NetEvent::Joined(host, me, seats) => self.join(context, &host, me, seats)?,
            NetEvent::PeerLeft(peer, reason) => self.remove_peer(context, peer, Ending::Theirs(reason))?,
            NetEvent::Violation(peer, what) => {
                self.remove_peer(context, peer, Ending::Ours(CloseReason::Violation, what.into()))?;
            }
            NetEvent::Arrival(at, peer, epoch, arrival) => {
                if matches!(arrival, Arrival::Linked) {
                    self.lobby.send_again();
                }
                self.take_arrival(context, at, (peer, epoch), arrival)?;
            }
            NetEvent::Lobby(peer, message) => self.take_lobby_message(context, peer, message)?,
            NetEvent::Relayed(peer, is_relayed) => self.lobby.set_relayed(peer, is_relayed),
            NetEvent::Throttled(peer) => {
                if self.lobby.set_throttled(peer) {
                    context.notify(Notice::RelayThrottles(self.lobby.name_of(peer)));
                }
            }
            NetEvent::Voice(at, seat, voice) => self.take_voice(context, at, seat, voice),
            NetEvent::VoiceGivesWay => self.notify_once(context, Notice::VoiceGivesWay),
            NetEvent::SetupMessage(_)
            | NetEvent::FriendSeen(..)
            | NetEvent::PresenceFailed(_)
            | NetEvent::RoomsNearby(_) => {
                debug_assert!(false, "the player takes the events that need no room");
            }
        }
        Ok(())
    }

    fn note_opened(&mut self, context: &mut Context<M>) {
        // A guest who has become the host has a match already.
        if self.current_match().is_none() {
            self.phase = Phase::Waiting;
            let seats_kept_for = self.not_back_yet().iter().map(|guest| guest.name.clone()).collect();
            context.notify(Notice::RoomOpened { code: self.code, seats_kept_for });
            if self.lobby.roster().is_locked {
                context.notify(Notice::RoomIsStillLocked);
            }
        }
        self.note_success(context);
    }

    fn take_refusal(&mut self, context: &mut Context<M>, refusal: Refusal) -> Result<(), Exit> {
        if refusal == Refusal::CodeInUse && context.own_game.has_taken_over() && self.current_match().is_none() {
            context.notify(Notice::GoesOnUnderNewCode { earlier: self.code });
            let renamed = RoomTarget { code: context.fresh_code(), code_may_be_in_use: false, ..self.target() };
            return Err(Exit::Reopening(Box::new(renamed)));
        }
        let is_interrupted = |hosted: &HostedMatch| hosted.code == self.code.to_string();
        if refusal == Refusal::CodeInUse && context.interrupted_match.as_ref().is_some_and(is_interrupted) {
            context.notify(Notice::JoiningInterruptedMatch(self.code));
            let as_guest = RoomTarget { is_players_choice: false, ..RoomTarget::new(Role::Guest, self.code) };
            return Err(Exit::Reopening(Box::new(as_guest)));
        }
        context.end_party();
        if refusal == Refusal::CodeInUse {
            context.remember_room(RoomTarget::new(Role::Guest, self.code).to_note());
        }
        if refusal == Refusal::Full {
            context.remember_room(self.target().to_note());
        }
        let notice = Notice::Refused { role: self.role(), code: self.code, refusal };
        if self.current_match().is_some_and(|current| current.session.is_playing_on()) {
            context.notify(Notice::RefusedWhilePlayingOn(Box::new(notice)));
            Ok(())
        } else {
            Err(Exit::gave_up(notice))
        }
    }

    fn take_lobby_message(&mut self, context: &mut Context<M>, from: Peer, message: wire::Lobby) -> Result<(), Exit> {
        if !self.lobby.knows(from) {
            return Ok(());
        }
        let events = match self.lobby.handle(context.now(), from, message, &mut *context.network) {
            Ok(events) => events,
            Err(what) => return self.remove_peer(context, from, Ending::Ours(CloseReason::Violation, what.into())),
        };
        for event in events {
            match event {
                LobbyEvent::Chat(name, line) => context.notify(Notice::ChatLine(name, line)),
                LobbyEvent::Left(name) => context.notify(Notice::PlayerLeft(name)),
                LobbyEvent::SatOut(name) => context.notify(Notice::SatOut(name)),
                LobbyEvent::Request(from, request) => self.grant(context, from, request),
                LobbyEvent::Friendship(from, word) => self.hear_friendship(context, from, word),
                LobbyEvent::Met(member) if self.role() == Role::Guest => self.meet(context, &member),
                LobbyEvent::Met(_) => {}
            }
        }
        self.tell_of_spectators(context);
        Ok(())
    }

    fn take_voice(&self, context: &mut Context<M>, at: Instant, seat: Seat, voice: wire::Voice) {
        let waited = context.now().saturating_duration_since(at);
        if let Some(speaker) = self.lobby.others().find(|member| member.seats.contains(seat))
            && context.voice.accepts(context.settings.voice.policy, speaker.key, waited)
        {
            context.voice.device.receive(seat, voice);
        }
    }
}
