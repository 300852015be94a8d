//! Skips the turns of a loop that only waits, which is where most games spend most of a frame.
//!
//! If the CPU jumps back twice to one place with the same registers, and has changed nothing in between, then every further
//! turn is the same again until an interrupt comes or the PPU's status changes. So whole turns can be counted, not run.

use super::{Interpreter, LoopWatch};
use crate::fast::clock::Cycles;

impl<const CHEATS: bool> Interpreter<'_, CHEATS> {
    /// Ends a jump or a taken branch of that many cycles.
    #[inline(always)]
    pub(super) fn loop_to(&mut self, target: u16, cycles: Cycles) {
        let is_backwards = target <= self.registers.pc;
        self.go_to(target, cycles);
        if !is_backwards {
            return;
        }
        if std::mem::take(&mut self.memory.has_changed) {
            self.loop_watch.packed_registers = 0;
            return;
        }
        let packed_registers = self.registers.packed();
        if packed_registers == self.loop_watch.packed_registers {
            self.skip_turns(self.cycles - self.loop_watch.cycles);
        }
        self.loop_watch = LoopWatch { packed_registers, cycles: self.cycles };
    }

    #[inline(always)]
    fn skip_turns(&mut self, cycles_a_turn: Cycles) {
        let status_read = self.memory.last_status_read.filter(|&cycle| cycle >= self.loop_watch.cycles);
        let limit =
            if status_read.is_some() { self.cycle_limit.min(self.memory.status_limit) } else { self.cycle_limit };
        let skipped = limit.saturating_sub(self.cycles) / cycles_a_turn * cycles_a_turn;
        self.cycles += skipped;
        if let Some(cycle) = status_read {
            self.memory.last_status_read = Some(cycle + skipped);
        }
    }
}
