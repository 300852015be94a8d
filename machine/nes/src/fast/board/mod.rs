//! What the fast path knows about each mapper. A mapper that is not named gets the slow answer, which is always exact.

mod irq;
mod writes;

use tetanes_core::mapper::{Mapper, MapperOps, Mmc3};

pub(super) use self::{
    irq::{a12_rises_before_irq, cycles_before_irq, mmc5_lines_before_irq},
    writes::ppu_notices_write,
};
use super::clock::Cycles;
use crate::{
    address::{IO_PAGE, PRG_ROM_START, RAM_END, WORK_RAM},
    frame::Frame,
};

/// A sound chip's output is recorded this often, which is still 18 times for each sample that is played.
const CYCLES_A_CHIP_SAMPLE: Cycles = 2;

/// How closely a mapper follows what the PPU fetches, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Watch {
    Nothing,
    /// It counts lines by the rises of address line 12, which tells the two pattern tables apart, as the MMC3 does.
    A12,
    /// Any fetch may change what the next one reads, as on the MMC2. The PPU can lag, but runs by the engine's dots.
    Fetches,
    /// It also notices on which CPU cycle each fetch comes, as the MMC5 does. The PPU can't lag.
    FetchesAndTheirTiming,
}

/// The facts about a board that the fast path needs.
#[derive(Clone, Copy)]
pub(super) struct BoardTraits {
    pub(super) watch: Watch,
    /// From this address to `last_memory`, a read gives what the engine's page table maps there, and has no effect.
    first_memory: u16,
    last_memory: u16,
    /// A write to $6000-$7FFF reaches nothing but RAM.
    pub(super) has_plain_work_ram: bool,
}

impl BoardTraits {
    pub(super) fn of(mapper: &Mapper) -> Self {
        let abilities = mapper.mapper_ops();
        let watch = match mapper {
            Mapper::Exrom(_) => Watch::FetchesAndTheirTiming,
            _ if a12_clock(&mut mapper.clone()).is_some() && abilities.contains(MapperOps::WATCHES_PPU_BUS) => {
                Watch::A12
            }
            _ if abilities.intersects(MapperOps::WATCHES_PPU_BUS | MapperOps::SERVES_CHR_READS) => Watch::Fetches,
            _ => Watch::Nothing,
        };
        let (first_memory, last_memory) = match mapper {
            // The MMC5 takes a read of the NMI vector for the end of the picture.
            Mapper::Exrom(_) => (WORK_RAM.start, 0xFEFF),
            // Both can answer reads themselves. But the Namco 163's registers are below $6000, and UNROM 512's flash answers
            // only while it shows its model number, when the scheduler doesn't use the interpreter.
            Mapper::Namco163(_) | Mapper::Unrom512(_) => (WORK_RAM.start, u16::MAX),
            _ if abilities.contains(MapperOps::SERVES_PRG_READS) => (PRG_ROM_START, u16::MAX),
            _ => (WORK_RAM.start, u16::MAX),
        };
        Self { watch, first_memory, last_memory, has_plain_work_ram: writes::has_plain_work_ram(mapper) }
    }

    /// While a read below that address may be open bus, or need another mend.
    pub(super) fn with_memory_from(self, address: u16) -> Self {
        let has_plain_work_ram = self.has_plain_work_ram && address <= WORK_RAM.start;
        Self { first_memory: self.first_memory.max(address), has_plain_work_ram, ..self }
    }

    /// Whether an opcode there may be the last byte that was on the bus.
    #[inline(always)]
    pub(super) fn may_be_open_bus(self, address: u16) -> bool {
        (IO_PAGE.start..self.first_memory).contains(&address)
    }

    /// Whether a read there gives a byte of RAM or ROM, and has no effect.
    #[inline(always)]
    pub(super) fn is_memory(self, address: u16) -> bool {
        address < RAM_END || (self.first_memory..=self.last_memory).contains(&address)
    }

    /// Whether an instruction there is wholly in memory, with its dummy reads, and can't branch to a register.
    #[inline(always)]
    pub(super) fn is_code(self, address: u16) -> bool {
        (self.first_memory..self.last_memory - 2).contains(&address) || address < RAM_END - 0x100
    }
}

/// The count of CPU cycles by which a mapper tells a real rise of A12 from a flicker.
pub(super) fn a12_clock(mapper: &mut Mapper) -> Option<&mut u32> {
    match mapper {
        Mapper::Rambo1(board) => Some(&mut board.master_clock),
        Mapper::TaitoTc0190(board) => Some(&mut board.mmc3.master_clock),
        _ => plain_mmc3(mapper).map(|mmc3| &mut mmc3.master_clock),
    }
}

/// The MMC3 of a board on which nothing else counts cycles.
fn plain_mmc3(mapper: &mut Mapper) -> Option<&mut Mmc3> {
    match mapper {
        Mapper::Txrom(board) => Some(&mut board.mmc3),
        Mapper::Mmc3Multicart(board) => Some(&mut board.mmc3),
        Mapper::Fk23C(board) => Some(&mut board.mmc3),
        _ => None,
    }
}

/// Clocks the mapper for that many cycles. Call it before the APU has counted them.
pub(super) fn advance(frame: &mut Frame<'_>, cycles: Cycles) {
    let bus = &mut *frame.bus;
    if !bus.mapper_ops.contains(MapperOps::CLOCKED) {
        return;
    }
    if let Some(mmc3) = plain_mmc3(&mut bus.mapper) {
        mmc3.master_clock = mmc3.master_clock.wrapping_add(cycles);
    } else if let Mapper::Sxrom(board) = &mut bus.mapper {
        // The MMC1 counts only the cycles in which it ignores a second write.
        board.mmc1.write_just_occurred = Cycles::from(board.mmc1.write_just_occurred).saturating_sub(cycles) as u8;
    } else {
        for cycle in 1..=cycles {
            clock_once(frame, cycle);
        }
    }
}

/// Clocks the mapper for the cycle that ends that many cycles after the APU's count.
#[inline(always)]
pub(super) fn clock_once(frame: &mut Frame<'_>, cycles_after_apu: Cycles) {
    frame.bus.mapper.clock();
    if let Some(sound) = &mut frame.sound
        && cycles_after_apu.is_multiple_of(CYCLES_A_CHIP_SAMPLE)
    {
        sound.follow_chip(frame.bus, cycles_after_apu);
    }
}
