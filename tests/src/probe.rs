//! Tiny cartridges that write to a board and read from it, on any core.
//!
//! A script is a row of steps, with all numbers in hexadecimal:
//!
//! | Step | What it does |
//! |---|---|
//! | `8000=1F` | Writes a byte |
//! | `8000<1F` | Writes five bits one by one, as to an MMC1 |
//! | `6000?1F` | Reads a byte, which must be that. With `6000?10/F0`, only the bits of the mask count. |
//! | `ppu:2000=1F`, `ppu:2000?1F` | The same in the PPU's memory |
//! | `run:EA4C` | Runs that machine code |
//!
//! Each 8 KiB of PRG has its number at offset $180, and $FF elsewhere below the program. Each 1 KiB of CHR is filled with
//! its number.

use std::path::Path;

use crate::frontend::{Frontend, SYSTEM_RAM};

const BANK_LEN: usize = 0x2000;
const BANK_NUMBER: usize = 0x180;
/// Every bank has the program, so that it survives any switch.
const PROGRAM: u16 = 0xF200;
/// In RAM: each read's result, and a flag for the program's end.
const RESULTS: u16 = 0x0200;
const DONE: u16 = 0x0010;
const DONE_FLAG: u8 = 0xC3;
/// Masks IRQs, sets the stack up, and waits until the PPU takes writes.
const START: &str = "78A2FF9A2C02202C022010FB2C022010FB";
const FRAMES: u32 = 6;

/// What a probe's header says.
#[derive(Clone, Copy, Debug)]
pub struct Header {
    pub mapper: u8,
    /// The submapper and byte 10, which has the sizes of RAM. Without them the header is iNES.
    pub nes2: Option<(u8, u8)>,
    /// The low half of byte 6: vertical mirroring, battery, trainer and four nametables.
    pub flags: u8,
    pub prg_kib: usize,
    pub chr_kib: usize,
}

impl Header {
    pub const fn ines(mapper: u8) -> Self {
        let (prg_kib, chr_kib) = match mapper {
            0 | 185 => (32, 8),
            3 | 87 | 184 => (32, 32),
            13 => (32, 0),
            2 | 7 | 30 | 34 | 71 | 73 | 93 | 94 | 97 | 105 | 153 | 157 | 180 | 232 => (256, 0),
            _ => (128, 64),
        };
        Self { mapper, nes2: None, flags: 1, prg_kib, chr_kib }
    }

    /// It has the battery flag if `ram` has a battery.
    pub const fn nes2(mapper: u8, submapper: u8, ram: u8) -> Self {
        Self { nes2: Some((submapper, ram)), flags: if ram > 0x0F { 3 } else { 1 }, ..Self::ines(mapper) }
    }

    pub const fn with_rom(self, prg_kib: usize, chr_kib: usize) -> Self {
        Self { prg_kib, chr_kib, ..self }
    }

    pub const fn with_flags(self, flags: u8) -> Self {
        Self { flags, ..self }
    }

    fn bytes(self) -> [u8; 16] {
        let mut bytes = *b"NES\x1a\0\0\0\0\0\0\0\0\0\0\0\0";
        let banks = [(self.prg_kib / 16) as u8, (self.chr_kib / 8) as u8];
        bytes[4..8].copy_from_slice(&[banks[0], banks[1], self.mapper << 4 | self.flags, self.mapper & 0xF0]);
        if let Some((submapper, ram)) = self.nes2 {
            bytes[7] |= 0x08;
            bytes[8..12].copy_from_slice(&[submapper << 4, 0, ram, if self.chr_kib == 0 { 0x07 } else { 0 }]);
        }
        bytes
    }
}

struct Read {
    step: String,
    expected: u8,
    mask: u8,
}

pub struct Probe {
    pub rom: Vec<u8>,
    reads: Vec<Read>,
}

impl Probe {
    pub fn new(header: Header, script: &str) -> Self {
        let (program, reads) = assemble(script);
        let mut bank = vec![0xFF; BANK_LEN];
        let (code, vectors) = bank[usize::from(PROGRAM) % BANK_LEN..].split_last_chunk_mut::<6>().unwrap();
        code[..program.len()].copy_from_slice(&program);
        vectors.copy_from_slice([PROGRAM.to_le_bytes(); 3].as_flattened());
        let mut rom = header.bytes().to_vec();
        for number in 0..header.prg_kib / 8 {
            bank[BANK_NUMBER] = number as u8;
            rom.extend(&bank);
        }
        rom.extend((0..header.chr_kib).flat_map(|number| [number as u8; 0x400]));
        Self { rom, reads }
    }

    /// Loads it under that name, runs it, and names what went wrong.
    pub fn play(&self, frontend: &Frontend, path: &Path) -> Result<(), String> {
        if frontend.load(Some((path, &self.rom))) { self.run(frontend) } else { Err("it doesn't load".into()) }
    }

    /// The same, once it has been loaded.
    pub fn run(&self, frontend: &Frontend) -> Result<(), String> {
        frontend.run_frames(FRAMES);
        let ram = frontend.memory(SYSTEM_RAM);
        if ram[usize::from(DONE)] != DONE_FLAG {
            return Err("it doesn't finish".into());
        }
        let mut results = self.reads.iter().zip(&ram[RESULTS.into()..]);
        match results.find(|&(read, value)| value & read.mask != read.expected) {
            Some((read, value)) => Err(format!("{} reads {value:02X}", read.step)),
            None => Ok(()),
        }
    }
}

/// From pairs of hexadecimal digits, with any spaces between them.
pub fn bytes(text: &str) -> Vec<u8> {
    let digits = text.replace(' ', "");
    (0..digits.len()).step_by(2).map(|at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap()).collect()
}

fn assemble(script: &str) -> (Vec<u8>, Vec<Read>) {
    let load = |address: u16| [0xAD, address as u8, (address >> 8) as u8];
    let store = |address: u16| [0x8D, address as u8, (address >> 8) as u8];
    let write = |address: u16, value: u8| [&[0xA9, value][..], &store(address)].concat();
    let (mut code, mut reads) = (bytes(START), Vec::new());
    for step in script.split_whitespace() {
        if let Some(machine_code) = step.strip_prefix("run:") {
            code.extend(bytes(machine_code));
            continue;
        }
        let in_ppu = step.strip_prefix("ppu:");
        let (address, rest) = in_ppu.unwrap_or(step).split_at(4);
        let (sign, value) = rest.split_at(1);
        let (value, mask) = value.split_once('/').unwrap_or((value, "FF"));
        let (mut address, value) = (u16::from_str_radix(address, 16).unwrap(), bytes(value)[0]);
        if in_ppu.is_some() {
            code.extend(address.to_be_bytes().iter().flat_map(|&half| write(0x2006, half)));
            address = 0x2007;
        }
        match sign {
            "=" => code.extend(write(address, value)),
            "<" => code.extend((0..5).flat_map(|bit| write(address, value >> bit & 1))),
            "?" => {
                // The PPU gives each byte one read late.
                code.extend(load(address).repeat(if in_ppu.is_some() { 2 } else { 1 }));
                code.extend(store(RESULTS + reads.len() as u16));
                reads.push(Read { step: step.into(), expected: value, mask: bytes(mask)[0] });
            }
            _ => panic!("{step} is not a step"),
        }
    }
    code.extend(write(DONE, DONE_FLAG));
    // It branches to itself.
    code.extend(bytes("1890FE"));
    (code, reads)
}
