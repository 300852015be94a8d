//! One computer's side of a match. It has no I/O, clock, thread or randomness: time and packets are arguments.
//!
//! Each frame: [`Session::handle`] what has arrived, [`Session::begin_frame`], send what [`Session::poll_transmit`]
//! gives, [`Session::run_frame`], then take the events and send the rest.

mod chunks;
mod clock;
mod delay;
mod election;
mod electorate;
mod event;
mod exchange;
mod game;
mod guest;
mod hashes;
mod holds;
mod host;
mod input_log;
mod known_links;
mod link;
mod match_state;
mod next_game;
mod pace;
mod pauses;
mod peer_state;
mod playing_on;
mod presses;
mod quality;
mod queries;
mod reunions;
mod seating;
mod slow_computers;
mod slowness;
mod spectator;
mod spectator_feed;
mod timeline;
mod timeouts;
mod tuning;

use std::time::Duration;

use web_time::Instant;

pub use self::timeouts::SEARCH_AFTER;
#[cfg(feature = "transport")]
pub(crate) use self::timeouts::{MEASURING, REPLACED_AFTER};
use self::{
    event::Violation,
    guest::{Guest, Stage},
    host::Host,
    match_state::MatchState,
    spectator::Spectator,
    timeouts::SEAT_KEPT,
};
pub use self::{
    event::{Arrival, Config, Culprit, Desync, Event, Gauges, HoldReason, Place, Step, Transmit},
    game::{Game, Input, KEPT_STATES, Played, Visibility},
    known_links::Links,
    pace::FramePace,
    pauses::PAUSE_OVER_AFTER,
};
pub(crate) use self::{
    pauses::Pauses,
    timeouts::{PAUSE_RESPECTED, PAUSED_AFTER},
};
use crate::{
    Epoch, Frame, FrameCost, Pad, Peer, SEATS, Seats, Wiring,
    wire::{Change, CloseReason, Control, Datagram, Packet, Sync},
};

/// The least time between datagrams while the game is held. A frontend with no speed limit runs thousands of held
/// frames a second, and a datagram for each would be a flood.
const REPEAT_AFTER: Duration = Duration::from_millis(4);
/// How often [`Session::gauges`] is brought up to date.
const GAUGES_EVERY: Duration = Duration::from_millis(250);
/// How much of the past the gauges cover.
const GAUGES_SPAN: Duration = Duration::from_secs(5);

enum Role {
    Host(Host),
    Guest(Guest),
    Spectator(Spectator),
}

/// A match, from this computer's first link in a room until it has none left.
pub struct Session {
    role: Role,
    match_state: MatchState,
    /// When [`Self::begin_frame`] was last called.
    last_began: Instant,
    /// When input was last sent.
    last_sent: Instant,
    gauges_due: Instant,
    /// The delay in the last [`Event::Delay`].
    announced_delay: u8,
}

impl Session {
    /// For a host who is about to [`Self::add_peer`]. The game's state is that of frame 0.
    pub fn host(now: Instant, place: Place, config: Config) -> Self {
        let mut match_state = MatchState::new(now, place, place.peer, config);
        match_state.start_alone_at(Frame(0), config.wiring);
        Self::new(now, Role::Host(Host::new(now)), match_state)
    }

    /// For a guest or spectator who has just linked to a host. The game is not played until a state has been imported.
    pub fn join(now: Instant, place: Place, (host, epoch): (Peer, Epoch), config: Config) -> Self {
        let mut session = Self::unseated(now, place, host, epoch, config);
        session.reconnect(host, true);
        session
    }

    fn unseated(now: Instant, place: Place, host: Peer, epoch: Epoch, config: Config) -> Self {
        let mut match_state = MatchState::new(now, place, host, config);
        match_state.add_peer_state(now, host, Some(epoch));
        let role =
            if place.seats.is_empty() { Role::Spectator(Spectator::default()) } else { Role::Guest(Guest::default()) };
        Self::new(now, role, match_state)
    }

    fn new(now: Instant, role: Role, match_state: MatchState) -> Self {
        let announced_delay = match_state.delay();
        Self { role, match_state, last_began: now, last_sent: now, gauges_due: now, announced_delay }
    }

    /// For a host: a newcomer has linked, and gets these free seats. With none, it watches.
    pub fn add_peer(&mut self, now: Instant, peer: Peer, epoch: Epoch, seats: Seats) {
        match &mut self.role {
            Role::Host(host) if seats.is_empty() => host.spectator_feed.add_spectator(peer, epoch),
            Role::Host(host) => {
                self.match_state.add_peer_state(now, peer, Some(epoch));
                host.add_guest(now, peer, seats, false);
            }
            Role::Guest(_) | Role::Spectator(_) => {}
        }
    }

