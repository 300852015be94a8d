//! How the guests of a missing host choose the next.
//!
//! Each votes for the *heir*: the earliest guest that it can reach and that is not paused. A vote carries the voter's
//! last confirmed state, and the voter confirms nothing after it. With a majority, the heir goes on from the latest of
//! those states.

use std::time::Duration;

use web_time::Instant;

use super::{
    Event, Game, HoldReason, REPLACED_AFTER,
    host::Host,
    match_state::{MAX_OPEN_DECISIONS, MatchState},
    peer_state::PeerState,
};
use crate::{
    Peer,
    wire::{CloseReason, Control, Vote},
};

/// Votes are repeated, since a link may die with one on it.
const VOTE_EVERY: Duration = Duration::from_millis(500);
/// What another guest said longer ago than this may no longer hold.
const STALE_AFTER: Duration = Duration::from_secs(2);
/// How long a majority waits for the rest.
const STRAGGLER_TIME: Duration = Duration::from_millis(700);

#[derive(Default)]
pub(super) struct Election {
    votes: Vec<(Instant, Peer, Vote)>,
    /// Their welcome is taken for as long as this host's term lasts.
    voted_for: Vec<Peer>,
    last_spoke: Option<Instant>,
    /// The host's reason is one packet, which another guest may have had instead.
    heard_host_left: Option<Instant>,
    majority_since: Option<Instant>,
}

impl Election {
    pub(super) fn has_voted_for(&self, peer: Peer) -> bool {
        self.voted_for.contains(&peer)
    }

    pub(super) fn hear(&mut self, match_state: &MatchState, (at, from): (Instant, Peer), control: Control) {
        match control {
            _ if !match_state.seating.has(from) => {}
            Control::HostLeft => self.heard_host_left = Some(at),
            // It can't have confirmed input that this machine never gave.
            Control::Vote(vote) if vote.confirmed <= match_state.timeline.end_of(match_state.seats) => {
                self.votes.retain(|&(_, voter, _)| voter != from && match_state.seating.has(voter));
                self.votes.push((at, from, vote));
            }
            _ => {}
        }
    }
}

fn own_vote(match_state: &MatchState, game: &impl Game) -> Vote {
    let (confirmed, electorate) =
        (match_state.timeline.confirmed, match_state.seating.electorate(match_state.host).collect());
    let (wiring, state) = (match_state.timeline.wiring_at(confirmed), game.export(confirmed));
    let (&MatchState { match_id, term, decisions, .. }, since) =
        (match_state, match_state.seating.since(match_state.me).unwrap_or_default());
    Vote { match_id, term, decisions, since, electorate, wiring, confirmed, state }
}

/// What this machine has just done in an election.
pub(super) enum Outcome {
    /// The host has left, and so has everyone else.
    LeftAlone,
    Voted,
    Elected(Box<Host>),
}

/// A paused guest runs no frame, and so would neither vote nor count.
fn can_take_part(other_guest: &PeerState, now: Instant) -> bool {
    other_guest
        .link
        .presence
        .absence(now)
        .is_none_or(|why| matches!(why, HoldReason::Paused(time) if time < STALE_AFTER))
}

