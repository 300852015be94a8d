//! What hosts and guests both keep, and both do on every frame.

use std::collections::VecDeque;

use web_time::Instant;

use super::{
    Config, Desync, Event, Game, HoldReason, Place, Transmit,
    clock::ClockSync,
    delay::{self, AgreedDelay},
    event::Violation,
    hashes::{HASH_EVERY, Hashes},
    holds::Holds,
    link::Presence,
    pace::FramePace,
    peer_state::PeerState,
    seating::Seating,
    slowness::Slowness,
    timeline::{FrameChange, Timeline},
};
use crate::{
    Epoch, Frame, Pad, Peer, SEATS, Seats, Wiring,
    wire::{Change, CloseReason, Control, Occupant, Sync},
};

/// How far rollback predicts: half a second, so that a Wi-Fi blackout causes no hold.
pub(super) const PREDICTION_WINDOW: u32 = 30;
/// The most decisions that may be under way, which bounds what a host can make a guest store.
pub(super) const MAX_OPEN_DECISIONS: usize = 32;
/// The most [`PeerState`]s: the other players, with room for those who are joining or leaving.
pub(super) const MAX_PEERS: usize = 2 * SEATS;

pub(super) struct MatchState {
    pub(super) config: Config,
    pub(super) me: Peer,
    /// This computer's.
    pub(super) seats: Seats,
    pub(super) host: Peer,
    /// Which of the room's games this is.
    pub(super) round: u16,

    pub(super) timeline: Timeline,
    /// Changes of this computer's pads that have no frame yet, oldest first. Each has the first pad for the lowest seat.
    pub(super) queued_presses: VecDeque<[Pad; SEATS]>,
    /// How many of the last of those were made late in the hold that is under way.
    pub(super) late_presses: usize,
    pub(super) seating: Seating,
    pub(super) peer_states: Vec<PeerState>,
    /// How many decisions the host has made, or the guest has in hand.
    pub(super) decisions: u32,
    pub(super) agreed_delay: AgreedDelay,
    pub(super) hashes: Hashes,
    pub(super) holds: Holds,
    /// This computer's.
    pub(super) pace: FramePace,
    pub(super) slowness: Slowness,
    /// Whom the game was last held for.
    pub(super) awaited: Peer,
    /// After a welcome or a repair, the frame that play had reached. The game resimulates up to it.
    pub(super) catch_up_to: Frame,
    pub(super) transmits: VecDeque<Transmit>,
    pub(super) events: VecDeque<(Peer, Event)>,
}

impl MatchState {
    pub(super) fn new(now: Instant, place: Place, host: Peer, config: Config) -> Self {
        Self {
            config,
            me: place.peer,
            seats: place.seats,
            host,
            round: 0,

            timeline: Timeline::new(Frame(0), config.wiring),
            queued_presses: VecDeque::new(),
            late_presses: 0,
            seating: Seating::default(),
            peer_states: Vec::with_capacity(SEATS),
            decisions: 0,
            agreed_delay: AgreedDelay::default(),
            hashes: Hashes::default(),
            holds: Holds::new(now),
            pace: FramePace::default(),
            slowness: Slowness::new(now),
            awaited: host,
            catch_up_to: Frame(0),
            transmits: VecDeque::with_capacity(16),
            events: VecDeque::with_capacity(16),
        }
    }

    pub(super) fn peer_state(&self, peer: Peer) -> Option<&PeerState> {
        self.peer_states.iter().find(|peer_state| peer_state.peer == peer)
    }

    pub(super) fn peer_state_mut(&mut self, peer: Peer) -> Option<&mut PeerState> {
        self.peer_states.iter_mut().find(|peer_state| peer_state.peer == peer)
    }

    /// Does nothing if there is one already. `epoch` is `None` while there is no link.
    pub(super) fn add_peer_state(&mut self, now: Instant, peer: Peer, epoch: Option<Epoch>) {
        if peer != self.me && self.peer_state(peer).is_none() && self.peer_states.len() < MAX_PEERS {
            self.peer_states.push(PeerState::new(now, peer, epoch, &self.config));
        }
    }

    /// Whether this computer or `peer` is the host. Only such a pair synchronises its clocks, and compares hashes.
    pub(super) fn is_host_link(&self, peer: Peer) -> bool {
        self.me == self.host || peer == self.host
    }

