//! The host's part: it seats the guests, makes every decision and compares every hash.

use std::collections::VecDeque;

use web_time::Instant;

use super::{
    Desync, Event, Game, HoldReason,
    delay::{self, AgreedDelay},
    event::{Violation, import},
    exchange::{MAX_AHEAD, Received},
    hashes::{self, HASH_EVERY, KEPT_HASHES},
    match_state::{MAX_OPEN_DECISIONS, MatchState, PREDICTION_WINDOW},
    quality::Summary,
    spectator_feed::SpectatorFeed,
    timeouts::{MEASURING, PAUSE_RESPECTED},
    tuning::{self, DelayTuning},
};
use crate::{
    Epoch, Frame, Peer, Seats,
    wire::{CHUNK_LEN, Change, Control, Decision, Standing, Sync, Welcome},
};

/// How many frames of a departed seat's last input are sent to the other guests. None of them lacks more than this.
const TAIL: u32 = 2 * MAX_AHEAD;

/// What the host keeps about one guest, seated or not.
struct GuestRecord {
    peer: Peer,
    seats: Seats,
    first_linked: Instant,
    /// It is waiting for a welcome.
    wants_seat: bool,
    /// The link that its latest state was sent on, if that state was a welcome. While that link lives, the welcome will
    /// arrive, so another request for one is ignored.
    welcomed_on: Option<Epoch>,
    /// How many decisions it is known to have.
    decisions: u32,
    /// Its hashes of frames that the host has not confirmed yet.
    early_hashes: VecDeque<(Frame, u64)>,
    /// It has been sent a repair, and has not yet answered with its own state that differed.
    awaits_evidence: bool,
    /// Its link has been lost since it last resumed. Only then can it have played on, and so offer a state to adopt.
    was_lost: bool,
}

/// The seats whose players are sending no input.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Away {
    paused: Seats,
    lost: Seats,
}

impl Away {
    fn message(self) -> Control {
        Control::Away { paused: self.paused, lost: self.lost }
    }
}

pub(super) struct Host {
    guests: Vec<GuestRecord>,
    /// The decisions that some seated guest may still lack. They are sent again on a new link.
    unacknowledged: VecDeque<Decision>,
    /// The furthest that any guest has said that it has confirmed.
    guest_confirmed: Frame,
    /// What the guests were last told.
    away: Away,
    tuning: DelayTuning,
    pub(super) spectator_feed: SpectatorFeed,
}

impl Host {
    pub(super) fn new(now: Instant) -> Self {
        Self {
            guests: Vec::new(),
            unacknowledged: VecDeque::new(),
            guest_confirmed: Frame(0),
            away: Away::default(),
            tuning: DelayTuning::new(now),
            spectator_feed: SpectatorFeed::default(),
        }
    }

    /// With `wants_seat`, the guest is welcomed without having to ask.
    pub(super) fn add_guest(&mut self, now: Instant, peer: Peer, seats: Seats, wants_seat: bool) {
        self.guests.push(GuestRecord {
            peer,
            seats,
            first_linked: now,
            wants_seat,
            welcomed_on: None,
            decisions: 0,
            early_hashes: VecDeque::with_capacity(KEPT_HASHES),
            awaits_evidence: false,
            was_lost: false,
        });
    }

    fn guest(&mut self, peer: Peer) -> Option<&mut GuestRecord> {
        self.guests.iter_mut().find(|guest| guest.peer == peer)
    }

    pub(super) fn note_lost(&mut self, peer: Peer) {
        if let Some(guest) = self.guest(peer) {
            guest.was_lost = true;
        }
    }

    /// Frees the seats of those who are gone for good, and forgets them.
    pub(super) fn remove_gone_guests(&mut self, match_state: &mut MatchState, now: Instant) {
        while let Some(gone) = match_state.peer_states.iter().find(|guest| guest.is_gone) {
            let peer = gone.peer;
            self.unseat(match_state, now, peer);
            self.guests.retain(|guest| guest.peer != peer);
            match_state.peer_states.retain(|guest| guest.peer != peer);
        }
    }

