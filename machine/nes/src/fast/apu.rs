//! Moves the engine's APU on by many cycles at once, and finds its deadlines.
//!
//! The engine's APU is lazy already: it counts cycles, and plays its channels up to the count only when something could
//! tell. But it counts them one by one, and then loops over each expiry of each channel's timer, which for a silent
//! channel may be every cycle. Between two steps of the frame counter, both have a closed form.

use tetanes_core::apu::{
    Apu,
    noise::{Noise, ShiftMode},
    timer::Timer,
};

use super::clock::Cycles;
use crate::frame::Frame;

/// Over a shorter stretch, the engine's own loops are as quick as the closed form.
const FAR_BEHIND: Cycles = 32;
/// The frame counter's first step that raises its IRQ, in its four-step mode.
const FIRST_IRQ_STEP: usize = 3;
const NOISE_BITS: u32 = 15;

/// Counts that many cycles, as the engine would one by one.
pub(super) fn advance(frame: &mut Frame<'_>, mut cycles: Cycles) {
    while cycles > 0 {
        let apu = &mut frame.bus.apu;
        let quiet = quiet_cycles(apu).min(cycles);
        apu.master_clock += quiet;
        apu.cpu_cycle = apu.cpu_cycle.wrapping_add(quiet);
        cycles -= quiet;
        if cycles > 0 {
            catch_up_if_far_behind(frame);
            frame.bus.apu.clock_lazy();
            follow_sound(frame);
            cycles -= 1;
        }
    }
}

/// Spares the engine a long loop, should it catch up in its next few cycles.
#[inline]
pub(super) fn catch_up_if_far_behind(frame: &mut Frame<'_>) {
    let apu = &mut frame.bus.apu;
    if cycles_behind(apu) >= FAR_BEHIND && !has_delayed_work(apu) {
        catch_up(apu);
        follow_sound(frame);
    }
}

fn follow_sound(frame: &mut Frame<'_>) {
    if let Some(sound) = &mut frame.sound {
        sound.follow_apu(&frame.bus.apu);
    }
}

fn cycles_behind(apu: &Apu) -> Cycles {
    apu.master_clock - apu.clock
}

/// Whether a recent write or step has an effect that is due within a few cycles.
fn has_delayed_work(apu: &Apu) -> bool {
    let counter = &apu.frame_counter;
    apu.should_clock || apu.dmc.init > 0 || counter.block_counter > 0 || counter.write_buffer.is_some()
}

/// The cycles before the engine must act: one cycle ahead of the frame counter's next step, or at the end of its block of
/// cycles. While a sample plays it also catches up on every cycle, but only for the sake of the DMA, which has a deadline.
fn quiet_cycles(apu: &Apu) -> Cycles {
    if has_delayed_work(apu) {
        return 0;
    }
    let counter = &apu.frame_counter;
    let before_step = (counter.step_cycles[counter.step] - 2).saturating_sub(counter.cycle + cycles_behind(apu));
    before_step.min(Apu::CYCLE_SIZE - 2 - apu.master_clock)
}

/// Plays the channels up to the count of cycles. The engine never lets the count pass a step of the frame counter, so the
/// channels' settings are the same all the way.
fn catch_up(apu: &mut Apu) {
    let now = apu.master_clock;
    for length in [&mut apu.pulse1.length, &mut apu.pulse2.length, &mut apu.triangle.length, &mut apu.noise.length] {
        length.reload();
    }
    for pulse in [&mut apu.pulse1, &mut apu.pulse2] {
        pulse.duty_cycle = pulse.duty_cycle.wrapping_sub(run_timer(&mut pulse.timer, now) as u8) % 8;
    }
    let triangle = &mut apu.triangle;
    let expiries = run_timer(&mut triangle.timer, now);
    if triangle.length.counter > 0 && triangle.linear.counter > 0 {
        triangle.sequence = triangle.sequence.wrapping_add(expiries as u8) % 32;
    }
    let expiries = run_timer(&mut apu.noise.timer, now);
    shift_noise(&mut apu.noise, expiries);
    // Its timer takes at least 50 cycles, so the engine's loop is short.
    apu.dmc.clock_to(now);
    apu.frame_counter.cycle += cycles_behind(apu);
    apu.clock = now;
    apu.mix_clock = now;
}

/// Runs a timer up to the cycle `end`, and returns how often it expired. It first expires on the cycle after its counter
/// is 0, and then every `period + 1` cycles.
#[inline(always)]
fn run_timer(timer: &mut Timer, end: u32) -> u32 {
    let cycles = end.saturating_sub(timer.cycle);
    timer.cycle += cycles;
    let Some(since_first_expiry) = cycles.checked_sub(u32::from(timer.counter) + 1) else {
        timer.counter -= cycles as u16;
        return 0;
    };
    let interval = u32::from(timer.period) + 1;
    timer.counter = timer.period - (since_first_expiry % interval) as u16;
    1 + since_first_expiry / interval
}

/// Each shift feeds bit 0 XOR the tapped bit in at the top. A new bit takes `NOISE_BITS - tap` shifts to reach the tap, so
/// that many can be worked out at once from the old bits.
fn shift_noise(noise: &mut Noise, mut shifts: u32) {
    let tap = if noise.shift_mode == ShiftMode::One { 6 } else { 1 };
    while shifts > 0 {
        let batch = shifts.min(NOISE_BITS - tap);
        let feedback = (noise.shift ^ noise.shift >> tap) & ((1 << batch) - 1);
        noise.shift = noise.shift >> batch | feedback << (NOISE_BITS - batch);
        shifts -= batch;
    }
}

/// The cycles before the DMC can ask for its next byte, which it does as its timer shifts out the last bit of this one.
pub(super) fn cycles_before_dma(apu: &Apu) -> Cycles {
    let dmc = &apu.dmc;
    if dmc.init > 0 || dmc.dma_pending {
        return 0;
    }
    if dmc.bytes_remaining == 0 {
        return Cycles::MAX;
    }
    let later_bits = u32::from(dmc.bits_remaining.saturating_sub(1));
    let last_bit = dmc.timer.next_expiry() + later_bits * (u32::from(dmc.timer.period) + 1);
    last_bit.saturating_sub(apu.master_clock + 1)
}

/// The cycles before the APU can hold the IRQ line. The DMC's IRQ starts in a DMA, which has its own deadline.
pub(super) fn cycles_before_irq(apu: &Apu) -> Cycles {
    let counter = &apu.frame_counter;
    if apu.irq_pending() || counter.write_buffer.is_some() {
        return 0;
    }
    if counter.inhibit_irq || counter.mode != 0 {
        return Cycles::MAX;
    }
    counter.step_cycles[FIRST_IRQ_STEP].saturating_sub(counter.cycle + cycles_behind(apu) + 1)
}
