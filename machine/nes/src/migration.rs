//! The way from the states and saves of emulation revision 1 to today's.

use tetanes_core::{mapper::Mapper, memory::Src};

use crate::{
    board::{Board, RAM_BANK},
    console::Console,
    mends,
    snapshot::Snapshot,
    work_ram::{self, MMC6_RAM},
};

impl Console {
    /// Makes a snapshot that was read from a file of revision 1 fit to go on by today's rules: it gets what this copy of the
    /// game says of its board, and the game finds in its RAM what it had written. Any other snapshot stays as it is.
    pub fn bring_up_to_date(&self, snapshot: &mut Snapshot) {
        if !std::mem::take(&mut snapshot.is_from_revision_1) {
            return;
        }
        let (ours, old) = (self.cartridge.board, snapshot.board);
        // Another mapper's submapper may have gone into the registers that the engine was built with.
        let submapper = if matches!(ours.mapper, 1..=4 | 7 | 16) { ours.submapper } else { old.submapper };
        let board = Board { submapper, battery: ours.battery || old.battery, work_ram: ours.work_ram, ..old };
        let console = Self::on_board(&self.cartridge, board).expect("its mapper has been built before");
        let memory = &console.bus.memory;
        let ram = &mut snapshot.engine.cartridge_ram[..memory.region_ref(Src::PrgRam).len()];
        move_ram(board, work_ram::len(board, memory), ram);
        let mapper = snapshot.engine.mapper_mut();
        mends::fit_chips(board, mapper);
        // Revision 1 left out most of Bandai's EEPROMs, and never wrote to one.
        if let (Mapper::BandaiFCG(old), Mapper::BandaiFCG(new)) = (mapper, &console.bus.mapper) {
            let (regs, mirroring, chr_banks) = (old.regs.clone(), old.mirroring, old.chr_banks);
            old.clone_from(new);
            old.regs = regs;
            old.mirroring = mirroring;
            old.chr_banks = chr_banks;
        }
        snapshot.board = board;
        snapshot.battery = console.battery_range();
    }
}

/// The length of the `.srm` file that revision 1 gave a board for which the engine has set aside that much RAM.
pub(crate) fn save_len(board: Board, set_aside: usize) -> usize {
    if matches!(board.mapper, 1 | 155) { RAM_BANK } else { set_aside }
}

/// Revision 1 gave every MMC1 one bank and every MMC5 eight, and never repeated a small RAM. This fills each blank part of
/// the board's `len` bytes with what the game would have written to it then. `ram` is all that the engine has set aside.
pub(crate) fn move_ram(board: Board, len: usize, ram: &mut [u8]) {
    if board.is_mmc6() && !board.is_mmc6_with_more_ram() {
        return ram.copy_within(MMC6_RAM, 0);
    }
    // The X1-017's RAM is inside it, and has not moved.
    if len == 0 || board.mapper == 82 {
        return;
    }
    let part_len = len.min(RAM_BANK);
    let (banks, parts_a_bank) = (ram.len() / RAM_BANK, RAM_BANK / part_len);
    let is_blank = |ram: &[u8], start: usize| ram[start..start + part_len].iter().all(|&byte| byte == 0);
    for bank in 0..len / part_len {
        let stood_for_bank = |old_bank: &usize| match board.mapper {
            1 | 155 => *old_bank == 0,
            5 => work_ram::mmc5_bank(*old_bank, len) == Some(bank),
            _ => *old_bank == bank,
        };
        let starts_in = |old_bank: usize| (0..parts_a_bank).map(move |part| old_bank * RAM_BANK + part * part_len);
        let written = (0..banks).filter(stood_for_bank).flat_map(starts_in).find(|&start| !is_blank(ram, start));
        if let Some(start) = written.filter(|_| is_blank(ram, bank * part_len)) {
            ram.copy_within(start..start + part_len, bank * part_len);
        }
    }
}
