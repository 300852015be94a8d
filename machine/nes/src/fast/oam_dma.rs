//! The DMA that fills the PPU's sprite memory, as one copy instead of 513 cycles.

use tetanes_core::{bus::Bus, cpu::IrqFlags};

use super::{
    board::BoardTraits,
    clock::{CpuClock, Cycles},
    ppu,
};

/// A read and a write for each byte.
const COPYING_CYCLES: Cycles = 2 * 256;
/// With one cycle to halt the CPU, and one to wait for an even cycle.
pub(super) const MAX_CYCLES: Cycles = COPYING_CYCLES + 2;

/// Copies the page, moves the CPU's clock on, and returns the cycles taken. The PPU must be caught up, and no deadline
/// may fall within [`MAX_CYCLES`].
///
/// The timing of the writes doesn't matter while the PPU leaves sprite memory alone. Nor does that of the reads, which
/// are of the page and of the halted instruction, while those have no effect. Otherwise this does nothing.
pub(super) fn copy_at_once(bus: &mut Bus, board: BoardTraits, clock: &CpuClock) -> Option<Cycles> {
    let page = bus.cpu.dma_oam_addr?;
    let is_exact = board.is_memory(page)
        && board.is_memory(bus.cpu.pc)
        && clock.cycles_until(ppu::idle_until(&bus.ppu), bus) > MAX_CYCLES;
    if !is_exact {
        return None;
    }
    for address in page..=page | 0xFF {
        let byte = bus.peek(address);
        bus.ppu.write_oamdata(byte);
        bus.open_bus = byte;
    }
    bus.cpu.dma_oam_addr = None;
    bus.cpu.irq_flags.remove(IrqFlags::DMA_HALT);
    let cycles = 1 + bus.cpu.cycle.wrapping_add(1) % 2 + COPYING_CYCLES;
    bus.cpu.cycle = bus.cpu.cycle.wrapping_add(cycles);
    bus.cpu.master_clock += cycles * clock.ticks_a_dma_cycle();
    Some(cycles)
}