    /// That computer has gone for good. If it was the host, the guests choose the next.
    pub fn remove_peer(&mut self, now: Instant, peer: Peer) {
        if let Some(peer_state) = self.match_state.peer_state_mut(peer) {
            peer_state.is_gone = true;
            peer_state.link.close_silently(now);
        }
        if let Role::Host(host) = &mut self.role {
            host.spectator_feed.remove_spectator(peer);
            host.remove_gone_guests(&mut self.match_state, now);
        }
    }

    /// Takes in something that arrived `at` that time, on the link to that computer with this epoch.
    pub fn handle(&mut self, at: Instant, (from, epoch): (Peer, Epoch), arrival: Arrival, game: &mut impl Game) {
        match &mut self.role {
            Role::Host(host) => {
                host.spectator_feed.handle(from, epoch, &arrival);
                // A host whose computer has been asleep may hear from its guest before any frame finds the link lost.
                if self.match_state.peer_state(from).is_some_and(|guest| guest.link.is_overdue(at)) {
                    host.note_lost(from);
                }
            }
            // A link to another guest may come up before the host has said that it is seated.
            Role::Guest(_) if matches!(arrival, Arrival::Linked) => {
                self.match_state.add_peer_state(at, from, Some(epoch))
            }
            Role::Guest(_) | Role::Spectator(_) => {}
        }
        if let Err(violation) = self.try_handle(at, from, epoch, arrival, game) {
            self.match_state.report_violation(from, violation);
        }
    }

    fn try_handle(
        &mut self,
        at: Instant,
        from: Peer,
        epoch: Epoch,
        arrival: Arrival,
        game: &mut impl Game,
    ) -> Result<(), Violation> {
        let is_host_link = self.match_state.is_host_link(from);
        let Some(peer_state) = self.match_state.peer_state_mut(from).filter(|peer_state| !peer_state.is_gone) else {
            return Ok(());
        };
        let is_new_link = matches!(arrival, Arrival::Linked);
        let was_lost = match &arrival {
            Arrival::Linked => peer_state.link.replace(at, epoch),
            _ if epoch != peer_state.link.epoch => return Ok(()),
            Arrival::Datagram(packet) if !packet.is_from(epoch) => return Ok(()),
            Arrival::Closed => false,
            _ => peer_state.link.hear(at),
        };
        let mut pause_event = None;
        match arrival {
            Arrival::Closed => peer_state.link.close(),
            Arrival::Pong { round_trip, missed, is_relayed } => {
                peer_state.quality.add(at, round_trip, missed, is_relayed)
            }
            Arrival::Ping { paused, reaches } => {
                if peer_state.link.note_ping(at, paused, reaches) {
                    pause_event = Some(Event::Paused(paused));
                }
            }
            Arrival::Linked | Arrival::Datagram(_) | Arrival::Control(_) => {}
        }
        // A guest hears how the other guests are from the host, not from its own links to them.
        if is_host_link {
            if was_lost {
                self.match_state.events.push_back((from, Event::Reconnected));
            }
            if let Some(event) = pause_event {
                self.match_state.events.push_back((from, event));
            }
        }
        if was_lost || is_new_link {
            self.reconnect(from, is_new_link);
        }
        match arrival {
            Arrival::Control(control) => self.handle_control(at, from, control, game),
            Arrival::Datagram(packet) => self.receive(at, from, &packet),
            Arrival::Linked | Arrival::Closed | Arrival::Ping { .. } | Arrival::Pong { .. } => Ok(()),
        }
    }

    fn handle_control(
        &mut self,
        at: Instant,
        from: Peer,
        control: Control,
        game: &mut impl Game,
    ) -> Result<(), Violation> {
        let match_state = &mut self.match_state;
        let Some(control) = match_state.reassemble(at, from, control)? else { return Ok(()) };
        match &mut self.role {
            Role::Host(host) => host.handle(match_state, at, from, control),
            Role::Guest(guest) => guest.handle(match_state, at, from, control, game),
            Role::Spectator(spectator) => spectator.handle(match_state, at, control, game),
        }
    }

    /// Starts the exchange by which the two ends find out where they stand, on a new link or on one that was lost.
    fn reconnect(&mut self, peer: Peer, is_new_link: bool) {
        match &mut self.role {
            Role::Guest(guest) => guest.send_standing(&mut self.match_state, peer),
            Role::Spectator(spectator) => spectator.send_standing(&mut self.match_state, is_new_link),
            // After a cut in one direction, the guest may have noticed nothing.
            Role::Host(_) if !is_new_link => self.match_state.send(peer, Control::Rollcall),
            Role::Host(host) => host.note_new_link(peer),
        }
    }

