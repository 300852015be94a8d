//! Saves of this game that other emulators have left, which the player may go on from.

use std::{cmp::Reverse, time::Duration};

use crate::{notice::Notice, time_text::ago, ui::FoundSaveRow};

/// A battery save that an edge has found.
pub struct FoundSave {
    /// Enough of its path for the player to know it by.
    pub name: String,
    /// Since 1970.
    pub modified: Duration,
    /// What the file holds, or what is wrong with it, in words that follow its name.
    pub content: Result<Vec<u8>, String>,
}

/// A found save that the game has just been restarted from.
pub(crate) struct RecentChoice {
    /// Its place in the list.
    pub(crate) at: usize,
    pub(crate) frames_since: u32,
}

/// The found saves that differ from each other and from the player's own, newest first.
#[derive(Default)]
pub(crate) struct FoundSaves {
    saves: Vec<FoundSave>,
    /// The save of a game that has never been played. For a flash chip, that is the game's program.
    unplayed: Vec<u8>,
    /// The player began with no save of their own, and has not chosen one of these yet.
    pub(crate) is_offered: bool,
    pub(crate) recent_choice: Option<RecentChoice>,
}

impl FoundSaves {
    pub(crate) fn new(unplayed: &[u8]) -> Self {
        Self { unplayed: unplayed.to_vec(), ..Self::default() }
    }

    /// Whether there is no progress in it. Emulators fill a new save with one byte, but not all with the same.
    pub(crate) fn is_blank(&self, save: &[u8]) -> bool {
        save.iter().all(|&byte| byte == save[0]) || self.unplayed.starts_with(save)
    }

    /// Returns what to tell the player, which is nothing if they have a save of their own.
    pub(crate) fn fill(&mut self, mut found: Vec<FoundSave>, own_save: &[u8]) -> Vec<Notice> {
        found.sort_by_key(|save| Reverse(save.modified));
        for mut save in found {
            if let Ok(content) = &mut save.content {
                content.truncate(own_save.len());
                if self.is_blank(content) || own_save.starts_with(content) {
                    continue;
                }
            }
            let is_same = |known: &FoundSave| {
                known.content == save.content && (save.content.is_ok() || known.name.eq_ignore_ascii_case(&save.name))
            };
            if !self.saves.iter().any(is_same) {
                self.saves.push(save);
            }
        }
        if !self.is_blank(own_save) {
            return Vec::new();
        }
        let bad = self.saves.iter().filter_map(|FoundSave { name, content, .. }| {
            Some(Notice::BadSave { name: name.clone(), why: content.as_ref().err()?.clone(), kept_as: None })
        });
        let newest = self.saves.iter().find(|save| save.content.is_ok());
        self.is_offered = newest.is_some();
        bad.chain(newest.map(|save| Notice::FoundSave(save.name.clone()))).collect()
    }

    /// The name of the save at that place in the list, and its content, made as long as this game's save.
    pub(crate) fn get(&self, at: usize) -> Option<(&str, Vec<u8>)> {
        let FoundSave { name, content, .. } = self.saves.get(at)?;
        let content = content.as_ref().ok()?;
        Some((name, [content, self.unplayed.get(content.len()..)?].concat()))
    }

    /// There are none unless one of them can be used.
    pub(crate) fn rows(&self, now_since_1970: Duration) -> Vec<FoundSaveRow> {
        if self.saves.iter().all(|save| save.content.is_err()) {
            return Vec::new();
        }
        let row = |save: &FoundSave| FoundSaveRow {
            name: save.name.clone(),
            age: ago(now_since_1970.saturating_sub(save.modified).as_secs()),
            problem: save.content.as_ref().err().cloned(),
        };
        self.saves.iter().map(row).collect()
    }
}
