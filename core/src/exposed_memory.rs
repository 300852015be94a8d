//! The memory that the frontend sees. It is a copy at a fixed address, so that neither a rollback nor another player's
//! game shows through it, and so that the core decides which of the frontend's writes count.

use std::{
    cell::Cell,
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use contra_nes::Console;

/// No NES save is larger, so a larger file is something else.
const MAX_SAVE_LEN: u64 = 1 << 20;

/// One area of it.
struct Mirror {
    cells: Vec<Cell<u8>>,
    /// What the core last wrote. Anything else in the cells is the frontend's doing.
    written: Vec<u8>,
}

impl Mirror {
    fn new(len: usize) -> Self {
        Self { cells: vec![Cell::new(0); len], written: vec![0; len] }
    }

    fn write(&mut self, memory: &[u8]) {
        let len = memory.len().min(self.written.len());
        self.written[..len].copy_from_slice(&memory[..len]);
        for (cell, &byte) in self.cells.iter().zip(memory) {
            cell.set(byte);
        }
    }

    fn is_changed(&self) -> bool {
        // No early exit, so that it compiles to vector instructions.
        self.cells.iter().zip(&self.written).fold(0, |changed, (cell, written)| changed | (cell.get() ^ written)) != 0
    }

    fn take_changes(&mut self, memory: &mut [u8]) {
        for ((cell, written), byte) in self.cells.iter().zip(&mut self.written).zip(memory) {
            if cell.get() != *written {
                *written = cell.get();
                *byte = *written;
            }
        }
    }
}

pub(crate) struct ExposedMemory {
    ram: Mirror,
    /// These two are in the memory map, which achievements read. They show only a game that this player has a part in.
    mapped_ram: Mirror,
    work_ram: Mirror,
    /// The frontend has taken the map.
    pub(crate) is_mapped: bool,
    save: Mirror,
    /// The length of a save on disk that is too short to be this game's flash chip, until the frontend has loaded it.
    foreign_save_len: Option<usize>,
}

impl ExposedMemory {
    /// The frontend writes back as many bytes as it is shown, so a longer save from another emulator is shown whole.
    pub(crate) fn new(console: &mut Console, existing_saves: &[PathBuf]) -> Self {
        let own_len = console.battery().len();
        let longest = existing_saves.iter().filter_map(|path| save_len(path)).filter(|_| own_len > 0).max();
        let mut memory = Self {
            ram: Mirror::new(console.ram().len()),
            mapped_ram: Mirror::new(console.ram().len()),
            work_ram: Mirror::new(console.work_ram().len()),
            is_mapped: false,
            save: Mirror::new(own_len.max(longest.unwrap_or(0))),
            foreign_save_len: longest.filter(|&len| len < own_len && console.saves_to_flash()),
        };
        memory.show_played_ram(console);
        memory.show_save(console.battery());
        memory
    }

    pub(crate) fn ram(&self) -> &[Cell<u8>] {
        &self.ram.cells
    }

    pub(crate) fn mapped_ram(&self) -> &[Cell<u8>] {
        &self.mapped_ram.cells
    }

    pub(crate) fn work_ram(&self) -> &[Cell<u8>] {
        &self.work_ram.cells
    }

    pub(crate) fn save(&self) -> &[Cell<u8>] {
        &self.save.cells
    }

    /// For a game that earns this player no achievements: one that they only watch, or that has another player's cheats.
    pub(crate) fn show_watched_ram(&mut self, console: &mut Console) {
        self.ram.write(console.ram());
    }

    /// For a game that this player plays, alone or with others.
    pub(crate) fn show_played_ram(&mut self, console: &mut Console) {
        self.ram.write(console.ram());
        self.mapped_ram.write(console.ram());
        self.work_ram.write(console.work_ram());
    }

    pub(crate) fn show_save(&mut self, save: &[u8]) {
        self.save.write(save);
    }

    /// Carries what the frontend's cheats have written into the player's own game.
    pub(crate) fn take_ram_changes(&mut self, console: &mut Console) {
        if self.ram.is_changed() || self.mapped_ram.is_changed() || self.work_ram.is_changed() {
            self.ram.take_changes(console.ram());
            self.mapped_ram.take_changes(console.ram());
            self.work_ram.take_changes(console.work_ram());
        }
    }

    /// The whole save, if the frontend has loaded one or written to it.
    pub(crate) fn take_save_change(&mut self) -> Option<&[u8]> {
        if !self.save.is_changed() {
            return None;
        }
        // An emulator that has no flash leaves 8 KiB of RAM there, which would overwrite the game's program.
        let is_rest_untouched =
            |&len: &usize| self.save.cells[len..].iter().map(Cell::get).eq(self.save.written[len..].iter().copied());
        let ignored_len = self.foreign_save_len.take().filter(is_rest_untouched).unwrap_or(0);
        for (at, (cell, written)) in self.save.cells.iter().zip(&mut self.save.written).enumerate() {
            if at < ignored_len { cell.set(*written) } else { *written = cell.get() }
        }
        Some(&self.save.written)
    }
}

fn save_len(path: &Path) -> Option<usize> {
    let mut file = crate::file_access::open_regular(path, File::options().read(true)).ok()?;
    let mut header = [0; 20];
    // RetroArch's compressed saves give their real length here.
    let len = match file.read_exact(&mut header).ok().filter(|()| header.starts_with(b"#RZIPv")) {
        Some(()) => u64::from_le_bytes(*header.last_chunk()?),
        None => file.metadata().ok()?.len(),
    };
    (len <= MAX_SAVE_LEN).then_some(len as usize)
}
