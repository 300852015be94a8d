//! What a room does on every frame.

use std::{fmt, time::Duration};

use contra_machine::{Buttons, Machine};
use contra_netplay::{
    Aim, Pad, SEATS, Seats,
    room::{NetCommand, Role},
    session::{Event, Session},
    wire::{CloseReason, GameInfo},
};
use web_time::Instant;

use super::{
    exit::Exit,
    state::{Phase, Room, size_for},
};
use crate::{
    context::Context,
    notice::{Ending, Notice},
    ui::{Canvas, Question, WayToRoom},
};

/// A search that is left running would otherwise load relays that others pay for, day and night.
const LONGEST_SEARCH: Duration = Duration::from_secs(600);

impl<M: Machine> Room<M> {
    /// Keeps up with the time and with the player's settings.
    pub(crate) fn update(&mut self, context: &mut Context<M>) -> Result<(), Exit> {
        self.update_rules(context)?;
        if let Phase::Searching { since, .. } = self.phase
            && context.now().saturating_duration_since(since) >= LONGEST_SEARCH
        {
            return Err(Exit::gave_up(Notice::StoppedLooking(self.code)));
        }
        if self.current_match().is_some() {
            return Ok(());
        }
        let (before, now, role) = (self.settings, context.settings, self.role());
        if before.routes != now.routes || before.seats_wanted(role) != now.seats_wanted(role) {
            return Err(Exit::Reopening(Box::new(self.target())));
        }
        if before.players != now.players {
            let size = now.players.max(size_for(self.lobby.roster().members.iter().map(|member| member.seats)));
            self.lobby.set_seats(size);
            self.is_taken_over = false;
            self.publish_admission(context);
        }
        self.settings = now;
        Ok(())
    }

    /// Tells the network that a frame has begun, and what frames cost.
    pub(crate) fn begin_frame(&self, context: &mut Context<M>, now: Instant) {
        context.runner.time_a_hidden_frame_if_due();
        context.network.send(NetCommand::FrameBegan(now, context.runner.frame_cost()));
    }

    /// Runs the match's part of a frame. If the game on screen is still the player's own, they run that.
    pub(crate) fn run_frame(
        &mut self,
        context: &mut Context<M>,
        now: Instant,
        held: [Buttons; SEATS],
        light_gun: Option<Aim>,
    ) -> Result<(), Exit> {
        if self.current_match().is_none() {
            return Ok(());
        }
        self.update_trust(context)?;
        self.update_games(context);
        self.reunite(context);
        self.update_pause(context);
        self.update_rotation(context);
        let Phase::InMatch(current) = &mut self.phase else { return Ok(()) };
        if self.lobby.count_down(now, current.all_are_here(now)) {
            current.start_from_power_on(context);
        }
        if current.session.is_playing() && self.lobby.role() != Role::Spectator {
            self.lobby.show_wiring(current.session.wiring());
        }
        self.lobby.update_own_cost(context.runner.frame_cost(), context.runner.machine().info().frame_period);
        current.show_game(context, &mut self.lobby);
        self.lobby.transmit(&mut *context.network);
        current.run_frame(context, &self.lobby, now, held, light_gun);
        self.take_session_events(context)
    }

    fn take_session_events(&mut self, context: &mut Context<M>) -> Result<(), Exit> {
        // Any event may end the match.
        while let Phase::InMatch(current) = &mut self.phase {
            let Some((peer, event)) = current.session.poll_event() else {
                current.report_changes(context, &self.lobby);
                return if current.has_broken_down() { Err(Exit::gave_up(Notice::BrokeDownInMatch)) } else { Ok(()) };
            };
            current.report_event(context, &self.lobby, peer, &event);
            match event {
                // The host has gone, and no election has given the match another.
                Event::Ended { reason: CloseReason::Left, .. } => {
                    let reason = current.host_left_because.unwrap_or(CloseReason::Left);
                    return Err(Exit::PartedFromHost(Ending::Theirs(reason)));
                }
                Event::Ended { reason: CloseReason::TimedOut, .. }
                    if current.host_left_because == Some(CloseReason::Left) =>
                {
                    return Err(Exit::PartedFromHost(Ending::Theirs(CloseReason::Left)));
                }
                Event::Ended { reason, detail } => self.remove_peer(context, peer, Ending::Ours(reason, detail))?,
                Event::NewHost => self.change_host(context, peer),
                Event::GameRequested => current.send_game(context),
                Event::GameArrived(save, state) => self.adopt_game(context, peer, save, &state),
                Event::Seated => self.lobby.note_seated(peer),
                _ => {}
            }
        }
        Ok(())
    }

