//! The addressing modes: where an instruction's operand is, and what reaching it costs.

use super::{Interpreter, Stop};
use crate::fast::clock::Cycles;

#[derive(Clone, Copy)]
pub(super) enum Mode {
    Immediate,
    ZeroPage,
    ZeroPageX,
    ZeroPageY,
    Absolute,
    AbsoluteX,
    AbsoluteY,
    /// `(zp,X)`
    IndirectX,
    /// `(zp),Y`
    IndirectY,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Read,
    Write,
}

pub(super) struct Operand {
    pub(super) address: u16,
    /// The instruction's length in bytes.
    pub(super) len: u16,
    /// The instruction's cycles before its first access to `address`.
    pub(super) cycles_before: Cycles,
}

impl<const CHEATS: bool> Interpreter<'_, CHEATS> {
    /// Changes nothing.
    #[inline(always)]
    pub(super) fn operand(&self, mode: Mode, access: Access) -> Result<Operand, Stop> {
        let (x, y) = (self.registers.x, self.registers.y);
        let at = |address, len, cycles_before| Operand { address, len, cycles_before };
        match mode {
            Mode::Immediate => Ok(at(self.registers.pc.wrapping_add(1), 2, 1)),
            Mode::ZeroPage => Ok(at(self.next_byte().into(), 2, 2)),
            Mode::ZeroPageX => Ok(at(self.next_byte().wrapping_add(x).into(), 2, 3)),
            Mode::ZeroPageY => Ok(at(self.next_byte().wrapping_add(y).into(), 2, 3)),
            Mode::Absolute => Ok(at(self.next_word(), 3, 3)),
            Mode::AbsoluteX => self.indexed(at(self.next_word(), 3, 3), x, access),
            Mode::AbsoluteY => self.indexed(at(self.next_word(), 3, 3), y, access),
            Mode::IndirectX => Ok(at(self.pointer(self.next_byte().wrapping_add(x).into()), 2, 5)),
            Mode::IndirectY => self.indexed(at(self.pointer(self.next_byte().into()), 2, 4), y, access),
        }
    }

    /// The CPU adds the index to the low byte and reads there, and only then carries into the high byte. A read that needs
    /// no carry is done by then. Any other access takes another cycle, and that first read is a dummy.
    #[inline(always)]
    fn indexed(&self, base: Operand, index: u8, access: Access) -> Result<Operand, Stop> {
        let address = base.address.wrapping_add(index.into());
        let before_carry = base.address & 0xFF00 | address & 0x00FF;
        let has_dummy_read = access == Access::Write || before_carry != address;
        if has_dummy_read && !self.memory.ignores_dummy_read(before_carry) {
            return Err(Stop::ForEngine);
        }
        Ok(Operand { address, len: base.len, cycles_before: base.cycles_before + Cycles::from(has_dummy_read) })
    }

    /// The byte after the opcode.
    #[inline(always)]
    pub(super) fn next_byte(&self) -> u8 {
        self.memory.peek(self.registers.pc.wrapping_add(1))
    }

    /// The two bytes after the opcode.
    #[inline(always)]
    pub(super) fn next_word(&self) -> u16 {
        u16::from_le_bytes([self.next_byte(), self.memory.peek(self.registers.pc.wrapping_add(2))])
    }

    /// The address stored at `at`, which is in memory. Its high byte is on the same page, even after a page's last byte.
    #[inline(always)]
    pub(super) fn pointer(&self, at: u16) -> u16 {
        u16::from_le_bytes([self.memory.peek(at), self.memory.peek(at & 0xFF00 | at.wrapping_add(1) & 0x00FF)])
    }
}
