//! The fast path: runs a frame to exactly the state that the engine alone would reach, in a fraction of the time.
//!
//! The *engine* is tetanes-core.
//!
//! It clocks the PPU, the APU and the mapper on every CPU cycle. A game notices them only when it touches one of
//! their registers or when one interrupts it, and both are rare. So the CPU runs ahead, and the others catch up in large
//! steps just before they could be noticed. All state stays in the engine's `Bus`.
//!
//! Each instruction takes the cheapest of three tiers that is exact for it:
//!
//! 1. Our interpreter, in [`cpu`], runs official instructions on memory and the pads.
//! 2. The engine runs it with the PPU *parked*: left behind, and hidden from the engine.
//! 3. The engine runs it with the PPU *caught up*, which is how the engine runs alone.
//!
//! A *deadline* is a time until which a chip can't interrupt the CPU, stall it or end the frame. It may be too early,
//! which costs only speed, and is never too late. `docs/fast-path.md` has the overview, and [`crate::oracle`] checks it all.

mod apu;
mod board;
mod clock;
mod cpu;
mod oam_dma;
mod parking;
mod ppu;

use contra_machine::Fault;
use tetanes_core::{
    bus::Bus,
    cpu::{IrqFlags, Status},
};

use self::{
    board::{BoardTraits, Watch},
    clock::{CpuClock, Cycles, Time},
    cpu::{RegisterWrite, SteadyStatus, Stop},
    ppu::{LaggingPpu, StatusForecast},
};
use crate::{
    address::{self, PPU_REGISTERS},
    constants::FAR_FUTURE,
    flash,
    frame::Frame,
};

/// The most that the engine runs in one go, OAM DMA apart: an instruction of 8 cycles, an interrupt of 7, and two
/// fetches of a DMC sample, of 4 each.
const LONGEST_ENGINE_STEP: Cycles = 24;

/// What the fast path knows about one console. None of it is state: it only saves work.
pub(crate) struct FastPath {
    board: BoardTraits,
    clock: CpuClock,
    ppu: LaggingPpu,
}

impl FastPath {
    pub(crate) fn new(bus: &Bus) -> Self {
        let board = BoardTraits::of(&bus.mapper);
        let times_fetches = matches!(board.watch, Watch::A12 | Watch::FetchesAndTheirTiming);
        Self { board, clock: CpuClock::new(bus, times_fetches), ppu: LaggingPpu::new() }
    }

    /// Runs until the picture is complete. The last instruction takes tier 3, so every chip ends level with the CPU.
    pub(crate) fn run_frame(&mut self, frame: &mut Frame<'_>) -> Result<(), Fault> {
        frame.run_extra_cycles(|frame| self.interpret_extra_cycles(frame));
        self.clock.begin_frame();
        self.ppu.begin_frame(frame.bus, self.board.watch);
        let ppu_deadline = self.ppu.deadline(frame.bus);
        let mut scheduler = Scheduler { fast: self, frame, ppu_deadline, forecast: None };
        while !scheduler.frame.is_over()? {
            scheduler.step();
        }
        Ok(())
    }

    /// No other chip runs in the overclock's cycles, so there is no deadline, and nothing to catch up afterwards.
    fn interpret_extra_cycles(&mut self, frame: &mut Frame<'_>) {
        let (board, left) = (self.board_now(frame), frame.extra_cycles.left);
        if left <= cpu::LONGEST_INSTRUCTION || flash::is_showing_model(&frame.bus.mapper) {
            return;
        }
        let value = frame.bus.ppu.peek_status();
        let cycles = if ppu::status_read_clears_something(&frame.bus.ppu) { 0 } else { left };
        let run = cpu::run(frame.bus, board, &mut self.clock, left, SteadyStatus { value, cycles });
        if run.last_status_read.is_some() {
            frame.bus.ppu.open_bus |= value;
        }
        frame.noticed.ports_read |= run.ports_read;
        frame.extra_cycles.left -= run.cycles;
    }

