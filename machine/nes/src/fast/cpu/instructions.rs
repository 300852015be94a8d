//! The kinds of instruction. One that stops the interpreter does so before it has changed anything.

use super::{
    Interpreter, RegisterWrite, Stop,
    addressing::{Access, Mode, Operand},
    registers::{INTERRUPT_DISABLE, Registers, STACK_ONLY_FLAGS},
};
use crate::{
    address::{FIRST_PAD_PORT, RAM_END, STACK},
    fast::clock::Cycles,
};

pub(super) type Outcome = Result<(), Stop>;

impl<const CHEATS: bool> Interpreter<'_, CHEATS> {
    /// One byte and two cycles, on the registers alone.
    #[inline(always)]
    pub(super) fn implied(&mut self, operation: impl FnOnce(&mut Registers)) -> Outcome {
        operation(&mut self.registers);
        self.finish(1, 2);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn read(&mut self, mode: Mode, operation: impl FnOnce(&mut Registers, u8)) -> Outcome {
        let Operand { address, len, cycles_before } = self.operand(mode, Access::Read)?;
        let value = match mode {
            Mode::Immediate => self.next_byte(),
            _ => self.memory.read(address, self.cycles + cycles_before).ok_or(Stop::ForEngine)?,
        };
        operation(&mut self.registers, value);
        self.finish(len, cycles_before + 1);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn store(&mut self, mode: Mode, value: u8) -> Outcome {
        let Operand { address, len, cycles_before } = self.operand(mode, Access::Write)?;
        if self.memory.is_plainly_writable(address) {
            self.memory.write(address, value, self.cycles + cycles_before);
        } else if address == FIRST_PAD_PORT {
            self.memory.strobe_pads(value, self.cycles + cycles_before);
        } else {
            let (cycles_before, next_pc) = (cycles_before as u8, self.registers.pc.wrapping_add(len));
            return Err(Stop::RegisterWrite(RegisterWrite { address, value, cycles_before, next_pc }));
        }
        self.finish(len, cycles_before + 1);
        Ok(())
    }

    /// Reads a byte, writes it back as it was, and writes the result.
    #[inline(always)]
    pub(super) fn modify(&mut self, mode: Mode, operation: impl FnOnce(&mut Registers, u8) -> u8) -> Outcome {
        let Operand { address, len, cycles_before } = self.operand(mode, Access::Write)?;
        if !self.memory.is_plainly_writable(address) {
            return Err(Stop::ForEngine);
        }
        let result = operation(&mut self.registers, self.memory.peek(address));
        self.memory.note_write(self.cycles + cycles_before + 1);
        self.memory.write(address, result, self.cycles + cycles_before + 2);
        self.finish(len, cycles_before + 3);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn branch(&mut self, is_taken: bool) -> Outcome {
        if !is_taken {
            self.finish(2, 2);
            return Ok(());
        }
        let next = self.registers.pc.wrapping_add(2);
        let target = next.wrapping_add_signed((self.next_byte() as i8).into());
        if target >> 8 != next >> 8 {
            self.allowed_target(target)?;
        }
        self.loop_to(target, 3 + Cycles::from(target >> 8 != next >> 8));
        Ok(())
    }

    #[inline(always)]
    pub(super) fn jmp(&mut self) -> Outcome {
        self.loop_to(self.allowed_target(self.next_word())?, 3);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn jmp_indirect(&mut self) -> Outcome {
        let at = self.next_word();
        if !self.memory.is_memory(at) {
            return Err(Stop::ForEngine);
        }
        self.go_to(self.allowed_target(self.pointer(at))?, 5);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn jsr(&mut self) -> Outcome {
        // It fetches its last byte after it has pushed, and in RAM that may have overwritten the byte.
        if self.registers.pc < RAM_END {
            return Err(Stop::ForEngine);
        }
        let target = self.allowed_target(self.next_word())?;
        let [low, high] = self.registers.pc.wrapping_add(2).to_le_bytes();
        self.push(high, 3);
        self.push(low, 4);
        self.go_to(target, 6);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn rts(&mut self) -> Outcome {
        let target = self.allowed_target(u16::from_le_bytes([self.on_stack(1), self.on_stack(2)]).wrapping_add(1))?;
        self.drop_from_stack(2);
        self.go_to(target, 6);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn rti(&mut self) -> Outcome {
        let target = self.allowed_target(u16::from_le_bytes([self.on_stack(2), self.on_stack(3)]))?;
        self.pull_status()?;
        self.drop_from_stack(2);
        self.go_to(target, 6);
        Ok(())
    }

    /// PHA and PHP.
    #[inline(always)]
    pub(super) fn push_register(&mut self, value: u8) -> Outcome {
        self.push(value, 2);
        self.finish(1, 3);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn pla(&mut self) -> Outcome {
        self.registers.lda(self.on_stack(1));
        self.drop_from_stack(1);
        self.finish(1, 4);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn plp(&mut self) -> Outcome {
        self.pull_status()?;
        self.finish(1, 4);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn cli(&mut self) -> Outcome {
        self.keep_irqs_masked(0)?;
        self.implied(|_| {})
    }

    #[inline(always)]
    fn pull_status(&mut self) -> Outcome {
        let status = self.on_stack(1) & !STACK_ONLY_FLAGS;
        self.keep_irqs_masked(status)?;
        self.registers.set_status(status);
        self.drop_from_stack(1);
        Ok(())
    }

    /// An IRQ may be waiting behind the I flag, so only the engine clears it.
    #[inline(always)]
    fn keep_irqs_masked(&self, new_status: u8) -> Outcome {
        if self.registers.other_flags & !new_status & INTERRUPT_DISABLE == 0 { Ok(()) } else { Err(Stop::ForEngine) }
    }

    #[inline(always)]
    pub(super) fn go_to(&mut self, target: u16, cycles: Cycles) {
        self.registers.pc = target;
        self.cycles += cycles;
    }

    #[inline(always)]
    fn push(&mut self, value: u8, cycles_before: Cycles) {
        self.memory.write(STACK | u16::from(self.registers.sp), value, self.cycles + cycles_before);
        self.registers.sp = self.registers.sp.wrapping_sub(1);
    }

    /// The last byte pushed has a depth of 1.
    #[inline(always)]
    fn on_stack(&self, depth: u8) -> u8 {
        self.memory.peek(STACK | u16::from(self.registers.sp.wrapping_add(depth)))
    }

    #[inline(always)]
    fn drop_from_stack(&mut self, bytes: u8) {
        self.registers.sp = self.registers.sp.wrapping_add(bytes);
    }

    /// An opcode in open bus is the last byte that was on the bus, which only the engine keeps.
    #[inline(always)]
    fn allowed_target(&self, target: u16) -> Result<u16, Stop> {
        if self.memory.board.may_be_open_bus(target) { Err(Stop::ForEngine) } else { Ok(target) }
    }
}
