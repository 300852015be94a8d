//! The pieces of a random program that depend on its mapper.

use rand::RngExt;

use super::{
    Author, BANK_DATA,
    assembler::{Assembler, CLI, INC, LDA},
};

impl Author {
    pub(super) fn write_mapper(&mut self, code: &mut Assembler) {
        let (mapper, address) = (self.mapper, self.mapper_address());
        match mapper {
            _ if self.one_in(12) => _ = code.absolute(INC, address),
            1 | 105 | 155 => {
                for _ in 0..5 {
                    code.write(address, self.byte() & 0x7F);
                }
            }
            30 if self.one_in(3) => self.program_flash(code),
            4 if self.one_in(4) => _ = code.write(0xA001, self.byte() & self.pick(&[0xC0, 0xFF])),
            // A register's number, then its value.
            4 | 37 | 47 | 64 | 118 | 119 | 176 | 206 if self.one_in(2) => {
                code.write(0x8000, self.byte()).write(0x8001, self.byte());
            }
            19 if self.one_in(2) => _ = code.write(0xF800, self.byte() | 0x40).write(0x4800, self.byte()),
            69 if self.one_in(2) => _ = code.write(0xC000, self.byte() % 16).write(0xE000, self.byte()),
            85 if self.one_in(2) => _ = code.write(0x9010, self.byte() % 0x36).write(0x9030, self.byte()),
            _ => _ = code.write(address, self.byte()),
        }
    }

    /// ROM, RAM that a write may not reach, or a register.
    pub(super) fn may_have_other_code_at_6000(&self) -> bool {
        !matches!(self.mapper, 0..=3 | 7 | 30 | 66)
    }

    /// Boards decode few address lines, and mostly the lowest and the highest.
    fn mapper_address(&mut self) -> u16 {
        let low_lines = self.dice.random::<u16>() & self.pick(&[0x0000, 0x0003, 0x0007, 0x000F, 0x0838, 0x0FFF]);
        let mapper = self.mapper;
        match mapper {
            5 => self.pick(&[0x5000, 0x5100, 0x5110, 0x5120, 0x5200, 0x5C00]) + self.dice.random_range(0..8),
            34 | 80 | 82 | 207 if self.one_in(2) => self.pick(&[0x7EF0, 0x7FF0]) + self.dice.random_range(0..16),
            79 | 113 | 146 | 176 if self.one_in(2) => self.pick(&[0x4100, 0x5010]) + self.dice.random_range(0..4),
            _ => self.dice.random_range(0x5..=0xF) << 12 | low_lines,
        }
    }

    /// Changes a byte that the program doesn't run.
    fn program_flash(&mut self, code: &mut Assembler) {
        for (bank, address, value) in [(1, 0x9555, 0xAA), (0, 0xAAAA, 0x55), (1, 0x9555, 0xA0)] {
            code.write(0xC000, bank).write(address, value);
        }
        code.write(0xC000, self.byte() % 8).write(BANK_DATA - 0x6000 + u16::from(self.byte()), self.byte());
    }

    /// Sets the mapper's counter to interrupt within about a frame.
    pub(super) fn start_irq_counter(&mut self, code: &mut Assembler) {
        let (any, low) = (self.byte(), self.byte());
        let (lines, high) = (self.pick(&[0, 1, 2, 7, 40, 255, any]), self.pick(&[0, 0, 1, any % 0x60]));
        let (nibbles, vrc_mode) = ([low, low >> 4, high, high >> 4].map(|nibble| nibble % 16), 2 | any & 5);
        let writes: &[(u16, u8)] = match self.mapper {
            4 | 37 | 47 | 64 | 118 | 119 | 176 => &[(0xE000, 0), (0xC000, lines), (0xC001, any), (0xE001, 0)],
            5 => &[(0x5203, lines), (0x5204, 0x80)],
            16 | 153 | 157 | 159 => &[(0x800B, low), (0x800C, high), (0x800A, 1)],
            18 => &[(0xE000, nibbles[0]), (0xE001, nibbles[1]), (0xE002, nibbles[2]), (0xF000, 0), (0xF001, any | 1)],
            19 | 210 => &[(0x5000, low), (0x5800, !high)],
            21 => &[(0xF000, !lines), (0xF042, !lines >> 4), (0xF084, vrc_mode)],
            23 => &[(0xF000, !lines), (0xF005, !lines >> 4), (0xF00A, vrc_mode)],
            25 => &[(0xF000, !lines), (0xF00A, !lines >> 4), (0xF005, vrc_mode)],
            24 => &[(0xF000, !lines), (0xF001, vrc_mode)],
            26 => &[(0xF000, !lines), (0xF002, vrc_mode)],
            48 => &[(0xC003, 0), (0xC000, !lines), (0xC001, 0), (0xC002, 0)],
            65 => &[(0x9005, high), (0x9006, low), (0x9004, 0), (0x9003, 0x80)],
            67 => &[(0xD800, 0), (0xC800, high), (0xC800, low), (0xD800, 0x10)],
            69 => &[(0x8000, 0xE), (0xA000, low), (0x8000, 0xF), (0xA000, high), (0x8000, 0xD), (0xA000, 0x81)],
            73 => {
                &[(0x8000, nibbles[0]), (0x9000, nibbles[1]), (0xA000, !nibbles[2]), (0xB000, 15), (0xC000, vrc_mode)]
            }
            85 => &[(0xE008, !lines), (0xF000, vrc_mode)],
            // The APU's frame counter stands in.
            _ => &[(0x4017, 0)],
        };
        for &(address, value) in writes {
            code.write(address, value);
        }
        code.emit(&[CLI]);
    }

    /// On some boards this leaves the counter running, so that it interrupts again.
    pub(super) fn acknowledge_irq(&mut self, code: &mut Assembler) {
        match self.mapper {
            4 | 37 | 47 | 64 | 118 | 119 | 176 => code.write(0xE000, 0).write(0xE001, 0),
            5 => code.absolute(LDA, 0x5204),
            16 | 153 | 157 | 159 => code.write(0x800A, 0),
            18 => code.write(0xF001, 0),
            19 | 210 => code.write(0x5800, 0),
            21 | 23 | 25 => code.write(0xF0CF, 0),
            24 => code.write(0xF002, 0),
            26 => code.write(0xF001, 0),
            48 => code.write(0xC003, 0).write(0xC002, 0),
            65 => code.write(0x9003, 0),
            67 => code.write(0xD800, 0),
            69 => code.write(0x8000, 0xD).write(0xA000, 0x81),
            73 => code.write(0xD000, 0),
            85 => code.write(0xF008, 0),
            _ => code,
        };
    }
}
