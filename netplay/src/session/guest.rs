//! A guest's part: it follows the host, and checks everything that it is told.

use std::time::Duration;

use web_time::Instant;

use super::{
    Desync, Event, Game,
    delay::{self, AgreedDelay},
    election::{Election, Outcome},
    electorate::{Electorate, HostAbsence},
    event::{Violation, check, import},
    exchange::{MAX_AHEAD, Received},
    hashes::Hashes,
    host::Host,
    link::Presence,
    match_state::{MAX_OPEN_DECISIONS, MAX_PEERS, MatchState},
    seating::Seating,
    timeline::FrameChange,
};
use crate::{
    Frame, Peer, Seats, Wiring,
    wire::{Change, Control, Decision, Standing, Welcome},
};

/// Over a year of play. No counter that starts below this can overflow.
pub(super) const MAX_COUNT: u32 = 1 << 31;
/// A guest whose call has brought no new host in this time is offered to play on alone.
const ELECTION_TIME: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Stage {
    /// Waiting for a welcome, with no game to play.
    #[default]
    Unseated,
    Seated,
    /// It has voted for another host, and confirms nothing until it is welcomed again.
    Voted,
    /// It has no seat, and keeps the match's game as one of its own.
    Apart(Apart),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Apart {
    /// If not, it is *stranded*: it has found the room as a newcomer, and its game stands still where the match stopped.
    pub(super) plays_on: bool,
    pub(super) wish: Wish,
}

/// Whether a welcome may replace the game of a guest who is apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wish {
    /// It may not.
    KeepGame,
    /// It may, since the host has just been sent this game to go on from.
    SentGame,
    /// It may, since the player has asked for a seat.
    TakeSeat,
}

impl Stage {
    pub(super) fn apart(self) -> Option<Apart> {
        if let Self::Apart(apart) = self { Some(apart) } else { None }
    }

    pub(super) fn keeps_game(self) -> bool {
        self.apart().is_some_and(|apart| apart.wish == Wish::KeepGame)
    }
}

#[derive(Default)]
pub(super) struct Guest {
    pub(super) stage: Stage,
    election: Election,
    /// The host wants to hear how far this guest has confirmed.
    pub(super) reports_confirmed: bool,
}

/// Which of the host's states this guest's game follows from.
pub(super) fn state_generation(match_state: &MatchState) -> u32 {
    match_state.peer_state(match_state.host).map_or(0, |host| host.state_generation)
}

impl Guest {
    /// Tells the host where this guest stands. To a successor that it has voted for, it asks again for the welcome,
    /// which may have died with a link. Any other guest is sent nothing.
    pub(super) fn send_standing(&mut self, match_state: &mut MatchState, to: Peer) {
        // The host has turned down the game that was sent, or the link may have been down for so long that it is no
        // longer this guest's latest.
        if let Stage::Apart(Apart { wish: wish @ Wish::SentGame, .. }) = &mut self.stage
            && to == match_state.host
        {
            *wish = Wish::KeepGame;
        }
        let confirmed = match_state.timeline.confirmed;
        let standing = match self.stage {
            _ if self.election.has_voted_for(to) => Standing::Unseated,
            _ if to != match_state.host => return,
            Stage::Unseated => Standing::Unseated,
            Stage::Seated => Standing::Seated { confirmed, decisions: match_state.decisions },
            Stage::Voted => Standing::Voted,
            Stage::Apart(Apart { wish: Wish::TakeSeat, .. }) => Standing::Unseated,
            Stage::Apart(_) => Standing::Forked,
        };
        let state_generation = match_state.peer_state(to).map_or(0, |peer_state| peer_state.state_generation);
        match_state.send(to, Control::Present { state_generation, standing });
    }

    pub(super) fn takes_states_from(&self, match_state: &MatchState, peer: Peer) -> bool {
        peer == match_state.host || self.election.has_voted_for(peer) || self.election.has_asked_for_state_of(peer)
    }

