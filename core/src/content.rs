//! What the frontend was asked to load.

use std::path::{Path, PathBuf};

use contra_nes::{BUILT_IN_GAME, Cartridge};
use contra_netplay::room::{Invite, InviteError};
use contra_player::storage::{MAX_TEXT_LEN, decode_text};

use crate::file_access;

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

    /// The game, or an invite and the built-in game. An error is a message for the player.
    pub(crate) fn open(&mut self) -> Result<(Cartridge, Option<Invite>), String> {
        let read;
        let file = match (self.file, &self.path) {
            (Some(file), _) => file,
            (None, None) => BUILT_IN_GAME,
            (None, Some(path)) => {
                // Just past the most that a game may be, which is enough to refuse it.
                let result = file_access::read_start(path, Cartridge::MAX_FILE_LEN as u64 + 1);
                read = result.map_err(|error| format!("Can't read {}: {error}.", self.title()))?;
                &read
            }
        };
        let not_a_game = match Cartridge::parse(file, &self.title()) {
            Ok(cartridge) => return Ok((cartridge, None)),
            Err(error) => error.to_string(),
        };
        let is_named_as_invite =
            self.path.as_deref().and_then(Path::extension).is_some_and(|end| end.eq_ignore_ascii_case("contra"));
        let fits = file.len() as u64 <= MAX_TEXT_LEN;
        match if fits { decode_text(file).parse() } else { Err(InviteError::TooLarge) } {
            Err(InviteError::NotAnInvite | InviteError::TooLarge) if !is_named_as_invite => Err(not_a_game),
            Err(why) => Err(format!("Can't use this file: {why}.")),
            Ok(invite) => {
                *self = Self::default();
                Ok((self.open()?.0, Some(invite)))
            }
        }
    }

    pub(crate) fn title(&self) -> String {
        self.stems().pop().map_or(BUILT_IN_TITLE.into(), |stem| stem.to_string_lossy().into_owned())
    }

    /// The file's name without its ending. A game in an archive, `set.zip#game.nes`, has the archive's first.
    fn stems(&self) -> Vec<PathBuf> {
        let Some(path) = &self.path else { return Vec::new() };
        let text = path.to_string_lossy();
        let lower = text.to_ascii_lowercase();
        let paths: Vec<&Path> = match [".zip#", ".7z#"].iter().find_map(|mark| Some(lower.find(mark)? + mark.len())) {
            Some(inside) => vec![text[..inside - 1].as_ref(), text[inside..].as_ref()],
            None => vec![path],
        };
        paths.into_iter().filter_map(Path::file_stem).map(PathBuf::from).collect()
    }

    /// Where the frontend may have a battery save for this game.
    pub(crate) fn save_paths(&self, save_folder: Option<&Path>) -> Vec<PathBuf> {
        let folders = [save_folder, self.path.as_deref().and_then(Path::parent)];
        let in_folder = |folder: &Path| {
            self.stems().into_iter().map(|stem| folder.join(stem).with_added_extension("srm")).collect::<Vec<_>>()
        };
        folders.into_iter().flatten().flat_map(in_folder).collect()
    }
}