    /// How many players the console is to have pads for, outside a match. With `None`, it keeps those that it has.
    pub(crate) fn players_to_plug_in(&self, context: &Context<M>) -> Option<u8> {
        match self.role() {
            Role::Host if self.is_taken_over => None,
            Role::Host => Some(self.pads_in_play()),
            Role::Guest | Role::Spectator => Some(context.settings.players),
        }
    }

    /// Keeps a host who has taken a match over on the pads that they had in it, while they are alone there.
    pub(crate) fn pads_when_alone(&self, context: &Context<M>, local_pads: [Pad; SEATS]) -> [Pad; SEATS] {
        let (own_seats, wiring) = (self.lobby.own_seats(), self.lobby.roster().wiring);
        if !self.lobby.is_hosting() || context.own_game.borrowing().is_none() || wiring.takes_turns() {
            return local_pads;
        }
        let mut pads = [Pad::default(); SEATS];
        for (seat, pad) in own_seats.iter().chain((Seats::ALL - own_seats).iter()).zip(local_pads) {
            pads[usize::from(wiring.0[seat.index()])] = pad;
        }
        pads
    }

    /// What the room waits for the player to answer.
    pub(crate) fn question(&self) -> Option<Question> {
        self.question_of_trust().or_else(|| self.question_of_going_back())
    }

    /// Writes what the player is waiting for, if anything, for the line at the top of the picture.
    pub(crate) fn write_status(&self, own_game: &GameInfo, line: &mut impl fmt::Write) -> fmt::Result {
        let lobby = &self.lobby;
        let session = self.current_match().map(|current| &current.session);
        if let Some(Question::LoadState { name, .. }) = self.question_of_trust() {
            return write!(line, "Load {name}'s game? See the room screen");
        } else if let Some(core) = self.lacked_core(own_game) {
            return write!(line, "You need {core}");
        } else if let Some((peer, percent)) = session.and_then(Session::receiving) {
            return write!(line, "Getting the game from {}: {percent}%", lobby.name_of(peer));
        } else if let Some((peer, percent)) = session.and_then(Session::sending) {
            return write!(line, "Sending the game to {}: {percent}%", lobby.name_of(peer));
        }
        match &self.phase {
            Phase::Opening => write!(line, "Opening the room"),
            Phase::Waiting => write!(line, "Room {}: waiting for a friend", self.code),
            Phase::Searching { status, .. } => line.write_str(status),
            Phase::InMatch(current) if !current.session.is_playing() => write!(line, "Joining {}", lobby.host_name()),
            Phase::InMatch(_) if lobby.wants_seat() && self.is_sitting_out() => {
                line.write_str(if lobby.next_up() == Some(lobby.me()) {
                    "You are next up"
                } else {
                    "You are in the queue"
                })
            }
            Phase::InMatch(_) => Ok(()),
        }
    }

    /// Draws over the game, while the room screen is closed.
    pub(crate) fn draw(&mut self, canvas: &mut Canvas<'_>, now: Instant, shows_overlay: bool, way: WayToRoom) {
        if let Phase::InMatch(current) = &mut self.phase {
            current.draw(canvas, &self.lobby, now, shows_overlay, way);
        }
        if let Some(seconds) = self.lobby.roster().countdown {
            crate::ui::draw_countdown(canvas, seconds);
        }
    }
}
