//! One speaker's packets, put back in order and timed for the least delay that the link allows.
//!
//! Its clock is the listener's own output, in the codec's samples. A packet's *transit* is that clock at its arrival less
//! its place in the speaker's stream. Playing at a fixed distance from the recent transits follows any drift.

use super::{FRAME, RATE};
use crate::wire::Voice;

const MS: i64 = RATE as i64 / 1000;
const FRAME_LEN: i64 = FRAME as i64;
const SLOTS: usize = 32;
/// Two seconds of packets.
const HISTORY: usize = 100;
/// A frame's sound is made up to 17 ms ahead, and the rest gives the next packet's error correction time to come.
const MARGIN: i64 = 30 * MS;
/// Later voice is dropped, however often it comes.
const MAX_JITTER: i64 = 120 * MS;
/// A transit this far from the usual is stale, or means that a clock has jumped.
const JUMP: i64 = 250 * MS;
/// Stale packets come in one burst. If they go on for this long, it is the link that has changed.
const BURST_TIME: i64 = 200 * MS;
/// A longer excess is cut out, and a shorter one played away.
const MAX_EXCESS: i64 = 60 * MS;
/// Concealment for longer than this many frames sounds worse than silence.
const MAX_CONCEALED: u32 = 5;

/// What to play for the next 20 ms.
pub(super) enum Cue {
    Decode(Voice),
    /// From the error correction in the packet after it.
    Recover(Voice),
    Conceal,
}

#[derive(Default)]
pub(super) struct JitterBuffer {
    slots: [Option<(i64, Voice)>; SLOTS],
    transits: Vec<i64>,
    arrivals: usize,
    usual: i64,
    /// The transit that playing should keep to.
    target: i64,
    take: Option<u8>,
    newest: i64,
    late_since: Option<i64>,
    /// The frame to play next, while the speaker is talking.
    next: Option<i64>,
    has_begun: bool,
    concealed: u32,
}

impl JitterBuffer {
    pub(super) fn add(&mut self, clock: i64, voice: Voice) {
        let frame = self.newest + i64::from(voice.number.wrapping_sub(self.newest as u16) as i16);
        let transit = clock - frame * FRAME_LEN;
        let is_new_take = self.take.replace(voice.take) != Some(voice.take);
        if !is_new_take && transit > self.usual + JUMP && clock - *self.late_since.get_or_insert(clock) < BURST_TIME {
            return;
        }
        self.late_since = None;
        if is_new_take || (transit - self.usual).abs() > JUMP {
            // How much the transits vary still holds.
            self.transits.iter_mut().for_each(|earlier| *earlier += transit - self.usual);
            (self.slots, self.next, self.newest) = (Default::default(), None, frame);
        }
        self.newest = self.newest.max(frame);
        self.measure(transit);
        let starts = match self.next {
            None => transit <= self.usual + MAX_JITTER,
            Some(next) => !self.has_begun && frame < next && transit <= self.target,
        };
        if starts {
            (self.next, self.has_begun) = (Some(frame), false);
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
        let (mut sorted, len) = ([0; HISTORY], self.transits.len());
        sorted[..len].copy_from_slice(&self.transits);
        sorted[..len].sort_unstable();
        self.usual = sorted[len / 2];
        self.target = sorted[len * 95 / 100].min(self.usual + MAX_JITTER) + MARGIN;
    }

    fn packet(&self, frame: i64) -> Option<Voice> {
        let slot = self.slots[frame.rem_euclid(SLOTS as i64) as usize].as_ref();
        slot.filter(|(number, _)| *number == frame).map(|(_, voice)| voice.clone())
    }

    /// By how many samples the next frame would be later than it need be, if it started to sound at `clock`.
    pub(super) fn excess(&self, clock: i64) -> Option<i64> {
        Some(clock - self.next? * FRAME_LEN - self.target)
    }

    /// For a frame that starts to sound at `clock`. There is none while the speaker is silent.
    pub(super) fn cue(&mut self, clock: i64) -> Option<Cue> {
        let (mut frame, excess) = (self.next?, self.excess(clock)?);
        self.has_begun |= excess >= 0;
        if !self.has_begun {
            return None;
        }
        if excess > MAX_EXCESS {
            frame = (frame + excess / FRAME_LEN).min(self.newest.max(frame));
        }
        self.next = Some(frame + 1);
        let cue = self.packet(frame).map(Cue::Decode).or_else(|| self.packet(frame + 1).map(Cue::Recover));
        self.concealed = if cue.is_some() { 0 } else { self.concealed + 1 };
        if self.newest < frame && self.concealed > MAX_CONCEALED {
            self.next = None;
            return None;
        }
        if cue.is_none() && excess <= -FRAME_LEN / 2 {
            // The link has slowed, so the frame is given another 20 ms to come.
            self.next = Some(frame);
        }
        Some(cue.unwrap_or(Cue::Conceal))
    }
}
