//! What a session can be asked.

use std::time::Duration;

use web_time::Instant;

use super::{Gauges, HoldReason, Input, Role, Session, guest::Stage};
use crate::{Frame, Pad, Peer, SEATS, Wiring, wire::Sync};

impl Session {
    /// Whether the game is this match's. It isn't for a guest or spectator before its first state.
    pub fn is_playing(&self) -> bool {
        match &self.role {
            Role::Host(_) => true,
            Role::Guest(guest) => guest.stage != Stage::Unseated,
            Role::Spectator(spectator) => spectator.has_game,
        }
    }

    /// The computer that leads the match.
    pub fn host_peer(&self) -> Peer {
        self.match_state.host
    }

    /// The other players' computers, seated or waiting for a seat.
    pub fn players(&self) -> impl Iterator<Item = Peer> {
        self.match_state.peer_states.iter().filter(|peer_state| !peer_state.is_gone).map(|peer_state| peer_state.peer)
    }

    /// Whether that player has seats now, and so can hold the game.
    pub fn is_seated(&self, peer: Peer) -> bool {
        self.match_state.seating.has(peer)
    }

    /// Whether anyone else has.
    pub fn has_other_players(&self) -> bool {
        self.match_state.has_other_players()
    }

    /// The first frame that is not confirmed yet. The state before it is final.
    pub fn confirmed(&self) -> Frame {
        self.match_state.timeline.confirmed
    }

    /// What a frame was played with. It must be one of the [`super::KEPT_STATES`] frames before [`Self::confirmed`].
    pub fn confirmed_input(&self, frame: Frame) -> &Input {
        self.match_state.timeline.input(frame)
    }

    /// The best guess at the pads that many frames after the next to be played. Input that the delay holds back is known.
    pub fn expected_pads(&self, frames_later: u32) -> [Pad; SEATS] {
        self.match_state.timeline.best_pads(self.match_state.timeline.frame + frames_later)
    }

    /// Whether a command or a change of wiring has yet to be confirmed.
    pub fn has_open_changes(&self) -> bool {
        self.match_state.timeline.unconfirmed_changes() > 0
    }

    /// Which pad each seat plays, once every decision in hand has taken effect.
    pub fn wiring(&self) -> Wiring {
        self.match_state.timeline.wiring_at(Frame(u32::MAX))
    }

    /// Why that player is sending no input, if that is known.
    pub fn absence_of(&self, peer: Peer, now: Instant) -> Option<HoldReason> {
        self.match_state.absence_of(peer, now)
    }

    /// Whether this computer runs so few frames that the others count it as paused.
    pub fn is_crawling(&self) -> bool {
        self.match_state.pace.is_crawling()
    }

    /// Whom the game was last held for.
    pub fn awaited(&self) -> Peer {
        self.match_state.awaited
    }

    /// Whether a message from that computer could make this session load a state. A host's never could: it loads a guest's
    /// state only in [`Self::adopt`].
    pub fn takes_states_from(&self, peer: Peer) -> bool {
        match &self.role {
            Role::Host(_) => false,
            Role::Guest(guest) => guest.takes_states_from(&self.match_state, peer),
            Role::Spectator(_) => true,
        }
    }

    /// A computer from which a large state is arriving, and how many percent of it are here.
    pub fn receiving(&self) -> Option<(Peer, u8)> {
        let mut peer_states = self.match_state.peer_states.iter();
        peer_states.find_map(|from| Some((from.peer, from.link.inbox.percent_received()?)))
    }

    /// The same for a player to whom one is being sent.
    pub fn sending(&self) -> Option<(Peer, u8)> {
        self.match_state.peer_states.iter().find_map(|to| Some((to.peer, to.link.outbox.percent_sent()?)))
    }

    /// The host's choice, once a guest is seated.
    pub fn sync(&self) -> Sync {
        self.match_state.config.sync
    }

    /// The share of samples to add to this frame's sound, from -0.01 to 0.01.
    pub fn sound_trim(&self) -> f32 {
        if let Role::Spectator(spectator) = &self.role { spectator.sound_trim() } else { self.match_state.sound_trim() }
    }

    /// The round trip to that player, while there is a link.
    pub fn ping_to(&self, peer: Peer) -> Option<Duration> {
        let peer_state = self.match_state.peer_state(peer)?;
        peer_state.link.lost_for(self.last_began).is_none().then_some(peer_state.pings.median)
    }

    /// This computer's host, or one of its guests, if the link to it is up but slow, uneven or lossy enough to feel.
    pub fn bad_link(&self) -> Option<Peer> {
        let is_bad = |peer| self.match_state.peer_state(peer).is_some_and(|peer_state| peer_state.pings.is_bad());
        self.players().find(|&peer| self.match_state.is_host_link(peer) && self.ping_to(peer).is_some() && is_bad(peer))
    }

    /// The link to this computer's host, or to its guest with the longest round trip, over the last few seconds.
    pub fn gauges(&self) -> Gauges {
        let paired =
            self.match_state.peer_states.iter().filter(|peer_state| self.match_state.is_host_link(peer_state.peer));
        let pings = paired.map(|peer_state| peer_state.pings).max_by_key(|pings| pings.median).unwrap_or_default();
        Gauges { ping: pings.median, jitter: pings.jitter, loss: pings.loss, delay: self.match_state.delay() }
    }
}
