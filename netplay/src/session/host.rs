//! The host's part: it seats the guests, makes every decision and judges every hash.

use std::collections::VecDeque;

use web_time::Instant;

use super::{
    Event, Game, HoldReason, MEASURING, PAUSE_RESPECTED,
    delay::{self, AgreedDelay},
    event::{Violation, import},
    exchange::{MAX_AHEAD, Received},
    hashes::{self, HASH_EVERY, KEPT_HASHES},
    match_state::{MAX_OPEN_DECISIONS, MatchState, PREDICTION_WINDOW},
    spectator_feed::SpectatorFeed,
    tuning::{self, DelayTuning},
};
use crate::{
    Epoch, Frame, Peer, Seats,
    wire::{CHUNK_LEN, Change, Control, Decision, Standing, Sync, Welcome},
};

/// No guest lacks more of a departed seat's input than this.
const TAIL: u32 = 2 * MAX_AHEAD;

/// A guest, seated or not.
struct GuestRecord {
    peer: Peer,
    seats: Seats,
    first_linked: Instant,
    wants_seat: bool,
    /// The link that the latest state went out on, if that was a welcome. While that link lives, it will arrive.
    welcomed_on: Option<Epoch>,
    /// How many decisions it is known to have.
    decisions: u32,
    /// Its hashes of frames that aren't confirmed here yet.
    early_hashes: VecDeque<(Frame, u64)>,
    awaits_evidence: bool,
    /// Only a guest who has been missing can have played on.
    was_lost: bool,
}

pub(super) struct Host {
    guests: Vec<GuestRecord>,
    unacknowledged: VecDeque<Decision>,
    /// The furthest that any guest has said that it has confirmed.
    guest_confirmed: Frame,

    /// Who the guests were last told is paused, and who is lost.
    away: [Seats; 2],
    tuning: DelayTuning,
    pub(super) spectator_feed: SpectatorFeed,
}

impl Host {
    pub(super) fn new(now: Instant) -> Self {
        Self {
            guests: Vec::new(),
            unacknowledged: VecDeque::new(),
            guest_confirmed: Frame(0),
            away: [Seats::NONE; 2],
            tuning: DelayTuning::new(now),
            spectator_feed: SpectatorFeed::default(),
        }
    }

    /// A guest who `wants_seat` needn't ask for it.
    pub(super) fn admit(&mut self, now: Instant, peer: Peer, seats: Seats, wants_seat: bool) {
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
        self.guest(peer).into_iter().for_each(|guest| guest.was_lost = true);
    }

    /// Frees the seats of those who are gone for good.
    pub(super) fn sweep(&mut self, match_state: &mut MatchState, now: Instant) {
        while let Some(peer) =
            match_state.peer_states.iter().find(|peer_state| peer_state.is_gone).map(|peer_state| peer_state.peer)
        {
            self.unseat(match_state, now, peer);
            self.guests.retain(|guest| guest.peer != peer);
            match_state.peer_states.retain(|peer_state| peer_state.peer != peer);
        }
    }

    pub(super) fn handle(
        &mut self,
        match_state: &mut MatchState,
        (at, from): (Instant, Peer),
        control: Control,
        game: &mut impl Game,
    ) -> Result<(), Violation> {
        let (Some(guest), Some(peer_state)) = (self.guest(from), match_state.peer_state(from)) else { return Ok(()) };
        match control {
            Control::Present { state_generation, standing } => {
                return self.handle_present(match_state, (at, from), state_generation, standing, game);
            }
            Control::Hash { state_generation, .. }
                if state_generation != peer_state.state_generation || !match_state.seating.has(from) => {}
            Control::Hash { .. } if guest.early_hashes.len() == KEPT_HASHES => {
                return Err("hashes of the far future".into());
            }
            Control::Hash { frame, hash, .. } => guest.early_hashes.push_back((frame, hash)),
            Control::Evidence(state) => {
                if std::mem::take(&mut guest.awaits_evidence) {
                    match_state.events.push_back((from, Event::Evidence(state)));
                }
            }
            Control::Late { delay } => self.input_was_late(match_state, at, delay),
            // These crossed this machine's first welcome as the host.
            Control::Vote(_) | Control::VoterStateRequest | Control::VoterState { .. } | Control::HostLeft => {}
            _ => return Err("a message that only a host may send".into()),
        }
        Ok(())
    }

