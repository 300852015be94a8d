//! Opens what the frontend was asked to load. With no content, that is the built-in game.

use std::{borrow::Cow, path::Path};

use contra_libretro_edge::{Content, file_access::read_start};
use contra_machine::NameTags;
use contra_nes::{BUILT_IN_GAME, Cartridge};
use contra_netplay::room::{Invite, InviteError};
use contra_player::{
    Notice,
    storage::{MAX_TEXT_LEN, decode_text},
};

use crate::patch_files::PatchFiles;

pub(crate) const BUILT_IN_TITLE: &str = "Star Scramble";

/// The content's file, with any patches beside it applied. An error is a message for the player.
pub(crate) fn patched_file<'a>(content: &Content<'a>, notices: &mut Vec<Notice>) -> Result<Cow<'a, [u8]>, String> {
    // Just past the most that a game may be, which is enough to refuse it.
    let read = |path: &Path| read_start(path, Cartridge::MAX_FILE_LEN as u64 + 1);
    let mut file: Cow<'_, [u8]> = match (content.file, &content.path) {
        (Some(file), _) => file.into(),
        (None, None) => BUILT_IN_GAME.into(),
        (None, Some(path)) => read(path).map_err(|error| format!("Can't read {}: {error}.", title(content)))?.into(),
    };
    if let Some(patches) = content.game_path().as_ref().and_then(PatchFiles::beside) {
        let on_disk = content.path.as_deref().and_then(|path| read(path).ok());
        // A frontend that unpacks an archive itself may give that archive's path.
        let on_disk = on_disk.filter(|file| Cartridge::parse(file, "").is_ok());
        let (patched, notice) = patches.apply(&file, on_disk.as_deref());
        file = patched.into();
        notices.extend(notice);
    }
    Ok(file)
}

/// The game with its patches, or an invite and the built-in game. An error is a message for the player.
pub(crate) fn open(
    content: &mut Content<'_>,
    notices: &mut Vec<Notice>,
) -> Result<(Cartridge, Option<Invite>), String> {
    let file = patched_file(content, notices)?;
    let not_a_game = match Cartridge::parse(&file, &name_with_region(content)) {
        Ok(cartridge) => return Ok((cartridge, None)),
        Err(error) => error.to_string(),
    };
    let is_named_as_invite =
        content.path.as_deref().and_then(Path::extension).is_some_and(|end| end.eq_ignore_ascii_case("contra"));
    let fits = file.len() as u64 <= MAX_TEXT_LEN;
    match if fits { decode_text(&file).parse() } else { Err(InviteError::TooLarge) } {
        Err(InviteError::NotAnInvite | InviteError::TooLarge) if !is_named_as_invite => Err(not_a_game),
        Err(why) => Err(format!("Can't use this file: {why}.")),
        Ok(invite) => {
            *content = Content::default();
            Ok((open(content, notices)?.0, Some(invite)))
        }
    }
}

pub(crate) fn title(content: &Content<'_>) -> String {
    content.game_path().map_or(BUILT_IN_TITLE.into(), |path| path.title())
}

/// The game's own name if its tags give a region, or else its archive's.
fn name_with_region(content: &Content<'_>) -> String {
    let stems = content.game_path().into_iter().flat_map(|path| path.stems);
    let mut names = stems.map(|stem| stem.to_string_lossy().into_owned());
    names.find(|name| NameTags::parse(name).television.is_some()).unwrap_or_default()
}
