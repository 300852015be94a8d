//! Converts between the CPU's cycles and the master clock, which the CPU and the PPU both divide.

use tetanes_core::{bus::Bus, common::NesRegion};

/// A number of CPU cycles.
pub(super) type Cycles = u32;
/// Ticks of the master clock. The engine counts from about zero again at each NMI and each frame.
pub(super) type Time = u32;

/// More than the cycles of any frame.
const NOTED_CYCLES: usize = 1 << 16;
type CycleSet = [u64; NOTED_CYCLES / 64];

/// In each CPU cycle the engine runs the PPU's dots that are due, clocks the mapper, makes the read or write, and runs
/// the cycle's remaining dots. A write comes two ticks later in its cycle than a read.
pub(super) struct CpuClock {
    ticks_a_cycle: Time,
    ticks_before_read: Time,
    ticks_before_write: Time,
    /// A bit for each cycle of this frame that was a write, indexed by the engine's count of cycles before it. It is kept
    /// only for mappers that time the PPU's fetches, and not on NTSC, where no dot falls on those two ticks.
    writes: Option<Box<CycleSet>>,
}

impl CpuClock {
    /// `times_fetches` says whether the mapper notices when the PPU fetches.
    pub(super) fn new(bus: &Bus, times_fetches: bool) -> Self {
        let first_half = Time::from(bus.cpu.start_cycles);
        Self {
            ticks_a_cycle: first_half + Time::from(bus.cpu.end_cycles),
            ticks_before_read: first_half - 1,
            ticks_before_write: first_half + 1,
            writes: (times_fetches && bus.region != NesRegion::Ntsc).then(|| Box::new([0; _])),
        }
    }

    pub(super) fn begin_frame(&mut self) {
        if let Some(writes) = &mut self.writes {
            writes.fill(0);
        }
    }

    pub(super) fn is_noting_writes(&self) -> bool {
        self.writes.is_some()
    }

    /// `cycle` is the engine's count of cycles just before the write.
    #[inline(always)]
    pub(super) fn note_write(&mut self, cycle: u32) {
        if let Some(writes) = &mut self.writes {
            writes[cycle as usize % NOTED_CYCLES / 64] |= 1 << (cycle % 64);
        }
    }

    /// How far into that cycle the engine clocks the mapper and makes the read or write.
    pub(super) fn ticks_before_access(&self, cycle: u32) -> Time {
        let is_write = |writes: &CycleSet| writes[cycle as usize % NOTED_CYCLES / 64] >> (cycle % 64) & 1 == 1;
        if self.writes.as_deref().is_some_and(is_write) { self.ticks_before_write } else { self.ticks_before_read }
    }

    /// The whole cycles that fit between now and `time`.
    pub(super) fn cycles_until(&self, time: Time, bus: &Bus) -> Cycles {
        time.saturating_sub(bus.cpu.master_clock) / self.ticks_a_cycle
    }

    /// When a read is made, in the cycle that starts that many cycles from now.
    pub(super) fn time_of_read(&self, cycles_from_now: Cycles, bus: &Bus) -> Time {
        bus.cpu.master_clock + cycles_from_now * self.ticks_a_cycle + self.ticks_before_read
    }

    /// How often the engine has clocked the mapper since the point at which it would have run the dot at `time`.
    pub(super) fn mapper_clocks_since(&self, time: Time, bus: &Bus) -> Cycles {
        let ticks_ago = bus.cpu.master_clock - time;
        let cycles_ago = ticks_ago.div_ceil(self.ticks_a_cycle);
        let ticks_into_cycle = cycles_ago * self.ticks_a_cycle - ticks_ago;
        let came_after_access = ticks_into_cycle >= self.ticks_before_access(bus.cpu.cycle.wrapping_sub(cycles_ago));
        cycles_ago - Cycles::from(came_after_access)
    }

    /// Moves the CPU's own counters on.
    pub(super) fn advance(&self, bus: &mut Bus, cycles: Cycles) {
        bus.cpu.cycle = bus.cpu.cycle.wrapping_add(cycles);
        bus.cpu.master_clock += cycles * self.ticks_a_cycle;
    }

    /// The engine times a DMA cycle as two first halves, which on Dendy is a tick short of an ordinary cycle.
    pub(super) fn ticks_a_dma_cycle(&self) -> Time {
        self.ticks_before_read + self.ticks_before_write
    }
}
