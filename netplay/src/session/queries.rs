//! What a session can be asked.

use std::time::Duration;

use web_time::Instant;

use super::{Gauges, HoldReason, Input, Role, Session, guest::Stage};
use crate::{Frame, MatchId, Peer, Wiring, wire::Sync};

impl Session {
    /// Whether the game is this match's. It isn't for a guest or spectator before its first state.
    pub fn is_playing(&self) -> bool {
        match &self.role {
            Role::Host(_) => true,
            Role::Guest(guest) => guest.stage != Stage::Outside,
            Role::Spectator(spectator) => spectator.has_game,
        }
    }

    /// The machine that leads the match.
    pub fn host_peer(&self) -> Peer {
        self.side.host
    }

    /// The other players' machines, seated or waiting for a seat.
    pub fn players(&self) -> impl Iterator<Item = Peer> {
        self.side.remotes.iter().filter(|remote| !remote.is_gone).map(|remote| remote.peer)
    }

    /// The match that the latest confirmed frames belong to.
    pub fn match_id(&self) -> MatchId {
        self.side.match_id
    }

    /// The last frame whose state is final.
    pub fn confirmed(&self) -> Frame {
        self.side.timeline.confirmed
    }

    /// What one of the last [`super::KEPT_STATES`] frames before that was played with.
    pub fn confirmed_input(&self, frame: Frame) -> &Input {
        self.side.timeline.input(frame)
    }

    /// Which pad each seat plays, once every decision in hand has taken effect.
    pub fn wiring(&self) -> Wiring {
        self.side.timeline.wiring_at(Frame(u32::MAX))
    }

    /// Why that player is sending no input, if that is known.
    pub fn absence_of(&self, peer: Peer, now: Instant) -> Option<HoldReason> {
        self.side.absence_of(peer, now)
    }

    /// Whom the game was last held for.
    pub fn awaited(&self) -> Peer {
        self.side.awaited
    }

    /// The host's choice, once a guest is seated.
    pub fn sync(&self) -> Sync {
        self.side.config.sync
    }

    /// The share of samples to add to this frame's sound, from -0.01 to 0.01.
    pub fn sound_trim(&self) -> f32 {
        if let Role::Spectator(spectator) = &self.role { spectator.sound_trim() } else { self.side.sound_trim() }
    }

    /// The round trip to that player, while there is a link.
    pub fn ping_to(&self, peer: Peer) -> Option<Duration> {
        let remote = self.side.remote(peer)?;
        remote.link.lost_for(self.last_began).is_none().then_some(remote.pings.median)
    }

    /// A host or guest of this machine's own whose link is up, but slow, uneven or lossy enough to feel.
    pub fn bad_link(&self) -> Option<Peer> {
        let is_bad = |peer| self.side.remote(peer).is_some_and(|remote| remote.pings.is_bad());
        self.players().find(|&peer| self.side.is_paired_with(peer) && self.ping_to(peer).is_some() && is_bad(peer))
    }

    /// The longest link between this machine and a host or guest of its own, over the last few seconds.
    pub fn gauges(&self) -> Gauges {
        let paired = self.side.remotes.iter().filter(|remote| self.side.is_paired_with(remote.peer));
        let pings = paired.map(|remote| remote.pings).max_by_key(|pings| pings.median).unwrap_or_default();
        Gauges { ping: pings.median, jitter: pings.jitter, loss: pings.loss, delay: self.side.delay() }
    }
}
