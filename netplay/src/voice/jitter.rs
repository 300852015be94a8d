//! One speaker's packets, put back in order and timed for the least delay that the link allows.
//!
//! Its clock is the listener's own output, in the codec's samples. A packet's *transit* is that clock at its arrival
//! less its place in the speaker's stream. The *usual* transit follows the last few packets, and so follows any drift
//! between the two clocks. Playing keeps as far behind it as the link's jitter calls for.

use super::samples::{FRAME, RATE};
use crate::wire::Voice;

const MS: i64 = RATE as i64 / 1000;
const FRAME_LEN: i64 = FRAME as i64;
const SLOTS: usize = 64;
/// Two seconds of packets.
const HISTORY: usize = 200;
/// Playing waits for this share of the packets. Error correction or concealment makes up for the rest.
const PERCENT_IN_TIME: usize = 97;
/// The usual transit is a running mean of about this many packets.
const USUAL_OVER: i64 = 16;
/// A packet that is later than this moves the usual transit no further than one that is this late.
const MAX_PULL: i64 = 20 * MS;
/// Until this many packets have come, the link is taken to have at least this much jitter.
const PACKETS_TO_JUDGE: usize = 30;
const FIRST_JITTER: i64 = 20 * MS;
/// The resampler takes a frame this long before it sounds. The wait for the listener's next frame of sound needs no
/// margin, since that is part of each transit.
const MARGIN: i64 = 3 * MS;
/// The most delay that is added for jitter. Voice that is later than this is dropped, however often that happens.
const MAX_JITTER: i64 = 120 * MS;
/// A transit this far from the usual means that the packet is stale, or that a clock has jumped.
const MAX_TRANSIT_JUMP: i64 = 250 * MS;
/// Stale packets come in one burst. If they go on for this long, it is the link that has changed.
const BURST_TIME: i64 = 200 * MS;
/// Playing that is further behind than this skips frames. Up to this, it catches up by playing a little faster.
const MAX_EXCESS: i64 = 60 * MS;
/// Concealment for longer than this many frames sounds worse than silence.
const MAX_CONCEALED: u32 = 10;

/// What to play for the next 10 ms.
pub(super) enum Playout {
    /// The frame's own packet.
    Decode(Voice),
    /// The frame's packet is missing, and this is the one after it, which has error correction for it.
    Recover(Voice),
    /// Neither has come, so the decoder makes something up.
    Conceal,
}

/// Each packet with its frame, at the index that the frame gives.
struct Slots([Option<(i64, Voice)>; SLOTS]);

impl Default for Slots {
    fn default() -> Self {
        Self([const { None }; SLOTS])
    }
}

#[derive(Default)]
pub(super) struct JitterBuffer {
    slots: Slots,
    /// By how much each of the last packets was later than usual, as a ring.
    lateness: Vec<i64>,
    arrivals: usize,
    usual_transit: i64,
    /// How many packets `usual_transit` is the mean of, up to [`USUAL_OVER`].
    packets_in_usual: i64,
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
        if !is_new_take && transit > self.usual_transit + MAX_TRANSIT_JUMP {
            let stale_since = *self.stale_since.get_or_insert(clock);
            if clock - stale_since < BURST_TIME {
                return;
            }
        }
        self.stale_since = None;
        if is_new_take || (transit - self.usual_transit).abs() > MAX_TRANSIT_JUMP {
            // The history of lateness stays, since the link's jitter is still the same.
            self.usual_transit = transit;
            self.packets_in_usual = 0;
            self.slots.0.fill(None);
            self.next = None;
            self.newest = frame;
        }
        self.newest = self.newest.max(frame);
        self.measure(transit);
        let is_first_frame = match self.next {
            None => transit <= self.usual_transit + MAX_JITTER,
            Some(next) => !self.has_begun && frame < next && transit <= self.target_transit,
        };
        if is_first_frame {
            self.next = Some(frame);
            self.has_begun = false;
        }
        if self.next.is_some_and(|next| (next..next + SLOTS as i64).contains(&frame)) {
            self.slots.0[frame.rem_euclid(SLOTS as i64) as usize] = Some((frame, voice));
        }
    }

    fn measure(&mut self, transit: i64) {
        let lateness = transit - self.usual_transit;
        match self.lateness.get_mut(self.arrivals % HISTORY) {
            Some(oldest) => *oldest = lateness,
            None => self.lateness.push(lateness),
        }
        self.arrivals += 1;
        self.packets_in_usual = USUAL_OVER.min(self.packets_in_usual + 1);
        self.usual_transit += lateness.clamp(-MAX_PULL, MAX_PULL) / self.packets_in_usual;

        let len = self.lateness.len();
        let mut scratch = [0; HISTORY];
        scratch[..len].copy_from_slice(&self.lateness);
        let (_, &mut jitter, _) = scratch[..len].select_nth_unstable(len * PERCENT_IN_TIME / 100);
        let least_jitter = if len < PACKETS_TO_JUDGE { FIRST_JITTER } else { 0 };
        self.target_transit = self.usual_transit + jitter.clamp(least_jitter, MAX_JITTER) + MARGIN;
    }

    fn packet(&self, frame: i64) -> Option<Voice> {
        let slot = self.slots.0[frame.rem_euclid(SLOTS as i64) as usize].as_ref();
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
            // The link has slowed, so the frame is given another 10 ms to come.
            self.next = Some(frame);
        }
        Some(playout.unwrap_or(Playout::Conceal))
    }
}
