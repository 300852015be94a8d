//! One player's side of a match. It has no I/O, clock, thread or randomness: time and packets are arguments.
//!
//! Each frame: [`Session::handle`] what has arrived, [`Session::begin_frame`], send what [`Session::poll_transmit`]
//! gives, [`Session::run_frame`], then take the events and send the rest.

mod audit;
mod clock;
mod delay;
mod event;
mod exchange;
mod game;
mod guest;
mod holds;
mod host;
mod link;
mod log;
mod quality;
mod side;
mod timeline;
mod tuning;

use std::time::{Duration, Instant};

pub use self::{
    audit::HASH_EVERY,
    delay::MAX_DELAY,
    event::{Arrival, Config, Culprit, Desync, Event, Gauges, HoldReason, Step, Transmit},
    game::{Game, Input, KEPT_STATES, Played},
};
use self::{event::Violation, guest::Guest, host::Host, side::Side};
use crate::{
    Epoch, Frame, Pad, Seat, Wiring,
    wire::{Change, Control, Datagram, Farewell, Packet, Sync},
};

/// How long a missing player's seat is kept.
pub const SEAT_KEPT: Duration = Duration::from_secs(120);
/// How long a guest may be paused before the host may play on.
const PAUSE_RESPECTED: Duration = Duration::from_secs(10);
/// A frontend that runs no frame for this long is paused.
pub(crate) const PAUSED_AFTER: Duration = Duration::from_millis(100);
const GAUGES_EVERY: Duration = Duration::from_millis(250);
const GAUGES_SPAN: Duration = Duration::from_secs(5);

enum Role {
    Host(Host),
    Guest(Guest),
}

/// A match with one other player, from the first link until one of them is gone for good.
pub struct Session {
    role: Role,
    side: Side,
    last_began: Instant,
    /// The mean time between frames here, in seconds.
    pace: f32,
    gauges_due: Instant,
    announced_delay: u8,
}

impl Session {
    /// For a host whom a guest has just linked to. The game's state is that of frame 0.
    pub fn host(now: Instant, epoch: Epoch, config: Config) -> Self {
        Self::new(now, Role::Host(Host::new(now)), Side::new(now, epoch, config, Seat::HOST))
    }

    /// For a guest who has just linked to a host. The game is not played until a state has been imported.
    pub fn guest(now: Instant, epoch: Epoch, config: Config, game: &impl Game) -> Self {
        let mut side = Side::new(now, epoch, config, Seat::GUEST);
        Guest::Outside.present(&mut side, game);
        Self::new(now, Role::Guest(Guest::Outside), side)
    }

    fn new(now: Instant, role: Role, side: Side) -> Self {
        let (pace, announced_delay) = (side.config.frame_period.as_secs_f32(), side.delay());
        Self { role, side, last_began: now, pace, gauges_due: now, announced_delay }
    }

    /// Takes in something that arrived `at` that time on the link with this epoch.
    pub fn handle(&mut self, at: Instant, epoch: Epoch, arrival: Arrival, game: &mut impl Game) {
        if let Err(Violation(what)) = self.try_handle(at, epoch, arrival, game) {
            self.side.end(Farewell::Violation, what);
        }
    }

    fn try_handle(
        &mut self,
        at: Instant,
        epoch: Epoch,
        arrival: Arrival,
        game: &mut impl Game,
    ) -> Result<(), Violation> {
        let link = &mut self.side.link;
        let is_new_link = matches!(arrival, Arrival::Linked);
        let regained = match &arrival {
            _ if self.side.ended => return Ok(()),
            Arrival::Linked => link.replace(at, epoch),
            _ if epoch != link.epoch => return Ok(()),
            Arrival::Datagram(packet) if !packet.is_from(epoch) => return Ok(()),
            Arrival::Closed => false,
            _ => link.hear(at),
        };
        if regained {
            self.side.events.push_back(Event::Reconnected);
        }
        if regained || is_new_link {
            self.reconnect(is_new_link, game);
        }
        let side = &mut self.side;
        match (arrival, &mut self.role) {
            (Arrival::Linked, _) => {}
            (Arrival::Closed, _) => side.link.close(),
            (Arrival::Pong { round_trip, missed }, _) => side.quality.add(at, round_trip, missed),
            (Arrival::Ping { paused }, _) => {
                if side.link.set_paused(at, paused) {
                    side.events.push_back(Event::Paused(paused));
                }
            }
            (Arrival::Control(control), Role::Host(host)) => host.handle(side, at, control, game)?,
            (Arrival::Control(control), Role::Guest(guest)) => guest.handle(side, at, control, game)?,
            (Arrival::Datagram(packet), _) => self.receive(at, &packet)?,
        }
        Ok(())
    }

