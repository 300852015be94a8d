//! What the frontend was asked to load.

use std::{
    borrow::Cow,
    path::{Path, PathBuf},
};

use contra_machine::NameTags;
use contra_nes::{BUILT_IN_GAME, Cartridge};
use contra_netplay::room::{Invite, InviteError};
use contra_player::{
    Notice,
    storage::{MAX_TEXT_LEN, decode_text},
};

use crate::{file_access::read_start, game_path::GamePath, patch_files::PatchFiles};

const BUILT_IN_TITLE: &str = "Star Scramble";

/// With neither a file nor a path, it is the built-in game.
#[derive(Default)]
pub(crate) struct Content<'a> {
    pub(crate) file: Option<&'a [u8]>,
    pub(crate) path: Option<PathBuf>,
}

impl Content<'_> {
    pub(crate) fn is_empty(&self) -> bool {
        self.file.is_none() && self.path.is_none()
    }

    /// The game with its patches, or an invite and the built-in game. An error is a message for the player.
    pub(crate) fn open(&mut self, notices: &mut Vec<Notice>) -> Result<(Cartridge, Option<Invite>), String> {
        // Just past the most that a game may be, which is enough to refuse it.
        let read = |path: &Path| read_start(path, Cartridge::MAX_FILE_LEN as u64 + 1);
        let mut file: Cow<'_, [u8]> = match (self.file, &self.path) {
            (Some(file), _) => file.into(),
            (None, None) => BUILT_IN_GAME.into(),
            (None, Some(path)) => read(path).map_err(|error| format!("Can't read {}: {error}.", self.title()))?.into(),
        };
        if let Some(patches) = self.game_path().as_ref().and_then(PatchFiles::beside) {
            let on_disk = self.path.as_deref().and_then(|path| read(path).ok());
            // A frontend that unpacks an archive itself may give that archive's path.
            let on_disk = on_disk.filter(|file| Cartridge::parse(file, "").is_ok());
            let (patched, notice) = patches.apply(&file, on_disk.as_deref());
            file = patched.into();
            notices.extend(notice);
        }
        let not_a_game = match Cartridge::parse(&file, &self.name_with_region()) {
            Ok(cartridge) => return Ok((cartridge, None)),
            Err(error) => error.to_string(),
        };
        let is_named_as_invite =
            self.path.as_deref().and_then(Path::extension).is_some_and(|end| end.eq_ignore_ascii_case("contra"));
        let fits = file.len() as u64 <= MAX_TEXT_LEN;
        match if fits { decode_text(&file).parse() } else { Err(InviteError::TooLarge) } {
            Err(InviteError::NotAnInvite | InviteError::TooLarge) if !is_named_as_invite => Err(not_a_game),
            Err(why) => Err(format!("Can't use this file: {why}.")),
            Ok(invite) => {
                *self = Self::default();
                Ok((self.open(notices)?.0, Some(invite)))
            }
        }
    }

    pub(crate) fn game_path(&self) -> Option<GamePath> {
        self.path.as_deref().map(GamePath::new)
    }

    pub(crate) fn title(&self) -> String {
        self.game_path().map_or(BUILT_IN_TITLE.into(), |path| path.stems[0].to_string_lossy().into_owned())
    }

    /// The game's own name if its tags give a region, or else its archive's.
    fn name_with_region(&self) -> String {
        let stems = self.game_path().into_iter().flat_map(|path| path.stems);
        let mut names = stems.map(|stem| stem.to_string_lossy().into_owned());
        names.find(|name| NameTags::parse(name).television.is_some()).unwrap_or_default()
    }

    /// Where the frontend may have a battery save for this game.
    pub(crate) fn save_paths(&self, save_folder: Option<&Path>) -> Vec<PathBuf> {
        let Some(game) = self.game_path() else { return Vec::new() };
        [save_folder, Some(&game.folder)]
            .into_iter()
            .flatten()
            .flat_map(|folder| game.namesakes(folder, "srm"))
            .collect()
    }
}
