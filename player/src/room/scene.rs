//! A room as the room screen shows it.

use contra_machine::Machine;
use contra_netplay::{
    Name, SEATS, Seat, Seats,
    room::{Invite, Role, Route},
    wire::Member,
};

use super::{
    games::library_game,
    state::{Phase, Room},
};
use crate::{
    context::Context,
    notice::list_of_names,
    ui::{Connection, Fitness, Proposal, RoomScene, Rotation, SeatRow},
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
            rotation: self.rotation(),
            proposal: self.proposal(),
            lacked_game: context.games.lacked().map(|game| game.title.clone()),
            has_match: self.match_on_screen().is_some_and(|current| !current.session.is_playing_on()),
            paused_by: roster.pause.as_ref().map(|pause| pause.by.clone()),
            wiring: roster.wiring,
            watching: roster.watching().map(|(peer, place)| (peer, place.shown_name())).collect(),
            spectators: roster.spectators,
            status: self.status(context),
            advice: match context.invite_file.name().filter(|_| has_invite_to_send) {
                Some(name) => format!("or send them contra/{name} from your save folder"),
                None => String::new(),
            },
            lines: lobby.chat().map(|said| format!("{}: {}", said.name, said.line)).collect(),
            is_locked: roster.is_locked,
            is_open_to_friends: self.is_open_to_friends,
            is_open_to_network: self.may_open_to_network().then_some(self.is_open_to_network),
            is_ready: lobby.is_ready_here(),
            is_offered_seat: self.round_offered.is_some()
                || current.is_some_and(|current| current.session.is_offered_seat(now)),
            may_play_on: current.is_some_and(|current| current.session.may_play_on(now)),
            offered_game: self.guest_with_offered_game(context).map(Member::shown_name),
            may_take_over: current.is_some_and(|current| current.may_take_over(lobby, now)),
            may_start: lobby.all_are_ready(),
            expected: expected_guests.iter().map(|guest| (guest.key, guest.name.clone())).collect(),
        }
    }

    fn rotation(&self) -> Rotation {
        let (lobby, roster) = (&self.lobby, self.lobby.roster());
        let is_sitting_out = self.is_sitting_out();
        let has_pad = lobby.own_seats().first().is_some_and(|seat| usize::from(roster.wiring.0[seat.index()]) < SEATS);
        Rotation {
            is_sitting_out,
            wants_seat: is_sitting_out && lobby.wants_seat(),
            may_sit: self.role() != Role::Spectator
                || lobby.spectator(lobby.me()).is_some_and(|place| lobby.may_sit(place)),
            is_seat_free: match self.role() {
                Role::Host => lobby.has_seat_for_host(Seats::NONE),
                Role::Guest | Role::Spectator => !lobby.free_seats().is_empty(),
            },
            pad_would_go_to: self
                .pad_would_go_to()
                .filter(|_| has_pad || lobby.next_up().is_some())
                .and_then(|peer| lobby.name_of_anyone(peer)),
            queue: lobby.queue().into_iter().map(|waiting| waiting.name).collect(),
            may_add_seat: roster.open_seats != Seats::ALL,
            may_remove_seat: roster.seats > 2 && (!lobby.free_seats().is_empty() || !roster.spectators.are_shut_out),
        }
    }

    fn proposal(&self) -> Option<Proposal> {
        let lobby = &self.lobby;
        let others = lobby.everyone_else().filter(|&peer| peer != lobby.host());
        let answers = others.filter_map(|peer| Some((lobby.name_of_anyone(peer)?, lobby.has_proposed_game(peer))));
        Some(Proposal { game: library_game(lobby.roster().proposed.as_ref()?), answers: answers.collect() })
    }

    /// A guest who came by the code alone can pass on no more than that.
    fn invite_to_pass_on(&self) -> Option<Invite> {
        if self.lobby.is_hosting() {
            return self.own_invite.clone();
        }
        Some(self.invite_received.clone().unwrap_or(Invite { code: self.code, route: Route::default() }))
    }

    /// What the room is waiting for, if anything.
    fn status(&self, context: &Context<M>) -> String {
        if let Some(seconds) = self.lobby.roster().countdown {
            return format!("Starting in {seconds}");
        }
        if let Some(game) = context.games.lacked() {
            return format!("You don't have {}", game.title);
        }
        let expected: Vec<&Name> = self.not_back_yet().iter().map(|guest| &guest.name).collect();
        match &self.phase {
            Phase::Opening => "Opening the room...".into(),
            Phase::Searching { status, .. } => format!("{status}..."),
            _ if !self.lobby.is_hosting() => String::new(),
            _ if !expected.is_empty() => format!("A seat is kept for {}", list_of_names(&expected)),
            _ if self.lobby.is_empty() => "Read this code to a friend".into(),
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
            is_sitting_out: self.lobby.seats_sitting_out().contains(seat),
            lacks_game: self.lobby.has_rooms_game(member.peer) == Some(false),
        })
    }
}