    pub(super) fn handle(
        &mut self,
        match_state: &mut MatchState,
        at: Instant,
        from: Peer,
        control: Control,
        game: &mut impl Game,
    ) -> Result<(), Violation> {
        let (Some(guest), Some(peer_state)) = (self.guest(from), match_state.peer_state(from)) else { return Ok(()) };
        let is_seated = match_state.seating.has(from);
        match control {
            Control::Present { state_generation, standing } => {
                let has_latest_state = state_generation == peer_state.state_generation;
                let is_welcome_on_its_way = !has_latest_state && guest.welcomed_on == Some(peer_state.link.epoch);
                if is_seated && has_latest_state {
                    self.handle_seated_guests_standing(match_state, at, from, standing, game)?;
                } else if !(is_seated && is_welcome_on_its_way) {
                    self.start_over_with(match_state, at, from, &standing);
                }
            }
            Control::Hash { state_generation, frame, hash } => {
                if is_seated && state_generation == peer_state.state_generation {
                    if guest.early_hashes.len() == KEPT_HASHES {
                        return Err("hashes of the far future".into());
                    }
                    guest.early_hashes.push_back((frame, hash));
                }
            }
            Control::Evidence(state) => {
                if std::mem::take(&mut guest.awaits_evidence) {
                    match_state.events.push_back((from, Event::Evidence(state)));
                }
            }
            Control::Late { delay } => self.input_was_late(match_state, at, delay),
            // The guest sent these during the election, before it heard that this computer is now the host.
            Control::Vote(_) | Control::VoterStateRequest | Control::VoterState { .. } | Control::HostLeft => {}
            // `MatchState::reassemble` has taken these.
            Control::Chunk(_) | Control::ChunkReceived | Control::EndOfChunks { .. } => {}
            Control::Rollcall
            | Control::Welcome(_)
            | Control::Resume { .. }
            | Control::Decision(_)
            | Control::Agreed { .. }
            | Control::Repair { .. }
            | Control::Away { .. }
            | Control::View { .. }
            | Control::Feed(_) => return Err("a message that only a host may send".into()),
        }
        Ok(())
    }

    /// For a seated guest whose game follows from the latest state that it was sent.
    fn handle_seated_guests_standing(
        &mut self,
        match_state: &mut MatchState,
        now: Instant,
        peer: Peer,
        standing: Standing,
        game: &mut impl Game,
    ) -> Result<(), Violation> {
        let Some(guest) = self.guest(peer) else { return Ok(()) };
        let may_adopt = guest.was_lost && match_state.config.adopts_states && match_state.seating.peers().count() == 2;
        match &standing {
            &Standing::Seated { confirmed, decisions } => {
                guest.was_lost = false;
                guest.decisions = guest.decisions.max(decisions);
                self.resume(match_state, peer, confirmed, decisions);
                return Ok(());
            }
            Standing::PlayedOn(state) if may_adopt => self.adopt(match_state, now, peer, state, game)?,
            Standing::PlayedOn(_) | Standing::Unseated | Standing::Voted | Standing::Forked => {}
        }
        self.start_over_with(match_state, now, peer, &standing);
        Ok(())
    }

    /// Goes on from the state that the only guest reached while it played on.
    fn adopt(
        &mut self,
        match_state: &mut MatchState,
        now: Instant,
        peer: Peer,
        state: &[u8],
        game: &mut impl Game,
    ) -> Result<(), Violation> {
        let frame = match_state.timeline.frame;
        import(game, frame, state)?;
        self.unseat(match_state, now, peer);
        match_state.timeline.restart_at(frame);
        self.spectator_feed.restart();
        match_state.events.push_back((peer, Event::Adopted));
        Ok(())
    }

    /// Unseats a guest who can't resume. It is welcomed again, unless it prefers to keep its own game.
    fn start_over_with(&mut self, match_state: &mut MatchState, now: Instant, peer: Peer, standing: &Standing) {
        let keeps_own_game = *standing == Standing::Forked;
        if keeps_own_game && match_state.seating.has(peer) {
            match_state.events.push_back((peer, Event::PlayedOn));
        }
        self.unseat(match_state, now, peer);
        if let Some(guest) = self.guest(peer) {
            guest.wants_seat = !keeps_own_game;
        }
    }

