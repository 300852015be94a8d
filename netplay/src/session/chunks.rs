//! Sends states and commands of any size on a link's reliable stream, in chunks.
//!
//! A message has at most one *payload*: a state or a command. A payload longer than [`CHUNK_LEN`] is taken out and sent
//! as [`Control::Chunk`]s after a [`Control::StartOfChunks`], and [`Control::EndOfChunks`] then brings the rest of the
//! message. Later messages wait their turn. The receiver acknowledges each chunk, so only a few are ever in the
//! transport's queues.
//!
//! An [`Outbox`] and an [`Inbox`] belong to one link, and are dropped with it.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use web_time::Instant;

use super::event::Violation;
use crate::wire::{self, CHUNK_LEN, Control, MAX_STATE_LEN};

/// The most chunks that may be unacknowledged.
const WINDOW: usize = 4;
/// Keeps a fast link under the 1 MiB a second, and a spectator under the 5 messages a second, above which the
/// receiver's transport reports a flood.
const CHUNK_EVERY: Duration = Duration::from_millis(280);
/// How many chunks may be sent ahead of that pace, so that a state of up to 3 MiB is not slowed by it.
const BURST: u32 = 12;
/// The messages that have waited behind a payload are sent at this pace, since all at once they would be a flood.
const WAITING_MESSAGE_EVERY: Duration = Duration::from_millis(15);
/// A peer that lets more messages than this wait is not reading them.
const MAX_WAITING_MESSAGES: usize = 1024;
/// The same limit in bytes of payload. It has room for a state, and for every open command to be sent twice.
const MAX_WAITING_BYTES: usize = 5 * MAX_STATE_LEN;

fn percent(part: usize, whole: u64) -> u8 {
    (100 * part as u64 / whole.max(1)).min(100) as u8
}

/// A message that is ready to be queued. The clones of a large one share its payload.
#[derive(Clone)]
pub(super) struct Outgoing {
    /// Without its payload, if that is in `large_payload`.
    control: Control,
    large_payload: Option<Arc<Vec<u8>>>,
}

impl From<Control> for Outgoing {
    fn from(mut control: Control) -> Self {
        let large_payload = control.payload_mut().filter(|payload| payload.len() > CHUNK_LEN).map(std::mem::take);
        Self { control, large_payload: large_payload.map(Arc::new) }
    }
}

/// The messages that wait for one link.
#[derive(Default)]
pub(super) struct Outbox {
    waiting: VecDeque<Outgoing>,
    /// How much of the first waiting message's payload has been sent.
    bytes_sent: usize,
    /// The peer has been told that payload's length.
    has_started: bool,
    unacknowledged_chunks: usize,
    /// When the next chunk is due at the steady pace, with no burst.
    next_chunk_at: Option<Instant>,
    next_message_at: Option<Instant>,
}

impl Outbox {
    /// Whether a payload is on its way, or messages still wait behind one.
    pub(super) fn is_busy(&self) -> bool {
        !self.waiting.is_empty() || self.unacknowledged_chunks > 0
    }

    /// How much of the payload that is on its way has been sent.
    pub(super) fn percent_sent(&self) -> Option<u8> {
        let payload = self.waiting.front()?.large_payload.as_ref()?;
        Some(percent(self.bytes_sent, payload.len() as u64))
    }

    /// Returns the message if it can be sent at once. Otherwise it comes out of [`Self::poll`].
    pub(super) fn push(&mut self, message: Outgoing) -> Result<Option<Control>, Violation> {
        // These may overtake a payload: their order doesn't matter, and they are of no use when they are late.
        let is_urgent = matches!(message.control, Control::ChunkReceived | Control::Hash { .. } | Control::Vote(_));
        if is_urgent || self.waiting.is_empty() && message.large_payload.is_none() {
            return Ok(Some(message.control));
        }
        let payloads = self.waiting.iter().chain([&message]).filter_map(|message| message.large_payload.as_ref());
        let bytes: usize = payloads.map(|payload| payload.len()).sum();
        if self.waiting.len() == MAX_WAITING_MESSAGES || bytes > MAX_WAITING_BYTES {
            return Err("no sign of reading its messages".into());
        }
        self.waiting.push_back(message);
        Ok(None)
    }

