//! How the guests of a missing or long paused host choose the next.
//!
//! Each votes for the *successor*: the earliest guest that it can reach and that is not paused. A vote names the
//! voter's last confirmed frame, and the voter confirms nothing after it. The successor asks, once, for the state of
//! any voter who has confirmed more than it has. With a majority, it goes on from the latest state.

use std::time::Duration;

use web_time::Instant;

use super::{
    Event, Game,
    electorate::{Electorate, HostAbsence},
    host::Host,
    match_state::{MAX_OPEN_DECISIONS, MatchState},
    peer_state::PeerState,
    timeouts::REPLACED_AFTER,
};
use crate::{
    Epoch, Frame, Peer,
    wire::{CloseReason, Control, Vote},
};

/// Votes are repeated, since a link may die with one on it.
const VOTE_EVERY: Duration = Duration::from_millis(500);
/// A vote, a call, or word that the host has left, counts for this long after it arrives.
const STALE_AFTER: Duration = Duration::from_secs(2);
/// How long a successor who has a majority waits for the remaining votes.
const STRAGGLER_TIME: Duration = Duration::from_millis(700);
/// How long the successor waits for a voter's state to start arriving, and then for each further chunk.
const STATE_TIME: Duration = Duration::from_secs(5);

/// A vote for this computer.
struct ReceivedVote {
    at: Instant,
    voter: Peer,
    vote: Vote,
}

/// A voter's state, which this computer has asked for.
struct StateRequest {
    voter: Peer,
    /// The link that the request went out on. On a new link it has to be made again.
    epoch: Epoch,
    at: Instant,
    /// The frame that the voter's vote named.
    frame: Frame,
    /// The answer, once it has arrived.
    state: Option<Vec<u8>>,
}

#[derive(Default)]
pub(super) struct Election {
    /// At most one for each seated guest.
    votes: Vec<ReceivedVote>,
    /// At most one for each seated guest.
    state_requests: Vec<StateRequest>,
    /// The guests that this computer has voted for since it last changed hosts. It accepts a welcome from any of them.
    voted_for: Vec<Peer>,
    /// When this computer last sent its vote, or told the others why there is an election.
    last_sent: Option<Instant>,
    /// When another guest last said that the host has left. The host's close reason is a single packet, which this
    /// computer may have missed.
    heard_host_left: Option<Instant>,
    /// When this player chose to play on without a paused host. That lapses when the host is back.
    called_at: Option<Instant>,
    /// When another guest last said that its player has.
    heard_call: Option<Instant>,
    /// Why there was an election on the last frame, if there was one.
    reason: Option<HostAbsence>,
    majority_since: Option<Instant>,
}

impl Election {
    /// Starts an election, for a host who has been paused for too long.
    pub(super) fn call(&mut self, now: Instant) {
        self.called_at = Some(now);
    }

    /// How long ago this guest called the election that is under way, if it did.
    pub(super) fn called_for(&self, now: Instant) -> Option<Duration> {
        self.called_at.map(|at| now.saturating_duration_since(at))
    }

    pub(super) fn has_voted_for(&self, peer: Peer) -> bool {
        self.voted_for.contains(&peer)
    }

    pub(super) fn has_asked_for_state_of(&self, peer: Peer) -> bool {
        self.state_requests.iter().any(|request| request.voter == peer)
    }

    /// Takes a message from another guest.
    pub(super) fn handle(
        &mut self,
        match_state: &mut MatchState,
        at: Instant,
        from: Peer,
        control: Control,
        game: &impl Game,
    ) {
        if !match_state.seating.has(from) {
            return;
        }
        match control {
            Control::HostLeft => self.heard_host_left = Some(at),
            Control::CallElection => self.heard_call = Some(at),
            // An honest voter can't have confirmed a frame that this computer never gave input for.
            Control::Vote(vote) if vote.confirmed <= match_state.timeline.end_of(match_state.seats) => {
                self.votes.retain(|earlier| earlier.voter != from && match_state.seating.has(earlier.voter));
                self.votes.push(ReceivedVote { at, voter: from, vote });
            }
            Control::VoterStateRequest if self.has_voted_for(from) => {
                let frame = match_state.timeline.confirmed;
                match_state.send(from, Control::VoterState { frame, state: game.export(frame) });
            }
            Control::VoterState { frame, state } => {
                let is_answered = |request: &&mut StateRequest| request.voter == from && request.frame == frame;
                if let Some(request) = self.state_requests.iter_mut().find(is_answered) {
                    request.state = Some(state);
                }
            }
            _ => {}
        }
    }

