//! What a determinism test can find against a machine.

use contra_netplay::wire::MAX_STATE_LEN;

/// Why a machine can't be played online.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Unfit {
    #[error("it plays this game differently each time, with the same buttons pressed")]
    NotDeterministic,
    #[error("it can't save and load states")]
    NoStates,
    #[error("its states take {} MB, and at most {} MB can be sent", .0 / 1_000_000, MAX_STATE_LEN / 1_000_000)]
    StatesTooLarge(usize),
    #[error("a second copy of it can't be started, to test it")]
    Untestable,
}