    pub(super) fn has_other_players(&self) -> bool {
        !(self.seating.taken() - self.seats).is_empty()
    }

    /// Sends on the reliable stream of the current link to `to`. With no open link, the message is dropped.
    pub(super) fn send(&mut self, to: Peer, control: Control) {
        let Some(link) = self.peer_state_mut(to).map(|peer_state| &mut peer_state.link) else { return };
        if link.closed {
            return;
        }
        let epoch = link.epoch;
        match link.outbox.push(control.into()) {
            Ok(Some(control)) => self.transmits.push_back(Transmit::Control(to, epoch, control)),
            Ok(None) => {}
            Err(violation) => self.report_violation(to, violation),
        }
    }

    /// Sends the chunks that are due, and the messages that have waited behind them.
    pub(super) fn send_chunks(&mut self, now: Instant) {
        for PeerState { peer, link, .. } in &mut self.peer_states {
            while let Some(control) = link.outbox.poll(now) {
                self.transmits.push_back(Transmit::Control(*peer, link.epoch, control));
            }
        }
    }

    /// Deals with the messages that are about chunks. Returns any other message, or the one that the chunks complete.
    pub(super) fn reassemble(
        &mut self,
        at: Instant,
        from: Peer,
        control: Control,
    ) -> Result<Option<Control>, Violation> {
        let Some(link) = self.peer_state_mut(from).map(|peer_state| &mut peer_state.link) else { return Ok(None) };
        match control {
            Control::StartOfChunks { payload_len } => {
                link.inbox.expect(payload_len);
                Ok(None)
            }
            Control::Chunk(chunk) => {
                link.inbox.add_chunk(at, &chunk)?;
                self.send(from, Control::ChunkReceived);
                Ok(None)
            }
            Control::ChunkReceived => link.outbox.acknowledge().map(|()| None),
            Control::EndOfChunks { payload_len, message } => link.inbox.finish(payload_len, &message).map(Some),
            control => Ok(Some(control)),
        }
    }

    /// Ends the match with `peer`, unless both are guests. One guest's bad messages to another are only ignored, since
    /// the host passes its input on anyway.
    pub(super) fn report_violation(&mut self, peer: Peer, Violation(what): Violation) {
        if self.is_host_link(peer) {
            self.end(peer, CloseReason::Violation, what);
        }
    }

    /// Ends the match between this computer and `peer`, unless it has ended already.
    pub(super) fn end(&mut self, peer: Peer, reason: CloseReason, detail: String) {
        if let Some(peer_state) = self.peer_state_mut(peer)
            && !peer_state.is_gone
        {
            peer_state.is_gone = true;
            self.events.push_back((peer, Event::Ended { reason, detail }));
        }
    }

    /// Goes on from the state that the game has at `frame`, with these players.
    pub(super) fn start_at(&mut self, frame: Frame, wiring: Wiring, occupants: [Option<Occupant>; SEATS]) {
        self.timeline = Timeline::new(frame, wiring);
        self.hashes = Hashes::default();
        self.catch_up_to = frame;
        self.queued_presses.clear();
        self.late_presses = 0;
        self.seating = Seating::new(occupants, self.decisions);
        for (seat, occupant) in Seats::ALL.iter().zip(occupants) {
            if let Some(occupant) = occupant {
                self.timeline.log_mut(seat).occupy_at(occupant.since);
            }
        }
    }

    pub(super) fn start_alone_at(&mut self, frame: Frame, wiring: Wiring) {
        let mut seating = Seating::default();
        seating.assign(self.seats, Some(Occupant { peer: self.me, since: frame }), 0);
        self.start_at(frame, wiring, seating.occupants);
    }

    /// Starts the flow of input to `peer`, who needs none from before `frame`.
    pub(super) fn start_input_to(&mut self, peer: Peer, now: Instant, frame: Frame) {
        self.add_peer_state(now, peer, None);
        let occupants = self.seating.occupants;
        let clock = ClockSync::new(self.config.frame_period);
        if let Some(peer_state) = self.peer_state_mut(peer) {
            peer_state.acknowledged =
                occupants.map(|occupant| occupant.map_or(frame, |occupant| occupant.since.max(frame)));
            peer_state.hash_history.agreed = frame;
            peer_state.hash_history.barrier = None;
            peer_state.clock = clock;
            peer_state.reported = Presence::Playing;
        }
        self.reset_clock_sync(now);
        self.holds.excuse(now);
    }

