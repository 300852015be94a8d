//! Input in datagrams: what to repeat, what to acknowledge, and what no honest peer sends.
//!
//! Every player sends its own input to every other. The host also passes each guest's on to the rest, and only that
//! copy is final. So a link between two guests only ever makes input come sooner, whatever is sent on it.

use web_time::Instant;

use super::{Transmit, event::Violation, match_state::MatchState};
use crate::{
    Frame, Peer, Seat, Seats,
    wire::{Datagram, Inputs, MAX_RUN, Run},
};

/// An honest peer's own input never ends this many frames past the input that it has from anyone else, even just after
/// it has joined.
pub(super) const MAX_AHEAD: u32 = 128;

/// What a datagram brought.
pub(super) struct Received {
    /// How many decisions its sender had.
    pub(super) decisions: u32,
    /// Where its sender's own input ends.
    pub(super) end: Frame,
    /// Its sender has this computer's input up to here.
    pub(super) acknowledged: Frame,
    /// See [`Inputs::settled`].
    pub(super) settled: Option<Frame>,
}

/// The way by which a run of input has come.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    /// From its own player, on a link between a guest and the host.
    HostLink,
    /// From its own player, on a link between two guests.
    GuestLink,
    /// From the host, who has passed on another guest's.
    PassedOn,
}

/// A run of input that has been added to its seat's log.
struct LoggedRun {
    end: Frame,
    /// It brought new input, and was sent on the frame of that input. Its time of arrival then shows the sender's
    /// clock.
    is_fresh: bool,
}

impl MatchState {
    /// The seats whose input `from` sends to `to`.
    fn seats_sent(&self, from: Peer, to: Peer) -> Seats {
        if from == self.host { self.seating.taken() - self.seating.seats_of(to) } else { self.seating.seats_of(from) }
    }

    /// `settled` gives each receiver's [`Inputs::settled`].
    pub(super) fn send_input(&mut self, settled: impl Fn(&Self, Peer) -> Option<Frame>) {
        for peer_state in
            self.peer_states.iter().filter(|peer_state| self.seating.has(peer_state.peer) && !peer_state.link.closed)
        {
            let lead = peer_state.clock.lead();
            let settled = settled(self, peer_state.peer).map(|frame| frame.0 as u16);
            let mut inputs =
                Inputs { decisions: self.decisions as u8, lead, settled, round: self.round, ..Inputs::default() };
            let ack = |seat| {
                let log = self.timeline.log(seat);
                let lacked = if self.is_host_link(peer_state.peer) { log.final_end() } else { log.end() };
                (seat, lacked.0 as u16)
            };
            inputs.acks.extend(self.seats_sent(peer_state.peer, self.me).iter().map(ack));
            for seat in self.seats_sent(self.me, peer_state.peer).iter() {
                let log = self.timeline.log(seat);
                let mut first = peer_state.acknowledged[seat.index()];
                if !self.is_host_link(peer_state.peer) {
                    // Another guest gets only the latest input. If it lacks older input too, the host passes that on.
                    first = first.max(log.end().back(MAX_RUN as u32 / 2));
                }
                let pads = first.until(log.end()).map_while(|frame| log.get(frame));
                inputs.runs.push(Run::of(seat, first.0 as u16, pads));
            }
            let packet = Datagram::Inputs(inputs).encode(peer_state.link.epoch);
            self.transmits.push_back(Transmit::Datagram(peer_state.peer, packet));
        }
    }

    /// Logs a datagram's input. Returns `None` if it is ignored, as is one from before either computer's last welcome.
    pub(super) fn receive(&mut self, at: Instant, from: Peer, inputs: &Inputs) -> Result<Option<Received>, Violation> {
        let difference = inputs.decisions.wrapping_sub(self.decisions as u8) as i8;
        let decisions = self.decisions.saturating_add_signed(difference.into());
        let theirs = self.seating.seats_of(from);
        let is_host_link = self.is_host_link(from);
        // The sender knows a decision that we don't. From the host: read it, but treat no error as a violation. From a
        // guest: ignore it.
        let is_early = decisions > self.decisions;
        let is_stale = decisions < self.seating.last_change(theirs | self.seats);
        if theirs.is_empty() || inputs.round != self.round || is_stale || is_early && from != self.host {
            return Ok(None);
        }
        match self.read(at, from, inputs, decisions) {
            Err(_) if is_early || !is_host_link => Ok(None),
            received => received.map(Some),
        }
    }

    fn read(&mut self, at: Instant, from: Peer, inputs: &Inputs, decisions: u32) -> Result<Received, Violation> {
        let theirs = self.seating.seats_of(from);
        let incoming = self.seats_sent(from, self.me);
        // The sender may not know yet that a seat has changed hands. What it says of such a seat is ignored.
        let is_current = |seat: &Seat| decisions >= self.seating.last_change([*seat].into_iter().collect());
        let current: Seats = self.seating.taken().iter().filter(is_current).collect();
        let mut own_input = None;
        for run in &inputs.runs {
            if self.seats.contains(run.seat) || from != self.host && !incoming.contains(run.seat) {
                return Err("input for a seat that is not its own".into());
            }
            if current.contains(run.seat) {
                let source = match (theirs.contains(run.seat), self.is_host_link(from)) {
                    (true, true) => Source::HostLink,
                    (true, false) => Source::GuestLink,
                    (false, _) => Source::PassedOn,
                };
                let logged = self.log_run(run, source)?;
                own_input = own_input.or(theirs.contains(run.seat).then_some(logged));
            }
        }
        let LoggedRun { end, is_fresh } = own_input.ok_or("no input of its own")?;
        let outgoing = self.seats_sent(self.me, from) & current;
        let timeline = &self.timeline;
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
            // A peer can't play far past input that it lacks. So whatever it acknowledges, it has ours up to
            // `MAX_AHEAD` frames before the end of its own, and we need not keep older input for it.
            let known = &mut peer_state.acknowledged[seat.index()];
            *known = (*known).max(ack.max(end.back(MAX_AHEAD)).min(logged));
        }
        if is_fresh {
            peer_state.clock.measure(at, end, inputs.lead);
        }
        let settled = inputs.settled.map(|low_bits| timeline.confirmed.nearest(low_bits));
        Ok(Received { decisions, end, acknowledged: acknowledged.unwrap_or_default(), settled })
    }

    fn log_run(&mut self, run: &Run, source: Source) -> Result<LoggedRun, Violation> {
        let limit = self.timeline.end_of(self.seats) + MAX_AHEAD;
        let log = self.timeline.log_mut(run.seat);
        let first = log.end().nearest(run.first);
        let end = first + run.pads.len() as u32;
        // What is within the host's limit may be past this guest's. That is not the host's fault, and it comes again.
        if first > log.end() || end > limit && source != Source::PassedOn {
            return Err("input from the far future".into());
        }
        let is_fresh = end > log.end() && !run.is_full();
        for (frame, &pad) in first.until(end.min(limit)).zip(&run.pads) {
            match source {
                Source::HostLink | Source::PassedOn if frame >= log.final_end() => log.set_final(frame, pad),
                Source::HostLink if log.get(frame).is_some_and(|logged| logged != pad) => {
                    return Err("a rewrite of its earlier input".into());
                }
                Source::GuestLink if frame == log.end() => log.push_provisional(pad),
                Source::HostLink | Source::GuestLink | Source::PassedOn => {}
            }
        }
        Ok(LoggedRun { end, is_fresh })
    }
}
