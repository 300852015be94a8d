//! Puts this computer's pads into the input logs, so that each press is played once. Only a long hold or a full
//! queue drops any.
//!
//! A frame has room for one change of the pads. While the game is held or slowed, changes can come faster than frames.
//! They then go on frames further ahead than the delay, and past a limit they wait in a queue. When there are more
//! frames than changes, the pads are repeated.

use super::{delay::MAX_DELAY, match_state::MatchState};
use crate::{Frame, Pad, SEATS, wire::Sync};

/// A press in this many frames at the start of a hold is queued, and played when the game goes on. After that, a
/// button counts only if it is still down when the hold ends.
const SHORT_HOLD: u32 = 15;
/// How many frames ahead of the game a player's input may be logged.
const MAX_LOGGED_AHEAD: u32 = MAX_DELAY as u32 + 8;
/// The most changes that wait for a frame. Any more are merged into the last, since they would be played seconds late.
const MAX_QUEUED: usize = 64;
/// In lockstep, a player who has logged this many frames more than the delay explains has a backlog of presses.
const BACKLOG: u32 = 4;

impl MatchState {
    /// Logs the pads, the first for this computer's lowest seat, up to the frame that the delay puts them on.
    pub(super) fn press(&mut self, pads: [Pad; SEATS]) {
        let frame = self.timeline.frame.max(self.catch_up_to);
        self.agreed_delay.reach(frame);
        if self.have_pads_changed(pads) && self.holds.in_a_row < SHORT_HOLD {
            self.queued_presses.truncate(MAX_QUEUED - 1);
            self.queued_presses.push_back(pads);
        }
        let limit = frame + MAX_LOGGED_AHEAD;
        while self.timeline.end_of(self.seats) < limit
            && let Some(queued) = self.queued_presses.pop_front()
        {
            self.log_pads(queued);
        }
        let delayed_end = frame + u32::from(self.delay()) + 1;
        let end = delayed_end.max(self.end_that_clears_backlogs()).min(limit);
        for _ in self.timeline.end_of(self.seats).until(end) {
            self.log_pads(pads);
        }
    }

    /// A light gun that only moves is no change. It may move on every frame, so a backlog of its moves would never clear.
    fn have_pads_changed(&self, pads: [Pad; SEATS]) -> bool {
        self.seats.iter().enumerate().any(|(index, seat)| {
            let latest = self.queued_presses.back().map_or(self.timeline.log(seat).last(), |queued| queued[index]);
            latest.pressed() != pads[index].pressed()
        })
    }

    fn log_pads(&mut self, pads: [Pad; SEATS]) {
        for (seat, pad) in self.seats.iter().zip(pads) {
            self.timeline.log_mut(seat).push(pad);
        }
    }

    /// How far this computer should log so that the game runs fast enough for another player's backlog of presses.
    ///
    /// A lockstep game advances, in each round trip, by as many frames as two players have logged ahead. With a delay
    /// that is too short for the link, two calm players would hold it to fewer frames than a third needs for its
    /// presses. Logging further ahead during a hold costs them little, since they are waiting for the link anyway.
    fn end_that_clears_backlogs(&self) -> Frame {
        if self.config.sync != Sync::Lockstep || self.holds.in_a_row == 0 {
            return Frame(0);
        }
        let other_seats = self.seating.taken() - self.seats;
        let furthest = other_seats.iter().map(|seat| self.timeline.log(seat).end()).max().unwrap_or_default();
        // With no backlog, another player's input ends at most the delay and one frame past this computer's.
        furthest.back(u32::from(self.delay()) + 1 + BACKLOG)
    }
}
