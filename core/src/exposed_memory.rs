//! The memory that the frontend sees. It is a copy at a fixed address, so that neither a rollback nor another player's
//! game shows through it, and so that the core decides which of the frontend's writes count.

use std::{
    cell::Cell,
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use contra_nes::{Console, SaveFormat};

/// No NES save is larger, so a larger file is something else.
const MAX_SAVE_LEN: u64 = 1 << 20;
/// What most emulators save for a board that they know nothing more of.
const USUAL_SAVE_LEN: usize = 0x2000;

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
        self.show_written();
    }

    fn show_written(&self) {
        for (cell, &byte) in self.cells.iter().zip(&self.written) {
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
    save_format: SaveFormat,
    /// The length of the file that the frontend is about to load, if that may be less than it is shown.
    short_file_len: Option<usize>,
}

impl ExposedMemory {
    /// The frontend writes back as many bytes as it is shown, so a longer save from another emulator is shown whole.
    /// `file_lens` are those of the game's saves on disk, the likeliest to be loaded first.
    pub(crate) fn new(console: &mut Console, file_lens: &[usize]) -> Self {
        let own_len = console.battery().len();
        let shown_len = if own_len == 0 { 0 } else { file_lens.iter().copied().fold(own_len, usize::max) };
        let mut memory = Self {
            ram: Mirror::new(console.ram().len()),
            mapped_ram: Mirror::new(console.ram().len()),
            work_ram: Mirror::new(console.work_ram().len()),
            is_mapped: false,
            save: Mirror::new(shown_len),
            save_format: console.save_format(),
            short_file_len: None,
        };
        memory.show_played_ram(console);
        memory.show_save(console.battery());
        // A frontend may keep its saves where the core doesn't look.
        let file_len = file_lens.first().copied().or((!console.saves_to_flash()).then_some(USUAL_SAVE_LEN));
        memory.short_file_len = file_len.filter(|&len| len < shown_len);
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
        self.short_file_len = None;
        self.save_format.write(save, &mut self.save.written);
        self.save.show_written();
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
    pub(crate) fn take_save_change(&mut self) -> Option<Vec<u8>> {
        if !self.save.is_changed() {
            return None;
        }
        let file: Vec<u8> = self.save.cells.iter().map(Cell::get).collect();
        let is_rest_untouched = |&len: &usize| file[len..] == self.save.written[len..];
        let save = match self.short_file_len.filter(is_rest_untouched) {
            Some(len) => self.save_format.read(&file[..len]),
            None => {
                self.save.written = file;
                self.save_format.read(&self.save.written)
            }
        };
        self.show_save(&save);
        Some(save)
    }
}

/// The lengths of those of these saves that exist, and are not empty.
pub(crate) fn save_lens(paths: &[PathBuf]) -> Vec<usize> {
    paths.iter().filter_map(|path| save_len(path)).filter(|&len| len > 0).collect()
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