    fn reconnect(&mut self, is_new_link: bool, game: &impl Game) {
        match &self.role {
            Role::Guest(guest) => guest.present(&mut self.side, game),
            // After a cut in one direction, the guest may have noticed nothing.
            Role::Host(_) if !is_new_link => self.side.send(Control::Rollcall),
            Role::Host(_) => {}
        }
    }

    fn receive(&mut self, at: Instant, packet: &Packet) -> Result<(), Violation> {
        let Ok(Datagram::Inputs(inputs)) = Datagram::decode(packet) else { return Err("a malformed datagram".into()) };
        let side = &mut self.side;
        let Some((decisions, end)) = side.receive(at, &inputs)? else { return Ok(()) };
        match &mut self.role {
            Role::Host(host) => host.acknowledge(decisions),
            Role::Guest(_) if decisions <= side.decisions => {
                side.timeline.decided_to = side.timeline.decided_to.max(Some(end))
            }
            Role::Guest(_) => {}
        }
        Ok(())
    }

    /// Logs this player's pad and queues it to be sent.
    pub fn begin_frame(&mut self, now: Instant, pad: Pad) {
        let side = &mut self.side;
        let gap = now.saturating_duration_since(std::mem::replace(&mut self.last_began, now));
        if gap >= PAUSED_AFTER {
            side.holds.excuse(now);
            side.stand_still(now);
        } else {
            self.pace += (gap.as_secs_f32() - self.pace) / 64.0;
        }
        if now >= self.gauges_due {
            (side.pings, self.gauges_due) = (side.quality.over(GAUGES_SPAN, now), now + GAUGES_EVERY);
        }
        if side.link.expire(now) {
            side.events.push_back(Event::Lost);
            if let Role::Host(host) = &mut self.role {
                host.may_adopt = side.config.adopts_states;
            }
        }
        // A guest who plays on would lose its game by an ending, so it goes on for as long as it likes.
        let is_alone = matches!(self.role, Role::Guest(Guest::Alone));
        if !is_alone && matches!(side.link.absence(now), Some(HoldReason::Lost(missing)) if missing >= SEAT_KEPT) {
            side.end(Farewell::TimedOut, String::new());
        }
        if self.is_playing() {
            self.side.press(pad);
            self.side.send_input();
        }
    }

    /// Corrects what was predicted wrongly, then advances the game by a frame or holds it.
    pub fn run_frame(&mut self, now: Instant, game: &mut impl Game) -> Step {
        if !self.is_playing() {
            return Step::Outside;
        }
        let replayed = self.side.timeline.correct(game) + self.side.timeline.catch_up(self.side.catch_up_to, game);
        self.confirm(game);
        let step = match self.side.reason_to_hold(now) {
            Some(reason) => {
                self.side.holds.held(now, reason);
                self.side.stand_still(now);
                Step::Held(reason)
            }
            None => {
                self.advance(now, game);
                Step::Advanced { replayed: replayed.min(u8::MAX.into()) as u8 }
            }
        };
        if let Role::Host(host) = &mut self.role {
            host.tend(&mut self.side, now, game);
        }
        if std::mem::replace(&mut self.announced_delay, self.side.delay()) != self.announced_delay {
            self.side.stand_still(now);
            self.side.events.push_back(Event::Delay(self.announced_delay));
        }
        step
    }