    pub(super) fn note_input(&mut self, match_state: &mut MatchState, from: Peer, received: &Received) {
        if from == match_state.host && self.stage == Stage::Seated && received.decisions <= match_state.decisions {
            let timeline = &mut match_state.timeline;
            timeline.decided_to = timeline.decided_to.max(Some(received.end));
            // Among three or more, the host names the limit. Between two, it is as far as the host has both players'
            // input: a third player may yet be seated from the frame where the host's input ends.
            let confirm_limit = received.settled.unwrap_or(received.acknowledged.min(received.end));
            timeline.confirmable_to = timeline.confirmable_to.max(Some(confirm_limit));
            self.reports_confirmed = received.settled.is_some();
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
        match control {
            // It answers a request from before the link was lost. This guest has played on since, and keeps its game.
            Control::Welcome(welcome) if from == match_state.host && self.stage.keeps_game() => {
                if let Some(host) = match_state.peer_state_mut(from) {
                    host.state_generation = welcome.state_generation;
                }
                self.send_standing(match_state, from);
            }
            Control::Welcome(welcome) if from == match_state.host || self.election.has_voted_for(from) => {
                return self.handle_welcome(match_state, at, from, &welcome, game);
            }
            control if from != match_state.host => self.election.handle(match_state, at, from, control, game),
            Control::Present { .. }
            | Control::Hash { .. }
            | Control::Evidence(_)
            | Control::Late { .. }
            | Control::Game { .. } => {
                return Err("a message that only a guest may send".into());
            }
            Control::Rollcall => self.send_standing(match_state, from),
            Control::GameRequest => {
                if self.stage.keeps_game() {
                    match_state.events.push_back((from, Event::GameRequested));
                }
            }
            _ if self.stage != Stage::Seated => {}
            Control::Resume { barrier } => {
                if let Some(host) = match_state.peer_state_mut(from) {
                    host.hash_history.barrier = Some(barrier);
                }
            }
            Control::Agreed { frame } => match_state.report_agreement(from, frame.min(match_state.timeline.confirmed)),
            Control::Decision(decision) => return apply_decision(match_state, at, &decision, game),
            Control::Away { paused, lost } => note_absences(match_state, at, paused, lost),
            Control::Slow(peer) => match_state.note_slow(at, peer),
            Control::Repair { state_generation, differed_at, host_hash, evidence, frame, state } => {
                let differed_at = differed_at.min(match_state.timeline.confirmed);
                let own_state = match_state.timeline.export(differed_at, game);
                let desync = Desync {
                    host_hash,
                    guest_hash: match_state.hashes.at(differed_at).unwrap_or_default(),
                    host_state: evidence,
                    guest_state: own_state.clone(),
                    ..match_state.desync_at(from, differed_at)
                };
                match_state.report_desync(at, from, desync);
                repair(match_state, state_generation, frame, state, game)?;
                // After any request for a welcome, which would otherwise wait behind it.
                match_state.send(from, Control::Evidence(own_state));
            }
            // The guard on `Welcome` above takes every one from the host.
            Control::Welcome(_) => {}
            // These are for other guests or for spectators, or have been taken by `MatchState::reassemble`.
            Control::HostLeft
            | Control::CallElection
            | Control::Vote(_)
            | Control::VoterStateRequest
            | Control::VoterState { .. }
            | Control::View { .. }
            | Control::Feed(_)
            | Control::StartOfChunks { .. }
            | Control::Chunk(_)
            | Control::ChunkReceived
            | Control::EndOfChunks { .. } => {}
        }
        Ok(())
    }

    fn handle_welcome(
        &mut self,
        match_state: &mut MatchState,
        now: Instant,
        host: Peer,
        welcome: &Welcome,
        game: &mut impl Game,
    ) -> Result<(), Violation> {
        let &Welcome { state_generation, decisions, occupants, wiring, sync, delay, frame, reached, .. } = welcome;
        let seating = Seating::new(occupants, decisions);
        let latest_frame = occupants.iter().flatten().map(|occupant| occupant.since).fold(reached, Frame::max);
        let seats_us_both = seating.seats_of(match_state.me) == match_state.seats && seating.has(host);
        if !seats_us_both || latest_frame - frame > MAX_AHEAD || frame.0.max(decisions) > MAX_COUNT {
            return Err("an impossible welcome".into());
        }
        import(game, frame, &welcome.state)?;
        let old_host = std::mem::replace(&mut match_state.host, host);
        if old_host != host {
            match_state.peer_states.retain(|peer_state| peer_state.peer != old_host);
            match_state.events.push_back((host, Event::NewHost));
            self.election = Election::default();
        }
        match_state.decisions = decisions;
        match_state.config.sync = sync;
        match_state.start_at(frame, wiring, occupants);
        match_state.timeline.decided_to = Some(frame);
        match_state.timeline.confirmable_to = Some(frame);
        match_state.catch_up_to = reached;
        match_state.agreed_delay = AgreedDelay::new(delay::allowed(delay, sync));
        for peer in seating.peers() {
            match_state.start_input_to(peer, now, frame);
        }
        if let Some(host) = match_state.peer_state_mut(host) {
            host.state_generation = state_generation;
        }
        for peer in seating.peers().filter(|&peer| peer != match_state.me) {
            match_state.events.push_back((peer, Event::AlreadySeated));
        }
        match_state.events.push_back((match_state.me, Event::Seated));
        self.stage = Stage::Seated;
        Ok(())
    }

    /// Takes part in an election if the host is gone. Returns this computer's new role if it has been elected.
    pub(super) fn update_election(
        &mut self,
        match_state: &mut MatchState,
        now: Instant,
        game: &mut impl Game,
    ) -> Option<Host> {
        if self.stage.apart().is_none() {
            match self.election.update(match_state, now, game)? {
                Outcome::LeftAlone => self.play_on(match_state),
                Outcome::Voted => self.stage = Stage::Voted,
                Outcome::Elected(host) => return Some(*host),
                // A voter confirms nothing until it is welcomed again, and with no new link nothing else asks for that.
                Outcome::CalledOff if self.stage == Stage::Voted => self.send_standing(match_state, match_state.host),
                Outcome::CalledOff => {}
            }
        }
        None
    }

    /// Whether this guest may [`Self::leave_paused_host`]. It may not while the election that it called is still young.
    pub(super) fn may_leave_paused_host(&self, match_state: &MatchState, now: Instant) -> bool {
        match_state.has_other_players()
            && match_state.is_paused_too_long(match_state.host, now)
            && !match_state.pace.is_crawling()
            && self.election.called_for(now).is_none_or(|time| time >= ELECTION_TIME)
    }

    /// Calls an election. If this guest reaches too few of the others for one, or has called one in vain, it plays on
    /// alone instead.
    pub(super) fn leave_paused_host(&mut self, match_state: &mut MatchState, now: Instant) {
        let electorate = Electorate::of(match_state, HostAbsence::Paused, now);
        if self.election.called_for(now).is_none() && electorate.is_majority(electorate.reachable.len() + 1) {
            return self.election.call(now);
        }
        self.play_on(match_state);
        // The link is up, so no reconnection will tell the host.
        let state_generation = state_generation(match_state);
        match_state.send(match_state.host, Control::Present { state_generation, standing: Standing::Forked });
    }

    pub(super) fn play_on(&mut self, match_state: &mut MatchState) {
        self.stage = Stage::Apart(Apart { plays_on: true, wish: Wish::KeepGame });
        // A successor for whom it has voted may no longer replace its game.
        self.election = Election::default();
        match_state.unseat_all_others();

        let timeline = &mut match_state.timeline;
        let frame = timeline.frame.max(timeline.first_frame_after_changes());
        // Where players take turns, it may be the turn of one who is now gone, so this guest gets the first pad.
        if timeline.wiring_at(frame).takes_turns() {
            timeline.add_change(frame, FrameChange::Rewire(Wiring::SHARED));
        }
    }
}

/// Takes in the host's word on which other guests are paused or lost, and reports what has changed.
fn note_absences(match_state: &mut MatchState, at: Instant, paused: Seats, lost: Seats) {
    for peer_state in match_state.peer_states.iter_mut().filter(|peer_state| peer_state.peer != match_state.host) {
        let is_among = |seats| !(match_state.seating.seats_of(peer_state.peer) & seats).is_empty();
        let (is_paused, is_lost) = (is_among(paused), is_among(lost));
        peer_state.reported_pauses.note(at, is_paused);
        let pause_began = peer_state.reported_pauses.began(at).unwrap_or(at);
        let (presence, event) = match (peer_state.reported, is_paused, is_lost) {
            (Presence::Lost { .. }, _, true) | (Presence::Paused { .. }, true, false) => continue,
            (_, _, true) => (Presence::Lost { since: at }, Event::Lost),
            (_, true, _) => (Presence::Paused { since: pause_began }, Event::Paused(true)),
            (Presence::Lost { .. }, ..) => (Presence::Playing, Event::Reconnected),
            (Presence::Paused { .. }, ..) => (Presence::Playing, Event::Paused(false)),
            (Presence::Playing, ..) => continue,
        };
        peer_state.reported = presence;
        match_state.events.push_back((peer_state.peer, event));
    }
}

/// Goes on from the host's `state` at `frame`. If there is none, or it is too old to use, asks for a welcome.
fn repair(
    match_state: &mut MatchState,
    new_generation: u32,
    frame: Frame,
    state: Option<Vec<u8>>,
    game: &mut impl Game,
) -> Result<(), Violation> {
    if frame > match_state.timeline.end_of(match_state.seats) {
        return Err("a state from the far future".into());
    }
    let Some(state) = state.filter(|_| match_state.timeline.can_restart_at(frame)) else {
        let request =
            Control::Present { state_generation: state_generation(match_state), standing: Standing::Unseated };
        match_state.send(match_state.host, request);
        return Ok(());
    };
    import(game, frame, &state)?;
    let reached = match_state.timeline.restart_at(frame);
    match_state.catch_up_to = match_state.catch_up_to.max(reached);
    match_state.hashes = Hashes::default();
    if let Some(host) = match_state.peer_state_mut(match_state.host) {
        host.state_generation = new_generation;
        host.hash_history.agreed = frame;
    }
    Ok(())
}

fn apply_decision(
    match_state: &mut MatchState,
    now: Instant,
    decision: &Decision,
    game: &mut impl Game,
) -> Result<(), Violation> {
    // After a new link, the host sends again, in order, every decision that may have died with the old one. So one that
    // is out of turn is a repeat, or will be repeated.
    if decision.number != match_state.decisions + 1 {
        return Ok(());
    }
    let MatchState { timeline, seating, .. } = &*match_state;
    let frame = decision.frame;
    let first_open = match decision.change {
        Change::Vacate { .. } => timeline.confirmable_to.unwrap_or_default(),
        Change::Command(_) | Change::SetDelay(_) | Change::TryDelay(_) | Change::Rewire(_) | Change::Seat { .. } => {
            timeline.decided_to.unwrap_or_default().max(timeline.first_frame_after_changes())
        }
    };
    if frame < first_open {
        return Err("a change to a confirmed frame".into());
    }
    if frame - timeline.end_of(match_state.seats) > 2 * MAX_AHEAD
        || timeline.unconfirmed_changes() >= MAX_OPEN_DECISIONS
    {
        return Err("changes for the far future".into());
    }
    let is_possible = match decision.change {
        Change::Command(ref command) if !timeline.has_room_for_command(frame, command.len()) => {
            return Err("oversized commands".into());
        }
        Change::Command(ref command) => {
            check(game, command)?;
            true
        }
        Change::Seat { peer, seats, .. } => {
            let is_free = |seat| seating.peer_in(seat).is_none() && timeline.log(seat).end() <= frame;
            !seats.is_empty() && !seating.has(peer) && seats.iter().all(is_free)
        }
        Change::Vacate { peer, ref tails } => {
            let seats = seating.seats_of(peer);
            let fills_gap = |(seat, tail): (_, &Vec<_>)| (frame - timeline.log(seat).end()) as usize <= tail.len();
            ![match_state.me, match_state.host].contains(&peer)
                && seating.departed.len() < MAX_PEERS
                && seats.len() == tails.len()
                && seats.iter().zip(tails).all(fills_gap)
        }
        Change::SetDelay(_) | Change::TryDelay(_) | Change::Rewire(_) => true,
    };
    if !is_possible {
        return Err("an impossible seating".into());
    }
    match_state.apply(now, frame, &decision.change);
    // If the game was being held for the guest who has been unseated, the player is told that it goes on.
    if let Change::Vacate { peer, .. } = decision.change
        && let Some(peer_state) = match_state.peer_state_mut(peer)
        && std::mem::replace(&mut peer_state.reported, Presence::Playing) != Presence::Playing
    {
        match_state.events.push_back((peer, Event::PlayedOn));
    }
    Ok(())
}