    fn handle_present(
        &mut self,
        match_state: &mut MatchState,
        (now, peer): (Instant, Peer),
        state_generation: u32,
        standing: Standing,
        game: &mut impl Game,
    ) -> Result<(), Violation> {
        let (Some(guest), Some(peer_state)) = (self.guest(peer), match_state.peer_state(peer)) else { return Ok(()) };
        let (is_seated, is_current) = (match_state.seating.has(peer), state_generation == peer_state.state_generation);
        if is_seated && !is_current && guest.welcomed_on == Some(peer_state.link.epoch) {
            return Ok(());
        }
        let wants_seat = standing != Standing::Forked;
        let may_adopt = guest.was_lost && match_state.config.adopts_states && match_state.seating.peers().count() == 2;
        match standing {
            Standing::Seated { confirmed, decisions } if is_seated && is_current => {
                (guest.was_lost, guest.decisions) = (false, guest.decisions.max(decisions));
                self.resume(match_state, peer, confirmed, decisions);
                return Ok(());
            }
            Standing::PlayedOn(state) if is_seated && is_current && may_adopt => {
                let frame = match_state.timeline.frame;
                import(game, frame, &state)?;
                self.unseat(match_state, now, peer);
                match_state.timeline.restart_at(frame);
                self.spectator_feed.restart();
                match_state.events.push_back((peer, Event::Adopted));
            }

            Standing::Forked if is_seated => match_state.events.push_back((peer, Event::PlayedOn)),
            _ => {}
        }
        self.unseat(match_state, now, peer);
        self.guest(peer).into_iter().for_each(|guest| guest.wants_seat = wants_seat);
        Ok(())
    }

    fn resume(&mut self, match_state: &mut MatchState, peer: Peer, guest_confirmed: Frame, decisions: u32) {
        let confirmed =
            guest_confirmed.min(match_state.timeline.end_of(match_state.seats)).max(match_state.timeline.confirmed);
        let barrier = hashes::last_hash_frame(confirmed + match_state.delay().into()) + HASH_EVERY;
        match_state
            .peer_state_mut(peer)
            .into_iter()
            .for_each(|peer_state| peer_state.hash_history.barrier = Some(barrier));
        match_state.send(peer, Control::Resume { barrier });
        let lacking = self.unacknowledged.iter().filter(|decision| decision.number > decisions);
        lacking.for_each(|decision| match_state.send(peer, Control::Decision(decision.clone())));
        let [paused, lost] = self.away;
        match_state.send(peer, Control::Away { paused, lost });
    }

    /// Ends a guest's input where the host's copy of it ends. No one has confirmed any more than that.
    fn unseat(&mut self, match_state: &mut MatchState, now: Instant, peer: Peer) {
        let seats = match_state.seating.seats_of(peer);
        if seats.is_empty() {
            return;
        }
        let end = match_state.timeline.end_of(seats).max(match_state.timeline.confirmed);
        let tail = |seat| {
            end.back(TAIL).until(end).map(|frame| match_state.timeline.log(seat).get_or_predict(frame)).collect()
        };
        let tails = seats.iter().map(tail).collect();
        self.announce(match_state, now, end, Change::Vacate { peer, tails });
    }

    pub(super) fn may_do_without(match_state: &MatchState, peer: Peer, now: Instant) -> bool {
        let is_brief_pause = |absence| matches!(absence, HoldReason::Paused(time) if time < PAUSE_RESPECTED);
        match_state.absence_of(peer, now).is_some_and(|absence| !is_brief_pause(absence))
    }

    pub(super) fn play_on(&mut self, match_state: &mut MatchState, now: Instant) {
        for peer in
            Vec::from_iter(match_state.seating.peers().filter(|&peer| Self::may_do_without(match_state, peer, now)))
        {
            self.unseat(match_state, now, peer);
            match_state.send(peer, Control::Rollcall);
        }
    }

    pub(super) fn note_input(&mut self, from: Peer, received: &Received) {
        if let Some(settled) = received.settled {
            self.guest_confirmed = self.guest_confirmed.max(settled);
        }
        self.guest(from).into_iter().for_each(|guest| guest.decisions = guest.decisions.max(received.decisions));
    }

    /// While the guests could elect another host, nothing may be confirmed that such a host would not hear of.
    fn could_be_replaced(match_state: &MatchState) -> bool {
        match_state.has_other_players() && match_state.seating.electorate(match_state.me).count() >= 2
    }

    pub(super) fn limit_confirmation(&self, match_state: &mut MatchState) {
        match_state.timeline.confirmable_to = Self::could_be_replaced(match_state).then_some(self.guest_confirmed);
    }

