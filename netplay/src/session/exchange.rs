//! Input in datagrams: what to repeat, what to acknowledge, and what no honest peer sends.

use super::{event::Violation, timeline::Timeline};
use crate::{
    Frame, Seat,
    wire::{Inputs, MAX_RUN, Run},
};

/// An honest peer's input ends at most a prediction window and a delay past ours, which is less than this.
pub(super) const MAX_AHEAD: u32 = 64;

/// The flow of input with a peer, from one welcome until the next.
pub(super) struct Exchange {
    pub(super) own: Seat,
    pub(super) theirs: Seat,
    /// Datagrams that count fewer decisions are from before the welcome.
    pub(super) first_decisions: u32,
    acknowledged: Frame,
}

/// What a datagram brought.
pub(super) struct Received {
    /// Where its input ends.
    pub(super) end: Frame,
    /// It was sent on the frame of that input, which no earlier datagram had.
    pub(super) is_fresh: bool,
}

impl Exchange {
    pub(super) fn new(own: Seat, theirs: Seat, frame: Frame, first_decisions: u32) -> Self {
        Self { own, theirs, first_decisions, acknowledged: frame }
    }

    pub(super) fn write(&self, timeline: &Timeline, inputs: &mut Inputs) {
        let log = timeline.log(self.own);
        let pads = self.acknowledged.until(log.end()).map_while(|frame| log.get(frame)).take(MAX_RUN).collect();
        inputs.acks.push((self.theirs, timeline.log(self.theirs).end().0 as u16));
        inputs.runs.push(Run { seat: self.own, first: self.acknowledged.0 as u16, pads });
    }

    pub(super) fn read(&mut self, inputs: &Inputs, timeline: &mut Timeline) -> Result<Received, Violation> {
        let ([(acknowledged_seat, ack)], [run]) = (&inputs.acks[..], &inputs.runs[..]) else {
            return Err("input for seats that are not its own".into());
        };
        if run.seat != self.theirs || *acknowledged_seat != self.own {
            return Err("input for a seat that is not its own".into());
        }
        let own_end = timeline.log(self.own).end();
        let log = timeline.log_mut(self.theirs);
        let (ack, first) = (own_end.nearest(*ack), log.end().nearest(run.first));
        let end = first + run.pads.len() as u32;
        if ack > own_end || first > log.end() || end - own_end > MAX_AHEAD {
            return Err("input from the far future".into());
        }
        let is_fresh = end > log.end() && run.pads.len() < MAX_RUN;
        for (frame, &pad) in first.until(end).zip(&run.pads) {
            if frame == log.end() {
                log.push(pad);
            } else if log.get(frame).is_some_and(|logged| logged != pad) {
                return Err("a rewrite of its earlier input".into());
            }
        }
        // It can't have played far past input that it lacks, so whatever it claims, it has this much.
        let implied = Frame(end.0.saturating_sub(MAX_AHEAD));
        self.acknowledged = self.acknowledged.max(ack).max(implied);
        Ok(Received { end, is_fresh })
    }
}
