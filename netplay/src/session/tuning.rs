//! When the host changes the delay. Rollback's follows the pings both ways, in play. Lockstep's goes up when the game
//! holds for late input, and down only while the game is out of play.

use std::time::Duration;

use web_time::Instant;

use super::{Config, delay, match_state::MatchState, quality::Summary};
use crate::wire::{Change, Sync};

const REVIEW_EVERY: Duration = Duration::from_millis(250);
/// The pings of this much of the past are the link as it is now.
const NOW: Duration = Duration::from_millis(2500);
/// The delay goes up only if the pings of this much of the past agree, so that one bad moment doesn't raise it.
const RECENT: Duration = Duration::from_secs(5);
/// A lower delay in lockstep must have been enough for this long.
const LOCKSTEP_HISTORY: Duration = Duration::from_secs(10);
/// Short blackouts don't show in the pings. So a delay that has gone up beyond what they call for stays for this long.
const LATE_INPUT_REMEMBERED: Duration = Duration::from_secs(60);
/// A frame's cost changes with the scene. So a delay stays for this long after a computer could last afford no less.
const FRAME_COST_REMEMBERED: Duration = Duration::from_secs(30);
/// A join or a large state fills the queues of a thin link. The delay doesn't go up until they have had this long to
/// drain.
const BURST_DRAINS_IN: Duration = Duration::from_secs(3);
/// A delay comes down only if the pings could be this much longer.
const SPARE: Duration = Duration::from_millis(1);
/// The same for a link that has shown itself to be on the border between two delays.
const SPARE_ON_BORDER: Duration = Duration::from_millis(5);
/// Every pad at rest for this many frames is taken for a break in play.
const REST: u32 = 120;

pub(super) struct DelayTuning {
    last_review: Instant,
    /// Pings and holds from before this time don't raise the delay.
    burst_ends: Instant,
    no_lower_until: Instant,
    /// What the delay was before it last came down.
    lowered_from: Option<u8>,
    /// The delay has gone back up by the one frame that it had come down.
    is_on_border: bool,
    /// The least rollback that the slowest computer has lately been able to afford, and when it last was so little.
    least_affordable: (u32, Instant),
}

impl DelayTuning {
    pub(super) fn new(now: Instant) -> Self {
        Self {
            last_review: now,
            burst_ends: now,
            no_lower_until: now,
            lowered_from: None,
            is_on_border: false,
            least_affordable: (u32::MAX, now),
        }
    }

    /// A guest is joining, or a large state is on its way.
    pub(super) fn note_burst(&mut self, now: Instant) {
        self.burst_ends = now + BURST_DRAINS_IN;
    }

    /// In lockstep, a player's input has been late too often with a delay of `at_delay`.
    pub(super) fn after_late_input(
        &mut self,
        match_state: &mut MatchState,
        now: Instant,
        at_delay: u8,
    ) -> Option<Change> {
        let announced = match_state.agreed_delay.announced();
        let is_chosen_here = match_state.config.sync == Sync::Lockstep && fixed_for_all(match_state).is_none();
        let may_be_the_link = !match_state.slowness.is_anyone_slow(now)
            && !match_state.peer_states.iter().any(|peer_state| peer_state.quality.is_changing_route(now));
        // Several players tend to report the same trouble. A report about a lower delay has been acted on already.
        let is_news = at_delay >= announced && now >= self.burst_ends;
        if !(is_chosen_here && may_be_the_link && is_news && match_state.has_other_players()) {
            return None;
        }
        let suited = delays_for_links(match_state, delay::suited_to, NOW, now).flatten().max().unwrap_or(0);
        if suited <= announced {
            self.no_lower_until = now + LATE_INPUT_REMEMBERED;
        }
        let raised = delay::allowed(suited.max(announced + 1), Sync::Lockstep);
        (raised > announced).then_some(Change::SetDelay(raised))
    }