    /// Asks each voter who has confirmed more than this computer for its state, unless that is here or on its way.
    fn request_states(&mut self, match_state: &mut MatchState, now: Instant) {
        self.state_requests.retain(|request| match_state.seating.has(request.voter));
        for &ReceivedVote { voter, vote: Vote { confirmed: frame, .. }, .. } in &self.votes {
            let Some(epoch) = match_state.peer_state(voter).map(|voter| voter.link.epoch) else { continue };
            let has_asked = self.state_requests.iter().any(|request| {
                request.voter == voter && request.frame == frame && (request.state.is_some() || request.epoch == epoch)
            });
            if frame > match_state.timeline.confirmed && !has_asked {
                self.state_requests.retain(|request| request.voter != voter);
                self.state_requests.push(StateRequest { voter, epoch, at: now, frame, state: None });
                match_state.send(voter, Control::VoterStateRequest);
            }
        }
    }

    fn state_of(&self, received: &ReceivedVote) -> Option<&[u8]> {
        let is_for_vote =
            |request: &&StateRequest| request.voter == received.voter && request.frame == received.vote.confirmed;
        self.state_requests.iter().find(is_for_vote)?.state.as_deref()
    }

    /// Whether a state from one of these voters is still on its way, and is still later than this computer's own.
    fn awaits_state(&self, match_state: &MatchState, voters: &[Peer], now: Instant) -> bool {
        self.state_requests.iter().any(|request| {
            let last_chunk_at =
                match_state.peer_state(request.voter).and_then(|voter| voter.link.inbox.last_chunk_at());
            let last_progress = last_chunk_at.unwrap_or(request.at).max(request.at);
            request.state.is_none()
                && request.frame > match_state.timeline.confirmed
                && voters.contains(&request.voter)
                && now.saturating_duration_since(last_progress) < STATE_TIME
        })
    }
}

fn own_vote(match_state: &MatchState) -> Vote {
    let confirmed = match_state.timeline.confirmed;
    Vote {
        decisions: match_state.decisions,
        since: match_state.seating.since(match_state.me).unwrap_or_default(),

        wiring: match_state.timeline.wiring_at(confirmed),
        confirmed,
    }
}

/// What this computer has just done in an election.
pub(super) enum Outcome {
    /// The host has left, and so has everyone else.
    LeftAlone,
    Voted,
    Elected(Box<Host>),
    /// An election that was called for a paused host has ended with no result.
    CalledOff,
}

fn is_fresh(at: Instant, now: Instant) -> bool {
    now.saturating_duration_since(at) < STALE_AFTER
}

impl Election {
    /// Why there should be an election now, if there should.
    fn find_reason(&self, host: &PeerState, now: Instant) -> Option<HostAbsence> {
        let has_heard = |word: Option<Instant>| word.is_some_and(|at| is_fresh(at, now));
        match host.link.lost_for(now) {
            Some(_) if host.is_gone || has_heard(self.heard_host_left) => Some(HostAbsence::Left),
            Some(time) => (time >= REPLACED_AFTER).then_some(HostAbsence::Silent),
            // Another guest's call counts only if this one has seen the long pause too.
            None if self.called_at.is_some() || has_heard(self.heard_call) => {
                host.link.pauses.is_overlong(now).then_some(HostAbsence::Paused)
            }
            None => None,
        }
    }

