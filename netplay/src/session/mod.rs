//! One machine's side of a match. It has no I/O, clock, thread or randomness: time and packets are arguments.
//!
//! Each frame: [`Session::handle`] what has arrived, [`Session::begin_frame`], send what [`Session::poll_transmit`]
//! gives, [`Session::run_frame`], then take the events and send the rest.

mod audit;
mod clock;
mod delay;
mod election;
mod event;
mod exchange;
mod gallery;
mod game;
mod guest;
mod holds;
mod host;
mod link;
mod log;
mod playing_on;
mod quality;
mod queries;
mod remote;
mod seating;
mod side;
mod spectator;
mod timeline;
mod tuning;

use std::time::Duration;

use web_time::Instant;

use self::{
    event::Violation,
    guest::{Guest, Stage},
    host::Host,
    side::Side,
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
    side: Side,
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
        let mut side = Side::new(now, place, place.peer, config);
        side.start_alone_at(Frame(0), config.wiring);
        Self::new(now, Role::Host(Host::new(now)), side)
    }

    /// For a guest or spectator who has just linked to a host. The game is not played until a state has been imported.
    pub fn join(now: Instant, place: Place, link: (Peer, Epoch), config: Config, game: &impl Game) -> Self {
        let mut session = Self::outside(now, place, link, config);
        session.reconnect(link.0, true, game);
        session
    }

    fn outside(now: Instant, place: Place, (host, epoch): (Peer, Epoch), config: Config) -> Self {
        let mut side = Side::new(now, place, host, config);
        side.add_remote(now, host, Some(epoch));
        let role =
            if place.seats.is_empty() { Role::Spectator(Spectator::default()) } else { Role::Guest(Guest::default()) };
        Self::new(now, role, side)
    }

    fn new(now: Instant, role: Role, side: Side) -> Self {
        let (pace, announced_delay) = (side.config.frame_period.as_secs_f32(), side.delay());
        Self { role, side, last_began: now, last_sent: now, pace, gauges_due: now, announced_delay }
    }

    /// For a host: a newcomer has linked, and gets these free seats. With none, it watches.
    pub fn add_peer(&mut self, now: Instant, peer: Peer, epoch: Epoch, seats: Seats) {
        match &mut self.role {
            Role::Host(host) if seats.is_empty() => host.gallery.admit(peer, epoch),
            Role::Host(host) => {
                self.side.add_remote(now, peer, Some(epoch));
                host.admit(now, peer, seats, false);
            }
            _ => {}
        }
    }

    /// That machine has gone for good. If it was the host, the guests choose the next.
    pub fn remove_peer(&mut self, now: Instant, peer: Peer) {
        if let Some(remote) = self.side.remote_mut(peer) {
            remote.is_gone = true;
            remote.link.give_up(now);
        }
        if let Role::Host(host) = &mut self.role {
            host.gallery.release(peer);
            host.sweep(&mut self.side, now);
        }
    }

    /// Takes in something that arrived `at` that time, on the link to that machine with this epoch.
    pub fn handle(&mut self, at: Instant, (from, epoch): (Peer, Epoch), arrival: Arrival, game: &mut impl Game) {
        match (&mut self.role, &arrival) {
            (Role::Host(host), _) => {
                host.gallery.handle(from, epoch, &arrival);
                // A host that has slept may hear from its guest before any frame finds the link lost.
                if self.side.remote(from).is_some_and(|guest| guest.link.is_overdue(at)) {
                    host.note_lost(from);
                }
            }
            (Role::Guest(_), Arrival::Linked) => self.side.add_remote(at, from, Some(epoch)),
            _ => {}
        }
        // Another guest can do no worse than to be silent, since the host passes its input on.
        if let Err(Violation(what)) = self.try_handle((at, from), epoch, arrival, game)
            && self.side.is_paired_with(from)
        {
            self.side.end(from, CloseReason::Violation, what);
        }
    }

    fn try_handle(
        &mut self,
        (at, from): (Instant, Peer),
        epoch: Epoch,
        arrival: Arrival,
        game: &mut impl Game,
    ) -> Result<(), Violation> {
        let is_paired = self.side.is_paired_with(from);
        let Some(remote) = self.side.remote_mut(from).filter(|remote| !remote.is_gone) else { return Ok(()) };
        let is_new_link = matches!(arrival, Arrival::Linked);
        let regained = match &arrival {
            Arrival::Linked => remote.link.replace(at, epoch),
            _ if epoch != remote.link.epoch => return Ok(()),
            Arrival::Datagram(packet) if !packet.is_from(epoch) => return Ok(()),
            Arrival::Closed => false,
            _ => remote.link.hear(at),
        };
        let mut paused = None;
        match arrival {
            Arrival::Closed => remote.link.closed = true,
            Arrival::Pong { round_trip, missed } => remote.quality.add(at, round_trip, missed),
            Arrival::Ping { paused: now } => paused = remote.link.set_paused(at, now).then_some(Event::Paused(now)),
            _ => {}
        }
        let events = regained.then_some(Event::Reconnected).into_iter().chain(paused);
        self.side.events.extend(events.filter(|_| is_paired).map(|event| (from, event)));
        if regained || is_new_link {
            self.reconnect(from, is_new_link, game);
        }
        let side = &mut self.side;
        match (arrival, &mut self.role) {
            (Arrival::Control(control), Role::Host(host)) => host.handle(side, (at, from), control, game),
            (Arrival::Control(control), Role::Guest(guest)) => guest.handle(side, (at, from), control, game),
            (Arrival::Control(control), Role::Spectator(spectator)) => spectator.handle(side, at, control, game),
            (Arrival::Datagram(packet), _) => self.receive(at, from, &packet),
            _ => Ok(()),
        }
    }

    fn reconnect(&mut self, peer: Peer, is_new_link: bool, game: &impl Game) {
        match &mut self.role {
            Role::Guest(guest) => guest.present(&mut self.side, peer, game),
            Role::Spectator(spectator) => spectator.present(&mut self.side, is_new_link),
            // After a cut in one direction, the guest may have noticed nothing.
            Role::Host(_) if !is_new_link => self.side.send(peer, Control::Rollcall),
            Role::Host(_) => {}
        }
    }

    fn receive(&mut self, at: Instant, from: Peer, packet: &Packet) -> Result<(), Violation> {
        let Ok(Datagram::Inputs(inputs)) = Datagram::decode(packet) else { return Err("a malformed datagram".into()) };
        match (self.side.receive(at, from, &inputs)?, &mut self.role) {
            (Some(received), Role::Host(host)) => host.note_input(&self.side, (at, from), &received),
            (Some(received), Role::Guest(guest)) => guest.note_input(&mut self.side, from, &received),
            _ => {}
        }
        Ok(())
    }

    /// Logs this machine's pads, the first for its lowest seat, and queues them to be sent.
    pub fn begin_frame(&mut self, now: Instant, pads: [Pad; SEATS]) {
        let gap = now.saturating_duration_since(std::mem::replace(&mut self.last_began, now));
        if gap >= PAUSED_AFTER {
            self.side.holds.excuse(now);
            self.side.stand_still(now);
        } else {
            self.pace += (gap.as_secs_f32() - self.pace) / 64.0;
        }
        if now >= self.gauges_due {
            self.side.remotes.iter_mut().for_each(|remote| remote.pings = remote.quality.over(GAUGES_SPAN, now));
            self.gauges_due = now + GAUGES_EVERY;
        }
        self.watch_links(now);
        if self.is_playing() && !matches!(self.role, Role::Spectator(_)) {
            self.side.press(pads);
            self.send_input(now);
        }
    }

    fn send_input(&mut self, now: Instant) {
        let side = &mut self.side;
        if side.holds.in_a_row > 0 && now.saturating_duration_since(self.last_sent) < REPEAT_AFTER {
            return;
        }
        self.last_sent = now;
        match &self.role {
            Role::Host(host) => side.send_input(|side, guest| host.vouch(side, guest)),
            Role::Guest(guest) => {
                side.send_input(|side, to| (guest.is_witness && to == side.host).then_some(side.timeline.confirmed));
            }
            Role::Spectator(_) => {}
        }
    }

    fn watch_links(&mut self, now: Instant) {
        // A guest who plays on would lose its game by an ending, so it goes on for as long as it likes.
        let (is_alone, side) = (self.is_playing_on(), &mut self.side);
        for at in 0..side.remotes.len() {
            let remote = &mut side.remotes[at];
            let (peer, is_news, missing) = (remote.peer, remote.link.expire(now), remote.link.lost_for(now));
            if !side.is_paired_with(peer) {
                continue;
            }
            if is_news {
                side.events.push_back((peer, Event::Lost));
                if let Role::Host(host) = &mut self.role {
                    host.note_lost(peer);
                }
            }
            if !is_alone && missing >= Some(SEAT_KEPT) && !std::mem::replace(&mut side.remotes[at].is_timed_out, true) {
                side.remotes[at].is_gone = true;
                side.events.push_back((peer, Event::Ended { reason: CloseReason::TimedOut, detail: String::new() }));
            }
        }
        match &mut self.role {
            Role::Host(host) => host.sweep(side, now),
            _ => side.remotes.retain(|remote| {
                let has_use = !remote.is_gone && remote.link.epoch != Epoch::default();
                has_use || remote.peer == side.host || side.seating.has(remote.peer)
            }),
        }
    }

    /// Corrects what was predicted wrongly, then advances the game by a frame or holds it.
    pub fn run_frame(&mut self, now: Instant, game: &mut impl Game) -> Step {
        match &mut self.role {
            Role::Spectator(spectator) if spectator.has_game => return spectator.run_frame(&mut self.side, now, game),
            Role::Guest(guest) if guest.stage != Stage::Outside => {
                if let Some(host) = guest.elect(&mut self.side, now, game) {
                    self.role = Role::Host(host);
                    return Step::Held(HoldReason::ClockSync);
                }
            }
            Role::Host(host) => host.limit_confirmation(&mut self.side),
            _ => return Step::Outside,
        }
        let catch_up_to = self.side.catch_up_to.min(self.side.horizon());
        let replayed = self.side.timeline.correct(game) + self.side.timeline.catch_up(catch_up_to, game);
        self.confirm(game);
        let step = match self.side.reason_to_hold(now) {
            Some(reason) => {
                self.side.holds.held(now, reason);
                self.side.stand_still(now);
                Step::Held(reason)
            }
            None => {
                self.advance(now, game);
                Step::Advanced { resimulated: replayed.min(u8::MAX.into()) as u8 }
            }
        };
        if let Role::Host(host) = &mut self.role {
            host.tend(&mut self.side, now, game);
        }
        if std::mem::replace(&mut self.announced_delay, self.side.delay()) != self.announced_delay {
            self.side.stand_still(now);
            self.side.events.push_back((self.side.me, Event::Delay(self.announced_delay)));
        }
        step
    }

    fn advance(&mut self, now: Instant, game: &mut impl Game) {
        let side = &mut self.side;
        side.remotes.iter_mut().for_each(|remote| remote.clock.played(side.timeline.frame, now));
        side.timeline.advance(game);
        if side.holds.advanced(now) {
            let delay = side.agreed_delay.now;
            match &mut self.role {
                Role::Host(host) => host.input_was_late(side, now, delay),
                _ => side.send(side.host, Control::Late { delay }),
            }
        }
        let frames_are_slow = side.has_company() && self.pace > side.config.frame_period.as_secs_f32() * 1.05;
        side.events
            .extend(side.holds.blame(now, frames_are_slow).map(|culprit| (side.awaited, Event::Slowed(culprit))));
        self.confirm(game);
    }

    fn confirm(&mut self, game: &impl Game) {
        while let Some((frame, hash)) = self.side.confirm_to_next_hash(game) {
            if matches!(&self.role, Role::Guest(guest) if guest.stage == Stage::Seated) {
                self.side.send(self.side.host, Control::Hash { lineage: guest::lineage(&self.side), frame, hash });
            }
        }
    }

    /// The next thing to send.
    pub fn poll_transmit(&mut self) -> Option<Transmit> {
        self.side.transmits.pop_front()
    }

    /// The next thing that happened, and the machine that it is about.
    pub fn poll_event(&mut self) -> Option<(Peer, Event)> {
        self.side.events.pop_front()
    }

    /// Has every game carry out `command` on one frame. Fails for a guest, and while too many are under way.
    #[must_use]
    pub fn command(&mut self, command: Vec<u8>) -> bool {
        self.decide(Change::Command(command))
    }

    /// Has the seats play other pads from one frame on. It fails as a command does.
    #[must_use]
    pub fn rewire(&mut self, wiring: Wiring) -> bool {
        self.decide(Change::Rewire(wiring))
    }

    fn decide(&mut self, change: Change) -> bool {
        match &mut self.role {
            Role::Host(host) => host.decide(&mut self.side, self.last_began, change),
            _ => false,
        }
    }

    /// Ends the match for a host, whose game goes on: what was predicted is replayed with the guests' pads at rest,
    /// and any command that is waiting is carried out.
    pub fn close(mut self, game: &mut impl Game) {
        self.side.part_from_all();
        let timeline = &mut self.side.timeline;
        timeline.correct(game);
        timeline.catch_up(timeline.first_frame_free_of_orders(), game);
    }

    /// Changes [`Config::delay`].
    pub fn set_delay(&mut self, delay: Option<u8>) {
        self.side.config.delay = delay;
    }

    /// Changes [`Config::frame_period`] and [`Config::frame_cost`], as when a guest learns the host's region or a
    /// slower machine joins.
    pub fn set_timing(&mut self, period: Duration, cost: FrameCost) {
        (self.side.config.frame_period, self.side.config.frame_cost) = (period, cost);
        self.side.remotes.iter_mut().for_each(|remote| remote.clock.period = period);
    }
}
