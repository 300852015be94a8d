//! Counts pauses in quick succession as one, so that a moment of play between them doesn't start the wait again.

use std::time::Duration;

use web_time::Instant;

use super::timeouts::{PAUSE_RESPECTED, PAUSED_AFTER};

/// A pause is over once the player has played for this many times as long as they were stopped. So it never ends for
/// one who is stopped for more than a quarter of the time.
const PLAY_PER_STOP: u32 = 3;
/// However long the pause was, it is over after this much play with no stop.
pub const PAUSE_OVER_AFTER: Duration = Duration::from_secs(5);
/// A pause comes in bursts once the stops after its first add up to this. Less is a hiccup, or a ping out of order.
const BURSTS_AFTER: Duration = Duration::from_millis(250);

/// One or more *stops*, in which a frontend runs no frames or crawls, with too little play between them.
struct Pause {
    began: Instant,
    /// When the player last stopped, or went on.
    changed_at: Instant,
    is_stopped: bool,
    /// How much play, from `changed_at` on, would end it.
    play_owed: Duration,
    /// The length of the finished stops after the first.
    later_stops: Duration,
}

/// One player's pauses.
#[derive(Default)]
pub(crate) struct Pauses(Option<Pause>);

impl Pauses {
    /// Takes in whether the player is stopped at that time.
    pub(crate) fn note(&mut self, at: Instant, is_stopped: bool) {
        if self.current(at).is_none() {
            let nothing = Duration::ZERO;
            let first_stop = Pause { began: at, changed_at: at, is_stopped, play_owed: nothing, later_stops: nothing };
            self.0 = is_stopped.then_some(first_stop);
        }
        let Some(pause) = self.0.as_mut().filter(|pause| pause.is_stopped != is_stopped) else { return };
        let elapsed = at.saturating_duration_since(pause.changed_at);
        if is_stopped {
            pause.play_owed = pause.play_owed.saturating_sub(elapsed);
        } else {
            // A frontend says that it has stopped only some time after its last frame.
            let stop = elapsed + PAUSED_AFTER;
            pause.play_owed = (pause.play_owed + stop * PLAY_PER_STOP).min(PAUSE_OVER_AFTER);
            if pause.changed_at != pause.began {
                pause.later_stops += elapsed;
            }
        }
        pause.changed_at = at;
        pause.is_stopped = is_stopped;
    }

    fn current(&self, now: Instant) -> Option<&Pause> {
        self.0.as_ref().filter(|pause| pause.is_stopped || now < pause.changed_at + pause.play_owed)
    }

    /// When the pause began, if there is one that is not over.
    pub(crate) fn began(&self, now: Instant) -> Option<Instant> {
        Some(self.current(now)?.began)
    }

    /// Whether the others have waited long enough to play on. A player who is back from a single stop is safe from that
    /// at once, and one who pauses in bursts only when the pause is over.
    pub(super) fn is_overlong(&self, now: Instant) -> bool {
        self.current(now).is_some_and(|pause| {
            (pause.is_stopped || pause.later_stops >= BURSTS_AFTER) && now >= pause.began + PAUSE_RESPECTED
        })
    }
}