    /// If the host is to be replaced, votes for the successor, or counts the votes if that is this computer.
    pub(super) fn update(
        &mut self,
        match_state: &mut MatchState,
        now: Instant,
        game: &mut impl Game,
    ) -> Option<Outcome> {
        let majority_since = self.majority_since.take();
        let host = match_state.peer_state(match_state.host)?;
        let reason = self.find_reason(host, now);
        let earlier_reason = std::mem::replace(&mut self.reason, reason);
        if reason != Some(HostAbsence::Paused) {
            self.called_at = None;
        }
        let Some(reason) = reason else {
            return (earlier_reason == Some(HostAbsence::Paused)).then_some(Outcome::CalledOff);
        };
        let saw_host_leave = host.is_gone && reason == HostAbsence::Left;

        let is_seated_guest =
            |other: &&PeerState| other.peer != match_state.host && match_state.seating.has(other.peer);
        if saw_host_leave && match_state.peer_states.iter().filter(is_seated_guest).all(|guest| guest.is_gone) {
            let ended = Event::Ended { reason: CloseReason::Left, detail: String::new() };
            match_state.events.push_back((match_state.host, ended));
            return Some(Outcome::LeftAlone);
        }
        // The others pass a crawling guest over, as they do a paused one.
        if match_state.pace.is_crawling() {
            return None;
        }
        let electorate = Electorate::of(match_state, reason, now);
        let reachable = &electorate.reachable;
        let successor = reachable.iter().copied().fold(match_state.me, Peer::min);
        self.votes.retain(|ReceivedVote { at, voter, vote }| {
            // A voter who has been seated again since its vote has withdrawn it.
            is_fresh(*at, now) && reachable.contains(voter) && Some(vote.since) >= match_state.seating.since(*voter)
        });

        if self.last_sent.is_none_or(|last| now - last >= VOTE_EVERY) {
            self.last_sent = Some(now);
            for &guest in reachable {
                if saw_host_leave {
                    match_state.send(guest, Control::HostLeft);
                } else if self.called_at.is_some() {
                    match_state.send(guest, Control::CallElection);
                }
            }
            if successor != match_state.me {
                match_state.timeline.confirmable_to = Some(match_state.timeline.confirmed);
                self.voted_for.retain(|&earlier| earlier != successor && match_state.seating.has(earlier));
                self.voted_for.push(successor);
                match_state.send(successor, Control::Vote(own_vote(match_state)));
                return Some(Outcome::Voted);
            }
        }
        if successor != match_state.me {
            return None;
        }

        self.request_states(match_state, now);
        // A vote counts only once this computer has every frame that the voter has confirmed.
        let counted = Vec::from_iter(self.votes.iter().filter(|received| {
            received.vote.confirmed <= match_state.timeline.confirmed || self.state_of(received).is_some()
        }));
        let supporters = counted.len() + 1;
        if !electorate.is_majority(supporters) || self.awaits_state(match_state, reachable, now) {
            return None;
        }
        let majority_since = majority_since.unwrap_or(now);
        if supporters < electorate.guests && now - majority_since < STRAGGLER_TIME {
            self.majority_since = Some(majority_since);
            return None;
        }
        Some(Outcome::Elected(Box::new(self.take_over(match_state, now, &counted, game))))
    }

    /// Makes this computer the host of the voters, from the latest state that any of them has confirmed.
    fn take_over(
        &self,
        match_state: &mut MatchState,
        now: Instant,
        votes: &[&ReceivedVote],
        game: &mut impl Game,
    ) -> Host {
        let own = own_vote(match_state);
        let own_state = game.export(own.confirmed);
        let mut candidates = vec![(&own, &own_state[..])];
        candidates.extend(votes.iter().filter_map(|received| Some((&received.vote, self.state_of(received)?))));
        candidates.sort_by_key(|(vote, _)| std::cmp::Reverse(vote.confirmed));

        let imported = candidates.into_iter().find(|(vote, state)| game.import(vote.confirmed, state).is_ok());
        let adopted = imported.map_or(&own, |(vote, _)| vote);

        let is_voter = |peer: Peer| votes.iter().any(|received| received.voter == peer);

        let mut host = Host::new(now);
        for received in votes {
            host.add_guest(now, received.voter, match_state.seating.seats_of(received.voter), true);
        }
        match_state.peer_states.retain(|peer_state| is_voter(peer_state.peer));
        // Datagrams carry only the low bits of the count of decisions. Going on from just past every voter's count
        // makes the datagrams that they have already sent look stale. An honest voter's count is close to this
        // computer's.
        let highest = votes.iter().map(|received| received.vote.decisions).fold(own.decisions, u32::max);
        match_state.decisions = highest.min(match_state.decisions + 2 * MAX_OPEN_DECISIONS as u32) + 1;
        match_state.host = match_state.me;

        match_state.start_alone_at(adopted.confirmed, adopted.wiring);
        match_state.events.push_back((match_state.me, Event::NewHost));
        host
    }
}
