//! Everything in the engine that a frame can change, copied field by field.
//!
//! The engine's own states are lossy, and hold sizes and clock rates that hang it when they are wrong. This copy has
//! no ROM, picture, held buttons or sound filter, and nothing that follows from the region. Its field order is the
//! state file's engine section.

use std::mem::take;

use serde::{Deserialize, Serialize};
use tetanes_core::{
    apu::{Apu, dmc::Dmc, frame_counter::FrameCounter, noise::Noise, pulse::Pulse, triangle::Triangle},
    bus::Bus,
    cpu::Cpu,
    mapper::Mapper,
    memory::ConstArray,
    ppu::{PaletteRam, Ppu, scroll::Scroll, sprite::Sprite},
};

use crate::{
    constants::{HEIGHT, WIDTH},
    zapper_light::ZapperLight,
};

/// Declares a struct that holds the named fields of an engine part, with copies in both directions.
macro_rules! fields_of {
    ($part:ty => $name:ident { $($field:ident: $type:ty),* $(,)? }) => {
        #[derive(Clone, Serialize, Deserialize)]
        struct $name { $($field: $type),* }

        impl $name {
            fn of(part: &$part) -> Self {
                Self { $($field: Clone::clone(&part.$field)),* }
            }

            fn restore(&self, part: &mut $part) {
                $(part.$field.clone_from(&self.$field);)*
            }
        }
    };
}

fields_of!(Ppu => PpuFields {
    master_clock: u32, cycle: u16, scanline: u16,
    is_visible_scanline: bool, is_prerender_scanline: bool, is_render_scanline: bool, is_pal_spr_eval_scanline: bool,
    ctrl_bg_select: u16, ctrl_spr_select: u16, ctrl_spr_height: u16, ctrl_vram_increment: bool,
    ctrl_master_slave: u8, ctrl_nmi_enabled: bool,
    mask_bits: tetanes_core::ppu::mask::Bits, mask_emphasis: u16, mask_grayscale: u8,
    mask_rendering_enabled: bool, mask_prev_rendering_enabled: bool, mask_pending_rendering_update: bool,
    status_spr_zero_hit: bool, status_spr_overflow: bool, status_in_vblank: bool,
    nmi_pending: bool, prevent_vbl: bool, reset_signal: bool, open_bus: u8, vram_buffer: u8, scroll: Scroll,
    tile_shift_lo: u16, tile_shift_hi: u16, tile_addr: u16, tile_lo: u8, tile_hi: u8,
    curr_palette: u8, prev_palette: u8, next_palette: u8, palette: PaletteRam, color_bits_applied: usize,
    spr_in_range: bool, spr_zero_in_range: bool, spr_zero_visible: bool, spr_count: u8, overflow_count: u8,
    oamaddr: u8, oamaddr_lo: u8, oamaddr_hi: u8, secondary_oamaddr: u8, oam_fetch: u8, oam_eval_done: bool,
    sprites: [Sprite; 8], spr_cover: ConstArray<u8, 256>,
    secondary_oamdata: ConstArray<u8, 32>, oamdata: ConstArray<u8, 256>,
});

// Its block clocks are all zero between frames.
fields_of!(Apu => ApuFields {
    cpu_cycle: u32, should_clock: bool, frame_counter: FrameCounter,
    pulse1: Pulse, pulse2: Pulse, triangle: Triangle, noise: Noise, dmc: Dmc,
});

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Registers {
    cpu: Cpu,
    open_bus: u8,
    frame: u32,
    ppu: PpuFields,
    apu: ApuFields,
    /// Each pad's next bit and strobe, then those of the Four Score's two signatures.
    pad_shifters: [(u8, bool); 6],
    mapper: Mapper,
}

#[derive(Clone)]
pub(crate) struct EngineState {
    pub(crate) registers: Registers,
    pub(crate) ram: [u8; 0x800],
    /// Work RAM, EEPROM, CHR RAM, nametables and expansion RAM, in that order.
    pub(crate) cartridge_ram: Vec<u8>,
    /// It is not hashed, since it follows from the state before. A difference that a game sees shows in its RAM.
    pub(crate) zapper_light: Option<ZapperLight>,
    /// The Namco 163's eight channel levels and their mix. They follow from a phase that the engine keeps out of its
    /// states, so no file could reproduce them. They are not hashed, and are kept only so that a rollback doesn't click.
    pub(crate) namco_levels: ([f32; 8], f32),
}

impl EngineState {
    pub(crate) fn of(bus: &Bus) -> Self {
        let registers = Registers {
            cpu: bus.cpu.clone(),
            open_bus: 0,
            frame: 0,
            ppu: PpuFields::of(&bus.ppu),
            apu: ApuFields::of(&bus.apu),
            pad_shifters: Default::default(),
            mapper: Mapper::none(),
        };
        let mut machine = Self {
            registers,
            ram: [0; 0x800],
            cartridge_ram: Vec::new(),
            zapper_light: None,
            namco_levels: Default::default(),
        };
        machine.capture(bus);
        machine
    }

