//! One machine's side of a match. It has no I/O, clock, thread or randomness: time and packets are arguments.
//!
//! Each frame: [`Session::handle`] what has arrived, [`Session::begin_frame`], send what [`Session::poll_transmit`]
//! gives, [`Session::run_frame`], then take the events and send the rest.

mod chunks;
mod clock;
mod delay;
mod election;
mod event;
mod exchange;
mod game;
mod guest;
mod hashes;
mod holds;
mod host;
mod input_log;
mod link;
mod match_state;
mod peer_state;
mod playing_on;
mod presses;
mod quality;
mod queries;
mod seating;
mod spectator;
mod spectator_feed;
mod timeline;
mod tuning;

use std::time::Duration;

use web_time::Instant;

use self::{
    event::Violation,
    guest::{Guest, Stage},
    host::Host,
    match_state::MatchState,
    spectator::Spectator,
};
pub use self::{
    event::{Arrival, Config, Culprit, Desync, Event, Gauges, HoldReason, Place, Step, Transmit},
    game::{Game, Input, KEPT_STATES, Played, Visibility},
};
use crate::{
    Epoch, Frame, FrameCost, Pad, Peer, SEATS, Seats, Wiring,
    wire::{Change, CloseReason, Control, Datagram, Packet},
};

/// How long a missing player's seat is kept.
const SEAT_KEPT: Duration = Duration::from_secs(120);
/// How long a guest may be paused before the host may play on.
const PAUSE_RESPECTED: Duration = Duration::from_secs(10);
/// A frontend that runs no frame for this long is paused.
pub(crate) const PAUSED_AFTER: Duration = Duration::from_millis(100);
/// How long a host must be silent to be replaced.
pub(crate) const REPLACED_AFTER: Duration = Duration::from_secs(10);
/// Lockstep's delay must be right from the start, so it waits for this much of pings. Rollback waits at most this long.
pub(crate) const MEASURING: Duration = Duration::from_secs(3);
/// A frontend with no speed limit runs thousands of held frames a second, and a datagram for each would be a flood.
const REPEAT_AFTER: Duration = Duration::from_millis(4);
const GAUGES_EVERY: Duration = Duration::from_millis(250);
const GAUGES_SPAN: Duration = Duration::from_secs(5);

enum Role {
    Host(Host),
    Guest(Guest),
    Spectator(Spectator),
}

/// A match, from this machine's first link in a room until it has none left.
pub struct Session {
    role: Role,
    match_state: MatchState,
    last_began: Instant,
    last_sent: Instant,
    /// The mean time between frames here, in seconds.
    pace: f32,
    gauges_due: Instant,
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
    pub fn join(now: Instant, place: Place, link: (Peer, Epoch), config: Config, game: &impl Game) -> Self {
        let mut session = Self::unseated(now, place, link, config);
        session.reconnect(link.0, true, game);
        session
    }

    fn unseated(now: Instant, place: Place, (host, epoch): (Peer, Epoch), config: Config) -> Self {
        let mut match_state = MatchState::new(now, place, host, config);
        match_state.add_peer_state(now, host, Some(epoch));
        let role =
            if place.seats.is_empty() { Role::Spectator(Spectator::default()) } else { Role::Guest(Guest::default()) };
        Self::new(now, role, match_state)
    }

    fn new(now: Instant, role: Role, match_state: MatchState) -> Self {
        let (pace, announced_delay) = (match_state.config.frame_period.as_secs_f32(), match_state.delay());
        Self { role, match_state, last_began: now, last_sent: now, pace, gauges_due: now, announced_delay }
    }

    /// For a host: a newcomer has linked, and gets these free seats. With none, it watches.
    pub fn add_peer(&mut self, now: Instant, peer: Peer, epoch: Epoch, seats: Seats) {
        match &mut self.role {
            Role::Host(host) if seats.is_empty() => host.spectator_feed.add_spectator(peer, epoch),
            Role::Host(host) => {
                self.match_state.add_peer_state(now, peer, Some(epoch));
                host.admit(now, peer, seats, false);
            }
            _ => {}
        }
    }

    /// That machine has gone for good. If it was the host, the guests choose the next.
    pub fn remove_peer(&mut self, now: Instant, peer: Peer) {
        if let Some(peer_state) = self.match_state.peer_state_mut(peer) {
            peer_state.is_gone = true;
            peer_state.link.give_up(now);
        }
        if let Role::Host(host) = &mut self.role {
            host.spectator_feed.remove_spectator(peer);
            host.sweep(&mut self.match_state, now);
        }
    }

