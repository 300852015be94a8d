//! Keeps a notice that could come again and again from filling the screen.

use std::{collections::VecDeque, mem::discriminant, time::Duration};

use web_time::Instant;

use super::notices::Notice;

/// No more notices of one kind are shown in [`FLOOD_TIME`]. Other kinds still are.
const MAX_OF_A_KIND: usize = 8;
const FLOOD_TIME: Duration = Duration::from_secs(60);
const MAX_REMEMBERED: usize = 64;

pub(crate) struct RepeatFilter {
    repeats_after: Duration,
    /// The oldest first.
    shown: VecDeque<(Instant, Notice)>,
}

impl RepeatFilter {
    pub(crate) fn new(repeats_after: Duration) -> Self {
        Self { repeats_after, shown: VecDeque::new() }
    }

    /// Whether to show it. If so, that is remembered.
    pub(crate) fn allows(&mut self, now: Instant, notice: &Notice) -> bool {
        self.shown.retain(|(at, _)| now - *at < self.repeats_after);
        let is_recent_and_alike =
            |(at, shown): &&(Instant, Notice)| now - *at < FLOOD_TIME && discriminant(shown) == discriminant(notice);
        let is_flood = self.shown.iter().filter(is_recent_and_alike).count() >= MAX_OF_A_KIND;
        if is_flood || self.shown.iter().any(|(_, shown)| shown == notice) {
            return false;
        }
        if self.shown.len() == MAX_REMEMBERED {
            self.shown.pop_front();
        }
        self.shown.push_back((now, notice.clone()));
        true
    }

    pub(crate) fn forget(&mut self) {
        self.shown.clear();
    }
}

#[cfg(test)]
#[allow(clippy::disallowed_methods, reason = "a test needs some instant to count from")]
mod tests {
    use super::*;

    fn spectator(number: usize) -> Notice {
        Notice::SpectatorJoined(number.to_string().into())
    }

    #[test]
    fn a_flood_of_one_kind_hides_no_other_kind_and_passes() {
        let (mut filter, now) = (RepeatFilter::new(Duration::MAX), Instant::now());
        assert_eq!((0..100).filter(|&number| filter.allows(now, &spectator(number))).count(), MAX_OF_A_KIND);
        assert!(filter.allows(now, &Notice::VoiceGivesWay));
        assert!(filter.allows(now + FLOOD_TIME, &spectator(100)));
        assert!(!filter.allows(now + FLOOD_TIME, &spectator(0)));
    }

    #[test]
    fn a_failure_that_goes_on_is_shown_again_later() {
        let (mut filter, now) = (RepeatFilter::new(FLOOD_TIME), Instant::now());
        let shown = [0, 1, 59, 60].map(|second| filter.allows(now + Duration::from_secs(second), &Notice::DiskTooSlow));
        assert_eq!(shown, [true, false, false, true]);
    }
}
