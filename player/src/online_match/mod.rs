//! One match: a session, the states that it rolls back to, and what the player sees and keeps of them.

mod desync_report;
mod match_notices;
mod match_save;
mod pause_notices;
mod play;
mod statistics;

pub(crate) use self::play::Match;
pub use self::play::MatchView;
