//! A notice as the page takes it: its words, and what the page should do about it.

use contra_netplay::room::Refusal;
use contra_player::{Notice, notice::Importance};
use serde_json::{Value, json};

/// Gives a `Message`.
pub(crate) fn from_notice(notice: &Notice) -> Value {
    let kind = match (notice, notice.importance()) {
        // The page has controls for these in view, and its Saves panel is of whichever game is played.
        (
            Notice::HowToOpenRoomScreen { .. }
            | Notice::RoomOpened { .. }
            | Notice::AsksToBeFriends(_)
            | Notice::LoadedGameWaits(_),
            _,
        ) => "shownElsewhere",
        (Notice::YouLackGame { .. }, _) => "lacksGame",
        (Notice::Refused { refusal: Refusal::CodeInUse, .. }, _) => "codeInUse",
        (Notice::Trouble { .. } | Notice::Refused { .. } | Notice::NetworkFailed(_), _) => "cantEnter",
        (_, Importance::ShownElsewhere) => "shownElsewhere",
        (_, Importance::Hint) => "hint",
        (_, Importance::Chat) => "chat",
        (_, Importance::News) => "news",
        (_, Importance::Problem) => "problem",
    };
    // The page only compares one subject with another.
    let subject = notice.subject().map(|subject| format!("{subject:?}"));
    json!({ "kind": kind, "text": notice.for_browser(), "subject": subject })
}
