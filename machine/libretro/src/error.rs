//! Why a core or its game can't be opened.

/// Why a core or its game can't be opened. Each is worded for the player.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum OpenError {
    #[error("Can't load {file} as a libretro core: {why}. Install it again, or choose another core.")]
    NotACore { file: String, why: String },
    #[error("Contra Link can't load itself. Choose another core.")]
    IsContraLink,
    #[error("Can't read the game: {0}.")]
    UnreadableGame(String),
    #[error("{core} needs the game as a file, and no copy of it can be written: {why}.")]
    NoCopyOfGame { core: String, why: String },
    #[error(
        "{core} needs hardware rendering ({api}), which Contra Link doesn't have. Choose a core that draws in software."
    )]
    NeedsHardwareRendering { core: String, api: &'static str },
    #[error("{core} can't load this game{}. Check the file, and any BIOS that it needs in the system folder.", in_brackets(.said))]
    RefusedGame { core: String, said: Option<String> },
}

fn in_brackets(said: &Option<String>) -> String {
    said.as_ref().map(|said| format!(" ({})", said.trim_end_matches('.'))).unwrap_or_default()
}
