//! The patches beside a game.
//!
//! RetroArch 1.14 applies none for a core that can start without a game, as this one can. Later versions apply them all.
//! The core looks for the same files in the same order, so that every frontend ends up with the same game.

use std::{borrow::Cow, path::PathBuf};

use contra_libretro_edge::{GamePath, file_access::read_start};
use contra_nes::{Cartridge, MAX_PATCH_LEN, Patched, apply_patches};
use contra_player::Notice;

pub(crate) struct PatchFiles {
    paths: Vec<PathBuf>,
}

impl PatchFiles {
    /// None if there are no patches.
    pub(crate) fn beside(game: &GamePath) -> Option<Self> {
        let paths = game.patches();
        (!paths.is_empty()).then_some(Self { paths })
    }

    /// Returns the patched game, and a notice if a patch had to be left out.
    ///
    /// `given` is the game as the frontend gave it, and `on_disk` its file, unless that is in an archive. Starting from the
    /// file undoes whatever harm a frontend has done with a bad patch.
    pub(crate) fn apply(&self, given: &[u8], on_disk: Option<&[u8]>) -> (Vec<u8>, Option<Notice>) {
        let (mut patches, mut unreadable) = (Vec::new(), None);
        for path in &self.paths {
            // Just past the most that a patch may be, which is enough to refuse it.
            match read_start(path, MAX_PATCH_LEN as u64 + 1) {
                Ok(patch) => patches.push(patch),
                Err(error) => {
                    unreadable = Some((patches.len(), format!("it can't be read: {error}")));
                    break;
                }
            }
        }
        let original = on_disk.unwrap_or(given);
        let Patched { file, failure } = apply_patches(original, &patches);
        let failure = failure.map(|(at, why)| (at, why.to_string())).or(unreadable);
        let name = |at: usize| self.paths[at].file_name().unwrap_or_default().to_string_lossy().into_owned();

        let has_frontend_chosen_otherwise = given != original && *file != *original && given != &*file;
        let file = if has_frontend_chosen_otherwise && Cartridge::parse(given, "").is_ok() {
            // For example with RetroArch's `--bps`, or in a format that only it reads.
            log::info!("The frontend has applied other patches than {}", name(0));
            Cow::from(given)
        } else {
            for at in 0..failure.as_ref().map_or(patches.len(), |(at, _)| *at) {
                log::info!("Patched with {}", name(at));
            }
            file
        };
        (file.into_owned(), failure.map(|(at, why)| Notice::CantUsePatch { name: name(at), why }))
    }
}
