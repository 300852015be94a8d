//! Records a frame's sound as steps in level.
//!
//! The engine's mixer has no channel volumes and keeps its filters in the emulated state, so it stays off. The engine
//! clocks its channels lazily; each time it catches up, copies of them are played over the same stretch.

use tetanes_core::{
    apu::{Apu, dmc::Dmc, noise::Noise, pulse::Pulse, triangle::Triangle},
    bus::Bus,
    mapper::MapperOps,
};

/// Enough for the fastest triangle and noise, and a chip whose level never rests.
const MAX_STEPS: usize = 1 << 16;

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
    /// Each change in level, with its cycle in the frame. They are in no order.
    pub(crate) steps: Vec<(u32, f32)>,
    /// How far the channels have been played; in the end, the frame's length.
    pub(crate) cycles: u32,
    pub(crate) first_cpu_cycle: u32,
    /// As they were at `cycles`.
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
        self.steps.reserve(MAX_STEPS);
        self.cycles = 0;
        self.first_cpu_cycle = bus.apu.cpu_cycle;
        self.volumes = volumes;
        self.channels = Channels::at(&bus.apu, 0);
        self.channel_level = mix(self.channels.outputs(), volumes);
        self.chip_level = bus.mapper.output() * volumes.0[5];
        self.first_level = self.channel_level + self.chip_level;
    }

    /// Call this whenever the APU's channels may have been clocked or written to.
    #[inline]
    pub(crate) fn follow_apu(&mut self, apu: &Apu) {
        let now = apu.cpu_cycle.wrapping_sub(self.first_cpu_cycle);
        let caught_up_to = now.saturating_sub(apu.master_clock - apu.clock);
        if caught_up_to > self.cycles {
            self.play_to(caught_up_to, apu);
        }
    }

    /// Records the level of the cartridge's own chip, which has been clocked for that many cycles more than the APU.
    #[inline]
    pub(crate) fn follow_chip(&mut self, bus: &Bus, cycles_after_apu: u32) {
        if bus.mapper_ops.intersects(MapperOps::AUDIO) {
            let now = bus.apu.cpu_cycle.wrapping_sub(self.first_cpu_cycle) + cycles_after_apu;
            step(&mut self.steps, now, &mut self.chip_level, bus.mapper.output() * self.volumes.0[5]);
        }
    }

    /// Only the channel whose output can change next is clocked, so a silent one costs nothing.
    fn play_to(&mut self, end: u32, apu: &Apu) {
        let (mut changes, mut outputs) = (self.channels.next_changes(), self.channels.outputs());
        loop {
            let channel =
                (1..CHANNELS).fold(0, |first, other| if changes[other] < changes[first] { other } else { first });
            let cycle = changes[channel];
            if cycle >= end {
                break;
            }
            let output;
            (output, changes[channel]) = self.channels.clock_to(channel, cycle);
            if std::mem::replace(&mut outputs[channel], output) != output {
                step(&mut self.steps, cycle, &mut self.channel_level, mix(outputs, self.volumes));
            }
        }
        self.cycles = end;
        self.channels = Channels::at(apu, end);
        step(&mut self.steps, end, &mut self.channel_level, mix(self.channels.outputs(), self.volumes));
    }
}

fn step(steps: &mut Vec<(u32, f32)>, cycle: u32, level: &mut f32, new_level: f32) {
    if new_level != *level {
        steps.push((cycle, new_level - *level));
        *level = new_level;
    }
}

/// The console's two resistor networks, which don't add linearly.
fn mix(outputs: [f32; CHANNELS], Volumes(gain): Volumes) -> f32 {
    let [pulse_1, pulse_2, triangle, noise, dmc] = std::array::from_fn(|channel| outputs[channel] * gain[channel]);
    let (pulses, others) = (pulse_1 + pulse_2, 3.0 * triangle + 2.0 * noise + dmc);
    95.52 * pulses / (8128.0 + 100.0 * pulses) + 163.67 * others / (24329.0 + 100.0 * others)
}

const CHANNELS: usize = 5;

/// Arrays of these are in the order of [`Volumes`].
struct Channels {
    pulses: [Pulse; 2],
    triangle: Triangle,
    noise: Noise,
    dmc: Dmc,
}

impl Channels {
    /// Copies whose timers count from that cycle of the frame.
    fn at(apu: &Apu, cycle: u32) -> Self {
        let mut copy = Self {
            pulses: [apu.pulse1.clone(), apu.pulse2.clone()],
            triangle: apu.triangle.clone(),
            noise: apu.noise.clone(),
            dmc: apu.dmc.clone(),
        };
        let Self { pulses: [pulse_1, pulse_2], triangle, noise, dmc } = &mut copy;
        for timer in [&mut pulse_1.timer, &mut pulse_2.timer, &mut triangle.timer, &mut noise.timer, &mut dmc.timer] {
            timer.cycle = cycle;
        }
        copy
    }

    fn outputs(&self) -> [f32; CHANNELS] {
        let Self { pulses: [pulse_1, pulse_2], triangle, noise, dmc } = self;
        [pulse_1.output(), pulse_2.output(), triangle.output(), noise.output(), dmc.output()]
    }

    fn next_changes(&self) -> [u32; CHANNELS] {
        let Self { pulses: [pulse_1, pulse_2], triangle, noise, dmc } = self;
        [pulse_1.next_change(), pulse_2.next_change(), triangle.next_change(), noise.next_change(), dmc.next_change()]
    }

    /// Returns the channel's output then, and the cycle on which it can next change.
    #[inline(always)]
    fn clock_to(&mut self, channel: usize, cycle: u32) -> (f32, u32) {
        match channel {
            0 | 1 => {
                let pulse = &mut self.pulses[channel];
                pulse.clock_to(cycle);
                (pulse.output(), pulse.next_change())
            }
            2 => {
                self.triangle.clock_to(cycle);
                (self.triangle.output(), self.triangle.next_change())
            }
            3 => {
                self.noise.clock_to(cycle);
                (self.noise.output(), self.noise.next_change())
            }
            _ => {
                self.dmc.clock_to(cycle);
                (self.dmc.output(), self.dmc.next_change())
            }
        }
    }
}
