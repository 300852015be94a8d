//! The short pieces that a random program is made of.

use rand::RngExt;
use tetanes_core::cpu::{
    Cpu,
    instr::{AddrMode, Instr},
};

use super::assembler::*;
use super::{
    Author, BANK_DATA, CHECKSUM, CROWDED_SPRITES, IRQ_COUNT, NMI_COUNT, POINTER, SCATTERED_SPRITES, SPRITES_IN_RAM,
    SUBROUTINE,
};

type Piece = fn(&mut Author, &mut Assembler);

/// Each with its weight in a calm program, and in a wild one.
const PIECES: [(Piece, [u32; 2]); 13] = [
    (Author::any_instructions, [10, 8]),
    (Author::control_flow, [4, 3]),
    (Author::write_ppu_control, [3, 6]),
    (Author::write_ppu_memory, [2, 8]),
    (Author::change_sprites, [4, 4]),
    (Author::read_register, [4, 6]),
    (Author::poll_status, [3, 2]),
    (Author::read_pads, [2, 2]),
    (Author::write_apu, [6, 6]),
    (Author::write_mapper, [6, 8]),
    (Author::start_irq_counter, [4, 4]),
    (Author::change_irq_mask, [4, 4]),
    (Author::wait, [2, 1]),
];

fn add_to_checksum(code: &mut Assembler) {
    code.emit(&[ADC_ZERO_PAGE, CHECKSUM, STA_ZERO_PAGE, CHECKSUM, ROL_ZERO_PAGE, CHECKSUM + 1]);
}

impl Author {
    pub(super) fn piece(&mut self, code: &mut Assembler) {
        let style = usize::from(!self.is_calm);
        let mut ticket = self.dice.random_range(0..PIECES.iter().map(|(_, weights)| weights[style]).sum::<u32>());
        for (piece, weights) in PIECES {
            match ticket.checked_sub(weights[style]) {
                Some(rest) => ticket = rest,
                None => return piece(self, code),
            }
        }
    }

    /// Any opcode that goes on to the next, official or not, on any kind of address.
    fn any_instructions(&mut self, code: &mut Assembler) {
        for _ in 0..4 {
            let instruction = Cpu::INSTR_REF[usize::from(self.byte())];
            let upsets_stack =
                matches!(instruction.opcode, PHA | PHP | PLA | PLP | TXS) || instruction.instr == Instr::LAS;
            let writes_anywhere = instruction.addr_mode == AddrMode::OTH || instruction.instr == Instr::AHX;
            if !instruction.instr.falls_through() || upsets_stack || writes_anywhere {
                continue;
            }
            let address = self.any_address();
            let [low, high] = address.to_le_bytes();
            let opcode = instruction.opcode;
            // These indexes keep it off the program's own variables.
            code.emit(&[LDX_IMMEDIATE, self.byte() % 0x60, LDY_IMMEDIATE, self.byte() % 0x60]);
            match instruction.addr_mode {
                AddrMode::ACC | AddrMode::IMP => code.emit(&[opcode]),
                AddrMode::IMM => code.emit(&[opcode, self.byte()]),
                AddrMode::REL => code.emit(&[opcode, 2, INC_ZERO_PAGE, CHECKSUM]),
                AddrMode::ZP0 | AddrMode::ZPX | AddrMode::ZPY => code.emit(&[opcode, 0x20 + self.byte() % 0x80]),
                AddrMode::IDX | AddrMode::IDY | AddrMode::IDYW => {
                    // A pointer at $FF wraps round to $00.
                    let at = self.pick(&[POINTER, POINTER, 0xFF]);
                    let index = if instruction.addr_mode == AddrMode::IDX { self.byte() } else { 0 };
                    code.write(at.into(), low).write(at.wrapping_add(1).into(), high);
                    code.emit(&[LDX_IMMEDIATE, index, opcode, at.wrapping_sub(index)])
                }
                _ => code.absolute(opcode, address),
            };
            code.emit(&[PHP]);
            add_to_checksum(code);
            code.emit(&[PLA]);
            add_to_checksum(code);
        }
    }