    /// Goes on alone, with each other pad at rest from its last known input.
    pub(super) fn unseat_all_others(&mut self) {
        let others = self.seating.taken() - self.seats;
        for seat in others.iter() {
            let log = self.timeline.log_mut(seat);
            log.vacate_at(log.end(), &[]);
        }
        self.seating.assign(others, None, self.decisions);
        self.timeline.decided_to = None;
        self.timeline.confirmable_to = None;
    }

    /// The game has stood still or jumped, so the measured skews no longer hold.
    pub(super) fn reset_clock_sync(&mut self, now: Instant) {
        for peer_state in &mut self.peer_states {
            peer_state.clock.reset(now, peer_state.pings.median);
        }
    }

    /// This player's input delay. In rollback each player may fix their own; otherwise it is the one that the host
    /// chose.
    pub(super) fn delay(&self) -> u8 {
        match self.config.delay {
            _ if !self.has_other_players() && self.me == self.host => 0,
            Some(fixed) if self.config.sync == Sync::Rollback => delay::allowed(fixed, Sync::Rollback),
            _ if !self.has_other_players() => 0,
            _ => self.agreed_delay.now,
        }
    }

    /// Carries out the host's next decision. A guest has checked it first.
    pub(super) fn apply(&mut self, now: Instant, frame: Frame, change: &Change) {
        self.decisions += 1;
        match *change {
            Change::Command(ref command) => self.timeline.add_change(frame, FrameChange::Command(command[..].into())),
            Change::Rewire(wiring) => self.timeline.add_change(frame, FrameChange::Rewire(wiring)),
            Change::SetDelay(delay) => self.agreed_delay.set_at(frame, delay::allowed(delay, self.config.sync)),
            Change::TryDelay(delay) => self.agreed_delay.try_at(frame, delay::allowed(delay, self.config.sync)),

            Change::Seat { peer, seats, welcomed_at } => {
                self.seating.assign(seats, Some(Occupant { peer, since: frame }), self.decisions);
                for seat in seats.iter() {
                    self.timeline.log_mut(seat).occupy_at(frame);
                    for peer_state in &mut self.peer_states {
                        peer_state.acknowledged[seat.index()] = frame;
                    }
                }
                self.start_input_to(peer, now, welcomed_at);
                self.events.push_back((peer, Event::Seated));
            }
            Change::Vacate { peer, ref tails } => {
                let seats = self.seating.seats_of(peer);
                for (seat, tail) in seats.iter().zip(tails) {
                    self.timeline.log_mut(seat).vacate_at(frame, tail);
                }
                self.seating.assign(seats, None, self.decisions);
                self.seating.departed.push((peer, frame));
            }
        }
    }

    /// Confirms frames up to the next one that is hashed, and returns it with its hash. `None` once it can confirm no
    /// more.
    pub(super) fn confirm_to_next_hash(&mut self, game: &impl Game) -> Option<(Frame, u64)> {
        while let Some(frame) = self.timeline.confirm_next(game) {
            if self.agreed_delay.judge_trial(&self.timeline) {
                self.events.push_back((self.me, Event::DecreaseCancelled));
            }
            if frame.0.is_multiple_of(HASH_EVERY) {
                let hash = game.hash(frame);
                self.hashes.record(frame, hash);
                return Some((frame, hash));
            }
        }
        self.seating.departed.retain(|&(_, end)| end > self.timeline.confirmed);
        None
    }

    /// Why that player is sending no input, if that is known.
    pub(super) fn absence_of(&self, peer: Peer, now: Instant) -> Option<HoldReason> {
        let peer_state = self.peer_state(peer)?;
        if self.is_host_link(peer) { peer_state.link.presence } else { peer_state.reported }.absence(now)
    }

    /// Whether that player has been paused for so long, at a stretch or in bursts, that the others may play on.
    pub(super) fn is_paused_too_long(&self, peer: Peer, now: Instant) -> bool {
        self.peer_state(peer).is_some_and(|peer_state| peer_state.link.pauses.is_overlong(now))
    }