    /// Takes in something that arrived `at` that time, on the link to that machine with this epoch.
    pub fn handle(&mut self, at: Instant, (from, epoch): (Peer, Epoch), arrival: Arrival, game: &mut impl Game) {
        match (&mut self.role, &arrival) {
            (Role::Host(host), _) => {
                host.spectator_feed.handle(from, epoch, &arrival);
                // A host that has slept may hear from its guest before any frame finds the link lost.
                if self.match_state.peer_state(from).is_some_and(|guest| guest.link.is_overdue(at)) {
                    host.note_lost(from);
                }
            }
            (Role::Guest(_), Arrival::Linked) => self.match_state.add_peer_state(at, from, Some(epoch)),
            _ => {}
        }
        if let Err(violation) = self.try_handle((at, from), epoch, arrival, game) {
            self.match_state.report_violation(from, violation);
        }
    }

    fn try_handle(
        &mut self,
        (at, from): (Instant, Peer),
        epoch: Epoch,
        arrival: Arrival,
        game: &mut impl Game,
    ) -> Result<(), Violation> {
        let is_host_link = self.match_state.is_host_link(from);
        let Some(peer_state) = self.match_state.peer_state_mut(from).filter(|peer_state| !peer_state.is_gone) else {
            return Ok(());
        };
        let is_new_link = matches!(arrival, Arrival::Linked);
        let regained = match &arrival {
            Arrival::Linked => peer_state.link.replace(at, epoch),
            _ if epoch != peer_state.link.epoch => return Ok(()),
            Arrival::Datagram(packet) if !packet.is_from(epoch) => return Ok(()),
            Arrival::Closed => false,
            _ => peer_state.link.hear(at),
        };
        let mut paused = None;
        match arrival {
            Arrival::Closed => peer_state.link.close(),
            Arrival::Pong { round_trip, missed } => peer_state.quality.add(at, round_trip, missed),
            Arrival::Ping { paused: now } => paused = peer_state.link.set_paused(at, now).then_some(Event::Paused(now)),
            _ => {}
        }
        let events = regained.then_some(Event::Reconnected).into_iter().chain(paused);
        self.match_state.events.extend(events.filter(|_| is_host_link).map(|event| (from, event)));
        if regained || is_new_link {
            self.reconnect(from, is_new_link, game);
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
            Role::Host(host) => host.handle(match_state, (at, from), control, game),
            Role::Guest(guest) => guest.handle(match_state, (at, from), control, game),
            Role::Spectator(spectator) => spectator.handle(match_state, at, control, game),
        }
    }

    fn reconnect(&mut self, peer: Peer, is_new_link: bool, game: &impl Game) {
        match &mut self.role {
            Role::Guest(guest) => guest.present(&mut self.match_state, peer, game),
            Role::Spectator(spectator) => spectator.present(&mut self.match_state, is_new_link),
            // After a cut in one direction, the guest may have noticed nothing.
            Role::Host(_) if !is_new_link => self.match_state.send(peer, Control::Rollcall),
            Role::Host(_) => {}
        }
    }

    fn receive(&mut self, at: Instant, from: Peer, packet: &Packet) -> Result<(), Violation> {
        let Ok(Datagram::Inputs(inputs)) = Datagram::decode(packet) else { return Err("a malformed datagram".into()) };
        match (self.match_state.receive(at, from, &inputs)?, &mut self.role) {
            (Some(received), Role::Host(host)) => host.note_input(from, &received),
            (Some(received), Role::Guest(guest)) => guest.note_input(&mut self.match_state, from, &received),
            _ => {}
        }
        Ok(())
    }

