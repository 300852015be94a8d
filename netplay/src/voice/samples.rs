//! The rates of sound on the way, and how loud it is.

/// Samples a second in the codec.
pub const RATE: u32 = 16_000;
/// Samples a second in the sound of most games.
pub(super) const USUAL_GAME_RATE: u32 = 48_000;
/// Samples in a packet: 10 ms. A longer packet would wait that much longer to be filled.
pub(super) const FRAME: usize = 160;

/// The root of the mean square, where 1 is full scale.
pub(super) fn level_of(samples: &[f32]) -> f32 {
    (samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len().max(1) as f32).sqrt()
}