    /// The absent player to name as the reason for a hold: the host rather than a guest, and one who is lost rather
    /// than one who has paused.
    pub(super) fn most_missed_player(&self, now: Instant) -> Option<(Peer, HoldReason)> {
        let absent = self.seating.peers().filter_map(|peer| Some((peer, self.absence_of(peer, now)?)));
        absent.max_by_key(|&(peer, reason)| (peer == self.host, matches!(reason, HoldReason::Lost(_))))
    }

    /// The game may be played up to this frame.
    pub(super) fn horizon(&self) -> Frame {
        self.timeline.known_to() + if self.config.sync == Sync::Rollback { PREDICTION_WINDOW } else { 0 }
    }

    /// Why the game may not advance now, if it may not. Sets [`Self::awaited`] to the player who is the cause.
    pub(super) fn reason_to_hold(&mut self, now: Instant) -> Option<HoldReason> {
        if !self.timeline.has_room() {
            return Some(HoldReason::Resimulation);
        }
        let others = self.seating.peers().filter(|&peer| peer != self.me);
        let furthest_behind = others.min_by_key(|&peer| self.timeline.end_of(self.seating.seats_of(peer)))?;
        // One who crawls plays as far as the input allows, so that computers which all crawl still get on.
        let ignores_pauses = self.pace.is_crawling() && self.timeline.frame < self.horizon();
        let is_waited_for = |(_, why): &(Peer, HoldReason)| !(ignores_pauses && matches!(why, HoldReason::Paused(_)));
        let (awaited, reason) = if let Some(absent) = self.most_missed_player(now).filter(is_waited_for) {
            absent
        } else if self.timeline.frame >= self.horizon() {
            let is_computer_slow = self.config.sync == Sync::Lockstep
                && self.peer_state(furthest_behind).is_some_and(|peer_state| peer_state.clock.is_far_ahead());
            (furthest_behind, if is_computer_slow { HoldReason::ClockSync } else { HoldReason::Input })
        } else {
            // Every clock is asked, since one hold counts for all of them.
            let mut behind = None;
            for peer_state in self.clock_peers() {
                if peer_state.clock.should_hold() {
                    behind = Some(peer_state.peer);
                }
            }
            (behind?, HoldReason::ClockSync)
        };
        self.awaited = awaited;
        Some(reason)
    }

    /// The players whose clocks this computer follows. A guest follows only the host's: in a ring of clocks, each could
    /// find itself ahead of the next for ever.
    fn clock_peers(&mut self) -> impl Iterator<Item = &mut PeerState> {
        let Self { me, host, ref seating, .. } = *self;
        self.peer_states
            .iter_mut()
            .filter(move |peer_state| seating.has(peer_state.peer) && (me == host || peer_state.peer == host))
    }

    pub(super) fn sound_trim(&self) -> f32 {
        let paired = self
            .peer_states
            .iter()
            .filter(|peer_state| self.seating.has(peer_state.peer) && self.is_host_link(peer_state.peer));
        paired.map(|peer_state| peer_state.clock.trim()).reduce(f32::max).unwrap_or(0.0)
    }

    pub(super) fn report_agreement(&mut self, peer: Peer, frame: Frame) {
        let barrier =
            self.peer_state_mut(peer).is_some_and(|peer_state| peer_state.hash_history.record_agreement(frame));
        self.events.push_back((peer, Event::Agreed { frame, barrier }));
    }

    /// A desync with `peer` at `frame`, with the input that led to it. The caller fills in the hashes and states.
    pub(super) fn desync_at(&self, peer: Peer, frame: Frame) -> Desync {
        let agreed = self.peer_state(peer).map_or(frame, |peer_state| peer_state.hash_history.agreed);
        let (inputs_from, inputs) = self.timeline.inputs(agreed, frame);
        Desync {
            frame,
            host_hash: 0,
            guest_hash: 0,
            host_state: Vec::new(),
            guest_state: Vec::new(),
            inputs_from,
            inputs,
        }
    }

    /// Also ends the match with `peer` if this desync is one too many.
    pub(super) fn report_desync(&mut self, now: Instant, peer: Peer, desync: Desync) {
        let Some(peer_state) = self.peer_state_mut(peer) else { return };
        let is_one_too_many = peer_state.hash_history.record_desync(now);
        self.events.push_back((peer, Event::Desync(Box::new(desync))));
        if is_one_too_many {
            self.end(peer, CloseReason::Desyncs, String::new());
        }
    }
}
