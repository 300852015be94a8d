//! Checks the fast path against the plain engine with its mends, which is the definition of what a game does.
//!
//! One console runs every frame on the engine alone, shown, and is never rolled back. The other takes the fast path, with
//! shown frames, hidden frames and rollbacks mixed at random. After every frame the two must be equal.

#[cfg(test)]
mod cartridges;
#[cfg(test)]
mod tests;

use contra_machine::Fault;
use tetanes_core::{
    bus::Bus,
    input::{Input, PowerPad},
};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{
    Cartridge, Console, Controls, Output, Region, RomError, Volumes, WIDTH, fast::FastPath, first_difference,
    frame::Frame, snapshot::ENCODING, waveform::Waveform,
};

/// One frame in this many follows a rollback.
const ROLLBACK_ONE_IN: u64 = 6;
const MAX_ROLLBACK: u64 = 3;
/// The engine's loop records sound after each instruction or DMA, and the fast path at other moments, so a step may be a few
/// cycles apart. A pulse channel at full volume has a level of 0.15.
const MEAN_LEVEL_TOLERANCE: f32 = 0.004;

/// The engine's loop is no measure of a cartridge's own sound chip, which it hears only once in a whole DMA.
const CONSOLE_CHANNELS: Volumes = Volumes([1.0, 1.0, 1.0, 1.0, 1.0, 0.0]);

/// How the fast path differs from the engine.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("frame {frame}: {what}")]
pub struct Mismatch {
    frame: u64,
    what: String,
}

/// Two consoles with one game, which must stay equal.
pub struct Oracle {
    plain: Console,
    fast: Console,
    seed: u64,
    frames: u64,
}

impl Oracle {
    /// `seed` decides which frames are shown, and which follow a rollback.
    pub fn new(cartridge: &Cartridge, region: Region, seed: u64) -> Result<Self, RomError> {
        Ok(Self { plain: Console::new(cartridge, region)?, fast: Console::new(cartridge, region)?, seed, frames: 0 })
    }

    /// Does the same to both consoles, between frames.
    pub fn change_both(&mut self, change: impl Fn(&mut Console)) {
        change(&mut self.plain);
        change(&mut self.fast);
    }

    /// The console that takes the fast path.
    pub fn console(&mut self) -> &mut Console {
        &mut self.fast
    }

    /// Runs a frame on both consoles, and compares them. A fault in either is a mismatch too.
    pub fn run_frame(&mut self, controls: Controls) -> Result<(), Mismatch> {
        self.frames += 1;
        self.run_and_compare(controls).map_err(|what| Mismatch { frame: self.frames, what })
    }

    fn roll(&self, purpose: u8) -> u64 {
        xxh3_64_with_seed(&self.frames.to_le_bytes(), self.seed << 8 | u64::from(purpose))
    }

    fn random_output(&self, purpose: u8) -> Output {
        let roll = self.roll(purpose);
        let picture = roll & 1 == 0;
        Output { picture, extra_sprites: picture && roll & 6 == 0, sound: (roll & 8 == 0).then_some(CONSOLE_CHANNELS) }
    }

    fn run_and_compare(&mut self, controls: Controls) -> Result<(), String> {
        let fast_fault = |_| "the fast path broke down".to_owned();
        // A reset draws the first pixels of its frame, and no snapshot holds those.
        if self.roll(0).is_multiple_of(ROLLBACK_ONE_IN) && self.fast.frame_count() > 0 {
            let before = self.fast.snapshot();
            for purpose in 1..=1 + (self.roll(1) % MAX_ROLLBACK) as u8 {
                let wrong = Controls { pads: (self.roll(purpose + 10) as u32).to_le_bytes(), ..controls };
                self.fast.run_frame(wrong, self.random_output(purpose + 20)).map_err(fast_fault)?;
            }
            self.fast.restore(&before);
        }
        let output = self.random_output(2);
        let expected = self.plain.run_frame_by(controls, Output { picture: true, ..output }, run_on_engine_alone);
        let expected = expected.map_err(|_| "the engine broke down".to_owned())?;
        let played = self.fast.run_frame(controls, output).map_err(fast_fault)?;

        compare_states(&mut self.fast, &mut self.plain)?;
        if played != expected {
            return Err(format!("{played:?} against the engine's {expected:?}"));
        }
        if output.picture {
            compare_pictures(&self.fast, &self.plain)?;
        }
        if output.sound.is_some() {
            compare_sounds(&self.fast.waveform, &self.plain.waveform)?;
        }
        Ok(())
    }
}