    /// Goes on with a guest who has reconnected, and sends it what may have died with its last link.
    fn resume(&mut self, match_state: &mut MatchState, peer: Peer, guest_confirmed: Frame, guest_decisions: u32) {
        let timeline = &match_state.timeline;
        let confirmed = guest_confirmed.min(timeline.end_of(match_state.seats)).max(timeline.confirmed);
        let barrier = hashes::last_hash_frame(confirmed + match_state.delay().into()) + HASH_EVERY;
        if let Some(guest) = match_state.peer_state_mut(peer) {
            guest.hash_history.barrier = Some(barrier);
        }
        match_state.send(peer, Control::Resume { barrier });
        for decision in self.unacknowledged.iter().filter(|decision| decision.number > guest_decisions) {
            match_state.send(peer, Control::Decision(decision.clone()));
        }
        match_state.send(peer, self.away.message());
    }

    /// Ends a guest's input where the host's copy of it ends. No one has confirmed any more of it than that.
    fn unseat(&mut self, match_state: &mut MatchState, now: Instant, peer: Peer) {
        let seats = match_state.seating.seats_of(peer);
        if seats.is_empty() {
            return;
        }
        let timeline = &match_state.timeline;
        let end = timeline.end_of(seats).max(timeline.confirmed);
        let tail = |seat| end.back(TAIL).until(end).map(|frame| timeline.log(seat).get_or_predict(frame)).collect();
        let tails = seats.iter().map(tail).collect();
        self.announce(match_state, now, end, Change::Vacate { peer, tails });
    }

    /// Whether this guest is lost, or has been paused for so long that the host may play on without it.
    pub(super) fn may_play_on_without(match_state: &MatchState, peer: Peer, now: Instant) -> bool {
        let is_brief_pause = |absence| matches!(absence, HoldReason::Paused(time) if time < PAUSE_RESPECTED);
        match_state.absence_of(peer, now).is_some_and(|absence| !is_brief_pause(absence))
    }

    pub(super) fn play_on(&mut self, match_state: &mut MatchState, now: Instant) {
        let absent = match_state.seating.peers().filter(|&peer| Self::may_play_on_without(match_state, peer, now));
        for peer in Vec::from_iter(absent) {
            self.unseat(match_state, now, peer);
            // When the guest is back, its answer gets it a new welcome.
            match_state.send(peer, Control::Rollcall);
        }
    }

    pub(super) fn note_input(&mut self, from: Peer, received: &Received) {
        if let Some(confirmed) = received.settled {
            self.guest_confirmed = self.guest_confirmed.max(confirmed);
        }
        if let Some(guest) = self.guest(from) {
            guest.decisions = guest.decisions.max(received.decisions);
        }
    }

    /// Whether there are enough guests to elect another host.
    fn could_be_replaced(match_state: &MatchState) -> bool {
        match_state.has_other_players() && match_state.seating.guests_with_open_frames(match_state.me) >= 2
    }

    /// While it could be replaced, the host confirms only what some guest has confirmed. The next host starts from the
    /// guests' latest confirmed state, and so loses none of this host's frames.
    pub(super) fn limit_own_confirmation(&self, match_state: &mut MatchState) {
        match_state.timeline.confirmable_to = Self::could_be_replaced(match_state).then_some(self.guest_confirmed);
    }

    /// How far this guest may confirm, or `None` if it is the only one and needs no limit.
    ///
    /// That is as far as the host has everyone's input. But until another guest has heard that this one is seated, the
    /// others would hold an election without it, so it may confirm only what the host has confirmed.
    pub(super) fn confirm_limit(&self, match_state: &MatchState, guest: Peer) -> Option<Frame> {
        if !Self::could_be_replaced(match_state) {
            return None;
        }
        let seated_by = match_state.seating.last_change(match_state.seating.seats_of(guest));
        let mut others = self.guests.iter().filter(|other| other.peer != guest && match_state.seating.has(other.peer));
        let is_known = others.clone().next().is_none() || others.any(|other| other.decisions >= seated_by);
        Some(if is_known { match_state.timeline.known_to() } else { match_state.timeline.confirmed })
    }

    /// The host stops at half of the guests' limit, since they may confirm frames later than it does.
    fn has_too_many_open_decisions(&self, match_state: &MatchState) -> bool {
        self.unacknowledged.len().max(match_state.timeline.unconfirmed_changes()) >= MAX_OPEN_DECISIONS / 2
    }

    /// Makes the change on the first frame that can still have one. Returns false if too many are under way.
    pub(super) fn decide(&mut self, match_state: &mut MatchState, now: Instant, change: Change) -> bool {
        let has_room = !self.has_too_many_open_decisions(match_state);
        if has_room {
            self.announce(match_state, now, next_open_frame(match_state), change);
        }
        has_room
    }