    fn receive(&mut self, at: Instant, from: Peer, packet: &Packet) -> Result<(), Violation> {
        let Ok(Datagram::Inputs(inputs)) = Datagram::decode(packet) else { return Err("a malformed datagram".into()) };
        let Some(received) = self.match_state.receive(at, from, &inputs)? else { return Ok(()) };
        match &mut self.role {
            Role::Host(host) => host.note_input(from, &received),
            Role::Guest(guest) => guest.note_input(&mut self.match_state, from, &received),
            Role::Spectator(_) => {}
        }
        Ok(())
    }

    /// Logs this computer's pads, the first for its lowest seat, and queues them to be sent.
    pub fn begin_frame(&mut self, now: Instant, pads: [Pad; SEATS]) {
        let gap = now.saturating_duration_since(self.last_began);
        self.last_began = now;
        self.match_state.pace.note_frame(now);
        if gap >= PAUSED_AFTER {
            self.match_state.holds.excuse(now);
            self.match_state.reset_clock_sync(now);
        }
        if now >= self.gauges_due {
            for peer_state in &mut self.match_state.peer_states {
                peer_state.pings = peer_state.quality.over(GAUGES_SPAN, now);
            }
            self.gauges_due = now + GAUGES_EVERY;
        }
        self.update_links(now);
        if self.is_playing() && !self.is_stranded() && !matches!(self.role, Role::Spectator(_)) {
            self.match_state.press(now, pads);
            self.send_input(now);
        }
    }

    fn send_input(&mut self, now: Instant) {
        let match_state = &mut self.match_state;
        if match_state.holds.in_a_row > 0 && now.saturating_duration_since(self.last_sent) < REPEAT_AFTER {
            return;
        }
        self.last_sent = now;
        match &self.role {
            Role::Host(host) => match_state.send_input(|match_state, guest| host.confirm_limit(match_state, guest)),
            Role::Guest(guest) => {
                match_state.send_input(|match_state, to| {
                    (guest.reports_confirmed && to == match_state.host).then_some(match_state.timeline.confirmed)
                });
            }
            Role::Spectator(_) => {}
        }
    }

    /// Reports the links that have been lost, ends those that have been lost for too long, and forgets who is gone.
    fn update_links(&mut self, now: Instant) {
        // An ending would cost a guest who plays on its game, so it never times out.
        let can_time_out = !self.is_playing_on();
        let match_state = &mut self.match_state;
        for index in 0..match_state.peer_states.len() {
            let peer = match_state.peer_states[index].peer;
            let is_host_link = match_state.is_host_link(peer);
            let peer_state = &mut match_state.peer_states[index];
            let is_newly_lost = peer_state.link.expire(now);
            if !is_host_link {
                continue;
            }
            if is_newly_lost {
                match_state.events.push_back((peer, Event::Lost));
                if let Role::Host(host) = &mut self.role {
                    host.note_lost(peer);
                }
            }
            if can_time_out && peer_state.link.lost_for(now) >= Some(SEAT_KEPT) && !peer_state.is_timed_out {
                peer_state.is_timed_out = true;
                peer_state.is_gone = true;
                let ended = Event::Ended { reason: CloseReason::TimedOut, detail: String::new() };
                match_state.events.push_back((peer, ended));
            }
        }
        match &mut self.role {
            Role::Host(host) => host.remove_gone_guests(match_state, now),
            Role::Guest(_) | Role::Spectator(_) => match_state.peer_states.retain(|peer_state| {
                let has_link = !peer_state.is_gone && peer_state.link.epoch != Epoch::default();
                has_link || peer_state.peer == match_state.host || match_state.seating.has(peer_state.peer)
            }),
        }
    }

    /// Corrects what was predicted wrongly, then advances the game by a frame or holds it.
    pub fn run_frame(&mut self, now: Instant, game: &mut impl Game) -> Step {
        self.match_state.send_chunks(now);
        if self.match_state.peer_states.iter().any(|peer_state| peer_state.link.is_transferring()) {
            // Waiting for a large state says nothing about the link's latency.
            self.match_state.holds.excuse(now);
        }
        if self.is_stranded() {
            return Step::Held(self.absence_of(self.match_state.host, now).unwrap_or(HoldReason::Input));
        }
        match &mut self.role {
            Role::Spectator(spectator) if spectator.has_game => {
                return spectator.run_frame(&mut self.match_state, now, game);
            }
            Role::Guest(guest) if guest.stage != Stage::Unseated => {
                if let Some(host) = guest.update_election(&mut self.match_state, now, game) {
                    self.role = Role::Host(host);
                    return Step::Held(HoldReason::ClockSync);
                }
            }
            Role::Host(host) => host.limit_own_confirmation(&mut self.match_state),
            Role::Guest(_) | Role::Spectator(_) => return Step::AwaitingState,
        }
        let catch_up_to = self.match_state.catch_up_to.min(self.match_state.horizon());
        let resimulated =
            self.match_state.timeline.correct(game) + self.match_state.timeline.catch_up(catch_up_to, game);
        self.confirm(game);
        let step = match self.match_state.reason_to_hold(now) {
            Some(reason) => {
                self.match_state.holds.held(now, reason);
                self.match_state.reset_clock_sync(now);
                Step::Held(reason)
            }
            None => {
                self.advance(now, game);
                Step::Advanced { resimulated: resimulated.min(u8::MAX.into()) as u8 }
            }
        };
        if step != Step::Held(HoldReason::Resimulation) {
            self.match_state.keep_pace(now);
        }
        if let Role::Host(host) = &mut self.role {
            host.update(&mut self.match_state, now, game);
        }
        if self.announced_delay != self.match_state.delay() {
            self.announced_delay = self.match_state.delay();
            self.match_state.reset_clock_sync(now);
            self.match_state.events.push_back((self.match_state.me, Event::Delay(self.announced_delay)));
        }
        step
    }

