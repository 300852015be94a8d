//! A guest's part: it follows the host, and checks everything that it is told.

use web_time::Instant;

use super::{
    Event, Game,
    audit::Hashes,
    delay::{self, AgreedDelay},
    election::{Election, Outcome},
    event::{Violation, check, import},
    exchange::{MAX_AHEAD, Received},
    host::Host,
    link::Presence,
    seating::Seating,
    side::{MAX_OPEN_DECISIONS, MAX_REMOTES, Side},
    timeline::Order,
};
use crate::{
    Frame, Peer, Seats, Wiring,
    wire::{Change, Control, Decision, Standing, Welcome},
};

/// Over a year of play. No counter that starts below this can overflow.
pub(super) const MAX_COUNT: u32 = 1 << 31;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Stage {
    /// Waiting for a welcome, with no game to play.
    #[default]
    Outside,
    Seated,
    /// It has voted for another host, and confirms nothing until it is welcomed again.
    Voted,
    /// Playing on without the host, until they are back together.
    Alone,
    /// Playing on without several others, whose match may have gone on. It takes a seat only when its player asks.
    Apart,
}

impl Stage {
    pub(super) fn plays_on(self) -> bool {
        matches!(self, Self::Alone | Self::Apart)
    }
}

#[derive(Default)]
pub(super) struct Guest {
    pub(super) stage: Stage,
    election: Election,
    /// The host wants to hear how far this guest has confirmed.
    pub(super) is_witness: bool,
}

pub(super) fn lineage(side: &Side) -> u32 {
    side.remote(side.host).map_or(0, |host| host.lineage)
}

impl Guest {
    /// Tells the host where this guest stands, and asks again for any welcome that the heir may have sent.
    pub(super) fn present(&self, side: &mut Side, to: Peer, game: &impl Game) {
        let confirmed = side.timeline.confirmed;
        let standing = match self.stage {
            _ if self.election.has_voted_for(to) => Standing::Outside,
            _ if to != side.host => return,
            Stage::Outside => Standing::Outside,
            Stage::Seated => Standing::Seated { confirmed, decisions: side.decisions },
            Stage::Voted => Standing::Voted,
            Stage::Alone => Standing::PlayedOn(game.export(confirmed)),
            Stage::Apart => Standing::Apart,
        };
        let lineage = side.remote(to).map_or(0, |remote| remote.lineage);
        side.send(to, Control::Present { lineage, standing });
    }

    pub(super) fn note_input(&mut self, side: &mut Side, from: Peer, received: &Received) {
        if from == side.host && self.stage == Stage::Seated && received.decisions <= side.decisions {
            let timeline = &mut side.timeline;
            timeline.decided_to = timeline.decided_to.max(Some(received.end));
            // A third player may be seated where the host's input ends, and then the host has to vouch for more.
            let vouched = received.settled.unwrap_or(received.acknowledged.min(received.end));
            timeline.confirmable_to = timeline.confirmable_to.max(Some(vouched));
            self.is_witness = received.settled.is_some();
        }
    }

    pub(super) fn handle(
        &mut self,
        side: &mut Side,
        (at, from): (Instant, Peer),
        control: Control,
        game: &mut impl Game,
    ) -> Result<(), Violation> {
        match control {
            // The answer to a wish from before the link was lost.
            Control::Welcome(welcome) if from == side.host && self.stage == Stage::Apart => {
                side.remote_mut(from).into_iter().for_each(|host| host.lineage = welcome.lineage);
                self.present(side, from, game);
            }
            Control::Welcome(welcome) if from == side.host || self.election.has_voted_for(from) => {
                return self.sit_down(side, (at, from), &welcome, game);
            }
            control if from != side.host => self.election.hear(side, (at, from), control),
            Control::Present { .. } | Control::Hash { .. } | Control::Evidence(_) | Control::Late { .. } => {
                return Err("a message that only a guest may send".into());
            }
            Control::Rollcall => self.present(side, from, game),
            _ if self.stage != Stage::Seated => {}
            Control::Resume { barrier } => {
                side.remote_mut(from).into_iter().for_each(|host| host.audit.barrier = Some(barrier));
            }
            Control::Agreed { frame } => side.agree(from, frame.min(side.timeline.confirmed)),
            Control::Decision(decision) => return follow(side, at, &decision, game),
            Control::Away { paused, lost } => note_absences(side, at, paused, lost),
            Control::Repair { lineage, differed_at, host_hash, evidence, frame, state } => {
                let differed_at = differed_at.min(side.timeline.confirmed);
                let own_state = side.timeline.export(differed_at, game);
                let own_hash = side.hashes.at(differed_at).unwrap_or_default();
                side.send(from, Control::Evidence(own_state.clone()));
                side.differ(at, from, differed_at, [host_hash, own_hash], [evidence, own_state]);
                side.remote_mut(from).into_iter().for_each(|host| (host.lineage, host.audit.agreed) = (lineage, frame));
                return repair(side, frame, &state, game);
            }
            _ => {}
        }
        Ok(())
    }

