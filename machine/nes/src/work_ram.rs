//! The RAM on a cartridge: how much a board has, and which part of it is the save.

use std::ops::Range;

use tetanes_core::memory::{Memory, PAGE_SIZE, Src};

use crate::{
    board::{Board, RAM_BANK, WorkRam},
    flash,
};

/// The mappers that get RAM when nothing says whether they have any, since some of their games have it with no battery.
/// Mappers 0 and 3 are here for test programs and homebrew, which count on it.
const USUALLY_HAVE_RAM: [u16; 28] =
    [0, 1, 3, 4, 5, 10, 18, 19, 21, 23, 24, 25, 26, 32, 34, 68, 69, 73, 82, 85, 105, 118, 119, 153, 155, 176, 206, 210];
/// The MMC6's 1 KiB. It is kept, and saved, where 8 KiB at $6000 would have its addresses. FCEUmm does the same.
pub(crate) const MMC6_RAM: Range<usize> = 0x1000..0x1400;
/// The MMC5 has two sockets for RAM, and this bit of a bank's number chooses between them.
const MMC5_SECOND_CHIP: usize = 4;

pub(crate) fn usually_has_ram(board: Board) -> bool {
    USUALLY_HAVE_RAM.contains(&board.engine_mapper())
}

/// How much RAM the board has. It is at the start of what the engine has set aside in `memory`.
pub(crate) fn len(board: Board, memory: &Memory) -> usize {
    let set_aside = memory.region_ref(Src::PrgRam).len();
    let has_battery_ram = board.battery && board.mapper != flash::MAPPER;
    match board.work_ram.map(WorkRam::total_len) {
        Some(len @ 1..) => len.min(set_aside).next_multiple_of(PAGE_SIZE),
        Some(0) if !has_battery_ram => 0,
        None if !has_battery_ram && !usually_has_ram(board) => 0,
        // Most MMC1 games with 8 KiB use the lines that would choose a bank for their CHR.
        _ if matches!(board.mapper, 1 | 155) => RAM_BANK,
        _ => set_aside,
    }
}

/// The bank that an MMC5 with that much RAM reaches by a bank's number, or `None` for an empty socket.
pub(crate) fn mmc5_bank(number: usize, ram_len: usize) -> Option<usize> {
    let is_second_chip = number & MMC5_SECOND_CHIP != 0;
    match ram_len.div_ceil(RAM_BANK) {
        0 => None,
        2 => Some(is_second_chip.into()),
        ..=4 if is_second_chip => None,
        banks @ ..=4 => Some(number % banks),
        // 32 KiB in the first socket, and 8 in the second.
        5 => Some(if is_second_chip { 4 } else { number % 4 }),
        banks => Some(number % banks),
    }
}

/// The part of the cartridge's RAM that other emulators keep in a `.srm` file.
pub(crate) fn save_range(board: Board, memory: &Memory) -> Range<usize> {
    let (set_aside, with_chip) = (memory.region_ref(Src::PrgRam).len(), memory.sram().len());
    let len = len(board, memory);
    let battery_len = board.work_ram.map(|ram| ram.battery_len as usize).filter(|part| (1..len).contains(part));
    match board.engine_mapper() {
        // Bandai's boards save to an EEPROM, which headers seldom flag.
        16 | 157 | 159 => set_aside..with_chip,
        _ if !board.battery => 0..0,
        // Its save is its flash chip.
        flash::MAPPER => 0..0,
        // Taito's X1-005 has 128 bytes of its own, and no other RAM.
        80 | 207 => set_aside..with_chip,
        // The Namco 163, the X1-017 and the MMC6 have RAM of their own, which headers count in different ways.
        19 | 82 => 0..with_chip,
        _ if board.is_mmc6() => 0..RAM_BANK,
        // Of two chips, the MMC1 has the battery on the second, and the MMC5 on the first.
        1 | 155 => len - battery_len.unwrap_or(len)..len,
        5 => 0..battery_len.unwrap_or(len),
        _ => 0..len,
    }
}
