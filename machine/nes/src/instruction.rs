//! Runs one instruction on the engine, cycle by cycle, with the cartridge seen through the [`Mends`].
//!
//! The engine's own loop has no place to step in between two cycles. So the cycles that may reach the cartridge are made
//! here, and the engine does the arithmetic and every other cycle.

use tetanes_core::{
    bus::Bus,
    cpu::{
        Cpu, IrqFlags,
        instr::{AddrMode, Instr},
    },
};

use crate::{
    address::CARTRIDGE_START,
    mends::{Mends, mmc3_irq},
};

/// The opcodes that shift the accumulator.
const ASL_A: usize = 0x0A;
const ROL_A: usize = 0x2A;
const LSR_A: usize = 0x4A;
const ROR_A: usize = 0x6A;

pub(crate) fn run(bus: &mut Bus, mends: &mut Mends) {
    Instruction::begin(bus, mends).finish(bus, mends);
}

/// An instruction that has been fetched, and has worked out its address.
pub(crate) struct Instruction {
    opcode: u8,
    /// The engine's count of cycles, and whether an MMC3 held its IRQ, before the instruction.
    first_cycle: u32,
    had_mmc3_irq: bool,
}

impl Instruction {
    /// Runs the cycles before the one that uses the operand, and leaves the operand in the engine's CPU.
    #[inline]
    pub(crate) fn begin(bus: &mut Bus, mends: &Mends) -> Self {
        let (first_cycle, had_mmc3_irq) = (bus.cpu.cycle, mmc3_irq::is_held(&bus.mapper));
        let mut reader = Reader { bus, mends };
        let opcode = reader.next_byte();
        let mode = Cpu::OPS[usize::from(opcode)].addr_mode();
        bus.cpu.operand = reader.operand(mode);
        bus.cpu.addr_mode = mode;
        Self { opcode, first_cycle, had_mmc3_irq }
    }

    pub(crate) fn kind(&self) -> Instr {
        Cpu::INSTR_REF[usize::from(self.opcode)].instr
    }

    /// The address that it goes on to read or write, if that may be outside the zero page.
    pub(crate) fn address(&self, cpu: &Cpu) -> Option<u16> {
        use AddrMode::{ABS, ABX, ABXW, ABY, ABYW, IDX, IDY, IDYW, IND};
        match cpu.addr_mode {
            ABS if self.kind() == Instr::JMP => None,
            ABS | ABX | ABXW | ABY | ABYW | IDX | IDY | IDYW | IND => Some(cpu.operand),
            _ => None,
        }
    }

    /// Whether it is one of the five unofficial stores that work out their address as they run, and so may write anywhere.
    pub(crate) fn writes_anywhere(&self, cpu: &Cpu) -> bool {
        cpu.addr_mode == AddrMode::OTH && self.opcode != Cpu::JSR
    }

    /// Runs the remaining cycles, and then any interrupt that is due.
    #[inline]
    pub(crate) fn finish(self, bus: &mut Bus, mends: &mut Mends) {
        match self.address(&bus.cpu) {
            Some(address @ CARTRIDGE_START..) => self.use_cartridge(address, bus, mends),
            _ => self.run_on_engine(bus),
        }
        if self.writes_anywhere(&bus.cpu) {
            mends.map_banks(bus);
        }
        if !self.had_mmc3_irq && mmc3_irq::is_held(&bus.mapper) {
            mmc3_irq::put_off_if_early(bus, bus.cpu.cycle.wrapping_sub(self.first_cycle));
        }
        if bus.cpu.irq_flags.intersects(IrqFlags::PREV_RUN_IRQ | IrqFlags::PREV_NMI) {
            bus.irq();
        }
    }

    fn run_on_engine(&self, bus: &mut Bus) {
        Cpu::OPS[usize::from(self.opcode)].run(bus);
    }

    fn use_cartridge(&self, address: u16, bus: &mut Bus, mends: &mut Mends) {
        let Cpu { acc, x, y, .. } = bus.cpu;
        match self.kind() {
            Instr::STA => mends.write(bus, address, acc),
            Instr::STX => mends.write(bus, address, x),
            Instr::STY => mends.write(bus, address, y),
            Instr::SAX => mends.write(bus, address, acc & x),
            Instr::JMP => bus.cpu.pc = Reader { bus, mends }.pointer(address),
            kind => {
                let value = mends.read(bus, address);
                match modify(kind, value, bus) {
                    Some(result) => {
                        mends.write(bus, address, value);
                        mends.write(bus, address, result);
                    }
                    None => with_immediate(value, bus, |bus| self.run_on_engine(bus)),
                }
            }
        }
    }
}

