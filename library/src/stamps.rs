//! Tells whether a game may have changed, without reading it.

use std::{
    collections::HashMap,
    fs::{self, Metadata},
    path::{Path, PathBuf},
    time::SystemTime,
};

use xxhash_rust::xxh3::xxh3_128;

use crate::{
    game_copy::{GameCopy, extension_of, folded},
    game_path::is_patch_extension,
};

/// The most entries that are looked at in one folder.
pub(crate) const MAX_FOLDER_LEN: usize = 100_000;

/// A hash of paths, and of those files' lengths and times.
pub(crate) type Stamp = u128;

pub(crate) fn of_file(path: &Path, metadata: &Metadata) -> Stamp {
    let modified = metadata.modified().ok().and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
    let (len, time) = (metadata.len().to_le_bytes(), modified.unwrap_or_default().as_nanos().to_le_bytes());
    xxh3_128(&[&len[..], &time, path.as_os_str().as_encoded_bytes()].concat())
}

/// The patches in each folder, by their names. Listing a folder once costs far less than asking for each patch that each
/// game could have, above all on a memory card.
#[derive(Default)]
pub(crate) struct Patches(HashMap<PathBuf, HashMap<String, Stamp>>);

impl Patches {
    /// The stamp of a game together with its patches, given that of its file or archive.
    pub(crate) fn stamp(&mut self, copy: &GameCopy, of_file: Stamp) -> Stamp {
        let mut parts = of_file.to_le_bytes().to_vec();
        if let Some(folder) = copy.folder() {
            let patches = self.0.entry(folder.into()).or_insert_with(|| patches_in(folder));
            for stamp in copy.stems().iter().filter_map(|stem| patches.get(&folded(stem))) {
                parts.extend(stamp.to_le_bytes());
            }
        }
        if let GameCopy::Member { name, .. } = copy {
            parts.extend(name.as_bytes());
        }
        xxh3_128(&parts)
    }
}

fn patches_in(folder: &Path) -> HashMap<String, Stamp> {
    let mut patches = HashMap::new();
    for path in fs::read_dir(folder).into_iter().flatten().take(MAX_FOLDER_LEN).flatten().map(|entry| entry.path()) {
        if is_patch_extension(&extension_of(&path))
            && let (Some(stem), Ok(metadata)) = (path.file_stem(), fs::metadata(&path))
        {
            // The order in which they are listed makes no difference.
            *patches.entry(folded(stem)).or_default() ^= of_file(&path, &metadata);
        }
    }
    patches
}
