//! One frame in progress, and the engine's own way of running an instruction in it.

use std::ops::RangeInclusive;

use contra_machine::Fault;
use tetanes_core::{bus::Bus, input::Input};

use crate::{
    address::{FIRST_PAD_PORT, SECOND_PAD_PORT},
    cheat::{self, Cheat},
    flash, instruction,
    mends::Mends,
    overclock::{self, ExtraCycles},
    revision_1,
    sprites::ExtraSprites,
    waveform::Waveform,
    zapper_light::{self, has_zapper},
};

/// The longest frame, Dendy's, has 35,464 CPU cycles. One that takes this many started from a forged state.
const MAX_CYCLES: u32 = 50_000;

/// Which lines of the picture someone will look at.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum WantedLines {
    All,
    /// A hidden frame with a Zapper: the lines around its aim, and those whose light lasts into the next frame.
    ForZapper(RangeInclusive<u16>),
    None,
}

impl WantedLines {
    pub(crate) fn of(is_shown: bool, input: &Input) -> Self {
        let zapper = &input.zapper;
        if is_shown {
            Self::All
        } else if has_zapper(input) {
            Self::ForZapper(zapper.y.saturating_sub(zapper.radius)..=zapper.y + zapper.radius)
        } else {
            Self::None
        }
    }

    pub(crate) fn contains(&self, line: u16) -> bool {
        match self {
            Self::All => true,
            Self::ForZapper(around_aim) => around_aim.contains(&line) || line >= zapper_light::FIRST_LINE,
            Self::None => false,
        }
    }
}

/// What a frame has noticed so far.
#[derive(Clone, Copy, Default)]
pub(crate) struct Noticed {
    /// A bit for each of the two pad ports whose buttons the game may have seen.
    pub(crate) ports_read: u8,
    /// The game has sent its flash chip a command, so the chip's content may have changed.
    pub(crate) used_flash: bool,
}

/// The engine while it runs a frame, and the outputs that are wanted from that frame.
pub(crate) struct Frame<'a> {
    pub(crate) bus: &'a mut Bus,
    pub(crate) mends: &'a mut Mends,
    pub(crate) extra_cycles: ExtraCycles<'a>,
    pub(crate) wanted_lines: WantedLines,
    pub(crate) sound: Option<&'a mut Waveform>,
    pub(crate) extra_sprites: Option<&'a mut ExtraSprites>,
    pub(crate) emulation_revision: u16,
    pub(crate) cheats_sharing_an_address: &'a [Cheat],
    pub(crate) noticed: Noticed,
    /// The engine's count of frames and of CPU cycles when this frame began.
    pub(crate) number: u32,
    pub(crate) first_cycle: u32,
}

impl Frame<'_> {
    /// Whether the PPU has completed the picture.
    pub(crate) fn is_over(&self) -> Result<bool, Fault> {
        if self.bus.cpu.cycle.wrapping_sub(self.first_cycle) > MAX_CYCLES {
            return Err(Fault);
        }
        Ok(self.bus.ppu.frame.count != self.number)
    }

    /// Has the engine run the next instruction, with any DMA before it and any interrupt after it.
    pub(crate) fn run_engine_instruction(&mut self) {
        // The engine finds sprite 0 hits by slightly different rules when it skips the picture.
        self.bus.ppu.skip_rendering = false;
        self.observe(|Frame { bus, mends, emulation_revision, .. }| {
            if *emulation_revision == 1 {
                revision_1::run_instruction(bus);
            } else {
                instruction::run(bus, mends);
            }
            bus.cpu.operand
        });
    }

    /// Runs the overclock's cycles, with which a frame begins. `shortcut` may run some of those that are left before the
    /// engine runs the next instruction, but not all.
    pub(crate) fn run_extra_cycles(&mut self, mut shortcut: impl FnMut(&mut Self)) {
        while self.extra_cycles.are_due(self.bus) {
            if overclock::is_interrupted(self.bus) {
                self.run_engine_instruction();
                continue;
            }
            shortcut(self);
            self.observe(|Frame { bus, mends, extra_cycles, .. }| {
                extra_cycles.run_instruction(bus, mends);
                bus.cpu.operand
            });
        }
    }

    /// Has the engine run one CPU cycle that writes `value` to `address`.
    pub(crate) fn run_engine_write(&mut self, address: u16, value: u8) {
        self.bus.ppu.skip_rendering = false;
        self.observe(|frame| {
            frame.mends.write(frame.bus, address, value);
            address
        });
    }

    /// Takes the outputs of some work by the engine. `work` returns the address that its instruction named.
    #[inline(always)]
    fn observe(&mut self, work: impl FnOnce(&mut Self) -> u16) {
        self.noticed.used_flash |= flash::is_taking_command(&self.bus.mapper);
        let (line, shifted) = (self.bus.ppu.scanline, bits_shifted(&self.bus.input));
        let address = work(self);
        self.noticed.ports_read |= ports_read(&self.bus.input, shifted, address);
        cheat::choose_for_banks(self.cheats_sharing_an_address, self.bus);
        self.record_sound();
        self.find_extra_sprites_after(line);
    }

    pub(crate) fn record_sound(&mut self) {
        if let Some(sound) = &mut self.sound {
            sound.follow_apu(&self.bus.apu);
            sound.follow_chip(self.bus, 0);
        }
    }

    /// Call this whenever the PPU, which was on `line`, may have moved on to the next.
    pub(crate) fn find_extra_sprites_after(&mut self, line: u16) {
        if let Some(extra_sprites) = &mut self.extra_sprites
            && self.bus.ppu.scanline != line
        {
            extra_sprites.find(self.bus, line);
        }
    }
}

/// How many bits each port's pad has shifted out since its last strobe.
pub(crate) fn bits_shifted(input: &Input) -> [u8; 2] {
    [input.joypads[0].index, input.joypads[1].index]
}

/// A bit for each port that an instruction naming `address` may have read. A pad that is being strobed doesn't shift.
pub(crate) fn ports_read(input: &Input, shifted_before: [u8; 2], address: u16) -> u8 {
    let was_read = |port: usize, port_address: u16| {
        let pad = &input.joypads[port];
        u8::from(pad.index > shifted_before[port] || pad.strobe && address == port_address) << port
    };
    was_read(0, FIRST_PAD_PORT) | was_read(1, SECOND_PAD_PORT)
}
