//! The opcode table.

use super::{
    Interpreter, Stop,
    addressing::Mode::{
        Absolute, AbsoluteX, AbsoluteY, Immediate, IndirectX, IndirectY, ZeroPage, ZeroPageX, ZeroPageY,
    },
    instructions::Outcome,
    registers::{DECIMAL, INTERRUPT_DISABLE, Registers, STACK_ONLY_FLAGS},
};

impl<const CHEATS: bool> Interpreter<'_, CHEATS> {
    #[inline(always)]
    pub(super) fn execute(&mut self, opcode: u8) -> Outcome {
        let Registers { a, x, y, .. } = self.registers;
        match opcode {
            // Loads and stores.
            0xA9 => self.read(Immediate, Registers::lda),
            0xA5 => self.read(ZeroPage, Registers::lda),
            0xB5 => self.read(ZeroPageX, Registers::lda),
            0xAD => self.read(Absolute, Registers::lda),
            0xBD => self.read(AbsoluteX, Registers::lda),
            0xB9 => self.read(AbsoluteY, Registers::lda),
            0xA1 => self.read(IndirectX, Registers::lda),
            0xB1 => self.read(IndirectY, Registers::lda),

            0xA2 => self.read(Immediate, Registers::ldx),
            0xA6 => self.read(ZeroPage, Registers::ldx),
            0xB6 => self.read(ZeroPageY, Registers::ldx),
            0xAE => self.read(Absolute, Registers::ldx),
            0xBE => self.read(AbsoluteY, Registers::ldx),

            0xA0 => self.read(Immediate, Registers::ldy),
            0xA4 => self.read(ZeroPage, Registers::ldy),
            0xB4 => self.read(ZeroPageX, Registers::ldy),
            0xAC => self.read(Absolute, Registers::ldy),
            0xBC => self.read(AbsoluteX, Registers::ldy),

            0x85 => self.store(ZeroPage, a),
            0x95 => self.store(ZeroPageX, a),
            0x8D => self.store(Absolute, a),
            0x9D => self.store(AbsoluteX, a),
            0x99 => self.store(AbsoluteY, a),
            0x81 => self.store(IndirectX, a),
            0x91 => self.store(IndirectY, a),

            0x86 => self.store(ZeroPage, x),
            0x96 => self.store(ZeroPageY, x),
            0x8E => self.store(Absolute, x),

            0x84 => self.store(ZeroPage, y),
            0x94 => self.store(ZeroPageX, y),
            0x8C => self.store(Absolute, y),

            // Arithmetic, logic and comparisons.
            0x69 => self.read(Immediate, Registers::adc),
            0x65 => self.read(ZeroPage, Registers::adc),
            0x75 => self.read(ZeroPageX, Registers::adc),
            0x6D => self.read(Absolute, Registers::adc),
            0x7D => self.read(AbsoluteX, Registers::adc),
            0x79 => self.read(AbsoluteY, Registers::adc),
            0x61 => self.read(IndirectX, Registers::adc),
            0x71 => self.read(IndirectY, Registers::adc),

            0xE9 => self.read(Immediate, Registers::sbc),
            0xE5 => self.read(ZeroPage, Registers::sbc),
            0xF5 => self.read(ZeroPageX, Registers::sbc),
            0xED => self.read(Absolute, Registers::sbc),
            0xFD => self.read(AbsoluteX, Registers::sbc),
            0xF9 => self.read(AbsoluteY, Registers::sbc),
            0xE1 => self.read(IndirectX, Registers::sbc),
            0xF1 => self.read(IndirectY, Registers::sbc),

            0x29 => self.read(Immediate, Registers::and),
            0x25 => self.read(ZeroPage, Registers::and),
            0x35 => self.read(ZeroPageX, Registers::and),
            0x2D => self.read(Absolute, Registers::and),
            0x3D => self.read(AbsoluteX, Registers::and),
            0x39 => self.read(AbsoluteY, Registers::and),
            0x21 => self.read(IndirectX, Registers::and),
            0x31 => self.read(IndirectY, Registers::and),

            0x09 => self.read(Immediate, Registers::ora),
            0x05 => self.read(ZeroPage, Registers::ora),
            0x15 => self.read(ZeroPageX, Registers::ora),
            0x0D => self.read(Absolute, Registers::ora),
            0x1D => self.read(AbsoluteX, Registers::ora),
            0x19 => self.read(AbsoluteY, Registers::ora),
            0x01 => self.read(IndirectX, Registers::ora),
            0x11 => self.read(IndirectY, Registers::ora),

            0x49 => self.read(Immediate, Registers::eor),
            0x45 => self.read(ZeroPage, Registers::eor),
            0x55 => self.read(ZeroPageX, Registers::eor),
            0x4D => self.read(Absolute, Registers::eor),
            0x5D => self.read(AbsoluteX, Registers::eor),
            0x59 => self.read(AbsoluteY, Registers::eor),
            0x41 => self.read(IndirectX, Registers::eor),
            0x51 => self.read(IndirectY, Registers::eor),

            0xC9 => self.read(Immediate, Registers::cmp),
            0xC5 => self.read(ZeroPage, Registers::cmp),
            0xD5 => self.read(ZeroPageX, Registers::cmp),
            0xCD => self.read(Absolute, Registers::cmp),
            0xDD => self.read(AbsoluteX, Registers::cmp),
            0xD9 => self.read(AbsoluteY, Registers::cmp),
            0xC1 => self.read(IndirectX, Registers::cmp),
            0xD1 => self.read(IndirectY, Registers::cmp),

            0xE0 => self.read(Immediate, Registers::cpx),
            0xE4 => self.read(ZeroPage, Registers::cpx),
            0xEC => self.read(Absolute, Registers::cpx),

            0xC0 => self.read(Immediate, Registers::cpy),
            0xC4 => self.read(ZeroPage, Registers::cpy),
            0xCC => self.read(Absolute, Registers::cpy),

            0x24 => self.read(ZeroPage, Registers::bit),
            0x2C => self.read(Absolute, Registers::bit),

            // Shifts, increments and decrements.
            0x0A => self.implied(|cpu| cpu.a = cpu.asl(a)),
            0x06 => self.modify(ZeroPage, Registers::asl),
            0x16 => self.modify(ZeroPageX, Registers::asl),
            0x0E => self.modify(Absolute, Registers::asl),
            0x1E => self.modify(AbsoluteX, Registers::asl),

            0x4A => self.implied(|cpu| cpu.a = cpu.lsr(a)),
            0x46 => self.modify(ZeroPage, Registers::lsr),
            0x56 => self.modify(ZeroPageX, Registers::lsr),
            0x4E => self.modify(Absolute, Registers::lsr),
            0x5E => self.modify(AbsoluteX, Registers::lsr),

            0x2A => self.implied(|cpu| cpu.a = cpu.rol(a)),
            0x26 => self.modify(ZeroPage, Registers::rol),
            0x36 => self.modify(ZeroPageX, Registers::rol),
            0x2E => self.modify(Absolute, Registers::rol),
            0x3E => self.modify(AbsoluteX, Registers::rol),

            0x6A => self.implied(|cpu| cpu.a = cpu.ror(a)),
            0x66 => self.modify(ZeroPage, Registers::ror),
            0x76 => self.modify(ZeroPageX, Registers::ror),
            0x6E => self.modify(Absolute, Registers::ror),
            0x7E => self.modify(AbsoluteX, Registers::ror),

            0xE8 => self.implied(|cpu| cpu.x = cpu.inc(x)),
            0xC8 => self.implied(|cpu| cpu.y = cpu.inc(y)),
            0xE6 => self.modify(ZeroPage, Registers::inc),
            0xF6 => self.modify(ZeroPageX, Registers::inc),
            0xEE => self.modify(Absolute, Registers::inc),
            0xFE => self.modify(AbsoluteX, Registers::inc),

            0xCA => self.implied(|cpu| cpu.x = cpu.dec(x)),
            0x88 => self.implied(|cpu| cpu.y = cpu.dec(y)),
            0xC6 => self.modify(ZeroPage, Registers::dec),
            0xD6 => self.modify(ZeroPageX, Registers::dec),
            0xCE => self.modify(Absolute, Registers::dec),
            0xDE => self.modify(AbsoluteX, Registers::dec),

            // Transfers between registers.
            0xAA => self.implied(|cpu| cpu.ldx(a)),      // TAX
            0xA8 => self.implied(|cpu| cpu.ldy(a)),      // TAY
            0x8A => self.implied(|cpu| cpu.lda(x)),      // TXA
            0x98 => self.implied(|cpu| cpu.lda(y)),      // TYA
            0xBA => self.implied(|cpu| cpu.ldx(cpu.sp)), // TSX
            0x9A => self.implied(|cpu| cpu.sp = x),      // TXS

            // The stack.
            0x48 => self.push_register(a),                                          // PHA
            0x08 => self.push_register(self.registers.status() | STACK_ONLY_FLAGS), // PHP
            0x68 => self.pla(),
            0x28 => self.plp(),

            // Flags.
            0x18 => self.implied(|cpu| cpu.carry = false),           // CLC
            0x38 => self.implied(|cpu| cpu.carry = true),            // SEC
            0xB8 => self.implied(|cpu| cpu.overflow = false),        // CLV
            0xD8 => self.implied(|cpu| cpu.other_flags &= !DECIMAL), // CLD
            0xF8 => self.implied(|cpu| cpu.other_flags |= DECIMAL),  // SED
            0x78 => self.implied(|cpu| cpu.other_flags |= INTERRUPT_DISABLE), // SEI
            0x58 => self.cli(),

            // Branches and jumps.
            0x10 => self.branch(!self.registers.negative()), // BPL
            0x30 => self.branch(self.registers.negative()),  // BMI
            0x50 => self.branch(!self.registers.overflow),   // BVC
            0x70 => self.branch(self.registers.overflow),    // BVS
            0x90 => self.branch(!self.registers.carry),      // BCC
            0xB0 => self.branch(self.registers.carry),       // BCS
            0xD0 => self.branch(!self.registers.zero()),     // BNE
            0xF0 => self.branch(self.registers.zero()),      // BEQ
            0x4C => self.jmp(),
            0x6C => self.jmp_indirect(),
            0x20 => self.jsr(),
            0x60 => self.rts(),
            0x40 => self.rti(),

            0xEA => self.implied(|_| {}), // NOP

            // BRK, and the unofficial opcodes.
            _ => Err(Stop::ForEngine),
        }
    }
}
