//! What a host keeps besides the match itself.

use std::collections::VecDeque;

use web_time::Instant;

use crate::{
    Epoch, Frame, Peer, Seats,
    session::{exchange::Received, hashes::KEPT_HASHES, spectator_feed::SpectatorFeed, tuning::DelayTuning},
    wire::{Control, Decision},
};

/// What the host keeps about one guest, seated or not.
pub(super) struct GuestRecord {
    pub(super) peer: Peer,
    pub(super) seats: Seats,
    pub(super) first_linked: Instant,
    /// It is waiting for a welcome.
    pub(super) wants_seat: bool,
    /// It has a new link, and has not yet said on it where it stands. It may have restarted with another game, and so
    /// would not read a welcome.
    pub(super) awaits_standing: bool,
    /// The link that its latest state was sent on, if that state was a welcome. While that link lives, the welcome will
    /// arrive, so another request for one is ignored.
    pub(super) welcomed_on: Option<Epoch>,
    /// How many decisions it is known to have.
    pub(super) decisions: u32,
    /// Its hashes of frames that the host has not confirmed yet.
    pub(super) early_hashes: VecDeque<(Frame, u64)>,
    /// It has been sent a repair, and has not yet answered with its own state that differed.
    pub(super) awaits_evidence: bool,
    /// Its link has been lost since it last resumed. Only then can it have played on, and so have a game to adopt.
    pub(super) was_lost: bool,
    /// The link on which it has been asked for its own game, until it answers.
    pub(super) asked_for_game_on: Option<Epoch>,
}

/// The seats whose players are sending no input.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Away {
    pub(super) paused: Seats,
    pub(super) lost: Seats,
}

impl Away {
    pub(super) fn message(self) -> Control {
        Control::Away { paused: self.paused, lost: self.lost }
    }
}

pub(in crate::session) struct Host {
    pub(super) guests: Vec<GuestRecord>,
    /// The decisions that some seated guest may still lack. They are sent again on a new link.
    pub(super) unacknowledged: VecDeque<Decision>,
    /// The furthest that any guest has said that it has confirmed.
    pub(super) guest_confirmed: Frame,
    /// What the guests were last told.
    pub(super) away: Away,
    pub(super) tuning: DelayTuning,
    pub(in crate::session) spectator_feed: SpectatorFeed,
}

impl Host {
    pub(in crate::session) fn new(now: Instant) -> Self {
        Self {
            guests: Vec::new(),
            unacknowledged: VecDeque::new(),
            guest_confirmed: Frame(0),
            away: Away::default(),
            tuning: DelayTuning::new(now),
            spectator_feed: SpectatorFeed::default(),
        }
    }

    /// With `wants_seat`, the guest is welcomed without having to ask.
    pub(in crate::session) fn add_guest(&mut self, now: Instant, peer: Peer, seats: Seats, wants_seat: bool) {
        self.guests.push(GuestRecord {
            peer,
            seats,
            first_linked: now,
            wants_seat,
            awaits_standing: false,
            welcomed_on: None,
            decisions: 0,
            early_hashes: VecDeque::with_capacity(KEPT_HASHES),
            awaits_evidence: false,
            was_lost: false,
            asked_for_game_on: None,
        });
    }

    pub(super) fn guest(&mut self, peer: Peer) -> Option<&mut GuestRecord> {
        self.guests.iter_mut().find(|guest| guest.peer == peer)
    }

    pub(in crate::session) fn has_seat_request_from(&self, peer: Peer) -> bool {
        self.guests.iter().any(|guest| guest.peer == peer && guest.wants_seat)
    }

    pub(in crate::session) fn note_new_link(&mut self, peer: Peer) {
        if let Some(guest) = self.guest(peer) {
            guest.awaits_standing = true;
        }
    }

    pub(in crate::session) fn note_lost(&mut self, peer: Peer) {
        if let Some(guest) = self.guest(peer) {
            guest.was_lost = true;
        }
    }

    pub(in crate::session) fn note_input(&mut self, from: Peer, received: &Received) {
        if let Some(confirmed) = received.settled {
            self.guest_confirmed = self.guest_confirmed.max(confirmed);
        }
        if let Some(guest) = self.guest(from) {
            guest.decisions = guest.decisions.max(received.decisions);
        }
    }
}
