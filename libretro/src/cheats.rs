//! The frontend's list of cheats.

use std::collections::BTreeMap;

use contra_machine::Machine;

use crate::console::Console;

type Cheat<C> = <<C as Console>::Machine as Machine>::Cheat;

pub(crate) struct Cheats<C: Console> {
    entries: BTreeMap<u32, Vec<Cheat<C>>>,
    changed: bool,
    /// The player has been told that this list can't change the game on screen.
    pub(crate) is_known_to_wait: bool,
}

impl<C: Console> Cheats<C> {
    pub(crate) fn new() -> Self {
        Self { entries: BTreeMap::new(), changed: false, is_known_to_wait: false }
    }

    pub(crate) fn clear(&mut self) {
        *self = Self { changed: true, ..Self::new() };
    }

    /// Returns the entry's cheats. An empty code switches it off, and so does an error, which is a message for the player.
    pub(crate) fn set(&mut self, index: u32, code: &str) -> Result<&[Cheat<C>], String> {
        self.changed = true;
        self.entries.remove(&index);
        let cheats = C::parse_cheats(code)?;
        if self.entries.values().map(Vec::len).sum::<usize>() + cheats.len() > C::MAX_CHEATS {
            return Err(format!("No more than {} cheat codes work at once. Switch some off.", C::MAX_CHEATS));
        }
        Ok(self.entries.entry(index).or_insert(cheats))
    }

    /// A frontend clears its list and sets every entry again for each change, so they are applied together.
    pub(crate) fn take_change(&mut self) -> Option<Vec<Cheat<C>>> {
        self.is_known_to_wait = false;
        std::mem::take(&mut self.changed).then(|| self.entries.values().flatten().cloned().collect())
    }
}