    fn advance(&mut self, now: Instant, game: &mut impl Game) {
        let side = &mut self.side;
        side.clock.played(side.timeline.frame, now);
        side.timeline.advance(game);
        if side.holds.advanced(now) {
            let delay = side.agreed_delay.now;
            match &mut self.role {
                Role::Host(host) => host.input_was_late(side, now, delay),
                Role::Guest(_) => side.send(Control::Late { delay }),
            }
        }
        let frames_are_slow = self.pace > side.config.frame_period.as_secs_f32() * 1.05;
        side.events.extend(side.holds.blame(now, frames_are_slow).map(Event::Slowed));
        self.confirm(game);
    }

    fn confirm(&mut self, game: &impl Game) {
        while let Some((frame, hash)) = self.side.confirm_to_next_hash(game) {
            if matches!(self.role, Role::Guest(_)) {
                self.side.send(Control::Hash { lineage: self.side.lineage, frame, hash });
            }
        }
    }

    /// The next thing to send.
    pub fn poll_transmit(&mut self) -> Option<Transmit> {
        self.side.transmits.pop_front()
    }

    /// The next thing that happened.
    pub fn poll_event(&mut self) -> Option<Event> {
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
            Role::Host(host) => host.decide(&mut self.side, change),
            Role::Guest(_) => false,
        }
    }

    /// Which pad each seat plays, once every decision in hand has taken effect.
    pub fn wiring(&self) -> Wiring {
        self.side.timeline.wiring_at(Frame(u32::MAX))
    }

    /// Why the other player is sending no input, if that is known.
    pub fn absence(&self, now: Instant) -> Option<HoldReason> {
        self.side.link.absence(now)
    }

    /// Whether this player has waited long enough to [`Self::play_on`].
    pub fn may_play_on(&self, now: Instant) -> bool {
        match self.side.link.absence(now).filter(|_| self.side.exchange.is_some()) {
            Some(HoldReason::Paused(paused)) => paused >= PAUSE_RESPECTED && matches!(self.role, Role::Host(_)),
            absence => absence.is_some(),
        }
    }

    /// Stops waiting, and plays with the other pad at rest until its player drops back in.
    pub fn play_on(&mut self, now: Instant) {
        if self.may_play_on(now) {
            self.side.part();
            match &mut self.role {
                Role::Host(_) => self.side.send(Control::Rollcall),
                Role::Guest(guest) => *guest = Guest::Alone,
            }
        }
    }

    /// Ends the match for a host, whose game goes on: what was predicted is replayed with the guest's pad at rest,
    /// and any command that is waiting is carried out.
    pub fn close(mut self, game: &mut impl Game) {
        self.side.part();
        let timeline = &mut self.side.timeline;
        timeline.correct(game);
        timeline.catch_up(timeline.first_frame_free_of_orders(), game);
    }

    /// Changes [`Config::delay`].
    pub fn set_delay(&mut self, delay: Option<u8>) {
        self.side.config.delay = delay;
    }

    /// Changes [`Config::frame_period`], as when a guest learns the host's region.
    pub fn set_frame_period(&mut self, period: Duration) {
        self.side.config.frame_period = period;
        self.side.clock.period = period;
    }

    /// Whether the game is this match's. It isn't for a guest before its first welcome.
    pub fn is_playing(&self) -> bool {
        !matches!(self.role, Role::Guest(Guest::Outside))
    }

    /// The last frame whose state is final.
    pub fn confirmed(&self) -> Frame {
        self.side.timeline.confirmed
    }

    /// The host's choice, once a guest is seated.
    pub fn sync(&self) -> Sync {
        self.side.config.sync
    }

    /// The share of samples to add to this frame's sound, from -0.01 to 0.01.
    pub fn sound_trim(&self) -> f32 {
        if self.side.exchange.is_some() { self.side.clock.trim() } else { 0.0 }
    }

    /// The link over the last few seconds.
    pub fn gauges(&self) -> Gauges {
        let pings = self.side.pings;
        Gauges { ping: pings.median, jitter: pings.jitter, loss: pings.loss, delay: self.side.delay() }
    }
}