    /// The next chunk or waiting message, if one may be sent now.
    pub(super) fn poll(&mut self, now: Instant) -> Option<Control> {
        let Some(payload) = &self.waiting.front()?.large_payload else {
            if self.unacknowledged_chunks > 0 || self.next_message_at.is_some_and(|due| now < due) {
                return None;
            }
            self.next_message_at = Some(now + WAITING_MESSAGE_EVERY);
            return Some(self.waiting.pop_front()?.control);
        };
        if !std::mem::replace(&mut self.has_started, true) {
            return Some(Control::StartOfChunks { payload_len: payload.len() as u64 });
        }
        let unsent = &payload[self.bytes_sent..];
        if unsent.is_empty() {
            self.has_started = false;
            let payload_len = std::mem::take(&mut self.bytes_sent) as u64;
            let message = wire::encode(&self.waiting.pop_front()?.control);
            return Some(Control::EndOfChunks { payload_len, message });
        }
        let due = self.next_chunk_at.map_or(now, |due| due.max(now));
        if self.unacknowledged_chunks == WINDOW || due - now >= CHUNK_EVERY * BURST {
            return None;
        }
        let chunk = unsent[..unsent.len().min(CHUNK_LEN)].to_vec();
        self.bytes_sent += chunk.len();
        self.unacknowledged_chunks += 1;
        self.next_chunk_at = Some(due + CHUNK_EVERY);
        Some(Control::Chunk(chunk))
    }

    /// The peer has sent [`Control::ChunkReceived`].
    pub(super) fn acknowledge(&mut self) -> Result<(), Violation> {
        self.unacknowledged_chunks =
            self.unacknowledged_chunks.checked_sub(1).ok_or("an acknowledgement of a chunk that was never sent")?;
        Ok(())
    }
}

/// The part of a payload that has arrived on one link.
#[derive(Default)]
pub(super) struct Inbox {
    /// Never longer than [`MAX_STATE_LEN`].
    payload: Vec<u8>,
    /// When the latest chunk of `payload` arrived. `None` between payloads.
    last_chunk_at: Option<Instant>,
    /// What the peer has said of the payload's length. `None` between payloads.
    expected_len: Option<u64>,
}

impl Inbox {
    pub(super) fn expect(&mut self, payload_len: u64) {
        self.expected_len = Some(payload_len);
    }

    /// How much of the payload that is on its way has arrived.
    pub(super) fn percent_received(&self) -> Option<u8> {
        Some(percent(self.payload.len(), self.expected_len?))
    }

    pub(super) fn last_chunk_at(&self) -> Option<Instant> {
        self.last_chunk_at
    }

    pub(super) fn add_chunk(&mut self, at: Instant, chunk: &[u8]) -> Result<(), Violation> {
        // Only a payload's last chunk is short, so a peer can't keep a transfer alive with tiny ones.
        if chunk.is_empty() || chunk.len() > CHUNK_LEN || !self.payload.len().is_multiple_of(CHUNK_LEN) {
            *self = Self::default();
            return Err("a chunk of the wrong length".into());
        }
        if self.payload.len() + chunk.len() > MAX_STATE_LEN {
            *self = Self::default();
            return Err("an oversized state".into());
        }
        self.payload.extend_from_slice(chunk);
        self.last_chunk_at = Some(at);
        Ok(())
    }

    /// Puts the chunks back into the message that [`Control::EndOfChunks`] brought.
    pub(super) fn finish(&mut self, payload_len: u64, message: &[u8]) -> Result<Control, Violation> {
        let payload = std::mem::take(self).payload;
        let mut control: Control = wire::decode(message).map_err(|_| "a malformed message")?;
        match control.payload_mut() {
            Some(field) if field.is_empty() && payload.len() as u64 == payload_len => *field = payload,
            _ => return Err("chunks that do not fit their message".into()),
        }
        Ok(control)
    }
}
