//! One speaker's packets, put back in order and timed for the least delay that the link allows.
//!
//! Its clock is the listener's own output, in the codec's samples. A packet's *transit* is that clock at its arrival
//! less its place in the speaker's stream. Playing at a fixed distance from the recent transits follows any drift.

use super::samples::{FRAME, RATE};
use crate::wire::Voice;

const MS: i64 = RATE as i64 / 1000;
const FRAME_LEN: i64 = FRAME as i64;
const SLOTS: usize = 32;
/// Two seconds of packets.
const HISTORY: usize = 100;
/// Added to the transit that nearly all packets keep within. A frame's sound is made up to 17 ms ahead, and the rest
/// gives the next packet's error correction time to come.
const MARGIN: i64 = 30 * MS;
/// The most delay that is added for jitter. Voice that is later than this is dropped, however often that happens.
const MAX_JITTER: i64 = 120 * MS;
/// A transit this far from the median means that the packet is stale, or that a clock has jumped.
const MAX_TRANSIT_JUMP: i64 = 250 * MS;
/// Stale packets come in one burst. If they go on for this long, it is the link that has changed.
const BURST_TIME: i64 = 200 * MS;
/// Playing that is further behind than this skips frames. Up to this, it catches up by playing a little faster.
const MAX_EXCESS: i64 = 60 * MS;
/// Concealment for longer than this many frames sounds worse than silence.
const MAX_CONCEALED: u32 = 5;

/// What to play for the next 20 ms.
pub(super) enum Playout {
    /// The frame's own packet.
    Decode(Voice),
    /// The frame's packet is missing, and this is the one after it, which has error correction for it.
    Recover(Voice),
    /// Neither has come, so the decoder makes something up.
    Conceal,
}

#[derive(Default)]
pub(super) struct JitterBuffer {
    /// Each packet with its frame, at the index that the frame gives.
    slots: [Option<(i64, Voice)>; SLOTS],
    /// The transits of the last packets, as a ring.
    transits: Vec<i64>,
    arrivals: usize,
    median_transit: i64,
    /// The transit that playing should keep to.
    target_transit: i64,
    /// The speaker's number for its current run of frames. A new run has a new timing.
    take: Option<u8>,
    /// The highest frame that has come.
    newest: i64,
    /// When the current burst of stale packets began.
    stale_since: Option<i64>,
    /// The frame to play next, while the speaker is talking.
    next: Option<i64>,
    /// The first frame's time has come. Until then, an earlier frame may still take its place.
    has_begun: bool,
    /// How many frames in a row have been concealed.
    concealed: u32,
}

impl JitterBuffer {
    pub(super) fn add(&mut self, clock: i64, voice: Voice) {
        let frame = self.newest + i64::from(voice.number.wrapping_sub(self.newest as u16) as i16);
        let transit = clock - frame * FRAME_LEN;
        let is_new_take = self.take.replace(voice.take) != Some(voice.take);
        if !is_new_take && transit > self.median_transit + MAX_TRANSIT_JUMP {
            let stale_since = *self.stale_since.get_or_insert(clock);
            if clock - stale_since < BURST_TIME {
                return;
            }
        }
        self.stale_since = None;
        if is_new_take || (transit - self.median_transit).abs() > MAX_TRANSIT_JUMP {
            // The history is moved to the new timing, and not dropped, since the link's jitter is still the same.
            for earlier in &mut self.transits {
                *earlier += transit - self.median_transit;
            }
            self.slots.fill(None);
            self.next = None;
            self.newest = frame;
        }
        self.newest = self.newest.max(frame);
        self.measure(transit);
        let is_first_frame = match self.next {
            None => transit <= self.median_transit + MAX_JITTER,
            Some(next) => !self.has_begun && frame < next && transit <= self.target_transit,
        };
        if is_first_frame {
            self.next = Some(frame);
            self.has_begun = false;
        }
        if self.next.is_some_and(|next| (next..next + SLOTS as i64).contains(&frame)) {
            self.slots[frame.rem_euclid(SLOTS as i64) as usize] = Some((frame, voice));
        }
    }

    fn measure(&mut self, transit: i64) {
        match self.transits.get_mut(self.arrivals % HISTORY) {
            Some(oldest) => *oldest = transit,
            None => self.transits.push(transit),
        }
        self.arrivals += 1;
        let len = self.transits.len();
        let mut sorted = [0; HISTORY];
        sorted[..len].copy_from_slice(&self.transits);
        sorted[..len].sort_unstable();
        self.median_transit = sorted[len / 2];
        self.target_transit = sorted[len * 95 / 100].min(self.median_transit + MAX_JITTER) + MARGIN;
    }

    fn packet(&self, frame: i64) -> Option<Voice> {
        let slot = self.slots[frame.rem_euclid(SLOTS as i64) as usize].as_ref();
        slot.filter(|(number, _)| *number == frame).map(|(_, voice)| voice.clone())
    }

    /// Whether there is a frame to play next.
    pub(super) fn is_playing(&self) -> bool {
        self.next.is_some()
    }

    /// By how many samples the next frame would be later than it need be, if it started to sound at `clock`.
    pub(super) fn excess(&self, clock: i64) -> Option<i64> {
        Some(clock - self.next? * FRAME_LEN - self.target_transit)
    }

    /// What to play in the frame that starts to sound at `clock`. There is nothing while the speaker is silent.
    pub(super) fn next_playout(&mut self, clock: i64) -> Option<Playout> {
        let mut frame = self.next?;
        let excess = self.excess(clock)?;
        self.has_begun |= excess >= 0;
        if !self.has_begun {
            return None;
        }
        if excess > MAX_EXCESS {
            frame = (frame + excess / FRAME_LEN).min(self.newest.max(frame));
        }
        self.next = Some(frame + 1);
        let playout = self.packet(frame).map(Playout::Decode).or_else(|| self.packet(frame + 1).map(Playout::Recover));
        self.concealed = if playout.is_some() { 0 } else { self.concealed + 1 };
        if self.newest < frame && self.concealed > MAX_CONCEALED {
            self.next = None;
            return None;
        }
        if playout.is_none() && excess <= -FRAME_LEN / 2 {
            // The link has slowed, so the frame is given another 20 ms to come.
            self.next = Some(frame);
        }
        Some(playout.unwrap_or(Playout::Conceal))
    }
}
