//! The NES's memory, as the frontend sees it.

use std::cell::Cell;

use contra_libretro_edge::{MemoryArea, Mirror};
use contra_nes::{Console, SaveFormat};
use libretro_rs::sys::RETRO_MEMDESC_SYSTEM_RAM;

/// What most emulators save for a board that they know nothing more of.
const USUAL_SAVE_LEN: usize = 0x2000;

pub(crate) struct ExposedMemory {
    ram: Mirror,
    /// These two are in the memory map, which achievements read. They show only a game that this player has a part in.
    mapped_ram: Mirror,
    work_ram: Mirror,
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
        self.ram.cells()
    }

    pub(crate) fn map(&self) -> [MemoryArea<'_>; 2] {
        [(&self.mapped_ram, 0), (&self.work_ram, 0x6000)].map(|(mirror, start)| MemoryArea {
            memory: mirror.cells(),
            // RetroArch's cheat search looks only in areas with this flag.
            flags: RETRO_MEMDESC_SYSTEM_RAM.into(),
            start,
            select: 0xE000,
            // RAM repeats through its 8 KiB of addresses.
            disconnect: 0x2000 - mirror.cells().len(),
            len: mirror.cells().len(),
            address_space: None,
        })
    }

    pub(crate) fn save(&self) -> &[Cell<u8>] {
        self.save.cells()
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
        self.save.rewrite(|file| self.save_format.write(save, file));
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
        let file: Vec<u8> = self.save.cells().iter().map(Cell::get).collect();
        let is_rest_untouched = |&len: &usize| file[len..] == self.save.written()[len..];
        let save = match self.short_file_len.filter(is_rest_untouched) {
            Some(len) => self.save_format.read(&file[..len]),
            None => {
                self.save.write(&file);
                self.save_format.read(&file)
            }
        };
        self.show_save(&save);
        Some(save)
    }
}