    /// How far this guest may confirm. The others would hold an election without a guest whom they haven't heard of.
    pub(super) fn confirm_limit(&self, match_state: &MatchState, guest: Peer) -> Option<Frame> {
        let seated_by = match_state.seating.last_change(match_state.seating.seats_of(guest));
        let mut others = self.guests.iter().filter(|other| other.peer != guest && match_state.seating.has(other.peer));
        let is_known = others.clone().next().is_none() || others.any(|other| other.decisions >= seated_by);
        Self::could_be_replaced(match_state)
            .then(|| if is_known { match_state.timeline.known_to() } else { match_state.timeline.confirmed })
    }

    /// Half the guests' limit, since they may confirm frames later than the host does.
    fn is_busy(&self, match_state: &MatchState) -> bool {
        self.unacknowledged.len().max(match_state.timeline.unconfirmed_changes()) >= MAX_OPEN_DECISIONS / 2
    }

    /// Returns false if too many decisions are under way.
    pub(super) fn decide(&mut self, match_state: &mut MatchState, now: Instant, change: Change) -> bool {
        let has_room = !self.is_busy(match_state);
        if has_room {
            self.announce(match_state, now, next_open_frame(match_state), change);
        }
        has_room
    }

    fn announce(&mut self, match_state: &mut MatchState, now: Instant, frame: Frame, change: Change) {
        match_state.apply(now, frame, &change);
        let decision = Decision { number: match_state.decisions, frame, change };
        // A newcomer's welcome stands for the decision that seats it.
        let is_told = |guest: &&GuestRecord| match_state.seating.has(guest.peer) && !guest.wants_seat;
        for peer in Vec::from_iter(self.guests.iter().filter(is_told).map(|guest| guest.peer)) {
            match_state.send(peer, Control::Decision(decision.clone()));
        }
        self.unacknowledged.push_back(decision);
    }

    pub(super) fn input_was_late(&mut self, match_state: &mut MatchState, now: Instant, at_delay: u8) {
        if let Some(change) = self.tuning.after_late_input(match_state, now, at_delay) {
            self.decide(match_state, now, change);
        }
    }

    /// The host's work between frames.
    pub(super) fn update(&mut self, match_state: &mut MatchState, now: Instant, game: &impl Game) {
        let seated = self.guests.iter().filter(|guest| match_state.seating.has(guest.peer));
        let known_to_all = seated.map(|guest| guest.decisions).min().unwrap_or(u32::MAX);
        self.unacknowledged.retain(|decision| decision.number > known_to_all);
        for at in 0..self.guests.len() {
            if self.guests[at].wants_seat {
                self.welcome(match_state, now, at, game);
            } else if match_state.seating.has(self.guests[at].peer) {
                self.guests[at].compare_hashes(match_state, now, game);
            }
        }
        if let Some(change) = match_state.has_other_players().then(|| self.tuning.review(match_state, now)).flatten() {
            self.decide(match_state, now, change);
        }
        self.tell_who_is_away(match_state, now);
        self.spectator_feed.update(match_state, now, game);
    }

    fn tell_who_is_away(&mut self, match_state: &mut MatchState, now: Instant) {
        let away = [false, true].map(|lost| {
            let absence = |seat| match_state.absence_of(match_state.seating.peer_in(seat)?, now);
            let is_so = |&seat: &_| absence(seat).is_some_and(|why| matches!(why, HoldReason::Lost(_)) == lost);
            Seats::ALL.iter().filter(is_so).collect()
        });
        if std::mem::replace(&mut self.away, away) != away {
            let [paused, lost] = away;
            self.guests.iter().for_each(|guest| match_state.send(guest.peer, Control::Away { paused, lost }));
        }
    }

