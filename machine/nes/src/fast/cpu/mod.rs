//! Tier 1: an interpreter for the official instructions, on memory and the pads.
//!
//! It runs whole instructions and counts their cycles, with no dummy reads, no interrupts and no other chip. That is exact
//! because it is given only cycles in which no chip can interrupt or stall the CPU, and because it stops *before* any
//! instruction that would touch a register, leaving that to the engine.
//!
//! It doesn't keep the engine's record of the last instruction or of the last byte on the bus. The engine overwrites both
//! before it uses them, except in fetching an opcode from open bus, so the interpreter never jumps there.

mod addressing;
mod idle_loop;
mod instructions;
mod memory;
mod opcodes;
mod registers;
mod stop;

use tetanes_core::bus::Bus;

use self::{memory::AddressSpace, registers::Registers};
pub(super) use self::{
    memory::SteadyStatus,
    stop::{RegisterWrite, Stop},
};
use super::{
    board::BoardTraits,
    clock::{CpuClock, Cycles},
};

pub(super) const LONGEST_INSTRUCTION: Cycles = 7;

/// What the interpreter has done. It has changed the CPU's registers, RAM and the pads, and no clock.
pub(super) struct Run {
    pub(super) cycles: Cycles,
    pub(super) stop: Stop,
    /// The cycles that came before its last read of the PPU's status.
    pub(super) last_status_read: Option<Cycles>,
    /// A bit for each pad port whose buttons the game may have seen.
    pub(super) ports_read: u8,
}

/// Runs for at most `free_cycles`, which must be more than [`LONGEST_INSTRUCTION`].
pub(super) fn run(
    bus: &mut Bus,
    board: BoardTraits,
    clock: &mut CpuClock,
    free_cycles: Cycles,
    status: SteadyStatus,
) -> Run {
    // Cheats would slow every read, so games without them get a copy of the interpreter that doesn't look.
    if bus.patches.is_empty() {
        Interpreter::<false>::run(bus, board, clock, free_cycles, status)
    } else {
        Interpreter::<true>::run(bus, board, clock, free_cycles, status)
    }
}

/// Every method is inlined into [`Self::run`], so that the compiler can keep the fields in machine registers.
struct Interpreter<'a, const CHEATS: bool> {
    registers: Registers,
    memory: AddressSpace<'a, CHEATS>,
    /// The cycles of the instructions that it has finished.
    cycles: Cycles,
    /// An instruction may start while `cycles` is below this.
    cycle_limit: Cycles,
    loop_watch: LoopWatch,
}

/// The last jump backwards, by which `idle_loop.rs` finds a loop that only waits.
#[derive(Default)]
struct LoopWatch {
    /// The registers just after it, or 0 for no such jump.
    packed_registers: u64,
    cycles: Cycles,
}

impl<const CHEATS: bool> Interpreter<'_, CHEATS> {
    #[inline(never)]
    fn run(bus: &mut Bus, board: BoardTraits, clock: &mut CpuClock, free_cycles: Cycles, status: SteadyStatus) -> Run {
        let mut cpu = Interpreter::<CHEATS> {
            registers: Registers::of(&bus.cpu),
            memory: AddressSpace::new(bus, board, clock, status),
            cycles: 0,
            cycle_limit: free_cycles - LONGEST_INSTRUCTION,
            loop_watch: LoopWatch::default(),
        };
        let stop = loop {
            if cpu.cycles >= cpu.cycle_limit {
                break Stop::OutOfCycles;
            }
            if !board.is_code(cpu.registers.pc) {
                break Stop::ForEngine;
            }
            if let Err(stop) = cpu.execute(cpu.memory.peek(cpu.registers.pc)) {
                break stop;
            }
        };
        let Interpreter { registers, memory, cycles, .. } = cpu;
        let run = Run { cycles, stop, last_status_read: memory.last_status_read, ports_read: memory.ports_read };
        registers.store_in(&mut bus.cpu);
        run
    }

    /// Ends an instruction of that many bytes and cycles.
    #[inline(always)]
    fn finish(&mut self, len: u16, cycles: Cycles) {
        self.registers.pc = self.registers.pc.wrapping_add(len);
        self.cycles += cycles;
    }
}
