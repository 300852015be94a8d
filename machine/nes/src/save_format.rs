//! The `.srm` files that other cores and earlier releases have written. `docs/formats.md` lists their layouts.

use std::ops::Range;

use tetanes_core::memory::Src;

use crate::{
    board::Board,
    cartridge::Cartridge,
    console::Console,
    flash::SECTOR_LEN,
    migration,
    work_ram::{self, MMC6_RAM},
};

/// FCEUmm's file for a flash chip has a count of the writes to each of 128 sectors, and then the sectors. One that was never
/// written is left blank.
const FCEUMM_COUNT_LEN: usize = 4;
const FCEUMM_COUNTS_LEN: usize = 128 * FCEUMM_COUNT_LEN;
const FCEUMM_FLASH_LEN: usize = FCEUMM_COUNTS_LEN + 128 * SECTOR_LEN;
/// Its file for the Datach has the game's 24C01 at the start, and the Datach's own 24C02 as its second half.
const FCEUMM_DATACH_LEN: usize = 2 * LEN_OF_24C02;
const LEN_OF_24C02: usize = 256;
/// It gives the X1-005 twice its RAM, so a game's save is in one half or the other.
const FCEUMM_X1005_LEN: usize = 256;

/// Converts between one game's save and its `.srm` files. A file's length tells which layout it has.
#[derive(Clone)]
pub struct SaveFormat {
    cartridge: Cartridge,
    board: Board,
    /// Where the save is in the cartridge's memory, unless it is a flash chip.
    range: Option<Range<usize>>,
    ram_len: usize,
    ram_set_aside: usize,
}

impl Console {
    /// The format of this game's save.
    pub fn save_format(&self) -> SaveFormat {
        SaveFormat {
            cartridge: self.cartridge.clone(),
            board: self.board,
            range: (!self.saves_to_flash()).then(|| self.battery_range()),
            ram_len: work_ram::len(self.board, &self.bus.memory),
            ram_set_aside: self.bus.memory.region_ref(Src::PrgRam).len(),
        }
    }
}

impl SaveFormat {
    /// The whole save that the game should find, given this file.
    pub fn read(&self, file: &[u8]) -> Vec<u8> {
        let Some(range) = self.range.clone() else { return self.read_flash(file) };
        let mut save = padded(file, range.len());
        match (self.board.engine_mapper(), file.len()) {
            _ if save.is_empty() => {}
            (157, FCEUMM_DATACH_LEN) => {
                for (at, byte) in save.iter_mut().enumerate() {
                    let (place, reorder) = place_in_datach_file(at);
                    *byte = reorder(file[place]);
                }
            }
            (80 | 207, FCEUMM_X1005_LEN) => save.copy_from_slice(&file[x1005_half(file)]),
            _ if self.board.is_mmc6() => {
                // Nestopia's file is the MMC6's RAM alone.
                if is_blank(&save[MMC6_RAM]) && (file.len() == MMC6_RAM.len() || !self.board.is_mmc6_with_more_ram()) {
                    save.copy_within(..MMC6_RAM.len(), MMC6_RAM.start);
                }
                migration::move_ram(self.board, 0, &mut save);
            }
            (_, len) if len != save.len() && self.had_len_in_revision_1(len, &range) => {
                let mut ram = padded(file, self.ram_set_aside);
                migration::move_ram(self.board, self.ram_len, &mut ram);
                save.copy_from_slice(&ram[range]);
            }
            _ => {}
        }
        save
    }

    /// Puts `save` into a file that is at least as long. One of FCEUmm's keeps its layout, and any other its extra bytes.
    pub fn write(&self, save: &[u8], file: &mut [u8]) {
        match (self.board.engine_mapper(), file.len()) {
            (_, FCEUMM_FLASH_LEN) if self.is_fceumm_flash(file) => {
                let (counts, sectors) = file.split_at_mut(FCEUMM_COUNTS_LEN);
                let places = counts.chunks_mut(FCEUMM_COUNT_LEN).zip(sectors.chunks_mut(SECTOR_LEN));
                let contents = save.chunks(SECTOR_LEN).zip(self.cartridge.prg().chunks(SECTOR_LEN));
                for ((count, place), (sector, original)) in places.zip(contents) {
                    if sector != original && is_blank(count) {
                        count[0] = 1;
                    }
                    if !is_blank(count) {
                        place.copy_from_slice(sector);
                    }
                }
            }
            (157, FCEUMM_DATACH_LEN) => {
                for (at, &byte) in save.iter().enumerate() {
                    let (place, reorder) = place_in_datach_file(at);
                    file[place] = reorder(byte);
                }
            }
            (80 | 207, FCEUMM_X1005_LEN) => {
                let half = x1005_half(file);
                file[half].copy_from_slice(save);
            }
            _ => file[..save.len()].copy_from_slice(save),
        }
    }

    fn had_len_in_revision_1(&self, len: usize, range: &Range<usize>) -> bool {
        range.end <= self.ram_set_aside && len == migration::save_len(self.board, self.ram_set_aside)
    }

    fn is_fceumm_flash(&self, file: &[u8]) -> bool {
        self.range.is_none() && file.len() == FCEUMM_FLASH_LEN && self.cartridge.prg().len() < file.len()
    }

    fn read_flash(&self, file: &[u8]) -> Vec<u8> {
        let rom = self.cartridge.prg();
        if !self.is_fceumm_flash(file) {
            // An emulator that has no flash leaves 8 KiB of RAM there, which would overwrite the game's program.
            return file.get(..rom.len()).unwrap_or(rom).to_vec();
        }
        let (counts, sectors) = file.split_at(FCEUMM_COUNTS_LEN);
        let stored = counts.chunks(FCEUMM_COUNT_LEN).zip(sectors.chunks(SECTOR_LEN));
        let choose = |(original, (count, sector))| if is_blank(count) { original } else { sector };
        rom.chunks(SECTOR_LEN).zip(stored).map(choose).collect::<Vec<&[u8]>>().concat()
    }
}

fn is_blank(bytes: &[u8]) -> bool {
    bytes.iter().all(|&byte| byte == 0)
}

fn padded(bytes: &[u8], len: usize) -> Vec<u8> {
    let mut padded = bytes.to_vec();
    padded.resize(len, 0);
    padded
}

/// Where FCEUmm has that byte of the save, and how it orders its bits. The engine drives the Datach's 24C01 itself, and
/// takes both addresses and data from their lowest bit.
fn place_in_datach_file(at: usize) -> (usize, fn(u8) -> u8) {
    match at.checked_sub(LEN_OF_24C02) {
        None => (LEN_OF_24C02 + at, |byte| byte),
        Some(address) => (usize::from((address as u8).reverse_bits() >> 1), u8::reverse_bits),
    }
}

fn x1005_half(file: &[u8]) -> Range<usize> {
    let middle = file.len() / 2;
    if is_blank(&file[..middle]) && !is_blank(&file[middle..]) { middle..file.len() } else { 0..middle }
}
