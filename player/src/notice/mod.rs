//! Everything that a player can be told. `english/` has the words for each [`Notice`].

mod browser_words;
mod config_problem;
mod english;
mod importance;
mod notices;
mod repeat_filter;

pub use self::{
    browser_words::in_browser_words,
    config_problem::{ConfigMistake, ConfigProblem, UrlFault},
    importance::{Importance, Subject},
    notices::{
        Conflict, Ending, FileProblem, GameChange, InviteSource, KeptSave, MatchSummary, Notice, OfferedSave,
        PaletteProblem, Relayed,
    },
};
pub(crate) use self::{english::list_of_names, repeat_filter::RepeatFilter};
