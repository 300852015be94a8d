//! Going on with another game over the same links. Each game of a room is a *round*, and has a session of its own.

use web_time::Instant;

use super::{
    Config, Place, Role, Session,
    known_links::{KnownLink, Links},
    quality::Quality,
};
use crate::{Epoch, Peer, Seats};

impl Session {
    /// For [`Self::over_links`]. This session should then be closed.
    pub fn take_links(&mut self) -> Links {
        let mut links = Vec::new();
        for player in self.match_state.peer_states.iter_mut().filter(|player| !player.is_gone) {
            let quality = Some(std::mem::replace(&mut player.quality, Quality::new()));
            links.push(KnownLink { peer: player.peer, epoch: player.link.epoch, quality });
        }
        if let Role::Host(host) = &self.role {
            links.extend(host.spectator_feed.links().map(|(peer, epoch)| KnownLink { peer, epoch, quality: None }));
        }
        Links(links)
    }

    /// As [`Self::host`] with everyone added, or as [`Self::join`] if `host` is another computer. No guest has to wait for
    /// its link to be measured again.
    pub fn over_links(
        now: Instant,
        place: Place,
        host: Peer,
        links: Links,
        seats_of: impl Fn(Peer) -> Seats,
        config: Config,
    ) -> Self {
        let mut session = if host == place.peer {
            Self::host(now, place, config)
        } else {
            let epoch = links.0.iter().find(|link| link.peer == host).map_or(Epoch::default(), |link| link.epoch);
            Self::unseated(now, place, host, epoch, config)
        };
        for KnownLink { peer, epoch, quality } in links.0 {
            if host == place.peer {
                session.add_peer(now, peer, epoch, seats_of(peer));
            } else if peer != host {
                session.match_state.add_peer_state(now, peer, Some(epoch));
            }
            if let Some((player, quality)) = session.match_state.peer_state_mut(peer).zip(quality) {
                player.quality = quality;
            }
        }
        session
    }

    /// Marks this session's input with that round, and ignores any other's, which may still be on its way from the last
    /// game. A guest or spectator also tells the host where it stands.
    pub fn enter_round(&mut self, round: u16) {
        self.match_state.round = round;
        self.reconnect(self.match_state.host, true);
    }
}
