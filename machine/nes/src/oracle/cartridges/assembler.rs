//! Just enough of a 6502 assembler to write random programs.

pub(super) const ADC_ZERO_PAGE: u8 = 0x65;
pub(super) const AND_IMMEDIATE: u8 = 0x29;
pub(super) const BEQ: u8 = 0xF0;
pub(super) const BIT: u8 = 0x2C;
pub(super) const BMI: u8 = 0x30;
pub(super) const BNE: u8 = 0xD0;
pub(super) const BPL: u8 = 0x10;
pub(super) const BRK: u8 = 0x00;
pub(super) const CLI: u8 = 0x58;
pub(super) const CMP_ZERO_PAGE: u8 = 0xC5;
pub(super) const CPX_ZERO_PAGE: u8 = 0xE4;
pub(super) const DEX: u8 = 0xCA;
pub(super) const DEY: u8 = 0x88;
pub(super) const INC: u8 = 0xEE;
pub(super) const INC_ZERO_PAGE: u8 = 0xE6;
pub(super) const INX: u8 = 0xE8;
pub(super) const JMP: u8 = 0x4C;
pub(super) const JMP_INDIRECT: u8 = 0x6C;
pub(super) const JSR: u8 = 0x20;
pub(super) const LDA: u8 = 0xAD;
pub(super) const LDA_IMMEDIATE: u8 = 0xA9;
pub(super) const LDA_X: u8 = 0xBD;
pub(super) const LDA_ZERO_PAGE: u8 = 0xA5;
pub(super) const LDX_IMMEDIATE: u8 = 0xA2;
pub(super) const LDX_ZERO_PAGE: u8 = 0xA6;
pub(super) const LDY_IMMEDIATE: u8 = 0xA0;
pub(super) const NOP: u8 = 0xEA;
pub(super) const ORA_IMMEDIATE: u8 = 0x09;
pub(super) const PHA: u8 = 0x48;
pub(super) const PHP: u8 = 0x08;
pub(super) const PLA: u8 = 0x68;
pub(super) const PLP: u8 = 0x28;
pub(super) const ROL_ZERO_PAGE: u8 = 0x26;
pub(super) const RTI: u8 = 0x40;
pub(super) const RTS: u8 = 0x60;
pub(super) const SEI: u8 = 0x78;
pub(super) const STA: u8 = 0x8D;
pub(super) const STA_X: u8 = 0x9D;
pub(super) const STA_ZERO_PAGE: u8 = 0x85;
pub(super) const TSX: u8 = 0xBA;
pub(super) const TXS: u8 = 0x9A;

pub(super) struct Assembler {
    origin: u16,
    pub(super) bytes: Vec<u8>,
}

impl Assembler {
    pub(super) fn at(origin: u16) -> Self {
        Self { origin, bytes: Vec::new() }
    }

    /// The address of the next instruction.
    pub(super) fn here(&self) -> u16 {
        self.origin + self.bytes.len() as u16
    }

    pub(super) fn emit(&mut self, bytes: &[u8]) -> &mut Self {
        self.bytes.extend_from_slice(bytes);
        self
    }

    pub(super) fn absolute(&mut self, opcode: u8, address: u16) -> &mut Self {
        self.emit(&[opcode]).emit(&address.to_le_bytes())
    }

    pub(super) fn write(&mut self, address: u16, value: u8) -> &mut Self {
        self.emit(&[LDA_IMMEDIATE, value]).absolute(STA, address)
    }

    pub(super) fn branch_back(&mut self, opcode: u8, target: u16) -> &mut Self {
        let offset = target.wrapping_sub(self.here() + 2);
        self.emit(&[opcode, offset as u8])
    }

    /// Runs `body` that many times, or 256 for 0, counting down in X.
    pub(super) fn repeat(&mut self, times: u8, body: impl FnOnce(&mut Self)) -> &mut Self {
        let start = self.emit(&[LDX_IMMEDIATE, times]).here();
        body(self);
        self.emit(&[DEX]).branch_back(BNE, start)
    }

    /// Pushes the address that is that many bytes after these instructions.
    pub(super) fn push_address_ahead(&mut self, bytes: u16) -> &mut Self {
        let [low, high] = (self.here() + 6 + bytes).to_le_bytes();
        self.emit(&[LDA_IMMEDIATE, high, PHA, LDA_IMMEDIATE, low, PHA])
    }
}
