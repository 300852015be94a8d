//! What one session hands to the next, when a room changes its game.

use super::quality::Quality;
use crate::{Epoch, Peer};

/// The links of a session that is ending, with what has been measured of them.
pub struct Links(pub(super) Vec<KnownLink>);

pub(super) struct KnownLink {
    pub(super) peer: Peer,
    pub(super) epoch: Epoch,
    /// A spectator's link is not measured.
    pub(super) quality: Option<Quality>,
}
