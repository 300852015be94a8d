//! The frontend's list of cheats.

use std::collections::BTreeMap;

use contra_nes::{Cheat, MAX_CHEATS};

#[derive(Default)]
pub(crate) struct Cheats {
    entries: BTreeMap<u32, Vec<Cheat>>,
    changed: bool,
    /// The player has been told that this list can't change the game on screen.
    pub(crate) is_known_to_wait: bool,
}

impl Cheats {
    pub(crate) fn clear(&mut self) {
        *self = Self { changed: true, ..Self::default() };
    }

    /// Returns the entry's cheats. An empty code switches it off, and so does an error, which is a message for the player.
    pub(crate) fn set(&mut self, index: u32, code: &str) -> Result<&[Cheat], String> {
        self.changed = true;
        self.entries.remove(&index);
        let cheats = Cheat::parse_all(code).map_err(|error| error.to_string())?;
        if self.entries.values().map(Vec::len).sum::<usize>() + cheats.len() > MAX_CHEATS {
            return Err(format!("No more than {MAX_CHEATS} cheat codes work at once. Switch some off."));
        }
        Ok(self.entries.entry(index).or_insert(cheats))
    }

    /// A frontend clears its list and sets every entry again for each change, so they are applied together.
    pub(crate) fn take_change(&mut self) -> Option<Vec<Cheat>> {
        self.is_known_to_wait = false;
        std::mem::take(&mut self.changed).then(|| self.entries.values().flatten().copied().collect())
    }
}
