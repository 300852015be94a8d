//! Mends the sound of a core whose mixer starts afresh whenever a state is loaded, as some builds of Genesis Plus GX do.
//!
//! With a load before every frame, that is a buzz. It has two causes. The mixer's high-pass filter forgets the offset
//! that it was taking out, and the few samples that were still inside the mixer are lost.

/// The share of its output that the mixer's filter adds to that offset, with each sample.
const FILTER_RATE: f32 = 1.0 / 512.0;
/// After a restart, the mixer takes this many samples to reach the sound's level.
const GAP: usize = 12;

#[derive(Clone, Copy, Default)]
struct Side {
    /// What the filter would be taking out, had it never restarted.
    offset: f32,
    /// The part of that which the core's filter has yet to find again.
    forgotten: f32,
    last: f32,
}

/// It is never rolled back.
#[derive(Default)]
pub(crate) struct SoundSeams([Side; 2]);

impl SoundSeams {
    /// Call this with each frame's samples, which are left and right in turn.
    pub(crate) fn mend(&mut self, samples: &mut [i16], follows_restart: bool) {
        let pairs = samples.as_chunks_mut::<2>().0;
        for (index, side) in self.0.iter_mut().enumerate() {
            let mut gap = 0;
            if follows_restart && pairs.len() > GAP {
                side.forgotten = side.offset;
                gap = GAP;
            }
            let after_gap = pairs.get(gap).map_or(0.0, |pair| f32::from(pair[index]) - side.forgotten);
            for (at, pair) in pairs.iter_mut().enumerate() {
                if at < gap {
                    side.last += (after_gap - side.last) / (gap + 1 - at) as f32;
                } else {
                    side.last = f32::from(pair[index]) - side.forgotten;
                    side.forgotten -= side.forgotten * FILTER_RATE;
                }
                side.offset += side.last * FILTER_RATE;
                pair[index] = side.last as i16;
            }
            // Numbers that have decayed to almost nothing are slow to work with.
            if side.forgotten.abs() < 0.5 {
                side.forgotten = 0.0;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_steady_level_stays_silent_through_a_restart_on_every_frame() {
        // What such a mixer makes of a steady level of 4,000.
        let sample = |at: i32| if at < 8 { 0 } else { (4000.0 * (1.0 - FILTER_RATE).powi(at - 8)) as i16 };
        let mut seams = SoundSeams::default();
        let mut mended_frame = || {
            let mut frame = Vec::from_iter((0..735).flat_map(|at| [sample(at); 2]));
            seams.mend(&mut frame, true);
            frame.into_iter().map(i16::abs).max()
        };
        let loudest = Vec::from_iter((0..20).map(|_| mended_frame()));
        assert!(loudest[0] > Some(3900) && loudest[19] < Some(10), "{loudest:?}");
    }
}
