//! A room as a player names it: by its code, or by a link or an invite.

use contra_netplay::room::{Invite, InviteError, Route};
use wasm_bindgen::prelude::*;

/// A code, alone or in a sentence, gives an invite with no route. An error is a message for the player.
pub(crate) fn read_code_or_link(text: &str) -> Result<Invite, String> {
    match text.parse() {
        Ok(invite) => Ok(invite),
        Err(InviteError::NotAnInvite) => match text.rsplit('#').next().unwrap_or(text).trim().parse() {
            Ok(code) => Ok(Invite { code, route: Route::default() }),
            Err(why) => Err(format!("Can't join: {why}. Type the host's code, or paste their link.")),
        },
        Err(why) => Err(format!("Can't use this link: {why}.")),
    }
}

/// Throws a message for the player unless the text names a room.
#[wasm_bindgen(js_name = checkCodeOrLink)]
pub fn check_code_or_link(text: &str) -> Result<(), String> {
    read_code_or_link(text).map(drop)
}
