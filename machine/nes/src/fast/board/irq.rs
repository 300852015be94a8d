//! How soon each mapper can raise its IRQ. Every answer may be too early, and none is too late.

use tetanes_core::mapper::{Mapper, MapperOps, Mmc3, NesEvent, Rambo1, vrc_irq::VrcIrq};

use crate::{fast::clock::Cycles, snapshot::ENCODING};

const NEVER: Cycles = Cycles::MAX;
/// A VRC's prescaler divides the CPU's clock by 113 2/3, to count lines.
const LEAST_CYCLES_A_VRC_LINE: Cycles = 113;
const VRC_PRESCALER_STEP: Cycles = 3;
const CYCLES_A_RAMBO_COUNT: Cycles = 4;
const NAMCO_COUNTER_ENABLED: u16 = 0x8000;
/// The bits that count, for each size of Jaleco's counter.
const JALECO_COUNTER_MASKS: [u16; 4] = [0xFFFF, 0x0FFF, 0x00FF, 0x000F];

/// The cycles before a counter of CPU cycles can hold the IRQ line. Counters of the PPU's fetches are in its deadline.
pub(in crate::fast) fn cycles_before_irq(mapper: &Mapper) -> Cycles {
    if mapper.irq_pending() {
        return 0;
    }
    let cycles_if = |is_enabled: bool, count: u16| if is_enabled { count.into() } else { NEVER };
    match mapper {
        Mapper::Txrom(_) | Mapper::Mmc3Multicart(_) | Mapper::Fk23C(_) | Mapper::Exrom(_) => NEVER,
        Mapper::TaitoTc0190(board) => cycles_if(board.irq_delay > 0, 0),
        Mapper::Vrc24(board) => vrc(&board.irq),
        Mapper::Vrc6(board) => vrc(&board.irq),
        Mapper::Vrc7(board) => vrc(&board.irq),
        Mapper::Rambo1(board) if board.irq_delay > 0 => 0,
        Mapper::Rambo1(board) if board.irq_enabled && board.irq_cycle_mode => {
            (rambo_counts_to_irq(board) - 1) * CYCLES_A_RAMBO_COUNT
        }
        Mapper::Rambo1(board) => cycles_if(board.irq_force_clock, 0),
        Mapper::NesEvent(board) => competition_timer(board),

        // These count down, and interrupt as they pass 0.
        Mapper::BandaiFCG(board) => cycles_if(board.regs.irq_enabled, board.regs.irq_counter),
        Mapper::Sunsoft3(board) => cycles_if(board.irq_enabled, board.irq_counter),
        Mapper::SunsoftFme7(board) => {
            cycles_if(board.regs.irq_enabled && board.regs.irq_counter_enabled, board.regs.irq_counter)
        }
        Mapper::JalecoSs88006(board) => {
            let mask = JALECO_COUNTER_MASKS[usize::from(board.regs.irq_counter_size)];
            cycles_if(board.regs.irq_enabled, board.irq_counter & mask)
        }
        // This one interrupts as it reaches 0, and stops there.
        Mapper::IremH3001(board) => {
            cycles_if(board.irq_enabled && board.irq_counter > 0, board.irq_counter.wrapping_sub(1))
        }
        // This one counts up, and interrupts as it overflows.
        Mapper::Vrc3(board) => {
            cycles_if(board.irq_enabled, !board.irq_counter & if board.irq_8bit { 0x00FF } else { 0xFFFF })
        }
        // This one counts up, interrupts as all its bits become set, and stops there.
        Mapper::Namco163(board) => {
            let counter = board.regs.irq_counter;
            cycles_if((NAMCO_COUNTER_ENABLED..u16::MAX).contains(&counter), (!counter).wrapping_sub(1))
        }
        _ => cycles_if(mapper.mapper_ops().contains(MapperOps::IRQ), 0),
    }
}

/// Its 8-bit counter goes up on each cycle or each line, and interrupts as it overflows.
fn vrc(irq: &VrcIrq) -> Cycles {
    let harmless_counts = Cycles::from(!irq.counter);
    if !irq.enabled {
        NEVER
    } else if irq.cycle_mode {
        harmless_counts
    } else {
        let before_first_count = (irq.prescalar_counter.max(1) - 1) as Cycles / VRC_PRESCALER_STEP;
        before_first_count + harmless_counts * LEAST_CYCLES_A_VRC_LINE
    }
}

/// The timer of Nintendo World Championships interrupts when its top byte reaches a target. The engine shows its fields
/// only to serde.
fn competition_timer(board: &NesEvent) -> Cycles {
    let mut bytes = [0; 6];
    bincode::serde::encode_into_slice(&board.timer, &mut bytes, ENCODING).expect("the timer has six bytes");
    let [is_running, count @ .., target] = bytes;
    if is_running == 0 {
        return NEVER;
    }
    (Cycles::from(target) << 24).wrapping_sub(Cycles::from_le_bytes(count)).saturating_sub(1)
}

/// How many rises of A12 the mapper can count with no effect that depends on when they came. `None` is any number.
pub(in crate::fast) fn a12_rises_before_irq(mapper: &Mapper) -> Option<u32> {
    let mmc3 = match mapper {
        Mapper::Txrom(board) => &board.mmc3,
        Mapper::Mmc3Multicart(board) => &board.mmc3,
        Mapper::Fk23C(board) => &board.mmc3,
        Mapper::TaitoTc0190(board) => &board.mmc3,
        Mapper::Rambo1(board) if board.irq_cycle_mode => return None,
        // It has one last count of CPU cycles to make, in the right order with those of A12.
        Mapper::Rambo1(board) if board.irq_force_clock => return Some(0),
        Mapper::Rambo1(board) => return board.irq_enabled.then(|| rambo_counts_to_irq(board) - 1),
        _ => return None,
    };
    (mmc3.irq_enabled && !mmc3.irq_pending).then(|| mmc3_counts_to_irq(mmc3) - 1)
}

/// A count reloads the counter if it is 0 or the game has asked, and otherwise lowers it. The IRQ comes when it ends at 0.
fn mmc3_counts_to_irq(mmc3: &Mmc3) -> u32 {
    if mmc3.irq_reload || mmc3.irq_counter == 0 { u32::from(mmc3.irq_latch) + 1 } else { mmc3.irq_counter.into() }
}

/// As on the MMC3, except that a reload which the game has asked for may add one, so that 255 wraps to 0.
fn rambo_counts_to_irq(board: &Rambo1) -> u32 {
    if board.irq_reload && board.irq_latch == u8::MAX {
        1
    } else if board.irq_reload || board.irq_counter == 0 {
        u32::from(board.irq_latch) + 1
    } else {
        board.irq_counter.into()
    }
}

/// How many lines the MMC5 can count before the one that raises its IRQ. `None` is any number.
pub(in crate::fast) fn mmc5_lines_before_irq(mapper: &Mapper) -> Option<u32> {
    let Mapper::Exrom(board) = mapper else { return None };
    let (target, line) = (board.regs.irq_scanline, board.ppu_status.scanline);
    // It counts from 0 again in each frame, so its first count is 1, and it never reaches a target of 0.
    let counts = if line < target { target - line } else { target };
    (board.regs.irq_enabled && !board.regs.irq_pending && target > 0).then(|| u32::from(counts) - 1)
}
