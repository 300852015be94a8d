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
    remote::Remote,
    side::{MAX_OPEN_DECISIONS, Side},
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

    pub(super) fn hear(&mut self, side: &Side, (at, from): (Instant, Peer), control: Control) {
        match control {
            _ if !side.seating.has(from) => {}
            Control::HostLeft => self.heard_host_left = Some(at),
            // It can't have confirmed input that this machine never gave.
            Control::Vote(vote) if vote.confirmed <= side.timeline.end_of(side.seats) => {
                self.votes.retain(|&(_, voter, _)| voter != from && side.seating.has(voter));
                self.votes.push((at, from, vote));
            }
            _ => {}
        }
    }
}

fn own_vote(side: &Side, game: &impl Game) -> Vote {
    let (confirmed, electorate) = (side.timeline.confirmed, side.seating.electorate(side.host).collect());
    let (wiring, state) = (side.timeline.wiring_at(confirmed), game.export(confirmed));
    let (&Side { match_id, term, decisions, .. }, since) = (side, side.seating.since(side.me).unwrap_or_default());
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
fn can_take_part(fellow: &Remote, now: Instant) -> bool {
    fellow.link.presence.absence(now).is_none_or(|why| matches!(why, HoldReason::Paused(time) if time < STALE_AFTER))
}

impl Election {
    /// Votes or counts, if the host is gone.
    pub(super) fn tend(&mut self, side: &mut Side, now: Instant, game: &mut impl Game) -> Option<Outcome> {
        let majority_since = self.majority_since.take();
        let host = side.remote(side.host)?;
        let (missing, said_farewell) = (host.link.lost_for(now)?, host.is_gone);
        let is_fresh = |at: Instant| now.saturating_duration_since(at) < STALE_AFTER;
        let has_left = said_farewell || self.heard_host_left.is_some_and(is_fresh);
        if !has_left && missing < REPLACED_AFTER {
            return None;
        }
        let fellows = side.remotes.iter().filter(|remote| remote.peer != side.host && side.seating.has(remote.peer));
        if said_farewell && fellows.clone().all(|fellow| fellow.is_gone) {
            side.events.push_back((side.host, Event::Ended { reason: CloseReason::Left, detail: String::new() }));
            return Some(Outcome::LeftAlone);
        }
        let reached = Vec::from_iter(fellows.filter(|fellow| can_take_part(fellow, now)).map(|fellow| fellow.peer));
        let heir = reached.iter().copied().fold(side.me, Peer::min);
        let stands = |voter, vote: &Vote| reached.contains(&voter) && Some(vote.since) >= side.seating.since(voter);
        self.votes.retain(|(at, voter, vote)| is_fresh(*at) && stands(*voter, vote));
        if self.last_spoke.is_none_or(|last| now - last >= VOTE_EVERY) {
            self.last_spoke = Some(now);
            reached.iter().filter(|_| said_farewell).for_each(|&fellow| side.send(fellow, Control::HostLeft));
            if heir != side.me {
                side.timeline.confirmable_to = Some(side.timeline.confirmed);
                self.voted_for.retain(|&earlier| earlier != heir && side.seating.has(earlier));
                self.voted_for.push(heir);
                side.send(heir, Control::Vote(own_vote(side, game)));
                return Some(Outcome::Voted);
            }
        }
        let (ayes, guests) = (self.votes.len() + 1, side.seating.peers().count() - 1);
        if heir != side.me || 2 * ayes <= guests + usize::from(!has_left) {
            return None;
        }
        let since = *self.majority_since.insert(majority_since.unwrap_or(now));
        (ayes == guests || now - since >= STRAGGLER_TIME)
            .then(|| Outcome::Elected(take_over(side, now, &self.votes, game).into()))
    }
}

fn take_over(side: &mut Side, now: Instant, votes: &[(Instant, Peer, Vote)], game: &mut impl Game) -> Host {
    let own = own_vote(side, game);
    let mut all = Vec::from_iter(votes.iter().map(|(.., vote)| vote).chain([&own]));
    all.sort_by_key(|vote| std::cmp::Reverse(vote.confirmed));
    let has_voted = |peer: &Peer| *peer == side.me || votes.iter().any(|(_, voter, _)| voter == peer);
    let is_complete =
        |vote: &&Vote| (vote.match_id, vote.term) == (own.match_id, own.term) && vote.electorate.iter().all(has_voted);
    let adopted = all.iter().find(|vote| game.import(vote.confirmed, &vote.state).is_ok()).unwrap_or(&&own).confirmed;
    // Otherwise someone who was not asked may have confirmed other input for the frames to come.
    if !all.iter().all(is_complete) || adopted != all[0].confirmed {
        side.match_id = side.new_match_id();
    }
    let wiring = all.iter().find(|vote| vote.confirmed == adopted).map_or(own.wiring, |vote| vote.wiring);
    let mut host = Host::new(now);
    votes.iter().for_each(|&(_, voter, _)| host.admit(now, voter, side.seating.seats_of(voter), true));
    side.remotes.retain(|remote| votes.iter().any(|(_, voter, _)| *voter == remote.peer));
    // Just past the counts in the voters' datagrams, which have only its low bits.
    let highest =
        all.iter().map(|vote| vote.decisions).fold(0, u32::max).min(side.decisions + 2 * MAX_OPEN_DECISIONS as u32);
    (side.host, side.term, side.decisions) = (side.me, side.term + 1, highest + 1);
    side.start_alone_at(adopted, wiring);
    side.events.push_back((side.me, Event::NewHost));
    host
}
