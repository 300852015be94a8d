//! Seeded cartridges whose programs use every register at random moments.
//!
//! Every 8 KiB bank holds the same program, so that it survives any bank switch, and data of its own, so that a wrong bank
//! shows. The program is a long row of short random pieces, with random pauses between them.

mod assembler;
mod boards;
mod pieces;

use rand::{RngExt, SeedableRng, rngs::StdRng};

use self::assembler::{
    Assembler, BNE, DEX, INC_ZERO_PAGE, INX, JMP, LDA, LDA_X, LDX_IMMEDIATE, ORA_IMMEDIATE, PHA, PLA, RTI, RTS, STA,
    STA_X, STA_ZERO_PAGE, TXS,
};

const BANK_LEN: usize = 0x2000;
const PRG_BANKS: usize = 16;
const CHR_LEN: usize = 0x10000;

/// The layout of a bank, as the CPU sees the last one.
const PROGRAM: u16 = 0xE000;
const PROGRAM_END: u16 = 0xF900;
const NMI_HANDLER: u16 = 0xFA00;
const IRQ_HANDLER: u16 = 0xFA80;
const SUBROUTINE: u16 = 0xFAF0;
const SCATTERED_SPRITES: u16 = 0xFB00;
const CROWDED_SPRITES: u16 = 0xFC00;
/// From here on, each bank has its own random bytes.
const BANK_DATA: u16 = 0xFD00;
const VECTORS: u16 = 0xFFFA;

/// In the zero page.
const NMI_COUNT: u8 = 0x08;
pub(super) const IRQ_COUNT: u8 = 0x09;
/// Everything that the program reads is added up here, so that a wrong read lasts to the end of the frame.
const CHECKSUM: u8 = 0x0A;
const POINTER: u8 = 0x0C;
const SPRITES_IN_RAM: u16 = 0x0200;

/// What one cartridge is being written with.
struct Author {
    dice: StdRng,
    mapper: u16,
    /// It keeps rendering on and leaves the PPU alone for longer, as a game does, so that the shortcuts get their turn.
    is_calm: bool,
}

impl Author {
    fn byte(&mut self) -> u8 {
        self.dice.random()
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.dice.random_range(0..choices.len())]
    }

    fn one_in(&mut self, times: u32) -> bool {
        self.dice.random_ratio(1, times)
    }

    fn bytes(&mut self, len: usize) -> Vec<u8> {
        (0..len).map(|_| self.byte()).collect()
    }

    fn program(&mut self) -> Assembler {
        let mut code = Assembler::at(PROGRAM);
        code.emit(&[LDX_IMMEDIATE, 0xFF, TXS]).write(0x4017, self.pick(&[0x00, 0x40, 0x40]));
        code.repeat(0, |code| _ = code.absolute(LDA_X, SCATTERED_SPRITES).absolute(STA_X, SPRITES_IN_RAM));
        // Some of the patterns, if they are RAM, then the first nametables and the palette.
        for page in [0x00, 0x01, 0x10, 0x1F, 0x20, 0x21, 0x23, 0x24, 0x27, 0x3F] {
            let start = code.write(0x2006, page).write(0x2006, 0).emit(&[LDX_IMMEDIATE, 0]).here();
            code.absolute(LDA_X, BANK_DATA + u16::from(page))
                .absolute(STA, 0x2007)
                .emit(&[INX])
                .branch_back(BNE, start);
        }
        let start = code.write(0x2001, 0x1E).write(0x4014, 2).here();
        while code.here() < PROGRAM_END {
            self.piece(&mut code);
            if self.one_in(2) {
                self.pause(&mut code);
            }
        }
        code.absolute(JMP, start);
        code
    }

    fn pause(&mut self, code: &mut Assembler) {
        let most_rounds = if self.is_calm { self.pick(&[1, 4, 12]) } else { 1 };
        let (rounds, turns) = (self.dice.random_range(1..=most_rounds), self.dice.random_range(1..=90));
        let start = code.emit(&[assembler::LDY_IMMEDIATE, rounds]).here();
        code.repeat(turns, |_| {}).emit(&[assembler::DEY]).branch_back(BNE, start);
    }

    fn nmi_handler(&mut self) -> Assembler {
        let mut code = Assembler::at(NMI_HANDLER);
        code.emit(&[PHA, INC_ZERO_PAGE, NMI_COUNT]);
        if self.one_in(2) {
            code.write(0x2003, 0).write(0x4014, 2).write(0x2005, self.byte()).write(0x2005, self.byte());
        }
        if self.one_in(2) {
            self.start_irq_counter(&mut code);
        }
        code.emit(&[PLA, RTI]);
        code
    }

    /// It returns with IRQs masked, so that the program goes on even if the IRQ is still held.
    fn irq_handler(&mut self) -> Assembler {
        let mut code = Assembler::at(IRQ_HANDLER);
        let saved_a = POINTER + 2;
        code.emit(&[STA_ZERO_PAGE, saved_a, INC_ZERO_PAGE, IRQ_COUNT]).absolute(LDA, 0x4015).write(0x4010, 0x0F);
        self.acknowledge_irq(&mut code);
        code.emit(&[PLA, ORA_IMMEDIATE, 0x04, PHA, assembler::LDA_ZERO_PAGE, saved_a, RTI]);
        code
    }

    /// Sprites on a few lines, with bytes near those lines for the faulty search for a ninth to find.
    fn crowded_sprites(&mut self) -> Vec<u8> {
        let top = self.pick(&[0, 100, 100, 205, 225]);
        let spread = self.pick(&[10, 30]);
        let mut byte =
            |at| if at % 4 == 0 || self.one_in(8) { top + self.dice.random_range(0..=spread) } else { self.byte() };
        (0..256).map(&mut byte).collect()
    }
}

