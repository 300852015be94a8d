//! A notice as the page takes it: its words, and what the page should do about it.

use contra_netplay::room::{Refusal, Role};
use contra_player::Notice;
use data_encoding::HEXLOWER;
use serde_json::{Value, json};

/// Gives a `Message`, or none for a notice that has no use in a page.
pub(crate) fn from_notice(notice: &Notice) -> Option<Value> {
    let text = notice.for_browser();
    let kind = match notice {
        Notice::HowToOpenRoomScreen { .. }
        | Notice::RoomOpened { .. }
        | Notice::LookingForRoom(_)
        | Notice::InputDelay(_) => return None,
        Notice::Refused { refusal: Refusal::DifferentGame(theirs), .. } => {
            let (id, title) = (HEXLOWER.encode(&theirs.id), theirs.title.as_str());
            return Some(json!({ "kind": "wrongGame", "text": text, "game": { "id": id, "title": title } }));
        }
        Notice::Refused { refusal: Refusal::CodeInUse, .. } => "codeInUse",
        Notice::ChangingGame { role: Role::Host, .. } => "chooseGame",
        Notice::ChatLine(..) => "chat",
        Notice::Trouble { .. } | Notice::Refused { .. } | Notice::NetworkFailed(_) => "cantEnter",
        Notice::MicrophoneFailed(_) | Notice::CantLoadState(_) | Notice::CantPlayReplay(_) => "problem",
        _ => "news",
    };
    Some(json!({ "kind": kind, "text": text }))
}