    /// Seats a guest from the host's next frame on, and sends it the last confirmed state to catch up from.
    fn welcome(&mut self, match_state: &mut MatchState, now: Instant, at: usize, game: &impl Game) {
        let GuestRecord { peer, seats, first_linked, .. } = self.guests[at];
        let (timeline, sync, has_other_players) =
            (&match_state.timeline, match_state.config.sync, match_state.has_other_players());
        // A welcome has no room for what is under way, and a guest couldn't catch up from far behind.
        let can_welcome = timeline.unconfirmed_changes() == 0
            && match_state.seating.departed.is_empty()
            && !(has_other_players && match_state.agreed_delay.is_changing())
            && timeline.frame - timeline.confirmed <= if has_other_players { MAX_AHEAD / 2 } else { 0 };
        if !can_welcome || self.is_busy(match_state) || match_state.absence_of(peer, now).is_some() {
            return;
        }
        let (config, fixed, announced) =
            (match_state.config, tuning::fixed_for_all(match_state), match_state.agreed_delay.now);
        let Some(peer_state) = match_state.peer_state_mut(peer) else { return };
        // A link so bad that no ping comes back is not waited on for ever.
        let has_measured = now >= peer_state.quality.first_at().unwrap_or(first_linked + MEASURING) + MEASURING;
        let pings = peer_state.quality.over(MEASURING, now);
        let suited = match delay::suited_to(pings, &config) {
            _ if fixed.is_some() => fixed,
            Some(suited) if sync == Sync::Rollback => Some(suited),
            suited => has_measured.then(|| suited.unwrap_or(announced)),
        };
        let Some(suited) = suited.map(|delay| delay::allowed(delay, sync)) else { return };
        peer_state.state_generation += 1;
        let (state_generation, epoch, frame) =
            (peer_state.state_generation, peer_state.link.epoch, match_state.timeline.confirmed);
        if !has_other_players {
            (match_state.agreed_delay, self.tuning) = (AgreedDelay::new(suited), DelayTuning::new(now));
        }
        self.announce(match_state, now, next_open_frame(match_state), Change::Seat { peer, seats, welcomed_at: frame });
        let on_the_way = (pings.median / 2).div_duration_f32(config.frame_period) as u32;
        let welcome = Welcome {
            state_generation,
            decisions: match_state.decisions,
            occupants: match_state.seating.occupants,
            wiring: match_state.timeline.wiring_at(frame),
            sync,
            delay: match_state.agreed_delay.now,
            frame,
            reached: match_state.timeline.frame
                + if sync == Sync::Rollback { on_the_way.min(PREDICTION_WINDOW / 2) } else { 0 },
            state: game.export(frame),
        };
        match_state.send(peer, Control::Welcome(welcome));
        let guest = &mut self.guests[at];
        (guest.wants_seat, guest.welcomed_on, guest.decisions) = (false, Some(epoch), match_state.decisions);
        guest.was_lost = false;
        guest.early_hashes.clear();
        if self.away != [Seats::NONE; 2] {
            match_state.send(peer, Control::Away { paused: self.away[0], lost: self.away[1] });
        }
        if suited > match_state.agreed_delay.now {
            self.decide(match_state, now, Change::SetDelay(suited));
        }
    }
}

/// No guest can have confirmed a frame that the host has sent no input for.
pub(super) fn next_open_frame(match_state: &MatchState) -> Frame {
    match_state.timeline.end_of(match_state.seats).max(match_state.timeline.first_frame_after_changes())
}

impl GuestRecord {
    fn compare_hashes(&mut self, match_state: &mut MatchState, now: Instant, game: &impl Game) {
        while let Some((frame, guest_hash)) =
            self.early_hashes.pop_front_if(|(frame, _)| *frame <= match_state.timeline.confirmed)
        {
            match match_state.hashes.at(frame) {
                Some(host_hash) if host_hash != guest_hash => {
                    self.repair(match_state, now, frame, [host_hash, guest_hash], game)
                }
                Some(_) => {
                    match_state.agree(self.peer, frame);
                    match_state.send(self.peer, Control::Agreed { frame });
                }
                None => {}
            }
        }
    }

    fn repair(
        &mut self,
        match_state: &mut MatchState,
        now: Instant,
        differed_at: Frame,
        hashes: [u64; 2],
        game: &impl Game,
    ) {
        let (frame, evidence) = (match_state.timeline.confirmed, match_state.timeline.export(differed_at, game));
        match_state.differ(now, self.peer, differed_at, hashes, [evidence.clone(), Vec::new()]);
        let Some(peer_state) = match_state.peer_state_mut(self.peer) else { return };
        (peer_state.state_generation, peer_state.hash_history.agreed) = (peer_state.state_generation + 1, frame);
        let state_generation = peer_state.state_generation;
        let state = game.export(frame);
        // The game doesn't wait for a repair, so a large state would be too old to use when it arrived. The guest asks for
        // a welcome instead, for which the game does wait.
        let fits = evidence.len() + state.len() <= CHUNK_LEN;
        let repair = Control::Repair {
            state_generation,
            differed_at,
            host_hash: hashes[0],
            evidence: if fits { evidence } else { Vec::new() },
            frame,
            state: fits.then_some(state),
        };
        match_state.send(self.peer, repair);
        self.early_hashes.clear();
        (self.welcomed_on, self.awaits_evidence) = (None, true);
    }
}