    fn advance(&mut self, now: Instant, game: &mut impl Game) {
        let match_state = &mut self.match_state;
        for peer_state in &mut match_state.peer_states {
            peer_state.clock.played(match_state.timeline.frame, now);
        }
        match_state.timeline.advance(game);
        // Rollback holds only when input is half a second late, which is a cut and no reason for a longer delay.
        if match_state.holds.advanced(now) && match_state.config.sync == Sync::Lockstep {
            let delay = match_state.agreed_delay.now;
            match &mut self.role {
                Role::Host(host) => host.input_was_late(match_state, now, delay),
                Role::Guest(_) | Role::Spectator(_) => match_state.send(match_state.host, Control::Late { delay }),
            }
        }
        if match_state.holds.blames_link(now, match_state.slowness.is_anyone_slow(now)) {
            match_state.events.push_back((match_state.awaited, Event::Slowed(Culprit::Link)));
        }
        self.confirm(game);
    }

    /// Confirms every frame that it can. A seated guest sends the host each hash on the way.
    fn confirm(&mut self, game: &impl Game) {
        while let Some((frame, hash)) = self.match_state.confirm_to_next_hash(game) {
            if matches!(&self.role, Role::Guest(guest) if guest.stage == Stage::Seated) {
                let state_generation = guest::state_generation(&self.match_state);
                self.match_state.send(self.match_state.host, Control::Hash { state_generation, frame, hash });
            }
        }
    }

    /// The next thing to send.
    pub fn poll_transmit(&mut self) -> Option<Transmit> {
        self.match_state.transmits.pop_front()
    }

    /// The next thing that happened, and the computer that it is about.
    pub fn poll_event(&mut self) -> Option<(Peer, Event)> {
        self.match_state.events.pop_front()
    }

    /// Has every game carry out `command` on one frame. Fails for a guest, for a command longer than
    /// [`crate::wire::MAX_STATE_LEN`], while too many are under way, and soon after other very long ones.
    #[must_use]
    pub fn command(&mut self, command: Vec<u8>) -> bool {
        self.has_room_for_command(command.len()) && self.decide(Change::Command(command))
    }

    /// Whether [`Self::command`] would take one of `len` bytes now.
    pub fn has_room_for_command(&self, len: usize) -> bool {
        let Role::Host(host) = &self.role else { return false };
        let frame = host::next_open_frame(&self.match_state);
        !host.has_too_many_open_decisions(&self.match_state)
            && self.match_state.timeline.has_room_for_command(frame, len)
    }

    /// Has the seats play other pads from one frame on. It fails as a command does.
    #[must_use]
    pub fn rewire(&mut self, wiring: Wiring) -> bool {
        self.decide(Change::Rewire(wiring))
    }

    fn decide(&mut self, change: Change) -> bool {
        match &mut self.role {
            Role::Host(host) => host.decide(&mut self.match_state, self.last_began, change),
            Role::Guest(_) | Role::Spectator(_) => false,
        }
    }

    /// Ends the match for a host, whose game goes on: what was predicted is resimulated with the guests' pads at rest,
    /// and waiting commands are carried out, unless they are further past the last confirmed frame than states are kept.
    pub fn close(mut self, game: &mut impl Game) {
        self.match_state.unseat_all_others();
        let timeline = &mut self.match_state.timeline;
        timeline.correct(game);
        timeline.catch_up(timeline.first_frame_after_changes(), game);
    }

    /// Changes [`Config::delay`].
    pub fn set_delay(&mut self, delay: Option<u8>) {
        self.match_state.config.delay = delay;
    }

    /// Changes [`Config::frame_period`] and [`Config::frame_cost`], as when a guest learns the host's region or a
    /// slower computer joins.
    pub fn set_timing(&mut self, period: Duration, cost: FrameCost) {
        self.match_state.config.frame_period = period;
        self.match_state.config.frame_cost = cost;
        for peer_state in &mut self.match_state.peer_states {
            peer_state.clock.period = period;
        }
    }
}