fn run_on_engine_alone(_: &mut FastPath, frame: &mut Frame<'_>) -> Result<(), Fault> {
    frame.run_extra_cycles(|_| {});
    while !frame.is_over()? {
        frame.run_engine_instruction();
    }
    Ok(())
}

/// Compares all that a snapshot has, and then all that the engine itself would save, in case a snapshot lacks something.
fn compare_states(fast: &mut Console, plain: &mut Console) -> Result<(), String> {
    let (ours, theirs) = (fast.snapshot(), plain.snapshot());
    if ours.hash() != theirs.hash() {
        let difference = first_difference(&fast.pack_state(&ours), &plain.pack_state(&theirs));
        return Err(format!("the fast path against the engine, {}", difference.ok().flatten().unwrap_or_default()));
    }
    let banks = |bus: &Bus| (*bus.memory.prg_pages(), *bus.memory.chr_pages());
    let checks = [
        ("the light that a Zapper sees", ours.engine.zapper_light == theirs.engine.zapper_light),
        ("the banks", banks(&fast.bus) == banks(&plain.bus)),
        ("the save", fast.bus.memory.sram() == plain.bus.memory.sram()),
        ("the engine's own state", engine_state(&mut fast.bus) == engine_state(&mut plain.bus)),
    ];
    checks.into_iter().find(|(_, is_equal)| !is_equal).map_or(Ok(()), |(part, _)| Err(format!("{part} differs")))
}

/// It leaves out the engine's own turbo buttons, which Contra never uses, and the mat, which each frame sets afresh.
fn engine_state(bus: &mut Bus) -> Vec<u8> {
    bus.input.turbo_timer = Input::new(bus.region).turbo_timer;
    bus.input.power_pad = PowerPad::new();
    bincode::serde::encode_to_vec(&*bus, ENCODING).expect("writing to memory can't fail")
}

fn compare_pictures(fast: &Console, plain: &Console) -> Result<(), String> {
    let (ours, theirs) = (&*fast.bus.ppu.frame.buffer, &*plain.bus.ppu.frame.buffer);
    if let Some(at) = ours.iter().zip(theirs).position(|(ours, theirs)| ours != theirs) {
        return Err(format!("pixel {}, {} is {:#x}, not {:#x}", at % WIDTH, at / WIDTH, ours[at], theirs[at]));
    }
    if fast.extra_sprites == plain.extra_sprites { Ok(()) } else { Err("the extra sprites differ".into()) }
}

fn compare_sounds(ours: &Waveform, theirs: &Waveform) -> Result<(), String> {
    if ours.cycles != theirs.cycles {
        return Err(format!("the sound lasts {} cycles, not {}", ours.cycles, theirs.cycles));
    }
    let mut changes = vec![0.0; ours.cycles as usize + 1];
    for (sound, sign) in [(ours, 1.0), (theirs, -1.0)] {
        changes[0] += sign * sound.first_level;
        for &(cycle, change) in &sound.steps {
            changes[cycle as usize] += sign * change;
        }
    }
    // Noise and fast tones are recorded out of step for single cycles, so the levels are compared sample by sample.
    let (mut difference, mut total) = (0.0, 0.0f32);
    for sample in changes.chunks(37) {
        let sum = sample.iter().fold(0.0f32, |sum, change| {
            difference += change;
            sum + difference
        });
        total += sum.abs();
    }
    let mean = total / changes.len() as f32;
    if mean <= MEAN_LEVEL_TOLERANCE { Ok(()) } else { Err(format!("the sound's level is off by {mean} on average")) }
}
