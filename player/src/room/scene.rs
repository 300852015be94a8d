//! A room as the room screen shows it.

use contra_machine::Machine;
use contra_netplay::{
    Name, Seat, Seats,
    room::{Invite, Route},
    wire::Member,
};

use super::state::{Phase, Room};
use crate::{
    context::Context,
    notice::list_of_names,
    ui::{Connection, Fitness, RoomScene, SeatRow},
};

impl<M: Machine> Room<M> {
    pub(crate) fn scene(&self, context: &Context<M>) -> RoomScene {
        let (lobby, roster) = (&self.lobby, self.lobby.roster());
        let (current, now) = (self.current_match(), context.now());
        let expected_guests = if lobby.is_hosting() { self.not_back_yet() } else { &[] };
        let has_invite_to_send = lobby.is_hosting() && self.is_entered() && expected_guests.is_empty();
        RoomScene {
            role: self.role(),
            code: self.code,
            invite: self.invite_to_pass_on(),
            seats: Seats::ALL
                .iter()
                .filter(|_| self.is_entered())
                .filter_map(|seat| self.seat_row(context, seat))
                .collect(),
            size: roster.seats.into(),
            wiring: roster.wiring,
            watching: roster.watching().map(|(peer, place)| (peer, place.shown_name())).collect(),
            spectators: roster.spectators,
            status: self.status(),
            advice: match context.invite_file.name().filter(|_| has_invite_to_send) {
                Some(name) => format!("or send them contra/{name} from your save folder"),
                None => String::new(),
            },
            lines: lobby.chat().map(|said| format!("{}: {}", said.name, said.line)).collect(),
            is_locked: roster.is_locked,
            is_open_to_friends: self.is_open_to_friends,
            is_ready: lobby.is_ready_here(),
            is_offered_seat: current.is_some_and(|current| current.session.is_offered_seat(now)),
            may_play_on: current.is_some_and(|current| current.session.may_play_on(now)),
            offered_game: self.guest_with_offered_game(context).map(Member::shown_name),
            may_take_over: current.is_some_and(|current| current.may_take_over(lobby, now)),
            may_start: lobby.all_are_ready(),
            expected: expected_guests.iter().map(|guest| (guest.key, guest.name.clone())).collect(),
        }
    }

    /// A guest who came by the code alone can pass on no more than that.
    fn invite_to_pass_on(&self) -> Option<Invite> {
        if self.lobby.is_hosting() {
            return self.own_invite.clone();
        }
        Some(self.invite_received.clone().unwrap_or(Invite { code: self.code, route: Route::default() }))
    }

    /// What the room is waiting for, if anything.
    fn status(&self) -> String {
        if let Some(seconds) = self.lobby.roster().countdown {
            return format!("Starting in {seconds}");
        }
        let expected: Vec<&Name> = self.not_back_yet().iter().map(|guest| &guest.name).collect();
        match &self.phase {
            Phase::Opening => "Opening the room...".into(),
            Phase::Searching { banner, .. } => format!("{banner}..."),
            _ if !self.lobby.is_hosting() => String::new(),
            _ if !expected.is_empty() => format!("A seat is kept for {}", list_of_names(&expected)),
            _ if self.lobby.others().next().is_none() => "Read this code to a friend".into(),
            _ => String::new(),
        }
    }

    fn seat_row(&self, context: &Context<M>, seat: Seat) -> Option<SeatRow> {
        let member = self.lobby.roster().members.iter().find(|member| member.seats.contains(seat))?;
        let (connection, frame_cost) = match self.current_match() {
            Some(current) => (current.connection_to(member.peer, &self.lobby, context.now()), member.status.frame_cost),
            None => (Connection::Own, context.runner.frame_cost()),
        };
        Some(SeatRow {
            peer: member.peer,
            seat: seat.index(),
            local_pad: member.seats.iter().position(|own| own == seat)?,
            is_muted: context.voice.is_muted(member.key),
            name: member.shown_name(),
            connection,
            fitness: Fitness::of(frame_cost, context.runner.machine().info().frame_period),
            is_ready: self.lobby.is_ready(&member.status),
        })
    }
}