    /// With the banks as they are mapped at this moment.
    fn board_now(&self, frame: &Frame<'_>) -> BoardTraits {
        self.board.with_memory_from(frame.mends.first_plain_address())
    }
}

/// Chooses the tier for each stretch of a frame.
struct Scheduler<'a, 'b> {
    fast: &'a mut FastPath,
    frame: &'a mut Frame<'b>,
    /// The PPU's deadline. It is worked out again whenever the CPU does something that the PPU notices.
    ppu_deadline: Time,
    /// What the PPU's status will read as. It is dropped whenever the CPU does something that the PPU notices.
    forecast: Option<StatusForecast>,
}

impl Scheduler<'_, '_> {
    /// Runs at least one CPU cycle.
    fn step(&mut self) {
        if self.cycles_to_ppu_deadline() <= LONGEST_ENGINE_STEP {
            // A PPU that is closer to the CPU can often promise more.
            self.fast.ppu.catch_up_roughly(self.frame, &self.fast.clock);
            self.ppu_deadline = self.fast.ppu.deadline(self.frame.bus);
        }
        let free_cycles = self.free_cycles();
        // Interrupts and DMAs that are on their way. The flag left out only remembers the level of the NMI line.
        let signals = self.frame.bus.cpu.irq_flags - IrqFlags::PREV_NMI_PENDING;
        if signals.is_empty() && free_cycles > cpu::LONGEST_INSTRUCTION {
            self.interpret(free_cycles);
        } else if signals.bits() != IrqFlags::DMA_HALT.bits() || !self.try_oam_dma(free_cycles) {
            self.run_engine_instruction();
        }
    }

    fn cycles_to_ppu_deadline(&self) -> Cycles {
        self.fast.clock.cycles_until(self.ppu_deadline, self.frame.bus)
    }

    /// The CPU cycles before the earliest deadline of any chip.
    fn free_cycles(&self) -> Cycles {
        let bus = &*self.frame.bus;
        let is_nmi_arriving = bus.ppu.nmi_pending && !bus.cpu.irq_flags.contains(IrqFlags::PREV_NMI_PENDING);
        if is_nmi_arriving || flash::is_showing_model(&bus.mapper) {
            return 0;
        }
        let cycles = self.cycles_to_ppu_deadline().min(apu::cycles_before_dma(&bus.apu));
        // The interpreter never clears the I flag, so while that is set, IRQs can come and wait.
        if bus.cpu.status.contains(Status::I) {
            return cycles;
        }
        cycles.min(apu::cycles_before_irq(&bus.apu)).min(board::cycles_before_irq(&bus.mapper))
    }

    /// Tier 1, and then whatever it stopped for.
    fn interpret(&mut self, free_cycles: Cycles) {
        let board = self.fast.board_now(self.frame);
        let FastPath { clock, ppu, .. } = &mut *self.fast;
        let bus = &mut *self.frame.bus;
        let status = self
            .forecast
            .map(|forecast| SteadyStatus { value: forecast.status, cycles: clock.cycles_until(forecast.until, bus) });
        let run = cpu::run(bus, board, clock, free_cycles, status.unwrap_or_default());
        if let (Some(cycle), Some(forecast)) = (run.last_status_read, self.forecast) {
            ppu.note_status_read(clock.time_of_read(cycle, bus), forecast.status);
        }
        self.frame.noticed.ports_read |= run.ports_read;
        match run.stop {
            Stop::OutOfCycles => self.pass_cycles(run.cycles),
            // Extra sprites are looked for between instructions, so for them the engine must run this one whole.
            Stop::RegisterWrite(write) if self.frame.extra_sprites.is_none() => {
                self.pass_cycles(run.cycles + Cycles::from(write.cycles_before));
                self.write_register(write);
            }
            Stop::RegisterWrite(_) | Stop::ForEngine => {
                self.pass_cycles(run.cycles);
                self.run_engine_instruction();
            }
        }
    }

