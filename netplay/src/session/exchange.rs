//! Input in datagrams: what to repeat, what to acknowledge, and what no honest peer sends.
//!
//! Every player sends its own input to every other. The host also passes on whatever a guest has not acknowledged of
//! the other guests', so a link between two guests only ever makes input come sooner.

use web_time::Instant;

use super::{Transmit, event::Violation, match_state::MatchState};
use crate::{
    Frame, Peer, Seat, Seats,
    wire::{Datagram, Inputs, MAX_RUN, Run},
};

/// An honest peer's input ends less than this past any that it has, even just after it has joined.
pub(super) const MAX_AHEAD: u32 = 128;

/// What a datagram brought.
pub(super) struct Received {
    /// How many decisions its sender had.
    pub(super) decisions: u32,
    /// Where its sender's own input ends.
    pub(super) end: Frame,
    /// Its sender has this machine's input up to here.
    pub(super) acknowledged: Frame,
    pub(super) settled: Option<Frame>,
}

impl MatchState {
    /// The seats whose input `from` sends to `to`.
    fn flow(&self, from: Peer, to: Peer) -> Seats {
        if from == self.host { self.seating.taken() - self.seating.seats_of(to) } else { self.seating.seats_of(from) }
    }

    /// `settled` gives each receiver's [`Inputs::settled`].
    pub(super) fn send_input(&mut self, settled: impl Fn(&Self, Peer) -> Option<Frame>) {
        for peer_state in
            self.peer_states.iter().filter(|peer_state| self.seating.has(peer_state.peer) && !peer_state.link.closed)
        {
            let (lead, settled) = (peer_state.clock.lead(), settled(self, peer_state.peer).map(|frame| frame.0 as u16));
            let mut inputs = Inputs { decisions: self.decisions as u8, lead, settled, ..Inputs::default() };
            let ack = |seat| (seat, self.timeline.log(seat).end().0 as u16);
            inputs.acks.extend(self.flow(peer_state.peer, self.me).iter().map(ack));
            for seat in self.flow(self.me, peer_state.peer).iter() {
                let (log, mut first) = (self.timeline.log(seat), peer_state.acknowledged[seat.index()]);
                if !self.is_host_link(peer_state.peer) {
                    // The host fills any gap.
                    first = first.max(log.end().back(MAX_RUN as u32 / 2));
                }
                let pads = first.until(log.end()).map_while(|frame| log.get(frame)).take(MAX_RUN).collect();
                inputs.runs.push(Run { seat, first: first.0 as u16, pads });
            }
            let packet = Datagram::Inputs(inputs).encode(peer_state.link.epoch);
            self.transmits.push_back(Transmit::Datagram(peer_state.peer, packet));
        }
    }

    /// Gives nothing for a datagram from before either machine's last welcome.
    pub(super) fn receive(&mut self, at: Instant, from: Peer, inputs: &Inputs) -> Result<Option<Received>, Violation> {
        let difference = inputs.decisions.wrapping_sub(self.decisions as u8) as i8;
        let decisions = self.decisions.saturating_add_signed(difference.into());
        let (theirs, is_host_link) = (self.seating.seats_of(from), self.is_host_link(from));
        // It has outrun a decision, and may make sense only after that. At the host, it counts another host's.
        let is_early = decisions > self.decisions;
        let is_stale = decisions < self.seating.last_change(theirs | self.seats);
        if theirs.is_empty() || is_stale || is_early && from != self.host {
            return Ok(None);
        }
        match self.read(at, from, inputs, decisions) {
            Err(_) if is_early || !is_host_link => Ok(None),
            received => received.map(Some),
        }
    }

    fn read(&mut self, at: Instant, from: Peer, inputs: &Inputs, decisions: u32) -> Result<Received, Violation> {
        let (theirs, incoming) = (self.seating.seats_of(from), self.flow(from, self.me));
        let is_current = |seat: &Seat| decisions >= self.seating.last_change([*seat].into_iter().collect());
        let current: Seats = self.seating.taken().iter().filter(is_current).collect();
        let mut own_input = None;
        for run in &inputs.runs {
            if self.seats.contains(run.seat) || from != self.host && !incoming.contains(run.seat) {
                return Err("input for a seat that is not its own".into());
            }
            if current.contains(run.seat) {
                let logged = self.log_run(run, theirs.contains(run.seat))?;
                own_input = own_input.or(theirs.contains(run.seat).then_some(logged));
            }
        }
        let (end, is_fresh) = own_input.ok_or("no input of its own")?;
        let (outgoing, timeline) = (self.flow(self.me, from) & current, &self.timeline);
        let peer_state =
            self.peer_states.iter_mut().find(|peer_state| peer_state.peer == from).ok_or("input with no link")?;
        let mut acknowledged = None;
        for seat in outgoing.iter() {
            let logged = timeline.log(seat).end();
            let ack = inputs.acks.iter().find(|(of, _)| *of == seat).map_or(Frame(0), |&(_, ack)| logged.nearest(ack));
            if self.seats.contains(seat) {
                if ack > logged {
                    return Err("input from the far future".into());
                }
                acknowledged = Some(acknowledged.map_or(ack, |least: Frame| least.min(ack)));
            }
            // It can't have played far past input that it lacks, so whatever it claims, it has this much.
            let known = &mut peer_state.acknowledged[seat.index()];
            *known = (*known).max(ack.max(end.back(MAX_AHEAD)).min(logged));
        }
        if is_fresh {
            peer_state.clock.measure(at, end, inputs.lead);
        }
        let settled = inputs.settled.map(|low_bits| timeline.confirmed.nearest(low_bits));
        Ok(Received { decisions, end, acknowledged: acknowledged.unwrap_or_default(), settled })
    }

    /// Returns where it ends, and whether it was sent on the frame of that input, which no earlier datagram had.
    fn log_run(&mut self, run: &Run, is_first_hand: bool) -> Result<(Frame, bool), Violation> {
        let own_end = self.timeline.end_of(self.seats);
        let log = self.timeline.log_mut(run.seat);
        let first = log.end().nearest(run.first);
        let end = first + run.pads.len() as u32;
        if first > log.end() || end - own_end > MAX_AHEAD {
            return Err("input from the far future".into());
        }
        let is_fresh = end > log.end() && run.pads.len() < MAX_RUN;
        for (frame, &pad) in first.until(end).zip(&run.pads) {
            if frame == log.end() {
                log.push(pad);
            } else if is_first_hand && log.get(frame).is_some_and(|logged| logged != pad) {
                return Err("a rewrite of its earlier input".into());
            }
        }
        Ok((end, is_fresh))
    }
}
