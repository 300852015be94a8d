//! What the player can do within a room, from the room screen.

use contra_machine::Machine;
use contra_netplay::{Line, Name, Peer, Seats, room::NetCommand};
use web_time::Instant;

use super::state::{Phase, Room};
use crate::context::Context;

impl<M: Machine> Room<M> {
    pub(crate) fn rename(&mut self, context: &mut Context<M>, name: Name) {
        context.network.send(NetCommand::Rename(name.clone()));
        self.lobby.rename(name);
        self.publish_admission(context);
    }

    pub(crate) fn toggle_ready(&mut self) {
        self.lobby.toggle_ready();
    }

    pub(crate) fn say(&mut self, context: &mut Context<M>, line: Line) {
        let now = context.now();
        let direct = self.guests_to_tell_directly(now);
        self.lobby.say(now, line, direct, &mut *context.network);
    }

    /// A paused or missing host passes no line on. These are then the seats of the guests who are within reach.
    fn guests_to_tell_directly(&self, now: Instant) -> Seats {
        let Some(session) = self.current_match().map(|current| &current.session) else { return Seats::NONE };
        if session.absence_of(self.lobby.host(), now).is_none() {
            return Seats::NONE;
        }
        let guests = self.lobby.others().filter(|member| member.peer != self.lobby.host());
        guests
            .filter(|guest| session.ping_to(guest.peer).is_some())
            .fold(Seats::NONE, |seats, guest| seats | guest.seats)
    }

    /// Stops waiting for those who are missing or paused.
    pub(crate) fn play_on(&mut self, context: &mut Context<M>) {
        if let Phase::InMatch(current) = &mut self.phase {
            current.play_on(context, &self.lobby);
        }
    }

    pub(crate) fn toggle_mute(&self, context: &mut Context<M>, peer: Peer) {
        if let Some(member) = self.lobby.member(peer)
            && let Some(seat) = member.seats.first()
        {
            context.voice.toggle_mute(seat, member.key);
        }
    }

    /// For a guest who has played on alone.
    pub(crate) fn take_offered_seat(&mut self, context: &Context<M>) {
        if let Phase::InMatch(current) = &mut self.phase {
            self.gives_game_up = current.session.is_playing_on();
            current.session.take_seat(context.now());
        }
    }

    /// For a host.
    pub(crate) fn start_countdown(&mut self, context: &Context<M>) {
        self.lobby.start_countdown(context.now());
    }
}
