//! The frontend's list of cheats.

use std::collections::BTreeMap;

use contra_nes::{Cheat, MAX_CHEATS};

#[derive(Default)]
pub(crate) struct Cheats {
    entries: BTreeMap<u32, Vec<Cheat>>,
    changed: bool,
}

impl Cheats {
    pub(crate) fn clear(&mut self) {
        *self = Self { entries: BTreeMap::new(), changed: true };
    }

    /// An empty code switches the entry off. An error is a message for the player.
    pub(crate) fn set(&mut self, index: u32, code: &str) -> Result<(), String> {
        let cheats = Cheat::parse_all(code).map_err(|error| error.to_string())?;
        let others: usize = self.entries.iter().filter(|(at, _)| **at != index).map(|(_, entry)| entry.len()).sum();
        if others + cheats.len() > MAX_CHEATS {
            return Err(format!("No more than {MAX_CHEATS} cheat codes work at once. Switch some off."));
        }
        self.entries.insert(index, cheats);
        self.changed = true;
        Ok(())
    }

    /// A frontend clears its list and sets every entry again for each change, so they are applied together.
    pub(crate) fn take_change(&mut self) -> Option<Vec<Cheat>> {
        std::mem::take(&mut self.changed).then(|| self.entries.values().flatten().copied().collect())
    }
}
