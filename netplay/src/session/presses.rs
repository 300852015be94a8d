//! Puts this computer's pads into the input logs, so that each press is played once. Only a wait for a missing
//! player or a full queue drops any.
//!
//! A frame has room for one change of the pads. While the game is held or slowed, changes can come faster than frames.
//! They then go on frames further ahead than the delay, and past a limit they wait in a queue. When there are more
//! frames than changes, the pads are repeated.

use std::time::Duration;

use web_time::Instant;

use super::{HoldReason, delay::MAX_DELAY, match_state::MatchState};
use crate::{Frame, Pad, SEATS, wire::Sync};

/// A press in this many frames at the start of a hold is always played. A later one waits until the hold ends, and is
/// dropped if the hold turns out to be for a missing player: by then the player has seen that the game stands still.
const SHORT_HOLD: u32 = 15;
/// A player who has been paused for less than this may only have a slow computer.
const SHORT_PAUSE: Duration = Duration::from_millis(250);
/// How many frames ahead of the game a player's input may be logged.
const MAX_LOGGED_AHEAD: u32 = MAX_DELAY as u32 + 8;
/// The most changes that wait for a frame. Any more are merged into the last, since they would be played seconds late.
const MAX_QUEUED: usize = 64;
/// In lockstep, a player who has logged this many frames more than the delay explains has a backlog of presses.
const BACKLOG: u32 = 4;

impl MatchState {
    /// Logs the pads, the first for this computer's lowest seat, up to the frame that the delay puts them on.
    pub(super) fn press(&mut self, now: Instant, pads: [Pad; SEATS]) {
        let frame = self.timeline.frame.max(self.catch_up_to);
        self.agreed_delay.reach(frame);
        self.queue_change(now, pads);
        let limit = frame + MAX_LOGGED_AHEAD;
        while self.timeline.end_of(self.seats) < limit
            && self.queued_presses.len() > self.late_presses
            && let Some(queued) = self.queued_presses.pop_front()
        {
            self.log_pads(queued);
        }
        let delayed_end = frame + u32::from(self.eased_delay(frame)) + 1;
        let end = delayed_end.max(self.end_that_clears_backlogs()).min(limit);
        for _ in self.timeline.end_of(self.seats).until(end) {
            // Any changes that still wait come before the pads as they are now.
            let next = self.queued_presses.pop_front().unwrap_or(pads);
            self.late_presses = self.late_presses.min(self.queued_presses.len());
            self.log_pads(next);
        }
    }

    fn queue_change(&mut self, now: Instant, pads: [Pad; SEATS]) {
        if self.holds.in_a_row < SHORT_HOLD {
            self.late_presses = 0;
        } else if self.is_someone_missing(now) {
            self.queued_presses.truncate(self.queued_presses.len() - self.late_presses);
            self.late_presses = 0;
            return;
        }
        if self.have_pads_changed(pads) {
            let has_room = self.queued_presses.len() < MAX_QUEUED;
            self.late_presses += usize::from(has_room && self.holds.in_a_row >= SHORT_HOLD);
            self.queued_presses.truncate(MAX_QUEUED - 1);
            self.queued_presses.push_back(pads);
        }
    }

    fn is_someone_missing(&self, now: Instant) -> bool {
        let is_short_pause = |absence| matches!(absence, HoldReason::Paused(time) if time < SHORT_PAUSE);
        self.most_missed_player(now).is_some_and(|(_, absence)| !is_short_pause(absence))
    }

    /// Only rollback's automatic delay comes down in play, and so only that comes down step by step.
    fn eased_delay(&self, frame: Frame) -> u8 {
        let is_automatic = self.config.sync == Sync::Rollback && self.config.delay.is_none();
        if is_automatic && self.has_other_players() { self.agreed_delay.eased(frame) } else { self.delay() }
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
