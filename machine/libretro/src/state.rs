//! Everything that decides the future of a game in an inner core.
//!
//! A state is a *snapshot*, which is what the core saved, and a *journal* of the frames that have been played since. For
//! most cores the journal is empty. In a match, a core whose snapshots are large, or are not exact, takes one only every
//! so often, and the states between share it. Loading such a state plays its journal again.

use std::{collections::BTreeMap, sync::Arc};

use contra_machine::Buttons;
use contra_netplay::session::KEPT_STATES;
use serde::{Deserialize, Serialize};

use crate::{frontend::Pads, options::Values};

/// The most cheats that work at once. With each at its longest, they still fit in a state file's header.
pub const MAX_CHEATS: usize = 256;
/// The snapshots in a match's ring of states take no more than this, with those that are at its ends.
pub(crate) const MAX_RING_BYTES: usize = 256 << 20;
/// With snapshots further apart than this, a rollback would have too many frames to play again.
const MAX_INTERVAL_FOR_ROLLBACK: u16 = 4;
/// In lockstep, the frames between the snapshots of an exact core. A joiner plays up to this many at once.
const LOCKSTEP_INTERVAL: u16 = 64;
/// The same for a core that is not exact, to which each snapshot is a small jolt.
pub(crate) const INEXACT_INTERVAL: u16 = 300;

/// What it takes for two computers to go on alike from a snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Fidelity {
    /// Nothing. Loading a snapshot is the same as never having left it.
    Exact,
    /// Both must load it, even the one that saved it, since loading resets something that the snapshot lacks.
    AfterLoad,
    /// Both must load it into a new copy of the core, since something that it lacks outlives a load.
    AfterRestart,
}

/// How a core is run in a match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Plan {
    pub(crate) fidelity: Fidelity,
    /// The frames from one snapshot to the next.
    pub(crate) interval: u16,
}

impl Plan {
    /// For a core that has not been tested.
    pub(crate) const CAUTIOUS: Self = Self { fidelity: Fidelity::AfterLoad, interval: INEXACT_INTERVAL };

    pub(crate) fn new(fidelity: Fidelity, snapshot_len: usize, is_fast: bool) -> Self {
        let least = Self::least_interval(snapshot_len);
        let interval = match fidelity {
            Fidelity::Exact if is_fast && least <= MAX_INTERVAL_FOR_ROLLBACK => least,
            Fidelity::Exact => LOCKSTEP_INTERVAL,
            Fidelity::AfterLoad | Fidelity::AfterRestart => INEXACT_INTERVAL,
        };
        Self { fidelity, interval }
    }

    /// The least that keeps the ring within [`MAX_RING_BYTES`], for any snapshot that can be sent.
    pub(crate) fn least_interval(snapshot_len: usize) -> u16 {
        let whole_intervals = (MAX_RING_BYTES / snapshot_len.max(1)).saturating_sub(2).max(2);
        KEPT_STATES.div_ceil(whole_intervals) as u16
    }

    pub(crate) fn allows_rollback(self) -> bool {
        self.fidelity == Fidelity::Exact && self.interval <= MAX_INTERVAL_FOR_ROLLBACK
    }
}

/// What changes emulation, and is not in a core's own snapshots.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Settings {
    /// Every option that is not personal.
    pub(crate) options: Values,
    /// By port. A port that is not here has a plain pad.
    pub(crate) devices: BTreeMap<u32, u32>,
    pub(crate) cheats: Vec<String>,
    pub(crate) plan: Plan,
}

/// What a core saved at one moment.
#[derive(Default)]
pub(crate) struct Snapshot {
    /// It is empty if the core couldn't save.
    pub(crate) bytes: Vec<u8>,
    pub(crate) battery: Vec<u8>,
    /// Those of the core's [`crate::known_cores::KnownCore::remembered_buttons`] that were held on the frame before.
    pub(crate) remembered: Buttons,
}

/// A snapshot, and the frames that have been played since.
#[derive(Clone)]
pub(crate) struct Position {
    pub(crate) snapshot: Arc<Snapshot>,
    pub(crate) journal: Vec<Pads>,
}

impl Position {
    pub(crate) fn at(snapshot: Arc<Snapshot>) -> Self {
        Self { snapshot, journal: Vec::new() }
    }

    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.snapshot, &other.snapshot) && self.journal == other.journal
    }
}

/// The hash of memory that is too large to hash in one frame. Each frame of a match adds one slice of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct RollingHash {
    pub(crate) next_slice: u8,
    pub(crate) value: u64,
}

/// Everything that decides the future of a game in an inner core. Its clones share what is large.
#[derive(Clone)]
pub struct State {
    pub(crate) position: Position,
    pub(crate) settings: Arc<Settings>,
    /// The battery RAM at the end of the journal. It is empty if that is.
    pub(crate) later_battery: Vec<u8>,
    pub(crate) rolling_hash: RollingHash,
    /// Of the core's memory, at the end of the journal.
    pub(crate) memory_hash: u64,
}

impl State {
    pub(crate) fn battery(&self) -> &[u8] {
        if self.position.journal.is_empty() { &self.position.snapshot.battery } else { &self.later_battery }
    }
}

#[cfg(test)]
mod tests {
    use contra_netplay::wire::MAX_STATE_LEN;

    use super::*;

    #[test]
    fn no_plan_lets_the_ring_outgrow_its_limit() {
        for len in (1..=MAX_STATE_LEN).step_by(100_003).chain([MAX_STATE_LEN]) {
            let plan = Plan::new(Fidelity::Exact, len, true);
            let snapshots = KEPT_STATES.div_ceil(plan.interval.into()) + 1;
            assert!(snapshots * len <= MAX_RING_BYTES, "{snapshots} snapshots of {len} bytes");
            assert!(plan.interval >= Plan::least_interval(len));
            assert_eq!(plan.allows_rollback(), len <= MAX_RING_BYTES / 34);
        }
    }
}