    pub(crate) fn capture(&mut self, bus: &Bus) {
        let registers = &mut self.registers;
        registers.cpu.clone_from(&bus.cpu);
        registers.open_bus = bus.open_bus;
        registers.frame = bus.ppu.frame.count;
        registers.ppu = PpuFields::of(&bus.ppu);
        registers.apu = ApuFields::of(&bus.apu);
        for (shifter, pad) in
            registers.pad_shifters.iter_mut().zip(bus.input.joypads.iter().chain(&bus.input.signatures))
        {
            *shifter = (pad.index, pad.strobe);
        }
        copy_mapper(&mut registers.mapper, &bus.mapper);
        if let Mapper::Namco163(namco) = &mut registers.mapper {
            self.namco_levels = (take(&mut namco.audio.channel_out), take(&mut namco.audio.out));
        }
        self.ram = **bus.wram;
        self.cartridge_ram.clear();
        self.cartridge_ram.extend_from_slice(bus.memory.ram());
        self.zapper_light = ZapperLight::of(bus);
    }

    /// `bus` must have been built for the board that this was captured on. Its banks must be rebuilt afterwards.
    pub(crate) fn restore(&self, bus: &mut Bus) {
        let registers = &self.registers;
        bus.cpu.clone_from(&registers.cpu);
        bus.open_bus = registers.open_bus;
        bus.ppu.frame.count = registers.frame;
        registers.ppu.restore(&mut bus.ppu);
        bus.ppu.update_draw_thresholds();
        registers.apu.restore(&mut bus.apu);
        bus.apu.master_clock = 0;
        bus.apu.clock = 0;
        bus.apu.mix_clock = 0;
        for (pad, shifter) in bus.input.joypads.iter_mut().chain(&mut bus.input.signatures).zip(registers.pad_shifters)
        {
            (pad.index, pad.strobe) = shifter;
        }
        copy_mapper(&mut bus.mapper, &registers.mapper);
        if let Mapper::Namco163(namco) = &mut bus.mapper {
            (namco.audio.channel_out, namco.audio.out) = self.namco_levels;
        }
        **bus.wram = self.ram;
        bus.memory.ram_mut().copy_from_slice(&self.cartridge_ram);
        ZapperLight::restore(self.zapper_light.as_ref(), bus);
    }

    pub(crate) fn mapper_mut(&mut self) -> &mut Mapper {
        &mut self.registers.mapper
    }

    /// Names the first part that `bus`, a sound console on the same board, could never have reached.
    pub(crate) fn impossible_part(&self, bus: &Bus) -> Option<&'static str> {
        let Registers { cpu, ppu, apu, mapper, .. } = &self.registers;
        let mut counter = apu.frame_counter.clone();
        counter.set_region(bus.region);
        let timers = [&apu.pulse1.timer, &apu.pulse2.timer, &apu.triangle.timer, &apu.noise.timer, &apu.dmc.timer];
        let checks = [
            ("cartridge RAM", self.cartridge_ram.len() == bus.memory.ram().len()),
            ("mapper", std::mem::discriminant(mapper) == std::mem::discriminant(&bus.mapper)),
            ("CPU clock", (cpu.start_cycles, cpu.end_cycles) == (bus.cpu.start_cycles, bus.cpu.end_cycles)),
            ("CPU clock", cpu.master_clock < 256 && ppu.master_clock < 256),
            ("picture position", ppu.scanline <= bus.ppu.prerender_scanline && ppu.cycle <= 340),
            ("picture position", ppu.is_visible_scanline == (usize::from(ppu.scanline) < HEIGHT)),
            ("picture position", ppu.color_bits_applied <= WIDTH * HEIGHT && ppu.scroll.fine_x < 8),
            ("colour mask", ppu.mask_emphasis & !0x1C0 == 0 && ppu.mask_grayscale < 0x40),
            ("sprites", ppu.spr_count <= 8 && ppu.oamaddr_lo < 4 && ppu.oamaddr_hi < 64),
            ("sprites", matches!(ppu.ctrl_spr_height, 8 | 16) && ppu.secondary_oamaddr <= 0x20),
            ("sound clock", counter.step < 6 && counter.step_cycles == apu.frame_counter.step_cycles),
            ("sound clock", counter.region == bus.region && counter.cycle < 1 << 16),
            ("sound clock", timers.iter().all(|timer| timer.cycle == 0)),
            ("sound channels", [&apu.pulse1, &apu.pulse2].iter().all(|pulse| pulse.duty < 4 && pulse.duty_cycle < 8)),
            // A faster sample clock would keep the CPU halted for DMA for ever.
            ("sound channels", apu.triangle.sequence < 32 && apu.dmc.timer.period >= 49),
        ];
        checks.into_iter().find(|(_, possible)| !possible).map(|(part, _)| part)
    }
}

/// Reuses a boxed board's allocation, which the derived `clone_from` would not.
fn copy_mapper(to: &mut Mapper, from: &Mapper) {
    match (to, from) {
        (Mapper::Exrom(to), Mapper::Exrom(from)) => to.clone_from(from),
        (Mapper::BandaiFCG(to), Mapper::BandaiFCG(from)) => to.clone_from(from),
        (Mapper::Namco163(to), Mapper::Namco163(from)) => to.clone_from(from),
        (Mapper::Vrc6(to), Mapper::Vrc6(from)) => to.clone_from(from),
        (Mapper::SunsoftFme7(to), Mapper::SunsoftFme7(from)) => to.clone_from(from),
        (Mapper::TaitoX1005(to), Mapper::TaitoX1005(from)) => to.clone_from(from),
        (Mapper::Vrc7(to), Mapper::Vrc7(from)) => to.clone_from(from),
        (to, from) => to.clone_from(from),
    }
}