impl Election {
    /// Votes or counts, if the host is gone.
    pub(super) fn update(
        &mut self,
        match_state: &mut MatchState,
        now: Instant,
        game: &mut impl Game,
    ) -> Option<Outcome> {
        let majority_since = self.majority_since.take();
        let host = match_state.peer_state(match_state.host)?;
        let (missing, sent_close_reason) = (host.link.lost_for(now)?, host.is_gone);
        let is_fresh = |at: Instant| now.saturating_duration_since(at) < STALE_AFTER;
        let has_left = sent_close_reason || self.heard_host_left.is_some_and(is_fresh);
        if !has_left && missing < REPLACED_AFTER {
            return None;
        }
        let other_guests = match_state
            .peer_states
            .iter()
            .filter(|peer_state| peer_state.peer != match_state.host && match_state.seating.has(peer_state.peer));
        if sent_close_reason && other_guests.clone().all(|other_guest| other_guest.is_gone) {
            match_state
                .events
                .push_back((match_state.host, Event::Ended { reason: CloseReason::Left, detail: String::new() }));
            return Some(Outcome::LeftAlone);
        }
        let reached = Vec::from_iter(
            other_guests.filter(|other_guest| can_take_part(other_guest, now)).map(|other_guest| other_guest.peer),
        );
        let successor = reached.iter().copied().fold(match_state.me, Peer::min);
        let stands =
            |voter, vote: &Vote| reached.contains(&voter) && Some(vote.since) >= match_state.seating.since(voter);
        self.votes.retain(|(at, voter, vote)| is_fresh(*at) && stands(*voter, vote));
        if self.last_spoke.is_none_or(|last| now - last >= VOTE_EVERY) {
            self.last_spoke = Some(now);
            reached
                .iter()
                .filter(|_| sent_close_reason)
                .for_each(|&other_guest| match_state.send(other_guest, Control::HostLeft));
            if successor != match_state.me {
                match_state.timeline.confirmable_to = Some(match_state.timeline.confirmed);
                self.voted_for.retain(|&earlier| earlier != successor && match_state.seating.has(earlier));
                self.voted_for.push(successor);
                match_state.send(successor, Control::Vote(own_vote(match_state, game)));
                return Some(Outcome::Voted);
            }
        }
        let (supporters, guests) = (self.votes.len() + 1, match_state.seating.peers().count() - 1);
        if successor != match_state.me || 2 * supporters <= guests + usize::from(!has_left) {
            return None;
        }
        let since = *self.majority_since.insert(majority_since.unwrap_or(now));
        (supporters == guests || now - since >= STRAGGLER_TIME)
            .then(|| Outcome::Elected(take_over(match_state, now, &self.votes, game).into()))
    }
}

fn take_over(
    match_state: &mut MatchState,
    now: Instant,
    votes: &[(Instant, Peer, Vote)],
    game: &mut impl Game,
) -> Host {
    let own = own_vote(match_state, game);
    let mut all = Vec::from_iter(votes.iter().map(|(.., vote)| vote).chain([&own]));
    all.sort_by_key(|vote| std::cmp::Reverse(vote.confirmed));
    let has_voted = |peer: &Peer| *peer == match_state.me || votes.iter().any(|(_, voter, _)| voter == peer);
    let is_complete =
        |vote: &&Vote| (vote.match_id, vote.term) == (own.match_id, own.term) && vote.electorate.iter().all(has_voted);
    let adopted = all.iter().find(|vote| game.import(vote.confirmed, &vote.state).is_ok()).unwrap_or(&&own).confirmed;
    // Otherwise someone who was not asked may have confirmed other input for the frames to come.
    if !all.iter().all(is_complete) || adopted != all[0].confirmed {
        match_state.match_id = match_state.new_match_id();
    }
    let wiring = all.iter().find(|vote| vote.confirmed == adopted).map_or(own.wiring, |vote| vote.wiring);
    let mut host = Host::new(now);
    votes.iter().for_each(|&(_, voter, _)| host.admit(now, voter, match_state.seating.seats_of(voter), true));
    match_state.peer_states.retain(|peer_state| votes.iter().any(|(_, voter, _)| *voter == peer_state.peer));
    // Just past the counts in the voters' datagrams, which have only its low bits.
    let highest = all
        .iter()
        .map(|vote| vote.decisions)
        .fold(0, u32::max)
        .min(match_state.decisions + 2 * MAX_OPEN_DECISIONS as u32);
    (match_state.host, match_state.term, match_state.decisions) = (match_state.me, match_state.term + 1, highest + 1);
    match_state.start_alone_at(adopted, wiring);
    match_state.events.push_back((match_state.me, Event::NewHost));
    host
}
