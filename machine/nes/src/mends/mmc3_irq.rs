//! The engine fetches a sprite's pattern one dot before the real PPU does, so an MMC3 that counts lines by those fetches
//! interrupts one dot early. The CPU can tell only if that dot is the last one before it looks at its IRQ line.

use tetanes_core::{
    bus::Bus,
    cpu::{IrqFlags, instr::AddrMode},
    mapper::Mapper,
    ppu::Ppu,
};

/// The engine's dot for the first of a line's eight sprites.
const FIRST_FETCH_DOT: u32 = 260;
const DOTS_A_SPRITE: u32 = 8;
const SPRITES_A_LINE: u32 = 8;
/// A taken branch that stays on its page.
const SHORT_BRANCH_CYCLES: u32 = 3;

/// Whether the board has an MMC3, and that holds the IRQ line.
#[inline]
pub(crate) fn is_held(mapper: &Mapper) -> bool {
    match mapper {
        Mapper::Txrom(board) => board.mmc3.irq_pending,
        Mapper::Mmc3Multicart(board) => board.mmc3.irq_pending,
        Mapper::Fk23C(board) => board.mmc3.irq_pending,
        _ => false,
    }
}

/// Call this at the end of an instruction of that many cycles, in which the MMC3 has raised its IRQ. If the CPU would have
/// missed an IRQ that came one dot later, it takes this one only after the next instruction.
#[cold]
pub(crate) fn put_off_if_early(bus: &mut Bus, cycles: u32) {
    let (cpu, ppu) = (&bus.cpu, &bus.ppu);
    let cycles_since_look = if cpu.addr_mode == AddrMode::REL && cycles == SHORT_BRANCH_CYCLES { 2 } else { 1 };
    // At the end of each cycle, the engine runs the dots that are due one tick before.
    let ticks_since_look = cycles_since_look * u32::from(cpu.start_cycles + cpu.end_cycles) + 1;
    let ticks_since_last_dot = cpu.master_clock.saturating_sub(ppu.master_clock);
    let dots_since_look = ticks_since_look.saturating_sub(ticks_since_last_dot).div_ceil(ppu.clock_divider.into());
    if a12_rises_for_sprite(ppu, u32::from(ppu.cycle).saturating_sub(dots_since_look)) && !bus.apu.irq_pending() {
        bus.cpu.irq_flags.remove(IrqFlags::PREV_RUN_IRQ);
    }
}

fn a12_rises_for_sprite(ppu: &Ppu, dot: u32) -> bool {
    let is_high = |slot: u32| match ppu.ctrl_spr_height {
        8 => ppu.ctrl_spr_select != 0,
        // A tall sprite names its pattern table in its tile's lowest bit, and an empty slot fetches tile $FF.
        _ => slot >= ppu.spr_count.into() || ppu.secondary_oamdata[4 * slot as usize + 1] & 1 == 1,
    };
    let slot = (0..SPRITES_A_LINE).find(|slot| dot == FIRST_FETCH_DOT + slot * DOTS_A_SPRITE);
    let is_fetching = ppu.mask_rendering_enabled && ppu.is_render_scanline;
    is_fetching && slot.is_some_and(|slot| is_high(slot) && (slot == 0 || !is_high(slot - 1)))
}
