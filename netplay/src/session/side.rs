//! What host and guest both keep, and both do on every frame.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use super::{
    Config, Desync, Event, Game, HoldReason, MAX_DELAY, Transmit,
    audit::{Audit, HASH_EVERY},
    clock::ClockSync,
    delay::{self, AgreedDelay},
    event::Violation,
    exchange::Exchange,
    holds::Holds,
    link::Link,
    quality::{Quality, Summary},
    timeline::{Order, Timeline},
};
use crate::{
    Epoch, Frame, Pad, Seat,
    wire::{Change, Control, Datagram, Farewell, Inputs, Sync},
};

/// How far rollback predicts: half a second, so that a Wi-Fi blackout causes no hold.
const PREDICTION_WINDOW: u32 = 30;
/// A press during a hold this short is still played. Later ones would come too late to be meant.
const SHORT_HOLD: u32 = 15;
/// How far ahead of the game a player's input may be logged.
const MAX_LOGGED_AHEAD: u32 = MAX_DELAY as u32 + 8;
/// The most decisions that may be under way, which bounds what a host can make a guest store.
pub(super) const MAX_OPEN_DECISIONS: usize = 32;

pub(super) struct Side {
    pub(super) config: Config,
    pub(super) seat: Seat,
    pub(super) timeline: Timeline,
    pub(super) link: Link,
    /// Present while both players are seated.
    pub(super) exchange: Option<Exchange>,
    /// How many decisions the host has made, or the guest has in hand.
    pub(super) decisions: u32,
    /// How many states the host has sent, or which of them the guest has.
    pub(super) lineage: u32,
    pub(super) agreed_delay: AgreedDelay,
    pub(super) audit: Audit,
    pub(super) clock: ClockSync,
    pub(super) holds: Holds,
    pub(super) quality: Quality,
    /// The last few seconds of pings.
    pub(super) pings: Summary,
    /// After a repair, the frame that play had reached.
    pub(super) catch_up_to: Frame,
    pub(super) ended: bool,
    pub(super) transmits: VecDeque<Transmit>,
    pub(super) events: VecDeque<Event>,
}

impl Side {
    pub(super) fn new(now: Instant, epoch: Epoch, config: Config, seat: Seat) -> Self {
        Self {
            config,
            seat,
            timeline: Timeline::new(Frame(0), &[seat], config.wiring),
            link: Link::new(now, epoch),
            exchange: None,
            decisions: 0,
            lineage: 0,
            agreed_delay: AgreedDelay::default(),
            audit: Audit::default(),
            clock: ClockSync::new(config.frame_period),
            holds: Holds::new(now),
            quality: Quality::new(),
            pings: Summary::default(),
            catch_up_to: Frame(0),
            ended: false,
            transmits: VecDeque::with_capacity(8),
            events: VecDeque::with_capacity(8),
        }
    }

    pub(super) fn send(&mut self, control: Control) {
        self.transmits.push_back(Transmit::Control(self.link.epoch, control));
    }

    pub(super) fn end(&mut self, farewell: Farewell, detail: String) {
        if !std::mem::replace(&mut self.ended, true) {
            self.events.push_back(Event::Ended { farewell, detail });
        }
    }

    /// Starts play with `theirs` at the current frame.
    pub(super) fn sit_down_with(&mut self, theirs: Seat, now: Instant, delay: u8) {
        let frame = self.timeline.frame;
        self.exchange = Some(Exchange::new(self.seat, theirs, frame, self.decisions));
        self.agreed_delay = AgreedDelay::new(delay);
        self.audit.restart_at(frame);
        self.audit.barrier = None;
        self.clock = ClockSync::new(self.config.frame_period);
        self.stand_still(now);
        self.holds.excuse(now);
        self.catch_up_to = frame;
        self.events.push_back(Event::Seated);
    }

    /// Goes on alone, with the other pad at rest from its last known input.
    pub(super) fn part(&mut self) {
        if let Some(exchange) = self.exchange.take() {
            self.timeline.log_mut(exchange.theirs).vacate();
            self.timeline.decided_to = None;
        }
    }

    pub(super) fn stand_still(&mut self, now: Instant) {
        self.clock.stood_still(now, self.pings.median);
    }

    pub(super) fn delay(&self) -> u8 {
        match self.config.delay {
            Some(fixed) if self.config.sync == Sync::Rollback => delay::allowed(fixed, Sync::Rollback),
            _ if self.exchange.is_none() => 0,
            _ => self.agreed_delay.now,
        }
    }

