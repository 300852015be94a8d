//! How long players wait for each other.

use std::time::Duration;

/// How long a missing player's seat is kept.
pub(super) const SEAT_KEPT: Duration = Duration::from_secs(120);
/// How long a player may be paused before the others may play on.
pub(crate) const PAUSE_RESPECTED: Duration = Duration::from_secs(10);
/// A frontend that runs no frame for this long is paused.
pub(crate) const PAUSED_AFTER: Duration = Duration::from_millis(100);
/// An election waits no longer than this for a guest who has paused.
pub(super) const PASSED_OVER_AFTER: Duration = Duration::from_millis(500);
/// How long a host must be silent to be replaced.
pub(crate) const REPLACED_AFTER: Duration = Duration::from_secs(10);
/// How long a host must be silent for its guests to look for the room again. It is well short of the wait for an
/// election, so that a host who has restarted at once is found before another is elected.
pub const SEARCH_AFTER: Duration = Duration::from_secs(6);
/// How long a new guest's pings are measured before it is seated. Lockstep always waits this long, since its delay must
/// be right from the start. Rollback waits only until it has enough pings.
pub(crate) const MEASURING: Duration = Duration::from_secs(3);