    /// Tells the engine of cycles that the CPU has run without it. Only the PPU is left behind.
    fn pass_cycles(&mut self, cycles: Cycles) {
        if self.fast.board.watch == Watch::FetchesAndTheirTiming {
            ppu::run_with_mapper(self.frame, &self.fast.clock, cycles);
        } else {
            board::advance(self.frame, cycles);
            self.fast.clock.advance(self.frame.bus, cycles);
        }
        apu::advance(self.frame, cycles);
    }

    /// Has the engine run the last cycle of a store instruction. An interrupt that the write causes is too late for this
    /// instruction, so the engine would take none after it either.
    fn write_register(&mut self, RegisterWrite { address, value, next_pc, .. }: RegisterWrite) {
        let bus = &mut *self.frame.bus;
        bus.cpu.pc = next_pc;
        self.fast.clock.note_write(bus.cpu.cycle);
        let write = |frame: &mut Frame<'_>| frame.run_engine_write(address, value);
        let value_written = self.frame.mends.value_written(bus, address, value);
        if PPU_REGISTERS.contains(&address) || board::ppu_notices_write(bus, address, value_written) {
            self.with_ppu_caught_up(write);
        } else {
            self.with_ppu_parked(write);
        }
    }

    /// Tier 2 or 3.
    fn run_engine_instruction(&mut self) {
        // Where the clock must know which cycles were writes, parking is not exact, since the engine doesn't report its own.
        let may_park = !self.fast.clock.is_noting_writes() && self.cycles_to_ppu_deadline() > LONGEST_ENGINE_STEP;
        if may_park && parking::ppu_ignores_next_instruction(self.frame.bus, self.fast.board_now(self.frame)) {
            return self.with_ppu_parked(|frame| frame.run_engine_instruction());
        }
        self.with_ppu_caught_up(|frame| frame.run_engine_instruction());
        // A game that reads the status once is likely to go on until it changes.
        if address::is_ppu_status(self.frame.bus.cpu.operand) {
            self.forecast = self.fast.ppu.forecast_status(self.frame.bus);
        }
    }

    fn with_ppu_parked(&mut self, work: impl FnOnce(&mut Frame<'_>)) {
        if self.fast.board.watch == Watch::FetchesAndTheirTiming {
            return self.with_ppu_caught_up(work);
        }
        apu::catch_up_if_far_behind(self.frame);
        let ppu_time = std::mem::replace(&mut self.frame.bus.ppu.master_clock, FAR_FUTURE);
        work(self.frame);
        self.frame.bus.ppu.master_clock = ppu_time;
    }

    fn with_ppu_caught_up(&mut self, work: impl FnOnce(&mut Frame<'_>)) {
        apu::catch_up_if_far_behind(self.frame);
        self.fast.ppu.catch_up(self.frame, &self.fast.clock);
        work(self.frame);
        self.forecast = None;
        self.ppu_deadline = self.fast.ppu.deadline(self.frame.bus);
    }

    /// Runs the OAM DMA that is due as one copy, if that is exact.
    fn try_oam_dma(&mut self, free_cycles: Cycles) -> bool {
        if free_cycles <= oam_dma::MAX_CYCLES || self.fast.board.watch == Watch::FetchesAndTheirTiming {
            return false;
        }
        self.fast.ppu.catch_up(self.frame, &self.fast.clock);
        let board = self.fast.board_now(self.frame);
        let Some(cycles) = oam_dma::copy_at_once(self.frame.bus, board, &self.fast.clock) else {
            return false;
        };
        board::advance(self.frame, cycles);
        apu::advance(self.frame, cycles);
        // Dendy's DMA cycles are shorter than its others, so the PPU must not be left behind across them.
        self.with_ppu_caught_up(|_| {});
        true
    }
}
