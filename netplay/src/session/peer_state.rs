//! What a machine keeps about each of the others that play.

use web_time::Instant;

use super::{
    Config,
    clock::ClockSync,
    hashes::HashHistory,
    link::{Link, Presence},
    quality::{Quality, Summary},
};
use crate::{Epoch, Frame, Peer, SEATS};

pub(super) struct PeerState {
    pub(super) peer: Peer,
    pub(super) link: Link,
    /// For another guest: what the host says of it. A link between guests may be down, and the match go on.
    pub(super) reported: Presence,
    /// It has gone for good, or been told to.
    pub(super) is_gone: bool,
    pub(super) is_timed_out: bool,
    /// For each seat, the first frame that it may lack.
    pub(super) acknowledged: [Frame; SEATS],
    /// How many states the host has sent this guest, or which of them this guest has.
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
            link.give_up(now);
        }
        Self {
            peer,
            link,
            reported: Presence::Playing,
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
