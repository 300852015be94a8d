//! One match: a session, the states that it rolls back to, and what the player sees and keeps of them.

mod commands;
mod desync_report;
mod going_back;
mod match_notices;
mod pause_notices;
mod play;
mod save_in_match;
mod statistics;

pub use self::play::MatchView;
pub(crate) use self::{
    play::{Match, MatchStart},
    save_in_match::SaveAfterLoad,
};