    /// Applies a change here, and sends it to the seated guests.
    fn announce(&mut self, match_state: &mut MatchState, now: Instant, frame: Frame, change: Change) {
        match_state.apply(now, frame, &change);
        let decision = Decision { number: match_state.decisions, frame, change };
        for guest in &self.guests {
            // A newcomer gets a welcome in place of the decision that seats it.
            if match_state.seating.has(guest.peer) && !guest.wants_seat {
                match_state.send(guest.peer, Control::Decision(decision.clone()));
            }
        }
        self.unacknowledged.push_back(decision);
    }

    pub(super) fn input_was_late(&mut self, match_state: &mut MatchState, now: Instant, at_delay: u8) {
        if let Some(change) = self.tuning.after_late_input(match_state, now, at_delay) {
            self.decide(match_state, now, change);
        }
    }

    /// The host's work after each frame.
    pub(super) fn update(&mut self, match_state: &mut MatchState, now: Instant, game: &impl Game) {
        let seated = self.guests.iter().filter(|guest| match_state.seating.has(guest.peer));
        let known_to_all = seated.map(|guest| guest.decisions).min().unwrap_or(u32::MAX);
        self.unacknowledged.retain(|decision| decision.number > known_to_all);
        for index in 0..self.guests.len() {
            if self.guests[index].wants_seat {
                self.try_to_welcome(match_state, now, index, game);
            } else if match_state.seating.has(self.guests[index].peer) {
                self.guests[index].compare_hashes(match_state, now, game);
            }
        }
        if match_state.has_other_players()
            && let Some(change) = self.tuning.review(match_state, now)
        {
            self.decide(match_state, now, change);
        }
        self.tell_who_is_away(match_state, now);
        self.spectator_feed.update(match_state, now, game);
    }

    fn tell_who_is_away(&mut self, match_state: &mut MatchState, now: Instant) {
        let mut away = Away::default();
        for peer in match_state.seating.peers() {
            let seats = match_state.seating.seats_of(peer);
            match match_state.absence_of(peer, now) {
                Some(HoldReason::Lost(_)) => away.lost = away.lost | seats,
                Some(_) => away.paused = away.paused | seats,
                None => {}
            }
        }
        if away != self.away {
            self.away = away;
            for guest in &self.guests {
                match_state.send(guest.peer, away.message());
            }
        }
    }

    /// A welcome describes only the confirmed state, so it has to wait until no change is pending after that, and until
    /// that state is recent enough for the guest to catch up from.
    fn can_welcome(&self, match_state: &MatchState) -> bool {
        let timeline = &match_state.timeline;
        let has_other_players = match_state.has_other_players();
        let max_unconfirmed = if has_other_players { MAX_AHEAD / 2 } else { 0 };
        timeline.unconfirmed_changes() == 0
            && match_state.seating.departed.is_empty()
            && !(has_other_players && match_state.agreed_delay.is_changing())
            && timeline.frame - timeline.confirmed <= max_unconfirmed
            && !self.has_too_many_open_decisions(match_state)
    }

