//! What a computer keeps about each of the others that play.

use web_time::Instant;

use super::{
    Config,
    clock::ClockSync,
    hashes::HashHistory,
    link::{Link, Presence},
    pauses::Pauses,
    quality::{Quality, Summary},
};
use crate::{Epoch, Frame, Peer, SEATS};

pub(super) struct PeerState {
    pub(super) peer: Peer,
    pub(super) link: Link,
    /// For another guest: whether the host says that it is paused or lost. Our own link to it says nothing about that,
    /// since the match goes on without links between guests.
    pub(super) reported: Presence,
    /// The pauses that the host has reported.
    pub(super) reported_pauses: Pauses,
    /// It has left for good, or this computer has ended the match with it.
    pub(super) is_gone: bool,
    /// It has been missing for longer than a seat is kept, and that has been reported.
    pub(super) is_timed_out: bool,
    /// For each seat, the first frame that it may lack.
    pub(super) acknowledged: [Frame; SEATS],
    /// At the host: how many welcomes and repairs it has sent this guest. At a guest, for the host: the number of the
    /// one that its game follows from. Messages carry it, so that one about an earlier state is recognised.
    pub(super) state_generation: u32,
    pub(super) hash_history: HashHistory,
    pub(super) clock: ClockSync,
    pub(super) quality: Quality,
    /// The last few seconds of pings.
    pub(super) pings: Summary,
}

impl PeerState {
    pub(super) fn new(now: Instant, peer: Peer, epoch: Option<Epoch>, config: &Config) -> Self {
        let mut link = Link::new(now, epoch.unwrap_or_default());
        if epoch.is_none() {
            link.close_silently(now);
        }
        Self {
            peer,
            link,
            reported: Presence::Playing,
            reported_pauses: Pauses::default(),
            is_gone: false,
            is_timed_out: false,
            acknowledged: Default::default(),
            state_generation: 0,
            hash_history: HashHistory::default(),
            clock: ClockSync::new(config.frame_period),
            quality: Quality::new(),
            pings: Summary::default(),
        }
    }
}