    /// The change of delay, if any, that the host's option or the pings call for.
    pub(super) fn review(&mut self, match_state: &mut MatchState, now: Instant) -> Option<Change> {
        let announced = match_state.agreed_delay.announced();
        if let Some(fixed) = fixed_for_all(match_state) {
            return (fixed != announced).then_some(Change::SetDelay(fixed));
        }
        if match_state.peer_states.iter().any(|peer_state| peer_state.link.is_transferring()) {
            self.note_burst(now);
        }
        if now - self.last_review < REVIEW_EVERY
            || match_state.agreed_delay.is_changing()
            || match_state.most_missed_player(now).is_some()
        {
            return None;
        }
        self.last_review = now;
        let rollback_regained = self.rollback_regained(&match_state.config, now);
        let since_burst = now.saturating_duration_since(self.burst_ends);
        if let Some(needed) = needed_delay(match_state, since_burst, now).filter(|&needed| needed > announced) {
            self.is_on_border = needed == announced + 1 && self.lowered_from == Some(needed);
            return Some(Change::SetDelay(needed));
        }
        let spare = if self.is_on_border { SPARE_ON_BORDER } else { SPARE };
        match match_state.config.sync {
            Sync::Rollback => {
                let enough = ample_delay(match_state, NOW, spare, now)? + rollback_regained;
                if enough < announced {
                    self.lowered_from = Some(announced);
                }
                (enough < announced).then_some(Change::SetDelay(enough))
            }
            Sync::Lockstep => {
                let timeline = &match_state.timeline;
                let at_boundary = timeline.blank || timeline.confirmed - timeline.at_rest_since >= REST;
                if !at_boundary || now < self.no_lower_until {
                    return None;
                }
                let enough = ample_delay(match_state, LOCKSTEP_HISTORY, spare, now)?;
                (enough < announced).then_some(Change::TryDelay(enough))
            }
        }
    }

    /// How many more frames of rollback the slowest computer can afford now than it could a little while ago.
    fn rollback_regained(&mut self, config: &Config, now: Instant) -> u8 {
        let affordable = config.frame_cost.affordable_rollback(config.frame_period);
        let (least, at) = self.least_affordable;
        if affordable <= least || now >= at + FRAME_COST_REMEMBERED {
            self.least_affordable = (affordable, now);
        }
        (affordable - self.least_affordable.0) as u8
    }
}

/// For the link to each seated player, the delay that its pings of the last `span` give, if they can tell.
fn delays_for_links(
    match_state: &mut MatchState,
    rule: impl Fn(Summary, &Config) -> Option<u8>,
    span: Duration,
    now: Instant,
) -> impl Iterator<Item = Option<u8>> {
    let MatchState { peer_states, seating, config, .. } = match_state;
    let seated = peer_states.iter_mut().filter(|peer_state| seating.has(peer_state.peer));
    seated.map(move |peer_state| {
        let quality = &mut peer_state.quality;
        if quality.may_turn_direct(now) { None } else { rule(quality.over(span, now), config) }
    })
}

/// The delay that some link needs, both now and for the last few seconds. It goes by no ping older than `max_age`.
fn needed_delay(match_state: &mut MatchState, max_age: Duration, now: Instant) -> Option<u8> {
    let rule = match match_state.config.sync {
        Sync::Rollback => delay::suited_to,
        Sync::Lockstep => delay::least_for_lockstep,
    };
    let [needed_now, needed_recently] =
        [NOW, RECENT].map(|span| delays_for_links(match_state, rule, span.min(max_age), now).flatten().max());
    needed_now.min(needed_recently)
}

/// The delay that has been ample for every link in the last `span`. There is none while any link is unmeasured.
fn ample_delay(match_state: &mut MatchState, span: Duration, spare: Duration, now: Instant) -> Option<u8> {
    let rule = |pings, config: &Config| delay::amply_suited_to(pings, spare, config);
    delays_for_links(match_state, rule, span, now).try_fold(0, |most, delay| Some(most.max(delay?)))
}

/// In lockstep, a delay that the host has fixed applies to every player.
pub(super) fn fixed_for_all(match_state: &MatchState) -> Option<u8> {
    match_state
        .config
        .delay
        .filter(|_| match_state.config.sync == Sync::Lockstep)
        .map(|fixed| delay::allowed(fixed, Sync::Lockstep))
}