/// A NES 2.0 file.
pub(super) fn random(mapper: u16, seed: u64) -> Vec<u8> {
    let mut dice = StdRng::seed_from_u64(seed << 16 | u64::from(mapper));
    let mut author = Author { is_calm: dice.random_ratio(2, 3), dice, mapper };
    let mut bank = vec![0; BANK_LEN];
    let mut place =
        |address: u16, bytes: &[u8]| bank[usize::from(address - PROGRAM)..][..bytes.len()].copy_from_slice(bytes);
    place(PROGRAM, &author.program().bytes);
    place(NMI_HANDLER, &author.nmi_handler().bytes);
    place(IRQ_HANDLER, &author.irq_handler().bytes);
    place(SUBROUTINE, &[DEX, INX, RTS]);
    place(SCATTERED_SPRITES, &author.bytes(256));
    place(CROWDED_SPRITES, &author.crowded_sprites());
    place(VECTORS, [NMI_HANDLER, PROGRAM, IRQ_HANDLER].map(u16::to_le_bytes).as_flattened());

    let chr_len = if mapper == 30 || author.one_in(4) { 0 } else { CHR_LEN };
    let (mirroring, battery) = (author.pick(&[0, 1, 0, 1, 8]), author.pick(&[0, 2, 2]));
    let [mapper_low, mapper_high] = mapper.to_le_bytes();
    let submapper = match mapper {
        1 => author.pick(&[0, 0, 0, 3, 5, 7]),
        4 => author.pick(&[0, 0, 1, 2, 3, 4]),
        68 => 0,
        176 => author.pick(&[0, 1, 2]),
        _ => author.pick(&[0, 0, 0, 1, 2, 2, 3, 4, 5]),
    };
    // None, then 2, 8, twice 8 and 32 KiB.
    let work_ram = author.pick(&[0x00, 0x00, 0x05, 0x07, 0x70, 0x77, 0x90]);
    let mut file = b"NES\x1a".to_vec();
    file.extend([(PRG_BANKS / 2) as u8, (chr_len / 0x2000) as u8, mapper_low << 4 | battery | mirroring]);
    file.extend([mapper_low & 0xF0 | 0x08, submapper << 4 | mapper_high, 0, work_ram, 0, 0, 0, 0, 0]);
    let own_data = usize::from(BANK_DATA - PROGRAM)..usize::from(VECTORS - PROGRAM);
    for _ in 0..PRG_BANKS {
        bank[own_data.clone()].copy_from_slice(&author.bytes(own_data.len()));
        file.extend(&bank);
    }
    // Sparse patterns make sprite 0 miss, and so be waited for.
    let sparse = author.one_in(2);
    file.extend((0..chr_len).map(|_| if sparse && !author.one_in(12) { 0 } else { author.byte() }));
    file
}
