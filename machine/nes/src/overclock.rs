//! Gives the CPU more cycles in each frame, so that a game that would slow down keeps up.
//!
//! They come on the line between the picture and the vertical blank, where a game that lags is still at work on the last
//! frame. Every other chip stands still for them. So the picture, the sound's pitch and the mappers' counters keep their
//! timing, and so does all that a game times from its NMI.
//!
//! A cycle in which the CPU needs another chip to run is an ordinary one, and uses up some of that line. The extra cycles
//! end early if the line does.

use tetanes_core::{
    apu::Apu,
    bus::Bus,
    common::NesRegion,
    cpu::{IrqFlags, Status, instr::Instr},
    mapper::{Mapper, MapperOps},
};

use crate::{
    address::{self, CARTRIDGE_START, FIRST_PAD_PORT, PPU_REGISTERS, SECOND_PAD_PORT},
    constants::FAR_FUTURE,
    instruction::Instruction,
    mends::Mends,
};

/// The most frames' worth of cycles that can be added to a frame.
pub const MAX_OVERCLOCK: u8 = 3;
const DOTS_A_LINE: u32 = 341;

/// The extra cycles that are left in a frame.
pub(crate) struct ExtraCycles<'a> {
    pub(crate) left: u32,
    stand_in: &'a mut StandInApu,
}

/// The engine clocks its APU on every cycle, so this one takes the place of the real one. It never interrupts or makes a
/// sound, so none of it is state.
pub(crate) struct StandInApu(Box<Apu>);

impl StandInApu {
    pub(crate) fn new() -> Self {
        let mut apu = Box::new(Apu::new(NesRegion::Ntsc));
        apu.skip_mixing = true;
        apu.frame_counter.inhibit_irq = true;
        Self(apu)
    }
}

impl<'a> ExtraCycles<'a> {
    /// That many frames' worth.
    pub(crate) fn new(frames: u8, bus: &Bus, stand_in: &'a mut StandInApu) -> Self {
        let ticks = u32::from(bus.ppu.prerender_scanline + 1) * DOTS_A_LINE * u32::from(bus.ppu.clock_divider);
        Self { left: u32::from(frames) * ticks / u32::from(bus.cpu.start_cycles + bus.cpu.end_cycles), stand_in }
    }

    /// Every frame starts on that line, except the first after a reset.
    pub(crate) fn are_due(&self, bus: &Bus) -> bool {
        self.left > 0 && bus.ppu.scanline + 1 == bus.ppu.vblank_scanline
    }

    /// Runs an instruction. No interrupt or DMA may be [on its way](is_interrupted).
    pub(crate) fn run_instruction(&mut self, bus: &mut Bus, mends: &mut Mends) {
        let standstill = Standstill::begin(bus, self.stand_in);
        let instruction = Instruction::begin(bus, mends);
        let cycles;
        if needs_other_chips(&instruction, bus) {
            cycles = standstill.end(bus);
            instruction.finish(bus, mends);
        } else {
            instruction.finish(bus, mends);
            cycles = standstill.end(bus);
        }
        self.left = self.left.saturating_sub(cycles);
    }
}

/// Whether an interrupt or a DMA is on its way, so that the next instruction must be an ordinary one.
pub(crate) fn is_interrupted(bus: &Bus) -> bool {
    let flags = bus.cpu.irq_flags;
    let has_nmi_line_changed = bus.ppu.nmi_pending != flags.contains(IrqFlags::PREV_NMI_PENDING);
    let has_irq = (bus.apu.irq_pending() || bus.mapper.irq_pending()) && !bus.cpu.status.contains(Status::I);
    has_nmi_line_changed || has_irq || !(flags - IrqFlags::PREV_NMI_PENDING).is_empty()
}

fn needs_other_chips(instruction: &Instruction, bus: &Bus) -> bool {
    use Instr::{ADC, AND, BIT, CMP, CPX, CPY, EOR, LDA, LDX, LDY, ORA, SBC};
    match instruction.address(&bus.cpu) {
        None => instruction.writes_anywhere(&bus.cpu),
        Some(FIRST_PAD_PORT) => false,
        Some(SECOND_PAD_PORT) => {
            !matches!(instruction.kind(), ADC | AND | BIT | CMP | CPX | CPY | EOR | LDA | LDX | LDY | ORA | SBC)
        }
        Some(address) => (PPU_REGISTERS.start..CARTRIDGE_START).contains(&address) && !address::is_ppu_status(address),
    }
}

/// What is put back when the other chips go on.
struct Standstill<'a> {
    stand_in: &'a mut StandInApu,
    cpu_cycle: u32,
    cpu_time: u32,
    ppu_time: u32,
    mapper_ops: MapperOps,
    trigger_cycles: f32,
}

impl<'a> Standstill<'a> {
    fn begin(bus: &mut Bus, stand_in: &'a mut StandInApu) -> Self {
        // The MMC1 ignores a write on the cycle after another, and would never see that cycle pass.
        match &mut bus.mapper {
            Mapper::Sxrom(board) => board.mmc1.write_just_occurred = 0,
            Mapper::NesEvent(board) => board.mmc1.write_just_occurred = 0,
            _ => {}
        }
        std::mem::swap(&mut bus.apu, &mut stand_in.0);
        let mapper_ops = bus.mapper_ops;
        bus.mapper_ops -= MapperOps::CLOCKED | MapperOps::IRQ | MapperOps::AUDIO | MapperOps::DMA;
        Self {
            stand_in,
            cpu_cycle: bus.cpu.cycle,
            cpu_time: bus.cpu.master_clock,
            ppu_time: std::mem::replace(&mut bus.ppu.master_clock, FAR_FUTURE),
            mapper_ops,
            trigger_cycles: bus.input.zapper.triggered,
        }
    }

    /// Returns the cycles that the CPU has run meanwhile.
    fn end(self, bus: &mut Bus) -> u32 {
        std::mem::swap(&mut bus.apu, &mut self.stand_in.0);
        bus.cpu.master_clock = self.cpu_time;
        bus.ppu.master_clock = self.ppu_time;
        bus.mapper_ops = self.mapper_ops;
        bus.input.zapper.triggered = self.trigger_cycles;
        std::mem::replace(&mut bus.cpu.cycle, self.cpu_cycle).wrapping_sub(self.cpu_cycle)
    }
}