    fn any_address(&mut self) -> u16 {
        let in_ram = self.pick(&[0x0300, 0x0600, 0x0B00, 0x1E00]);
        let in_registers = if self.is_calm && !self.one_in(8) { in_ram } else { self.pick(&[0x2000, 0x3F00, 0x4000]) };
        let page =
            self.pick(&[in_ram, in_ram, in_ram, in_registers, 0x5F00, 0x6000, 0x7E00, 0x7F00, BANK_DATA, 0x9E00]);
        page + u16::from(self.byte())
    }

    fn control_flow(&mut self, code: &mut Assembler) {
        match self.dice.random_range(0..9) {
            0 => code.absolute(JSR, SUBROUTINE),
            // A subroutine in RAM, called at one of its repetitions.
            1 => code
                .write(0x0500, INX)
                .write(0x0501, JSR)
                .write(0x0502, SUBROUTINE as u8)
                .write(0x0503, (SUBROUTINE >> 8) as u8)
                .write(0x0504, RTS)
                .absolute(JSR, 0x0D00),
            // The pointer's high byte is at the start of its page.
            2 => {
                let [low, high] = (code.here() + 13).to_le_bytes();
                code.write(0x04FF, low).write(0x0400, high).absolute(JMP_INDIRECT, 0x04FF)
            }
            // Nothing answers there, so the opcode is the address's high byte: RTI.
            3 => code.push_address_ahead(4).emit(&[PHP]).absolute(JMP, 0x4020),
            4 => code.push_address_ahead(4).emit(&[LDA_IMMEDIATE, self.byte(), PHA, RTI]),
            5 => code.emit(&[LDA_IMMEDIATE, self.byte(), PHA, PLP, TSX, TXS]),
            6 => code.emit(&[BRK, NOP]),
            // If there is RAM, this puts RTS in it. If there is none, the opcode is the address's high byte, which is the same.
            7 if !self.may_have_other_code_at_6000() => code.write(0x6000, RTS).absolute(JSR, 0x6000),
            // It reads a vector, which the MMC5 watches for.
            _ => code.absolute(LDA, 0xFFFA),
        };
    }

    fn write_ppu_control(&mut self, code: &mut Assembler) {
        let rendering = if self.is_calm && !self.one_in(8) { self.pick(&[0x18, 0x1E]) } else { 0 };
        match self.dice.random_range(0..3) {
            0 => code.write(0x2000, self.byte()),
            1 => code.write(0x2001, self.byte() | rendering),
            _ => code.write(0x2005, self.byte()).write(0x2005, self.byte()),
        };
    }

    fn write_ppu_memory(&mut self, code: &mut Assembler) {
        let (page, register) = (self.byte(), self.pick(&[0x2002, 0x2003, 0x2004, 0x2005, 0x2006, 0x2007, 0x3FFF]));
        match self.dice.random_range(0..8) {
            0..3 => code.write(register, self.byte()),
            3..5 => code.write(0x2006, self.pick(&[0x3F, page])).write(0x2006, self.byte()).write(0x2007, self.byte()),
            5 => code.absolute(INC, self.pick(&[0x2001, 0x2006, 0x2007, 0x4014])),
            6 => code.repeat(self.byte() % 40 + 1, |code| _ = code.absolute(LDA_X, BANK_DATA).absolute(STA, 0x2007)),
            // With rendering off, this carries into the VRAM address's 16th bit.
            _ => {
                code.write(0x2001, 0).write(0x2000, 0x84).write(0x2006, 0x3F).write(0x2005, 0xFF).write(0x2005, 0);
                code.write(0x2006, 0xE0).repeat(8, |code| _ = code.absolute(LDA, 0x2007)).write(0x2001, 0x1E)
            }
        };
    }

