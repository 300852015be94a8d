//! Whether another player is there.

use std::time::Duration;

use web_time::Instant;

use super::{
    HoldReason,
    chunks::{Inbox, Outbox},
    pauses::Pauses,
};
use crate::{Epoch, Seats};

/// A link that is silent for this long is lost.
const LOST_AFTER: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Presence {
    Playing,
    Paused { since: Instant },
    Lost { since: Instant },
}

impl Presence {
    /// Why the player is sending no input, if that is known.
    pub(super) fn absence(self, now: Instant) -> Option<HoldReason> {
        match self {
            Self::Playing => None,
            Self::Paused { since } => Some(HoldReason::Paused(now.saturating_duration_since(since))),
            Self::Lost { since } => Some(HoldReason::Lost(now.saturating_duration_since(since))),
        }
    }
}

pub(super) struct Link {
    pub(super) epoch: Epoch,
    last_heard: Instant,
    pub(super) closed: bool,
    pub(super) presence: Presence,
    /// Its pauses since the link was last lost.
    pub(super) pauses: Pauses,
    /// The seats to which its last ping said that it has a working link.
    pub(super) reaches: Seats,
    pub(super) outbox: Outbox,
    pub(super) inbox: Inbox,
}

impl Link {
    pub(super) fn new(now: Instant, epoch: Epoch) -> Self {
        Self {
            epoch,
            last_heard: now,
            closed: false,
            presence: Presence::Playing,
            pauses: Pauses::default(),
            reaches: Seats::NONE,
            outbox: Outbox::default(),
            inbox: Inbox::default(),
        }
    }

    /// A new link takes this one's place. Returns whether this one had been lost.
    pub(super) fn replace(&mut self, at: Instant, epoch: Epoch) -> bool {
        self.drop_transfers();
        self.epoch = epoch;
        self.closed = false;
        self.hear(at)
    }

    pub(super) fn close(&mut self) {
        self.closed = true;
        self.drop_transfers();
    }

    fn drop_transfers(&mut self) {
        self.outbox = Outbox::default();
        self.inbox = Inbox::default();
    }

    /// Whether a state or command is on its way in chunks, in either direction.
    pub(super) fn is_transferring(&self) -> bool {
        self.outbox.is_busy() || self.inbox.last_chunk_at().is_some()
    }

    /// Something has arrived on the link. Returns whether that brings it back from being lost.
    pub(super) fn hear(&mut self, at: Instant) -> bool {
        self.last_heard = self.last_heard.max(at);
        let was_lost = !self.closed && matches!(self.presence, Presence::Lost { .. });
        if was_lost {
            self.presence = Presence::Playing;
        }
        was_lost
    }

    /// Closes the link and marks it lost at once, so that no [`super::Event::Lost`] is reported for it.
    pub(super) fn close_silently(&mut self, now: Instant) {
        self.close();
        self.expire(now);
    }

    /// Takes in what a ping says. Returns whether the player has stopped or gone on since the last.
    pub(super) fn note_ping(&mut self, at: Instant, paused: bool, reaches: Seats) -> bool {
        if self.closed {
            return false;
        }
        self.reaches = reaches;
        self.pauses.note(at, paused);
        self.presence = match (self.presence, paused) {
            (Presence::Playing, true) => Presence::Paused { since: self.pauses.began(at).unwrap_or(at) },
            (Presence::Paused { .. }, false) => Presence::Playing,
            _ => return false,
        };
        true
    }

    pub(super) fn is_overdue(&self, now: Instant) -> bool {
        now.saturating_duration_since(self.last_heard) >= LOST_AFTER
    }

    /// Marks the link lost if it is closed or has been silent for too long. Returns whether it wasn't marked so before.
    pub(super) fn expire(&mut self, now: Instant) -> bool {
        let lost = self.closed || self.is_overdue(now);
        let is_newly_lost = lost && !matches!(self.presence, Presence::Lost { .. });
        if is_newly_lost {
            // Time that this computer spent asleep or in a menu doesn't count against the other's seat.
            let since = now.checked_sub(LOST_AFTER).map_or(self.last_heard, |earliest| self.last_heard.max(earliest));
            self.presence = Presence::Lost { since };
            self.pauses = Pauses::default();
        }
        is_newly_lost
    }

    /// For how long it has been lost, if it is.
    pub(super) fn lost_for(&self, now: Instant) -> Option<Duration> {
        if let Some(HoldReason::Lost(time)) = self.presence.absence(now) { Some(time) } else { None }
    }
}
