//! A replay that the frontend has loaded in place of a game.
//!
//! There is no inner core without a game, so the replay's is found first, and started as a stand-in that is never played. The
//! replay then plays in that game as the library opens it, so that the player's own save for it is there afterwards.

use contra_inner_core::{EMULATION_REVISION, InnerCore};
use contra_library::{FoundGame, NotFound, Sources};
use contra_machine::replay::Header;
use contra_player::{LibraryGame, Notice};

use crate::library::{Cartridges, SearchOnly, has_clock};

const HOW_TO_PLAY_FROM_ROOM_SCREEN: &str =
    "put the replay in contra/replays in your save folder, open its game, and choose Replays.";

/// An error is a message for the player.
pub(crate) fn find_game(mut replay: &[u8], sources: &Sources) -> Result<FoundGame, String> {
    let Header { game, title, .. } = Header::read_of_any_game(&mut replay)
        .and_then(|header| header.for_same_core_as(EMULATION_REVISION))
        .map_err(|why| Notice::CantPlayReplay(why).to_string())?;
    let game = LibraryGame { id: game, title };
    contra_library::find_game(Cartridges { core: None, opener: SearchOnly }, sources.clone(), &game).map_err(|why| {
        match why {
            NotFound::Absent => {
                let not_found = Notice::GameNotFound { title: game.title.clone(), is_for_replay: true };
                format!("{not_found} For a disc or a patched game, {HOW_TO_PLAY_FROM_ROOM_SCREEN}")
            }
            NotFound::OutOfTime => {
                format!("This replay is of {}, which has not been found yet. Open it again to search on.", game.title)
            }
        }
    })
}

/// Takes away the id of the game, so that the library opens it again. An error is a message for the player.
pub(crate) fn make_stand_in(machine: &mut InnerCore) -> Result<(), String> {
    if !machine.is_tested() || has_clock(machine) {
        return Err(format!(
            "A replay of this game in {} can't be opened by itself. Instead, {HOW_TO_PLAY_FROM_ROOM_SCREEN}",
            machine.about().name
        ));
    }
    machine.forget_game_id();
    Ok(())
}