/// Has the engine do an operation on `value`, which takes no cycle.
fn with_immediate(value: u8, bus: &mut Bus, operation: impl FnOnce(&mut Bus)) {
    let mode = std::mem::replace(&mut bus.cpu.addr_mode, AddrMode::IMM);
    let operand = std::mem::replace(&mut bus.cpu.operand, value.into());
    operation(bus);
    bus.cpu.addr_mode = mode;
    bus.cpu.operand = operand;
}

/// If that kind of instruction writes back what it has read: changes the registers, and returns the byte to write.
fn modify(kind: Instr, value: u8, bus: &mut Bus) -> Option<u8> {
    let acc = bus.cpu.acc;
    let mut shift = |opcode: usize| {
        bus.cpu.acc = value;
        Cpu::OPS[opcode].run(bus);
        bus.cpu.acc
    };
    let result = match kind {
        Instr::ASL | Instr::SLO => shift(ASL_A),
        Instr::ROL | Instr::RLA => shift(ROL_A),
        Instr::LSR | Instr::SRE => shift(LSR_A),
        Instr::ROR | Instr::RRA => shift(ROR_A),
        Instr::INC | Instr::ISB => value.wrapping_add(1),
        Instr::DEC | Instr::DCP => value.wrapping_sub(1),
        _ => return None,
    };
    // A load sets the flags by the result.
    with_immediate(result, bus, Bus::lda);
    bus.cpu.acc = acc;
    // An unofficial one goes on to use the result in a second operation.
    let second_operation = match kind {
        Instr::SLO => Bus::ora,
        Instr::RLA => Bus::and,
        Instr::SRE => Bus::eor,
        Instr::RRA => Bus::adc,
        Instr::ISB => Bus::sbc,
        Instr::DCP => Bus::cpa,
        _ => return Some(result),
    };
    with_immediate(result, bus, second_operation);
    Some(result)
}

/// Makes the reads by which an instruction finds its operand. Each takes a cycle.
struct Reader<'a> {
    bus: &'a mut Bus,
    mends: &'a Mends,
}

impl Reader<'_> {
    #[inline]
    fn operand(&mut self, mode: AddrMode) -> u16 {
        let Cpu { x, y, .. } = self.bus.cpu;
        let (base, index) = match mode {
            AddrMode::OTH => return 0,
            AddrMode::ACC | AddrMode::IMP => {
                self.read(self.bus.cpu.pc);
                return 0;
            }
            AddrMode::IMM | AddrMode::REL | AddrMode::ZP0 => return self.next_byte().into(),
            AddrMode::ZPX => return self.indexed_in_zero_page(x),
            AddrMode::ZPY => return self.indexed_in_zero_page(y),
            AddrMode::ABS | AddrMode::IND => return self.next_word(),
            AddrMode::IDX => {
                let at = self.indexed_in_zero_page(x);
                return self.pointer(at);
            }
            AddrMode::ABX | AddrMode::ABXW => (self.next_word(), x),
            AddrMode::ABY | AddrMode::ABYW => (self.next_word(), y),
            AddrMode::IDY | AddrMode::IDYW => {
                let at = self.next_byte();
                (self.pointer(at.into()), y)
            }
        };
        let address = base.wrapping_add(index.into());
        let before_carry = base & 0xFF00 | address & 0x00FF;
        if before_carry != address || matches!(mode, AddrMode::ABXW | AddrMode::ABYW | AddrMode::IDYW) {
            self.read(before_carry);
        }
        address
    }

    fn read(&mut self, address: u16) -> u8 {
        self.mends.read(self.bus, address)
    }

    fn next_byte(&mut self) -> u8 {
        let byte = self.read(self.bus.cpu.pc);
        self.bus.cpu.pc = self.bus.cpu.pc.wrapping_add(1);
        byte
    }

    fn next_word(&mut self) -> u16 {
        u16::from_le_bytes([self.next_byte(), self.next_byte()])
    }

    /// The CPU reads from the base while it adds the index.
    fn indexed_in_zero_page(&mut self, index: u8) -> u16 {
        let base = self.next_byte();
        self.read(base.into());
        base.wrapping_add(index).into()
    }

    /// Its high byte is on the same page as its low byte, even after a page's last byte.
    fn pointer(&mut self, at: u16) -> u16 {
        u16::from_le_bytes([self.read(at), self.read(at & 0xFF00 | at.wrapping_add(1) & 0x00FF)])
    }
}
