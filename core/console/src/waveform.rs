//! Records a frame's sound as steps in level.
//!
//! The engine's mixer has no channel volumes and keeps its filters in the emulated state, so it stays off. The engine
//! clocks its channels lazily; each time it catches up, copies of them are played over the same stretch.

use tetanes_core::{
    apu::{Apu, dmc::Dmc, noise::Noise, pulse::Pulse, triangle::Triangle},
    bus::Bus,
    mapper::MapperOps,
};

/// Gains from 0 to 1: pulse 1, pulse 2, triangle, noise, samples, and the cartridge's own chip.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Volumes(pub [f32; 6]);

impl Default for Volumes {
    fn default() -> Self {
        Self([1.0; 6])
    }
}

pub(crate) struct Waveform {
    /// The level at the frame's first cycle.
    pub(crate) first_level: f32,
    /// Each change in level, with its cycle in the frame.
    pub(crate) steps: Vec<(u32, f32)>,
    /// How far the channels have been played; in the end, the frame's length.
    pub(crate) cycles: u32,
    first_cpu_cycle: u32,
    channels: Channels,
    volumes: Volumes,
    channel_level: f32,
    chip_level: f32,
}

impl Waveform {
    pub(crate) fn new(apu: &Apu) -> Self {
        Self {
            first_level: 0.0,
            steps: Vec::new(),
            cycles: 0,
            first_cpu_cycle: 0,
            channels: Channels::at(apu, 0),
            volumes: Volumes::default(),
            channel_level: 0.0,
            chip_level: 0.0,
        }
    }

    pub(crate) fn begin(&mut self, bus: &Bus, volumes: Volumes) {
        self.steps.clear();
        // Enough for the fastest noise and a chip that changes at every instruction.
        self.steps.reserve(1 << 15);
        (self.cycles, self.first_cpu_cycle, self.volumes) = (0, bus.apu.cpu_cycle, volumes);
        self.channels = Channels::at(&bus.apu, 0);
        self.channel_level = self.channels.level(volumes);
        self.chip_level = bus.mapper.output() * volumes.0[5];
        self.first_level = self.channel_level + self.chip_level;
    }

    #[inline]
    pub(crate) fn follow(&mut self, bus: &Bus) {
        let now = bus.apu.cpu_cycle.wrapping_sub(self.first_cpu_cycle);
        let caught_up_to = now.saturating_sub(bus.apu.master_clock - bus.apu.clock);
        if caught_up_to > self.cycles {
            self.play_to(caught_up_to, &bus.apu);
        }
        if bus.mapper_ops.intersects(MapperOps::AUDIO) {
            let level = bus.mapper.output() * self.volumes.0[5];
            step(&mut self.steps, now, &mut self.chip_level, level);
        }
    }

    fn play_to(&mut self, end: u32, apu: &Apu) {
        loop {
            let next = self.channels.next_change();
            if next >= end {
                break;
            }
            self.channels.clock_to(next);
            step(&mut self.steps, next, &mut self.channel_level, self.channels.level(self.volumes));
        }
        (self.cycles, self.channels) = (end, Channels::at(apu, end));
        step(&mut self.steps, end, &mut self.channel_level, self.channels.level(self.volumes));
    }
}

fn step(steps: &mut Vec<(u32, f32)>, cycle: u32, level: &mut f32, new_level: f32) {
    if new_level != *level {
        steps.push((cycle, new_level - *level));
        *level = new_level;
    }
}

struct Channels(Pulse, Pulse, Triangle, Noise, Dmc);

impl Channels {
    fn at(apu: &Apu, cycle: u32) -> Self {
        let mut copy =
            Self(apu.pulse1.clone(), apu.pulse2.clone(), apu.triangle.clone(), apu.noise.clone(), apu.dmc.clone());
        for timer in [&mut copy.0.timer, &mut copy.1.timer, &mut copy.2.timer, &mut copy.3.timer, &mut copy.4.timer] {
            timer.cycle = cycle;
        }
        copy
    }

    fn next_change(&self) -> u32 {
        let tones = self.0.next_change().min(self.1.next_change()).min(self.2.next_change());
        tones.min(self.3.next_change()).min(self.4.next_change())
    }

    fn clock_to(&mut self, cycle: u32) {
        self.0.clock_to(cycle);
        self.1.clock_to(cycle);
        self.2.clock_to(cycle);
        self.3.clock_to(cycle);
        self.4.clock_to(cycle);
    }

    /// The console's two resistor networks, which don't add linearly.
    fn level(&self, Volumes(gain): Volumes) -> f32 {
        let pulses = self.0.output() * gain[0] + self.1.output() * gain[1];
        let others = 3.0 * self.2.output() * gain[2] + 2.0 * self.3.output() * gain[3] + self.4.output() * gain[4];
        95.52 * pulses / (8128.0 + 100.0 * pulses) + 163.67 * others / (24329.0 + 100.0 * others)
    }
}
