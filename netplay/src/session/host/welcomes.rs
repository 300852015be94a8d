//! Seating a guest, and sending it the state to play from.

use std::time::Duration;

use web_time::Instant;

use super::{
    decisions::next_open_frame,
    state::{Away, GuestRecord, Host},
};
use crate::{
    session::{
        Game, HoldReason,
        delay::{self, AgreedDelay},
        exchange::MAX_AHEAD,
        match_state::{MatchState, PREDICTION_WINDOW},
        quality::Summary,
        timeouts::MEASURING,
        tuning::{self, DelayTuning},
    },
    wire::{Change, Control, Sync, Welcome},
};

/// On a thin link, the first pings queue behind the handshake.
const HANDSHAKE_DRAINS_IN: Duration = Duration::from_secs(1);
/// However few pings come back, and however often the route changes, a guest is seated after this long.
const MAX_MEASURING: Duration = Duration::from_secs(7);

impl Host {
    /// A welcome describes only the confirmed state, so it has to wait until no change is pending after that, and until
    /// that state is recent enough for the guest to catch up from.
    fn can_welcome(&self, match_state: &MatchState) -> bool {
        let timeline = &match_state.timeline;
        let has_other_players = match_state.has_other_players();
        let max_unconfirmed = if has_other_players { MAX_AHEAD / 2 } else { 0 };
        timeline.unconfirmed_changes() == 0
            && match_state.seating.departed.is_empty()
            && !(has_other_players && match_state.agreed_delay.is_changing())
            && timeline.frame - timeline.confirmed <= max_unconfirmed
            && !self.has_too_many_open_decisions(match_state)
    }

    /// Seats `self.guests[index]` from the host's next open frame on, and sends it the last confirmed state to catch up
    /// from. If that can't be done yet, nothing changes.
    pub(super) fn try_to_welcome(
        &mut self,
        match_state: &mut MatchState,
        now: Instant,
        index: usize,
        game: &impl Game,
    ) {
        let GuestRecord { peer, seats, .. } = self.guests[index];
        let is_away = match match_state.absence_of(peer, now) {
            // A guest who crawls is no slower than a host who does.
            Some(HoldReason::Paused(_)) => !match_state.pace.is_crawling(),
            Some(_) => true,
            // A guest who still pauses in bursts would only hold the game again.
            None => match_state.is_paused_too_long(peer, now),
        };
        if is_away || !self.can_welcome(match_state) {
            return;
        }
        let Some(peer_state) = match_state.peer_state_mut(peer) else { return };
        let pings = peer_state.quality.over(MEASURING - HANDSHAKE_DRAINS_IN, now);
        let Some(suited_delay) = self.guests[index].starting_delay(match_state, pings, now) else { return };
        let Some(peer_state) = match_state.peer_state_mut(peer) else { return };
        peer_state.state_generation += 1;
        let state_generation = peer_state.state_generation;
        let epoch = peer_state.link.epoch;

        if !match_state.has_other_players() {
            match_state.agreed_delay = AgreedDelay::new(suited_delay);
            self.tuning = DelayTuning::new(now);
        }
        self.tuning.note_burst(now);
        let frame = match_state.timeline.confirmed;
        self.announce(match_state, now, next_open_frame(match_state), Change::Seat { peer, seats, welcomed_at: frame });
        let one_way_frames = (pings.median / 2).div_duration_f32(match_state.config.frame_period) as u32;
        let played_meanwhile = match match_state.config.sync {
            Sync::Rollback => one_way_frames.min(PREDICTION_WINDOW / 2),
            Sync::Lockstep => 0,
        };
        let welcome = Welcome {
            state_generation,
            decisions: match_state.decisions,
            occupants: match_state.seating.occupants,
            wiring: match_state.timeline.wiring_at(frame),
            sync: match_state.config.sync,
            delay: match_state.agreed_delay.now,
            frame,
            reached: match_state.timeline.frame + played_meanwhile,
            state: game.export(frame),
        };
        match_state.send(peer, Control::Welcome(welcome));

        let guest = &mut self.guests[index];
        guest.wants_seat = false;
        guest.welcomed_on = Some(epoch);
        guest.decisions = match_state.decisions;
        guest.was_lost = false;
        guest.early_hashes.clear();
        if self.away != Away::default() {
            match_state.send(peer, self.away.message());
        }
        // Rollback needn't go by pings from the midst of a join. Its delay follows once that burst has drained.
        if match_state.config.sync == Sync::Lockstep && suited_delay > match_state.agreed_delay.now {
            self.decide(match_state, now, Change::SetDelay(suited_delay));
        }
    }
}

impl GuestRecord {
    /// The delay that this guest's link calls for, or `None` while it is still being measured.
    fn starting_delay(&self, match_state: &MatchState, pings: Summary, now: Instant) -> Option<u8> {
        if let Some(fixed) = tuning::fixed_for_all(match_state) {
            return Some(fixed);
        }
        let sync = match_state.config.sync;
        let quality = &match_state.peer_state(self.peer)?.quality;
        let may_turn_direct = quality.may_turn_direct(now);
        let suited = delay::suited_to(pings, &match_state.config);
        let has_measured = match sync {
            Sync::Rollback => suited.is_some(),
            Sync::Lockstep => !may_turn_direct && quality.route_began().is_some_and(|began| now >= began + MEASURING),
        };
        // Rollback can start on a relay without the delay for it, and add that if no direct path is found.
        let delay = suited.filter(|_| !may_turn_direct).unwrap_or(match_state.agreed_delay.now);
        (has_measured || now >= self.first_linked + MAX_MEASURING).then(|| delay::allowed(delay, sync))
    }
}