    /// Logs the pad for the frame that the delay puts it on. Time is made up or dropped only by repeating a pad more
    /// or less often, so neither a hold nor a change of delay loses or doubles a press.
    pub(super) fn press(&mut self, pad: Pad) {
        let frame = self.timeline.frame.max(self.catch_up_to);
        self.agreed_delay.reach(frame);
        let due_to = frame + u32::from(self.delay()) + 1;
        let log = self.timeline.log_mut(self.seat);
        if pad != log.last() && self.holds.in_a_row < SHORT_HOLD && log.end() - frame < MAX_LOGGED_AHEAD {
            log.push(pad);
        }
        while log.end() < due_to {
            log.push(pad);
        }
    }

    pub(super) fn send_input(&mut self) {
        let Some(exchange) = &self.exchange else { return };
        let mut inputs = Inputs { decisions: self.decisions as u8, lead: self.clock.lead(), ..Inputs::default() };
        exchange.write(&self.timeline, &mut inputs);
        self.transmits.push_back(Transmit::Datagram(Datagram::Inputs(inputs).encode(self.link.epoch)));
    }

    /// Returns the sender's count of decisions and where its input ends, unless it is from before the last welcome.
    pub(super) fn receive(&mut self, at: Instant, inputs: &Inputs) -> Result<Option<(u32, Frame)>, Violation> {
        let difference = inputs.decisions.wrapping_sub(self.decisions as u8) as i8;
        let decisions = self.decisions.saturating_add_signed(difference.into());
        let Some(exchange) = self.exchange.as_mut().filter(|exchange| decisions >= exchange.first_decisions) else {
            return Ok(None);
        };
        let received = match exchange.read(inputs, &mut self.timeline) {
            // It has outrun a welcome, and makes sense only after that.
            Err(_) if decisions > self.decisions && self.seat != Seat::HOST => return Ok(None),
            received => received?,
        };
        if received.is_fresh {
            self.clock.measure(at, received.end, inputs.lead);
        }
        Ok(Some((decisions, received.end)))
    }

    pub(super) fn apply(&mut self, frame: Frame, change: &Change) {
        self.decisions += 1;
        match change {
            Change::Command(command) => self.timeline.add_order(frame, Order::Command(command[..].into())),
            Change::Rewire(wiring) => self.timeline.add_order(frame, Order::Rewire(*wiring)),
            Change::SetDelay(delay) => self.agreed_delay.set_at(frame, delay::allowed(*delay, self.config.sync)),
            Change::TryDelay(delay) => self.agreed_delay.try_at(frame, delay::allowed(*delay, self.config.sync)),
        }
    }

    /// Confirms every frame that it can, and returns at each hash frame on the way.
    pub(super) fn confirm_to_next_hash(&mut self, game: &impl Game) -> Option<(Frame, u64)> {
        while let Some(frame) = self.timeline.confirm_next(game) {
            if self.agreed_delay.judge_trial(&self.timeline) {
                self.events.push_back(Event::DecreaseCancelled);
            }
            if frame.0.is_multiple_of(HASH_EVERY) && self.exchange.is_some() {
                let hash = game.hash(frame);
                self.audit.record(frame, hash);
                return Some((frame, hash));
            }
        }
        None
    }

    pub(super) fn reason_to_hold(&mut self, now: Instant) -> Option<HoldReason> {
        if !self.timeline.has_room() {
            return Some(HoldReason::Replay);
        }
        self.exchange.as_ref()?;
        let window = if self.config.sync == Sync::Rollback { PREDICTION_WINDOW } else { 0 };
        let lacks_input = self.timeline.frame >= self.timeline.known_to() + window;
        let absence = self.link.absence(now);
        absence
            .or(lacks_input.then_some(HoldReason::Input))
            .or_else(|| self.clock.should_hold().then_some(HoldReason::ClockSync))
    }

    pub(super) fn agree(&mut self, frame: Frame) {
        let barrier = self.audit.agree(frame);
        self.events.push_back(Event::Agreed { frame, barrier });
    }

    /// Announces a desync, and ends the match if it is one too many. States are given as host's, then guest's.
    pub(super) fn differ(&mut self, now: Instant, frame: Frame, hashes: [u64; 2], states: [Vec<u8>; 2]) {
        let (inputs_from, inputs) = self.timeline.inputs(self.audit.agreed, frame);
        let ([host_hash, guest_hash], [host_state, guest_state]) = (hashes, states);
        let desync = Desync { frame, host_hash, guest_hash, host_state, guest_state, inputs_from, inputs };
        self.events.push_back(Event::Desync(Box::new(desync)));
        if self.audit.differ(now) {
            self.end(Farewell::Desyncs, String::new());
        }
    }

    pub(super) fn suited_delay(&mut self, span: Duration, now: Instant) -> Option<u8> {
        let pings = self.quality.over(span, now);
        // Too few pings could all be unlucky.
        (pings.samples >= 12).then(|| delay::suited_to(pings, &self.config))
    }
}
