//! Sets the engine up for a board.

use std::io::Read;

use tetanes_core::{
    bus::Bus,
    cart::{Cart, GameInfo},
    common::ResetKind,
    mapper::{Bnrom, Mapper, Nina001},
    memory::{Memory, RamState, Src},
};

use crate::{
    board::{Board, CHR_BANK, PRG_BANK},
    flash, mends,
};

const TRAINER_OFFSET: usize = 0x1000;

impl Board {
    /// A console that has just been switched on with this ROM, unless the engine lacks the mapper.
    pub(crate) fn power_on(&self, prg: &[u8], chr: &[u8], trainer: &[u8]) -> Option<Bus> {
        // The engine sizes its memory by its game database, which it can't consult about a blank ROM.
        let blank = |board: Self| load(&mut board.header(prg.len(), chr.len()).chain(std::io::repeat(0)));
        let mut cart = blank(*self)?;
        // The engine fits Bandai's boards with their EEPROMs only if the header gives these sizes of RAM.
        let eeprom_shift = match self.engine_mapper() {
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
        // The engine tells mapper 34's two boards apart by the size of their CHR alone.
        let mapper = match (self.mapper, self.submapper) {
            (34, 1) => Nina001::load(&mut cart),
            (34, 2) => Bnrom::load(&mut cart),
            _ => Mapper::from_cart(&mut cart),
        };
        *cart.mapper_mut() = mapper.ok()?;
        mends::fit_chips(*self, cart.mapper_mut());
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

    /// What the engine's game database says about this ROM. The engine unpacks all of it each time, which takes a millisecond.
    pub(crate) fn look_up(&self, prg: &[u8], chr: &[u8]) -> Option<GameInfo> {
        load(&mut self.header(prg.len(), chr.len()).chain(prg).chain(chr))?.game_info().cloned()
    }

    /// A clean NES 2.0 header.
    fn header(&self, prg_len: usize, chr_len: usize) -> [u8; 16] {
        let [prg_low, prg_high] = ((prg_len / PRG_BANK) as u16).to_le_bytes();
        let [chr_low, chr_high] = ((chr_len / CHR_BANK) as u16).to_le_bytes();
        let [mapper_low, mapper_high] = self.engine_mapper().to_le_bytes();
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