    fn change_sprites(&mut self, code: &mut Assembler) {
        let (anywhere, anything) = (self.byte(), self.byte());
        let pages = [SPRITES_IN_RAM, SPRITES_IN_RAM, SCATTERED_SPRITES, CROWDED_SPRITES, CROWDED_SPRITES, 0x6000];
        if self.one_in(2) {
            let at = SPRITES_IN_RAM + u16::from(self.pick(&[0, 0, 3, 3, 252, anywhere]));
            code.write(at, self.pick(&[anything, anything, 0, 100, 238, 250, 255]));
        } else {
            code.write(0x2003, self.pick(&[0, 0, 0, anywhere])).write(0x4014, (self.pick(&pages) >> 8) as u8);
        }
    }

    fn read_register(&mut self, code: &mut Assembler) {
        let in_cartridge = self.pick(&[0x4800, 0x5000, 0x5204, 0x5800, 0x6000, 0x7F80]);
        let registers = [0x2000, 0x2002, 0x2002, 0x2004, 0x2007, 0x4015, 0x4015, 0x4017, 0x4018, in_cartridge];
        code.absolute(LDA, self.pick(&registers));
        add_to_checksum(code);
    }

    /// Every loop here ends at the next NMI, if not before.
    fn poll_status(&mut self, code: &mut Assembler) {
        if self.one_in(2) {
            let (times, address) = (self.byte(), self.pick(&[0x2002, 0x2002, 0x3FFA]));
            code.repeat(times, |code| add_to_checksum(code.absolute(LDA, address)));
            return;
        }
        let start = code.write(0x2000, self.byte() | 0x80).emit(&[LDX_ZERO_PAGE, NMI_COUNT]).here();
        code.emit(&[CPX_ZERO_PAGE, NMI_COUNT, BNE, 7]).absolute(LDA, 0x2002);
        code.emit(&[AND_IMMEDIATE, self.pick(&[0x20, 0x40, 0x40, 0x60, 0x80, 0x1F])]);
        code.branch_back(self.pick(&[BEQ, BEQ, BNE]), start);
        // This gives the PPU's open bus, where the polls have left their flags.
        add_to_checksum(code.absolute(LDA, 0x2000));
    }

    fn read_pads(&mut self, code: &mut Assembler) {
        code.write(0x4016, 1);
        if !self.one_in(6) {
            code.write(0x4016, 0);
        }
        let port = self.pick(&[0x4016, 0x4017]);
        code.repeat(self.pick(&[1, 8, 25]), |code| add_to_checksum(code.absolute(LDA, port)));
    }

    fn write_apu(&mut self, code: &mut Assembler) {
        let channel = 4 * self.dice.random_range(0..4);
        match self.dice.random_range(0..8) {
            0..3 => code.write(0x4000 + self.dice.random_range(0..0x14), self.byte()),
            3 => code.write(self.pick(&[0x4015, 0x4017]), self.byte()),
            4 => code.write(0x4010, self.byte()).write(0x4013, self.byte() % 8).write(0x4015, 0x1F),
            _ => (0..4).fold(code.write(0x4015, 0x0F).emit(&[LDX_IMMEDIATE, channel]), |code, register| {
                code.emit(&[LDA_IMMEDIATE, self.byte()]).absolute(STA_X, 0x4000 + register)
            }),
        };
    }

    fn change_irq_mask(&mut self, code: &mut Assembler) {
        code.emit(&[self.pick(&[CLI, CLI, CLI, SEI])]);
    }

    /// Idle loops, of the kinds that games have.
    fn wait(&mut self, code: &mut Assembler) {
        let start = code.write(0x2000, self.byte() | 0x80).emit(&[CLI, LDA_ZERO_PAGE, NMI_COUNT]).here();
        match self.dice.random_range(0..6) {
            0 => code.emit(&[INC_ZERO_PAGE, CHECKSUM]),
            1 => code.absolute(JSR, SUBROUTINE),
            2 => code.absolute(STA, self.pick(&[0x0300, 0x6000])),
            3 => code.absolute(BIT, 0x2002).emit(&[self.pick(&[BMI, BPL]), 0]),
            4 => code.emit(&[LDX_ZERO_PAGE, IRQ_COUNT, CLI]),
            _ => code,
        };
        code.emit(&[CMP_ZERO_PAGE, NMI_COUNT]).branch_back(BEQ, start);
    }
}
