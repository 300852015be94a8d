//! What a cartridge is built from, apart from its ROM, and how the engine is set up for it.

use std::{io::Read, time::Duration};

use serde::{Deserialize, Serialize};
use tetanes_core::{
    bus::Bus,
    cart::{Cart, GameInfo},
    common::{NesRegion, ResetKind},
    mapper::Mapper,
    memory::{Memory, RamState, Src},
};

use crate::flash;

pub(crate) const PRG_BANK: usize = 0x4000;
pub(crate) const CHR_BANK: usize = 0x2000;
/// RAM sizes are `64 << shift` bytes. No supported board addresses more than 256 KiB.
pub(crate) const MAX_RAM_SHIFT: u8 = 12;
const TRAINER_OFFSET: usize = 0x1000;

/// The television standard that a console is timed for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Region {
    /// America and Japan.
    Ntsc,
    /// Europe and Australia.
    Pal,
    /// Famiclones: 50 Hz with NTSC's ratio of CPU to picture.
    Dendy,
}

impl Region {
    /// Frames a second.
    pub fn frame_rate(self) -> f64 {
        match self {
            Self::Ntsc => 60.098_814,
            Self::Pal | Self::Dendy => 50.006_979,
        }
    }

    /// The time from one frame to the next.
    pub fn frame_period(self) -> Duration {
        Duration::from_secs_f64(self.frame_rate().recip())
    }

    fn engine(self) -> NesRegion {
        match self {
            Self::Ntsc => NesRegion::Ntsc,
            Self::Pal => NesRegion::Pal,
            Self::Dendy => NesRegion::Dendy,
        }
    }
}

/// Two copies of a game may disagree on all of this but the mapper, so it travels in every state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Board {
    pub(crate) mapper: u16,
    pub(crate) submapper: u8,
    pub(crate) vertical_mirroring: bool,
    pub(crate) four_screen: bool,
    pub(crate) battery: bool,
    pub(crate) prg_ram_shift: u8,
    pub(crate) chr_ram_shift: u8,
    pub(crate) region: Region,
}

impl Board {
    pub(crate) fn is_buildable(&self) -> bool {
        self.submapper < 16 && self.prg_ram_shift <= MAX_RAM_SHIFT && self.chr_ram_shift <= MAX_RAM_SHIFT
    }

    /// A console that has just been switched on with this ROM, unless the engine lacks the mapper.
    pub(crate) fn power_on(&self, prg: &[u8], chr: &[u8], trainer: &[u8]) -> Option<Bus> {
        // The engine sizes its memory by its game database, which it can't consult about a blank ROM.
        let blank = |board: Self| load(&mut board.header(prg.len(), chr.len()).chain(std::io::repeat(0)));
        let mut cart = blank(*self)?;
        // The engine fits Bandai's boards with their EEPROMs only if the header gives these sizes of RAM.
        let eeprom_shift = match self.mapper {
            16 => Some(2),
            157 => Some(1),
            _ => None,
        };
        if let Some(prg_ram_shift) = eeprom_shift {
            let memory = std::mem::take(cart.memory_mut());
            cart = blank(Self { prg_ram_shift, ..*self })?;
            *cart.memory_mut() = memory;
        }
        cart.set_region(self.region.engine());
        let memory = cart.memory_mut();
        memory.region_mut(Src::PrgRom).copy_from_slice(prg);
        memory.region_mut(Src::Chr)[..chr.len()].copy_from_slice(chr);
        memory.region_mut(Src::PrgRam)[TRAINER_OFFSET..][..trainer.len()].copy_from_slice(trainer);
        *cart.mapper_mut() = Mapper::from_cart(&mut cart).ok()?;
        // Otherwise power-on would wipe the trainer.
        cart.memory_mut().set_battery_backed(true);

        let mut bus = Bus::new(self.region.engine(), RamState::AllZeros);
        bus.load_cart(cart);
        bus.set_region(self.region.engine());
        // Sound is made by `waveform`, so that no sound setting can reach the emulated state.
        bus.apu.skip_mixing = true;
        bus.apu.mapper_enabled = false;
        bus.reset(ResetKind::Hard);
        bus.clock_sync();
        mirror_chip_memory(&mut bus);
        Some(bus)
    }

    /// What the engine's game database says about this ROM.
    pub(crate) fn look_up(&self, prg: &[u8], chr: &[u8]) -> Option<GameInfo> {
        load(&mut self.header(prg.len(), chr.len()).chain(prg).chain(chr))?.game_info().cloned()
    }

    /// A clean NES 2.0 header.
    fn header(&self, prg_len: usize, chr_len: usize) -> [u8; 16] {
        let [prg_low, prg_high] = ((prg_len / PRG_BANK) as u16).to_le_bytes();
        let [chr_low, chr_high] = ((chr_len / CHR_BANK) as u16).to_le_bytes();
        let [mapper_low, mapper_high] = self.mapper.to_le_bytes();
        let battery = self.battery && (self.mapper != flash::MAPPER || flash::can_save(chr_len));
        let flags = u8::from(self.vertical_mirroring) | u8::from(battery) << 1 | u8::from(self.four_screen) << 3;
        let mut header = *b"NES\x1a\0\0\0\0\0\0\0\0\0\0\0\0";
        header[4..12].copy_from_slice(&[
            prg_low,
            chr_low,
            mapper_low << 4 | flags,
            mapper_low & 0xF0 | 0x08,
            self.submapper << 4 | mapper_high,
            chr_high << 4 | prg_high,
            self.prg_ram_shift,
            self.chr_ram_shift,
        ]);
        header
    }
}

/// Whether a chip on the board keeps a save of its own. The engine panics if mapper 210 is asked for one.
pub(crate) fn has_chip_memory(memory: &Memory) -> bool {
    !memory.region_ref(Src::BatteryExt).is_empty()
}

/// Copies that save to where it follows the cartridge's RAM.
pub(crate) fn mirror_chip_memory(bus: &mut Bus) {
    if has_chip_memory(&bus.memory) {
        bus.sram();
    }
}

fn load(file: &mut impl Read) -> Option<Cart> {
    Cart::from_rom_unmapped("", file, RamState::AllZeros).ok()
}