    /// Logs this machine's pads, the first for its lowest seat, and queues them to be sent.
    pub fn begin_frame(&mut self, now: Instant, pads: [Pad; SEATS]) {
        let gap = now.saturating_duration_since(std::mem::replace(&mut self.last_began, now));
        if gap >= PAUSED_AFTER {
            self.match_state.holds.excuse(now);
            self.match_state.reset_clock_sync(now);
        } else {
            self.pace += (gap.as_secs_f32() - self.pace) / 64.0;
        }
        if now >= self.gauges_due {
            self.match_state
                .peer_states
                .iter_mut()
                .for_each(|peer_state| peer_state.pings = peer_state.quality.over(GAUGES_SPAN, now));
            self.gauges_due = now + GAUGES_EVERY;
        }
        self.watch_links(now);
        if self.is_playing() && !matches!(self.role, Role::Spectator(_)) {
            self.match_state.press(pads);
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

    fn watch_links(&mut self, now: Instant) {
        // A guest who plays on would lose its game by an ending, so it goes on for as long as it likes.
        let (is_alone, match_state) = (self.is_playing_on(), &mut self.match_state);
        for at in 0..match_state.peer_states.len() {
            let peer_state = &mut match_state.peer_states[at];
            let (peer, is_news, missing) =
                (peer_state.peer, peer_state.link.expire(now), peer_state.link.lost_for(now));
            if !match_state.is_host_link(peer) {
                continue;
            }
            if is_news {
                match_state.events.push_back((peer, Event::Lost));
                if let Role::Host(host) = &mut self.role {
                    host.note_lost(peer);
                }
            }
            if !is_alone
                && missing >= Some(SEAT_KEPT)
                && !std::mem::replace(&mut match_state.peer_states[at].is_timed_out, true)
            {
                match_state.peer_states[at].is_gone = true;
                match_state
                    .events
                    .push_back((peer, Event::Ended { reason: CloseReason::TimedOut, detail: String::new() }));
            }
        }
        match &mut self.role {
            Role::Host(host) => host.sweep(match_state, now),
            _ => match_state.peer_states.retain(|peer_state| {
                let has_use = !peer_state.is_gone && peer_state.link.epoch != Epoch::default();
                has_use || peer_state.peer == match_state.host || match_state.seating.has(peer_state.peer)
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
        match &mut self.role {
            Role::Spectator(spectator) if spectator.has_game => {
                return spectator.run_frame(&mut self.match_state, now, game);
            }
            Role::Guest(guest) if guest.stage != Stage::Unseated => {
                if let Some(host) = guest.elect(&mut self.match_state, now, game) {
                    self.role = Role::Host(host);
                    return Step::Held(HoldReason::ClockSync);
                }
            }
            Role::Host(host) => host.limit_confirmation(&mut self.match_state),
            _ => return Step::Outside,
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
        if let Role::Host(host) = &mut self.role {
            host.update(&mut self.match_state, now, game);
        }
        if std::mem::replace(&mut self.announced_delay, self.match_state.delay()) != self.announced_delay {
            self.match_state.reset_clock_sync(now);
            self.match_state.events.push_back((self.match_state.me, Event::Delay(self.announced_delay)));
        }
        step
    }

    fn advance(&mut self, now: Instant, game: &mut impl Game) {
        let match_state = &mut self.match_state;
        match_state
            .peer_states
            .iter_mut()
            .for_each(|peer_state| peer_state.clock.played(match_state.timeline.frame, now));
        match_state.timeline.advance(game);
        if match_state.holds.advanced(now) {
            let delay = match_state.agreed_delay.now;
            match &mut self.role {
                Role::Host(host) => host.input_was_late(match_state, now, delay),
                _ => match_state.send(match_state.host, Control::Late { delay }),
            }
        }
        let frames_are_slow =
            match_state.has_other_players() && self.pace > match_state.config.frame_period.as_secs_f32() * 1.05;
        match_state.events.extend(
            match_state.holds.blame(now, frames_are_slow).map(|culprit| (match_state.awaited, Event::Slowed(culprit))),
        );
        self.confirm(game);
    }

    fn confirm(&mut self, game: &impl Game) {
        while let Some((frame, hash)) = self.match_state.confirm_to_next_hash(game) {
            if matches!(&self.role, Role::Guest(guest) if guest.stage == Stage::Seated) {
                self.match_state.send(
                    self.match_state.host,
                    Control::Hash { state_generation: guest::state_generation(&self.match_state), frame, hash },
                );
            }
        }
    }

    /// The next thing to send.
    pub fn poll_transmit(&mut self) -> Option<Transmit> {
        self.match_state.transmits.pop_front()
    }

    /// The next thing that happened, and the machine that it is about.
    pub fn poll_event(&mut self) -> Option<(Peer, Event)> {
        self.match_state.events.pop_front()
    }

    /// Has every game carry out `command` on one frame. Fails for a guest, for a command longer than
    /// [`crate::wire::MAX_STATE_LEN`], while too many are under way, and soon after other very long ones.
    #[must_use]
    pub fn command(&mut self, command: Vec<u8>) -> bool {
        let frame = host::next_open_frame(&self.match_state);
        self.match_state.timeline.has_room_for_command(frame, command.len()) && self.decide(Change::Command(command))
    }

    /// Has the seats play other pads from one frame on. It fails as a command does.
    #[must_use]
    pub fn rewire(&mut self, wiring: Wiring) -> bool {
        self.decide(Change::Rewire(wiring))
    }

    fn decide(&mut self, change: Change) -> bool {
        match &mut self.role {
            Role::Host(host) => host.decide(&mut self.match_state, self.last_began, change),
            _ => false,
        }
    }

    /// Ends the match for a host, whose game goes on: what was predicted is replayed with the guests' pads at rest,
    /// and any command that is waiting is carried out.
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
    /// slower machine joins.
    pub fn set_timing(&mut self, period: Duration, cost: FrameCost) {
        (self.match_state.config.frame_period, self.match_state.config.frame_cost) = (period, cost);
        self.match_state.peer_states.iter_mut().for_each(|peer_state| peer_state.clock.period = period);
    }
}
