//! Everything that a player can be told. `english.rs` has the words for each [`Notice`].

mod browser_words;
mod config_problem;
mod english;
mod notices;
mod repeat_filter;

pub use self::browser_words::in_browser_words;
pub use self::config_problem::{ConfigMistake, ConfigProblem, UrlFault};
pub use self::notices::{
    Conflict, Ending, FileProblem, GameChange, InviteSource, KeptSave, MatchSummary, Notice, OfferedSave,
    PaletteProblem, Relayed,
};
pub(crate) use self::{english::list_of_names, repeat_filter::RepeatFilter};
