//! Which input delay suits a link, and when a change to it takes effect.

use std::time::Duration;

use super::{Config, quality::Summary, timeline::Timeline};
use crate::{Frame, wire::Sync};

/// The longest input delay, in frames.
pub(super) const MAX_DELAY: u8 = 12;
const MIN_LOCKSTEP_DELAY: u8 = 2;
/// Added, in frames, before the delay is rounded up. It puts common round trips such as 80 and 200 ms well between two
/// delays, so that noise doesn't switch from one to the other.
const MARGIN: f32 = 0.25;
/// How long the game must stay out of play for a lower delay to start.
const TRIAL_FRAMES: u32 = 30;
/// A delay comes down by a frame in every this many. All at once, it would cut a press that is under way too short for
/// the game to notice.
const FRAMES_PER_STEP_DOWN: u32 = 4;
/// No delay is chosen from fewer pings than this, since they could all be unlucky.
const LEAST_PINGS: usize = 12;

/// The least delay that `pings` and the slowest computer allow.
pub(super) fn suited_to(pings: Summary, config: &Config) -> Option<u8> {
    let frames = |time: Duration| time.div_duration_f32(config.frame_period);
    let affordable_rollback = config.frame_cost.affordable_rollback(config.frame_period) as f32;
    let delay = match config.sync {
        Sync::Lockstep => frames(pings.p99 / 2 + pings.jitter).ceil() + 1.0,
        Sync::Rollback => (frames(pings.median / 2) + MARGIN).ceil() - affordable_rollback,
    };
    (pings.samples >= LEAST_PINGS).then_some(allowed(delay as u8, config.sync))
}

/// The least delay with which lockstep doesn't hold for the median ping.
pub(super) fn least_for_lockstep(pings: Summary, config: &Config) -> Option<u8> {
    suited_to(Summary { p99: pings.median, jitter: Duration::ZERO, ..pings }, config)
}

/// The delay that `pings` allow with that much of each to `spare`. A delay comes down no further than this, so that a
/// link on the border between two delays doesn't go back and forth.
pub(super) fn amply_suited_to(pings: Summary, spare: Duration, config: &Config) -> Option<u8> {
    suited_to(Summary { median: pings.upper_quartile + spare, p99: pings.p99 + spare, ..pings }, config)
}

/// The nearest delay that this mode allows.
pub(super) fn allowed(delay: u8, sync: Sync) -> u8 {
    delay.clamp(if sync == Sync::Lockstep { MIN_LOCKSTEP_DELAY } else { 0 }, MAX_DELAY)
}

/// The delay that the host has announced, and the changes to it that are on their way.
#[derive(Default)]
pub(super) struct AgreedDelay {
    pub(super) now: u8,
    /// A delay that starts at this frame.
    next: Option<(Frame, u8)>,
    /// A lower delay that starts if the game stays out of play for [`TRIAL_FRAMES`] from this frame.
    trial: Option<(Frame, u8)>,
    /// The frame at which the delay last changed, and what it was before.
    earlier: Option<(Frame, u8)>,
}

impl AgreedDelay {
    pub(super) fn new(delay: u8) -> Self {
        Self { now: delay, ..Self::default() }
    }

    /// The delay once the pending change, if any, has taken effect. A trial doesn't count, since it may be cancelled.
    pub(super) fn announced(&self) -> u8 {
        self.next.map_or(self.now, |(_, delay)| delay)
    }

    pub(super) fn is_changing(&self) -> bool {
        self.next.is_some() || self.trial.is_some()
    }

    pub(super) fn set_at(&mut self, frame: Frame, delay: u8) {
        self.next = Some((frame, delay));
        self.trial = None;
    }

    pub(super) fn try_at(&mut self, frame: Frame, delay: u8) {
        self.now = self.announced();
        self.next = None;
        self.trial = Some((frame, delay));
    }

    /// The game has reached `frame`, so a change that is due takes effect.
    pub(super) fn reach(&mut self, frame: Frame) {
        if let Some((_, delay)) = self.next.take_if(|(at, _)| *at <= frame) {
            self.earlier = Some((frame, self.eased(frame)));
            self.now = delay;
        }
    }

    /// The delay for a press on `frame`. After a change to a lower one, it comes down to that step by step.
    pub(super) fn eased(&self, frame: Frame) -> u8 {
        let Some((changed_at, earlier)) = self.earlier else { return self.now };
        let steps = u8::try_from((frame - changed_at) / FRAMES_PER_STEP_DOWN).unwrap_or(u8::MAX);
        earlier.saturating_sub(steps).max(self.now)
    }

    /// Ends a trial whose time is up, and returns whether it was cancelled. All players do so on the same confirmed
    /// frame, and so agree.
    pub(super) fn judge_trial(&mut self, timeline: &Timeline) -> bool {
        let Some((from, delay)) = self.trial.take_if(|(from, _)| *from + TRIAL_FRAMES <= timeline.confirmed) else {
            return false;
        };
        let out_of_play = timeline.blank || timeline.at_rest_since <= from;
        if out_of_play {
            self.now = delay;
        }
        !out_of_play
    }
}