    fn sit_down(
        &mut self,
        side: &mut Side,
        (now, host): (Instant, Peer),
        welcome: &Welcome,
        game: &mut impl Game,
    ) -> Result<(), Violation> {
        let &Welcome { match_id, term, lineage, decisions, occupants, wiring, sync, delay, frame, reached, .. } =
            welcome;
        let seating = Seating::new(occupants, decisions);
        let last = occupants.iter().flatten().map(|occupant| occupant.since).fold(reached, Frame::max);
        let has_both = seating.seats_of(side.me) == side.seats && seating.has(host);
        if !has_both || last - frame > MAX_AHEAD || frame.0.max(decisions).max(term) > MAX_COUNT {
            return Err("an impossible welcome".into());
        }
        import(game, frame, &welcome.state)?;
        let earlier = std::mem::replace(&mut side.host, host);
        if earlier != host {
            side.remotes.retain(|remote| remote.peer != earlier);
            side.events.push_back((host, Event::NewHost));
            self.election = Election::default();
        }
        (side.match_id, side.term, side.decisions, side.config.sync) = (match_id, term, decisions, sync);
        side.start_at(frame, wiring, occupants);
        (side.timeline.decided_to, side.timeline.confirmable_to, side.catch_up_to) =
            (Some(frame), Some(frame), reached);
        side.agreed_delay = AgreedDelay::new(delay::allowed(delay, sync));
        seating.peers().for_each(|peer| side.sit_down_with(peer, now, frame));
        side.remote_mut(host).into_iter().for_each(|host| host.lineage = lineage);
        side.events.push_back((side.me, Event::Seated));
        self.stage = Stage::Seated;
        Ok(())
    }

    /// Returns this machine's new part if it has been elected.
    pub(super) fn elect(&mut self, side: &mut Side, now: Instant, game: &mut impl Game) -> Option<Host> {
        if !self.stage.plays_on() {
            match self.election.tend(side, now, game)? {
                Outcome::LeftAlone => self.play_on(side),
                Outcome::Voted => self.stage = Stage::Voted,
                Outcome::Elected(host) => return Some(*host),
            }
        }
        None
    }

    pub(super) fn play_on(&mut self, side: &mut Side) {
        self.stage = if side.seating.peers().count() > 2 { Stage::Apart } else { Stage::Alone };
        side.part_from_all();
        side.match_id = side.new_match_id();
        let timeline = &mut side.timeline;
        let frame = timeline.frame.max(timeline.first_frame_free_of_orders());
        // It may have been another player's turn.
        if timeline.wiring_at(frame).takes_turns() {
            timeline.add_order(frame, Order::Rewire(Wiring::SHARED));
        }
    }
}

fn note_absences(side: &mut Side, since: Instant, paused: Seats, lost: Seats) {
    for remote in side.remotes.iter_mut().filter(|remote| remote.peer != side.host) {
        let is_among = |seats| !(side.seating.seats_of(remote.peer) & seats).is_empty();
        let (presence, event) = match (remote.reported, is_among(paused), is_among(lost)) {
            (Presence::Lost { .. }, _, true) | (Presence::Paused { .. }, true, false) => continue,
            (_, _, true) => (Presence::Lost { since }, Event::Lost),
            (_, true, _) => (Presence::Paused { since }, Event::Paused(true)),
            (Presence::Lost { .. }, ..) => (Presence::Playing, Event::Reconnected),
            (Presence::Paused { .. }, ..) => (Presence::Playing, Event::Paused(false)),
            (Presence::Playing, ..) => continue,
        };
        remote.reported = presence;
        side.events.push_back((remote.peer, event));
    }
}

fn repair(side: &mut Side, frame: Frame, state: &[u8], game: &mut impl Game) -> Result<(), Violation> {
    if frame > side.timeline.end_of(side.seats) {
        return Err("a state from the far future".into());
    }
    if side.timeline.can_restart_at(frame) {
        import(game, frame, state)?;
        (side.catch_up_to, side.hashes) = (side.catch_up_to.max(side.timeline.restart_at(frame)), Hashes::default());
    } else {
        side.send(side.host, Control::Present { lineage: lineage(side), standing: Standing::Outside });
    }
    Ok(())
}

fn follow(side: &mut Side, now: Instant, decision: &Decision, game: &mut impl Game) -> Result<(), Violation> {
    // After a new link, those that died with the old one come again, in order.
    if decision.number != side.decisions + 1 {
        return Ok(());
    }
    let (Side { timeline, seating, .. }, frame) = (&*side, decision.frame);
    let first_open = match decision.change {
        Change::Vacate { .. } => timeline.confirmable_to.unwrap_or_default(),
        _ => timeline.decided_to.unwrap_or_default().max(timeline.first_frame_free_of_orders()),
    };
    if frame < first_open {
        return Err("a change to a confirmed frame".into());
    }
    if frame - timeline.end_of(side.seats) > 2 * MAX_AHEAD || timeline.orders_to_come() >= MAX_OPEN_DECISIONS {
        return Err("changes for the far future".into());
    }
    let is_possible = match decision.change {
        Change::Command(ref command) => check(game, command).map(|()| true)?,
        Change::Seat { peer, seats, .. } => {
            let is_free = |seat| seating.peer_in(seat).is_none() && timeline.log(seat).end() <= frame;
            !seats.is_empty() && !seating.has(peer) && seats.iter().all(is_free)
        }
        Change::Vacate { peer, ref tails } => {
            let seats = seating.seats_of(peer);
            let reaches = |(seat, tail): (_, &Vec<_>)| (frame - timeline.log(seat).end()) as usize <= tail.len();
            ![side.me, side.host].contains(&peer)
                && seating.departed.len() < MAX_REMOTES
                && seats.len() == tails.len()
                && seats.iter().zip(tails).all(reaches)
        }
        _ => true,
    };
    if !is_possible {
        return Err("an impossible seating".into());
    }
    side.apply(now, frame, &decision.change);
    if let Change::Vacate { peer, .. } = decision.change
        && let Some(remote) = side.remote_mut(peer)
        && std::mem::replace(&mut remote.reported, Presence::Playing) != Presence::Playing
    {
        side.events.push_back((peer, Event::PlayedOn));
    }
    Ok(())
}