    /// Seats `self.guests[index]` from the host's next open frame on, and sends it the last confirmed state to catch up
    /// from. If that can't be done yet, nothing changes.
    fn try_to_welcome(&mut self, match_state: &mut MatchState, now: Instant, index: usize, game: &impl Game) {
        let GuestRecord { peer, seats, .. } = self.guests[index];
        if !self.can_welcome(match_state) || match_state.absence_of(peer, now).is_some() {
            return;
        }
        let Some(peer_state) = match_state.peer_state_mut(peer) else { return };
        let pings = peer_state.quality.over(MEASURING, now);
        let Some(suited_delay) = self.guests[index].starting_delay(match_state, pings, now) else { return };
        let Some(peer_state) = match_state.peer_state_mut(peer) else { return };
        peer_state.state_generation += 1;
        let state_generation = peer_state.state_generation;
        let epoch = peer_state.link.epoch;

        if !match_state.has_other_players() {
            match_state.agreed_delay = AgreedDelay::new(suited_delay);
            self.tuning = DelayTuning::new(now);
        }
        let frame = match_state.timeline.confirmed;
        self.announce(match_state, now, next_open_frame(match_state), Change::Seat { peer, seats, welcomed_at: frame });
        let one_way_frames = (pings.median / 2).div_duration_f32(match_state.config.frame_period) as u32;
        let played_meanwhile = match match_state.config.sync {
            Sync::Rollback => one_way_frames.min(PREDICTION_WINDOW / 2),
            Sync::Lockstep => 0,
        };
        let welcome = Welcome {
            state_generation,
            decisions: match_state.decisions,
            occupants: match_state.seating.occupants,
            wiring: match_state.timeline.wiring_at(frame),
            sync: match_state.config.sync,
            delay: match_state.agreed_delay.now,
            frame,
            reached: match_state.timeline.frame + played_meanwhile,
            state: game.export(frame),
        };
        match_state.send(peer, Control::Welcome(welcome));

        let guest = &mut self.guests[index];
        guest.wants_seat = false;
        guest.welcomed_on = Some(epoch);
        guest.decisions = match_state.decisions;
        guest.was_lost = false;
        guest.early_hashes.clear();
        if self.away != Away::default() {
            match_state.send(peer, self.away.message());
        }
        if suited_delay > match_state.agreed_delay.now {
            self.decide(match_state, now, Change::SetDelay(suited_delay));
        }
    }
}

/// The first frame that a new decision can be for. No guest can have confirmed a frame that the host has sent no input
/// for.
pub(super) fn next_open_frame(match_state: &MatchState) -> Frame {
    match_state.timeline.end_of(match_state.seats).max(match_state.timeline.first_frame_after_changes())
}

impl GuestRecord {
    /// The delay that this guest's link calls for, or `None` while it is still being measured.
    fn starting_delay(&self, match_state: &MatchState, pings: Summary, now: Instant) -> Option<u8> {
        if let Some(fixed) = tuning::fixed_for_all(match_state) {
            return Some(fixed);
        }
        let sync = match_state.config.sync;
        let suited = delay::suited_to(pings, &match_state.config);
        if sync == Sync::Rollback && suited.is_some() {
            return suited;
        }
        // If no ping comes back at all, the wait ends after twice the usual time.
        let first_pong = match_state.peer_state(self.peer)?.quality.first_at();
        let has_measured = now >= first_pong.unwrap_or(self.first_linked + MEASURING) + MEASURING;
        has_measured.then(|| delay::allowed(suited.unwrap_or(match_state.agreed_delay.now), sync))
    }

    /// Answers each of the guest's hashes whose frame the host has now confirmed.
    fn compare_hashes(&mut self, match_state: &mut MatchState, now: Instant, game: &impl Game) {
        while let Some((frame, guest_hash)) =
            self.early_hashes.pop_front_if(|(frame, _)| *frame <= match_state.timeline.confirmed)
        {
            let Some(host_hash) = match_state.hashes.at(frame) else { continue };
            if host_hash == guest_hash {
                match_state.report_agreement(self.peer, frame);
                match_state.send(self.peer, Control::Agreed { frame });
            } else {
                let desync = Desync {
                    host_hash,
                    guest_hash,
                    host_state: match_state.timeline.export(frame, game),
                    ..match_state.desync_at(self.peer, frame)
                };
                self.repair(match_state, now, desync, game);
            }
        }
    }

    fn repair(&mut self, match_state: &mut MatchState, now: Instant, desync: Desync, game: &impl Game) {
        let frame = match_state.timeline.confirmed;
        let state = game.export(frame);
        let Some(peer_state) = match_state.peer_state_mut(self.peer) else { return };
        peer_state.state_generation += 1;
        peer_state.hash_history.agreed = frame;
        // The game doesn't wait for a repair, so a large state would be too old to use when it arrived. The guest asks
        // for a welcome instead, for which the game does wait.
        let fits = desync.host_state.len() + state.len() <= CHUNK_LEN;
        let repair = Control::Repair {
            state_generation: peer_state.state_generation,
            differed_at: desync.frame,
            host_hash: desync.host_hash,
            evidence: if fits { desync.host_state.clone() } else { Vec::new() },
            frame,
            state: fits.then_some(state),
        };
        match_state.report_desync(now, self.peer, desync);
        match_state.send(self.peer, repair);
        self.early_hashes.clear();
        self.welcomed_on = None;
        self.awaits_evidence = true;
    }
}
